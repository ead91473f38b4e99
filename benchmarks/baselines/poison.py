"""A poisoned blade: every hit doses the foe, and every nick the wielder."""

from typing import NamedTuple

import numpy as np
from numba import njit

from .common import (
    Dice,
    add,
    die,
    figures,
    fixed,
    inline,
    make_cases,
    needed,
    pick,
    roll,
    rolls,
    run_blocks,
    sum_rolls,
)

OUTCOMES = ("nicked", "self_poisoned", "self_damage", "foe_poisoned", "foe_damage", "rounds")
ROUNDS_TO_PREPARE = 5


class Setup(NamedTuple):
    thac0: Dice = fixed(20)
    ac: Dice = fixed(10)
    attacks: int = 10
    nicks_on: int = 2  # 0 for an assassin
    save: int = 15  # on both sides
    saved: Dice = (1, 4, 0)
    failed: Dice = (3, 4, 0)
    spent_by_hit: bool = False


def attack_throughout(rng, n, need, setup):
    nicks = rng.binomial(setup.attacks, setup.nicks_on / 20, n)
    other_hits = 21 - np.maximum(need, setup.nicks_on + 1)
    hits = rng.binomial(setup.attacks - nicks, other_hits / (20 - setup.nicks_on))
    if np.any(need <= setup.nicks_on):
        # Half of the nicks are 2s, and those hit as well.
        hits += rng.binomial(nicks * (need <= setup.nicks_on), 0.5)
    return nicks, hits, setup.attacks


def attack_until_hit(rng, n, need, setup):
    nicks, hits = np.zeros(n, np.int64), np.ones(n, np.int64)
    made = np.ones(n, np.int64)
    live = np.arange(n)
    for attack in range(1, setup.attacks + 1):
        made[live] = attack
        face = rng.integers(1, 21, live.size)
        if setup.nicks_on:
            nicks[live] += face <= setup.nicks_on
        missed = np.flatnonzero(face < need)
        live, need = live[missed], pick(need, missed)
    hits[live] = 0
    return nicks, hits, made


def take_doses(rng, doses, setup):
    if not doses.any():
        return False, 0
    failures = rng.binomial(doses, (setup.save - 1) / 20)
    damage = sum_rolls(rng, setup.failed, failures) + sum_rolls(rng, setup.saved, doses - failures)
    return failures > 0, damage


def play(rng, n, setup):
    need = needed(rolls(rng, setup.thac0, n), rolls(rng, setup.ac, n), 0)
    attack = attack_until_hit if setup.spent_by_hit else attack_throughout
    nicks, hits, made = attack(rng, n, need, setup)
    own, foes = take_doses(rng, nicks, setup), take_doses(rng, hits, setup)
    return nicks > 0, *own, *foes, made + ROUNDS_TO_PREPARE


@inline
def suffer(doses, setup):
    failures = damage = 0
    for _ in range(doses):
        failures += die(20) < setup.save
    for _ in range(failures):
        damage += roll(setup.failed)
    for _ in range(doses - failures):
        damage += roll(setup.saved)
    return failures > 0, damage


@njit(cache=True)
def loop(trials, seed, setup):
    np.random.seed(seed)
    nicked = self_poisoned = self_damage = foe_poisoned = foe_damage = rounds = (0, 0)
    for _ in range(trials):
        need = needed(roll(setup.thac0), roll(setup.ac), 0)
        nicks = hits = made = 0
        while made < setup.attacks and not (setup.spent_by_hit and hits):
            face = die(20)
            nicks += face <= setup.nicks_on
            hits += face >= need
            made += 1
        nicked = add(nicked, nicks > 0)
        poisoned, damage = suffer(nicks, setup)
        self_poisoned, self_damage = add(self_poisoned, poisoned), add(self_damage, damage)
        poisoned, damage = suffer(hits, setup)
        foe_poisoned, foe_damage = add(foe_poisoned, poisoned), add(foe_damage, damage)
        rounds = add(rounds, made + ROUNDS_TO_PREPARE)
    return nicked, self_poisoned, self_damage, foe_poisoned, foe_damage, rounds


def with_numpy(trials, seed, setup):
    return run_blocks(play, OUTCOMES, trials, seed, setup)


def with_numba(trials, seed, setup):
    return figures(OUTCOMES, loop(trials, seed, setup), trials)


SETUPS = {
    "": Setup(),
    "wielder=assassin poison=vex ac=4 poison.spent=by_first_hit": Setup(
        ac=fixed(4), nicks_on=0, saved=fixed(1), failed=(1, 4, 0), spent_by_hit=True
    ),
    "thac0=2d6+8 ac=1d10": Setup(thac0=(2, 6, 8), ac=(1, 10, 0)),
    "attacks=50 poison.coat_rounds=50": Setup(attacks=50),
}
CASES = make_cases(with_numpy, with_numba, SETUPS)
