"""Runs the audit of one assignment through the real engine."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace

from autograder.course import Material
from autograder.formats import native
from autograder.grading.audit import answers, handouts
from autograder.grading.audit.mutants import mutants
from autograder.grading.engine import Engine
from autograder.model import Assignment, MarkOptions, Notebook, Submission

Progress = Callable[[int, int], None]
LEAST_KILLED = 0.95


@dataclass(frozen=True)
class Mutation:
    tried: int
    survivors: list[str]  # the mutants that keep full marks

    @property
    def killed(self) -> int:
        return self.tried - len(self.survivors)

    def advice(self, equivalent: Collection[str], *, whole: bool) -> Iterator[str]:
        """What is left to do. `whole` says that every question's mutants were tried."""
        for name in self.survivors:
            if name not in equivalent:
                yield f'Keeps full marks: "{name}". Add a check, or give a reason under [equivalent].'
        if not whole:
            return
        for name in equivalent:
            if name not in self.survivors:
                yield f'"{name}" is under [equivalent], but is no survivor.'
        if self.killed < LEAST_KILLED * self.tried:
            yield f"Fewer than {LEAST_KILLED:.0%} of the mutants lose points."


def faults(
    material: Material, seeds: int, question: str | None, jobs: int | None, progress: Progress
) -> Iterator[str]:
    """What is wrong with the handout, and with the marks of the known answers on that many seeds."""
    if "bundled" not in material.folder.parts[-3:]:  # a wheel has no assignments/ folder
        yield from handouts.stale(material)
    yield from handouts.leaks(material)
    cases = list(answers.cases(material, question))
    found: set[str] = set()
    with Engine(_assignment(material), jobs, allow_unconfined=True) as engine:
        for turn in range(seeds):
            seed = material.settings.seed + turn
            submissions = ((case, _submission(material, case.notebook)) for case in cases)
            results = engine.grade(submissions, MarkOptions(seed=seed))
            for done, (case, result) in enumerate(results, turn * len(cases) + 1):
                progress(done, seeds * len(cases))
                for fault in answers.faults(case, result):
                    if fault not in found:
                        found.add(fault)
                        yield fault if turn == 0 else f"{fault} (with seed {seed})"


def mutate(material: Material, question: str | None, jobs: int | None, progress: Progress) -> Mutation:
    """Mark the mutants of one question's reference, or of every question's."""
    assignment = _assignment(material)
    # Some mutants never end, and none is slower than the reference unless it is broken.
    limits = replace(assignment.limits, seconds=max(2, assignment.limits.seconds / 5))
    by_question = {
        name: list(mutants(name, part))
        for name, part in material.coding_questions.items()
        if question in (None, name)
    }
    total = sum(map(len, by_question.values()))
    done = 0
    survivors = []
    with Engine(replace(assignment, limits=limits), jobs, allow_unconfined=True) as engine:
        for name, made in by_question.items():
            notebooks = ((mutant, material.notebook({name: code})) for mutant, code in made)
            submissions = ((mutant, _submission(material, notebook)) for mutant, notebook in notebooks)
            for mutant, result in engine.grade(submissions, MarkOptions(only=name)):
                done += 1
                progress(done, total)
                if result.error or result.questions[0].outcome == "right":
                    survivors.append(mutant)
    return Mutation(total, sorted(survivors))


def _assignment(material: Material) -> Assignment:
    """The audit's notebooks are all copies of the current handout, so none is compared with earlier ones."""
    return native.assignment(replace(material, earlier_handouts=()))


def _submission(material: Material, notebook: Notebook) -> Submission:
    return Submission("audit", material.folder.name, (notebook,))
