"""Throwing a grappling hook."""

from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple, Self

from pydantic import model_validator

from oddsmith import Die, choose, entry, mechanic, roll
from oddsmith.rules.attack import (
    AttackNumbers,
    Ranges,
    attack_roll,
    dexterity_modifier,
    shot,
    strength_modifier,
    throw_modifier,
)
from oddsmith.rules.fields import Count, Damage, Modifier, Rating, Rounds, Score, Several, about
from oddsmith.toolkit import Book, Counts, Outcomes, Roll, Rule, Section, Source

Grip = Literal["swung", "held"]


class GrappleNumbers(Section, name="grapple"):
    """Throwing a grapple, and making it fast."""

    ac: Modifier = entry(5, "The armour class to hit for the hook to catch.", Source.COMPANION)
    ranges: Ranges = entry({"short": 2, "medium": 4, "long": 6}, "A throw's range bands, in hexes.")
    proficiency: Modifier = entry(3, "Added to the throw of the proficient.", Source.TEXT)
    rounds_to_ready: Count = entry(2, "Rounds between one throw and the next.", Source.TEXT)
    snag_ap: Count = entry(2, "Action points to snag the rope off.", Source.TEXT)
    damage: Damage = entry("1d4", "The damage of a grapple used as a weapon.", Source.TEXT)


def throw_cycle(book: Book) -> int:
    """Rounds from one throw to the next: the throw's own, then making ready."""
    return 1 + book[GrappleNumbers].rounds_to_ready


def grapple_modifier(
    book: Book, distance: int, grip: Grip, score: Counts, *, proficient: bool
) -> Any:
    """All that modifies a throw to hook. `score` is strength if held, and else dexterity."""
    numbers = book[GrappleNumbers]
    ability = strength_modifier if grip == "held" else dexterity_modifier
    skill = numbers.proficiency if proficient else 0
    return ability(book, score) + (throw_modifier(book, numbers.ranges, distance) + skill)


class Cast(NamedTuple):
    caught_on: int  # which throw succeeded, or 0
    damage: int


@mechanic
def _throw_until_it_catches(needs: Die, throws: int, damage: Die | None) -> Cast:
    needed = roll(needs, "roll needed")
    for number in range(1, throws + 1):
        hit, dealt = (attack_roll(needed, 0).hit, 0) if damage is None else shot(needed, damage)
        if hit:
            return Cast(number, dealt)
    return Cast(0, 0)


class Grapple(Rule):
    """A hook on a rope, thrown until it catches.

    A grapple helps in climbing, drags the bottom, fishes out what floats and binds ships together
    for boarding. The throw is an attack with the range modifier and one ability's: strength if
    the hook itself is held, dexterity if it is swung. Proficiency gives a bonus. The lack of it
    is penalised only when the grapple is a weapon, and then the first hit does damage.

    A throw takes the whole round. That covers testing the rope after a success, and after a
    failure holding on and stepping clear, which never fails. The grapple must then be made ready
    again, so throws fall on rounds 1, 4, 7 and so on. Snagging the rope off, so that it stays taut
    or bears weight, costs action points afterwards.
    """

    ac: Modifier | None = about(None, "The armour class to hit; if left out, grapple.ac.")
    thac0: Rating = about("20", "The thrower's THAC0.")
    distance: Several = about(2, "Hexes to the mark.")
    proficient: bool = about(False, "Whether the thrower is proficient with a grapple.")
    grip: Grip = about("swung", "Swung by its rope (dexterity), or held (strength).")
    strength: Score = about("10", "The thrower's strength.")
    dexterity: Score = about("10", "The thrower's dexterity.")
    use: Literal["hook", "weapon"] = about("hook", "To catch hold, or to strike an enemy.")
    rounds: Rounds = about(10, "Rounds to keep trying.")

    headline = "hooked"
    sections = (GrappleNumbers, AttackNumbers)
    measures: ClassVar = {
        "first_throw": "The first throw succeeded.",
        "hooked": "Some throw succeeded.",
        "throws": "Throws made.",
        "rounds_taken": "The round of success, or all the rounds.",
        "damage": "Hit points dealt, as a weapon.",
    }

    @classmethod
    def when_unset(cls, book: Book) -> dict[str, Any]:
        return {"ac": book.unrecorded(GrappleNumbers).ac}

    @model_validator(mode="after")
    def _is_in_range(self) -> Self:
        book = self.book.fresh()
        throw_modifier(book, book[GrappleNumbers].ranges, self.distance)
        return self

    def _most_throws(self) -> int:
        return len(range(0, self.rounds, throw_cycle(self.book)))

    @cached_property
    def _needs(self) -> Die:
        """THAC0 less the armour class and every modifier, as one die."""
        ac = self.book[GrappleNumbers].ac if self.ac is None else self.ac
        unskilled = self.use == "weapon" and not self.proficient
        penalty = self.book[AttackNumbers].non_proficiency if unskilled else 0
        score = self.strength if self.grip == "held" else self.dexterity
        throw = self.book, self.distance, self.grip
        modifier = Die.map(lambda s: grapple_modifier(*throw, s, proficient=self.proficient), score)
        return self.thac0 - ac - penalty - modifier.named("modifiers")

    def start(self, roll: Roll) -> Cast:
        damage = self.book[GrappleNumbers].damage if self.use == "weapon" else None
        return _throw_until_it_catches.rolled(roll, self._needs, self._most_throws(), damage)

    def outcomes(self, cast: Cast, rounds: Counts) -> Outcomes:
        hooked = cast.caught_on > 0
        round_of_success = (cast.caught_on - 1) * throw_cycle(self.book) + 1
        return {
            "first_throw": cast.caught_on == 1,
            "hooked": hooked,
            "throws": choose(hooked, cast.caught_on, self._most_throws()),
            "rounds_taken": choose(hooked, round_of_success, self.rounds),
            "damage": cast.damage,
        }
