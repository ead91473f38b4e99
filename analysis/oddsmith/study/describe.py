"""What a rule says, drawn from its declarations."""

import inspect
from dataclasses import dataclass

from oddsmith.engine.declared import Slot
from oddsmith.engine.rule import Rule
from oddsmith.engine.rulebook import Book, Entry, Source
from oddsmith.engine.tally import Question
from oddsmith.study.answer import entries_read
from oddsmith.study.catalogue import built_in_rules, sections_of
from oddsmith.study.effort import Effort, evaluate
from oddsmith.study.grid import as_typed
from oddsmith.study.setup import Setup, leaves_of

Rows = list[list[str]]
_SCOUTING = Effort(seed=0, trials=2_000)
_KINDS = {"dice": "number or dice", "whole": "whole number", "flag": "true or false"}


@dataclass(frozen=True)
class Description:
    """`tables` have a title each, and their header first."""

    title: str
    text: str
    tables: dict[str, Rows]


def summary_of(rule: type[Rule]) -> str:
    return " ".join(inspect.cleandoc(rule.__doc__ or "").split("\n\n")[0].split())


def catalogue() -> Description:
    rows = [[name, summary_of(rule)] for name, rule in built_in_rules().items()]
    return Description("Rules", "", {"": [["rule", "what it is"], *rows]})


def describe(setup: Setup) -> Description:
    rule, book = setup.rule, setup.book
    sections = sections_of(rule)
    entries = {n: e for s in sections for n, e in book.entries(s.section_name).items()}
    measures = dict(rule.measures)
    required = {name for name, field in rule.model_fields.items() if field.is_required()}
    if required.issubset(setup.situation):
        tally = evaluate(setup.build(), Question(), _SCOUTING).tally
        entries |= {entry.name: entry for entry in entries_read(book, tally.reads)}
        measures = {name: "" for name in tally.histograms} | measures
    situation = [
        [
            ".".join(path),
            "required" if default is None and not slot.optional else as_typed(default),
            f"{slot.description} {_accepted(slot, book)}".strip(),
        ]
        for path, default, slot in leaves_of(rule)
    ]
    readings = [
        [e.name, ", ".join(dict.fromkeys([as_typed(e.value), *e.slot.choices(None)])), e.meaning]
        for e in entries.values()
        if e.source is Source.READING
    ]
    numbers = _numbers([e for e in entries.values() if e.source is not Source.READING])
    tables = {
        "Situation": [["name", "default", "meaning"], *situation],
        "Outcomes": [["outcome", "meaning"], *map(list, measures.items())],
        "Readings": [["reading", "choices, the current first", "meaning"], *readings],
        "Numbers": [["entry", "value", "source", "meaning"], *numbers],
        **(rule.tables(book) if hasattr(rule, "tables") else {}),
    }
    texts = [rule.__doc__, *(s.__doc__ for s in sections if "\n\n" in (s.__doc__ or ""))]
    return Description(
        rule.rule_name(),
        "\n\n".join(inspect.cleandoc(text) for text in texts if text),
        {title: rows for title, rows in tables.items() if len(rows) > 1},
    )


def _accepted(slot: Slot, book: Book) -> str:
    if slot.kind in ("choice", "file"):
        return f"({', '.join(slot.choices(book) + ['a file'] * (slot.kind == 'file'))})"
    return f"({_KINDS[slot.kind]})" if slot.kind in _KINDS else ""


def _numbers(entries: list[Entry]) -> Rows:
    """A row for each entry. The parts of one table row share a line, source by source."""
    lines: dict[tuple[str, Source], list[Entry]] = {}
    for entry in entries:
        parent = entry.name.rpartition(".")[0]
        lines.setdefault((parent if "." in parent else entry.name, entry.source), []).append(entry)
    rows = []
    for (name, source), parts in lines.items():
        values = [
            f"{part.name.removeprefix(name).lstrip('.')} {as_typed(part.value)}".strip()
            for part in parts
        ]
        meanings = {part.meaning for part in parts}
        rows.append([name, ", ".join(values), str(source), meanings.pop() * (not meanings)])
    return rows
