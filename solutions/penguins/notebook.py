# %% [markdown]
# # Which measurements predict a penguin's weight?
#
# Suppose that you have a penguin's record, but no scales. You know its species, island and sex, and the size
# of its bill and flipper. **Which of these should a linear model use to predict its weight, and how far off
# will the prediction be?**
#
# Eight columns make 256 possible models. Fitting them is easy. The hard part, and the subject of this
# assignment, is comparing them without fooling ourselves. You will
#
# 1. turn the field records into numbers,
# 2. compare a few models on rows that they were not fitted to,
# 3. build cross-validation by hand,
# 4. search all 256 models, and try two shortcuts,
# 5. test the winner, once.
#
# Run the cells in order. Each coding question is followed by a self-check, which catches common slips but
# does not prove you right. Your functions are marked on other tables, so they must work from their arguments,
# and not from this notebook's variables. They must also leave the tables that they are given unchanged.
#
# *The data were collected by Kristen Gorman and the Palmer Station Long Term Ecological Research program in
# Antarctica, and published by Horst, Hill and Gorman (2020) under CC0.*

# %%
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import KFold, train_test_split

raw = pd.read_csv("penguins.csv")
raw.head()

# %% [markdown]
# ## 1. From field records to numbers
#
# Each row is one penguin, and `body_mass_g` is what we want to predict. The fourth penguin above was never
# measured. How many more gaps are there?

# %% tags=["demo"]
print(f"{len(raw)} penguins. Missing values in each column:")
raw.isna().sum()

# %% [markdown]
# Two penguins have no measurements, and 11 have no recorded sex. That is so few of the 344 that we can leave
# them out.
#
# Write `clean(table)`. It returns a DataFrame of the rows that have no missing value in any column, with all
# their columns, in their original order and with their original index labels. It leaves `table` unchanged.


# %%
def clean(table):
    """Return the complete rows of the table."""
    ### BEGIN SOLUTION
    return table.dropna()
    ### END SOLUTION


# %% check="clean"
toy_table = raw.head(6).copy()
toy_clean = clean(toy_table)
assert isinstance(toy_clean, pd.DataFrame), "Return a DataFrame."
assert toy_table.equals(raw.head(6)), "The table that was passed in has changed."
assert list(toy_clean.index) == [0, 1, 2, 4, 5], "Of the first six rows only row 3 goes. Keep the labels."

# %%
penguins = clean(raw)
print(len(penguins), "complete rows")

# %% tags=["demo"]
fig, ax = plt.subplots(figsize=(7.5, 4.5))
for species, colour in {"Adelie": "C0", "Chinstrap": "C1", "Gentoo": "C2"}.items():
    for sex, marker in {"female": "o", "male": "x"}.items():
        group = penguins[(penguins.species == species) & (penguins.sex == sex)]
        ax.plot(group.flipper_length_mm, group.body_mass_g, marker, color=colour, label=f"{species}, {sex}")
ax.set(xlabel="Flipper length (mm)", ylabel="Body mass (g)", title="Longer flippers, heavier penguins")
ax.legend()
plt.show()

# %% [markdown]
# Weight rises with flipper length, roughly along a line. But Gentoos are far heavier than the other two
# species, and within each species the males tend to be heavier than the females. So the text columns matter
# too, and a linear model needs them as numbers.
#
# An **indicator** column holds 1 where something is true, and 0 elsewhere. Three species need only two
# indicators: a penguin that is neither an Adelie nor a Gentoo is a Chinstrap, and a third column would say
# nothing new. The same goes for the three islands.
#
# Write `encode(penguins)`. It takes complete rows with the original columns, and returns a DataFrame with the
# same index and exactly these eight columns, as numbers or booleans:
#
# | column | value |
# |---|---|
# | `isAdelie`, `isGentoo` | whether `species` is `"Adelie"`, or `"Gentoo"` |
# | `fromTorgersen`, `fromBiscoe` | whether `island` is `"Torgersen"`, or `"Biscoe"` |
# | `bill_length_mm`, `bill_depth_mm`, `flipper_length_mm` | as they are |
# | `isFemale` | whether `sex` is `"female"` |
#
# It leaves its input unchanged. It also works when a species is absent from the rows it is given.


