"""A die: an exact, immutable distribution over whole numbers."""

from __future__ import annotations

import itertools
import math
import operator
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oddsmith.dice import limits
from oddsmith.errors import BadInput, quoted

if TYPE_CHECKING:
    from oddsmith.dice.table import Rollable

_PIECE = 2048
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
}
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.floor_divide,
    "max": np.maximum,
    "min": np.minimum,
}


class Test(NamedTuple):
    """Where a yes/no die came from, so that a trace can show the face behind it."""

    die: Die
    sign: str
    threshold: float


class Die:
    """An exact distribution: `Die("3d6")`, `Die(7)`, `Die([1, 1, 2])` or `Die({0: 3, 5: 1})`.

    Arithmetic on dice gives dice, and a comparison gives a yes/no die.
    """

    __slots__ = ("_hash", "faces", "is_flag", "odds", "test", "text")
    __array_ufunc__ = None  # so that `array >= d20` comes to us

    faces: NDArray[np.int64]
    odds: NDArray[np.float64]
    is_flag: bool
    text: str
    test: Test | None
    _hash: int

    def __new__(cls, spec: Die | str | int | Iterable[int] | Mapping[int, float]) -> Die:
        if isinstance(spec, Die):
            return spec
        if isinstance(spec, str):
            from oddsmith.dice.notation import read_dice

            return read_dice(spec).die
        if isinstance(spec, bool | np.bool_):
            return weighted([int(spec)], [1.0], str(bool(spec)).lower(), is_flag=True)
        if isinstance(spec, Real):
            return _constant(_whole(spec))
        if not isinstance(spec, Iterable):
            raise BadInput(f"{quoted(spec)} is not dice. Write dice such as 2d4, or a number.")
        return _listed(spec)

    @staticmethod
    def map(function: Callable[..., int], *dice: Die | str | int) -> Die:
        """One die for `function(face, face, ...)` over every throw of the given dice."""
        parts = [Die(die) for die in dice]
        limits.within(math.prod(map(len, parts)), limits.MAX_MAPPED, "throws to combine")
        results = [function(*throw) for throw in itertools.product(*(p._values() for p in parts))]
        odds = np.ones(1)
        for part in parts:
            odds = np.outer(odds, part.odds).ravel()
        is_flag = all(isinstance(result, bool | np.bool_) for result in results)
        name = getattr(function, "__name__", "map").replace("<lambda>", "map")
        text = f"{name}({', '.join(part.text for part in parts)})"
        return weighted([_whole(result) for result in results], odds, text, is_flag=is_flag)

    @property
    def low(self) -> int:
        return int(self.faces[0])

    @property
    def high(self) -> int:
        return int(self.faces[-1])

    @property
    def mean(self) -> float:
        return float(self.faces @ self.odds)

    @property
    def sd(self) -> float:
        return math.sqrt((self.faces - self.mean) ** 2 @ self.odds)

    def probability(self, face: int = True) -> float:
        """The chance of one face; of a yes, if none is named."""
        return float(self.odds[self.faces == face].sum())

    def items(self) -> list[tuple[int, float]]:
        return list(zip(self._values(), self.odds.tolist(), strict=True))

    def times(self, count: Any) -> Rollable:
        """The sum of `count` such dice; of yes/no dice, how many say yes.

        The count may be a number, a die, or an array with a count for each trial.
        """
        from oddsmith.dice import pools, table

        if isinstance(count, np.ndarray) and count.ndim:
            return table.pool_of((self,), 0, count)
        if isinstance(count, Die):
            return pools.random_total(self, count)
        return pools.total(self, _whole(count))

    def named(self, text: str) -> Die:
        return _assemble(self.faces, self.odds, self.is_flag, text, self.test)

    def _values(self) -> list[int]:
        return (self.faces.astype(bool) if self.is_flag else self.faces).tolist()

    def __add__(self, other: Die | int) -> Die:
        return combine(self, "+", _operand(other))

    def __radd__(self, other: int) -> Die:
        return combine(_operand(other), "+", self)

    def __sub__(self, other: Die | int) -> Die:
        return combine(self, "-", _operand(other))

    def __rsub__(self, other: int) -> Die:
        return combine(_operand(other), "-", self)

    def __mul__(self, other: Die | int) -> Die:
        return combine(self, "*", _operand(other))

    def __rmul__(self, other: int) -> Die:
        return combine(_operand(other), "*", self)

    def __floordiv__(self, other: Die | int) -> Die:
        return combine(self, "/", _operand(other))

    def __rfloordiv__(self, other: int) -> Die:
        return combine(_operand(other), "/", self)

    def __neg__(self) -> Die:
        return weighted(-self.faces, self.odds, f"-{bracketed(self)}")

    def __le__(self, other: Any) -> Any:
        return self._compare("<=", other)

    def __lt__(self, other: Any) -> Any:
        return self._compare("<", other)

    def __ge__(self, other: Any) -> Any:
        return self._compare(">=", other)

    def __gt__(self, other: Any) -> Any:
        return self._compare(">", other)

    def __eq__(self, other: object) -> Any:
        """Against a number, a yes/no die. Against a die, whether the two have the same odds."""
        if not isinstance(other, Die):
            return self._compare("==", other)
        return (
            self.is_flag == other.is_flag
            and np.array_equal(self.faces, other.faces)
            and bool((abs(self.odds - other.odds) <= 1e-12 * self.odds).all())
        )

    def __ne__(self, other: object) -> Any:
        return not self == other if isinstance(other, Die) else self._compare("!=", other)

    def _compare(self, sign: str, other: Any) -> Any:
        if isinstance(other, np.ndarray) and other.ndim:
            from oddsmith.dice.table import Check

            return Check(self, sign, other)
        if isinstance(other, Die):
            return combine(self, sign, other)
        if isinstance(other, np.ndarray | np.generic):
            other = other.item()
        return _against(self, sign, other) if isinstance(other, int | float) else NotImplemented

    def __bool__(self) -> bool:
        if self.test and self.test.sign in ("==", "!="):
            return (len(self) == 1 and self.low == 1) if self.test.sign == "==" else self.high == 1
        if len(self) > 1:
            raise BadInput(f"{self.text} is neither true nor false until it is rolled.")
        return bool(self.low)

    def __len__(self) -> int:
        return len(self.faces)

    def __hash__(self) -> int:
        return self._hash

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Die({self.text!r})"

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a Die cannot be changed")

    def __reduce__(self) -> tuple[Any, ...]:
        return _assemble, (self.faces, self.odds, self.is_flag, self.text, self.test)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        return core_schema.no_info_plain_validator_function(
            cls, serialization=core_schema.to_string_ser_schema()
        )


