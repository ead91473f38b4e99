"""A crowd of records in a rule's state: a row for each, and one code for each trial.

A code's lowest bits are the record's `gauge`, and the rest number the group of records that
differ in nothing else. Those bits are 0 where it is out of play, and the code 0 is nobody.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence, Set
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np

from oddsmith.engine.lending import borrow
from oddsmith.engine.tabulate import for_each
from oddsmith.errors import BadInput
from oddsmith.model.roll import Array
from oddsmith.model.rulebook import Book
from oddsmith.plain.mechanics.crowds.changes import Change, Changes, Step
from oddsmith.plain.mechanics.crowds.one import One
from oddsmith.plain.mechanics.crowds.record import NOTED, Held, Record, Values, kept_by, values_of
from oddsmith.plain.mechanics.crowds.rows import Rows
from oddsmith.plain.mechanics.replacing import watching

R = TypeVar("R", bound=Record)
T = TypeVar("T")
State = dict[str, Any]
# What befalls one record: a change, and then some steps.
Deed = tuple[Change, tuple[Step, ...]]
# A note of the engine's own: the number of a call that is to follow.
SEQUEL = " sequel"
CODE, NOTE, TURNS_ON_GAUGE = range(3)

_MOST_GROUPS, _MOST_ENTRIES = 200_000, 2**20
_NOTHING_KNOWN = np.zeros(0, np.int32)


class Numbered(list[T]):
    """Things in the order in which they first came up."""

    def __init__(self, *first: T) -> None:
        super().__init__(first)
        self._numbers = {thing: number for number, thing in enumerate(first)}

    def number(self, thing: T) -> int:
        if (number := self._numbers.setdefault(thing, len(self))) == len(self):
            self.append(thing)
        return number


class Crowd(Generic[R]):
    """Its codes are `state[name]`. A note is added to `state[f"{name}_{note}"]`, if in `notes`.

    A record is in play while its gauge is above 0, unless it is `away`. The gauge seldom goes past
    `most`. The `spared` fields are forgotten, so that they part no records, unless a house rule
    mentions them. Places that are alike in `kinds` share their tables.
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
    ) -> None:
        self.book, self.name, self.kind, self.notes = book, name, kind, tuple(notes)
        self.kinds = kinds
        self.gauge, self._away, self.bits = gauge, away, min(most.bit_length(), 14)
        codes = [code for each in book.replacements for code in each.text.codes]
        mentioned = {word for code in codes for word in (*code.co_names, *code.co_consts)}
        self._fields = [f for f in kind._defaults if f not in spared or f in mentioned]
        self._groups = Numbered[Any](None)
        self.sequels = Numbered[Any](None)
        self._noted = Numbered[Any](())
        self._amounts = np.zeros((len(self.notes) + 1, 1), np.int32)
        self._group_values: list[Values] = [kind._defaults | {gauge: 0}]
        self._columns: dict[str, Array] = {}
        self._begin_tables()
        borrow(self, (name, kind, gauge, away, self.bits, self.notes, (*kinds,), (*self._fields,)))

    def _begin_tables(self) -> None:
        """These only save time, so they need not travel to a worker."""
        self.meetings: dict[Any, Any] = {}
        self.deeds, self._patches = Numbered[Deed](((), ())), Numbered[Change](())
        self._made: dict[Any, int] = {}
        self._befallen: dict[int, Array] = {}
        self._begin_effects()

    def _begin_effects(self) -> None:
        self._effects = Rows(3)
        self._known_ways: dict[int, dict[Any, dict[Any, Any]]] = {}
        self._patched: dict[Any, int] = {}

    def __getstate__(self) -> dict[str, Any]:
        light = object.__new__(type(self))
        vars(light).update({name: value for name, value in vars(self).items() if name != "changes"})
        light._begin_tables()
        return vars(light)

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
                self._made[key] = 0 if record is None else self.code_of(values_of(record))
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
        return (state[self.name][place] & (2**self.bits - 1)) != 0

    def any_in_play(self, state: State, places: Sequence[int] | slice = slice(None)) -> Array:
        codes = state[self.name][places]
        joined = np.bitwise_or.reduce(codes, 0) if len(codes) > 1 else codes[0]
        return (joined & (2**self.bits - 1)) != 0

    def is_there(self, state: State) -> Array:
        """Whether each place holds anybody, in play or not."""
        return state[self.name] != 0

    def values(self, state: State, field: str, place: int | slice = slice(None)) -> Array:
        """A field, or a property that ignores the gauge: of each record, or the one in a place."""
        codes = state[self.name][place]
        column = self._columns.get(field, np.zeros(0, bool))
        if new := self._group_values[len(column) :]:
            held = (kept_by(self.kind, Held(self.kind._defaults | each)) for each in new)
            values = [getattr(each, field) for each in held]
            if isinstance(values[0], Set):
                values = [" + ".join(map(str, words)) for words in values]
            more = np.array(values, {int: np.int32, bool: bool}.get(type(values[0]), object))
            self._columns[field] = column = np.append(column, more)
        if field == self.gauge and not column.any():
            return (codes & (2**self.bits - 1)).astype(np.int32)
        found = column.take(codes // 2**self.bits)
        return (
            found + (codes & (2**self.bits - 1)).astype(np.int32) if field == self.gauge else found
        )

    def one(self, who: int | Array, where: Array | None = None) -> One:
        """The record in a place, in the trials `where`; or the one that some flags mark."""
        return One(self, who, where)

    def change_all(self, state: State, function: Callable[..., None], *arguments: Any) -> None:
        """Call `function(record, *arguments)` on each record in play. It rolls no dice."""
        for place in range(len(state[self.name])):
            self.one(place).change(state, function, *arguments)

    # The rest serves `meeting`.

    def befall(self, state: State, place: int, trials: Any, deed: Deed) -> None:
        """A deed with no dice and no notes, in some trials of one place."""
        codes, number = state[self.name][place][trials], self.deeds.number(deed)
        table = self._befallen.get(number, _NOTHING_KNOWN)
        if len(table) < self.span:
            table = np.append(table, np.full(self.span - len(table), -1, np.int32))
            self._befallen[number] = table
        if (new := table.take(codes, mode="wrap")).min() < 0:
            unknown = np.unique(codes[new < 0])
            table[unknown] = self._certain(np.full(len(unknown), number), unknown)[CODE]
            new = table.take(codes, mode="wrap")
        self.widened(state)[place][trials] = new

    def befall_each(
        self,
        state: State,
        places: int | Array,
        trials: Array,
        amounts: Array,
        deed_of: Callable[[int], Deed],
    ) -> None:
        """As `befall`, where the deed turns on a number in each trial, and may take notes."""
        codes = state[self.name][places, trials]
        seen = np.bincount(amounts).nonzero()[0]
        deeds = np.zeros(seen[-1] + 1, np.int32)
        deeds[seen] = [self.deeds.number(deed_of(amount)) for amount in seen.tolist()]
        new, notes = self._certain(deeds.take(amounts), codes)
        self.widened(state)[places, trials] = new
        self.take_note(state, trials, notes)

    def _certain(self, deeds: Array, codes: Array) -> Array:
        effects, rows = self.effects(deeds * (codes & (2**self.bits - 1) != 0), codes)
        if len(effects.odds) > len(effects.sizes) and effects.sizes.take(rows).max() > 1:
            raise BadInput("a function that is given to change() may roll no dice. Use meet().")
        return effects.columns[:2].take(effects.first.take(rows), 1)

    def code_of(self, values: Values) -> int:
        gauge = max(values[self.gauge], 0)
        low = 0 if values.get(self._away) else min(gauge, 2**self.bits - 1)
        group = {field: values[field] for field in self._fields} | {self.gauge: gauge - low}
        number = self._groups.number(tuple(group.values()))
        if number == len(self._group_values):
            if number > min(_MOST_GROUPS, 2 ** (31 - self.bits) - 1):
                raise BadInput(
                    f"those of {self.name} have been in over {number - 1:,} different states. "
                    "Keep any number or mark that a house rule changes within bounds."
                )
            self._group_values.append(group)
        return number << self.bits | low

    def values_at(self, code: int) -> Values:
        group = self._group_values[code >> self.bits]
        return group | {self.gauge: group[self.gauge] + code % 2**self.bits}

    def note_of(self, values: Values) -> int:
        amounts = tuple(values.get(NOTED + note, 0) for note in (*self.notes, SEQUEL))
        return self._noted.number(amounts) if any(amounts) else 0

    def widened(self, state: State) -> Array:
        """The codes, in a type that holds any code so far."""
        if self.span > 256 ** state[self.name].itemsize:
            state[self.name] = state[self.name].astype(np.min_scalar_type(self.span - 1))
        return state[self.name]

    def amounts(self) -> Array:
        """A row for each of the `notes` and then the sequel, by the number of a note."""
        if self._amounts.shape[1] < len(self._noted):
            self._amounts = np.array([self._amounts[:, 0], *self._noted[1:]], np.int32).T.copy()
        return self._amounts

    def take_note(self, state: State, trials: Any, notes: Array) -> None:
        if len(some := notes.nonzero()[0]):
            amounts, trials = self.amounts()[:-1].take(notes.take(some), 1), trials.take(some)
            for note in np.flatnonzero(amounts.any(axis=1)):
                np.add.at(state[f"{self.name}_{self.notes[note]}"], trials, amounts[note])

    def effects(
        self, deeds: Array, codes: Array, spend: Callable[[int], None] | None = None
    ) -> tuple[Rows, Array]:
        """A table of what each deed may do to each code, and their rows in it."""

        def work_out(deeds: Array, codes: Array) -> tuple[Any, Any, Any]:
            if spend:
                spend(len(deeds))
            with self.working():
                rows = list(map(self._effect, deeds.tolist(), codes.tolist()))
            odds = [chance for row in rows for chance in row.values()]
            return list(map(len, rows)), odds, np.array([e for row in rows for e in row]).T

        if len(self._effects.odds) > _MOST_ENTRIES:
            self._begin_effects()
        return self._effects, self._effects.of(deeds, codes, work_out)

    def _effect(self, deed: int, code: int) -> dict[tuple[int, int, bool], float]:
        if not deed:
            return {(code, 0, False): 1.0}
        group, low = divmod(code, 2**self.bits)
        values, found = self._group_values[group], dict[tuple[int, int, bool], float]()
        gauge = values[self.gauge] + low
        for odds, patch, new_gauge, note, turns_on_gauge in self._ways(deed, values, gauge):
            new_gauge = gauge if new_gauge is None else new_gauge
            if (new := self._patched.get((group, patch, new_gauge))) is None:
                new = self.code_of(values | dict(self._patches[patch]) | {self.gauge: new_gauge})
                self._patched[group, patch, new_gauge] = new
            key = new, note, turns_on_gauge
            found[key] = found.get(key, 0) + odds
        return found

    def _ways(self, deed: int, values: Values, gauge: int) -> list[Any]:
        """Worked out once for all the records that agree on what the deed reads."""

        def seen(fields: Any) -> tuple[Any, ...]:
            return tuple([gauge if field == self.gauge else values[field] for field in fields])

        for fields, by_values in self._known_ways.setdefault(deed, {}).items():
            if ways := by_values.get(seen(fields)):
                return ways
        (change, steps), reads, ways = self.deeds[deed], set[str](), []
        record = values | {self.gauge: gauge}
        for ((after,), _), odds in self.changes.after(
            (change,), steps, [record], [reads], self.book
        ):
            written = dict(after)
            patch = tuple(
                each for each in after if each[0] in self._fields and each[0] != self.gauge
            )
            turns_on_gauge = self.gauge in (*reads, *written) or self._away in written
            ways.append(
                (
                    odds,
                    self._patches.number(patch),
                    written.get(self.gauge),
                    self.note_of(written),
                    turns_on_gauge,
                )
            )
        fields = tuple(sorted(reads))
        self._known_ways[deed].setdefault(fields, {})[seen(fields)] = ways
        return ways

    @contextmanager
    def working(self) -> Iterator[None]:
        """Round any call of plain code, so that a fault in a designer's falls on its line."""
        with watching(self.book, self.kind) as self.changes.dog:  # type: ignore[arg-type]
            yield
