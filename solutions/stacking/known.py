# %% wrong out_of_fold in-sample
# mistake: The model that predicts a row was trained on that row.
# hint: In each fold, fit on the train rows alone, and predict the test rows.
def out_of_fold(model, X, y, folds):
    result = np.zeros(len(y))
    for train, test in folds:
        result[test] = clone(model).fit(X, y).predict(X.iloc[test])
    return result


# %% wrong out_of_fold fold-order
# mistake: Your predictions are in the order of the folds, so they no longer line up with the rows.
# hint: Make an array with a place for every row, and store each fold's predictions at its test positions.
def out_of_fold(model, X, y, folds):
    return np.concatenate([clone(model).fit(X.iloc[a], y.iloc[a]).predict(X.iloc[b]) for a, b in folds])


# %% wrong out_of_fold labels-for-positions
# mistake: You looked up rows by index label, but the folds hold positions.
# hint: `.loc` uses labels. Use `X.iloc[train]` and `y.iloc[train]`.
def out_of_fold(model, X, y, folds):
    result = np.zeros(len(y))
    for train, test in folds:
        result[test] = clone(model).fit(X.loc[train], y.loc[train]).predict(X.loc[test])
    return result


# %% wrong out_of_fold target-by-label
# mistake: You took X by position but y by index label, so rows are paired with other rows' targets.
# hint: `y[train]` uses labels. Use `y.iloc[train]`.
def out_of_fold(model, X, y, folds):
    result = np.zeros(len(y))
    for train, test in folds:
        result[test] = clone(model).fit(X.iloc[train], y[train]).predict(X.iloc[test])
    return result


# %% wrong out_of_fold whole-numbers
# mistake: When y holds whole numbers, your predictions are cut down to whole numbers too.
# hint: `np.zeros_like(y)` copies the type of y. `np.zeros(len(y))` holds floats.
def out_of_fold(model, X, y, folds):
    result = np.zeros_like(y)
    for train, test in folds:
        result[test] = clone(model).fit(X.iloc[train], y.iloc[train]).predict(X.iloc[test])
    return result


# %% wrong out_of_fold fits-the-original
# mistake: You fitted the model that was passed in, which changes it for the caller.
# hint: Fit `clone(model)`.
def out_of_fold(model, X, y, folds):
    result = np.zeros(len(y))
    for train, test in folds:
        result[test] = model.fit(X.iloc[train], y.iloc[train]).predict(X.iloc[test])
    return result


# %% right out_of_fold cross-val-predict
from sklearn.model_selection import cross_val_predict


def out_of_fold(model, X, y, folds):
    return cross_val_predict(model, X, y, cv=folds)


# %% right out_of_fold series
def out_of_fold(model, X, y, folds):
    result = pd.Series(np.nan, index=X.index)
    for train, test in folds:
        result.iloc[test] = clone(model).fit(X.values[train], y.values[train]).predict(X.values[test])
    return result


# %% wrong stack_by_hand in-sample
# mistake: Your combiner was fitted to predictions that the models made for their own training rows.
# hint: Build the combiner's table with out_of_fold. The models fitted on all the rows are only for X_new.
def stack_by_hand(models, X, y, X_new, folds):
    fitted = [clone(m).fit(X, y) for m in models.values()]
    combiner = LinearRegression().fit(np.array([m.predict(X) for m in fitted]).T, y)
    return combiner.coef_, combiner.predict(np.array([m.predict(X_new) for m in fitted]).T)


# %% wrong stack_by_hand column-order
# mistake: The columns for X_new are in another order than those that the combiner was fitted to.
# hint: Build both tables by looping over `models` in the same way.
def stack_by_hand(models, X, y, X_new, folds):
    combiner = LinearRegression().fit(np.array([out_of_fold(m, X, y, folds) for m in models.values()]).T, y)
    new = [clone(models[name]).fit(X, y).predict(X_new) for name in sorted(models)]
    return combiner.coef_, combiner.predict(np.array(new).T)


# %% wrong stack_by_hand not-refitted
# mistake: The models that predict X_new were fitted on the last fold's training rows only.
# hint: After the folds, fit a fresh copy of each model on all of X and y.
def stack_by_hand(models, X, y, X_new, folds):
    table, new = np.zeros((len(y), len(models))), []
    for j, model in enumerate(models.values()):
        for train, test in folds:
            fitted = clone(model).fit(X.iloc[train], y.iloc[train])
            table[test, j] = fitted.predict(X.iloc[test])
        new.append(fitted.predict(X_new))
    combiner = LinearRegression().fit(table, y)
    return combiner.coef_, combiner.predict(np.array(new).T)


