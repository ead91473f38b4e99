"""Flasks and vials thrown at a hex: where they land, whether they burst, and whom they wet."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from oddsmith import Die, HexMap, Impossible, book, d20, entry, for_each, mechanic, reading, roll
from oddsmith.rules.attack import (
    AttackNumbers,
    Ranges,
    attack_roll,
    dexterity_modifier,
    throw_modifier,
)
from oddsmith.rules.fields import Count, Damage, Harm, Modifier, Rating, Score, Several, about
from oddsmith.rules.formation import FormationField, Occupant
from oddsmith.rules.hexes import (
    CENTRE,
    HEADINGS,
    Hex,
    hexes_away,
    nearest_heading,
    progress,
    ring,
    stepped,
)
from oddsmith.toolkit import Book, Counts, Declared, Named, Outcomes, Roll, Rule, Section, Source

Vessel = Literal["pottery", "vial", "glass"]
Scatter = Annotated[int, Field(ge=1, le=5)]


class Kind(Declared):
    full: Damage = about(..., "Damage in the hex where it lands.")
    splash: Damage = about(..., "Damage in the hexes that it splashes.")
    vessel: Vessel = about(..., "What must break.")
    can_be_flung: bool = about(
        False, "Whether it may be flung from the open vessel, and needs that for full damage."
    )
    unholy_only: bool = about(False, "Whether it harms only the unholy.")


class GrenadeNumbers(Section, name="grenade"):
    """Grenades, their vessels, and how a throw goes astray."""

    kinds: dict[str, Kind] = entry(
        {
            "lamp_oil": {"full": "2d4", "splash": "1d4", "vessel": "pottery"},
            "holy_water": {
                "full": "1d6+2",
                "splash": 2,
                "vessel": "vial",
                "can_be_flung": True,
                "unholy_only": True,
            },
            "acid": {"full": "2d4", "splash": "1d3", "vessel": "vial", "can_be_flung": True},
            "glass": {"full": "1d3", "splash": 1, "vessel": "glass"},
        },
        "The kinds of grenade. A house rule may add one.",
        Source.TEXT,
    )
    ac: Modifier = entry(10, "The armour class of a hex.", Source.TEXT)
    ranges: Ranges = entry({"short": 2, "medium": 4, "long": 6}, "A throw's range bands, in hexes.")
    flung_within: Several = entry(1, "Hexes that flung liquid carries.", Source.TEXT)
    fumbles_on: Count = entry(1, "A natural roll up to this lands on the thrower.", Source.TEXT)
    near_miss: Scatter = entry(1, "Hexes from the target that a near miss lands.", Source.TEXT)
    bad_miss: Scatter = entry(2, "Hexes from the target that a bad miss lands.", Source.TEXT)
    saves: dict[Literal["crushing_blow", "fall"], dict[Vessel, Count]] = entry(
        {
            "crushing_blow": {"pottery": 18, "vial": 19, "glass": 20},
            "fall": {"pottery": 11, "vial": 13, "glass": 14},
        },
        "A vessel stays whole on a d20 at or above this.",
        Source.COMPANION,
    )
    vessel_save: Literal["crushing_blow", "fall"] = reading(
        "crushing_blow", "Which save a thrown vessel makes against a hard surface."
    )
    splash_direction: Literal["line_of_throw", "away_from_thrower"] = reading(
        "line_of_throw",
        "Whether a miss splashes the way that it was aimed, or the way that it really flew.",
    )
    behind_thrower: Literal["where_rolled", "own_hex"] = reading(
        "where_rolled", "Whether a miss that would land behind the thrower falls on the thrower."
    )


GrenadeName = Annotated[str, Named(lambda book: book.unrecorded(GrenadeNumbers).kinds)]


class Toss(Declared):
    """What is thrown, how, and how far. The target is (0, 0) and the thrower (-distance, 0)."""

    kind: GrenadeName = about("lamp_oil", "The grenade.")
    distance: Several = about(2, "Hexes from the thrower to the target.")
    delivery: Literal["thrown", "flung"] = about(
        "thrown", "Thrown in its vessel, or flung from the open vessel."
    )
    surface: Literal["hard", "soft"] = about("hard", "What it lands on.")
    pattern: Literal["behind", "radial"] = about(
        "behind", "Splash in the three hexes behind, or all round as some magic does."
    )

    @property
    def thrower(self) -> Hex:
        return -self.distance, 0


def check_toss(book: Book, toss: Toss) -> None:
    """Refuse a throw that cannot be made."""
    numbers = book.unrecorded(GrenadeNumbers)
    if toss.delivery == "flung":
        if not numbers.kinds[toss.kind].can_be_flung:
            liquids = ", ".join(name for name, kind in numbers.kinds.items() if kind.can_be_flung)
            raise Impossible(
                f"delivery: {toss.kind} cannot be flung, as it works by its vessel breaking. "
                f"Throw it, or fling one of: {liquids or 'none'}."
            )
        if toss.distance > numbers.flung_within:
            raise Impossible(
                f"distance: flung liquid does not carry {toss.distance} hexes. "
                f"Give distance={numbers.flung_within}, or throw it."
            )
    throw_modifier(book.fresh(), numbers.ranges, toss.distance)


class Landing(NamedTuple):
    q: int
    r: int
    fumble: bool = False
    near_miss: bool = False
    bad_miss: bool = False

    def __str__(self) -> str:
        return f"lands at ({self.q}, {self.r})" if any(self) else "on target"


class Burst(NamedTuple):
    """One roll of each kind of damage serves every creature."""

    burst: bool
    full: Harm
    splash: Harm


def throw_needs(book: Book, toss: Toss, thac0: Counts, dexterity: Counts) -> Any:
    """The attack roll that puts a grenade in the target hex."""
    numbers = book[GrenadeNumbers]
    modifier = throw_modifier(book, numbers.ranges, toss.distance)
    return thac0 - numbers.ac - modifier - dexterity_modifier(book, dexterity)


@mechanic
def grenade_throw(needs: int, dexterity: int, distance: int) -> Landing:
    """Where a grenade comes down. The target is (0, 0) and the thrower (-distance, 0)."""
    numbers, thrower = book.grenade, (-distance, 0)
    hit, _, fumbled = attack_roll(needs, numbers.fumbles_on)
    if fumbled:
        return Landing(*thrower, fumble=True)
    if hit:
        return Landing(0, 0)
    near = bool(roll(d20 <= dexterity, "dexterity check"))
    hexes = ring(numbers.near_miss if near else numbers.bad_miss)
    place = hexes[roll(f"d{len(hexes)}", "scatter") - 1]
    if progress(thrower, place, 0) < 0 and numbers.behind_thrower == "own_hex":
        place = thrower
    return Landing(*place, near_miss=near, bad_miss=not near)


@mechanic
def grenade_burst(kind: str, delivery: str, surface: str) -> Burst:
    """Whether a grenade, "thrown" or "flung", bursts on a "hard" or "soft" surface."""
    numbers = book.grenade
    grenade = numbers.kinds[kind]
    if delivery == "thrown" and surface == "soft":
        return Burst(False, 0, 0)
    if delivery == "thrown":
        save = numbers.saves[numbers.vessel_save][grenade.vessel]
        if not roll(d20 < save, "vessel breaks"):
            return Burst(False, 0, 0)
    splash = roll(grenade.splash, "splash damage")
    if delivery == "thrown" and grenade.can_be_flung:
        return Burst(True, splash, splash)
    return Burst(True, roll(grenade.full, "full damage"), splash)


def damage_in(
    book: Book, toss: Toss, landing: Landing, burst: Burst, groups: Sequence[Sequence[Hex]]
) -> Iterator[Counts]:
    """For each group, the summed damage to vulnerable creatures, one in each of its hexes."""

    def caught(q: int, r: int) -> tuple[int, ...]:
        wet = splashed(book, toss, (q, r))
        soaked = [hexes.count((q, r)) for hexes in groups]
        return *soaked, *(sum(map(hexes.count, wet)) for hexes in groups)

    found = for_each(caught, landing.q, landing.r)
    for soaked, wetted in zip(found, found[len(groups) :], strict=False):
        yield soaked * burst.full + wetted * burst.splash


def splashed(book: Book, toss: Toss, landing: Hex) -> list[Hex]:
    """The hexes splashed by a burst in the landing hex."""
    if toss.pattern == "radial":
        return [stepped(landing, heading) for heading in range(len(HEADINGS))]
    heading = 0
    if book[GrenadeNumbers].splash_direction == "away_from_thrower":
        heading = nearest_heading(toss.thrower, landing)
    return [stepped(landing, heading + turn) for turn in (-1, 0, 1)]


def is_vulnerable(book: Book, toss: Toss, unholy: bool) -> bool:
    return unholy or not book[GrenadeNumbers].kinds[toss.kind].unholy_only


@mechanic
def _throw(thac0: Die, dexterity: Die, distance: int) -> Landing:
    score = roll(dexterity, "dexterity")
    hindrance = throw_needs(book, Toss.model_construct(distance=distance), 0, score)
    return grenade_throw(roll(thac0, "THAC0") + hindrance, score, distance)


class Grenade(Toss, Rule):
    """A flask or vial thrown at a hex, and whom it splashes.

    The throw is an attack on the hex, not on whoever stands in it, with the range and dexterity
    modifiers. A natural 1 drops it in the thrower's hex, and splashes the three in front. Any
    other miss takes a dexterity check: passed, it lands one hex from the target (a d6, counted
    clockwise); failed, two (a d12). That may be among friends, on the thrower or behind them.

    It does full damage where it lands and splash damage in the three hexes behind; some magic,
    such as a chromatic orb, splashes all six. One roll of each serves every creature, and all who
    share a hex fare alike. A thrown vessel must fail a save against a hard surface, such as a
    stone floor, wall or ceiling, or it does nothing.

    - Lamp oil is a full flask of clay or glass with a lit wick. If it stays whole it rolls, the
      wick goes out, and half the oil drains away harmlessly.
    - Holy water, four ounces to the vial, harms only the undead and evil beings of other worlds.
      Thrown, it does splash damage even where it lands. Flung from the open vial into the next
      hex, it needs no save and does full damage there.
    - Acid is thrown or flung as holy water is, and harms most creatures.
    - Glass is anything that breaks into shards.

    The target is hex (0, 0) and the thrower, who is not unholy, (-distance, 0).
    """

    thac0: Rating = about("20", "The thrower's THAC0.")
    dexterity: Score = about("12", "The thrower's dexterity.")
    formation: FormationField = about("lone_foe", "Who stands where: a name, or a TOML file.")

    sections = (GrenadeNumbers, AttackNumbers)
    measures: ClassVar = {
        "on_target": "It landed in the target hex.",
        "near_miss": "It missed, and the dexterity check was passed.",
        "bad_miss": "It missed, and the dexterity check was failed.",
        "fumble": "A natural 1 dropped it on the thrower.",
        "burst": "The vessel broke, or the liquid was flung.",
        "target_damage": "Damage to the first creature in the target hex, if there is one.",
        "thrower_damage": "Damage to the thrower.",
        "friend_damage": "Damage to all friends but the thrower.",
        "foe_damage": "Damage to all foes, the target included.",
    }

    @model_validator(mode="after")
    def _can_be_thrown(self) -> Self:
        check_toss(self.book, self)
        return self

    def remarks(self) -> list[str]:
        if self.delivery == "thrown" and self.surface == "soft":
            return ["A thrown vessel does not break on a soft surface."]
        if any(is_vulnerable(self.book, self, c.unholy) for c in self.formation.creatures):
            return []
        return [f"{self.kind} harms only the unholy, and this formation has none."]

    def start(self, roll: Roll) -> tuple[Landing, Burst]:
        landing = _throw.rolled(roll, self.thac0, self.dexterity, self.distance)
        return landing, grenade_burst.rolled(roll, self.kind, self.delivery, self.surface)

    def outcomes(self, blast: tuple[Landing, Burst], rounds: Counts) -> Outcomes:
        (landing, burst), creatures = blast, self.formation.creatures
        harms = any(each.full or each.splash for each, _ in self._bursts())

        def harm(among: Iterable[Occupant]) -> Counts:
            hexes = [c.hex for c in among if is_vulnerable(self.book, self, c.unholy)]
            damages = damage_in(self.book, self, landing, burst, [hexes])
            return next(damages) if hexes and harms else 0

        return {
            "on_target": ~(landing.fumble | landing.near_miss | landing.bad_miss),
            "near_miss": landing.near_miss,
            "bad_miss": landing.bad_miss,
            "fumble": landing.fumble,
            "burst": burst.burst,
            "target_damage": harm([c for c in creatures if c.hex == CENTRE][:1]),
            "thrower_damage": harm([Occupant("friend", self.thrower)]),
            "friend_damage": harm(c for c in creatures if c.side == "friend"),
            "foe_damage": harm(c for c in creatures if c.side == "foe"),
        }

    def _bursts(self) -> list[tuple[Burst, float]]:
        return grenade_burst.odds(self.book, self.kind, self.delivery, self.surface)

    def hex_odds(self) -> tuple[dict[Hex, float], dict[Hex, float]]:
        """For each hex in reach: the exact chance of a landing; and a victim's mean damage."""
        full = sum(burst.full * chance for burst, chance in self._bursts())
        splash = sum(burst.splash * chance for burst, chance in self._bursts())
        chances, damage = defaultdict[Hex, float](float), defaultdict[Hex, float](float)
        for (q, r, *_), chance in _throw.odds(self.book, self.thac0, self.dexterity, self.distance):
            chances[q, r] += chance
            damage[q, r] += chance * full
            for wet in splashed(self.book, self, (q, r)):
                damage[wet] += chance * splash
        return chances, damage

    def own_chart(self) -> HexMap:
        chances, damage = self.hex_odds()
        reach = max(hexes_away(*place) for place in damage)
        near = [c for c in self.formation.creatures if hexes_away(*c.hex) <= reach]
        sides = {side: {c.hex for c in near if c.side == side} for side in ("friend", "foe")}
        spares_some = not is_vulnerable(self.book, self, unholy=False)
        holy = {self.thrower, *(c.hex for c in near)} - {c.hex for c in near if c.unholy}
        immune = dict.fromkeys(holy if spares_some else (), "immune")
        friends = any(c.side == "friend" for c in self.formation.creatures)
        kind = self.kind.replace("_", " ").replace("{", "{{").replace("}", "}}")
        victim = "an unholy creature" if spares_some else "a creature"
        return HexMap(
            title=kind + " lands on target {on_target:%} of the time. Its mean damage is "
            "{foe_damage} to foes"
            + ", {friend_damage} to friends" * friends
            + " and {thrower_damage} to the thrower",
            shades=damage | dict.fromkeys(immune, 0.0),
            shade_means=f"mean damage to {victim} in the hex (hit points)",
            chances=chances,
            words=immune | {CENTRE: "target" + "\nimmune" * (CENTRE in immune)},
            outlines={"thrower": [self.thrower], **sides},
            note="In brackets, the chance of landing in the hex."
            + " Only the unholy are harmed: an empty hex shows what one would take." * spares_some,
        )
