"""An answer as a sheet for a person: a title, tables of text, and remarks."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from oddsmith.engine.play import CLOSING
from oddsmith.engine.rulebook import Source
from oddsmith.present.figures import estimate, interval, share, shown
from oddsmith.study.answer import Answer
from oddsmith.study.describe import Description
from oddsmith.study.goals import PASS
from oddsmith.study.grid import as_typed, described
from oddsmith.study.trace import Story

WIDTH = 80
_BAR = 24
_MOST_VALUES = 60
_MOST_SETTINGS = 10
_MOST_NAMED = 12
_METHODS = {"grouped": "", "trial_by_trial": " one by one", "paired": " on the same dice"}

Row = Mapping[str, Any]
Item = TypeVar("Item")


class Block(NamedTuple):
    """A table. Its first `labels` columns are words, as are those named in `prose`."""

    caption: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1
    prose: tuple[str, ...] = ("",)

    def is_text(self, column: int) -> bool:
        return column < self.labels or self.header[column] in self.prose


@dataclass(frozen=True)
class Sheet:
    title: str
    blocks: list[Block]
    findings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    text: str = ""  # Markdown, from a rule's docstring


def sheet_of(found: Answer | Story | Description) -> Sheet:
    if isinstance(found, Description):
        blocks = [
            Block(title, rows[0], rows[1:], len(rows[0])) for title, rows in found.tables.items()
        ]
        return Sheet(found.title, blocks, text=found.text)
    if isinstance(found, Story):
        return _story(found)
    rows: list[Any] = found.rows.to_dict("records")
    blocks = [_without_blanks(block) for block in _LAYOUTS[found.kind](found, rows)] if rows else []
    notes = (*found.notes, *method_note(found, rows), *assumptions(found))
    return Sheet(title_of(found), blocks, found.findings, notes)


def title_of(answer: Answer) -> str:
    if answer.kind == "dice" or answer.rows.empty:
        return "" if answer.kind == "dice" else answer.subject
    fixed = described(
        answer.rows.iloc[0].to_dict(), [n for n in answer.names if n not in answer.swept]
    )  # type: ignore[arg-type]
    title = f"{answer.subject} {fixed}".strip()
    title += f": {answer.outcome}" if answer.outcome else ""
    return title + (f", given {answer.given}" if answer.given else "")


def method_note(answer: Answer, rows: list[Row]) -> list[str]:
    if answer.kind == "dice" or not rows:
        return []
    sampled = [row for row in rows if row["method"] != "exact"]
    house = f" House rules: {rows[0]['house']}." if rows[0]["house"] else ""
    if not sampled:
        return [f"Exact odds.{house}"]
    counts = {row["trials"] for row in sampled}
    trials = f"{'Up to ' * (len(counts) > 1)}{max(counts):,} trials{_METHODS[sampled[0]['method']]}"
    where = " where exact odds were too much work" * (len(sampled) < len(rows))
    return [
        f"{trials}{where}, seed {sampled[0]['seed'] if answer.seed is None else answer.seed}.{house}"
    ]


def assumptions(answer: Answer) -> list[str]:
    notes = []
    labels = {Source.HOUSE: "Changed", Source.ASSUMED: "Assumed", Source.READING: "Readings"}
    for source, label in labels.items():
        used = [f"{e.name}={as_typed(e.value)}" for e in answer.used if e.source is source]
        if used:
            more = f", and {len(used) - _MOST_NAMED} more" * (len(used) > _MOST_NAMED)
            notes.append(f"{label}: {', '.join(used[:_MOST_NAMED])}{more}.")
    return notes


def _without_blanks(block: Block) -> Block:
    kept = [i for i in range(len(block.header)) if any(row[i] for row in block.rows)]
    return block._replace(
        header=[block.header[i] for i in kept],
        rows=[[row[i] for i in kept] for row in block.rows],
        labels=sum(i < block.labels for i in kept),
    )


def _figure(answer: Answer, row: Row, key: str = "mean", *, signed: bool = False) -> list[str]:
    """A mean and its interval."""
    numbers = row[key], row["low"], row["high"]
    style = {"percent": row["outcome"] in answer.flags, "signed": signed}
    return [estimate(*numbers, **style), interval(*numbers, **style)]


def _labels(row: Row, names: Iterable[str]) -> list[str]:
    return [as_typed(row[name]) for name in names]


def _groups(rows: Iterable[Item], key: Callable[[Item], Any]) -> dict[Any, list[Item]]:
    groups: dict[Any, list[Item]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def _run(answer: Answer, rows: list[Row]) -> list[Block]:
    by_outcome = _groups(rows, lambda row: row["outcome"])
    if len(answer.swept) == 2:
        return [b for name, same in by_outcome.items() for b in _grid(answer, name, same)]
    lines = []
    for same in by_outcome.values():
        for row in same:
            flag = row["outcome"] in answer.flags
            spread = "" if flag else shown(row["sd"], (row["high"] - row["low"]) / 2)
            outcome = row["outcome"] if row is same[0] else ""
            lines.append([outcome, *_labels(row, answer.swept), *_figure(answer, row), spread])
    header = ["outcome", *answer.swept, "mean", "95% interval", "sd"]
    return [Block("", header, lines, 1 + len(answer.swept))]


def _grid(answer: Answer, outcome: str, rows: list[Row]) -> list[Block]:
    """Two sweeps as rows and columns, in as many tables as it takes to fit the width."""
    values = {name: list(dict.fromkeys(as_typed(r[name]) for r in rows)) for name in answer.swept}
    down, across = sorted(answer.swept, key=lambda name: -len(values[name]))
    cells = {tuple(_labels(row, (down, across))): _figure(answer, row)[0] for row in rows}
    margin = max(max(row["high"] - row["mean"], row["mean"] - row["low"]) for row in rows)
    within = shown(margin, margin / 10, percent=outcome in answer.flags)
    caption = f"{outcome}, by {down} (down) and {across} (across)" + f", ± {within}" * (margin > 0)
    column = 2 + max(map(len, [*cells.values(), *values[across]]))
    fit = max(1, (WIDTH - max(map(len, [down, *values[down]]))) // column)
    parts = [values[across][first : first + fit] for first in range(0, len(values[across]), fit)]
    return [
        Block(
            caption,
            [down, *part],
            [[label, *(cells.get((label, each), "–") for each in part)] for label in values[down]],
        )
        for part in parts
    ]


def _distribution(answer: Answer, rows: list[Row]) -> list[Block]:
    names = answer.names if answer.kind == "dice" else answer.swept
    blocks = []
    for labels, same in _groups(rows, lambda row: tuple(_labels(row, names))).items():
        is_flag = (answer.outcome or labels[0]) in answer.flags
        trials = None if same[0]["method"] == "exact" else answer.counted or same[0]["trials"]
        binned = _binned(same)
        tallest = max(row["probability"] for row in binned) if len(binned) > 2 or is_flag else 0
        lines = [
            [
                ("no", "yes")[row["value"]] if is_flag else row["label"],
                *(share(row[key], trials) for key in ("probability", "at_least", "at_most")),
                "█" * round(_BAR * row["probability"] / tallest) if tallest else "",
            ]
            for row in binned
        ]
        caption = labels[0] if answer.kind == "dice" else described(same[0], names)
        blocks.append(Block(caption, ["value", "probability", "at least", "at most", ""], lines, 0))
    return blocks


def _binned(rows: list[Row]) -> list[Row]:
    """A long distribution in runs of values, with each far tail as one run."""
    runs = [[row] for row in rows]
    if len(rows) > _MOST_VALUES:
        low = [row for row in rows if row["at_most"] < 1e-4]
        high = [row for row in rows if row["at_least"] < 1e-4]
        middle = rows[len(low) : len(rows) - len(high)]
        size = -(-len(middle) // 40) if len(middle) > _MOST_VALUES else 1
        runs = [low, *(middle[i : i + size] for i in range(0, len(middle), size)), high]
    return [
        {
            "value": run[0]["value"],
            "label": " to ".join(dict.fromkeys(f"{r['value']:.10g}" for r in (run[0], run[-1]))),
            "probability": min(1, sum(row["probability"] for row in run)),
            "at_least": run[0]["at_least"],
            "at_most": run[-1]["at_most"],
        }
        for run in runs
        if run
    ]


def _change(answer: Answer, row: Row) -> list[str]:
    """Before, after, the difference and its interval."""
    percent, sides = row["outcome"] in answer.flags, []
    for value in (row["before"], row["after"]):
        if row["method"] == "exact":
            sides.append(shown(value, percent=percent))
        elif percent and value in (0, 1):
            unseen = min(1, 3.7 / (answer.counted or row["trials"]))
            sides.append(estimate(value, value - unseen, value + unseen, percent=True))
        else:
            rough = 2 * max(abs(value), 1) / row["trials"] ** 0.5
            sides.append(share(value, row["trials"]) if percent else shown(value, rough / 4))
    difference, within = _figure(answer, row, "difference", signed=True)
    noise = row["method"] != "exact" and row["low"] <= 0 <= row["high"]
    return [*sides, difference, "within the noise" if noise else within]


_CHANGE = ["before", "after", "difference", "95% interval"]


def _compare(answer: Answer, rows: list[Row]) -> list[Block]:
    if not answer.swept:
        return [
            Block("", ["outcome", *_CHANGE], [[r["outcome"], *_change(answer, r)] for r in rows])
        ]
    return [
        Block(
            outcome,
            [*answer.swept, *_CHANGE],
            [[*_labels(row, answer.swept), *_change(answer, row)] for row in same],
            len(answer.swept),
        )
        for outcome, same in _groups(rows, lambda row: row["outcome"]).items()
    ]


def _readings(answer: Answer, rows: list[Row]) -> list[Block]:
    return [
        Block(name, ["outcome", *_CHANGE], [[r["outcome"], *_change(answer, r)] for r in same])
        for name, same in _groups(rows, lambda row: f"{row['reading']}={row['choice']}").items()
    ]


def _sensitivity(answer: Answer, rows: list[Row]) -> list[Block]:
    blocks = []
    for outcome, same in _groups(rows, lambda row: row["outcome"]).items():
        moved = [row for row in same if not row["low"] <= 0 <= row["high"]]
        lines = [
            [
                row["name"],
                row["source"],
                f"{as_typed(row['was'])} → {as_typed(row['value'])}",
                _figure(answer, row, "difference", signed=True)[0],
            ]
            for row in moved[: 2 * _MOST_SETTINGS]
        ]
        now = shown(same[0]["before"], percent=outcome in answer.flags)
        rest = f" ({len(same) - len(lines)} other steps do less or nothing)" * (
            len(lines) < len(same)
        )
        header = ["number", "source", "step", "difference"]
        blocks.append(Block(f"{outcome}, now {now}{rest}", header, lines, 3))
    return blocks


def _tune(answer: Answer, rows: list[Row]) -> list[Block]:
    settings = list(_groups(rows, lambda row: tuple(_labels(row, answer.swept))).items())
    by_goal = "goal" in rows[0]

    def figures(row: Row) -> list[str]:
        return [*_figure(answer, row), shown(row["target"], percent=row["outcome"] in answer.flags)]

    header = ["mean", "95% interval", "target"]
    if by_goal:
        return [
            Block(
                described(same[0], answer.swept),
                ["goal", "verdict", "mean", "interval", "bound"],
                [[row["goal"], row["verdict"], *figures(row)] for row in same],
                2,
            )
            for _, same in settings[:3]
        ] + [
            Block(
                "Next", list(answer.swept), [list(labels) for labels, _ in more], len(answer.swept)
            )
            for more in [settings[3 : 3 + _MOST_SETTINGS]]
            if more
        ]
    lines = [
        [*(label * (row is same[0]) for label in labels), row["outcome"], *figures(row)]
        for labels, same in settings[:_MOST_SETTINGS]
        for row in same
    ]
    caption = f"The nearest {_MOST_SETTINGS} of {len(settings):,}" * (
        len(settings) > _MOST_SETTINGS
    )
    return [Block(caption, [*answer.swept, "outcome", *header], lines, len(answer.swept) + 1)]


def _check(answer: Answer, rows: list[Row]) -> list[Block]:
    lines = []
    for goal, same in _groups(rows, lambda row: row["goal"]).items():
        failing = [row for row in same if row["verdict"] != PASS]
        for row in failing[:_MOST_SETTINGS] or [min(same, key=_room)]:
            style = {"percent": row["outcome"] in answer.flags, "signed": row["is_difference"]}
            wanted = [
                f"{sign} {shown(row[key], **style)}"
                for key, sign in (("at_least", "≥"), ("at_most", "≤"))
                if _is_set(row[key])
            ]
            where = f" ({'at' if failing else 'closest at'} {row['situation']})" * (len(same) > 1)
            verdict = row["verdict"] if row["verdict"] == PASS else row["verdict"].upper()
            found = _figure(answer, row, signed=row["is_difference"])[0]
            lines.append([verdict, goal + where, found, ", ".join(wanted)])
    return [Block("", ["verdict", "goal", "found", "wanted"], lines, 2)]


def _is_set(bound: float | None) -> bool:
    return bound is not None and bound == bound


def _room(row: Row) -> float:
    return min(abs(row["mean"] - row[key]) for key in ("at_least", "at_most") if _is_set(row[key]))


def _story(story: Story) -> Sheet:
    def said(value: Any) -> str:
        if isinstance(value, list):
            return f"[{' '.join(map(said, value))}]"
        return ("no", "yes")[value] if isinstance(value, bool) else f"{value:.6g}"

    lines = []
    for number, events in _groups(story.events, lambda event: event.round).items():
        rolled = [
            [e.label, e.dice, said(e.result) if e.face is None else f"{e.face}: {said(e.result)}"]
            for e in events
            if e.dice
        ]
        state = ", ".join(f"{e.label} {said(e.result)}" for e in events if not e.dice)
        rolled += [["→ now", "", state]] if state else []
        when = {0: "start", CLOSING: "end"}.get(number, str(number))
        lines += [[when * (place == 0), *line] for place, line in enumerate(rolled)]
    outcomes = [[name, said(value)] for name, value in story.outcomes.items()]
    blocks = [
        Block("", ["round", "roll", "dice", "result"], lines, 4),
        Block("", ["outcome", "value"], outcomes),
    ]
    return Sheet(story.title, blocks, notes=(f"Trial {story.trial:,} of seed {story.seed}.",))


_LAYOUTS = {
    "run": _run,
    "distribution": _distribution,
    "dice": _distribution,
    "compare": _compare,
    "readings": _readings,
    "sensitivity": _sensitivity,
    "tune": _tune,
    "check": _check,
}
