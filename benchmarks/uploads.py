"""Students hand in to `autograder lti` all at once. Are all of them marked, and do all the marks arrive?

In a checkout with the dev extra:  python -m benchmarks.uploads [--students N] [--assignment NAME]
"""

import argparse
import json
import tempfile
import time
import warnings
from http.client import HTTPConnection
from pathlib import Path

from requests import Request

from autograder import course, gradebook
from autograder.formats import native
from tests.web.pair import Browser, eventually, paired


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--assignment", default="penguins")
    args = parser.parse_args()
    warnings.filterwarnings("ignore", "Passing a key")  # lti1p3platform's use of PyJWT
    material = course.read(course.folders(course.bundled(), args.assignment)[0])
    assignment, count = native.assignment(material), args.students
    coded = [question for question in assignment.questions if not question.written]

    # Each leaves one question out, so that a mark which reached the wrong student would show.
    uploads = []
    for number in range(count):
        work = json.loads(material.files({coded[number % len(coded)].id: ""})[assignment.handouts[0].name])
        work["cells"].append({"cell_type": "markdown", "metadata": {}, "source": f"Sample {number}"})
        uploads.append(json.dumps(work))

    with (
        tempfile.TemporaryDirectory() as folder,
        paired(Path(folder), course.bundled(), assignment.name) as both,
    ):
        lms, tool = both
        browsers = [Browser().launch(lms, f"sample-{number}", "rush") for number in range(count)]
        posts = [
            browser.prepare_request(
                Request(
                    "POST",
                    browser.home + "upload",
                    data={"token": browser.token},
                    files={"files": ("work.ipynb", work)},
                )
            )
            for browser, work in zip(browsers, uploads, strict=True)
        ]
        # Every upload is written out in full before any answer is read.
        connections = [HTTPConnection("127.0.0.1", tool.port, timeout=120) for _ in posts]
        first = time.monotonic()
        for connection, post in zip(connections, posts, strict=True):
            connection.request("POST", post.path_url, post.body, post.headers)
        spread = time.monotonic() - first
        print(f"{count} uploads of {len(uploads[0]) // 1000} kB arrived within {spread:.2f} s.")
        answered = sum(connection.getresponse().status == 303 for connection in connections)
        print(f"{answered} were stored and answered after {time.monotonic() - first:.1f} s.")
        eventually(lambda: any(lms.scores.values()), 600)
        print(f"The first mark reached the LMS after {time.monotonic() - first:.1f} s.")
        eventually(lambda: sum(map(bool, list(lms.scores.values()))) == count, 600)
        print(f"The last mark reached the LMS after {time.monotonic() - first:.1f} s.")

        arrived = {user: scores for (_, user), scores in lms.scores.items()}
        with gradebook.Gradebook(next(Path(folder).glob("results/lti/*/gradebook.db")).parent) as book:
            standings = {each.student: each for each in gradebook.standings(book, assignment.name)}
        right = 0
        for number in range(count):
            standing, left_out = standings[f"sample-{number}"], coded[number % len(coded)].id
            blank = [q.id for q in standing.questions if q.result and q.result.outcome == "blank"]
            right += left_out in blank and [s["scoreGiven"] for s in arrived[standing.student]] == [
                standing.score
            ]
    print(f"{right} of {count} got the mark for their own work, once.")
    raise SystemExit(right != count or spread > 1)


if __name__ == "__main__":
    main()
