"""Draws feedback pages, on several cores when there are enough of them."""

import itertools
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder import gradebook
from autograder.gradebook import Gradebook, Standing
from autograder.model import Outline, Result, Submission
from autograder.reports import stamps

PAGES_PER_PROCESS = 25  # fewer than this do not repay starting one
PAGES_PER_BATCH = 8


@dataclass(frozen=True)
class Page:
    path: Path
    stamp: str
    standing: Standing


@dataclass(frozen=True)
class _Loaded:
    page: Page
    submission: Submission | None = None
    result: Result | None = None


def draw_all(book: Gradebook, assignment: Outline, pages: Sequence[Page], jobs: int) -> None:
    loaded = (_load(book, page) for page in pages)
    processes = min(jobs, len(pages) // PAGES_PER_PROCESS)
    if processes < 2 or threading.active_count() > 1:  # a fork could inherit another thread's held lock
        _draw(assignment, loaded)
    else:
        _draw_in_forks(assignment, loaded, processes)


def _load(book: Gradebook, page: Page) -> _Loaded:
    attempt = page.standing.attempt
    if attempt is None:
        return _Loaded(page)
    return _Loaded(page, gradebook.submission_of(book, attempt), gradebook.result_of(book, attempt))


def _draw(assignment: Outline, pages: Iterable[_Loaded]) -> None:
    for each in pages:
        from autograder.reports.feedback import render  # slow to import, and often there is nothing to draw

        html = render(assignment, each.page.standing, each.submission, each.result)
        stamps.write(each.page.path, html, each.page.stamp)


def _draw_in_forks(assignment: Outline, pages: Iterator[_Loaded], processes: int) -> None:
    """Only this process reads the gradebook: an SQLite connection must not cross a fork."""
    import multiprocessing
    from concurrent.futures import Future, ProcessPoolExecutor

    _draw(assignment, [next(pages)])  # so that every fork starts with the templates loaded
    with ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _follow_parent) as pool:
        running: deque[Future[None]] = deque()
        while batch := list(itertools.islice(pages, PAGES_PER_BATCH)):
            running.append(pool.submit(_draw, assignment, batch))
            if len(running) > 2 * processes:
                running.popleft().result()
        for future in running:
            future.result()


def _follow_parent() -> None:
    """End with the parent, even a killed one. A fork left behind would hold the folder's lock for ever."""
    import multiprocessing

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
