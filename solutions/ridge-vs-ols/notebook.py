# %% [markdown]
# # When does ridge beat least squares?
#
# A clinic wants to predict how far a patient's diabetes will progress in a year. It has records of 150
# patients, and more candidate measurements than so few patients can support. Ordinary least squares (OLS)
# gives the closest possible fit to those records. Ridge regression gives a worse fit on purpose. **Which
# predicts new patients better, and when does the choice stop mattering?**
#
# You will write ridge yourself, tune it without fooling yourself, and then vary the number of columns,
# the number of patients and the target, to see where its advantage comes from. Allow two to three hours.
#
# The data are from Efron, Hastie, Johnstone and Tibshirani (2004), and ship with scikit-learn.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Lasso, LassoCV, LinearRegression, Ridge, RidgeCV
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, KFold, ShuffleSplit, cross_val_score, validation_curve
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

# %% [markdown]
# ## 1. Too many columns, too few patients
#
# Each of 442 patients has ten measurements: age, sex, body mass index (`bmi`), blood pressure (`bp`) and
# six blood tests (`s1` to `s6`). They come centred and rescaled. The target is a progression score from
# 25 to 346, where higher is worse.
#
# Effects may curve or depend on each other, so we add every square and every product of two measurements.
# `sex` has two values, so its square says nothing new and we drop it.

# %%
diabetes = load_diabetes()
expand = PolynomialFeatures(degree=2, include_bias=False).fit(diabetes.data)
quadratic = pd.DataFrame(
    expand.transform(diabetes.data), columns=expand.get_feature_names_out(diabetes.feature_names)
).drop(columns="sex^2")
quadratic.shape

# %% [markdown]
# That makes 64 columns, with the ten original ones first. Our clinic has the first 150 patients. The other
# 292 play its future patients, and we leave them alone until section 6.

# %%
X_all, y_all = quadratic.to_numpy(), diabetes.target
X, y = X_all[:150], y_all[:150]
X_future, y_future = X_all[150:], y_all[150:]
folds = list(KFold(5, shuffle=True, random_state=0).split(X))

# %% [markdown]
# We score with $R^2$. It is 1 for perfect predictions, and 0 for giving every patient the mean of the rows
# being scored. That makes 0 the baseline to beat.

# %% tags=["demo"]
ols_r2 = cross_val_score(LinearRegression(), X, y, cv=folds).mean()
print(f"OLS on the patients it was fitted to: R² = {LinearRegression().fit(X, y).score(X, y):.2f}")
print(f"OLS on held-out patients:             R² = {ols_r2:.2f}")

# %% [markdown]
# OLS seems to explain over 70% of the variation, yet on patients it has not seen it is far *worse than
# the baseline*. Each fold estimates 65 numbers from 120 patients, and many columns nearly repeat each
# other. OLS uses their tiny differences to fit noise, with huge coefficients that cancel only on the
# training rows.
#
# ## 2. Ridge in closed form
#
# Ridge makes large coefficients costly. It chooses the intercept $b$ and the coefficients $w$ to minimise
#
# $$\sum_i (y_i - b - x_i \cdot w)^2 + \alpha \sum_j w_j^2 .$$
#
# The intercept is not in the penalty: adding 100 to every score should add 100 to every prediction, and
# change nothing else. If $X_c$ and $y_c$ are the data with their means subtracted, the minimum is where
#
# $$(X_c^\top X_c + \alpha I)\, w = X_c^\top y_c ,$$
#
# and $b$ is whatever makes the prediction for the average row equal to the average target.
#
# Write `ridge_fit(X, y, alpha)` with NumPy. `X` is a 2-D float array and `y` a 1-D one, as in every
# question that does not say otherwise.
#
# - Return the pair `(intercept, coefficients)`: a number, and a 1-D array with one entry per column.
# - Do not assume that the columns are centred, do not rescale them, and leave `X` and `y` unchanged.
# - With `alpha` above 0 it must work when there are more columns than rows. We use `alpha=0` only where
#   OLS has a single solution.


