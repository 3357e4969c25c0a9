# %% [markdown]
# # Does a committee of models beat its best member?
#
# A linear model, a forest and a boosted ensemble make different mistakes. *Stacking* tries to profit from
# that: it trains one more model, the *combiner*, to weigh their predictions. **Does that predict the
# progress of diabetes better than the best single model, and how would we know?**
#
# You will build a stack by hand, break it on purpose, and run a fair contest between seven models. Then you
# will try three ways to catch a misleading result, and use what you learnt on a published table. Allow two
# to three hours.
#
# The diabetes data are from Efron, Hastie, Johnstone and Tibshirani (2004), and ship with scikit-learn.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.datasets import load_diabetes
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor, StackingRegressor
from sklearn.linear_model import ElasticNet, LinearRegression, Ridge
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

# %% [markdown]
# ## 1. Three models, and a prediction for every patient
#
# We have 442 patients and ten measurements. The target is a score for how far the disease progressed in a
# year, from 25 to 346. We measure the *mean absolute error* (MAE), in points of that score.

# %%
X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
X.head()

# %% [markdown]
# The committee has three members. Ridge fits a weighted sum. A *random forest* averages many deep decision
# trees. *Boosting* adds up small trees, each correcting those before it. You need no more than that here.


# %%
def standardised(model):
    """Return the model behind a scaler. Its setting `alpha`, say, is then called `model__alpha`."""
    return Pipeline([("scale", StandardScaler()), ("model", model)])


def five_folds(rows):
    """Return five shuffled (train, test) pairs of row positions."""
    return list(KFold(5, shuffle=True, random_state=0).split(rows))


# %%
models = {
    "ridge": standardised(Ridge(alpha=10)),
    "forest": RandomForestRegressor(n_estimators=30, max_features=0.5, random_state=0),
    "boosting": HistGradientBoostingRegressor(max_iter=60, max_depth=3, random_state=0),
}
folds = five_folds(X)

# %% [markdown]
# Cross-validation usually keeps one score per fold. Keep the predictions instead, and every patient gets an
# *out-of-fold* prediction, made by a model that never saw that patient.
#
# These rules hold **in every question**:
#
# - `X` is a DataFrame and `y` a Series of numbers. They share an index, which can be anything.
# - `folds` is a list of `(train, test)` pairs of integer arrays of row **positions**. Each row is in exactly
#   one `test`.
# - A model is an unfitted scikit-learn regressor. `clone(model)` gives a fresh copy to fit.
#
# Write `out_of_fold(model, X, y, folds)`. In each fold, fit a copy of `model` on the `train` rows (which
# need not be all the other rows) and predict the `test` rows. Return a 1-D array with one prediction per
# row, **in the order of the rows of `X`**. Leave `model` itself unfitted.


# %%
def out_of_fold(model, X, y, folds):
    """Return each row's prediction from the fold in which it is a test row."""
    ### BEGIN SOLUTION
    predictions = np.empty(len(y))
    for train, test in folds:
        predictions[test] = clone(model).fit(X.iloc[train], np.asarray(y)[train]).predict(X.iloc[test])
    return predictions
    ### END SOLUTION


# %% check="out_of_fold"
toy_X = pd.DataFrame({"a": [0.0, 1.0, 2.0, 3.0]}, index=[3, 2, 1, 0])
toy_y = pd.Series([1, 10, 2, 20], index=toy_X.index)
toy_folds = [(np.array([0, 2]), np.array([1, 3])), (np.array([1, 3]), np.array([0, 2]))]
toy_model = DummyRegressor()  # predicts the mean of its training targets
toy_predicted = np.asarray(out_of_fold(toy_model, toy_X, toy_y, toy_folds))
assert toy_predicted.shape == (4,), "Return one prediction per row."
assert np.allclose(toy_predicted, [15, 1.5, 15, 1.5]), "Rows 0 and 2 should get 15, and rows 1 and 3 get 1.5."
assert not hasattr(toy_model, "constant_"), "Fit a clone, and leave the model that was passed in unfitted."

# %% tags=["demo"]
baseline = mean_absolute_error(y, out_of_fold(DummyRegressor(), X, y, folds))
held_out = pd.DataFrame({name: out_of_fold(model, X, y, folds) for name, model in models.items()})
fig, axes = plt.subplots(1, 3, figsize=(11, 3.8), sharex=True, sharey=True, layout="constrained")
for ax, name in zip(axes, models):
    ax.scatter(held_out[name], y, s=10, alpha=0.5)
    ax.axline((150, 150), slope=1, color="black", linestyle="--")
    ax.set(title=f"{name}: MAE {mean_absolute_error(y, held_out[name]):.1f}", xlabel="out-of-fold prediction")
