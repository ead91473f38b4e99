"""What is known of functions that change records, kept from run to run and shared among books."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from typing import Any

from oddsmith.engine.lending import NoLoan, changed_entries, is_any_read
from oddsmith.errors import BadInput
from oddsmith.model.game import is_in_game
from oddsmith.model.rulebook import PLAYED, Book
from oddsmith.plain.mechanics.crowds.record import Values
from oddsmith.plain.mechanics.crowds.scene import Reads, Step
from oddsmith.plain.options import Options, options_of

_MOST_KEPT, _MOST_BOOKS = 100_000, 8
_recent: list[Shelf] = []


class Known:
    """The ways of a call, which hold wherever the fields that it `reads` are the same."""

    def __init__(
        self, ways: dict[Any, float], reads: Reads, book_reads: set[str], plays: int = 1
    ) -> None:
        self.ways, self.book_reads, self.plays = ways, frozenset(book_reads), plays
        self.reads = tuple(tuple(sorted(fields)) for fields in reads)

    @cached_property
    def options(self) -> Options:
        return options_of(list(self.ways), list(self.ways.values()))


class Shelf:
    """All that is known under one book: by the call, the fields read, and their values."""

    def __init__(self, book: Book) -> None:
        self._book, self._size = book.fresh(), 0
        self._calls: dict[Any, dict[Any, dict[Any, Known]]] = {}
        self._agrees = cache(partial(_agree, self._book))

    @classmethod
    def under(cls, book: Book) -> Shelf:
        """A house rule is loaded afresh for each run, so an edited one finds nothing stale."""
        same = book.replacements, book.amended
        alike = (s for s in _recent if (s._book.replacements, s._book.amended) == same)
        shelf = next(alike, None) or cls(book)
        _recent[:] = shelf, *[each for each in _recent if each is not shelf][:_MOST_BOOKS]
        return shelf

    def known(
        self, step: Step, manner: Any, records: Sequence[Values], work_out: Callable[[], Known]
    ) -> Known:
        call = step.function, step.arguments, manner
        if known := self._found(call, records):
            return known
        for other in _recent if is_in_game(step.function) else ():
            known = other._found(call, records)
            if known and self._agrees(other._book, known.book_reads):
                break
        else:
            known = work_out()
        if self._size > _MOST_KEPT:
            self._calls, self._size = {}, 0
        self._size += 1
        by_reads = self._calls.setdefault(call, {})
        by_reads.setdefault(known.reads, {})[_seen(records, known.reads)] = known
        return known

    def _found(self, call: Any, records: Sequence[Values]) -> Known | None:
        for reads, by_values in self._calls.get(call, {}).items():
            if known := by_values.get(_seen(records, reads)):
                return known
        return None


def _agree(one: Book, other: Book, reads: frozenset[str]) -> bool:
    replaced = {PLAYED + each.name for each in (*one.replacements, *other.replacements)}
    try:
        return reads.isdisjoint(replaced) and not is_any_read(changed_entries(one, other), reads)
    except (NoLoan, BadInput):
        return False


def _seen(records: Sequence[Values], reads: Sequence[Sequence[str]]) -> tuple[Any, ...]:
    pairs = zip(records, reads, strict=True)
    return tuple([record.get(field, ...) for record, fields in pairs for field in fields])
