# %% [markdown]
# # TITLE

# %%
import numpy as np

# %% [markdown]
# Write `rmse(y, predicted)`. It takes two arrays of the same length, and returns the root of the mean
# squared difference between them.


# %%
def rmse(y, predicted):
    ### BEGIN SOLUTION
    return np.sqrt(np.mean((y - predicted) ** 2))
    ### END SOLUTION


# %% check="rmse"
assert rmse(np.ones(3), np.ones(3)) == 0, "Perfect predictions should have no error."

# %% [markdown] written="why_root"
# Why is the RMSE easier to read than the mean squared error?
#
# ### BEGIN SOLUTION
# It is in the same units as the target.
# ### END SOLUTION
# ### BEGIN RUBRIC
# - 1: Says that it has the target's units.
# ### END RUBRIC
