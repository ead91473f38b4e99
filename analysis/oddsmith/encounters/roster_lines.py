"""The rows of a roster's table, and finding them by name."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from oddsmith import spreadsheets
from oddsmith.encounters.roster_cells import content
from oddsmith.encounters.roster_columns import (
    COINS,
    SOUGHT,
    SURE_TITLES,
    TITLES,
    columns_of,
    heading,
)
from oddsmith.encounters.roster_row import Line
from oddsmith.errors import BadInput, listing, printable, quoted
from oddsmith.names import suggestion

_TOTAL = re.compile(r"(\w+ )?(sub)?totals?\W*|totals?( of|:| \().*|sum\W*")
_AVERAGE = re.compile(r"(average|avg|mean)\W*")
_STARTS_AS_DAMAGE = re.compile(r"\d*d\d|\d+-\d|\d+ ?[x×] ", re.IGNORECASE)
_COUNTED = re.compile(r"(\d[\dd*+-]*|d\d[\d*+-]*)(?: ?[x×])? +(.+)", re.IGNORECASE)
_PLURALS = (("s", ""), ("es", ""), ("ves", "f"), ("ies", "y"), ("men", "man"))


def read_lines(source: Any, file: str) -> tuple[tuple[Line, ...], tuple[str, ...]]:
    """The rows, and notes on what was left out of them all."""
    try:
        sheet = spreadsheets.read_spreadsheet(source, SOUGHT)
    except BadInput:  # a sheet of treasure, with a Name and an Amount, is no second roster
        sheet = spreadsheets.read_spreadsheet(source, SOUGHT._replace(known=SURE_TITLES))
    notes: list[str] = []
    # Sums would pass for figures that their columns cannot hold.
    rows = {
        number: row
        for number, row in sheet.rows.items()
        if not any(_TOTAL.fullmatch(cell.casefold()) for cell in list(row.values())[:2])
    }
    try:
        columns = columns_of(sheet._replace(rows=rows or sheet.rows), notes)
    except BadInput as error:
        raise BadInput(f"{printable(file)}: {error}") from None
    titles = {column: sheet.header[place] for column, place in columns.items()}
    rated = (content(row.get(columns.get("ac", 0), "")) for row in sheet.rows.values())
    armour = (re.match(r"-?\d{1,3}", cell) for cell in rated)
    above_ten = [int(found[0]) > 10 for found in armour if found]
    seems_ascending = 2 * sum(above_ten) > len(above_ten)
    lines = []
    for number, row in sheet.rows.items():
        cells = {c: cell for c, p in columns.items() if (cell := content(row.get(p, "")))}
        cells["name"] = row.get(columns["name"], "")
        fault = _shift(sheet, number)
        name, has_dice = cells["name"].casefold(), re.search(r"[-dD]\d", cells.get("weapon", ""))
        # A spreadsheet cannot average dice, so a row that has them is an average creature.
        if _TOTAL.fullmatch(name) or (_AVERAGE.fullmatch(name) and not has_dice):
            fault = f"{quoted(cells['name'])} looks like a row of totals. Delete or rename it."
        lines.append(Line(file, number, cells, titles, fault, seems_ascending))
    return tuple(lines), (*_left_out(sheet, columns), *notes)


def _left_out(sheet: spreadsheets.Spreadsheet, columns: dict[str, int]) -> Iterator[str]:
    filled = {place for row in sheet.rows.values() for place in row}
    unused = [
        quoted(sheet.header[place]) if place in sheet.header else f"column {place} (no title)"
        for place in sorted(filled.difference(columns.values()))
    ]
    if unused:
        yield f"columns not used: {listing(unused)}"
    if sheet.hidden_rows:
        yield f"hidden rows left out: {listing(map(str, sheet.hidden_rows))}"


def _shift(sheet: spreadsheets.Spreadsheet, number: int) -> str:
    """What lies past the last title is a note, unless it looks pushed there by a comma."""
    if number not in sheet.overlong:
        return ""
    last, row = max(sheet.header), sheet.rows[number]
    beyond = row.get(last + 1, "")
    is_a_column = 1 < len(sheet.overlong) == len(sheet.rows)
    are_numbers = beyond.isdigit() and row.get(last, "").isdigit() and not is_a_column
    is_after_notes = (
        heading(sheet.header[last]) not in TITLES and not row.get(last, "")[:1].isdigit()
    )
    is_damage = _STARTS_AS_DAMAGE.match(beyond) and not COINS.search(beyond)
    if is_after_notes or not (is_damage or are_numbers):
        return ""
    return (
        f"{quoted(beyond)} lies beyond the last title, {quoted(sheet.header[last])}. Give its "
        "column a title, or, if a comma has split a cell in two, put that cell in quotation marks."
    )


def _words(name: str) -> list[str]:
    return sorted(filter(None, map(heading, re.split(r"[\s_,-]+", name))))


def _forms(typed: str) -> list[str]:
    name = typed.strip().casefold()
    return [name, *(name.removesuffix(end) + stem for end, stem in _PLURALS if name.endswith(end))]


def _matching(lines: Sequence[Line], typed: str) -> list[int]:
    """As it is typed; then in any order of words, as `black bear`; then as a plural."""
    for form in _forms(typed):
        for key in (str.casefold, heading, _words):
            wanted = key(form)
            if found := [n for n, line in enumerate(lines) if wanted and key(line.name) == wanted]:
                return found
    return []


def lines_named(lines: Sequence[Line], typed: str) -> list[int]:
    if found := _matching(lines, typed):
        return found
    names = list(dict.fromkeys(printable(line.name) for line in lines))
    alike = [n for n in names if any({*_words(form)} <= {*_words(n)} for form in _forms(typed))]
    hint = "" if alike else suggestion(typed, names)
    if not alike and re.search(r"\d|&| and ", typed):
        hint = " Put each number first, and + between the names, as in 6 orc + ogre."
    where = printable(lines[0].file) if lines else "the roster"
    raise BadInput(f"{quoted(typed)} is not a name in {where}.{hint} ({listing(alike or names)})")


def picked(lines: Sequence[Line], picking: str) -> tuple[Line, ...]:
    """`6 orc + ogre`. A name with no number is one creature."""
    chosen = []
    # The + of 1d4+1 parts nothing.
    for item in map(str.strip, re.split(r" \+ |(?<!\d)\+(?!\d+$)|\+(?!\d)", picking)):
        counted = None if _matching(lines, item) else _COUNTED.fullmatch(item)
        count, name = counted.groups() if counted else ("1", item)
        if not name:
            raise BadInput(f"{quoted(picking)} lacks a name. Pick as in bestiary.csv:6 orc + ogre.")
        first, *others = (lines[place] for place in lines_named(lines, name))
        if other := next((line for line in others if line.cells != first.cells), None):
            raise BadInput(
                f"{printable(first.file)}: rows {first.number} and {other.number} are both called "
                f"{quoted(first.name)}. Rename one."
            )
        chosen.append(first.with_cell("count", count))
    return tuple(chosen)
