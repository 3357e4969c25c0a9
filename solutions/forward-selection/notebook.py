# %% [markdown]
# # Sixty columns, sixty rows: which few matter?
#
# Many tables are wide and repetitive: twenty sensors on one machine, or a survey that asks one thing in ten
# ways. Ours has as many columns as training rows, and most of the columns are near copies of others. **Can we
# still predict well, and how few columns does it take?**
#
# Sixty columns have $2^{60}$ subsets. At a million fits a second, trying them all would take over 36,000
# years. You will
#
# 1. watch least squares fail on all the columns,
# 2. build forward selection, and decide where to stop it,
# 3. compare it with scikit-learn's selector, and with ridge and lasso,
# 4. find out how easily a selected model can look better than it is.
#
# Run the cells in order. Each coding question is followed by a self-check, which catches common slips but
# does not prove you right. Your functions are marked on other tables, so they must work from their arguments,
# and not from this notebook's variables. Break exact ties as you like.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import Lasso, LinearRegression, OrthogonalMatchingPursuit, Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, KFold

table = pd.read_csv("correlated.csv")
print(table.shape)
table[["x1", "x2", "x11", "x12", "z1", "z2", "z3", "y"]].head()

# %% [markdown]
# ## 1. A table whose truth we know
#
# The data are simulated, so we can tell whether a method finds the right answer. Each of the 100 rows has
# three hidden causes: two numbers, $u$ and $v$, and a letter.
#
# $$y = 6u + 6v + \text{letter effect} + \text{noise}$$
#
# The letter effect is 0 for A, 3 for B and $-2$ for C, and the noise has a standard deviation of 2. We never
# see the causes themselves, only imperfect copies:
#
# | columns | what they hold |
# |---|---|
# | `x1` to `x10` | $u$, plus a little noise |
# | `x11` to `x20` | $v$, plus a little noise |
# | `z1` to `z20` | the letter, redrawn at random one time in ten |
#
# A text column with three levels becomes two **dummy** (indicator) columns. The level that is left out is the
# baseline, which the intercept takes care of.
#
# Write `prepare(table)`. The table has a target column `y`, and any number of numeric and text columns, with
# any names and any index. Return `(X_train, X_val, y_train, y_val)`, two DataFrames and two Series:
#
# - The features are all the columns but `y`, in any order. Numeric ones stay as they are. Each text column is
#   replaced by a dummy, of 0/1 or booleans, for every level in the whole table **except the alphabetically
#   first**. So `z1` becomes `z1_B` and `z1_C`.
# - The first 60% of the rows, rounded down, are for training, and the rest for validation. Our rows are in
#   random order already, so do not shuffle them. Keep their index labels.
#
# Leave `table` unchanged. *Hint:* look at the options of `pd.get_dummies`.


# %%
def prepare(table):
    """Return (X_train, X_val, y_train, y_val), with dummies in place of text."""
    ### BEGIN SOLUTION
    X, y = pd.get_dummies(table.drop(columns="y"), drop_first=True), table["y"]
    cut = int(0.6 * len(table))
    return X.iloc[:cut], X.iloc[cut:], y.iloc[:cut], y.iloc[cut:]
    ### END SOLUTION


# %% check="prepare"
toy_table = pd.DataFrame({"a": [1.0, 2, 3, 4, 5], "z": list("BABAC"), "y": [9.0, 8, 7, 6, 5]})
toy_X_train, toy_X_val, toy_y_train, toy_y_val = prepare(toy_table)
assert list(toy_table.columns) == ["a", "z", "y"], "The table that was passed in has changed."
assert len(toy_X_train) == 3 and len(toy_X_val) == 2, "Five rows split into three and two."
assert set(toy_X_train.columns) == {"a", "z_B", "z_C"}, "The features here should be a, z_B and z_C."
assert set(toy_X_val.columns) == set(toy_X_train.columns), "Both parts need the same columns."
assert list(toy_y_train) == [9, 8, 7] and list(toy_y_val) == [6, 5], "The first rows are for training."

