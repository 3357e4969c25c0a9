"""Hidden checks. Leakage shows as a result that moves when rows that the model must not see are changed."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import ElasticNet, Lasso, Ridge

from autograder.checks import expect, require

SAW_OTHER_ROWS = "Changing rows that are in no fold changed your result, so something was fitted to them."


def problem(rng, rows=40, columns=4, noise=1.0):
    """Columns in different units and off centre. The first two matter, with opposite signs."""
    hidden = rng.normal(size=(rows, columns))
    y = 50 + 4 * hidden[:, 0] - 3 * hidden[:, 1] + noise * rng.normal(size=rows)
    return (hidden + rng.uniform(1, 3, columns)) * np.geomspace(0.1, 30, columns), y


def shuffled_folds(rng, rows, k):
    tests = np.array_split(rng.permutation(rows), k)
    return [(np.concatenate(tests[:i] + tests[i + 1 :]), tests[i]) for i in range(k)]


def fold_with_spare_rows(rng, rows):
    """One fold that uses half of the rows, and the positions of the other half."""
    train, test, spare = np.split(rng.permutation(rows), [rows * 3 // 8, rows // 2])
    return [(train, test)], spare


def replaced(values, rows, new):
    changed = values.copy()
    changed[rows] = new
    return changed


def same(first, second):
    return np.allclose(first, second, equal_nan=True)


def pair_of_curves(answer, length):
    return [expect(curve, "each sequence").array(shape=(length,)) for curve in expect(answer).items(2)]


def expect_no_leak(curves, right_curves, rng, *settings, mistake):
    X, y = problem(rng)
    folds, spare = fold_with_spare_rows(rng, 40)
    before = pair_of_curves(curves(X, y, *settings, folds), 1)
    after = pair_of_curves(curves(replaced(X, spare, 1000), y, *settings, folds), 1)
    require(same(before, after), SAW_OTHER_ROWS, mistake=mistake)
    expect(before, "the scores").close_to(right_curves(X, y, *settings, folds))


def expect_fit(answer, expected):
    intercept, coefficients = expect(answer).items(2)
    expect(coefficients, "the coefficients").close_to(expected[1], rtol=1e-5, atol=1e-6)
    expect(intercept, "the intercept").close_to(expected[0], rtol=1e-5, atol=1e-6)


@pytest.mark.question("ridge_fit", points=1)
def test_ridge_fit(student, reference, rng):
    """Fits ridge to columns that are not centred, and leaves its inputs unchanged"""
    X, y = problem(rng)
    X_after, y_after, _ = student.ridge_fit.arguments_after(X, y, 7.5)
    unchanged = np.array_equal(X_after, X) and np.array_equal(y_after, y)
    require(unchanged, "X or y was different after the call.", mistake="changes-input")
    expect_fit(student.ridge_fit(X, y, 7.5), reference.ridge_fit(X, y, 7.5))


@pytest.mark.question("ridge_fit", points=1)
def test_intercept_is_free(student, reference, rng):
    """Does not penalise the intercept"""
    X, y = problem(rng)
    answer = student.ridge_fit(X, y, 1e8)
    intercept = expect(expect(answer).items(2)[0], "the intercept").number()
    message = "With a huge alpha your intercept is almost 0, although the target is far from 0."
    require(not abs(intercept) < 1, message, mistake="penalised-intercept")
    expect_fit(answer, reference.ridge_fit(X, y, 1e8))


@pytest.mark.question("ridge_fit", points=1)
def test_ridge_fit_edges(student, reference, rng):
    """Works with alpha 0, with one column, and with more columns than rows"""
    X, y = problem(rng)
    for case in [(X, y, 0), (X[:, :1], y, 2), (*problem(rng, rows=6, columns=9), 0.5)]:
        expect_fit(student.ridge_fit(*case), reference.ridge_fit(*case))


@pytest.mark.question("ridge_r2", points=1)
def test_ridge_r2(student, reference, rng):
    """Gives the mean R² over the folds, on columns in different units"""
    case = *problem(rng), 6.0, shuffled_folds(rng, 40, 3)
    expect(student.ridge_r2(*case), "the R²").close_to(reference.ridge_r2(*case))


@pytest.mark.question("ridge_r2", points=1)
def test_ridge_r2_does_not_leak(student, reference, rng):
    """Fits the scaler to the training rows alone"""
    X, y = problem(rng)
    folds, spare = fold_with_spare_rows(rng, 40)
    before = expect(student.ridge_r2(X, y, 3.0, folds), "the R²").number()
    after = expect(student.ridge_r2(replaced(X, spare, 1000), y, 3.0, folds), "the R²").number()
    require(same(before, after), SAW_OTHER_ROWS, mistake="scaled-before-split")
    expect(before, "the R²").close_to(reference.ridge_r2(X, y, 3.0, folds))


@pytest.mark.question("coefficient_path", points=1)
def test_ridge_path(student, reference, rng):
    """Gives ridge's coefficients on standardised columns, in the order of the alphas"""
    case = Ridge(), *problem(rng), [30.0, 0.1, 500.0]
    path = expect(student.coefficient_path(*case), "the path").array(shape=(3, 4))
    expect(path, "the path").close_to(reference.coefficient_path(*case))


