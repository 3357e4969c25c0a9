"""Runs the audit of one assignment through the real engine."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from autograder.course import Material
from autograder.formats import native
from autograder.grading.audit import answers, handouts
from autograder.grading.audit.mutants import mutants
from autograder.grading.engine import Engine
from autograder.model import Assignment, MarkOptions, Notebook, Submission

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Mutation:
    tried: int
    survivors: list[str]


def faults(
    material: Material, seeds: int, question: str | None, jobs: int | None, progress: Progress
) -> Iterator[str]:
    if "bundled" not in material.folder.parts[-3:]:  # a wheel has no assignments/ folder
        yield from handouts.stale(material)
    yield from handouts.leaks(material)
    assignment, cases = _assignment(material), list(answers.cases(material, question))
    found: set[str] = set()
    with Engine(assignment, jobs, allow_unconfined=True) as engine:
        for turn, seed in enumerate(range(material.settings.seed, material.settings.seed + seeds)):
            results = engine.grade(
                ((case, _submission(material, case.notebook)) for case in cases), MarkOptions(seed=seed)
            )
            for done, (case, result) in enumerate(results, turn * len(cases) + 1):
                progress(done, seeds * len(cases))
                for fault in answers.faults(case, result):
                    if fault not in found:
                        found.add(fault)
                        yield fault + (f" (with seed {seed})" if turn else "")


def mutate(material: Material, question: str | None, jobs: int | None, progress: Progress) -> Mutation:
    assignment = _assignment(material)
    # Some mutants never end, and none is slower than the reference unless it is broken.
    assignment = replace(
        assignment, limits=replace(assignment.limits, seconds=max(2, assignment.limits.seconds / 5))
    )
    parts = {
        p.question.id: p
        for p in material.parts
        if p.role == "question" and p.question and question in (None, p.question.id)
    }
    made = {name: list(mutants(part)) for name, part in parts.items()}
    tried, done, survivors = sum(map(len, made.values())), 0, []
    with Engine(assignment, jobs, allow_unconfined=True) as engine:
        for name in parts:
            submissions = (
                (mutant, _submission(material, material.notebook({name: code})))
                for mutant, code in made[name]
            )
            for mutant, result in engine.grade(submissions, MarkOptions(only=name)):
                progress(done := done + 1, tried)
                if result.error or result.questions[0].outcome == "right":
                    survivors.append(mutant)
    return Mutation(tried, sorted(survivors))


def _assignment(material: Material) -> Assignment:
    """The audit's notebooks are all copies of the current handout, so none is compared with earlier ones."""
    return native.assignment(replace(material, earlier_handouts=()))


def _submission(material: Material, notebook: Notebook) -> Submission:
    return Submission("audit", material.folder.name, (notebook,))