# %%
X_train, X_val, y_train, y_val = prepare(table)
X_train, X_val = X_train.astype(float), X_val[X_train.columns].astype(float)
print("training:", X_train.shape, " validation:", X_val.shape)

# %% tags=["demo"]
numbers = [f"x{i}" for i in range(1, 21)]
by_cause = numbers + [f"z{i}_{letter}" for letter in "BC" for i in range(1, 21)]
fig, ax = plt.subplots(figsize=(6, 4.8))
image = ax.imshow(X_train[by_cause].corr(), cmap="RdBu_r", vmin=-1, vmax=1)
centres, blocks = [4.5, 14.5, 29.5, 49.5], ["x1-10", "x11-20", "z_B", "z_C"]
ax.set(xticks=centres, xticklabels=blocks, yticks=centres, yticklabels=blocks)
ax.set(xlabel="Column", ylabel="Column", title="Sixty columns, four blocks")
fig.colorbar(image, label="Correlation on the training rows")
plt.show()

# %% [markdown]
# Each red block is a group of columns that say nearly the same thing. (The blue blocks only show that a B is
# not a C.) One column from each of the four groups should be almost as good as all sixty.
#
# ## 2. Too many columns, and too few
#
# We score models by $R^2 = 1 - \sum(y - \hat y)^2 / \sum(y - \bar y)^2$, where $\bar y$ is the mean of the
# rows being scored. Higher is better: 1 is perfect, 0 is no better than that mean, and there is no lower
# limit. First, the obvious thing: ordinary least squares (OLS) on every column.

# %% tags=["demo"]
ols = LinearRegression().fit(X_train, y_train)
print(f"training R²: {ols.score(X_train, y_train):.2f}    validation R²: {ols.score(X_val, y_val):.2f}")

fig, ax = plt.subplots(figsize=(9, 3.5))
ax.bar(numbers, pd.Series(ols.coef_, X_train.columns)[numbers], label="OLS")
ax.axhline(0.6, color="C1", label="a fair share: 6 split among ten copies")
ax.set(xlabel="Column", ylabel="Coefficient", title="OLS sets near copies against each other")
ax.legend()
plt.show()

# %% [markdown]
# The fit is perfect on the training rows, and a disaster on new ones. With 60 coefficients and an intercept
# for 60 rows, OLS can pass through every point, noise included. It does so by giving near copies huge weights
# of opposite sign, which magnifies the tiny differences between them. On new rows, those differences are new
# noise.
#
# So let us try fewer columns. Write `validation_r2(features, X_train, y_train, X_val, y_val)`. `features` is
# a list of column names. Fit a linear model with an intercept to those columns of the training rows, and
# return its $R^2$ on the validation rows. When `features` is empty, score the **null model**, which predicts
# the mean of `y_train` for every row.


# %%
def validation_r2(features, X_train, y_train, X_val, y_val):
    """Return the validation R² of a linear model of these features."""
    ### BEGIN SOLUTION
    # With only the column of ones, least squares gives the training mean.
    fit, new = (np.column_stack([np.ones(len(X)), *(X[name] for name in features)]) for X in (X_train, X_val))
    weights = np.linalg.lstsq(fit, y_train.to_numpy())[0]
    truth = y_val.to_numpy()
    return 1 - np.mean((truth - new @ weights) ** 2) / truth.var()
    ### END SOLUTION


# %% check="validation_r2"
toy_X = pd.DataFrame({"a": [0.0, 1, 2, 3, 4, 5], "b": [1.0, 0, 0, 1, 1, 0]})
toy_y = 2 * toy_X["a"] + 1
toy_split = toy_X.iloc[:4], toy_y.iloc[:4], toy_X.iloc[4:], toy_y.iloc[4:]
assert np.isclose(validation_r2(["a"], *toy_split), 1), "y is exactly 2a + 1, so a scores 1."
assert validation_r2(["b"], *toy_split) < 0, "b alone predicts the validation rows very badly."
assert np.isclose(validation_r2([], *toy_split), -36), "The null model predicts 4 for y = 9 and 11: R² = -36."

