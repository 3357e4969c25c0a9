"""The same engine on the workers of a Dask cluster. The checks travel with the job, so no disk is shared."""

import contextlib
import itertools
import tempfile
import threading
import uuid
from collections.abc import Generator, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Self, TypeVar

from autograder.errors import UserError
from autograder.formats import packing
from autograder.grading.engine import Engine
from autograder.model import Assignment, Result, Submission
from autograder.sandbox import scratch

try:
    import distributed
except ImportError:
    raise UserError(
        '--scheduler needs Dask. In the checkout, run: .venv/bin/pip install ".[cluster]"'
    ) from None

K = TypeVar("K")
PATIENCE = 20  # seconds to wait for the scheduler, and for its first worker
JOBS_AHEAD = 4  # for each thread, so that a large class is never in memory at once


class Cluster:
    """Used as an `Engine` is. On entry, it gives the assignment to every worker, present or future."""

    def __init__(self, assignment: Assignment, address: str, allow_unconfined: bool = False) -> None:
        self.address = address
        self.plugin = _Engines(assignment, allow_unconfined=allow_unconfined)
        self._stack = contextlib.ExitStack()

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            try:
                self.client = stack.enter_context(distributed.Client(self.address, timeout=PATIENCE))
                self.client.wait_for_workers(1, timeout=PATIENCE)
                self.client.register_plugin(self.plugin)
            except (OSError, ValueError, ImportError, RuntimeError) as error:
                raise UserError(f"Cannot use the Dask cluster at {self.address}: {error}") from None
            stack.callback(self.client.unregister_worker_plugin, self.plugin.name)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def grade(self, submissions: Iterable[tuple[K, Submission]]) -> Generator[tuple[K, Result], None, None]:
        """Give each submission's key and result as it finishes. Dask runs a job again if its worker dies."""
        waiting = iter(submissions)
        keys: dict[object, K] = {}  # by the job's own key
        running = distributed.as_completed()

        def send(count: int) -> None:
            for key, submission in itertools.islice(waiting, count):
                future = self.client.submit(_grade, self.plugin.name, _Opaque(submission), pure=False)
                keys[future.key] = key
                running.add(future)

        threads = sum(self.client.nthreads().values())
        send(JOBS_AHEAD * max(4, threads))
        for future in running:
            try:
                result = future.result()
            except UserError:
                raise
            except Exception as error:
                result = Result(error=f"The cluster could not grade this: {error!r}")
            send(1)
            yield keys.pop(future.key), result


class _Opaque:
    """Keeps Dask from searching a submission for futures, which takes longer than grading it."""

    def __init__(self, submission: Submission) -> None:
        self.submission = submission


class _Engines(distributed.WorkerPlugin):
    """Lives on each worker, and keeps an engine warm for each of its threads."""

    def __init__(self, assignment: Assignment, *, allow_unconfined: bool) -> None:
        self.name = f"autograder-{uuid.uuid4().hex}"
        self.files = packing.pack(assignment)
        self.private = (assignment.source, *assignment.private)  # a worker may share this machine's disk
        self.allow_unconfined = allow_unconfined

    def setup(self, worker: distributed.Worker) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=worker.local_directory))
        scratch.fill(self.folder, self.files, None)
        unpacked = packing.unpack(self.folder)
        self.assignment = replace(unpacked, private=(*unpacked.private, *self.private))
        self.engines: dict[int, Engine] = {}

    def teardown(self, worker: distributed.Worker) -> None:
        for engine in self.engines.values():
            engine.__exit__()
        scratch.remove(self.folder)

    def grade(self, submission: Submission) -> Result:
        thread = threading.get_ident()
        if thread not in self.engines:
            engine = Engine(self.assignment, jobs=1, allow_unconfined=self.allow_unconfined)
            self.engines[thread] = engine.__enter__()
        ((_, result),) = self.engines[thread].grade([(None, submission)])
        return result


def _grade(plugin: str, job: _Opaque) -> Result:
    engines = distributed.get_worker().plugins[plugin]
    assert isinstance(engines, _Engines)
    return engines.grade(job.submission)
