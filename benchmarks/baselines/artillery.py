"""A siege engine shooting once a cycle."""

from typing import NamedTuple

import numpy as np
from numba import njit

from .common import (
    BLOCK,
    Dice,
    add,
    constants,
    die,
    figures,
    fixed,
    make_cases,
    needed,
    roll,
    rolls,
    run_blocks,
    sum_rolls,
    sum_runs,
)

OUTCOMES = ("hits", "damage", "kills", "structure_damage", "shrapnel_damage")
SHRAPNEL = (1, 4, 0)


class Setup(NamedTuple):
    missile: Dice = (3, 6, 0)
    to_structure: Dice = fixed(0)
    cycle: int = 4
    crew: int = 3
    tons: int = 8
    range_modifier: int = 0
    thac0: Dice = fixed(20)
    ac: Dice = fixed(10)
    hit_points: Dice = fixed(4)
    bystanders: int = 0  # those exposed to shrapnel
    rounds: int = 60


def play(rng, n, setup):
    shots = setup.rounds // setup.cycle
    thac0, ac = rolls(rng, setup.thac0, n), rolls(rng, setup.ac, n)
    hits = rng.binomial(shots, (21 - needed(thac0, ac, setup.range_modifier)) / 20, n)
    blows = rolls(rng, setup.missile, hits.sum())
    hit_points = rolls(rng, setup.hit_points, n)
    if np.ndim(hit_points):
        hit_points = hit_points.repeat(hits)
    damage, kills = sum_runs(blows, hits), sum_runs(blows >= hit_points, hits)
    shrapnel = 0
    if setup.bystanders:
        struck = rng.binomial((shots - hits) * setup.bystanders, (21 - needed(thac0, ac, 0)) / 20)
        shrapnel = sum_rolls(rng, SHRAPNEL, struck)
    return hits, damage, kills, sum_rolls(rng, setup.to_structure, hits), shrapnel


@njit(cache=True)
def loop(trials, seed, setup):
    np.random.seed(seed)
    all_hits = damages = all_kills = to_structures = to_bystanders = (0, 0)
    shots = setup.rounds // setup.cycle
    for _ in range(trials):
        thac0, ac, hit_points = roll(setup.thac0), roll(setup.ac), roll(setup.hit_points)
        need, shrapnel_need = needed(thac0, ac, setup.range_modifier), needed(thac0, ac, 0)
        hits = damage = kills = to_structure = struck = shrapnel = 0
        for _ in range(shots):
            hits += die(20) >= need
        for _ in range(hits):
            blow = roll(setup.missile)
            damage += blow
            kills += blow >= hit_points
            to_structure += roll(setup.to_structure)
        for _ in range((shots - hits) * setup.bystanders):
            struck += die(20) >= shrapnel_need
        for _ in range(struck):
            shrapnel += roll(SHRAPNEL)
        all_hits = add(all_hits, hits)
        damages = add(damages, damage)
        all_kills = add(all_kills, kills)
        to_structures = add(to_structures, to_structure)
        to_bystanders = add(to_bystanders, shrapnel)
    return all_hits, damages, all_kills, to_structures, to_bystanders


def complete(result, setup):
    mean, sd = result["damage"]
    for unit, size in (("round", 1), ("crew", setup.crew), ("ton", setup.tons)):
        result[f"damage_per_{unit}"] = (mean / setup.rounds / size, sd / setup.rounds / size)
    return result | constants(shots=setup.rounds // setup.cycle)


def with_numpy(trials, seed, setup):
    # A block holds an element for every hit, so it takes fewer trials.
    block = BLOCK // (setup.rounds // setup.cycle)
    return complete(run_blocks(play, OUTCOMES, trials, seed, setup, block), setup)


def with_numba(trials, seed, setup):
    return complete(figures(OUTCOMES, loop(trials, seed, setup), trials), setup)


HEAVY_BALLISTA = Setup(missile=(3, 8, 0), to_structure=(1, 4, 2), cycle=5, crew=4, tons=15)
MANGONEL = Setup(missile=(3, 10, 0), to_structure=(1, 2, 0), cycle=5, crew=8, tons=20)
SETUPS = {
    "": Setup(),
    "engine=heavy_ballista artillery.firing=while_loading surface=hard bystanders=2 ac=5": (
        HEAVY_BALLISTA._replace(cycle=4, bystanders=2, ac=fixed(5))
    ),
    "thac0=1d6+14 ac=1d10 hit_points=2d8": Setup(
        thac0=(1, 6, 14), ac=(1, 10, 0), hit_points=(2, 8, 0)
    ),
    "engine=mangonel distance=31 rounds=300": MANGONEL._replace(range_modifier=-5, rounds=300),
}
CASES = make_cases(with_numpy, with_numba, SETUPS)
