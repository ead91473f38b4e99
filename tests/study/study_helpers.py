"""Fire worked out apart from the engine, and the command line as a user runs it."""

import subprocess
import sys
from functools import cache
from math import comb
from pathlib import Path

DATA = Path(__file__).parents[2] / "data"
TWO_D4 = {2: 1 / 16, 3: 2 / 16, 4: 3 / 16, 5: 4 / 16, 6: 3 / 16, 7: 2 / 16, 8: 1 / 16}


def fire(spreads_on=10, ignites_on=20, points=15, hit=TWO_D4):
    """The mean damage and the chance of ruin, from one attack."""
    spreads, lights = (21 - spreads_on) / 20, ignites_on / 20

    @cache
    def after(damage, dice):
        if damage >= points or not dice:
            return min(damage, points), float(damage >= points)
        odds = [comb(dice, k) * spreads**k * (1 - spreads) ** (dice - k) for k in range(dice + 1)]
        return tuple(sum(p * after(damage + k, k)[i] for k, p in enumerate(odds)) for i in (0, 1))

    return {
        name: sum(
            p * (lights * after(h, h)[i] + (1 - lights) * after(h, 0)[i]) for h, p in hit.items()
        )
        for i, name in enumerate(("damage", "destroyed"))
    }


def command(*arguments, cwd=None):
    line = [sys.executable, "-m", "oddsmith", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, encoding="utf-8", cwd=cwd, timeout=120)


def means(result):
    return result.summary()["mean"].to_dict()
