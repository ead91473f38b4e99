"""Errors in a designer's own rule, pointed at the designer's line."""

import linecache
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from oddsmith.engine.rule import Rule
from oddsmith.errors import BadInput, RuleError, TooLarge


@contextmanager
def blaming(rule: type[Rule]) -> Iterator[None]:
    try:
        yield
    except (RuleError, TooLarge):
        raise
    except Exception as error:
        if rule.is_built_in():
            raise
        files = {
            member.__code__.co_filename
            for base in rule.__mro__
            if issubclass(base, Rule) and not base.is_built_in()
            for member in vars(base).values()
            if hasattr(member, "__code__") and member.__module__ == base.__module__
        }
        if isinstance(error, BadInput) and _last_line(error, files) is None:
            raise
        raise at_line(error, files, rule.__name__) from error


def at_line(error: BaseException, files: Collection[str], otherwise: str) -> RuleError:
    """The error, after the last line of the designer's files that it came through."""
    message = str(error) if isinstance(error, BadInput) else f"{type(error).__name__}: {error}"
    if "truth value of an array" in message:
        message = (
            "`if`, `and`, `or`, `not`, `min` and `max` take one value, and this is one for each "
            "trial. Use np.where(test, a, b), &, |, ~, np.minimum and np.maximum."
        )
    place = _last_line(error, files)
    if isinstance(error, SyntaxError) and error.filename in files:
        place, message = (str(error.filename), error.lineno or 1), f"SyntaxError: {error.msg}"
    message = message.splitlines()[0]
    if place is None:
        return RuleError(f"{otherwise}: {message}")
    code = linecache.getline(*place).strip()
    return RuleError(f"{Path(place[0]).name}, line {place[1]}: {code}\n{message}")


def _last_line(error: BaseException, files: Collection[str]) -> tuple[str, int] | None:
    places = [(f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)]
    return next((place for place in reversed(places) if place[0] in files), None)
