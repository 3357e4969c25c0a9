"""Writing scores, and saying why they moved."""

from autograder.model import QuestionResult, Result


def number(value: float | None) -> str:
    """A score as people write it: 8.5 and 8, and nothing for no score."""
    return "" if value is None else f"{value + 0.0:.4f}".rstrip("0").rstrip(".")


def movement(before: Result, after: Result, new_work: bool, new_checks: bool) -> str:
    """How the computed marks differ, question by question. Empty if they do not."""
    old = {question.id: question for question in before.questions}
    new = {question.id: question for question in after.questions}
    moves = [move for id in new | old if (move := _move(id, old.get(id), new.get(id)))]
    if not moves:
        return ""
    totals = [number(sum(question.score or 0 for question in side.values())) for side in (old, new)]
    return f"autograded {totals[0]} -> {totals[1]}, as {_cause(new_work, new_checks)}: {'; '.join(moves)}"


def _cause(new_work: bool, new_checks: bool) -> str:
    if new_work and new_checks:
        return "the submission and the checks or libraries changed"
    if new_work:
        return "the submission changed"
    if new_checks:
        return "the checks or libraries changed"
    return "it was graded again"


def _move(id: str, old: QuestionResult | None, new: QuestionResult | None) -> str:
    if new is None:
        return f"{id} was removed"
    if old is None:
        return f"{id} was added ({number(new.score) or 'by hand'})"
    if number(old.score) == number(new.score):
        return ""
    move = f"{id} {number(old.score) or 'by hand'} -> {number(new.score) or 'by hand'}"
    if old.checks and new.checks and (checks := _moved_checks(old, new)):
        move += f" ({', '.join(checks)})"
    return move


def _moved_checks(old: QuestionResult, new: QuestionResult) -> list[str]:
    earned = {check.title: check.score for check in old.checks}
    moved = []
    for check in new.checks:
        if check.title not in earned:
            moved.append(f'new check "{check.title}"')
        elif earned[check.title] != check.score:
            moved.append(f'"{check.title}"')
    kept = {check.title for check in new.checks}
    return moved + [f'removed check "{title}"' for title in earned if title not in kept]
