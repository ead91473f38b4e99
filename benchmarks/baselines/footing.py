"""Unsteady footing: a dexterity check each round, until the first fall."""

from typing import NamedTuple

import numpy as np
from numba import njit

from .common import (
    RANDINT,
    Dice,
    add,
    constants,
    figures,
    fixed,
    make_cases,
    rolls,
    run_blocks,
)

OUTCOMES = ("stood", "rounds_standing")


class Setup(NamedTuple):
    penalty: int
    rounds: int
    dexterity: Dice = fixed(12)


def play(rng, n, setup):
    score = rolls(rng, setup.dexterity, n) + setup.penalty
    passed = np.zeros(n, np.int64)
    standing = n
    # Trials are interchangeable, so those still standing are kept at the front.
    for _ in range(setup.rounds):
        kept = rng.integers(1, 21, standing) <= score
        standing = np.count_nonzero(kept)
        if not standing:
            break
        if np.ndim(score):
            score = score[np.flatnonzero(kept)]
        passed[:standing] += 1
    return passed == setup.rounds, passed


def make_loop(start, die, roll):
    def loop(trials, seed, setup):
        stream = start(seed)
        stood = standing = (0, 0)
        for _ in range(trials):
            score = roll(stream, setup.dexterity) + setup.penalty
            passed = 0
            while passed < setup.rounds and die(stream, 20) <= score:
                passed += 1
            stood = add(stood, passed == setup.rounds)
            standing = add(standing, passed)
        return stood, standing

    return loop


loop = njit(cache=True)(make_loop(*RANDINT))


def with_numpy(trials, seed, setup):
    return run_blocks(play, OUTCOMES, trials, seed, setup) | constants(penalty=setup.penalty)


def with_numba(trials, seed, setup, loop=loop):
    return figures(OUTCOMES, loop(trials, seed, setup), trials) | constants(penalty=setup.penalty)


SETUPS = {
    "surface=risky rounds=3": Setup(penalty=-3, rounds=3),
    "surface=risky dexterity=17 rounds=10": Setup(penalty=-3, rounds=10, dexterity=fixed(17)),
    "surface=dangerous variable=surface handhold=true dexterity=3d6 rounds=2": Setup(
        penalty=-4, rounds=2, dexterity=(3, 6, 0)
    ),
    "surface=uncertain dexterity=18 rounds=60": Setup(penalty=0, rounds=60, dexterity=fixed(18)),
}
CASES = make_cases(with_numpy, with_numba, SETUPS)
