# %% wrong bootstrap_rows no-replacement
# mistake: You drew without replacement, so every sample holds the same rows in another order.
# hint: Draw each entry independently of the others, so that a position can come up again.
def bootstrap_rows(n, n_samples, seed):
    rng = np.random.default_rng(seed)
    return np.array([rng.permutation(n) for _ in range(n_samples)])


# %% wrong bootstrap_rows same-sample
# mistake: All your samples are the same, so all the trees would be too.
# hint: Seed one generator before the loop. Seeding inside it starts the same draws again.
def bootstrap_rows(n, n_samples, seed):
    return np.array([np.random.default_rng(seed).integers(n, size=n) for _ in range(n_samples)])


# %% wrong bootstrap_rows last-row-missed
# mistake: The last row is never drawn.
# hint: NumPy's upper limit is exclusive, so give it n and not n - 1.
def bootstrap_rows(n, n_samples, seed):
    return np.random.default_rng(seed).integers(0, n - 1, size=(n_samples, n))


# %% wrong bootstrap_rows seed-unused
# mistake: Your draws do not come from the seed, so they cannot be repeated.
# hint: Make a generator from the argument seed, whatever its value, and draw from that generator alone.
def bootstrap_rows(n, n_samples, seed):
    return np.random.randint(n, size=(n_samples, n))


# %% wrong bootstrap_rows seed-typed-in
# mistake: Your draws are the same whatever the seed.
# hint: Give the generator the argument seed, and not a fixed number.
def bootstrap_rows(n, n_samples, seed):
    return np.random.default_rng(42).integers(n, size=(n_samples, n))


# %% right bootstrap_rows standard-library
def bootstrap_rows(n, n_samples, seed):
    import random

    generator = random.Random(seed)
    return [generator.choices(range(n), k=n) for _ in range(n_samples)]


# %% right bootstrap_rows legacy-seed
def bootstrap_rows(n, n_samples, seed):
    np.random.seed(seed)
    return np.random.choice(n, size=(n, n_samples)).T


# %% wrong bagged_predict labels-not-positions
# mistake: You looked the sampled rows up by their index labels.
# hint: Samples hold positions, so use .iloc on both X and y.
def bagged_predict(X, y, X_new, samples):
    trees = [DecisionTreeRegressor().fit(X.loc[rows], y.loc[rows]) for rows in samples]
    return np.mean([tree.predict(X_new) for tree in trees], axis=0)


# %% wrong bagged_predict samples-unused
# mistake: Every tree was fitted to the whole table, so averaging them gains almost nothing.
# hint: Fit each tree to the rows of its own sample.
def bagged_predict(X, y, X_new, samples):
    return np.mean([DecisionTreeRegressor().fit(X, y).predict(X_new) for _ in samples], axis=0)


# %% wrong bagged_predict last-tree-only
# mistake: Only the last sample's tree counts in your prediction.
# hint: Keep every tree's predictions. If you keep the trees themselves, make a new one for each sample.
def bagged_predict(X, y, X_new, samples):
    tree = DecisionTreeRegressor()
    trees = [tree.fit(X.iloc[rows], y.iloc[rows]) for rows in samples]
    return np.mean([tree.predict(X_new) for tree in trees], axis=0)


# %% wrong bagged_predict repeats-dropped
# mistake: A row that was drawn several times counts only once in your trees.
# hint: Select with X.iloc[rows], which repeats rows. A mask or a set does not.
def bagged_predict(X, y, X_new, samples):
    masks = [np.isin(np.arange(len(X)), rows) for rows in samples]
    return np.mean([DecisionTreeRegressor().fit(X[mask], y[mask]).predict(X_new) for mask in masks], axis=0)


# %% right bagged_predict weights-for-repeats
def bagged_predict(X, y, X_new, samples):
    total = pd.Series(0.0, index=X_new.index)
    for rows in samples:
        counts = np.bincount(rows, minlength=len(X))
        total += DecisionTreeRegressor().fit(X, y, sample_weight=counts).predict(X_new)
    return total / len(samples)


# %% right bagged_predict arrays
def bagged_predict(X, y, X_new, samples):
    trees = [DecisionTreeRegressor(random_state=7).fit(X.values[rows], y.values[rows]) for rows in samples]
    return list(sum(tree.predict(X_new.values) for tree in trees) / len(trees))


