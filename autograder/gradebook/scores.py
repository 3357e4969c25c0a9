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
    changed = " and ".join(["the submission"] * new_work + ["the checks or libraries"] * new_checks)
    cause = f"{changed} changed" if changed else "it was graded again"
    return f"autograded {totals[0]} -> {totals[1]}, as {cause}: {'; '.join(moves)}"


def _move(id: str, old: QuestionResult | None, new: QuestionResult | None) -> str:
    if new is None:
        return f"{id} was removed"
    if old is None:
        return f"{id} was added ({number(new.score) or 'by hand'})"
    if number(old.score) == number(new.score):
        return ""
    earned = {check.title: check.score for check in old.checks}
    checks = [
        f'"{check.title}"' if check.title in earned else f'new check "{check.title}"'
        for check in new.checks
        if earned.get(check.title) != check.score
    ]
    kept = {check.title for check in new.checks}
    checks += [f'removed check "{title}"' for title in earned if title not in kept]
    move = f"{id} {number(old.score) or 'by hand'} -> {number(new.score) or 'by hand'}"
    return f"{move} ({', '.join(checks)})" if checks and old.checks and new.checks else move
