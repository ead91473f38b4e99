"""A mechanic played on two records, or on one, in every trial at once.

It is played in parts, as for one attack after another, so that no table is of all their ways.
Between two parts the steps that are left are kept in the first record.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from oddsmith.engine.branches import Branches
from oddsmith.engine.distinct import distinct
from oddsmith.model.roll import Array, Roll
from oddsmith.plain.mechanics.crowds.changes import Leaving, Step, carry_on
from oddsmith.plain.mechanics.crowds.crowd import Crowd
from oddsmith.plain.mechanics.crowds.one import One
from oddsmith.plain.mechanics.crowds.record import Held, kept_by
from oddsmith.plain.mechanics.crowds.tables import Finer, Flips, Tables

State = dict[str, Any]
_CARRY_ON = Step(carry_on, (0, 1), ())


def meet(
    roll: Roll,
    state: State,
    function: Callable[..., None],
    first: One,
    second: One | None = None,
    *arguments: Any,
) -> None:
    """Call `function(first, second, *arguments)` in each trial that has both, with its dice."""
    crowds = first.crowd, (second or first).crowd
    a = first.codes(state)
    b = a if second is None else second.codes(state)
    step = Step(function, (0,) if second is None else (0, 1), arguments)
    part = _Part(first, crowds[1], step, a, b)
    own, theirs, notes = roll.fated(part, function.__name__)
    while part.may_leave_steps and (goes_on := crowds[0].is_unfinished(a ^ own)).any():
        part = _Part(first, crowds[1], _CARRY_ON, a ^ own, (b ^ theirs) * goes_on)
        more = roll.fated(part, f"{function.__name__}, next part")
        own, theirs, notes = own ^ more.first, theirs ^ more.second, notes + more.notes
    if roll.is_traced:
        noted = np.zeros((2, len(a)), np.int32)
        for trials, added in notes:
            for place, crowd in enumerate(crowds):
                noted[place, trials] = crowd.notes_added(noted[place, trials], added[place])
        found, replayed = (a ^ own, b ^ theirs, *noted), partial(_replayed, crowds, step)
        roll.played(replayed, function.__name__, (a, b), found, (a != 0) & (b != 0))
    first.flip(state, own)
    if second is not None:
        second.flip(state, theirs)
    for trials, noted in notes:
        for crowd, each in zip(crowds, noted, strict=True):
            crowd.take_note(state, trials, each)


def prospects(
    state: State, function: Callable[..., None], first: One, second: One, *arguments: Any
) -> tuple[Array, Array]:
    """Whether `meet` might change anything in each trial, and the second gauge's mean loss."""
    a, b, other = first.codes(state), second.codes(state), second.crowd
    trials = ((a != 0) & (b != 0)).nonzero()[0]
    step, own, theirs = Step(function, (0, 1), arguments), a.take(trials), b.take(trials)
    odds = np.ones(len(trials))
    while step is not _CARRY_ON or first.crowd.is_unfinished(own).any():
        tables = _Part(first, other, step, own, theirs).tables(in_parts=True)
        rows = tables.rows(own, theirs)
        parents, entries = tables.pairs.every(rows)
        flips, step = tables.pairs.at(entries), _CARRY_ON
        ways = [trials.take(parents), own.take(parents) ^ flips[0], theirs.take(parents) ^ flips[1]]
        odds = odds.take(parents) * tables.pairs.odds.take(entries)
        (trials, own, theirs), odds = distinct(ways, odds) or (ways, odds)
    before, after = other.values({other.name: np.array([b.take(trials), theirs])}, other.gauge)
    changes = (own != a.take(trials)) | (theirs != b.take(trials))
    losses = odds * (before - after)
    return np.bincount(trials, changes, len(a)) > 0, np.bincount(trials, losses, len(a))


class _Part:
    """The fates of a step on two columns of codes."""

    def __init__(self, first: One, other: Crowd[Any], step: Step, a: Array, b: Array) -> None:
        self._first, self._other, self._step, self._a, self._b = first, other, step, a, b

    def tables(self, *, in_parts: bool) -> Tables:
        """Where each way costs a row, a whole call is better than its parts, as its ways merge."""
        crowd, who, _ = self._first
        key = self._other.name, self._step, in_parts, type(who) is int and crowd.kinds[who]
        if (tables := crowd.tables.get(key)) is None:
            leaving = Leaving(singles=True, pairs=in_parts, wide=crowd.gauge)
            tables = crowd.tables[key] = Tables(crowd, self._other, self._step, leaving)
        self._tables = tables
        return tables

    @property
    def may_leave_steps(self) -> bool:
        """Once it has been played."""
        return self._tables.plans.leave_steps

    def branches(self, spend: Callable[[float], None]) -> tuple[Branches, Array]:
        rows = self.tables(in_parts=False).rows(self._a, self._b, spend)
        return self._tables.pairs, rows

    def taken(self, ways: Array) -> Flips:
        rows, pairs = self.tables(in_parts=False).rows(self._a, self._b), self._tables.pairs
        found = pairs.at(pairs.first.take(rows) + ways)
        notes = [(np.arange(len(rows)), found[2:])] if found[2:].any() else []
        return Flips(found[0], found[1], notes)

    def drawn(self, cells: Array, finer: Finer) -> Flips:
        return self.tables(in_parts=True).drawn(self._a, self._b, cells, finer)


def _replayed(crowds: tuple[Crowd[Any], ...], step: Step, *codes: int) -> tuple[int, ...]:
    """One play die by die, for a trace: the new codes and the notes."""
    held = [Held(crowd.values_at(code)) for crowd, code in zip(crowds, codes, strict=True)]
    assert step.function
    step.function(*(kept_by(crowds[p].kind, held[p]) for p in step.places), *step.arguments)
    both = list(zip(crowds, held, strict=True))
    return *(c.code_of(each) for c, each in both), *(c.note_of(each) for c, each in both)
