"""Where creatures stand around a grenade's target: the shipped formations, or a designer's."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BeforeValidator, PlainValidator

from oddsmith import BadInput, Declared, Named, read_records
from oddsmith.errors import listing, quoted
from oddsmith.names import find_name, suggestion
from oddsmith.rules.hexes import Hex

MAX_CREATURES = 1_000
MAX_COORDINATE = 1_000
_SHIPPED = Path(__file__).with_name("formations")

Side = Literal["foe", "friend"]


class Occupant(NamedTuple):
    side: Side
    hex: Hex
    unholy: bool = False


@dataclass(frozen=True)
class Formation:
    """Creatures on a map whose target hex is (0, 0). `name` is the name or path as given."""

    name: str
    creatures: tuple[Occupant, ...]

    def __str__(self) -> str:
        return self.name


def _hex(given: Any) -> Hex:
    parts = given if isinstance(given, list) else str(given).strip("()[] ").split(",")
    try:
        q, r = (int(str(part).replace("−", "-").removesuffix(".0")) for part in parts)
    except ValueError:
        raise BadInput(
            f"{quoted(given)} is not a hex. Write two whole numbers, as in at = [1, -1]."
        ) from None
    if max(abs(q), abs(r)) > MAX_COORDINATE:
        raise BadInput(f"{quoted(given)} is off the map. Keep within {MAX_COORDINATE:,} hexes.")
    return q, r


class _Entry(Declared):
    side: Side
    at: Annotated[Hex, BeforeValidator(_hex)]
    unholy: bool = False
    name: str = ""  # for whoever reads the file


@cache
def shipped_formations() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _SHIPPED.glob("*.toml")))


def load_formation(given: Formation | Path | str) -> Formation:
    """A shipped formation by name, or the one in a TOML file."""
    if isinstance(given, Formation):
        return given
    names, path = shipped_formations(), Path(str(given))
    if name := find_name(given, names):
        return Formation(name, _read(_SHIPPED / f"{name}.toml"))
    if not path.suffix and len(path.parts) < 2:
        raise BadInput(
            f"{quoted(given)} is not a formation.{suggestion(given, names)} "
            f"({listing(names)}, or the path of a .toml file)"
        )
    return Formation(str(given), _read(path))


def _read(path: Path) -> tuple[Occupant, ...]:
    fields = 'side = "foe" or "friend" and at = [q, r]'
    entries = read_records(
        path, _Entry, file="formation", record="creature", fields=fields, most=MAX_CREATURES
    )
    return tuple(Occupant(each.side, each.at, each.unholy) for each in entries)


FormationField = Annotated[
    Formation, PlainValidator(load_formation), Named(lambda _: shipped_formations(), files=True)
]
