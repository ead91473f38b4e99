"""A run: bars for choices, a line for a number, and several of either for two sweeps."""

from collections.abc import Sequence
from itertools import pairwise
from operator import itemgetter

from matplotlib.axes import Axes

from oddsmith.present.charts import marks, style
from oddsmith.present.charts.heat import heat_chart
from oddsmith.present.charts.marks import Figures
from oddsmith.present.charts.series import series_chart
from oddsmith.present.charts.style import Chart
from oddsmith.present.charts.words import (
    Measure,
    Row,
    has_interval,
    joined,
    sentence,
    spoken,
)
from oddsmith.present.text.sheet import grouped
from oddsmith.study.answer import Answer

_MOST_IN_A_TITLE = 4


def run_chart(answer: Answer, rows: list[Row], measure: Measure) -> Chart:
    if not answer.swept:
        return _outcomes(answer, rows, measure)
    rows = [row for row in rows if row["outcome"] == measure.name]
    title = sweep_title(rows, answer.swept, measure)
    if len(answer.swept) > 1:
        several = series_chart(title, rows, answer.swept, measure)
        return several or heat_chart(title, rows, answer.swept, measure)
    [name] = answer.swept
    if marks.is_a_scale([row[name] for row in rows]):
        rows.sort(key=itemgetter(name))
        return line_chart(title, rows, name, measure)
    names, texts = [spoken(row[name]) for row in rows], [measure.mean(row) for row in rows]
    return _bar_chart(title, rows, names, texts, measure, measure.axis, down=measure.field(name))


def sweep_title(rows: Sequence[Row], swept: Sequence[str], measure: Measure) -> str:
    name, *others = swept
    if others:
        return _widest_gap(rows, swept, measure)
    if not marks.is_a_scale([row[name] for row in rows]):
        return _range(rows, swept, measure)
    return _trend(sorted(rows, key=itemgetter(name)), name, measure)


def alike(answer: Answer, rows: list[Row], measure: Measure) -> tuple[list[Row], Measure]:
    """The outcomes that can share an axis with this one, and a measure for that axis."""
    rows = [row for row in rows if (row["outcome"] in answer.flags) == measure.is_flag]
    return rows, measure if len(rows) == 1 else measure._replace(name="", meaning="")


def _outcomes(answer: Answer, rows: list[Row], measure: Measure) -> Chart:
    rows, shared = alike(answer, rows, measure)
    labels = [measure._replace(name=row["outcome"]).label for row in rows]
    names, texts = [label.heading for label in labels], [measure.mean(row) for row in rows]
    axis = shared.axis
    if len(rows) > 1 and labels[0].unit and len({label.unit for label in labels}) == 1:
        names, axis = [label.words for label in labels], f"mean ({labels[0].unit})"
    said = [
        f"“{label.words}” {text}" if measure.is_flag else f"{label.words} {label.amount(text)}"
        for label, text in zip(labels, texts, strict=True)
    ]
    title = f"{'the chances are' if measure.is_flag else 'the means are'} {joined(said)}"
    if not 1 < len(rows) <= _MOST_IN_A_TITLE:
        main = next(row for row in rows if row["outcome"] == measure.name)
        title = f"{measure.phrase} is {measure.amount(measure.mean(main))}"
        others = sorted((row for row in rows if row is not main), key=itemgetter("mean"))
        if others and measure.is_flag:
            span = " to ".join(dict.fromkeys(map(measure.mean, (others[0], others[-1]))))
            title += f", and the other {len(others)} chances are {span}"
        elif others:
            title += f", beside {len(others)} other means"
    if not any(map(has_interval, rows)):
        title = f"too few trials to tell {measure.phrase if len(rows) == 1 else 'the means'}"
    return _bar_chart(sentence(title), rows, names, texts, measure, axis)


def _bar_chart(
    title: str,
    rows: list[Row],
    names: list[str],
    texts: list[str],
    measure: Measure,
    axis: str,
    down: str = "",
) -> Chart:
    def draw(ax: Axes) -> None:
        marks.bars(ax, Figures.of(rows), texts)
        style.name_rows(ax, names)
        style.label(ax, "y", down)
        marks.finish_bars(ax, axis, percent=measure.is_flag)

    return Chart(title, draw, marks.height_for(len(rows)), marks.interval_note(rows, "Whiskers"))


def line_chart(title: str, rows: list[Row], name: str, measure: Measure) -> Chart:
    def draw(ax: Axes) -> None:
        xs = [row[name] for row in rows]
        marks.line(ax, xs, Figures.of(rows))
        marks.finish_lines(ax, xs, measure.field(name), measure.axis, percent=measure.is_flag)

    return Chart(title, draw, note=marks.interval_note(rows, "Bands"))


def is_below(one: Row, other: Row) -> bool:
    """Whether a figure is clearly less than another, past both noise and rounding."""
    return bool(other["low"] - one["high"] > 1e-11 * abs(other["mean"]))


def _range(rows: Sequence[Row], swept: Sequence[str], measure: Measure) -> str:
    known = list(filter(has_interval, rows)) or rows
    least, most = (pick(known, key=lambda row: float(f"{row['mean']:.11g}")) for pick in (min, max))
    if not is_below(least, most):
        names = joined([measure.labels.field(name).words for name in swept])
        if not all(map(has_interval, rows)):
            return f"Too few trials to tell how {measure.phrase} depends on the {names}"
        found = measure.mean(most)
        about = "about " * (most["high"] > most["low"] and found[0] not in "<>")
        return sentence(f"{measure.phrase} is {about}{measure.amount(found)}, whatever the {names}")
    low, high = (
        f"{measure.amount(measure.mean(row, apart=most['mean'] - least['mean']))} "
        f"({measure.setting(row, swept)})"
        for row in (least, most)
    )
    where = "where there are trials enough, " * (len(known) < len(rows))
    return sentence(f"{where}{measure.phrase} runs from {low} to {high}")


def _widest_gap(rows: Sequence[Row], swept: Sequence[str], measure: Measure) -> str:
    """What the shortest sweep does, with the others held where it does most."""
    for name in sorted(reversed(swept), key=lambda name: len({row[name] for row in rows})):
        others = [other for other in swept if other != name]
        held = grouped(filter(has_interval, rows), itemgetter(*others)).values()
        ranked = [sorted(same, key=itemgetter("mean")) for same in held]
        if clear := [same for same in ranked if is_below(same[0], same[-1])]:
            same = max(clear, key=lambda same: float(f"{same[-1]['mean'] - same[0]['mean']:.11g}"))
            said = sweep_title(same, [name], measure)
            where = f"the gap is widest at {measure.setting(same[0], others)}"
            where = "where there are trials enough, " * (not all(map(has_interval, rows))) + where
            return sentence(f"{where}: {said[0].lower()}{said[1:]}")
    return _range(rows, swept, measure)


def _trend(rows: Sequence[Row], name: str, measure: Measure) -> str:
    first, last, field = rows[0], rows[-1], measure.labels.field(name)
    for verb, ordered in (("rises", rows), ("falls", rows[::-1])):
        turns = any(is_below(later, earlier) for earlier, later in pairwise(ordered))
        if is_below(ordered[0], ordered[-1]) and not turns:
            start, end = (
                measure.mean(row, apart=abs(last["mean"] - first["mean"])) for row in (first, last)
            )
            return sentence(
                f"{measure.phrase} {verb} from {start} to {measure.amount(end)} as {field.words} "
                f"goes from {spoken(first[name])} to {field.amount(spoken(last[name]))}"
            )
    return _range(rows, [name], measure)
