"""A mechanic played on two records, or on one, in every trial at once.

It is played in parts, as for one attack after another, so that no table is of all their ways.
Between two parts the steps that are left are kept in the first record.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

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
    part = _Part(_tables(first, crowds[1], step, roll.is_exact), a, b)
    own, theirs, notes = roll.fated(part, function.__name__)
    while part.tables.plans.leave_steps and (goes_on := crowds[0].is_unfinished(a ^ own)).any():
        tables = _tables(first, crowds[1], _CARRY_ON, roll.is_exact)
        part = _Part(tables, a ^ own, (b ^ theirs) * goes_on)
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
        tables = _tables(first, other, step, is_exact=False)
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


def _tables(first: One, other: Crowd[Any], step: Step, is_exact: bool) -> Tables:
    """Exact odds cost a row for each way, so they take a call whole, and its ways merge."""
    crowd, who, _ = first
    key = other.name, step, is_exact, crowd.kinds[who] if isinstance(who, int) else None
    if (tables := crowd.tables.get(key)) is None:
        leaving = Leaving(singles=True, pairs=not is_exact, wide=crowd.gauge)
        tables = crowd.tables[key] = Tables(crowd, other, step, leaving)
    return tables


class _Part(NamedTuple):
    """The fates of a step on two columns of codes."""

    tables: Tables
    a: Array
    b: Array

    def branches(self, spend: Callable[[float], None]) -> tuple[Branches, Array]:
        rows = self.tables.rows(self.a, self.b, spend)
        return self.tables.pairs, rows

    def taken(self, ways: Array) -> Flips:
        rows, pairs = self.tables.rows(self.a, self.b), self.tables.pairs
        found = pairs.at(pairs.first.take(rows) + ways)
        notes = [(np.arange(len(rows)), found[2:])] if found[2:].any() else []
        return Flips(found[0], found[1], notes)

    def drawn(self, cells: Array, finer: Finer) -> Flips:
        return self.tables.drawn(self.a, self.b, cells, finer)


def _replayed(crowds: tuple[Crowd[Any], ...], step: Step, *codes: int) -> tuple[int, ...]:
    """One play die by die, for a trace: the new codes and the notes."""
    held = [Held(crowd.values_at(code)) for crowd, code in zip(crowds, codes, strict=True)]
    assert step.function
    step.function(*(kept_by(crowds[p].kind, held[p]) for p in step.places), *step.arguments)
    both = list(zip(crowds, held, strict=True))
    return *(c.code_of(each) for c, each in both), *(c.note_of(each) for c, each in both)
