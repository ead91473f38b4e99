"""Waking a sleeper, in the only situations with a die in them: waking in round 2 or 3."""

from typing import NamedTuple

import numpy as np
from numba import njit

from .common import (
    add,
    constants,
    die,
    figures,
    make_cases,
    run_blocks,
)

OUTCOMES = ("woke", "rounds_asleep", "ready")


class Setup(NamedTuple):
    to_hit: int
    rounds: int = 5
    ap_a_round: int = 0


def play(rng, n, setup):
    wakes = rng.integers(2, 4, n)
    return wakes <= setup.rounds, np.minimum(wakes, setup.rounds), wakes < setup.rounds


@njit(cache=True)
def loop(trials, seed, setup):
    np.random.seed(seed)
    woke = asleep = ready = (0, 0)
    for _ in range(trials):
        wakes = 1 + die(2)
        woke = add(woke, wakes <= setup.rounds)
        asleep = add(asleep, min(wakes, setup.rounds))
        ready = add(ready, wakes < setup.rounds)
    return woke, asleep, ready


def complete(result, setup):
    mean, sd = result["rounds_asleep"]
    spent = (mean * setup.ap_a_round, sd * setup.ap_a_round)
    return result | {"ap_spent": spent} | constants(to_hit=setup.to_hit)


def with_numpy(trials, seed, setup):
    return complete(run_blocks(play, OUTCOMES, trials, seed, setup), setup)


def with_numba(trials, seed, setup):
    return complete(figures(OUTCOMES, loop(trials, seed, setup), trials), setup)


SETUPS = {
    "sleeper=heavy": Setup(to_hit=-3),
    "sleeper=heavy rounds=2": Setup(to_hit=-3, rounds=2),
    "stimulus=shout distance=5 rounds=3": Setup(to_hit=-1, rounds=3, ap_a_round=2),
}
CASES = make_cases(with_numpy, with_numba, SETUPS)
