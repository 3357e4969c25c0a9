"""Writing scores, and saying why they moved."""

from autograder.model import QuestionResult, Result


def number(value: float | None) -> str:
    """A score as people write it: 8.5 and 8, and nothing for no score."""
    return "" if value is None else f"{value + 0.0:.4f}".rstrip("0").rstrip(".")


def movement(before: Result, after: Result, cause: str) -> str:
    """How the computed marks differ, question by question. Empty if they do not."""
    old = {question.id: question for question in before.questions}
    new = {question.id: question for question in after.questions}
    moves = [move for id in new | old if (move := _move(id, old.get(id), new.get(id)))]
    if not moves:
        return ""
    totals = [number(sum(question.score or 0 for question in side.values())) for side in (old, new)]
    return f"autograded {totals[0]} -> {totals[1]}, as {cause}: {'; '.join(moves)}"


def _move(id: str, old: QuestionResult | None, new: QuestionResult | None) -> str:
    if old is None or new is None:
        score = number((new or old or QuestionResult(id, "blank", 0)).score) or "marked by hand"
        return f"{id} was {'added' if new else 'removed'} ({score})"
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