axes[0].set_ylabel("true score")
fig.suptitle(f"Predicting the mean gives MAE {baseline:.1f}")
plt.show()

# %% [markdown]
# All three are far better than the baseline, and all scatter widely around the dashed line of perfect
# predictions. A committee can only help where its members go wrong on *different* patients. Do they?

# %% tags=["demo"]
held_out.sub(y, axis=0).corr().round(2).rename_axis("correlation of errors")

# %% [markdown]
# Hardly: the errors all correlate at more than 0.9. We should expect a small gain at best.
#
# ## 2. A stack by hand
#
# Write `stack_by_hand(models, X, y, X_new, folds)`. `models` is a dict from names to models, and `X_new` is
# a DataFrame of new patients, with the columns of `X`.
#
# 1. Make a table of out-of-fold predictions, with one column per model.
# 2. Fit the combiner, a plain `LinearRegression()`, to predict `y` from that table.
# 3. Fit a copy of each model on **all** of `X` and `y`, and predict `X_new`.
# 4. Pass those predictions through the combiner.
#
# Return the pair `(weights, predictions)` of 1-D arrays: the combiner's coefficients in the order of
# `models`, without its intercept, and its predictions for `X_new`. Leave the models in the dict unfitted.


# %%
def stack_by_hand(models, X, y, X_new, folds):
    """Return the combiner's weights, and the stack's predictions for X_new."""
    ### BEGIN SOLUTION
    table = np.column_stack([out_of_fold(model, X, y, folds) for model in models.values()])
    combiner = LinearRegression().fit(table, y)
    new_table = np.column_stack([clone(model).fit(X, y).predict(X_new) for model in models.values()])
    return combiner.coef_, combiner.predict(new_table)
    ### END SOLUTION


# %% check="stack_by_hand"
toy_X = pd.DataFrame({"a": np.arange(10.0)})
toy_y = 3 * toy_X["a"] + 1
toy_models = {"line": LinearRegression(), "constant": DummyRegressor()}
toy_new = pd.DataFrame({"a": [20.0, 30.0, 40.0]})
toy_weights, toy_predicted = stack_by_hand(toy_models, toy_X, toy_y, toy_new, five_folds(toy_X))
assert np.shape(toy_weights) == (2,), "Return the weights first, one per model."
assert np.allclose(toy_weights, [1, 0]), "The first model is perfect here, so it should get all the weight."
assert np.allclose(toy_predicted, [61, 91, 121]), "The predictions should follow the line y = 3a + 1."
assert not hasattr(toy_models["line"], "coef_"), "Fit clones, and leave the models in the dict unfitted."
toy_models = {"flexible": SVR(C=1000, gamma=10, epsilon=0)}  # can fit any training targets
toy_weights, _ = stack_by_hand(toy_models, toy_X, toy_y % 7, toy_new, five_folds(toy_X))
assert not np.isclose(list(toy_weights)[0], 1, atol=0.01), (
    "The combiner seems to have seen in-sample predictions."
)

# %% [markdown]
# ## 3. The tempting shortcut
#
# Step 1 is slow, and step 3 fits every model anyway. Why not let those fitted models predict `X` itself,
# and train the combiner on that? Try it, so that you will recognise the symptoms.
#
# Write `leaky_stack(models, X, y, X_new)`. It returns the same pair as `stack_by_hand`, but its combiner
# is fitted to the predictions that the models, fitted on all of `X`, make **for `X`**. Again, fit copies, and
# leave the models in the dict unfitted.


# %%
def leaky_stack(models, X, y, X_new):
    """Return the weights and predictions of a stack whose combiner learns from in-sample predictions."""
    ### BEGIN SOLUTION
    fitted = [clone(model).fit(X, y) for model in models.values()]
    combiner = LinearRegression().fit(np.column_stack([model.predict(X) for model in fitted]), y)
    return combiner.coef_, combiner.predict(np.column_stack([model.predict(X_new) for model in fitted]))
    ### END SOLUTION


