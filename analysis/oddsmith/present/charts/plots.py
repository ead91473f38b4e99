"""The chart that suits an answer, on an Axes, as a Figure or in a file."""

import io
from dataclasses import replace
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import blended_transform_factory

from oddsmith.engine.tally import family_of
from oddsmith.errors import BadInput, printable
from oddsmith.files import PathLike, check_writable
from oddsmith.names import match_name
from oddsmith.present.charts import changes, fonts, own_look, style, targets
from oddsmith.present.charts.distributions import distribution_chart
from oddsmith.present.charts.hex_map import hex_chart
from oddsmith.present.charts.main_outcome import most_telling
from oddsmith.present.charts.means import run_chart
from oddsmith.present.charts.stacks import stacked_chart
from oddsmith.present.charts.style import Chart
from oddsmith.present.charts.words import Measure, wrapped
from oddsmith.present.text.odds_tables import without_unseen
from oddsmith.present.text.party_table import without_repeats
from oddsmith.present.text.tables import method_note, title_of
from oddsmith.present.text.wording import condition_caption, for_readers, labels_of, when
from oddsmith.study.answer import Answer
from oddsmith.study.named import flags_of

Size = tuple[float, float | None]

DPI = 150
PAGES = ("html", "htm")
# Without its date, the same chart is the same file.
_METADATA: dict[str, Any] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_MARGIN = 0.012
_CAPTION = 8
_BY_OUTCOME = {
    "run": run_chart,
    "compare": changes.compare_chart,
    "readings": changes.readings_chart,
    "sensitivity": changes.tornado_chart,
}


def chart_of(answer: Answer, outcome: str | None = None) -> Chart:
    chart = _chart_of(answer, outcome)
    return chart._replace(title=chart.title + when(labels_of(answer), answer.given))


def _chart_of(answer: Answer, outcome: str | None) -> Chart:
    if answer.rows.empty:
        raise BadInput(f"there is nothing to plot. {' '.join(answer.findings)}".strip())
    if answer.kind == "policy":
        from oddsmith.present.charts.policy import policy_chart  # SciPy is slow to load

        return policy_chart(answer, outcome)
    if answer.kind in ("distribution", "dice"):
        if outcome is not None:
            match_name(outcome, [answer.outcome or "result"], "the outcome of this distribution")
        if not answer.is_of_names:
            return distribution_chart(answer)
    rows: list[Any] = answer.rows.to_dict("records")
    can_stack = answer.kind in ("run", "compare", "distribution")
    if answer.outcome and (chart := stacked_chart(answer, rows, answer.outcome)):
        return chart
    outcomes = dict.fromkeys(row["outcome"] for row in rows)
    if outcome is not None and (flags := flags_of(outcome, outcomes)):
        rows, outcome = [row for row in rows if row["outcome"] in flags], None
    if outcome is not None:
        outcome = match_name(outcome, outcomes, "an outcome of this answer")
        rows = [row for row in rows if row["outcome"] == outcome]
    if answer.kind in ("tune", "check"):
        return (targets.tune_chart if answer.kind == "tune" else targets.check_chart)(answer, rows)
    # The map knows no condition, and an outcome that was asked for is a narrower question.
    whole = answer.kind == "run" and not (outcome or answer.given)
    rule = answer.rule
    if whole and rule and outcomes.keys() >= rule.measures.keys() and (own := rule.own_chart()):
        return hex_chart(own, rows)
    if answer.kind == "run" and not answer.swept:
        rows = without_repeats(rows)
    drawable = len({row["outcome"] for row in rows})
    measure = Measure.of(answer, outcome or most_telling(answer, rows))
    family = family_of(measure.name) if can_stack and not outcome else ""
    if family and (chart := stacked_chart(answer, rows, family)):
        return chart
    crossed, unseen = answer.crossed, 0
    if answer.kind in ("run", "compare") and not crossed:
        rows = without_unseen(answer, rows, keep=measure.name)[0]
        unseen = drawable - len(rows) if outcome is None else 0
    chart = _BY_OUTCOME[answer.kind](replace(answer, swept=crossed), rows, measure)
    in_step = [
        f"In step, {name} goes from {rows[0][name]} to {rows[-1][name]}."
        for name in answer.swept
        if name not in crossed
    ]
    left_out = [f"{unseen} outcomes that never happened are left out."] * bool(unseen)
    return chart._replace(note=" ".join([chart.note, *in_step, *left_out]).strip())


def chart_title(answer: Answer, outcome: str | None = None) -> str:
    """What the chart shows, in a sentence computed from the data."""
    return chart_of(answer, outcome).title


