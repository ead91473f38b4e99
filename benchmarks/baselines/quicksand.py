"""Wading out of quicksand while sinking a foot a round."""

from typing import NamedTuple

import numpy as np
from numba import njit

from .common import (
    Dice,
    add,
    figures,
    fixed,
    make_cases,
    pick,
    roll,
    rolls,
    run_blocks,
)
from .immersion import (
    CHEST,
    GREATEST_LOAD,
    HIPS,
    KNEES,
    NECK,
    QUICKSAND,
    TORSO,
    action_points,
    weight_kept,
)

OUTCOMES = ("escaped", "rounds")

# Depths, by the per cent of height covered.
EYES = 94
BEGINS = {0: 0, 15: KNEES, 33: HIPS, 53: TORSO, 65: CHEST, 80: NECK}
KEPT = np.array(
    [
        weight_kept(BEGINS[max(b for b in BEGINS if b <= covered)], QUICKSAND)
        for covered in range(EYES + 1)
    ]
)


class Setup(NamedTuple):
    edge: Dice = fixed(4)
    height: Dice = fixed(69)
    weight: Dice = fixed(175)
    strength: Dice = fixed(10)
    load: Dice = fixed(30)
    shed: int = 0


def shed_loads(load, capacity, allowance, shed):
    """Lighten `load` in place, and return the action points left to wade with."""
    points = allowance.copy()
    who = np.flatnonzero(allowance > 0)
    allowance, drops = allowance[who], 0
    while who.size:
        lighter = np.maximum(load[who] - shed, 0)
        raised = action_points(lighter, pick(capacity, who))
        gains = np.flatnonzero(raised > allowance)
        who, allowance, drops = who[gains], raised[gains], drops + 1
        load[who] = lighter[gains]
        points[who] = allowance - drops
    return points


def play(rng, n, setup):
    edge = np.broadcast_to(rolls(rng, setup.edge, n), n)
    height = rolls(rng, setup.height, n)
    build = GREATEST_LOAD[rolls(rng, setup.strength, n)] * rolls(rng, setup.weight, n)
    load = rolls(rng, setup.load, n)
    if setup.shed:
        load = np.full(n, load)
    # Trials are interchangeable, so those still wading are kept at the front.
    escaped, rounds = [], np.zeros(n, np.int64)
    sunk = 0
    while edge.size:
        sunk += 12
        rounds[: edge.size] += 1
        covered = np.minimum(100 * sunk // height, EYES)
        capacity = build * KEPT[covered]
        points = action_points(load, capacity) * (covered < EYES)
        if setup.shed:
            points = shed_loads(load, capacity, points, setup.shed)
        edge = edge - points
        escaped.append(edge <= 0)
        going = np.flatnonzero((edge > 0) & (points > 0))
        edge, height, build, load = (pick(each, going) for each in (edge, height, build, load))
    return np.concatenate(escaped), rounds


@njit(cache=True)
def loop(trials, seed, setup):
    np.random.seed(seed)
    escapes = lengths = (0, 0)
    for _ in range(trials):
        edge, height, load = roll(setup.edge), roll(setup.height), roll(setup.load)
        build = GREATEST_LOAD[roll(setup.strength)] * roll(setup.weight)
        rounds = 0
        while edge > 0:
            rounds += 1
            covered = 100 * 12 * rounds // height
            if covered >= EYES:
                break
            capacity = build * KEPT[covered]
            allowance = action_points(load, capacity)
            if allowance == 0:
                break
            drops = 0
            while setup.shed:
                lighter = max(load - setup.shed, 0)
                raised = action_points(lighter, capacity)
                if raised <= allowance:
                    break
                load, allowance, drops = lighter, raised, drops + 1
            edge -= allowance - drops
        escapes = add(escapes, edge <= 0)
        lengths = add(lengths, rounds)
    return escapes, lengths


def with_numpy(trials, seed, setup):
    return run_blocks(play, OUTCOMES, trials, seed, setup)


def with_numba(trials, seed, setup):
    return figures(OUTCOMES, loop(trials, seed, setup), trials)


SETUPS = {
    "edge=2d8 strength=3d6": Setup(edge=(2, 8, 0), strength=(3, 6, 0)),
    "edge=2d6 load=6d20 shed=20": Setup(edge=(2, 6, 0), load=(6, 20, 0), shed=20),
    "edge=2d8 height=2d10+58 weight=4d20+130 strength=3d6 load=5d10": Setup(
        edge=(2, 8, 0), height=(2, 10, 58), weight=(4, 20, 130), strength=(3, 6, 0), load=(5, 10, 0)
    ),
    "edge=4d10 height=2d12+96 weight=400 strength=18": Setup(
        edge=(4, 10, 0), height=(2, 12, 96), weight=fixed(400), strength=fixed(18)
    ),
}
CASES = make_cases(with_numpy, with_numba, SETUPS)
