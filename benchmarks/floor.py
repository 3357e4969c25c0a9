"""The floor: the students' code and the checks alone, in warm processes, with no sandbox and no output.

    python -m benchmarks.floor COURSE ASSIGNMENT SUBMISSIONS

It runs the same cells as the grader, so not the unchanged demonstrations. Use it only on made-up classes.
"""

import contextlib
import os
import sys
import warnings
from pathlib import Path
from types import SimpleNamespace

from autograder.sandbox.parent import ONE_THREAD


def main() -> None:
    os.environ.update(ONE_THREAD, MPLBACKEND="agg", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    from autograder import course, engine, intake
    from autograder.checks.plan import plan
    from autograder.checks.suite import Suite

    (assignment,) = course.load(Path(sys.argv[1]).resolve(), sys.argv[2])
    notebooks = [submission.notebooks[0] for submission in intake.collect(Path(sys.argv[3]), [assignment])]
    suite = Suite(assignment)
    tickets, issuer = os.pipe()

    def work() -> None:
        while ticket := os.read(tickets, 4):
            namespace: dict[str, object] = {}
            for step in plan(notebooks[int.from_bytes(ticket)], assignment).steps:
                with contextlib.suppress(Exception):
                    exec(step.source, namespace)
            for checks in suite.checks.values():
                for check in checks:
                    suite.run(check, SimpleNamespace(**namespace), assignment.seed)

    def share_out() -> None:
        os.write(issuer, b"".join(number.to_bytes(4) for number in range(len(notebooks))))
        os.close(issuer)
        for _ in range(engine.cores()):
            if os.fork() == 0:
                work()
                os._exit(0)
        for _ in range(engine.cores()):
            assert os.wait()[1] == 0

    warnings.simplefilter("ignore")
    suite.open(share_out)


if __name__ == "__main__":
    main()
