# %% wrong ridge_fit penalised-intercept
# mistake: Your penalty shrinks the intercept too, so predictions are pulled towards 0.
# hint: Do not add a column of ones. Centre the data, solve for the coefficients, and then get the
# intercept from the means.
def ridge_fit(X, y, alpha):
    design = np.column_stack([np.ones(len(X)), X])
    solution = np.linalg.solve(design.T @ design + alpha * np.eye(design.shape[1]), design.T @ y)
    return solution[0], solution[1:]


# %% wrong ridge_fit intercept-is-mean
# mistake: You returned the mean of y as the intercept, which is right only when the columns are centred.
# hint: The prediction for the average row, intercept included, must equal the mean of y.
def ridge_fit(X, y, alpha):
    Xc = X - X.mean(axis=0)
    w = np.linalg.inv(Xc.T @ Xc + alpha * np.eye(X.shape[1])) @ Xc.T @ (y - y.mean())
    return y.mean(), w


# %% wrong ridge_fit changes-input
# mistake: Your function changes the arrays that it is given.
# hint: `X -= means` overwrites the caller's data. `X - means` makes a new array.
def ridge_fit(X, y, alpha):
    x_mean, y_mean = X.mean(axis=0), y.mean()
    X -= x_mean
    y -= y_mean
    w = np.linalg.solve(X.T @ X + alpha * np.eye(X.shape[1]), X.T @ y)
    return y_mean - x_mean @ w, w


# %% wrong ridge_fit alpha-everywhere
# mistake: You added alpha to every entry of the matrix, and not only to its diagonal.
# hint: The I in the formula is the identity matrix, `np.eye`.
def ridge_fit(X, y, alpha):
    Xc = X - X.mean(axis=0)
    w = np.linalg.pinv(Xc.T @ Xc + alpha) @ Xc.T @ (y - y.mean())
    return y.mean() - X.mean(axis=0) @ w, w


# %% right ridge_fit free-column-of-ones
def ridge_fit(X, y, alpha):
    design = np.column_stack([np.ones(len(X)), X])
    penalty = np.diag([0] + [alpha] * X.shape[1])
    solution = np.linalg.inv(design.T @ design + penalty) @ design.T @ y
    return [float(solution[0]), solution[1:].tolist()]


# %% right ridge_fit lstsq
def ridge_fit(X, y, alpha):
    p = X.shape[1]
    stacked = np.vstack([X - X.mean(axis=0), np.sqrt(alpha) * np.eye(p)])
    w = np.linalg.lstsq(stacked, np.concatenate([y - y.mean(), np.zeros(p)]), rcond=None)[0]
    return np.mean(y - X @ w), w


# %% wrong ridge_r2 scaled-before-split
# mistake: Your scaler saw rows outside the fold's training rows.
# hint: Put the scaler in a pipeline with the model, so that each fold fits its own.
def ridge_r2(X, y, alpha, folds):
    scaled = StandardScaler().fit_transform(X)
    return cross_val_score(Ridge(alpha=alpha), scaled, y, cv=folds).mean()


# %% wrong ridge_r2 not-scaled
# mistake: You did not standardise the columns, so the penalty depends on their units.
# hint: Put a StandardScaler before Ridge in a pipeline.
def ridge_r2(X, y, alpha, folds):
    return cross_val_score(Ridge(alpha=alpha), X, y, cv=folds).mean()


# %% wrong ridge_r2 second-scaler
# mistake: You fitted a new scaler to the test rows, so they are on another scale than the model learnt.
# hint: Call `fit_transform` on the training rows, and only `transform` on the test rows.
def ridge_r2(X, y, alpha, folds):
    scores = []
    for train, test in folds:
        scaler = StandardScaler()
        model = Ridge(alpha=alpha).fit(scaler.fit_transform(X[train]), y[train])
        scores.append(model.score(scaler.fit_transform(X[test]), y[test]))
    return np.mean(scores)


# %% wrong ridge_r2 typed-in
# mistake: Your function returns the same number whatever it is given.
# hint: It is checked on other data. Compute the score from X, y, alpha and folds.
def ridge_r2(X, y, alpha, folds):
    return 0.36