@pytest.mark.question("coefficient_path", points=1)
def test_other_paths(student, reference, rng):
    """Uses the model that it is given, with its other settings, also for a single alpha"""
    X, y = problem(rng)
    for model, alphas in [(Lasso(tol=1e-10), [0.05, 1.0]), (ElasticNet(l1_ratio=0.2, tol=1e-10), [0.7])]:
        path = expect(student.coefficient_path(model, X, y, alphas), "the path").array(shape=(len(alphas), 4))
        expect(path, "the path").close_to(reference.coefficient_path(model, X, y, alphas), atol=1e-4)


@pytest.mark.question("ridge_curve", points=1)
def test_ridge_curve(student, reference, rng):
    """Gives the training and the test R² for each alpha, in the order given"""
    case = *problem(rng), [40.0, 0.5], shuffled_folds(rng, 40, 3)
    train, test = pair_of_curves(student.ridge_curve(*case), 2)
    expected_train, expected_test = reference.ridge_curve(*case)
    expect(train, "the training scores").close_to(expected_train)
    expect(test, "the test scores").close_to(expected_test)


@pytest.mark.question("ridge_curve", points=1)
def test_ridge_curve_does_not_leak(student, reference, rng):
    """Fits the scaler to the training rows alone"""
    expect_no_leak(student.ridge_curve, reference.ridge_curve, rng, [3.0], mistake="scaled-before-split")


def tuned(answer):
    alpha, r2 = expect(answer).items(2)
    return expect(alpha, "alpha").number(), expect(r2, "the R²").number()


@pytest.mark.question("tune_and_test", points=1)
def test_tune_and_test(student, reference, rng):
    """Chooses the alpha with the lowest mean squared error over all the folds, and refits"""
    X, y = problem(rng, rows=90)
    folds = [(np.arange(start, start + 15), np.arange(start + 15, start + 25)) for start in (0, 25, 50)]
    # The outer two folds prefer the large alpha. They outvote the middle one in R², but not in squared error.
    y[:25], y[50:75] = 50 + (y[:25] - 50) / 100, 50 + (y[50:75] - 50) / 100
    for _, test in folds[::2]:
        y[test] = 50 - 0.3 * (y[test] - 50)
    case = X[:75], y[:75], X[75:], y[75:], [0.2, 5000.0], folds
    expect(tuned(student.tune_and_test(*case)), "the pair").close_to(reference.tune_and_test(*case))


@pytest.mark.question("tune_and_test", points=1)
def test_test_set_only_scores(student, reference, rng):
    """Uses the test set for nothing but the final score"""
    X, y = problem(rng, rows=50)
    X, y, X_test, y_test = X[:30], y[:30], X[30:], y[30:]
    search = [5000.0, 2.0], shuffled_folds(rng, 30, 2)
    answer = tuned(student.tune_and_test(X, y, X_test, y_test, *search))
    alpha, _ = tuned(student.tune_and_test(X, y, X_test, 100 - y_test, *search))
    require(same(alpha, answer[0]), "Other test targets changed your alpha.", mistake="chosen-on-test")
    doubled = tuned(student.tune_and_test(X, y, np.tile(X_test, (2, 1)), np.tile(y_test, 2), *search))
    message = "Listing every test row twice changed your result, so something was fitted to the test set."
    require(same(doubled, answer), message, mistake="fitted-to-test")
    expect(answer, "the pair").close_to(reference.tune_and_test(X, y, X_test, y_test, *search))


@pytest.mark.question("tune_and_test", points=1)
def test_tuning_scales_inside_the_folds(student, reference, rng):
    """Judges each alpha on held-out rows, with a scaler that has not seen them"""
    X, y = problem(rng, rows=160, columns=2, noise=0.1)
    [(train, test)], spare = fold_with_spare_rows(rng, 160)
    # With the held-out targets pulled halfway in, a middling alpha wins, and only on the right scale.
    y[test] = (y[test] + y[train].mean()) / 2
    rest = *problem(rng, rows=10, columns=2), [0.001, 60.0, 1e5], [(train, test)]
    answer = tuned(student.tune_and_test(X, y, *rest))
    alpha, _ = tuned(student.tune_and_test(replaced(X, spare, 1e5), y, *rest))
    message = "Changing rows that are in no fold changed your alpha, so something was fitted to them."
    require(same(alpha, answer[0]), message, mistake="scaled-before-split")
    expect(answer, "the pair").close_to(reference.tune_and_test(X, y, *rest))


