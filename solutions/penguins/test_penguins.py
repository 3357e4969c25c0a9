"""Hidden checks for `penguins`."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from autograder.checks import expect, require

MEASUREMENTS = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm"]

# clean and encode


def field_records(rng, n=24, species=("Adelie", "Chinstrap", "Gentoo"), islands=None, sexes=None):
    """Invented penguins with the real columns. Every level appears, and labels are not positions."""

    def levels(names):
        return rng.permutation(np.resize(names, n))

    return pd.DataFrame(
        {
            "species": levels(species),
            "island": levels(islands or ["Biscoe", "Dream", "Torgersen"]),
            "bill_length_mm": rng.uniform(33, 58, n).round(1),
            "bill_depth_mm": rng.uniform(13, 21, n).round(1),
            "flipper_length_mm": rng.uniform(175, 230, n).round(),
            "body_mass_g": rng.uniform(2800, 6200, n).round(),
            "sex": levels(sexes or ["female", "male"]),
            "year": levels([2007, 2008, 2009]),
        },
        index=rng.permutation(300)[:n],
    )


def records_with_gaps(rng):
    """Each column but the year has one gap, in a row of its own."""
    table = field_records(rng)
    for column, row in zip(table.columns.drop("year"), rng.permutation(len(table)), strict=False):
        table.loc[table.index[row], column] = np.nan
    return table


def frame_from(function, table):
    got = expect(function(table), "the result").frame()
    require(
        len(got) < 300,
        "The result has the rows of the real data, and not those of the table that was passed in.",
        mistake="global-table",
    )
    return got


def require_unchanged(function, *arguments):
    for after, before in zip(function.arguments_after(*arguments), arguments, strict=True):
        if isinstance(before, pd.DataFrame | pd.Series):
            same = before.astype(object).equals(after.astype(object))
            require(same, "An argument is different after your function has run.", mistake="modifies-input")


@pytest.mark.question("clean", points=1)
def test_clean(student, reference, rng):
    """Keeps the complete rows of a table you have not seen, and leaves that table unchanged"""
    table = records_with_gaps(rng)
    require_unchanged(student.clean, table)
    got, right = frame_from(student.clean, table), reference.clean(table)
    require(not got.isna().any(axis=None), "Some missing values are left.", mistake="some-columns")
    require(
        list(got.index) != list(range(len(right))),
        "The rows have been given new labels.",
        mistake="index-reset",
    )
    expect(got, "the result").close_to(right)


def check_encoding(student, reference, table, missing_column=""):
    got = frame_from(student.encode, table)
    require("body_mass_g" not in got, "The target is among the features.", mistake="keeps-target")
    require(
        not got.index.equals(pd.RangeIndex(len(table))),
        "The rows have been given new labels.",
        mistake="index-reset",
    )
    right = reference.encode(table)
    require(set(right) <= set(got), "A column is missing, or has another name.", mistake=missing_column)
    expect(got, "the result").close_to(right)


@pytest.mark.question("encode", points=1)
def test_encode(student, reference, rng):
    """Gives the eight columns for penguins you have not seen"""
    check_encoding(student, reference, field_records(rng))


@pytest.mark.question("encode", points=1)
def test_encode_absent_species(student, reference, rng):
    """Works when a species is absent"""
    usual = frame_from(student.encode, field_records(rng))
    mistake = "absent-species" if {"isAdelie", "isGentoo"} <= set(usual) and usual.shape[1] == 8 else ""
    for species in [("Adelie", "Chinstrap"), ("Chinstrap", "Gentoo"), ("Gentoo", "Adelie")]:
        check_encoding(student, reference, field_records(rng, 6, species), mistake)
    # As in the real data, where every Gentoo lives on Biscoe.
    check_encoding(student, reference, field_records(rng, 6, ["Gentoo"], ["Biscoe"]), mistake)


@pytest.mark.question("encode", points=1)
def test_encode_input(student, reference, rng):
    """Encodes a table and leaves it unchanged"""
    table = field_records(rng)
    require_unchanged(student.encode, table)
    check_encoding(student, reference, table)


# split_rows and kfold_indices


def positions(rows, label):
    return sorted(expect(expect(rows, label).items(), label).array(shape=(None,)).tolist())


def split_of(student, n, seed):
    parts = expect(student.split_rows(n, seed), "the result").items(3)
    return [positions(part, "each part") for part in parts]


@pytest.mark.question("split_rows", points=1)
def test_split_sizes(student, rng):
    """Puts every row in one part, with 15% each for validation and test"""
    for n in [20 * int(rng.integers(3, 6)) + 3, 20 * int(rng.integers(20, 30)) + 11]:
        train, validation, test = split_of(student, n, int(rng.integers(1000)))
        rows = train + validation + test
        require(len(rows) == len(set(rows)), "Some rows appear more than once.", mistake="overlap")
        require(not set(rows) < set(range(n)), "Some rows are in no part.", mistake="leftover-rows")
        expect(rows, "the three parts together").same_items(list(range(n)))
        expect(len(validation), "the number of validation rows").between(0.15 * n - 2, 0.15 * n + 2)
        expect(len(test), "the number of test rows").between(0.15 * n - 2, 0.15 * n + 2)


@pytest.mark.question("split_rows", points=1)
def test_split_seed(student, rng):
    """Gives the same split for the same seed, and another for another seed"""
    seed = int(rng.integers(1, 1000))
    first, again, other = (split_of(student, 120, each) for each in (seed, seed, seed + 1))
    require(first == again, "Two calls with the same seed gave different splits.", mistake="unseeded")
    require(
        all(one != another for one, another in zip(first, other, strict=True)),
        "A part holds the same rows whatever the seed.",
        mistake="same-split",
    )


def check_folds(student, n, k):
    pairs = [expect(pair, "each fold").items(2) for pair in expect(student.kfold_indices(n, k)).items()]
    folds = [(positions(train, "train"), positions(test, "test")) for train, test in pairs]
    require(len(folds) == k, "The number of pairs is not k.")
    everyone, tested = list(range(n)), sorted(row for _, test in folds for row in test)
    require(
        k == 2 or sorted(row for train, _ in folds for row in train) != everyone,
        "Each pair has the test rows first.",
        mistake="swapped",
    )
    require(not set(tested) < set(everyone), "Some rows are never tested.", mistake="leftover-rows")
    require(tested == everyone, "The test parts together should hold each of 0, ..., n - 1 once.")
    for train, test in folds:
        require(not set(train) & set(test), "A fold trains on its own test rows.", mistake="overlap")
        require(sorted(train + test) == everyone, "A train part is not all the rows outside its test part.")
    sizes = [len(test) for _, test in folds]
    require(max(sizes) - min(sizes) <= 1, "Fold sizes differ by more than one.", mistake="uneven-folds")


@pytest.mark.question("kfold_indices", points=1)
def test_folds_even(student, rng):
    """Tests every row once, and trains on the rest, when k divides n"""
    check_folds(student, 4 * int(rng.integers(3, 9)), 4)
    check_folds(student, 2 * int(rng.integers(3, 9)), 2)


@pytest.mark.question("kfold_indices", points=1)
def test_folds_leftover(student, rng):
    """Shares out the leftover rows when k does not divide n"""
    for k, leftover in [(5, 3), (7, 1), (10, 9)]:
        check_folds(student, k * int(rng.integers(2, 5)) + leftover, k)
    check_folds(student, 8, 5)


@pytest.mark.question("kfold_indices", points=1)
def test_folds_one_out(student, rng):
    """Gives leave-one-out when k equals n"""
    n = int(rng.integers(6, 12))
    check_folds(student, n, n)


# cv_mse


def shuffled_folds(rng, n, k):
    return [(np.setdiff1d(np.arange(n), test), test) for test in np.array_split(rng.permutation(n), k)]


def regression_problem(rng, n=23, k=3):
    """The folds are unequal and the intercept is large. The real names let a global table show itself."""
    X = pd.DataFrame(rng.normal(size=(n, 3)), columns=MEASUREMENTS)
    y = (40 + X @ [3, -2, 4] + rng.normal(size=n)).rename("body_mass_g")
    return X, y, shuffled_folds(rng, n, k)


def fit_mse(X, y, fit, new, intercept=True):
    """One fit on arrays, in the variants needed to build problems and to recognise mistakes."""
    design = np.column_stack([np.ones(len(X)), X]) if intercept else X
    weights = np.linalg.solve(design[fit].T @ design[fit], design[fit].T @ y[fit])
    return np.mean((y[new] - design[new] @ weights) ** 2)


def expect_mse(got, right, lookalikes):
    """Compare an MSE. `lookalikes` maps mistakes to the numbers that they give, however they are written."""
    mistake = next((name for name, value in lookalikes.items() if np.isclose(got, value, rtol=1e-6)), "")
    expect(got, "the MSE").close_to(right, mistake=mistake)


def mse_from(student, X, y, features, folds):
    return expect(student.cv_mse(X, y, features, folds), "the MSE").number()


@pytest.mark.question("cv_mse", points=2)
def test_cv_mse(student, reference, rng):
    """Gives the cross-validated error of chosen columns, on a table you have not seen"""
    # As many rows as the notebook's own table, so that a global gives a wrong number and not an IndexError.
    X, y, folds = regression_problem(rng, n=len(reference.y_dev))
    features = [MEASUREMENTS[2], MEASUREMENTS[0]]
    got, right = mse_from(student, X, y, features, folds), reference.cv_mse(X, y, features, folds)
    if not np.isclose(got, right):
        changes = [(X**2, y, features, folds), (X, 2 * y, features, folds), (X, y, features[:1], folds)]
        changes.append((X, y, features, shuffled_folds(rng, len(y), 3)))
        ignored = [got == mse_from(student, *arguments) for arguments in changes]
        require(not all(ignored), "The result is the same whatever the arguments.", mistake="typed-in")
        require(not any(ignored[:2]), "The result does not depend on the table.", mistake="global-table")
        require(not ignored[3], "The result does not depend on the folds.", mistake="other-folds")
    A, b, everyone = X[features].to_numpy(), y.to_numpy(), np.arange(len(y))
    errors = [fit_mse(A, b, train, test) for train, test in folds]
    lookalikes = {
        "negative-score": -right,
        "training-error": np.mean([fit_mse(A, b, train, train) for train, _ in folds]),
        "fitted-before-split": np.mean([fit_mse(A, b, everyone, test) for _, test in folds]),
        "no-intercept": np.mean([fit_mse(A, b, *fold, intercept=False) for fold in folds]),
        "pooled": np.average(errors, weights=[len(test) for _, test in folds]),
        "last-fold": errors[-1],
        "sum": np.sum(errors),
        "root": np.mean(np.sqrt(errors)),
        "all-columns": reference.cv_mse(X, y, MEASUREMENTS, folds),
    }
    expect_mse(got, right, lookalikes)


@pytest.mark.question("cv_mse", points=1)
def test_cv_mse_index(student, reference, rng):
    """Gives the right error whatever the index, also with one row in each fold"""
    X, y, folds = regression_problem(rng, n=6, k=6)
    expect(mse_from(student, X, y, MEASUREMENTS[1:2], folds), "the MSE").close_to(
        reference.cv_mse(X, y, MEASUREMENTS[1:2], folds)
    )
    X, y, folds = regression_problem(rng, n=17, k=2)
    for features in [MEASUREMENTS, []]:
        plain = mse_from(student, X, y, features, folds)
        # Shuffled labels come first: with them the mistake gives a wrong number, not a KeyError.
        for labels in [relabelling(rng, folds), [f"row {number % 11}" for number in range(len(y))]]:
            got = mse_from(student, X.set_axis(labels), y.set_axis(labels), features, folds)
            expect(got, "the MSE with other row labels").close_to(plain, mistake="labels-for-positions")
        if features:
            expect(plain, "the MSE").close_to(reference.cv_mse(X, y, features, folds))


def relabelling(rng, folds):
    """The positions as labels, in an order that moves some rows, but not all, out of the first fold."""
    train, test = folds[0]
    labels = np.arange(len(train) + len(test))
    moved = np.concatenate([rng.permutation(train)[:3], rng.permutation(test)[:3]])
    labels[moved] = moved[::-1]
    return labels


@pytest.mark.question("cv_mse", points=1)
def test_cv_mse_null(student, reference, rng):
    """Predicts the training mean when there are no features, and never changes X or y"""
    X, y, folds = regression_problem(rng)
    labels = rng.permutation(len(y))
    for features in [[], MEASUREMENTS[:2]]:
        require_unchanged(student.cv_mse, X.set_axis(labels), y.set_axis(labels), features, folds)
    b = y.to_numpy()
    lookalikes = {
        "fitted-before-split": np.mean([np.mean((b[test] - b.mean()) ** 2) for _, test in folds]),
        "test-mean": np.mean([b[test].var() for _, test in folds]),
    }
    expect_mse(mse_from(student, X, y, [], folds), reference.cv_mse(X, y, [], folds), lookalikes)


# The searches. Tables have at most three columns and two folds, so that a slow answer stays quick.


@dataclass(frozen=True)
class Search:
    """A table with the error of each subset, from which to work out what a faulty search would pick."""

    X: pd.DataFrame
    y: pd.Series
    folds: list
    errors: dict[frozenset, float]

    @property
    def arguments(self):
        return self.X, self.y, self.folds

    @property
    def full(self):
        return frozenset(self.X)

    @property
    def ends(self):
        return frozenset(self.X.columns[[0, -1]])

    def best(self, allowed=lambda subset: True):
        return min(filter(allowed, self.errors), key=self.errors.get)

    def worst(self):
        return max(self.errors, key=self.errors.get)

    def path(self, start, stop=True, frozen=()):
        """The subsets that a greedy search passes through, from the empty or the full set."""
        path, movable = [frozenset(start)], [name for name in self.X if name not in frozen]
        while movable:
            name = min(movable, key=lambda name: self.errors[path[-1] ^ {name}])
            if stop and self.errors[path[-1] ^ {name}] >= self.errors[path[-1]]:
                break
            path.append(path[-1] ^ {name})
            movable.remove(name)
        return path

    def greedy(self, start, **options):
        return self.path(start, **options)[-1]

    def best_on_path(self, start):
        return min(self.path(start, stop=False), key=self.errors.get)

    def first_gain(self, start):
        """Where a search ends that takes the first step that helps, not the best step."""
        subset, movable = frozenset(start), list(self.X)
        while gains := [name for name in movable if self.errors[subset ^ {name}] < self.errors[subset]]:
            subset ^= {gains[0]}
            movable.remove(gains[0])
        return subset

    def training_error(self, subset):
        rows = np.arange(len(self.y))
        return fit_mse(self.X[sorted(subset)].to_numpy(), self.y.to_numpy(), rows, rows)

    def best_of_training_winners(self):
        """Training fit picks the best subset of each size, and cross-validation only the size."""
        ranked = sorted(self.errors, key=self.training_error, reverse=True)
        return min({len(subset): subset for subset in ranked}.values(), key=self.errors.get)


def draw_search(rng, weights):
    n, names = 17, list("qdw")[: len(weights)]
    A = rng.normal(size=(n, len(names))) + rng.normal(size=(n, 1))
    b = 10 + A @ weights + rng.normal(size=n)
    folds = shuffled_folds(rng, n, 2)
    errors = {
        frozenset(names[j] for j in subset): np.mean([fit_mse(A[:, subset], b, *fold) for fold in folds])
        for size in range(len(names) + 1)
        for subset in combinations(range(len(names)), size)
    }
    return Search(pd.DataFrame(A, columns=names), pd.Series(b, name="target"), folds, errors)


def both_ends(p):
    return p.best() == p.greedy([]) == p.greedy(p.full) == p.ends and p.worst() != p.full


def middle(p):
    return p.greedy(p.full) == p.full - p.ends and p.greedy(p.full, frozen=p.X.columns[-1:]) != p.full


def everything(p):
    return p.best() == p.greedy([]) == p.greedy(p.full) == p.full


def nothing(p):
    return not (p.best() or p.greedy(p.full))


def forward_misses(p):
    return p.best() != p.best_on_path([])


def backward_misses(p):
    return p.best() != p.best_on_path(p.full)


def training_fit_misses(p):
    return p.best() != p.best_of_training_winners() and not forward_misses(p)


def one_size_gains_nothing(p):
    lowest = [p.errors[p.best(lambda subset, size=size: len(subset) == size)] for size in range(4)]
    return lowest[3] < lowest[1] < min(lowest[0], lowest[2])


def forward_stops_early(p):
    return p.greedy([]) and p.greedy([]) != p.best_on_path([])


def backward_stops_early(p):
    return p.greedy(p.full) != p.best_on_path(p.full)


def best_removal_matters(p):
    return p.greedy(p.full) != p.first_gain(p.full)


# What each kind of problem must show, and true weights with which that often happens.
WEIGHTS = {
    both_ends: (1, 0, 3),
    middle: (0, 2, 0),
    everything: (2, -1, 4),
    nothing: (0, 0),
    forward_misses: (1, -1, 0),
    backward_misses: (0.3, 0.3, 0.3),
    training_fit_misses: (0.3, 0.3, 0.3),
    one_size_gains_nothing: (1, -1, 1.5),
    forward_stops_early: (1, -1, 1.5),
    backward_stops_early: (0.2, 0.2, 0.2),
    best_removal_matters: (0.2, 0.2, 0.2),
}


@cache
def find_search(seed, wanted):
    rng = np.random.default_rng(seed)
    while True:
        problem = draw_search(rng, WEIGHTS[wanted])
        no_near_tie = np.diff(np.log(sorted(problem.errors.values()))).min() > 1e-4
        if no_near_tie and wanted(problem):
            return problem


def search_problem(rng, wanted):
    """Draw tables until one shows what is wanted, so that the check bites on every seed."""
    return find_search(int(rng.integers(2**32)), wanted)


def features_and_mse(result, X):
    features, mse = expect(result, "the result").items(2)
    features = expect(features, "the list of features").items()
    require(all(isinstance(name, str) for name in features), "The features should be column names.")
    require(
        not {*MEASUREMENTS, "isFemale", "isGentoo"} & set(features),
        "The features are penguin columns, which this table does not have.",
        mistake="ignores-arguments",
    )
    require(set(features) <= set(X), "Some features are not columns of the table.")
    require(len(features) == len(set(features)), "A column appears twice among the features.")
    return features, expect(mse, "the MSE").number()


def check_search(function, solution, p, lookalikes):
    """Compare a search with the reference's. `lookalikes` maps mistakes to the subsets they end with."""
    features, mse = features_and_mse(function(*p.arguments), p.X)
    right_features, right_mse = solution(*p.arguments)
    mistake = next((name for name, subset in lookalikes.items() if subset == set(features)), "")
    expect(features, "the list of features").same_items(right_features, mistake=mistake)
    expect(mse, "the MSE").close_to(right_mse)
    return features, right_features


