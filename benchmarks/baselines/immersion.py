"""Fighting in a liquid: a worse attack, and less weight to carry a load with."""

from typing import NamedTuple

import numpy as np
from numba import njit

from .common import (
    Dice,
    add,
    by_score,
    constants,
    die,
    figures,
    fixed,
    inline,
    make_cases,
    needed,
    roll,
    rolls,
    run_blocks,
)

OUTCOMES = ("hit", "action_points", "helpless")

WHOLE = 100_000  # shares of weight are integers out of this, so thresholds compare exactly
WATER, QUICKSAND = 1000, 1156  # specific gravity, in thousandths
KNEES, HIPS, TORSO, CHEST, NECK = 10, 25, 50, 80, 90  # per cent of weight lost in water
GREATEST_LOAD = by_score(
    {0: 115, 4: 125, 5: 130, 6: 135, 7: 140, 8: 150, 12: 155}
    | {13: 160, 14: 165, 15: 170, 16: 175, 17: 185, 18: 190}
)


def weight_kept(depth, gravity):
    return max(WHOLE - depth * gravity, 0)


@inline
def action_points(load, capacity):
    """For numbers or arrays. `capacity` is the table's load x body weight x the share kept."""
    # Dividing by 1 in place of 0 still leaves none for any load, and 5 for no load.
    fifths = np.ceil(load * (5 * 175 * WHOLE) / np.maximum(capacity, 1))
    return np.int64(np.minimum(np.maximum(6 - fifths, 0), 5))


class Setup(NamedTuple):
    to_hit: int = -2
    kept: int = weight_kept(HIPS, WATER)
    weight: Dice = fixed(175)
    strength: Dice = fixed(10)
    load: Dice = fixed(30)
    thac0: Dice = fixed(20)
    ac: Dice = fixed(10)


def play(rng, n, setup):
    need = needed(rolls(rng, setup.thac0, n), rolls(rng, setup.ac, n), setup.to_hit)
    capacity = GREATEST_LOAD[rolls(rng, setup.strength, n)] * rolls(rng, setup.weight, n)
    points = action_points(rolls(rng, setup.load, n), capacity * setup.kept)
    return rng.integers(1, 21, n) >= need, points, points == 0


@inline
def roll_action_points(setup):
    capacity = GREATEST_LOAD[roll(setup.strength)] * roll(setup.weight) * setup.kept
    return action_points(roll(setup.load), capacity)


@njit(cache=True)
def loop(trials, seed, setup):
    np.random.seed(seed)
    hits = all_points = helpless = (0, 0)
    varies = setup.weight[0] + setup.strength[0] + setup.load[0] > 0
    points = roll_action_points(setup)
    for _ in range(trials):
        if varies:
            points = roll_action_points(setup)
        hits = add(hits, die(20) >= needed(roll(setup.thac0), roll(setup.ac), setup.to_hit))
        all_points = add(all_points, points)
        helpless = add(helpless, points == 0)
    return hits, all_points, helpless


def complete(result, setup):
    return result | constants(to_hit=setup.to_hit, mass_lost=(WHOLE - setup.kept) / WHOLE)


def with_numpy(trials, seed, setup):
    return complete(run_blocks(play, OUTCOMES, trials, seed, setup), setup)


def with_numba(trials, seed, setup):
    return complete(figures(OUTCOMES, loop(trials, seed, setup), trials), setup)


SETUPS = {
    "": Setup(),
    "depth=torso liquid=quicksand strength=3d6 load=45": Setup(
        to_hit=-4, kept=weight_kept(TORSO, QUICKSAND), strength=(3, 6, 0), load=fixed(45)
    ),
    "depth=chest weight=4d20+130 strength=3d6 load=5d10 thac0=1d6+14 ac=1d10": Setup(
        to_hit=-6,
        kept=weight_kept(CHEST, WATER),
        weight=(4, 20, 130),
        strength=(3, 6, 0),
        load=(5, 10, 0),
        thac0=(1, 6, 14),
        ac=(1, 10, 0),
    ),
}
CASES = make_cases(with_numpy, with_numba, SETUPS)
