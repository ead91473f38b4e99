"""A percentage suits a chance or a share. On an amount it would pass for a part of one point."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from oddsmith.engine.tally import Histogram, Tally
from oddsmith.errors import BadInput, printable
from oddsmith.inputs.numbers import Percentage
from oddsmith.model.labels import labels_in


def check_percentage(
    what: str, value: Any, measures: Mapping[str, str], tally: Tally, names: Iterable[str] = ()
) -> None:
    """Refuse a percentage that is about an amount: any outcome of the tally, or of these names."""
    for fault, meant in _misfits(value, measures, tally, names):
        fix = "Name only chances with --outcome, or write" if what == "precision" else "Write"
        raise BadInput(f"{what}: {fault}. {fix} a plain number: {meant}.")


def percentage_notes(what: str, value: Any, measures: Mapping[str, str], tally: Tally) -> list[str]:
    """The same for a goal, which is not refused: format 1 reads its 20% as 0.2."""
    return [
        f"{what} is read as {value:g}, since {fault}. Write a plain number: {meant}."
        for fault, meant in _misfits(value, measures, tally)
    ]


def _misfits(
    value: Any, measures: Mapping[str, str], tally: Tally, names: Iterable[str] = ()
) -> Iterator[tuple[str, str]]:
    """For each amount, why the percentage does not suit it, and what may have been meant."""
    if not isinstance(value, Percentage) or not value:
        return
    typed = f"{value * 100:g}%"
    for name in names or tally.histograms:
        found, unit = tally.histograms[name], labels_in(measures).outcome(name).unit
        if not _is_a_share(found, unit):
            mean = float(found.values @ found.weights / found.weights.sum())
            amount = f"an amount{f' of {unit}' * bool(unit)}"
            yield (
                f"{typed} suits a chance or a share, and {printable(name)} is {amount}",
                f"{typed} of its mean here, {mean:.3g}, is {value * mean:.3g}",
            )


def _is_a_share(found: Histogram, unit: str) -> bool:
    if found.is_flag or unit.startswith(("share", "fraction")):
        return True
    return not unit and bool((abs(found.values) <= 1).all())