# %%
def ridge_fit(X, y, alpha):
    """Return (intercept, coefficients) of ridge regression, with the intercept unpenalised."""
    ### BEGIN SOLUTION
    means = X.mean(axis=0)
    centred = X - means
    # The centred columns sum to zero, so centring y as well would change nothing.
    coefficients = np.linalg.solve(centred.T @ centred + alpha * np.eye(len(means)), centred.T @ y)
    return y.mean() - means @ coefficients, coefficients
    ### END SOLUTION


# %% check="ridge_fit"
toy_X, toy_y = np.array([[1.0], [2.0], [3.0]]), np.array([12.0, 14.0, 16.0])
toy_b, toy_w = ridge_fit(toy_X, toy_y, 0)
assert toy_X[0, 0] == 1 and toy_y[0] == 12, "Leave X and y unchanged."
assert np.shape(toy_w) == (1,), "Return the intercept first, then one coefficient per column."
assert np.allclose([toy_b, toy_w[0]], [10, 2]), "With alpha=0, the line y = 10 + 2x should be found exactly."
toy_b, toy_w = ridge_fit(np.hstack([toy_X, toy_X**2]), toy_y, 1e9)
assert np.abs(toy_w).max() < 0.01, "A huge alpha should shrink every coefficient to almost 0."
assert abs(toy_b - 14) < 0.01, "A huge alpha should leave the intercept at the mean of y."

# %% tags=["demo"]
for alpha in [0, 0.001, 0.1, 10]:
    intercept, coefficients = ridge_fit(X, y, alpha)
    largest = np.abs(coefficients).max()
    print(f"alpha {alpha:<6} intercept {intercept:6.1f}   largest |coefficient| {largest:7.0f}")

# %% [markdown]
# Even a tiny penalty cuts the largest coefficient down by orders of magnitude. The intercept is not pulled
# towards 0: it settles near the mean score, about 150. From here on we use scikit-learn's `Ridge`, which
# solves the same equation.
#
# ## 3. The penalty depends on the units
#
# Express a column in units a thousand times larger, and its coefficient must grow a thousandfold to have
# the same effect. OLS does not mind. Ridge charges a million times more for it.

# %% tags=["demo"]
other_units = X.copy()
other_units[:, [2, 8]] /= 1000  # bmi and s5
for name, model in {"OLS": LinearRegression(), "ridge": Ridge(alpha=0.1)}.items():
    before = cross_val_score(model, X[:, :10], y, cv=folds).mean()
    after = cross_val_score(model, other_units[:, :10], y, cv=folds).mean()
    print(f"{name:5} on ten columns: R² = {before:.2f}, and {after:.2f} after a change of units")

# %% [markdown]
# The information is the same, but ridge has stopped using two of the best columns. The cure is to
# *standardise*: give each column mean 0 and standard deviation 1, as `StandardScaler` does.
#
# Those means and deviations are learnt from data, so they are part of the model, and must come from the
# training rows alone. `make_pipeline(step, model)` joins a step and a model into one estimator, so that
# cross-validation refits both in every fold.
#
# Write `ridge_r2(X, y, alpha, folds)`.
#
# - `folds` is a list of `(train, test)` pairs of integer arrays of row positions. Here and in later
#   questions, **the folds need not use every row**. scikit-learn accepts such a list as `cv=`.
# - In each fold, fit a `StandardScaler` and then `Ridge(alpha)` on the training rows, and take $R^2$ on
#   the test rows. We will call this model *standardised ridge*.
# - Return the mean of those scores.


# %%
def ridge_r2(X, y, alpha, folds):
    """Return the mean test R² of standardised ridge over the folds."""
    ### BEGIN SOLUTION
    return cross_val_score(make_pipeline(StandardScaler(), Ridge(alpha)), X, y, cv=folds).mean()
    ### END SOLUTION


