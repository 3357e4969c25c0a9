"""Tells a broken check from a wrong answer, and names the known mistake that a wrong answer behaves like."""

from collections.abc import Sequence

from autograder.checks.answers import as_student
from autograder.checks.expect import Wrong
from autograder.course.known import Known
from autograder.formats.native.suite import Check, Suite
from autograder.model import Mistake
from autograder.sandbox.remote import Raised

Verdict = BaseException | None  # what made a check fail


class Diagnosis:
    def __init__(self, suite: Suite, known: Sequence[Known]) -> None:
        self.suite = suite
        self.wrong = [answer for answer in known if answer.mistake]
        self._verdicts: dict[tuple[str, str, int], Verdict] = {}

    def verdict(self, code: str, check: Check, seed: int) -> Verdict:
        """How the reference does with `code` run on top. Worked out when first needed, once for the class."""
        key = (code, check.item.nodeid, seed)
        if key not in self._verdicts:
            try:
                self._verdicts[key] = self.suite.run(
                    check, as_student(self.suite.bench.reference, code), seed
                )
            except Exception as error:
                self._verdicts[key] = error
        return self._verdicts[key]

    def mistake(self, question: str, verdicts: Sequence[tuple[Check, Verdict]], seed: int) -> Mistake | None:
        """The known answer that does the same on every check, or else the one that a check itself names."""
        candidates = [answer for answer in self.wrong if answer.question == question]
        named = [verdict.mistake for _, verdict in verdicts if isinstance(verdict, Wrong)]
        candidates.sort(key=lambda answer: named.index(answer.id) if answer.id in named else len(named))
        # Raising the same error everywhere is what any typo does.
        is_telling = any(verdict is None or isinstance(verdict, Wrong) for _, verdict in verdicts)
        for answer in candidates:
            if is_telling and self._behaves_like(answer, verdicts, seed):
                return answer.mistake
        return next((answer.mistake for answer in candidates if answer.id in named), None)

    def _behaves_like(self, answer: Known, verdicts: Sequence[tuple[Check, Verdict]], seed: int) -> bool:
        failures_first = sorted(verdicts, key=lambda pair: pair[1] is None)  # they rule out most at once
        return all(_alike(ours, self.verdict(answer.code, check, seed)) for check, ours in failures_first)


def _alike(ours: Verdict, known: Verdict) -> bool:
    if isinstance(ours, Wrong) and isinstance(known, Wrong):
        same_words = (ours.message, ours.mistake) == (known.message, known.mistake)
        return same_words and (ours.same is None or ours.same(known.got))
    if isinstance(ours, Raised) and isinstance(known, Raised):
        return ours.failure.kind == known.failure.kind
    return type(ours) is type(known)
