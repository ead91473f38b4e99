"""The Numba loops again, on a hand-inlined SFC64: no baseline, but the practical limit."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from . import attack, fire, footing
from .common import Figures, inline

u64 = np.uint64


@intrinsic
def four_words(typing_context):
    """Room on the caller's stack. Unlike an array's, LLVM can keep these words in registers."""

    def generate(context, builder, signature, arguments):
        return cgutils.alloca_once(builder, context.get_value_type(types.uint64), size=4)

    return types.CPointer(types.uint64)(), generate


@inline
def next_word(state):
    a, b, c, counter = state[0], state[1], state[2], state[3]
    word = a + b + counter
    state[0] = b ^ (b >> u64(11))
    state[1] = c + (c << u64(3))
    state[2] = ((c << u64(24)) | (c >> u64(40))) + word
    state[3] = counter + u64(1)
    return word


# Inlined by Numba itself, so that the state lives in the frame of the rule's loop.
@njit(inline="always")
def start(seed):
    state = four_words()
    state[0] = state[1] = state[2] = u64(seed)
    state[3] = u64(1)
    for _ in range(12):
        next_word(state)
    return state


@inline
def die(state, sides):
    # Multiply-shift without rejection: a face's chance is off by less than 2^-32.
    return np.int64(((next_word(state) >> u64(32)) * u64(sides)) >> u64(32)) + 1


@inline
def roll(state, dice):
    count, sides, total = dice
    for _ in range(count):
        total += die(state, sides)
    return total


def rebuild(rule):
    # Not cached: `start` has no stable key, so every process would add a cache entry.
    loop = njit(rule.make_loop(start, die, roll))
    return {
        situation: partial(rule.with_numba, setup=setup, loop=loop)
        for situation, setup in rule.SETUPS.items()
    }


INLINED: dict[tuple[str, str], Callable[[int, int], Figures]] = {
    (name, situation): run
    for name, rule in (("attack", attack), ("fire", fire), ("footing", footing))
    for situation, run in rebuild(rule).items()
}
