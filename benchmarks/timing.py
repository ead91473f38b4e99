"""Timing on a noisy machine: contenders take turns, and each keeps its best time."""

import time
from collections.abc import Callable, Mapping


def best_times(
    contenders: Mapping[str, Callable[[int], object]],
    turns: int = 3,
    clock: Callable[[], float] = time.process_time,
) -> dict[str, float]:
    """Seconds for each contender, which is called with a new seed each time."""
    best = dict.fromkeys(contenders, float("inf"))
    for turn in range(turns):
        for name, contender in contenders.items():
            if turn and best[name] > 2:  # long enough for the noise to even out
                continue
            # A call of a millisecond needs several tries before one goes undisturbed.
            for repeat in range(5):
                began = clock()
                contender(turn * 5 + repeat)
                took = clock() - began
                best[name] = min(best[name], took)
                if took > 0.02:
                    break
    return best
