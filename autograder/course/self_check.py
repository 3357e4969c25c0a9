# Set-up: run this cell first. You do not need to read or change it.
import json
import os
import sys
from collections.abc import Callable

SELF_CHECKS: dict = {}


def fetch_data(*files: str) -> None:
    missing = [name for name in files if not os.path.exists(name)]
    if missing and "google.colab" in sys.modules:
        print(f"Choose {' and '.join(missing)} from the folder that this notebook came in.")
        __import__("google.colab.files").colab.files.upload()
    for name in missing:
        if not os.path.exists(name):
            print(f"✗ {name} is missing. It came with this notebook: put it at {os.path.abspath(name)}")


def passes(name: str) -> bool:
    try:
        if getattr(sys.modules["__main__"], name, ...) is ...:
            raise NotImplementedError
        SELF_CHECKS.get(name, lambda: None)()
    except NotImplementedError:
        print(f"○ {name}: it, or something it uses, is not answered yet.")
    except AssertionError as error:
        print(f"✗ {name}: {error}")
    except Exception as error:
        print(f"✗ {name}: raised {type(error).__name__}: {error}")
    else:
        print(f"✓ {name}: passes the self-check. The grader also tries other inputs.")
        return True
    return False


def self_check(name: str) -> Callable:
    def run(check: Callable) -> None:
        SELF_CHECKS[name] = check
        passes(name)

    return run


def ready_to_hand_in(notebook: str, coding: tuple, written: tuple) -> None:
    unfinished = [name for name in coding if not passes(name)]
    texts = []
    if os.path.exists(notebook):
        with open(notebook, encoding="utf-8") as file:
            texts = ["".join(c["source"]) for c in json.load(file)["cells"] if c["cell_type"] == "markdown"]
    for name in written:
        answers = [text.split(f"to `{name}`:**")[1].strip() for text in texts if f"to `{name}`:**" in text]
        if not answers:
            print(f"? {name}: this cell cannot see your written answer, so check it yourself.")
        elif answers[0] in ("", "YOUR ANSWER HERE"):
            print(f"○ {name}: the saved notebook has no written answer yet.")
            unfinished.append(name)
        else:
            print(f"✓ {name}: has a written answer.")
    print(
        f"\nNot ready yet: {', '.join(unfinished)}."
        if unfinished
        else "\nReady to hand in. Save the notebook first."
    )
