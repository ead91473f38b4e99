"""Finding the table in a CSV file, an xlsx workbook or a DataFrame, as people keep them."""

from __future__ import annotations

import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from oddsmith.errors import BadInput, listing, printable, quoted
from oddsmith.files import read_bytes, read_text

if TYPE_CHECKING:
    import pandas as pd

MAX_ROWS = 2_000
MAX_COLUMNS = 200
MAX_SHEETS = 50
MAX_UNPACKED_BYTES = 10_000_000
_MINUS_SIGNS = str.maketrans("−–", "--")
# Three decimals are left alone: 1.000 and 1,000 may mean a thousand.
_DECIMAL = re.compile(r"[-+]?[0-9]{1,9}([.,][0-9]{1,2}|([.,][0-9]{1,9})?[eE]\+?0?[0-9])")
_SEPARATORS = ",;\t"
_WORKBOOKS = (".xlsx", ".xlsm")
_OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")
# A header is the first row to name this many known columns.
_KNOWN_IN_A_HEADER = 2

Grid = list[list[str]]


class Sheet(NamedTuple):
    """A header, and the rows under it that hold anything, by their number in a spreadsheet."""

    header: list[str]
    rows: dict[int, list[str]]


def heading(text: str) -> str:
    """A column's title without letter case, accents, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text).casefold())


def read_sheet(path: Path, known: Iterable[str]) -> Sheet:
    """The table in a file, under the first row that names some `known` headings."""
    name, suffix, known = printable(path), path.suffix.lower(), set(known)
    if suffix in _OTHER_WORKBOOKS:
        raise BadInput(f"{name}: {suffix} files are not read. Save it as .xlsx or as UTF-8 CSV.")
    if suffix in _WORKBOOKS:
        tabs = {tab: _table(grid, known) for tab, grid in _workbook_grids(path).items()}
        if len(filled := [quoted(tab) for tab, table in tabs.items() if table]) > 1:
            raise BadInput(f"{name}: the sheets {listing(filled)} each hold a table. Keep one.")
        return _checked(next(filter(None, tabs.values()), None), name)
    text = read_text(path).rstrip(_SEPARATORS + " \r\n")
    if len(text.splitlines()) > MAX_ROWS:
        raise _too_long(name)
    grids = (_csv_grid(text, mark) for mark in _SEPARATORS if mark in text)
    tables = filter(None, (_table(grid, known) for grid in grids))
    table = max(tables, key=lambda t: _known_in(t.header, known), default=None)
    if table is None and text.count('"') % 2:
        raise BadInput(f'{name}: a quotation mark (") is opened and never closed. Close it.')
    return _checked(table, name)


def frame_sheet(frame: pd.DataFrame, known: Iterable[str]) -> Sheet:
    """The table in a DataFrame, whose header is its columns and any named index."""
    if frame.index.name is not None and frame.index.name not in frame.columns:
        frame = frame.reset_index()
    grid = [[_text(title) for title in frame.columns], *_grid(frame.head(MAX_ROWS + 1))]
    return _checked(_table(grid, set(known)), "DataFrame")


def _checked(table: Sheet | None, name: str) -> Sheet:
    if table is None:
        raise BadInput(
            f"{name}: no header row was found. Name the columns in one row, as in: "
            f"name, count, thac0, hit_points, ac, weapon (at most {MAX_COLUMNS} columns)."
        )
    if max(table.rows, default=0) > MAX_ROWS:
        raise _too_long(name)
    return table


def _too_long(name: str) -> BadInput:
    return BadInput(f"{name}: longer than the limit of {MAX_ROWS:,} rows.")


def _table(grid: Grid, known: set[str]) -> Sheet | None:
    for place, header in enumerate(grid):
        if _known_in(header, known) >= _KNOWN_IN_A_HEADER:
            below = enumerate(grid[place + 1 :], place + 2)
            return Sheet(header, {n: row for n, row in below if any(row) and row != header})
    return None


def _known_in(row: list[str], known: set[str]) -> int:
    return len(known.intersection(heading(cell) for cell in row if cell))


def _csv_grid(text: str, separator: str) -> Grid:
    """The cells, if this separator can part them. A title makes the rows differ in length."""
    import pandas as pd

    try:
        frame = pd.read_csv(
            io.StringIO(text),
            sep=separator,
            header=None,
            names=range(min(text.count(separator) + 1, MAX_COLUMNS)),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except (pd.errors.ParserError, pd.errors.EmptyDataError):
        return []
    return _grid(frame)


def _workbook_grids(path: Path) -> Mapping[Any, Grid]:
    import pandas as pd

    name, content = printable(path), io.BytesIO(read_bytes(path))
    try:
        with zipfile.ZipFile(content) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise BadInput(
                    f"{name}: unpacks to over the limit of {MAX_UNPACKED_BYTES:,} bytes."
                )
        # openpyxl warns of styles and extensions that it drops, which hold no values.
        with warnings.catch_warnings(action="ignore"), pd.ExcelFile(content, "openpyxl") as book:
            if len(book.sheet_names) > MAX_SHEETS:
                raise BadInput(f"{name}: has over the limit of {MAX_SHEETS} sheets.")
            frames = pd.read_excel(
                book, None, header=None, dtype=object, na_filter=False, nrows=MAX_ROWS + 1
            )
    except BadInput:
        raise
    except Exception:  # a damaged workbook fails in the zip, XML or cell reader, each its own way
        raise BadInput(f"{name}: not a readable xlsx workbook. Save it again as .xlsx.") from None
    # An empty cell comes as "", and a failed formula as NaN, which must not pass for empty.
    return {tab: _grid(frame, missing="#ERROR") for tab, frame in frames.items()}


def _grid(frame: pd.DataFrame, missing: str = "") -> Grid:
    cells = frame.iloc[:, :MAX_COLUMNS].astype(object)
    return [
        list(map(_text, row)) for row in cells.where(cells.notna(), missing).to_numpy().tolist()
    ]


def _text(cell: Any) -> str:
    """A cell as it would be typed: 5.0 as 5, and with plain spaces, digits and minus signs."""
    if isinstance(cell, str) and not cell:
        return ""
    text = " ".join(unicodedata.normalize("NFKC", str(cell)).translate(_MINUS_SIGNS).split())
    if _DECIMAL.fullmatch(text) and (number := float(text.replace(",", "."))).is_integer():
        return str(int(number))
    return text
