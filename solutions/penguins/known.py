"""Known wrong and right answers for `penguins`. Each block stands in for its question's cell."""


# %% wrong clean modifies-input
# mistake: Your function changes the table that it is given.
# hint: Leave out inplace=True, and return the new table.
def clean(table):
    table.dropna(inplace=True)
    return table


# %% wrong clean some-columns
# mistake: Your result still has gaps in some columns.
# hint: A row goes if any one of its values is missing.
def clean(table):
    return table[table["sex"].notna()]


# %% wrong clean index-reset
# mistake: Your result has new row labels, so it no longer lines up with the other columns.
# hint: Keep the input's index: do not reset it, or rebuild the table from bare arrays.
def clean(table):
    return table.dropna().reset_index(drop=True)


# %% wrong clean global-table
# mistake: Your function uses one of the notebook's tables in place of its argument.
# hint: Use only the names in the def line. The checks pass in other data.
def clean(table):
    return raw.dropna()


# %% right clean mask
def clean(table):
    return table[~table.isna().any(axis=1)].copy()


# %% wrong encode modifies-input
# mistake: Your function changes the table that it is given.
# hint: Work on penguins.copy(), or build a new DataFrame.
def encode(penguins):
    table = penguins
    table["isAdelie"] = (table.species == "Adelie").astype(int)
    table["isGentoo"] = (table.species == "Gentoo").astype(int)
    table["fromTorgersen"] = (table.island == "Torgersen").astype(int)
    table["fromBiscoe"] = (table.island == "Biscoe").astype(int)
    table["isFemale"] = (table.sex == "female").astype(int)
    return table.drop(columns=["species", "island", "sex", "year", "body_mass_g"])


# %% wrong encode keeps-target
# mistake: Your features include body_mass_g, the very thing that we want to predict.
# hint: Return the eight listed columns and no others.
def encode(penguins):
    table = penguins.copy()
    table["isAdelie"] = (table.species == "Adelie").astype(int)
    table["isGentoo"] = (table.species == "Gentoo").astype(int)
    table["fromTorgersen"] = (table.island == "Torgersen").astype(int)
    table["fromBiscoe"] = (table.island == "Biscoe").astype(int)
    table["isFemale"] = (table.sex == "female").astype(int)
    return table.drop(columns=["species", "island", "sex", "year"])


# %% wrong encode index-reset
# mistake: Your result has new row labels, so it no longer lines up with the other columns.
# hint: Keep the input's index: do not reset it, or rebuild the table from bare arrays.
def encode(penguins):
    table = penguins.reset_index(drop=True)
    table["isAdelie"] = (table.species == "Adelie").astype(int)
    table["isGentoo"] = (table.species == "Gentoo").astype(int)
    table["fromTorgersen"] = (table.island == "Torgersen").astype(int)
    table["fromBiscoe"] = (table.island == "Biscoe").astype(int)
    table["isFemale"] = (table.sex == "female").astype(int)
    return table.drop(columns=["species", "island", "sex", "year", "body_mass_g"])


# %% wrong encode global-table
# mistake: Your function uses one of the notebook's tables in place of its argument.
# hint: Use only the names in the def line. The checks pass in other data.
def encode(penguins):
    table = raw.dropna()
    table["isAdelie"] = (table.species == "Adelie").astype(int)
    table["isGentoo"] = (table.species == "Gentoo").astype(int)
    table["fromTorgersen"] = (table.island == "Torgersen").astype(int)
    table["fromBiscoe"] = (table.island == "Biscoe").astype(int)
    table["isFemale"] = (table.sex == "female").astype(int)
    return table.drop(columns=["species", "island", "sex", "year", "body_mass_g"])


# %% wrong encode absent-species
# mistake: Your function loses a column when a species or an island is absent from the rows.
# hint: get_dummies makes columns only for the values that it meets. Compare with each name yourself.
def encode(penguins):
    names = {"species_Adelie": "isAdelie", "species_Gentoo": "isGentoo", "sex_female": "isFemale"}
    names |= {"island_Torgersen": "fromTorgersen", "island_Biscoe": "fromBiscoe"}
    wanted = [*names.values(), "bill_length_mm", "bill_depth_mm", "flipper_length_mm"]
    return pd.get_dummies(penguins).rename(columns=names)[wanted]


