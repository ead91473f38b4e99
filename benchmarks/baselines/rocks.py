"""Rocks dropped on a structure, each an attack on armour class 10."""

from typing import NamedTuple

import numpy as np
from numba import njit

from .common import (
    Dice,
    add,
    die,
    figures,
    fixed,
    make_cases,
    needed,
    roll,
    rolls,
    run_blocks,
    sum_rolls,
)

OUTCOMES = ("hits", "damage", "destroyed")


class Setup(NamedTuple):
    thac0: Dice = fixed(20)
    modifier: int = -2
    rock: Dice = (1, 2, 0)
    rocks: int = 30
    points: int = 20


def play(rng, n, setup):
    need = needed(rolls(rng, setup.thac0, n), 10, setup.modifier)
    hits = rng.binomial(setup.rocks, (21 - need) / 20, n)
    damage = np.minimum(sum_rolls(rng, setup.rock, hits), setup.points)
    return hits, damage, damage == setup.points


@njit(cache=True)
def loop(trials, seed, setup):
    np.random.seed(seed)
    all_hits = damages = ruins = (0, 0)
    for _ in range(trials):
        need = needed(roll(setup.thac0), 10, setup.modifier)
        hits = damage = 0
        for _ in range(setup.rocks):
            hits += die(20) >= need
        for _ in range(hits):
            damage += roll(setup.rock)
            if damage >= setup.points:
                damage = setup.points
                break
        all_hits = add(all_hits, hits)
        damages = add(damages, damage)
        ruins = add(ruins, damage == setup.points)
    return all_hits, damages, ruins


def with_numpy(trials, seed, setup):
    return run_blocks(play, OUTCOMES, trials, seed, setup)


def with_numba(trials, seed, setup):
    return figures(OUTCOMES, loop(trials, seed, setup), trials)


SETUPS = {
    "": Setup(),
    "size=medium drop=70 structure=ladder rocks=8": Setup(modifier=-5, rocks=8, points=4),
    "thac0=1d6+14 drop=70": Setup(thac0=(1, 6, 14), modifier=-5, rock=(1, 4, 0)),
    "drop=70 rocks=200 points=150": Setup(modifier=-5, rock=(1, 4, 0), rocks=200, points=150),
}
CASES = make_cases(with_numpy, with_numba, SETUPS)