# %% tags=["demo"]
null_r2 = validation_r2([], X_train, y_train, X_val, y_val)
print(f"null model: validation R² {null_r2:.2f}")

# %% [markdown]
# The null model scores just below 0, because the training mean is not quite the validation mean. That is the
# baseline to beat, and it is already far ahead of OLS on everything.
#
# What if we simply take the first column of each kind? Set `x1_z1_r2` to the validation $R^2$, unrounded, of
# the model that uses `x1` and `z1` alone. Remember what became of `z1`.

# %%
### BEGIN SOLUTION
x1_z1_r2 = validation_r2(["x1", "z1_B", "z1_C"], X_train, y_train, X_val, y_val)
### END SOLUTION

# %% check="x1_z1_r2"
assert np.ndim(x1_z1_r2) == 0, "x1_z1_r2 should be one number."
assert 0 < x1_z1_r2 < 1, "This model beats the null model, and is not perfect."

# %% tags=["demo"]
print(f"x1 and z1: validation R² {x1_z1_r2:.2f}")

# %% [markdown]
# Three columns beat sixty. Yet much is left unexplained, because none of the three knows anything about $v$.
# With real data we would not know what was missing, so we need a search that finds out.
#
# ## 3. Forward selection
#
# Forward selection asks one question again and again: given the columns that we have, which one should come
# next?
#
# Write `best_next_feature(chosen, X_train, y_train, X_val, y_val)`. `chosen` is a list of column names, which
# may be empty. Try adding each column that is not yet in it. Return `(name, r2)`: the column that gives the
# highest `validation_r2` together with `chosen`, and that score. Do so **even if every column makes the model
# worse**, or every score is negative. At least one column is always left. Leave `chosen` unchanged.


# %%
def best_next_feature(chosen, X_train, y_train, X_val, y_val):
    """Return (name, r2) for the best column to add to those already chosen."""
    ### BEGIN SOLUTION
    unused = [name for name in X_train.columns if name not in chosen]
    scores = {name: validation_r2([*chosen, name], X_train, y_train, X_val, y_val) for name in unused}
    best = max(scores, key=scores.get)
    return best, scores[best]
    ### END SOLUTION


# %% check="best_next_feature"
toy_X = pd.DataFrame({"a": [3.0, 1, 4, 1, 5, 9, 2, 6], "b": [0.0, 7, 2, 5, 4, 3, 6, 1]})
toy_y = pd.Series([0.5, 14, 5, 9, 9, 5, 12.5, 1])  # about 2b
toy_split = toy_X.iloc[:5], toy_y.iloc[:5], toy_X.iloc[5:], toy_y.iloc[5:]
assert best_next_feature([], *toy_split)[0] == "b", "y follows b closely, so b comes first."
toy_chosen = ["b"]
toy_name, toy_r2 = best_next_feature(toy_chosen, *toy_split)
assert toy_chosen == ["b"], "The list that was passed in has changed."
assert toy_name == "a", "Once b is chosen, a is the only column left, even though it does not help."
assert np.isclose(toy_r2, validation_r2(["b", "a"], *toy_split)), "Return the score of both columns together."

# %% tags=["demo"]
first, _ = best_next_feature([], X_train, y_train, X_val, y_val)
fig, axes = plt.subplots(1, 2, figsize=(10, 3.5), sharey=True, layout="constrained")
for ax, start, title in zip(axes, [[], [first]], ["Step 1: each column alone", f"Step 2: added to {first}"]):
    offers = [name for name in by_cause if name not in start]
    heights = [validation_r2([*start, name], X_train, y_train, X_val, y_val) for name in offers]
    ax.bar([by_cause.index(name) for name in offers], heights)
    ax.set(xticks=centres, xticklabels=blocks, xlabel="Column", title=title)
axes[0].set(ylabel="Validation R²")
plt.show()