# %% right ridge_r2 by-hand
def ridge_r2(X, y, alpha, folds):
    scores = []
    for train, test in folds:
        Z = (X - X[train].mean(axis=0)) / X[train].std(axis=0)
        b, w = ridge_fit(Z[train], y[train], alpha)
        scores.append(r2_score(y[test], b + Z[test] @ w))
        print("fold score", scores[-1])
    return float(sum(scores) / len(scores))


# %% wrong coefficient_path not-scaled
# mistake: You fitted the raw columns, so the coefficients are in different units and penalised unequally.
# hint: Pass X through StandardScaler first.
def coefficient_path(model, X, y, alphas):
    return np.array([clone(model).set_params(alpha=a).fit(X, y).coef_ for a in alphas])


# %% wrong coefficient_path always-ridge
# mistake: You always fit ridge, whichever model is passed in.
# hint: Use `clone(model).set_params(alpha=...)`.
def coefficient_path(model, X, y, alphas):
    Z = StandardScaler().fit_transform(X)
    return np.array([Ridge(alpha=a).fit(Z, y).coef_ for a in alphas])


# %% wrong coefficient_path settings-lost
# mistake: You built a new model of the same kind, which forgets the other settings of the one passed in.
# hint: `clone(model)` keeps them. Change alpha alone, with `set_params`.
def coefficient_path(model, X, y, alphas):
    Z = StandardScaler().fit_transform(X)
    return np.array([type(model)(alpha=a).fit(Z, y).coef_ for a in alphas])


# %% right coefficient_path pipeline
def coefficient_path(model, X, y, alphas):
    path = []
    for alpha in alphas:
        model.alpha = alpha
        path.append(list(make_pipeline(StandardScaler(), model).fit(X, y)[-1].coef_))
    return path


# %% wrong ridge_curve scaled-before-split
# mistake: Your scaler saw rows outside the fold's training rows.
# hint: Give validation_curve a pipeline that holds the scaler, and the raw X.
def ridge_curve(X, y, alphas, folds):
    Z = StandardScaler().fit_transform(X)
    train, test = validation_curve(Ridge(), Z, y, param_name="alpha", param_range=alphas, cv=folds)
    return train.mean(axis=1), test.mean(axis=1)


# %% wrong ridge_curve mean-over-alphas
# mistake: You averaged over the alphas, which leaves one number per fold.
# hint: validation_curve gives one row per alpha and one column per fold. Average along each row.
def ridge_curve(X, y, alphas, folds):
    pipe = make_pipeline(StandardScaler(), Ridge())
    train, test = validation_curve(pipe, X, y, param_name="ridge__alpha", param_range=alphas, cv=folds)
    return train.mean(axis=0), test.mean(axis=0)


# %% wrong ridge_curve curves-swapped
# mistake: You returned the test scores first.
# hint: The pair is (training scores, test scores).
def ridge_curve(X, y, alphas, folds):
    pipe = make_pipeline(StandardScaler(), Ridge())
    test, train = validation_curve(pipe, X, y, param_name="ridge__alpha", param_range=alphas, cv=folds)
    return train.mean(axis=1), test.mean(axis=1)


# %% right ridge_curve reuses-ridge-r2
def ridge_curve(X, y, alphas, folds):
    on_itself = [(train, train) for train, _ in folds]
    return [ridge_r2(X, y, a, on_itself) for a in alphas], [ridge_r2(X, y, a, folds) for a in alphas]


# %% wrong tune_and_test chosen-on-test
# mistake: You used the test set to choose alpha, so its score is no longer a fair estimate.
# hint: Choose alpha with X, y and folds alone. Touch the test set once, at the end.
def tune_and_test(X, y, X_test, y_test, alphas, folds):
    scores = [make_pipeline(StandardScaler(), Ridge(a)).fit(X, y).score(X_test, y_test) for a in alphas]
    return alphas[np.argmax(scores)], max(scores)


