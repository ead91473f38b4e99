"""A mechanic played on two records, or on one, in every trial at once.

Each table is a shortcut through the one before it, and a trial's result depends only on its luck.
So no figure depends on which tables happen to be filled.

1. Plans: by the fields that the mechanic reads, the deed that befalls each record.
2. Pairs: by two codes, the bits of each that flip. The first code stands for its whole group,
   unless its gauge has been seen to matter.
3. Cells: by two codes and the luck, the same with no search.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from oddsmith.engine.branches import LUCK_CELLS, Branches
from oddsmith.model.roll import Array, Roll
from oddsmith.plain.mechanics.crowds.cells import Cells
from oddsmith.plain.mechanics.crowds.changes import Step
from oddsmith.plain.mechanics.crowds.crowd import (
    CODE,
    NOTE,
    SEQUEL,
    TURNS_ON_GAUGE,
    Crowd,
    Numbered,
)
from oddsmith.plain.mechanics.crowds.one import One
from oddsmith.plain.mechanics.crowds.record import NOTED, Held, kept_by
from oddsmith.plain.mechanics.crowds.rows import Rows, distinct_pairs

State = dict[str, Any]
Spend = Callable[[int], None] | None

# For all the meetings of a crowd together.
_MOST_PAIRS = 2**15
_MOST_ENTRIES = 2**21
# In trials.
_BUSY, _WORTH_A_SECOND_LOOK = 2**14, 2**10
# What a row costs in Python, and an entry in NumPy, in the enumerator's seconds.
_SECONDS_A_ROW, _SECONDS_AN_ENTRY = 1e-5, 2e-8


def meet(
    roll: Roll,
    state: State,
    function: Callable[..., None],
    first: One,
    second: One | None = None,
    *arguments: Any,
) -> None:
    """Call `function(first, second, *arguments)` in each trial that has both, with its dice."""
    crowd, other = first.crowd, (second or first).crowd
    a = first.codes(state)
    b = a if second is None else second.codes(state)
    step = Step(function, (0,) if second is None else (0, 1), arguments)
    meeting = _meeting(first, other, step, is_whole=roll.is_traced or second is None)
    flips = roll.fated(_Fates(meeting, a, b), function.__name__)
    if roll.is_traced:
        found = flips.listed(a, b)
        roll.played(meeting.replayed, function.__name__, (a, b), found, (a != 0) & (b != 0))
    first.flip(state, flips.first)
    if second is not None:
        second.flip(state, flips.second)
    for trials, *notes in flips.notes:
        for each, noted in zip((crowd, other), notes, strict=True):
            each.take_note(state, trials, noted)
        for sequel, who in _sequels(first, trials, notes[0], len(a)):
            meet(roll, state, sequel.function, who, second, *sequel.arguments)


def _sequels(first: One, trials: Array, notes: Array, size: int) -> Iterator[tuple[Any, One]]:
    """The calls that were left to follow, each with its trials, in an order set by the trials."""
    if len(first.crowd.sequels) > 1:
        numbers = first.crowd.amounts()[-1].take(notes)
        while numbers.any():
            number, where = numbers[(numbers > 0).argmax()], np.zeros(size, bool)
            where[trials] = numbers == number
            numbers[numbers == number] = 0
            yield first.crowd.sequels[number], first.among(where)


def prospects(
    state: State, function: Callable[..., None], first: One, second: One, *arguments: Any
) -> tuple[Array, Array]:
    """Whether `meet` might change anything in each trial, and the second gauge's mean loss."""
    a, b, other = first.codes(state), second.codes(state), second.crowd
    some = ((a != 0) & (b != 0)).nonzero()[0]
    meeting = _meeting(first, other, Step(function, (0, 1), arguments), is_whole=False)
    rows = meeting.rows(a.take(some), b.take(some))
    parents, entries = meeting.pairs.every(rows)
    trials, flips = some.take(parents), meeting.pairs.columns.take(entries, 1)
    old = b.take(trials).astype(np.int32)
    before, after = other.values({other.name: np.array([old, old ^ flips[1]])}, other.gauge)
    losses = meeting.pairs.odds.take(entries) * (before - after)
    changes, loss = (
        np.bincount(trials, flips[:2].any(axis=0), len(a)) > 0,
        np.bincount(trials, losses, len(a)),
    )
    follows = first.crowd.amounts()[-1].take(flips[2]) > 0
    for sequel, who in _sequels(first, trials[follows], flips[2][follows], len(a)):
        more_changes, more = prospects(state, sequel.function, who, second, *sequel.arguments)
        changes, loss = changes | more_changes, loss + more
    return changes, loss


def _meeting(first: One, other: Crowd[Any], step: Step, *, is_whole: bool) -> _Meeting:
    crowd = first.crowd
    key = other.name, step, is_whole, crowd.kinds[first.who] if isinstance(first.who, int) else None
    if key not in crowd.meetings:
        crowd.meetings[key] = _Meeting(crowd, other, step, "" if is_whole else crowd.gauge)
    return crowd.meetings[key]


