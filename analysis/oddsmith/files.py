"""Reading users' files within limits, and writing files whole or not at all."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from oddsmith.errors import BadInput, quoted
from oddsmith.names import plain_name

FORMAT = 1
MAX_FILE_BYTES = 1_000_000
MAX_NESTING = 12

_VALUE_ADVICE = 'Words and dice go in straight quotes, as in hit = "2d4"; true is lower case.'
_LINE_ADVICE = 'Retype that line as [section] or name = value, with dice in quotes: "2d4".'
_BACKSLASH_ADVICE = (
    "In double quotes, a backslash starts a code such as \\n. Write a path with / instead, "
    'as in "C:/games/orcs.csv", or put it in single quotes.'
)
# What is left of "C:\new\table.csv" once \n and \t have been read as codes.
_MANGLED_PATH = re.compile(r"(?is)(?=.*[\b\t\n\f\r])([a-z]:[\b\t\n\f\r].*|.*\.[a-z]{2,4}(:\w+)?)")
_PROSE = ("name", "description", "chapter")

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
    import tomllib  # `--help` starts sooner without it

    text = read_text(path)
    try:
        content = tomllib.loads(text)
    except ValueError as error:
        raise BadInput(f"{path}: not valid TOML: {error}. {_advice(str(error), text)}") from None
    except RecursionError:
        content = None
    if content is None or _deeper_than(content, MAX_NESTING):
        raise BadInput(f"{path}: nested deeper than the limit of {MAX_NESTING} levels.")
    if mangled := next(_mangled_paths(content), None):
        raise BadInput(f"{path}: {quoted(mangled)} is not read as that path. {_BACKSLASH_ADVICE}")
    for key in [key for key in content if plain_name(key) == "format"]:
        if (number := content.pop(key)) not in (FORMAT, str(FORMAT)):
            raise BadInput(
                f"{path}: format {quoted(number)} is not one that this Oddsmith reads "
                f"(it reads {FORMAT}). Upgrade Oddsmith."
            )
    return content


def _advice(error: str, text: str) -> str:
    lines, place = text.rstrip().split("\n"), re.search(r"at line (\d+)", error)
    line = lines[min(int(place[1]), len(lines)) - 1] if place else lines[-1]
    if "\\" in line:
        return _BACKSLASH_ADVICE
    return _VALUE_ADVICE if "value" in error else _LINE_ADVICE


def _mangled_paths(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        value = [inner for key, inner in value.items() if plain_name(key) not in _PROSE]
    if isinstance(value, list):
        for item in value:
            yield from _mangled_paths(item)
    elif isinstance(value, str) and _MANGLED_PATH.fullmatch(value):
        yield value


def _deeper_than(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_deeper_than(item, levels - 1) for item in inner)


def check_writable(path: PathLike, *, replace: bool = False) -> Path:
    """Refuse a destination before the work is done, not after. A link is followed."""
    target = Path(path).expanduser()
    if target.is_symlink():
        target = Path(os.path.realpath(target))
    if not target.parent.is_dir():
        raise BadInput(f"{path}: the folder {target.parent} does not exist. Create it first.")
    if target.is_dir():
        raise BadInput(f"{path}: is a folder. Name a file.")
    if os.path.lexists(target) and not target.is_file():
        raise BadInput(f"{path}: is not an ordinary file. Name another.")
    if target.exists() and not replace:
        raise BadInput(
            f"{path}: already exists. Choose another name, or replace it with --force "
            "(in Python, replace=True)."
        )
    return target


def check_page_path(path: PathLike, *, replace: bool) -> None:
    """For what has a page, but no chart."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise BadInput(f"{path}: this has no chart, only a page. End the file's name in .html.")
    check_writable(path, replace=replace)


def write_file(path: PathLike, content: str | bytes, *, replace: bool = False) -> None:
    """Write beside the destination and rename, so that no fault leaves half a file.

    A file that is replaced keeps its permissions, and its links lead to the new content.
    """
    target = check_writable(path, replace=replace)
    draft = target.with_name(f".{os.urandom(16).hex()}.part")
    try:
        old = target.stat() if target.exists() else None
        draft.touch(0o600 if old else 0o666)
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        if old and old.st_nlink > 1:
            # A rename would part hard links. The draft has shown that there is room.
            shutil.copyfile(draft, target)
            return
        if old:
            with suppress(PermissionError, AttributeError):  # not ours to give, or Windows
                os.chown(draft, old.st_uid, old.st_gid)
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise BadInput(f"{path}: cannot be written ({error.strerror}).") from None
    finally:
        draft.unlink(missing_ok=True)
