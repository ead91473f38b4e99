"""The exact odds of whole numbers, and arithmetic on them. A `Die` adds operators and notation."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache, wraps
from typing import Any, NamedTuple, NoReturn, Self, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oddsmith.dice import limits
from oddsmith.errors import BadInput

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
# A face whose odds would underflow is held at this, so that it stays among the faces.
RAREST = float(np.finfo(float).tiny)
# Stands in for infinity in arithmetic, where 0 times infinity must be 0.
_FAR = 1e100
_PIECE = 2048

D = TypeVar("D", bound="Distribution")
Function = TypeVar("Function", bound=Callable[..., Any])


class Test(NamedTuple):
    """Where a yes/no die came from, so that a trace can show the face behind it."""

    die: Distribution
    sign: str
    threshold: float


class Distribution:
    """Every face that can come up, lowest first, with its odds. It cannot be changed.

    The faces of an exploding die stop where the rest is below double precision. `reach` is the
    true least and most, and may be infinite.
    """

    faces: NDArray[np.int64]
    odds: NDArray[np.float64]
    is_flag: bool
    text: str
    reach: tuple[float, float]
    test: Test | None = None

    @classmethod
    def of(
        cls,
        faces: ArrayLike,
        odds: ArrayLike,
        text: str = "",
        *,
        is_flag: bool = False,
        reach: Iterable[float] = (),
    ) -> Self:
        """From faces in any order, repeats included. Each can come up, even if its odds are 0."""
        faces, odds = np.ravel(faces).astype(np.int64), np.ravel(odds)
        if (faces[1:] <= faces[:-1]).any():
            faces, position = np.unique(faces, return_inverse=True)
            odds = np.bincount(position, odds)
        low, high = int(faces[0]), int(faces[-1])
        limits.within(len(faces), limits.MAX_FACES, "different results")
        limits.within(max(-low, high), limits.MAX_FACE, "as a result")
        ends = [low, high, *reach]
        return assembled(
            cls,
            {
                "faces": faces,
                "odds": np.maximum(odds / odds.sum(), RAREST),
                "is_flag": is_flag,
                "text": text,
                "reach": (min(ends), max(ends)),
            },
        )

    @classmethod
    def constant(cls, value: int) -> Self:
        limits.within(abs(value), limits.MAX_FACE, "as a result")
        return cls.of([value], [1.0], str(value))

    @classmethod
    def uniform(cls, sides: int) -> Self:
        if sides < 1:
            raise BadInput(f"a die needs at least one side, and d{sides} has none.")
        limits.within(sides, limits.MAX_SIDES, "sides")
        return cls.of(np.arange(1, sides + 1), np.ones(sides), f"1d{sides}")

    def _parts(self) -> dict[str, Any]:
        names = ("faces", "odds", "is_flag", "text", "reach", "test")
        return {name: getattr(self, name) for name in names}

    @property
    def low(self) -> int:
        return int(self.faces[0])

    @property
    def high(self) -> int:
        return int(self.faces[-1])

    @property
    def is_cut_off(self) -> bool:
        """Whether its odds leave out the longest runs of an exploding die."""
        return any(map(math.isinf, self.reach)) or bool(self.test and self.test.die.is_cut_off)

    @property
    def mean(self) -> float:
        return float(self.faces @ self.odds)

    @property
    def sd(self) -> float:
        return math.sqrt((self.faces - self.mean) ** 2 @ self.odds)

    def probability(self, face: int = True) -> float:
        """The chance of one face; of a yes, if none is named."""
        return float(self.odds[self.faces == face].sum())

    def named(self, text: str) -> Self:
        return assembled(type(self), self._parts() | {"text": text})

    def is_like(self, other: Distribution) -> bool:
        """Whether the two have the same odds, whatever they are called."""
        if self.is_flag != other.is_flag or self.faces.tobytes() != other.faces.tobytes():
            return False
        return self.odds.tobytes() == other.odds.tobytes() or bool(
            (abs(self.odds - other.odds) <= 1e-12 * self.odds + 1e-290).all()
        )

    @cached_property
    def fingerprint(self) -> int:
        """What may differ between dice that are alike: the label, and the odds' last digits."""
        test = self.test and (self.test.die.fingerprint, self.test.sign, str(self.test.threshold))
        return hash((type(self), self.text, self.reach, test, self.odds.tobytes()))

    @cached_property
    def _hash(self) -> int:
        # A mean such as 1/128 lies just where rounding could go either way. Times pi it does not.
        return hash((len(self), self.is_flag, round(self.mean * math.pi, 5)))

    def __eq__(self, other: object) -> Any:
        return isinstance(other, Distribution) and self.is_like(other)

    def __hash__(self) -> int:
        return self._hash

    def __len__(self) -> int:
        return len(self.faces)

    def __str__(self) -> str:
        return self.text

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a Die cannot be changed")

    def __reduce__(self) -> tuple[Any, ...]:
        return assembled, (type(self), self._parts())


def assembled(kind: type[D], parts: dict[str, Any]) -> D:
    die = object.__new__(kind)
    vars(die).update(parts)
    die.faces.flags.writeable = die.odds.flags.writeable = False
    return die