# %% wrong stack_by_hand intercept-dropped
# mistake: Your predictions use the combiner's weights, but leave out its intercept.
# hint: Call the combiner's `predict`.
def stack_by_hand(models, X, y, X_new, folds):
    combiner = LinearRegression().fit(np.array([out_of_fold(m, X, y, folds) for m in models.values()]).T, y)
    new = [clone(m).fit(X, y).predict(X_new) for m in models.values()]
    return combiner.coef_, combiner.coef_ @ np.array(new)


# %% wrong stack_by_hand own-folds
# mistake: You made five new folds, and ignored those that were passed in.
# hint: Pass the argument `folds` on to out_of_fold.
def stack_by_hand(models, X, y, X_new, folds):
    table = np.array([out_of_fold(m, X, y, five_folds(X)) for m in models.values()]).T
    combiner = LinearRegression().fit(table, y)
    new = [clone(m).fit(X, y).predict(X_new) for m in models.values()]
    return combiner.coef_, combiner.predict(np.array(new).T)


# %% wrong stack_by_hand fits-the-original
# mistake: You fitted the models that were passed in, which changes them for the caller.
# hint: Fit `clone(model)`.
def stack_by_hand(models, X, y, X_new, folds):
    combiner = LinearRegression().fit(np.array([out_of_fold(m, X, y, folds) for m in models.values()]).T, y)
    new = [m.fit(X, y).predict(X_new) for m in models.values()]
    return combiner.coef_, combiner.predict(np.array(new).T)


# %% right stack_by_hand frames-and-lstsq
def stack_by_hand(models, X, y, X_new, folds):
    table = pd.DataFrame({name: np.asarray(out_of_fold(m, X, y, folds)) for name, m in models.items()})
    *weights, intercept = np.linalg.lstsq(table.assign(one=1.0), y, rcond=None)[0]
    new = pd.DataFrame({name: clone(m).fit(X, y).predict(X_new) for name, m in models.items()})
    return [weights, new @ np.array(weights) + intercept]


# %% wrong leaky_stack column-order
# mistake: The columns for X_new are in another order than those that the combiner was fitted to.
# hint: Build both tables by looping over the fitted models in the same way.
def leaky_stack(models, X, y, X_new):
    fitted = {name: clone(m).fit(X, y) for name, m in models.items()}
    combiner = LinearRegression().fit(np.array([m.predict(X) for m in fitted.values()]).T, y)
    return combiner.coef_, combiner.predict(np.array([fitted[n].predict(X_new) for n in sorted(fitted)]).T)


# %% wrong leaky_stack plain-average
# mistake: You averaged the models equally, so no combiner was fitted.
# hint: Fit a LinearRegression to the models' predictions for X.
def leaky_stack(models, X, y, X_new):
    new = [clone(m).fit(X, y).predict(X_new) for m in models.values()]
    return np.full(len(models), 1 / len(models)), np.mean(new, axis=0)


# %% wrong leaky_stack predicts-training-rows
# mistake: You returned predictions for X, and not for X_new.
# hint: Make a second table from the models' predictions for X_new, and give that to the combiner.
def leaky_stack(models, X, y, X_new):
    table = np.array([clone(m).fit(X, y).predict(X) for m in models.values()]).T
    combiner = LinearRegression().fit(table, y)
    return combiner.coef_, combiner.predict(table)


# %% wrong leaky_stack fits-the-original
# mistake: You fitted the models that were passed in, which changes them for the caller.
# hint: Fit `clone(model)`.
def leaky_stack(models, X, y, X_new):
    combiner = LinearRegression().fit(np.array([m.fit(X, y).predict(X) for m in models.values()]).T, y)
    return combiner.coef_, combiner.predict(np.array([m.predict(X_new) for m in models.values()]).T)


# %% right leaky_stack one-fold-of-everything
def leaky_stack(models, X, y, X_new):
    everything = np.arange(len(y))
    return stack_by_hand(models, X, y, X_new, [(everything, everything)])


