# %% wrong vandermonde top-power-missing
# mistake: Your matrix stops one power short: the last column is missing.
# hint: The powers 0 to degree make degree + 1 columns, and range stops before its end.
def vandermonde(x, degree):
    return x[:, None] ** np.arange(degree)


# %% wrong vandermonde highest-first
# mistake: Your columns run from the highest power down to the lowest.
# hint: The column of ones comes first. np.vander does the opposite unless you tell it otherwise.
def vandermonde(x, degree):
    return np.vander(x, degree + 1)


# %% wrong vandermonde no-constant
# mistake: Your matrix has no column for the power 0.
# hint: Start with a column of ones, which carries the polynomial's constant.
def vandermonde(x, degree):
    return x[:, None] ** np.arange(1, degree + 1)


# %% wrong vandermonde input-modified
# mistake: Your function changes the array x that it is given.
# hint: power = x makes no copy, and *= works in place. Write power = power * x.
def vandermonde(x, degree):
    columns, power, base = [np.ones(len(x))], x, x.copy()
    for _ in range(degree):
        columns.append(power.copy())
        power *= base
    return np.column_stack(columns)


# %% right vandermonde numpy-vander
def vandermonde(x, degree):
    return np.vander(x, degree + 1, increasing=True)


# %% right vandermonde polynomial-features
def vandermonde(x, degree):
    from sklearn.preprocessing import PolynomialFeatures

    return PolynomialFeatures(degree).fit_transform(x.reshape(-1, 1))


# %% wrong conditioning zero-to-one
# mistake: You rescaled x to run from 0 to 1, and not from -1 to 1.
# hint: Double your rescaled values and subtract 1, so that they lie on both sides of zero.
def conditioning(x, degree):
    rescaled = (x - x.min()) / (x.max() - x.min())
    return np.linalg.cond(vandermonde(x, degree)), np.linalg.cond(vandermonde(rescaled, degree))


# %% wrong conditioning standardised
# mistake: You rescaled x by its mean and standard deviation.
# hint: Use the smallest and the largest value, which must land exactly on -1 and 1.
def conditioning(x, degree):
    rescaled = (x - x.mean()) / x.std()
    return np.linalg.cond(vandermonde(x, degree)), np.linalg.cond(vandermonde(rescaled, degree))


# %% wrong conditioning assumes-sorted
# mistake: You took the first and last values of x to be its smallest and largest.
# hint: The values can come in any order. Use x.min() and x.max().
def conditioning(x, degree):
    rescaled = 2 * (x - x[0]) / (x[-1] - x[0]) - 1
    return np.linalg.cond(vandermonde(x, degree)), np.linalg.cond(vandermonde(rescaled, degree))


# %% wrong conditioning input-modified
# mistake: Your function changes the array x that it is given.
# hint: -= and /= work in place. Give the rescaled values a new array.
def conditioning(x, degree):
    given = np.linalg.cond(vandermonde(x, degree))
    x -= (x.max() + x.min()) / 2
    x /= x.max()
    return given, np.linalg.cond(vandermonde(x, degree))


# %% right conditioning singular-values
def conditioning(x, degree):
    numbers = []
    for values in [x, np.interp(x, [min(x), max(x)], [-1, 1])]:
        singular = np.linalg.svd(np.vander(values, degree + 1), compute_uv=False)
        numbers.append(float(singular[0] / singular[-1]))
    return numbers


# %% wrong fit_polynomial highest-first
# mistake: Your weights are in reverse order, with the constant last.
# hint: np.polyfit returns the highest power first. The weights must line up with the columns of vandermonde.
def fit_polynomial(x, y, degree):
    return np.polyfit(x, y, degree)


# %% wrong fit_polynomial constant-lost
# mistake: Your first weight is always 0: the constant went into the model's own intercept.
# hint: The matrix already has a column of ones, so give LinearRegression fit_intercept=False.
def fit_polynomial(x, y, degree):
    from sklearn.linear_model import LinearRegression

    return LinearRegression().fit(vandermonde(x, degree), y).coef_


# %% wrong fit_polynomial global-data
# mistake: You fitted the notebook's x_train and y_train, and not the points that were passed in.
# hint: Inside the function, use only its arguments x and y.
def fit_polynomial(x, y, degree):
    return np.linalg.lstsq(vandermonde(x_train, degree), y_train, rcond=None)[0]


# %% right fit_polynomial normal-equations
def fit_polynomial(x, y, degree):
    V = vandermonde(x, degree)
    return list(np.linalg.inv(V.T @ V) @ V.T @ y)


# %% right fit_polynomial linear-regression
def fit_polynomial(x, y, degree):
    from sklearn.linear_model import LinearRegression

    return LinearRegression(fit_intercept=False).fit(vandermonde(x, degree), y).coef_