# %%
def encode(penguins):
    """Return the eight feature columns."""
    ### BEGIN SOLUTION
    return pd.DataFrame(
        {
            "isAdelie": penguins["species"] == "Adelie",
            "isGentoo": penguins["species"] == "Gentoo",
            "fromTorgersen": penguins["island"] == "Torgersen",
            "fromBiscoe": penguins["island"] == "Biscoe",
            "bill_length_mm": penguins["bill_length_mm"],
            "bill_depth_mm": penguins["bill_depth_mm"],
            "flipper_length_mm": penguins["flipper_length_mm"],
            "isFemale": penguins["sex"] == "female",
        }
    )
    ### END SOLUTION


# %% check="encode"
toy_table = raw.loc[[0, 1, 4]].copy()  # three Adelies from Torgersen: a male and two females
toy_encoded = encode(toy_table)
assert isinstance(toy_encoded, pd.DataFrame), "Return a DataFrame."
assert toy_table.equals(raw.loc[[0, 1, 4]]), "The table that was passed in has changed."
assert toy_encoded.shape == (3, 8), "Three penguins give 3 rows and 8 columns, whatever their species."
assert list(toy_encoded.index) == [0, 1, 4], "Keep the index of the input."
toy_names = {"isAdelie", "isGentoo", "fromTorgersen", "fromBiscoe", "isFemale", *raw.filter(like="_mm")}
assert set(toy_encoded.columns) == toy_names, "Compare your column names with those in the question."
assert list(toy_encoded["isFemale"]) == [0, 1, 1], "The first penguin is male, and the others are female."

# %%
X = encode(penguins).astype(float)
y = penguins["body_mass_g"]
X.head()

# %% [markdown]
# ## 2. Judging a model on rows it has not seen
#
# We measure a model by its **mean squared error** (MSE), here in grams squared. Its square root, the RMSE, is
# the size of a typical miss in grams. This helper fits a linear model to some rows, and measures it on
# others.


# %%
def holdout_mse(X_fit, y_fit, X_new, y_new):
    """Fit a linear model with an intercept to one set of rows, and return its MSE on another."""
    model = LinearRegression().fit(X_fit, y_fit)
    return mean_squared_error(y_new, model.predict(X_new))


# %% [markdown]
# First, the wrong way: measure the model on the very rows it was fitted to. Watch what happens when we add
# columns of random numbers, which cannot tell us anything about a penguin.

# %% tags=["demo"]
random_numbers = np.random.default_rng(0).normal(size=(len(X), 300))
for extra in [0, 100, 200, 300]:
    padded = np.hstack([X, random_numbers[:, :extra]])
    print(f"{extra:3} random columns: training RMSE {holdout_mse(padded, y, padded, y) ** 0.5:3.0f} g")

# %% [markdown]
# The error keeps falling. Least squares can always give a new column a weight of zero, so one more column
# never makes the training fit worse. **Training error always prefers the largest model**, useful or not.
#
# The remedy is to give the rows three separate jobs. *Training* rows fit each model, *validation* rows choose
# between the models, and *test* rows measure the one that was chosen.
#
# Write `split_rows(n, seed)`. It deals the row positions `0, ..., n - 1` at random into three arrays, and
# returns them as `(train, validation, test)`. Every position is in exactly one of them. `validation` and
# `test` each hold 15% of the rows, give or take two rows, and `train` holds the rest. The same `seed` gives
# the same split, and another seed gives another split.
#
# *Hint:* `np.random.default_rng(seed).permutation(n)` shuffles the positions. This file lists one species
# after another, so an unshuffled split would leave almost every Chinstrap out of the training rows.


# %%
def split_rows(n, seed):
    """Return (train, validation, test) row positions: 70%, 15% and 15%."""
    ### BEGIN SOLUTION
    order = np.random.default_rng(seed).permutation(n)
    held_out = round(0.15 * n)
    test, validation, train = np.split(order, [held_out, 2 * held_out])
    return train, validation, test
    ### END SOLUTION


