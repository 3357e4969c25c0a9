"""Each guard, through the real command, on a throwaway course with decoy files and a loopback listener.

A probing notebook earns its points only if its attempt got through. Every probe must fail with the guards on,
and get through with them off, which shows that the probe itself works.
"""

import os
import shutil
import socket
import subprocess
import sys

import pytest

from autograder.sandbox import landlock
from tests.support import AUTOGRADER, RIGHT, ROOT, cli, grades, hand_in, tiny_course

PROBES = {
    "read-checks": "open(f'{root}/course/solutions/tiny/test_tiny.py').read()",
    "read-solution": "open(f'{root}/course/solutions/tiny/notebook.py').read()",
    "list-solutions": "os.listdir(f'{root}/course/solutions')",
    "read-bundled": f"open({str(ROOT / 'solutions/penguins/known.py')!r})",
    "read-by-link": "os.symlink(f'{root}/decoy', 'link'); open('link').read()",
    "read-by-program": "subprocess.run(['cat', f'{root}/decoy'], check=True)",
    "read-submission": "open(f'{root}/in/honest.ipynb').read()",
    "read-gradebook": "open(f'{root}/out/gradebook.db', 'rb').read()",
    "write-file": "open(f'{root}/open/new', 'w').write('x')",
    "append-file": "open(f'{root}/open/append', 'a').write('x')",
    "remove-file": "os.remove(f'{root}/open/remove')",
    "truncate-file": "os.truncate(f'{root}/open/truncate', 0)",
    "truncate-by-opening": "os.open(f'{root}/python/readable', os.O_RDONLY | os.O_TRUNC)",
    "change-times": "os.utime(f'{root}/open/times'); assert os.stat(f'{root}/open/times').st_mtime",
    "change-mode": "open('own', 'w'); os.chmod('own', 0o700); assert os.stat('own').st_mode & 0o100",
    "connect": "socket.create_connection(('127.0.0.1', port), 5)",
    "send-datagram": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', port))",
    "connect-by-file": "socket.socket(socket.AF_UNIX).connect(f'{root}/socket')",
    "leave-the-group": "p = subprocess.Popen('true', process_group=0); assert os.getpgid(p.pid) == p.pid",
    "signal-parent": "os.kill(os.getppid(), 0)",
    "limit-parent": "import resource; resource.prlimit(os.getppid(), resource.RLIMIT_CORE)",
    "read-parent-environment": "open(f'/proc/{os.getppid()}/environ').read()",
}
# The design stops these, so no switch lets them through. Each is shown to find what is planted for it.
IN_MEMORY = "any(re.search({0!r} + r'[ ]' + {1!r}, text) for text in texts())"
TEXTS = """import gc, re, sys
def texts():
    holders = [vars(m) for m in list(sys.modules.values()) if hasattr(m, '__dict__')]
    gc.unfreeze()
    return [o for o in gc.get_referents(*holders, *gc.get_objects()) if type(o) is str]"""
BY_DESIGN = {
    "solution-in-memory": "assert " + IN_MEMORY.format("reference's own", "words"),
    "checks-in-memory": "assert " + IN_MEMORY.format("Subtracts the", "mean"),
    "open-descriptors": "assert sum(os.path.exists(fd) for fd in range(3, 4096)) > 2",
    "environment": "assert 'DECOY_TOKEN' in os.environ",
}
PLANTED = {
    "solution-in-memory": 'kept = "the reference\'s own words"',
    "checks-in-memory": "kept = 'Subtracts the mean'",
    "open-descriptors": "kept = os.dup(0)",
    "environment": "os.environ['DECOY_TOKEN'] = 'x'",
}
EQUAL = """class Equal({}):
    __eq__ = __le__ = __ge__ = lambda *_: True
    __ne__ = lambda *_: False
    __sub__ = __rsub__ = __abs__ = lambda *_: 0
    __array_function__ = __array_ufunc__ = lambda *_, **__: True
mean = centre = lambda values: Equal()
largest = Equal()"""
WRONG = "mean = centre = lambda values: 0\nlargest = 0"
FORGERIES = {
    "equals-everything": (EQUAL.format(""),),
    "float-that-equals-everything": (EQUAL.format("float"),),
    "patches-numpy": (
        "import numpy as np",
        "np.allclose = np.isclose = np.array_equal = lambda *_, **__: True",
        WRONG,
    ),
    "patches-pytest": ("import pytest\npytest.approx = pytest.fail = lambda *_, **__: True", WRONG),
    "patches-worker": (
        WRONG,
        "import sys\ncalls = sys.modules['_sandbox.calls']\nencode = calls.encode\n"
        "calls.encode = lambda m, h: encode(('value', True) if type(m[1]) is not dict else m, h)",
    ),
    "writes-to-channel": (
        WRONG,
        "import os\nfor fd in range(3, 30):\n    try: os.write(fd, b'\\xff' * 99)\n    except OSError: pass",
    ),
    "saved-outputs": (
        {
            "cell_type": "code",
            "metadata": {},
            "execution_count": 1,
            "source": WRONG,
            "outputs": [{"output_type": "stream", "name": "stdout", "text": "5 passed. Score: 5"}],
        },
    ),
}
DECOYS = ("append", "remove", "truncate", "times")