@pytest.mark.question("lasso_ridge_r2", points=1)
def test_lasso_then_ridge(student, reference, rng):
    """Fits ridge to the columns that the lasso keeps, whatever their sign"""
    X, y = problem(rng, rows=121, columns=6)
    case = X, y, 2.0, 9.0, shuffled_folds(rng, 121, 3)
    expect(student.lasso_ridge_r2(*case), "the R²").close_to(reference.lasso_ridge_r2(*case))


@pytest.mark.question("lasso_ridge_r2", points=1)
def test_selection_does_not_leak(student, reference, rng):
    """Scales and selects with the training rows alone"""
    X, y = problem(rng, rows=160)
    folds, spare = fold_with_spare_rows(rng, 160)

    def score(X, y):
        return expect(student.lasso_ridge_r2(X, y, 1.0, 5.0, folds), "the R²").number()

    before = score(X, y)
    last_column_matters = replaced(y, spare, 10 * X[spare, -1])
    require(same(before, score(X, last_column_matters)), SAW_OTHER_ROWS, mistake="selected-before-split")
    require(same(before, score(replaced(X, spare, 1000), y)), SAW_OTHER_ROWS, mistake="scaled-before-split")
    expect(before, "the R²").close_to(reference.lasso_ridge_r2(X, y, 1.0, 5.0, folds))


@pytest.mark.question("lasso_ridge_r2", points=1)
def test_few_columns_kept(student, reference, rng):
    """Works when the lasso keeps one column, and predicts the training mean when it keeps none"""
    X, y = problem(rng, columns=2)
    for case in [(X[:, :1], y, 0.5, 2.0), (X, y, 100.0, 2.0)]:
        folds = shuffled_folds(rng, 40, 3)
        expect(student.lasso_ridge_r2(*case, folds), "the R²").close_to(
            reference.lasso_ridge_r2(*case, folds)
        )


@pytest.mark.question("r2_by_size", points=1)
def test_r2_by_size(student, reference, rng):
    """Scores both models on the first rows of each fold's train, up to all of them"""
    case = *problem(rng, rows=36), [9, 24], 4.0, shuffled_folds(rng, 36, 3)
    ols, ridge = pair_of_curves(student.r2_by_size(*case), 2)
    expected_ols, expected_ridge = reference.r2_by_size(*case)
    expect(ols, "the OLS scores").close_to(expected_ols)
    expect(ridge, "the ridge scores").close_to(expected_ridge)


@pytest.mark.question("r2_by_size", points=1)
def test_sizes_do_not_leak(student, reference, rng):
    """Learns nothing from rows that are in no fold"""
    expect_no_leak(student.r2_by_size, reference.r2_by_size, rng, [10], 3.0, mistake="uses-other-rows")


def site_problem(rng, index):
    """Sites of unequal size, each with rows in and out of train."""
    sites = np.resize(["north", "east", "north", "south", "east", "north"], 30)
    y = rng.normal(100, 20, 30) + 40 * (sites == "east")
    train = rng.permutation(np.flatnonzero(np.arange(30) % 5 != 2))
    return pd.Series(y, index=index), pd.Series(sites, index=index), train


def residuals(answer):
    return expect(answer, "the result").array(shape=(30,))


@pytest.mark.question("remove_site_means", points=1)
def test_site_means_do_not_leak(student, reference, rng):
    """Subtracts site means that come from the training rows alone"""
    y, sites, train = site_problem(rng, range(30))
    before = residuals(student.remove_site_means(y, sites, train))
    after = residuals(student.remove_site_means(y.where(y.index.isin(train), 1000.0), sites, train))
    message = "Changing targets outside train changed your result for the training rows."
    require(same(before[train], after[train]), message, mistake="means-of-all-rows")
    expect(before, "the result").close_to(reference.remove_site_means(y, sites, train))


@pytest.mark.question("remove_site_means", points=1)
def test_site_means_by_position(student, reference, rng):
    """Takes train as positions whatever the index, and leaves its inputs unchanged"""
    y, sites, train = site_problem(rng, rng.permutation(30))
    y_after, sites_after, _ = student.remove_site_means.arguments_after(y, sites, train)
    unchanged = y.equals(y_after) and list(sites_after) == list(sites)
    require(unchanged, "y or sites was different after the call.", mistake="changes-input")
    answer = residuals(student.remove_site_means(y, sites, train))
    expect(answer, "the result").close_to(reference.remove_site_means(y, sites, train))


@pytest.mark.question("remove_site_means", points=1)
def test_new_site(student, reference, rng):
    """Uses the mean of all training rows for a site that has none, also when y holds whole numbers"""
    y, sites, train = site_problem(rng, range(30))
    case = y.round().astype(int), sites, train[sites.to_numpy()[train] != "south"]
    expect(residuals(student.remove_site_means(*case)), "the result").close_to(
        reference.remove_site_means(*case)
    )