# %% check="ridge_r2"
toy_X = np.arange(10.0).reshape(-1, 1)
toy_y = 3 * toy_X[:, 0]
toy_folds = [(np.array([0, 2, 4, 6]), np.array([1, 3, 5]))]  # rows 7 to 9 are not used
toy_r2 = ridge_r2(toy_X.copy(), toy_y, 2, toy_folds)
assert np.ndim(toy_r2) == 0 and 0.5 < toy_r2 < 1, "Expected one number: a good but imperfect R²."
assert np.isclose(ridge_r2(toy_X * 1000, toy_y, 2, toy_folds), toy_r2), "The units should not matter."
toy_X[9] = 500
assert np.isclose(ridge_r2(toy_X, toy_y, 2, toy_folds), toy_r2), "A row in no fold changed the score."

# %% tags=["demo"]
print(f"OLS on 64 columns:                 R² = {ols_r2:.2f}")
print(f"standardised ridge, alpha 30:      R² = {ridge_r2(X, y, 30, folds):.2f}")
print(f"the same after a change of units:  R² = {ridge_r2(other_units, y, 30, folds):.2f}")

# %% [markdown]
# The 64 columns that ruined OLS now give a useful model, whatever their units.
#
# ## 4. What the penalty does to the coefficients
#
# The *lasso* penalises $\sum_j |w_j|$ where ridge penalises $\sum_j w_j^2$. A *coefficient path* shows
# the difference: fit once for each alpha, and follow each coefficient. Nothing is being scored here, so
# every row can be used.
#
# Write `coefficient_path(model, X, y, alphas)`.
#
# - `model` is a scikit-learn linear model with an `alpha` setting. Keep its other settings.
#   `clone(model)` makes an unfitted copy, and `set_params` changes a setting.
# - Standardise `X` with `StandardScaler`, and leave `y` as it is.
# - Return a 2-D array of coefficients, without the intercept: one row per alpha, in the order given, and
#   one column per column of `X`.


# %%
def coefficient_path(model, X, y, alphas):
    """Return the coefficients on standardised columns, one row per alpha."""
    ### BEGIN SOLUTION
    standardised = StandardScaler().fit_transform(X)
    return np.array([clone(model).set_params(alpha=alpha).fit(standardised, y).coef_ for alpha in alphas])
    ### END SOLUTION


# %% check="coefficient_path"
toy_X = np.array([[1.0, 50.0], [2.0, 10.0], [3.0, 40.0], [4.0, 20.0]])
toy_y = np.array([1.0, 2.0, 4.0, 5.0])
toy_path = np.asarray(coefficient_path(Lasso(), toy_X, toy_y, [0.01, 100, 0.1]))
assert toy_path.shape == (3, 2), "Three alphas and two columns should give 3 rows of 2 coefficients."
assert toy_path[0].any(), "With a small alpha, some coefficient should differ from 0."
assert not toy_path[1].any(), "The second alpha is huge, so the lasso's second row should be all 0."
toy_rescaled = coefficient_path(Lasso(), toy_X * 1000, toy_y, [0.01, 100, 0.1])
assert np.allclose(toy_rescaled, toy_path, atol=1e-3), "The units of X should not matter."

# %% [markdown]
# Sixty-four lines would be unreadable, so we draw the ten original columns. `s1` is total cholesterol and
# `s2` is LDL cholesterol, its largest part: their correlation is about 0.9.

# %% tags=["demo"]
fig, axes = plt.subplots(1, 2, figsize=(11, 4), sharey=True, layout="constrained")
paths = {
    "Ridge": (Ridge(), np.logspace(-2, 4, 60)),
    "Lasso": (Lasso(max_iter=50_000), np.logspace(-3, 2, 60)),
}
for ax, (name, (model, strengths)) in zip(axes, paths.items()):
    ax.semilogx(strengths, coefficient_path(model, X[:, :10], y, strengths), label=diabetes.feature_names)
    ax.set(title=name, xlabel="alpha (stronger penalty →)")
axes[0].set_ylabel("change in score per standard deviation")
axes[1].legend(loc="center left", bbox_to_anchor=(1, 0.5))
plt.show()

# %% [markdown]
# At the left edge both models are OLS, so they start from the same coefficients. Their alphas are not
# comparable, because scikit-learn's lasso divides its squared error by twice the number of rows.

