# %% [markdown]
# # Why can a closer fit predict worse?
#
# Give a model more freedom and it follows its training data more closely. Past some point, its predictions
# for new data get worse all the same. Where does that extra error come from, and what removes it?
#
# Real data cannot settle this, since we never know the true relationship and get only one sample. So here we
# simulate: we choose the true curve and the noise, and draw as many training sets as we like. You will
#
# 1. fit polynomials, and see when the arithmetic behind them can be trusted;
# 2. recognise too little and too much freedom, from residuals and from test error;
# 3. split the test error into bias², variance and noise;
# 4. trade variance for bias with a penalty;
# 5. meet models that fit every noisy point exactly, and still predict well.
#
# Throughout, arguments such as `x` and `y` are NumPy arrays of floats. Your functions will be marked on
# other data than you see here, so work from their arguments, and **leave those arguments unchanged**.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import Lasso, Ridge

# %% [markdown]
# ## A world where we know the truth
#
# An experiment measures $y = f(x) + \text{noise}$ at 20 evenly spaced settings of $x$. The noise is normal,
# with a standard deviation of 0.3. We also draw a large test set, anywhere between -1 and 1.

# %%
NOISE_SD = 0.3


def true_curve(x):
    return np.sin(4 * x) + 0.8 * x**2


def measure(x, rng):
    return true_curve(x) + rng.normal(scale=NOISE_SD, size=len(x))


# %%
rng = np.random.default_rng(5)
x_train = np.linspace(-1, 1, 20)
y_train = measure(x_train, rng)
x_test = rng.uniform(-1, 1, size=2000)
y_test = measure(x_test, rng)
x_grid = np.linspace(-1, 1, 201)

# %% tags=["demo"]
plt.plot(x_grid, true_curve(x_grid), "k--", label="true curve")
plt.scatter(x_train, y_train, label="training set")
plt.gca().set(xlabel="x", ylabel="y", title="Twenty noisy measurements")
plt.legend()
plt.show()

# %% tags=["demo"]
print(f"test MSE of the training mean: {np.mean((y_test - y_train.mean()) ** 2):.3f}")
print(f"test MSE of the true curve:    {np.mean((y_test - true_curve(x_test)) ** 2):.3f}")

# %% [markdown]
# These two mean squared errors (MSE) are our yardsticks. A model that ignores $x$ scores about 0.6. The true
# curve itself scores about $0.3^2 = 0.09$, because nobody can predict the noise in a new measurement. A good
# model is one that gets near 0.09 from the twenty points alone.
#
# ## 1. Polynomials are linear models
#
# The polynomial $w_0 + w_1 x + \dots + w_d x^d$ is curved in $x$, but linear in its weights. So we can fit
# it by linear regression, with the powers of $x$ as the features. The table of those powers is called the
# *Vandermonde matrix*.

# %% [markdown]
# Write `vandermonde(x, degree)`. It takes a one-dimensional array `x` and a whole number `degree`, 0 or
# more. It returns an array with one row for each value of `x` and the columns $x^0, x^1, \dots,
# x^\text{degree}$, in that order.


# %%
def vandermonde(x, degree):
    """Return the powers 0 to `degree` of `x`, one in each column."""
    ### BEGIN SOLUTION
    return np.column_stack([x**power for power in range(degree + 1)])
    ### END SOLUTION


# %% check="vandermonde"
toy_x = np.array([2.0, 3.0])
toy_matrix = np.asarray(vandermonde(toy_x, 3))
assert list(toy_x) == [2, 3], "Your function changed x. Work on a new array."
assert toy_matrix.shape == (2, 4), "Two values and degree 3 should give 2 rows and 4 columns."
assert np.allclose(toy_matrix[0], [1, 2, 4, 8]), "The row for x = 2 should be 1, 2, 4, 8."