@pytest.mark.question("best_subset", points=1)
def test_best_subset(student, reference, rng):
    """Keeps the useful columns and drops the useless ones, on a table you have not seen"""
    p = search_problem(rng, both_ends)
    lookalikes = {
        "training-fit": p.full,
        "negative-score": p.worst(),
        "last-column": p.best(lambda subset: p.X.columns[-1] not in subset),
    }
    check_search(student.best_subset, reference.best_subset, p, lookalikes)


@pytest.mark.question("best_subset", points=1)
def test_best_subset_extremes(student, reference, rng):
    """Considers the full set and the empty set, whatever the index, and leaves X and y unchanged"""
    p = search_problem(rng, everything)
    smaller = p.best(lambda subset: subset != p.full)
    check_search(student.best_subset, reference.best_subset, p, {"no-full-set": smaller})
    p = search_problem(rng, nothing)
    check_search(student.best_subset, reference.best_subset, p, {"no-empty-set": p.best(len)})
    labels = relabelling(rng, p.folds)
    _, mse = features_and_mse(student.best_subset(p.X.set_axis(labels), p.y.set_axis(labels), p.folds), p.X)
    expect(mse, "the MSE with other row labels").close_to(
        reference.best_subset(*p.arguments)[1], mistake="labels-for-positions"
    )
    require_unchanged(student.best_subset, *p.arguments)


