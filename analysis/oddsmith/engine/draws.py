"""Turning random bits into faces. No face is rounded away: a tie draws more bits."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from oddsmith.dice.distribution import Distribution, dice_cache
from oddsmith.dice.per_trial import Rows, rows_of
from oddsmith.dice.table import Packed
from oddsmith.model.roll import Array

# From this many draws on, a larger table pays for its making.
_MANY = 2**14


def pieces(random: np.random.Generator, n: int, kind: Any) -> Array:
    """`n` random numbers of a narrow unsigned type, cut from whole 64-bit words."""
    per_word = 8 // np.dtype(kind).itemsize
    return random.bit_generator.random_raw(-(-n // per_word)).view(kind)[:n]


def draw(
    random: np.random.Generator, die: Distribution, n: int, where: Array | None = None
) -> Array:
    """`n` faces, or 0 outside `where`."""
    if len(die) == 1:
        faces = np.full(n, die.low, bool if die.is_flag else np.int32)
    elif die.is_flag:
        faces = _flags(random, float(die.odds[1]), n)
    elif len(die) == 2:
        faces = _flags(random, float(die.odds[1]), n).view(np.uint8)
        return _widened(faces, die, die.high - die.low, where)
    elif _is_plain(die):
        return _widened(plain_places(random, len(die), n), die, 1, where)
    elif (by_byte := _faces_by_byte(die)) is not None and n < _MANY:
        faces = by_byte.take(pieces(random, n, np.uint8), mode="wrap")
    elif n >= _MANY and (pairs := _pairs_of(die)) is not None:
        faces = pairs.faces(random, n)
        faces = faces if where is None else masked(faces, where.view(np.uint8))
        return faces if isinstance(die, Packed) else faces.astype(np.int32)
    else:
        return draw_rows(random, rows_of(Rows, (die,)), None, n, where)
    return faces if where is None else masked(faces, where)


def masked(faces: Array, where: Array) -> Array:
    return np.multiply(faces, where, out=faces)


def _widened(places: Array, die: Distribution, spacing: int, where: Array | None) -> Array:
    """Places among evenly spaced faces, as faces. The arithmetic is done narrow if it fits."""
    if die.low < 0 or die.high > np.iinfo(places.dtype).max:
        places = places.astype(np.int32)
    if spacing > 1:
        places *= spacing
    places += die.low
    if where is not None:
        places *= where.view(np.uint8)
    return places.astype(np.int32, copy=False)


def draw_rows(
    random: np.random.Generator, table: Rows, rows: Array | None, n: int, where: Array | None
) -> Array:
    bits = pieces(random, n, np.uint16)
    return guide(table).faces(rows, bits, lambda tied: random.random(len(tied)), where)


def _flags(random: np.random.Generator, chance: float, n: int) -> Array:
    bits = pieces(random, n, np.uint8)
    edge = min(int(chance * 256), 255)
    flags = bits < edge
    if rest := chance * 256 - edge:
        tied = (bits == edge).nonzero()[0]
        flags[tied] = random.random(len(tied)) < rest
    return flags


@dice_cache(1024)
def _is_plain(die: Distribution) -> bool:
    return die.high - die.low == len(die) - 1 < 256 and bool((die.odds == die.odds[0]).all())


class _Pairs:
    """Draws a small die for two trials at once. Each pair of faces has its share of 2**16 cells.

    What is left over when the shares are rounded down is drawn apart.
    """

    def __init__(self, die: Distribution) -> None:
        self._kind = np.min_scalar_type(die.high + 1)
        pair = np.dtype(f"uint{16 * self._kind.itemsize}")
        faces = np.stack(np.meshgrid(die.faces, die.faces), axis=-1).astype(self._kind)
        self._pairs = faces.view(pair).ravel()
        shares, left = np.divmod(np.outer(die.odds, die.odds).ravel() * 2**16, 1)
        self._cells = self._pairs.repeat(shares.astype(np.intp))
        self._edges = left.cumsum()

    def faces(self, random: np.random.Generator, n: int) -> Array:
        bits = pieces(random, -(-n // 2), np.uint16)
        pairs = self._cells.take(bits, mode="clip")
        if len(self._cells) < 2**16:
            spare = (bits >= len(self._cells)).nonzero()[0]
            luck = random.random(len(spare)) * self._edges[-1]
            pairs[spare] = self._pairs.take(self._edges.searchsorted(luck, "right"), mode="clip")
        return pairs.view(self._kind)[:n]


@dice_cache(64)
def _pairs_of(die: Distribution) -> _Pairs | None:
    return _Pairs(die) if len(die) <= 32 and die.low >= 0 and die.high < 2**16 - 1 else None


@dice_cache(1024)
def _faces_by_byte(die: Distribution) -> Array | None:
    """The face for each value of a byte, if the odds are all whole 256ths, as those of 2d4 are."""
    shares = die.odds * 256
    return None if (shares % 1).any() else die.faces.astype(np.int32).repeat(shares.astype(int))


def plain_places(random: np.random.Generator, sides: int, n: int) -> Array:
    """Equal odds come from one division. The uneven remainder is drawn again."""
    if 256 % sides == 0:
        places = pieces(random, n, np.uint8)
        places &= sides - 1
        return places
    places = pieces(random, n, np.uint16)
    places //= 65536 // sides
    spare = (places >= sides).nonzero()[0]
    places[spare] = random.random(len(spare)) * sides
    return places


class Guide:
    """The inverse CDF of each row of a table, looked up by the top bits of a draw."""

    def __init__(self, table: Rows) -> None:
        rows, self._table = len(table), table
        # Bytes keep more of the table in cache.
        kind = np.uint8 if table.faces.min() >= 0 and table.faces.max() < 255 else np.int32
        self._undecided = np.iinfo(kind).max
        self._bits = (16 if kind is np.uint8 else 13) if rows == 1 else 12 if rows <= 256 else 10
        cells = 1 << self._bits
        self._cell_type = np.uint16 if rows * cells <= 2**16 else np.uint32
        cumulative = table.odds.cumsum(axis=1).clip(0, 1)
        cumulative[np.arange(table.odds.shape[1]) >= table.sizes[:, None] - 1] = 1
        # Complex numbers sort by row, then by cumulative odds, at full precision.
        self._edges = (np.arange(rows)[:, None] + 1j * cumulative).ravel()
        ends = cumulative * cells
        widths = np.diff(np.ceil(ends).astype(np.intp), axis=1, prepend=0)
        self._cells = table.faces.astype(kind).ravel().repeat(widths.ravel())
        row, face = (ends % 1 > 0).nonzero()
        self._cells[row * cells + ends[row, face].astype(np.intp)] = self._undecided

    def faces(
        self, rows: Array | None, bits: Array, more: Callable[[Array], Array], where: Array | None
    ) -> Array:
        """A face for each 16-bit draw. `more` gives the tied draws a further fraction each."""
        cell: Array = bits >> (16 - self._bits) if self._bits < 16 else bits
        if rows is not None:
            first: Array = rows.astype(self._cell_type)
            first <<= self._bits
            cell = np.add(first, cell, out=first)
        faces: Array = self._cells.take(cell, mode="wrap")
        tied = (faces == self._undecided).nonzero()[0]
        if len(tied):
            share = np.minimum((bits.take(tied) + more(tied)) / 65536, 1 - 2.0**-53)
            point = 1j * share if rows is None else rows.take(tied) + 1j * share
            faces[tied] = self._table.faces.take(self._edges.searchsorted(point, "right"))
        if where is not None:
            faces *= where.view(np.uint8)
        return faces.astype(bool if self._table.is_flag else np.int32, copy=False)


guide = lru_cache(maxsize=128)(Guide)