# %% [markdown] written="reading_the_paths"
# Use the two plots to answer in four or five sentences. How do the paths differ as alpha grows, and which
# model would you choose if every measurement cost money? A colleague notices that the lasso drops `s1`
# early, and concludes that total cholesterol is unrelated to the disease. Does that follow?
#
# ### BEGIN SOLUTION
# Ridge shrinks the coefficients smoothly towards zero but keeps all ten, while the lasso sets them to
# exactly zero one after another, until only `bmi` and `s5` are left, and then none. If measurements cost
# money I would use the lasso, because a column with a zero coefficient need not be measured. The
# colleague's conclusion does not follow. `s1` and `s2` carry nearly the same information, so once one is
# in the model the other adds little, and another sample could keep the other one. A zero means "not
# needed beside these columns, at this penalty", and not "unrelated".
# ### END SOLUTION
# ### BEGIN RUBRIC
# - 1: Says that ridge shrinks coefficients without removing them, while the lasso makes them exactly zero.
# - 1: Chooses the lasso, because the columns that it drops need not be measured.
# - 1: Rejects the conclusion, because correlated columns such as s1 and s2 can stand in for each other.
# ### END RUBRIC

# %% [markdown]
# ## 5. How much penalty?
#
# A *validation curve* plots the score against a setting, on training rows and on held-out rows.
#
# Write `ridge_curve(X, y, alphas, folds)` for standardised ridge. Return the pair `(train_r2, test_r2)`.
# Each is a 1-D sequence with one number per alpha, in the order given: the mean over the folds of $R^2$ on
# the fold's training rows, and on its test rows. Write a loop, or look up `validation_curve`: in a
# pipeline made by `make_pipeline`, ridge's alpha is called `"ridge__alpha"`.


# %%
def ridge_curve(X, y, alphas, folds):
    """Return the mean training R² and the mean test R² of standardised ridge, for each alpha."""
    ### BEGIN SOLUTION
    model = make_pipeline(StandardScaler(), Ridge())
    train, test = validation_curve(model, X, y, param_name="ridge__alpha", param_range=alphas, cv=folds)
    return train.mean(axis=1), test.mean(axis=1)
    ### END SOLUTION


# %% check="ridge_curve"
toy_train, toy_test = (np.asarray(toy_r2) for toy_r2 in ridge_curve(X, y, [0.01, 10, 1000], folds))
assert toy_train.shape == toy_test.shape == (3,), "Each sequence should have one number per alpha."
assert toy_train[0] > toy_test[0], "Return the training scores first, then the test scores."
assert toy_train[0] > toy_train[1] > toy_train[2], "More penalty should always fit the training rows worse."

# %% tags=["demo"]
alphas = np.logspace(-3, 4, 22)
train_r2, test_r2 = ridge_curve(X, y, alphas, folds)
lasso_alphas = np.logspace(-1, 2, 13)
lassos = [make_pipeline(StandardScaler(), Lasso(alpha, max_iter=50_000)) for alpha in lasso_alphas]
lasso_r2 = [cross_val_score(lasso, X, y, cv=folds).mean() for lasso in lassos]

# %% tags=["demo"]
fig, ax = plt.subplots(figsize=(8, 4.5))
ax.semilogx(alphas, train_r2, ":", color="C0", label="ridge, training rows")
ax.semilogx(alphas, test_r2, "o-", color="C0", label="ridge, held-out rows")
ax.semilogx(lasso_alphas, lasso_r2, "s-", color="C1", label="lasso, held-out rows")
ax.axhline(ols_r2, color="black", linestyle="--", label="OLS, held-out rows")
ax.set(xlabel="alpha (stronger penalty →)", ylabel="R²", title="150 patients, 64 columns")
ax.legend(loc="lower right", bbox_to_anchor=(1, 0.1))
plt.show()