def _assemble(
    faces: NDArray[np.int64], odds: NDArray[np.float64], is_flag: bool, text: str, test: Test | None
) -> Die:
    die = object.__new__(Die)
    faces.flags.writeable = odds.flags.writeable = False
    identity = hash((len(faces), is_flag, round(float(faces @ odds), 6)))
    fields = {"faces": faces, "odds": odds, "is_flag": is_flag, "text": text, "test": test}
    for name, value in {**fields, "_hash": identity}.items():
        object.__setattr__(die, name, value)
    return die


def weighted(faces: ArrayLike, weights: ArrayLike, text: str, *, is_flag: bool = False) -> Die:
    """A die from faces in any order, repeats included, and their weights."""
    faces, weights = np.ravel(faces).astype(np.int64), np.ravel(weights)
    if (faces[1:] <= faces[:-1]).any():
        faces, position = np.unique(faces, return_inverse=True)
        weights = np.bincount(position, weights)
    possible = weights > 0
    faces, weights = faces[possible], weights[possible]
    limits.within(len(faces), limits.MAX_FACES, "different results")
    limits.within(max(-int(faces[0]), int(faces[-1])), limits.MAX_FACE, "as a result")
    return _assemble(faces, weights / weights.sum(), is_flag, text, None)


def uniform(sides: int) -> Die:
    if sides < 1:
        raise BadInput(f"a die needs at least one side, and d{sides} has none.")
    limits.within(sides, limits.MAX_SIDES, "sides")
    return weighted(np.arange(1, sides + 1), np.ones(sides), f"1d{sides}")