# %% [markdown]
# At step 1, the ten copies of $u$ lead. Once one of them is in the model, the other nine have nothing to add,
# and the copies of $v$ leap ahead. Ranking the columns once and taking the top ten would give us $u$ ten
# times. Forward selection avoids that, because it judges each column **together with those already chosen**.
#
# Write `forward_path(n_steps, X_train, y_train, X_val, y_val)`. Start with no features, and add the best next
# feature exactly `n_steps` times, whether or not the score improves. Return a list of `n_steps` pairs
# `(name, r2)`: the column added at each step, and the validation $R^2$ of the model just after that step.
# `n_steps` is between 1 and the number of columns.


# %%
def forward_path(n_steps, X_train, y_train, X_val, y_val):
    """Return a (name, r2) pair for each step of forward selection."""
    ### BEGIN SOLUTION
    path = []
    for _ in range(n_steps):
        chosen = [name for name, _ in path]
        path.append(best_next_feature(chosen, X_train, y_train, X_val, y_val))
    return path
    ### END SOLUTION


# %% check="forward_path"
toy_X = pd.DataFrame({"a": [3.0, 1, 4, 1, 5, 9, 2, 6], "b": [0.0, 7, 2, 5, 4, 3, 6, 1]})
toy_y = pd.Series([0.5, 14, 5, 9, 9, 5, 12.5, 1])  # about 2b
toy_split = toy_X.iloc[:5], toy_y.iloc[:5], toy_X.iloc[5:], toy_y.iloc[5:]
toy_path = list(forward_path(2, *toy_split))
assert [toy_name for toy_name, _ in toy_path] == ["b", "a"], "Two steps add b, then a, even though a hurts."
assert np.isclose(toy_path[1][1], validation_r2(["b", "a"], *toy_split)), "Step 2 scores b and a together."
assert len(list(forward_path(1, *toy_split))) == 1, "One step gives one pair."

# %% [markdown]
# The whole path takes $60 + 59 + \dots + 1 = 1{,}830$ fits: seconds, instead of millennia.

# %% tags=["demo"]
steps = pd.DataFrame(list(forward_path(60, X_train, y_train, X_val, y_val)), columns=["added", "validation"])
steps.index = pd.RangeIndex(1, 61, name="features")
steps["training"] = [
    validation_r2(list(steps.added[:k]), X_train, y_train, X_train, y_train) for k in steps.index
]
steps.head(8).round(3)

# %% tags=["demo"]
fig, axes = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
for ax in axes:
    steps[["training", "validation"]].plot(ax=ax, marker=".", xlabel="Number of features", ylabel="R²")
axes[0].set(title="The whole path (the last steps fall off the chart)", ylim=(0, 1.05))
axes[1].set(title="A closer look", xlim=(0.5, 30), ylim=(0.84, 1))
plt.show()

# %% [markdown]
# The first four picks are one from each block: $u$, $v$, and the two dummies of the letter. Then comes a long
# plateau, where the picks are near ties and mean little. At the end, the model is forced to take columns that
# harm it, and the validation score collapses. The training score rises all the way, and gives no warning.
#
# ### Where to stop
#
# The highest point of a plateau owes a lot to luck. A common rule is to take the *smallest* model that comes
# close to the best.
#
# Write `where_to_stop(scores, tolerance)`. `scores` is a list: `scores[0]` belongs to the model with one
# feature, `scores[1]` to the model with two, and so on. Return the smallest **number of features** whose
# score is at least the highest score minus `tolerance`. The tolerance is 0 or more.


# %%
def where_to_stop(scores, tolerance):
    """Return the size of the smallest model that scores within tolerance of the best."""
    ### BEGIN SOLUTION
    good_enough = max(scores) - tolerance
    return next(size for size, score in enumerate(scores, start=1) if score >= good_enough)
    ### END SOLUTION


# %% check="where_to_stop"
toy_scores = [0.2, 0.7, 0.6, 0.75, 0.1]
assert where_to_stop(toy_scores, 0) == 4, "With no tolerance, the best model wins. It has four features."
assert where_to_stop(toy_scores, 0.1) == 2, "Two features score 0.7, which is within 0.1 of the best."

