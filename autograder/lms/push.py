"""Marks and feedback back to Canvas or Moodle: plan, send, and read back."""

import fcntl
import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from autograder.errors import UserError
from autograder.gradebook import Gradebook, Standing, number
from autograder.lms.http import Refused
from autograder.lms.pull import PULLED, Pulled, connect
from autograder.lms.site import Row, Site
from autograder.reports.publish import publish, read_page


@dataclass(frozen=True)
class Sent:
    """What was sent for one student. Any other mark in the LMS is a person's edit."""

    marks: tuple[float | None, ...] = (None,)  # two while it is unknown whether a request arrived
    page: str = ""  # a digest of the feedback that did arrive
    attempt: int = 0


@dataclass(frozen=True)
class Step:
    row: Row
    mark: float | None = None
    page: str = ""  # the feedback's file name
    digest: str = ""
    held: str = ""  # why nothing will be sent
    done: bool = False  # the LMS has this mark and this feedback
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Push:
    book: Gradebook
    name: str
    site: Site
    standings: Sequence[Standing]
    pulled: Mapping[str, str]  # Pulled.versions
    overwrite: bool = False
    autograded_only: bool = False

    def plan(self) -> list[Step]:
        """Compare the gradebook with the LMS as it is now."""
        rows, ours = self.site.rows(), {each.student: each for each in self.standings}
        stale = {row.person.id for row in rows if row.version != self.pulled.get(row.person.id, "")}
        teams = {ours[student].team for student in stale & ours.keys()} - {""}
        stale |= {each.student for each in self.standings if each.team in teams}
        steps = [self._step(row, ours.get(row.person.id), row.person.id in stale) for row in rows]
        groups = defaultdict(set)
        for step in steps:
            groups[step.row.shared].add(None if step.held else step.mark)
        split = "one mark covers the whole group in the LMS, and its members' marks differ or are held"
        return [
            replace(step, held=step.held or split)
            if step.row.shared and len(groups[step.row.shared]) > 1
            else step
            for step in steps
        ]

    def send(self, agreed: Sequence[Step], progress: Callable[[int, int], None]) -> list[str]:
        """Carry out these steps, and return a line for each that did not end up in the LMS."""
        # The LMS may have changed while the instructor read the plan.
        fresh = {step.row.user: step for step in self.plan()}
        steps = [step for step in agreed if fresh.get(step.row.user) == step]
        faults = {step.row.user: "changed in the LMS just now" for step in agreed if step not in steps}
        # Noted before sending, so that after a cut our own marks are not mistaken for a person's.
        with self.book.transaction(durable=True):
            for step in steps:
                self._note(step, (step.row.mark, step.mark), self._sent(step.row).page)
        for done, step in enumerate(steps, 1):
            assert step.mark is not None
            try:
                self.site.send(step.row, step.mark, self._page(step.page))
                self._note(step, (step.row.mark, step.mark), step.digest)
            except Refused as error:
                faults[step.row.user] = str(error)
            progress(done, len(steps))
        after = {step.row.user: step for step in self.plan()}
        for step in steps:
            found = after.get(step.row.user)
            if found and found.done:
                self._note(step, (step.mark,), step.digest)
            else:
                shown = "no mark" if not found or found.row.mark is None else number(found.row.mark)
                faults.setdefault(
                    step.row.user, f"the LMS shows {shown} after the push. Is the grade locked?"
                )
        return [
            f"{step.row.person.id}: {faults[step.row.user]}" for step in agreed if step.row.user in faults
        ]

    def _step(self, row: Row, standing: Standing | None, stale: bool) -> Step:
        if row.excused:
            return Step(row, held="excused")
        if stale:
            return Step(row, held="handed in again or withdrawn since it was pulled")
        if standing is None or standing.status == "missing":
            return Step(row, held="nothing handed in")
        if standing.raw_score is None or standing.score is None:
            return Step(row, held=f"no score ({standing.status})")
        if standing.status == "review":
            return Step(row, held="waits for review")
        if standing.waiting and not self.autograded_only:
            return Step(row, held="written answers wait for a marker")
        score = standing.raw_score if row.deducts else standing.score
        mark = round(score * self.site.maximum / (standing.max_score or 1), 2)
        sent, digest = self._sent(row), hashlib.sha256(self._page(standing.page)).hexdigest()
        notes = ("before any late penalty, as the LMS applies its own",) if row.deducts else ()
        step = Step(
            row, mark, standing.page, digest, done=(row.mark, sent.page) == (mark, digest), notes=notes
        )
        reopened = row.mark is None and row.attempt != sent.attempt  # Moodle starts each attempt unmarked
        if row.mark in (mark, *sent.marks) or reopened:
            return step
        if self.overwrite:
            return replace(step, notes=(*notes, "replacing an edit made in the LMS"))
        return replace(step, held="edited in the LMS (--overwrite replaces it)")

    def _page(self, file: str) -> bytes:
        return read_page(self.book, self.name, file)

    def _sent(self, row: Row) -> Sent:
        return self.book.get(self.name, f"sent {row.user}", Sent, Sent())

    def _note(self, step: Step, marks: tuple[float | None, ...], digest: str) -> None:
        self.book.put(self.name, f"sent {step.row.user}", Sent(marks, digest, step.row.attempt))


@contextmanager
def prepare(book: Gradebook, name: str, overwrite: bool, autograded_only: bool) -> Iterator[Push]:
    """One push at a time, as two would each add their comments."""
    pulled = book.get(name, PULLED, Pulled)
    if pulled is None:
        raise UserError(f"{name} in {book.out} did not come from an LMS. Run `autograder pull URL` first.")
    with open(book.out / f".{name}.pushing", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"Another push of {name} is running. Wait for it to end.") from None
        site = connect(pulled.url)
        if site.obstacle:
            raise UserError(f"Cannot push to {site.title} ({site.url}). {site.obstacle}")
        yield Push(book, name, site, publish(book, name), pulled.versions, overwrite, autograded_only)