# %% check="split_rows"
toy_parts = [list(toy_part) for toy_part in split_rows(47, 0)]
assert len(toy_parts) == 3, "Return three arrays: train, validation and test."
assert sorted(np.concatenate(toy_parts)) == list(range(47)), "Each position belongs in exactly one part."
assert all(6 <= len(toy_part) <= 9 for toy_part in toy_parts[1:]), "The last two parts hold 15% each."
assert toy_parts == [list(toy_part) for toy_part in split_rows(47, 0)], "The same seed gave another split."
assert toy_parts != [list(toy_part) for toy_part in split_rows(47, 1)], "Another seed gave the same split."

# %% [markdown]
# Here are four models that a biologist might propose. We compare them on the validation rows, and then repeat
# the whole comparison with nine other seeds. This is a trial of the method: nothing that it picks is used
# later.

# %% tags=["demo"]
proposals = {
    "flipper": ["flipper_length_mm"],
    "flipper, sex, Gentoo": ["flipper_length_mm", "isFemale", "isGentoo"],
    "the same and bill depth": ["flipper_length_mm", "isFemale", "isGentoo", "bill_depth_mm"],
    "all eight columns": list(X.columns),
}
split_rmse = pd.DataFrame(index=pd.RangeIndex(10, name="seed"), columns=list(proposals), dtype=float)
for seed in split_rmse.index:
    fit_rows, new_rows, _ = (list(part) for part in split_rows(len(X), seed))
    for name, columns in proposals.items():
        fit, new = X[columns].iloc[fit_rows], X[columns].iloc[new_rows]
        split_rmse.loc[seed, name] = holdout_mse(fit, y.iloc[fit_rows], new, y.iloc[new_rows]) ** 0.5
split_rmse.round(1).assign(winner=split_rmse.idxmin(axis=1))

# %% tags=["demo"]
ax = split_rmse.plot(marker="o", linestyle=":", figsize=(7.5, 4.5), xticks=split_rmse.index)
ax.set(xlabel="Seed of the split", ylabel="Validation RMSE (g)", title="The same four models on ten splits")
ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.15), ncols=2)
plt.show()

# %% [markdown] written="why_splits_disagree"
# Answer in four to six sentences, using your table and plot.
#
# 1. The models and the penguins are the same each time. Why do the errors change with the seed?
# 2. Which comparison between these models could you trust from a single split, and which could you not?
# 3. It is tempting to report the lowest number in the table as the error to expect on new penguins. What is
#    wrong with that?
#
# ### BEGIN SOLUTION
# Each seed puts a different 50 or so penguins in the validation set, and a mean of so few squared errors
# depends heavily on whether some unusually heavy or light birds are among them; the training rows, and so the
# coefficients, change a little too. Flipper length alone is worse by a wide margin on every split, so one
# split is enough to reject it. The other three differ by only a few grams and swap places from seed to seed,
# so one split cannot rank them. The lowest of the 40 numbers is low largely because that validation set
# happened to be easy. Having been picked for being low, it is too optimistic, and a fair estimate needs rows
# that took no part in the choice.
# ### END SOLUTION
# ### BEGIN RUBRIC
# - 1: Says that the validation set is a small random sample, so its error depends on which penguins it holds.
# - 1: Contrasts the large, steady gap to flipper alone with the small, changing gaps between the other three.
# - 1: Explains that a minimum picked from noisy estimates is too optimistic for new penguins.
# ### END RUBRIC

# %% [markdown]
# ## 3. Cross-validation
#
# We want a steadier comparison. Before building one, we lock 15% of the penguins away until section 5. The
# rest are the *development* rows, which we may use as often as we like. This split is provided, so that your
# numbers match the text from here on.

# %%
X_dev, X_test, y_dev, y_test = train_test_split(X, y, test_size=0.15, random_state=1)
print(len(X_dev), "development rows and", len(X_test), "test rows")

# %% [markdown]
# **k-fold cross-validation** deals the development rows into `k` groups, called folds. Each fold takes one
# turn at being held out, while the model is fitted to all the others. With `k = n`, each fold is one row:
# that is **leave-one-out**. (By custom a held-out fold is also called "test". It has nothing to do with the
# rows that we just locked away.)
#
# Write `kfold_indices(n, k)`, by hand, for any `k` from 2 to `n`. It gives `k` pairs `(train, test)` of row
# positions, taken from `0, ..., n - 1`:
#
# - every row is in exactly one `test`,
# - each `train` is all the rows that are not in its `test`,
# - the sizes of the `test` parts differ by at most one, even when `k` does not divide `n`.
#
# Any order will do, shuffled or not.


