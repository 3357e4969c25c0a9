# %% [markdown]
# # Can many trees beat one straight line?
#
# A doctor takes ten measurements from a patient with diabetes. How far will the disease have progressed a
# year later? A linear model adds up one effect for each measurement. A decision tree can also capture
# thresholds and interactions, but one tree is an erratic predictor. So we will combine many, and ask whether
# their flexibility pays off on a few hundred patients. You will
#
# 1. average trees by hand (*bagging*), then make them differ more (a *random forest*);
# 2. let each tree correct those before it (*boosting*);
# 3. select features without fooling yourself;
# 4. use learning curves to ask what more patients would bring;
# 5. measure which features a forest relies on, and see how far that can be trusted.
#
# Throughout, `X` is a DataFrame and `y` a Series. They share an index, which can be anything, while samples
# and folds hold row **positions**. Your functions will be marked on other data than you see here, so work
# from their arguments, and **leave the tables that you are given unchanged**.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.datasets import load_diabetes
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LinearRegression, RidgeCV
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import KFold, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.tree import DecisionTreeRegressor, plot_tree
from sklearn.utils import resample

np.random.seed(0)  # trees with no random_state draw from here, so a fresh run repeats its results

# %% [markdown]
# ## The patients
#
# The data ship with scikit-learn and come from Efron, Hastie, Johnstone and Tibshirani (2004), *Least Angle
# Regression*. For 442 patients we have age, sex, body mass index (`bmi`), blood pressure (`bp`) and six blood
# measurements (`s1` to `s6`). The target is a score of progression, from 25 to 346.
#
# We put a quarter of the patients away for one last test. Until then we compare models on the rest, by their
# mean squared error (MSE) over the same five folds.

# %%
patients, progression = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
X_train, X_test, y_train, y_test = train_test_split(patients, progression, test_size=0.25, random_state=1)
cv_folds = list(KFold(5, shuffle=True, random_state=0).split(X_train))
X_train.head()

# %% tags=["demo"]
ridge = make_pipeline(StandardScaler(), RidgeCV(alphas=np.logspace(-1, 4, 16)))
contenders = {"the mean": DummyRegressor(), "ridge": ridge, "one tree": DecisionTreeRegressor(random_state=0)}
yardsticks = {}
for name, model in contenders.items():
    scores = cross_val_score(model, X_train, y_train, cv=cv_folds, scoring="neg_mean_squared_error")
    yardsticks[name] = -scores.mean()  # scikit-learn negates errors, so that higher is always better
pd.Series(yardsticks, name="cross-validated MSE").round()

# %% [markdown]
# Ridge, a linear model with a tuned penalty, halves the error of predicting the mean. That is the score to
# beat. One fully grown tree is hardly better than the mean: it keeps splitting until it has memorised every
# training patient, noise and all.
#
# ## 1. Bagging
#
# How much does a tree depend on which patients happened to be in the study? We cannot repeat the study, but
# we can imitate that. A *bootstrap sample* draws $n$ rows from our $n$, with replacement, so that some
# patients appear several times and others not at all.

# %% [markdown]
# Write `bootstrap_rows(n, n_samples, seed)`. It returns an integer array with `n_samples` rows and `n`
# columns: each row is one bootstrap sample. Every entry is drawn independently from the positions 0 to
# `n - 1`, all equally likely. The same `seed` must give the same array, and another seed other draws. Any
# random generator will do, such as `np.random.default_rng(seed)`.


# %%
def bootstrap_rows(n, n_samples, seed):
    """Return `n_samples` bootstrap samples of the positions 0 to n - 1, one in each row."""
    ### BEGIN SOLUTION
    return np.random.default_rng(seed).integers(n, size=(n_samples, n))
    ### END SOLUTION


