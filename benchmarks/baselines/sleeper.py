"""How deeply a creature sleeps, from the sum of its rolled ability scores."""

from typing import NamedTuple

import numpy as np
from numba import njit

from .common import (
    add,
    die,
    figures,
    inline,
    make_cases,
    rolls,
    run_blocks,
)

OUTCOMES = ("heavy", "normal", "light")
HEAVY_UP_TO, LIGHT_FROM = 36, 46
THREE_D6 = (3, 6, 0)


class Setup(NamedTuple):
    bonus: int = 1  # level or hit dice, and profession
    monster: bool = False  # twice one score and another, in place of three scores
    best_of_four: bool = False  # 4d6kh3 in place of 3d6


def scores(rng, n, best_of_four):
    if not best_of_four:
        return rolls(rng, THREE_D6, n)
    dice = rng.integers(1, 7, (4, n))
    return dice.sum(axis=0) - dice.min(axis=0)


def play(rng, n, setup):
    first, second = scores(rng, n, setup.best_of_four), scores(rng, n, setup.best_of_four)
    third = first if setup.monster else scores(rng, n, setup.best_of_four)
    total = first + second + third
    heavy, light = total <= HEAVY_UP_TO - setup.bonus, total >= LIGHT_FROM - setup.bonus
    return heavy, ~(heavy | light), light


@inline
def score(best_of_four):
    if not best_of_four:
        return die(6) + die(6) + die(6)
    a, b, c, d = die(6), die(6), die(6), die(6)
    return a + b + c + d - min(a, b, c, d)


@njit(cache=True)
def loop(trials, seed, setup):
    np.random.seed(seed)
    heavy = normal = light = (0, 0)
    for _ in range(trials):
        first, second = score(setup.best_of_four), score(setup.best_of_four)
        third = first if setup.monster else score(setup.best_of_four)
        total = first + second + third + setup.bonus
        heavy = add(heavy, total <= HEAVY_UP_TO)
        normal = add(normal, HEAVY_UP_TO < total < LIGHT_FROM)
        light = add(light, total >= LIGHT_FROM)
    return heavy, normal, light


def with_numpy(trials, seed, setup):
    return run_blocks(play, OUTCOMES, trials, seed, setup)


def with_numba(trials, seed, setup):
    return figures(OUTCOMES, loop(trials, seed, setup), trials)


SETUPS = {
    "": Setup(),
    "profession=thief intelligence=4d6kh3 wisdom=4d6kh3 constitution=4d6kh3": Setup(
        bonus=1 + 3, best_of_four=True
    ),
    "creature=humanoid_monster hit_dice=3": Setup(bonus=3 - 1, monster=True),
    "profession=mage level=12": Setup(bonus=12 - 3),
}
CASES = make_cases(with_numpy, with_numba, SETUPS)
