"""House rules in Python: files and functions that replace mechanics."""

import ast
import inspect
from collections.abc import Iterable
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from oddsmith.engine.designer_errors import pointing, pointing_into
from oddsmith.errors import BadInput
from oddsmith.files import read_text
from oddsmith.inputs.own_files import own_module, path_and_name
from oddsmith.model.game import game_mechanics, game_module, is_built_in
from oddsmith.model.own_code import REPLACES_MARK, reached_from
from oddsmith.model.rule import RULE_MARK
from oddsmith.model.rulebook import Book, is_section
from oddsmith.names import match_name
from oddsmith.plain.mechanics.mechanic import Mechanic
from oddsmith.plain.mechanics.replacement import Replacement


def own_mechanics(code: Any) -> list[Mechanic[..., Any]]:
    """A designer's mechanics that a class or a function names, however indirectly."""
    found = (value for value in reached_from(code) if isinstance(value, Mechanic))
    return [each for each in found if not is_built_in(each) and not each.name.startswith("_")]


def mechanic_names(book: Book) -> list[str]:
    return list(dict.fromkeys([*(each.name for each in book.mechanics), *game_mechanics()]))


def mechanic_called(typed: str, book: Book) -> Mechanic[..., Any]:
    """A designer's own comes first. Of the game, only the file that holds it is imported."""
    name = match_name(typed, mechanic_names(book), "a mechanic")
    own = next((each for each in book.mechanics if each.name == name), None)
    return own or getattr(game_module(game_mechanics()[name]), name)


def replacing_functions(values: Iterable[Any]) -> list[FunctionType]:
    marked = (f for f in values if inspect.isfunction(f) and hasattr(f, REPLACES_MARK))
    return list(dict.fromkeys(marked))


def with_python_house(book: Book, house: Any) -> Book:
    """The book under a file or a module of replacements, or under one function.

    As with a data file, giving one twice is the same as giving it once.
    """
    file = "" if isinstance(house, FunctionType | ModuleType) else Path(house).as_posix()
    for function in _functions_of(house):
        if any(each.function is function for each in book.replacements):
            continue
        book = book.with_mechanics(own_mechanics(function))
        book = book.with_sections([*book.own, *filter(is_section, reached_from(function))])
        named = getattr(function, REPLACES_MARK)
        replacements = [_replacement(function, name, book, file) for name in named]
        for each in replacements[1:]:
            each.section = replacements[0].section
        if replacements[0].section and book.sections_called(function.__name__):
            raise pointing_into(
                function,
                f"the rulebook already has a section {function.__name__}, which is where this "
                "function's numbers would go. Rename the function.",
            )
        book = book.with_replacements(replacements)
    return book


def _functions_of(house: Any) -> list[FunctionType]:
    if isinstance(house, FunctionType):
        label, values = house.__name__, [house]
    elif isinstance(house, ModuleType):
        label, values = house.__name__, list(vars(house).values())
    else:
        label, name = path_and_name(str(house))
        values = list(vars(own_module(label)).values())
        _check_none_is_hidden(label)
        if name and (found := {f.__name__: f for f in replacing_functions(values)}):
            values = [found[match_name(name, found, f"a house rule in {label}")]]
    if functions := replacing_functions(values):
        return functions
    if any(inspect.isfunction(value) and hasattr(value, RULE_MARK) for value in values):
        raise BadInput(f"{label}: is a rule, not a house rule. Run it, or compare --against it.")
    raise BadInput(
        f'{label}: replaces no mechanic. Write @replaces("attack_die"), or the like, above '
        "the def. `oddsmith mechanics` lists them."
    )


def _check_none_is_hidden(path: str) -> None:
    """A second def of one name would drop the first replacement in silence."""
    replacing = set()
    for node in ast.parse(read_text(path)).body:
        if isinstance(node, ast.FunctionDef):
            if node.name in replacing:
                raise pointing(
                    (str(Path(path).expanduser()), node.lineno),
                    f"this hides the {node.name} above it. Give each function a name of its own.",
                )
            if any("replaces(" in ast.unparse(each) for each in node.decorator_list):
                replacing.add(node.name)


def _replacement(function: FunctionType, name: str, book: Book, file: str) -> Replacement:
    try:
        mechanic = mechanic_called(name, book)
    except BadInput as error:
        raise pointing_into(function, str(error)) from None
    return Replacement(function, mechanic, file)
