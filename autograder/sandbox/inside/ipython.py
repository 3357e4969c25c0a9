"""IPython, for magics and `display`. A course's own Python may lack it."""

from __future__ import annotations

import builtins
import subprocess
import sys
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell


def start(module: ModuleType) -> InteractiveShell | None:
    """Start a shell that has no screen and keeps its names in `module`."""
    try:
        from IPython.core.interactiveshell import InteractiveShell
        from traitlets.config import Config
    except ImportError:
        vars(builtins)["display"] = print
        return None

    class Headless(InteractiveShell):
        def enable_gui(self, gui: object = None) -> None:
            pass

        def enable_matplotlib(self, gui: object = None) -> tuple[None, None]:
            return None, None

        def ask_exit(self) -> None:
            raise SystemExit

        def system(self, cmd: str) -> None:
            done = subprocess.run(self.var_expand(cmd, depth=1), shell=True, capture_output=True)
            print((done.stdout + done.stderr).decode(errors="replace"), end="")

    config = Config({"HistoryManager": {"enabled": False}, "InteractiveShell": {"colors": "nocolor"}})
    return Headless.instance(user_module=module, config=config)


def running() -> InteractiveShell | None:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