# %% wrong tune_and_test negative-score-minimised
# mistake: You took the lowest of scikit-learn's negative scores, which is the largest error.
# hint: "neg_mean_squared_error" is minus the error. Take the highest score, or flip the sign first.
def tune_and_test(X, y, X_test, y_test, alphas, folds):
    pipes = [make_pipeline(StandardScaler(), Ridge(a)) for a in alphas]
    mse = [cross_val_score(p, X, y, cv=folds, scoring="neg_mean_squared_error").mean() for p in pipes]
    best = np.argmin(mse)
    return alphas[best], pipes[best].fit(X, y).score(X_test, y_test)


# %% wrong tune_and_test chosen-on-training-fit
# mistake: You chose alpha by the fit to the training rows, which always favours the smallest.
# hint: Compare the alphas on each fold's test rows.
def tune_and_test(X, y, X_test, y_test, alphas, folds):
    pipes = [make_pipeline(StandardScaler(), Ridge(a)).fit(X, y) for a in alphas]
    best = np.argmin([np.mean((p.predict(X) - y) ** 2) for p in pipes])
    return alphas[best], pipes[best].score(X_test, y_test)


# %% wrong tune_and_test chosen-by-r2
# mistake: You chose alpha by mean R², which weighs the folds differently from mean squared error.
# hint: R² is the default score. Pass scoring="neg_mean_squared_error".
def tune_and_test(X, y, X_test, y_test, alphas, folds):
    search = GridSearchCV(make_pipeline(StandardScaler(), Ridge()), {"ridge__alpha": alphas}, cv=folds)
    search.fit(X, y)
    return search.best_params_["ridge__alpha"], search.score(X_test, y_test)


# %% wrong tune_and_test returns-negative-mse
# mistake: Your second value is minus the mean squared error, and not R².
# hint: A search's `score` method uses the search's own scoring. Use `r2_score` on its predictions.
def tune_and_test(X, y, X_test, y_test, alphas, folds):
    pipe = make_pipeline(StandardScaler(), Ridge())
    search = GridSearchCV(pipe, {"ridge__alpha": alphas}, cv=folds, scoring="neg_mean_squared_error")
    search.fit(X, y)
    return search.best_params_["ridge__alpha"], search.score(X_test, y_test)


# %% wrong tune_and_test scaled-before-split
# mistake: While alpha was being chosen, your scaler saw rows outside the fold's training rows.
# hint: Search over a pipeline that holds the scaler, and give it the raw X.
def tune_and_test(X, y, X_test, y_test, alphas, folds):
    scaler = StandardScaler().fit(X)
    search = GridSearchCV(Ridge(), {"alpha": alphas}, cv=folds, scoring="neg_mean_squared_error")
    search.fit(scaler.transform(X), y)
    return search.best_params_["alpha"], r2_score(y_test, search.predict(scaler.transform(X_test)))


# %% wrong tune_and_test fitted-to-test
# mistake: Your final scaler or model was fitted to data that include the test set.
# hint: Refit the whole pipeline on X and y alone. The test set is only predicted.
def tune_and_test(X, y, X_test, y_test, alphas, folds):
    pipe = make_pipeline(StandardScaler(), Ridge())
    search = GridSearchCV(pipe, {"ridge__alpha": alphas}, cv=folds, scoring="neg_mean_squared_error")
    alpha = search.fit(X, y).best_params_["ridge__alpha"]
    scaler = StandardScaler().fit(np.vstack([X, X_test]))
    return alpha, Ridge(alpha).fit(scaler.transform(X), y).score(scaler.transform(X_test), y_test)


# %% wrong tune_and_test last-alpha-skipped
# mistake: The last alpha in the list is never tried.
# hint: `range(len(alphas) - 1)` stops one short. Loop over the alphas themselves.
def tune_and_test(X, y, X_test, y_test, alphas, folds):
    best, lowest = None, np.inf
    for i in range(len(alphas) - 1):
        pipe = make_pipeline(StandardScaler(), Ridge(alphas[i]))
        mse = -cross_val_score(pipe, X, y, cv=folds, scoring="neg_mean_squared_error").mean()
        if mse < lowest:
            best, lowest = alphas[i], mse
    return best, make_pipeline(StandardScaler(), Ridge(best)).fit(X, y).score(X_test, y_test)