# %% right leaky_stack prefit
def leaky_stack(models, X, y, X_new):
    fitted = [(name, clone(m).fit(X, y)) for name, m in models.items()]
    stack = StackingRegressor(fitted, final_estimator=LinearRegression(), cv="prefit").fit(X, y)
    return stack.final_estimator_.coef_, stack.predict(X_new)


# %% wrong stack_and_parts not-nested
# mistake: The stack, or its combiner, was fitted to the same rows that it then predicts.
# hint: Treat the whole stack as one model, and pass it to out_of_fold.
def stack_and_parts(models, X, y, folds, k):
    result = {name: out_of_fold(m, X, y, folds) for name, m in models.items()}
    table = np.column_stack(list(result.values()))
    result["stack"] = LinearRegression().fit(table, y).predict(table)
    return result


# %% wrong stack_and_parts default-combiner
# mistake: You left StackingRegressor with its default combiner, which is a tuned ridge.
# hint: Pass `final_estimator=LinearRegression()`.
def stack_and_parts(models, X, y, folds, k):
    result = {name: out_of_fold(m, X, y, folds) for name, m in models.items()}
    result["stack"] = out_of_fold(StackingRegressor(list(models.items()), cv=k), X, y, folds)
    return result


# %% wrong stack_and_parts k-ignored
# mistake: Your stack always uses five inner folds.
# hint: Pass `cv=k` to StackingRegressor.
def stack_and_parts(models, X, y, folds, k):
    result = {name: out_of_fold(m, X, y, folds) for name, m in models.items()}
    result["stack"] = out_of_fold(StackingRegressor(list(models.items()), LinearRegression()), X, y, folds)
    return result


# %% wrong stack_and_parts changes-input
# mistake: You changed the caller's dict of models, so a second call would stack the stack.
# hint: Add the stack to a copy of the dict, or only to the dict of results.
def stack_and_parts(models, X, y, folds, k):
    models["stack"] = StackingRegressor(list(models.items()), LinearRegression(), cv=k)
    return {name: out_of_fold(m, X, y, folds) for name, m in models.items()}


# %% right stack_and_parts by-hand
def stack_and_parts(models, X, y, folds, k):
    stacked = np.zeros(len(y))
    for train, test in folds:
        inner = list(KFold(k).split(train))
        stacked[test] = stack_by_hand(models, X.iloc[train], y.iloc[train], X.iloc[test], inner)[1]
    return {"stack": list(stacked)} | {name: out_of_fold(m, X, y, folds) for name, m in models.items()}


# %% wrong nested_cv test-rows-choose
# mistake: The outer test rows helped to choose the settings that they then judge.
# hint: Run a separate search inside each outer fold, and give it that fold's training rows alone.
def nested_cv(model, grid, X, y, folds, k):
    best = GridSearchCV(model, grid, scoring="neg_mean_absolute_error", cv=k).fit(X, y).best_params_
    return out_of_fold(clone(model).set_params(**best), X, y, folds), [best] * len(folds)


# %% wrong nested_cv negative-score-minimised
# mistake: You took the lowest of scikit-learn's negative scores, which is the largest error.
# hint: "neg_mean_absolute_error" is minus the MAE, so the highest is best. `best_params_` knows that.
def nested_cv(model, grid, X, y, folds, k):
    result, chosen = np.zeros(len(y)), []
    for a, b in folds:
        search = GridSearchCV(model, grid, scoring="neg_mean_absolute_error", cv=k).fit(X.iloc[a], y.iloc[a])
        chosen.append(search.cv_results_["params"][np.argmin(search.cv_results_["mean_test_score"])])
        result[b] = clone(model).set_params(**chosen[-1]).fit(X.iloc[a], y.iloc[a]).predict(X.iloc[b])
    return result, chosen


# %% wrong nested_cv chosen-by-r2
# mistake: You chose the settings by squared error or R², and not by MAE.
# hint: R² is the default score. Pass scoring="neg_mean_absolute_error".
def nested_cv(model, grid, X, y, folds, k):
    result, chosen = np.zeros(len(y)), []
    for a, b in folds:
        search = GridSearchCV(model, grid, cv=k).fit(X.iloc[a], y.iloc[a])
        result[b] = search.predict(X.iloc[b])
        chosen.append(search.best_params_)
    return result, chosen


