"""Makes unseeded random numbers the same on every run, so that a mark can be repeated."""

from __future__ import annotations

import os
import random
import sys
from typing import Any

_entropy = random.Random(0)


def make_repeatable() -> None:
    """Replace the sources from which unseeded generators, NumPy's too, draw their seeds."""
    os.urandom = random._urandom = _entropy.randbytes  # type: ignore[attr-defined]
    seed = random.Random.seed

    def repeatable_seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, _entropy.getrandbits(64) if a is None else a, version)

    random.Random.seed = repeatable_seed  # type: ignore[method-assign]
    random.seed = random._inst.seed


def reseed() -> None:
    _entropy.seed(0)
    random.seed(0)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(0)