# %% right tune_and_test loops
def tune_and_test(X, y, X_test, y_test, alphas, folds):
    def fitted(alpha, rows):
        return make_pipeline(StandardScaler(), Ridge(alpha=alpha)).fit(X[rows], y[rows])

    def error(alpha):
        return np.mean([np.mean((fitted(alpha, a).predict(X[b]) - y[b]) ** 2) for a, b in folds])

    alpha = min(np.array(alphas), key=error)
    return [alpha, r2_score(y_test, fitted(alpha, np.arange(len(y))).predict(X_test))]


# %% wrong lasso_ridge_r2 selected-before-split
# mistake: You chose the columns once, with all the rows, so the test rows helped to choose them.
# hint: Fit the scaler and the lasso inside the loop, on that fold's training rows.
def lasso_ridge_r2(X, y, lasso_alpha, ridge_alpha, folds):
    keep = Lasso(lasso_alpha).fit(StandardScaler().fit_transform(X), y).coef_ != 0
    if not keep.any():
        return np.mean([r2_score(y[b], [y[a].mean()] * len(b)) for a, b in folds])
    return cross_val_score(
        make_pipeline(StandardScaler(), Ridge(ridge_alpha)), X[:, keep], y, cv=folds
    ).mean()


# %% wrong lasso_ridge_r2 scaled-before-split
# mistake: Your scaler saw rows outside the fold's training rows.
# hint: Fit the scaler inside the loop, on that fold's training rows.
def lasso_ridge_r2(X, y, lasso_alpha, ridge_alpha, folds):
    Z, scores = StandardScaler().fit_transform(X), []
    for a, b in folds:
        K = Z[:, Lasso(lasso_alpha).fit(Z[a], y[a]).coef_ != 0]
        guess = Ridge(ridge_alpha).fit(K[a], y[a]).predict(K[b]) if K.size else [y[a].mean()] * len(b)
        scores.append(r2_score(y[b], guess))
    return np.mean(scores)


# %% wrong lasso_ridge_r2 positive-only
# mistake: You kept only the columns with a positive coefficient.
# hint: A negative coefficient is just as useful. Keep those that are not 0.
def lasso_ridge_r2(X, y, lasso_alpha, ridge_alpha, folds):
    scores = []
    for a, b in folds:
        Z = StandardScaler().fit(X[a]).transform(X)
        K = Z[:, Lasso(lasso_alpha).fit(Z[a], y[a]).coef_ > 0]
        guess = Ridge(ridge_alpha).fit(K[a], y[a]).predict(K[b]) if K.size else [y[a].mean()] * len(b)
        scores.append(r2_score(y[b], guess))
    return np.mean(scores)


# %% wrong lasso_ridge_r2 empty-scores-zero
# mistake: With no column kept you score 0, which is the R² of the test rows' own mean.
# hint: The model knows only the training mean. Predict that, and score it like any other prediction.
def lasso_ridge_r2(X, y, lasso_alpha, ridge_alpha, folds):
    scores = []
    for a, b in folds:
        Z = StandardScaler().fit(X[a]).transform(X)
        K = Z[:, Lasso(lasso_alpha).fit(Z[a], y[a]).coef_ != 0]
        scores.append(Ridge(ridge_alpha).fit(K[a], y[a]).score(K[b], y[b]) if K.size else 0)
    return np.mean(scores)


# %% right lasso_ridge_r2 select-from-model
from sklearn.dummy import DummyRegressor
from sklearn.feature_selection import SelectFromModel


def lasso_ridge_r2(X, y, lasso_alpha, ridge_alpha, folds):
    scores = []
    for train, test in folds:
        select = make_pipeline(StandardScaler(), SelectFromModel(Lasso(alpha=lasso_alpha, max_iter=10_000)))
        if select.fit(X[train], y[train])[-1].get_support().any():
            model = make_pipeline(select, Ridge(alpha=ridge_alpha))
        else:
            model = DummyRegressor()
        scores.append(model.fit(X[train], y[train]).score(X[test], y[test]))
    return sum(scores) / len(scores)