# %% check="bootstrap_rows"
toy_rows = np.array(list(bootstrap_rows(30, 40, 1)))
assert toy_rows.shape == (40, 30), "Forty samples of 30 positions should give 40 rows and 30 columns."
assert set(toy_rows.ravel()) == set(range(30)), "Over 40 samples, each position from 0 to 29 should turn up."
assert len(set(toy_rows[0])) < 30, "Drawing with replacement should repeat some positions."
assert not np.array_equal(toy_rows[0], toy_rows[1]), "The samples should differ from one another."
assert np.array_equal(toy_rows, list(bootstrap_rows(30, 40, 1))), "The same seed should give the same array."
assert not np.array_equal(toy_rows, list(bootstrap_rows(30, 40, 2))), "Another seed should give other draws."

# %% [markdown]
# ### Drawing two trees
#
# Here are the first two levels of the trees for two such samples, drawn by scikit-learn so that we all see
# the same picture. To predict, start at the top and go left whenever the condition holds. A box's `value` is
# the mean progression of the rows in it, and `samples` is their number.

# %% tags=["demo"]
two_samples = [resample(np.arange(len(X_train)), random_state=seed) for seed in [0, 4]]
fig, axes = plt.subplots(2, 1, figsize=(10, 7), layout="constrained")
for ax, title, rows in zip(axes, ["First sample", "Second sample"], two_samples):
    tree = DecisionTreeRegressor(max_depth=2, random_state=0).fit(X_train.iloc[rows], y_train.iloc[rows])
    plot_tree(tree, feature_names=list(X_train), filled=True, impurity=False, precision=1, fontsize=10, ax=ax)
    ax.set_title(f"{title}: {len(set(rows))} different patients out of {len(X_train)}")
plt.show()

# %% [markdown]
# Each sample holds a little under two thirds of the patients. Both trees start from `bmi`, the strongest
# single feature, but they already ask different questions at the second level, and every later split depends
# on those above it. Fully grown, they would have little in common. This is *variance*, and averaging is a
# cure for it: *bagging* is short for bootstrap aggregating.

# %% [markdown]
# Write `bagged_predict(X, y, X_new, samples)`. `samples` is an integer array with one or more rows, like that
# from `bootstrap_rows`. For each sample, fit a fully grown `DecisionTreeRegressor` (the default) to those
# rows of `X` and `y`, repeats included. Return the mean of the trees' predictions, with one number for each
# row of `X_new`. In this notebook, a tree may have any `random_state` unless a question says otherwise.


# %%
def bagged_predict(X, y, X_new, samples):
    """Return the mean prediction for `X_new` of one tree for each sample."""
    ### BEGIN SOLUTION
    predictions = []
    for rows in samples:
        tree = DecisionTreeRegressor().fit(X.iloc[rows], y.iloc[rows])
        predictions.append(tree.predict(X_new))
    return np.mean(predictions, axis=0)
    ### END SOLUTION


# %% check="bagged_predict"
toy_X = pd.DataFrame({"dose": [1.0, 2.0, 9.0]}, index=[2, 0, 1])
toy_y = pd.Series([10.0, 20.0, 60.0], index=toy_X.index)
toy_result = np.asarray(bagged_predict(toy_X, toy_y, toy_X, np.array([[0, 0, 0], [0, 1, 2]])))
assert toy_result.shape == (3,), "Three new rows should give a flat array of three predictions."
assert np.allclose(toy_result, [10, 15, 35]), "Trees that say 10, 10, 10 and 10, 20, 60 average 10, 15, 35."

# %% [markdown]
# We cross-validate bags of growing size. The samples are drawn inside each fold, from its training rows
# alone. Otherwise copies of one patient could land on both sides of the split.

# %% tags=["demo"]
splits = [(X_train.iloc[a], y_train.iloc[a], X_train.iloc[b], y_train.iloc[b]) for a, b in cv_folds]
bagging = {}
for n_trees in [1, 2, 5, 10, 25, 50, 100]:
    errors = []
    for seed, (X_fit, y_fit, X_held, y_held) in enumerate(splits):
        samples = np.array(list(bootstrap_rows(len(X_fit), n_trees, seed)))
        errors.append(mean_squared_error(y_held, bagged_predict(X_fit, y_fit, X_held, samples)))
    bagging[n_trees] = np.mean(errors)


