"""Hidden checks. No mark depends on the order of random draws, or on how a tree breaks a tie."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

from autograder.checks import expect, require

GRID = np.array(list(product(range(4), range(3), range(3))), dtype=float)


def table(values):
    # The names run backwards, so that sorting them changes their order.
    return pd.DataFrame(values, columns=[f"c{values.shape[1] - i}" for i in range(values.shape[1])])


def relabelled(rng, X, y):
    labels = rng.permutation(len(X))
    return X.set_axis(labels), y.set_axis(labels)


def linear_problem(rng, n, p):
    X = table(rng.normal(size=(n, p)))
    return X, X @ rng.uniform(1, 3, size=p) + rng.normal(10, 2, size=n)


def grid_problem(rng):
    """Rows that fill a grid. Two different splits then never part them alike, so trees meet no ties."""
    X = table(np.vstack([GRID, rng.choice(GRID, size=30)]))
    y = X["c3"] * X["c2"] + 2 * X["c1"] + rng.normal(10, 2, size=len(X))
    return X, y, table(rng.choice(GRID, size=15) + rng.uniform(-0.4, 0.4, size=(15, 3)))


def grid_samples(rng, n, count):
    """Samples with repeats, each of which still fills the grid."""
    extra = rng.integers(n, size=(count, n - len(GRID)))
    return rng.permuted(np.hstack([np.tile(np.arange(len(GRID)), (count, 1)), extra]), axis=1)


def uneven_folds(rng, n):
    """Three folds of different sizes, whose training positions are not sorted."""
    tests = np.split(rng.permutation(n), [n // 4, n // 4 + n // 3])
    return [(rng.permutation(np.setdiff1d(np.arange(n), test)), test) for test in tests]


def draws(student, n, n_samples, seed):
    rows = expect(student.bootstrap_rows(n, n_samples, seed), "the samples").array((n_samples, n))
    require(np.isin(rows, np.arange(n)).all(), "Every entry must be a row position, from 0 to n - 1.")
    return rows


@pytest.mark.question("bootstrap_rows", points=1)
def test_with_replacement(student, rng):
    """Draws each sample afresh, with replacement"""
    rows = draws(student, 200, 30, int(rng.integers(1000)))
    distinct = np.mean([len(set(row)) for row in rows]) / 200
    require(distinct < 1, "No sample repeats a position.", mistake="no-replacement")
    require(len(np.unique(rows, axis=0)) > 1, "All the samples are the same.", mistake="same-sample")
    # Ten standard deviations either side of 1 - 1/e.
    require(0.59 < distinct < 0.675, "The samples repeat positions too often, or too seldom.")


@pytest.mark.question("bootstrap_rows", points=1)
def test_every_position(student, rng):
    """Draws every position equally often, the first and last included"""
    rows = draws(student, 6, 1000, int(rng.integers(1000)))
    counts = np.array([np.sum(rows == position) for position in range(6)])
    require(
        counts[-1] > 0 or np.ptp(counts[:-1]) > 400, "The last row is never drawn.", mistake="last-row-missed"
    )
    # Seven standard deviations.
    require(np.abs(counts - 1000).max() < 200, "Some positions are drawn much more often than others.")
    draws(student, 1, 1, 1)


@pytest.mark.question("bootstrap_rows", points=1)
def test_seed(student, rng):
    """Gives the same draws for the same seed, and others for another seed"""
    first, other, again = (draws(student, 25, 4, seed) for seed in [0, int(rng.integers(1, 1000)), 0])
    require(np.array_equal(first, again), "The same seed gave different draws.", mistake="seed-unused")
    require(not np.array_equal(first, other), "Two seeds gave the same draws.", mistake="seed-typed-in")


@pytest.mark.question("bagged_predict", points=2)
def test_mean_of_trees(student, reference, rng):
    """Averages one tree for each sample, counting repeated rows"""
    X, y, X_new = grid_problem(rng)
    problem = X, y, X_new, grid_samples(rng, len(X), 4)
    expect(student.bagged_predict(*problem), "the predictions").close_to(reference.bagged_predict(*problem))


@pytest.mark.question("bagged_predict", points=1)
def test_deep_tree_any_index(student, reference, rng):
    """Grows trees fully and takes rows by position, with any index and a single sample"""
    # With one column, a fully grown tree is the same whichever split it makes first.
    X, y = relabelled(rng, *linear_problem(rng, 120, 1))
    problem = X, y, table(rng.normal(size=(60, 1))), rng.integers(120, size=(1, 120))
    expect(student.bagged_predict(*problem), "the predictions").close_to(reference.bagged_predict(*problem))


def forest_of(student, X, y, samples, max_features):
    trees = expect(student.grow_forest(X, y, samples, max_features), "the forest").items(len(samples))
    width = expect(trees[0].n_features_in_, "the number of columns").number()
    require(width >= X.shape[1], "A tree was given only some of the columns.", mistake="subset-per-tree")
    return trees


def predictions_of(trees, X_new):
    return [expect(tree.predict(X_new), "a tree's predictions").array((len(X_new),)) for tree in trees]


@pytest.mark.question("grow_forest", points=1)
def test_tree_for_each_sample(student, reference, rng):
    """Fits a fully grown tree to each sample, in order, taking rows by position"""
    X, y, X_new = grid_problem(rng)
    samples = grid_samples(rng, len(X), 3)
    expected = [tree.predict(X_new) for tree in reference.grow_forest(X, y, samples, 2)]
    got = predictions_of(forest_of(student, X, y, samples, 2), X_new)
    require(
        not np.allclose(got, expected[-1]), "Every tree fits the last sample.", mistake="one-tree-refitted"
    )
    expect(got, "the predictions").close_to(expected)
    got = predictions_of(forest_of(student, *relabelled(rng, X, y), samples, 2), X_new)
    expect(got, "the predictions with another index").close_to(expected, mistake="labels-not-positions")


@pytest.mark.question("grow_forest", points=1)
def test_subset_size(student, rng):
    """Offers max_features features at each split, from one to all of them"""
    X, y = linear_problem(rng, 20, 5)
    samples = rng.integers(20, size=(2, 20))
    for max_features in [1, 3, 5]:
        for tree in forest_of(student, X, y, samples, max_features):
            offered = expect(tree.max_features_, "a tree's max_features_").number()
            require(
                offered == max_features, "A tree has another max_features.", mistake="max-features-unused"
            )


@pytest.mark.question("grow_forest", points=1)
def test_trees_differ(student, rng):
    """Lets each tree draw its own features, even when the samples are the same"""
    X, y = linear_problem(rng, 12, 10)
    trees = forest_of(student, X, y, np.tile(np.arange(12), (12, 1)), 1)
    offered = expect(trees[0].max_features_, "a tree's max_features_").number()
    require(offered == 1, "A tree has another max_features.", mistake="max-features-unused")
    # Twelve free draws from ten features all agree once in 10**11 times.
    roots = {expect(tree.tree_.feature, "a tree's splits").array((None,))[0] for tree in trees}
    require(
        len(roots) > 1, "Every tree made its first split on the same feature.", mistake="same-random-state"
    )


@pytest.mark.question("boost", points=2)
def test_every_round(student, reference, rng):
    """Gives the predictions after each round of fitting the residuals"""
    problem = *grid_problem(rng), 5, rng.uniform(0.2, 0.4), 2
    expect(student.boost(*problem), "the stages").close_to(reference.boost(*problem))


@pytest.mark.question("boost", points=1)
def test_other_settings(student, reference, rng):
    """Follows the depth and the learning rate, with any index, and leaves y unchanged"""
    X, y, X_new = grid_problem(rng)
    X, y = relabelled(rng, X, y)
    problem = X, y, X_new, 3, rng.uniform(0.6, 0.9), 1
    after = student.boost.arguments_after(*problem)
    require(X.equals(after[0]) and y.equals(after[1]), "X or y was changed.", mistake="input-modified")
    expect(student.boost(*problem), "the stages").close_to(reference.boost(*problem))


@pytest.mark.question("boost", points=1)
def test_no_rounds(student, reference, rng):
    """Starts from the mean of y, and gives that one row when there are no rounds"""
    problem = *grid_problem(rng), 0, 0.1, 3
    expect(student.boost(*problem), "the stages").close_to(reference.boost(*problem))


@pytest.mark.question("selection_mse", points=1)
def test_selection_error(student, reference, rng):
    """Gives the mean of the folds' test MSEs, for one column or several, with any index"""
    # Many columns that matter about equally, so that the choice differs from fold to fold.
    X, y = relabelled(rng, *linear_problem(rng, 50, 14))
    folds = uneven_folds(rng, 50)
    for k in [1, 6]:
        expect(student.selection_mse(X, y, k, folds), "the MSE").close_to(
            reference.selection_mse(X, y, k, folds)
        )


