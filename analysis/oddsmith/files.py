"""Reading users' files within limits, and writing files whole or not at all."""

import os
import tomllib
import uuid
from pathlib import Path
from typing import Any

from oddsmith.errors import BadInput, plain_name, quoted

FORMAT = 1
MAX_FILE_BYTES = 1_000_000
MAX_NESTING = 12

_VALUE_ADVICE = 'Words and dice go in straight quotes, as in hit = "2d4"; true is lower case.'
_LINE_ADVICE = 'Retype that line as [section] or name = value, with dice in quotes: "2d4".'

PathLike = str | os.PathLike[str]


def read_bytes(path: PathLike) -> bytes:
    try:
        with Path(path).expanduser().open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise BadInput(f"{path}: cannot be read ({reason}). Check the path.") from None
    if len(content) > MAX_FILE_BYTES:
        raise BadInput(f"{path}: larger than the limit of {MAX_FILE_BYTES:,} bytes.")
    return content


def read_text(path: PathLike) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput(f"{path}: not UTF-8 text. Save it again as UTF-8.") from None


def read_toml(path: PathLike) -> dict[str, Any]:
    """A TOML file's content, less its optional `format` number, which is checked."""
    try:
        content = tomllib.loads(read_text(path))
    except BadInput:
        raise
    except ValueError as error:
        raise BadInput(
            f"{path}: not valid TOML: {error}. "
            + (_VALUE_ADVICE if "value" in str(error) else _LINE_ADVICE)
        ) from None
    except RecursionError:
        content = None
    if content is None or _deeper_than(content, MAX_NESTING):
        raise BadInput(f"{path}: nested deeper than the limit of {MAX_NESTING} levels.")
    for key in [key for key in content if plain_name(key) == "format"]:
        if (number := content.pop(key)) not in (FORMAT, str(FORMAT)):
            raise BadInput(
                f"{path}: format {quoted(number)} is not one that this Oddsmith reads "
                f"(it reads {FORMAT}). Upgrade Oddsmith."
            )
    return content


def _deeper_than(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_deeper_than(item, levels - 1) for item in inner)


def check_writable(path: PathLike, *, replace: bool = False) -> Path:
    """Refuse a destination before the work is done, not after."""
    target = Path(path).expanduser()
    if not target.parent.is_dir():
        raise BadInput(f"{path}: the folder {target.parent} does not exist. Create it first.")
    if target.is_dir():
        raise BadInput(f"{path}: is a folder. Name a file.")
    if target.exists() and not replace:
        raise BadInput(
            f"{path}: already exists. Choose another name, or replace it with --force "
            "(in Python, replace=True)."
        )
    return target


def write_file(path: PathLike, content: str | bytes, *, replace: bool = False) -> None:
    """Write beside the destination and rename, so that no fault leaves half a file."""
    target = check_writable(path, replace=replace)
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(target)
    except OSError as error:
        raise BadInput(f"{path}: cannot be written ({error.strerror}).") from None
    finally:
        draft.unlink(missing_ok=True)