# %% tags=["demo"]
def draw_yardsticks():
    plt.axhline(yardsticks["the mean"], color="grey", linestyle=":", label="predicting the mean")
    plt.axhline(yardsticks["ridge"], color="black", linestyle="--", label="ridge")
    plt.legend()
    plt.show()


pd.Series(bagging).plot(marker="o", label="bagging", xlabel="trees in the bag", ylabel="cross-validated MSE")
draw_yardsticks()

# %% [markdown]
# Your curve depends on your random draws, but its shape does not. One tree is about as bad as the mean. The
# first ten remove most of the excess, and by 50 the curve has nearly levelled off, at around 3,300 to 3,400.
# That is a large gain from trees that are each no better than before, but it is still short of ridge.
#
# ## 2. Random feature subsets
#
# Averaging cancels only those errors that the trees do not share, and bagged trees are much alike: they all
# reach for the same strong features. A *random forest* forces variety on them. **At each split**, a tree may
# choose only among a few features, drawn afresh at random. `DecisionTreeRegressor` does this when you give
# it `max_features`.

# %% [markdown]
# Write `grow_forest(X, y, samples, max_features)`. It returns a list of fitted, fully grown
# `DecisionTreeRegressor`s, one for each row of `samples` and in that order. Each is fitted to its sample's
# rows and all the columns of `X`, and considers `max_features` (a whole number) features at each split. The
# trees must make different draws: give each its own `random_state`, or give none.


# %%
def grow_forest(X, y, samples, max_features):
    """Return a list of fitted trees, one for each sample."""
    ### BEGIN SOLUTION
    trees = []
    for rows in samples:
        tree = DecisionTreeRegressor(max_features=max_features)
        trees.append(tree.fit(X.iloc[rows], y.iloc[rows]))
    return trees
    ### END SOLUTION


# %% check="grow_forest"
toy_X = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 4)), range(100, 112), list("abcd"))
toy_trees = list(grow_forest(toy_X, toy_X["a"], np.tile(np.arange(12), (20, 1)), 1))
assert len(set(map(id, toy_trees))) == len(toy_trees) == 20, "Twenty samples should give 20 separate trees."
assert toy_trees[0].n_features_in_ == 4, "Each tree should be given all the columns."
assert toy_trees[0].max_features_ == 1, "Each tree should be given max_features."
assert len({tree.tree_.feature[0] for tree in toy_trees}) > 1, "All your trees begin with the same feature."

# %% [markdown]
# For several subset sizes, we measure the error of a typical single tree, how closely the errors of two
# trees are correlated, and the error of the average of 100 trees.

# %% tags=["demo"]
records = []
for max_features in [1, 2, 3, 5, 10]:
    for seed, (X_fit, y_fit, X_held, y_held) in enumerate(splits):
        samples = np.array(list(bootstrap_rows(len(X_fit), 100, seed)))
        trees = grow_forest(X_fit, y_fit, samples, max_features)
        misses = np.array([tree.predict(X_held) - y_held.to_numpy() for tree in trees])
        correlation = np.corrcoef(misses)[np.triu_indices(100, k=1)].mean()
        records.append((max_features, np.mean(misses**2), correlation, np.mean(misses.mean(axis=0) ** 2)))
columns = ["features at each split", "MSE of one tree", "error correlation", "MSE of forest"]
subsets = pd.DataFrame(records, columns=columns).groupby(columns[0]).mean()

# %% tags=["demo"]
fig, axes = plt.subplots(1, 3, figsize=(11, 3.2), layout="constrained")
for ax, column in zip(axes, subsets):
    subsets[column].plot(ax=ax, marker="o", ylabel=column, xticks=subsets.index)
plt.show()
subsets.round(2)

# %% [markdown]
# With all ten features, this is plain bagging. Offering fewer makes each tree **worse** (left), but also
# makes the trees less alike (middle). The two effects nearly cancel. A small subset gives a forest that is a
# few per cent better than bagging (right: note the narrow scale). Which small size wins depends on the random
# draws, so do not read much into it.
#
# ## 3. Boosting
#
# A forest grows deep trees independently. *Boosting* grows shallow ones in sequence:
#
# 1. Start by predicting the mean of `y` for everybody.
# 2. Fit a `DecisionTreeRegressor` of limited depth to the *residuals*: `y` less the current prediction.
# 3. Add `learning_rate` times that tree's output to the prediction, and go back to step 2.
#
# Each pass through steps 2 and 3 is one *round*. It uses all the training rows and all the features.

