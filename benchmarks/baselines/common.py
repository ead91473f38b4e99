"""Plumbing that the baselines share: cases, dice, the block loop and running sums.

Numba's cache does not notice a change here: delete `__pycache__` after editing a jitted helper.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numba.extending import register_jitable

Figures = dict[str, tuple[float, float]]  # outcome -> (mean, sd)
Dice = tuple[int, int, int]  # (count, sides, bonus)

BLOCK = 1 << 18

# A helper that Python can call too, and that costs a jitted loop no call.
inline = register_jitable(forceinline=True)


@dataclass(frozen=True)
class Case:
    """One situation, as typed on the command line, and two ways to run it: f(trials, seed)."""

    situation: str
    numpy: Callable[[int, int], Figures]
    numba: Callable[[int, int], Figures]


def make_cases(numpy: Callable, numba: Callable, setups: dict[str, tuple]) -> list[Case]:
    return [
        Case(situation, partial(numpy, setup=setup), partial(numba, setup=setup))
        for situation, setup in setups.items()
    ]


def fixed(value: int) -> Dice:
    return (0, 0, value)


def by_score(steps: dict[int, int]) -> np.ndarray:
    """A table indexed by ability score, 0 to 18, from the scores at which its value changes."""
    return np.array([steps[max(s for s in steps if s <= score)] for score in range(19)])


STRENGTH_TO_HIT = by_score({0: -3, 4: -2, 5: -1, 6: 0, 17: 1})
DEXTERITY_TO_HIT = by_score({0: -3, 4: -2, 5: -1, 6: 0, 16: 1, 17: 2, 18: 3})


@inline
def needed(thac0, ac, modifier):
    """The lowest d20 that hits, for numbers or arrays: a 1 always misses, a 20 always hits."""
    return np.minimum(np.maximum(thac0 - ac - modifier, 2), 20)


def figures(outcomes: Sequence[str], sums: Iterable, trials: int) -> Figures:
    """Means and standard deviations from each outcome's (sum, sum of squares)."""
    result = {}
    for outcome, (total, squares) in zip(outcomes, sums, strict=True):
        mean = int(total) / trials
        result[outcome] = (mean, math.sqrt(max(int(squares) / trials - mean * mean, 0.0)))
    return result


def constants(**values: float) -> Figures:
    return {outcome: (float(value), 0.0) for outcome, value in values.items()}


# NumPy: one array element a trial.


def run_blocks(
    play: Callable, outcomes: Sequence[str], trials: int, seed: int, setup: tuple, block=BLOCK
) -> Figures:
    """Sum what `play(rng, n, setup)` returns: for each outcome, an array or one number for all."""
    rng = np.random.default_rng(seed)
    sums = np.zeros((len(outcomes), 2), np.int64)
    for done in range(0, trials, block):
        n = min(block, trials - done)
        for row, values in zip(sums, play(rng, n, setup), strict=True):
            if np.ndim(values) == 0:
                row += (n * int(values), n * int(values) ** 2)
            elif values.dtype == bool:
                row += np.count_nonzero(values)
            else:
                row += (values.sum(), values @ values)
    return figures(outcomes, sums, trials)


def rolls(rng: np.random.Generator, dice: Dice, n: int):
    """`n` rolls. A fixed value stays one number, so what follows from it is worked out once."""
    count, sides, bonus = dice
    if count == 0:
        return bonus
    total = rng.integers(1 + bonus, sides + 1 + bonus, n)
    for _ in range(count - 1):
        total += rng.integers(1, sides + 1, n)
    return total


def pick(values, index: np.ndarray):
    """Those trials of a value that may be one number for all."""
    return values[index] if np.ndim(values) else values


def sum_runs(values: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Sum consecutive runs of `values`. Unlike `np.add.reduceat`, it allows empty ones."""
    running = np.zeros(values.size + 1, np.int64)
    np.cumsum(values, out=running[1:])
    return np.diff(running[lengths.cumsum()], prepend=0)


def sum_rolls(rng: np.random.Generator, dice: Dice, times: np.ndarray) -> np.ndarray:
    """For each trial, the sum of that many rolls."""
    count, sides, bonus = dice
    if count == 0:
        return bonus * times
    left = count * times
    # A binomial draw costs about as much as ten dice.
    if left.mean() < 10 * (sides - 1):
        return sum_runs(rolls(rng, dice, times.sum()), times)
    total = bonus * times + left
    for face in range(sides, 1, -1):
        showing = rng.binomial(left, 1 / face)
        total += (face - 1) * showing
        left -= showing
    return total


# Numba: one trial at a time.


@inline
def die(sides):
    return np.random.randint(0, sides) + 1


@inline
def roll(dice):
    count, sides, total = dice
    for _ in range(count):
        total += die(sides)
    return total


@inline
def add(sums, value):
    """A running (sum, sum of squares) with one more value; a tuple stays in registers."""
    return sums[0] + value, sums[1] + value * value


# The same dice behind a `stream` argument, for loops that `inlined` rebuilds on another generator.


@inline
def start_stream(seed):
    np.random.seed(seed)
    return 0


@inline
def stream_die(stream, sides):
    return die(sides)


@inline
def stream_roll(stream, dice):
    return roll(dice)


RANDINT = (start_stream, stream_die, stream_roll)
