import datetime
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from openpyxl import Workbook

import oddsmith
from encounters.fights import staged
from oddsmith.dice import Die
from oddsmith.encounters.roster import load_roster, shipped_rosters
from oddsmith.encounters.skirmish import Skirmish
from oddsmith.errors import BadInput
from oddsmith.model.rulebook import Book

EXAMPLES = Path(__file__).parents[2] / "data" / "rosters"
HEADER = "name,count,profession,level,hit_points,ac,weapon"
CLEAN = f"{HEADER}\nRenée,1,fighter,3,14,-1,1d8\nOrc,2,monster,1,1d8+1,6,2d4\n"
EXPECTED = [("Renée", 18, Die(14), -1, Die("1d8")), *[("Orc", 20, Die("1d8+1"), 6, Die("2d4"))] * 2]


def read(given, book=None):
    book = book or Book()
    return [
        (c.name, c.melee_thac0(book), c.hit_points, c.armour_class(book), c.attacks[0][0].damage)
        for c in load_roster(given).creatures(book)
    ]


@pytest.fixture
def csv(tmp_path):
    def write(text):
        path = tmp_path / "band.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


@pytest.fixture
def xlsx(tmp_path):
    def write(*sheets):
        book = Workbook()
        for rows in sheets:
            sheet = book.create_sheet()
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "band.xlsx")
        return tmp_path / "band.xlsx"

    return write


def cells(weapon="2d4"):
    renee = ["Renée", 1, "fighter", 3.0, 14, -1, "1d8"]
    return [HEADER.split(","), renee, ["Orc", 2, "monster", 1, "1d8+1", 6, weapon]]


