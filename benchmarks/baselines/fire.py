"""A fire in a wooden structure: each point burnt last round may burn another."""

from typing import NamedTuple

import numpy as np
from numba import njit

from .common import RANDINT, Dice, Figures, add, figures, make_cases, rolls, run_blocks

OUTCOMES = ("ignited", "damage", "fire_damage", "destroyed", "rounds")


class Setup(NamedTuple):
    hit: Dice = (2, 4, 0)  # at least 1
    points: int = 15
    ignites_on: int = 20
    spreads_on: int = 10
    attacks: int = 1


def play(rng, n, setup):
    hit, points, ignites_on, spreads_on, attacks = setup
    spreads = (21 - spreads_on) / 20

    def ignites(size):
        return rng.integers(1, 21, size) <= ignites_on if ignites_on < 20 else np.ones(size, bool)

    blow = rolls(rng, hit, n)
    ignited = ignites(n)
    burning = blow * ignited
    damage = np.minimum(np.broadcast_to(blow, n), points)
    fire_damage = np.zeros(n, np.int64)
    rounds = np.ones(n, np.int64)

    live = np.arange(n)
    left = points - damage
    attacks -= 1
    while True:
        going = np.flatnonzero(left > 0 if attacks else (left > 0) & (burning > 0))
        if not going.size:
            break
        live, left = live[going], left[going]
        burning = np.minimum(rng.binomial(burning[going], spreads), left)
        left -= burning
        fire_damage[live] += burning
        if attacks:
            attacks -= 1
            blow = np.minimum(rolls(rng, hit, live.size), left)
            caught = ignites(live.size) & (left > 0)
            ignited[live] |= caught
            burning += blow * caught
            left -= blow
            rounds[live] += 1
        else:
            rounds[live] += burning > 0
        damage[live] = points - left
    return ignited, damage, fire_damage, damage == points, rounds


def make_loop(start, die, roll):
    def loop(trials, seed, setup):
        hit, points, ignites_on, spreads_on, attacks = setup
        stream = start(seed)
        ignitions = damages = fire_damages = ruins = lengths = (0, 0)
        for _ in range(trials):
            left, attacks_left = points, attacks
            ignited = burning = fire_damage = rounds = 0
            while left > 0 and (burning > 0 or attacks_left > 0):
                before = left
                spread = 0
                for _ in range(burning):
                    spread += die(stream, 20) >= spreads_on
                burning = min(spread, left)
                left -= burning
                fire_damage += burning
                if attacks_left > 0 and left > 0:
                    attacks_left -= 1
                    blow = min(roll(stream, hit), left)
                    left -= blow
                    if ignites_on >= 20 or die(stream, 20) <= ignites_on:
                        ignited = 1
                        burning += blow
                rounds += left < before
            ignitions = add(ignitions, ignited)
            damages = add(damages, points - left)
            fire_damages = add(fire_damages, fire_damage)
            ruins = add(ruins, left == 0)
            lengths = add(lengths, rounds)
        return ignitions, damages, fire_damages, ruins, lengths

    return loop


loop = njit(cache=True)(make_loop(*RANDINT))


def with_numpy(trials, seed, setup):
    return run_blocks(play, OUTCOMES, trials, seed, setup)


def with_numba(trials, seed, setup, loop=loop):
    return figures(OUTCOMES, loop(trials, seed, setup), trials)


def numba_fire(
    trials: int,
    seed: int,
    *,
    hit: Dice = (2, 4, 0),
    points: int = 15,
    ignites_on: int = 20,
    spreads_on: int = 10,
    attacks: int = 1,
) -> Figures:
    """One cell of a sweep. Every cell runs the same compiled loop."""
    return with_numba(trials, seed, Setup(hit, points, ignites_on, spreads_on, attacks))


SETUPS = {
    "": Setup(),
    "protection=green hit=2d6 points=20": Setup(hit=(2, 6, 0), points=20, ignites_on=11),
    "structure=siege_tower protection=wet_hides attacks=3": Setup(
        points=24, ignites_on=3, attacks=3
    ),
    "hit=6d6 points=300 attacks=6": Setup(hit=(6, 6, 0), points=300, attacks=6),
}
CASES = make_cases(with_numpy, with_numba, SETUPS)
