"""Hidden checks. The problems are well conditioned, so that every sound way to solve them agrees."""

import numpy as np
import pytest
import scipy.linalg

from autograder.checks import expect, require

# Leaves room for the normal equations and for iterative solvers.
SOLVER = {"rtol": 1e-4, "atol": 1e-4}


def spread(rng, n, low=-1.2, high=1.6):
    """Uneven, unsorted points that never crowd together."""
    return rng.permutation(low + (high - low) * (np.arange(n) + rng.uniform(0.2, 0.8, n)) / n)


def noisy_curve(rng, n):
    x = spread(rng, n)
    return x, 4 + 2 * np.cos(3 * x) + x + rng.normal(size=n)


def leaves_unchanged(function, array, *others):
    after = function.arguments_after(array, *others)[0]
    require(np.array_equal(after, array), "The array passed in was changed.", mistake="input-modified")


@pytest.mark.question("vandermonde", points=1)
def test_powers(student, reference, rng):
    """Gives the powers of unsorted values, lowest first, and leaves the values unchanged"""
    x = spread(rng, 9)
    leaves_unchanged(student.vandermonde, x, 5)
    expect(student.vandermonde(x, 5), "the matrix").close_to(reference.vandermonde(x, 5))


@pytest.mark.question("vandermonde", points=1)
def test_smallest_matrices(student, reference, rng):
    """Works for degree 0, for a single value and for x = 0"""
    for x, degree in [(spread(rng, 4), 0), (spread(rng, 1), 3), (np.append(spread(rng, 2), 0), 1)]:
        expect(student.vandermonde(x, degree), "the matrix").close_to(reference.vandermonde(x, degree))


@pytest.mark.question("conditioning", points=1)
def test_condition_numbers(student, reference, rng):
    """Gives both condition numbers for values far from zero, and leaves the values unchanged"""
    x = np.sort(spread(rng, 12, 3, 9))
    leaves_unchanged(student.conditioning, x, 3)
    expect(student.conditioning(x, 3), "the pair").close_to(reference.conditioning(x, 3), **SOLVER)


@pytest.mark.question("conditioning", points=1)
def test_lopsided_values(student, reference, rng):
    """Rescales by the smallest and largest value when x is unsorted, lopsided and negative"""
    x = np.roll(1 - np.sort(spread(rng, 10, 1, 3)) ** 2, 4)
    for degree in [0, 2, 4]:
        expected = reference.conditioning(x, degree)
        expect(student.conditioning(x, degree), "the pair").close_to(expected, **SOLVER)


@pytest.mark.question("fit_polynomial", points=1)
def test_weights(student, reference, rng):
    """Gives the least-squares weights, constant first, on points you have not seen"""
    x, y = noisy_curve(rng, 30)
    expected = reference.fit_polynomial(x, y, 4)
    expect(student.fit_polynomial(x, y, 4), "the weights").close_to(expected, **SOLVER)


@pytest.mark.question("fit_polynomial", points=1)
def test_lowest_and_highest_degree(student, reference, rng):
    """Works for degree 0, and with just enough distinct values of x, some of them repeated"""
    x, y = np.resize(spread(rng, 4), 6), rng.normal(3, 1, size=6)
    for degree in [0, 3]:
        expected = reference.fit_polynomial(x, y, degree)
        expect(student.fit_polynomial(x, y, degree), "the weights").close_to(expected, **SOLVER)


@pytest.mark.question("error_curves", points=1)
def test_both_errors(student, reference, rng):
    """Gives the training and the test MSE of each degree"""
    problem = *noisy_curve(rng, 18), *noisy_curve(rng, 25), [0, 1, 2, 3, 4]
    expect(student.error_curves(*problem), "the curves").close_to(reference.error_curves(*problem), **SOLVER)


@pytest.mark.question("error_curves", points=1)
def test_given_degrees(student, reference, rng):
    """Follows the degrees that are given, whether one or several in any order"""
    points = *noisy_curve(rng, 20), *noisy_curve(rng, 7)
    for degrees in [[5, 1, 3], [2]]:
        expected = reference.error_curves(*points, degrees)
        expect(student.error_curves(*points, degrees), "the curves").close_to(expected, **SOLVER)


@pytest.mark.question("error_curves", points=1)
def test_new_points_stay_out(student, reference, rng):
    """Keeps the new points out of the fit"""
    x, y = noisy_curve(rng, 15)
    x_new, y_new = noisy_curve(rng, 15)
    far = 2 * y_new + 10_000
    near_errors = expect(student.error_curves(x, y, x_new, y_new, [1, 2, 3]), "the curves").array((2, 3))
    far_errors = expect(student.error_curves(x, y, x_new, far, [1, 2, 3]), "the curves").array((2, 3))
    # An honest fit gives one curve that ignores the move. The other misses by about all of it, on any scale.
    steady = np.isclose(near_errors, far_errors).all(axis=1)
    require(
        steady.all() or (steady.any() and np.abs(far_errors).max() > 5000),
        "The fitted polynomial followed the new points when they moved.",
        mistake="fitted-to-new-points",
    )
    expect(far_errors, "the curves").close_to(reference.error_curves(x, y, x_new, far, [1, 2, 3]), **SOLVER)