# %% check="leaky_stack"
toy_X = pd.DataFrame({"a": np.arange(10.0)})
toy_y = toy_X["a"] ** 2
toy_models = {"ridge": Ridge(alpha=100)}
toy_weights, toy_predicted = leaky_stack(toy_models, toy_X, toy_y, toy_X.iloc[:3])
assert not hasattr(toy_models["ridge"], "coef_"), "Fit clones, and leave the models in the dict unfitted."
assert np.shape(toy_weights) == (1,), "Return the weights first, one per model."
assert np.shape(toy_predicted) == (3,), "Return one prediction for each row of X_new."
toy_line = LinearRegression().fit(toy_X, toy_y).predict(toy_X.iloc[:3])
assert np.allclose(toy_predicted, toy_line), "With one column, this combiner should undo ridge's shrinkage."

# %% [markdown]
# To judge a stack we need patients that neither its members nor its combiner have seen. So we build both
# stacks inside each training fold, and have them predict every patient.

# %% tags=["demo"]
rows = []
for train, test in folds:
    X_train, y_train = X.iloc[train], y.iloc[train]
    honest = stack_by_hand(models, X_train, y_train, X, list(KFold(5).split(X_train)))
    leaky = leaky_stack(models, X_train, y_train, X)
    for name, (weights, predicted) in {"honest": honest, "leaky": leaky}.items():
        errors = np.abs(np.asarray(predicted) - y.to_numpy())
        rows.append([name, *weights, errors[train].mean(), errors[test].mean()])
columns = ["stack", *(f"{name} weight" for name in models), "train MAE", "test MAE"]
pd.DataFrame(rows, columns=columns).groupby("stack").mean().round(2)

# %% [markdown] written="why_the_leaky_stack_loses"
# Explain this table in four or five sentences. Which member does the leaky combiner favour, and why? Why
# does it look so good on the training rows and then lose on held-out ones? What do out-of-fold predictions
# change?
#
# ### BEGIN SOLUTION
# The leaky combiner gives the forest a weight above 1, and the others negative weights. Deep trees nearly
# memorise their training rows, so in sample the forest looks almost perfect, although it is the weakest
# member on new patients. The training MAE of about 12 measures that memory. New patients have not been
# memorised, so the stack then amplifies the forest's errors, and at about 50 it is worse than any member.
# Out-of-fold predictions have the errors that each model makes on unseen patients, so the combiner learns
# weights for the situation in which it will be used, and trusts ridge most.
# ### END SOLUTION
# ### BEGIN RUBRIC
# - 1: Says that it favours the forest, because the forest nearly memorises its training rows.
# - 1: Explains that this accuracy does not carry over to new rows, so the weights are wrong for them.
# - 1: Says that out-of-fold predictions show the combiner the errors that models make on unseen rows.
# ### END RUBRIC

# %% [markdown]
# ## 4. The stack against its parts
#
# scikit-learn's `StackingRegressor` does your four steps. It takes a list of `(name, model)` pairs, the
# combiner as `final_estimator`, and its own folds as `cv`. Being a model like any other, it can be
# cross-validated, which puts folds inside folds: the *inner* ones train the combiner, and the *outer* ones
# judge the result. This is **nested** cross-validation.
#
# Write `stack_and_parts(models, X, y, folds, k)`.
#
# - Return a dict of out-of-fold predictions over `folds`: a 1-D array under each name in `models`, and one
#   more under `"stack"`.
# - The stack combines all the models with `LinearRegression()`. Its inner folds are `KFold(k)`, unshuffled,
#   on the outer fold's training rows. That is what `cv=k` gives.
# - Leave the dict `models` unchanged.


# %%
def stack_and_parts(models, X, y, folds, k):
    """Return a dict of out-of-fold predictions, for each model and for their stack."""
    ### BEGIN SOLUTION
    stack = StackingRegressor(list(models.items()), final_estimator=LinearRegression(), cv=k)
    return {name: out_of_fold(model, X, y, folds) for name, model in {**models, "stack": stack}.items()}
    ### END SOLUTION


# %% check="stack_and_parts"
toy_X = pd.DataFrame({"a": np.arange(20.0)})
toy_y = 3 * toy_X["a"] + 1
toy_models = {"shrunk": Ridge(alpha=100), "line": LinearRegression()}
toy_result = stack_and_parts(toy_models, toy_X, toy_y, five_folds(toy_X), 2)
assert isinstance(toy_result, dict), "Return a dict."
assert set(toy_result) == {"shrunk", "line", "stack"}, (
    'The keys should be the names of the models, and "stack".'
)
assert len(toy_models) == 2, "Leave the dict of models unchanged."
assert np.allclose(toy_result["stack"], toy_y), "One member is perfect here, so the stack should be too."
toy_test = five_folds(toy_X)[0][1]
toy_y.iloc[toy_test] += 50
toy_after = np.asarray(stack_and_parts(toy_models, toy_X, toy_y, five_folds(toy_X), 2)["stack"])
assert np.allclose(toy_after[toy_test], 3 * toy_test + 1), "A fold's own targets changed its predictions."