class _Flips(NamedTuple):
    """The bits of each code that flip; and for some trials, the note of each crowd."""

    first: Array
    second: Array
    notes: list[tuple[Array, Array, Array]]

    def listed(self, a: Array, b: Array) -> tuple[Array, ...]:
        notes = np.zeros((2, len(a)), int)
        for trials, *noted in self.notes:
            notes[:, trials] = noted
        return self.first ^ a, self.second ^ b, *notes


class _Fates(NamedTuple):
    meeting: _Meeting
    a: Array
    b: Array

    def branches(self, spend: Callable[[float], None]) -> tuple[Branches, Array]:
        rows = self.meeting.rows(self.a, self.b, spend)
        return self.meeting.pairs, rows

    def taken(self, ways: Array) -> _Flips:
        rows, pairs = self.meeting.rows(self.a, self.b), self.meeting.pairs
        first, second, *notes = pairs.columns.take(pairs.first.take(rows) + ways, 1)
        return _Flips(first, second, [(np.arange(len(rows)), notes[0], notes[1])])

    def drawn(self, cells: Array, finer: Callable[[Array], Array]) -> _Flips:
        return self.meeting.drawn(self.a, self.b, cells, finer)


class _View:
    """Numbers the codes of a crowd by the fields that a mechanic reads. Nobody is 0."""

    def __init__(self, crowd: Crowd[Any], fields: frozenset[str]) -> None:
        self.crowd, self.fields = crowd, fields
        self._seen, self._numbers = Numbered[Any](None), np.zeros(1, np.int32)
        self._shift = 0 if crowd.gauge in fields else crowd.bits
        self.examples = [0]

    def of(self, codes: Array) -> Array:
        keys = codes >> self._shift
        if (lacking := (self.crowd.span >> self._shift) - len(self._numbers)) > 0:
            self._numbers = np.append(self._numbers, np.full(lacking, -1, np.int32))
        numbers = self._numbers.take(keys)
        if numbers.min() < 0:
            for code in np.unique(codes[numbers < 0]).tolist():
                values = self.crowd.values_at(code)
                number = self._seen.number(tuple(values[field] for field in self.fields))
                self._numbers[code >> self._shift] = number
                self.examples += [code] * (number == len(self.examples))
            numbers = self._numbers.take(keys)
        return numbers


class _LookedFurther(Exception):
    """The mechanic has read more than a table is keyed on, so that table has been begun again."""


