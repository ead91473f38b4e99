"""Which column of a roster gives what, by its title."""

import difflib
import re
from collections.abc import Iterator

from oddsmith import spreadsheets
from oddsmith.encounters.roster_cells import EXTRAS, READERS, is_empty, is_readable
from oddsmith.errors import BadInput, quoted

heading = spreadsheets.heading

COLUMNS = ("name", "weapon", "attacks", *READERS)
_OTHER_TITLES = {
    "count": "number quantity qty",
    "profession": "class",
    "level": "lvl",
    "hit_dice": "hd",
    "thac0": "thaco",
    "hit_points": "hp",
    "ac": "armourclass armorclass",
    "weapon": "damage dmg",
    "strength": "str",
    "dexterity": "dex",
    "constitution": "con",
    "intelligence": "int",
    "wisdom": "wis",
}
_ATTACKS = " ".join(
    before + word + after
    for before in ("no", "noof", "num", "numof", "number", "numberof", "")
    for word in ("attacks", "attack", "atks", "atk", "atts", "att", "at")
    for after in ("", "no", "r", "rd", "rnd", "round", "perround")
)
# These can mean something else. The first that holds anything readable serves, and only where
# there is no surer title.
_LOOSE_TITLES = {
    "name": "monster monstername creaturename character",
    "count": "numberappearing noappearing numappearing noapp noenc numberencountered "
    "noencountered appearing na howmany no nos nr num n amount amt cnt",
    "profession": "cls",
    "level": "lv lev",
    "hit_dice": "hitdie hdlevel levelhd hdlvl lvlhd hdlv lvhd",
    "hit_points": "hps hitpts maxhp",
    "ac": "armour armor",
    "dac": "dac descendingac acdescending descendingarmourclass descendingarmorclass",
    "aac": "aac ascendingac acascending ascendingarmourclass ascendingarmorclass",
    "attack_bonus": "attackbonus ab atkbonus bab",
    "weapon": "dam damageattack damageperattack damages",
    "attacks": _ATTACKS,
    "save": "saveas savingthrows savingthrow saves sv",
    **{column: heading(column) for column in EXTRAS},
    "morale": "morale ml",
}
_SURE = {
    title: column
    for column in COLUMNS
    for title in (heading(column), *_OTHER_TITLES.get(column, "").split())
    if title not in _LOOSE_TITLES.get(column, "").split()
}
TITLES = {title: c for c, titles in _LOOSE_TITLES.items() for title in titles.split()} | _SURE
_NEEDED = (
    ("name",),
    ("hit_points", "hit_dice", "level"),
    ("ac", "dac", "aac"),
    ("weapon", "attacks"),
)
_DICE = re.compile(r"[\d(]|[dw][\d%{]|m(ax|in)\(", re.IGNORECASE)
# A character sheet has a save, a skill or a bonus under these titles. Bare figures there are hit
# points only beside a column that goes with them.
_GOES_WITH = {"spell": "spell_targets spell_save spells", "heal": "heals", "missile": "rank"}


def columns_of(sheet: spreadsheets.Spreadsheet, notes: list[str]) -> dict[str, int]:
    """The place of each column that is used."""
    titles = {place: heading(title) for place, title in sheet.header.items()}
    named = [r.get(p, "") for p, t in titles.items() if t == "weapon" for r in sheet.rows.values()]
    rivals = _SURE if all(map(_DICE.match, named)) else TITLES
    if any(rivals.get(title) == "weapon" != title for title in titles.values()):
        # Beside a column of damage, one called weapon holds the weapon's name.
        titles = {place: title for place, title in titles.items() if title != "weapon"}
    columns: dict[str, int] = {}
    for column in COLUMNS:
        sure = [place for place, title in titles.items() if _SURE.get(title) == column]
        if len(sure) > 1:
            both = " and ".join(quoted(sheet.header[place]) for place in sure[:2])
            raise BadInput(f"the columns {both} give {column} twice. Rename one.")
        if found := sure or next(_loosely_titled(sheet, titles, column, columns, notes), []):
            columns[column] = found[0]
        elif heading(column) in _SURE and column != "hit_dice":
            _refuse_misspelling(column, sheet.header)
    for either in _NEEDED:
        if columns.keys().isdisjoint(either):
            raise BadInput(f"has no column {either[0]}. Add one.")
    for column, place in list(columns.items()):
        cells = [cell for row in sheet.rows.values() if not is_empty(cell := row.get(place, ""))]
        if cells and (fix := _doubt(column, titles[place], cells, columns)):
            title = quoted(sheet.header[columns.pop(column)])
            notes.append(f"the column {title} may hold a score or a bonus. To use it, {fix}")
    return columns


def _doubt(column: str, title: str, cells: list[str], columns: dict[str, int]) -> str:
    """Of a column whose bare figures may mean something else, what would make it plain."""
    if not all(re.fullmatch(r"[-+]?\d{1,9}", cell) for cell in cells):
        return ""
    is_signed = any(cell[0] in "-+" for cell in cells)
    if column in _GOES_WITH:
        others = _GOES_WITH[column].split()
        if is_signed or columns.keys().isdisjoint(others):
            return "write dice" + f", or add a column {others[-1]}" * (not is_signed)
    if column == "attacks" and "weapon" in columns:
        is_singular = title in ("attack", "atk", "att", "at")
        if is_signed or (is_singular and min(map(int, cells)) >= 10):
            return "call it AB, THAC0 or attacks"
    return ""


def _loosely_titled(
    sheet: spreadsheets.Spreadsheet,
    titles: dict[int, str],
    column: str,
    columns: dict[str, int],
    notes: list[str],
) -> Iterator[list[int]]:
    places = {title: place for place, title in reversed(titles.items())}
    for place in filter(None, map(places.get, _LOOSE_TITLES.get(column, "").split())):
        cells = [row.get(place, "") for row in sheet.rows.values()]
        filled, title = [cell for cell in cells if not is_empty(cell)], quoted(sheet.header[place])
        is_in_order = cells == [str(number + 1) for number in range(len(cells))]
        if column == "count" and is_in_order and len(cells) >= 2 + (place > columns.get("name", 0)):
            notes.append(f"the column {title} seems to number the rows. To use it, call it count")
        elif column == "morale" and any(c[:2].isdigit() and int(c[:2]) > 12 for c in filled):
            notes.append(f"the column {title} goes above 12, so it is not a score on 2d6")
        elif column not in READERS or any(is_readable(column, cell) for cell in filled):
            yield [place]


def _refuse_misspelling(column: str, header: spreadsheets.Row) -> None:
    """An extra column is not used, so a slip in a title would lose its values."""
    for typed in dict.fromkeys(header.values()):
        title, wanted = heading(typed), heading(column)
        if title in TITLES or abs(len(title) - len(wanted)) > 1:
            continue
        swapped = len(title) > 3 and sorted(title) == sorted(wanted)
        if swapped or difflib.SequenceMatcher(None, title, wanted).ratio() > 0.8:
            raise BadInput(
                f"the column {quoted(typed)} looks like {column}. "
                f"Call it {column} to use it, or something less alike to have it ignored."
            )