# %% tags=["demo"]
errors = pd.DataFrame(stack_and_parts(models, X, y, folds, 5)).sub(y, axis=0).abs()
by_fold = pd.DataFrame({f"fold {i}": errors.iloc[test].mean() for i, (_, test) in enumerate(folds, 1)})
by_fold.assign(overall=errors.mean()).round(1).rename_axis("MAE")

# %% [markdown]
# The stack's overall MAE matches your honest one. It is ahead of the forest, level with boosting, and about
# a point *behind* ridge: weights have to be estimated too, and that costs something when the members agree
# so closely. Notice also that one model's MAE moves by several points from fold to fold.
#
# ## 5. A fair contest
#
# We chose the members' settings by hand, and another choice might change the ranking. In a fair contest,
# every model is tuned. Tuning is learning, so it too gets inner folds, and never sees the outer test rows.
#
# Write `nested_cv(model, grid, X, y, folds, k)`. `grid` is a dict from the names of settings to lists of
# values, as `GridSearchCV` takes it. An empty grid means that there is nothing to tune. In each outer fold:
#
# 1. Try every combination in `grid`, with unshuffled `KFold(k)` on the training rows. Choose the one with
#    the **lowest MAE**, averaged over those inner folds. In a tie, take any.
# 2. Refit with it on all the training rows, and predict the test rows.
#
# Return the pair `(predictions, chosen)`: the out-of-fold predictions, in the order of the rows, and a list
# with each outer fold's dict of chosen settings. scikit-learn's scores are always "higher is better", so it
# offers MAE with a minus sign, as `scoring="neg_mean_absolute_error"`.


# %%
def nested_cv(model, grid, X, y, folds, k):
    """Return out-of-fold predictions of the tuned model, and the settings chosen in each fold."""
    ### BEGIN SOLUTION
    predictions, chosen = np.empty(len(y)), []
    for train, test in folds:
        search = GridSearchCV(model, grid, scoring="neg_mean_absolute_error", cv=k)
        predictions[test] = search.fit(X.iloc[train], y.iloc[train]).predict(X.iloc[test])
        chosen.append(search.best_params_)
    return predictions, chosen
    ### END SOLUTION


# %% check="nested_cv"
toy_X = pd.DataFrame({"a": np.arange(8.0)})
toy_y = pd.Series([1.0, 1.0, 1.0, 1.0, 9.0, 9.0, 9.0, 9.0])
toy_model = DummyRegressor(strategy="constant")  # always predicts its setting `constant`
toy_folds = list(KFold(2).split(toy_X))
toy_predicted, toy_chosen = nested_cv(toy_model, {"constant": [1, 5, 9]}, toy_X, toy_y, toy_folds, 2)
assert list(toy_chosen) == [{"constant": 9}, {"constant": 1}], "Each fold should suit its own training rows."
assert np.allclose(toy_predicted, toy_y[::-1]), "Each half should get the constant chosen on the other half."

# %% [markdown]
# Three newcomers join the baseline, ridge and the trees. The *elastic net* mixes the ridge and lasso
# penalties. A *support vector machine* (SVM) predicts from similar patients, and a small *neural network*
# learns its own combinations of the columns. The contest takes a few seconds.

# %% tags=["demo"]
network = MLPRegressor(
    hidden_layer_sizes=(32,), learning_rate_init=0.03, early_stopping=True, max_iter=2000, random_state=0
)
contenders = {
    "baseline": (DummyRegressor(), {}),
    "ridge": (standardised(Ridge()), {"model__alpha": [0.1, 1, 10, 100]}),
    "elastic net": (standardised(ElasticNet(max_iter=10_000)), {"model__alpha": [0.01, 0.1, 1]}),
    "SVM": (standardised(SVR()), {"model__C": [0.01, 0.1, 1]}),
    "forest": (RandomForestRegressor(n_estimators=50, random_state=0), {"max_features": [0.2, 0.5]}),
    "boosting": (HistGradientBoostingRegressor(max_iter=60, random_state=0), {"max_depth": [2, 3]}),
    "neural network": (standardised(network), {"model__alpha": [0.1, 10]}),
}

