"""Tables as people keep them: CSV, Markdown, JSON records, xlsx and DataFrames."""

from oddsmith.spreadsheets.sheets import Row, Spreadsheet, Titles, heading, read_spreadsheet
from oddsmith.spreadsheets.workbooks import UNSAVED

__all__ = ["UNSAVED", "Row", "Spreadsheet", "Titles", "heading", "read_spreadsheet"]
