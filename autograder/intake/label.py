"""What an LMS says of a file by the name that it gives it in a download."""

from dataclasses import dataclass
from datetime import datetime

from autograder.model import LmsDetails

_MOST_DIGITS = 18  # that fit in an SQLite integer


@dataclass(frozen=True, slots=True)
class Label:
    system: str
    student: str
    origin: str  # the whole name
    file: str  # the student's own name for the file; "" for a folder or a receipt
    name: str = ""  # of the student, or of their group
    task: str = ""  # the LMS's name or number for the assignment
    time: datetime | None = None
    late: bool = False
    upload: str = ""  # Canvas's number for the file, which grows with each upload
    doubt: str = ""  # what a person should check
    namesake: bool = False

    @property
    def attempt(self) -> str:
        """A folder name that the files of one attempt share."""
        return f"{self.student} {self.task} {self.time}"

    @property
    def sequence(self) -> int | None:
        if not self.upload or len(self.upload) > _MOST_DIGITS:
            return None
        return int(self.upload)

    def details(self) -> LmsDetails:
        return LmsDetails(self.system, self.name, self.sequence, self.late, self.namesake)
