"""Action points under a load."""

from fractions import Fraction
from typing import Annotated, NamedTuple

import numpy as np

from oddsmith.dice import Die
from oddsmith.engine.declared import Declared, Within
from oddsmith.engine.roll import Roll
from oddsmith.engine.rule import Counts
from oddsmith.engine.rulebook import Book, Section, Source, entry
from oddsmith.rules.fields import Count, Score, Several, about, from_steps

# With these bounds and those of the rulebook, every product below fits in 64 bits.
Weight = Annotated[Die, Within(1, 100_000)]
Load = Annotated[Die, Within(0, 20_000)]


class EncumbranceNumbers(Section, name="encumbrance"):
    """How a load slows its bearer.

    The greatest load grows with strength and in proportion to body weight. It is cut into as
    many equal parts as there are action points. The first part is free, and each further part
    begun costs a point, so more than the greatest load leaves none.
    """

    greatest_load: dict[int, Count] = entry(
        {3: 115, 4: 125, 5: 130, 6: 135, 7: 140, 8: 150, 12: 155}
        | {13: 160, 14: 165, 15: 170, 16: 175, 17: 185, 18: 190},
        "Pounds at the standard body weight, from each strength upwards.",
    )
    standard_weight: Several = entry(175, "The standard body weight, in pounds.", Source.COMPANION)
    action_points: int = entry(5, "Action points with a light load.", Source.TEXT, ge=1, le=20)


class Bearer(Declared):
    """Someone with a load to carry."""

    weight: Weight = about("175", "Body weight, in pounds.")
    strength: Score = about("10", "Strength.")
    load: Load = about("30", "What is carried, in pounds.")

    def roll_build(self, roll: Roll) -> tuple[Counts, Counts, Counts]:
        """Strength, weight and load."""
        return (
            roll.stat(self.strength, "strength"),
            roll.stat(self.weight, "weight"),
            roll.stat(self.load, "load"),
        )


class Shares(NamedTuple):
    """A fraction for each trial."""

    numerator: Counts
    denominator: Counts


def carrying_power(book: Book, strength: Counts, weight: Counts) -> Counts:
    """The greatest load times the standard weight, which keeps it a whole number."""
    return from_steps(book[EncumbranceNumbers].greatest_load, strength) * weight


def action_points(
    book: Book, power: Counts, load: Counts, weight_kept: Fraction | Shares = Fraction(1)
) -> Counts:
    """Action points with a `carrying_power`, when only a share of the body's weight counts."""
    numbers = book[EncumbranceNumbers]
    full = numbers.action_points
    burden = load * (weight_kept.denominator * np.int64(full * numbers.standard_weight))
    part = power * np.asarray(weight_kept.numerator, np.int64)
    # With no power at all, 1 stands in: any load is then too much, and no load is still free.
    parts_past_first = (burden - 1) // np.maximum(part, 1)
    lost = np.clip(parts_past_first, 0, full).astype(np.int32)
    return full - lost