@pytest.mark.question("selection_mse", points=2)
def test_selects_inside_folds(student, reference, rng):
    """Keeps the test rows out of the selection, and works when every column is kept"""
    y, folds = pd.Series(rng.normal(size=90)), uneven_folds(rng, 90)
    # Each decoy is the best column on one fold's training rows, and useless on its test rows.
    # Only a selector that has seen those test rows can know to prefer the sound column.
    decoys = [y + rng.normal(size=90) * np.where(np.isin(y.index, test), 5, 0.02) for _, test in folds]
    sound = y + rng.normal(0, 0.3, size=90)
    X = table(np.column_stack([decoys[0], sound, *decoys[1:]]))
    # Keeping every column selects nothing. Once that is right, only selection can explain a good score.
    expect(student.selection_mse(X, y, 4, folds), "the MSE").close_to(reference.selection_mse(X, y, 4, folds))
    got = expect(student.selection_mse(X, y, 1, folds), "the MSE").number()
    require(got > y.var(), "The choice of column depended on the test rows.", mistake="selected-before-split")
    expect(got, "the MSE").close_to(reference.selection_mse(X, y, 1, folds))


@pytest.mark.question("best_selection", points=1)
def test_best_k(student, reference):
    """Names the k with the lowest cross-validated MSE"""
    k, _ = expect(student.best_selection, "best_selection").items(2)
    expect(k, "k").close_to(reference.best_selection[0])