# %% wrong r2_by_size uses-other-rows
# mistake: Your scaler or model learnt from rows that are not among the fold's training rows.
# hint: Fit both on `X[train[:size]]`. `X[:size]` and the whole of X hold other rows.
def r2_by_size(X, y, sizes, alpha, folds):
    Z = StandardScaler().fit_transform(X)
    return [
        [np.mean([model.fit(Z[a[:n]], y[a[:n]]).score(Z[b], y[b]) for a, b in folds]) for n in sizes]
        for model in (LinearRegression(), Ridge(alpha))
    ]


# %% wrong r2_by_size test-rows-cut
# mistake: You shortened the test rows as well, so each size is scored on different patients.
# hint: Only `train` is cut to `size`. Keep all of `test`.
def r2_by_size(X, y, sizes, alpha, folds):
    return [
        [cross_val_score(model, X, y, cv=[(a[:n], b[:n]) for a, b in folds]).mean() for n in sizes]
        for model in (LinearRegression(), make_pipeline(StandardScaler(), Ridge(alpha)))
    ]


# %% wrong r2_by_size not-scaled
# mistake: Your ridge is fitted to the raw columns.
# hint: Use standardised ridge, as in ridge_r2.
def r2_by_size(X, y, sizes, alpha, folds):
    return [
        [cross_val_score(model, X, y, cv=[(a[:n], b) for a, b in folds]).mean() for n in sizes]
        for model in (LinearRegression(), Ridge(alpha))
    ]


# %% wrong r2_by_size global-data
# mistake: You used the notebook's own X_all and y_all in place of the function's arguments.
# hint: The function is checked on other data. Inside it, use only its arguments.
def r2_by_size(X, y, sizes, alpha, folds):
    return [
        [cross_val_score(model, X_all, y_all, cv=[(a[:n], b) for a, b in folds]).mean() for n in sizes]
        for model in (LinearRegression(), make_pipeline(StandardScaler(), Ridge(alpha)))
    ]


# %% right r2_by_size learning-curve
from sklearn.model_selection import learning_curve


def r2_by_size(X, y, sizes, alpha, folds):
    both = LinearRegression(), make_pipeline(StandardScaler(), Ridge(alpha=alpha))
    return np.array([learning_curve(m, X, y, train_sizes=sizes, cv=folds)[2].mean(axis=1) for m in both])


# %% wrong remove_site_means means-of-all-rows
# mistake: Your site means include rows outside train, so test targets leak into the training targets.
# hint: Select the training rows first, and then group by site.
def remove_site_means(y, sites, train):
    return y - y.groupby(sites).transform("mean")


# %% wrong remove_site_means labels-for-positions
# mistake: You looked up the training rows by index label, but train holds positions.
# hint: `y[train]` and `y.loc[train]` use labels. Use `y.iloc[train]`.
def remove_site_means(y, sites, train):
    means = y[train].groupby(sites[train]).mean()
    return y - sites.map(means).fillna(y[train].mean())


# %% wrong remove_site_means new-site-missing
# mistake: Rows of a site with no training rows come out as NaN.
# hint: Such a site has no mean of its own. Fill in the mean of all the training rows.
def remove_site_means(y, sites, train):
    return y - sites.map(y.iloc[train].groupby(sites.iloc[train]).mean())


# %% wrong remove_site_means changes-input
# mistake: Your function changes a Series that it is given.
# hint: `y -= ...` overwrites the caller's data. `y - ...` makes a new Series.
def remove_site_means(y, sites, train):
    means = y.iloc[train].groupby(sites.iloc[train]).mean()
    y -= sites.map(means).fillna(y.iloc[train].mean())
    return y


# %% right remove_site_means numpy
def remove_site_means(y, sites, train):
    values, names = np.array(y, dtype=float), np.array(sites)
    result = values - values[train].mean()
    for name in set(names[train]):
        result[names == name] = values[names == name] - values[train][names[train] == name].mean()
    return result