# %% tags=["demo"]
rows = {}
for name, (model, grid) in contenders.items():
    predicted, chosen = nested_cv(model, grid, X, y, folds, 3)
    errors = np.abs(np.asarray(predicted) - y.to_numpy())
    choices = [float(value) for settings in chosen for value in settings.values()]
    rows[name] = [errors.mean(), errors.std() / np.sqrt(len(errors)), choices]
pd.DataFrame.from_dict(rows, orient="index", columns=["MAE", "standard error", "chosen in each fold"]).round(
    1
)

# %% [markdown]
# The standard error is a rough guide to how much an MAE would move with another 442 patients. One result is
# far outside it: the SVM is closer to the baseline than to the rest. Before blaming the method, look at its
# last column. Every fold chose the largest `C` on offer, so the best value may lie beyond the grid. (The
# forest is at its edge too, but its setting is a share of the columns, and cannot go past 1.)
#
# ## 6. A wider grid
#
# Write `widen(grid, chosen)`. Every list in `grid` holds distinct positive numbers, in any order, and
# `chosen` is a list of settings, as `nested_cv` returns it. Treat each setting separately:
#
# - if **any** fold chose its smallest value, add a tenth of that value;
# - if **any** fold chose its largest value, add ten times that value.
#
# Both can happen. Return a new dict with the same keys, and every list in increasing order. Leave `grid`
# and its lists unchanged.


# %%
def widen(grid, chosen):
    """Return the grid, extended by a factor of ten at each end that some fold chose."""
    ### BEGIN SOLUTION
    wider = {}
    for name, values in grid.items():
        picks = [settings[name] for settings in chosen]
        below = [min(values) / 10] if min(values) in picks else []
        above = [max(values) * 10] if max(values) in picks else []
        wider[name] = below + sorted(values) + above
    return wider
    ### END SOLUTION


# %% check="widen"
toy_grid = {"C": [2, 1, 3]}
assert list(widen(toy_grid, [{"C": 2}])["C"]) == [1, 2, 3], "No end was chosen: expected 1, 2, 3."
assert list(widen(toy_grid, [{"C": 3}, {"C": 2}])["C"]) == [1, 2, 3, 30], "Expected 1, 2, 3, 30."
assert toy_grid == {"C": [2, 1, 3]}, "Leave the grid and its lists unchanged."

# %% tags=["demo"]
svm, grid = contenders["SVM"]
for _ in range(4):
    predicted, chosen = nested_cv(svm, grid, X, y, folds, 3)
    choices = [float(settings["model__C"]) for settings in chosen]
    print(
        f"C up to {max(grid['model__C']):<5g} MAE {mean_absolute_error(y, predicted):.1f}   chosen: {choices}"
    )
    grid = widen(grid, chosen)

# %% [markdown]
# The SVM was never a poor model, only a poorly tuned one. Once the choices lie inside the grid, it is level
# with the leaders. Notice that `widen` looks at the *inner* choices alone. Adjusting a grid until the outer
# MAE pleases us would turn the outer folds into tuning data.
#
# ## 7. First test of a result: shuffle the target
#
# Shuffle `y`, and no measurement can say anything about it. An honest procedure must then do no better
# than the baseline. If it does clearly better, it is seeing the answers somewhere.
#
# Write `shuffled_maes(model, X, y, folds, orders)`. `orders` is a list of integer arrays, each holding
# every row position once. For each `order`:
#
# - make a shuffled target, whose entry `i` is the entry of the original `y` at position `order[i]`;
# - leave `X` as it is, and take the MAE of the out-of-fold predictions of that target, over all rows at once.
#
# Return the MAEs as a 1-D sequence, one per order. Leave `y` unchanged.


# %%
def shuffled_maes(model, X, y, folds, orders):
    """Return the out-of-fold MAE for each shuffled copy of the target."""
    ### BEGIN SOLUTION
    targets = [y.iloc[order] for order in orders]
    return [mean_absolute_error(target, out_of_fold(model, X, target, folds)) for target in targets]
    ### END SOLUTION


# %% check="shuffled_maes"
toy_X = pd.DataFrame({"a": np.arange(6.0)})
toy_y = 2 * toy_X["a"]
toy_orders = [np.array([3, 0, 5, 1, 4, 2]), np.arange(6)[::-1], np.arange(6)]
toy_maes = np.asarray(shuffled_maes(LinearRegression(), toy_X, toy_y, five_folds(toy_X), toy_orders))
assert toy_maes.shape == (3,), "Return one MAE per order."
assert toy_maes[0] > 1, "The first order destroys the line, so its MAE should be large."
assert np.allclose(toy_maes[1:], 0), "Reversed or left alone, the target is still a line: expected MAE 0."

