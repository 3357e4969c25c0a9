"""The tiny course in a folder, driven as its instructor would drive it."""

import re
import shutil

from tests.gradebook.samples import answered
from tests.support import RIGHT, cli, grades, hand_in, notebook, tiny_course

FULL = RIGHT  # 5 of 7, with the written answer left blank
PART = RIGHT[:3]  # 4 of 7
LEAST = RIGHT[:2]  # 2 of 7


def explained(text="So that the mean is zero.", cells=FULL):
    return (*cells, answered(text))


def canvas_sheet(students, column=301):
    """`students` gives each login's Canvas id and name."""
    rows = [f"{name},{id},{login},A," for login, (id, name) in students.items()]
    return "\n".join([f"Student,ID,SIS Login ID,Section,Tiny ({column})", "Points Possible,,,,7", *rows, ""])


class Course:
    def __init__(self, folder):
        self.folder, self.out = folder, folder / "results"

    @classmethod
    def new(cls, folder):
        return cls(tiny_course(folder, written=True))

    def copy_to(self, folder):
        return Course(shutil.copytree(self.folder, folder))

    def run(self, command, *more, **options):
        """What the command printed. `command` is split at spaces."""
        done = cli(*command.split(), *more, cwd=self.folder, **options)
        return done.stdout + done.stderr

    def refuses(self, command):
        """What the command said, having changed none of the published files."""
        before = self.published()
        said = self.run(command, status=2)
        assert self.published() == before
        return said

    def published(self):
        return {path: path.read_bytes() for path in self.out.glob("*/**/*") if path.is_file()}

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text if isinstance(text, str) else notebook(*text))

    def edit(self, name, old, new):
        path = self.folder / "solutions/tiny" / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def grade(self, folder, students, options=""):
        hand_in(self.folder / folder, students)
        return self.run(f"grade {folder} {options}")

    def marks(self, name="tiny"):
        return {student: (row["status"], row["score"]) for student, row in grades(self.out, name).items()}

    def upload(self):
        """The marks in upload.csv, by the last id in each row."""
        rows = [
            line.split(",") for line in (self.out / "tiny/upload.csv").read_text("utf-8-sig").splitlines()
        ]
        if rows[0][0] == "id":
            return {row[0]: row[-1] for row in rows[1:]}
        return {row[2]: row[-1] for row in rows[2:]}

    def attempts(self, student):
        return re.findall(r"(?m)^attempt (\d+)", self.run("attempts", student))
