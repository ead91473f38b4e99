"""A function of records that reads too much for any table, played live on all trials at once.

It is called once for each path through its code, with `Varying` numbers. When it needs a die, or
looks at a record that has steps waiting, it is stopped. Once those have been played it is called
afresh, and told again all that it had seen.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from oddsmith.engine.branches import LUCK_CELLS, Branches
from oddsmith.model.roll import Array, Finer
from oddsmith.plain.dealers import dealt_by
from oddsmith.plain.mechanics.crowds.changes import LATER, Change, moved, play_live
from oddsmith.plain.mechanics.crowds.crowd import Crowd
from oddsmith.plain.mechanics.crowds.record import ANY, Values
from oddsmith.plain.mechanics.crowds.rows import Numbered
from oddsmith.plain.mechanics.crowds.scene import Queueing, Scene, Step
from oddsmith.plain.mechanics.crowds.varying import (
    Interruption,
    Split,
    Varying,
    agreed,
    each_of,
    interruptible,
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

    def _find_ready(self) -> bool:
        agendas, numbers = self._crowds[0].numbered(self._codes[0], LATER)
        self._agendas = agendas

        def may_look(call: _Call) -> Array:
            is_innermost = self._depths.take(call.trials) == call.depth
            return is_innermost & (numbers.take(call.trials) == 0)

        calls, self._looking = _parted(self._looking, may_look)
        kinds, kind_of = Numbered[Any](None), np.zeros(len(agendas), np.int32)
        for number in np.bincount(numbers[numbers != 0]).nonzero()[0].tolist():
            if (first := agendas[number][0]).function is play_live:
                (step,) = moved(first.arguments, first.places)
                given = tuple(
                    int if type(a) is int and is_ordinary(a) else a for a in step.arguments
                )
                kind_of[number] = kinds.number(step._replace(arguments=given))
        for kind, step in enumerate(kinds[1:], 1):
            calls += self._begun(step, (kind_of == kind).take(numbers).nonzero()[0], numbers)
        for call in calls:
            codes = [self._codes[place].take(call.trials) for place in call.step.places]
            self._ready.append(call.told(np.array(codes, np.int32)))
        return bool(self._ready)

    def _begun(self, step: Step, trials: Array, numbers: Array) -> Iterator[_Call]:
        self._depths[trials] = depths = self._depths.take(trials) + 1
        for depth in range(depths.min(), depths.max() + 1):
            yield from _Call(step, depth, trials, (numbers.take(trials),)).among(depths == depth)

    def _play(self, call: _Call) -> None:
        places, agendas = call.step.places, self._agendas
        scene = _Scene([self._crowds[place] for place in places], call.seen[1:])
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

    def _given(self, call: _Call, scene: _Scene) -> tuple[Any, ...]:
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


class _Stop(Interruption):
    """Where a call has got to. It is a copy, since a `finally` may yet change the scene."""

    def __init__(self, scene: Scene, die: Options | None = None, *, is_over: bool = False) -> None:
        super().__init__()
        self.written, self.queue = [dict(each) for each in scene.written], tuple(scene.queue)
        self.die, self.is_over = die, is_over


class _Scene(Scene):
    def __init__(self, crowds: Sequence[Crowd[Any]], seen: Sequence[Array]) -> None:
        super().__init__(crowds[0].kind, [{} for _ in crowds], [set() for _ in crowds])
        self._crowds, self._seen = crowds, iter(seen)
        self.varying: list[Varying] = []
        self.hurry()

    def played(self, step: Step) -> _Stop:
        book, dog = self._crowds[0].book, self._crowds[0].changes.dog
        call = partial(step.version_in(book), *self.records, *step.arguments)
        (dealing := _Dealing(book)).scene = self
        try:
            with dealt_by(dealing), interruptible():
                dog.timing(call)()
        except _Stop as stop:
            return stop
        except Exception:
            if self.varying:  # only a fault with plain numbers is the designer's
                raise Split(self.varying[0].values) from None
            raise
        return _Stop(self, is_over=True)

    def next_seen(self, die: Options | None = None) -> Array:
        if (seen := next(self._seen, None)) is None:
            raise _Stop(self, die)
        return seen

    def hurry(self) -> None:
        self.values = list(map(partial(_Fields, self), self._crowds, self.next_seen()))
        self.written, self.queue, self.waiting = [{} for _ in self.values], [], set()

    def number(self, values: Array) -> Any:
        if type(number := number_of(values)) is Varying:
            self.varying.append(number)
        return number


class _Fields(Values):
    """The fields of some codes, each found when it is first read."""

    def __init__(self, scene: _Scene, crowd: Crowd[Any], codes: Array) -> None:
        self._scene, self._crowd, self._codes = scene, crowd, codes

    def __missing__(self, field: str) -> Any:
        crowd = self._crowd
        if field == ANY + crowd.gauge:
            self[field] = self[crowd.gauge] > 0
        elif not crowd.keeps(field):
            raise KeyError(field)
        elif crowd.kind._kinds[field] is int:
            self[field] = self._scene.number(crowd.values_of(self._codes, field))
        else:
            values, numbers = crowd.numbered(self._codes, field)
            self[field] = values[agreed(numbers)]
        return self[field]


class _Dealing(Queueing):
    scene: _Scene

    def choose(self, options: Options, label: str | None) -> Any:
        return self._result(options.values, self.scene.next_seen(options))

    def _result(self, values: Sequence[Any], places: Array) -> Any:
        """Part by part, so that a blow splits the trials by its hit and not by its damage."""
        kind = kinds.pop() if len(kinds := set(map(type, values))) == 1 else object
        if kind in (int, bool):
            column = np.array(values).take(places)
            return self.scene.number(column) if kind is int else agreed(column)
        if issubclass(kind, tuple) and len(set(map(len, values))) == 1:
            parts = [self._result(part, places) for part in zip(*values, strict=True)]
            return tuple.__new__(kind, parts)
        return values[agreed(places)]

    def _places_if_queued(self, mechanic: Any, arguments: Any) -> tuple[int, ...]:
        plain = [0 if isinstance(each, int) else each for each in arguments]
        return super()._places_if_queued(mechanic, plain)

    def _at_once(self, version: Any, arguments: Any, named: Any) -> Any:
        repr((arguments, named))  # splits on any Varying, so that a mechanic is played one way
        return version(*arguments, **named)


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
