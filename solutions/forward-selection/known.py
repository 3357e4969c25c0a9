"""Known wrong and right answers for `forward-selection`. Each block stands in for its question's cell."""


# %% wrong prepare keeps-target
# mistake: The target y is among your features, so any model would simply copy it.
# hint: Drop y before you make the dummies.
def prepare(table):
    X = pd.get_dummies(table, drop_first=True, dtype=int)
    y = table["y"]
    cut = len(table) * 3 // 5
    return X[:cut], X[cut:], y.iloc[:cut], y.iloc[cut:]


# %% wrong prepare keeps-baseline
# mistake: You make a dummy for every level. The first one only repeats what the others and the intercept say.
# hint: Pass drop_first=True to get_dummies.
def prepare(table):
    X = pd.get_dummies(table.drop(columns="y"), dtype=int)
    y = table["y"]
    cut = len(table) * 3 // 5
    return X[:cut], X[cut:], y.iloc[:cut], y.iloc[cut:]


# %% wrong prepare modifies-input
# mistake: Your function changes the table that it is given.
# hint: pop and inplace=True change the caller's table. drop returns a new one.
def prepare(table):
    X = pd.get_dummies(table.drop(columns="y"), drop_first=True, dtype=int)
    y = table.pop("y")
    cut = len(table) * 3 // 5
    return X[:cut], X[cut:], y.iloc[:cut], y.iloc[cut:]


# %% wrong prepare leftover-rows
# mistake: Some rows are in neither of your two parts.
# hint: Work out one cut, and let validation take everything after it.
def prepare(table):
    X = pd.get_dummies(table.drop(columns="y"), drop_first=True, dtype=int)
    y = table["y"]
    cut = len(table) * 3 // 5
    return X[:cut], X.tail(int(0.39 * len(X))), y.iloc[:cut], y.tail(int(0.39 * len(y)))


# %% wrong prepare shuffled
# mistake: You shuffle the rows before splitting them.
# hint: Take the first 60% as they stand. train_test_split shuffles unless you pass shuffle=False.
def prepare(table):
    table = table.sample(frac=1, random_state=0)
    X = pd.get_dummies(table.drop(columns="y"), drop_first=True, dtype=int)
    y = table["y"]
    cut = len(table) * 3 // 5
    return X[:cut], X[cut:], y.iloc[:cut], y.iloc[cut:]


# %% wrong prepare dummies-after-split
# mistake: You make the dummies separately for each part, so the columns differ when a level is missing from
# one.
# hint: Make the dummies on the whole table, and split afterwards.
def prepare(table):
    cut = int(0.6 * len(table))
    parts = table.iloc[:cut], table.iloc[cut:]
    return *(pd.get_dummies(part.drop(columns="y"), drop_first=True) for part in parts), *(
        p["y"] for p in parts
    )


# %% wrong prepare global-table
# mistake: Your function uses one of the notebook's tables in place of its argument.
# hint: Use only the names in the def line. The checks pass in other data.
def prepare(table):
    table = pd.read_csv("correlated.csv")
    X = pd.get_dummies(table.drop(columns="y"), drop_first=True, dtype=int)
    y = table["y"]
    cut = len(table) * 3 // 5
    return X[:cut], X[cut:], y.iloc[:cut], y.iloc[cut:]


# %% right prepare integers
def prepare(table):
    X = pd.get_dummies(table.drop(columns="y"), drop_first=True, dtype=int)
    y = table["y"]
    cut = len(table) * 3 // 5
    return X[:cut], X[cut:], y.iloc[:cut], y.iloc[cut:]


# %% right prepare by-hand
def prepare(table):
    from sklearn.model_selection import train_test_split

    X = table.select_dtypes("number").drop(columns="y")
    for name in table.select_dtypes(exclude="number"):
        for level in sorted(set(table[name]))[1:]:
            X.insert(0, f"{name}_{level}", (table[name] == level) * 1.0)
    return train_test_split(X, table["y"], train_size=0.6, shuffle=False)


# %% wrong validation_r2 training-fit
# mistake: You score the model on the rows that it was fitted to.
# hint: Fit to the training rows, and score on the validation rows.
def validation_r2(features, X_train, y_train, X_val, y_val):
    if len(features) == 0:
        return r2_score(y_val, np.full(len(y_val), y_train.mean()))
    model = LinearRegression().fit(X_train[features], y_train)
    return r2_score(y_train, model.predict(X_train[features]))


