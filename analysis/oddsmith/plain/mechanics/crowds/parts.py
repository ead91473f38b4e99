"""A step on two columns of codes, played in parts, as for one attack after another.

So no table is of all their ways. Between two parts, the steps that are left are kept in the first
record.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from oddsmith.engine.branches import Branches
from oddsmith.model.roll import Array, Fates, Finer, Roll
from oddsmith.plain.mechanics.crowds.changes import Leaving, carry_on
from oddsmith.plain.mechanics.crowds.crowd import Crowd
from oddsmith.plain.mechanics.crowds.live import Live
from oddsmith.plain.mechanics.crowds.one import One
from oddsmith.plain.mechanics.crowds.scene import Step
from oddsmith.plain.mechanics.crowds.tables import Flips, Tables

CARRY_ON = Step(carry_on, (0, 1), ())
_MOST_PARTS = 500


def played(roll: Roll, step: Step, first: One, other: Crowd[Any], a: Array, b: Array) -> Flips:
    leaving, label = leaving_for(first.crowd, other, roll.is_exact), step.name
    part = _Part(tables_of(first, other, step, leaving), a, b)
    flips = roll.fated(part, label)
    if not part.tables.plans.leave_steps:
        return flips
    return _played_out(roll, label, part, flips, tables_of(first, other, CARRY_ON, leaving))


def _played_out(roll: Roll, label: str, first: _Part, flips: Flips, rest: Tables) -> Flips:
    """The parts after the first. In each, a trial plays one step from the tables or rolls one die.

    A part that only found a step to be live hands its luck on, which keeps two versions of a rule
    on the same dice.
    """
    codes, notes = [first.a ^ flips.first, first.b ^ flips.second], flips.notes
    live, number, spared = Live(rest.crowds, codes, notes), 1, first.spared()
    for _ in range(_MOST_PARTS):
        if rest.plans.leaving.wide:
            live.play_on()
        goes_on, fated, among = rest.crowds[0].is_unfinished(codes[0]), roll.fated, None
        if spared:
            fated, among = spared.fated, spared.trials
            goes_on &= among
        elif goes_on.any() or live.rolling:
            number += 1
        else:
            return Flips(codes[0] ^ first.a, codes[1] ^ first.b, notes)
        live.roll(partial(fated, label=f"{label}, die {number}"), among)
        spared = None
        if goes_on.any():
            part = _Part(rest, codes[0], codes[1] * goes_on)
            more = fated(part, f"{label}, part {number}")
            codes[:], spared = (codes[0] ^ more.first, codes[1] ^ more.second), part.spared()
            notes += more.notes
    raise live.blamed(
        f"one {label} was still going after {_MOST_PARTS} steps. Check that any loop ends, and "
        "that a house rule calls usual and not itself."
    )


def leaving_for(first: Crowd[Any], second: Crowd[Any], is_exact: bool) -> Leaving:
    """Exact odds cost a row for each way, so they take a call whole, and its ways merge."""
    if is_exact or not first.kind.is_handled_under(first.book):
        return Leaving(singles=True, pairs=not is_exact)
    wide = tuple(dict.fromkeys(first.wide + second.wide))
    return Leaving(True, True, wide, width=2 ** max(first.bits, second.bits) // 2)


def tables_of(first: One, other: Crowd[Any], step: Step, leaving: Leaving) -> Tables:
    crowd, who, _ = first
    key = other.name, step, leaving, crowd.kinds[who] if isinstance(who, int) else None
    if (tables := crowd.tables.get(key)) is None:
        tables = crowd.tables[key] = Tables(crowd, other, step, leaving)
    return tables


class _Spared(NamedTuple):
    """Luck that some `trials` have not used."""

    trials: Array
    cells: Array
    finer: Finer

    def fated(self, fates: Fates[Any], label: str) -> Any:
        return fates.drawn(self.cells, self.finer)


class _Part:
    """The fates of a step on two columns of codes."""

    def __init__(self, tables: Tables, a: Array, b: Array) -> None:
        self.tables, self.a, self.b = tables, a, b
        self._luck: tuple[Array, Finer] | None = None

    def spared(self) -> _Spared | None:
        if not (self._luck and self.tables.plans.go_live):
            return None
        trials = self.tables.plans.spare_luck(self.a, self.b)
        return _Spared(trials, *self._luck) if trials.any() else None

    def branches(self, spend: Callable[[float], None]) -> tuple[Branches, Array]:
        rows = self.tables.rows(self.a, self.b, spend)
        return self.tables.pairs, rows

    def taken(self, ways: Array) -> Flips:
        rows, pairs = self.tables.rows(self.a, self.b), self.tables.pairs
        found = pairs.at(pairs.first.take(rows) + ways)
        notes = [(np.arange(len(rows)), found[2:])] if found[2:].any() else []
        return Flips(found[0], found[1], notes)

    def drawn(self, cells: Array, finer: Finer) -> Flips:
        self._luck = cells, finer
        return self.tables.drawn(self.a, self.b, cells, finer)