# %%
def kfold_indices(n, k):
    """Return k (train, test) pairs of row positions."""
    ### BEGIN SOLUTION
    rows = np.arange(n)
    return [(np.setdiff1d(rows, test), test) for test in np.array_split(rows, k)]
    ### END SOLUTION


# %% check="kfold_indices"
toy_folds = [(list(toy_train), list(toy_test)) for toy_train, toy_test in kfold_indices(11, 3)]
assert len(toy_folds) == 3, "k = 3 should give three pairs."
toy_tests = [toy_test for _, toy_test in toy_folds]
assert sorted(np.concatenate(toy_tests)) == list(range(11)), "Each of the 11 rows should be tested once."
assert sorted(map(len, toy_tests)) == [3, 4, 4], "Fold sizes may differ by one at most."
for toy_train, toy_test in toy_folds:
    assert sorted(toy_train + toy_test) == list(range(11)), "train should be all the rows outside test."

# %% tags=["demo"]
fig, axes = plt.subplots(1, 2, figsize=(9, 3.5), layout="constrained")
for ax, n_folds, title in zip(axes, [5, 12], ["5-fold", "Leave-one-out"]):
    held = [np.isin(range(12), list(test)) for _, test in kfold_indices(12, n_folds)]
    ax.pcolormesh(range(12), range(1, n_folds + 1), held, cmap="Blues", vmin=-0.3, edgecolors="white")
    ax.set(xlabel="Row position", ylabel="Fold", yticks=range(1, n_folds + 1), title=title)
    ax.invert_yaxis()
fig.suptitle("Your folds for 12 rows: dark rows are held out")
plt.show()

# %% [markdown]
# Each column of the picture has exactly one dark square: every row is predicted once, by a model that has not
# seen it.
#
# Write `cv_mse(X, y, features, folds)`. `X` is a DataFrame and `y` a Series, **with any index**. `features`
# is a list of column names, and `folds` is a list of `(train, test)` pairs of row positions, as integer
# arrays. For each fold, fit a linear model with an intercept to the `train` rows of those columns, and
# compute its MSE on the `test` rows. Return the mean of these MSEs, one for each fold. Leave `X` and `y` as
# they were.
#
# When `features` is empty, the model predicts the mean of `y` over the fold's `train` rows. This is the
# **null model**, the baseline that any useful model must beat.
#
# *Hint:* after cleaning and splitting, the row labelled 7 is no longer at position 7. `.loc` takes labels,
# and `.iloc` takes positions.


# %%
def cv_mse(X, y, features, folds):
    """Return the mean over folds of a linear model's test MSE."""
    ### BEGIN SOLUTION
    # With only the column of ones, least squares gives the training mean.
    design = np.column_stack([np.ones(len(X)), *(X[name].to_numpy() for name in features)])
    target = y.to_numpy()
    errors = []
    for train, test in folds:
        weights = np.linalg.lstsq(design[train], target[train])[0]
        errors.append(np.mean((target[test] - design[test] @ weights) ** 2))
    return np.mean(errors)
    ### END SOLUTION


# %% check="cv_mse"
toy_X = pd.DataFrame({"a": [0.0, 1, 2, 3, 4, 5], "b": [1.0, 0, 0, 1, 1, 0]}, index=[9, 4, 7, 2, 8, 6])
toy_y = 2 * toy_X["a"] + 1
toy_folds = [(np.arange(3, 6), np.arange(3)), (np.arange(3), np.arange(3, 6))]
assert np.isclose(cv_mse(toy_X, toy_y, ["a"], toy_folds), 0), "y is exactly 2a + 1, so a makes no error."
assert cv_mse(toy_X, toy_y, ["b"], toy_folds) > 1, "b alone predicts y badly, so its MSE is well above 0."
assert np.isclose(cv_mse(toy_X, toy_y, [], toy_folds), 116 / 3), (
    "With no features, y = 1, 3, 5 is predicted as 9, and y = 7, 9, 11 as 3: an MSE of 38.67 in each fold."
)

