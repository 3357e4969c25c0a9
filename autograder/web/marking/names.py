"""What the marking page calls students. It knows them by key, so an anonymous page is never sent an id."""

import hashlib
import re

import msgspec

from autograder.errors import UserError
from autograder.gradebook import Standing

NO_LETTER_BEFORE = r"(?<![^\W_])"
NO_LETTER_AFTER = r"(?![^\W_])"
FILE_NAME = r"[^\s\"'`]+\.(?:ipynb|zip)\b"


class Names:
    def __init__(self, *, anonymous: bool) -> None:
        self.anonymous = anonymous
        self._students: dict[str, str] = {}  # by key

    def key(self, assignment: str, student: str) -> str:
        """Give the student's key, and remember whose it is."""
        key = hashlib.sha256(msgspec.json.encode((assignment, student))).hexdigest()[:16]
        self._students[key] = student
        return key

    def student(self, key: str) -> str:
        if key not in self._students:
            raise UserError("That student is not in the list. Reload the page.")
        return self._students[key]

    def label(self, key: str, *names: str) -> str:
        if self.anonymous:
            return f"Student {key[:6].upper()}"
        return " · ".join(name for name in names if name)

    def hide(self, standing: Standing, text: str) -> str:
        """Take the student's names out of a grader's note, and file names too, which often spell them."""
        if not self.anonymous:
            return text
        names = {standing.origin, standing.student, standing.owner, standing.name, standing.team} - {""}
        any_name = "|".join(re.escape(name) for name in sorted(names, key=len, reverse=True))
        pattern = f"{NO_LETTER_BEFORE}(?:{any_name}){NO_LETTER_AFTER}|{FILE_NAME}"
        return re.sub(pattern, "[hidden]", text, flags=re.IGNORECASE)