class _Meeting:
    def __init__(self, first: Crowd[Any], second: Crowd[Any], step: Step, wide: str) -> None:
        self._wide = wide
        self._crowds, self._step, self._shift = (first, second), step, first.bits
        self._begin_plans([frozenset(), frozenset()])
        self._begin_pairs()

    def _begin_plans(self, fields: list[frozenset[str]]) -> None:
        self._views, self._plans = list(map(_View, self._crowds, fields)), Rows(2)

    def _begin_pairs(self) -> None:
        self.pairs = Rows(4)
        self._cells: Cells | None = None

    def _planned(self, a: Array, b: Array, spend: Spend) -> Array:
        def work_out(*numbers: Array) -> tuple[Any, Any, Any]:
            if spend:
                spend(8 * len(numbers[0]))
            with self._crowds[0].working():
                rows = [list(self._plan(*pair)) for pair in zip(*numbers, strict=True)]
            odds, *deeds = zip(*(entry for row in rows for entry in row), strict=True)
            return list(map(len, rows)), odds, deeds

        while True:
            try:
                return self._plans.of(self._views[0].of(a), self._views[1].of(b), work_out)
            except _LookedFurther:
                continue

    def _plan(self, *numbers: int) -> Iterator[tuple[float, int, int]]:
        if not all(numbers):
            yield 1, 0, 0
            return
        places, (crowd, other), views = self._step.places, self._crowds, self._views
        records = [views[p].crowd.values_at(views[p].examples[numbers[p]]) for p in places]
        known = crowd.changes.known(
            self._step, records, crowd.book, lazy=len(places) > 1, wide=self._wide
        )
        fields = [v.fields.union(read) for v, read in zip(views, (*known.reads, ()), strict=False)]
        if fields != [view.fields for view in views]:
            self._begin_plans(fields)
            raise _LookedFurther
        for (changes, later), odds in known.ways.items():
            if later and later[0].places[1:]:
                sequel = NOTED + SEQUEL, crowd.sequels.number(later[0])
                changes, later = ((sequel, *changes[0]), changes[1]), ()
            own = [tuple(s._replace(places=(0,)) for s in later if p in s.places) for p in places]
            deeds = [*zip(changes, own, strict=True), ((), ())]
            yield odds, crowd.deeds.number(deeds[0]), other.deeds.number(deeds[1])

    def rows(self, a: Array, b: Array, spend: Callable[[float], None] | None = None) -> Array:
        """The rows of `pairs`, all of which are worked out if need be."""
        if len(self.pairs.odds) > _MOST_ENTRIES:
            self._begin_pairs()
        while not (rows := self.pairs.index.of(a >> self._shift, b)).all():
            self._add_pairs(a[rows == 0], b[rows == 0], spend)
        return rows

    def _add_pairs(
        self, a: Array, b: Array, spend: Callable[[float], None] | None = None, most: Any = None
    ) -> None:
        keys, b = (each[:most] for each in distinct_pairs(a >> self._shift, b))
        a = keys << self._shift | (keys > 0) * (2**self._shift - 1)
        count = spend and (lambda rows: spend(rows * _SECONDS_A_ROW))
        rows = self._planned(a, b, count)
        if spend:
            spend(self._plans.sizes.take(rows).sum() * _SECONDS_AN_ENTRY)
        pair, plans = self._plans.every(rows)
        odds, columns = self._plans.odds.take(plans), np.zeros((6, len(plans)), np.int32)
        columns[4:] = self._plans.columns.take(plans, 1)
        for place, codes in ((1, b), (0, a)):
            effects, rows = self._crowds[place].effects(columns[4 + place], codes.take(pair), count)
            parents, entries = effects.every(rows)
            pair, columns = pair.take(parents), columns.take(parents, 1)
            odds, found = (
                odds.take(parents) * effects.odds.take(entries),
                effects.columns[:, entries],
            )
            columns[place], columns[2 + place] = found[CODE] ^ codes.take(pair), found[NOTE]
        if self._shift and (found[TURNS_ON_GAUGE].any() or self._views[0]._shift == 0):
            self._shift = 0
            self._begin_pairs()
        else:
            self.pairs.put(keys, b, np.bincount(pair), odds, columns[:4])

    def drawn(self, a: Array, b: Array, cells: Array, finer: Callable[[Array], Array]) -> _Flips:
        table, is_busy = self._cells, len(a) > _BUSY
        room = _MOST_PAIRS // len(self._crowds[0].meetings)
        if table is None or is_busy > table.is_busy or not table.fits(self._crowds):
            table = self._cells = Cells(
                self.pairs, self._shift, self._crowds, room, is_busy=is_busy
            )
        table.catch_up()
        flips, unknown = table.drawn(a, b, cells)
        if not len(unknown):
            return _Flips(flips[0], flips[1], [])
        codes = a.take(unknown), b.take(unknown)
        rows = self.pairs.index.of(codes[0] >> self._shift, codes[1])
        new = (rows == 0).nonzero()[0]
        if len(new) and (left := room - len(self.pairs.sizes)) > 0:
            self._add_pairs(codes[0].take(new), codes[1].take(new), most=left)
            if len(new) > _WORTH_A_SECOND_LOOK:
                return self.drawn(a, b, cells, finer)
            rows = self.pairs.index.of(codes[0] >> self._shift, codes[1])
        luck = (cells.take(unknown) + finer(unknown)) / LUCK_CELLS
        found = self._searched(rows, *codes, luck)
        kind = np.min_scalar_type(max(crowd.span for crowd in self._crowds) - 1)
        first, second = (each.astype(kind, copy=False) for each in flips)
        first[unknown], second[unknown] = found[:2]
        return _Flips(first, second, [(unknown, found[2], found[3])] if found[2:].any() else [])

    def _searched(self, rows: Array, a: Array, b: Array, luck: Array) -> Array:
        found = self.pairs.columns.take(self.pairs.drawn(rows, luck), 1)
        if len(rest := (rows == 0).nonzero()[0]):
            codes = a.take(rest), b.take(rest)
            rows = self._planned(*codes, None)
            plans, luck = self._plans.drawn_with_rest(rows, luck.take(rest))
            for place in (1, 0):
                deeds = self._plans.columns[place].take(plans)
                effects, rows = self._crowds[place].effects(deeds, codes[place])
                entries, luck = effects.drawn_with_rest(rows, luck)
                found[place, rest] = effects.columns[CODE].take(entries) ^ codes[place]
                found[2 + place, rest] = effects.columns[NOTE].take(entries)
        return found

    def replayed(self, *codes: int) -> tuple[int, ...]:
        """One play die by die, for a trace: the new codes and the notes."""
        held = [Held(c.values_at(code)) for c, code in zip(self._crowds, codes, strict=True)]
        function, places, arguments = self._step
        assert function
        function(*(kept_by(self._crowds[p].kind, held[p]) for p in places), *arguments)
        both = list(zip(self._crowds, held, strict=True))
        return *(c.code_of(each) for c, each in both), *(c.note_of(each) for c, each in both)