# %% wrong grow_forest same-random-state
# mistake: Your trees all draw the same features, so the forest loses its variety.
# hint: One random_state for all the trees repeats the same draws. Give each its own, or give none.
def grow_forest(X, y, samples, max_features):
    tree = DecisionTreeRegressor(max_features=max_features, random_state=0)
    return [clone(tree).fit(X.iloc[rows], y.iloc[rows]) for rows in samples]


# %% wrong grow_forest subset-per-tree
# mistake: You drew one subset of the columns for each whole tree.
# hint: Give each tree all the columns, with max_features. It then draws a new subset at every split.
def grow_forest(X, y, samples, max_features):
    tables = [X.sample(max_features, axis=1, random_state=i) for i in range(len(samples))]
    return [DecisionTreeRegressor().fit(part.iloc[rows], y.iloc[rows]) for part, rows in zip(tables, samples)]


# %% wrong grow_forest max-features-unused
# mistake: Your trees do not use the max_features that was asked for.
# hint: Pass the argument max_features on to each DecisionTreeRegressor.
def grow_forest(X, y, samples, max_features):
    return [DecisionTreeRegressor().fit(X.iloc[rows], y.iloc[rows]) for rows in samples]


# %% wrong grow_forest labels-not-positions
# mistake: You looked the sampled rows up by their index labels.
# hint: Samples hold positions, so use .iloc on both X and y.
def grow_forest(X, y, samples, max_features):
    return [
        DecisionTreeRegressor(max_features=max_features).fit(X.loc[rows], y.loc[rows]) for rows in samples
    ]


# %% wrong grow_forest one-tree-refitted
# mistake: Your list holds the same tree many times, fitted to the last sample.
# hint: fit changes a tree and returns that same tree. Make a new one inside the loop.
def grow_forest(X, y, samples, max_features):
    tree = DecisionTreeRegressor(max_features=max_features)
    return [tree.fit(X.iloc[rows], y.iloc[rows]) for rows in samples]


# %% right grow_forest unseeded-generator
def grow_forest(X, y, samples, max_features):
    for rows in samples:
        yield DecisionTreeRegressor(max_features=max_features).fit(X.values[rows], y.values[rows])


# %% right grow_forest shared-stream
def grow_forest(X, y, samples, max_features):
    stream = np.random.RandomState(5)
    trees = [DecisionTreeRegressor(max_features=max_features, random_state=stream) for _ in samples]
    return tuple(tree.fit(X.take(rows), y.take(rows)) for tree, rows in zip(trees, samples))


# %% wrong boost stale-residuals
# mistake: Every round fits the same residuals, so you add the same tree again and again.
# hint: After each round, update the prediction for X, and take the residuals from that.
def boost(X, y, X_new, n_rounds, learning_rate, max_depth):
    step = DecisionTreeRegressor(max_depth=max_depth).fit(X, y - y.mean()).predict(X_new)
    return np.array([y.mean() + r * learning_rate * step for r in range(n_rounds + 1)])


# %% wrong boost residuals-without-rate
# mistake: You applied the learning rate to the predictions for X_new, but not to those for X.
# hint: Both running predictions belong to one model, so both take the same shortened step.
def boost(X, y, X_new, n_rounds, learning_rate, max_depth):
    residuals, stages = y - y.mean(), [np.full(len(X_new), y.mean())]
    for _ in range(n_rounds):
        tree = DecisionTreeRegressor(max_depth=max_depth).fit(X, residuals)
        residuals = residuals - tree.predict(X)
        stages.append(stages[-1] + learning_rate * tree.predict(X_new))
    return np.array(stages)


# %% wrong boost starts-at-zero
# mistake: You started from a prediction of 0.
# hint: Before the first round, predict the mean of y, for X and for X_new.
def boost(X, y, X_new, n_rounds, learning_rate, max_depth):
    residuals, stages = y, [np.zeros(len(X_new))]
    for _ in range(n_rounds):
        tree = DecisionTreeRegressor(max_depth=max_depth).fit(X, residuals)
        residuals = residuals - learning_rate * tree.predict(X)
        stages.append(stages[-1] + learning_rate * tree.predict(X_new))
    return np.array(stages)