@pytest.mark.question("best_subset", points=1)
def test_best_subset_exhaustive(student, reference, rng):
    """Finds a winner that shortcuts would miss"""
    # In this order, each shortcut first fails on a table of its own, which tells them apart.
    both = student.best_subset, reference.best_subset
    p = search_problem(rng, one_size_gains_nothing)
    check_search(*both, p, {"stops-early": p.best(lambda subset: len(subset) < 2)})
    p = search_problem(rng, training_fit_misses)
    check_search(*both, p, {"training-shortlist": p.best_of_training_winners()})
    p = search_problem(rng, forward_misses)
    check_search(*both, p, {"greedy": p.best_on_path([])})
    check_search(*both, search_problem(rng, backward_misses), {})


def check_forward(student, reference, p, lookalikes):
    got, right = check_search(student.forward_selection, reference.forward_selection, p, lookalikes)
    require(got == right, "The right columns are not in the order of best gain first.", mistake="order")


@pytest.mark.question("forward_selection", points=1)
def test_forward(student, reference, rng):
    """Adds the most helpful column first, stops when none helps, and leaves X and y unchanged"""
    p = search_problem(rng, both_ends)
    lookalikes = {"never-stops": p.full, "last-column": p.greedy([], frozen=p.X.columns[-1:])}
    check_forward(student, reference, p, lookalikes)
    check_forward(student, reference, search_problem(rng, everything), {})
    require_unchanged(student.forward_selection, *p.arguments)


