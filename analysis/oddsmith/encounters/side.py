"""One side of a fight: who they are, where they stand, and whom they attack."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np

from oddsmith import (
    Book,
    Counts,
    Crowd,
    Flags,
    Roll,
    Section,
    count,
    entry,
    reading,
)
from oddsmith.encounters.creature import Creature
from oddsmith.encounters.turn import Fighter
from oddsmith.errors import printable
from oddsmith.rules.fields import Several, about
from oddsmith.rules.footing import Ground, footing_penalty
from oddsmith.rules.immersion import Depth, depth_modifier

Targeting = Literal["random", "weakest", "strongest", "in_order"]
TARGETING = "Whom each creature attacks, in place of the reading skirmish.targeting."

# The state of a fight. Under a side's name it has a row for each creature.
Fight = dict[str, Any]
# Flags that mark a friend in need, and what helps those that it is given.
Errand = tuple[Flags, Callable[[Flags], None]]
_LARGEST_PARTY = 12

# Hit points lost, by their cause.
TOLLS = ("fall_damage", "poison_damage", "own_poison", "grenade_damage", "friendly_fire")


class SkirmishNumbers(Section, name="skirmish"):
    """Whom to attack, and how grenades are thrown between two facing ranks, in roster order."""

    targeting: Targeting = reading(
        "random", "Whom a creature attacks: anyone, by hit points left, or the first in the roster."
    )
    throw_distance: Several = entry(2, "Hexes from a thrower to the foe opposite.")
    ranks_apart: Several = entry(1, "Hexes from the thrower's friends to the foes.")
    floor: Literal["hard", "soft"] = entry("hard", "What a grenade lands on, out of water.")
    throw_costs_attack: bool = entry(True, "Whether a thrower gives up its first attack.")


class Position(Ground):
    """Where a combatant stands: its footing, and the water round it."""

    depth: Depth = about("none", "How far up the body the water comes.")


class Side:
    """Creatures who fight together. They take their turns in the order given."""

    sleeps = False  # as the fight begins

    def __init__(
        self,
        book: Book,
        name: str,
        creatures: Sequence[Creature],
        position: Position | None = None,
        targeting: Targeting | None = None,
    ) -> None:
        self.book, self.name, self.creatures = book, name, tuple(creatures)
        self.position, self.targeting = position or Position(), targeting
        self.recovers = any(creature.heals for creature in self.creatures)
        self._rolls_hit_points = any(len(creature.hit_points) > 1 for creature in self.creatures)
        self.has_morale = any(creature.morale is not None for creature in self.creatures)
        back = [place for place, creature in enumerate(creatures) if creature.rank == "back"]
        self.back_rank = back if len(back) < len(creatures) else []
        self._front_rank = [place for place in range(len(self)) if place not in self.back_rank]
        self.least: dict[str, Any] = {"poison": None, "spells": 0}
        self.throwers: set[int] = set()  # the places whose grenade is spoken for
        self.foes: list[Side] = []  # a melee adds them

    def __len__(self) -> int:
        return len(self.creatures)

    @cached_property
    def names(self) -> list[str]:
        """What each creature is called in a trace."""
        given, names = [creature.name for creature in self.creatures], []
        for place, name in enumerate(given):
            number = given[: place + 1].count(name) if given.count(name) > 1 else ""
            names.append(f"{self.name} {printable(name)} {number}".strip())
        return names

    @cached_property
    def footing(self) -> int | None:
        return footing_penalty(self.book, self.position)

    @property
    def falls_hurt(self) -> bool:
        danger = self.position.danger
        if self.footing is None or danger == "none":
            return False
        return bool(self.book.duel.fall_costs[danger] != 0)

    @property
    def has_poison(self) -> bool:
        return any(creature.poison for creature in self.creatures)

    @property
    def has_grenades(self) -> bool:
        return not self.sleeps and any(creature.grenade for creature in self.creatures)

    @property
    def unsettled_rounds(self) -> int:
        """Rounds until its poison has worn off and all are wide awake."""
        return max(self.book.poison.coat_rounds if self.has_poison else 0, self.rounds_to_wake)

    @property
    def rounds_to_wake(self) -> int:
        return 0

    def needs(self) -> dict[str, bool]:
        """Whether this fight turns on each of the scores that most fights do without."""
        foes = [foe for side in self.foes for foe in side.creatures]
        needs = {
            "dexterity": self.footing is not None,
            "save": self.has_poison or any(foe.poison or foe.spells for foe in foes),
            "profession": self.has_poison or any(side.sleeps for side in self.foes),
            "level": False,
        }
        if self.is_changed and not any(creature.unread for creature in self.creatures):
            needs = {}
        return needs | {"full_hit_points": self.falls_hurt or self.sleeps, "goes_again": False}

    @property
    def is_changed(self) -> bool:
        """Whether a house rule has its hands on the fighters, so that anything may befall them."""
        return Fighter.is_handled_under(self.book)

    def tolls(self) -> list[str]:
        """The causes of harm that are counted, because they can happen."""
        can_happen = {
            "fall_damage": self.falls_hurt,
            "poison_damage": any(foe.has_poison for foe in self.foes),
            "own_poison": self.has_poison,
            "grenade_damage": any(foe.has_grenades for foe in self.foes),
            "friendly_fire": self.has_grenades,
            "lost_asleep": self.sleeps,
        }
        return [toll for toll, can in can_happen.items() if can or self.is_changed]

    @cached_property
    def crowd(self) -> Crowd[Fighter]:
        return Crowd(
            self.book,
            self.name,
            Fighter,
            kinds=[creature.name for creature in self.creatures],
            gauge="hit_points",
            most=max(creature.hit_points.high for creature in self.creatures),
            away="fled",
            notes=self.tolls(),
            spared=[field for field, is_needed in self.needs().items() if not is_needed],
            wide=["full_hit_points"] * self._rolls_hit_points,
        )

    def fighter(self, place: int, hit_points: int, **rolled: Any) -> Fighter | None:
        """The creature in a place, as the fight begins."""
        if not hit_points:
            return None
        book, creature, keeps = self.book, self.creatures[place], self.crowd.keeps
        scores: dict[str, Any] = {
            "thac0": creature.melee_thac0(book),
            "ac": creature.armour_class(book),
            "save": creature.poison_save(book) if keeps("save") else 0,
            "poison": creature.poison,
            "spells": creature.spells,
        }
        if creature.missile and (self.is_screened(place) or not creature.attacks):
            scores["missile"] = creature.missile.damage
            scores["missile_thac0"] = creature.missile_thac0(book)
        scores |= {
            s: getattr(creature, s) for s in ("dexterity", "profession", "level") if keeps(s)
        }
        return Fighter(
            name=creature.name,
            side=self.name,
            hit_points=hit_points,
            full_hit_points=hit_points,
            attacks=creature.blows(book),
            spell=creature.spell,
            spell_save=creature.spell_save,
            heals=creature.heals,
            screened=self.is_screened(place),
            wading=depth_modifier(book, self.position.depth),
            footing=self.footing,
            danger=self.position.danger,
            **scores | rolled,
        )

    def rolled(self, roll: Roll, place: int, is_there: Flags) -> dict[str, Counts]:
        """What is rolled for a creature before the fight. One not there has no hit points."""
        dice = self.creatures[place].hit_points
        if is_there is True:
            return {"hit_points": roll.stat(dice, "hit points")}
        return {"hit_points": roll(dice, "hit points", is_there)}

    def turn_up(self, roll: Roll) -> list[Flags]:
        """Whether each creature is there, since a row's count may be rolled."""
        there: list[Flags] = []
        while len(there) < len(self):
            row = self.creatures[len(there)]
            number = roll.scope(f"{self.name} {printable(row.name)}").stat(row.count, "count")
            there += [each < row.count.low or number > each for each in range(row.count.high)]
        return there

    def muster(self, roll: Roll) -> Fight:
        codes = [
            self.crowd.codes(self.fighter, place, **self.rolled(roll.scope(name), place, is_there))
            for place, (name, is_there) in enumerate(
                zip(self.names, self.turn_up(roll), strict=True)
            )
        ]
        return self.mustered(codes, roll.n)

    def mustered(self, codes: list[Counts], trials: int) -> Fight:
        fight = self.rallied(self.crowd.mustered(codes, trials))
        if self.recovers and self._rolls_hit_points and not self.crowd.keeps("full_hit_points"):
            fight[f"{self.name}_full"] = self.hit_points(fight)
        return fight

    def rallied(self, fight: Fight) -> Fight:
        """With its losses so far forgotten, as far as morale goes."""
        if not self.has_morale:
            return fight
        began = count(self.standing(fight))
        return fight | {f"{self.name}_began": began, f"{self.name}_shocks": began * 0}

    def at_its_least(self, trials: int) -> Fight:
        """The side unhurt and awake, with no poison and with the worst of any rolled scores."""
        codes = [
            self.crowd.codes(self.fighter, place, hit_points=c.hit_points.high, **self.least)
            for place, c in enumerate(self.creatures)
        ]
        return self.crowd.mustered(codes, trials)

    @property
    def is_unforeseeable(self) -> bool:
        """Whether it may lose much sooner than the foe's mean damage says."""
        return (
            self.sleeps
            or self.position.danger != "none"
            or len(self.least) > 2
            or any(map(_varies, self.creatures))
        )

    def standing(self, fight: Fight) -> Flags:
        return self.crowd.in_play(fight)

    def stands(self, fight: Fight) -> Flags:
        """Whether anyone on the side is still in the fight."""
        return self.crowd.any_in_play(fight)

    def hit_points(self, fight: Fight) -> Counts:
        return self.crowd.values(fight, "hit_points")

    def full_hit_points(self, fight: Fight) -> Counts:
        """Of a side that `recovers`."""
        if self.crowd.keeps("full_hit_points"):  # a house rule may have changed them
            return self.crowd.values(fight, "full_hit_points")
        written = np.array([[creature.hit_points.low] for creature in self.creatures])
        return fight.get(f"{self.name}_full", written)

    def wounds(self, fight: Fight, place: int | slice = slice(None)) -> Counts:
        """Hit points lost, in a side that `recovers`: by each creature, or the one in a place."""
        left = self.crowd.values(fight, "hit_points", place)
        return (self.full_hit_points(fight)[place] - left).clip(0)

    def out(self, fight: Fight, hit_points: Counts) -> Flags:
        return (hit_points == 0) & self.crowd.is_there(fight)

    def is_screened(self, place: int) -> bool:
        return place in self.back_rank

    def front_stands(self, fight: Fight) -> Flags:
        return self.crowd.any_in_play(fight, self._front_rank)

    def errands(self, fight: Fight, roll: Roll) -> list[Errand]:
        """What anyone of the side does before it fights."""
        return []

    @cached_property
    def usual_targeting(self) -> Targeting:
        return self.book[SkirmishNumbers].targeting if len(self) > 1 else "random"

    def shown(self, fight: Fight) -> dict[str, Any]:
        fields = (
            "hit_points",
            "stunned",
            "fell",
            "poisoned",
            "fled",
            "asleep",
            "spells",
            "heals",
            "marks",
            *(("full_hit_points", "ac", "thac0") if self.is_changed else ()),
        )
        kept = filter(self.crowd.keeps, fields)
        shown = {f"{self.name} {field}": self.crowd.values(fight, field) for field in kept}
        shown[f"{self.name} stunned"] &= self.standing(fight)
        return shown

    def by_name(self, fight: Fight, asked: Collection[str]) -> dict[str, Any]:
        """Outcomes such as `red.Aldo.out`: where they are asked for, and for a party unasked."""
        names = [creature.name for creature in self.creatures]
        is_party = 1 < len(names) == len(set(names)) <= _LARGEST_PARTY
        is_party &= all(
            vars(each).get("profession") not in (None, "monster") for each in self.creatures
        )
        if not (is_party or any(f"{self.name}." in typed.casefold() for typed in asked)):
            return {}
        hit_points = self.hit_points(fight)
        out, found = self.out(fight, hit_points), {}
        for name in dict.fromkeys(names):
            places = [place for place, each in enumerate(names) if each == name]
            found[f"{self.name}.{printable(name)}.out"] = out[places].any(axis=0)
            found[f"{self.name}.{printable(name)}.hit_points"] = hit_points[places].sum(axis=0)
        return found


def _varies(creature: Creature) -> bool:
    """Whether its first turn is no guide to the rest."""
    is_plain = len(creature.attacks) == len(creature.count) == 1 and creature.rank == "front"
    return bool(creature.spells or creature.morale or not is_plain)