@pytest.mark.question("best_selection", points=1)
def test_best_mse(student, reference):
    """Gives the cross-validated MSE of that k"""
    _, mse = expect(student.best_selection, "best_selection").items(2)
    expect(mse, "the MSE").close_to(reference.best_selection[1])


@pytest.mark.question("learning_curves", points=1)
def test_both_curves(student, reference, rng):
    """Gives the training and the test MSE at each size, up to a whole training fold"""
    folds = uneven_folds(rng, 48)
    sizes = [6, 13, min(len(train) for train, _ in folds)]
    problem = Ridge(alpha=rng.uniform(2, 5)), *linear_problem(rng, 48, 3), sizes, folds
    expect(student.learning_curves(*problem), "the curves").close_to(reference.learning_curves(*problem))


@pytest.mark.question("learning_curves", points=1)
def test_another_model(student, reference, rng):
    """Works with another kind of model, any index and a single size, and leaves the model as it was"""
    X, y = relabelled(rng, *linear_problem(rng, 36, 2))
    model = KNeighborsRegressor(3).fit(X, y + 100)
    problem = model, X, y, [10], uneven_folds(rng, 36)
    after = student.learning_curves.arguments_after(*problem)[0]
    expect(after.predict(X), "the given model's output").close_to(model.predict(X), mistake="model-modified")
    expect(student.learning_curves(*problem), "the curves").close_to(reference.learning_curves(*problem))


@pytest.mark.question("learning_curves", points=1)
def test_test_rows_stay_out(student, reference, rng):
    """Never fits the model to a fold's test rows"""
    # The target is 0 in one fold and 1 in the other, so a model that saw only one of them is out by 1.
    X, y = table(rng.normal(size=(20, 1))), pd.Series(np.arange(20) % 2.0)
    even, odd = np.arange(0, 20, 2), np.arange(1, 20, 2)
    problem = DummyRegressor(), X, y, [4, 6, 8], [(even, odd), (odd, even)]
    curves = expect(student.learning_curves(*problem), "the curves").array((2, 3))
    require(
        np.abs(curves).max() > 0.99,
        "The test error is lower than a model could reach without seeing the test rows.",
        mistake="test-rows-seen",
    )
    expect(curves, "the curves").close_to(reference.learning_curves(*problem))


def cycle(rng, n):
    """An order that moves every row, and is not its own inverse."""
    rows = rng.permutation(n)
    return np.roll(rows, 1)[np.argsort(rows)]


@pytest.mark.question("importances", points=2)
def test_rise_for_each_column(student, reference, rng):
    """Gives the rise in MSE for each column, without fitting the model again"""
    X, y = linear_problem(rng, 90, 4)
    model = DecisionTreeRegressor(random_state=0).fit(X[30:], y[30:])
    problem = model, X[:30], y[:30], cycle(rng, 30)
    expect(student.importances(*problem), "the importances").close_to(reference.importances(*problem))


@pytest.mark.question("importances", points=1)
def test_harmful_column(student, reference, rng):
    """Gives a negative number for a harmful column, with any index, and leaves X unchanged"""
    X, y = relabelled(rng, *linear_problem(rng, 60, 2))
    model = LinearRegression().fit(X * [-1, 1], y)
    problem = model, X, y, cycle(rng, 60)
    require(
        X.equals(student.importances.arguments_after(*problem)[1]), "X was changed.", mistake="input-modified"
    )
    expect(student.importances(*problem), "the importances").close_to(reference.importances(*problem))
