"""A rule of several rounds.

oddsmith trace data/rules/death_saves.py --until 'not survives'
"""

from typing import NamedTuple

from pydantic import Field

from oddsmith import Counts, Flags, Rule, Section, Source, d20, entry


class DeathSaveNumbers(Section, name="death_saves"):
    """How the dying cling to life."""

    succeeds_on: int = entry(10, "A save at or above this is a success.", Source.TEXT, ge=1, le=99)
    successes: int = entry(3, "So many successes, and the hero is stable.", Source.TEXT, ge=1, le=9)
    failures: int = entry(3, "So many failures, and the hero is dead.", Source.TEXT, ge=1, le=9)
    fumble: int = entry(2, "The failures that a natural 1 counts as.", Source.TEXT, ge=1, le=9)


class Dying(NamedTuple):
    successes: Counts
    failures: Counts
    revived: Flags


class DeathSaves(Rule):
    """A dying hero rolls a d20 each round, until stable or dead. A natural 20 revives."""

    bonus: int = Field(0, ge=-20, le=20, description="Added to each save.")

    def start(self, roll):
        return Dying(successes=0, failures=0, revived=False)

    def round(self, hero, roll):
        numbers = self.book[DeathSaveNumbers]
        natural = roll(d20, "death save")
        fumbled, revived = natural == 1, natural == 20
        saved = revived | (~fumbled & (natural + self.bonus >= numbers.succeeds_on))
        failures = fumbled * numbers.fumble + (~saved & ~fumbled)
        return Dying(hero.successes + saved, hero.failures + failures, revived)

    def over(self, hero):
        numbers = self.book[DeathSaveNumbers]
        stable = hero.successes >= numbers.successes
        return hero.revived | stable | (hero.failures >= numbers.failures)

    def outcomes(self, hero, rounds):
        dead = hero.failures >= self.book[DeathSaveNumbers].failures
        return {"survives": ~dead, "revived": hero.revived, "rounds": rounds}
