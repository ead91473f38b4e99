"""Ballistae, the mangonel and catapults."""

from collections.abc import Collection
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field

from oddsmith import Named, book, entry, fixed, for_each, mechanic, reading, roll, smaller
from oddsmith.rules.attack import (
    AttackNumbers,
    Ranges,
    Shot,
    attack_roll,
    damage_times,
    out_of_range,
    range_modifier,
    shot,
)
from oddsmith.rules.fields import Count, Damage, Harm, HitPoints, Rating, Rounds, Several, about
from oddsmith.toolkit import Book, Counts, Declared, Outcomes, Phase, Roll, Rule, Section, Source


class Engine(Declared):
    damage: Damage = about(..., "Damage to hit points.")
    structure_damage: Damage = about(..., "Damage to structural points.")
    rounds_to_load: Several = about(..., "Rounds to load it.")
    crew: Several = about(..., "The least crew that can work it.")
    tons: Several = about(..., "Its hardpoint cost on a ship.")
    ranges: Ranges = about(..., "Its range bands, in hexes.")
    shoots_bolts: bool = about(False, "Whether it shoots bolts, which splinter, or throws stones.")


def _engine(damage: str, to_structure: str, *numbers: int, bolts: bool = False) -> dict[str, Any]:
    """The numbers are rounds to load, crew and tons; then the nearest hex and the three bands."""
    ranges = dict(zip(Ranges.model_fields, numbers[3:], strict=True))
    row = damage, to_structure, *numbers[:3], ranges, bolts
    return dict(zip(Engine.model_fields, row, strict=True))


class ArtilleryNumbers(Section, name="artillery"):
    """Siege engines and ships' weapons.

    Three more engines have a known damage to structures but no ranges, so a house rule must
    complete them: the medium ballista (1d3), the medium catapult (1d3+1) and the trebuchet (4d4).
    """

    engines: dict[str, Engine] = entry(
        {
            "light_ballista": _engine("3d6", "0", 3, 3, 8, 2, 15, 32, 70, bolts=True),
            "heavy_ballista": _engine("3d8", "1d4+2", 4, 4, 15, 4, 14, 28, 61, bolts=True),
            "mangonel": _engine("3d10", "1d2", 4, 8, 20, 12, 15, 30, 56),
            "light_catapult": _engine("3d10", "1d2", 4, 2, 20, 6, 13, 24, 52),
            "heavy_catapult": _engine("3d12", "2d4", 5, 3, 40, 9, 16, 30, 64),
        },
        "The kinds of engine. A house rule may add one.",
        Source.TEXT,
        but={
            "mangonel.rounds_to_load": Source.ASSUMED,
            "mangonel.tons": Source.ASSUMED,
            "mangonel.damage": Source.COMPANION,
            "*.structure_damage": Source.COMPANION,
            "*_catapult.*": Source.COMPANION,
        },
    )
    shrapnel: Damage = entry("1d4", "The damage of a bolt's splinters.")
    firing: Literal["own_round", "while_loading"] = reading(
        "own_round", "Whether shooting takes a round of its own, or ends the last round of loading."
    )


EngineName = Annotated[str, Named(lambda book: book.unrecorded(ArtilleryNumbers).engines)]


def engine_of(book: Book, name: str) -> Engine:
    return book[ArtilleryNumbers].engines[name]


def firing_cycle(book: Book, engine: Engine) -> int:
    """Rounds from one shot to the next, and to the first: an engine starts unloaded."""
    return engine.rounds_to_load + (book[ArtilleryNumbers].firing == "own_round")


class EngineShot(NamedTuple):
    hit: bool
    damage: Harm
    structure_damage: Harm


@mechanic
def engine_shot(needs: int, engine: str) -> EngineShot:
    """One shot of the rule artillery: what it would do to a creature, and to a structure."""
    attack, kind = attack_roll(needs, 0), book.artillery.engines[engine]
    if not attack.hit:
        return EngineShot(False, 0, 0)
    times = damage_times(attack, needs)
    damage = roll(kind.damage, "damage") * times
    return EngineShot(True, damage, roll(kind.structure_damage, "structural damage") * times)


@mechanic
def splinter(needs: int) -> Shot:
    """The attack on one bystander by the splinters of a bolt that has missed."""
    return shot(needs, book.artillery.shrapnel)


class Toll(NamedTuple):
    hits: bool
    kills: bool
    damage: int
    structure_damage: int


@mechanic
def _shoot_at(needs: int, engine: str, hit_points: int) -> Toll:
    hit, damage, to_structure = engine_shot(needs, engine)
    return Toll(hit, damage >= hit_points, damage, to_structure)


class Barrage(NamedTuple):
    needs: Counts  # before the range modifier
    landed: Any = Toll(*[fixed(0)] * 4)
    shrapnel_damage: Counts = fixed(0)