# %% wrong error_curves fitted-to-new-points
# mistake: The new points took part in a fit, so they no longer test anything.
# hint: Fit once for each degree, to x and y alone, and use those weights for both errors.
def error_curves(x, y, x_new, y_new, degrees):
    def mse(a, b, degree):
        return np.mean((b - vandermonde(a, degree) @ fit_polynomial(a, b, degree)) ** 2)

    return [mse(x, y, d) for d in degrees], [mse(x_new, y_new, d) for d in degrees]


# %% wrong error_curves sums
# mistake: You added up the squared errors without dividing by their number.
# hint: Take the mean, so that sets of different sizes can be compared.
def error_curves(x, y, x_new, y_new, degrees):
    fitted = [np.polynomial.Polynomial(fit_polynomial(x, y, d)) for d in degrees]
    return [np.sum((y - f(x)) ** 2) for f in fitted], [np.sum((y_new - f(x_new)) ** 2) for f in fitted]


# %% wrong error_curves position-as-degree
# mistake: You fitted the degrees 0, 1, 2 and so on, whatever the list held.
# hint: Loop over the entries of degrees, and not over their positions.
def error_curves(x, y, x_new, y_new, degrees):
    fitted = [np.polynomial.Polynomial(fit_polynomial(x, y, d)) for d in range(len(degrees))]
    return [np.mean((y - f(x)) ** 2) for f in fitted], [np.mean((y_new - f(x_new)) ** 2) for f in fitted]


# %% wrong error_curves swapped
# mistake: You returned the test errors first.
# hint: The pair is (training MSEs, test MSEs).
def error_curves(x, y, x_new, y_new, degrees):
    fitted = [np.polynomial.Polynomial(fit_polynomial(x, y, d)) for d in degrees]
    return [np.mean((y_new - f(x_new)) ** 2) for f in fitted], [np.mean((y - f(x)) ** 2) for f in fitted]


# %% right error_curves provided-helper
def error_curves(x, y, x_new, y_new, degrees):
    return [[np.mean((b - predict(x, y, a, d)) ** 2) for d in degrees] for a, b in [(x, y), (x_new, y_new)]]


# %% right error_curves one-array
def error_curves(x, y, x_new, y_new, degrees):
    errors = np.zeros((2, len(degrees)))
    for i, degree in enumerate(degrees):
        curve = np.polynomial.Polynomial.fit(x, y, degree)
        errors[:, i] = np.square(curve(x) - y).mean(), np.square(curve(x_new) - y_new).mean()
        print(degree, errors[:, i])
    return errors


# %% wrong decompose bias-of-each-fit
# mistake: Your bias² is the error of the single fits, so it includes their variance.
# hint: Average the fits first. Then compare that one curve with the truth.
def decompose(predictions, truth, noise_sd):
    return np.mean((predictions - truth) ** 2), predictions.var(axis=0).mean(), noise_sd**2


# %% wrong decompose biases-cancel
# mistake: You averaged the bias over the points before squaring it, so misses in opposite directions cancel.
# hint: Square the miss at each point, and then take the mean.
def decompose(predictions, truth, noise_sd):
    return np.mean(predictions - truth) ** 2, predictions.var(axis=0).mean(), noise_sd**2


# %% wrong decompose wrong-axis
# mistake: Your variance measures how each fit changes along x, and not how the fits differ from one another.
# hint: Take the variance down each column, with axis=0.
def decompose(predictions, truth, noise_sd):
    return np.mean((predictions.mean(axis=0) - truth) ** 2), predictions.var(axis=1).mean(), noise_sd**2


# %% wrong decompose one-less
# mistake: You divided the variance by one less than the number of training sets.
# hint: Use ddof=0. That is NumPy's default, but pandas uses 1.
def decompose(predictions, truth, noise_sd):
    variance = pd.DataFrame(predictions).var().mean()
    return np.mean((predictions.mean(axis=0) - truth) ** 2), variance, noise_sd**2


# %% wrong decompose noise-not-squared
# mistake: You returned the standard deviation of the noise.
# hint: All three parts are squared errors, so the noise adds its variance.
def decompose(predictions, truth, noise_sd):
    return np.mean((predictions.mean(axis=0) - truth) ** 2), predictions.var(axis=0).mean(), noise_sd


# %% wrong decompose typed-noise
# mistake: Your noise is always this notebook's 0.09, typed in or taken from NOISE_SD.
# hint: Compute it from the argument noise_sd.
def decompose(predictions, truth, noise_sd):
    return np.mean((predictions.mean(axis=0) - truth) ** 2), predictions.var(axis=0).mean(), 0.09


# %% wrong decompose input-modified
# mistake: Your function changes the array of predictions that it is given.
# hint: -= works in place. Give the differences a new array.
def decompose(predictions, truth, noise_sd):
    average = predictions.mean(axis=0)
    predictions -= average
    return np.mean((average - truth) ** 2), np.mean(predictions**2), noise_sd**2


# %% right decompose by-difference
def decompose(predictions, truth, noise_sd):
    variance = float(np.var(predictions, axis=0).mean())
    return [float(np.square(predictions - truth).mean()) - variance, variance, noise_sd * noise_sd]


