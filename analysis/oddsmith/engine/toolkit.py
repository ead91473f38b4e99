"""What a designer's own rule imports from `oddsmith`."""

from oddsmith.engine.arrays import any_one, both, choose, count, first, least, lookup, value_of
from oddsmith.engine.declared import Declared, Within
from oddsmith.engine.roll import Roll
from oddsmith.engine.rule import Counts, Flags, Outcomes, Rule
from oddsmith.engine.rulebook import Section, Source, entry, reading

__all__ = [
    "Counts",
    "Declared",
    "Flags",
    "Outcomes",
    "Roll",
    "Rule",
    "Section",
    "Source",
    "Within",
    "any_one",
    "both",
    "choose",
    "count",
    "entry",
    "first",
    "least",
    "lookup",
    "reading",
    "value_of",
]
