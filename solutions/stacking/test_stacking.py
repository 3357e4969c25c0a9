"""Hidden checks. Leakage shows as a prediction that moves when its own target is changed."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

from autograder.checks import expect, require

SAW_OWN_TARGET = "Changing the targets of a fold's test rows changed the predictions for those rows."
FEW_OR_MANY = KNeighborsRegressor(algorithm="kd_tree"), {"n_neighbors": [1, 40]}


def problem(rng, rows=40, shuffled_index=False):
    index = rng.permutation(rows) if shuffled_index else range(rows)
    X = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["a", "b", "c"], index=index)
    return X, 20 + 4 * X["a"] - 3 * X["b"].abs() + rng.normal(size=rows)


def shuffled_folds(rng, rows, k):
    tests = [np.sort(test) for test in np.array_split(rng.permutation(rows), k)]
    return [(np.setdiff1d(np.arange(rows), test), test) for test in tests]


def two_folds(first, second):
    return [(second, first), (first, second)]


def shifted(y, rows, by=100):
    return y + by * np.isin(np.arange(len(y)), rows)


def committee():
    """Three unlike models. Their names are in neither alphabetical order nor its reverse."""
    tree = DecisionTreeRegressor(max_depth=2, random_state=0)
    return {"ridge": Ridge(alpha=5), "neighbours": KNeighborsRegressor(3), "tree": tree}


def require_unfitted(ridge):
    require(not hasattr(ridge, "coef_"), "The call left a model fitted.", mistake="fits-the-original")


def per_row(answer, rows):
    return expect(answer, "the predictions").array(shape=(rows,))


@pytest.mark.question("out_of_fold", points=1)
def test_out_of_fold(student, reference, rng):
    """Predicts each row, in the order of the rows, with a model that has not seen it"""
    X, y = problem(rng)
    folds = shuffled_folds(rng, 40, 3)
    test = folds[0][1]
    before = per_row(student.out_of_fold(Ridge(), X, y, folds), 40)
    after = per_row(student.out_of_fold(Ridge(), X, shifted(y, test), folds), 40)
    # Counted wherever they stand, so that predictions in the wrong order are not taken for a leak.
    require(np.isclose(before, after).sum() >= len(test), SAW_OWN_TARGET, mistake="in-sample")
    expect(before, "the predictions").close_to(reference.out_of_fold(Ridge(), X, y, folds))


@pytest.mark.question("out_of_fold", points=1)
def test_out_of_fold_edges(student, reference, rng):
    """Works with any index, a target of whole numbers, and a train that is not all the other rows"""
    X, y = problem(rng, shuffled_index=True)
    folds = [(train[::2], test) for train, test in shuffled_folds(rng, 40, 3)]
    case = LinearRegression(), X, y.round().astype(int), folds
    expect(student.out_of_fold(*case), "the predictions").close_to(reference.out_of_fold(*case))


@pytest.mark.question("out_of_fold", points=1)
def test_model_stays_unfitted(student, reference, rng):
    """Fits copies, and leaves the model that it is given unfitted"""
    case = Ridge(alpha=20), *problem(rng), shuffled_folds(rng, 40, 2)
    require_unfitted(student.out_of_fold.arguments_after(*case)[0])
    expect(student.out_of_fold(*case), "the predictions").close_to(reference.out_of_fold(*case))


def expect_stack(answer, expected, models, X, y, X_new):
    weights, predictions = expect(answer).items(2)
    expect(weights, "the weights").close_to(expected[0])
    predictions = per_row(predictions, len(X_new))
    if not np.allclose(predictions, expected[1]):
        table = np.column_stack([clone(model).fit(X, y).predict(X_new) for model in models.values()])
        intercept = expected[1] - table @ expected[0]
        jumbled = (intercept + table[:, order] @ expected[0] for order in permutations(range(len(models))))
        require(
            not any(np.allclose(predictions, candidate) for candidate in jumbled),
            "Your weights are right, but for X_new they are applied to the wrong models.",
            mistake="column-order",
        )
    expect(predictions, "the predictions").close_to(expected[1])


@pytest.mark.question("stack_by_hand", points=2)
def test_stack_by_hand(student, reference, rng):
    """Gives the weights and predictions of a stack of three models"""
    case = committee(), *problem(rng), problem(rng, rows=7)[0]
    folds = shuffled_folds(rng, 40, 3)
    expect_stack(student.stack_by_hand(*case, folds), reference.stack_by_hand(*case, folds), *case)


@pytest.mark.question("stack_by_hand", points=1)
def test_memoriser_is_not_trusted(student, reference, rng):
    """Is not fooled by a model that memorises its training rows"""
    models = {"memoriser": KNeighborsRegressor(1), "line": LinearRegression()}
    case = models, *problem(rng), problem(rng, rows=5)[0]
    folds = shuffled_folds(rng, 40, 2)
    answer = student.stack_by_hand(*case, folds)
    weights = expect(expect(answer).items(2)[0], "the weights").array(shape=(2,))
    message = "Your combiner gave all its weight to a model that only memorises."
    require(not np.allclose(sorted(weights), [0, 1], atol=1e-6), message, mistake="in-sample")
    expect_stack(answer, reference.stack_by_hand(*case, folds), *case)


@pytest.mark.question("stack_by_hand", points=1)
def test_stack_of_one(student, reference, rng):
    """Works with one model, one new row and any index, and leaves the model unfitted"""
    case = {"ridge": Ridge(alpha=30)}, *problem(rng, shuffled_index=True), problem(rng, rows=1)[0]
    folds = shuffled_folds(rng, 40, 2)
    require_unfitted(student.stack_by_hand.arguments_after(*case, folds)[0].get("ridge"))
    expect_stack(student.stack_by_hand(*case, folds), reference.stack_by_hand(*case, folds), *case)


@pytest.mark.question("leaky_stack", points=1)
def test_leaky_stack(student, reference, rng):
    """Fits the combiner to the in-sample predictions of three models"""
    case = committee(), *problem(rng), problem(rng, rows=7)[0]
    expect_stack(student.leaky_stack(*case), reference.leaky_stack(*case), *case)


@pytest.mark.question("leaky_stack", points=1)
def test_leaky_stack_of_one(student, reference, rng):
    """Works with one model, one new row and any index, and leaves the model unfitted"""
    case = {"ridge": Ridge(alpha=30)}, *problem(rng, shuffled_index=True), problem(rng, rows=1)[0]
    require_unfitted(student.leaky_stack.arguments_after(*case)[0].get("ridge"))
    expect_stack(student.leaky_stack(*case), reference.leaky_stack(*case), *case)


@pytest.mark.question("stack_and_parts", points=2)
def test_stack_and_parts(student, reference, rng):
    """Gives out-of-fold predictions for each model and for their stack, with any index"""
    models = {"ridge": Ridge(alpha=5), "neighbours": KNeighborsRegressor(3)}
    case = models, *problem(rng, shuffled_index=True), shuffled_folds(rng, 40, 2), 3
    expect(student.stack_and_parts(*case)).close_to(reference.stack_and_parts(*case))


@pytest.mark.question("stack_and_parts", points=1)
def test_stack_is_nested(student, reference, rng):
    """Keeps the outer test rows from the combiner too, and leaves the dict of models unchanged"""
    X, y = problem(rng)
    models, folds = {"ridge": Ridge(alpha=5)}, shuffled_folds(rng, 40, 2)
    names = list(student.stack_and_parts.arguments_after(models, X, y, folds, 2)[0])
    require(names == ["ridge"], "The dict of models was different after the call.", mistake="changes-input")
    test = folds[0][1]
    answers = [student.stack_and_parts(models, X, target, folds, 2) for target in (y, shifted(y, test))]
    require(all(isinstance(a, dict) and "stack" in a for a in answers), 'Return a dict with the key "stack".')
    before, after = (per_row(answer["stack"], 40)[test] for answer in answers)
    require(np.allclose(before, after, equal_nan=True), SAW_OWN_TARGET, mistake="not-nested")
    expect(answers[0]).close_to(reference.stack_and_parts(models, X, y, folds, 2))


def expect_nested(student, reference, *case):
    predictions, chosen = expect(student.nested_cv(*case)).items(2)
    expected_predictions, expected_chosen = reference.nested_cv(*case)
    expect(chosen, "the chosen settings").close_to(expected_chosen)
    expect(predictions, "the predictions").close_to(expected_predictions)


@pytest.mark.question("nested_cv", points=1)
def test_nested_cv(student, reference, rng):
    """Tunes two settings, or none, and predicts in the order of the rows, with any index"""
    X, y = problem(rng, shuffled_index=True)
    grid = {"alpha": [0.5, 300.0], "fit_intercept": [True, False]}
    expect_nested(student, reference, Ridge(), grid, X, y, shuffled_folds(rng, 40, 2), 2)
    expect_nested(student, reference, Ridge(), {}, X, y, shuffled_folds(rng, 40, 3), 2)


@pytest.mark.question("nested_cv", points=1)
def test_tuning_is_nested(student, reference, rng):
    """Chooses by MAE, afresh in each outer fold, without a look at its test rows"""
    X, _ = problem(rng)
    # Every fifth target is huge, so the first fold chooses 0 where squared error would choose 20.
    # The second fold's best is 20, with a worse score than the first's.
    y = pd.Series(np.r_[rng.normal(20, 10, 30), rng.normal(size=10)] + 100 * (np.arange(40) % 5 == 0))
    search = DummyRegressor(strategy="constant"), {"constant": [100, 0, 20]}
    folds = two_folds(np.arange(30), np.arange(30, 40))

    def first_choice(target):
        _, chosen = expect(student.nested_cv(*search, X, target, folds, 2)).items(2)
        first = expect(chosen, "the chosen settings").items(2)[0]
        require(isinstance(first, dict), "Each fold's chosen settings should be a dict.")
        return expect(first.get("constant"), "a chosen value").number()

    message = "Changing the targets of a fold's test rows changed the settings chosen for that fold."
    require(first_choice(y) == first_choice(shifted(y, folds[0][1])), message, mistake="test-rows-choose")
    expect_nested(student, reference, *search, X, y, folds, 2)


@pytest.mark.question("nested_cv", points=1)
def test_memorising_is_not_chosen(student, reference, rng):
    """Judges the settings on rows that they were not fitted to"""
    X, y = problem(rng, rows=300)[0], pd.Series(rng.normal(size=300))
    expect_nested(student, reference, *FEW_OR_MANY, X, y, shuffled_folds(rng, 300, 2), 3)


@pytest.mark.question("nested_cv", points=1)
def test_inner_folds(student, reference, rng):
    """Judges the settings on k unshuffled inner folds"""
    # Each row has a twin that only unshuffled halves keep on its own side. Any other way, memorising wins.
    twins = np.concatenate([np.tile(block, 2) for block in np.arange(120).reshape(4, 30)])
    X = problem(rng, rows=120)[0].iloc[twins].reset_index(drop=True)
    y = pd.Series(rng.normal(size=120)[twins])
    folds = two_folds(np.arange(120), np.arange(120, 240))
    expect_nested(student, reference, *FEW_OR_MANY, X, y, folds, 2)


def expect_wider(student, reference, grid, chosen):
    grid_after, _ = student.widen.arguments_after(grid, chosen)
    require(repr(grid_after) == repr(grid), "The grid was different after the call.", mistake="changes-input")
    expect(student.widen(grid, chosen), "the grid").close_to(reference.widen(grid, chosen))


def settings(rng):
    """Three values in increasing order, small enough that a tenth is not a whole number."""
    return [int(value) for value in np.sort(rng.choice(np.arange(1, 10), 3, replace=False))]


@pytest.mark.question("widen", points=1)
def test_widen(student, reference, rng):
    """Extends each setting at the ends that any fold chose, and leaves the grid unchanged"""
    low, middle, high = settings(rng)
    picks = {"down": [middle, low, low], "up": [high, middle, middle], "stay": [middle] * 3}
    grid = {name: [low, middle, high] for name in picks}
    chosen = [dict(zip(picks, values, strict=True)) for values in zip(*picks.values(), strict=True)]
    expect_wider(student, reference, grid, chosen)


@pytest.mark.question("widen", points=1)
def test_widen_edges(student, reference, rng):
    """Works when both ends were chosen, when a list is not sorted, and when it has one value"""
    low, middle, high = settings(rng)
    grid = {"both": [low, middle, high], "jumbled": [high, low, middle], "single": [middle / 4]}
    chosen = [{"both": end, "jumbled": high, "single": middle / 4} for end in (high, middle, low)]
    expect_wider(student, reference, grid, chosen)


@pytest.mark.question("shuffled_maes", points=1)
def test_shuffled_maes(student, reference, rng):
    """Gives one MAE for each order, and leaves y unchanged"""
    X, y = problem(rng)
    case = Ridge(), X, y, shuffled_folds(rng, 40, 3), [rng.permutation(40) for _ in range(2)]
    y_after = student.shuffled_maes.arguments_after(*case)[2]
    require(y.equals(y_after), "y was different after the call.", mistake="changes-input")
    expect(student.shuffled_maes(*case), "the MAEs").close_to(reference.shuffled_maes(*case))


@pytest.mark.question("shuffled_maes", points=1)
def test_shuffled_by_position(student, reference, rng):
    """Takes an order as positions whatever the index, and scores on held-out rows"""
    X, y = problem(rng, shuffled_index=True)
    case = KNeighborsRegressor(1), X, y, shuffled_folds(rng, 40, 2), [rng.permutation(40)]
    maes = expect(student.shuffled_maes(*case), "the MAEs").array(shape=(1,))
    message = "A model that only memorises predicted a shuffled target perfectly."
    require(maes[0] != 0, message, mistake="in-sample")
    expect(maes, "the MAEs").close_to(reference.shuffled_maes(*case))


def expect_person_folds(student, ids, k):
    tested = []
    for fold in expect(student.person_folds(ids, k), "the list of folds").items(k):
        train, test = (expect(part, "train or test").items() for part in expect(fold, "a fold").items(2))
        rows = expect(train + test, "a fold's rows").array(shape=(None,))
        message = "A fold holds labels from the index of ids, and not positions."
        labels = set(ids.index) - set(range(len(ids)))
        require(not labels.intersection(rows), message, mistake="labels-for-positions")
        require(sorted(rows) == list(range(len(ids))), "train and test together should hold every row once.")
        require(test, "A fold has no test rows.")
        people = [{ids.iloc[int(row)] for row in part} for part in (train, test)]
        require(people[0].isdisjoint(people[1]), "A person is in train and in test.", mistake="person-split")
        tested += test
    require(len(set(tested)) == len(tested), "Some rows are tested more than once.")
    require(len(tested) == len(ids), "Some rows are never tested.", mistake="leftover-people")


@pytest.mark.question("person_folds", points=1)
def test_person_folds(student, rng):
    """Keeps each person together and tests every row, when the people do not divide evenly"""
    people = rng.choice(250, 14, replace=False) * 4
    expect_person_folds(student, pd.Series(rng.permutation(np.repeat(people, rng.integers(2, 5, 14)))), 4)


@pytest.mark.question("person_folds", points=1)
def test_person_folds_edges(student, rng):
    """Works with text ids, any index, and exactly k people, one of whom has most of the rows"""
    names = rng.permutation(["p7"] * 9 + ["p2"] * 2 + ["p5"])
    expect_person_folds(student, pd.Series(names, index=100 + rng.permutation(12)), 3)