# %% tags=["demo"]
shuffler = np.random.default_rng(0)
orders = [shuffler.permutation(len(y)) for _ in range(4)]
stack = StackingRegressor(list(models.items()), final_estimator=LinearRegression(), cv=3)
fig, ax = plt.subplots(figsize=(8, 3))
for name, model in {**models, "stack": stack}.items():
    shuffled = ax.scatter(
        shuffled_maes(model, X, y, folds, orders), [name] * len(orders), color="C1", alpha=0.6
    )
    real = ax.scatter(by_fold.loc[name].mean(), name, color="C0")
line = ax.axvline(baseline, color="black", linestyle="--")
ax.legend([real, shuffled, line], ["real target", "four shuffled targets", "baseline"], loc="center")
ax.set(xlabel="out-of-fold MAE", ymargin=0.15)
plt.show()

# %% [markdown]
# All is well. On shuffled targets every model lands near the baseline or above it, and a dot just below the
# line is luck. The trees tend to do *worse* than the baseline, since they fit patterns that are not there.
# The stack stays close to it, because its combiner finds that no member is worth listening to.
#
# ## 8. Second test: change the sample size
#
# A ranking holds for one amount of data. Here each fold trains on only part of its training rows, drawn at
# random, and we average three such draws.

# %% tags=["demo"]
sizes = [20, 40, 80, 160, 350]
sampler = np.random.default_rng(0)
draws = [[(sampler.permutation(train), test) for train, test in folds] for _ in range(3)]
fig, ax = plt.subplots(figsize=(8, 4))
for name, model in {**models, "baseline": DummyRegressor()}.items():
    maes = [
        [mean_absolute_error(y, out_of_fold(model, X, y, [(a[:n], b) for a, b in draw])) for n in sizes]
        for draw in draws
    ]
    ax.plot(sizes, np.mean(maes, axis=0), "o-", label=name)
ax.set(xlabel="training patients", ylabel="out-of-fold MAE", xticks=sizes)
ax.legend()
plt.show()

# %% [markdown]
# Ridge leads at every size, and has learnt most of what it can by 80 patients. Boosting starts at the
# baseline, because by default it wants 20 patients in each leaf of a tree. It then overtakes the forest,
# and is still improving at the right edge, so a much larger study might rank the models differently.

# %% [markdown] written="which_model_to_use"
# A clinic asks which model it should use, and whether a stack is worth maintaining. Answer in four to six
# sentences, with figures from sections 4 to 8. Say which differences you believe and which you do not, and
# what the shuffled target does and does not show.
#
# ### BEGIN SOLUTION
# I would use ridge. Its MAE of about 44 is some 21 points better than the baseline, far beyond the standard
# error of about 1.5, and it does well with few patients too. The stack, the elastic net, the widened SVM
# and the network are within about a point of it, which is less than that standard error,
# so I do not believe that any of them is better. The stack costs many more fits and is harder to explain,
# and its members make nearly the same errors, so it is not worth maintaining. The shuffled target shows
# that the gain over the baseline is not luck or a leak of the target through our procedure. It does not
# show which model is best, or that any would work at another clinic.
# ### END SOLUTION
# ### BEGIN RUBRIC
# - 1: Recommends a simple model over the stack, with figures, and weighs cost or ease of explanation.
# - 1: Judges differences against their uncertainty: the gain over the baseline is real, the leaders are tied.
# - 1: Says that shuffling supports a real signal, but does not rank the models or show that they transfer.
# ### END RUBRIC

# %% [markdown]
# ## 9. Third test: is every row a different person?
#
# Cross-validation assumes that a test row is a stranger. But people return for second visits, and tables
# get merged carelessly. Then one person's rows can fall on both sides of a split.
#
# Write `person_folds(ids, k)`. `ids` is a Series with any index, which names the person in each row by a
# number or a text. There are at least `k` people. Return `k` pairs `(train, test)` of row **positions**:
#
# - every row is in exactly one `test`, no `test` is empty, and `train` is all the other rows;
# - no person has rows in both `train` and `test`.
#
# How you share out the people is up to you. Do it by hand, or look up `GroupKFold`.


