"""Whom a figure is about: a question's situation, in words."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from oddsmith.inputs.grid import Grid, as_named, as_typed
from oddsmith.inputs.setup import leaves_of
from oddsmith.model.labels import Label, labels_in
from oddsmith.present.text.wording import labels_of, value_in_words
from oddsmith.study.answer import Answer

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
    if step := _step_of(values):
        steps = f" in steps of {step}" * (step > 1)
        return f"{label.words} {said[0]} to {label.amount(said[-1])}{steps}"
    if len(said) > _MOST_LISTED:
        said[_MOST_LISTED - 1 :] = [f"{len(said) - _MOST_LISTED + 1:,} others"]
    listed = " or ".join(filter(None, [", ".join(said[:-1]), label.amount(said[-1])]))
    return f"{label.words}{':' * listed[:1].isalpha()} {listed}"


def _step_of(values: Sequence[Any]) -> int:
    """Of a long, even run of whole numbers; else 0."""
    if len(values) < 4 or not all(type(value) is int for value in values):
        return 0
    steps = {later - earlier for earlier, later in pairwise(values)}
    return abs(steps.pop()) if len(steps) == 1 else 0


def to_type(answer: Answer) -> str:
    """The rule, its situation and its outcomes, by the program's names."""
    rule, file = answer.subject, labels_of(answer).file
    words = [file if file == f"{rule}.py" else f"{file}:{rule}" if file else rule]
    for name in answer.names:
        values = list(dict.fromkeys(answer.rows[name].tolist()))
        step = _step_of(values)
        span = f"{values[0]}..{values[-1]}" + f":{step}" * (step > 1)
        words.append(f"{as_named(name)}={span if step else ','.join(map(as_typed, values))}")
    outcomes = [answer.outcome] if answer.outcome else answer.rows.get("outcome", ())
    named = ", ".join(dict.fromkeys(outcomes))
    return (
        " ".join(words)
        + f"; {named}" * bool(named)
        + f"; given {answer.given}" * bool(answer.given)
    )
