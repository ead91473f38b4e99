"""An answer as a sheet for a person: a title, tables of text, and remarks."""

from typing import Any

from oddsmith.engine.play import CLOSING
from oddsmith.engine.rulebook import Source
from oddsmith.present import balance_tables, odds_tables
from oddsmith.present.sheet import WIDTH, Block, Row, Sheet, grouped
from oddsmith.study.answer import Answer
from oddsmith.study.describe import Description
from oddsmith.study.grid import as_typed, described
from oddsmith.study.trace import Story

__all__ = ["WIDTH", "Block", "Sheet", "assumptions", "method_note", "sheet_of", "title_of"]

_MOST_NAMED = 12
_METHODS = {"grouped": "", "trial_by_trial": " one by one", "paired": " on the same dice"}
_LAYOUTS = {
    "run": odds_tables.means,
    "distribution": odds_tables.distribution,
    "dice": odds_tables.distribution,
    "compare": balance_tables.compare,
    "readings": balance_tables.readings,
    "sensitivity": balance_tables.sensitivity,
    "tune": balance_tables.tune,
    "check": balance_tables.check,
}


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
    first: Any = answer.rows.head(1).to_dict("records")[0]
    fixed = described(first, [name for name in answer.names if name not in answer.swept])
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
    methods = {row["method"] for row in sampled}
    how = _METHODS[methods.pop()] if len(methods) == 1 else ""
    trials = f"{'Up to ' * (len(counts) > 1)}{max(counts):,} trials{how}"
    where = " where exact odds were too much work" * (len(sampled) < len(rows))
    seed = sampled[0]["seed"] if answer.seed is None else answer.seed
    return [f"{trials}{where}, seed {seed}.{house}"]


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


def _story(story: Story) -> Sheet:
    def said(value: Any) -> str:
        if isinstance(value, list):
            return f"[{' '.join(map(said, value))}]"
        if isinstance(value, bool):
            return "yes" if value else "no"
        return str(value) if isinstance(value, int) else f"{value:.6g}"

    lines = []
    for number, events in grouped(story.events, lambda event: event.round).items():
        rolled = [
            [e.label, e.dice, f"{e.face}: " * (e.face is not None) + (e.told or said(e.result))]
            for e in events
            if e.dice or e.told
        ]
        state = ", ".join(f"{e.label} {said(e.result)}" for e in events if not (e.dice or e.told))
        rolled += [["→ now", "", state]] if state else []
        when = {0: "start", CLOSING: "end"}.get(number, str(number))
        lines += [[when * (place == 0), *line] for place, line in enumerate(rolled)]
    outcomes = [[name, said(value)] for name, value in story.outcomes.items()]
    blocks = [
        Block("", ["round", "roll", "dice", "result"], lines, 4),
        Block("", ["outcome", "value"], outcomes),
    ]
    return Sheet(story.title, blocks, notes=(f"Trial {story.trial:,} of seed {story.seed}.",))
