"""Two ships close, trade shots and grapple, and their crews fight it out."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import model_validator

from oddsmith import (
    Act,
    Counts,
    Flags,
    InActs,
    Outcomes,
    Phase,
    Roll,
    both,
    choose,
    fixed,
    for_each,
)
from oddsmith.encounters.ending import CAVEATS, checked_cut_off
from oddsmith.encounters.melee import SECTIONS, Melee, measures
from oddsmith.encounters.ship import BoardingNumbers, Gun, Ship, Warship
from oddsmith.encounters.side import Fight
from oddsmith.rules.artillery import ArtilleryNumbers
from oddsmith.rules.fields import Several, about
from oddsmith.rules.grapple import GrappleNumbers, throw_cycle
from oddsmith.rules.movement import MovementNumbers, deck_segments, hexes_gone

_MOST_ROUNDS_AT_SEA = 5_000

_SHIP_MEASURES = {
    "sunk": "The ship of {side} lost its whole hull.",
    "hull": "Hull points that {side} has left.",
    "rigging": "Rigging points that {side} has left.",
    "engine_damage": "Hit points that {side} lost to engines and their splinters.",
}


class Boarding(InActs):
    """Two ships close, trade shots and grapple, and their crews fight on unsteady decks.

    A side wins when the other has nobody left. The engines of a battery must fit the ship's
    tonnage. These choices are assumed:

    - The ships sail straight at each other by the segment table, and heave to alongside. One that
      has lost its rigging lies still. One that has lost its hull sinks, and all its crew are out.
    - Initiative is rolled once, and serves at sea and on deck. The side that has it shoots as its
      segments end, in mid-round, and the other at the end of the round.
    - Engines start unloaded, and hold their shot until the foe is in range. Those aimed at the
      rigging turn to the hull once it is gone. One that cannot harm a structure shoots at the crew.
    - A shot at the crew attacks one of them at random, and does not stun. A bolt that misses them
      splinters on the deck, and the splinters attack one at random.
    - Gunners and grapplers are not in the roster, and are never hurt.
    - From the first round that they start alongside, both ships swing their grapples as often as
      they can. A catch by either binds them and silences the engines. The ropes are snagged off
      and the crews cross, which takes whole rounds of action points.
    - The melee is that of a skirmish, with each crew's own footing, as in `red.surface=risky`. A
      grenade whose owner was shot is thrown by a shipmate, from the same place and as well.

    It is a draw if the ships can neither grapple nor harm each other, if `rounds` is given and they
    are not bound within it, or if the melee is drawn.
    """

    red: Ship = about({"crew": "corsairs"}, "One ship.")
    blue: Ship = about({"crew": "marines", "speed": "1"}, "The other.")
    distance: Several = about(24, "Ship hexes between them at the start.")
    first: Literal["roll", "red", "blue"] = about("roll", "Who has the initiative.")
    rounds: Several | None = about(
        None,
        "Rounds at sea, and again on deck, before it is cut off. If left out, no limit.",
    )

    exact_patience = 1.2
    headline = "red_wins"
    caveats: ClassVar = CAVEATS
    sections = (
        BoardingNumbers,
        MovementNumbers,
        ArtilleryNumbers,
        GrappleNumbers,
        *SECTIONS,
    )
    measures: ClassVar = (
        measures()
        | {
            "rounds_fought": "Rounds in all, at sea and on deck.",
            "boarded": "The grapples held.",
            "rounds_on_deck": "Rounds of melee.",
        }
        | {
            f"{side}_{name}": meaning.format(side=side)
            for name, meaning in _SHIP_MEASURES.items()
            for side in ("red", "blue")
        }
    )

    @model_validator(mode="after")
    def _ships_can_sail(self) -> Self:
        assert self._ships
        return self

    @cached_property
    def _ships(self) -> tuple[Warship, Warship]:
        return Warship(self.book, "red", self.red), Warship(self.book, "blue", self.blue)

    @cached_property
    def _melee(self) -> Melee:
        red, blue = self._ships
        return Melee(red.crew, blue.crew, rounds=self.rounds, first=self.first)

    @property
    def _guns(self) -> list[Gun]:
        return [gun for ship in self._ships for gun in ship.guns]

    def remarks(self) -> list[str]:
        remarks, nearest = [], self.book[BoardingNumbers].alongside
        if self.distance > nearest and not (self.red.speed.high or self.blue.speed.high):
            remarks.append("Neither ship sails, so they never come alongside to board.")
            if not any(gun.thac0(self.distance)[0] for gun in self._guns):
                remarks.append("No engine is in range, so it is a draw.")
        elif all(ship.grapples_need is None for ship in self._ships):
            remarks.append("Nobody boards: the grapples are too few, fall short or cannot hit.")
        for ship in self._ships:
            remarks += ship.ship.crew.remarks(f"{ship.name}.crew", self.book)
        return remarks

    def start(self, roll: Roll) -> Fight:
        red, blue = self._ships
        gap = max(self.distance, self.book[BoardingNumbers].alongside)
        # The round in which each engine can next shoot, and the grapples be thrown.
        clocks = {gun.name: fixed(gun.cycle) for gun in self._guns} | {"grapples": fixed(1)}
        sea = {"gap": fixed(gap), "clocks": clocks}
        flags = dict.fromkeys(("was_alongside", "boarded", "hopeless"), fixed(False))
        return self._melee.muster(roll) | red.launch(roll) | blue.launch(roll) | sea | flags

    def acts(self) -> Iterator[Act]:
        for ships in (self._ships, self._ships[::-1]):
            phases = [*self._half(*ships, True), *self._half(*ships[::-1], False), self._grapple]
            last, follows = self.rounds or _MOST_ROUNDS_AT_SEA, partial(_follows, ships[0])
            yield Act((), phases, self._is_over_at_sea, last, follows, self._heave_to)
        for on_deck in self._melee.acts():
            yield on_deck.unless(lambda action: ~action["boarded"])

    def _half(self, ship: Warship, foe: Warship, initiative: bool) -> list[Phase]:
        shots = [partial(self._shoot, gun, foe) for gun in ship.guns]
        return [partial(self._sail, initiative), *shots]

    def _is_alongside(self, action: Fight) -> Flags:
        return action["gap"] == self.book[BoardingNumbers].alongside

    def _sail(self, initiative: bool, action: Fight, roll: Roll) -> Fight:
        if initiative:
            action["was_alongside"] = self._is_alongside(action)
        segments = deck_segments(self.book, initiative=initiative)
        closed = sum(
            hexes_gone(self.book, ship.speed(action), segments[-1])
            - hexes_gone(self.book, ship.speed(action), segments[0] - 1)
            for ship in self._ships
        )
        action["gap"] = (action["gap"] - closed).clip(self.book[BoardingNumbers].alongside, None)
        return action

    def _shoot(self, gun: Gun, foe: Warship, action: Fight, roll: Roll) -> Fight:
        clocks, (reaches, thac0) = action["clocks"], for_each(gun.thac0, action["gap"])
        if np.any(ready := both(clocks[gun.name] <= roll.round, reaches)):
            clocks[gun.name] = choose(ready, roll.round + gun.cycle, clocks[gun.name])
            shoots = both(ready, self._melee.both_stand(action))
            gun.shoot(foe, action, roll.scope(gun.name), thac0, shoots)
        return action

    def _grapple(self, action: Fight, roll: Roll) -> Fight:
        clocks, afloat = action["clocks"], self._melee.both_stand(action)
        if np.any(ready := both(action["was_alongside"], clocks["grapples"] <= roll.round)):
            next_throw = roll.round + throw_cycle(self.book)
            clocks["grapples"] = choose(ready, next_throw, clocks["grapples"])
            red, blue = (ship.grapple(roll, both(ready, afloat)) for ship in self._ships)
            action["boarded"] = red | blue
        action["hopeless"] = self._is_hopeless(action)
        return action

    def _is_hopeless(self, action: Fight) -> Flags:
        """Whether the ships will come no nearer, and can do nothing from where they lie."""
        adrift = sum(ship.speed(action) for ship in self._ships) == 0
        alongside = self._is_alongside(action)
        can_grapple = both(alongside, any(s.grapples_need is not None for s in self._ships))
        hopeless = both(adrift | alongside, ~can_grapple)
        for ship, foe in (self._ships, self._ships[::-1]):
            for gun in ship.guns if np.any(hopeless) else ():
                hopeless = both(hopeless, ~gun.can_harm(foe, action))
        return hopeless

    def _is_over_at_sea(self, action: Fight) -> Flags:
        return ~both(both(~action["boarded"], ~action["hopeless"]), self._melee.both_stand(action))

    def _heave_to(self, action: Fight, rounds: Counts) -> Fight:
        done_with = ("gap", "clocks", "was_alongside", "red_speed", "blue_speed")
        return {key: action[key] for key in action if key not in done_with} | {"at_sea": rounds}

    @cached_property
    def _rounds_to_cross(self) -> int:
        cost = self.book[GrappleNumbers].snag_ap + self.book[BoardingNumbers].crossing_ap
        return -(-cost // self.book[MovementNumbers].humanoid_ap)

    def game_round(self, action: Fight, round: int, phase: int) -> Counts:
        return super().game_round(action, round, phase) + action["boarded"] * self._rounds_to_cross

    def shown(self, action: Fight) -> dict[str, Any]:
        parts = ("gap", "red_hull", "blue_hull", "red_rigging", "blue_rigging", "boarded")
        return {key: action[key] for key in parts if key in action} | self._melee.shown(action)

    def outcomes(self, action: Fight, rounds: Counts) -> Outcomes:
        boarded, at_sea = action["boarded"], action["at_sea"]
        found = self._melee.outcomes(action, rounds - at_sea, boarded)
        late = checked_cut_off(~self._is_over_at_sea(action), self.rounds, _MOST_ROUNDS_AT_SEA)
        found |= {
            "cut_off": found["cut_off"] | late,
            "rounds_on_deck": found["rounds_fought"],
            "rounds_fought": at_sea + boarded * self._rounds_to_cross + found["rounds_fought"],
            "red_sunk": action["red_hull"] == 0,
            "blue_sunk": action["blue_hull"] == 0,
        }
        return {name: found[name] for name in self.measures} | self._melee.by_name(
            action, self.asked
        )


def _follows(ship: Warship, action: Fight) -> Flags:
    return action["blue_leads"] == (ship.name == "red")