# %% tags=["demo"]
fig, axes = plt.subplots(1, 2, figsize=(10, 3.5), layout="constrained")
for ax, low, high in [(axes[0], -1, 1), (axes[1], 10, 12)]:
    values = np.linspace(low, high, 200)
    columns = np.asarray(vandermonde(values, 5))
    ax.plot(values, columns / np.abs(columns).max(axis=0), label=[f"$x^{power}$" for power in range(6)])
    ax.set(xlabel="x", ylabel="column, divided by its largest size", title=f"x from {low} to {high}")
axes[1].legend(ncols=2)
plt.show()

# %% [markdown]
# Around zero, the columns have clearly different shapes. Between 10 and 12 they are all nearly straight
# lines, so each is almost a combination of the others. Very different weights then give almost the same
# curve, and rounding errors decide between them.
#
# The *condition number* of a matrix measures this. It is the largest singular value divided by the
# smallest, which `np.linalg.cond` computes. A condition number of $10^k$ can cost about $k$ of the 16 digits
# that a float holds.

# %% [markdown]
# Write `conditioning(x, degree)`. It returns a pair: first the condition number of the Vandermonde matrix
# of `x` as given, then that of `x` shifted and stretched so that its smallest value is -1 and its largest
# is 1. The values of `x` are in any order, and more than `degree` of them are distinct (at least two).


# %%
def conditioning(x, degree):
    """Return the condition numbers (as given, rescaled to run from -1 to 1)."""
    ### BEGIN SOLUTION
    rescaled = 2 * (x - x.min()) / (x.max() - x.min()) - 1
    return np.linalg.cond(vandermonde(x, degree)), np.linalg.cond(vandermonde(rescaled, degree))
    ### END SOLUTION


# %% check="conditioning"
toy_x = np.array([5.0, 4.0, 8.0])
toy_given, toy_rescaled = conditioning(toy_x, 1)
assert list(toy_x) == [5, 4, 8], "Your function changed x. Work on a new array."
assert 21 < toy_given < 21.3, "As given, 5, 4 and 8 should have a condition number of about 21.1."
assert 1.27 < toy_rescaled < 1.28, "Rescaled to -0.5, -1 and 1, they should have one of about 1.275."

# %% tags=["demo"]
temperatures = np.linspace(10, 30, 20)
numbers = np.array([tuple(conditioning(temperatures, degree)) for degree in range(1, 11)])
plt.semilogy(range(1, 11), numbers, "o-", label=["x from 10 to 30", "rescaled to run from -1 to 1"])
plt.axhline(1e16, color="grey", linestyle=":", label="no digit can be trusted")
plt.gca().set(xlabel="degree", ylabel="condition number", title="The same 20 settings, in two units")
plt.legend()
plt.show()

# %% [markdown]
# If $x$ were a temperature from 10 to 30 °C, we would run out of digits by degree 9. After rescaling, degree
# 10 costs fewer than four. Both matrices describe exactly the same polynomials: only the arithmetic differs.
# Our own $x$ already runs from -1 to 1, so the bad fits that follow cannot be blamed on rounding.

# %% [markdown]
# Write `fit_polynomial(x, y, degree)`. It returns the `degree + 1` weights $w_0, \dots, w_\text{degree}$,
# constant first, of the polynomial with the least squared error on `x` and `y`. There are always more than
# `degree` distinct values of `x`.
#
# Any least-squares method is accepted, but `np.linalg.lstsq` is a good choice. The textbook formula inverts
# $V^\top V$, whose condition number is the square of that of $V$, and so loses twice as many digits.


# %%
def fit_polynomial(x, y, degree):
    """Return the least-squares weights, constant first."""
    ### BEGIN SOLUTION
    return np.linalg.lstsq(vandermonde(x, degree), y, rcond=None)[0]
    ### END SOLUTION


# %% check="fit_polynomial"
toy_x = np.array([-1.0, 0.0, 1.0, 2.0])
toy_weights = np.asarray(fit_polynomial(toy_x, 5 - toy_x + 2 * toy_x**2, 2))
assert toy_weights.shape == (3,), "Degree 2 should give a flat array of three weights."
assert np.allclose(toy_weights, [5, -1, 2]), "Points on 5 - x + 2x² should give the weights 5, -1, 2."

