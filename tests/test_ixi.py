"""The last section of `stacking`, run from its source. No test uses the real address of the data."""

import hashlib
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import jupytext
import matplotlib
import pytest

CHECKOUT = Path(__file__).resolve().parents[1]
LOCAL_COPY = CHECKOUT.parent / "shared" / "data" / "ixi.csv"
CELLS = jupytext.read(CHECKOUT / "solutions" / "stacking" / "notebook.py").cells
CODE = [cell for cell in CELLS if cell.cell_type == "code"]
LOADER, *SECTION = [cell for cell in CODE if "ixi" in cell.metadata.get("tags", [])]
ANSWERS = [cell for cell in CODE if not {"tags", "check"} & set(cell.metadata)]

SAMPLE = b"ID,Age\n1,30\n"
SAMPLE_SHA256 = hashlib.sha256(SAMPLE).hexdigest()
FLEXIBLE = ["SVM", "forest", "boosting"]


def run(cells, names):
    for cell in cells:
        exec(cell.source, names)
    return names


def run_section(url, cells=SECTION):
    matplotlib.use("Agg")
    return run(cells, run([*ANSWERS, LOADER], {}) | {"IXI_URL": url})


@pytest.fixture(autouse=True)
def beside_the_notebook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def load_ixi():
    return run([LOADER], {})["load_ixi"]


@pytest.fixture
def local_copy():
    if not LOCAL_COPY.exists():
        pytest.skip(f"the IXI data are not part of the project; put ixi.csv at {LOCAL_COPY} to run this")
    shutil.copyfile(LOCAL_COPY, "ixi.csv")


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/ixi.csv"


@pytest.fixture(scope="module")
def server():
    replies = {
        "/right": b"HTTP/1.0 200 OK\r\n\r\n" + SAMPLE,
        "/login-page": b"HTTP/1.0 200 OK\r\n\r\n<html>Sign in</html>",
        "/cut-short": b"HTTP/1.0 200 OK\r\nContent-Length: 12\r\n\r\n" + SAMPLE[:5],
        "/missing": b"HTTP/1.0 404 Not Found\r\n\r\n",
        "/not-http": b"hello\r\n",
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(replies[self.path])

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{http.server_port}"
        http.shutdown()


def test_the_section_comes_last_and_the_grader_skips_it():
    section = [LOADER, *SECTION]
    assert CODE[-len(section) :] == section
    assert all("demo" in cell.metadata["tags"] for cell in section)


def test_downloads_when_there_is_no_local_copy(load_ixi, server):
    assert load_ixi(f"{server}/right", SAMPLE_SHA256) == SAMPLE


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("/login-page", "wrong checksum"),
        ("/cut-short", "wrong checksum"),
        ("/missing", "Could not download"),
        ("/not-http", "Could not download"),
    ],
)
def test_a_bad_download_is_explained_and_not_used(load_ixi, server, path, reason, capsys):
    assert load_ixi(server + path, SAMPLE_SHA256) is None
    assert reason in capsys.readouterr().out


def test_a_silent_server_times_out(load_ixi, capsys):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert load_ixi(f"http://127.0.0.1:{silent.getsockname()[1]}/", SAMPLE_SHA256, timeout=0.2) is None
    assert "timed out" in capsys.readouterr().out


def test_a_local_copy_needs_no_network(load_ixi, closed_port):
    Path("ixi.csv").write_bytes(SAMPLE)
    assert load_ixi(closed_port, SAMPLE_SHA256) == SAMPLE


def test_a_changed_local_copy_is_refused_and_kept(load_ixi, server, capsys):
    Path("ixi.csv").write_bytes(SAMPLE + b"2,40\n")
    assert load_ixi(f"{server}/right", SAMPLE_SHA256) is None
    assert "ixi.csv has the wrong checksum" in capsys.readouterr().out
    assert Path("ixi.csv").read_bytes() == SAMPLE + b"2,40\n"


def test_offline_every_cell_runs_and_the_address_is_named(closed_port, capsys):
    assert run_section(closed_port)["ixi"] is None
    assert f"Could not download {closed_port}" in capsys.readouterr().out


def test_the_real_file_has_the_repeated_people_that_the_text_describes(local_copy, closed_port):
    ixi = run_section(closed_port, SECTION[:1])["ixi"]
    assert ixi.filter(like="_volume").shape == (638, 68)
    assert ixi["ID"].value_counts().value_counts().to_dict() == {1: 538, 4: 25}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
def test_the_published_table_reproduces_and_its_lead_comes_from_repeated_people(local_copy, closed_port):
    table = run_section(closed_port)["ixi_table"]
    assert len(table) == 7
    assert (table["all rows"] - table["published"]).abs().max(skipna=False) < 0.1
    lead = table.loc["ridge"] - table.loc[FLEXIBLE]
    assert (lead["all rows"] > 0.5).all()
    assert (lead["one row per person"] < 0).all()
