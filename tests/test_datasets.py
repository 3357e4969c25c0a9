import hashlib
import runpy
from pathlib import Path

DATASETS = Path(__file__).parent.parent / "datasets"


def test_the_generator_reproduces_the_correlated_table(capsys):
    runpy.run_path(str(DATASETS / "make_correlated.py"), run_name="__main__")
    assert capsys.readouterr().out == (DATASETS / "correlated.csv").read_text()


def test_the_penguins_are_the_published_file_that_the_credits_name():
    digest = hashlib.sha256((DATASETS / "penguins.csv").read_text().encode()).hexdigest()
    assert digest in (DATASETS / "README.md").read_text()
