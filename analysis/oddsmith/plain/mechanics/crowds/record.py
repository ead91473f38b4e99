"""`Record`: something with fields, which plain code reads and changes."""

from __future__ import annotations

import typing
from collections.abc import Iterable, Iterator, MutableSet
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from oddsmith.errors import BadInput, listing, quoted
from oddsmith.model.rulebook import Book
from oddsmith.names import suggestion
from oddsmith.plain.mechanics.odds import is_steady

Values = dict[str, Any]
# Before the name of a note, among the changes to a record's fields.
NOTED = "+"
# Before the name of a number that is never below 0, for whether it is above.
ANY = "?"
_LARGEST = 1_000_000
_WANTED = {
    int: f"a whole number up to {_LARGEST:,}. Put roll(…) round dice, and divide with //",
    bool: "True or False",
    MutableSet: 'a set of words, such as {"disarmed"}',
}


class Keeper(Protocol):
    """Holds a record's values for it."""

    def read(self, field: str) -> Any: ...

    def write(self, field: str, value: Any) -> None: ...


class Held(Values):
    """The keeper of a record that nobody is watching."""

    def read(self, field: str) -> Any:
        return self[field]

    def write(self, field: str, value: Any) -> None:
        write_to(self, field, value)


def write_to(values: Values, field: str, value: Any) -> None:
    values[field] = values.get(field, 0) + value if field[0] == NOTED else value


class Record:
    """Declare fields with defaults, as in a dataclass. A set of words is a `MutableSet[str]`."""

    _never_below_0: ClassVar[tuple[str, ...]] = ()
    _defaults: ClassVar[Values] = {}
    _kinds: ClassVar[dict[str, Any]] = {}
    _keeper: Keeper

    def __init_subclass__(cls) -> None:
        hints = {k: v for k, v in typing.get_type_hints(cls).items() if not k.startswith("_")}
        cls._kinds = {name: typing.get_origin(hint) or hint for name, hint in hints.items()}
        own = {name: cls._checked(name, vars(cls)[name]) for name in hints if name in vars(cls)}
        cls._defaults = cls._defaults | own
        for name in own:
            delattr(cls, name)

    def __init__(self, **values: Any) -> None:
        checked = {name: self._checked(name, value) for name, value in values.items()}
        vars(self)["_keeper"] = Held(self._defaults | checked)

    @classmethod
    def is_handled_under(cls, book: Book) -> bool:
        """Whether a house rule replaces some mechanic that is given such a record."""
        return any(cls in each.hints for each in book.replacements)

    def _has(self, field: str) -> bool:
        """Whether any of the gauge is left. A table need not then tell one amount from another."""
        return bool(self._keeper.read(ANY + field))

    def note(self, name: str, amount: int) -> None:
        """Add to a running total that is kept for the whole crowd, and that no mechanic reads."""
        if amount:
            self._keeper.write(NOTED + name, int(amount))

    if not TYPE_CHECKING:

        def __getattr__(self, field):
            if field not in self._kinds:
                raise AttributeError(field) if field.startswith("_") else self._unknown(field)
            if self._kinds[field] is MutableSet:
                return _Words(self._keeper, field)
            return self._keeper.read(field)

        def __setattr__(self, field, value):
            self._keeper.write(field, value := self._checked(field, value))
            if field in self._never_below_0:
                self._keeper.write(ANY + field, value > 0)

    def __repr__(self) -> str:
        return f"a {type(self).__name__.lower()}"

    @classmethod
    def _unknown(cls, field: str) -> BadInput:
        if isinstance(getattr(cls, field, None), property):
            return BadInput(f"{field} follows from the other fields, and cannot be set.")
        hint = suggestion(field, list(cls._kinds)) or f" It has: {listing(list(cls._kinds))}."
        return BadInput(f"a {cls.__name__.lower()} has no {field}.{hint}")

    @classmethod
    def _checked(cls, field: str, value: Any) -> Any:
        if (kind := cls._kinds.get(field)) is None:
            raise cls._unknown(field)
        if kind is int and isinstance(value, int) and abs(value) <= _LARGEST:
            return max(+value, 0) if field in cls._never_below_0 else +value
        if kind is bool and value in (False, True):
            return bool(value)
        if kind is MutableSet and isinstance(value, Iterable) and not isinstance(value, str):
            return frozenset(value)
        if kind not in _WANTED and is_steady([value]):
            return value
        wanted = _WANTED.get(kind, "a word, a number, dice or a tuple of those")
        raise BadInput(f"{field} cannot be {quoted(value)}. It must be {wanted}.")


def kept_by(kind: type[Record], keeper: Keeper) -> Record:
    record = kind.__new__(kind)
    vars(record)["_keeper"] = keeper
    return record


def values_of(record: Record) -> Values:
    assert isinstance(record._keeper, Held)
    return {name: record._keeper[name] for name in record._defaults}


class _Words(MutableSet[str]):
    """A set that lives in a field, so that every name for it sees every change."""

    def __init__(self, keeper: Keeper, field: str) -> None:
        self._keeper, self._field = keeper, field

    def __contains__(self, word: object) -> bool:
        return word in self._keeper.read(self._field)

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._keeper.read(self._field), key=repr))

    def __len__(self) -> int:
        return len(self._keeper.read(self._field))

    def add(self, value: str) -> None:
        self.update([value])

    def discard(self, value: str) -> None:
        self._keeper.write(self._field, self._keeper.read(self._field) - {value})

    def update(self, words: Iterable[str]) -> None:
        self._keeper.write(self._field, self._keeper.read(self._field).union(words))

    def copy(self) -> set[str]:
        return set(self)

    @classmethod
    def _from_iterable(cls, words: Iterable[str]) -> set[str]:  # type: ignore[override]
        return set(words)

    def __repr__(self) -> str:
        return repr(list(self))
