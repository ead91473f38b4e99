"""An answer as a sheet for a person: a title, tables of text, and remarks."""

from itertools import groupby
from typing import Any

from oddsmith.engine.play import CLOSING
from oddsmith.inputs.catalogue import built_in_rules, sections_of
from oddsmith.inputs.grid import as_typed, described
from oddsmith.model.labels import without_labels
from oddsmith.model.rulebook import Entry, Source
from oddsmith.present.text import balance_tables, odds_tables, party_table, policy_tables
from oddsmith.present.text.sheet import WIDTH, Block, Row, Sheet
from oddsmith.study.answer import Answer
from oddsmith.study.describe import Description
from oddsmith.study.trace import Event, Story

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
    "policy": policy_tables.policy,
}


def sheet_of(found: Answer | Story | Description) -> Sheet:
    if isinstance(found, Description):
        blocks = [
            Block(title, rows[0], rows[1:], len(rows[0])) for title, rows in found.tables.items()
        ]
        return Sheet(found.title, blocks, text=without_labels(found.text))
    if isinstance(found, Story):
        return _story(found)
    rows: list[Any] = found.rows.to_dict("records")
    others, parties = party_table.apart(found, rows) if found.kind == "run" else (rows, [])
    is_of_odds = found.kind in ("run", "compare")
    kept, unseen = odds_tables.without_unseen(found, others) if is_of_odds else (rows, [])
    blocks = [_without_blanks(block) for block in _LAYOUTS[found.kind](found, kept)] if kept else []
    notes = (*found.notes, *method_note(found, rows), *assumptions(found))
    findings = odds_tables.findings_of(found, kept) if unseen else found.findings
    blocks += map(_without_blanks, parties)
    return Sheet(title_of(found), blocks, (*unseen, *findings), notes)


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
        used = [entry for entry in answer.used if entry.source is source]
        if used:
            named, rest = used[:_MOST_NAMED], used[_MOST_NAMED:]
            said = ", ".join(f"{entry.name}={as_typed(entry.value)}" for entry in named)
            more = f", and {len(rest)} more: see {_pages(answer.subject, rest)}" if rest else ""
            notes.append(f"{label}: {said}{more}.")
    return notes


def _pages(subject: str, entries: list[Entry]) -> str:
    """The commands that list these entries: the subject's page, and others for what it borrows."""
    rules, pages = built_in_rules(), dict[str, None]()
    for section in dict.fromkeys(entry.name.partition(".")[0] for entry in entries):
        holders = [
            name
            for name in (subject, *pages, section, *rules)
            if name in rules and section in (s.section_name for s in sections_of(rules[name]))
        ]
        pages[holders[0] if holders else subject if subject in rules else "RULE"] = None
    return " and ".join(f"oddsmith rules {name}" for name in pages)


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
        return str(value) if isinstance(value, int | str) else f"{value:.6g}"

    def happening(event: Event) -> str:
        if event.dice:
            return f"{event.dice}: {said(event.result)}"
        return f"{event.label} = {event.result}" if event.label else event.result

    lines = []
    for (number, code), same in groupby(story.events, lambda event: (event.round, event.code)):
        events = list(same)
        if story.is_by_line:
            lines.append([str(number or ""), code, "; ".join(map(happening, events))])
            continue
        told = (event for event in events if event.dice or event.told)
        rolled = []
        # Like dice in a row share a line, unless a die has words of its own.
        for (label, dice, _), run in groupby(told, lambda e: (e.label, e.dice, e.told and id(e))):
            shown = [f"{e.face}: " * (e.face is not None) + (e.told or said(e.result)) for e in run]
            rolled.append([label, f"{len(shown)} × " * (len(shown) > 1) + dice, ", ".join(shown)])
        state = ", ".join(f"{e.label} {said(e.result)}" for e in events if not (e.dice or e.told))
        rolled += [["→ now", "", state]] if state else []
        when = {0: "start", CLOSING: "end"}.get(number, str(number))
        lines += [[when * (place == 0), *line] for place, line in enumerate(rolled)]
    labels = story.labels
    outcomes = [[labels.heading(labels.outcome(n)), said(v)] for n, v in story.outcomes.items()]
    header = (
        ["line", "code", "what happened"]
        if story.is_by_line
        else ["round", "roll", "dice", "result"]
    )
    blocks = [
        Block("", header, lines, len(header)),
        Block("", ["outcome", "value"], outcomes),
    ]
    notes = (*story.notes, f"Trial {story.trial:,} of seed {story.seed}.")
    return Sheet(story.title, blocks, notes=notes)
