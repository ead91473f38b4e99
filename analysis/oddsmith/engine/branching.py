"""The evaluators that split weighted rows by face: the enumerator and the grouped sampler.

At each new roll they split every row and play the phase again from its start, so a rule sees
the same shapes as it does trial by trial. Equal states merge after each phase.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from oddsmith.dice import Check, Die, Rollable
from oddsmith.engine.distinct import merged
from oddsmith.engine.play import Evaluator, Step
from oddsmith.engine.roll import Array, Roll
from oddsmith.engine.rule import Phase
from oddsmith.engine.sampler import roll_name
from oddsmith.engine.state import Batch, arrays_of, mapped, settled, taken
from oddsmith.errors import TooLarge, printable

_FEW_ROWS = 48
_NEGLIGIBLE = 1e-14
_DUST = 1e-19
_MOST_VALUES = 2**25
# The enumerator's work is counted, not timed, so that it refuses the same jobs everywhere.
_STEPS_A_SECOND = 1.2e8
_STEPS_A_ROLL = 600
_MOST_GROUPED_CELLS = 2**19


class _Replay(BaseException):
    """The rows have split: play the phase again. A rule's `except Exception` lets it pass."""


class _Stop(BaseException):
    """This evaluator goes no further with the batch."""


class _Brancher(Evaluator):
    def advance(self, batch: Batch, phase: Phase, step: Step) -> Batch | None:
        assert batch.weights is not None
        self.round, self._step = step.round, step
        self._state, self._weights = batch.state, batch.weights
        self._rolled: list[Array] = []
        self._wheres: list[Array | None] = []
        self._names: list[Hashable] = []
        self._columns: int | None = None
        while True:
            self.n, self._calls = len(self._weights), 0
            given = mapped(_copy, self._state)
            try:
                state = phase(given, Roll(self))
            except _Replay:
                continue
            except _Stop:
                return None
            batch = Batch(settled(state, self.n, self.whole), self.n, self._weights)
            sat_out = state is given and not self._rolled
            return batch if sat_out or self.n <= _FEW_ROWS else merged(batch)

    def deal(self, die: Rollable, label: str, where: Array | None) -> Array:
        if self._calls == len(self._rolled):
            self._names.append(roll_name(die, label))
            self._branch(die.as_pick() if isinstance(die, Check) else die, label, where)
        self._calls += 1
        return self._rolled[self._calls - 1].copy()

    def _branch(self, die: Any, label: str, where: Array | None) -> None:
        rolling = None if where is None else where.nonzero()[0]
        weights = self._weights if rolling is None else self._weights.take(rolling)
        if not len(weights) or (isinstance(die, Die) and len(die) == 1):
            faces = np.full(self.n, die.low if len(weights) else 0, self.dtype(die))
            self._rolled.append(faces if where is None else faces * where)
            self._wheres.append(None if where is None else where.copy())
            return
        if isinstance(die, Die):
            self._afford(len(weights) * len(die), label)
            shares = self._share_out(weights, die.odds)
            parents, column = shares.nonzero()
            faces = die.faces.take(column)
        else:
            index = die.index if rolling is None else die.index.take(rolling)
            width = int(die.table.sizes.take(index).max())
            self._afford(len(weights) * width, label)
            shares = self._share_out(weights, die.table.odds[:, :width].take(index, 0))
            parents, column = shares.nonzero()
            faces = die.table.faces[index.take(parents).astype(np.intp, copy=False), column]
        weights = shares[parents, column]
        if where is not None and rolling is not None:
            resting = (~where).nonzero()[0]
            parents = np.concatenate((rolling.take(parents), resting))
            weights = np.concatenate((weights, self._weights.take(resting)))
            faces = np.concatenate((faces, np.zeros(len(resting), faces.dtype)))
        parts = (self._state, self._rolled, [*self._wheres, where])
        self._state, self._rolled, self._wheres = taken(parts, parents)
        self._rolled.append(faces.astype(self.dtype(die), copy=False))
        self._weights = weights
        raise _Replay

    def _width(self) -> int:
        if self._columns is None:
            self._columns = sum(array.size for array in arrays_of(self._state)) // self.n
        return self._columns + len(self._rolled) + 4

    def _afford(self, cells: int, label: str) -> None:
        """Called before a split into at most this many rows."""
        raise NotImplementedError

    def _share_out(self, weights: Array, odds: Array) -> Array:
        """Each row's weight, divided among the faces."""
        raise NotImplementedError


def _copy(leaf: Any) -> Any:
    return leaf.copy() if leaf.ndim else leaf


class Enumerator(_Brancher):
    """Plays every possibility. A row's weight is its probability."""

    def __init__(self, seconds: float) -> None:
        self.unfinished = 0.0
        self._steps_left = seconds * _STEPS_A_SECOND

    def advance(self, batch: Batch, phase: Phase, step: Step) -> Batch | None:
        assert batch.weights is not None
        if step.round > 0 and step.phase == 0 and (left := batch.weights.sum()) < _NEGLIGIBLE:
            self.unfinished += float(left)
            return None
        if batch.n > 2**14:
            dust = batch.weights < _DUST
            if 0 < np.count_nonzero(dust) < batch.n:
                self.unfinished += float(batch.weights[dust].sum())
                batch = batch.take((~dust).nonzero()[0])
        return super().advance(batch, phase, step)

    def _afford(self, cells: int, label: str) -> None:
        values = (cells + self.n) * self._width()
        self._steps_left -= values + _STEPS_A_ROLL * (len(self._rolled) + 10)
        if values > _MOST_VALUES or self._steps_left < 0:
            raise TooLarge(
                f'too many possibilities for exact odds, at the roll "{printable(label)}". '
                "Simulate it instead: leave out --exact."
            )

    def _share_out(self, weights: Array, odds: Array) -> Array:
        return weights[:, None] * odds


class Unplayed(NamedTuple):
    """Groups of equal trials, stopped at a step with some of its dice already rolled."""

    state: Any
    counts: Array
    step: Step
    rolled: list[tuple[Array, Array | None]]  # the faces, and the `where`
    names: list[Hashable]


class GroupedSampler(_Brancher):
    """A row's weight is a count of equal trials, split by a multinomial draw.

    When the groups grow too many to pay, it leaves the trials in `unplayed`, to go on one by
    one. They keep every die rolled so far, so the moment of that choice cannot bias them.
    """

    def __init__(self, random: np.random.Generator) -> None:
        self._random = random
        self.unplayed: list[Unplayed] = []

    def _afford(self, cells: int, label: str) -> None:
        if cells + self.n < 512 and len(self._rolled) < 8:
            return
        # A cell costs as much as some 12 trials, and each roll adds a replay of the phase.
        cost = (cells + self.n + 32 * len(self._rolled)) * max(12, self._width())
        if cost > max(self._weights.sum(), 2**16) or cells + self.n > _MOST_GROUPED_CELLS:
            rolled = list(zip(self._rolled, self._wheres, strict=True))
            names = self._names[: len(rolled)]
            self.unplayed.append(Unplayed(self._state, self._weights, self._step, rolled, names))
            raise _Stop

    def _share_out(self, weights: Array, odds: Array) -> Array:
        return self._random.multinomial(weights, odds)
