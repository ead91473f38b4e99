"""Working out a diceless function once for each case, when trials far outnumber the cases."""

import math
from collections.abc import Callable
from typing import TypeVar, cast

import numpy as np

from oddsmith.engine.rule import Counts
from oddsmith.engine.state import taken

T = TypeVar("T")

_TRIALS_A_CASE = 4


def tabulated(function: Callable[..., T], *numbers: Counts) -> T:
    """`function(*numbers)`, for a function that treats each trial by itself."""
    varying = [place for place, number in enumerate(numbers) if np.ndim(number)]
    if not varying:
        return function(*numbers)
    lows = [int(numbers[place].min()) for place in varying]
    spans = [int(numbers[place].max()) - low + 1 for place, low in zip(varying, lows, strict=True)]
    if math.prod(spans) * _TRIALS_A_CASE > numbers[varying[0]].size:
        return function(*numbers)
    grid = np.indices(spans, np.int32).reshape(len(spans), -1)
    cases = list(numbers)
    case: Counts = None
    for place, low, span, offsets in zip(varying, lows, spans, grid, strict=True):
        cases[place] = offsets + low
        offset = numbers[place] - low
        case = offset if case is None else case * span + offset
    return cast(T, taken(function(*cases), case.astype(np.intp)))
