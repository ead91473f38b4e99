"""Two movers on straight courses. Only the second's position relative to the first matters."""

from typing import NamedTuple

import numpy as np
from numba import njit

from .common import (
    Dice,
    add,
    figures,
    fixed,
    inline,
    make_cases,
    roll,
    rolls,
    run_blocks,
)

OUTCOMES = ("collided", "closest", "had_shot")
STEP_Q = np.array([1, 1, 0, -1, -1, 0])
STEP_R = np.array([0, -1, -1, 0, 1, 1])
# MOVES[segment, speed] is 1 where a mover steps. No speed takes two steps in a segment.
MOVES = np.diff(np.outer(np.arange(11), np.arange(11)) // 10, axis=0)


class Setup(NamedTuple):
    speed: Dice = (1, 7, 0)
    other_speed: Dice = (1, 7, 0)
    q: Dice = fixed(8)
    r: Dice = fixed(-1)
    heading: Dice = fixed(3)
    reach: int = 3
    rounds: int = 2
    turns: bool = False


@inline
def apart(q, r):
    return (np.abs(q) + np.abs(r) + np.abs(q + r)) >> 1


def play(rng, n, setup):
    # This rule is all arithmetic, which runs several times faster on short integers.
    speed, other, q, r, heading = (np.full(n, rolls(rng, dice, n), np.int16) for dice in setup[:5])
    moves = MOVES.astype(np.int16)
    first = np.stack([speed, np.full_like(speed, -1), np.zeros_like(speed)])
    second = np.stack([other, STEP_Q[heading], STEP_R[heading]], dtype=np.int16)
    # The faster, then the slower: each a row of speeds and two rows for the step.
    leads = speed >= other
    movers = np.stack([np.where(leads, first, second), np.where(leads, second, first)])

    closest = apart(q, r)
    had_shot = closest <= setup.reach
    for _ in range(setup.rounds):
        if setup.turns:
            for pace, step_q, step_r in movers:
                for hexes in range(pace.max(initial=0)):
                    steps = pace > hexes
                    q += steps * step_q
                    r += steps * step_r
                    np.minimum(closest, apart(q, r), out=closest)
                had_shot |= apart(q, r) <= setup.reach
        else:
            for segment in moves:
                for pace, step_q, step_r in movers:
                    steps = segment.take(pace)
                    q += steps * step_q
                    r += steps * step_r
                    distance = apart(q, r)
                    np.minimum(closest, distance, out=closest)
                had_shot |= distance <= setup.reach
        # Nothing changes after a collision, so it is enough to drop those trials once a round.
        going = np.flatnonzero(closest > 0)
        q, r, closest, had_shot = q[going], r[going], closest[going], had_shot[going]
        movers = movers.take(going, axis=2)
    collided = np.ones(n - closest.size, bool)
    return collided, closest.astype(np.int64), np.concatenate([collided, had_shot])


@inline
def sail(q, r, movers, setup):
    closest = distance = apart(q, r)
    had_shot = distance <= setup.reach
    for _ in range(setup.rounds):
        if setup.turns:
            for pace, step_q, step_r in movers:
                for _ in range(pace):
                    q, r = q + step_q, r + step_r
                    distance = apart(q, r)
                    closest = min(closest, distance)
                had_shot |= distance <= setup.reach
        else:
            for segment in range(10):
                for pace, step_q, step_r in movers:
                    steps = MOVES[segment, pace]
                    q, r = q + steps * step_q, r + steps * step_r
                    distance = apart(q, r)
                    closest = min(closest, distance)
                had_shot |= distance <= setup.reach
        if closest == 0:
            return 0, True
    return closest, had_shot


@njit(cache=True)
def loop(trials, seed, setup):
    np.random.seed(seed)
    collisions = distances = shots = (0, 0)
    for _ in range(trials):
        speed, other, heading = roll(setup.speed), roll(setup.other_speed), roll(setup.heading)
        first, second = (speed, -1, 0), (other, STEP_Q[heading], STEP_R[heading])
        movers = (first, second) if speed >= other else (second, first)
        closest, had_shot = sail(roll(setup.q), roll(setup.r), movers, setup)
        collisions = add(collisions, closest == 0)
        distances = add(distances, closest)
        shots = add(shots, had_shot)
    return collisions, distances, shots


def with_numpy(trials, seed, setup):
    return run_blocks(play, OUTCOMES, trials, seed, setup)


def with_numba(trials, seed, setup):
    return figures(OUTCOMES, loop(trials, seed, setup), trials)


CROSSING = Setup(q=fixed(6), r=fixed(-3), heading=fixed(4), reach=1)
SETUPS = {
    "speed=1d7 other_speed=1d7 q=6 r=-3 heading=4 reach=1": CROSSING,
    "speed=1d7 other_speed=1d7 q=6 r=-3 heading=4 reach=1 mode=turns": CROSSING._replace(
        turns=True
    ),
    "speed=1d7 other_speed=1d7 q=2d6 r=1d7-4 heading=1d6-1": Setup(
        q=(2, 6, 0), r=(1, 7, -4), heading=(1, 6, -1)
    ),
    "speed=1d7 other_speed=1d7 q=4d10+40 r=1d9-5 rounds=10": Setup(
        q=(4, 10, 40), r=(1, 9, -5), rounds=10
    ),
}
CASES = make_cases(with_numpy, with_numba, SETUPS)