# %% [markdown]
# Write `boost(X, y, X_new, n_rounds, learning_rate, max_depth)`. It trains on `X` and `y`, and returns an
# array with `n_rounds + 1` rows and one column for each row of `X_new`. Row `r` holds the predictions for
# `X_new` after `r` rounds, so row 0 is the mean of `y` throughout. `n_rounds` may be 0. You will need two
# running predictions: one for `X`, to get the residuals, and one for `X_new`.


# %%
def boost(X, y, X_new, n_rounds, learning_rate, max_depth):
    """Return the predictions for `X_new` after 0, 1, ..., `n_rounds` rounds, one row for each."""
    ### BEGIN SOLUTION
    fitted = np.full(len(X), y.mean())
    stages = [np.full(len(X_new), y.mean())]
    for _ in range(n_rounds):
        tree = DecisionTreeRegressor(max_depth=max_depth).fit(X, y - fitted)
        fitted = fitted + learning_rate * tree.predict(X)
        stages.append(stages[-1] + learning_rate * tree.predict(X_new))
    return np.array(stages)
    ### END SOLUTION


# %% check="boost"
toy_X = pd.DataFrame({"dose": [1.0, 2.0]})
toy_y = pd.Series([2.0, 18.0])
toy_stages = np.array(list(boost(toy_X, toy_y, toy_X, 2, 0.5, 1)))
assert list(toy_y) == [2, 18], "Your function changed y. Keep the residuals in a new array."
assert toy_stages.shape == (3, 2), "Two rounds and two new rows should give 3 rows and 2 columns."
assert np.allclose(toy_stages[0], 10), "Row 0 should be the mean of y, which is 10 here."
assert np.allclose(toy_stages[1:], [[6, 14], [4, 16]]), "Each round should close half the gap to 2 and 18."

# %% tags=["demo"]
curves = []
for X_fit, y_fit, X_held, y_held in splits:
    stages = np.array(list(boost(X_fit, y_fit, pd.concat([X_fit, X_held]), 300, 0.1, 2)))
    squared = (stages - np.concatenate([y_fit, y_held])) ** 2
    curves.append([squared[:, : len(X_fit)].mean(axis=1), squared[:, len(X_fit) :].mean(axis=1)])
train_curve, held_curve = np.mean(curves, axis=0)
best_rounds = int(held_curve.argmin())
print(f"best after {best_rounds} rounds: MSE {held_curve.min():,.0f}. After 300: {held_curve[-1]:,.0f}")

# %% tags=["demo"]
plt.plot(held_curve, label="boosting, held-out rows")
plt.plot(train_curve, label="boosting, training rows")
plt.gca().set(xlabel="rounds", ylabel="MSE, mean of five folds", title="Depth 2, learning rate 0.1")
draw_yardsticks()

# %% [markdown]
# The number of rounds is a complexity dial. The training error falls for as long as we go on. The held-out
# error comes down to about the level of ridge after some 30 rounds, and then creeps up again.

# %% [markdown] written="more_trees"
# Adding trees did one thing to the held-out error of bagging, and another to that of boosting. Explain the
# difference from what each new tree is fitted to. How would you choose the number of trees for each method?
# Four to six sentences are enough.
#
# ### BEGIN SOLUTION
# Each bagged tree is fitted to the same target on its own sample, whatever the other trees did. More of
# them only make the average steadier, so variance falls and the error levels off. Each boosted tree is
# fitted to what the earlier ones left unexplained, so every round makes the model more flexible. The first
# rounds remove bias, but later the residuals are mostly noise, and fitting them raises the held-out error.
# For bagging I would use as many trees as I can afford, or stop when the curve is flat. For boosting I
# would choose the rounds by cross-validation, never by training error, which keeps falling.
# ### END SOLUTION
# ### BEGIN RUBRIC
# - 1: Says that bagged trees are fitted independently, so more of them only reduce variance.
# - 1: Says that boosted trees fit residuals, so more rounds add flexibility and end by fitting noise.
# - 1: Takes many trees for bagging, and chooses the rounds of boosting on held-out data.
# ### END RUBRIC