# %% wrong validation_r2 fitted-on-validation
# mistake: You fit the model to the validation rows.
# hint: Fit to the training rows. The validation rows are only predicted.
def validation_r2(features, X_train, y_train, X_val, y_val):
    if len(features) == 0:
        return r2_score(y_val, np.full(len(y_val), y_train.mean()))
    model = LinearRegression().fit(X_val[features], y_val)
    return r2_score(y_val, model.predict(X_val[features]))


# %% wrong validation_r2 swapped-arguments
# mistake: You have swapped the truth and the prediction. R² is not symmetric in them.
# hint: The order is r2_score(y_true, y_pred).
def validation_r2(features, X_train, y_train, X_val, y_val):
    if len(features) == 0:
        return r2_score(y_val, np.full(len(y_val), y_train.mean()))
    model = LinearRegression().fit(X_train[features], y_train)
    return r2_score(model.predict(X_val[features]), y_val)


# %% wrong validation_r2 null-is-zero
# mistake: Your null model scores exactly 0, which only the mean of the validation rows does.
# hint: A model cannot know that mean. Predict the mean of y_train.
def validation_r2(features, X_train, y_train, X_val, y_val):
    if len(features) == 0:
        return r2_score(y_val, np.full(len(y_val), y_val.mean()))
    model = LinearRegression().fit(X_train[features], y_train)
    return r2_score(y_val, model.predict(X_val[features]))


# %% wrong validation_r2 all-columns
# mistake: You fit every column, whatever features says.
# hint: Select the features from both X_train and X_val.
def validation_r2(features, X_train, y_train, X_val, y_val):
    if len(features) == 0:
        return r2_score(y_val, np.full(len(y_val), y_train.mean()))
    model = LinearRegression().fit(X_train, y_train)
    return r2_score(y_val, model.predict(X_val))


# %% wrong validation_r2 global-table
# mistake: Your function uses one of the notebook's tables in place of its argument.
# hint: Use only the names in the def line. The checks pass in other data.
def validation_r2(features, X_train, y_train, X_val, y_val):
    X_train, X_val, y_train, y_val = prepare(table)
    if len(features) == 0:
        return r2_score(y_val, np.full(len(y_val), y_train.mean()))
    model = LinearRegression().fit(X_train[features], y_train)
    return r2_score(y_val, model.predict(X_val[features]))


# %% right validation_r2 linear-regression
def validation_r2(features, X_train, y_train, X_val, y_val):
    if len(features) == 0:
        return r2_score(y_val, np.full(len(y_val), y_train.mean()))
    model = LinearRegression().fit(X_train[features], y_train)
    return r2_score(y_val, model.predict(X_val[features]))


# %% wrong x1_z1_r2 one-dummy
# mistake: Your model uses only one of z1's two dummies.
# hint: z1 became z1_B and z1_C, and the model needs both.
x1_z1_r2 = validation_r2(["x1", "z1_B"], X_train, y_train, X_val, y_val)


# %% wrong x1_z1_r2 training-fit
# mistake: This is the model's R² on the training rows.
# hint: Fit to the training rows, and score on the validation rows.
x1_z1_r2 = validation_r2(["x1", "z1_B", "z1_C"], X_train, y_train, X_train, y_train)


# %% wrong x1_z1_r2 prefix-match
# mistake: Your model also uses x10 to x19 and z10 to z19.
# hint: Their names start with x1 and z1 too. List the three columns that you want.
x1_z1_r2 = validation_r2(list(X_train.filter(regex="^[xz]1")), X_train, y_train, X_val, y_val)


# %% right x1_z1_r2 direct
three = ["z1_C", "z1_B", "x1"]
x1_z1_r2 = float(LinearRegression().fit(X_train[three], y_train).score(X_val[three], y_val))


# %% wrong best_next_feature last-column
# mistake: Your search never tries the last column.
# hint: Loop over all of X_train.columns. range(n) already stops at n - 1.
def best_next_feature(chosen, X_train, y_train, X_val, y_val):
    best_name, best_r2 = None, -np.inf
    for name in X_train.columns[:-1]:
        if name in chosen:
            continue
        r2 = validation_r2(chosen + [name], X_train, y_train, X_val, y_val)
        if r2 > best_r2:
            best_name, best_r2 = name, r2
    return best_name, best_r2


