"""Finding rules: the built-in ones by name, and a designer's own in a file."""

import hashlib
import importlib
import inspect
import pkgutil
import sys
import types
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from oddsmith import encounters, rules
from oddsmith.engine.blame import at_line
from oddsmith.engine.rule import Rule
from oddsmith.engine.rulebook import SECTIONS, Section
from oddsmith.errors import BadInput, find_name, listing, match_name, plain_name, printable, quoted
from oddsmith.files import read_text

# The designer's own rules that have been used so far, which a data file may then name.
_OWN_RULES: dict[str, type[Rule]] = {}


@cache
def _module_names() -> dict[str, str]:
    return {
        module.name: f"{package.__name__}.{module.name}"
        for package in (rules, encounters)
        for module in pkgutil.iter_modules(package.__path__)
    }


def _rules_in(module: types.ModuleType) -> dict[str, type[Rule]]:
    return {
        name: value
        for name, value in vars(module).items()
        if inspect.isclass(value)
        and issubclass(value, Rule)
        and value.__module__ == module.__name__
    }


@cache
def _built_in(name: str) -> type[Rule] | None:
    """A built-in rule lives in the file of its name, so only that file is imported."""
    if name not in _module_names():
        return None
    found = _rules_in(importlib.import_module(_module_names()[name])).values()
    return next((rule for rule in found if rule.rule_name() == name), None)


@cache
def built_in_rules() -> dict[str, type[Rule]]:
    """Every built-in rule, encounters last. Importing them also declares every section."""
    return {name: rule for name in _module_names() if (rule := _built_in(name))}


def is_encounter(rule: type[Rule]) -> bool:
    return rule.__module__.startswith(encounters.__name__)


def sections_of(rule: type[Rule]) -> Sequence[type[Section]]:
    """The sections that a rule lists, or else those declared beside it."""
    return rule.sections or [s for s in SECTIONS.values() if s.__module__ == rule.__module__]


def names_a_file(rule: str) -> bool:
    return rule.lower().endswith(".py") or ".py:" in rule.lower()


def find_rule(rule: str | Path | type[Rule]) -> type[Rule]:
    """A rule from its name, from `path/to/file.py:Class`, or its class."""
    if inspect.isclass(rule) and issubclass(rule, Rule):
        if not rule.is_built_in():
            _OWN_RULES[rule.rule_name()] = rule
        return rule
    if not isinstance(rule, str | Path):
        raise BadInput(f"{quoted(rule)} is not a rule. Give its name, or a subclass of Rule.")
    if names_a_file(str(rule)):
        return find_rule(_own_rule(str(rule)))
    return (
        _built_in(plain_name(rule))
        or (built_in_rules()[match_name(rule, built_in_rules(), "a rule")])
    )


def rule_named_in_data(rule: Any, folder: Path | None) -> type[Rule]:
    """A rule as a goals or study file in `folder` names it. Such a file never runs code."""
    if not isinstance(rule, str) or (folder is None and names_a_file(rule)):
        return find_rule(rule)
    name = (rule.rpartition(":")[2] if ".py:" in rule else Path(rule).stem).replace("_", "")
    own = find_name(name, [known.replace("_", "") for known in _OWN_RULES])
    if own and (names_a_file(rule) or not _built_in(plain_name(rule))):
        return next(r for known, r in _OWN_RULES.items() if known.replace("_", "") == own)
    if names_a_file(rule):
        raise BadInput(
            f"{quoted(rule)} is Python code, and a data file never runs code by itself. "
            f"If you trust it, load it: --rule {printable((folder or Path()) / rule)}"
        )
    return find_rule(rule)


def _own_rule(typed: str) -> type[Rule]:
    path, name = (typed, "") if typed.lower().endswith(".py") else typed.rsplit(":", 1)
    built_in_rules()  # first, so that a clash of section names falls on the designer's line
    found = _rules_in(_loaded(str(Path(path).expanduser().resolve()), read_text(path)))
    if not found:
        raise BadInput(f"{path}: holds no rule. Define a class there: class Mine(Rule).")
    if not name and len(found) > 1:
        raise BadInput(f"{path}: holds several rules ({listing(found)}). Write {path}:Class.")
    return found[
        find_name(name, found) or match_name(name or next(iter(found)), found, f"a rule in {path}")
    ]


@cache
def _loaded(path: str, source: str) -> types.ModuleType:
    """Run a designer's file, again only if it has changed."""
    import cloudpickle

    digest = hashlib.blake2b((path + source).encode(), digest_size=6).hexdigest()
    module = types.ModuleType(f"own_rule_{digest}")
    module.__file__ = path
    sys.modules[module.__name__] = module
    try:
        exec(compile(source, path, "exec"), vars(module))
    except Exception as error:
        raise at_line(error, {path}, path) from error
    cloudpickle.register_pickle_by_value(module)  # workers need no copy of the file
    return module
