"""Hidden checks for `forward-selection`."""

from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Lasso, Ridge
from sklearn.model_selection import KFold

from autograder.checks import expect, require

# Real column names, so that an answer which reads the notebook's table gives a number that can be recognised.
NAMES = ["x7", "x12", "x3", "x15"]


def predict(A, b, A_new, alpha=0):
    """Least squares or ridge on arrays: quick enough to build problems and to recognise mistakes with."""
    centred = A - A.mean(axis=0)
    weights = np.linalg.solve(centred.T @ centred + alpha * np.eye(A.shape[1]), centred.T @ b)
    return b.mean() + (A_new - A.mean(axis=0)) @ weights


def r2(truth, guess):
    return 1 - np.mean((truth - guess) ** 2) / np.var(truth)


def score(features, X_fit, y_fit, X_new, y_new, alpha=0):
    columns = [X_fit.columns.get_loc(name) for name in features]
    guess = predict(X_fit.to_numpy()[:, columns], y_fit.to_numpy(), X_new.to_numpy()[:, columns], alpha)
    return r2(y_new.to_numpy(), guess)


def fold_losses(A, b, folds, alpha=0):
    """The mean MSE and the mean of minus R², which can rank two models differently."""
    errors = [np.mean((b[test] - predict(A[train], b[train], A[test], alpha)) ** 2) for train, test in folds]
    return np.mean(errors), np.mean(errors / np.array([b[test].var() for _, test in folds])) - 1


def draw_table(rng, n, weights, noise=1):
    """Correlated columns, with row labels that are not positions."""
    A = rng.normal(size=(n, len(weights))) + rng.normal(size=(n, 1))
    X = pd.DataFrame(A, columns=NAMES[: len(weights)], index=rng.permutation(n))
    return X, pd.Series(20 + A @ weights + noise * rng.normal(size=n), index=X.index, name="y")


def draw_split(rng, weights, noise=1):
    X, y = draw_table(rng, 30, weights, noise)
    return X.iloc[:18], y.iloc[:18], X.iloc[18:], y.iloc[18:]