# %% tags=["demo"]
for allowed in [0, 0.01, 0.02, 0.05]:
    stop = where_to_stop(list(steps.validation), allowed)
    print(f"tolerance {allowed:.2f}: {stop:2} features, validation R² {steps.validation[stop]:.3f}")

# %% [markdown]
# The peak has 11 features. A tolerance of 0.02 brings us down to four, the size of the true model, and
# the score falls only from 0.941 to 0.929.
#
# ## 4. The library's way, and two rivals
#
# scikit-learn's `SequentialFeatureSelector` runs the same search, in either direction. It judges each
# candidate by cross-validation on the rows that you give it, so it needs no validation set.
#
# Write `sfs_features(X, y, n_features, direction, folds)`. Use `SequentialFeatureSelector` with a
# `LinearRegression` to select exactly `n_features` of `X`'s columns. `direction` is `"forward"` or
# `"backward"`. Candidates are judged by their **mean squared error** on `folds`, a list of `(train, test)`
# pairs of row positions. Return the names of the selected columns, in any order.
#
# *Hint:* `cv` accepts such a list. scikit-learn always maximises a score, so it offers the MSE as
# `scoring="neg_mean_squared_error"`.


# %%
def sfs_features(X, y, n_features, direction, folds):
    """Return the names of the columns that SequentialFeatureSelector keeps."""
    ### BEGIN SOLUTION
    selector = SequentialFeatureSelector(
        LinearRegression(),
        n_features_to_select=n_features,
        direction=direction,
        scoring="neg_mean_squared_error",
        cv=folds,
    )
    return list(selector.fit(X, y).get_feature_names_out())
    ### END SOLUTION


# %% check="sfs_features"
toy_X = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 4)), columns=["a", "b", "c", "d"])
toy_y = toy_X["a"] + 2 * toy_X["b"] - 3 * toy_X["d"]
for toy_direction in ["forward", "backward"]:
    toy_names = sfs_features(toy_X, toy_y, 3, toy_direction, list(KFold(2).split(toy_X)))
    assert sorted(toy_names) == ["a", "b", "d"], "y is made of a, b and d. Return those three names."

# %% [markdown]
# We ask for four columns in each direction, from the training rows alone. Forward takes 4 steps to get there,
# and backward takes 56, so allow this cell ten or twenty seconds.

# %%
train_folds = list(KFold(3, shuffle=True, random_state=0).split(X_train))

# %% tags=["demo"]
selected = {"your forward path": list(steps.added[:4])}
for way in ["forward", "backward"]:
    selected[f"library, {way}"] = list(sfs_features(X_train, y_train, 4, way, train_folds))
results = {}
for method, names in selected.items():
    results[method] = validation_r2(names, X_train, y_train, X_val, y_val)
    print(f"{method:18} validation R² {results[method]:.2f}  ", ", ".join(names))

# %% [markdown]
# All three searches find $u$, $v$ and the letter, and score 0.9 or a little more. But they mostly pick
# different names: among near copies, the winner is decided by noise. Backward selection took far longer,
# and had to judge its first removals with models that had more columns than rows. It suits narrow tables
# better.
#
# Instead of dropping columns, we can keep them all and forbid huge weights. **Ridge** adds a penalty on the
# sum of the squared coefficients, and **lasso** on the sum of their absolute values. `alpha` sets the
# strength of the penalty, and has to be tuned. (Our columns have similar scales, so we do not standardise
# them. The next assignment does.)
#
# Write `tune_penalty(model, alphas, folds, X_train, y_train, X_val, y_val)`. `model` is an unfitted `Ridge`
# or `Lasso`, whose other settings you keep. From the list `alphas`, choose the value with the lowest mean
# test MSE over `folds`, which refer to the training rows. Fit the model with that `alpha` to all the training
# rows. Return `(alpha, r2)`, where `r2` is its $R^2$ on the validation rows.
#
# *Hint:* `GridSearchCV` can do the choosing and the refitting. Its own `.score` uses the `scoring` that you
# gave it, which is not $R^2$.