# %%
def person_folds(ids, k):
    """Return k (train, test) pairs of row positions that keep each person's rows together."""
    ### BEGIN SOLUTION
    return list(GroupKFold(k).split(ids, groups=ids))
    ### END SOLUTION


# %% check="person_folds"
toy_ids = pd.Series(["a", "b", "c", "a", "b", "a"], index=[10, 20, 30, 40, 50, 60])
toy_folds = [(list(toy_train), list(toy_test)) for toy_train, toy_test in person_folds(toy_ids, 2)]
assert len(toy_folds) == 2 and all(toy_test for _, toy_test in toy_folds), (
    "Return k folds, none of them empty."
)
assert sorted(toy_folds[0][1] + toy_folds[1][1]) == list(range(6)), (
    "Test each position, 0 to 5, exactly once."
)
for toy_train, toy_test in toy_folds:
    assert sorted(toy_train + toy_test) == list(range(6)), (
        "train should be all the rows that are not in test."
    )
    assert not set(toy_ids.iloc[toy_train]) & set(toy_ids.iloc[toy_test]), (
        "Someone is on both sides of a fold."
    )

# %% [markdown]
# To see the damage, we spoil the diabetes table by entering 80 of its patients three times each. That adds
# no information at all.

# %% tags=["demo"]
ids = pd.Series([*range(len(X)), *range(80), *range(80)])
X_spoilt, y_spoilt = X.iloc[ids].reset_index(drop=True), y.iloc[ids].reset_index(drop=True)
by_person = [(np.array(list(train)), np.array(list(test))) for train, test in person_folds(ids, 5)]
maes = {
    label: [mean_absolute_error(y_spoilt, out_of_fold(m, X_spoilt, y_spoilt, split)) for m in models.values()]
    for label, split in {"MAE, folds by row": five_folds(ids), "MAE, folds by person": by_person}.items()
}
pd.DataFrame(maes, index=list(models)).round(1)

# %% [markdown]
# With folds by row, the forest leaps from last place to first. It is not predicting better: it is
# recognising patients whose copies it has trained on. Ridge cannot memorise, and hardly moves. So repeated
# people do more than flatter the scores. They **change which model wins**. Folds by person put that right.
#
# ## 10. A published table: age from brain scans
#
# **This section has no points, and nothing above depends on it.** It downloads one small file, and its two
# tables take a few minutes each. You may delete it from the copy that you hand in.
#
# The [IXI dataset](https://brain-development.org/ixi-dataset/) has MRI scans of healthy adults. Tamas Spisak
# prepared a table of age and the volumes of 68 regions of the cortex for the course
# [pni-lab/predmod_lecture](https://github.com/pni-lab/predmod_lecture), which also reports a nested contest
# like yours. The data's licence is CC BY-SA 3.0. Can you reproduce that contest, and do you believe it?
#
# The loader uses `ixi.csv` if it is beside this notebook, and otherwise downloads it. Either way, a
# *checksum* confirms that we have exactly the file that this section was written for.

# %% tags=["demo", "ixi"]
import hashlib
import http.client
import io
import urllib.request
from pathlib import Path

IXI_URL = (
    "https://raw.githubusercontent.com/pni-lab/predmod_lecture/"
    "4e043e6b8be479d383f52a496b392adee6ba5de4/ex_data/IXI/ixi.csv"
)
IXI_SHA256 = "d06a3384cdc7cc1e635242bc2ba683c546298a4ba809e6e4f2b3760345d36a03"


def load_ixi(url, sha256, path=Path("ixi.csv"), timeout=20):
    """Return the checked bytes of the file. If they cannot be had, say why and return None."""
    local = path.exists()
    try:
        with path.open("rb") if local else urllib.request.urlopen(url, timeout=timeout) as source:
            content = source.read(1_000_000)  # four times the size of the right file
    except (OSError, http.client.HTTPException) as error:
        problem = f"Could not read {path}: {error}." if local else f"Could not download {url}: {error}."
    else:
        if hashlib.sha256(content).hexdigest() == sha256:
            return content
        problem = f"{path if local else 'The download'} has the wrong checksum, so it was not used."
    print(problem)
    print(f"This section is skipped. To run it, save {url} unchanged beside this notebook, as {path.name}.")
    return None


# %% tags=["demo", "ixi"]
ixi = None
if content := load_ixi(IXI_URL, IXI_SHA256):
    ixi = pd.read_csv(io.BytesIO(content))
    print(f"{len(ixi)} rows, with ages from {ixi['Age'].min():.0f} to {ixi['Age'].max():.0f}")