# %% wrong best_next_feature chosen-again
# mistake: You try columns that are already chosen. When nothing else helps, one of them wins again.
# hint: Skip every name that is in chosen.
def best_next_feature(chosen, X_train, y_train, X_val, y_val):
    best_name, best_r2 = None, -np.inf
    for name in X_train.columns:
        r2 = validation_r2(chosen + [name], X_train, y_train, X_val, y_val)
        if r2 > best_r2:
            best_name, best_r2 = name, r2
    return best_name, best_r2


# %% wrong best_next_feature starts-at-zero
# mistake: You find no column when all the scores are negative.
# hint: R² has no lower limit. Start the best score at -np.inf, and not at 0.
def best_next_feature(chosen, X_train, y_train, X_val, y_val):
    best_name, best_r2 = None, 0
    for name in X_train.columns:
        if name in chosen:
            continue
        r2 = validation_r2(chosen + [name], X_train, y_train, X_val, y_val)
        if r2 > best_r2:
            best_name, best_r2 = name, r2
    return best_name, best_r2


# %% wrong best_next_feature scored-alone
# mistake: You score each candidate alone, so a copy of a chosen column looks as good as ever.
# hint: Score chosen + [name].
def best_next_feature(chosen, X_train, y_train, X_val, y_val):
    best_name, best_r2 = None, -np.inf
    for name in X_train.columns:
        if name in chosen:
            continue
        r2 = validation_r2([name], X_train, y_train, X_val, y_val)
        if r2 > best_r2:
            best_name, best_r2 = name, r2
    return best_name, best_r2


# %% wrong best_next_feature training-fit
# mistake: You compare the candidates by their fit to the training rows.
# hint: Compare them by their R² on the validation rows.
def best_next_feature(chosen, X_train, y_train, X_val, y_val):
    best_name, best_r2 = None, -np.inf
    for name in X_train.columns:
        if name in chosen:
            continue
        r2 = validation_r2(chosen + [name], X_train, y_train, X_train, y_train)
        if r2 > best_r2:
            best_name, best_r2 = name, r2
    return best_name, best_r2


# %% wrong best_next_feature modifies-input
# mistake: Your function changes the list of chosen columns.
# hint: append changes the caller's list. chosen + [name] makes a new one.
def best_next_feature(chosen, X_train, y_train, X_val, y_val):
    best_name, best_r2 = None, -np.inf
    for name in X_train.columns:
        if name in chosen:
            continue
        r2 = validation_r2(chosen + [name], X_train, y_train, X_val, y_val)
        if r2 > best_r2:
            best_name, best_r2 = name, r2
    chosen.append(best_name)
    return best_name, best_r2


# %% right best_next_feature plain-loop
def best_next_feature(chosen, X_train, y_train, X_val, y_val):
    best_name, best_r2 = None, -np.inf
    for name in X_train.columns:
        if name in chosen:
            continue
        r2 = validation_r2(chosen + [name], X_train, y_train, X_val, y_val)
        if r2 > best_r2:
            best_name, best_r2 = name, r2
    return best_name, best_r2


# %% right best_next_feature series
def best_next_feature(chosen, X_train, y_train, X_val, y_val):
    unused = X_train.columns.drop(chosen)
    scores = pd.Series(
        [validation_r2([name, *chosen], X_train, y_train, X_val, y_val) for name in unused], unused
    )
    return [scores.idxmax(), scores.max()]


# %% wrong forward_path best-not-reset
# mistake: Once the score starts to fall, your steps add no new column: an earlier winner stays in the
# contest.
# hint: Reset the best score and name at the start of every step, and offer only the unused columns.
def forward_path(n_steps, X_train, y_train, X_val, y_val):
    chosen, scores = [], []
    best_name, best_r2 = None, -np.inf
    for _ in range(n_steps):
        for name in X_train.columns:
            if name not in chosen:
                r2 = validation_r2(chosen + [name], X_train, y_train, X_val, y_val)
                if r2 > best_r2:
                    best_name, best_r2 = name, r2
        chosen.append(best_name)
        scores.append(best_r2)
    return list(zip(chosen, scores))