# %% [markdown]
# Models must be compared on the same folds, or luck in the folds gets mixed up with the differences between
# the models. We fix five shuffled folds for all that follows, and check them against your leave-one-out.

# %%
dev_folds = list(KFold(5, shuffle=True, random_state=0).split(X_dev))

# %% tags=["demo"]
one_out = [(np.array(list(fit)), np.array(list(new))) for fit, new in kfold_indices(len(X_dev), len(X_dev))]
pd.DataFrame(
    {
        scheme: {
            name: cv_mse(X_dev, y_dev, columns, pairs) ** 0.5
            for name, columns in {"null model": [], **proposals}.items()
        }
        for scheme, pairs in {"5-fold RMSE (g)": dev_folds, "leave-one-out RMSE (g)": one_out}.items()
    }
).round(1)

# %% [markdown]
# Guessing the mean misses by about 800 g. Flipper length alone halves that, and the three richer models get
# to about 300 g. Leave-one-out tells the same story as five folds, but takes 283 fits for each model instead
# of five. We will stay with five.
#
# ## 4. Searching for the best model
#
# ### Try them all
#
# Each of the eight columns is either in or out, which makes $2^8 = 256$ models: few enough to try every one.
#
# Write `best_subset(X, y, folds)`. It returns `(features, mse)`: the names in the subset of `X`'s columns
# with the lowest `cv_mse`, in any order, and that error. The empty subset and the full one both count. `X`
# may have any number of columns, with any names. Here and below, leave `X` and `y` unchanged, and break exact
# ties as you like.
#
# *Hint:* `combinations(X.columns, size)` gives every subset of one size, as tuples.


# %%
def best_subset(X, y, folds):
    """Return (features, mse) for the subset of columns with the lowest cross-validated error."""
    ### BEGIN SOLUTION
    subsets = [list(names) for size in range(len(X.columns) + 1) for names in combinations(X.columns, size)]
    errors = [cv_mse(X, y, names, folds) for names in subsets]
    return subsets[np.argmin(errors)], min(errors)
    ### END SOLUTION


# %% check="best_subset"
toy_X = pd.DataFrame({"a": [3.0, 1, 4, 1, 5, 9, 2, 6], "b": [0.0, 1, 2, 3, 4, 5, 6, 7]})
toy_y = pd.Series([0.5, 1, 4, 7, 8, 9, 12.5, 14])  # about 2b
toy_folds = list(KFold(4).split(toy_X))
toy_features, toy_mse = best_subset(toy_X, toy_y, toy_folds)
toy_features = list(toy_features)
assert "b" in toy_features, "y follows b closely, so the best subset includes b."
assert np.isclose(toy_mse, cv_mse(toy_X, toy_y, toy_features, toy_folds)), "Return that subset's cv_mse."
assert toy_mse <= cv_mse(toy_X, toy_y, ["a", "b"], toy_folds) + 1e-9, "Another subset has a lower error."

# %% [markdown]
# The next two cells each fit 1,280 models, and may take several seconds.

# %% tags=["demo"]
best_features, best_mse = best_subset(X_dev, y_dev, dev_folds)
print(f"MSE {best_mse:,.0f}, RMSE {best_mse**0.5:.0f} g, with", ", ".join(best_features))

# %% tags=["demo"]
every_model = pd.DataFrame(
    {"size": size, "rmse": cv_mse(X_dev, y_dev, list(names), dev_folds) ** 0.5}
    for size in range(9)
    for names in combinations(X_dev.columns, size)
)
fig, axes = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
for ax in axes:
    ax.plot(every_model["size"], every_model["rmse"], ".", color="grey", alpha=0.5, label="one model")
    ax.plot(every_model.groupby("size")["rmse"].min(), "o-", label="best of its size")
    ax.set(xlabel="Number of features", ylabel="Cross-validated RMSE (g)")
axes[0].set(title="All 256 models")
axes[0].legend()
axes[1].set(title="A closer look at the best", xlim=(2.5, 8.5), ylim=(290, 315))
plt.show()

