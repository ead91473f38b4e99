"""Checks that a designer's own rule can be trusted to the evaluators."""

from typing import Any

import numpy as np

from oddsmith.engine.paired import outcomes_by_trial
from oddsmith.engine.play import Step
from oddsmith.engine.roll import Array
from oddsmith.engine.rule import Phase, Rule
from oddsmith.engine.sampler import KeyedSampler
from oddsmith.engine.state import Batch, mapped
from oddsmith.errors import RuleError

_TRIALS = 64
_EXTREME = 3


class _Rehearsal(KeyedSampler):
    """The same dice every time. Trials 0 and 1 start with the lowest and the highest faces."""

    def __init__(self, whole: Any) -> None:
        super().__init__(seed=0)
        self.whole = whole

    def luck(self, key: str) -> Array:
        luck = super().luck(key)
        # Only the first few of each label: a loop that explodes dice must come to an end.
        if self.round < _EXTREME and self.occurrence <= _EXTREME:
            luck[self.ids == 0], luck[self.ids == 1] = 0, 2**64 - 1
        return luck

    def advance(self, batch: Batch, phase: Phase, step: Step) -> Batch | None:
        if self.whole is np.int64:
            wide = mapped(lambda a: a if a.dtype == bool else a.astype(np.int64), batch.state)
            batch = batch._replace(state=wide)
        return super().advance(batch, phase, step)


def preflight(rule: Rule, *, singly: bool = True) -> None:
    """Play the same dice again: unchanged, in 64-bit numbers, and a trial at a time."""
    if rule.is_built_in():
        return
    first = _rehearse(rule, 0, _TRIALS)
    if name := _difference(first, _rehearse(rule, 0, _TRIALS)):
        raise RuleError(
            f"{type(rule).__name__} has randomness or memory of its own: the same dice gave "
            f"another {name}. Take all chance from roll(), and keep all state in the state."
        )
    if name := _difference(first, _rehearse(rule, 0, _TRIALS, np.int64)):
        raise RuleError(
            f"{type(rule).__name__} overflows: {name} changes in 64-bit numbers. "
            "Use .astype(np.int64) before the large sum or product."
        )
    for trial in range(_TRIALS * singly):
        in_batch = {name: values[trial : trial + 1] for name, values in first.items()}
        if name := _difference(in_batch, _rehearse(rule, trial, 1)):
            raise RuleError(
                f"{type(rule).__name__} mixes trials: {name} changes when a trial is played "
                "alone. Look for a sum, max, sort or any() across trials; add axis=0."
            )


def _rehearse(rule: Rule, first: int, n: int, whole: Any = np.int32) -> dict[str, Array]:
    outcomes = outcomes_by_trial(rule, _Rehearsal(whole), first, n)
    return {name: np.broadcast_to(values, n) for name, values in outcomes.items()}


def _difference(first: dict[str, Array], second: dict[str, Array]) -> str | None:
    for name, values in first.items():
        if name not in second or not np.allclose(values, second[name], rtol=1e-12, atol=0):
            return name
    return None