# %% [markdown]
# ## 2. Too stiff, or too flexible?
#
# A *residual* is a measured value less the fitted one. With real data we cannot draw the true curve, but we
# can always plot the residuals. Here are three fits, with their training residuals below.


# %%
def predict(x, y, x_new, degree):
    """Fit a polynomial to `x` and `y`, and evaluate it at `x_new`."""
    return np.asarray(vandermonde(x_new, degree)) @ np.asarray(fit_polynomial(x, y, degree))


# %% tags=["demo"]
fig, axes = plt.subplots(2, 3, figsize=(11, 6), sharex=True, sharey="row", layout="constrained")
for (top, bottom), degree in zip(axes.T, [1, 5, 15]):
    residuals = y_train - predict(x_train, y_train, x_train, degree)
    top.plot(x_grid, true_curve(x_grid), "k--", label="true curve")
    top.plot(x_grid, predict(x_train, y_train, x_grid, degree), "C1", label="fit")
    top.scatter(x_train, y_train, s=15, label="training set")
    top.set(ylabel="y", ylim=(-2.5, 2.5), title=f"Degree {degree}")
    bottom.stem(x_train, residuals, basefmt="grey")
    bottom.set(xlabel="x", ylabel="residual", title=f"Standard deviation {residuals.std():.2f}")
axes[0, 0].legend()
plt.show()

# %% [markdown] written="reading_residuals"
# Imagine that you have only the bottom row of plots, and that you know the noise has a standard deviation of
# 0.3. For each of the three degrees, say what the pattern and the size of the residuals tell you about the
# fit. Why is "choose the model with the smallest residuals" a poor rule? Four to six sentences are enough.
#
# ### BEGIN SOLUTION
# At degree 1 the residuals form a wave, with long runs of one sign, and are much larger than the noise: the
# line misses real structure, so it underfits. At degree 5 there is no clear pattern, and their size is
# nearest to that of the noise, as it should be if little else is left. At degree 15 there is no slow pattern
# either, but they are far smaller than the noise, so the curve has absorbed noise: it overfits. Training
# residuals can only shrink as the degree rises, since each polynomial includes those of lower degree. The
# rule would therefore always choose the highest degree, however badly it predicts new points.
# ### END SOLUTION
# ### BEGIN RUBRIC
# - 1: Reads the wave or the runs at degree 1 as structure that the model misses.
# - 1: Compares sizes with the noise: degree 5 is about right, and degree 15 has fitted noise.
# - 1: Says that training residuals only shrink with the degree, so the rule picks the most flexible model.
# ### END RUBRIC

# %% [markdown]
# Three degrees are only a glimpse. Let us score every degree, on the points it was fitted to and on new ones.
#
# Write `error_curves(x, y, x_new, y_new, degrees)`. For each entry of the list `degrees`, fit one polynomial
# to `x` and `y`. Return a pair of lists or arrays, both in the order of `degrees`: first the MSE of each
# polynomial on `x` and `y`, then its MSE on `x_new` and `y_new`.


# %%
def error_curves(x, y, x_new, y_new, degrees):
    """Return (training MSEs, test MSEs), with one entry in each for every degree."""
    ### BEGIN SOLUTION
    train_errors, test_errors = [], []
    for degree in degrees:
        weights = fit_polynomial(x, y, degree)
        train_errors.append(np.mean((y - vandermonde(x, degree) @ weights) ** 2))
        test_errors.append(np.mean((y_new - vandermonde(x_new, degree) @ weights) ** 2))
    return train_errors, test_errors
    ### END SOLUTION


# %% check="error_curves"
toy_x = np.array([0.0, 1.0, 2.0])
toy_train, toy_test = map(list, error_curves(toy_x, 3 * toy_x, toy_x, 3 * toy_x + 2, [1, 0]))
assert len(toy_train) == len(toy_test) == 2, "Two degrees should give two errors of each kind."
assert np.allclose(toy_train, [0, 6]), "On y = 0, 3, 6, degrees 1 and 0 should have training MSEs 0 and 6."
assert np.allclose(toy_test, [4, 10]), "With new points 2 higher, the test MSEs should be 4 and 10."

