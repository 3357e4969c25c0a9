"""What a student hands in."""

from dataclasses import dataclass, field
from datetime import datetime

from autograder.model.notebook import Notebook


@dataclass(frozen=True)
class Note:
    """A repair or a choice that both student and instructor are told of. `review` asks for a person."""

    text: str
    review: bool = False


@dataclass(frozen=True)
class LmsDetails:
    """What an LMS said of a submission. The student's id there is `Submission.student`."""

    system: str = ""  # empty if it did not come through an LMS
    name: str = ""  # of the student, or of their group
    sequence: int | None = None  # grows with each upload, where the LMS gives no time
    late: bool = False
    namesake: bool = False  # another student in the same download has this name


@dataclass(frozen=True)
class Submission:
    student: str  # the id that it came under, which the gradebook joins to a student
    assignment: str
    notebooks: tuple[Notebook, ...] = ()
    files: dict[str, bytes] = field(default_factory=dict)  # handed in beside the notebook, by relative path
    notes: tuple[Note, ...] = ()
    unreadable: str = ""  # the cause, when there is nothing to mark
    origin: str = ""  # the file's name as it arrived
    submitted_at: datetime | None = None  # without a zone when its source gives none
    lms: LmsDetails = LmsDetails()
