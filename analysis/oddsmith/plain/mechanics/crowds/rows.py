"""Rows of odds that are worked out as they are first needed, and found by two numbers."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from oddsmith.engine.branches import Branches, Growing
from oddsmith.model.roll import Array

T = TypeVar("T")
_MOST_SLOTS = 2**23

# For some pairs of numbers: how many entries each has, and the odds and columns of those.
WorkOut = Callable[[Array, Array], tuple[Any, Any, Any]]


class LookedFurther(Exception):
    """A function has read more than a table is keyed on, so that table has been begun again."""


class Numbered(list[T]):
    """Things in the order in which they first came up."""

    def __init__(self, *first: T) -> None:
        super().__init__(first)
        self._numbers = {thing: number for number, thing in enumerate(first)}

    def number(self, thing: T) -> int:
        if (number := self._numbers.setdefault(thing, len(self))) == len(self):
            self.append(thing)
        return number


class Index:
    """A number above 0 for some pairs of numbers: in a grid while that is small, or else sorted."""

    def __init__(self) -> None:
        self._grid: Array | None = np.zeros((1, 1), np.int32)
        self._keys, self._numbers = np.array([2**62]), np.zeros(1, np.int32)

    def of(self, first: Array, second: Array) -> Array:
        """0 for a pair that has none."""
        if self._grid is not None and len(first):
            self._cover(int(first.max()) + 1, int(second.max()) + 1)
        if self._grid is not None:
            slots = first.astype(np.int32)
            slots *= self._grid.shape[1]
            slots += second.astype(np.int32, copy=False)
            return self._grid.take(slots, mode="wrap")
        keys = _joined(first, second)
        places = self._keys.searchsorted(keys)
        return self._numbers.take(places) * (self._keys.take(places) == keys)

    def filled(self, first: Array, second: Array, number: Callable[[int, int], int]) -> Array:
        """As `of`, where a pair that has none is first given its `number`."""
        found = self.of(first, second)
        if not found.all():
            pairs = distinct_pairs(first[found == 0], second[found == 0])
            self.put(*pairs, np.array(list(map(number, pairs[0].tolist(), pairs[1].tolist()))))
            return self.of(first, second)
        return found

    def put(self, first: Array, second: Array, numbers: Array) -> None:
        """For new pairs, in order, which have been asked for."""
        if self._grid is not None:
            self._grid[first, second] = numbers
            return
        keys = _joined(first, second)
        places = self._keys.searchsorted(keys)
        self._keys = np.insert(self._keys, places, keys)
        self._numbers = np.insert(self._numbers, places, numbers)

    def _cover(self, height: int, width: int) -> None:
        old = self._grid
        assert old is not None
        if height <= old.shape[0] and width <= old.shape[1]:
            return
        height, width = max(old.shape[0], height * 5 // 4), max(old.shape[1], width * 5 // 4)
        if height * width > _MOST_SLOTS:
            self._grid, (first, second) = None, old.nonzero()
            self.put(first, second, old[first, second])
        else:
            self._grid = np.zeros((height, width), np.int32)
            self._grid[: old.shape[0], : old.shape[1]] = old


def _joined(first: Array, second: Array) -> Array:
    return first.astype(np.int64) << 32 | second


def distinct_pairs(first: Array, second: Array) -> tuple[Array, Array]:
    width = int(second.max()) + 1
    keys = np.multiply(first, width, dtype=np.int64, casting="unsafe") + second
    is_narrow = keys.max() < 8 * len(keys) + 2**12
    return np.divmod(np.bincount(keys).nonzero()[0] if is_narrow else np.unique(keys), width)


class Rows(Branches):
    """Each entry has some whole numbers, a row of `columns` for each. Row 0 is never used."""

    def __init__(self, columns: int) -> None:
        super().__init__()
        self.index, self._columns = Index(), Growing(np.int32, columns)
        self.add([1], [1.0])
        self._columns.add(np.zeros((columns, 1)))
        self._keys = Growing(np.intp, 2)
        self._keys.add([[0], [0]])

    @property
    def keys(self) -> Array:
        return self._keys.all

    @property
    def edges(self) -> Array:
        return self._edges.all

    @property
    def columns(self) -> Array:
        return self._columns.all

    def at(self, entries: Array) -> Array:
        """The `columns` of some entries."""
        return self._columns.take(entries)

    def of(self, first: Array, second: Array, work_out: WorkOut) -> Array:
        rows = self.index.of(first, second)
        if not rows.all():
            new = (rows == 0).nonzero()[0]
            first, second = first.take(new), second.take(new)
            pairs = distinct_pairs(first, second)
            self.put(*pairs, *work_out(*pairs))
            rows[new] = self.index.of(first, second)
        return rows

    def put(self, first: Array, second: Array, sizes: Any, odds: Any, columns: Any) -> None:
        self.index.put(first, second, np.arange(len(sizes)) + len(self.sizes))
        self.add(sizes, odds)
        self._columns.add(columns)
        self._keys.add([first, second])

    def drawn_with_rest(self, rows: Array, luck: Array) -> tuple[Array, Array]:
        """As `drawn`, and how far into its entry each luck lies, which is luck for another draw."""
        if self.sizes.take(rows).max() == 1:
            return self.first.take(rows), luck
        entries = self.drawn(rows, luck)
        odds = self.odds.take(entries)
        return entries, (luck - self.edges.take(entries).clip(0, 1) + odds) / odds