@pytest.mark.question("forward_selection", points=1)
def test_forward_stopping(student, reference, rng):
    """Stops at the first step without gain, even if that is the very first"""
    p = search_problem(rng, forward_stops_early)
    check_forward(student, reference, p, {"looks-ahead": p.best_on_path([])})
    p = search_problem(rng, nothing)
    check_forward(student, reference, p, {"no-null-model": p.path([], stop=False)[1]})


@pytest.mark.question("backward_selection", points=1)
def test_backward(student, reference, rng):
    """Removes the useless columns, be that some, none or all, and leaves X and y unchanged"""
    for wanted in [middle, everything, nothing]:
        p = search_problem(rng, wanted)
        lookalikes = {
            middle: {"training-fit": p.full, "last-column": p.greedy(p.full, frozen=p.X.columns[-1:])},
            everything: {"no-full-model": p.path(p.full, stop=False)[1]},
            nothing: {"no-null-model": p.path(p.full, stop=False)[-2]},
        }
        check_search(student.backward_selection, reference.backward_selection, p, lookalikes[wanted])
    require_unchanged(student.backward_selection, *p.arguments)


@pytest.mark.question("backward_selection", points=1)
def test_backward_stopping(student, reference, rng):
    """Makes the best removal at each step, and stops at the first step without gain"""
    both = student.backward_selection, reference.backward_selection
    p = search_problem(rng, best_removal_matters)
    check_search(*both, p, {"first-gain": p.first_gain(p.full)})
    check_search(*both, search_problem(rng, backward_stops_early), {})


