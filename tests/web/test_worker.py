"""The background worker's timing, and what it does about failures."""

import queue
import time

from autograder.errors import UserError
from autograder.web.worker import Worker


def test_a_task_asked_for_many_times_is_done_once_and_finishing_does_what_waits():
    done = []
    worker = Worker(done.append, sweep_seconds=60)
    worker.start()
    for task in "a", "a", "b":
        worker.request(task, delay=60)
    worker.finish()
    assert done == ["a", "b"]


def test_postponing_puts_a_task_off_but_asking_again_does_not():
    done = queue.SimpleQueue()
    worker = Worker(done.put, sweep_seconds=60)
    worker.request("report")
    worker.request("marks")
    worker.postpone("report", 60)
    worker.request("marks", delay=60)
    worker.start()
    assert done.get(timeout=10) == "marks"
    worker.finish()


def test_a_failed_task_stops_no_other_and_waits_for_the_next_sweep():
    tries = queue.SimpleQueue()
    faults = [UserError("The disk is full.")]

    def job(task):
        tries.put((task, worker.failures()))
        if faults:
            raise faults.pop()

    worker = Worker(job, sweep_seconds=0.5)
    worker.request("a")
    worker.request("b")
    started = time.monotonic()
    worker.start()
    failed = {"a": "The disk is full."}
    assert [tries.get(timeout=10) for _ in range(3)] == [("a", {}), ("b", failed), ("a", failed)]
    assert time.monotonic() - started >= 0.5
    worker.finish()
    assert worker.failures() == {}
