"""A light assignment, three short scikit-learn questions, in our format, nbgrader's and otter's."""

import random
from pathlib import Path

from tests.formats.courses import cell, cells_of, ok_test, otter_zip, save, tool, tracked

NAME = "light"
SET_UP = """import numpy as np
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import mean_squared_error
from sklearn.preprocessing import StandardScaler"""
PROBLEM = "X = rng.normal(size=(60, 4)); y = X @ [1, 2, 0, -1] + rng.normal(size=60)"
TRY_OUT = f"rng = np.random.default_rng(0)\n{PROBLEM}\nprint(holdout_mse(X, y, 40))"
# question -> its parameters, its check's arguments, then two right bodies and a wrong one
QUESTIONS = {
    "scale": (
        "train, test",
        "X[:40], X[40:]",
        "return StandardScaler().fit(train).transform(test)",
        "return (test - train.mean(axis=0)) / train.std(axis=0)",
        "return StandardScaler().fit_transform(test)",
    ),
    "holdout_mse": (
        "X, y, n",
        "X, y, 45",
        "return mean_squared_error(y[n:], LinearRegression().fit(X[:n], y[:n]).predict(X[n:]))",
        "return np.mean((LinearRegression().fit(X[:n], y[:n]).predict(X[n:]) - y[n:]) ** 2)",
        "return mean_squared_error(y[n:], LinearRegression().fit(X, y).predict(X[n:]))",
    ),
    "ridge_weights": (
        "X, y, alphas",
        "X, y, [0.1, 1, 10]",
        "return np.array([Ridge(alpha).fit(X, y).coef_ for alpha in alphas])",
        "return [Ridge(alpha=alpha).fit(X, y).coef_ for alpha in alphas]",
        "return np.array([Ridge(alpha, fit_intercept=False).fit(X, y).coef_ for alpha in alphas])",
    ),
}


def function(name: str, body: str) -> str:
    return f"def {name}({QUESTIONS[name][0]}):\n    {body}"


def source(name: str) -> str:
    return function(name, f"### BEGIN SOLUTION\n    {QUESTIONS[name][2]}\n    ### END SOLUTION")


def comparison(name: str) -> list[str]:
    """The peers' test does what our check does: it compares with the solution on a new problem."""
    parameters, arguments, right, *_ = QUESTIONS[name]
    return [
        f"rng = np.random.default_rng(1); {PROBLEM}",
        f"expected = (lambda {parameters}: {right.removeprefix('return ')})({arguments})",
        f"assert np.allclose({name}({arguments}), expected)",
    ]


def our_course(folder: Path) -> Path:
    cells = [SET_UP, *map(source, QUESTIONS), TRY_OUT]
    checks, known = ["import pytest\nfrom autograder.checks import expect"], []
    for name, (_, arguments, _, other, wrong) in QUESTIONS.items():
        checks += [
            f'@pytest.mark.question("{name}", points=1)\ndef test_{name}(student, reference, rng):',
            f"    {PROBLEM}\n    expect(student.{name}({arguments})).close_to(reference.{name}({arguments}))",
        ]
        known += [f"# %% right {name} other", function(name, other)]
        known += [
            f"# %% wrong {name} slip\n# mistake: A slip.\n# hint: Read it again.",
            function(name, wrong),
        ]
    files = {
        "assignment.toml": ['title = "Light"'],
        "notebook.py": [f"# %%\n{each}\n" for each in cells],
        "test_light.py": checks,
        "known.py": known,
    }
    (folder / "solutions" / NAME).mkdir(parents=True)
    for name, lines in files.items():
        (folder / "solutions" / NAME / name).write_text("\n".join(lines) + "\n")
    return folder


def nbgrader_course(folder: Path) -> Path:
    cells = [cell(SET_UP)]
    for name in QUESTIONS:
        hidden = "\n".join(["### BEGIN HIDDEN TESTS", *comparison(name), "### END HIDDEN TESTS"])
        cells += [
            tracked(f"{name}-answer", source(name), "solution"),
            tracked(name, hidden, "grade", "locked", points=1),
        ]
    save(folder / "source" / NAME / f"{NAME}.ipynb", [*cells, TRY_OUT])
    tool("nbgrader", "generate_assignment", NAME, cwd=folder)
    return folder


def otter_archive(path: Path) -> Path:
    tests = {
        name: ok_test(name, "\n".join(f">>> {line}" for line in comparison(name)), points=1)
        for name in QUESTIONS
    }
    return otter_zip(path, tests)


def write_class(course: Path, size: int) -> None:
    """Distinct submissions, with a fifth of their answers wrong. All three graders read these."""
    rng = random.Random(size)
    released = cells_of(course / "release" / NAME / f"{NAME}.ipynb")
    for number in range(size):
        cells = []
        for each in released:
            name = each["metadata"].get("nbgrader", {}).get("grade_id", "").removesuffix("-answer")
            if each["source"].startswith("def "):
                (body,) = rng.choices(QUESTIONS[name][2:], (2, 2, 1))
                each = each | {"source": function(name, f"note_{number} = {rng.random()}\n    {body}")}
            cells.append(each)
        save(course / "submitted" / f"sample-{number:05}" / NAME / f"{NAME}.ipynb", cells)