# %% wrong boost same-array-each-round
# mistake: Every row of your result holds the final predictions.
# hint: += changes the array that is already in your list. Append a copy, or make a new array each round.
def boost(X, y, X_new, n_rounds, learning_rate, max_depth):
    residuals, current = y - y.mean(), np.full(len(X_new), y.mean())
    stages = [current]
    for _ in range(n_rounds):
        tree = DecisionTreeRegressor(max_depth=max_depth).fit(X, residuals)
        residuals -= learning_rate * tree.predict(X)
        current += learning_rate * tree.predict(X_new)
        stages.append(current)
    return np.array(stages)


# %% wrong boost input-modified
# mistake: Your function changes the X or y that it is given.
# hint: residuals = y makes no copy, and -= works in place. Start from residuals = y - y.mean().
def boost(X, y, X_new, n_rounds, learning_rate, max_depth):
    residuals, stages = y, [np.full(len(X_new), y.mean())]
    residuals -= y.mean()
    for _ in range(n_rounds):
        tree = DecisionTreeRegressor(max_depth=max_depth).fit(X, residuals)
        residuals -= learning_rate * tree.predict(X)
        stages.append(stages[-1] + learning_rate * tree.predict(X_new))
    return np.array(stages)


# %% right boost cumulative-sum
def boost(X, y, X_new, n_rounds, learning_rate, max_depth):
    residuals, steps = y.to_numpy() - y.mean(), np.zeros((n_rounds + 1, len(X_new)))
    for r in range(1, n_rounds + 1):
        tree = DecisionTreeRegressor(max_depth=max_depth).fit(X, residuals)
        residuals -= learning_rate * tree.predict(X)
        steps[r] = tree.predict(X_new)
    return y.mean() + learning_rate * steps.cumsum(axis=0)


# %% right boost scikit-learn
def boost(X, y, X_new, n_rounds, learning_rate, max_depth):
    from sklearn.ensemble import GradientBoostingRegressor

    yield [y.mean()] * len(X_new)
    if n_rounds:
        model = GradientBoostingRegressor(
            n_estimators=n_rounds, learning_rate=learning_rate, max_depth=max_depth
        )
        yield from model.fit(X, y).staged_predict(X_new)


# %% wrong selection_mse selected-before-split
# mistake: Your selector saw the test rows, so the score is better than the method deserves.
# hint: Put SelectKBest and the model in one pipeline, and cross-validate that.
def selection_mse(X, y, k, folds):
    kept = SelectKBest(f_regression, k=k).fit_transform(X, y)
    return -cross_val_score(LinearRegression(), kept, y, cv=folds, scoring="neg_mean_squared_error").mean()


# %% wrong selection_mse negative-score
# mistake: You returned scikit-learn's negative score, so the lowest value would be the worst model.
# hint: neg_mean_squared_error is the MSE with a minus sign. Change the sign back.
def selection_mse(X, y, k, folds):
    model = make_pipeline(SelectKBest(f_regression, k=k), LinearRegression())
    return cross_val_score(model, X, y, cv=folds, scoring="neg_mean_squared_error").mean()


# %% wrong selection_mse training-error
# mistake: You measured the error on the rows that the model was fitted to.
# hint: Fit on the training rows of each fold, and predict its test rows.
def selection_mse(X, y, k, folds):
    model = make_pipeline(SelectKBest(f_regression, k=k), LinearRegression())
    parts = [(X.iloc[train], y.iloc[train]) for train, _ in folds]
    return np.mean([mean_squared_error(b, model.fit(a, b).predict(a)) for a, b in parts])


# %% wrong selection_mse global-folds
# mistake: You used the notebook's own table and folds, and not those that were passed in.
# hint: Inside the function, use only its arguments X, y and folds.
def selection_mse(X, y, k, folds):
    model = make_pipeline(SelectKBest(f_regression, k=k), LinearRegression())
    return -cross_val_score(model, Q_train, y_train, cv=cv_folds, scoring="neg_mean_squared_error").mean()


# %% wrong selection_mse default-score-function
# mistake: You left SelectKBest with its default test, which treats each value of y as a class.
# hint: The target is a quantity, so give it f_regression.
def selection_mse(X, y, k, folds):
    model = make_pipeline(SelectKBest(k=k), LinearRegression())
    return -cross_val_score(model, X, y, cv=folds, scoring="neg_mean_squared_error").mean()