# %%
def tune_penalty(model, alphas, folds, X_train, y_train, X_val, y_val):
    """Choose alpha by cross-validation on the training rows. Return (alpha, validation R²)."""
    ### BEGIN SOLUTION
    search = GridSearchCV(model, {"alpha": alphas}, scoring="neg_mean_squared_error", cv=folds)
    search.fit(X_train, y_train)
    return search.best_params_["alpha"], r2_score(y_val, search.predict(X_val))
    ### END SOLUTION


# %% check="tune_penalty"
toy_X = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 2)), columns=["a", "b"])
toy_y = 3 * toy_X["a"]
toy_train, toy_folds = (toy_X.iloc[:20], toy_y.iloc[:20]), list(KFold(2).split(range(20)))
toy_alpha, toy_r2 = tune_penalty(Ridge(), [1000, 0.01], toy_folds, *toy_train, toy_X[20:], toy_y.iloc[20:])
assert toy_alpha == 0.01, "There is no noise here, so the weakest penalty wins."
assert 0.99 < toy_r2 <= 1, "The second value should be the R² on the validation rows: here, nearly 1."
toy_alpha, _ = tune_penalty(Ridge(), [1000, 0.01], toy_folds, *toy_train, toy_X[20:], -toy_y.iloc[20:])
assert toy_alpha == 0.01, "The validation rows must have no say in alpha."

# %% tags=["demo"]
grid = [0.03, 0.1, 0.3, 1, 3, 10, 30]
fig, axes = plt.subplots(1, 2, figsize=(10, 3.5), sharey=True, layout="constrained")
for ax, (method, penalised) in zip(axes, {"ridge": Ridge(), "lasso": Lasso(max_iter=100_000)}.items()):
    strength, results[method] = tune_penalty(penalised, grid, train_folds, X_train, y_train, X_val, y_val)
    coefficients = pd.Series(
        penalised.set_params(alpha=strength).fit(X_train, y_train).coef_, X_train.columns
    )
    ax.bar(range(60), coefficients[by_cause])
    ax.set(xticks=centres, xticklabels=blocks, xlabel="Column", ylabel="Coefficient")
    ax.set(title=f"{method}, alpha {strength:g}: {(coefficients.abs() > 1e-8).sum()} columns in use")
plt.show()

# %% tags=["demo"]
baselines = {"OLS on all 60": ols.score(X_val, y_val), "null model": null_r2, "x1 and z1": x1_z1_r2}
pd.Series(baselines | results, name="validation R²").round(2).to_frame()

# %% [markdown]
# Ridge shares the weight out among the copies, close to the fair 0.6 for each `x` column. Lasso sets most
# coefficients to exactly zero, so it is a kind of selection too. Both turn the OLS disaster into an $R^2$ of
# 0.92. The noise in $y$ caps any model at about 0.95, so there is little left to gain.
#
# ## 5. Cross-validating a selected model
#
# Forty validation rows make a rough yardstick, so it is natural to cross-validate instead. There are two
# ways to go about it:
#
# - **Outside the folds:** select the features once, on all the rows. Then cross-validate a model of them.
# - **Inside the folds:** select the features afresh in every fold, from that fold's training rows.
#
# Write the second, `cv_with_selection(select, X, y, folds)`. `select` is a function: `select(X, y)` takes a
# DataFrame and a Series, and returns a list of column names, which may be empty. For each `(train, test)`
# pair of row positions in `folds`, call `select` on the `train` rows alone. Fit a linear model of the
# selected columns to those rows (the null model, if there are none), and compute its $R^2$ on the `test`
# rows. Return the mean of these scores. `X` and `y` may have any index.


# %%
def cv_with_selection(select, X, y, folds):
    """Return the mean test R² over folds, with the features selected inside each fold."""
    ### BEGIN SOLUTION
    scores = []
    for train, test in folds:
        X_fit, y_fit = X.iloc[train], y.iloc[train]
        scores.append(validation_r2(select(X_fit, y_fit), X_fit, y_fit, X.iloc[test], y.iloc[test]))
    return np.mean(scores)
    ### END SOLUTION


