"""An answer as a page shows it: a chart, a sentence and a table for each setting of its menus."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from oddsmith.engine.tally import family_of
from oddsmith.engine.workers.parallel import run_jobs
from oddsmith.model.labels import Measures
from oddsmith.present.text.odds_tables import without_unseen
from oddsmith.present.text.sheet import Block
from oddsmith.present.text.tables import sheet_of
from oddsmith.present.text.wording import (
    for_readers,
    labels_of,
    sentence,
    setting_in_words,
    value_in_words,
)
from oddsmith.study.answer import Answer

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_ROWS_BY_A_CHART = 100
# In inches. A phone shows a chart of this width near its true size, so its text stays legible.
_WIDTH, _LEAST_HEIGHT, _TITLE_HEIGHT = 4.0, 2.9, 0.5
_MOST_LINES, _MOST_CURVES, _MOST_CELLS = 6, 4, 100


class Control(NamedTuple):
    """A menu, or a slider for a run of numbers."""

    label: str
    choices: list[str]
    is_slider: bool = False


class View(NamedTuple):
    """`places` holds the place of each control's choice."""

    places: tuple[int, ...]
    sentence: str
    chart: bytes
    blocks: tuple[Block, ...]


def on_menus(kind: str, sizes: Mapping[str, int]) -> list[str]:
    """Of sweeps with this many values, those that one plain chart has no room for."""
    longest = sorted(sizes, key=lambda name: -sizes[name])
    drawn = longest[:1] if kind in ("run", "compare") else longest
    if kind == "distribution":
        drawn = [name for name in longest if sizes[name] <= _MOST_CURVES][:1]
    if kind == "run" and longest:
        most = max(_MOST_LINES, _MOST_CELLS // sizes[longest[0]])
        fitting = [name for name in longest[1:] if sizes[name] <= most]
        drawn += sorted(fitting, key=lambda name: sizes[name] > _MOST_LINES)[:1]
    return [name for name in sizes if name not in drawn]


def charts_for(kind: str, sizes: Mapping[str, int]) -> int:
    """For each outcome."""
    return math.prod(sizes[name] for name in on_menus(kind, sizes))


def sizes_of(answer: Answer) -> dict[str, int]:
    return {name: answer.rows[name].map(str).nunique() for name in answer.crossed}


def views_of(answer: Answer, outcome: str | None, most: int) -> tuple[list[Control], list[View]]:
    """Past `most` charts there is no menu of outcomes, and then no menu at all."""
    from oddsmith.present.charts.marks import is_a_scale

    sizes, labels, rows = sizes_of(answer), labels_of(answer), answer.rows
    kind = "compare" if answer.is_of_names else answer.kind  # a stacked bar for each value
    charts = charts_for(kind, sizes)
    names = on_menus(kind, sizes) if charts <= most else []
    controls, places = [], []
    outcomes = _outcomes(answer) if outcome is None and charts <= most else []
    if len(outcomes) > 1 and len(outcomes) * charts > most:
        outcomes = outcomes[:1]
    if outcomes:
        place = {name: at for at, name in enumerate(outcomes)}
        rows = rows[rows["outcome"].map(_whole).isin(outcomes)]
    if len(outcomes) > 1:
        controls.append(Control("outcome", [labels.outcome(name).heading for name in outcomes]))
        places.append(rows["outcome"].map(_whole).map(place))
    for name in names:
        values = list(dict.fromkeys(rows[name].tolist()))
        values = sorted(values) if (is_slider := is_a_scale(values)) else values
        label = labels.field(name)
        controls.append(
            Control(label.words, [label.amount(value_in_words(v)) for v in values], is_slider)
        )
        places.append(rows[name].map(str).map({str(value): at for at, value in enumerate(values)}))
    groups: Any = rows.groupby(places) if places else [((), rows)]
    parts = [_part(answer, tuple(map(int, at)), same, names) for at, same in groups]
    return controls, list(run_jobs(partial(_view, outcome), parts))


def _whole(outcome: str) -> str:
    return family_of(outcome) or outcome


def _outcomes(answer: Answer) -> list[str]:
    """Those that each need a chart of their own, the most telling first."""
    from oddsmith.present.charts.main_outcome import most_telling

    is_swept = answer.kind in ("run", "compare") and bool(answer.swept)
    if not is_swept and answer.kind not in ("sensitivity", "readings"):
        return []
    rows: list[Any] = answer.rows.to_dict("records")
    rows = without_unseen(answer, rows)[0]
    names = [most_telling(answer, rows), *(row["outcome"] for row in rows)]
    return list(dict.fromkeys(map(_whole, names)))


class _Part(NamedTuple):
    """An answer at one setting of the menus. `reach` spans its outcome at every setting."""

    places: tuple[int, ...]
    answer: Answer
    setting: str = ""
    reach: tuple[float, ...] = ()


def _part(answer: Answer, places: tuple[int, ...], rows: Any, names: list[str]) -> _Part:
    if not names:
        return _Part(places, replace(answer, rows=rows))
    still = [name for name in answer.swept if rows[name].map(str).nunique() == 1]
    setting = setting_in_words(labels_of(answer), rows.head(1).to_dict("records")[0], still)
    swept = tuple(name for name in answer.swept if name not in still)
    reach: tuple[float, ...] = ()
    if "outcome" in rows:
        every = answer.rows[answer.rows["outcome"].isin(rows["outcome"])]
        figures = every.filter(["mean", "before", "after"]).to_numpy(float)
        reach = (figures.min(), figures.max())
    return _Part(places, replace(answer, rows=rows, swept=swept), setting, reach)


def _view(outcome: str | None, part: _Part) -> View:
    from oddsmith.present.charts.marks import widen
    from oddsmith.present.charts.plots import chart_title, image_of

    said = f"{sentence(part.setting)}. " * bool(part.setting) + chart_title(part.answer, outcome)
    figure = page_figure(part.answer, outcome)
    widen(figure.axes[0], part.reach)
    return View(part.places, said, image_of(figure, "svg"), blocks_of(part.answer))


def blocks_of(answer: Answer) -> tuple[Block, ...]:
    """Less the bars that a terminal draws, which have no heading."""
    blocks = (without(block, "") for block in sheet_of(for_readers(answer)).blocks)
    return tuple(b._replace(rows=[list(map(_bounded, row)) for row in b.rows]) for b in blocks)


def _bounded(cell: str) -> str:
    """A chance next to all or nothing, without the digits that only the data file needs."""
    if re.fullmatch(r"99\.999\d+%", cell):
        return ">99.999%"
    return "<0.001%" if re.fullmatch(r"0\.000\d*[1-9]\d*%|\d[\d.]*e-\d+%", cell) else cell


def without(block: Block, heading: str) -> Block:
    kept = [place for place, each in enumerate(block.header) if each != heading]
    header, *rows = ([row[place] for place in kept] for row in (block.header, *block.rows))
    return block._replace(header=header, rows=rows)


def page_figure(answer: Answer, outcome: str | None = None) -> Figure:
    """Without its title and its outcomes' meanings: the page sets those as text, which folds."""
    from oddsmith.present.charts.plots import chart_of, figure_of

    bare = replace(answer, measures=Measures(dict.fromkeys(answer.measures, ""), labels_of(answer)))
    height = max(chart_of(bare, outcome).height - _TITLE_HEIGHT, _LEAST_HEIGHT)
    return figure_of(bare, outcome, (_WIDTH, height), titled=False)
