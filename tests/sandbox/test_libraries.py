"""What honest students do with the usual libraries has to work in the sandbox."""

import contextlib

from autograder.model import Limits
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.parent import warm_parent
from autograder.sandbox.session import Session, Step
from autograder.sandbox.setup import Setup

CELLS = """
import numpy as np, pandas as pd, matplotlib.pyplot as plt, joblib, scipy.stats, scipy.optimize
from sklearn import cluster, datasets, ensemble, inspection, linear_model, model_selection, neighbors, svm
from sklearn import neural_network, pipeline, preprocessing, feature_selection
X, y = datasets.load_diabetes(return_X_y=True); X, y = X[:60], y[:60]
neighbors.KNeighborsRegressor(algorithm="brute", n_jobs=-1).fit(X, y).predict(X)
cluster.KMeans(2).fit(X)
ensemble.HistGradientBoostingRegressor(max_iter=2).fit(X, y)
forest = ensemble.RandomForestRegressor(3, n_jobs=4).fit(X, y)
inspection.permutation_importance(forest, X, y, n_repeats=1, n_jobs=2)
neural_network.MLPRegressor(max_iter=2).fit(X, y)
model_selection.GridSearchCV(svm.SVR(), {"C": [1, 2]}, n_jobs=-1, error_score="raise", verbose=1).fit(X, y)
pipeline.make_pipeline(preprocessing.StandardScaler(), linear_model.LassoCV(n_jobs=-1), memory="c").fit(X, y)
with joblib.parallel_backend("loky"): joblib.Parallel(2)(joblib.delayed(abs)(n) for n in range(3))
joblib.dump(forest, "model"); joblib.load("model"); np.save("X", X); np.load("X.npy", mmap_mode="r")
table = pd.DataFrame(X); table.to_csv("t.csv.gz"); display(pd.read_csv("t.csv.gz").describe())
table.plot(title="$x^2$"); plt.savefig("plot.pdf"); plt.show()
pd.Timestamp("2026-01-01", tz="Europe/Paris")
import shutil, tempfile, pathlib; shutil.copytree("c", tempfile.mkdtemp() + "/d"); pathlib.Path("a").touch()
import sqlite3; sqlite3.connect("d.db").execute("create table t (x)")
import getpass, platform, uuid, logging, ssl; getpass.getuser(); platform.platform(); uuid.uuid4()
from concurrent.futures import ProcessPoolExecutor; assert list(ProcessPoolExecutor().map(abs, [-1])) == [1]
import subprocess, sys; subprocess.run([sys.executable, "-c", "import json"], check=True)
import signal; signal.alarm(0); import timeit; timeit.timeit("1", number=1)
%timeit -n 1 -r 1 abs(1)
listing = !ls
np.mean?
""".strip().splitlines()


def test_common_calls_work():
    setup = Setup(name="libraries", limits=Limits(seconds=60))
    with (
        warm_parent(setup, 1) as (station,),
        contextlib.closing(Launcher(station, setup)) as launcher,
        Session(launcher, [Step(cell, show=True) for cell in CELLS], {}, strict=True) as session,
    ):
        ran = session.run()
    faults = {
        cell: str(r.failure or r.stopped)
        for cell, r in zip(CELLS, ran, strict=True)
        if r.failure or r.stopped
    }
    assert faults == {}
    assert [output.kind for output in ran[15].outputs] == ["image"]
