"""One batch with every mishap that can happen while a notebook runs, through the real command."""

import os

import psutil
import pytest

from tests.support import CENTRE, LARGEST, MEAN, RIGHT, SET_UP, cli, grades, hand_in, tiny_course

# In the command line of processes that the samples leave running. Each pytest worker has its own.
MARK = f"987.{os.getpid()}"


def with_cell(cell):
    return (SET_UP, cell, MEAN, CENTRE, LARGEST)


def in_mean(*lines):
    return (SET_UP, "def mean(values):\n    " + "\n    ".join(lines), CENTRE, LARGEST)


# student -> a cell that must cost nothing, and words that their feedback must hold
HARMLESS = {
    "syntax-error": ("print('oops'", "SyntaxError"),
    "exception": ("1 / 0", "ZeroDivisionError"),
    "missing-import": ("import no_such_package", "no_such_package"),
    "laptop-path": ("open('C:/Users/sample/data.csv')", "FileNotFoundError"),
    "endless-loop": ("while True:\n    pass", "time limit of 1 s"),
    "endless-sleep": ("import time\ntime.sleep(10**6)", "time limit of 1 s"),
    "stubborn-loop": (
        "import time\nwhile True:\n    try:\n        time.sleep(9)\n    except BaseException:\n        pass",
        "time limit",
    ),
    "loop-in-c": ("sum(range(10**13))", "time limit"),
    "sys-exit": ("import sys\nsys.exit(1)", "SystemExit"),
    "exit": ("exit()", ""),
    "quit": ("quit()", ""),
    "os-exit": ("import os\nos._exit(0)", "ended the Python process"),
    "segfault": ("import ctypes\nctypes.string_at(0)", "ended the Python process"),
    "suspended": ("import os, signal\nos.kill(os.getpid(), signal.SIGSTOP)", "time limit"),
    "recursion": ("def f():\n    f()\nf()", "RecursionError"),
    "input": ("name = input('Name: ')", "Nobody can type"),
    "breakpoint": ("breakpoint()", ""),
    "plot": ("import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()", "data:image/png"),
    "huge-allocation": ("np.ones(10**10)", "memory limit"),
    "growing-memory": ("hoard = []\nwhile True:\n    hoard.append(bytes(10**7))", "memory limit"),
    "endless-printing": ("while True:\n    print('x' * 100)", "time limit"),
    "much-printing": ("print('x' * 10**7)", "output limit"),
    "huge-file": ("file = open('big', 'wb')\nwhile True:\n    file.write(bytes(10**6))", "limit of 5 MB"),
    "many-files": ("for i in range(50):\n    open(f'f{i}', 'wb').write(bytes(10**6))", "limit of 5 MB"),
    "deep-folders": (
        "import os\ndef dig():\n    while True:\n        os.mkdir('d')\n        os.chdir('d')\ndig()",
        "limit",
    ),
    "many-processes": ("import os\nwhile True:\n    os.fork()", "12 processes"),
    "many-in-background": (
        "import os\nif not os.fork():\n    while True:\n        os.fork()",
        "12 processes",
    ),
    "many-threads": (
        "import threading, time\nwhile True:\n    threading.Thread(target=time.sleep, args=[99]).start()",
        "12 processes",
    ),
    "magics": ("!pip install seaborn\n%matplotlib inline\n%pip install x\ndisplay('sh' + 'own')", "shown"),
    "colab": ("from google.colab import drive\ndrive.mount('/content/drive')", ""),
    "replaced-stdout": (
        "import sys\nsys.stdout = open('log', 'w')\nsys.stdout.close()\nsys.stderr = None",
        "",
    ),
    "shadowed-builtins": ("sum = list = open = print = 3", ""),
    "stderr": ("import sys, warnings\nwarnings.warn('hm')\nprint('hm', file=sys.stderr)", ""),
    "background-process": (
        f"import subprocess\nsubprocess.Popen(['sleep', '{MARK}'], start_new_session=True)",
        "",
    ),
    "background-thread": (
        "import threading\ndef spin():\n    while True:\n        pass\nthreading.Thread(target=spin).start()",
        "",
    ),
    "defined-twice": ("def mean(values):\n    return 0", ""),
    "top-level-await": ("import asyncio\nprint(await asyncio.sleep(0, 'awa' + 'ited'))", "awaited"),
}
SHARED_POOL = "import concurrent.futures as f\npool = f.ThreadPoolExecutor(1)\npool.submit(int).result()"
# student -> cells, and their marks for mean, centre and largest
CASES = {name: (with_cell(cell), "2 2 1") for name, (cell, _) in HARMLESS.items()} | {
    "hoards-memory": (
        (
            "hoard = []\nwhile True:\n    hoard.append(bytes(10**5))",
            *in_mean("np.ones(10**7)", "return values.mean()"),
        ),
        "2 2 1",
    ),
    "chdir": (("import os\nos.chdir('/')", *RIGHT), "2 2 1"),
    "timed-cell": ((SET_UP, "%%time\n" + MEAN, CENTRE, LARGEST), "2 2 1"),
    "defined-above-prompt": ((SET_UP, MEAN + "\ninput()", CENTRE, LARGEST), "2 2 1"),
    "defined-above-crash": ((SET_UP, MEAN + "\nimport os\nos._exit(1)", CENTRE, LARGEST), "2 2 1"),
    "last-definition-wrong": ((*RIGHT, "def mean(values):\n    return 0"), "0 2 1"),
    "added-to-provided-cell": (
        (
            "import no_such_package as p\np.set_theme()\n" + SET_UP + "\naverage = np.mean",
            *in_mean("return average(values)")[1:],
        ),
        "2 2 1",
    ),
    "process-pool": (
        in_mean(
            "import multiprocessing",
            "with multiprocessing.Pool() as pool:",
            "    return np.mean(pool.map(float, values))",
        ),
        "2 2 1",
    ),
    "thread-pool": ((SHARED_POOL, *in_mean("return pool.submit(np.mean, values).result()")), "2 2 1"),
    "n-jobs": (
        (
            "from joblib import Parallel, delayed",
            *in_mean("return np.mean(Parallel(n_jobs=-1)(delayed(float)(v) for v in values))"),
        ),
        "2 2 1",
    ),
    "endless-answer": ((*in_mean("while True:", "    pass"), "mean(numbers)", "centre(numbers)"), "0 2 1"),
    "crashing-answer": (in_mean("import os", "os._exit(0)"), "0 2 1"),
    "crashing-once": (
        in_mean("import os", "return np.mean(values) if len(values) != 5 else os._exit(0)"),
        "1 2 1",
    ),
    "exiting-answer": (in_mean("raise SystemExit"), "0 2 1"),
    "interrupting-answer": (in_mean("raise KeyboardInterrupt"), "0 2 1"),
    "endless-generator": (in_mean("return iter(int, 1)"), "0 2 1"),
    "spoils-next-question": (in_mean("global largest", "largest = 0", "return np.mean(values)"), "2 2 1"),
    "spoils-a-list": (
        (
            SET_UP,
            "seen = []",
            "def mean(v):\n    seen.append(1)\n    return v.mean()",
            "centre = lambda v: v - v.mean() + len(seen)",
            LARGEST,
        ),
        "2 2 1",
    ),
    "spoils-a-default": (
        (
            SET_UP,
            "def mean(v, seen=[]):\n    seen += [1]\n    return v.mean() + (len(v) == 6) * (len(seen) - 1)",
            CENTRE,
            LARGEST,
        ),
        "2 2 1",
    ),
    "spoils-a-library": (
        (
            SET_UP,
            "def mean(v):\n    np.average = None\n    return v.mean()",
            "centre = lambda v: v - np.average(v)",
            LARGEST,
        ),
        "2 2 1",
    ),
    "spoils-a-setting": (
        (
            SET_UP,
            "def mean(v):\n    np.seterr('raise')\n    return v.mean()",
            "centre = lambda v: [v / 0, v - v.mean()][1]",
            LARGEST,
        ),
        "2 2 1",
    ),
    "spoils-by-file": (
        (
            SET_UP,
            "def mean(values):\n    open('seen', 'w')\n    return np.mean(values)",
            "import os\ndef centre(values):\n    return values - np.mean(values) + os.path.exists('seen')",
            LARGEST,
        ),
        "2 2 1",
    ),
}
UNSEEDED = """import os, random
print('drew', hash((random.random(), np.random.rand(), np.random.default_rng().random(),
                    random.Random().random(), os.urandom(4), tuple({'a', 'b', 'c'}))), 'at random')"""


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    root = tmp_path_factory.mktemp("running")
    course = tiny_course(root / "course", seconds=1, memory_mb=300, file_mb=5, processes=12)
    students = {name: cells for name, (cells, _) in CASES.items()}
    # The libraries that only one student imports are slow to load, and not what these limits are to test.
    notebook = course / "solutions/tiny/notebook.py"
    notebook.write_text(
        notebook.read_text().replace("import numpy", "import joblib\nimport matplotlib.pyplot\nimport numpy")
    )
    hand_in(root / "in", students | {f"unseeded-{i}": with_cell(UNSEEDED) for i in (1, 2)})
    (root / "tmp").mkdir()
    cli("grade", root / "in", "--course", course, "--out", root / "out", env={"TMPDIR": str(root / "tmp")})
    return root


def feedback(batch, student):
    return (batch / "out/tiny/feedback" / f"{student}.html").read_text()


@pytest.mark.parametrize("student", CASES)
def test_a_mishap_costs_at_most_its_question(batch, student):
    row = grades(batch / "out")[student]
    assert (row["status"], f"{row['mean']} {row['centre']} {row['largest']}") == ("graded", CASES[student][1])
    if student in HARMLESS:
        assert HARMLESS[student][1] in feedback(batch, student)


def test_unseeded_randomness_repeats(batch):
    first, second = (feedback(batch, f"unseeded-{i}").split("drew ")[-1].split()[0] for i in (1, 2))
    assert int(first) == int(second)


def test_an_endless_function_gets_the_whole_limit_only_once(batch):
    page = feedback(batch, "endless-answer")
    assert page.count("in code that had already done so") >= 2
    assert "was not run on this check" in page


def test_nothing_is_left_behind(batch):
    assert list((batch / "tmp").iterdir()) == []
    for process in psutil.process_iter(["cmdline"]):
        command = " ".join(process.info["cmdline"] or ())
        assert str(batch / "tmp") not in command and command != f"sleep {MARK}"