# %% [markdown]
# ## 4. Selecting features honestly
#
# Trees find curves and interactions for themselves. A linear model can have them too, if we supply the
# columns. The *quadratic* table adds every square and every product of two measurements. We build it from the
# centred and scaled version of the data that scikit-learn also ships, and drop the square of `sex`, which
# has two values and so says nothing new.

# %%
centred = load_diabetes(as_frame=True).data
expand = PolynomialFeatures(degree=2, include_bias=False).set_output(transform="pandas")
quadratic = expand.fit_transform(centred).drop(columns="sex^2")
Q_train, Q_test = quadratic.loc[X_train.index], quadratic.loc[X_test.index]
Q_train.shape

# %% [markdown]
# Sixty-four columns are a lot for 331 patients. `SelectKBest(f_regression, k=k)` keeps the `k` columns that
# are most strongly correlated with the target. First, here is the **wrong** way to use it: select on all the
# rows, then cross-validate. We try it on 2,000 columns of random numbers, which cannot predict anything.

# %% tags=["demo"]
junk = pd.DataFrame(np.random.default_rng(0).normal(size=(len(y_train), 2000)), index=y_train.index)
lucky = SelectKBest(f_regression, k=30).fit_transform(junk, y_train)
scores = cross_val_score(LinearRegression(), lucky, y_train, cv=cv_folds, scoring="neg_mean_squared_error")
print(f"predicting the mean:         {yardsticks['the mean']:,.0f}")
print(f"junk, selected on all rows:  {-scores.mean():,.0f}")

# %% [markdown]
# Random numbers seem to beat the mean by a wide margin! Among 2,000 columns, some match the target by luck,
# and the selector picked those that were lucky on the held-out rows too. This is *leakage*. Selection is part
# of fitting, so it must be done afresh in each fold. Putting it in a pipeline with the model sees to that.

# %% [markdown]
# Write `selection_mse(X, y, k, folds)`. `folds` is a list of `(train, test)` pairs of integer arrays. In each
# fold, use the training rows alone to select `k` columns with `SelectKBest` and `f_regression`, and to fit a
# `LinearRegression` to those columns. Return the mean of the folds' test MSEs, as a positive number. `k` runs
# from 1 to the number of columns.


# %%
def selection_mse(X, y, k, folds):
    """Return the cross-validated MSE of selecting `k` columns and fitting a linear model."""
    ### BEGIN SOLUTION
    model = make_pipeline(SelectKBest(f_regression, k=k), LinearRegression())
    return -cross_val_score(model, X, y, cv=folds, scoring="neg_mean_squared_error").mean()
    ### END SOLUTION


# %% check="selection_mse"
toy_X = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 200))).add_prefix("x")
toy_y = pd.Series(np.random.default_rng(1).normal(size=30))
toy_folds = list(KFold(3).split(toy_X))
assert abs(selection_mse(toy_X, toy_X["x7"] + toy_y / 100, 1, toy_folds)) < 0.001, (
    "One column predicts this y."
)
toy_mse = selection_mse(toy_X, toy_y, 5, toy_folds)
assert toy_mse > 0, "An MSE is positive. Did you undo scikit-learn's minus sign?"
assert toy_mse > toy_y.var(), "You predicted pure noise. Did the selector or the model see the test rows?"

# %% tags=["demo"]
print(f"junk, selected in each fold: {selection_mse(junk, y_train, 30, cv_folds):,.0f}")

# %% [markdown]
# Scored honestly, the junk does worse than the mean, as it should. Now for the real columns.

# %%
k_values = [1, 2, 4, 8, 16, 32, 64]

