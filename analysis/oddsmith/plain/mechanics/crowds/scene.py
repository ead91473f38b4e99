"""One play of a function on its records: what it reads and writes, and the calls that it queues.

A mechanic that is handed records and gives nothing is not played at once, but queued. So a blow
is worked out apart from the wound, and the ways of a long turn merge as they go. The queue is
played early only if the caller looks at a record that it may change.
"""

from __future__ import annotations

import inspect
import typing
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from oddsmith.dice import Die
from oddsmith.errors import BadInput
from oddsmith.model.rulebook import Book
from oddsmith.plain.every_way import Odometer
from oddsmith.plain.mechanics.crowds.record import Record, Values, kept_by, write_to
from oddsmith.plain.mechanics.mechanic import Mechanic
from oddsmith.plain.mechanics.odds import is_steady
from oddsmith.plain.mechanics.replacing import version_in

Reads = Sequence[set[str]]


class Step(NamedTuple):
    """A call, on the records in these `places`. With no function, the `arguments` are a change."""

    function: Callable[..., Any] | None
    places: tuple[int, ...]
    arguments: tuple[Any, ...]

    @property
    def name(self) -> str:
        return getattr(self.function, "__name__", "")

    def version_in(self, book: Book) -> Any:
        function = self.function
        return version_in(book, function) if isinstance(function, Mechanic) else function

    def function_in(self, book: Book) -> Any:
        """The `def` that is in force."""
        return getattr(version := self.version_in(book), "function", version)


class Scene:
    def __init__(self, kind: type[Record], values: Sequence[Values], reads: Reads) -> None:
        self.values, self.reads = values, reads
        self.written: list[Values] = [{} for _ in values]
        self.queue: list[Step] = []
        self.waiting: set[int] = set()
        self.records = [kept_by(kind, _Watcher(self, place)) for place in range(len(values))]

    def hurry(self) -> None:
        """Play the queue."""
        raise NotImplementedError


class _Watcher(NamedTuple):
    scene: Scene
    place: int

    def read(self, field: str) -> Any:
        scene, place = self
        if place in scene.waiting:
            scene.hurry()
        if field in scene.written[place]:
            return scene.written[place][field]
        try:
            value = scene.values[place][field]
        except KeyError:
            message = f"{field} is kept only for code that spells it out, as in `.{field}`."
            raise BadInput(message) from None
        scene.reads[place].add(field)
        return value

    def write(self, field: str, value: Any) -> None:
        scene, place = self
        if place in scene.waiting:
            scene.queue.append(Step(None, (place,), ((field, value),)))
        else:
            write_to(scene.written[place], field, value)


class Queueing(Odometer):
    scene: Scene

    def called(self, mechanic: Any, version: Any, arguments: Any, named: Any) -> Any:
        if named and _queued_with(mechanic.function):
            bound = inspect.signature(mechanic.function).bind(*arguments, **named)
            arguments, named = bound.args, bound.kwargs
        if named or not (places := self._places_if_queued(mechanic, arguments)):
            return self._at_once(version, arguments, named)
        _check_whole(mechanic, arguments)
        self.scene.queue.append(Step(mechanic, places, arguments[len(places) :]))
        self.scene.waiting.update(places)
        return None

    def _places_if_queued(self, mechanic: Any, arguments: Any) -> tuple[int, ...]:
        keepers = [each._keeper for each in arguments[:2] if isinstance(each, Record)]
        places = tuple(keeper.place for keeper in keepers if isinstance(keeper, _Watcher))
        can_wait = len(set(places)) == len(places) > 0 and is_steady(arguments[len(places) :])
        is_whole = can_wait and _queued_with(mechanic.function) == (len(places), len(arguments))
        return places if is_whole else ()

    def _at_once(self, version: Any, arguments: Any, named: Any) -> Any:
        return version(*arguments, **named)


def _check_whole(mechanic: Mechanic[..., None], arguments: Sequence[Any]) -> None:
    """Now, while the line that calls it is still running."""
    for place, given in enumerate(arguments):
        if type(given) in (float, Fraction):
            name = mechanic.function.__code__.co_varnames[place]
            if typing.get_type_hints(mechanic.function).get(name) in (int, Die):
                raise BadInput(f"{name} must be a whole number, and not {given}. Divide with //.")


@cache
def _queued_with(function: Callable[..., Any]) -> tuple[int, int] | None:
    """How many records and arguments a mechanic takes, if it gives nothing."""
    hints = typing.get_type_hints(function)
    if hints.get("return") is not type(None):
        return None
    records = sum(isinstance(hint, type) and issubclass(hint, Record) for hint in hints.values())
    return records, function.__code__.co_argcount
