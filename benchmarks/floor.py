"""The floor: the students' code and the checks alone, in warm processes, with no sandbox and no output.

    python -m benchmarks.floor COURSE ASSIGNMENT SUBMISSIONS [every-cell]

It runs the cells that the grader runs. With `every-cell`, it also runs the unchanged demonstrations that
the peers do. Use it only on made-up classes.
"""

import contextlib
import copy
import os
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import FunctionType, SimpleNamespace
from typing import Any

from autograder.formats import native
from autograder.sandbox.parent import ONE_THREAD


def as_checks_see_it(value: Any) -> Any:
    """The least that checks rely on: a function gets copies, and a generator comes back as a list."""
    if not isinstance(value, FunctionType):
        return value

    def run(args: Any, kwargs: Any) -> Any:
        result = value(*args, **kwargs)
        return list(result) if isinstance(result, Iterator) else result

    def call(*args: Any, **kwargs: Any) -> Any:
        return run(*copy.deepcopy((args, kwargs)))

    def arguments_after(*args: Any) -> Any:
        run(args := copy.deepcopy(args), {})
        return args

    call.arguments_after = arguments_after
    return call


def main() -> None:
    os.environ.update(ONE_THREAD, MPLBACKEND="agg", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    from autograder import intake
    from autograder.formats.native.plan import plan
    from autograder.formats.native.suite import Suite
    from autograder.formats.running import SKIP, has_tag
    from autograder.grading import engine

    (assignment,) = native.load(Path(sys.argv[1]).resolve(), sys.argv[2])
    notebooks = [submission.notebooks[0] for submission in intake.collect(Path(sys.argv[3]), [assignment])]
    suite = Suite(assignment)
    tickets, issuer = os.pipe()

    def work() -> bool:
        passed = False
        while ticket := os.read(tickets, 4):
            namespace: dict[str, object] = {}
            notebook = notebooks[int.from_bytes(ticket)]
            every = [cell for cell in notebook.cells if cell.kind == "code" and not has_tag(cell, SKIP)]
            for step in every if "every-cell" in sys.argv else plan(notebook, assignment).steps:
                with contextlib.suppress(Exception):
                    exec(step.source, namespace)
            student = SimpleNamespace(
                **{name: as_checks_see_it(namespace.get(name)) for name in suite.checks}
            )
            failures = [
                suite.run(c, student, suite.bench.seed) for each in suite.checks.values() for c in each
            ]
            passed |= not any(failures)
        return passed

    def share_out() -> None:
        os.write(issuer, b"".join(number.to_bytes(4) for number in range(len(notebooks))))
        os.close(issuer)
        for _ in range(engine.cores()):
            if os.fork() == 0:
                os._exit(0 if work() else 1)
        if all([os.wait()[1] for _ in range(engine.cores())]):  # noqa: C419 (all must be waited for)
            os.write(2, b"No submission passes every check, so the checks are not running to their ends.")
            os._exit(1)

    warnings.simplefilter("ignore")
    suite.open(share_out)


if __name__ == "__main__":
    main()
