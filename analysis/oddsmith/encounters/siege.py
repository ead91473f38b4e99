"""A battery against a structure, whose defenders must choose between their bows and the fire."""

import math
from functools import cached_property, partial
from typing import Annotated, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from oddsmith import Die, Impossible, both, fixed, mechanic
from oddsmith.encounters.ending import CAVEATS, CUT_OFF, ROUNDS, checked_cut_off
from oddsmith.encounters.siege_numbers import Incendiary, SiegeNumbers
from oddsmith.rules.artillery import ArtilleryNumbers, Engine, EngineName, engine_of, firing_cycle
from oddsmith.rules.attack import (
    AttackNumbers,
    Ranges,
    attack_roll,
    can_hit,
    out_of_range,
    range_modifier,
    shot,
)
from oddsmith.rules.fields import Count, Damage, HitPoints, Modifier, Rounds, Several, about
from oddsmith.rules.fire import FireNumbers, Protection, burn, fire_attack, fireproof
from oddsmith.rules.rocks import Feet, RockNumbers, Size, harmless_drop, rock_damage, rock_needs
from oddsmith.rules.structures import Points, StructureName, StructureNumbers, points_of
from oddsmith.toolkit import MAX_ROUNDS, Counts, Flags, Named, Outcomes, Phase, Roll, Rule

PLAIN = "plain"
Few = Annotated[int, Field(ge=0, le=100)]
Missile = Annotated[str, Named(lambda book: [PLAIN, *book.unrecorded(SiegeNumbers).incendiaries])]


class Assault(NamedTuple):
    points: Counts  # what the structure has left
    crew: Counts
    target_hit_points: Counts  # of the one whom the defenders are shooting at
    clinging: tuple[Counts, ...]  # hits of earlier rounds that still burn, the latest first
    fire_dice: Counts = fixed(0)  # for the fire's next round
    fighting_fire: Flags = fixed(False)
    rounds_fighting: Counts = fixed(0)
    ignited: Flags = fixed(False)
    by_missiles: Counts = fixed(0)
    by_rocks: Counts = fixed(0)


class Burning(NamedTuple):
    ignited: bool
    lit: int  # the damage of an attack that caught, which gives the fire its dice
    unlit: int


@mechanic
def _burning_hit(hit: Die, structure: str, protection: str) -> Burning:
    ignited, damage = fire_attack(hit, structure, protection)
    return Burning(True, damage, 0) if ignited else Burning(False, 0, damage)