# %% check="cv_with_selection"
toy_X = pd.DataFrame({"a": [0.0, 1, 2, 3, 4, 5], "b": [1.0, 0, 0, 1, 1, 0]}, index=[9, 4, 7, 2, 8, 6])


def toy_select(toy_rows, toy_target):
    assert len(toy_rows) == len(toy_target) == 4, "select should see only a fold's four training rows."
    return ["a"]


toy_r2 = cv_with_selection(toy_select, toy_X, 2 * toy_X["a"] + 1, list(KFold(3).split(toy_X)))
assert np.isclose(toy_r2, 1), "y is exactly 2a + 1, so every fold scores 1."

# %% [markdown]
# To tell which way is right, we try both where we know the answer. The tables below are **pure noise**: 100
# rows of 500 random columns, and a random target that is unrelated to them. No model can have a true $R^2$
# above 0. For speed, the selector is orthogonal matching pursuit, a close relative of forward selection.


# %% tags=["demo"]
def select_ten(candidates, target):
    pursuit = OrthogonalMatchingPursuit(n_nonzero_coefs=10).fit(candidates, target)
    return list(candidates.columns[pursuit.coef_ != 0])


def both_ways(candidates, target):
    pairs = list(KFold(5, shuffle=True, random_state=0).split(candidates))
    once = select_ten(candidates, target)
    return {
        "outside the folds": cv_with_selection(lambda *_: once, candidates, target, pairs),
        "inside the folds": cv_with_selection(select_ten, candidates, target, pairs),
    }


# %% tags=["demo"]
noise = np.random.default_rng(0).normal(size=(20, 100, 501))
trials = pd.DataFrame(both_ways(pd.DataFrame(n[:, 1:]).add_prefix("n"), pd.Series(n[:, 0])) for n in noise)
ax = trials.plot(marker="o", linestyle="", figsize=(7.5, 4), xticks=range(0, 20, 2))
ax.axhline(0, color="grey", label="the best that is possible")
ax.set(xlabel="Table of pure noise", ylabel="Cross-validated R²", title="Two ways to cross-validate")
ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.15), ncols=3)
plt.show()
trials.mean().round(2)

# %% [markdown] written="why_inside_the_folds"
# Answer in four to six sentences.
#
# 1. Both ways fit the coefficients to each fold's training rows only. How can one of them still find a signal
#    in pure noise?
# 2. Why is the other one's score well *below* zero, and is that a fault of the estimate?
# 3. Look back at the table at the end of section 4. Which of the five scores near 0.9 is flattered in the
#    same way, and how could you get a fair figure for that method?
#
# ### BEGIN SOLUTION
# Among 500 random columns, a few match the target by chance. Selecting on all the rows finds those that match
# it on the test rows too, so every test fold has helped to choose the model that it then scores. Inside the
# folds, the chance matches hold only on the training rows, so on the test rows the model adds noise to the
# mean and does worse than it. That negative score is a fair report of how the procedure does on new data. In
# section 4, "your forward path" is flattered: its columns were chosen on the validation rows that then scored
# it, while the other four were chosen on the training rows alone. A fair figure needs an untouched test set,
# or the whole search repeated inside each fold.
# ### END SOLUTION
# ### BEGIN RUBRIC
# - 1: Explains that selecting on all rows lets the test rows pick columns that match them by chance.
# - 1: Says that the chance matches do not carry over to new rows, so the negative score is honest.
# - 1: Names "your forward path", which was chosen on the validation rows that score it.
# - 1: Proposes an untouched test set, or repeating the whole selection inside each fold.
# ### END RUBRIC

# %% [markdown]
# ## What we found
#
# **Four well-chosen columns explain about 90% of the variance, where all sixty together do far worse than
# guessing the mean.**
#
# - With as many columns as rows, least squares fits the noise. Near copies make it worse.
# - Forward selection judges each column beside those already chosen, so it passes over copies.
# - *Which* copy it picks is luck. A column that was left out is not thereby shown to be irrelevant.
# - Ridge and lasso do as well here, by restraining the weights. They are the subject of the next assignment.