# %% tags=["demo"]
all_degrees = list(range(16))
train_mse, test_mse = map(list, error_curves(x_train, y_train, x_test, y_test, all_degrees))
plt.semilogy(all_degrees, train_mse, "o-", label="training set")
plt.semilogy(all_degrees, test_mse, "o-", label="test set")
plt.axhline(NOISE_SD**2, color="grey", linestyle=":", label="noise")
plt.gca().set(xlabel="degree", ylabel="MSE (log scale)", title="Training and test error part ways")
plt.legend()
plt.show()

# %% [markdown]
# The test error drops steeply at degree 3, the first that can bend both ways, and is lowest around degree 5,
# at about 0.11. Then it climbs, until degree 15 does worse than ignoring $x$ altogether. The training error
# gives no warning of this.
#
# We use the test set here to watch what happens, and not to choose a model. To choose a degree in earnest,
# use cross-validation: the lowest of sixteen test scores would flatter the degree that got it.
#
# ## 3. Bias², variance and noise
#
# The two ends of that curve are both bad, but for different reasons. To see them, we do what no real study
# can afford: repeat the whole experiment 500 times, with fresh noise, and fit each training set.

# %% tags=["demo"]
noise_rng = np.random.default_rng(2)
repeats = [(x_train, measure(x_train, noise_rng)) for _ in range(500)]
fits = {degree: np.array([predict(x, y, x_grid, degree) for x, y in repeats]) for degree in all_degrees}
fits[5].shape  # one row for each training set, one column for each point of x_grid


# %% tags=["demo"]
def draw_fits(panels):
    _, axes = plt.subplots(1, len(panels), figsize=(11, 3.5), sharey=True, layout="constrained")
    for ax, (title, predictions) in zip(axes, panels.items()):
        lines = ax.plot(x_grid, predictions[:30].T, "C0", alpha=0.25, linewidth=1)
        lines[0].set_label("30 of the fits")
        ax.plot(x_grid, predictions.mean(axis=0), "C1", linewidth=3, label="average fit")
        ax.plot(x_grid, true_curve(x_grid), "k--", label="true curve")
        ax.set(xlabel="x", ylabel="y", ylim=(-2.5, 2.5), title=title)
    axes[0].legend(loc="lower right")
    plt.show()


draw_fits({f"Degree {degree}": fits[degree] for degree in [1, 5, 15]})

# %% [markdown]
# The straight lines agree with one another, and are all wrong in the same way. That is *bias*. The curves
# of degree 15 are right on average, but each is wrong in its own way, most of all near the ends. That is
# *variance*. In practice we get just one of the blue curves, so both hurt.
#
# Write $\hat f(x)$ for one fit, and $\bar f(x)$ for the average fit over all training sets. At each $x$, the
# expected squared error on a new measurement splits exactly into three parts:
#
# $$\underbrace{\big(\bar f(x) - f(x)\big)^2}_{\text{bias}^2}
# + \underbrace{\text{mean of } \big(\hat f(x) - \bar f(x)\big)^2}_{\text{variance}}
# + \underbrace{\sigma^2}_{\text{noise}}$$

# %% [markdown]
# Write `decompose(predictions, truth, noise_sd)`. The array `predictions` has one row for each training set
# (one or more) and one column for each point. `truth` holds $f(x)$ at those points, and `noise_sd` is
# $\sigma$. Return three numbers: bias², variance and noise, each averaged over the points. The variance is a
# plain mean, as in the formula: divide by the number of training sets, and not by one less.


# %%
def decompose(predictions, truth, noise_sd):
    """Return (squared bias, variance, noise), each averaged over the points."""
    ### BEGIN SOLUTION
    average_fit = predictions.mean(axis=0)
    squared_bias = np.mean((average_fit - truth) ** 2)
    variance = np.mean((predictions - average_fit) ** 2)
    return squared_bias, variance, noise_sd**2
    ### END SOLUTION