def dense_odds(die: Die) -> NDArray[np.float64]:
    """The odds of every whole number from the lowest face to the highest."""
    odds = np.zeros(die.high - die.low + 1)
    odds[die.faces - die.low] = die.odds
    return odds


def combine(left: Die, sign: str, right: Die) -> Die:
    """Arithmetic, `max`, `min` or a comparison on two independent dice."""
    text = f"{bracketed(left)}{sign}{bracketed(right)}"
    if sign in COMPARISONS:
        return _against(combine(left, "-", right), sign, 0).named(text)
    if sign == "/" and right.probability(0):
        raise BadInput(f"{right.text} can be 0, and nothing divides by 0. Try max(1, {right}).")
    if sign == "-":
        sign, right = "+", -right
    if sign == "+" and _is_compact(left) and _is_compact(right):
        odds = _convolved(dense_odds(left), dense_odds(right))
        return weighted(np.arange(len(odds)) + left.low + right.low, odds, text)
    limits.within(len(left) * len(right), limits.MAX_PAIRS, "pairs of faces to combine")
    faces = _ARITHMETIC[sign](left.faces[:, None], right.faces)
    text = f"{sign}({left}, {right})" if sign.isalpha() else text
    return weighted(faces, np.outer(left.odds, right.odds), text)


def bracketed(die: Die) -> str:
    return f"({die.text})" if re.search(r"[-+*/<>=]", die.text) else die.text


def _convolved(first: NDArray[np.float64], second: NDArray[np.float64]) -> NDArray[np.float64]:
    """In pieces: longer ones leave the cache, and wake BLAS threads for every result."""
    odds = np.zeros(len(first) + len(second) - 1)
    for start in range(0, len(second), _PIECE):
        part = np.convolve(first, second[start : start + _PIECE])
        odds[start : start + len(part)] += part
    return odds


def _is_compact(die: Die) -> bool:
    return die.high - die.low < min(16 * len(die), limits.MAX_FACES)


@lru_cache(maxsize=4096)
def _against(die: Die, sign: str, threshold: float) -> Die:
    passes = COMPARISONS[sign](die.faces, threshold)
    flag = weighted(passes, die.odds, f"{die.text}{sign}{threshold}", is_flag=True)
    return _assemble(flag.faces, flag.odds, True, flag.text, Test(die, sign, threshold))


@lru_cache(maxsize=1024)
def _constant(value: int) -> Die:
    return weighted([value], [1.0], str(value))


def _listed(spec: Iterable[int] | Mapping[int, float]) -> Die:
    weights = spec if isinstance(spec, Mapping) else Counter(spec)
    shares = np.array(list(weights.values()), dtype=float)
    if not (np.isfinite(shares).all() and (shares >= 0).all() and shares.sum() > 0):
        raise BadInput("a die needs at least one face, and no face may have a negative weight.")
    faces = [_whole(face) for face in weights]
    if isinstance(spec, Mapping):
        text = ", ".join(f"{face}: {share:g}" for face, share in zip(faces, shares, strict=True))
    else:
        text = ",".join(str(face) for face in sorted(Counter(weights).elements()))
    is_flag = all(isinstance(face, bool | np.bool_) for face in weights)
    return weighted(faces, shares, f"d{{{text}}}", is_flag=is_flag)


def _whole(value: Any) -> int:
    if isinstance(value, np.ndarray | np.generic):
        value = value.item()
    if not (isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())):
        raise BadInput(f"{quoted(value)} is not a whole number, as the face of a die must be.")
    limits.within(abs(int(value)), limits.MAX_FACE, "as a result")
    return int(value)


def _operand(value: Any) -> Die:
    if isinstance(value, np.ndarray) and value.ndim:
        raise BadInput("a die and an array cannot be added up. Roll first: roll(d20) + bonus.")
    return Die(value.item() if isinstance(value, np.ndarray) else value)


d2, d3, d4, d6, d8, d10, d12, d20, d100 = map(uniform, (2, 3, 4, 6, 8, 10, 12, 20, 100))