class Artillery(Rule):
    """A siege engine shooting for some rounds.

    It starts unloaded and shoots once a cycle, with the range modifier and none for ability. Too
    near, too far or short of crew, it does not shoot at all.

    - A ballista is a great crossbow driven by two torsion springs, mounted on a wall, a ship or,
      as the small carroballista, a wagon. A clean hit commonly kills an ordinary person, armour
      or no. A bolt that misses and strikes something hard splinters, and attacks each bystander
      with no range modifier. The light one weighs 250 pounds and sends a bolt of 4½ pounds 350
      feet; the heavy one, 500 pounds, sends 7 pounds 305 feet.
    - A mangonel, or traction trebuchet, is a lever and sling hauled by its crew. It is simpler to
      build than a torsion catapult, and about as strong as a light one. It weighs 800 to 1,400
      pounds and throws a stone of 11 pounds 280 feet.
    """

    engine: EngineName = about("light_ballista", "The engine.")
    distance: Count = about(12, "Hexes to the target.")
    thac0: Rating = about("20", "The crew's THAC0.")
    ac: Rating = about("10", "The armour class of the target and of bystanders.")
    crew: Several | None = about(None, "The crew, in place of the least that can work it.")
    rounds: Rounds = about(60, "Rounds of shooting.")
    hit_points: HitPoints = about("4", "What one hit must do to count as a kill.")
    surface: Literal["soft", "hard"] = about("soft", "What a miss strikes.")
    bystanders: int = Field(0, ge=0, le=100, description="Creatures within reach of splinters.")

    headline = "damage_per_round"
    sections = (ArtilleryNumbers, AttackNumbers)
    measures: ClassVar = {
        "shots": "Shots taken.",
        "hits": "Shots that hit.",
        "damage": "Hit points dealt by hits, with no cap.",
        "kills": "Hits that did at least hit_points.",
        "structure_damage": "What the same hits would do to a structure.",
        "shrapnel_damage": "Hit points dealt to bystanders by splinters.",
        "damage_per_round": "Damage for each round.",
        "damage_per_crew": "Damage a round for each of the crew.",
        "damage_per_ton": "Damage a round for each ton of hardpoint.",
    }

    def for_outcomes(self, outcomes: Collection[str]) -> Self:
        """The rule, making only the rolls that these outcomes need.

        Damage, kills, structural damage and shrapnel have few values each, but too many
        combinations to enumerate together.
        """
        narrow = self.model_copy()
        vars(narrow)["_wanted"] = {name.partition("_per_")[0] for name in outcomes}
        return narrow

    @cached_property
    def _wanted(self) -> Collection[str]:
        return self.measures

    @property
    def _engine(self) -> Engine:
        return engine_of(self.book, self.engine)

    def _range_modifier(self) -> int | None:
        return range_modifier(self.book, self._engine.ranges, self.distance)

    def _crew(self) -> int:
        return self.crew or self._engine.crew

    def _shots(self) -> int:
        if self._range_modifier() is None or self._crew() < self._engine.crew:
            return 0
        return self.rounds // firing_cycle(self.book, self._engine)

    def remarks(self) -> list[str]:
        engine = self.book.unrecorded(ArtilleryNumbers).engines[self.engine]
        remarks = out_of_range(engine.ranges, self.distance, f"a {self.engine}")
        if self._crew() < engine.crew:
            remarks.append(f"A {self.engine} cannot shoot with a crew of less than {engine.crew}.")
        if not remarks and not self._shots():
            remarks.append(
                f"A {self.engine} first shoots in round {firing_cycle(self.book, engine)}."
            )
        if self.bystanders and not (engine.shoots_bolts and self.surface == "hard"):
            remarks.append("Bystanders are safe: only a bolt splinters, and only on surface=hard.")
        return remarks

    def start(self, roll: Roll) -> Barrage:
        return Barrage(roll.stat(self.thac0, "THAC0") - roll.stat(self.ac, "AC"))

    def opening(self) -> tuple[Phase, ...]:
        phases = (self._shoot, self._splinter) if self._splinters else (self._shoot,)
        return phases if self._shots() else ()

    @property
    def _splinters(self) -> bool:
        exposed = self.bystanders > 0 and self.surface == "hard" and self._engine.shoots_bolts
        return exposed and "shrapnel_damage" in self._wanted

    def _shoot(self, barrage: Barrage, roll: Roll) -> Barrage:
        wanted = {*self._wanted, "hits"} if self._splinters else self._wanted
        parts = tuple(part for part in Toll._fields if part in wanted) or ("hits",)
        needs, hit_points = barrage.needs - self._range_modifier(), 1
        if "kills" in parts:
            # All who are too tough for any shot are one case.
            toughest = np.max(for_each(self._most_damage, needs)) + 1
            hit_points = smaller(roll.stat(self.hit_points, "hit points"), toughest)
        landed = _shoot_at.summed(roll, self._shots(), needs, self.engine, hit_points, parts=parts)
        return Barrage(barrage.needs if self._splinters else fixed(0), landed)

    def _most_damage(self, needs: int) -> int:
        return max(each.damage for each, _ in engine_shot.odds(self.book, needs, self.engine))

    def _splinter(self, barrage: Barrage, roll: Roll) -> Barrage:
        splinters = (self._shots() - barrage.landed.hits) * self.bystanders
        roll = roll.scope("splinter")
        struck = splinter.summed(roll, splinters, barrage.needs, parts=("damage",))
        return Barrage(fixed(0), barrage.landed, struck.damage)

    def outcomes(self, barrage: Barrage, rounds: Counts) -> Outcomes:
        per_round = barrage.landed.damage / self.rounds
        return {
            "shots": self._shots(),
            "hits": barrage.landed.hits,
            "damage": barrage.landed.damage,
            "kills": barrage.landed.kills,
            "structure_damage": barrage.landed.structure_damage,
            "shrapnel_damage": barrage.shrapnel_damage,
            "damage_per_round": per_round,
            "damage_per_crew": per_round / self._crew(),
            "damage_per_ton": per_round / self._engine.tons,
        }
