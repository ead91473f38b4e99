"""Views of the rulebook that record which entries are read."""

import inspect
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from pydantic import BaseModel

from oddsmith.model.fields import spelling


def _watched(value: Any, name: str, reads: set[str]) -> Any:
    if isinstance(value, BaseModel):
        return View(value, name, reads)
    if isinstance(value, dict):
        return _Rows(value, name, reads)
    reads.add(name)
    return value


class View:
    """Stands in for a section or a row, and records each entry the first time it is read."""

    def __init__(self, model: BaseModel, name: str, reads: set[str]) -> None:
        self._model, self._name, self._reads = model, name, reads

    def __getattr__(self, key: str) -> Any:
        kind = type(self._model)
        if key in kind.model_fields:
            value = _watched(getattr(self._model, key), f"{self._name}.{key}", self._reads)
        else:
            # Methods and properties read through this view too.
            value = inspect.getattr_static(kind, key)
            if isinstance(value, cached_property):
                value = value.func(self)
            elif hasattr(value, "__get__"):
                value = value.__get__(self, kind)
        setattr(self, key, value)
        return value

    def __reduce__(self) -> tuple[Any, ...]:
        return View, (self._model, self._name, self._reads)


def read_through(view: View) -> dict[str, Any]:
    """The fields that have been read. It is no method, since an entry may have any name."""
    fields = vars(view).keys() & type(view._model).model_fields.keys()
    return {field: getattr(view._model, field) for field in fields}


class _Rows(Mapping[Any, Any]):
    def __init__(self, rows: dict[Any, Any], name: str, reads: set[str]) -> None:
        self._rows, self._name, self._reads = rows, name, reads
        self._seen: dict[Any, Any] = {}

    def __getitem__(self, key: Any) -> Any:
        if key not in self._seen:
            name = f"{self._name}.{spelling(key)}"
            self._seen[key] = _watched(self._rows[key], name, self._reads)
        return self._seen[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)