# %% wrong forward_path last-column
# mistake: Your search never tries the last column.
# hint: Loop over all of X_train.columns. range(n) already stops at n - 1.
def forward_path(n_steps, X_train, y_train, X_val, y_val):
    chosen, scores = [], []
    for _ in range(n_steps):
        best_name, best_r2 = None, -np.inf
        for name in X_train.columns[:-1]:
            if name not in chosen:
                r2 = validation_r2(chosen + [name], X_train, y_train, X_val, y_val)
                if r2 > best_r2:
                    best_name, best_r2 = name, r2
        chosen.append(best_name)
        scores.append(best_r2)
    return list(zip(chosen, scores))


# %% wrong forward_path stale-winner
# mistake: Once the score starts to fall, no column beats the best of an earlier step, and your code reuses
# that step's winner.
# hint: Reset the best score and name at the start of every step.
def forward_path(n_steps, X_train, y_train, X_val, y_val):
    chosen, unused, path, best_r2 = [], list(X_train.columns), [], -np.inf
    for _ in range(n_steps):
        for name in unused:
            r2 = validation_r2(chosen + [name], X_train, y_train, X_val, y_val)
            if r2 > best_r2:
                best_name, best_r2 = name, r2
        unused.remove(best_name)
        chosen.append(best_name)
        path.append((best_name, best_r2))
    return path


# %% wrong forward_path ignores-arguments
# mistake: You return columns of the notebook's table whatever table you are given: they are typed in, or come
# from one of its variables.
# hint: Use only the names in the def line. The checks pass in other data.
def forward_path(n_steps, X_train, y_train, X_val, y_val):
    return [("x2", 0.41), ("x11", 0.858), ("z1_C", 0.908)][:n_steps]


# %% wrong forward_path stops-early
# mistake: Your path ends at the first step without gain.
# hint: Take exactly n_steps steps. Where to stop is decided later, from the whole path.
def forward_path(n_steps, X_train, y_train, X_val, y_val):
    chosen, scores = [], []
    for _ in range(n_steps):
        best_name, best_r2 = None, -np.inf
        for name in X_train.columns:
            if name not in chosen:
                r2 = validation_r2(chosen + [name], X_train, y_train, X_val, y_val)
                if r2 > best_r2:
                    best_name, best_r2 = name, r2
        if scores and best_r2 <= scores[-1]:
            break
        chosen.append(best_name)
        scores.append(best_r2)
    return list(zip(chosen, scores))


# %% wrong forward_path ranked-once
# mistake: You rank the columns once, by their scores alone, which puts near copies side by side.
# hint: At each step, score every unused column together with those already chosen.
def forward_path(n_steps, X_train, y_train, X_val, y_val):
    split = X_train, y_train, X_val, y_val
    ranked = sorted(X_train, key=lambda name: -validation_r2([name], *split))
    return [(ranked[i], validation_r2(ranked[: i + 1], *split)) for i in range(n_steps)]


# %% right forward_path nested-loops
def forward_path(n_steps, X_train, y_train, X_val, y_val):
    chosen, scores = [], []
    for _ in range(n_steps):
        best_name, best_r2 = None, -np.inf
        for name in X_train.columns:
            if name not in chosen:
                r2 = validation_r2(chosen + [name], X_train, y_train, X_val, y_val)
                if r2 > best_r2:
                    best_name, best_r2 = name, r2
        chosen.append(best_name)
        scores.append(best_r2)
    return list(zip(chosen, scores))


# %% right forward_path generator
def forward_path(n_steps, X_train, y_train, X_val, y_val):
    chosen = []
    while len(chosen) < n_steps:
        name, r2 = best_next_feature(list(chosen), X_train, y_train, X_val, y_val)
        chosen.append(name)
        print("added", name)
        yield [name, float(r2)]


# %% wrong where_to_stop index-for-size
# mistake: You return a position in the list, which is one less than the number of features.
# hint: scores[0] belongs to the model with one feature.
def where_to_stop(scores, tolerance):
    return np.argmax(np.array(scores) >= np.max(scores) - tolerance)


# %% wrong where_to_stop takes-peak
# mistake: You return the size with the highest score, whatever the tolerance.
# hint: Find the first score that is at least the highest minus the tolerance.
def where_to_stop(scores, tolerance):
    return np.argmax(scores) + 1


