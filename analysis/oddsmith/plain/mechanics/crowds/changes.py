"""Every way that a function can change its records, worked out once for each thing that it reads.

A mechanic that is handed records and gives nothing is not played at once, but queued. So a blow
is worked out apart from the wound, and the ways of a long turn merge as they go. The queue is
played early only if the caller looks at a record that it may change.
"""

from __future__ import annotations

import typing
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

from oddsmith.errors import BadInput
from oddsmith.model.game import is_built_in
from oddsmith.model.rulebook import Book
from oddsmith.plain.dealers import dealer
from oddsmith.plain.every_way import Odometer, TooManyWays, every_way
from oddsmith.plain.mechanics.crowds.record import NOTED, Record, Values, kept_by
from oddsmith.plain.mechanics.mechanic import Mechanic
from oddsmith.plain.mechanics.odds import is_steady
from oddsmith.plain.mechanics.replacing import version_in
from oddsmith.plain.options import Options, options_of
from oddsmith.plain.watchdog import Watchdog

_MOST_WAYS, _MOST_KEPT, _MOST_BOOKS = 50_000, 100_000, 4

# New values of fields, and amounts of notes, in the order of their names.
Change = tuple[tuple[str, Any], ...]


class Step(NamedTuple):
    """A call, on the records in these `places`. With no function, the `arguments` are a change."""

    function: Callable[..., Any] | None
    places: tuple[int, ...]
    arguments: tuple[Any, ...]


# A change for each record, and then the steps that are still to be played.
Way = tuple[tuple[Change, ...], tuple[Step, ...]]
Reads = Sequence[set[str]]
# A field of the engine's own: the steps that a record has yet to play on itself and another.
LATER = " later"


class Leaving(NamedTuple):
    """Which queued steps are left to be played from tables of their own.

    With `singles`, those at the end that concern one record. With `pairs`, all but the first. A
    last call on both is left too, once the first record's `wide` field has been read: its ways
    would otherwise be worked out again for each of that field's many values.
    """

    singles: bool = False
    pairs: bool = False
    wide: str = ""


_NOTHING = Leaving()


class Known:
    """The ways of a call, which hold wherever the fields that it `reads` are the same."""

    def __init__(self, ways: dict[Way, float], reads: Reads, book_reads: set[str]) -> None:
        self.ways, self.book_reads = ways, frozenset(book_reads)
        self.reads = tuple(tuple(sorted(fields)) for fields in reads)

    @cached_property
    def options(self) -> Options:
        return options_of(list(self.ways), list(self.ways.values()))


class _Shelf(dict[Any, dict[Any, dict[Any, Known]]]):
    """By the call, the fields read, and their values. It serves every run under an equal book."""

    size = 0


@lru_cache(maxsize=4)
def _shelves(replacements: tuple[Any, ...]) -> list[tuple[Any, _Shelf]]:
    return []


