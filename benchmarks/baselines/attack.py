"""One attack: a d20 against THAC0 and armour class, then the weapon's damage."""

from typing import NamedTuple

import numpy as np
from numba import njit

from .common import RANDINT, Dice, add, figures, fixed, make_cases, needed, pick, rolls, run_blocks

OUTCOMES = ("hit", "damage")


class Setup(NamedTuple):
    thac0: Dice = fixed(20)
    ac: Dice = fixed(10)
    weapon: Dice = (1, 8, 0)
    criticals: bool = False


def play(rng, n, setup):
    need = needed(rolls(rng, setup.thac0, n), rolls(rng, setup.ac, n), 0)
    face = rng.integers(1, 21, n)
    hit = face >= need
    struck = np.flatnonzero(hit)
    damage = rolls(rng, setup.weapon, struck.size)
    if setup.criticals:
        damage *= 1 + ((face[struck] == 20) & (pick(need, struck) <= 18))
    # A miss adds nothing to either sum, so only the hits' damage is returned.
    return hit, damage


def make_loop(start, die, roll):
    def loop(trials, seed, setup):
        stream = start(seed)
        hits = damages = (0, 0)
        for _ in range(trials):
            need = needed(roll(stream, setup.thac0), roll(stream, setup.ac), 0)
            face = die(stream, 20)
            if face >= need:
                damage = roll(stream, setup.weapon)
                if setup.criticals and face == 20 and need <= 18:
                    damage *= 2
                hits = add(hits, 1)
                damages = add(damages, damage)
        return hits, damages

    return loop


loop = njit(cache=True)(make_loop(*RANDINT))


def with_numpy(trials, seed, setup):
    return run_blocks(play, OUTCOMES, trials, seed, setup)


def with_numba(trials, seed, setup, loop=loop):
    return figures(OUTCOMES, loop(trials, seed, setup), trials)


SETUPS = {
    "": Setup(),
    "ac=5 weapon=2d6 attack.criticals=double": Setup(ac=fixed(5), weapon=(2, 6, 0), criticals=True),
    "thac0=1d6+14 ac=1d10": Setup(thac0=(1, 6, 14), ac=(1, 10, 0)),
    "thac0=12 weapon=10d6": Setup(thac0=fixed(12), weapon=(10, 6, 0)),
}
CASES = make_cases(with_numpy, with_numba, SETUPS)
