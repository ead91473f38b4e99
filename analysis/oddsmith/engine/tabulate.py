"""Working out a diceless function once for each case, when trials far outnumber the cases."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from oddsmith.dice import Die
from oddsmith.engine.distinct import ranges
from oddsmith.engine.state import mapped, taken
from oddsmith.errors import BadInput
from oddsmith.model.arrays import as_numbers, for_caller
from oddsmith.model.guarded import plain
from oddsmith.model.overflow import magnitude
from oddsmith.model.roll import Array
from oddsmith.model.rule import Counts, Rule

T = TypeVar("T")

_TRIALS_A_CASE = 4
# Past this many, only the cases that some trial is in are worked out.
_FEW_CASES = 512
_MOST_KEPT_CASES = 2**13
_IN_PYTHON = frozenset({int, bool, str, Die})


class Cases(NamedTuple):
    """The arguments of some calls. Those at `places` vary: over all their spans, or as `seen`."""

    fixed: tuple[Any, ...]
    kinds: tuple[type, ...]
    places: tuple[int, ...] = ()
    lows: tuple[int, ...] = ()
    spans: tuple[int, ...] = ()
    seen: tuple[tuple[int, ...], ...] = ()


def cases_of(arguments: Sequence[Any], among: Array | None = None) -> tuple[Cases, Any]:
    """The cases that some arguments make, and each trial's. With `among`, only of those trials."""
    if _IN_PYTHON.issuperset(types := tuple(map(type, arguments))):
        return Cases(tuple(arguments), types), None
    fixed, kinds, places, columns = list[Any](), list[type](), [], []
    for place, given in enumerate(arguments):
        if isinstance(given, np.ndarray) and given.ndim:
            if given.dtype.kind not in "biu":
                raise BadInput("a plain function takes whole numbers and flags. Divide with //.")
            places.append(place)
            columns.append(plain(given))
            fixed.append(None)
            kinds.append(bool if given.dtype.kind == "b" else int)
        else:
            fixed.append(in_python(given))
            kinds.append(type(fixed[-1]))
    key = tuple(fixed), tuple(kinds), tuple(places)
    if not columns:
        return Cases(*key), None
    if among is not None:
        among, *columns = np.broadcast_arrays(among, *columns)
        columns = [np.where(among, column, column[among][0]) for column in columns]
    elif columns[1:]:
        columns = list(np.broadcast_arrays(*columns))
    lows, spans = ranges([column.ravel() for column in columns])
    size = math.prod(spans)
    if size >= 2**31:
        stacked = np.array([column.ravel() for column in columns], np.int64)
        rows, case = np.unique(stacked, axis=1, return_inverse=True)
        return Cases(*key, seen=tuple(map(tuple, rows.T.tolist()))), case.reshape(columns[0].shape)
    case = _case_of_trial(columns, lows, spans)
    if size <= _FEW_CASES and among is None:
        return Cases(*key, tuple(lows), tuple(spans)), case
    if size > _TRIALS_A_CASE * case.size:
        seen, renumbered = np.unique(case, return_inverse=True)
    else:
        is_seen = np.bincount(case.ravel()) > 0
        seen, renumbered = is_seen.nonzero()[0], (is_seen.cumsum() - 1).take(case)
    rows = np.transpose(np.unravel_index(seen, spans)) + lows
    return Cases(*key, seen=tuple(map(tuple, rows.tolist()))), renumbered.reshape(case.shape)


def _case_of_trial(columns: Sequence[Array], lows: list[int], spans: list[int]) -> Array:
    first, *others = (c.view(np.uint8) if c.dtype == bool else c for c in columns)
    if not others:
        return first - lows[0] if lows[0] else first
    # Wrapping on the way does no harm.
    case, offset = first, lows[0]
    for column, low, span in zip(others, lows[1:], spans[1:], strict=True):
        case = case.astype(np.int32, copy=False) * span
        case += column.astype(np.int32, copy=False)
        offset = offset * span + low
    case -= (offset + 2**31) % 2**32 - 2**31
    return case


def listed(cases: Cases) -> Iterator[tuple[Any, ...]]:
    """The arguments of each case."""
    spans = (range(low, low + span) for low, span in zip(cases.lows, cases.spans, strict=True))
    arguments = list(cases.fixed)
    for row in cases.seen or itertools.product(*spans):
        for place, value in zip(cases.places, row, strict=True):
            arguments[place] = cases.kinds[place](value)
        yield tuple(arguments)


def in_python(value: Any) -> Any:
    return value.item() if isinstance(value, (np.generic, np.ndarray)) else value


def for_each(function: Callable[..., Any], *arguments: Any) -> Any:
    """What a plain function with no dice gives in each trial. A tuple gives a tuple.

    An argument is an array of whole numbers or flags with one for each trial, or one value.
    """
    cases, case = cases_of(arguments)
    if case is None:
        return function(*cases.fixed)
    columns = _kept(function, cases, _columns)
    return mapped(for_caller, taken(columns, case.astype(np.intp, copy=False)))


def _kept(function: Callable[..., Any], cases: Cases, work: Callable[[Any, Cases], Any]) -> Any:
    """A rule cannot change, so what its method gave for one batch holds for the next."""
    rule = getattr(function, "__self__", None)
    is_small = not cases.seen and math.prod(cases.spans) <= _MOST_KEPT_CASES
    if not (isinstance(rule, Rule) and is_small and set(cases.kinds) <= {int, bool}):
        return work(function, cases)
    key = id(rule), function.__func__, cases, work.__name__  # type: ignore[attr-defined]
    if key not in rule.book.tables:
        rule.book.tables[key] = work(function, cases), rule
    return rule.book.tables[key][0]


def _columns(function: Callable[..., Any], cases: Cases) -> Any:
    def column(values: Sequence[Any]) -> Array:
        array = as_numbers(values)
        fits = array.dtype.kind == "i" and magnitude(array) < 2**31
        return array.astype(np.int32) if fits else array

    found = [function(*each) for each in listed(cases)]
    if not isinstance(found[0], tuple):
        return column(found)
    return tuple.__new__(type(found[0]), map(column, zip(*found, strict=True)))


def tabulated(function: Callable[..., T], *numbers: Counts) -> T:
    """`function(*numbers)`, for array code with no dice. Where cases are few, it sees each once."""
    arrays = {place: array for place, array in enumerate(numbers) if type(array) is np.ndarray}
    lows, spans = ranges(list(arrays.values()))
    if not arrays or math.prod(spans) * _TRIALS_A_CASE > max(a.size for a in arrays.values()):
        return function(*numbers)

    def on_grid(function: Callable[..., T], _: Cases) -> T:
        grid = np.indices(spans, np.int32).reshape(len(spans), -1) + np.int32(lows)[:, None]  # type: ignore[arg-type,index]
        return function(*(dict(enumerate(numbers)) | dict(zip(arrays, grid, strict=True))).values())

    fixed = tuple(0 if place in arrays else in_python(n) for place, n in enumerate(numbers))
    cases = Cases(fixed, tuple(map(type, fixed)), tuple(arrays), tuple(lows), tuple(spans))
    case = _case_of_trial(list(arrays.values()), lows, spans).astype(np.intp)
    return cast(T, taken(_kept(function, cases, on_grid), case))
