"""The arguments and options that commands share."""

import functools
import inspect
from collections.abc import Callable
from enum import StrEnum
from typing import Annotated, Any

from typer import Argument, Option

from oddsmith.errors import BadInput, match_name, quoted, suggestion


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    MARKDOWN = "markdown"


def text(help: str, metavar: str, *names: str) -> Any:
    return Option(*names, help=help, metavar=metavar, show_default=False)


RuleName = Annotated[
    str, Argument(metavar="RULE", help="A built-in name, or path/to/file.py:Class.")
]
Situation = Annotated[
    list[str] | None,
    Argument(
        metavar="[NAME=VALUE]...",
        help="The situation, or rulebook entries. Sweep with a,b,c or 3..18 or 10..70:10 or all.",
    ),
]

_SHARED: dict[str, tuple[Any, Any]] = {
    "house": (list[str] | None, text("A house file. Repeat it; a later one wins.", "FILE")),
    "outcome": (list[str] | None, text("Only this outcome or condition. Repeat it.", "OUTCOME")),
    "given": (str | None, text("Count only trials where this holds: 'damage>=10'.", "CONDITION")),
    "exact": (bool | None, Option("--exact", help="Exact odds, not trials.")),
    "trials": (str | None, text("Trials to play. A million if not given.", "N")),
    "precision": (str | None, text("Play until each interval is within ± this.", "X")),
    "seed": (str | None, text("Repeat a run. Fresh if not given.", "N")),
    "grouped": (bool | None, Option("--grouped/--no-grouped", help="Play equal trials together.")),
    "workers": (str | None, text("Processes. All cores if that pays, if not given.", "N")),
    "cluster": (str | None, text("A Dask scheduler to send the work to.", "ADDRESS")),
    "rules": (list[str] | None, text("Load your own rule for files to name.", "FILE.py", "--rule")),
    "plot": (str | None, text("Also draw a chart, as .png, .svg or .pdf.", "FILE")),
    "force": (bool | None, Option("--force", help="Replace a file that already exists.")),
    "format": (str | None, text("table (if not given), csv, json or markdown.", "FORMAT")),
}
_NO_DASHES = " The situation has no dashes: write name=value. --help lists the options."
EFFORT = ("exact", "trials", "precision", "seed", "grouped", "workers", "cluster")
OUTPUT = ("plot", "force", "format")
ALL = ("house", "outcome", "given", *EFFORT, "rules", *OUTPUT)


def sharing(*names: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command some shared options. It receives those that were set as `**options`."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        own = [p for p in inspect.signature(command).parameters.values() if p.name != "options"]
        annotations = {name: Annotated[_SHARED[name]] for name in names}
        shared = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in annotations.items()
        ]

        @functools.wraps(command)
        def with_shared(**given: Any) -> None:
            if given.get("format") is not None:
                given["format"] = Format(_format(given["format"]))
            command(**{k: v for k, v in given.items() if k not in names or v not in (None, [])})

        with_shared.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
        with_shared.__annotations__ = {p.name: p.annotation for p in (*own, *shared)}
        return with_shared

    return decorate


def _advice(typed: str) -> str:
    if typed.lower().endswith(".toml"):
        return "A house file goes after --house."
    if "<" in typed or ">" in typed:
        return "A condition goes after --outcome or --given, and a bound in a goals file."
    return "Leave no spaces round =, and quote a value that has some: 'protection=wet hides'."


def _format(typed: str) -> str:
    return match_name(typed, list(Format), "a format", "--format: ")


def pairs(typed: list[str] | None, *, last_sign: bool = False) -> list[tuple[str, str]]:
    """name=value. With `last_sign`, the name may be a condition such as damage>=10."""
    found = []
    for each in typed or ():
        if each.startswith("--"):
            hint = suggestion(each, [f"--{name}" for name in _SHARED], cutoff=0.8)
            raise BadInput(f"{quoted(each)} is not an option of this command.{hint or _NO_DASHES}")
        name, sign, value = each.rpartition("=") if last_sign else each.partition("=")
        if not sign or not name.strip() or name[-1] in "<>=!":
            raise BadInput(f"{quoted(each)} is not name=value. {_advice(each)}")
        found.append((name.strip(), value.strip()))
    return found