def draw_folds(rng, n, k):
    fold_of = rng.permutation(n) % k
    return [(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in range(k)]


@cache
def first_success(draw, seed):
    rng = np.random.default_rng(seed)
    while (problem := draw(rng)) is None:
        pass
    return problem


def problem_from(draw, rng):
    """Call `draw` until it gives a problem that exposes what it is meant to, whatever the seed."""
    return first_success(draw, int(rng.integers(2**32)))


def well_apart(values):
    return len(values) < 2 or np.diff(sorted(values)).min() > 1e-4


def expect_r2(got, right, lookalikes):
    """Compare a score. `lookalikes` maps mistakes to the scores that they give, however they are written."""
    got = expect(got, "the R²").number()
    mistake = next((name for name, value in lookalikes.items() if np.isclose(got, value, rtol=1e-6)), "")
    expect(got, "the R²").close_to(right, mistake=mistake)


# prepare


def mixed_table(rng, n):
    table = pd.DataFrame(
        {
            "z1": ["C", *rng.permutation(np.resize(["A", "B", "C"], n - 1))],
            "y": rng.normal(size=n),
            "x1": rng.normal(size=n),
            "colour": rng.permutation(np.resize(["red", "blue"], n)),
            "count": rng.integers(1, 4, size=n),
        }
    )
    return table.set_axis(rng.permutation(n))


def check_prepared(student, reference, table, wrong_columns=""):
    parts, right = expect(student.prepare(table), "the result").items(4), reference.prepare(table)
    X_train, X_val = expect(parts[0], "X_train").frame(), expect(parts[1], "X_val").frame()
    require("x2" not in X_train, "The result has the real table's columns.", mistake="global-table")
    require("y" not in X_train, "The target is among the features.", mistake="keeps-target")
    require("z1_A" not in X_train, "The first level has a dummy.", mistake="keeps-baseline")
    same_columns = set(X_train) == set(X_val) == set(right[0])
    require(same_columns, "The features do not have the right columns.", mistake=wrong_columns)
    rows = [*X_train.index, *X_val.index]
    require(len(rows) >= len(table), "Some rows are in neither part.", mistake="leftover-rows")
    shuffled = sorted(rows) == sorted(table.index) and rows not in (list(table.index), sorted(rows))
    require(not shuffled, "The rows are in another order.", mistake="shuffled")
    for part, expected, label in zip(parts, right, ["X_train", "X_val", "y_train", "y_val"], strict=True):
        expect(part, label).close_to(expected)


@pytest.mark.question("prepare", points=1)
def test_prepare(student, reference, rng):
    """Makes dummies and splits a table you have not seen, and leaves that table unchanged"""
    table = mixed_table(rng, 53)
    after = student.prepare.arguments_after(table)[0]
    same = table.astype(object).equals(after.astype(object))
    require(same, "The table is different after your function has run.", mistake="modifies-input")
    check_prepared(student, reference, table)


@pytest.mark.question("prepare", points=1)
def test_prepare_rare_level(student, reference, rng):
    """Gives both parts the same columns when a level occurs in only one of them"""
    table = mixed_table(rng, 40)
    check_prepared(student, reference, table)
    table = table.assign(z1=["A", *rng.permutation(np.resize(["B", "C"], 38)), "D"])
    check_prepared(student, reference, table, wrong_columns="dummies-after-split")


# validation_r2 and x1_z1_r2


@pytest.mark.question("validation_r2", points=1)
def test_validation_r2(student, reference, rng):
    """Scores chosen columns on validation rows you have not seen"""
    split = X_train, y_train, X_val, y_val = draw_split(rng, [3, -2, 4])
    features = [NAMES[2], NAMES[0]]
    guess = predict(X_train[features].to_numpy(), y_train.to_numpy(), X_val[features].to_numpy())
    real = reference.X_train, reference.y_train, reference.X_val, reference.y_val
    lookalikes = {
        "training-fit": score(features, X_train, y_train, X_train, y_train),
        "fitted-on-validation": score(features, X_val, y_val, X_val, y_val),
        "swapped-arguments": r2(guess, y_val.to_numpy()),
        "all-columns": score(X_train.columns, *split),
        "global-table": reference.validation_r2(features, *real),
    }
    expect_r2(student.validation_r2(features, *split), reference.validation_r2(features, *split), lookalikes)


@pytest.mark.question("validation_r2", points=1)
def test_null_model(student, reference, rng):
    """Scores the training mean when there are no features"""
    X_train, y_train, X_val, y_val = draw_split(rng, [1, 1])
    split = X_train, y_train, X_val, y_val - y_val.mean() + y_train.mean() + rng.uniform(2, 4)
    expect_r2(student.validation_r2([], *split), reference.validation_r2([], *split), {"null-is-zero": 0})


@pytest.mark.question("x1_z1_r2", points=1)
def test_x1_z1(student, reference):
    """Is the validation R² of the model of x1 and z1"""
    expect(student.x1_z1_r2, "x1_z1_r2").close_to(reference.x1_z1_r2, atol=1e-4)


# best_next_feature and forward_path


def offers(chosen, split):
    return {name: score([*chosen, name], *split) for name in split[0] if name not in chosen}


def top(scores):
    return max(scores, key=scores.get)


def last_column_wins(rng):
    """Beside the first column, the last is best. Alone, or by training fit, another would be."""
    split = draw_split(rng, [2, 1, 1, 1], noise=2)
    chosen, scores = NAMES[:1], offers(NAMES[:1], split)
    alone, by_fit = top({name: score([name], *split) for name in scores}), top(offers(chosen, split[:2] * 2))
    if top(scores) == NAMES[3] and NAMES[3] not in (alone, by_fit) and well_apart(scores.values()):
        return split


def only_first_helps(rng):
    split = draw_split(rng, [3, 0, 0])
    scores = offers(NAMES[:1], split)
    if max(scores.values()) < score(NAMES[:1], *split) - 1e-3 and well_apart(scores.values()):
        return split


def nothing_helps(rng):
    split = draw_split(rng, [0, 0, 0])
    scores = offers([], split)
    if top(scores) == NAMES[0] and max(scores.values()) < 0 and well_apart(scores.values()):
        return split


def pick_from(pair, label):
    name, value = expect(pair, label).items(2)
    require(name is None or isinstance(name, str), f"The first item of {label} should be a column name.")
    return name, value


@pytest.mark.question("best_next_feature", points=1)
def test_best_next(student, reference, rng):
    """Finds the column that adds most to those already chosen, and leaves that list unchanged"""
    split = problem_from(last_column_wins, rng)
    chosen = NAMES[:1]
    after = student.best_next_feature.arguments_after(chosen, *split)[0]
    require(after == chosen, "The list of chosen columns has changed.", mistake="modifies-input")
    name, value = pick_from(student.best_next_feature(chosen, *split), "the result")
    right_name, right_value = reference.best_next_feature(chosen, *split)
    lookalikes = {
        "last-column": sorted(offers(chosen, split).values())[-2],
        "scored-alone": max(score([name], *split) for name in NAMES[1:]),
        "training-fit": max(offers(chosen, split[:2] * 2).values()),
    }
    expect_r2(value, right_value, lookalikes)
    expect(name, "the name").close_to(right_name)


@pytest.mark.question("best_next_feature", points=1)
def test_best_next_without_gain(student, reference, rng):
    """Names a new column even when all of them hurt, or all scores are negative"""
    for chosen, draw in [(NAMES[:1], only_first_helps), ([], nothing_helps)]:
        split = problem_from(draw, rng)
        name, value = pick_from(student.best_next_feature(chosen, *split), "the result")
        require(name not in chosen, "That column was already chosen.", mistake="chosen-again")
        require(chosen or name, "No column was named.", mistake="starts-at-zero")
        expect([name, value], "the result").close_to(reference.best_next_feature(chosen, *split))


def walk(split):
    """The scores on offer at each step of the whole path."""
    steps = []
    for _ in split[0]:
        steps.append(offers([top(step) for step in steps], split))
    return steps


def order_matters(rng):
    """The last column comes first, three steps gain, and ranking once would give another second step."""
    split = draw_split(rng, [2, -2, 1, 3])
    steps = walk(split)
    ranked = sorted(steps[0], key=steps[0].get, reverse=True)
    rising = all(np.diff([max(step.values()) for step in steps[:3]]) > 0)
    clear = all(well_apart(step.values()) for step in steps)
    if ranked[0] == NAMES[3] and top(steps[1]) != ranked[1] and rising and clear:
        return split, ranked


def path_from(student, n_steps, split):
    pairs = expect(student.forward_path(n_steps, *split), "the path").items()
    return [pick_from(pair, "each step") for pair in pairs]


@pytest.mark.question("forward_path", points=1)
def test_path(student, reference, rng):
    """Gives each step's column and score, on a table you have not seen"""
    split, ranked = problem_from(order_matters, rng)
    path = path_from(student, 3, split)
    names = [name for name, _ in path]
    require(names != ranked[:3], "The columns are in the order of their own scores.", mistake="ranked-once")
    without_last = [
        top(step) for step in walk([part.drop(columns=NAMES[3], errors="ignore") for part in split])
    ]
    require(names != without_last, "The best column is never picked.", mistake="last-column")
    require(
        set(names) <= {*NAMES, None}, "The path has columns of another table.", mistake="ignores-arguments"
    )
    expect(path, "the path").close_to(reference.forward_path(3, *split))


@pytest.mark.question("forward_path", points=1)
def test_path_downhill(student, reference, rng):
    """Takes exactly n_steps steps, also when the score falls"""
    split = problem_from(only_first_helps, rng)
    path = path_from(student, 3, split)
    names = [name for name, _ in path]
    require(len(path) != 1, "The path ends at the first step without gain.", mistake="stops-early")
    # A step that finds no better score than the last one is left with a stale name, or with none.
    stale = None in names or len(set(names)) < len(names)
    require(not stale, "A step adds no new column.", mistake="best-not-reset")
    expect(path, "the path").close_to(reference.forward_path(3, *split))
    expect(path_from(student, 1, split), "the path").close_to(reference.forward_path(1, *split))


# where_to_stop


@pytest.mark.question("where_to_stop", points=1)
def test_where_to_stop(student, reference, rng):
    """Gives the smallest size within tolerance, on paths with dips, ties and negative scores"""
    # Multiples of 1/64 are exact in floating point, so a score can lie exactly on the limit.
    lead_in = sorted(rng.choice(20, size=rng.integers(1, 5), replace=False).tolist())
    path = [value / 64 for value in [*lead_in, 30, 36, 33, 39, 35, 40, 40, 25]]
    peak = path.index(max(path)) + 1
    cases = [(path, 2.5 / 64), (path, 4 / 64), (path, 0), (path, 1), (path[:peak], 0), (path[:1], 0.5)]
    cases.append(([value - 2 for value in path], 4.5 / 64))
    got = [expect(student.where_to_stop(*case), "the size").number() for case in cases]
    right = [reference.where_to_stop(*case) for case in cases]
    require(got != [size - 1 for size in right], "Every size is one too small.", mistake="index-for-size")
    require(got[:4] != [peak] * 4, "The tolerance makes no difference.", mistake="takes-peak")
    expect(got, "the size for each path").close_to(right)


# sfs_features


DIRECTIONS = ["forward", "backward"]


def sequential(losses):
    """The two columns out of four that a search keeps, going forward and going backward."""
    first = min((subset for subset in losses if len(subset) == 1), key=losses.get)
    all_but_one = min((subset for subset in losses if len(subset) == 3), key=losses.get)
    pairs = sorted((subset for subset in losses if len(subset) == 2), key=losses.get)
    return next(pair for pair in pairs if pair > first), next(pair for pair in pairs if pair < all_but_one)


def subset_losses(X, y, folds):
    A, b = X.to_numpy(), y.to_numpy()
    subsets = [subset for size in (1, 2, 3) for subset in combinations(range(4), size)]
    names = [frozenset(NAMES[j] for j in subset) for subset in subsets]
    losses = np.transpose([fold_losses(A[:, subset], b, folds) for subset in subsets])
    return [dict(zip(names, loss, strict=True)) for loss in losses]


def settings_matter(rng):
    """Each wrong setting of the selector leads to a result of its own."""
    (X, y), folds = draw_table(rng, 15, [0.5, -0.5, 0.5, -0.5]), draw_folds(rng, 15, 2)
    mse, minus_r2 = subset_losses(X, y, folds)
    right = forward, backward = sequential(mse)
    if forward == backward or sequential(minus_r2) == right or not well_apart(mse.values()):
        return None
    lookalikes = {
        "always-forward": (forward, forward),
        "scored-by-r2": sequential(minus_r2),
        "negative-score": sequential({subset: -error for subset, error in mse.items()}),
        "default-folds": sequential(subset_losses(X, y, list(KFold(5).split(X)))[0]),
    }
    if len({right, *lookalikes.values()}) == 5:
        return X, y, folds, lookalikes


def names_from(result):
    names = expect(result, "the result").items()
    require(all(isinstance(name, str) for name in names), "These are not names.", mistake="not-names")
    return names


@pytest.mark.question("sfs_features", points=1)
def test_sfs(student, reference, rng):
    """Keeps as many columns as asked, on a table you have not seen"""
    # Left to itself, the selector would keep one column of three.
    arguments = *draw_table(rng, 20, [1, 3, 9], noise=0.1), 2, "forward", draw_folds(rng, 20, 2)
    names = names_from(student.sfs_features(*arguments))
    expect(names, "the selection").same_items(reference.sfs_features(*arguments))


@pytest.mark.question("sfs_features", points=1)
def test_sfs_settings(student, reference, rng):
    """Searches in the given direction, by mean squared error on the given folds"""
    X, y, folds, lookalikes = problem_from(settings_matter, rng)
    got = [names_from(student.sfs_features(X, y, 2, direction, folds)) for direction in DIRECTIONS]
    mistake = next((name for name, kept in lookalikes.items() if kept == tuple(map(frozenset, got))), "")
    for names, direction in zip(got, DIRECTIONS, strict=True):
        right = reference.sfs_features(X, y, 2, direction, folds)
        expect(names, f"the {direction} selection").same_items(right, mistake=mistake)


# tune_penalty

ALPHAS = [300, 0.01, 20, 3]


def choices_differ(rng):
    """Cross-validation picks the last alpha. The validation rows, R² and the default folds pick others."""
    split = X_train, y_train, _, _ = draw_split(rng, [0.5, -0.3, 0.3, 0])
    A, b, folds = X_train.to_numpy(), y_train.to_numpy(), draw_folds(rng, 18, 2)
    mse, minus_r2 = np.transpose([fold_losses(A, b, folds, alpha) for alpha in ALPHAS])
    if mse.argmin() != 3 or minus_r2.argmin() == 3 or not well_apart(mse):
        return None
    default = list(KFold(5).split(A))
    by_default = np.argmin([fold_losses(A, b, default, alpha)[0] for alpha in ALPHAS])
    by_validation = np.argmax([score(NAMES, *split, alpha) for alpha in ALPHAS])
    if 3 not in (by_default, by_validation):
        return folds, split


@pytest.mark.question("tune_penalty", points=1)
def test_tune_ridge(student, reference, rng):
    """Tunes ridge by the MSE on the given folds, with no help from the validation rows"""
    folds, split = problem_from(choices_differ, rng)
    alpha, value = expect(student.tune_penalty(Ridge(), ALPHAS, folds, *split), "the result").items(2)
    right_alpha, right_value = reference.tune_penalty(Ridge(), ALPHAS, folds, *split)
    X_train, y_train, X_val, y_val = split
    if expect(alpha, "alpha").number() != right_alpha:
        # Validation targets that only the strongest penalty, or only the weakest, would fit.
        fits = [
            predict(X_train.to_numpy(), y_train.to_numpy(), X_val.to_numpy(), each) for each in ALPHAS[:2]
        ]
        picks = [
            expect(student.tune_penalty(Ridge(), ALPHAS, folds, *split[:3], 0 * y_val + fit)).items(2)[0]
            for fit in fits
        ]
        expect(picks[0], "alpha, with other validation rows,").close_to(
            picks[1], mistake="validation-chooses"
        )
    expect(alpha, "alpha").close_to(right_alpha)
    expect_r2(value, right_value, {"not-r2": (right_value - 1) * y_val.var(ddof=0)})


@pytest.mark.question("tune_penalty", points=1)
def test_tune_lasso(student, reference, rng):
    """Tunes the lasso that it is given, keeping its other settings"""
    # Without an intercept and with positive weights only, a model built afresh scores quite differently.
    X_train, y_train, X_val, y_val = draw_split(rng, [6, -2, 6])
    split = X_train, y_train - 19, X_val, y_val - 19
    arguments = Lasso(fit_intercept=False, positive=True), [0.2, 1000], draw_folds(rng, 18, 2), *split
    alpha, value = expect(student.tune_penalty(*arguments), "the result").items(2)
    right_alpha, right_value = reference.tune_penalty(*arguments)
    require(expect(alpha, "alpha").number() != 1000, "The worst alpha was chosen.", mistake="negative-score")
    expect([alpha, value], "the result").close_to([right_alpha, right_value], rtol=1e-4)


# cv_with_selection


def follow_the_noise(X, y):
    """Which column this picks depends on exactly which rows it is given."""
    return [X.columns[int(abs(np.sum(np.asarray(y))) * 1000) % X.shape[1]]]


def select_all(X, y):
    return list(X.columns)


def select_nothing(X, y):
    return []


def fold_scores(X, y, folds, select):
    parts = [(X.iloc[train], y.iloc[train], X.iloc[test], y.iloc[test]) for train, test in folds]
    return [score(select(*part[:2]), *part) for part in parts]


def picks_differ(rng):
    """No two of the three folds, or the whole table, lead the selector to the same column."""
    (X, y), folds = draw_table(rng, 26, [1, 2, -1, 1]), draw_folds(rng, 26, 3)
    picks = {follow_the_noise(X, y.iloc[rows])[0] for rows in [range(26), *(train for train, _ in folds)]}
    if len(picks) == 4:
        return X, y, folds


@pytest.mark.question("cv_with_selection", points=2)
def test_selection_inside(student, reference, rng):
    """Selects afresh in each fold, from its training rows alone"""
    X, y, folds = problem_from(picks_differ, rng)
    X, y = X.reset_index(drop=True), y.reset_index(drop=True)
    lookalikes = {
        "selected-before-split": np.mean(fold_scores(X, y, folds, lambda *_: follow_the_noise(X, y))),
        "last-fold": fold_scores(X, y, folds, follow_the_noise)[-1],
    }
    arguments = follow_the_noise, X, y, folds
    expect_r2(student.cv_with_selection(*arguments), reference.cv_with_selection(*arguments), lookalikes)


@pytest.mark.question("cv_with_selection", points=1)
def test_selection_edges(student, reference, rng):
    """Works with any index, and when nothing is selected"""
    (X, y), folds = draw_table(rng, 21, [1, 2]), draw_folds(rng, 21, 2)
    plain = X.reset_index(drop=True), y.reset_index(drop=True), folds
    for select in [select_all, select_nothing]:
        got = expect(student.cv_with_selection(select, *plain), "the R²").number()
        expect(got, "the R²").close_to(reference.cv_with_selection(select, *plain))
        relabelled = student.cv_with_selection(select, X, y, folds)
        expect(relabelled, "the R² with other row labels").close_to(got, mistake="labels-for-positions")