# %% [markdown]
# Set `best_selection` to a pair: the entry of `k_values` with the lowest `selection_mse` on `Q_train`,
# `y_train` and `cv_folds`, and then that MSE. Compute both, and do not round.

# %%
### BEGIN SOLUTION
mse_by_k = {k: selection_mse(Q_train, y_train, k, cv_folds) for k in k_values}
best_selection = min(mse_by_k.items(), key=lambda pair: pair[1])
### END SOLUTION

# %% check="best_selection"
toy_k, toy_mse = best_selection
assert toy_k in k_values, "The first item should be one of k_values."
assert 0 < toy_mse < y_train.var(), "The second should be an MSE that beats predicting the mean."

# %% tags=["demo"]
selection = pd.Series({k: selection_mse(Q_train, y_train, k, cv_folds) for k in k_values})
selection.plot(marker="o", label="selection, then least squares", ylabel="cross-validated MSE")
plt.xscale("log", base=2)
plt.gca().set(xlabel="quadratic columns kept", xticks=k_values, xticklabels=k_values)
draw_yardsticks()

# %% [markdown]
# Too few columns leave out real signal, and too many let the model fit noise. At its best, selection draws
# level with ridge on the ten plain measurements, so the squares and products have bought us little. Even that
# score is a little flattering, since we picked the lowest of seven. This is why we kept a test set.
#
# ## 5. Would more patients help?
#
# A *learning curve* shows the error of a model against the number of rows it was trained on. If the held-out
# error is still falling at the right-hand end, more data should help.

# %% [markdown]
# Write `learning_curves(model, X, y, sizes, folds)`. `model` is a scikit-learn regressor. Leave it as it
# is, and fit copies made by `clone(model)`. `sizes` is an increasing list of row counts.
#
# For each size and each `(train, test)` fold, fit a copy to the first `size` positions of `train`, in the
# order given. Measure its MSE on those same rows, and on all the rows of `test`. Return a pair of lists or
# arrays, each with one mean over the folds for each size: first the training MSEs, then the test MSEs.


# %%
def learning_curves(model, X, y, sizes, folds):
    """Return (training MSEs, test MSEs), with one entry in each for every size."""
    ### BEGIN SOLUTION
    train_curve, test_curve = [], []
    for size in sizes:
        train_errors, test_errors = [], []
        for train, test in folds:
            rows = train[:size]
            fitted = clone(model).fit(X.iloc[rows], y.iloc[rows])
            train_errors.append(mean_squared_error(y.iloc[rows], fitted.predict(X.iloc[rows])))
            test_errors.append(mean_squared_error(y.iloc[test], fitted.predict(X.iloc[test])))
        train_curve.append(np.mean(train_errors))
        test_curve.append(np.mean(test_errors))
    return train_curve, test_curve
    ### END SOLUTION


# %% check="learning_curves"
toy_X = pd.DataFrame({"dose": [1.0, 2.0, 3.0, 4.0]}, index=[3, 2, 1, 0])
toy_y = pd.Series([0.0, 9.0, 2.0, 6.0], index=toy_X.index)
toy_folds = [(np.array([2, 3, 1]), np.array([0]))]
toy_model = DummyRegressor()
toy_train, toy_test = map(list, learning_curves(toy_model, toy_X, toy_y, [1, 2], toy_folds))
assert not hasattr(toy_model, "constant_"), "Your function fitted the model it was given. Fit a clone."
assert len(toy_train) == len(toy_test) == 2, "Two sizes should give two errors of each kind."
assert np.allclose(toy_train, [0, 4]), "The mean of 2, then of 2 and 6, should have training MSEs 0 and 4."
assert np.allclose(toy_test, [4, 16]), "Predicting 2, then 4, for a target of 0 should give 4 and 16."

# %% [markdown]
# From here on we use scikit-learn's own forest, which does what your `grow_forest` does. It gets a third of
# the features at each split. We run it and ridge on both tables.

