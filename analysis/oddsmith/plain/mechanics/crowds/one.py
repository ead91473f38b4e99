"""One record of a crowd in each trial: choosing it, reading its code and changing it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from oddsmith.engine.tabulate import in_python
from oddsmith.model.roll import Array, Roll
from oddsmith.plain.mechanics.crowds.scene import Step

State = dict[str, Any]
Turn = Callable[[Array, State, Roll], None]
# Below this share of so many trials, it pays to gather them.
_SPARSE, _MANY_TRIALS = 0.25, 4_000


class One(NamedTuple):
    """At most one record in each trial."""

    crowd: Any  # a Crowd
    who: int | Array
    where: Array | None

    def codes(self, state: State) -> Array:
        codes = state[self.crowd.name]
        if isinstance(self.who, int):
            return codes[self.who] if self.where is None else codes[self.who] * _ones(self.where)
        picked = codes * _ones(self.who)
        return picked[0] if len(picked) == 1 else np.bitwise_or.reduce(picked, 0)

    def play(self, turn: Turn, state: State, roll: Roll, others: Any) -> None:
        """`turn(where, state, roll)`, which concerns only this record and a crowd of `others`.

        Where the record is in few of the trials, the rest cost nothing.
        """
        assert isinstance(self.who, int) and self.where is not None
        is_sparse = _MANY_TRIALS < roll.n > np.count_nonzero(self.where) / _SPARSE
        if not (is_sparse and (few := roll.for_some(trials := self.where.nonzero()[0]))):
            return turn(self.where, state, roll)
        some: State = {}
        rows = [(self.crowd, [self.who]), (others, range(len(state[others.name])))]
        for crowd, places in rows:
            codes = state[crowd.name]
            some[crowd.name] = np.zeros((len(codes), few.n), codes.dtype)
            for place in places:
                codes[place].take(trials, None, some[crowd.name][place], "wrap")
            some |= {f"{crowd.name}_{note}": np.zeros(few.n, np.int32) for note in crowd.notes}
        turn(np.ones(few.n, bool), some, few)
        for crowd, places in rows:
            codes, new = crowd.widened(state), some.pop(crowd.name)
            for place in places:
                codes[place][trials] = new[place]
        for key, amounts in some.items():
            if amounts.any():
                state[key][trials] += amounts

    def set(self, state: State, **values: Any) -> None:
        """Give some fields new values, in each that is in play. Flags may mark several records."""
        deed = self.crowd.effects.deed(tuple(sorted(values.items())))
        for place, trials in self._trials():
            self.crowd.befall(state, place, trials, deed)

    def change(self, state: State, function: Callable[..., None], *arguments: Any) -> None:
        """As `set`, by calling `function(record, *arguments)`, which rolls no dice.

        The first argument may be a count for each trial. Only then may the function take notes.
        """

        def deed_of(*given: Any) -> int:
            step = Step(function, (0,), (*given, *arguments[len(given) :]))
            return self.crowd.effects.deed((), (step,))

        if not (arguments and np.ndim(arguments[0])):
            for place, trials in self._trials():
                self.crowd.befall(state, place, trials, deed_of(*map(in_python, arguments)))
            return
        amounts, places = arguments[0], self.who
        if not isinstance(places, int):
            marked = places.ravel().nonzero()[0]
            places = marked // len(amounts)
            trials = marked - places * len(amounts)
        else:
            trials = np.arange(len(amounts)) if self.where is None else self.where.nonzero()[0]
        if len(trials):
            deeds = np.bincount(amounts := amounts.take(trials)).astype(np.int32)
            deeds[deeds > 0] = list(map(deed_of, deeds.nonzero()[0].tolist()))
            self.crowd.befall_each(state, places, trials, deeds.take(amounts))

    def _trials(self) -> Iterator[tuple[int, Any]]:
        places = [(self.who, self.where)] if isinstance(self.who, int) else enumerate(self.who)
        for place, flags in places:
            if flags is None:
                yield place, slice(None)
            elif len(trials := flags.nonzero()[0]):
                yield place, trials

    def flip(self, state: State, bits: Array) -> None:
        """Flip some bits of each code. There must be none where there is no record."""
        codes = self.crowd.widened(state)
        bits = bits.astype(codes.dtype, copy=False)
        if isinstance(self.who, int) or len(codes) == 1:
            codes[self.who if isinstance(self.who, int) else 0] ^= bits
        else:
            codes ^= _ones(self.who) * bits


def _ones(flags: Array) -> Array:
    return flags.view(np.uint8)