class Changes:
    def __init__(self, kind: type[Record], book: Book) -> None:
        self.kind, self.book, self.dog = kind, book, Watchdog()
        # What a designer's own mechanics find outside themselves may be edited between runs.
        shelves = _shelves(book.replacements) if is_built_in(kind) else []
        shelf = next((each for amended, each in shelves if amended == book.amended), None)
        if shelf is None:
            shelves[:] = (book.amended, shelf := _Shelf()), *shelves[:_MOST_BOOKS]
        self._shelf = shelf

    def known(self, step: Step, records: Sequence[Values], book: Book, leaving: Leaving) -> Known:
        call = step.function, step.arguments, leaving
        for reads, by_values in self._shelf.get(call, {}).items():
            if known := by_values.get(_seen(records, reads)):
                break
        else:
            known = self._worked_out(step, records, leaving)
            if self._shelf.size > _MOST_KEPT:
                self._shelf.clear()
                self._shelf.size = 0
            self._shelf.size += 1
            by_reads = self._shelf.setdefault(call, {})
            by_reads.setdefault(known.reads, {})[_seen(records, known.reads)] = known
        book.reads |= known.book_reads
        return known

    def _worked_out(self, step: Step, records: Sequence[Values], leaving: Leaving) -> Known:
        book, reads, function = self.book.fresh(), [set[str]() for _ in records], step.function
        version: Any = version_in(book, function) if isinstance(function, Mechanic) else function

        def play() -> _Scene:
            scene = dealing.scene = _Scene(self, records, reads, book)
            version(*scene.records, *step.arguments)
            return scene

        dealing, ways = _Queueing(book), dict[Way, float]()
        try:
            scenes = every_way(self.dog.timing(play), book, _MOST_WAYS, dealing)
        except TooManyWays:
            raise BadInput(
                f"the dice of {getattr(function, '__name__', '')} fall in over {_MOST_WAYS:,} "
                "ways, too many to keep a table of. Roll them as one total, or in a @mechanic."
            ) from None
        is_wide, leaving = leaving.wide in reads[0], leaving._replace(wide="")
        for scene, odds in scenes:
            changes = tuple(tuple(sorted(written.items())) for written in scene.written)
            found: Iterable[tuple[Way, float]] = [((changes, tuple(scene.queue)), 1)]
            if not (is_wide and [each.places for each in scene.queue] == [(0, 1)]):
                left = _NOTHING if scene.was_hurried and not leaving.pairs else leaving
                found = self._after(changes, scene.queue, records, reads, book, left)
            for way, chance in found:
                ways[way] = ways.get(way, 0) + odds * chance
        return Known(ways, reads, book.reads)

    def first_step(
        self, change: Change, steps: tuple[Step, ...], record: Values, reads: set[str], book: Book
    ) -> Iterator[tuple[Change, tuple[Step, ...], float]]:
        """The ways of a change to one record and the first of some steps, with those left."""
        known = self.asked(steps[0], [record], [dict(change)], [reads], book, Leaving(singles=True))
        for ((more,), left), odds in known.ways.items():
            yield merged(change, more), left + steps[1:], odds

    def _after(
        self,
        changes: tuple[Change, ...],
        queue: Sequence[Step],
        records: Sequence[Values],
        reads: Reads,
        book: Book,
        leaving: Leaving,
    ) -> Iterator[tuple[Way, float]]:
        """The ways of some changes and then a queue. What it looks at is added to `reads`."""
        later: tuple[Step, ...] = ()
        if not leaving.pairs and any(step.places[1:] for step in queue[1:]):
            leaving = _NOTHING
        if leaving.singles and queue:
            now = len(queue[0].places) > 1
            queue, later = queue[:now], tuple(queue[now:])
        ways: dict[Way, float] = {(changes, ()): 1.0}
        for step in queue:
            before, ways = ways, {}
            for (changes, _), odds in before.items():
                if step.function is None:
                    found: dict[Way, float] = {((step.arguments,), ()): 1.0}
                else:
                    written = [dict(changes[place]) for place in range(len(changes))]
                    found = self.asked(step, records, written, reads, book, leaving).ways
                for (more, left), chance in found.items():
                    way = _added(changes, more, step.places), _moved(left, step.places)
                    ways[way] = ways.get(way, 0) + odds * chance
        return (((changes, left + later), odds) for (changes, left), odds in ways.items())

    def asked(
        self,
        step: Step,
        records: Sequence[Values],
        written: Sequence[Values],
        reads: Reads,
        book: Book,
        leaving: Leaving = _NOTHING,
    ) -> Known:
        known = self.known(step, [records[p] | written[p] for p in step.places], book, leaving)
        for place, fields in zip(step.places, known.reads, strict=True):
            reads[place].update(field for field in fields if field not in written[place])
        return known


def _seen(records: Sequence[Values], reads: Sequence[Sequence[str]]) -> tuple[Any, ...]:
    pairs = zip(records, reads, strict=True)
    return tuple([record.get(field, ...) for record, fields in pairs for field in fields])


