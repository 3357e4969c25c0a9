"""Common calls, made once in the warm parent. A first call loads and caches much that each fork would redo.

Nothing here may use OpenMP, whose threads do not survive a fork.
"""

from __future__ import annotations

import pickle
import sys

from .calls import Calls
from .cells import Shell
from .protocol import CellRequest

CELLS = {
    "numpy": """
import numpy as np
A = np.random.default_rng(0).normal(size=(9, 2)); b = A[:, 0]
np.linalg.lstsq(np.column_stack([A, np.ones(9)]), b, rcond=None); np.setdiff1d([1], [2]); np.allclose(b, b)
result = A, repr(A), A.mean(), A.std(axis=0)""",
    "pandas": """
import io, pandas as pd
table = pd.read_csv(io.StringIO("a,b,c\\n1,2.5,x\\n2,,y\\n3,1,x")).dropna()
table = pd.DataFrame({"a": table["a"], "c": table.c == "x"}).astype(float)
result = table[["a"]].iloc[[0]], table["a"], repr(table.head()), table.to_numpy()""",
    "sklearn.linear_model": """
from sklearn import base, linear_model, metrics, preprocessing
for model in linear_model.LinearRegression(), linear_model.Ridge():
    scaled = preprocessing.StandardScaler().fit_transform(A)
    result = metrics.mean_squared_error(b, base.clone(model).fit(scaled, b).predict(A))
import sklearn.utils.parallel; sklearn.utils.parallel._get_threadpool_controller()""",
    "sklearn.model_selection": """
from sklearn import linear_model, model_selection
table = pd.DataFrame(A, columns=["a", "b"])
model_selection.train_test_split(table, table["a"])
result = model_selection.cross_val_score(linear_model.Ridge(), table, table["a"], cv=2)""",
}


def warm_up(shell: Shell) -> None:
    """Run the cells for the libraries that are loaded, and leave no trace in the shell."""
    before = dict(shell.namespace)
    streams = sys.stdout, sys.stderr
    calls = Calls(shell.namespace, ask=bytes)  # nothing here calls a stand-in
    calls.actions["run"] = shell.answer
    for _ in range(2):
        for module, source in CELLS.items():
            if module in sys.modules:
                cell = CellRequest("<warm-up>", source, output_limit=100, show=True, strict=True)
                calls.answer(pickle.dumps(("run", cell._asdict())))
                calls.answer(pickle.dumps(("get", "result")))
    shell.namespace.clear()
    shell.namespace.update(before)
    sys.stdout, sys.stderr = streams