# %% [markdown]
# The winner uses everything but the two island columns: once we know a penguin's species, sex and size, its
# address does not help. Unlike training error, the cross-validated error turns up again when useless columns
# are added.
#
# Notice how flat the bottom is. Three features bring nearly all of the gain, and the best models with four to
# eight features are within a few grams of each other. Other folds could well crown another of them.
#
# ### Two shortcuts
#
# Every new column doubles the work: 30 columns make over a billion subsets. A **greedy** search changes one
# column at a time, and never goes back on a step.
#
# Write `forward_selection(X, y, folds)`. Start with no features. At each step, try adding each unused column,
# and add the one that gives the lowest `cv_mse`. Stop, without adding it, at the first step where that error
# is no lower than the current model's, or when no column is left. Return `(features, mse)`: the names **in
# the order they were added**, and the final model's error.


# %%
def forward_selection(X, y, folds):
    """Add the most helpful column until none helps. Return (features, mse)."""
    ### BEGIN SOLUTION
    chosen, mse = [], cv_mse(X, y, [], folds)
    while unused := [name for name in X.columns if name not in chosen]:
        error, name = min((cv_mse(X, y, [*chosen, name], folds), name) for name in unused)
        if error >= mse:
            break
        chosen, mse = [*chosen, name], error
    return chosen, mse
    ### END SOLUTION


# %% check="forward_selection"
toy_X = pd.DataFrame({"a": [3.0, 1, 4, 1, 5, 9, 2, 6], "b": [0.0, 1, 2, 3, 4, 5, 6, 7]})
toy_y = pd.Series([0.5, 1, 4, 7, 8, 9, 12.5, 14])  # about 2b
toy_folds = list(KFold(4).split(toy_X))
toy_features, toy_mse = forward_selection(toy_X, toy_y, toy_folds)
toy_features = list(toy_features)
assert toy_features[:1] == ["b"], "y follows b closely, so b should be added first."
assert len(toy_features) == len(set(toy_features)), "No column should be added twice."
assert np.isclose(toy_mse, cv_mse(toy_X, toy_y, toy_features, toy_folds)), "Return the final model's cv_mse."

# %% [markdown]
# Now go the other way. Write `backward_selection(X, y, folds)`. Start with every column. At each step, try
# removing each remaining column, and remove the one whose removal gives the lowest `cv_mse`. Stop, without
# removing it, at the first step where that error is no lower than the current model's, or when no column is
# left. Return `(features, mse)`: the remaining names, in any order, and the final model's error.


# %%
def backward_selection(X, y, folds):
    """Remove the most harmful column until every removal hurts. Return (features, mse)."""
    ### BEGIN SOLUTION
    kept, mse = list(X.columns), cv_mse(X, y, list(X.columns), folds)
    while kept:
        smaller = [[name for name in kept if name != dropped] for dropped in kept]
        error, names = min((cv_mse(X, y, names, folds), names) for names in smaller)
        if error >= mse:
            break
        kept, mse = names, error
    return kept, mse
    ### END SOLUTION


# %% check="backward_selection"
toy_X = pd.DataFrame({"a": [3.0, 1, 4, 1, 5, 9, 2, 6], "b": [0.0, 1, 2, 3, 4, 5, 6, 7]})
toy_y = pd.Series([0.5, 1, 4, 7, 8, 9, 12.5, 14])  # about 2b
toy_folds = list(KFold(4).split(toy_X))
toy_features, toy_mse = backward_selection(toy_X, toy_y, toy_folds)
toy_features = list(toy_features)
assert "b" in toy_features, "y follows b closely, so b should stay."
assert np.isclose(toy_mse, cv_mse(toy_X, toy_y, toy_features, toy_folds)), "Return the final model's cv_mse."
assert toy_mse <= cv_mse(toy_X, toy_y, ["b"], toy_folds) + 1e-9, "Removing a would lower the error."

# %% tags=["demo"]
forward_features, forward_mse = forward_selection(X_dev, y_dev, dev_folds)
backward_features, backward_mse = backward_selection(X_dev, y_dev, dev_folds)
print(f"best subset  MSE {best_mse:,.0f} ", ", ".join(best_features))
print(f"backward     MSE {backward_mse:,.0f} ", ", ".join(backward_features))
print(f"forward      MSE {forward_mse:,.0f} ", ", ".join(forward_features))

# %% [markdown]
# Backward selection finds the winner after trying only 22 models. Forward selection stops two columns short
# of it. To see why, offer it those two columns, one at a time and then together.