def _added(
    changes: tuple[Change, ...], more: tuple[Change, ...], places: tuple[int, ...]
) -> tuple[Change, ...]:
    added = list(changes)
    for place, change in zip(places, more, strict=True):
        added[place] = merged(added[place], change)
    return tuple(added)


def merged(change: Change, more: Change) -> Change:
    if not (change and more):
        return change or more
    written = dict(change)
    for field, value in more:
        _write(written, field, value)
    return tuple(sorted(written.items()))


def _moved(steps: tuple[Step, ...], places: tuple[int, ...]) -> tuple[Step, ...]:
    return steps and tuple(Step(f, tuple(places[p] for p in own), given) for f, own, given in steps)


def carry_on(first: Record, second: Record) -> None:
    """The steps that were left for `LATER`."""
    keeper: Any = first._keeper
    if steps := keeper.read(LATER):
        keeper.write(LATER, ())
        keeper.scene.queue += steps


def _write(written: Values, field: str, value: Any) -> None:
    written[field] = written.get(field, 0) + value if field[0] == NOTED else value


class _Scene:
    """One play of a function: what it has read, written and queued."""

    def __init__(self, changes: Changes, values: Sequence[Values], reads: Reads, book: Book):
        self._changes, self.values, self.reads, self._book = changes, values, reads, book
        self.written: list[Values] = [{} for _ in values]
        self.queue: list[Step] = []
        self.waiting: set[int] = set()
        self.was_hurried = False
        self.records = [kept_by(changes.kind, _Watcher(self, p)) for p in range(len(values))]

    def hurry(self) -> None:
        """Play the queue, each step as one choice among its ways."""
        for step in self.queue:
            more: tuple[Change, ...] = (step.arguments,)
            if step.function:
                known = self._changes.asked(step, self.values, self.written, self.reads, self._book)
                more, _ = dealer().choose(known.options, None)
            for place, change in zip(step.places, more, strict=True):
                for field, value in change:
                    _write(self.written[place], field, value)
        self.queue, self.waiting, self.was_hurried = [], set(), True


class _Watcher(NamedTuple):
    scene: _Scene
    place: int

    def read(self, field: str) -> Any:
        scene, place = self
        if place in scene.waiting:
            scene.hurry()
        if field in scene.written[place]:
            return scene.written[place][field]
        if field not in scene.values[place]:
            raise BadInput(f"{field} is kept only for code that spells it out, as in `.{field}`.")
        scene.reads[place].add(field)
        return scene.values[place][field]

    def write(self, field: str, value: Any) -> None:
        scene, place = self
        if place in scene.waiting:
            scene.queue.append(Step(None, (place,), ((field, value),)))
        else:
            _write(scene.written[place], field, value)


class _Queueing(Odometer):
    scene: _Scene

    def called(self, mechanic: Any, version: Any, arguments: Any, named: Any) -> Any:
        keepers = [each._keeper for each in arguments[:2] if isinstance(each, Record)]
        places = tuple(keeper.place for keeper in keepers if isinstance(keeper, _Watcher))
        rest = arguments[len(places) :]
        if named or not (len(set(places)) == len(places) > 0 and is_steady(rest)):
            return version(*arguments, **named)
        if _queued_with(mechanic.function) != (len(places), len(arguments)):
            return version(*arguments)
        self.scene.queue.append(Step(mechanic, places, rest))
        self.scene.waiting.update(places)
        return None


@cache
def _queued_with(function: Callable[..., Any]) -> tuple[int, int] | None:
    """How many records and arguments a mechanic takes, if it gives nothing."""
    hints = typing.get_type_hints(function)
    if hints.get("return") is not type(None):
        return None
    records = sum(isinstance(hint, type) and issubclass(hint, Record) for hint in hints.values())
    return records, function.__code__.co_argcount