# %% check="decompose"
toy_fits = np.array([[1.0, 0.0, 7.0], [3.0, 2.0, 9.0]])
toy_bias, toy_variance, toy_noise = decompose(toy_fits, np.array([0.0, 3.0, 6.0]), 0.5)
assert toy_fits[0, 2] == 7, "Your function changed the predictions. Work on a new array."
assert np.isclose(toy_bias, 4), "The average fit misses each point by 2, so bias² should be 4."
assert np.isclose(toy_variance, 1), "Each fit is 1 away from the average fit, so the variance should be 1."
assert np.isclose(toy_noise, 0.25), "Noise with a standard deviation of 0.5 should add 0.25."


# %% tags=["demo"]
def error_parts(predictions_by_setting):
    rows = {
        setting: tuple(decompose(predictions, true_curve(x_grid), NOISE_SD))
        for setting, predictions in predictions_by_setting.items()
    }
    parts = pd.DataFrame.from_dict(rows, orient="index", columns=["bias²", "variance", "noise"])
    return parts.assign(total=parts.sum(axis=1))


# %% tags=["demo"]
by_degree = error_parts(fits).rename_axis("degree")
by_degree.plot(style=["o-", "o-", ":", "k-"], ylabel="squared error", title="What the test error is made of")
plt.ylim(-0.02, 0.8)
plt.show()
by_degree.loc[[1, 3, 5, 7, 10, 15]].round(3)

# %% [markdown]
# Up to degree 2, the error is mostly bias². By degree 5 the bias has all but gone, so more freedom has
# nothing left to buy. The variance grows with every weight that we add: slowly at first, then off the chart
# as the number of weights nears the 20 points. The total is lowest at degree 5, where most of what remains is
# noise.
#
# The formula claims that the three parts add up to the error on new measurements. We can test that, by
# giving each of the 500 fits of degree 5 a fresh test set.

# %% tags=["demo"]
fresh_errors = [np.mean((measure(x_grid, noise_rng) - fit) ** 2) for fit in fits[5]]
print(f"measured test MSE:        {np.mean(fresh_errors):.3f}")
print(f"bias² + variance + noise: {by_degree.loc[5, 'total']:.3f}")

# %% [markdown]
# They agree, up to the chance that remains in a finite simulation.
#
# ## 4. Steadying a flexible model
#
# Lowering the degree is one way to cut variance. Another is to keep the degree and charge for large weights,
# since a polynomial needs huge weights of opposite signs to swing so wildly. *Ridge* regression minimises
#
# $$\sum_i \big(y_i - \hat f(x_i)\big)^2 + \alpha\,(w_1^2 + \dots + w_d^2).$$
#
# The constant $w_0$ is free of charge: adding 100 to every $y$ should simply lift the curve by 100.

# %% [markdown]
# Write `ridge_predictions(training_sets, x_new, degree, alpha)`. `training_sets` is a list of `(x, y)` pairs,
# which may differ in their `x` and in length. Fit a ridge polynomial to each pair, and return an array with
# one row for each pair, in order, that holds its predictions at `x_new`. `degree` is at least 1 and `alpha`
# is positive. Use the powers of `x` as they are, with no scaling. scikit-learn's `Ridge` minimises this very
# sum, and fits an unpenalised constant of its own.


# %%
def ridge_predictions(training_sets, x_new, degree, alpha):
    """Return the predictions at `x_new`, with one row for each training set."""
    ### BEGIN SOLUTION
    rows = []
    for x, y in training_sets:
        # Ridge centres the columns, so the column of ones gets weight 0 and does no harm.
        model = Ridge(alpha=alpha).fit(vandermonde(x, degree), y)
        rows.append(model.predict(vandermonde(x_new, degree)))
    return np.array(rows)
    ### END SOLUTION