# %% wrong where_to_stop first-small-gain
# mistake: You stop at the first step that gains little, although a later model may be much better.
# hint: Compare each score with the highest of the whole path, and not with its neighbour.
def where_to_stop(scores, tolerance):
    for size in range(1, len(scores)):
        if scores[size] - scores[size - 1] <= tolerance:
            return size
    return len(scores)


# %% wrong where_to_stop strictly-above
# mistake: You pass over a score that lies exactly on the limit.
# hint: "At least" means >=. With a tolerance of 0, the best score itself has to qualify.
def where_to_stop(scores, tolerance):
    return np.argmax(np.array(scores) > np.max(scores) - tolerance) + 1


# %% right where_to_stop argmax
def where_to_stop(scores, tolerance):
    return np.argmax(np.array(scores) >= np.max(scores) - tolerance) + 1


# %% right where_to_stop gaps
def where_to_stop(scores, tolerance):
    return min(i + 1 for i in range(len(scores)) if max(scores) - scores[i] <= tolerance)


# %% wrong sfs_features always-forward
# mistake: Your search goes forward whatever direction says.
# hint: Pass direction on to the selector.
def sfs_features(X, y, n_features, direction, folds):
    selector = SequentialFeatureSelector(LinearRegression(), n_features_to_select=n_features)
    selector.set_params(cv=folds, scoring="neg_mean_squared_error")
    return X.columns[selector.fit(X.to_numpy(), y).get_support()]


# %% wrong sfs_features default-folds
# mistake: Your selector makes its own folds.
# hint: Pass cv=folds, so that every method is compared on the same rows.
def sfs_features(X, y, n_features, direction, folds):
    selector = SequentialFeatureSelector(LinearRegression(), n_features_to_select=n_features)
    selector.set_params(direction=direction, scoring="neg_mean_squared_error")
    return X.columns[selector.fit(X.to_numpy(), y).get_support()]


# %% wrong sfs_features scored-by-r2
# mistake: Your selector compares candidates by R², its default, which weights the folds differently from the
# MSE.
# hint: Pass scoring="neg_mean_squared_error".
def sfs_features(X, y, n_features, direction, folds):
    selector = SequentialFeatureSelector(LinearRegression(), n_features_to_select=n_features)
    selector.set_params(direction=direction, cv=folds)
    return X.columns[selector.fit(X.to_numpy(), y).get_support()]


# %% wrong sfs_features negative-score
# mistake: Your selector picks the columns with the highest error.
# hint: scikit-learn maximises scores. "neg_mean_squared_error" already has the right sign.
def sfs_features(X, y, n_features, direction, folds):
    from sklearn.metrics import make_scorer, mean_squared_error

    selector = SequentialFeatureSelector(LinearRegression(), n_features_to_select=n_features)
    selector.set_params(direction=direction, cv=folds, scoring=make_scorer(mean_squared_error))
    return X.columns[selector.fit(X.to_numpy(), y).get_support()]


# %% wrong sfs_features not-names
# mistake: You return a mask or positions, and not column names.
# hint: Use get_feature_names_out(), or index X.columns with the mask.
def sfs_features(X, y, n_features, direction, folds):
    selector = SequentialFeatureSelector(LinearRegression(), n_features_to_select=n_features)
    selector.set_params(direction=direction, cv=folds, scoring="neg_mean_squared_error")
    return selector.fit(X, y).get_support()


# %% right sfs_features support-mask
def sfs_features(X, y, n_features, direction, folds):
    selector = SequentialFeatureSelector(LinearRegression(), n_features_to_select=n_features)
    selector.set_params(direction=direction, cv=folds, scoring="neg_mean_squared_error")
    return X.columns[selector.fit(X.to_numpy(), y).get_support()]


# %% wrong tune_penalty negative-score
# mistake: You choose the alpha with the highest error.
# hint: neg_mean_squared_error is minus the MSE, so its minimum is the worst model. Take the maximum, or
# change the sign.
def tune_penalty(model, alphas, folds, X_train, y_train, X_val, y_val):
    from sklearn.model_selection import cross_val_score

    errors = []
    for alpha in alphas:
        model.set_params(alpha=alpha)
        errors.append(
            cross_val_score(model, X_train, y_train, cv=folds, scoring="neg_mean_squared_error").mean()
        )
    best = alphas[np.argmin(errors)]
    return best, model.set_params(alpha=best).fit(X_train, y_train).score(X_val, y_val)