# %% [markdown]
# We follow the publication: its shuffle of the rows, five plain folds outside and inside, and its grids and
# seed. Its baseline is the mean age of all the rows, with no folds. Your own `nested_cv` does the rest.

# %% tags=["demo", "ixi"]
ixi_network = MLPRegressor(early_stopping=True, n_iter_no_change=20, max_iter=20_000, random_state=42)
ixi_contenders = {
    "ridge": (standardised(Ridge()), {"model__alpha": [1, 10, 100, 1000, 10_000]}),
    "elastic net": (
        standardised(ElasticNet(max_iter=20_000)),
        {"model__alpha": [0.01, 0.1, 1], "model__l1_ratio": [0.5, 0.9]},
    ),
    "SVM": (standardised(SVR()), {"model__C": [1, 10, 100]}),
    "forest": (RandomForestRegressor(300, n_jobs=-1, random_state=42), {"max_features": [0.2, 0.5]}),
    "boosting": (
        HistGradientBoostingRegressor(max_iter=300, random_state=42),
        {"max_depth": [2, 3], "learning_rate": [0.05, 0.1]},
    ),
    "neural network": (
        standardised(ixi_network),
        {"model__hidden_layer_sizes": [(32,), (64, 32)], "model__alpha": [0.1, 1]},
    ),
}
published = pd.Series([14.93, 9.84, 9.86, 9.11, 9.11, 9.16, 10.59], index=["baseline", *ixi_contenders])


# %% tags=["demo", "ixi"]
def age_maes(scans):
    """Return each contender's nested MAE, in years."""
    scans = scans.sample(frac=1, random_state=42)
    volumes, age = scans.filter(like="_volume").astype(float), scans["Age"]
    outer = list(KFold(5).split(scans))
    maes = {"baseline": (age - age.mean()).abs().mean()}
    for name, (model, grid) in ixi_contenders.items():
        maes[name] = mean_absolute_error(age, nested_cv(model, grid, volumes, age, outer, 5)[0])
    return maes


# %% tags=["demo", "ixi"]
if ixi is not None:
    ixi_table = pd.DataFrame({"published": published, "all rows": age_maes(ixi)})
    print(ixi_table.round(2))

# %% [markdown]
# The table reproduces, to within a tenth of a year. And it tells a different story from diabetes: the SVM,
# the forest and boosting all beat the linear models by about 0.7 years. It is tempting to conclude that the
# brain ages in a non-linear way.
#
# But a result can be reproducible and still mislead. **Before you read on**, look at the table `ixi` for
# yourself, in the cell below. Which of the three tests would you try first?

# %% tags=["demo", "ixi"]
if ixi is not None:
    print(ixi.iloc[:, :3].describe().round(1))

# %% [markdown]
# Have you looked? One column was not a measurement. Count how often each of its values occurs.

# %% tags=["demo", "ixi"]
if ixi is not None:
    print(ixi["ID"].value_counts().value_counts().rename_axis("rows per person").to_frame("people"))
    print(f"{ixi.duplicated().sum()} rows are exact copies of another row")

# %% [markdown]
# The 638 rows are 563 people: 25 of them appear four times each, nearly always as exact copies. After the
# shuffle, those people are almost always tested by a model that has trained on them. So run the same
# contest again, with one row per person.

# %% tags=["demo", "ixi"]
if ixi is not None:
    ixi_table["one row per person"] = age_maes(ixi.drop_duplicates("ID"))
    print(ixi_table.round(2))

# %% tags=["demo", "ixi"]
if ixi is not None:
    lead = (ixi_table.loc["ridge"] - ixi_table).drop(index=["baseline", "ridge"], columns="published")
    ax = lead.plot.barh(figsize=(8, 4), xlabel="lead over ridge in MAE (years; right is better)")
    ax.axvline(0, color="black")
    ax.invert_yaxis()
    plt.show()

# %% [markdown]
# The lead is gone. Ridge hardly moves, while the SVM, the forest and boosting lose 0.7 years or more,
# and none is now ahead of it. What looked like a non-linear pattern of ageing was their ability to
# recognise people. The volumes do predict age, nearly five years better than the baseline, and a linear model
# gets as much from them as any other that we tried.
#
# Nested cross-validation was carried out correctly here, and could not help: it protects against tuning on
# the test rows, and not against test rows that are copies of training rows. Look at the rows first.
