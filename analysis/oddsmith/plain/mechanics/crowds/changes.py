"""Every way that a function can change its records, worked out once for each thing it reads."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from oddsmith.errors import BadInput
from oddsmith.model.game import is_built_in
from oddsmith.model.rulebook import Book
from oddsmith.plain.dealers import dealer
from oddsmith.plain.every_way import TooManyWays, every_way
from oddsmith.plain.mechanics.crowds.record import ANY, Record, Values, write_to
from oddsmith.plain.mechanics.crowds.scene import Queueing, Reads, Scene, Step
from oddsmith.plain.mechanics.crowds.shelf import Known, Shelf
from oddsmith.plain.watchdog import Watchdog

_MOST_WAYS = 50_000

# New values of fields, and amounts of notes, in the order of their names.
Change = tuple[tuple[str, Any], ...]
# A change for each record, and then the steps that are still to be played.
Way = tuple[tuple[Change, ...], tuple[Step, ...]]
# A field of the engine's own: the steps that a record has yet to play on itself and another.
LATER = " later"


class Leaving(NamedTuple):
    """Which queued steps are left to be played from tables of their own.

    With `singles`, those at the end that concern one record. With `pairs`, all but the first. A
    designer's function is left to be played live if its table would be large, as a `probe` tells
    from the `wide` fields that it reads. Each has about `width` values; the first is the gauge.
    """

    singles: bool = False
    pairs: bool = False
    wide: tuple[str, ...] = ()
    width: int = 1
    probe: bool = False

    @property
    def whole(self) -> Leaving:
        return Leaving(wide=self.wide, width=self.width)


_NOTHING = Leaving()


class Changes:
    def __init__(self, kind: type[Record], book: Book) -> None:
        self.kind, self.book, self.dog = kind, book, Watchdog()
        # What a designer's own mechanics find outside themselves may be edited between runs.
        self._shelf = Shelf.under(book) if is_built_in(kind) else Shelf(book)

    def known(self, step: Step, records: Sequence[Values], book: Book, leaving: Leaving) -> Known:
        work_out = partial(self._worked_out, step, records, leaving)
        known = self._shelf.known(step, leaving, records, work_out)
        book.reads |= known.book_reads
        return known

    def _worked_out(self, step: Step, records: Sequence[Values], leaving: Leaving) -> Known:
        book, reads = self.book.fresh(), [set[str]() for _ in records]
        step, ways = step._replace(places=tuple(range(len(records)))), dict[Way, float]()
        if leaving.probe:
            return self._probed(step, records, leaving)

        def marked(step: Step) -> Step:
            may_go_live = leaving.wide and (records[1:] or not leaving.pairs)
            if not (may_go_live and self._is_too_wide(step, records, reads, leaving)):
                return step
            if not leaving.pairs:  # a probe has looked at what came of it, and is no narrower
                raise TooManyWays
            return Step(play_live, (0, 1), (step,))

        if (live := marked(step)) is not step:
            return Known({(((), ()), (live,)): 1.0}, reads, book.reads)
        try:
            scenes = list(
                self._scenes(
                    step, records, reads, book, _NOTHING if leaving.pairs else leaving.whole
                )
            )
        except TooManyWays:
            raise BadInput(
                f"the dice of {step.name} fall in over {_MOST_WAYS:,} "
                "ways, too many to keep a table of. Roll them as one total, or in a @mechanic."
            ) from None
        for scene, odds in scenes:
            changes = tuple(tuple(sorted(written.items())) for written in scene.written)
            leaves = leaving.whole if scene.was_hurried and not leaving.pairs else leaving
            queue = list(map(marked, scene.queue))
            for way, chance in self._after(changes, queue, records, reads, book, leaves):
                ways[way] = ways.get(way, 0) + odds * chance
        return Known(ways, reads, book.reads, len(scenes))

    def _scenes(
        self,
        step: Step,
        records: Sequence[Values],
        reads: Reads,
        book: Book,
        hurried: Leaving,
        after_each: Callable[[], None] = lambda: None,
    ) -> Iterator[tuple[_Scene, float]]:
        version, dealing = step.version_in(book), Queueing(book)

        def play() -> _Scene:
            scene = dealing.scene = _Scene(self, records, reads, book, hurried)
            version(*scene.records, *step.arguments)
            after_each()
            return scene

        return every_way(self.dog.timing(play), book, _MOST_WAYS, dealing)

    def _is_too_wide(
        self, step: Step, records: Sequence[Values], reads: Reads, leaving: Leaving
    ) -> bool:
        """It is tried on set amounts, or the answer would itself need a table by them all."""
        book = self.book.fresh()  # what a probe reads, no trial need have read
        if not step.function or is_built_in(step.function_in(book)):
            return False
        gauge, probing = leaving.wide[0], leaving.whole._replace(probe=True)
        full: Values = dict.fromkeys(leaving.wide, leaving.width) | {ANY + gauge: True}
        return any(
            self.asked(step, records, [amounts] * 2, reads, book, probing).plays == 0
            for amounts in (full, full | {gauge: 1})
        )

    def _probed(self, step: Step, records: Sequence[Values], leaving: Leaving) -> Known:
        """It has no `plays` if it is to be played live."""
        from oddsmith.plain.mechanics.crowds.probing import goes_live

        reads, book = [set[str]() for _ in records], self.book.fresh()

        def play(can_be_live: bool, after_each: Callable[[], None]) -> None:
            hurried = leaving.whole if can_be_live else _NOTHING
            self._scenes(step, records, reads, book, hurried, after_each)

        is_live = goes_live(step.function_in(book), play, reads, leaving.wide, leaving.width)
        return Known({}, reads, set(), plays=0 if is_live else 1)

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
            leaving = leaving.whole
        if leaving.singles and queue:
            now = len(queue[0].places) > 1 and queue[0].function is not play_live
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
                    way = _added(changes, more, step.places), moved(left, step.places)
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
        write_to(written, field, value)
    return tuple(sorted(written.items()))


def moved(steps: tuple[Step, ...], places: tuple[int, ...]) -> tuple[Step, ...]:
    return steps and tuple(Step(f, tuple(places[p] for p in own), given) for f, own, given in steps)


def carry_on(first: Record, second: Record) -> None:
    """The steps that were left for `LATER`."""
    keeper: Any = first._keeper
    if steps := keeper.read(LATER):
        keeper.write(LATER, ())
        keeper.scene.queue += steps


def play_live(first: Record, second: Record, step: Step) -> None:
    """It only marks a step for `Live`, which takes it before any table can."""
    raise NotImplementedError


class _Scene(Scene):
    def __init__(
        self, changes: Changes, values: Sequence[Values], reads: Reads, book: Book, hurried: Leaving
    ):
        super().__init__(changes.kind, values, reads)
        self._asked = partial(changes.asked, book=book, leaving=hurried)
        self.was_hurried = False

    def hurry(self) -> None:
        """Each step is one choice among its ways."""
        for step in self.queue:
            more: tuple[Change, ...] = (step.arguments,)
            if step.function:
                known = self._asked(step, self.values, self.written, self.reads)
                more, _ = dealer().choose(known.options, None)
            for place, change in zip(step.places, more, strict=True):
                for field, value in change:
                    write_to(self.written[place], field, value)
        self.queue, self.waiting, self.was_hurried = [], set(), True