# %% tags=["demo"]
forest = RandomForestRegressor(n_estimators=60, max_features=1 / 3, random_state=0)
row_counts = [20, 40, 80, 160, 264]
fig, axes = plt.subplots(1, 2, figsize=(11, 4), sharey=True, layout="constrained")
for ax, title, table in zip(axes, ["10 measurements", "64 quadratic columns"], [X_train, Q_train]):
    for name, model, colour in [("ridge", ridge, "C0"), ("forest", forest, "C1")]:
        on_train, on_held = map(list, learning_curves(model, table, y_train, row_counts, cv_folds))
        ax.plot(row_counts, on_held, "o-", color=colour, label=f"{name}, held-out rows")
        ax.plot(row_counts, on_train, ".:", color=colour, label=f"{name}, training rows")
    ax.set(xlabel="patients in the training set", ylabel="MSE, mean of five folds", title=title)
axes[0].legend()
plt.show()

# %% [markdown]
# On the ten measurements, ridge learns faster: with 80 patients it is close to its final score, and its two
# curves have nearly met. More patients would do little for it. The forest needs about twice as many to get
# there, and stays just behind. The extra quadratic columns slow both models down, and there both are still
# improving at the right-hand end.
#
# The forest's training error is tiny at every size, because each patient is memorised by most of the trees.
# So it tells us nothing about which model predicts better.
#
# ## 6. Which measurements does the forest rely on?
#
# Nobody can read a hundred deep trees, but we can probe them. Shuffle one column among the held-out patients,
# which breaks its link with the target, and see how much the error rises. That rise is the column's
# *permutation importance*.

# %% [markdown]
# Write `importances(model, X, y, order)`. `model` is already fitted: do not fit it again. `order` is an array
# that holds each row position once. To shuffle a column, give row `i` the value from row `order[i]`, and
# keep the other columns and `y` as they are. Return one number for each column of `X`, in their order: the
# MSE with that column alone shuffled, less the MSE with nothing shuffled. It can be negative.
#
# Beware that when you assign a Series to a column, pandas lines its values up by index. An array is put in
# by position.


# %%
def importances(model, X, y, order):
    """Return the rise in MSE when each column in turn is shuffled."""
    ### BEGIN SOLUTION
    intact = mean_squared_error(y, model.predict(X))
    rises = []
    for column in X.columns:
        shuffled = X.copy()
        shuffled[column] = X[column].to_numpy()[order]
        rises.append(mean_squared_error(y, model.predict(shuffled)) - intact)
    return rises
    ### END SOLUTION


# %% check="importances"
toy_X = pd.DataFrame({"used": [0.0, 1.0, 2.0, 3.0], "unused": [1.0, 0.0, 0.0, 1.0]})
toy_model = LinearRegression().fit(toy_X, toy_X["used"])
toy_rises = list(importances(toy_model, toy_X, toy_X["used"] + 1, np.array([3, 2, 1, 0])))
assert list(toy_X["used"]) == [0, 1, 2, 3], "Your function changed X. Shuffle a copy."
assert len(toy_rises) == 2, "Two columns should give two numbers."
assert np.allclose(toy_rises, [5, 0]), "Here the used column should add 5 to the MSE, and the other nothing."

# %% [markdown]
# We train forests on three versions of the table: as it is, without `s5`, and with three near-copies of
# `bmi`, as if each patient had been weighed four times. Every importance is measured on held-out rows, and
# averaged over the five folds and three shuffles.

# %% tags=["demo"]
shuffle_rng = np.random.default_rng(0)
copies = {f"bmi copy {i}": X_train["bmi"] + shuffle_rng.normal(0, 0.1, len(X_train)) for i in [1, 2, 3]}
versions = {
    "As it is": X_train,
    "Without s5": X_train.drop(columns="s5"),
    "With copies of bmi": X_train.assign(**copies),
}

# %% tags=["demo"]
found = {}
for name, table in versions.items():
    rises, errors = [], []
    for train, held in cv_folds:
        model = clone(forest).fit(table.iloc[train], y_train.iloc[train])
        X_held, y_held = table.iloc[held], y_train.iloc[held]
        errors.append(mean_squared_error(y_held, model.predict(X_held)))
        for _ in range(3):
            rises.append(list(importances(model, X_held, y_held, shuffle_rng.permutation(len(held)))))
    found[f"{name} (MSE {np.mean(errors):,.0f})"] = pd.Series(np.mean(rises, axis=0), index=table.columns)

