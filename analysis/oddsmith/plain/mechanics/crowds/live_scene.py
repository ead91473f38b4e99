"""One live call of a function, on some trials at once, as far as what it has seen takes it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from oddsmith.model.roll import Array
from oddsmith.plain.dealers import dealt_by
from oddsmith.plain.mechanics.crowds.crowd import Crowd
from oddsmith.plain.mechanics.crowds.record import ANY, Values
from oddsmith.plain.mechanics.crowds.scene import Queueing, Scene, Step
from oddsmith.plain.mechanics.crowds.varying import (
    Interruption,
    Split,
    Varying,
    agreed,
    interruptible,
    number_of,
)
from oddsmith.plain.options import Options


class Stop(Interruption):
    """Where a call has got to. It is a copy, since a `finally` may yet change the scene."""

    def __init__(self, scene: Scene, die: Options | None = None, *, is_over: bool = False) -> None:
        super().__init__()
        self.written, self.queue = [dict(each) for each in scene.written], tuple(scene.queue)
        self.die, self.is_over = die, is_over


class LiveScene(Scene):
    def __init__(self, crowds: Sequence[Crowd[Any]], seen: Sequence[Array]) -> None:
        super().__init__(crowds[0].kind, [{} for _ in crowds], [set() for _ in crowds])
        self._crowds, self._seen = crowds, iter(seen)
        self.varying: list[Varying] = []
        self.hurry()

    def played(self, step: Step) -> Stop:
        book, dog = self._crowds[0].book, self._crowds[0].changes.dog
        call = partial(step.version_in(book), *self.records, *step.arguments)
        (dealing := _Dealing(book)).scene = self
        try:
            with dealt_by(dealing), interruptible():
                dog.timing(call)()
        except Stop as stop:
            return stop
        except Exception:
            if self.varying:  # only a fault with plain numbers is the designer's
                raise Split(self.varying[0].values) from None
            raise
        return Stop(self, is_over=True)

    def next_seen(self, die: Options | None = None) -> Array:
        if (seen := next(self._seen, None)) is None:
            raise Stop(self, die)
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

    def __init__(self, scene: LiveScene, crowd: Crowd[Any], codes: Array) -> None:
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
    scene: LiveScene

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
