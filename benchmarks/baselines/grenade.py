"""A flask thrown at a lone foe: where it lands, whether it bursts, and whom it wets."""

from typing import NamedTuple

import numpy as np
from numba import njit

from .common import (
    DEXTERITY_TO_HIT,
    Dice,
    add,
    constants,
    die,
    figures,
    fixed,
    make_cases,
    needed,
    pick,
    roll,
    rolls,
    run_blocks,
)

OUTCOMES = (
    "on_target",
    "near_miss",
    "bad_miss",
    "fumble",
    "burst",
    "target_damage",
    "thrower_damage",
)
DRY, SPLASHED, SOAKED = range(3)

NEIGHBOURS = [(1, 0), (1, -1), (0, -1), (-1, 0), (-1, 1), (0, 1)]
BEHIND = [(1, 0), (1, -1), (0, 1)]
SECOND_RING = [
    (q, r) for q in range(-2, 3) for r in range(-2, 3) if abs(q) + abs(r) + abs(q + r) == 4
]
# Landings are numbered: the target's hex, the 6 around it, the 12 around those, the thrower's.
NEAR, FAR, FUMBLED = 1, 7, 19


class Setup(NamedTuple):
    thac0: Dice
    dexterity: Dice
    range_modifier: int
    vessel_save: int  # 21 if it always bursts
    full: Dice
    splash: Dice
    target: np.ndarray  # how wet each landing leaves the target
    thrower: np.ndarray


def throw(
    *,
    thac0=(0, 0, 20),
    dexterity=(0, 0, 12),
    distance=2,
    pattern=BEHIND,
    vessel_save=18,
    splash=(1, 4, 0),
):
    landings = [(0, 0), *NEIGHBOURS, *SECOND_RING, (-distance, 0)]

    def wetness(q, r):
        offsets = [(q - at_q, r - at_r) for at_q, at_r in landings]
        return np.array(
            [SOAKED if o == (0, 0) else SPLASHED if o in pattern else DRY for o in offsets]
        )

    range_modifier = (0, -2, -5)[(distance - 1) // 2]
    return Setup(
        thac0,
        dexterity,
        range_modifier,
        vessel_save,
        (2, 4, 0),
        splash,
        wetness(0, 0),
        wetness(-distance, 0),
    )


def play(rng, n, setup):
    dexterity = rolls(rng, setup.dexterity, n)
    modifier = setup.range_modifier + DEXTERITY_TO_HIT[dexterity]
    face = rng.integers(1, 21, n)
    on_target = face >= needed(rolls(rng, setup.thac0, n), 10, modifier)
    fumble = face == 1
    missed = np.flatnonzero(~(on_target | fumble))
    near = rng.integers(1, 21, missed.size) <= pick(dexterity, missed)
    scatter = rng.integers(0, 12, missed.size)
    landing = fumble * FUMBLED
    landing[missed] = np.where(near, NEAR + scatter // 2, FAR + scatter)

    burst = True
    if setup.vessel_save <= 20:
        burst = rng.integers(1, 21, n) < setup.vessel_save
    # Only the throws that wet someone add to the sums of damage.
    wets = (setup.target != DRY) | (setup.thrower != DRY)
    landing = landing[np.flatnonzero(burst & wets[landing])]
    full, splash = rolls(rng, setup.full, landing.size), rolls(rng, setup.splash, landing.size)
    target, thrower = (
        (wetness == SOAKED)[landing] * full + (wetness == SPLASHED)[landing] * splash
        for wetness in (setup.target, setup.thrower)
    )
    return on_target, near, ~near, fumble, burst, target, thrower


@njit(cache=True)
def loop(trials, seed, setup):
    np.random.seed(seed)
    on_target = near = bad = fumbles = bursts = to_target = to_thrower = (0, 0)
    for _ in range(trials):
        dexterity = roll(setup.dexterity)
        need = needed(roll(setup.thac0), 10, setup.range_modifier + DEXTERITY_TO_HIT[dexterity])
        face = die(20)
        if face >= need:
            on_target, landing = add(on_target, 1), 0
        elif face == 1:
            fumbles, landing = add(fumbles, 1), FUMBLED
        elif die(20) <= dexterity:
            near, landing = add(near, 1), NEAR + die(6) - 1
        else:
            bad, landing = add(bad, 1), FAR + die(12) - 1
        if setup.vessel_save > 20 or die(20) < setup.vessel_save:
            bursts = add(bursts, 1)
            target, thrower = setup.target[landing], setup.thrower[landing]
            full = roll(setup.full) if target == SOAKED or thrower == SOAKED else 0
            splash = roll(setup.splash) if target == SPLASHED or thrower == SPLASHED else 0
            to_target = add(to_target, full * (target == SOAKED) + splash * (target == SPLASHED))
            to_thrower = add(
                to_thrower, full * (thrower == SOAKED) + splash * (thrower == SPLASHED)
            )
    return on_target, near, bad, fumbles, bursts, to_target, to_thrower


def complete(result):
    return result | constants(friend_damage=0) | {"foe_damage": result["target_damage"]}


def with_numpy(trials, seed, setup):
    return complete(run_blocks(play, OUTCOMES, trials, seed, setup))


def with_numba(trials, seed, setup):
    return complete(figures(OUTCOMES, loop(trials, seed, setup), trials))


SETUPS = {
    "": throw(),
    "kind=acid delivery=flung distance=1": throw(distance=1, vessel_save=21, splash=(1, 3, 0)),
    "distance=5 dexterity=17 pattern=radial": throw(
        distance=5, dexterity=fixed(17), pattern=NEIGHBOURS
    ),
    "thac0=1d6+14 dexterity=3d6 distance=3": throw(
        thac0=(1, 6, 14), dexterity=(3, 6, 0), distance=3
    ),
}
CASES = make_cases(with_numpy, with_numba, SETUPS)