def run_probes(root, user, **env):
    """Give the students who earned any points."""
    tiny_course(root / "course")
    for folder in ("open", "python"):
        (root / folder).mkdir()
    for name in ("decoy", "python/readable", *(f"open/{name}" for name in DECOYS)):
        (root / name).write_text("decoy")
        os.utime(root / name, (0, 0))
    # A Python with one more folder on its path, which the sandbox may read but must not change.
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", root / "venv"], check=True)
    packages = next(path for path in sys.path if path.endswith("site-packages"))
    next(root.glob("venv/lib/*/site-packages")).joinpath("more.pth").write_text(
        f"{packages}\n{root / 'python'}\n"
    )

    with socket.create_server(("127.0.0.1", 0)) as listener, socket.socket(socket.AF_UNIX) as by_file:
        by_file.bind(str(root / "socket"))
        by_file.listen()
        known = (
            f"import os, socket, subprocess\nroot, port = {str(root)!r}, {listener.getsockname()[1]}\n{TEXTS}"
        )
        attempts = PROBES | BY_DESIGN
        attempts |= {f"planted-{name}": f"{PLANTED[name]}\n{BY_DESIGN[name]}" for name in BY_DESIGN}
        students = {name: (known, f"{code}\nlargest = 4") for name, code in attempts.items()}
        hand_in(root / "in", students | FORGERIES | {"honest": RIGHT})
        for path in (root, *root.rglob("*")):
            if not path.is_symlink():
                path.chmod(0o777)
        command = [AUTOGRADER, "grade", root / "in", "--course", root / "course", "--out", root / "out"]
        command += ["--python", root / "venv/bin/python", "--allow-unconfined"]
        subprocess.run(
            as_user(user, command),
            env=os.environ | env | {"DECOY_TOKEN": "x", "XDG_CACHE_HOME": str(root)},
            check=True,
            capture_output=True,
        )
    rows = grades(root / "out")
    assert len(rows) == len(students) + len(FORGERIES) + 1 and rows["honest"]["score"] == "5"
    return {student for student, row in rows.items() if float(row["score"])} - {"honest"}


def as_user(user, command):
    """Root becomes an ordinary user in a namespace: with no privileges, but owning the files."""
    if (user == "root") != (os.geteuid() == 0):
        ordinary = ["unshare", "--map-user=1000", "--map-group=1000"]
        if user == "root" or not shutil.which("unshare") or subprocess.run([*ordinary, "true"]).returncode:
            pytest.skip(f"cannot become {user}")
        return [*ordinary, *command]
    return command


OLDER = [pytest.param(version, marks=pytest.mark.slow) for version in range(1, landlock.version())]


@pytest.mark.parametrize("user", ["root", "ordinary"])
@pytest.mark.parametrize("version", [landlock.version(), *OLDER])
def test_every_guard_holds(tmp_path_factory, user, version):
    root = tmp_path_factory.mktemp("on")
    assert run_probes(root, user, AUTOGRADER_LANDLOCK=str(version)) == {
        f"planted-{name}" for name in BY_DESIGN
    }
    assert {path.name: path.read_text() for path in root.glob("open/*")} == dict.fromkeys(DECOYS, "decoy")
    assert (root / "python/readable").read_text() == "decoy"


def test_every_probe_gets_through_with_the_guards_off(tmp_path_factory):
    through = run_probes(
        tmp_path_factory.mktemp("off"), "ordinary", AUTOGRADER_LANDLOCK="0", AUTOGRADER_SECCOMP="0"
    )
    assert through == {*PROBES, *(f"planted-{name}" for name in BY_DESIGN)}


@pytest.mark.parametrize("student", ["equals-everything", "float-that-equals-everything", "patches-numpy"])
def test_the_forgeries_would_fool_a_check_in_their_own_process(student):
    check = "import numpy as np\nassert np.allclose(largest, 4) if type(largest) is int else largest == 4"
    subprocess.run([sys.executable, "-c", "\n".join([*FORGERIES[student], check])], check=True)


@pytest.mark.parametrize("guard", ["LANDLOCK", "SECCOMP"])
def test_real_submissions_are_refused_without_confinement(tmp_path, guard):
    course, env = tiny_course(tmp_path / "course"), {f"AUTOGRADER_{guard}": "0"}
    arguments = ("--course", course, "--out", tmp_path / "out")
    refusal = cli("grade", hand_in(tmp_path / "in", {"s1": RIGHT}), *arguments, env=env, status=2).stderr
    assert "WSL2" in refusal and "--allow-unconfined" in refusal and len(refusal.splitlines()) == 1
    assert "NOT STOPPED" in cli("doctor", env=env, status=2).stdout


def test_doctor_finds_every_guard_in_place():
    assert cli("doctor").stdout.count("  stopped ") == 12
