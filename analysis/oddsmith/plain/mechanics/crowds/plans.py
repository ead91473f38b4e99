"""What a mechanic on two records does to each, by the fields of theirs that it reads."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from oddsmith.engine.branches import LUCK_CELLS
from oddsmith.model.roll import Array
from oddsmith.plain.mechanics.crowds.changes import LATER, Leaving, merged, play_live
from oddsmith.plain.mechanics.crowds.crowd import Crowd
from oddsmith.plain.mechanics.crowds.effects import Spend
from oddsmith.plain.mechanics.crowds.record import ANY
from oddsmith.plain.mechanics.crowds.rows import LookedFurther, Numbered, Rows
from oddsmith.plain.mechanics.crowds.scene import Step

# A plan takes about as long to work out as this many effects; each further play of it, more.
_WORK, _WORK_A_PLAY = 8, 2


class _View:
    """Numbers the codes of a crowd by the fields that a mechanic reads. Nobody is 0."""

    def __init__(self, crowd: Crowd[Any], fields: frozenset[str]) -> None:
        self.crowd, self.fields = crowd, fields
        self._seen, self._numbers = Numbered[Any](None), np.zeros(1, np.int32)
        self._shift = crowd.bits if fields.isdisjoint((crowd.gauge, ANY + crowd.gauge)) else 0
        self.examples = [0]

    def of(self, codes: Array) -> Array:
        keys = codes >> self._shift
        if (lacking := (self.crowd.span >> self._shift) - len(self._numbers)) > 0:
            self._numbers = np.append(self._numbers, np.full(lacking, -1, np.int32))
        numbers = self._numbers.take(keys, mode="wrap")
        if numbers.min() < 0:
            for key in np.unique(keys[numbers < 0]).tolist():
                values = self.crowd.values_at(code := key << self._shift)
                number = self._seen.number(tuple(values[field] for field in self.fields))
                self._numbers[key] = number
                self.examples += [code] * (number == len(self.examples))
            numbers = self._numbers.take(keys)
        return numbers


class Plans:
    """Each entry of the `table` has the deed that befalls the first record, and the second.

    Its third column says whether it goes live before any luck has been used.
    """

    def __init__(self, crowds: Sequence[Crowd[Any]], step: Step, leaving: Leaving) -> None:
        self._crowds, self._step, self.leaving = crowds, step, leaving
        self.leave_steps = self.go_live = False  # in some plan so far
        self._begin([frozenset(), frozenset()])

    def _begin(self, fields: list[frozenset[str]]) -> None:
        self._views, self.table = list(map(_View, self._crowds, fields)), Rows(3)
        self._idle = np.zeros(0, np.uint16)

    @property
    def read_of_first(self) -> frozenset[str]:
        return self._views[0].fields

    def rows(self, a: Array, b: Array, spend: Spend = None) -> Array:
        def work_out(*numbers: Array) -> tuple[Any, Any, Any]:
            if spend:
                spend(_WORK * len(numbers[0]))
            with self._crowds[0].working():
                rows = [list(self._row(pair, spend)) for pair in zip(*numbers, strict=True)]
            odds, *deeds = zip(*(entry for row in rows for entry in row), strict=True)
            return list(map(len, rows)), odds, deeds

        while True:
            try:
                return self.table.of(self._views[0].of(a), self._views[1].of(b), work_out)
            except LookedFurther:
                continue

    def idle_cells(self, rows: Array) -> Array:
        """How many cells of luck, from the worst, come to nothing."""
        table = self.table
        if len(self._idle) < len(table.sizes):
            share = table.edges.take(table.first).clip(0, 1) * ~table.at(table.first).any(axis=0)
            self._idle = (share * LUCK_CELLS).astype(np.uint16)
        return self._idle.take(rows, mode="wrap")

    def spare_luck(self, a: Array, b: Array) -> Array:
        rows = self.rows(a, b)
        return (self.table.columns[2].take(self.table.first) != 0).take(rows)

    def _row(self, numbers: tuple[int, ...], spend: Spend) -> Iterator[tuple[float, ...]]:
        if not all(numbers):
            yield 1, 0, 0, 0
            return
        places, (crowd, other), views = self._step.places, self._crowds, self._views
        records = [views[p].crowd.values_at(views[p].examples[numbers[p]]) for p in places]
        known = crowd.changes.known(self._step, records, crowd.book, self.leaving)
        fields = [v.fields.union(read) for v, read in zip(views, (*known.reads, ()), strict=False)]
        if fields != [view.fields for view in views]:
            self._begin(fields)
            raise LookedFurther
        if spend and crowd.book.replacements:
            spend(_WORK_A_PLAY * (known.plays - 1))
        for (changes, steps), odds in known.ways.items():
            now = next((at for at, step in enumerate(steps) if step.places[1:]), len(steps))
            own, theirs = (
                tuple(Step(f, (0,), given) for f, where, given in steps[:now] if place in where)
                for place in (0, 1)
            )
            change, second = changes[0], changes[1] if changes[1:] else ()
            if steps[now:]:
                change, self.leave_steps = merged(change, ((LATER, steps[now:]),)), True
            spares = len(known.ways) == 1 and bool(steps) and steps[0].function is play_live
            self.go_live |= spares
            yield odds, crowd.effects.deed(change, own), other.effects.deed(second, theirs), spares
