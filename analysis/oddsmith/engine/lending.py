"""Versions of a rule that are played side by side borrow the tables of the first.

Borrowed tables go on filling under the first version's book. So a loan is good only for as long
as they have read no entry in which the two books differ.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from oddsmith.model.game import is_built_in
from oddsmith.model.rulebook import Book

Key = tuple[Any, ...]


class NoLoan(Exception):
    """This version needs tables of its own, and must be played again."""


class Lender:
    def __init__(self, book: Book) -> None:
        self._first, self._book = book, book.fresh()
        self._holders: dict[Key, Any] = {}
        self._has_played = False

    @contextmanager
    def to(self, book: Book) -> Iterator[None]:
        """Round each play of a version, that of the first version before any other."""
        if (self._first.replacements, self._first.own) != (book.replacements, book.own):
            raise NoLoan
        self._check(changed := changed_entries(self._first, book))
        token = _lender.set(self)
        try:
            yield
        finally:
            _lender.reset(token)
        self._check(changed)
        book.reads |= self._book.reads
        self._has_played = True

    def lend(self, holder: Any, key: Key) -> None:
        if key in self._holders:
            holder.__dict__ = vars(self._holders[key])
        elif not self._has_played:
            holder.book, self._holders[key] = self._book, holder
        else:
            raise NoLoan

    def _check(self, changed: list[str]) -> None:
        if is_any_read(changed, self._book.reads):
            raise NoLoan


def is_any_read(entries: list[str], reads: Collection[str]) -> bool:
    return any(f"{name}.".startswith(f"{read}.") for name in entries for read in reads)


def changed_entries(first: Book, other: Book) -> list[str]:
    """Raises NoLoan for any other difference, such as a new row, which no read would show."""
    changed = []
    for section in first.amended.keys() | other.amended.keys():
        if not (is_built_in(section) or (section in first.own and section in other.own)):
            continue  # only a house rule that the other lacks can read it
        old, new = first.entries(section), other.entries(section)
        if list(old) != list(new):
            raise NoLoan
        changed += [name for name in old if old[name].value != new[name].value]
    return changed


_lender: ContextVar[Lender | None] = ContextVar("lender", default=None)


def borrow(holder: Any, key: Key) -> None:
    """For a new holder of tables, which turn on nothing but its `book` and this key."""
    if lender := _lender.get():
        lender.lend(holder, key)