# %% right encode zeros-and-ones
def encode(penguins):
    table = penguins.copy()
    table["isAdelie"] = (table.species == "Adelie").astype(int)
    table["isGentoo"] = (table.species == "Gentoo").astype(int)
    table["fromTorgersen"] = (table.island == "Torgersen").astype(int)
    table["fromBiscoe"] = (table.island == "Biscoe").astype(int)
    table["isFemale"] = (table.sex == "female").astype(int)
    return table.drop(columns=["species", "island", "sex", "year", "body_mass_g"])


# %% right encode dummies
def encode(penguins):
    names = {"species_Adelie": "isAdelie", "species_Gentoo": "isGentoo", "sex_female": "isFemale"}
    names |= {"island_Torgersen": "fromTorgersen", "island_Biscoe": "fromBiscoe"}
    wanted = [*names.values(), "bill_length_mm", "bill_depth_mm", "flipper_length_mm"]
    return pd.get_dummies(penguins).rename(columns=names).reindex(columns=wanted, fill_value=False)


# %% wrong split_rows leftover-rows
# mistake: Some rows are in none of your three parts.
# hint: Rounding all three sizes down loses rows. Let train take whatever is left.
def split_rows(n, seed):
    order = np.random.default_rng(seed).permutation(n)
    size = int(0.15 * n)
    return order[2 * size : 2 * size + int(0.7 * n)], order[:size], order[size : 2 * size]


# %% wrong split_rows overlap
# mistake: Some rows appear twice in your split, so a model could be judged on rows that it has seen.
# hint: Shuffle once, and cut that one order into three pieces.
def split_rows(n, seed):
    order = np.random.default_rng(seed).permutation(n)
    size = int(0.15 * n)
    return order[size:], order[:size], order[size : 2 * size]


# %% wrong split_rows unseeded
# mistake: Your split changes from call to call, even with the same seed.
# hint: Make the random generator from seed, inside the function.
def split_rows(n, seed):
    order = np.random.default_rng().permutation(n)
    size = int(0.15 * n)
    return order[2 * size :], order[:size], order[size : 2 * size]


# %% wrong split_rows same-split
# mistake: Your split is the same whatever the seed.
# hint: Shuffle the positions, using the seed argument, before you cut them.
def split_rows(n, seed):
    order = np.arange(n)
    size = int(0.15 * n)
    return order[2 * size :], order[:size], order[size : 2 * size]


# %% right split_rows two-cuts
def split_rows(n, seed):
    train, rest = train_test_split(list(range(n)), test_size=0.3, random_state=seed)
    return [train, *train_test_split(rest, test_size=0.5, random_state=seed)]


# %% right split_rows test-takes-the-rest
def split_rows(n, seed):
    np.random.seed(seed)
    order = np.random.permutation(n)
    first, second = int(0.7 * n), int(0.7 * n) + int(0.15 * n)
    return order[:first], order[first:second], order[second:]