def dice_cache(maxsize: int) -> Callable[[Function], Function]:
    """`lru_cache` for a function of dice, or of tuples of dice, whose result carries a label.

    Dice with the same odds are equal, so a plain cache would give one the label of another.
    """

    def decorate(function: Function) -> Function:
        cached = lru_cache(maxsize, typed=True)(lambda _, *arguments: function(*arguments))

        @wraps(function)
        def call(*arguments: Any) -> Any:
            return cached(_fingerprints(arguments), *arguments)

        return cast(Function, call)

    return decorate


def _fingerprints(values: tuple[Any, ...]) -> tuple[int, ...]:
    found: list[int] = []
    for value in values:
        if isinstance(value, Distribution):
            found.append(value.fingerprint)
        elif isinstance(value, tuple):
            found += _fingerprints(value)
    return tuple(found)


@dice_cache(4096)
def against(die: D, sign: str, threshold: float) -> D:
    """The yes/no die for a comparison with a number."""
    passes = COMPARISONS[sign](die.faces, threshold)
    flag = die.of(passes, die.odds, f"{die.text}{sign}{threshold}", is_flag=True)
    return assembled(type(flag), flag._parts() | {"test": Test(die, sign, threshold)})


def negated(die: D) -> D:
    reach = (-end for end in die.reach)
    return die.of(-die.faces[::-1], die.odds[::-1], f"-{bracketed(die)}", reach=reach)


def combine(left: D, sign: str, right: D) -> D:
    """Arithmetic, `max`, `min` or a comparison on two independent dice."""
    text = f"{bracketed(left)}{sign}{bracketed(right)}"
    if sign in COMPARISONS:
        return against(combine(left, "-", right), sign, 0).named(text)
    if sign == "/" and right.probability(0):
        raise BadInput(f"{right.text} can be 0, and nothing divides by 0.{floor_hint(right, 1)}")
    if sign == "-":
        sign, right = "+", negated(right)
    reach = reach_of(left, sign, right)
    if sign == "+" and _is_compact(left) and _is_compact(right):
        first, second = dense_odds(left), dense_odds(right)
        odds, places = _convolved(first, second), _possible_sums(first, second)
        return left.of(places + left.low + right.low, odds[places], text, reach=reach)
    limits.within(len(left) * len(right), limits.MAX_PAIRS, "pairs of faces to combine")
    faces = _ARITHMETIC[sign](left.faces[:, None], right.faces)
    text = f"{sign}({left}, {right})" if sign.isalpha() else text
    return left.of(faces, np.outer(left.odds, right.odds), text, reach=reach)


def reach_of(left: Distribution, sign: str, right: Distribution) -> list[float]:
    """What arithmetic gives at the true ends of two dice, where these lie past the faces."""
    if (*left.reach, *right.reach) == (left.low, left.high, right.low, right.high):
        return []
    first, second = (np.clip(np.array(die.reach, float), -_FAR, _FAR) for die in (left, right))
    ends = _ARITHMETIC[sign](first[:, None], second[(second != 0) | (sign != "/")]).ravel().tolist()
    return [end * math.inf if abs(end) > math.sqrt(_FAR) else int(end) for end in ends]


def floor_hint(die: Distribution, least: int) -> str:
    """Advice to write `max`, for dice less a number alone.

    Other dice that run too low were most likely misread, as 1-3/1-3/1-6 is, and `max` would
    turn the error into a wrong figure.
    """
    dice_less_a_number = re.fullmatch(r"(\()?\d+d[\w!]+(\+\d+d[\w!]+)*-\d+(?(1)\))", die.text)
    if not dice_less_a_number or die.high <= least:
        return ""
    return f" For a roll of at least {least}, write max({least}, {die})."


def bracketed(die: Distribution) -> str:
    return f"({die.text})" if re.search(r"[-+*/<>=]", die.text) else die.text


def dense_odds(die: Distribution, spacing: int = 1) -> NDArray[np.float64]:
    """The odds of every whole number from the lowest face to the highest, in steps."""
    odds = np.zeros((die.high - die.low) // spacing + 1)
    odds[(die.faces - die.low) // spacing] = die.odds
    return odds


def _convolved(first: NDArray[np.float64], second: NDArray[np.float64]) -> NDArray[np.float64]:
    """In pieces: longer ones leave the cache, and wake BLAS threads for every result."""
    odds = np.zeros(len(first) + len(second) - 1)
    # The tails that have underflowed add nothing, and would be the slowest part.
    (skipped, first), (more, second) = _trimmed(first), _trimmed(second)
    for start in range(0, len(second), _PIECE):
        part = np.convolve(first, second[start : start + _PIECE])
        odds[skipped + more + start :][: len(part)] += part
    return odds


def _trimmed(odds: NDArray[np.float64]) -> tuple[int, NDArray[np.float64]]:
    places = (odds > 2 * RAREST).nonzero()[0]
    return places[0], odds[places[0] : places[-1] + 1]


def _possible_sums(first: NDArray[np.float64], second: NDArray[np.float64]) -> NDArray[np.intp]:
    if first.all() and second.all():
        return np.arange(len(first) + len(second) - 1)
    return _convolved(np.sign(first), np.sign(second)).nonzero()[0]


def _is_compact(die: Distribution) -> bool:
    return die.high - die.low < min(16 * len(die), limits.MAX_FACES)