# %% [markdown]
# Read the ridge curves from left to right. With little penalty the model **overfits**: its training score
# is high, and its held-out score falls towards the OLS line. With too much it **underfits**, and both
# scores sink to about 0. The best alpha is in between, at about 50, and the peak is broad: being out by a
# factor of two costs little. The lasso has a peak of its own, slightly higher.
#
# The training curve only ever falls. Asked to choose alpha, it would always answer "as small as possible".
#
# ## 6. Tuning honestly
#
# The height of that peak is not a fair estimate, since we picked it for being the highest of 22 noisy
# numbers. Rows that help to choose a setting cannot also judge the choice. So choose with the folds, and
# then take one look at patients who played no part.
#
# Write `tune_and_test(X, y, X_test, y_test, alphas, folds)` for standardised ridge.
#
# 1. Choose the alpha with the **lowest mean squared error** on the folds' test rows, averaged over the
#    folds. `folds` refers to rows of `X`. In a tie, take any.
# 2. Refit with that alpha on all of `X` and `y`.
# 3. Return the pair `(alpha, r2)`, where `r2` is that model's $R^2$ on `X_test` and `y_test`.
#
# `GridSearchCV` can do much of this. scikit-learn's scores are always "higher is better", so it offers
# the error with a minus sign, as `scoring="neg_mean_squared_error"`.


# %%
def tune_and_test(X, y, X_test, y_test, alphas, folds):
    """Return the alpha that cross-validation chooses, and the refitted model's R² on the test set."""
    ### BEGIN SOLUTION
    model = make_pipeline(StandardScaler(), Ridge())
    search = GridSearchCV(model, {"ridge__alpha": alphas}, scoring="neg_mean_squared_error", cv=folds)
    search.fit(X, y)
    return search.best_params_["ridge__alpha"], search.best_estimator_.score(X_test, y_test)
    ### END SOLUTION


# %% check="tune_and_test"
toy_X = np.arange(12.0).reshape(-1, 1)
toy_y = 2 * toy_X[:, 0]
toy_folds = list(KFold(3).split(toy_X))
toy_alpha, toy_r2 = tune_and_test(toy_X, toy_y, toy_X + 0.5, toy_y + 1, [100, 0.001, 10], toy_folds)
assert np.isclose(toy_alpha, 0.001), "On a line with no noise, the smallest alpha should win."
assert 0.99 < toy_r2 <= 1, "The test rows lie on the same line, so their R² should be almost 1."
toy_alpha, toy_r2 = tune_and_test(toy_X, toy_y, toy_X + 0.5, -toy_y, [100, 0.001, 10], toy_folds)
assert np.isclose(toy_alpha, 0.001), "A different test set should not change the chosen alpha."

# %% tags=["demo"]
chosen_alpha, future_r2 = tune_and_test(X, y, X_future, y_future, alphas, folds)
print(f"ridge, alpha {chosen_alpha:.0f}: R² = {future_r2:.2f} on the 292 future patients")
print(f"OLS:             R² = {LinearRegression().fit(X, y).score(X_future, y_future):.2f}")

# %% [markdown]
# On patients who had no say in anything, ridge explains over 40% of the variation, and OLS still loses to
# the baseline. Ridge even scores above its cross-validated peak. Picking a peak is optimistic *on average*,
# but here other things weigh more: the final model learnt from 150 patients rather than 120, and any score
# from so few patients is noisy.
#
# ## 7. More columns, or fewer
#
# Was adding 54 columns a good idea at all? Give each model only the first few columns, then more and
# more. `RidgeCV` tunes alpha within whatever rows it is fitted to, so each fold chooses its own alpha and
# its test rows stay out of the choice.

# %% tags=["demo"]
widths = [1, 2, 3, 5, 10, 20, 30, 40, 50, 64]
tuned_ridge = make_pipeline(StandardScaler(), RidgeCV(alphas))
fig, ax = plt.subplots(figsize=(8, 4))
for name, model, colour in [("OLS", LinearRegression(), "black"), ("tuned ridge", tuned_ridge, "C0")]:
    scores = [cross_val_score(model, X[:, :width], y, cv=folds).mean() for width in widths]
    ax.plot(widths, scores, "o-", color=colour, label=name)
ax.axvline(10, color="grey", linestyle=":", label="the ten original columns")
ax.set(xlabel="number of columns", ylabel="held-out R²", title="150 patients")
ax.legend()
plt.show()

