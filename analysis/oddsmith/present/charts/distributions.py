"""Distributions of outcomes and of dice, with their at-least curves."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from oddsmith.present.charts import heat, marks, series, style
from oddsmith.present.charts.marks import Figures
from oddsmith.present.charts.style import Chart
from oddsmith.present.charts.words import Measure, sentence, setting, spoken
from oddsmith.present.text.wording import labels_of
from oddsmith.study.answer import Answer
from oddsmith.study.statistics import FEWEST_FOR_A_MEAN

MOST_BARS = 120
_FAR_TAIL = 1e-4
_FEW_VALUES = 25
_MOST_BOUNDED = 12
_CHANCE, _NUMBER = Measure("", True), Measure("", False)


class _Spread(NamedTuple):
    """One distribution. `trials` is None where it is exact."""

    name: str
    values: Any
    chances: Any
    trials: float | None

    @property
    def mean(self) -> float:
        return float(self.values @ self.chances)

    def quantile(self, share: float) -> float:
        place = np.searchsorted(self.chances.cumsum(), share - 1e-12)
        return float(self.values[min(place, len(self.values) - 1)])

    def at_least(self, values: Any) -> Any:
        tails = np.append(self.chances[::-1].cumsum()[::-1], 0)
        return tails[np.searchsorted(self.values, values)]

    def figures(self, chances: Any) -> Figures:
        return Figures.of_chances(chances, self.trials)

    def said_mean(self, is_flag: bool) -> str:
        variance = float((self.values - self.mean) ** 2 @ self.chances)
        margin = 0.0
        if self.trials:
            margin = max(1.96 * math.sqrt(variance / self.trials), 3.7 / self.trials * is_flag)
            if not is_flag and self.trials < FEWEST_FOR_A_MEAN:
                margin = math.inf
        return Measure("", is_flag).number(self.mean, margin)


class _Bins(NamedTuple):
    """The values drawn: each by itself, or runs of `width` that begin at `starts`."""

    starts: Any
    width: float
    is_binned: bool
    is_cut: bool

    @classmethod
    def of(cls, spreads: Sequence[_Spread], most: int = MOST_BARS) -> "_Bins":
        every = values = np.unique(np.concatenate([spread.values for spread in spreads]))
        if len(values) > _FEW_VALUES:
            least = min(spread.quantile(_FAR_TAIL) for spread in spreads)
            greatest = max(spread.quantile(1 - _FAR_TAIL) for spread in spreads)
            values = values[(values >= least) & (values <= greatest)]
        span, is_cut = values[-1] - values[0], len(values) < len(every)
        gap = np.diff(values).min() if span else 1
        if span / gap <= most or len(values) <= most // 10:
            return cls(values, max(gap, span / most), False, is_cut)
        power = 10.0 ** math.floor(math.log10(span / most))
        width = next(power * step for step in (1, 2, 5, 10) if power * step * most >= span)
        first, last = math.floor(values[0] / width), math.floor(values[-1] / width)
        return cls(np.arange(first, last + 1) * width, width, True, is_cut)

    @property
    def middles(self) -> Any:
        return self.starts + self.width / 2 * self.is_binned

    def chances(self, spread: _Spread) -> Any:
        ends = self.starts[1:], self.starts[-1] + self.width * (1 if self.is_binned else 0.5)
        return np.maximum(spread.at_least(self.starts) - spread.at_least(np.append(*ends)), 0)

    @property
    def note(self) -> str:
        runs = f"Values are counted in runs of {self.width:g}. " * self.is_binned
        return runs + f"Tails rarer than 1 in {1 / _FAR_TAIL:,.0f} are cut. " * self.is_cut


def distribution_chart(answer: Answer) -> Chart:
    names = list(answer.names if answer.kind == "dice" else answer.swept)
    groups = answer.rows.groupby(names, sort=False, dropna=False) if names else [((), answer.rows)]
    spreads = [_spread(answer, rows, names) for _, rows in groups]
    if any(spread.chances.sum() < 1 - 1e-9 for spread in spreads):
        return _bounded(answer.rows)
    if answer.outcome:
        measure = Measure.of(answer, answer.outcome)
    else:
        measure = Measure("result", len(answer.flags) == len(spreads))
    if len(spreads) > 1:
        return _several(answer, spreads, measure)
    return _single(spreads[0], measure, spreads[0].name if answer.kind == "dice" else "")


def _spread(answer: Answer, rows: pd.DataFrame, names: list[str]) -> _Spread:
    first: Any = {name: rows[name].iloc[0] for name in (*names, "method", "trials")}
    trials = None if first["method"] == "exact" else answer.counted or int(first["trials"])
    columns = (rows[column].to_numpy(float) for column in ("value", "probability"))
    return _Spread(setting(first, names, labels_of(answer)), next(columns), next(columns), trials)


def _value_axis(ax: Axes, bins: _Bins, measure: Measure) -> None:
    whole = bool((bins.starts % 1 == 0).all())
    style.scale(ax, "x", measure.explained(measure.label.words), whole=whole)
    if measure.is_flag:
        ax.set_xticks([0, 1], ["no", "yes"])
        ax.set_xlim(-0.6, 1.6)
    elif whole and len(bins.starts) == 1:
        ax.set_xlim(bins.starts[0] - 2, bins.starts[0] + 2)


def _single(spread: _Spread, measure: Measure, dice: str) -> Chart:
    bins, mean = _Bins.of([spread]), spread.said_mean(measure.is_flag)
    subject = dice or sentence(measure.label.words)
    low, high = (_NUMBER.number(spread.quantile(share)) for share in (0.05, 0.95))
    if measure.is_flag:
        title = (
            f"{dice} holds {mean} of the time" if dice else sentence(f"{measure.phrase} is {mean}")
        )
    elif len(spread.values) == 1:
        always = "in every trial" if spread.trials else "every time"
        title = f"{subject} is {measure.amount(low)} {always}"
    else:
        usual = low if low == high else f"from {low} to {high}"
        title = f"{subject} averages {measure.amount(mean)}, and is {usual} at least 9 times in 10"

    def draw(ax: Axes) -> None:
        top, *below = [ax] if measure.is_flag else style.panels(ax, 2, 1, head=0.15)
        chances, low, high = figures = spread.figures(bins.chances(spread))
        top.bar(bins.middles, chances, bins.width * 0.88, color=style.BLUE)
        if figures.is_sampled:
            top.vlines(bins.middles, low, high, style.INK, linewidth=1)
        style.plain(top, "y")
        style.scale(top, "y", "chance of this" if below else "chance", percent=True)
        if not below:
            top.set_ylim(0, 1)
            _value_axis(top, bins, measure)
        for bottom in below:
            bottom.sharex(top)
            marks.line(bottom, bins.starts, spread.figures(spread.at_least(bins.starts)))
            marks.finish_lines(bottom, bins.starts, "", "at least this", percent=True)
            _value_axis(bottom, bins, measure)
            top.tick_params(labelbottom=False)

    note = bins.note + "Whiskers are 95% intervals." * bool(spread.trials)
    return Chart(title, draw, style.HEIGHT + 0.6 * (not measure.is_flag), note)


def _several(answer: Answer, spreads: list[_Spread], measure: Measure) -> Chart:
    ranked = sorted(spreads, key=lambda spread: spread.mean)
    low, high = (
        f"{measure.amount(s.said_mean(measure.is_flag))} ({s.name})"
        for s in (ranked[0], ranked[-1])
    )
    title = sentence(f"{measure.phrase} runs from {low} to {high}")
    if math.isclose(ranked[0].mean, ranked[-1].mean):
        title = sentence(
            f"{measure.phrase} is {measure.amount(ranked[0].said_mean(measure.is_flag))} for each"
        )
    if len(spreads) > len(style.SERIES):
        return _at_least_map(title, spreads, measure)
    bins, heading, entries = _Bins.of(spreads), "", [spread.name for spread in spreads]
    if len(answer.swept) == 1 and answer.kind != "dice":
        heading, entries = (
            measure.field(answer.swept[0]),
            list(answer.rows[answer.swept[0]].unique()),
        )

    def draw(ax: Axes) -> None:
        top, bottom = style.panels(ax, 2, 1, head=0.15)
        curves = []
        for spread, look in zip(spreads, style.SERIES, strict=False):
            marks.line(top, bins.middles, spread.figures(bins.chances(spread)), **look)
            tail = spread.figures(spread.at_least(bins.starts))
            curves.append(marks.line(bottom, bins.starts, tail, **look))
        marks.finish_lines(top, bins.starts, "", "chance of this", percent=True)
        marks.finish_lines(bottom, bins.starts, "", "at least this", percent=True)
        _value_axis(bottom, bins, measure)
        top.sharex(bottom)
        top.tick_params(labelbottom=False)
        series.draw_key(ax, curves, entries, heading)

    note = bins.note + "Bands are 95% intervals." * any(spread.trials for spread in spreads)
    key = series.key_height(len(spreads))
    return Chart(title, draw, 4.8 + key, note, key)


def _at_least_map(title: str, spreads: list[_Spread], measure: Measure) -> Chart:
    """Too many curves to tell apart: a row for each."""
    bins, shades = _Bins.of(spreads), heat.shading([0, 1])

    def draw(ax: Axes) -> None:
        grid = np.array([spread.at_least(bins.starts) for spread in spreads])

        def text_at(at: tuple[int, int]) -> str:
            spread = spreads[at[0]]
            return _CHANCE.number(grid[at], float(spread.figures(grid[at]).high - grid[at]))

        heat.paint(ax, grid, shades, text_at, lambda at: _CHANCE.rough(grid[at]))
        style.name_rows(ax, [spread.name for spread in spreads], 0.35)
        heat.name_columns(ax, [spoken(float(start)) for start in bins.starts])
        style.label(ax, "x", measure.explained(measure.label.words))
        heat.shade_key(ax, shades, "chance of at least this", percent=True)

    return Chart(title, draw, min(marks.height_for(len(spreads), 0.25), 8), bins.note)


def _bounded(frame: pd.DataFrame) -> Chart:
    """Dice at a bound: the rows hold only the values that were asked about."""
    rows = frame.to_dict("records")[:_MOST_BOUNDED]
    kinds = {"at_least": "or more", "probability": "exactly", "at_most": "or less"}
    best = max(rows, key=lambda row: row["at_least"])
    most, least = (_CHANCE.number(best[key]) for key in ("at_least", "at_most"))
    title = (
        f"{spoken(best['expression'])} rolls {best['value']} or more {most} of the time, "
        f"and {best['value']} or less {least}"
    )

    def draw(ax: Axes) -> None:
        drawn = []
        for offset, key, colour in zip(
            (-1, 0, 1), kinds, (style.BLUE, style.PALE, style.ORANGE), strict=True
        ):
            chances = np.array([row[key] for row in rows])
            texts = [_CHANCE.number(chance) for chance in chances]
            places = np.arange(len(rows)) + offset * 0.27
            figures = Figures(chances, chances, chances)
            drawn.append(marks.bars(ax, figures, texts, colour, places=places, thickness=0.27))
        style.key_above(ax, drawn, list(kinds.values()))
        style.name_rows(ax, [f"{spoken(row['expression'])}: {row['value']}" for row in rows])
        marks.finish_bars(ax, "chance", percent=True)

    note = f"The first {len(rows)} of {len(frame)} rows." * (len(rows) < len(frame))
    return Chart(title, draw, marks.height_for(len(rows), 0.7), note)
