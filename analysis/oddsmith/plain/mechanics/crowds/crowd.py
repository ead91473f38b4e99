"""A crowd of records in a rule's state: a row for each, and one code for each trial.

A code's lowest bits are the record's `gauge`, and the rest number the group of records that
differ in nothing else. Those bits are 0 where it is out of play, and the code 0 is nobody.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence, Set
from contextlib import contextmanager
from functools import cached_property, reduce
from operator import add, or_
from typing import Any, Generic, TypeVar

import numpy as np

from oddsmith.engine.lending import borrow
from oddsmith.engine.tabulate import for_each
from oddsmith.errors import BadInput
from oddsmith.model.roll import Array
from oddsmith.model.rulebook import Book
from oddsmith.plain.mechanics.crowds.changes import LATER, Changes
from oddsmith.plain.mechanics.crowds.effects import Effects
from oddsmith.plain.mechanics.crowds.one import One
from oddsmith.plain.mechanics.crowds.record import (
    ANY,
    NOTED,
    Held,
    Record,
    Values,
    kept_by,
    values_of,
)
from oddsmith.plain.mechanics.crowds.rows import Index, Numbered, Rows
from oddsmith.plain.mechanics.replacing import watching

R = TypeVar("R", bound=Record)
State = dict[str, Any]

_MOST_GROUPS, _MOST_BEFALLEN = 200_000, 2**20
_NOTHING_KNOWN = np.zeros(0, np.int32)


class Crowd(Generic[R]):
    """Its codes are `state[name]`. A note is added to `state[f"{name}_{note}"]`, if in `notes`.

    A record is in play while its gauge is above 0, unless it is `away`. The gauge seldom goes past
    `most`. The `spared` fields are forgotten, so that they part no records, unless a house rule
    mentions them. The `wide` ones vary about as much as the gauge. Places that are alike in `kinds`
    share their tables.
    """

    def __init__(
        self,
        book: Book,
        name: str,
        kind: type[R],
        *,
        gauge: str,
        most: int,
        kinds: Sequence[Hashable],
        away: str = "",
        notes: Collection[str] = (),
        spared: Collection[str] = (),
        wide: Collection[str] = (),
    ) -> None:
        self.book, self.name, self.kind, self.notes = book, name, kind, tuple(notes)
        self.kinds, self.wide = kinds, (gauge, *wide)
        self.gauge, self.away, self.bits = gauge, away, min(most.bit_length(), 14)
        codes = [code for each in book.replacements for code in each.text.codes]
        mentioned = {word for code in codes for word in (*code.co_names, *code.co_consts)}
        self._fields = [f for f in kind._defaults if f not in spared or f in mentioned]
        self._fields.append(LATER)
        self._groups = Numbered[Any](None)
        self._noted = Numbered((0,) * len(self.notes))
        self._amounts = np.zeros((len(self.notes), 1), np.int32)
        self.group_values: list[Values] = [kind._defaults | {gauge: 0, LATER: ()}]
        self._begin_tables()
        shape = self.wide, away, self.bits, self.notes, tuple(kinds), tuple(self._fields)
        borrow(self, (name, kind, *shape))

    def _begin_tables(self) -> None:
        """These only save time, so they need not travel to a worker."""
        self.tables: dict[Any, Any] = {}
        self.effects, self._sums_of_notes = Effects(self), Index()
        self._columns: dict[Hashable, Array] = {}
        self._values_seen: dict[str, Numbered[Any]] = {}
        self._made: dict[Any, int] = {}
        self._befallen: dict[int, Array] = {}
        self._befallen_each = Rows(2)

    def __getstate__(self) -> dict[str, Any]:
        light = object.__new__(type(self))
        light._begin_tables()
        return {k: v for k, v in vars(self).items() if k not in (*vars(light), "changes")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._begin_tables()

    @cached_property
    def changes(self) -> Changes:
        return Changes(self.kind, self.book)

    @property
    def span(self) -> int:
        """Every code so far is below this."""
        return len(self._groups) << self.bits

    def codes(self, make: Callable[..., R | None], *arguments: Any, **named: Any) -> Any:
        """The code of what `make` gives in each trial, for arguments as those of `for_each`."""

        def code(*given: Any) -> int:
            key = make, given, tuple(named)
            if key not in self._made:
                by_name = dict(zip(named, given[len(arguments) :], strict=True))
                record = make(*given[: len(arguments)], **by_name)
                self._made[key] = self.code_of(values_of(record) | {LATER: ()}) if record else 0
            return self._made[key]

        return for_each(code, *arguments, *named.values())

    def mustered(self, codes: Sequence[Any], trials: int) -> State:
        """The crowd's part of a first state, from the `codes` of each record."""
        rows = np.empty((len(codes), trials), np.min_scalar_type(self.span - 1))
        for row, each in zip(rows, codes, strict=True):
            row[:] = each
        return {self.name: rows} | {
            f"{self.name}_{note}": np.zeros(trials, np.int32) for note in self.notes
        }

    def keeps(self, field: str) -> bool:
        return field in self._fields

    def in_play(self, state: State, place: int | slice = slice(None)) -> Array:
        """A row of flags for each record, or that of the one in a place."""
        return self._are_in_play(state[self.name][place])

    def any_in_play(self, state: State, places: Sequence[int] = ()) -> Array:
        """Among those in some places, or else among all."""
        codes = state[self.name]
        joined = reduce(or_, (codes[place] for place in places or range(len(codes))))
        return self._are_in_play(joined)

    def _are_in_play(self, codes: Array) -> Array:
        return (codes & (2**self.bits - 1)) != 0

    def is_there(self, state: State) -> Array:
        """Whether each place holds anybody, in play or not."""
        return state[self.name] != 0

    def values(self, state: State, field: str, place: Any = slice(None)) -> Array:
        """A field, or a property that ignores the gauge: of each record, or those in some place."""
        return self.values_of(state[self.name][place], field)

    def values_of(self, codes: Array, field: str) -> Array:
        def column_of(groups: list[Values]) -> Array:
            held = (kept_by(self.kind, Held(self.kind._defaults | each)) for each in groups)
            values = [getattr(each, field) for each in held]
            if isinstance(values[0], Set):
                values = [" + ".join(map(str, words)) for words in values]
            return np.array(values, {int: np.int32, bool: bool}.get(type(values[0]), object))

        column = self._column(field, column_of)
        if field != self.gauge:
            return column.take(codes >> self.bits, mode="wrap")
        low = (codes & (2**self.bits - 1)).astype(np.int32, copy=False)
        return low + column.take(codes >> self.bits, mode="wrap") if column.any() else low

    def _column(self, key: Hashable, column_of: Callable[[list[Values]], Array]) -> Array:
        """Something of each group, worked out as the groups come up."""
        column = self._columns.get(key, np.zeros(0, bool))
        if new := self.group_values[len(column) :]:
            column = self._columns[key] = np.append(column, column_of(new))
        return column

    def one(self, who: int | Array, where: Array | None = None) -> One:
        """The record in a place, in the trials `where`; or the one that some flags mark."""
        return One(self, who, where)

    def change_all(self, state: State, function: Callable[..., None], *arguments: Any) -> None:
        """Call `function(record, *arguments)` on each record in play. It rolls no dice."""
        for place in range(len(state[self.name])):
            self.one(place).change(state, function, *arguments)

    # The rest serves `meeting`.

    def numbered(self, codes: Array, field: str) -> tuple[list[Any], Array]:
        """The values that a field has had, the default first, and the place of each code's."""
        values = self._values_seen.setdefault(field, Numbered())

        def column_of(groups: list[Values]) -> Array:
            numbers = [values.number(each[field]) for each in groups]
            return np.array(numbers, np.min_scalar_type(len(values)))

        return values, self._column((field,), column_of).take(codes >> self.bits, mode="wrap")

    def is_unfinished(self, codes: Array) -> Array:
        """Whether each has steps left for later."""
        return self.numbered(codes, LATER)[1] != 0

    def befall(self, state: State, place: int, trials: Any, deed: int) -> None:
        """A deed with no dice and no notes, in some trials of one place."""
        codes, table = state[self.name][place][trials], self._befallen.get(deed, _NOTHING_KNOWN)
        if len(table) < self.span:
            table = np.append(table, np.full(self.span - len(table), -1, np.int32))
            self._befallen[deed] = table
        if (new := table.take(codes, mode="wrap")).min() < 0:
            unknown = np.bincount(codes[new < 0]).nonzero()[0]
            deeds = deed * self._are_in_play(unknown)
            table[unknown] = self.effects.drawn(deeds, unknown, None)[0]
            new = table.take(codes, mode="wrap")
        self.widened(state)[place][trials] = new

    def befall_each(self, state: State, places: int | Array, trials: Array, deeds: Array) -> None:
        """As `befall`, where each trial has a deed of its own, which may take notes."""
        codes = state[self.name][places, trials]
        new, notes = self.befallen(deeds * self._are_in_play(codes), codes)
        self.widened(state)[places, trials] = new
        self.take_note(state, trials, notes)

    def befallen(self, deeds: Any, codes: Array) -> Array:
        """The new codes and the notes, after deeds with no dice."""

        def work_out(deeds: Array, codes: Array) -> tuple[Any, Any, Any]:
            return np.ones(len(codes)), np.ones(len(codes)), self.effects.drawn(deeds, codes, None)

        if len(self._befallen_each.sizes) > _MOST_BEFALLEN:
            self._befallen_each = Rows(2)
        table = self._befallen_each
        return table.at(table.of(np.broadcast_to(deeds, codes.shape), codes, work_out))

    def parts_of_gauge(self, values: Values) -> tuple[int, int]:
        """What goes in the lowest bits of a code, and what is left to its group."""
        gauge = max(values[self.gauge], 0)
        low = 0 if values.get(self.away) else min(gauge, 2**self.bits - 1)
        return low, gauge - low

    def code_of(self, values: Values) -> int:
        low, rest = self.parts_of_gauge(values)
        return self.group_of(values | {self.gauge: rest}) << self.bits | low

    def group_of(self, values: Values) -> int:
        number = self._groups.number(group := tuple([values[field] for field in self._fields]))
        if number == len(self.group_values):
            if number > min(_MOST_GROUPS, 2 ** (31 - self.bits) - 1):
                raise BadInput(
                    f"those of {self.name} have been in over {number - 1:,} different states. "
                    "Keep any number or mark that a house rule changes within bounds."
                )
            self.group_values.append(dict(zip(self._fields, group, strict=True)))
        return number

    def values_at(self, code: int) -> Values:
        group = self.group_values[code >> self.bits]
        gauge = group[self.gauge] + code % 2**self.bits
        return group | {self.gauge: gauge, ANY + self.gauge: gauge > 0}

    def note_of(self, values: Values) -> int:
        return self._noted.number(tuple([values.get(NOTED + note, 0) for note in self.notes]))

    def notes_added(self, notes: Array, more: Array) -> Array:
        def number(one: int, other: int) -> int:
            return self._noted.number(tuple(map(add, self._noted[one], self._noted[other]))) + 1

        if not (notes.any() and more.any()):
            return notes | more
        return self._sums_of_notes.filled(notes, more, number) - 1

    def widened(self, state: State) -> Array:
        """The codes, in a type that holds any code so far."""
        if self.span > 256 ** state[self.name].itemsize:
            state[self.name] = state[self.name].astype(np.min_scalar_type(self.span - 1))
        return state[self.name]

    def take_note(self, state: State, trials: Array, notes: Array) -> None:
        if len(some := (notes != 0).nonzero()[0]):
            if self._amounts.shape[1] < len(self._noted):
                self._amounts = np.array(self._noted, np.int32).T.copy()
            amounts, trials = self._amounts.take(notes.take(some), 1), trials.take(some)
            for note in np.flatnonzero(amounts.any(axis=1)):
                np.add.at(state[f"{self.name}_{self.notes[note]}"], trials, amounts[note])

    @contextmanager
    def working(self) -> Iterator[None]:
        """Round any call of plain code, so that a fault in a designer's falls on its line."""
        with watching(self.book, self.kind) as self.changes.dog:  # type: ignore[arg-type]
            yield