VARIANTS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "a note of two lines": CLEAN.replace("weapon", "weapon,notes").replace(
        "1d8\n", '1d8,"tall,\nand thin"\n'
    ),
    "spaces": CLEAN.replace(",", "\u00a0, "),
    "letter case": CLEAN.replace(HEADER, HEADER.upper()).replace("fighter", "Fighter"),
    "other titles": CLEAN.replace(HEADER, "Name,Qty,Class,Lévél,Hit Points,A.C.,Damage"),
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "empty rows": CLEAN.replace("\n", "\n\n,,,,,,\n"),
    "title": "My band, by name; draft 2\n\n" + CLEAN,
    "title and semicolons": "Band, north, south\n" + CLEAN.replace(",", ";"),
    "extra columns": "".join(f"x,{line},position\n" for line in CLEAN.splitlines()),
    "decimals and a minus sign": CLEAN.replace(",14,-1,", ',14.0,"−1,00",'),
    "a range for damage": CLEAN.replace("2d4", "2-8"),
    "a row with a count of 0": CLEAN + "Troll,0,monster,6,30,4,2d6\n",
    "a repeated header": CLEAN.replace("Orc", f"{HEADER}\nOrc"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_roster_reads_the_same_however_it_was_saved(csv, variant):
    assert read(csv(VARIANTS[variant])) == EXPECTED


def test_a_workbook_is_read_from_the_sheet_that_holds_the_table(xlsx):
    assert read(xlsx([["Notes"]], [["My band"], [], *cells()])) == EXPECTED


def test_a_dataframe_is_a_roster_and_its_gaps_are_empty_cells():
    header, *rows = cells()
    frame = pd.DataFrame(rows, columns=header).assign(thac0=[None, 20.0])
    assert read(frame) == read(frame.set_index("name")) == EXPECTED


@pytest.mark.parametrize("date", ["8-Feb", "08. Feb", "02/08/2027", "2027-02-08", "2/8", "46426"])
def test_damage_that_became_a_date_is_refused_by_row_and_column(csv, date):
    with pytest.raises(BadInput, match=r'band.csv, row 5, column "weapon": .*date.*2d4'):
        read(csv("Title\n\n" + CLEAN.replace("2d4", date)))


def test_a_date_cell_in_a_workbook_is_refused_by_row_and_column(xlsx):
    with pytest.raises(BadInput, match=r'band.xlsx, row 4, column "weapon": .*date.*2d4'):
        read(xlsx([[], *cells(datetime.date(2027, 2, 8))]))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (",ac,", ",defence,", "has no column ac"),
        ("level", "levle", "looks like level"),
        ("profession", "proffesion", '"proffesion" looks like profession'),
        ("level", "hp", '"hp" and "hit_points" give hit_points twice'),
        ("fighter", "figther", 'row 2, column "profession".*Did you mean fighter'),
        ("fighter", "", "row 2: needs a THAC0"),
        (",3,14,", ",,,", 'row 2, column "hit_points": needs a value'),
        (",14,", ",1d4-2,", r'row 2, column "hit_points".*max\(1, '),
        (",-1,", ",2.5,", 'row 2, column "ac": "2.5" cannot be read'),
        (",14,", ",1.000,", 'row 2, column "hit_points"'),
        (",-1,", ",silk,", 'row 2, column "ac".*leather'),
        ("Orc,2", "Orc,-2", 'row 3, column "count"'),
        ("Orc,2", "Orc,200", "201 creatures"),
        ("Orc", '"Orc', "quotation mark"),
        (CLEAN, "", "no header row"),
        (CLEAN, HEADER, "0 creatures"),
        ("Orc", "\n" * 10_000 + "Orc", "limit of 10,000 rows"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_is_refused_with_its_place(csv, old, new, message):
    with pytest.raises(BadInput, match=message):
        read(csv(CLEAN.replace(old, new)))


def test_another_encoding_is_refused_with_the_fix(csv):
    with pytest.raises(BadInput, match="Save it again as UTF-8"):
        read(csv(CLEAN.encode("cp1252")))


def test_a_failed_formula_does_not_pass_for_an_empty_cell(xlsx):
    rows = cells()
    rows[2][1] = "#DIV/0!"
    with pytest.raises(BadInput, match='row 3, column "count"'):
        read(xlsx(rows))


def test_two_tables_in_a_workbook_are_refused(xlsx):
    with pytest.raises(BadInput, match="each hold a table"):
        read(xlsx(cells(), cells()))


def test_a_workbook_that_is_damaged_or_unpacks_too_large_is_refused(tmp_path):
    path = tmp_path / "band.xlsx"
    path.write_text(CLEAN)
    with pytest.raises(BadInput, match="not a readable xlsx"):
        load_roster(path)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(10_000_001))
    with pytest.raises(BadInput, match="unpacks to over"):
        load_roster(path)


def test_armour_in_words_and_professions_follow_the_house_rules(csv):
    path = csv(CLEAN.replace(",-1,", ",Chain + shield,"))
    house = {"professions": {"shield": -2, "thac0": {"fighter": [15]}}}
    assert read(path)[0][1::2] == (18, 4)
    assert read(path, Book().with_overrides(house))[0][1::2] == (15, 3)


def test_a_poison_must_be_in_the_rulebook_or_the_house_rules(csv):
    path = csv(CLEAN.replace("weapon", "weapon,poison").replace("2d4", "2d4,Curare"))
    with pytest.raises(BadInput, match=r"row 3, column .poison.*vex, bikh"):
        oddsmith.simulate("skirmish", red=path, trials=10)
    rule = staged(Skirmish, {"red": path}, {"poison.kinds.curare": {"saved": 0, "failed": 9}})
    assert [c.poison for c in rule.melee.sides[0].creatures] == [None, "curare", "curare"]


def test_a_mistyped_name_lists_the_shipped_rosters():
    with pytest.raises(BadInput, match="Did you mean brigands"):
        load_roster("brigand")


@pytest.mark.parametrize("given", [*shipped_rosters(), *sorted(EXAMPLES.glob("[acg]*"))], ids=str)
def test_every_shipped_and_example_roster_can_fight(given):
    assert len(staged(Skirmish, {"red": given}).melee.sides[0]) >= 3
