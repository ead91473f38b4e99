"""A function of records that reads too much for any table, played live on all trials at once.

It is called once for each path through its code, with `Varying` numbers. When it needs a die, or
looks at a record that has steps waiting, it is stopped. Once those have been played it is called
afresh, and told again all that it had seen.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from oddsmith.engine.branches import LUCK_CELLS, Branches
from oddsmith.engine.designer_errors import pointing_into
from oddsmith.errors import BadInput
from oddsmith.model.roll import Array, Finer
from oddsmith.plain.mechanics.crowds.changes import LATER, Change, moved, play_live
from oddsmith.plain.mechanics.crowds.crowd import Crowd
from oddsmith.plain.mechanics.crowds.live_scene import LiveScene
from oddsmith.plain.mechanics.crowds.rows import Numbered
from oddsmith.plain.mechanics.crowds.scene import Step
from oddsmith.plain.mechanics.crowds.varying import (
    Split,
    each_of,
    is_ordinary,
    number_of,
)
from oddsmith.plain.options import Options


class _Call(NamedTuple):
    """A step that is under way in some trials.

    It has `seen` the number of each trial's agenda, whose first step it is. After that come the
    codes of its records at each look, and the place of each die's result.
    """

    step: Step  # with `int` for each whole number that it is given
    depth: int
    trials: Array
    seen: tuple[Array, ...]
    die: Options | None = None  # which it waits for

    def among(self, flags: Array) -> Iterator[_Call]:
        if flags.all():
            yield self
        elif len(some := flags.nonzero()[0]):
            seen = tuple(each.take(some, -1, None, "wrap") for each in self.seen)
            yield self._replace(trials=self.trials.take(some), seen=seen)

    def told(self, news: Array) -> _Call:
        return self._replace(seen=(*self.seen, news), die=None)


class Live:
    """The calls that are under way in one meeting. They change its `codes` and add to `notes`."""

    def __init__(self, crowds: Sequence[Crowd[Any]], codes: list[Array], notes: list[Any]) -> None:
        self._crowds, self._codes, self._notes = crowds, codes, notes
        self._depths = np.zeros(len(codes[0]), np.uint16)
        self._agendas: list[tuple[Step, ...]] = []  # the steps that a record may have for later
        self._last: Step | None = None
        self._ready: list[_Call] = []
        self._looking: list[_Call] = []
        self.rolling: list[_Call] = []

    def play_on(self) -> None:
        """Until each trial is done, or waits for a die or for the tables."""
        while self._find_ready():
            self._codes[:] = (each.astype(np.int32, copy=False) for each in self._codes)
            with self._crowds[0].working():
                while self._ready:
                    self._play(self._ready.pop())

    def roll(self, fated: Callable[[_Dice], Array], among: Array | None) -> None:
        """Roll the dice that some trials are waiting for."""
        calls, self.rolling = _parted(self.rolling, lambda call: _at(among, call.trials))
        if calls:
            places = fated(_Dice(calls, len(self._depths)))
            self._ready += [call.told(places.take(call.trials)) for call in calls]

    def blamed(self, message: str) -> BadInput:
        """On the function that was last played."""
        from oddsmith.plain.mechanics.faulty_line import def_line

        if self._last is None:
            return BadInput(message)
        function = self._last.function_in(self._crowds[0].book)
        return pointing_into(function, message, def_line(function))

    def _find_ready(self) -> bool:
        self._agendas, numbers = self._crowds[0].numbered(self._codes[0], LATER)

        def may_look(call: _Call) -> Array:
            is_innermost = self._depths.take(call.trials) == call.depth
            return is_innermost & (numbers.take(call.trials) == 0)

        calls, self._looking = _parted(self._looking, may_look)
        calls += self._begun(numbers)
        for call in calls:
            codes = [self._codes[place].take(call.trials) for place in call.step.places]
            self._ready.append(call.told(np.array(codes, np.int32)))
        return bool(self._ready)

    def _begun(self, numbers: Array) -> Iterator[_Call]:
        """A call for each step that has come up to be played live."""
        steps, step_of = Numbered[Any](None), np.zeros(len(self._agendas), np.int32)
        for number in np.bincount(numbers[numbers != 0]).nonzero()[0].tolist():
            if (first := self._agendas[number][0]).function is play_live:
                (step,) = moved(first.arguments, first.places)
                given = (int if type(a) is int and is_ordinary(a) else a for a in step.arguments)
                step_of[number] = steps.number(step._replace(arguments=tuple(given)))
        for number, step in enumerate(steps[1:], 1):
            trials = (step_of == number).take(numbers).nonzero()[0]
            self._depths[trials] = depths = self._depths.take(trials) + 1
            for depth in range(depths.min(), depths.max() + 1):
                call = _Call(step, depth, trials, (numbers.take(trials),))
                yield from call.among(depths == depth)

    def _play(self, call: _Call) -> None:
        places, agendas, self._last = call.step.places, self._agendas, call.step
        scene = LiveScene([self._crowds[place] for place in places], call.seen[1:])
        try:
            stop = scene.played(call.step._replace(arguments=self._given(call, scene)))
        except Split as split:
            self._ready += [part for flags in split.parts() for part in call.among(flags)]
            return
        written = {} if stop.die else dict(zip(places, stop.written, strict=True))
        queue = () if stop.die else moved(stop.queue, places)
        follows = number_of(call.seen[0]) if stop.is_over else 0

        def first_deed(change: Change, queue: tuple[Step, ...], follows: int) -> int:
            return self._crowds[0].effects.deed(((LATER, queue + agendas[follows][1:]), *change))

        first, second = (tuple(sorted(written.get(place, {}).items())) for place in (0, 1))
        own = each_of(first_deed, first, queue, follows)
        self._befall(call.trials, (own, each_of(self._crowds[1].effects.deed, second)))
        if stop.is_over:
            self._depths[call.trials] = call.depth - 1
        else:
            (self.rolling if stop.die else self._looking).append(call._replace(die=stop.die))

    def _given(self, call: _Call, scene: LiveScene) -> tuple[Any, ...]:
        """The arguments of a call. Its whole numbers may differ by trial, as damage does."""

        def given(place: int) -> Any:
            numbers = np.bincount(call.seen[0]).nonzero()[0].tolist()
            values = np.zeros(numbers[-1] + 1, np.int64)
            values[numbers] = [self._agendas[n][0].arguments[0].arguments[place] for n in numbers]
            return scene.number(values.take(call.seen[0]))

        arguments = enumerate(call.step.arguments)
        return tuple(given(place) if each is int else each for place, each in arguments)

    def _befall(self, trials: Array, deeds: Sequence[Any]) -> None:
        notes = np.zeros((2, len(trials)), np.int32)
        for crowd, codes, each, noted in zip(self._crowds, self._codes, deeds, notes, strict=True):
            if isinstance(each, np.ndarray) or each:
                codes[trials], noted[:] = crowd.befallen(each, codes.take(trials))
        if notes.any():
            self._notes.append((trials, notes))


def _at(flags: Array | None, trials: Array) -> Array:
    return np.ones(1, bool) if flags is None else flags.take(trials)


def _parted(calls: list[_Call], test: Callable[[_Call], Array]) -> tuple[list[_Call], list[_Call]]:
    tested = [(call, test(call)) for call in calls]
    return (
        [part for call, flags in tested for part in call.among(flags)],
        [part for call, flags in tested for part in call.among(~flags)],
    )


class _Dice:
    """The fates of the dice that some calls wait for: the place of each trial's result."""

    def __init__(self, calls: Sequence[_Call], trials: int) -> None:
        odds = [np.ones(1), *(call.die.odds for call in calls if call.die)]
        self._table, self._rows = Branches(), np.zeros(trials, np.intp)
        self._table.add(list(map(len, odds)), np.concatenate(odds))
        for row, call in enumerate(calls, 1):
            self._rows[call.trials] = row

    def branches(self, spend: Callable[[float], None]) -> tuple[Branches, Array]:
        return self._table, self._rows

    def taken(self, ways: Array) -> Array:
        return ways

    def drawn(self, cells: Array, finer: Finer) -> Array:
        rows = self._rows.take(some := (self._rows != 0).nonzero()[0])
        entries = self._table.drawn(rows, (cells.take(some) + finer(some)) / LUCK_CELLS)
        places = np.zeros(len(cells), np.int32)
        places[some] = entries - self._table.first.take(rows)
        return places