# %% [markdown] written="more_or_fewer_columns"
# In four or five sentences: why does the OLS curve first rise and then fall, although a new column can
# never make its fit to the training rows worse? Why does ridge behave differently on the right? Which
# columns would you advise this clinic to use?
#
# ### BEGIN SOLUTION
# The first columns bring real information, which outweighs the cost of estimating a few more
# coefficients. The squares and products bring little, but each is one more coefficient to estimate from
# 120 patients, so OLS fits more and more noise and its predictions vary wildly on new rows. Ridge shrinks
# the poorly determined coefficients, accepting a little bias for much less variance, so it declines only
# slowly. Even so, it does no better with 64 columns than with ten. I would use the ten original columns,
# where OLS and ridge are about equal.
# ### END SOLUTION
# ### BEGIN RUBRIC
# - 1: Explains the rise by added information, and the fall by fitting noise (variance) with too few rows.
# - 1: Says that the penalty limits that variance by shrinking the coefficients.
# - 1: Advises about the ten original columns, since the extra ones help neither model in the plot.
# ### END RUBRIC

# %% [markdown]
# ## 8. Lasso to select, then ridge
#
# In a new problem, nobody has put the useful columns first. The lasso can look for them, but a penalty
# strong enough to drop most columns also shrinks the survivors hard. A common remedy splits the work:
# the lasso chooses the columns, and ridge estimates their coefficients. Choosing columns is learning from
# the target, so it belongs inside each fold.
#
# Write `lasso_ridge_r2(X, y, lasso_alpha, ridge_alpha, folds)`. In each fold, using its training rows:
#
# 1. standardise the columns with `StandardScaler`;
# 2. fit `Lasso(lasso_alpha)`, and keep the columns whose coefficient is not 0;
# 3. fit `Ridge(ridge_alpha)` on the standardised columns that you kept. **If none is kept**, predict the
#    mean of the training targets.
#
# Return the mean over the folds of $R^2$ on the test rows. `r2_score(true, predicted)` may help.


# %%
def lasso_ridge_r2(X, y, lasso_alpha, ridge_alpha, folds):
    """Return the mean test R² of ridge on the columns that the lasso keeps in each fold."""
    ### BEGIN SOLUTION
    scores = []
    for train, test in folds:
        scaled = StandardScaler().fit(X[train]).transform(X)
        kept = scaled[:, Lasso(lasso_alpha).fit(scaled[train], y[train]).coef_ != 0]
        if kept.size:
            predicted = Ridge(ridge_alpha).fit(kept[train], y[train]).predict(kept[test])
        else:
            predicted = np.full(len(test), y[train].mean())
        scores.append(r2_score(y[test], predicted))
    return np.mean(scores)
    ### END SOLUTION


# %% check="lasso_ridge_r2"
toy_X = np.random.default_rng(0).normal(size=(30, 4))
toy_y = -5 * toy_X[:, 1]
toy_folds = list(KFold(3).split(toy_X))
toy_r2 = lasso_ridge_r2(toy_X, toy_y, 2, 0.001, toy_folds)
assert 0.999 < toy_r2 <= 1, "One column gives y exactly, with a negative slope. Ridge should recover it."
toy_r2 = lasso_ridge_r2(toy_X, toy_y, 1000, 0.001, toy_folds)
assert -2 < toy_r2 < 0, "With no column kept, the training mean should score a little below 0."
toy_folds = [(np.arange(10), np.arange(10, 20))]  # rows 20 to 29 are not used
toy_r2 = lasso_ridge_r2(toy_X, toy_y, 1, 1, toy_folds)
toy_X[20:], toy_y[20:] = 100, 0
assert np.isclose(lasso_ridge_r2(toy_X, toy_y, 1, 1, toy_folds), toy_r2), "Rows in no fold changed the score."

