"""A mechanic played on two records, or on one, in every trial at once."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from oddsmith.engine.distinct import distinct
from oddsmith.engine.sampling.sampler import Sampler, generator
from oddsmith.model.roll import Array, Roll
from oddsmith.plain.mechanics.crowds.changes import Leaving
from oddsmith.plain.mechanics.crowds.crowd import Crowd
from oddsmith.plain.mechanics.crowds.one import One
from oddsmith.plain.mechanics.crowds.parts import CARRY_ON, leaving_for, played, tables_of
from oddsmith.plain.mechanics.crowds.record import Held, kept_by
from oddsmith.plain.mechanics.crowds.scene import Step

State = dict[str, Any]
_Function = Callable[..., None]
_Codes = tuple[Array, Array]  # before and after
_Test = Callable[[_Codes, _Codes], Array]
_FEWEST_TRIES = 256


def meet(
    roll: Roll,
    state: State,
    function: _Function,
    first: One,
    second: One | None = None,
    *arguments: Any,
) -> None:
    """Call `function(first, second, *arguments)` in each trial that has both, with its dice."""
    crowds = first.crowd, (second or first).crowd
    a = first.codes(state)
    b = a if second is None else second.codes(state)
    step = Step(function, (0,) if second is None else (0, 1), arguments)
    own, theirs, notes = played(roll, step, first, crowds[1], a, b)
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


def mean_loss(state: State, function: _Function, first: One, second: One) -> Array:
    """What `meet` would take from the second's gauge in each trial, on average."""
    a, b, other = first.codes(state), second.codes(state), second.crowd
    trials, _, after, odds = _every_way(function, first, other, a, b)
    losses = other.values_of(b.take(trials), other.gauge) - other.values_of(after, other.gauge)
    return np.bincount(trials, odds * losses, len(a))


def may_change(state: State, function: _Function, first: One, second: One) -> Array:
    """Whether `meet` might change anything in each trial."""

    def changes(own: _Codes, theirs: _Codes) -> Array:
        return np.not_equal(*own) | np.not_equal(*theirs)

    return _may(changes, state, function, first, second)


def may_harm(state: State, function: _Function, first: One, second: One) -> Array:
    """Whether it might take from the second's gauge."""

    def harms(own: _Codes, theirs: _Codes) -> Array:
        return np.greater(*second.crowd.values_of(np.array(theirs), second.crowd.gauge))

    return _may(harms, state, function, first, second)


def _may(test: _Test, state: State, function: _Function, first: One, second: One) -> Array:
    a, b, other = first.codes(state), second.codes(state), second.crowd
    passes, step = np.zeros(len(a), bool), Step(function, (0, 1), ())
    # One way is proof, and is found far sooner than all the ways of a wide function are.
    sampler, is_wide = Sampler(generator(0)), leaving_for(first.crowd, other, is_exact=False).wide
    while is_wide and len(unsure := ((a != 0) & (b != 0) & ~passes).nonzero()[0]):
        sampler.n = len(trials := np.resize(unsure, max(len(unsure), _FEWEST_TRIES)))
        own, theirs = a.take(trials), b.take(trials)
        flips = played(Roll(sampler), step, first, other, own, theirs)
        if not (found := test((own, own ^ flips.first), (theirs, theirs ^ flips.second))).any():
            break
        passes[trials[found]] = True
    trials, own, theirs, _ = _every_way(function, first, other, a * ~passes, b)
    passes[trials[test((a.take(trials), own), (b.take(trials), theirs))]] = True
    return passes


def _every_way(
    function: _Function, first: One, other: Crowd[Any], a: Array, b: Array
) -> tuple[Array, Array, Array, Array]:
    """For each way: its trial, the two new codes and its odds."""
    trials = ((a != 0) & (b != 0)).nonzero()[0]
    step, own, theirs = Step(function, (0, 1), ()), a.take(trials), b.take(trials)
    odds = np.ones(len(trials))
    while len(trials) and (step is not CARRY_ON or first.crowd.is_unfinished(own).any()):
        tables = tables_of(first, other, step, Leaving(singles=True, pairs=True))
        rows = tables.rows(own, theirs)
        parents, entries = tables.pairs.every(rows)
        flips, step = tables.pairs.at(entries), CARRY_ON
        ways = [trials.take(parents), own.take(parents) ^ flips[0], theirs.take(parents) ^ flips[1]]
        odds = odds.take(parents) * tables.pairs.odds.take(entries)
        (trials, own, theirs), odds = distinct(ways, odds) or (ways, odds)
    return trials, own, theirs, odds


def _replayed(crowds: tuple[Crowd[Any], ...], step: Step, *codes: int) -> tuple[int, ...]:
    """One play die by die, for a trace: the new codes and the notes."""
    held = [Held(crowd.values_at(code)) for crowd, code in zip(crowds, codes, strict=True)]
    assert step.function
    step.function(*(kept_by(crowds[p].kind, held[p]) for p in step.places), *step.arguments)
    both = list(zip(crowds, held, strict=True))
    return *(c.code_of(each) for c, each in both), *(c.note_of(each) for c, each in both)