# %% tags=["demo"]
bars = pd.DataFrame(found).loc[versions["With copies of bmi"].columns]
fig, axes = plt.subplots(1, 3, figsize=(11, 4), sharex=True, sharey=True, layout="constrained")
for ax, title in zip(axes, bars):
    ax.barh(bars.index, bars[title].fillna(0))
    ax.set(title=title, xlabel="rise in MSE when shuffled")
axes[0].invert_yaxis()
plt.show()

# %% [markdown]
# In the table as it is, the forest relies mostly on `bmi` and `s5`. Bars near zero, on either side, mean that
# shuffling made no real difference. The three forests predict about equally well, as the titles show, and yet
# their bars are very different.

# %% [markdown] written="shifting_importances"
# Someone who sees only the third panel concludes that body mass has little to do with how diabetes
# progresses. Use all three panels to explain what is wrong with that. What does a permutation importance
# really measure, and how could you get a fairer figure for body mass from the third table? Four to six
# sentences are enough.
#
# ### BEGIN SOLUTION
# The patients are the same in every panel, and in the first two `bmi` has the longest bar. In the third,
# the trees spread their splits over four nearly equal columns, so when one is shuffled the other three still
# carry body mass and the error rises little. The second panel shows the reverse: without `s5`, the forest
# leans harder on other columns. An importance measures how much this fitted model relies on one column,
# given the others that it has. It is not a property of the measurement, nor evidence of a cause. For a fairer
# figure I would shuffle `bmi` and its copies together, or keep only one of them and fit again.
# ### END SOLUTION
# ### BEGIN RUBRIC
# - 1: Explains that the copies stand in for one another, so shuffling one loses little.
# - 1: Says that importance is one model's reliance on a column given the others, and points to the panels.
# - 1: Proposes shuffling or dropping the group together, or fitting again with one copy.
# ### END RUBRIC

# %% [markdown]
# ## The last test
#
# All our choices are made. We fit each finalist to the 331 training patients, and score it once on the 111
# that we put away.

# %% tags=["demo"]
chosen = make_pipeline(SelectKBest(f_regression, k=int(list(best_selection)[0])), LinearRegression())
final = {name: clone(model).fit(X_train, y_train).predict(X_test) for name, model in contenders.items()}
final["selected quadratic"] = chosen.fit(Q_train, y_train).predict(Q_test)
final["forest"] = clone(forest).fit(X_train, y_train).predict(X_test)
final["boosting"] = list(boost(X_train, y_train, X_test, best_rounds, 0.1, 2))[-1]

# %% tags=["demo"]
squared_errors = pd.DataFrame({name: (y_test - np.asarray(guess)) ** 2 for name, guess in final.items()})
gaps = squared_errors.sub(squared_errors["ridge"], axis=0)
summary = {"test MSE": squared_errors.mean(), "gap to ridge": gaps.mean(), "its standard error": gaps.sem()}
pd.DataFrame(summary).round().astype(int)

# %% [markdown]
# Each gap is measured on the same 111 patients, and one that is within about two standard errors could well
# be chance. The forest and boosting are far better than one tree, but neither beats ridge. Nor does the
# selected quadratic model, which had looked just as good in cross-validation.
#
# ## What we found
#
# On these patients, many trees do not beat one straight line. The signal seems to be mostly additive, and a
# few hundred noisy rows are too few to profit from whatever else is there. With strong interactions and more
# rows, the result is often the reverse, so always try both.
#
# - Averaging turns erratic trees into a steady model, and works better when the trees differ.
# - Boosting reaches a similar error with a few dozen small trees.
# - Any step that looks at the target belongs inside the folds.
# - A chart of importances is easy to draw, and easy to misread.
#
# **To explore:** boost with `max_depth=1`. Such trees cannot express any interaction. Does the held-out error
# suffer, and what does that say about these data?