# %% check="ridge_predictions"
toy_x = np.array([-1.0, 0.0, 1.0])
toy_sets = [(toy_x, 4 * toy_x), (toy_x, 4 * toy_x + 100)]
toy_rows = np.asarray(ridge_predictions(toy_sets, toy_x, 1, 2.0))
assert toy_rows.shape == (2, 3), "Two training sets and three new points should give 2 rows of 3."
assert np.allclose(toy_rows[0], [-2, 0, 2], atol=1e-3), "Here alpha = 2 should halve the slope of 4."
assert np.allclose(toy_rows[1] - toy_rows[0], 100), "Adding 100 to y should add 100 to every prediction."

# %% tags=["demo"]
alphas = [1e-8, 1e-6, 1e-4, 1e-3, 0.01, 0.1, 1, 10, 100]
ridge_fits = {alpha: np.asarray(ridge_predictions(repeats, x_grid, 15, alpha)) for alpha in alphas}
draw_fits({f"Degree 15, alpha = {alpha:g}": ridge_fits[alpha] for alpha in [1e-8, 0.01, 10]})

# %% tags=["demo"]
by_alpha = error_parts(ridge_fits).rename_axis("alpha")
by_alpha.plot(style=["o-", "o-", ":", "k-"], logx=True, ylabel="squared error", title="Ridge, at degree 15")
plt.show()
by_alpha.loc[[1e-8, 0.01, 10]].round(3).rename(index="{:g}".format)

# %% [markdown]
# The same trade appears, with the flexible models now on the left. Even the faintest penalty cuts the
# variance of degree 15 from 0.94 to 0.12. At `alpha = 0.01` we pay 0.009 in bias² to bring it down to 0.026,
# and the total of 0.125 is close to the 0.114 of the best degree. At `alpha = 10` the fits are steady, but
# too stiff to follow the curve.
#
# ### Two ways to charge for a weight
#
# Ridge charges for squared weights, an *L2* penalty. The *lasso* charges for absolute values, an *L1*
# penalty. The difference is easiest to see one weight at a time. Suppose that least squares would choose
# the weight $b$, and that moving away from it costs $(w - b)^2$. Then each penalty chooses the $w$ that
# minimises
#
# $$\text{L1: } (w - b)^2 + \alpha\,|w| \qquad\qquad \text{L2: } (w - b)^2 + \alpha\,w^2.$$

# %% [markdown]
# Write `shrink(weights, alpha)`. Each entry of the array `weights` is one value of $b$, of either sign or
# zero, and `alpha` is 0 or more. Return a pair of arrays: first the best $w$ for each entry under L1, then
# under L2.
#
# Work the two formulas out on paper, by setting the derivative to zero. For L1, take $w > 0$ and $w < 0$ in
# turn. If neither gives a solution with the sign you assumed, the minimum is at the corner, $w = 0$.


# %%
def shrink(weights, alpha):
    """Return (the weights under an L1 penalty, the weights under an L2 penalty)."""
    ### BEGIN SOLUTION
    l1 = np.sign(weights) * np.maximum(np.abs(weights) - alpha / 2, 0)
    l2 = weights / (1 + alpha)
    return l1, l2
    ### END SOLUTION


# %% check="shrink"
toy_b = np.array([3.0, -2.0, 0.2])
toy_l1, toy_l2 = map(np.asarray, shrink(toy_b, 1.5))
assert list(toy_b) == [3, -2, 0.2], "Your function changed the weights. Work on a new array."
for toy_name, toy_w, toy_penalty in [("L1", toy_l1, np.abs), ("L2", toy_l2, np.square)]:
    toy_costs = [(w - toy_b) ** 2 + 1.5 * toy_penalty(w) for w in (toy_w, toy_w - 0.01, toy_w + 0.01)]
    assert np.all(np.argmin(toy_costs, axis=0) == 0), (
        f"A nearby value costs less than your {toy_name} weight."
    )

