"""How deeply a creature sleeps."""

from functools import partial
from typing import ClassVar, Literal, Self, get_args

from pydantic import model_validator

from oddsmith import Die, Impossible, choose, entry, fixed
from oddsmith.rules.fields import Count, Modifier, Score, about
from oddsmith.rules.professions import PROFESSIONS, Profession
from oddsmith.toolkit import Book, Counts, Outcomes, Roll, Rule, Section, Source

Sleep = Literal["heavy", "normal", "light"]
NonHumanoid = Literal["magical", "feline", "canine", "beast", "other"]
CreatureKind = Literal["character", "humanoid_monster", NonHumanoid]

# In arrays, a class of sleeper is its place in SLEEPS.
SLEEPS: tuple[Sleep, ...] = get_args(Sleep)
HEAVY, NORMAL, LIGHT = map(fixed, range(len(SLEEPS)))

ROLLED_SCORE = Die("3d6")
_SCORES = {"intelligence", "wisdom", "constitution"}


class SleeperNumbers(Section, name="sleeper"):
    """Who sleeps heavily, normally or lightly."""

    heavy_up_to: Count = entry(36, "A humanoid with a sum up to this is heavy.", Source.TEXT)
    light_from: Count = entry(46, "A humanoid with a sum from this is light.", Source.TEXT)
    per_level: Modifier = entry(1, "Added for each level of a character.", Source.TEXT)
    per_hit_die: Modifier = entry(1, "Added for a monster's hit dice past one.", Source.TEXT)
    intelligence_times: Modifier = entry(
        2, "Multiplies the intelligence of a monster whose other scores are unknown.", Source.TEXT
    )
    profession_bonus: dict[Profession, Modifier] = entry(
        dict.fromkeys(PROFESSIONS, 0)
        | {"thief": 3, "assassin": 3, "monk": 3, "mage": -3, "illusionist": -3, "bard": -3},
        "Added to a humanoid's sum.",
        Source.TEXT,
    )
    non_humanoid: dict[NonHumanoid, Sleep] = entry(
        dict.fromkeys(("magical", "feline", "canine"), "light")
        | dict.fromkeys(("beast", "other"), "normal"),
        "How each other kind of creature sleeps.",
        Source.TEXT,
    )
    beast_light_above: Count = entry(
        7, "A beast with more intelligence than this is light.", Source.TEXT
    )

    @model_validator(mode="after")
    def _classes_do_not_overlap(self) -> Self:
        if self.heavy_up_to >= self.light_from:
            raise Impossible(
                f"heavy_up_to ({self.heavy_up_to}) must be below light_from ({self.light_from})."
            )
        return self


class Sleeper(Rule):
    """Whether a creature is a heavy, a normal or a light sleeper.

    - Magical creatures sleep lightly: the undead, faeries, dragons and beings of the outer planes
      among them. So do cats, dogs and their kin, and beasts of more than average intelligence.
      Any other creature that is not humanoid sleeps normally, as does a beast whose intelligence
      is not given.
    - A character, human or demi-human, adds up intelligence, wisdom, constitution and level.
    - A humanoid monster adds up twice its intelligence, its likely strength, and its hit dice
      past the first. Give both its wisdom and its constitution, and it uses the same three scores
      as a character.
    - Thieves, assassins and monks sleep more lightly; mages, illusionists and bards more heavily.

    A low sum is a heavy sleeper and a high one a light sleeper. A bugbear of intelligence 8,
    strength 17 and 3 hit dice comes to 35, which is heavy. The scale is meant to put humanoids at
    a disadvantage.
    """

    creature: CreatureKind = about("character", "The kind of creature.")
    intelligence: Score | None = about(None, "Its intelligence. A beast's is low unless given.")
    wisdom: Score | None = about(None, "Its wisdom. A monster's is unknown unless given.")
    constitution: Score | None = about(None, "Its constitution, likewise.")
    strength: Score = about(ROLLED_SCORE, "Counts for a monster whose other scores are unknown.")
    level: Count = about(1, "A character's level.")
    hit_dice: Count = about(1, "A humanoid monster's hit dice.")
    profession: Profession = about("fighter", "A humanoid's profession.")

    sections = (SleeperNumbers,)
    measures: ClassVar = {sleep: f"It is a {sleep} sleeper." for sleep in SLEEPS}

    @classmethod
    def when_unset(cls, book: Book) -> dict[str, Die]:
        return dict.fromkeys(("intelligence", "wisdom", "constitution"), ROLLED_SCORE)

    def remarks(self) -> list[str]:
        counted = {"character": _SCORES | {"level", "profession"}, "beast": {"intelligence"}}
        scores = {"intelligence", "strength"} if self._is_estimated else _SCORES
        counted["humanoid_monster"] = scores | {"hit_dice", "profession"}
        idle = [
            name
            for name, field in type(self).model_fields.items()
            if name not in ("creature", *counted.get(self.creature, ()))
            and str(getattr(self, name)) != str(field.default)
        ]
        half_known = self.creature == "humanoid_monster" and _SCORES.intersection(idle)
        why = " unless both wisdom and constitution are given" * bool(half_known)
        return [f"Not counted for creature={self.creature}{why}: {', '.join(idle)}."] * bool(idle)

    @property
    def _is_estimated(self) -> bool:
        return self.wisdom is None or self.constitution is None

    def start(self, roll: Roll) -> Counts:
        numbers = self.book[SleeperNumbers]
        if self.creature == "character" or self.creature == "humanoid_monster":
            total = self._sum(roll) + numbers.profession_bonus[self.profession]
            return HEAVY + (total > numbers.heavy_up_to) + (total >= numbers.light_from)
        usual = fixed(SLEEPS.index(numbers.non_humanoid[self.creature]))
        if self.creature != "beast":
            return usual
        wits = 0 if self.intelligence is None else self._score(roll, "intelligence")
        return choose(wits > numbers.beast_light_above, LIGHT, usual)

    def _sum(self, roll: Roll) -> Counts:
        """A humanoid's scores, and its level or hit dice."""
        numbers, score = self.book[SleeperNumbers], partial(self._score, roll)
        if self.creature == "humanoid_monster" and self._is_estimated:
            scores = score("intelligence") * numbers.intelligence_times + score("strength")
        else:
            scores = score("intelligence") + score("wisdom") + score("constitution")
        if self.creature == "character":
            return scores + self.level * numbers.per_level
        return scores + max(self.hit_dice - 1, 0) * numbers.per_hit_die

    def _score(self, roll: Roll, name: str) -> Counts:
        given = getattr(self, name)
        return roll.stat(ROLLED_SCORE if given is None else given, name)

    def outcomes(self, sleep: Counts, rounds: Counts) -> Outcomes:
        return {name: sleep == place for place, name in enumerate(SLEEPS)}