# %% right selection_mse by-correlation
def selection_mse(X, y, k, folds):
    A, b, errors = X.to_numpy(), y.to_numpy(), []
    for train, test in folds:
        strength = np.abs(np.corrcoef(A[train].T, b[train])[-1, :-1])
        design = np.column_stack([np.ones(len(b)), A[:, np.argsort(strength)[-k:]]])
        weights = np.linalg.lstsq(design[train], b[train], rcond=None)[0]
        errors.append(np.mean((design[test] @ weights - b[test]) ** 2))
    return float(np.mean(errors))


# %% wrong best_selection negative-scores-minimised
# mistake: You chose the k with the highest error.
# hint: scikit-learn's scores are negated errors, so their minimum is the worst. Minimise the MSE itself.
scores_by_k = {k: -selection_mse(Q_train, y_train, k, cv_folds) for k in k_values}
lowest = min(scores_by_k, key=scores_by_k.get)
best_selection = lowest, -scores_by_k[lowest]

# %% wrong best_selection chosen-on-test-set
# mistake: You chose k by its error on the test patients, which leaves nothing for an honest last test.
# hint: Choose with selection_mse on Q_train, y_train and cv_folds. Leave Q_test alone until the end.
mse_by_k = {}
for k in k_values:
    fitted = make_pipeline(SelectKBest(f_regression, k=k), LinearRegression()).fit(Q_train, y_train)
    mse_by_k[k] = mean_squared_error(y_test, fitted.predict(Q_test))
best_selection = min(mse_by_k.items(), key=lambda pair: pair[1])

# %% wrong best_selection chosen-on-training-fit
# mistake: You chose k by the error on the training rows, which always favours the most columns.
# hint: Compare the cross-validated errors that selection_mse gives.
mse_by_k = {}
for k in k_values:
    fitted = make_pipeline(SelectKBest(f_regression, k=k), LinearRegression()).fit(Q_train, y_train)
    mse_by_k[k] = mean_squared_error(y_train, fitted.predict(Q_train))
best_selection = min(mse_by_k.items(), key=lambda pair: pair[1])

# %% wrong best_selection position-not-k
# mistake: You gave the position of the best k in the list, and not k itself.
# hint: np.argmin returns a position. Look it up in k_values.
mses = [selection_mse(Q_train, y_train, k, cv_folds) for k in k_values]
best_selection = np.argmin(mses), min(mses)

# %% wrong best_selection rounded
# mistake: Your MSE is rounded, or was typed in from a printed value.
# hint: Keep the number exactly as selection_mse returns it.
mses = [selection_mse(Q_train, y_train, k, cv_folds) for k in k_values]
best_selection = k_values[np.argmin(mses)], round(min(mses))

# %% right best_selection series
mses = pd.Series([selection_mse(Q_train, y_train, k, cv_folds) for k in k_values], index=k_values)
best_selection = [mses.idxmin(), mses.min()]


# %% wrong learning_curves test-rows-seen
# mistake: The model was fitted to some of the rows that you then tested it on.
# hint: Fit to the positions train[:size], and not to the first rows of the table. Test on the positions test.
def learning_curves(model, X, y, sizes, folds):
    curves = []
    for size in sizes:
        fitted = clone(model).fit(X.iloc[:size], y.iloc[:size])
        squared = (y.to_numpy() - fitted.predict(X)) ** 2
        curves.append([squared[:size].mean(), np.mean([squared[test].mean() for _, test in folds])])
    return np.transpose(curves)


# %% wrong learning_curves whole-training-fold
# mistake: Your training error covers the whole training fold, with rows that the model was not fitted to.
# hint: Measure it on the same train[:size] rows that you fitted.
def learning_curves(model, X, y, sizes, folds):
    def errors(size, train, test):
        fitted = clone(model).fit(X.iloc[train[:size]], y.iloc[train[:size]])
        return [mean_squared_error(y.iloc[rows], fitted.predict(X.iloc[rows])) for rows in (train, test)]

    return np.mean([[errors(size, *fold) for size in sizes] for fold in folds], axis=0).T


# %% wrong learning_curves labels-not-positions
# mistake: You looked the folds' rows up by their index labels.
# hint: Folds hold positions, so use .iloc on both X and y.
def learning_curves(model, X, y, sizes, folds):
    def errors(train, test):
        fitted = clone(model).fit(X.loc[train], y.loc[train])
        return [mean_squared_error(y.loc[rows], fitted.predict(X.loc[rows])) for rows in (train, test)]

    return np.mean([[errors(train[:size], test) for size in sizes] for train, test in folds], axis=0).T


