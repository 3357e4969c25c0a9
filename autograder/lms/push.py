"""Marks and feedback back to Canvas or Moodle: plan, send, and read back."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any

from autograder.errors import UserError
from autograder.files.folders import locked
from autograder.gradebook import Gradebook, Standing, number
from autograder.grading.loop import Progress
from autograder.lms import pull, rule
from autograder.lms.http import Refused
from autograder.lms.ledger import Ledger, Offer
from autograder.lms.site import Row, Site
from autograder.reports.publish import publish, read_page


@dataclass(frozen=True)
class Step:
    """A mark and its feedback, for one student."""

    row: Row
    offer: Offer
    page: str  # the feedback's file name
    feedback: str  # its digest
    done: bool  # the LMS has both
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class LeftAlone:
    row: Row
    reason: str


@dataclass(frozen=True)
class Plan:
    steps: list[Step]
    left_alone: list[LeftAlone]

    @property
    def changes(self) -> list[Step]:
        return [step for step in self.steps if not step.done]


@dataclass(frozen=True)
class Push:
    ledger: Ledger
    site: Site
    standings: Sequence[Standing]
    overwrite: bool = False
    autograded_only: bool = False

    def plan(self) -> Plan:
        """Compare the gradebook with the LMS as it is now."""
        rows = self.site.rows()
        ours = {each.roster_id: each for each in self.standings}
        ours |= {
            each.student: each for each in self.standings if each.lms.system
        }  # whatever the roster is now
        stale = self._handed_in_again(rows, ours)
        decisions = [self._decide(row, ours.get(row.person.id), row.person.id in stale) for row in rows]
        decisions = _keep_groups_together(decisions)
        steps = [each for each in decisions if isinstance(each, Step)]
        return Plan(steps, [each for each in decisions if isinstance(each, LeftAlone)])

    def send(self, agreed: Sequence[Step], progress: Progress) -> list[str]:
        """Carry out these steps, and return a line for each that did not end up in the LMS."""
        fresh = {step.row.user: step for step in self.plan().steps}  # it may have changed since it was shown
        steps = [step for step in agreed if fresh.get(step.row.user) == step]
        # Noted before sending, so that after a cut our own marks are not mistaken for a person's.
        with self.ledger.book.transaction():
            for step in steps:
                self._note(step, ours=(step.row.mark, step.offer.mark))
        faults = {
            step.row.user: "changed in the LMS just now"
            for step in agreed
            if fresh.get(step.row.user) != step
        }
        for done, step in enumerate(steps, 1):
            try:
                self._send(step)
            except Refused as error:
                faults[step.row.user] = str(error)
            progress(done, len(steps))
        faults = self._read_back(steps) | faults
        return [
            f"{step.row.person.id}: {faults[step.row.user]}" for step in agreed if step.row.user in faults
        ]

    def _send(self, step: Step) -> None:
        page = read_page(self.ledger.book, self.ledger.assignment, step.page)
        version = self.ledger.read(step.row.user).versions.get(step.feedback, step.feedback[:8])
        self.site.send(step.row, step.offer.mark, page, version)
        self._note(step, feedback=step.feedback)

    def _read_back(self, steps: Sequence[Step]) -> dict[str, str]:
        """Note the marks that arrived, and say by user what the LMS shows in place of the others."""
        shown = {row.user: row.mark for row in self.site.rows()}
        faults = {}
        with self.ledger.book.transaction():
            for step in steps:
                mark = shown.get(step.row.user)
                if mark == step.offer.mark:
                    self._note(step, offer=step.offer, ours=(mark,))
                else:
                    text = number(mark) or "no mark"
                    faults[step.row.user] = f"the LMS shows {text} after the push. Is the grade locked?"
        return faults

    def _handed_in_again(self, rows: Sequence[Row], ours: dict[str | None, Standing]) -> set[str]:
        """Whose work, or whose team's, has changed in the LMS since it was pulled."""
        pulled = pull.downloaded(self.ledger.book, self.ledger.assignment)
        stale = {row.person.id for row in rows if row.version != pulled.get(row.person.id, "")}
        teams = {ours[id].team for id in stale if id in ours} - {""}
        return stale | {id for id, standing in ours.items() if id and standing.team in teams}

    def _decide(self, row: Row, standing: Standing | None, stale: bool) -> Step | LeftAlone:
        if row.excused:
            return LeftAlone(row, "excused")
        if stale:
            return LeftAlone(row, "handed in again or withdrawn since it was pulled")
        sent = self.ledger.read(row.user)
        terms = rule.Terms(
            maximum=self.site.maximum,
            deducts="yes" if row.deducts else "no",
            shows_clearing=row.attempt == sent.lms_attempt,  # Moodle starts each attempt unmarked
        )
        offer = rule.offer(standing, terms, self.autograded_only)
        if isinstance(offer, rule.Held):
            return LeftAlone(row, offer.reason)
        assert standing
        notes = ["before any late penalty, as the LMS applies its own"] if row.deducts else []
        if rule.is_edit(row.mark, offer.mark, sent, terms):
            if not self.overwrite:
                return LeftAlone(row, "edited in the LMS (--overwrite replaces it)")
            notes.append("replacing an edit made in the LMS")
        feedback = standing.feedback_digest()
        done = row.mark == offer.mark and sent.feedback == feedback
        return Step(row, offer, standing.page, feedback, done, tuple(notes))

    def _note(self, step: Step, **changes: Any) -> None:
        sent = self.ledger.read(step.row.user)
        self.ledger.write(step.row.user, replace(sent, lms_attempt=step.row.attempt, **changes))


def _keep_groups_together(decisions: Sequence[Step | LeftAlone]) -> list[Step | LeftAlone]:
    """Where a mark sent to one student lands on their whole group, send it only if it is everyone's."""
    marks = defaultdict(set)
    for each in decisions:
        marks[each.row.shared].add(each.offer.mark if isinstance(each, Step) else None)
    reason = "one mark covers the whole group in the LMS, and its members' marks differ or are held"
    kept: list[Step | LeftAlone] = []
    for each in decisions:
        is_split = each.row.shared and len(marks[each.row.shared]) > 1
        kept.append(LeftAlone(each.row, reason) if is_split and isinstance(each, Step) else each)
    return kept


@contextmanager
def prepare(book: Gradebook, name: str, overwrite: bool, autograded_only: bool) -> Iterator[Push]:
    """Connect, and hold the lock that allows one push at a time: two would each add their comments."""
    url = pull.address(book, name)
    if url is None:
        raise UserError(f"{name} in {book.out} did not come from an LMS. Run `autograder pull URL` first.")
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(book.out / f".{name}.pushing", wait=False))
        except BlockingIOError:
            raise UserError(f"Another push of {name} is running. Wait for it to end.") from None
        site = pull.connect(url)
        if site.obstacle:
            raise UserError(f"Cannot push to {site.title} ({site.url}). {site.obstacle}")
        yield Push(Ledger(book, name, "api"), site, publish(book, name), overwrite, autograded_only)