@pytest.mark.question("decompose", points=2)
def test_three_parts(student, reference, rng):
    """Splits the error into bias², variance and noise, and leaves the predictions unchanged"""
    truth = rng.normal(0, 3, size=11)
    predictions = truth + rng.normal(size=11) + rng.normal(size=(6, 11)) * rng.uniform(0.5, 2, size=11)
    problem = predictions, truth, rng.uniform(0.4, 0.8)
    leaves_unchanged(student.decompose, *problem)
    expect(student.decompose(*problem), "the three parts").close_to(reference.decompose(*problem))


@pytest.mark.question("decompose", points=1)
def test_awkward_shapes(student, reference, rng):
    """Works with as many fits as points, with a single fit and with no noise"""
    for n_fits, noise_sd in [(5, rng.uniform(2, 3)), (1, 0.0)]:
        problem = rng.normal(size=(n_fits, 5)), rng.normal(size=5), noise_sd
        expect(student.decompose(*problem), "the three parts").close_to(reference.decompose(*problem))


@pytest.mark.question("ridge_predictions", points=2)
def test_row_for_each_set(student, reference, rng):
    """Gives one row of predictions for each training set, whatever its points and its length"""
    problem = [noisy_curve(rng, n) for n in [12, 20, 9]], spread(rng, 7), 4, rng.uniform(0.2, 0.6)
    expected = reference.ridge_predictions(*problem)
    expect(student.ridge_predictions(*problem), "the predictions").close_to(expected, **SOLVER)


@pytest.mark.question("ridge_predictions", points=1)
def test_extreme_penalties(student, reference, rng):
    """Leaves the constant free under a heavy penalty, and copes with more weights than points"""
    for n, degree, alpha in [(10, 1, 500.0), (4, 6, 0.05)]:
        problem = [noisy_curve(rng, n)], spread(rng, 5), degree, alpha
        expected = reference.ridge_predictions(*problem)
        expect(student.ridge_predictions(*problem), "the predictions").close_to(expected, **SOLVER)


@pytest.mark.question("shrink", points=1)
def test_large_weights(student, reference, rng):
    """Shrinks large weights of either sign, and not at all when alpha is 0"""
    weights = rng.uniform(3, 6, size=6) * np.resize([1, -1], 6)
    for alpha in [rng.uniform(0.3, 0.8), 0.0]:
        expected = reference.shrink(weights, alpha)
        expect(student.shrink(weights, alpha), "the pair").close_to(expected, **SOLVER)


@pytest.mark.question("shrink", points=1)
def test_small_weights(student, reference, rng):
    """Handles small weights and zero, and leaves the array it is given unchanged"""
    alpha = rng.uniform(2.5, 4)
    weights = alpha * rng.permutation([-0.9, -0.6, -0.5, -0.3, 0, 0.1, 0.4, 0.5, 0.7])
    leaves_unchanged(student.shrink, weights, alpha)
    expect(student.shrink(weights, alpha), "the pair").close_to(reference.shrink(weights, alpha), **SOLVER)


@pytest.mark.question("min_norm_weights", points=1)
def test_wide_matrix(student, reference, rng):
    """Gives the exact fit of smallest norm when there are more columns than rows"""
    problem = rng.normal(0.5, 1, size=(4, 9)), rng.normal(2, 1, size=4)
    expected = reference.min_norm_weights(*problem)
    expect(student.min_norm_weights(*problem), "the weights").close_to(expected, **SOLVER)


@pytest.mark.question("min_norm_weights", points=1)
def test_tall_and_square(student, reference, rng):
    """Gives plain least squares for a tall matrix, and for a square one that needs large weights"""
    left, right = (np.linalg.qr(rng.normal(size=(4, 4))).Q for _ in range(2))
    for features in [rng.normal(0.5, 1, size=(12, 3)), left * [3, 1, 0.3, 0.02] @ right]:
        y = rng.normal(2, 1, size=len(features))
        expected = reference.min_norm_weights(features, y)
        expect(student.min_norm_weights(features, y), "the weights").close_to(expected, **SOLVER)


def with_repeats(rng):
    """A matrix of rank 3. Redrawn if rounding hides that from SciPy, whose default cut-off is the finest."""
    while True:
        features = rng.normal(size=(4, 3))[[0, 1, 2, 3, 1]][:, [0, 1, 2, 0]]
        if scipy.linalg.lstsq(features, np.ones(5))[2] == 3 and scipy.linalg.svdvals(features)[2] > 0.3:
            return features


@pytest.mark.question("min_norm_weights", points=1)
def test_repeats(student, reference, rng):
    """Works when a row and a column are repeated"""
    problem = with_repeats(rng), rng.normal(2, 1, size=5)
    expected = reference.min_norm_weights(*problem)
    expect(student.min_norm_weights(*problem), "the weights").close_to(expected, **SOLVER)