# %% tags=["demo"]
rows = {}
for alpha in [1, 3, 10, 20, 30]:
    lasso = make_pipeline(StandardScaler(), Lasso(alpha))
    rows[alpha] = {
        "columns kept (all 150 rows)": np.count_nonzero(lasso.fit(X, y)[-1].coef_),
        "R², lasso alone": cross_val_score(lasso, X, y, cv=folds).mean(),
        "R², then ridge": lasso_ridge_r2(X, y, alpha, 10, folds),
    }
pd.DataFrame.from_dict(rows, orient="index").rename_axis("lasso alpha").round(2)

# %% [markdown]
# With a strong lasso penalty the refit pays: at alpha 30, it doubles the $R^2$ from just two columns. With
# a weak one there is little shrinkage to undo, and the refit does slightly worse. No row beats the lasso
# alone at its best alpha, so the gain here is a *small* model that is nearly as good.
#
# ## 9. More patients
#
# So far the number of patients was fixed. The future patients have done their job, so we can now pool all
# 442 and ask what a larger study would have bought.
#
# Write `r2_by_size(X, y, sizes, alpha, folds)`.
#
# - `sizes` is an increasing list of whole numbers. Each exceeds the number of columns, and none exceeds
#   the length of a fold's `train`.
# - For each size, train on the rows named by the **first `size` entries of each fold's `train`**, and
#   score on all of that fold's test rows.
# - Return the pair `(ols, ridge)`. Each is a 1-D sequence with one mean test $R^2$ per size: for
#   `LinearRegression`, and for standardised ridge with this `alpha`. Your `ridge_r2` can help.


# %%
def r2_by_size(X, y, sizes, alpha, folds):
    """Return the mean test R² of OLS and of standardised ridge, for each training size."""
    ### BEGIN SOLUTION
    ols, ridge = [], []
    for size in sizes:
        smaller = [(train[:size], test) for train, test in folds]
        ols.append(cross_val_score(LinearRegression(), X, y, cv=smaller).mean())
        ridge.append(ridge_r2(X, y, alpha, smaller))
    return ols, ridge
    ### END SOLUTION


# %% check="r2_by_size"
toy_X = np.arange(12.0).reshape(-1, 1)
toy_y = 2 * toy_X[:, 0]
toy_y[0] = 100  # an outlier, and the last entry of train
toy_folds = [(np.array([11, 1, 9, 3, 7, 5, 0]), np.array([2, 6, 10]))]
toy_ols, toy_ridge = (np.asarray(toy_r2) for toy_r2 in r2_by_size(toy_X, toy_y, [3, 6, 7], 1, toy_folds))
assert toy_ols.shape == toy_ridge.shape == (3,), "Each sequence should have one number per size."
assert np.allclose(toy_ols[:2], 1), "OLS comes first, and should be perfect until the outlier joins."
assert toy_ols[2] < 0.9, "At size 7 the outlier is among the training rows, and should do harm."

# %% tags=["demo"]
sizes = [120, 150, 200, 250, 300, 350]
splits = list(ShuffleSplit(20, train_size=350, random_state=0).split(X_all))
ols_by_size, ridge_by_size = r2_by_size(X_all, y_all, sizes, 50, splits)
fig, ax = plt.subplots(figsize=(8, 4))
ax.plot(sizes, ols_by_size, "o-", color="black", label="OLS")
ax.plot(sizes, ridge_by_size, "o-", color="C0", label="ridge, alpha 50")
ax.set(xlabel="training patients", ylabel="held-out R²", title="64 columns, mean of 20 random splits")
ax.legend()
plt.show()

# %% [markdown]
# The gap closes from below: ridge improves a little, and OLS a great deal. More rows pin the coefficients
# down, which is the job that the penalty was doing. Here are all three models at both sizes, with the
# penalties tuned inside each fold.

# %% tags=["demo"]
tuned_lasso = make_pipeline(StandardScaler(), LassoCV(alphas=np.logspace(0, 1.5, 10), max_iter=50_000))
models = {"OLS": LinearRegression(), "tuned ridge": tuned_ridge, "tuned lasso": tuned_lasso}
five_folds = KFold(5, shuffle=True, random_state=0)
summary = {
    name: [cross_val_score(model, X_all[:n], y_all[:n], cv=five_folds).mean() for n in (150, 442)]
    for name, model in models.items()
}
pd.DataFrame(summary, index=["R², 150 patients", "R², 442 patients"]).round(2)