# %% wrong kfold_indices leftover-rows
# mistake: When k does not divide n, your leftover rows fall in no fold, and are never tested.
# hint: Give n % k of the folds one extra row. np.array_split does that.
def kfold_indices(n, k):
    folds = []
    for i in range(k):
        test = np.arange(i * (n // k), (i + 1) * (n // k))
        folds.append((np.delete(np.arange(n), test), test))
    return folds


# %% wrong kfold_indices uneven-folds
# mistake: Your folds differ in size by more than one row.
# hint: Share the leftover rows out, one to a fold.
def kfold_indices(n, k):
    folds = []
    for i in range(k):
        test = np.arange(i * (n // k), n if i == k - 1 else (i + 1) * (n // k))
        folds.append((np.delete(np.arange(n), test), test))
    return folds


# %% wrong kfold_indices overlap
# mistake: Your train part includes rows of its own test part.
# hint: train is every position that is not in test.
def kfold_indices(n, k):
    folds = []
    for i in range(k):
        test = np.arange(i * n // k, (i + 1) * n // k)
        folds.append((np.arange(n), test))
    return folds


# %% wrong kfold_indices swapped
# mistake: Your pairs are (test, train).
# hint: Put the large part, train, first.
def kfold_indices(n, k):
    folds = []
    for i in range(k):
        test = np.arange(i * n // k, (i + 1) * n // k)
        folds.append((test, np.delete(np.arange(n), test)))
    return folds


# %% right kfold_indices generator-of-lists
def kfold_indices(n, k):
    for i in range(k):
        yield [row for row in range(n) if row % k != i], list(range(i, n, k))


# %% right kfold_indices shuffled
def kfold_indices(n, k):
    parts = np.array_split(np.random.permutation(n), k)[::-1]
    return tuple([np.concatenate(parts[:i] + parts[i + 1 :]), parts[i]] for i in range(k))


# %% right kfold_indices sets
def kfold_indices(n, k):
    return [(set(range(n)) - set(range(i, n, k)), range(i, n, k)) for i in range(k)]


# %% wrong cv_mse labels-for-positions
# mistake: You use the folds as index labels, but they are row positions.
# hint: Select rows with .iloc, in both X and y. y[train] looks up labels, as .loc does.
def cv_mse(X, y, features, folds):
    errors = []
    for train, test in folds:
        if features:
            errors.append(holdout_mse(X.loc[train, features], y[train], X.loc[test, features], y[test]))
        else:
            errors.append(((y[test] - y[train].mean()) ** 2).mean())
    return np.mean(errors)


# %% wrong cv_mse training-error
# mistake: You measure the error on the rows that the model was fitted to.
# hint: Fit on each fold's train rows, and predict its test rows.
def cv_mse(X, y, features, folds):
    A, b = X[features].to_numpy(), y.to_numpy()
    errors = []
    for train, _ in folds:
        guess = LinearRegression().fit(A[train], b[train]).predict(A[train]) if features else b[train].mean()
        errors.append(np.mean((b[train] - guess) ** 2))
    return float(np.mean(errors))


# %% wrong cv_mse fitted-before-split
# mistake: Your model, or your mean, is fitted to all the rows, so it has already seen each test fold.
# hint: Fit inside the loop, on the fold's train rows alone.
def cv_mse(X, y, features, folds):
    A, b = X[features].to_numpy(), y.to_numpy()
    errors = []
    for _, test in folds:
        guess = LinearRegression().fit(A, b).predict(A[test]) if features else b.mean()
        errors.append(np.mean((b[test] - guess) ** 2))
    return float(np.mean(errors))


# %% wrong cv_mse test-mean
# mistake: With no features, you predict the mean of the test rows, which a model cannot know.
# hint: Predict the mean of the fold's train rows.
def cv_mse(X, y, features, folds):
    A, b = X[features].to_numpy(), y.to_numpy()
    errors = []
    for train, test in folds:
        guess = LinearRegression().fit(A[train], b[train]).predict(A[test]) if features else b[test].mean()
        errors.append(np.mean((b[test] - guess) ** 2))
    return float(np.mean(errors))


# %% wrong cv_mse no-intercept
# mistake: Your model has no intercept.
# hint: Keep LinearRegression's default, or give lstsq a column of ones.
def cv_mse(X, y, features, folds):
    A, b = X[features].to_numpy(), y.to_numpy()
    errors = []
    for train, test in folds:
        guess = A[test] @ np.linalg.lstsq(A[train], b[train])[0] if features else b[train].mean()
        errors.append(np.mean((b[test] - guess) ** 2))
    return float(np.mean(errors))


# %% wrong cv_mse pooled
# mistake: You average over all the rows at once, which gives a larger fold more weight.
# hint: Compute one MSE for each fold, then take the mean of those.
def cv_mse(X, y, features, folds):
    A, b = X[features].to_numpy(), y.to_numpy()
    errors = []
    for train, test in folds:
        guess = LinearRegression().fit(A[train], b[train]).predict(A[test]) if features else b[train].mean()
        errors.extend((b[test] - guess) ** 2)
    return float(np.mean(errors))


# %% wrong cv_mse last-fold
# mistake: You return the error of the last fold only.
# hint: Collect every fold's error, and take the mean after the loop.
def cv_mse(X, y, features, folds):
    A, b = X[features].to_numpy(), y.to_numpy()
    errors = []
    for train, test in folds:
        guess = LinearRegression().fit(A[train], b[train]).predict(A[test]) if features else b[train].mean()
        errors = [np.mean((b[test] - guess) ** 2)]
    return float(np.mean(errors))


# %% wrong cv_mse sum
# mistake: You add up the folds' errors.
# hint: Take their mean.
def cv_mse(X, y, features, folds):
    A, b = X[features].to_numpy(), y.to_numpy()
    errors = []
    for train, test in folds:
        guess = LinearRegression().fit(A[train], b[train]).predict(A[test]) if features else b[train].mean()
        errors.append(np.mean((b[test] - guess) ** 2))
    return float(np.sum(errors))


# %% wrong cv_mse root
# mistake: You average the root of each fold's MSE, which is the RMSE.
# hint: Leave out the square root.
def cv_mse(X, y, features, folds):
    A, b = X[features].to_numpy(), y.to_numpy()
    errors = []
    for train, test in folds:
        guess = LinearRegression().fit(A[train], b[train]).predict(A[test]) if features else b[train].mean()
        errors.append(np.mean((b[test] - guess) ** 2))
    return float(np.mean(np.sqrt(errors)))


# %% wrong cv_mse modifies-input
# mistake: Your function changes the table that it is given.
# hint: Add columns or reset labels on a copy. The caller goes on using the original.
def cv_mse(X, y, features, folds):
    X.reset_index(drop=True, inplace=True)
    A, b = X[features].to_numpy(), y.to_numpy()
    errors = []
    for train, test in folds:
        guess = LinearRegression().fit(A[train], b[train]).predict(A[test]) if features else b[train].mean()
        errors.append(np.mean((b[test] - guess) ** 2))
    return float(np.mean(errors))


# %% wrong cv_mse all-columns
# mistake: You fit every column of X, whatever features says.
# hint: Select X[features] before fitting.
def cv_mse(X, y, features, folds):
    A, b = X.to_numpy(), y.to_numpy()
    errors = []
    for train, test in folds:
        guess = LinearRegression().fit(A[train], b[train]).predict(A[test]) if features else b[train].mean()
        errors.append(np.mean((b[test] - guess) ** 2))
    return float(np.mean(errors))


# %% wrong cv_mse negative-score
# mistake: You return minus the MSE, so the lowest value belongs to the worst model.
# hint: scikit-learn negates errors so that higher is always better. Change the sign back.
def cv_mse(X, y, features, folds):
    from sklearn.dummy import DummyRegressor
    from sklearn.model_selection import cross_val_score

    model, table = (LinearRegression(), X[features]) if features else (DummyRegressor(), X)
    return cross_val_score(model, table, y, cv=folds, scoring="neg_mean_squared_error").mean()


# %% wrong cv_mse other-folds
# mistake: Your function does not use the folds that it is given.
# hint: Loop over the folds argument, and not over new folds or the notebook's dev_folds.
def cv_mse(X, y, features, folds):
    A, b = X[features].to_numpy(), y.to_numpy()
    errors = []
    for train, test in KFold(5, shuffle=True, random_state=0).split(X):
        guess = LinearRegression().fit(A[train], b[train]).predict(A[test]) if features else b[train].mean()
        errors.append(np.mean((b[test] - guess) ** 2))
    return float(np.mean(errors))


# %% wrong cv_mse global-table
# mistake: Your function uses one of the notebook's tables in place of its argument.
# hint: Use only the names in the def line. The checks pass in other data.
def cv_mse(X, y, features, folds):
    A, b = X_dev[features].to_numpy(), y_dev.to_numpy()
    errors = []
    for train, test in folds:
        guess = LinearRegression().fit(A[train], b[train]).predict(A[test]) if features else b[train].mean()
        errors.append(np.mean((b[test] - guess) ** 2))
    return float(np.mean(errors))


# %% wrong cv_mse typed-in
# mistake: Your function returns the same number whatever it is given.
# hint: Compute the error from the arguments. The checks pass in other data.
def cv_mse(X, y, features, folds):
    return 86592.0


# %% right cv_mse linear-regression
def cv_mse(X, y, features, folds):
    A, b = X[features].to_numpy(), y.to_numpy()
    errors = []
    for train, test in folds:
        guess = LinearRegression().fit(A[train], b[train]).predict(A[test]) if features else b[train].mean()
        errors.append(np.mean((b[test] - guess) ** 2))
    return float(np.mean(errors))


# %% right cv_mse cross-val-score
def cv_mse(X, y, features, folds):
    from sklearn.dummy import DummyRegressor
    from sklearn.model_selection import cross_val_score

    model, table = (LinearRegression(), X[features]) if features else (DummyRegressor(), X)
    return -cross_val_score(model, table, y, cv=folds, scoring="neg_mean_squared_error").mean()


# %% wrong best_subset last-column
# mistake: Your search never tries the last column.
# hint: Loop over all of X.columns. range(n) already stops at n - 1.
def best_subset(X, y, folds):
    best, lowest = None, np.inf
    for size in range(len(X.columns) + 1):
        for names in combinations(X.columns[:-1], size):
            error = cv_mse(X, y, list(names), folds)
            if error < lowest:
                best, lowest = names, error
    return best, lowest


# %% wrong best_subset no-full-set
# mistake: Your search never tries the model with every column.
# hint: Subset sizes run from 0 up to and including the number of columns.
def best_subset(X, y, folds):
    best, lowest = None, np.inf
    for size in range(len(X.columns)):
        for names in combinations(X.columns, size):
            error = cv_mse(X, y, list(names), folds)
            if error < lowest:
                best, lowest = names, error
    return best, lowest


# %% wrong best_subset no-empty-set
# mistake: Your search never tries the model with no features.
# hint: Start the subset sizes at 0. When no column helps, the null model wins.
def best_subset(X, y, folds):
    best, lowest = None, np.inf
    for size in range(1, len(X.columns) + 1):
        for names in combinations(X.columns, size):
            error = cv_mse(X, y, list(names), folds)
            if error < lowest:
                best, lowest = names, error
    return best, lowest


# %% wrong best_subset training-fit
# mistake: You keep every column even when fewer do better on held-out rows. That happens when sizes are
# compared by training fit, or when the best so far is forgotten at each new size.
# hint: Training error never rises when a column is added. Compare by cv_mse, and keep one best across all the
# sizes.
def best_subset(X, y, folds):
    best, lowest, rows = None, np.inf, np.arange(len(y))
    for size in range(len(X.columns) + 1):
        for names in combinations(X.columns, size):
            error = cv_mse(X, y, list(names), [(rows, rows)])
            if error < lowest:
                best, lowest = names, error
    return best, cv_mse(X, y, list(best), folds)


# %% wrong best_subset negative-score
# mistake: Your search picks the subset with the highest error.
# hint: scikit-learn's neg_mean_squared_error is minus the MSE, so its minimum is the worst model. Minimise
# the MSE itself.
def best_subset(X, y, folds):
    best, lowest = None, np.inf
    for size in range(len(X.columns) + 1):
        for names in combinations(X.columns, size):
            error = -cv_mse(X, y, list(names), folds)
            if error < lowest:
                best, lowest = names, error
    return best, -lowest


# %% wrong best_subset greedy
# mistake: Your search misses columns that only help together, as one that adds a column at a time does.
# hint: Try every combination of every size.
def best_subset(X, y, folds):
    chosen, path = [], [(cv_mse(X, y, [], folds), [])]
    for _ in X.columns:
        path.append(min((cv_mse(X, y, [*chosen, c], folds), [*chosen, c]) for c in X if c not in chosen))
        chosen = path[-1][1]
    return min(path)[::-1]


# %% wrong best_subset training-shortlist
# mistake: You shortlist one subset of each size by its training fit, so a subset that fits worse and predicts
# better is never considered.
# hint: Compare every subset by its cv_mse.
def best_subset(X, y, folds):
    rows, shortlist = np.arange(len(y)), []
    for size in range(X.shape[1] + 1):
        subsets = map(list, combinations(X.columns, size))
        shortlist.append(min(subsets, key=lambda names: cv_mse(X, y, names, [(rows, rows)])))
    return min((cv_mse(X, y, names, folds), names) for names in shortlist)[::-1]


# %% wrong best_subset labels-for-positions
# mistake: You use the folds as index labels, but they are row positions.
# hint: Select rows with .iloc, in both X and y. y[train] looks up labels, as .loc does.
def best_subset(X, y, folds):
    best, lowest = None, np.inf
    X, y = X.loc[range(len(X))], y.loc[range(len(y))]
    for size in range(len(X.columns) + 1):
        for names in combinations(X.columns, size):
            error = cv_mse(X, y, list(names), folds)
            if error < lowest:
                best, lowest = names, error
    return best, lowest


# %% wrong best_subset ignores-arguments
# mistake: You return penguin columns whatever table you are given: they are typed in, or come from one of the
# notebook's variables.
# hint: Take the names from X.columns, and use only the arguments. The checks pass in other tables.
def best_subset(X, y, folds):
    measurements = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm"]
    return ["isAdelie", "isGentoo", "isFemale", *measurements], 86592.0


# %% wrong best_subset modifies-input
# mistake: Your function changes the table that it is given.
# hint: Keep a list of names, and leave the columns of X where they are.
def best_subset(X, y, folds):
    best, lowest = None, np.inf
    for size in range(len(X.columns) + 1):
        for names in combinations(X.columns, size):
            error = cv_mse(X, y, list(names), folds)
            if error < lowest:
                best, lowest = names, error
    X.drop(columns=X.columns.difference(best), inplace=True)
    return best, lowest


# %% wrong best_subset stops-early
# mistake: You give up at the first size that brings no gain, but a larger subset can still win.
# hint: Best subset tries every size.
def best_subset(X, y, folds):
    best, lowest = None, np.inf
    for size in range(len(X.columns) + 1):
        if size > 1 and len(best) < size - 1:
            break
        for names in combinations(X.columns, size):
            error = cv_mse(X, y, list(names), folds)
            if error < lowest:
                best, lowest = names, error
    return best, lowest


# %% right best_subset plain-loop
def best_subset(X, y, folds):
    best, lowest = None, np.inf
    for size in range(len(X.columns) + 1):
        for names in combinations(X.columns, size):
            error = cv_mse(X, y, list(names), folds)
            if error < lowest:
                best, lowest = names, error
    return best, lowest


# %% right best_subset bit-masks
def best_subset(X, y, folds):
    scores = {}
    for mask in range(2 ** X.shape[1]):
        names = [name for bit, name in enumerate(X.columns) if mask >> bit & 1]
        scores[frozenset(names)] = cv_mse(X, y, names, folds)
        print(names)
    winner = min(scores, key=scores.get)
    return [set(winner), scores[winner]]


# %% right best_subset array-of-names
def best_subset(X, y, folds):
    subsets = [list(names) for size in range(X.shape[1], -1, -1) for names in combinations(X, size)]
    errors = pd.Series([cv_mse(X, y, names, folds) for names in subsets])
    return np.array(subsets[errors.idxmin()]), errors.min()


# %% wrong forward_selection last-column
# mistake: Your search never tries the last column.
# hint: Loop over all of X.columns. range(n) already stops at n - 1.
def forward_selection(X, y, folds):
    chosen, unused, mse = [], list(X.columns[:-1]), cv_mse(X, y, [], folds)
    while unused:
        errors = {name: cv_mse(X, y, chosen + [name], folds) for name in unused}
        name = min(errors, key=errors.get)
        if errors[name] >= mse:
            break
        chosen.append(name)
        unused.remove(name)
        mse = errors[name]
    return chosen, mse


# %% wrong forward_selection never-stops
# mistake: You go on adding columns that do not lower the cross-validated error.
# hint: Compare the best candidate's cv_mse with the current model's, and stop before adding it.
def forward_selection(X, y, folds):
    chosen, unused, mse = [], list(X.columns), cv_mse(X, y, [], folds)
    while unused:
        errors = {name: cv_mse(X, y, chosen + [name], folds) for name in unused}
        name = min(errors, key=errors.get)
        chosen.append(name)
        unused.remove(name)
        mse = errors[name]
    return chosen, mse


# %% wrong forward_selection no-null-model
# mistake: You always add a first column, even when the null model is better.
# hint: Start from the cv_mse of no features, and not from infinity.
def forward_selection(X, y, folds):
    chosen, unused, mse = [], list(X.columns), np.inf
    while unused:
        errors = {name: cv_mse(X, y, chosen + [name], folds) for name in unused}
        name = min(errors, key=errors.get)
        if errors[name] >= mse:
            break
        chosen.append(name)
        unused.remove(name)
        mse = errors[name]
    return chosen, mse


# %% wrong forward_selection order
# mistake: Your columns are not listed in the order of a search that takes the best step each time.
# hint: Score every unused column before you add one, and return the names in the order they were added.
def forward_selection(X, y, folds):
    chosen, unused, mse = [], list(X.columns), cv_mse(X, y, [], folds)
    while unused:
        errors = {name: cv_mse(X, y, chosen + [name], folds) for name in unused}
        name = min(errors, key=errors.get)
        if errors[name] >= mse:
            break
        chosen.append(name)
        unused.remove(name)
        mse = errors[name]
    return [name for name in X.columns if name in chosen], mse


# %% wrong forward_selection looks-ahead
# mistake: Your search carries on past a step without gain.
# hint: Stop at the first such step, even though a later one might have helped.
def forward_selection(X, y, folds):
    path = [(cv_mse(X, y, [], folds), [])]
    for _ in X.columns:
        chosen = path[-1][1]
        path.append(min((cv_mse(X, y, [*chosen, c], folds), [*chosen, c]) for c in X if c not in chosen))
    return min(path)[::-1]


# %% wrong forward_selection ignores-arguments
# mistake: You return penguin columns whatever table you are given: they are typed in, or come from one of the
# notebook's variables.
# hint: Take the names from X.columns, and use only the arguments. The checks pass in other tables.
def forward_selection(X, y, folds):
    return ["flipper_length_mm", "isFemale", "isGentoo", "bill_depth_mm"], 88240.0


# %% wrong forward_selection modifies-input
# mistake: Your function changes the table that it is given.
# hint: Keep a list of names, and leave the columns of X where they are.
def forward_selection(X, y, folds):
    chosen, unused, mse = [], list(X.columns), cv_mse(X, y, [], folds)
    while unused:
        errors = {name: cv_mse(X, y, chosen + [name], folds) for name in unused}
        name = min(errors, key=errors.get)
        if errors[name] >= mse:
            break
        chosen.append(name)
        unused.remove(name)
        mse = errors[name]
    X.drop(columns=unused, inplace=True)
    return chosen, mse


# %% right forward_selection dictionary
def forward_selection(X, y, folds):
    chosen, unused, mse = [], list(X.columns), cv_mse(X, y, [], folds)
    while unused:
        errors = {name: cv_mse(X, y, chosen + [name], folds) for name in unused}
        name = min(errors, key=errors.get)
        if errors[name] >= mse:
            break
        chosen.append(name)
        unused.remove(name)
        mse = errors[name]
    return chosen, mse


# %% right forward_selection best-so-far
def forward_selection(X, y, folds):
    chosen, best = (), cv_mse(X, y, [], folds)
    while True:
        pick = None
        for name in X.columns.difference(chosen):
            error = cv_mse(X, y, [*chosen, name], folds)
            if error < best:
                pick, best = name, error
        if pick is None:
            return chosen, best
        chosen += (pick,)


# %% wrong backward_selection last-column
# mistake: Your search never tries removing the last column.
# hint: Loop over all of X.columns. range(n) already stops at n - 1.
def backward_selection(X, y, folds):
    kept, mse = set(X.columns), cv_mse(X, y, list(X.columns), folds)
    while removable := kept - {X.columns[-1]}:
        errors = {name: cv_mse(X, y, sorted(kept - {name}), folds) for name in removable}
        name = min(errors, key=errors.get)
        if errors[name] >= mse:
            break
        kept.remove(name)
        mse = errors[name]
    return kept, mse


# %% wrong backward_selection no-null-model
# mistake: You never remove the one remaining column, even when the null model is better.
# hint: Go on while any column is left. cv_mse accepts an empty list.
def backward_selection(X, y, folds):
    kept, mse = set(X.columns), cv_mse(X, y, list(X.columns), folds)
    while len(kept) > 1:
        errors = {name: cv_mse(X, y, sorted(kept - {name}), folds) for name in kept}
        name = min(errors, key=errors.get)
        if errors[name] >= mse:
            break
        kept.remove(name)
        mse = errors[name]
    return kept, mse


# %% wrong backward_selection no-full-model
# mistake: You always remove a first column, even when the full model is better.
# hint: Start from the cv_mse of all the columns, and not from infinity.
def backward_selection(X, y, folds):
    kept, mse = set(X.columns), np.inf
    while len(kept) > 0:
        errors = {name: cv_mse(X, y, sorted(kept - {name}), folds) for name in kept}
        name = min(errors, key=errors.get)
        if errors[name] >= mse:
            break
        kept.remove(name)
        mse = errors[name]
    return kept, mse


# %% wrong backward_selection first-gain
# mistake: You remove the first column whose removal helps, and not the one that helps most.
# hint: Score every possible removal before you make one.
def backward_selection(X, y, folds):
    kept, mse = list(X.columns), cv_mse(X, y, list(X.columns), folds)
    while True:
        for name in kept:
            fewer = [other for other in kept if other != name]
            if (error := cv_mse(X, y, fewer, folds)) < mse:
                kept, mse = fewer, error
                break
        else:
            return kept, mse


# %% wrong backward_selection training-fit
# mistake: You keep every column even when fewer do better on held-out rows, as happens when models are
# compared by their training fit.
# hint: Training error never rises when a column is added. Compare all the models, across sizes, by cv_mse.
def backward_selection(X, y, folds):
    kept, rows = list(X.columns), np.arange(len(y))
    for name in X.columns:
        fewer = [other for other in kept if other != name]
        if cv_mse(X, y, fewer, [(rows, rows)]) < cv_mse(X, y, kept, [(rows, rows)]):
            kept = fewer
    return kept, cv_mse(X, y, kept, folds)


# %% wrong backward_selection ignores-arguments
# mistake: You return penguin columns whatever table you are given: they are typed in, or come from one of the
# notebook's variables.
# hint: Take the names from X.columns, and use only the arguments. The checks pass in other tables.
def backward_selection(X, y, folds):
    return list(X_dev.columns.drop(["fromTorgersen", "fromBiscoe"])), 86592.0


# %% wrong backward_selection modifies-input
# mistake: Your function changes the table that it is given.
# hint: Keep a list of names, and leave the columns of X where they are.
def backward_selection(X, y, folds):
    kept, mse = set(X.columns), cv_mse(X, y, list(X.columns), folds)
    while len(kept) > 0:
        errors = {name: cv_mse(X, y, sorted(kept - {name}), folds) for name in kept}
        name = min(errors, key=errors.get)
        if errors[name] >= mse:
            break
        kept.remove(name)
        del X[name]
        mse = errors[name]
    return kept, mse


# %% right backward_selection sets
def backward_selection(X, y, folds):
    kept, mse = set(X.columns), cv_mse(X, y, list(X.columns), folds)
    while len(kept) > 0:
        errors = {name: cv_mse(X, y, sorted(kept - {name}), folds) for name in kept}
        name = min(errors, key=errors.get)
        if errors[name] >= mse:
            break
        kept.remove(name)
        mse = errors[name]
    return kept, mse


# %% right backward_selection recursive
def backward_selection(X, y, folds):
    mse = cv_mse(X, y, list(X), folds)
    errors = pd.Series({name: cv_mse(X, y, list(X.columns.drop(name)), folds) for name in X})
    if errors.empty or errors.min() >= mse:
        return X.columns, mse
    return backward_selection(X.drop(columns=errors.idxmin()), y, folds)


# %% wrong choose_and_test test-chooses
# mistake: The test rows help to choose your features, so the test error is no longer an honest estimate.
# hint: Give best_subset only the development rows and their folds.
def choose_and_test(X_dev, y_dev, folds, X_test, y_test):
    subsets = [list(names) for size in range(X_dev.shape[1]) for names in combinations(X_dev, size + 1)]
    errors = [holdout_mse(X_dev[names], y_dev, X_test[names], y_test) for names in subsets]
    return subsets[np.argmin(errors)], min(errors)


# %% wrong choose_and_test validation-error
# mistake: You return the cross-validated error that chose the model, and not its test error.
# hint: Fit the chosen features to the development rows, and predict X_test.
def choose_and_test(X_dev, y_dev, folds, X_test, y_test):
    return best_subset(X_dev, y_dev, folds)


# %% wrong choose_and_test fitted-on-test
# mistake: You fit the final model to the test rows.
# hint: Fit to the development rows. The test rows are only predicted.
def choose_and_test(X_dev, y_dev, folds, X_test, y_test):
    features = list(best_subset(X_dev, y_dev, folds)[0])
    model = LinearRegression().fit(X_test[features], y_test)
    return features, np.mean((model.predict(X_test[features]) - y_test) ** 2)


# %% wrong choose_and_test fitted-on-everything
# mistake: Your final model is fitted to the test rows as well as the development rows.
# hint: Fit to the development rows alone. The test rows are only predicted.
def choose_and_test(X_dev, y_dev, folds, X_test, y_test):
    features = list(best_subset(X_dev, y_dev, folds)[0])
    model = LinearRegression().fit(pd.concat([X_dev, X_test])[features], pd.concat([y_dev, y_test]))
    return features, np.mean((model.predict(X_test[features]) - y_test) ** 2)


# %% wrong choose_and_test ignores-arguments
# mistake: You return penguin columns whatever table you are given: they are typed in, or come from one of the
# notebook's variables.
# hint: Take the names from X.columns, and use only the arguments. The checks pass in other tables.
def choose_and_test(X_dev, y_dev, folds, X_test, y_test):
    return list(X.columns.drop(["fromTorgersen", "fromBiscoe"])), 75124.2


# %% right choose_and_test refit
def choose_and_test(X_dev, y_dev, folds, X_test, y_test):
    features = list(best_subset(X_dev, y_dev, folds)[0])
    model = LinearRegression().fit(X_dev[features], y_dev)
    return features, np.mean((model.predict(X_test[features]) - y_test) ** 2)
