"""The quickest table of a meeting: from two codes and some luck, straight to the result."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from oddsmith.engine.branches import LUCK_CELLS
from oddsmith.model.roll import Array
from oddsmith.plain.mechanics.crowds.crowd import Crowd
from oddsmith.plain.mechanics.crowds.rows import Rows

# For all the kinds of a crowd together.
_MOST_GRID_CELLS = 2**23
_AT_ONCE = 2**16
# Odds that end this near the edge of a cell, end on it.
_ROUNDING = 1e-13


class Cells:
    """For each pair and cell of luck, both flips in one word, inverted so that 0 is "search".

    While the codes are few, a pair's place is worked out from them. After that it is looked up.
    """

    def __init__(self, pairs: Rows, shift: int, crowds: Sequence[Crowd[Any]]) -> None:
        self._pairs = pairs
        self._half = np.min_scalar_type(max(crowd.span for crowd in crowds) - 1)
        most = 256**self._half.itemsize
        self._spans = [min(c.span + (c.span >> c.bits + 1 << c.bits), most) for c in crowds]
        self._word = np.dtype(f"u{2 * self._half.itemsize}")
        slots = (self._spans[0] >> shift) * self._spans[1]
        self._is_grid = slots * LUCK_CELLS * len(set(crowds[0].kinds)) <= _MOST_GRID_CELLS
        if not self._is_grid:
            self._spans, slots = [most, most], 1
        self._words, self._rows = np.zeros((slots, LUCK_CELLS), self._word), 1

    def fits(self, crowds: Sequence[Crowd[Any]]) -> bool:
        return crowds[0].span <= self._spans[0] and crowds[1].span <= self._spans[1]

    @property
    def has_caught_up(self) -> bool:
        return self._rows == len(self._pairs.sizes)

    def _catch_up(self) -> None:
        pairs = self._pairs
        rows, self._rows = np.arange(self._rows, len(pairs.sizes)), len(pairs.sizes)
        first = pairs.first.take(rows)
        ends = pairs.edges[first[0] :].clip(0, 1) * LUCK_CELLS
        whole = np.floor(ends + _ROUNDING * LUCK_CELLS).astype(np.intp)
        begun = np.ceil(ends - _ROUNDING * LUCK_CELLS).astype(np.intp)
        starts = np.append(0, begun[:-1])
        starts[first - first[0]] = 0
        whole = np.maximum(whole, starts)
        own, other, *notes = pairs.columns[:, first[0] :]
        flips = own.astype(self._word) | other.astype(self._word) << 8 * self._half.itemsize
        # Each entry has its whole cells, then any that it shares with the next.
        words = np.column_stack((~flips * ((notes[0] | notes[1]) == 0), 0 * flips)).ravel()
        filled = words.repeat(np.column_stack((whole - starts, begun - whole)).ravel())
        if self._is_grid:
            rows = pairs.keys[0, rows] * self._spans[1] + pairs.keys[1, rows]
        elif self._rows > len(old := self._words):
            self._words = np.zeros((2 * self._rows, LUCK_CELLS), self._word)
            self._words[: rows[0]] = old[: rows[0]]
        self._words[rows] = filled.reshape(len(rows), LUCK_CELLS)

    def drawn(self, keys: Array, b: Array, cells: Array) -> tuple[tuple[Array, Array], Array]:
        """The flips, and the trials in which they are not known. The `keys` are used up."""
        if not self.has_caught_up:
            self._catch_up()
        words = np.empty(len(keys), self._word)
        for start in range(0, len(keys), _AT_ONCE):
            part = slice(start, start + _AT_ONCE)
            if self._is_grid:
                pair = keys[part].astype(np.uint16, copy=False)
                pair *= self._spans[1]
                pair += b[part].astype(np.uint16, copy=False)
            else:
                pair = self._pairs.index.of(keys[part], b[part])
            slots = pair.astype(np.int32, copy=False)
            slots *= LUCK_CELLS
            slots += cells[part].astype(np.int32)
            self._words.take(slots, None, words[part], "wrap")
        unknown = np.zeros(0, np.intp) if words.min() else (words == 0).nonzero()[0]
        np.invert(words, out=words)
        first = words.astype(self._half)
        words >>= 8 * self._half.itemsize
        return (first, words.astype(self._half)), unknown
