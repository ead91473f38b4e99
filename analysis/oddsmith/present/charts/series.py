"""Two sweeps, one of them short: a line or a set of bars for each of its values."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from oddsmith.present.charts import marks, style
from oddsmith.present.charts.marks import Figures
from oddsmith.present.charts.style import Chart
from oddsmith.present.charts.words import Measure, Row, spoken, wrapped
from oddsmith.present.text.sheet import grouped

MOST_LINES = 6
_MOST_BARS = 24
# Dark and light by turns, so that neighbours differ in grey too.
_FILLS = (style.BLUE, style.ORANGE, style.INK, style.PALE)
_KEY_LINE = 0.2  # inches


def series_chart(
    title: str, rows: Sequence[Row], swept: Sequence[str], measure: Measure
) -> Chart | None:
    """None where there are too many to tell apart."""
    if len(swept) != 2:
        return None
    values = {name: list(dict.fromkeys(row[name] for row in rows)) for name in swept}
    along, by = sorted(swept, key=lambda n: (not marks.is_a_scale(values[n]), -len(values[n])))
    if len(values[along]) < len(values[by]) and _suits_bars(len(values[along]), len(rows)):
        along, by = by, along  # many lines through a few points say less than bars
    series = grouped(rows, itemgetter(by))
    has_lines = marks.is_a_scale(values[along]) and len(series) <= MOST_LINES
    key = key_height(len(series))

    def draw_lines(ax: Axes) -> None:
        drawn, xs = [], sorted(values[along])
        for same, look in zip(series.values(), style.SERIES, strict=False):
            # A cell that the rule refuses leaves a gap.
            found = {row[along]: row for row in same}
            gap = dict.fromkeys(("mean", "low", "high"), np.nan)
            drawn.append(marks.line(ax, xs, Figures.of([found.get(x, gap) for x in xs]), **look))
        marks.finish_lines(ax, xs, measure.field(along), measure.axis, percent=measure.is_flag)
        draw_key(ax, drawn, list(series), measure.field(by))

    def draw_bars(ax: Axes) -> None:
        each = 0.8 / len(series)
        drawn = [
            marks.bars(
                ax,
                Figures.of(same),
                [measure.mean(row) for row in same],
                _FILLS[place],
                places=np.array([values[along].index(row[along]) for row in same])
                + (place + 0.5) * each
                - 0.4,
                thickness=each,
            )
            for place, same in enumerate(series.values())
        ]
        style.name_rows(ax, [spoken(value) for value in values[along]], 0.35)
        style.label(ax, "y", measure.field(along))
        marks.finish_bars(ax, measure.axis, percent=measure.is_flag)
        draw_key(ax, drawn, list(series), measure.field(by))

    if has_lines:
        note = marks.interval_note(rows, "Bands")
        return Chart(title, draw_lines, style.HEIGHT + key, note, key)
    if _suits_bars(len(series), len(rows)):
        height = marks.height_for(len(values[along]), 0.1 + 0.2 * len(series)) + key
        return Chart(title, draw_bars, height, marks.interval_note(rows, "Whiskers"), key)
    return None


def _suits_bars(series: int, bars: int) -> bool:
    return series <= len(_FILLS) and bars <= _MOST_BARS


def key_height(entries: int) -> float:
    return _KEY_LINE * (1.3 + (entries + 1) // 2)


def draw_key(ax: Axes, drawn: Sequence[Any], values: Sequence[Any], heading: str) -> None:
    width = style.inches_across(ax)
    ax.legend(
        drawn,
        [wrapped(spoken(value), width / 2 - 0.55, style.SMALL, 1) for value in values],
        title=wrapped(heading, width, style.SMALL, 1),
        title_fontsize=style.SMALL,
        alignment="left",
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=4 if max(len(spoken(value)) for value in values) < 4 else 2,
        borderaxespad=0.5,
        borderpad=0.2,
        labelspacing=0.3,
        columnspacing=1,
        handlelength=2.6,
        frameon=False,
        fontsize=style.SMALL,
    )