# %% tags=["demo"]
unpenalised = np.linspace(-2, 2, 201)
under_l1, under_l2 = shrink(unpenalised.copy(), 1.0)
plt.plot(unpenalised, unpenalised, ":", color="grey", label="no penalty")
plt.plot(unpenalised, under_l1, label="L1")
plt.plot(unpenalised, under_l2, label="L2")
plt.gca().set(xlabel="least-squares weight b", ylabel="penalised weight w", title="Two penalties, alpha = 1")
plt.legend()
plt.show()

# %% [markdown]
# L2 scales every weight down, so none becomes zero. L1 has a flat stretch: it sets small weights to exactly
# zero, and is gentler on large ones. Our powers of $x$ are correlated, so their weights cannot be treated
# one at a time. Does the contrast survive? (`Lasso` scales its error differently from `Ridge`, so their
# alphas are not comparable.)

# %% tags=["demo"]
powers = np.asarray(vandermonde(x_train, 15))[:, 1:]
lasso = Lasso(alpha=0.002, max_iter=100_000).fit(powers, y_train)
ridge = Ridge(alpha=0.01).fit(powers, y_train)
penalised = pd.DataFrame({"L1 (lasso)": lasso.coef_, "L2 (ridge)": ridge.coef_}, index=range(1, 16))
penalised.plot.bar(xlabel="power of x", ylabel="weight", rot=0, title="Two fits of degree 15")
plt.show()

# %% tags=["demo"]
for name, model in [("lasso", lasso), ("ridge", ridge)]:
    mse = np.mean((y_test - model.predict(np.asarray(vandermonde(x_test, 15))[:, 1:])) ** 2)
    print(f"{name}: {np.count_nonzero(model.coef_):2} weights are not zero, test MSE {mse:.3f}")
print(f"largest weight with no penalty: {np.abs(fit_polynomial(x_train, y_train, 15)).max():,.0f}")

# %% [markdown]
# It does. The lasso keeps fewer than half of the 15 powers, while ridge gives some weight to every one. Both
# bring the weights down from thousands to single figures, and they predict about equally well. Prefer L1 when
# you want a short list of features, but do not read that list as the truth: our curve is no polynomial at
# all.
#
# ## 5. More weights than data points
#
# So far, more freedom has meant more variance. Yet large neural networks have more weights than training
# examples, and can predict well. What happens if we keep going?
#
# We switch to a problem with 10 inputs and 40 training rows, and to a simple network. Each of its features
# projects the inputs on a random direction and replaces negative results with zero (a *ReLU*). The
# directions stay fixed, so fitting is still linear regression, and we can have as many features as we like.


# %% tags=["demo"]
def relu_features(inputs, directions):
    # The division changes no prediction. It makes weights comparable between narrow and wide models.
    return np.maximum(inputs @ directions, 0) / np.sqrt(directions.shape[1])


def draw_problem(rng):
    slopes = rng.normal(size=10)
    inputs = rng.normal(size=(540, 10))
    targets = inputs @ slopes / np.linalg.norm(slopes) + rng.normal(scale=NOISE_SD, size=540)
    return inputs[:40], targets[:40], inputs[40:], targets[40:]


# %% [markdown]
# With more features than rows, endlessly many sets of weights fit the training data exactly, so we need a
# rule for choosing one. We take the one with the smallest *norm*, $\sqrt{\sum_j w_j^2}$.
#
# Write `min_norm_weights(features, y)`. `features` is a matrix of any shape, and may repeat rows or columns.
# Return one weight for each column, with no constant added. Among all the weights that give
# `features @ weights` the least squared error on `y`, return those with the smallest norm. Read what the
# documentation of `np.linalg.lstsq` or `np.linalg.pinv` says about this case.


# %%
def min_norm_weights(features, y):
    """Return the least-squares weights that have the smallest norm."""
    ### BEGIN SOLUTION
    return np.linalg.lstsq(features, y, rcond=None)[0]
    ### END SOLUTION


