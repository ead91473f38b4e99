"""A table from JSON records."""

import json
from collections.abc import Iterator
from typing import Any

from oddsmith.errors import BadInput
from oddsmith.spreadsheets.workbooks import Tab


def json_tab(text: str, name: str) -> Tab:
    """Records in a list, which may have a key of its own, or by name. The first is row 1."""
    try:
        records = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{name}: not valid JSON ({error}). Mend it there.") from None
    if isinstance(records, dict) and all(isinstance(each, dict) for each in records.values()):
        records = [
            record | {_name_key(record): _name_of(record) or key} for key, record in records.items()
        ]
    elif isinstance(records, dict):
        lists = [value for value in records.values() if isinstance(value, list)]
        records = lists[0] if len(lists) == 1 else None
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise BadInput(f'{name}: not a list of records, as in [{{"name": "Orc", "ac": 6}}].')
    columns: dict[str, int] = {}
    cells = {
        (number, columns.setdefault(key, len(columns) + 1)): value
        for number, record in enumerate((each for whole in records for each in _variants(whole)), 1)
        for key, value in record.items()
        if value is not None
    }
    return Tab(cells | {(0, column): key for key, column in columns.items()})


def _name_key(record: dict[str, Any]) -> str:
    return next((key for key in record if key.casefold() == "name"), "name")


def _name_of(record: dict[str, Any]) -> Any:
    return record.get(_name_key(record))


def _variants(record: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A record that lists variants is a row for each, as in "Bear, Cave", with what they share."""
    key = next((key for key in record if key.casefold() in ("variants", "subtypes")), "")
    listed = record.get(key)
    if not (isinstance(listed, list) and listed and all(isinstance(v, dict) for v in listed)):
        yield record
        return
    shared = {title: cell for title, cell in record.items() if title != key}
    for variant in listed:
        own = (cell for title, cell in variant.items() if title.casefold() in ("name", "type"))
        name = ", ".join(map(str, filter(None, [_name_of(record), next(own, None)])))
        yield shared | variant | {_name_key(record): name}