# %% wrong ridge_predictions intercept-penalised
# mistake: You penalised the constant along with the other weights, which drags the whole curve towards 0.
# hint: Let Ridge fit its own intercept, or put a 0 in the first place on the penalty's diagonal.
def ridge_predictions(training_sets, x_new, degree, alpha):
    models = [Ridge(alpha, fit_intercept=False).fit(vandermonde(x, degree), y) for x, y in training_sets]
    return np.array([model.predict(vandermonde(x_new, degree)) for model in models])


# %% wrong ridge_predictions default-alpha
# mistake: Your penalty is always 1, which is Ridge's default.
# hint: Pass the argument alpha on to Ridge.
def ridge_predictions(training_sets, x_new, degree, alpha):
    models = [Ridge().fit(vandermonde(x, degree), y) for x, y in training_sets]
    return np.array([model.predict(vandermonde(x_new, degree)) for model in models])


# %% wrong ridge_predictions one-model-refitted
# mistake: Every row comes from the last training set.
# hint: fit changes a model and returns that same model. Make a new one for each training set.
def ridge_predictions(training_sets, x_new, degree, alpha):
    ridge = Ridge(alpha)
    models = [ridge.fit(vandermonde(x, degree), y) for x, y in training_sets]
    return np.array([model.predict(vandermonde(x_new, degree)) for model in models])


# %% wrong ridge_predictions scaled-powers
# mistake: You standardised the powers of x, which changes what the penalty charges for.
# hint: That is often wise, but this question asks for the powers as they are.
def ridge_predictions(training_sets, x_new, degree, alpha):
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    model = make_pipeline(StandardScaler(), Ridge(alpha))
    return [
        model.fit(vandermonde(x, degree), y).predict(vandermonde(x_new, degree)) for x, y in training_sets
    ]


# %% right ridge_predictions closed-form
def ridge_predictions(training_sets, x_new, degree, alpha):
    penalty = np.diag([0] + [alpha] * degree)
    rows = []
    for x, y in training_sets:
        V = vandermonde(x, degree)
        rows.append(vandermonde(x_new, degree) @ np.linalg.solve(V.T @ V + penalty, V.T @ y))
    return rows


# %% wrong shrink whole-alpha
# mistake: Your L1 weights move towards zero by alpha, which is twice too far.
# hint: The derivative of (w - b)² has a factor of 2.
def shrink(weights, alpha):
    return np.sign(weights) * np.maximum(np.abs(weights) - alpha, 0), weights / (1 + alpha)


# %% wrong shrink crosses-zero
# mistake: Under L1, your small weights go past zero and change sign.
# hint: A weight that reaches zero stays there.
def shrink(weights, alpha):
    return weights - np.sign(weights) * alpha / 2, weights / (1 + alpha)


# %% wrong shrink negatives-lost
# mistake: Under L1, all your negative weights become zero.
# hint: Shrink the absolute value, and then put the sign back.
def shrink(weights, alpha):
    return np.maximum(weights - alpha / 2, 0), weights / (1 + alpha)


# %% wrong shrink input-modified
# mistake: Your function changes the array of weights that it is given.
# hint: Assigning to part of an array changes it for the caller too. Copy it first.
def shrink(weights, alpha):
    l2 = weights / (1 + alpha)
    weights[np.abs(weights) <= alpha / 2] = 0
    return weights - np.sign(weights) * alpha / 2, l2


# %% right shrink case-by-case
def shrink(weights, alpha):
    half = alpha / 2
    l1 = [b - half if b > half else b + half if b < -half else 0 for b in weights]
    return [l1, [b / (1 + alpha) for b in weights]]


# %% wrong min_norm_weights intercept-added
# mistake: You fitted a constant as well, so your weights alone do not give the best fit.
# hint: Add no constant. LinearRegression does, unless you give it fit_intercept=False.
def min_norm_weights(features, y):
    from sklearn.linear_model import LinearRegression

    return LinearRegression().fit(features, y).coef_


# %% wrong min_norm_weights first-columns
# mistake: You used only as many columns as there are rows. That fits exactly, but not with the smallest norm.
# hint: Give the whole matrix to np.linalg.lstsq, which spreads the weight over all the columns.
def min_norm_weights(features, y):
    weights = np.zeros(features.shape[1])
    weights[: len(y)] = np.linalg.lstsq(features[:, : len(y)], y, rcond=None)[0]
    return weights


# %% wrong min_norm_weights ridge
# mistake: You used a ridge penalty, which gives up some of the fit to get smaller weights.
# hint: The least error comes first. The norm only decides between weights that fit equally well.
def min_norm_weights(features, y):
    return Ridge(fit_intercept=False).fit(features, y).coef_


# %% right min_norm_weights pseudo-inverse
def min_norm_weights(features, y):
    return np.linalg.pinv(features) @ y


# %% right min_norm_weights scipy
def min_norm_weights(features, y):
    import scipy.linalg

    return scipy.linalg.lstsq(features, y)[0].tolist()