# %% check="min_norm_weights"
toy_features = np.array([[1.0, 1.0, 0.0], [0.0, 0.0, 2.0]])
toy_weights = np.asarray(min_norm_weights(toy_features, np.array([6.0, 2.0])))
assert toy_weights.shape == (3,), "Three columns should give a flat array of three weights."
assert np.allclose(toy_features @ toy_weights, [6, 2]), "These two rows can be fitted exactly."
assert np.isclose(toy_weights[0], toy_weights[1]), "The smallest norm shares a weight between equal columns."

# %% [markdown]
# We try widths from 2 to 1,000 features on 20 problems. A single unlucky fit can be wrong by a huge amount,
# so we plot the median.

# %% tags=["demo"]
problem_rng = np.random.default_rng(3)
records = []
for _ in range(20):
    inputs, targets, new_inputs, new_targets = draw_problem(problem_rng)
    for width in [2, 5, 10, 15, 20, 25, 30, 35, 38, 40, 42, 45, 50, 60, 100, 200, 400, 1000]:
        directions = problem_rng.normal(size=(10, width))
        weights = np.asarray(min_norm_weights(relu_features(inputs, directions), targets))
        train = np.mean((targets - relu_features(inputs, directions) @ weights) ** 2)
        test = np.mean((new_targets - relu_features(new_inputs, directions) @ weights) ** 2)
        records.append({"features": width, "train": train, "test": test, "norm": np.linalg.norm(weights)})
descent = pd.DataFrame(records).groupby("features").median()

# %% tags=["demo"]
fig, axes = plt.subplots(1, 3, figsize=(11, 3.5), layout="constrained")
descent["train"].plot(ax=axes[0], marker=".", logx=True, ylabel="training MSE")
descent["test"].plot(ax=axes[1], marker=".", loglog=True, ylabel="test MSE (log scale)")
descent["norm"].plot(ax=axes[2], marker=".", loglog=True, ylabel="norm of the weights (log scale)")
for ax in axes:
    ax.axvline(40, color="grey", linestyle=":", label="40 training rows")
axes[0].legend()
plt.show()
descent.loc[[2, 20, 40, 100, 1000]].round(2)

# %% [markdown]
# Up to 40 features, the test error traces the familiar U. At 40, the training error reaches zero and the test
# error is about 30 times what it was at 20. Then it falls **again**, and with 1,000 features it is lower than
# for any small model. This is *double descent*. It is no promise that bigger is always better, but it shows
# that an exact fit need not be a bad one.

# %% [markdown] written="explaining_double_descent"
# The models with 40 and with 1,000 features both fit the training data exactly. Use the plots to explain why
# one predicts so badly and the other so well, and name the part of the error that is responsible. Then
# predict what a moderate ridge penalty would do to the peak, and why. Four to six sentences are enough.
#
# ### BEGIN SOLUTION
# With 40 features for 40 rows there is just one exact fit. The square matrix is usually badly conditioned,
# so matching the noise takes very large weights, as the peak in the norm shows. Other noise would give a
# very different model: the error is mostly variance. With 1,000 features there are many exact fits, and
# choosing the smallest norm keeps the weights small, which steadies the model much as a
# penalty does. A ridge penalty would lower or remove the peak, since it gives up the exact fit to keep the
# weights small, accepting a little bias for much less variance.
# ### END SOLUTION
# ### BEGIN RUBRIC
# - 1: Says that at 40 features the one exact fit needs large weights, and names variance.
# - 1: Says that at 1,000 there are many exact fits, and that choosing the smallest norm steadies the model.
# - 1: Predicts that ridge lowers the peak, because it keeps the weights small.
# ### END RUBRIC

# %% [markdown]
# ## What we found
#
# A closer fit predicts worse when what it gains in bias is less than what it pays in variance.
#
# - Test error is bias² + variance + noise. A choice of model can move the first two, but never the third.
# - Rescale $x$ before taking its powers, so that rounding errors do not add to your troubles.
# - Fewer features and a penalty are two ways to cut variance. An L1 penalty also drops features.
# - The number of weights alone does not tell you whether a model will overfit. Unseen data does.
#
# **To explore:** raise the 20 training points to 200 and run the notebook again. Which part of the error
# shrinks, and what happens to the best degree?