# choose_and_test


@pytest.mark.question("choose_and_test", points=2)
def test_choose_and_test(student, reference, rng):
    """Chooses and fits on the development rows alone, then measures on the test rows"""
    p = search_problem(rng, both_ends)
    # The column that is useless on the development rows decides the test rows, which outnumber them.
    X_test = pd.DataFrame(rng.normal(size=(30, 3)), columns=p.X.columns, index=rng.permutation(30) + 100)
    y_test = 10 + X_test @ [0, 8, 0] + rng.normal(size=30)
    features, mse = features_and_mse(student.choose_and_test(*p.arguments, X_test, y_test), p.X)
    right_features, right_mse = reference.choose_and_test(*p.arguments, X_test, y_test)
    if set(features) != set(right_features):
        other, _ = features_and_mse(student.choose_and_test(*p.arguments, p.X, p.X @ [1, 0, 3] + 10), p.X)
        require(set(other) == set(features), "Other test rows gave other features.", mistake="test-chooses")
    expect(features, "the list of features").same_items(right_features)
    A, b = pd.concat([p.X, X_test])[features].to_numpy(), np.concatenate([p.y, y_test])
    everyone = np.arange(len(b))
    test = everyone[len(p.y) :]
    lookalikes = {
        "validation-error": p.errors[p.best()],
        "fitted-on-test": fit_mse(A, b, test, test),
        "fitted-on-everything": fit_mse(A, b, everyone, test),
    }
    expect_mse(mse, right_mse, lookalikes)