class Siege(Rule):
    """A battery against a structure, whose defenders either shoot back or fight the fire.

    The besiegers win by a breach: the structure loses its last point. The defenders win when too
    few are left to work an engine or drop a rock, and nothing burns. It is a draw if `rounds` is
    given and runs out, or at once if neither side can do harm. These choices are assumed:

    - In a round the fire spreads, the defenders shoot, the engines shoot and the rocks fall. The
      engines start unloaded, and shoot together.
    - Defenders who find a fire of at least `fight_from` dice at the start of a round all fight it,
      and none shoots. They are under cover, and are never hurt.
    - Otherwise each shoots once a round, all at one besieger until that one falls. Damage past the
      last hit point is lost, as is damage past the structure's last point.
    - Losses come from the spare hands, then from those who drop rocks, then from the engines. An
      engine short of crew is silent.
    - A pot takes the place of a stone, and a flaming bolt adds to a bolt's damage. Each hit is a
      fire attack, never critical, with its own ignition roll. Oil is a second fire attack in the
      next round. Burning missiles carry less far.
    """

    engine: EngineName = about("light_catapult", "The kind of engine.")
    engines: Few = about(3, "How many there are.")
    missile: Missile = about("greek_fire", "What they shoot.")
    distance: Count = about(14, "Hexes from the besiegers to the structure.")
    rocks: Few = about(0, "Besiegers who each drop a rock a round.")
    size: Size = about("large", "The size of the rocks.")
    drop: Feet = about(40, "How far the rocks fall, in feet.")
    spare_hands: Count = about(3, "Besiegers who stand by to replace the fallen.")
    thac0: Modifier = about(20, "The besiegers' THAC0.")
    ac: Modifier = about(5, "The besiegers' armour class, cover included.")
    hit_points: HitPoints = about("6", "Each besieger's hit points.")
    structure: StructureName = about("gate", "What is attacked: a structure, or an engine.")
    points: Points | None = about(None, "Structural points, in place of the structure's own.")
    protection: Protection = about("unprotected", "What guards the wood.")
    defenders: Few = about(4, "Defenders with bows.")
    defender_thac0: Modifier = about(20, "The defenders' THAC0.")
    bow: Damage = about(Die("1d6"), "The damage of an arrow.")
    fight_fires: bool = about(True, "Whether the defenders ever leave their bows for the fire.")
    fight_from: Several = about(3, "The least fire, in dice, that they leave their bows for.")
    rounds: Rounds | None = about(None, ROUNDS)

    exact_patience = 1.2
    headline = "breached"
    caveats: ClassVar = CAVEATS
    bookkeeping = ("clinging", "rounds_fighting", "by_missiles", "by_rocks")
    sections = (
        SiegeNumbers,
        ArtilleryNumbers,
        FireNumbers,
        RockNumbers,
        StructureNumbers,
        AttackNumbers,
    )
    measures: ClassVar = {
        "breached": "The structure fell: the besiegers won.",
        "repulsed": "The besiegers could do no more: the defenders won.",
        "draw": "Neither side won.",
        "cut_off": CUT_OFF,
        "rounds_fought": "Rounds that it took. Given breached, the rounds to a breach.",
        "points_left": "Structural points left.",
        "besiegers_lost": "Besiegers shot down.",
        "ignited": "The structure caught fire at least once.",
        "missile_damage": "Structural points lost to the engines' hits.",
        "fire_damage": "Structural points lost to the spreading fire.",
        "rock_damage": "Structural points lost to rocks.",
        "rounds_fighting_fire": "Rounds that the defenders gave to the fire.",
    }

    @model_validator(mode="after")
    def _missile_suits_the_engine(self) -> Self:
        if self.engines and self.missile != PLAIN:
            incendiaries = self.book.unrecorded(SiegeNumbers).incendiaries
            bolts = self.book.unrecorded(ArtilleryNumbers).engines[self.engine].shoots_bolts
            suited = [name for name, kind in incendiaries.items() if kind.is_bolt == bolts]
            if self.missile not in suited:
                raise Impossible(
                    f"missile: a {self.engine} cannot shoot {self.missile}. "
                    f"Give it one of: {', '.join([PLAIN, *suited])}."
                )
        return self

    @property
    def _engine(self) -> Engine:
        return engine_of(self.book, self.engine)

    @property
    def _incendiary(self) -> Incendiary | None:
        if not self.engines or self.missile == PLAIN:
            return None
        return self.book[SiegeNumbers].incendiaries[self.missile]

    @cached_property
    def _hit(self) -> Die:
        """The structural damage of one missile."""
        fire = self._incendiary
        if fire is None:
            return self._engine.structure_damage
        return self._engine.structure_damage + fire.damage if fire.is_bolt else fire.damage

    @cached_property
    def _ranges(self) -> Ranges:
        """The engines' range bands, with this missile."""
        ranges = self._engine.ranges
        if not self._incendiary:
            return ranges
        kept = 1 - self.book[SiegeNumbers].burning_range_lost
        bands = {b: math.floor(getattr(ranges, b) * kept) for b in ("short", "medium", "long")}
        return Ranges.model_construct(None, nearest=ranges.nearest, **bands)

    @cached_property
    def _engines_need(self) -> int | None:
        """What an engine must roll, or None if the engines can do nothing."""
        if not self.engines:
            return None
        modifier = range_modifier(self.book, self._ranges, self.distance)
        return self._to_harm(self.thac0 - self.book[SiegeNumbers].ac, modifier, self._hit)

    @cached_property
    def _bows_need(self) -> int | None:
        if not (self.defenders and (self.engines or self.rocks)):
            return None
        modifier = range_modifier(self.book, self.book[SiegeNumbers].bow_ranges, self.distance)
        return self._to_harm(self.defender_thac0 - self.ac, modifier, self.bow)

    @cached_property
    def _rocks_need(self) -> int | None:
        if not self.rocks:
            return None
        rock = rock_damage(self.book, self.size, self.drop)
        return self._to_harm(rock_needs(self.book, self.thac0, self.drop), 0, rock)

    def _to_harm(self, needs: int, modifier: int | None, missile: Die) -> int | None:
        if modifier is None or not can_hit(self.book, needs - modifier):
            return None
        shots = shot.odds(self.book.fresh(), needs - modifier, missile)
        return needs - modifier if any(each.damage for each, _ in shots) else None

    @cached_property
    def _engine_crews(self) -> int:
        return self.engines and self.engines * self._engine.crew

    @property
    def _besiegers(self) -> int:
        return self._engine_crews + self.rocks + self.spare_hands

    def remarks(self) -> list[str]:
        remarks = []
        if self.engines and not self._hit.high:
            remarks.append(f"A {self.engine} with {self.missile} shot cannot harm a structure.")
        elif self.engines:
            burning = f" with {self.missile} (see siege.burning_range_lost)"
            whose = f"a {self.engine}" + burning * bool(self._incendiary)
            remarks += out_of_range(self._ranges, self.distance, whose)
        if self._incendiary:
            remarks += fireproof(self.book, self.structure)
        if self.rocks:
            remarks += harmless_drop(self.book, self.size, self.drop)
        if self.defenders:
            bows = self.book.unrecorded(SiegeNumbers).bow_ranges
            remarks += out_of_range(bows, self.distance, "the defenders' bows")
        return (
            remarks if self.engines or self.rocks else ["With no engines or rocks, it is a draw."]
        )

    def start(self, roll: Roll) -> Assault:
        fire = self._incendiary
        return Assault(
            points=points_of(self.book, self.structure, self.points),
            crew=self._besiegers,
            target_hit_points=roll.stat(self.hit_points, "besieger's hit points"),
            clinging=(fixed(0),) * (fire.rounds - 1 if fire else 0),
        )

    def phases(self) -> list[Phase]:
        fire: list[Phase] = [self._spread] if self._incendiary else []
        attacks: list[Phase] = [] if self._engines_need is None else [self._bombard]
        attacks += [] if self._rocks_need is None else [self._drop_rocks]
        if self._bows_need is None:
            return fire + attacks or [lambda assault, _: assault]
        arrows: list[Phase] = [partial(self._shoot, n + 1) for n in range(self.defenders)]
        first = self.book[SiegeNumbers].defenders_shoot_first
        return fire + (arrows + attacks if first else attacks + arrows)

    def _spread(self, assault: Assault, roll: Roll) -> Assault:
        may_fight = self.fight_fires and self.defenders > 0
        fighting = both(may_fight, assault.fire_dice >= self.fight_from)
        points, dice = burn(roll, assault.fire_dice, fighting)
        return assault._replace(
            points=np.maximum(assault.points - points, 0),
            fire_dice=dice,
            fighting_fire=fighting,
            rounds_fighting=assault.rounds_fighting + fighting,
        )

    def _shoot(self, number: int, assault: Assault, roll: Roll) -> Assault:
        shooting = both(~assault.fighting_fire, (assault.points > 0) & (assault.crew > 0))
        archer = roll.scope(f"defender {number}")
        arrow = shot.rolled(archer, self._bows_need, self.bow, where=shooting, parts=("damage",))
        left = assault.target_hit_points - arrow.damage
        fell = left <= 0
        left = left * ~fell + roll(self.hit_points, "next besieger's hit points", fell)
        return assault._replace(crew=assault.crew - fell, target_hit_points=left)

    def _bombard(self, assault: Assault, roll: Roll) -> Assault:
        shots, engines = 0, roll.scope("engine")
        if roll.round % firing_cycle(self.book, self._engine) == 0:
            manned = (assault.crew // self._engine.crew).clip(0, self.engines)
            shots = manned * (assault.points > 0)
        if self._incendiary:
            hits = attack_roll.summed(engines, shots, self._engines_need, 0, parts=("hit",)).hit
            return self._set_alight(assault, roll, hits)
        stones = shot.summed(engines, shots, self._engines_need, self._hit, parts=("damage",))
        return _battered(assault, stones.damage)

    def _set_alight(self, assault: Assault, roll: Roll, hits: Counts) -> Assault:
        attacks = sum(assault.clinging, hits)
        assault = assault._replace(clinging=(hits, *assault.clinging)[:-1])
        if not attacks.any():
            return assault
        attack = self._hit, self.structure, self.protection
        ignited, lit, unlit = _burning_hit.summed(roll, attacks * (assault.points > 0), *attack)
        return _battered(assault, lit + unlit)._replace(
            fire_dice=assault.fire_dice + np.minimum(lit, assault.points),
            ignited=assault.ignited | (ignited > 0),
        )

    def _drop_rocks(self, assault: Assault, roll: Roll) -> Assault:
        dropped = (assault.crew - self._engine_crews).clip(0, self.rocks)
        rock = rock_damage(self.book, self.size, self.drop)
        rocks = shot.summed(roll.scope("rock"), dropped, self._rocks_need, rock, parts=("damage",))
        dealt = np.minimum(rocks.damage, assault.points)
        return assault._replace(points=assault.points - dealt, by_rocks=assault.by_rocks + dealt)

    def _repulsed(self, assault: Assault) -> Flags:
        if self._bows_need is None:
            return fixed(False)
        too_few = assault.crew < (self._engine.crew if self.engines else 1)
        return both(too_few, sum(assault.clinging, assault.fire_dice) == 0)

    def over(self, assault: Assault) -> Flags:
        if (self._engines_need, self._bows_need, self._rocks_need) == (None, None, None):
            return fixed(True)
        return (assault.points == 0) | self._repulsed(assault)

    def last_round(self) -> int:
        return self.rounds or MAX_ROUNDS

    def outcomes(self, assault: Assault, rounds: Counts) -> Outcomes:
        breached = assault.points == 0
        repulsed = ~breached & self._repulsed(assault)
        lost = points_of(self.book, self.structure, self.points) - assault.points
        return {
            "breached": breached,
            "repulsed": repulsed,
            "draw": ~(breached | repulsed),
            "cut_off": checked_cut_off(~self.over(assault), self.rounds),
            "rounds_fought": rounds,
            "points_left": assault.points,
            "besiegers_lost": self._besiegers - assault.crew,
            "ignited": assault.ignited,
            "missile_damage": assault.by_missiles,
            "fire_damage": lost - assault.by_missiles - assault.by_rocks,
            "rock_damage": assault.by_rocks,
            "rounds_fighting_fire": assault.rounds_fighting,
        }


def _battered(assault: Assault, damage: Counts) -> Assault:
    dealt = np.minimum(damage, assault.points)
    return assault._replace(points=assault.points - dealt, by_missiles=assault.by_missiles + dealt)