# %% tags=["demo"]
for added in [[], ["isAdelie"], ["bill_length_mm"], ["isAdelie", "bill_length_mm"]]:
    offered = cv_mse(X_dev, y_dev, [*forward_features, *added], dev_folds)
    print(f"MSE {offered:,.0f} with", " and ".join(added) or "nothing added")
penguins.groupby("species")[["bill_length_mm", "body_mass_g"]].mean().round(1)

# %% [markdown]
# Each column makes the model worse alone, and together they make it better. Chinstraps have much longer bills
# than Adelies, yet weigh about the same. A long bill therefore points to a heavy bird only once the model can
# tell those two species apart. A search that adds one column at a time cannot see such a pair.
#
# Backward selection starts with the pair in place, but it is greedy too, and on other data it is the one that
# gets stuck. Here the miss is cheap: about 3 g of RMSE.
#
# ## 5. One look at the test set
#
# Every choice is now made, and the 50 penguins that we locked away have had no say in any of them. It is time
# to unlock them.
#
# Write `choose_and_test(X_dev, y_dev, folds, X_test, y_test)`. Choose the features with `best_subset` on the
# development rows, to which `folds` refers. Fit a linear model with those features to **all** the development
# rows. Return `(features, mse)`: the names, in any order, and that model's MSE on the test rows. You may
# assume that at least one feature is chosen.


# %%
def choose_and_test(X_dev, y_dev, folds, X_test, y_test):
    """Choose and fit a model on the development rows. Return (features, test MSE)."""
    ### BEGIN SOLUTION
    features = list(best_subset(X_dev, y_dev, folds)[0])
    return features, holdout_mse(X_dev[features], y_dev, X_test[features], y_test)
    ### END SOLUTION


# %% check="choose_and_test"
toy_X = pd.DataFrame({"a": [3.0, 1, 4, 1, 5, 9, 2, 6], "b": [0.0, 1, 2, 3, 4, 5, 6, 7]})
toy_y = pd.Series([0.5, 1, 4, 7, 8, 9, 12.5, 14])  # about 2b
toy_folds = list(KFold(4).split(toy_X))
toy_features, toy_mse = choose_and_test(toy_X, toy_y, toy_folds, toy_X, toy_y)
toy_features_after, toy_mse_after = choose_and_test(toy_X, toy_y, toy_folds, toy_X, toy_y + 100 * toy_X["a"])
assert set(toy_features) == set(toy_features_after), "The test rows must have no say in the features."
assert toy_mse_after > toy_mse + 1000, "Test targets that are far off should give a large test error."

# %% tags=["demo"]
final_features, test_mse = choose_and_test(X_dev, y_dev, dev_folds, X_test, y_test)
final_features = list(final_features)
predicted = LinearRegression().fit(X_dev[final_features], y_dev).predict(X_test[final_features])
print(f"Test RMSE: {test_mse**0.5:.0f} g. Null model: {np.mean((y_test - y_dev.mean()) ** 2) ** 0.5:.0f} g.")

fig, ax = plt.subplots(figsize=(5, 5))
ax.plot(predicted, y_test, "o", label="test penguin")
ax.axline((4000, 4000), slope=1, color="grey", label="perfect prediction")
ax.set(xlabel="Predicted mass (g)", ylabel="Measured mass (g)", title="The chosen model on the test set")
ax.legend()
plt.show()

# %% [markdown]
# The test RMSE is 274 g, about a third of the null model's. It is 20 g below the cross-validated 294 g,
# which is well within the spread that you saw between splits in section 2. If we now went back and changed
# the model to improve this number, the test rows would have become validation rows, and we would need new
# ones.
#
# ## What we found
#
# **Species, sex, and the bill and flipper measurements predict a penguin's weight to about 300 g. The island
# adds nothing.** Flipper length, sex and being a Gentoo do almost as well by themselves.
#
# - Training error cannot choose a model's size.
# - Cross-validation gives every row a turn at being held out, and compares all models on the same folds.
# - Greedy searches are cheap, and can miss columns that only work together.
# - The test set is used once, after every choice is made.
#
# The next assignment has 60 columns, and trying every subset is out of the question.
