"""What befalls single records, played one step at a time in every trial at once.

Each step has a table by only the fields that its function reads. So a blow's table does not grow
with the full hit points, though the fall that may follow it turns on them.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from oddsmith.errors import BadInput
from oddsmith.model.roll import Array
from oddsmith.plain.mechanics.crowds.changes import Change, merged
from oddsmith.plain.mechanics.crowds.record import ANY
from oddsmith.plain.mechanics.crowds.rows import Index, LookedFurther, Numbered, Rows
from oddsmith.plain.mechanics.crowds.scene import Step

if TYPE_CHECKING:
    from oddsmith.plain.mechanics.crowds.crowd import Crowd

# Told how many rows are about to be worked out in Python.
Spend = Callable[[int], None] | None
_MOST_ENTRIES = 2**20


class Ways(NamedTuple):
    """For each way: which of the deeds it is a way of, its odds, its new code and its note."""

    parents: Array
    odds: Array
    codes: Array
    notes: Array
    turn_on_gauge: bool


class Effects:
    """A deed is a change and then some steps. A case is a deed and the values that it reads."""

    def __init__(self, crowd: Crowd[Any]) -> None:
        self._crowd = crowd
        self._deeds, self._patches = Numbered[Any](((), ())), Numbered[Change](())
        self._fields: dict[Any, tuple[str, ...]] = {}
        self._regrouped = Index()
        self._begin()

    def _begin(self) -> None:
        self._cases, self._examples, self._case_of = Numbered[Any](None), [(0, 0)], Index()
        self._table = Rows(5)

    def deed(self, change: Change, steps: tuple[Step, ...] = ()) -> int:
        """Its number, which is 0 if it is nothing."""
        while steps and steps[0].function is None:
            change, steps = merged(change, steps[0].arguments), steps[1:]
        return self._deeds.number((change, steps))

    def drawn(self, deeds: Array, codes: Array, luck: Array | None) -> tuple[Array, Array]:
        """The new codes and the notes. What is left of the `luck` stays in it, for another draw."""
        codes, notes = codes.astype(np.int32), np.zeros(len(codes), np.int32)
        deeds = deeds.take(some := (deeds != 0).nonzero()[0])
        while len(some):
            rows = self._rows(deeds, old := codes.take(some), None)
            if luck is not None:
                entries, luck[some] = self._table.drawn_with_rest(rows, luck.take(some))
            elif self._table.sizes.take(rows).max() == 1:
                entries = self._table.first.take(rows)
            else:
                raise BadInput("a function that is given to change() may roll no dice. Use meet().")
            codes[some], noted, deeds, _ = self._after(entries, old)
            if noted.any():
                notes[some] = self._crowd.notes_added(notes.take(some), noted)
            going = (deeds != 0).nonzero()[0]
            some, deeds = some.take(going), deeds.take(going)
        return codes, notes

    def every(self, deeds: Array, codes: Array, spend: Spend) -> Ways:
        """In the order in which more and more luck would draw them."""
        n = len(codes)
        ways = Ways(np.arange(n), np.ones(n), codes.astype(np.int32), np.zeros(n, np.int32), False)
        while deeds.any():
            rows = self._rows(deeds, ways.codes, spend)
            some, entries = self._table.every(rows)
            codes, noted, deeds, turn_on_gauge = self._after(entries, ways.codes.take(some))
            ways = Ways(
                ways.parents.take(some),
                ways.odds.take(some) * self._table.odds.take(entries),
                codes,
                self._crowd.notes_added(ways.notes.take(some), noted),
                ways.turn_on_gauge or bool(turn_on_gauge.any()),
            )
        return ways

    def _after(self, entries: Array, codes: Array) -> tuple[Array, ...]:
        bits, (patches, flips, *rest) = self._crowd.bits, self._table.at(entries)
        groups = self._regrouped.filled(codes >> bits, patches, self._group_after) - 1
        return groups << bits | (codes & (2**bits - 1)) ^ flips, *rest

    def _group_after(self, group: int, patch: int) -> int:
        """Plus 1, since an index holds no 0."""
        crowd = self._crowd
        if patch:
            group = crowd.group_of(crowd.group_values[group] | dict(self._patches[patch]))
        return group + 1

    def _rows(self, deeds: Array, codes: Array, spend: Spend) -> Array:
        def work_out(cases: Array, lows: Array) -> tuple[Any, Any, Any]:
            if spend:
                spend(len(cases))
            with self._crowd.working():
                rows = list(map(self._row, cases.tolist(), lows.tolist()))
            odds, *columns = zip(*(entry for row in rows for entry in row), strict=True)
            return list(map(len, rows)), odds, columns

        if len(self._table.odds) > _MOST_ENTRIES:
            self._begin()
        while True:
            try:
                cases = self._case_of.filled(deeds, codes >> self._crowd.bits, self._case)
                return self._table.of(cases, codes & (2**self._crowd.bits - 1), work_out)
            except LookedFurther:
                self._begin()

    def _read_by(self, steps: tuple[Step, ...]) -> tuple[str, ...]:
        crowd = self._crowd
        return self._fields.get(steps and steps[0].function, (crowd.gauge, crowd.away))

    def _case(self, deed: int, group: int) -> int:
        values = self._crowd.group_values[group]
        case = self._cases.number((deed, *map(values.get, self._read_by(self._deeds[deed][1]))))
        self._examples += [(deed, group)] * (case == len(self._examples))
        return case

    def _row(self, case: int, low: int) -> list[tuple[Any, ...]]:
        """For each way: its odds, patch, flip of the low bits, note, next deed, and whether it
        turns on the gauge."""
        crowd, (deed, group) = self._crowd, self._examples[case]
        (change, steps), values = self._deeds[deed], crowd.values_at(group << crowd.bits | low)
        reads, ways, row = set[str](), [(change, steps, 1.0)], []
        if steps:
            ways = list(crowd.changes.first_step(change, steps, values, reads, crowd.book))
        if further := reads.difference(fields := self._read_by(steps)):
            self._fields[steps[0].function] = (*fields, *further)
            raise LookedFurther
        reads_gauge = not reads.isdisjoint((crowd.gauge, ANY + crowd.gauge))
        for change, left, odds in ways:
            written, new_low = dict(change), low
            patch = {field: value for field, value in change if crowd.keeps(field)}
            if moves := crowd.gauge in written or crowd.away in written:
                new_low, patch[crowd.gauge] = crowd.parts_of_gauge(values | written)
            numbers = self._patches.number(tuple(patch.items())), low ^ new_low
            follows = crowd.note_of(written), self.deed((), left)
            row.append((odds, *numbers, *follows, moves or reads_gauge))
        return row