# %% wrong learning_curves negative-scores
# mistake: You returned scikit-learn's negative scores.
# hint: neg_mean_squared_error is the MSE with a minus sign. Change the sign back.
def learning_curves(model, X, y, sizes, folds):
    from sklearn.model_selection import learning_curve

    _, train, test = learning_curve(
        model, X, y, train_sizes=sizes, cv=folds, scoring="neg_mean_squared_error"
    )
    return train.mean(axis=1), test.mean(axis=1)


# %% wrong learning_curves model-modified
# mistake: You fitted the very model that you were given, which overwrites whatever it had learned.
# hint: Fit a copy instead: clone(model).fit(...).
def learning_curves(model, X, y, sizes, folds):
    def errors(train, test):
        model.fit(X.iloc[train], y.iloc[train])
        return [mean_squared_error(y.iloc[rows], model.predict(X.iloc[rows])) for rows in (train, test)]

    return np.mean([[errors(train[:size], test) for size in sizes] for train, test in folds], axis=0).T


# %% right learning_curves scikit-learn
def learning_curves(model, X, y, sizes, folds):
    from sklearn.model_selection import learning_curve

    _, train, test = learning_curve(
        model, X, y, train_sizes=sizes, cv=folds, scoring="neg_mean_squared_error"
    )
    return -train.mean(axis=1), -test.mean(axis=1)


# %% wrong importances realigned-by-index
# mistake: Nothing was shuffled, because pandas put each value back beside its own index label.
# hint: Assign an array, such as X[column].to_numpy()[order], and not a Series.
def importances(model, X, y, order):
    tables = [X.assign(**{column: X[column].iloc[order]}) for column in X]
    intact = mean_squared_error(y, model.predict(X))
    return [mean_squared_error(y, model.predict(table)) - intact for table in tables]


# %% wrong importances shuffles-pile-up
# mistake: Each column stays shuffled while you measure the later ones.
# hint: Start from a fresh copy of X for every column.
def importances(model, X, y, order):
    intact, shuffled, rises = mean_squared_error(y, model.predict(X)), X.copy(), []
    for column in X:
        shuffled[column] = X[column].to_numpy()[order]
        rises.append(mean_squared_error(y, model.predict(shuffled)) - intact)
    return rises


# %% wrong importances input-modified
# mistake: Your function changes the table X that it is given.
# hint: shuffled = X makes no copy. Use X.copy(), afresh for every column.
def importances(model, X, y, order):
    intact, rises = mean_squared_error(y, model.predict(X)), []
    for column in X:
        X[column] = X[column].to_numpy()[order]
        rises.append(mean_squared_error(y, model.predict(X)) - intact)
    return rises


# %% wrong importances last-column-missed
# mistake: The last column is never shuffled.
# hint: Loop over all of X.columns. The target is in y, and not in the last column of X.
def importances(model, X, y, order):
    tables = [X.assign(**{column: X[column].to_numpy()[order]}) for column in X.columns[:-1]]
    intact = mean_squared_error(y, model.predict(X))
    return [mean_squared_error(y, model.predict(table)) - intact for table in tables]


# %% wrong importances error-not-rise
# mistake: You returned the MSE after each shuffle, and not how much it rose.
# hint: Subtract the MSE with nothing shuffled, so that an unused column gets 0.
def importances(model, X, y, order):
    tables = [X.assign(**{column: X[column].to_numpy()[order]}) for column in X]
    return [mean_squared_error(y, model.predict(table)) for table in tables]


# %% wrong importances refitted
# mistake: You fitted the model again, to the rows that were meant to test it.
# hint: The model is already fitted. Call only its predict method.
def importances(model, X, y, order):
    tables = [X.assign(**{column: X[column].to_numpy()[order]}) for column in X]
    intact = mean_squared_error(y, model.fit(X, y).predict(X))
    return [mean_squared_error(y, model.predict(table)) - intact for table in tables]


# %% right importances series-from-arrays
def importances(model, X, y, order):
    def mse(values):
        return ((model.predict(values) - y) ** 2).mean()

    rises = {}
    for j, column in enumerate(X):
        values = X.to_numpy(copy=True)
        values[:, j] = values[order, j]
        rises[column] = mse(values) - mse(X)
    return pd.Series(rises)
