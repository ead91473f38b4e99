"""A grappling hook, thrown every third round until it catches."""

from typing import NamedTuple

import numpy as np
from numba import njit

from .common import (
    DEXTERITY_TO_HIT,
    STRENGTH_TO_HIT,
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
)

OUTCOMES = ("first_throw", "hooked", "throws", "rounds_taken", "damage")
CYCLE = 3  # a round to throw and two to make ready


class Setup(NamedTuple):
    thac0: Dice = fixed(20)
    ac: int = 5
    modifier: int = 0  # range and proficiency
    ability: Dice = fixed(10)
    ability_to_hit: np.ndarray = DEXTERITY_TO_HIT
    weapon: bool = False
    rounds: int = 10


def play(rng, n, setup):
    modifier = setup.modifier + setup.ability_to_hit[rolls(rng, setup.ability, n)]
    need = needed(rolls(rng, setup.thac0, n), setup.ac, modifier)
    throws = np.zeros(n, np.int64)
    trying = n
    # Trials are interchangeable, so those still trying are kept at the front.
    for throw in range(0, setup.rounds, CYCLE):
        throws[:trying] += 1
        missed = rng.integers(1, 21, trying) < need
        if throw == 0:
            first_throw = ~missed
        trying = np.count_nonzero(missed)
        if np.ndim(need):
            need = need[np.flatnonzero(missed)]
    hooked = np.ones(n, bool)
    hooked[:trying] = False
    rounds = CYCLE * throws - (CYCLE - 1)
    rounds[:trying] = setup.rounds
    damage = rng.integers(1, 5, n - trying) if setup.weapon else 0
    return first_throw, hooked, throws, rounds, damage


@njit(cache=True)
def loop(trials, seed, setup):
    np.random.seed(seed)
    firsts = hooks = all_throws = lengths = damages = (0, 0)
    most = (setup.rounds + CYCLE - 1) // CYCLE
    for _ in range(trials):
        modifier = setup.modifier + setup.ability_to_hit[roll(setup.ability)]
        need = needed(roll(setup.thac0), setup.ac, modifier)
        throws, hooked = 0, False
        while throws < most and not hooked:
            throws += 1
            hooked = die(20) >= need
        firsts = add(firsts, hooked and throws == 1)
        hooks = add(hooks, hooked)
        all_throws = add(all_throws, throws)
        lengths = add(lengths, CYCLE * (throws - 1) + 1 if hooked else setup.rounds)
        if setup.weapon and hooked:
            damages = add(damages, die(4))
    return firsts, hooks, all_throws, lengths, damages


def with_numpy(trials, seed, setup):
    return run_blocks(play, OUTCOMES, trials, seed, setup)


def with_numba(trials, seed, setup):
    return figures(OUTCOMES, loop(trials, seed, setup), trials)


SETUPS = {
    "": Setup(),
    "proficient=true distance=4 dexterity=17": Setup(modifier=3 - 2, ability=fixed(17)),
    "use=weapon grip=held thac0=1d6+14 strength=3d6": Setup(
        thac0=(1, 6, 14),
        modifier=-3,
        ability=(3, 6, 0),
        ability_to_hit=STRENGTH_TO_HIT,
        weapon=True,
    ),
    "distance=6 rounds=100": Setup(modifier=-5, rounds=100),
}
CASES = make_cases(with_numpy, with_numba, SETUPS)