# %% wrong nested_cv other-inner-folds
# mistake: Your inner folds are not the k unshuffled ones that were asked for.
# hint: Pass `cv=k` to the search.
def nested_cv(model, grid, X, y, folds, k):
    result, chosen = np.zeros(len(y)), []
    for a, b in folds:
        search = GridSearchCV(model, grid, scoring="neg_mean_absolute_error").fit(X.iloc[a], y.iloc[a])
        result[b] = search.predict(X.iloc[b])
        chosen.append(search.best_params_)
    return result, chosen


# %% wrong nested_cv chosen-on-training-fit
# mistake: You chose the settings by their fit to the training rows, which favours the most flexible.
# hint: Split the training rows into k inner folds, and score each setting on the held-out ones.
from sklearn.model_selection import ParameterGrid


def nested_cv(model, grid, X, y, folds, k):
    result, chosen = np.zeros(len(y)), []
    for a, b in folds:
        options = list(ParameterGrid(grid))
        fitted = [clone(model).set_params(**option).fit(X.iloc[a], y.iloc[a]) for option in options]
        best = np.argmin([mean_absolute_error(y.iloc[a], m.predict(X.iloc[a])) for m in fitted])
        result[b] = fitted[best].predict(X.iloc[b])
        chosen.append(options[best])
    return result, chosen


# %% wrong nested_cv best-not-reset
# mistake: The best score is carried over between outer folds, so a fold can keep an earlier fold's settings.
# hint: Start each outer fold with no best score and no best settings.
from sklearn.model_selection import ParameterGrid, cross_val_score


def nested_cv(model, grid, X, y, folds, k):
    result, chosen, best_score = np.zeros(len(y)), [], -np.inf
    for a, b in folds:
        for option in ParameterGrid(grid):
            trial = clone(model).set_params(**option)
            score = cross_val_score(
                trial, X.iloc[a], y.iloc[a], cv=k, scoring="neg_mean_absolute_error"
            ).mean()
            if score > best_score:
                best, best_score = option, score
        result[b] = clone(model).set_params(**best).fit(X.iloc[a], y.iloc[a]).predict(X.iloc[b])
        chosen.append(best)
    return result, chosen


# %% right nested_cv by-hand
from itertools import product


def nested_cv(model, grid, X, y, folds, k):
    options = [dict(zip(grid, values)) for values in product(*grid.values())]
    result, chosen = pd.Series(np.nan, index=y.index), []
    for train, test in folds:
        X_in, y_in, inner = X.iloc[train], y.iloc[train], list(KFold(k).split(train))

        def error(option):
            guess = np.asarray(out_of_fold(clone(model).set_params(**option), X_in, y_in, inner))
            return np.mean([mean_absolute_error(y_in.iloc[rows], guess[rows]) for _, rows in inner])

        chosen.append(min(options, key=error))
        result.iloc[test] = clone(model).set_params(**chosen[-1]).fit(X_in, y_in).predict(X.iloc[test])
    return result, tuple(chosen)


# %% wrong widen changes-input
# mistake: You changed the caller's grid, or the lists inside it.
# hint: `grid.copy()` still shares its lists. Build a new list for each setting.
def widen(grid, chosen):
    wider = grid.copy()
    for name, values in wider.items():
        low, high = min(values), max(values)
        if any(c[name] == low for c in chosen):
            values.append(low / 10)
        if any(c[name] == high for c in chosen):
            values.append(high * 10)
        values.sort()
    return wider


# %% wrong widen one-end-only
# mistake: When both ends of a list were chosen, you extend only one.
# hint: Use two separate `if` statements, and no `elif`.
def widen(grid, chosen):
    wider = {name: sorted(values) for name, values in grid.items()}
    for name, values in wider.items():
        if any(c[name] == values[0] for c in chosen):
            values.insert(0, values[0] / 10)
        elif any(c[name] == values[-1] for c in chosen):
            values.append(values[-1] * 10)
    return wider


# %% wrong widen assumes-sorted
# mistake: You took the first and last values as the ends, but a list can be in any order.
# hint: Use `min` and `max`, or sort first.
def widen(grid, chosen):
    wider = {}
    for name, values in grid.items():
        picks = {c[name] for c in chosen}
        extra = [values[0] / 10] * (values[0] in picks) + [values[-1] * 10] * (values[-1] in picks)
        wider[name] = sorted(values + extra)
    return wider


