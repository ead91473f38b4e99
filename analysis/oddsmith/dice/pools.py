"""Exact odds of pools of dice: totals, kept dice, explosions and rerolls."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from oddsmith.dice import limits
from oddsmith.dice.die import Die, bracketed, weighted
from oddsmith.errors import BadInput

_NEGLIGIBLE = 2.0**-56


def check_pool(die: Die, count: int) -> None:
    if count < 0:
        raise BadInput(f"cannot roll {count} dice. Use max(0, …) on the count.")
    limits.within(count, limits.MAX_DICE, "dice in a pool")
    limits.within(count * (len(die) - 1), limits.MAX_FACES, "different results")


@lru_cache(maxsize=1024)
def total(die: Die, count: int) -> Die:
    """The sum of `count` dice, by doubling. Direct convolution keeps the rarest faces."""
    check_pool(die, count)
    if count == 0:
        return Die(0)
    if count == 1:
        return weighted(die.faces, die.odds, die.text)
    half = total(die, count // 2)
    whole = half + half + die if count % 2 else half + half
    return whole.named(f"{count} of {bracketed(die)}")


def random_total(die: Die, count: Die) -> Die:
    check_pool(die, count.low)
    check_pool(die, count.high)
    width = min(die.high - die.low + 1, 16 * len(die))
    limits.within((len(count) - 1) * count.high * width, limits.MAX_PAIRS, "results to combine")
    totals = [total(die, count.low)]
    for gap in np.diff(count.faces).tolist():
        totals.append((totals[-1] + total(die, gap)).named(""))
    return mixture(totals, count.odds).named(f"{bracketed(count)} of {bracketed(die)}")


def mixture(dice: Sequence[Die], odds: NDArray[np.float64]) -> Die:
    """One of the dice, chosen with the given odds, then rolled."""
    faces = np.concatenate([die.faces for die in dice])
    weights = np.concatenate([die.odds * share for die, share in zip(dice, odds, strict=True)])
    return weighted(faces, weights, "")


def rerolled(die: Die, again: NDArray[np.bool_], *, once: bool) -> Die:
    """`again` marks the faces that are rolled again."""
    if again.all() and not once:
        raise BadInput("every face is rerolled, so the die never stops. Reroll fewer faces.")
    second_roll = die.odds * die.odds[again].sum() if once else 0
    return weighted(die.faces, die.odds * ~again + second_roll, die.text)


def exploded(die: Die, top: int, scores: NDArray[np.int64]) -> Die:
    """The summed scores of a die and of the extra dice that its `top` face earns."""
    if die.high != top:
        return weighted(scores, die.odds, die.text)
    if len(die) == 1:
        raise BadInput("the die always explodes, so it never stops. Give it another face.")
    depth = math.ceil(math.log(_NEGLIGIBLE) / math.log(die.odds[-1])) + 1
    limits.within(depth * len(die), limits.MAX_PAIRS, "results of an exploding die")
    extra = np.arange(depth)[:, None]
    return weighted(extra * scores[-1] + scores[:-1], die.odds[-1] ** extra * die.odds[:-1], "")


def keeping_steps(die: Die, count: int, kept: range, scores: NDArray[np.int64]) -> int:
    """About how long `kept_total` takes."""
    reach = min(kept.stop, count - kept.start)
    span = len(kept) * int(np.ptp(scores))
    return len(die) * (reach * (reach + 3) // 2 * (1200 + span // 2) + count * 2000)


def kept_total(die: Die, count: int, kept: range, scores: NDArray[np.int64]) -> Die:
    """The summed scores of the dice at the `kept` places, in a pool sorted lowest first.

    Faces are dealt out in order. `sums[placed]` holds the odds of each score so far, given
    that this many dice have their place; the rest show later faces.
    """
    if not kept:
        return Die(0)
    odds = die.odds
    if count - kept.start < kept.stop:  # start from the nearer end: the far one needs no work
        odds, scores, kept = odds[::-1], scores[::-1], range(count - kept.stop, count - kept.start)
    least = int(scores.min())
    span = len(kept) * (int(scores.max()) - least) + 1
    limits.within(span, limits.MAX_FACES, "different results")
    sums = np.zeros((kept.stop + 1, span))
    sums[0, 0] = 1
    remaining = np.append(odds[::-1].cumsum()[::-1], 0)
    for face, score in enumerate((scores - least).tolist()):
        chance = np.array([remaining[face + 1], odds[face]]) / remaining[face]
        binomials = [np.ones(1)]
        for _ in range(count):
            binomials.append(np.convolve(binomials[-1], chance))
        for placed in reversed(range(kept.stop)):
            before, showing = sums[placed].copy(), binomials[count - placed]
            sums[placed] *= showing[0]
            for end in range(placed + 1, kept.stop + 1):
                share = showing[end - placed] if end < kept.stop else showing[end - placed :].sum()
                shift = score * max(0, end - max(placed, kept.start))
                sums[end, shift:] += share * before[: span - shift]
    return weighted(np.arange(span) + least * len(kept), sums[-1], "")
