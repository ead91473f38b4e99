"""The tables of one mechanic between two crowds, and drawing from them.

Each is a shortcut through the one before it, and a trial's result depends only on its luck. So no
figure depends on which tables happen to be filled.

1. Plans, and then the effects of their deeds. These grow only with the fields that are read.
2. Pairs: by two codes, the bits of each that flip. The first code stands for its whole group,
   unless its gauge has been seen to matter.
3. Cells: by two codes and the luck, the same with no search. They serve while pairs are few.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from oddsmith.engine.branches import LUCK_CELLS
from oddsmith.model.roll import Array, Finer
from oddsmith.plain.mechanics.crowds.cells import Cells
from oddsmith.plain.mechanics.crowds.changes import Leaving
from oddsmith.plain.mechanics.crowds.crowd import Crowd
from oddsmith.plain.mechanics.crowds.plans import Plans
from oddsmith.plain.mechanics.crowds.record import ANY
from oddsmith.plain.mechanics.crowds.rows import Rows, distinct_pairs
from oddsmith.plain.mechanics.crowds.scene import Step

# In the cells of all the tables of a crowd together.
_MOST_PAIRS = 2**13
_MOST_ENTRIES = 2**21
_WORTH_A_SECOND_LOOK = 2**10  # in trials
# What a row costs in Python, and an entry in NumPy, in the enumerator's seconds.
_SECONDS_A_ROW, _SECONDS_AN_ENTRY = 1e-5, 2e-8


class Flips(NamedTuple):
    """The bits of each code that flip; and for some trials, the note of each crowd."""

    first: Array
    second: Array
    notes: list[tuple[Array, Array]]


class Tables:
    def __init__(self, first: Crowd[Any], second: Crowd[Any], step: Step, leaving: Leaving) -> None:
        self.crowds, self._shift, self._are_too_many = (first, second), first.bits, False
        self.plans = Plans(self.crowds, step, leaving)
        self._begin_pairs()

    def _begin_pairs(self) -> None:
        self.pairs = Rows(4)
        self._cells: Cells | None = None

    def _keys(self, a: Array) -> Array:
        """A first code's group; or that and whether it is in play; or the whole code."""
        if (bits := self.crowds[0].bits) > self._shift > 0:
            return (a >> self._shift) | ((a & (2**bits - 1)) != 0)
        return a >> self._shift

    def rows(self, a: Array, b: Array, spend: Callable[[float], None] | None = None) -> Array:
        """The rows of `pairs`, all of which are worked out if need be."""
        if len(self.pairs.odds) > _MOST_ENTRIES:
            self._begin_pairs()
        while not (rows := self.pairs.index.of(self._keys(a), b)).all():
            self._add_pairs(*distinct_pairs(self._keys(a[rows == 0]), b[rows == 0]), spend)
        return rows

    def _add_pairs(self, keys: Array, b: Array, spend: Callable[[float], None] | None) -> None:
        first = self.crowds[0]
        a = keys << self._shift | ((keys > 0) & (self._shift == first.bits))
        count = spend and (lambda rows: spend(rows * _SECONDS_A_ROW))
        rows = self.plans.rows(a, b, count)
        pair, plans = self.plans.table.every(rows)
        if spend:
            spend(len(plans) * _SECONDS_AN_ENTRY)
        deeds, odds = self.plans.table.at(plans), self.plans.table.odds.take(plans)
        theirs = self.crowds[1].effects.every(deeds[1], b.take(pair), count)
        pair, odds = pair.take(theirs.parents), odds.take(theirs.parents) * theirs.odds
        own = self.crowds[0].effects.every(deeds[0].take(theirs.parents), a.take(pair), count)
        read = self.plans.read_of_first
        needed = first.bits - (ANY + first.gauge in read)
        if (needed := 0 if own.turn_on_gauge or first.gauge in read else needed) < self._shift:
            self._shift = needed
            self._begin_pairs()
            return
        pair, odds = pair.take(own.parents), odds.take(own.parents) * own.odds
        flips = own.codes ^ a.take(pair), theirs.codes.take(own.parents) ^ b.take(pair)
        columns = *flips, own.notes, theirs.notes.take(own.parents)
        self.pairs.put(keys, b, np.bincount(pair), odds, columns)

    def drawn(self, a: Array, b: Array, cells: Array, finer: Finer) -> Flips:
        if self._are_too_many:
            return self._step_by_step(a, b, cells, finer)
        if self._cells is None or not self._cells.fits(self.crowds):
            self._cells = Cells(self.pairs, self._shift, self.crowds)
        if not self._cells.has_caught_up and not self._has_room_for(0):
            return self.drawn(a, b, cells, finer)
        flips, unknown = self._cells.drawn(self._keys(a), b, cells)
        if not len(unknown):
            return Flips(*flips, [])
        own, theirs = a.take(unknown), b.take(unknown)
        if not (rows := self.pairs.index.of(self._keys(own), theirs)).all():
            new = distinct_pairs(self._keys(own[rows == 0]), theirs[rows == 0])
            if has_room := self._has_room_for(len(new[0])):
                self._add_pairs(*new, None)
            if not has_room or np.count_nonzero(rows == 0) > _WORTH_A_SECOND_LOOK:
                return self.drawn(a, b, cells, finer)
            rows = self.rows(own, theirs)
        luck = (cells.take(unknown) + finer(unknown)) / LUCK_CELLS
        return self._with(flips, unknown, self.pairs.at(self.pairs.drawn(rows, luck)))

    def _has_room_for(self, more: int) -> bool:
        """If it has not, the cells are given up for good."""
        busy = [tables for tables in self.crowds[0].tables.values() if tables._cells]
        if sum(len(tables.pairs.sizes) for tables in busy) + more > _MOST_PAIRS:
            self._are_too_many = True
            self._begin_pairs()
        return not self._are_too_many

    def _step_by_step(self, a: Array, b: Array, cells: Array, finer: Finer) -> Flips:
        rows, flips = self.plans.rows(a, b), (np.zeros_like(a), np.zeros_like(b))
        if not len(some := (cells >= self.plans.idle_cells(rows)).nonzero()[0]):
            return Flips(*flips, [])
        luck = (cells.take(some) + finer(some)) / LUCK_CELLS
        plans, luck = self.plans.table.drawn_with_rest(rows.take(some), luck)
        deeds, found = self.plans.table.at(plans), np.empty((4, len(some)), np.int32)
        for place, codes in ((1, b.take(some)), (0, a.take(some))):
            new, found[2 + place] = self.crowds[place].effects.drawn(deeds[place], codes, luck)
            found[place] = new ^ codes
        return self._with(flips, some, found)

    def _with(self, flips: tuple[Array, Array], trials: Array, found: Array) -> Flips:
        """Some flips, with the columns of `pairs` that were `found` for a few more trials."""
        kind = np.min_scalar_type(max(crowd.span for crowd in self.crowds) - 1)
        first, second = (each.astype(kind, copy=False) for each in flips)
        first[trials], second[trials] = found[:2]
        return Flips(first, second, [(trials, found[2:])] if found[2:].any() else [])
