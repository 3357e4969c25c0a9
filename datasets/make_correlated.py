"""Generates correlated.csv: `python datasets/make_correlated.py > datasets/correlated.csv`."""

import sys

import numpy as np
import pandas as pd

ROWS = 100
LETTER_EFFECT = {"A": 0, "B": 3, "C": -2}


def correlated_table(seed: int = 7) -> pd.DataFrame:
    """Forty noisy copies of three hidden causes, and the target that those causes produce."""
    # NumPy keeps RandomState's stream the same in every release, which it does not promise for default_rng.
    random = np.random.RandomState(seed)
    letters = list(LETTER_EFFECT)
    u, v = random.normal(size=(2, ROWS))
    letter = random.choice(letters, ROWS)

    table = pd.DataFrame(index=range(ROWS))
    for number in range(1, 21):
        table[f"x{number}"] = (u if number <= 10 else v) + random.normal(scale=0.1, size=ROWS)
    for number in range(1, 21):
        redrawn = random.uniform(size=ROWS) < 0.1
        table[f"z{number}"] = np.where(redrawn, random.choice(letters, ROWS), letter)
    effect = np.array([LETTER_EFFECT[each] for each in letter])
    table["y"] = 6 * u + 6 * v + effect + random.normal(scale=2, size=ROWS)
    return table


if __name__ == "__main__":
    correlated_table().to_csv(sys.stdout, index=False, float_format="%.4f", lineterminator="\n")
