"""Whom a figure is about: a question's situation, in words."""

from collections.abc import Sequence
from typing import Any

from oddsmith.inputs.command_line import step_of
from oddsmith.inputs.grid import Grid, as_typed
from oddsmith.inputs.setup import leaves_of
from oddsmith.model.labels import Label, labels_in
from oddsmith.present.text.wording import value_in_words

_MOST_LISTED = 8


def as_set(grid: Grid, *, swept: bool = True) -> list[str]:
    """Each name that was given, with its values."""
    labels = labels_in(grid.base.rule.measures)
    return [
        _said(labels.field(name), values)
        for name, values in grid.axes.items()
        if swept or len(values) == 1
    ]


def as_left(grid: Grid, but: Sequence[str] = ()) -> list[str]:
    """Each field that was left at its default, unless that is nothing."""
    rule, named = grid.base.rule, [*grid.axes, *but]
    labels = labels_in(rule.measures)
    unset = rule.when_unset(grid.base.book) if hasattr(rule, "when_unset") else {}
    return [
        _said(labels.field(name), [value])
        for path, default, _ in leaves_of(rule)
        if (name := ".".join(path)) not in named
        and as_typed(value := unset.get(name, default)) not in ("none", "0")
    ]


def _said(label: Label, values: Sequence[Any]) -> str:
    said = [value_in_words(value) for value in values]
    if step := step_of(values):
        steps = f" in steps of {step}" * (step > 1)
        return f"{label.words} {said[0]} to {label.amount(said[-1])}{steps}"
    if len(said) > _MOST_LISTED:
        said[_MOST_LISTED - 1 :] = [f"{len(said) - _MOST_LISTED + 1:,} others"]
    listed = " or ".join(filter(None, [", ".join(said[:-1]), label.amount(said[-1])]))
    return f"{label.words}{':' * listed[:1].isalpha()} {listed}"