def plot_answer(answer: Answer, outcome: str | None = None, ax: Axes | None = None) -> Axes:
    """Draw on an Axes, or on a new pyplot figure. A chart's panels are its `child_axes`."""
    if ax is not None and not isinstance(ax, Axes):
        raise BadInput("ax: give one matplotlib Axes, as in plot(ax=axes[0]).")
    chart = chart_of(answer, outcome)
    if ax is not None:
        with own_look.settings():
            own_look.on_paper(ax)
            _draw(chart, ax, style.inches(ax)[0], x=0)
            own_look.as_plain_text(ax)
        return ax
    from matplotlib import pyplot

    return _fill(pyplot.figure(), chart, caption_of(answer), (style.WIDTH, None))


def figure_of(
    answer: Answer,
    outcome: str | None = None,
    size: Size = (style.WIDTH, None),
    *,
    titled: bool = True,
) -> Figure:
    """A figure that pyplot knows nothing of. `size` is in inches; a height of None suits the data.

    A page that prints the title and the method as text of its own passes `titled=False`.
    """
    chart = chart_of(answer, outcome)
    if titled:
        return drawn(chart, caption_of(answer), size)
    condition = condition_caption(for_readers(answer))
    bare = chart._replace(title="", height=chart.height - 0.4)
    return drawn(bare, f"{condition}." * bool(condition), size)


def drawn(chart: Chart, caption: str, size: Size = (style.WIDTH, None)) -> Figure:
    with own_look.settings():
        figure = Figure()
    _fill(figure, chart, caption, size)
    return figure


def caption_of(answer: Answer) -> str:
    """The situation, and what it takes to repeat the answer."""
    methods = answer.rows[["method", "trials", "seed", "house"]].drop_duplicates()
    rows: list[Any] = methods.to_dict("records")
    subject = Path(answer.subject).name if answer.goal_labels else title_of(answer)
    said = [f"{subject}." * bool(subject), *(method_note(answer, rows) or ["Exact odds."])]
    if refused := len(answer.left_out):
        said.append(f"The rule refused {refused:,} cell{'s' * (refused > 1)}.")
    return printable(" ".join(said).strip())


@own_look.settings()
def _fill(figure: Figure, chart: Chart, caption: str, size: Size) -> Axes:
    figure.set_facecolor("white")
    lacks_a_font = fonts.legible(chart.title + caption) != chart.title + caption
    caption += f" {fonts.NO_FONT}" * lacks_a_font
    width = size[0]
    line = width * (1 - 2 * _MARGIN)
    footer = wrapped(f"{caption} {chart.note}".strip(), line, _CAPTION)
    # A chart's height allows for a line of title and a line of caption.
    more = 0.2 * _title(chart, line)[0].count("\n") + 0.13 * footer.count("\n")
    height = size[1] or chart.height + more
    figure.set_size_inches(width, height)
    figure.set_layout_engine("constrained", w_pad=0.08, h_pad=0.08)
    ax = figure.add_subplot()
    # Labels are fitted before the layout is worked out, so the Axes starts near its last size.
    ax.set_position(
        (
            0.15,
            0.9 / height,
            0.78,
            max(1 - (style.FRAME - (0.2 if chart.title else 0.9) + more + chart.key) / height, 0.2),
        )
    )
    ax.set_in_layout(True)
    _draw(chart, ax, line, x=_MARGIN)
    ax.title.set_transform(blended_transform_factory(figure.transFigure, ax.title.get_transform()))
    if footer:
        figure.supxlabel(footer, x=_MARGIN, ha="left", size=_CAPTION, c=style.MUTED)
    own_look.as_plain_text(figure)
    return ax


def _title(chart: Chart, inches: float) -> tuple[str, float]:
    points = style.TITLE if inches > 5 else style.TEXT + 1
    return wrapped(chart.title, inches, points, 5, bold=True), points


def _draw(chart: Chart, ax: Axes, title_inches: float, x: float) -> None:
    chart.draw(ax)
    title, points = _title(chart, title_inches)
    pad = 72 * chart.key + 6 if chart.key else 22 if ax.get_legend() else 10
    ax.set_title(title, x=x, y=1, pad=pad, ha="left", size=points, weight="bold", color=style.INK)


def image_of(figure: Figure, form: str, dpi: float = DPI) -> bytes:
    """A figure as png, svg or pdf."""
    image = io.BytesIO()
    with own_look.settings():
        figure.savefig(image, format=form, dpi=dpi, metadata=_METADATA[form])
    return image.getvalue()


def check_plot_path(path: PathLike, *, replace: bool) -> str:
    """The format of a chart's file. Call it before the work, to refuse early."""
    form = Path(path).suffix.lower().lstrip(".")
    if form not in (*_METADATA, *PAGES):
        raise BadInput(f"{path}: a chart's file must end in .png, .svg, .pdf or .html.")
    check_writable(path, replace=replace)
    return form