# %% right widen arrays
def widen(grid, chosen):
    picks, wider = pd.DataFrame(chosen), {}
    for name, values in grid.items():
        ends = np.array([min(values), max(values)])
        wider[name] = np.union1d(values, (ends * [0.1, 10])[np.isin(ends, picks[name])])
    return wider


# %% wrong shuffled_maes rows-shuffled-together
# mistake: You shuffled X along with y, so every row kept its own target.
# hint: Reorder y alone.
def shuffled_maes(model, X, y, folds, orders):
    return [mean_absolute_error(y.iloc[o], out_of_fold(model, X.iloc[o], y.iloc[o], folds)) for o in orders]


# %% wrong shuffled_maes scored-on-real-target
# mistake: You trained on the shuffled target, but measured the error against the real one.
# hint: Use the same shuffled target for fitting and for scoring.
def shuffled_maes(model, X, y, folds, orders):
    return [mean_absolute_error(y, out_of_fold(model, X, y.iloc[order], folds)) for order in orders]


# %% wrong shuffled_maes labels-for-positions
# mistake: You reordered y by index label, but an order holds positions.
# hint: `y[order]` uses labels. Use `y.iloc[order]`.
def shuffled_maes(model, X, y, folds, orders):
    return [mean_absolute_error(y[order], out_of_fold(model, X, y[order], folds)) for order in orders]


# %% wrong shuffled_maes in-sample
# mistake: You scored the model on the rows that it was fitted to.
# hint: Use out_of_fold. A flexible model can memorise even a shuffled target.
def shuffled_maes(model, X, y, folds, orders):
    return [mean_absolute_error(y.iloc[o], clone(model).fit(X, y.iloc[o]).predict(X)) for o in orders]


# %% wrong shuffled_maes changes-input
# mistake: You shuffled the caller's y itself, so the real target is lost.
# hint: Make a new Series for each order.
def shuffled_maes(model, X, y, folds, orders):
    maes = []
    for order in orders:
        y.iloc[:] = y.to_numpy()[order]
        maes.append(mean_absolute_error(y, out_of_fold(model, X, y, folds)))
    return maes


# %% wrong shuffled_maes global-model
# mistake: You used the notebook's own ridge model in place of the one that is passed in.
# hint: The function is checked with other models. Inside it, use only its arguments.
def shuffled_maes(model, X, y, folds, orders):
    return [mean_absolute_error(y.iloc[o], out_of_fold(models["ridge"], X, y.iloc[o], folds)) for o in orders]


# %% wrong shuffled_maes typed-in
# mistake: Your function returns the same number whatever it is given.
# hint: It is checked on other data. Compute each MAE from the arguments.
def shuffled_maes(model, X, y, folds, orders):
    return [65.8 for order in orders]


# %% right shuffled_maes array
def shuffled_maes(model, X, y, folds, orders):
    def mae(order):
        target = y.iloc[order]
        return np.abs(target.to_numpy() - np.asarray(out_of_fold(model, X, target, folds))).mean()

    return np.fromiter(map(mae, orders), dtype=float)


# %% wrong person_folds person-split
# mistake: You split the rows and not the people, so one person can be in both train and test.
# hint: Share out the distinct ids first. Then give each fold all the rows of its people.
def person_folds(ids, k):
    return list(KFold(k, shuffle=True, random_state=0).split(ids))


# %% wrong person_folds leftover-people
# mistake: When the people do not divide evenly, those left over are in no test fold.
# hint: `np.array_split` shares out a remainder. Slices of length `n // k` drop it.
def person_folds(ids, k):
    people = ids.unique()
    size = len(people) // k
    masks = [ids.isin(people[i * size : (i + 1) * size]) for i in range(k)]
    return [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in masks]


# %% wrong person_folds labels-for-positions
# mistake: You returned labels from the index of ids, but folds hold positions.
# hint: `np.flatnonzero(mask)` gives the positions at which a mask is true.
def person_folds(ids, k):
    masks = [ids.isin(people) for people in np.array_split(np.array(ids.unique()), k)]
    return [(ids.index[~mask].to_numpy(), ids.index[mask].to_numpy()) for mask in masks]


# %% right person_folds dealt-in-turn
def person_folds(ids, k):
    fold_of = {person: i % k for i, person in enumerate(sorted(set(ids)))}
    for fold in range(k):
        test = [row for row, person in enumerate(ids) if fold_of[person] == fold]
        yield set(range(len(ids))) - set(test), test
