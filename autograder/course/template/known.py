# %% wrong rmse no-root
# mistake: You returned the mean squared error.
# hint: Take the square root of the mean.
def rmse(y, predicted):
    return np.mean((y - predicted) ** 2)


# %% wrong rmse root-too-early
# mistake: You took the root of each square, which gives the mean absolute error.
# hint: Take the mean first, then one square root.
def rmse(y, predicted):
    return np.mean(np.sqrt((y - predicted) ** 2))


# %% right rmse norm
def rmse(y, predicted):
    return np.linalg.norm(y - predicted) / len(y) ** 0.5
