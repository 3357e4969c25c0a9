"""Random terms, played against a model of who has which work and marks.

The gradebook, the rosters, intake and the published files are real. To stay quick, a notebook states its own
score in place of being run, and a kill is a copy of the folder as it is in the middle of an operation.
"""

import random
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from autograder import gradebook, intake
from autograder.gradebook import Gradebook
from autograder.model import Assignment, Cell, Notebook, Person, Question, QuestionResult, Result, Roster
from autograder.reports.publish import publish
from tests.intake.samples import ipynb, write
from tests.support import grades

PEOPLE = [
    Person(f"s{n}7", f"Sample {name}", (f"{name}@example.edu",)) for n, name in enumerate(["ab", "cd", "ef"])
]
STEPS = 30


@dataclass(frozen=True)
class Work:
    serial: int
    score: int
    answer: str

    def file(self):
        return ipynb(f"def code(): {self.serial}", f"md:{self.answer}", str(self.score))


@dataclass
class Student:
    """The model: the newest work counts, and a mark belongs to one student's answer."""

    person: Person
    works: list = field(default_factory=list)
    marks: dict = field(default_factory=dict)  # by answer
    ids: set = field(default_factory=set)

    def row(self):
        work = self.works[-1]
        return str(work.score), str(self.marks.get(work.answer, ""))


class Term:
    def __init__(self, folder, seed):
        self.folder, self.rng, self.serial = folder, random.Random(seed), 0
        self.out = folder / "results"
        self.students = [Student(person) for person in PEOPLE]
        self.listed, self.folders = set(), []  # who has ever been on the roster
        self.written, self.edition = "why", 0

    def next(self):
        self.serial += 1
        return self.serial

    @property
    def assignment(self):
        handout = Notebook(
            "hw.ipynb", (Cell("code", "def code(): ..."), Cell("markdown", f"Edition {self.edition}"))
        )
        questions = Question("code", 5), Question(self.written, 1000, written=True)
        version = f"{self.edition} {self.written}"
        return Assignment(
            name="hw", title="", questions=questions, handouts=(handout,), version=version, source=Path()
        )

    def do(self, operation):
        """Carry an operation out. One time in three, it is killed part of the way and run again."""
        if self.rng.random() < 1 / 3:
            killed, left = self.folder / "killed", [self.rng.randint(1, 60)]

            def count(statement):
                left[0] -= 1
                if left[0] == 0:
                    shutil.copytree(self.out, killed)

            with Gradebook(self.out) as book:
                book.db.execute("PRAGMA cache_size = 1")  # so that unfinished work reaches the file
                book.db.set_trace_callback(count)
                operation(book)
            if not killed.exists():
                return
            shutil.rmtree(self.out)
            killed.rename(self.out)
        with Gradebook(self.out) as book:
            operation(book)

    def grade(self, folder):
        def operation(book):
            found = intake.collect(folder, [self.assignment], gradebook.remembered_roster(book, ["hw"]))
            [assignment] = gradebook.receive(book, [self.assignment], found)
            for attempt in gradebook.ungraded(book, "hw"):
                _, answer, score = gradebook.submission_of(book, attempt).notebooks[0].cells
                coded = QuestionResult("code", "wrong", int(score.source))
                # An edited handout changes how the same answer is read, at its worst.
                text = answer.source + "!" * (self.edition % 2)
                result = Result((coded, QuestionResult(self.written, "written", None, answer=text)))
                gradebook.record(book, attempt, assignment.version, result)

        self.do(operation)

    def hand_in(self):
        files = {}
        for student in self.rng.sample(self.students, self.rng.randint(1, 2)):
            id = student.person.id
            if student.person in self.listed or not student.works:
                id = self.rng.choice([id, id.upper(), f"{id}_hw_final", student.person.aliases[0]])
            else:  # with no roster to say otherwise, another id would be another student
                id = min(student.ids)
            work = Work(self.next(), self.rng.randint(0, 5), f"Answer {self.serial}")
            student.works.append(work)
            student.ids.add(id.removesuffix("_hw_final") if student.person in self.listed else id)
            files[f"{id}.ipynb"] = work.file()
        self.folders.append(write(self.folder / f"batch-{self.serial}", files))
        self.grade(self.folders[-1])

    def grade_again(self):
        self.grade(self.rng.choice(self.folders))

    def regrade(self):
        self.do(lambda book: gradebook.expire_results(book, "hw", [], who="ta"))
        self.grade_again()

    def edit_the_handout(self):
        self.edition += 1
        self.grade_again()

    def rename_the_question(self):
        old, self.written = self.written, f"why{self.next()}"
        self.do(lambda book: gradebook.rename_question(book, "hw", old, self.written, "ta"))
        self.grade_again()

    def change_the_roster(self):
        people = self.rng.sample(PEOPLE, self.rng.randint(2, 3))
        self.listed.update(people)
        self.do(lambda book: gradebook.take_roster(book, "hw", Roster(people)))

    def mark(self):
        student = self.rng.choice([student for student in self.students if student.works])
        points = student.marks[student.works[-1].answer] = (
            self.next()
        )  # no two are equal, so each has one owner
        id = self.rng.choice(sorted(student.ids))
        self.do(lambda book: gradebook.set_mark(book, "hw", id, self.written, who="ta", points=points))

    def export_and_compare(self):
        self.do(lambda book: publish(book, "hw", jobs=1, report=False))
        rows = [row for row in grades(self.out, "hw").values() if row["status"] != "missing"]
        found = sorted((owner(row["student"]), row["code"], row[self.written]) for row in rows)
        assert found == [(each.person.id, *each.row()) for each in self.students if each.works]

    def compare_every_attempt(self):
        """Each earlier attempt still has the mark that it was given."""
        for student in self.students:
            for number, work in enumerate(student.works):
                with Gradebook(self.out) as book:
                    [entry] = gradebook.team_entries(book, "hw", min(student.ids))
                    assert len(entry.attempts) == len(student.works)
                    gradebook.choose_attempt(book, "hw", entry.shown_as, entry.attempts[number].id, who="ta")
                    mark = gradebook.standing(book, "hw", entry.shown_as).questions[1].mark_in_force
                assert (mark and mark.points) == student.marks.get(work.answer)


def owner(id):
    [person] = [each for each in PEOPLE if id.lower().removesuffix("_hw_final") in each.ids]
    return person.id


@pytest.mark.parametrize("seed", range(20))
def test_no_hand_mark_is_lost_and_none_changes_owner(tmp_path, seed):
    term = Term(tmp_path, seed)
    steps = [term.hand_in, term.mark, term.grade_again, term.regrade, term.edit_the_handout]
    steps += [term.rename_the_question, term.change_the_roster]
    term.hand_in()
    for step in term.rng.choices(steps, weights=[3, 3, 2, 1, 1, 1, 1], k=STEPS):
        step()
        term.export_and_compare()
    term.compare_every_attempt()
