"""Luck that is a hash of a key and a trial's number, and so is the same in any batch."""

import hashlib
import struct
from functools import cached_property

import numpy as np

from oddsmith.model.roll import Array

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_ROUNDS = [
    (np.uint64(30), np.uint64(0xBF58476D1CE4E5B9)),
    (np.uint64(27), np.uint64(0x94D049BB133111EB)),
]


def _digest(key: str, size: int) -> bytes:
    return hashlib.blake2b(key.encode(), digest_size=size).digest()


def mixed(key: str, numbers: Array) -> Array:
    """64 bits for each number: its SplitMix64, from a start that is set by the key."""
    bits = numbers * _GOLDEN
    bits += np.uint64(int.from_bytes(_digest(key, 8)))
    for shift, factor in _ROUNDS:
        bits ^= bits >> shift
        bits *= factor
    bits ^= bits >> 31
    return bits


def fractions(key: str, numbers: Array) -> Array:
    """From 0 to 1, for each number."""
    return (mixed(key, numbers) >> 11) * 2.0**-53


class Trials:
    """Numbered trials. They are mixed once, so that each key needs only 32-bit arithmetic."""

    def __init__(self, ids: Array) -> None:
        self.ids = ids

    @cached_property
    def _halves(self) -> tuple[Array, Array]:
        bits = mixed("", self.ids)
        return bits.astype(np.uint32), (bits >> 32).astype(np.uint32)

    def bits(self, key: str) -> Array:
        """The first 16 bits of each trial's luck."""
        first, second = struct.unpack("<2I", _digest(key, 8))
        low, high = self._halves
        bits = low * (first | 1)
        bits += high
        bits ^= bits >> 16
        bits *= second | 1
        bits >>= 16
        return bits.astype(np.uint16)

    def finer(self, key: str, some: Array) -> Array:
        """The rest of the luck of some of them, from 0 to 1."""
        return fractions(key, self.ids.take(some))