# %% [markdown]
# With 150 patients, the penalty separates a useful model from a useless one. With 442, it is worth less
# than 0.1 in $R^2$.
#
# ## 10. Patients from several sites
#
# Larger studies pool several clinics, or *sites*, and sites seldom score alike. The diabetes data name no
# site, so we **simulate** four. Each serves a different age group, and adds its own offset to the score.

# %% tags=["demo"]
site = pd.Series(pd.qcut(quadratic["age"], 4, labels=["A", "B", "C", "D"]), dtype=object)
recorded = y_all + site.map({"A": -90, "B": -30, "C": 30, "D": 90})
recorded.groupby(site).mean().round().rename_axis("site").to_frame("mean recorded score")

# %% [markdown]
# A model can now earn $R^2$ by working out a patient's site, which says nothing about the disease. To ask
# "who does worse *than others at the same site*?", subtract each site's mean from the target. Those means
# are learnt from data too.
#
# Write `remove_site_means(y, sites, train)`.
#
# - `y` is a **Series** of numbers and `sites` a Series of site names. They share an index, which can be
#   anything. `train` is an integer array of row **positions**.
# - Return one value for every row, in the same order, as a Series or an array: its `y`, minus the mean of
#   `y` over the *training* rows of its site.
# - For a site with no training rows, subtract the mean of `y` over all training rows.
# - Leave `y` and `sites` unchanged.


# %%
def remove_site_means(y, sites, train):
    """Return y minus the training mean of each row's site."""
    ### BEGIN SOLUTION
    known = y.iloc[train]
    site_means = known.groupby(sites.iloc[train].to_numpy()).mean()
    return y - sites.map(site_means).fillna(known.mean()).to_numpy()
    ### END SOLUTION


# %% check="remove_site_means"
toy_y = pd.Series([10.0, 20.0, 90.0, 45.0, 50.0], index=[4, 3, 2, 1, 0])
toy_sites = pd.Series(["A", "A", "B", "A", "C"], index=toy_y.index)
toy_left = np.asarray(remove_site_means(toy_y, toy_sites, np.array([0, 1, 2])))
assert toy_left.shape == (5,), "Return a value for every row, and not only for the training rows."
assert np.allclose(toy_left[:4], [-5, 5, 0, 30]), "In the first three rows, A has mean 15 and B has 90."
assert np.isclose(toy_left[4], 10), "Site C has no training rows, so use the mean of all training rows."

# %% tags=["demo"]
X_ten = X_all[:, :10]
rows = []
for train, test in five_folds.split(X_ten):
    within_site = remove_site_means(recorded, site, train)
    for name, target in {"true": y_all, "as recorded": recorded, "site means removed": within_site}.items():
        target = np.asarray(target)
        age_effect = coefficient_path(Ridge(), X_ten[train], target[train], [10])[0][0]
        rows.append((name, ridge_r2(X_ten, target, 10, [(train, test)]), age_effect))
results = pd.DataFrame(rows, columns=["target", "held-out R²", "coefficient of age"])
results.groupby("target", sort=False).mean().round(2)

# %% [markdown]
# The recorded target gives by far the best $R^2$, and the least trustworthy model. It has learnt a huge
# effect of age that the true scores do not have, because age reveals the site. With the site means removed,
# $R^2$ is back near its true level. A lower score can be the more honest one.
#
# The remedy has a price. It also removes *real* differences between the sites' patients, which is why the
# coefficient of age now overshoots, to below zero.
#
# ## So, when does ridge beat least squares?
#
# - When there are many columns for the number of rows, above all correlated ones. With 64 columns and 150
#   patients the difference was enormous. With ten columns, or three times the patients, it was small.
# - A penalty needs standardised columns and a tuned alpha, and it leaves the intercept alone.
# - Whatever is learnt from data (a scaler, an alpha, a set of columns, a site's mean) is learnt from the
#   training rows.