# %% wrong tune_penalty validation-chooses
# mistake: The validation rows help to choose your alpha, so their score is no longer an honest estimate.
# hint: Choose alpha by cross-validation on the training rows alone.
def tune_penalty(model, alphas, folds, X_train, y_train, X_val, y_val):
    scores = [model.set_params(alpha=alpha).fit(X_train, y_train).score(X_val, y_val) for alpha in alphas]
    return alphas[np.argmax(scores)], max(scores)


# %% wrong tune_penalty not-r2
# mistake: You return minus the validation MSE, and not the R².
# hint: A search's .score uses its own scoring. Use r2_score on its predictions.
def tune_penalty(model, alphas, folds, X_train, y_train, X_val, y_val):
    search = GridSearchCV(model, {"alpha": alphas}, scoring="neg_mean_squared_error", cv=folds)
    return search.fit(X_train, y_train).best_params_["alpha"], search.score(X_val, y_val)


# %% wrong tune_penalty last-alpha
# mistake: Your final model still has the last alpha that you tried.
# hint: Set the chosen alpha again before the final fit.
def tune_penalty(model, alphas, folds, X_train, y_train, X_val, y_val):
    from sklearn.model_selection import cross_val_score

    errors = []
    for alpha in alphas:
        model.set_params(alpha=alpha)
        errors.append(
            -cross_val_score(model, X_train, y_train, cv=folds, scoring="neg_mean_squared_error").mean()
        )
    best = alphas[np.argmin(errors)]
    return best, model.fit(X_train, y_train).score(X_val, y_val)


# %% right tune_penalty plain-loop
def tune_penalty(model, alphas, folds, X_train, y_train, X_val, y_val):
    from sklearn.model_selection import cross_val_score

    errors = []
    for alpha in alphas:
        model.set_params(alpha=alpha)
        errors.append(
            -cross_val_score(model, X_train, y_train, cv=folds, scoring="neg_mean_squared_error").mean()
        )
    best = alphas[np.argmin(errors)]
    return best, model.set_params(alpha=best).fit(X_train, y_train).score(X_val, y_val)


# %% wrong cv_with_selection selected-before-split
# mistake: Your selector sees all the rows, so each test fold helps to choose the features that it then
# scores.
# hint: Call select inside the loop, on the fold's train rows alone.
def cv_with_selection(select, X, y, folds):
    scores = []
    for train, test in folds:
        names = select(X, y)
        A, b = X[names].to_numpy(), y.to_numpy()
        guess = LinearRegression().fit(A[train], b[train]).predict(A[test]) if names else b[train].mean()
        scores.append(1 - np.mean((b[test] - guess) ** 2) / b[test].var())
    return sum(scores) / len(scores)


# %% wrong cv_with_selection last-fold
# mistake: You return the score of the last fold only.
# hint: Collect every fold's score, and take the mean after the loop.
def cv_with_selection(select, X, y, folds):
    scores = []
    for train, test in folds:
        names = select(X.iloc[train], y.iloc[train])
        A, b = X[names].to_numpy(), y.to_numpy()
        guess = LinearRegression().fit(A[train], b[train]).predict(A[test]) if names else b[train].mean()
        scores.append(1 - np.mean((b[test] - guess) ** 2) / b[test].var())
    return scores[-1]


# %% wrong cv_with_selection labels-for-positions
# mistake: You use the folds as index labels, but they are row positions.
# hint: Select rows with .iloc, in both X and y. y[train] looks up labels, as .loc does.
def cv_with_selection(select, X, y, folds):
    parts = [(X.loc[train], y[train], X.loc[test], y[test]) for train, test in folds]
    return np.mean([validation_r2(select(*part[:2]), *part) for part in parts])


# %% right cv_with_selection arrays
def cv_with_selection(select, X, y, folds):
    scores = []
    for train, test in folds:
        names = select(X.iloc[train], y.iloc[train])
        A, b = X[names].to_numpy(), y.to_numpy()
        guess = LinearRegression().fit(A[train], b[train]).predict(A[test]) if names else b[train].mean()
        scores.append(1 - np.mean((b[test] - guess) ** 2) / b[test].var())
    return sum(scores) / len(scores)
