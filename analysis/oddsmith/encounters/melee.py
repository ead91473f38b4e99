"""Two sides fighting hand to hand: who takes a turn when, and what comes of it all."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Any, ClassVar

from oddsmith import (
    Act,
    Counts,
    Die,
    Flags,
    InActs,
    Outcomes,
    Phase,
    Roll,
    both,
    choose,
    count,
    fixed,
    taking_turns,
)
from oddsmith.encounters.abilities import AbilityNumbers
from oddsmith.encounters.ending import CAVEATS, CUT_OFF, Stalemate, checked_cut_off
from oddsmith.encounters.morale import MoraleNumbers
from oddsmith.encounters.side import TOLLS, Fight, Side, SkirmishNumbers
from oddsmith.encounters.spells import SpellNumbers
from oddsmith.encounters.tactics import turns_of
from oddsmith.encounters.throws import throws_of
from oddsmith.encounters.turn import DuelNumbers, time_passes

SECTIONS = (SkirmishNumbers, DuelNumbers, MoraleNumbers, SpellNumbers, AbilityNumbers)
# Whatever the die, if ties are rolled again then each side leads half the time.
_WINS_INITIATIVE = Die([False, True]).named("1d6>1d6, no ties")

_SIDE_MEASURES = {
    "hit_points": "Hit points that {side} has left.",
    "losses": "Creatures of {side} that are out.",
    "fled": "Creatures of {side} that left the fight, and are not losses.",
    "fell": "Someone of {side} fell.",
    "poisoned": "Someone of {side} failed a save against poison.",
    "fall_damage": "Hit points that {side} lost to falls.",
    "poison_damage": "Hit points that {side} lost to the foe's poison.",
    "own_poison": "Hit points that {side} lost to nicks from its own blades.",
    "grenade_damage": "Hit points that {side} lost to the foe's grenades.",
    "friendly_fire": "Hit points that {side} lost to its own grenades.",
}


def measures(red: str = "red", blue: str = "blue") -> dict[str, str]:
    """What each outcome of a melee means, for sides of these names."""
    return {
        f"{red}_wins": f"Only {red} has anyone left.",
        f"{blue}_wins": f"Only {blue} has anyone left.",
        "draw": "Neither won: time ran out, nobody could win, or the last fell together.",
        "cut_off": CUT_OFF,
        "rounds_fought": "The round in which the fight ended.",
    } | {
        f"{side}_{name}": meaning.format(side=side)
        for name, meaning in _SIDE_MEASURES.items()
        for side in (red, blue)
    }


class Melee:
    """`first` names the side that leads, or is "roll". With no `rounds`, it goes to its end."""

    def __init__(self, red: Side, blue: Side, *, rounds: int | None, first: str = "roll") -> None:
        self.sides, self.rounds, self.first, self.book = (red, blue), rounds, first, red.book
        self.facing = ((red, blue), (blue, red))
        red.foes, blue.foes = [*red.foes, blue], [*blue.foes, red]

    @cached_property
    def _throws(self) -> dict[str, list[Phase]]:
        return {side.name: throws_of(side, foes) for side, foes in self.facing}

    @cached_property
    def _stalemate(self) -> Stalemate:
        return Stalemate(*self.sides)

    def muster(self, roll: Roll) -> Fight:
        """The state before the first blow."""
        red, blue = self.sides
        return red.muster(roll) | blue.muster(roll) | self.initiative(roll)

    def initiative(self, roll: Roll) -> Fight:
        blue = self.sides[1].name
        blue_leads = fixed(self.first == blue)
        if self.first == "roll":
            blue_leads = roll(_WINS_INITIATIVE, f"{blue} wins the initiative")
        return {"blue_leads": blue_leads, "stalled": fixed(False)}

    def check_length(self) -> None:
        """Refuse at once a fight that would take long to find too long."""
        if not (self.rounds or any(self._throws.values())):
            self._stalemate.check_length()

    def acts(self) -> Iterator[Act]:
        """Grenades fly, and then the sides take turns."""
        yield Act([throw for side in self.sides for throw in self._throws[side.name]])
        blue_turns, upkeep = turns_of(*self.sides[::-1]), list[Phase]()
        if self._stalemate.settled or self._stalemate.is_foreseen:
            upkeep.append(self._end_round)
        elif self._stalemate.is_possible:
            blue_turns.append(self._end_round)  # only a look now and then, at no set moment
        yield from taking_turns(
            turns_of(*self.sides),
            blue_turns,
            upkeep,
            swapped="blue_leads",
            over=self.over,
            last_round=self.rounds,
        )

    def _end_round(self, fight: Fight, roll: Roll) -> Fight:
        if roll.has_reached(self._stalemate.settled + 1):
            fight["stalled"] = self._stalemate.holds(fight, roll)
            return fight
        for side in self.sides:
            if not roll.has_reached(side.unsettled_rounds + 1):
                wears_off = side.has_poison and roll.has_reached(self.book.poison.coat_rounds)
                if wears_off or side.rounds_to_wake:
                    side.crowd.change_all(fight, time_passes, wears_off)
        return fight

    def both_stand(self, fight: Fight) -> Flags:
        return self.sides[0].stands(fight) & self.sides[1].stands(fight)

    def over(self, fight: Fight) -> Flags:
        return ~both(self.both_stand(fight), ~fight["stalled"])

    def by_name(self, fight: Fight, asked: Collection[str]) -> dict[str, Any]:
        return self.sides[0].by_name(fight, asked) | self.sides[1].by_name(fight, asked)

    def shown(self, fight: Fight) -> dict[str, Any]:
        return self.sides[0].shown(fight) | self.sides[1].shown(fight)

    def outcomes(self, fight: Fight, rounds: Counts, fought: Flags = True) -> dict[str, Any]:
        red, blue = self.sides
        red_stands, blue_stands = red.stands(fight), blue.stands(fight)
        undecided = both(red_stands & blue_stands, fought)
        found = {
            f"{red.name}_wins": red_stands & ~blue_stands,
            f"{blue.name}_wins": blue_stands & ~red_stands,
            "draw": red_stands == blue_stands,
            "cut_off": checked_cut_off(both(undecided, ~fight["stalled"]), self.rounds),
            "rounds_fought": choose(undecided, self.rounds or rounds, rounds.clip(1)) * fought,
        }
        for side in self.sides:
            can_happen = {
                "fell": side.footing is not None,
                "poisoned": any(each.has_poison for each in self.sides),
            }
            for flag, can in can_happen.items():
                is_seen = can or side.is_changed
                happened = is_seen and count(side.crowd.values(fight, flag)) > 0
                found[f"{side.name}_{flag}"] = happened if is_seen else fixed(False)
            hit_points = side.hit_points(fight)
            found[f"{side.name}_hit_points"] = hit_points.sum(axis=0)
            found[f"{side.name}_losses"] = count(side.out(fight, hit_points))
            may_flee = side.has_morale or side.falls_hurt or side.is_changed
            found[f"{side.name}_fled"] = (
                count((hit_points > 0) & ~side.standing(fight)) if may_flee else fixed(0)
            )
            found |= {f"{side.name}_{toll}": fixed(0) for toll in TOLLS}
        return found | fight


class OneMelee(InActs):
    """A rule that is one melee from start to finish."""

    exact_patience = 1.2
    caveats: ClassVar[Mapping[str, str]] = CAVEATS

    @property
    def melee(self) -> Melee:
        raise NotImplementedError

    def start(self, roll: Roll) -> Fight:
        self.melee.check_length()
        return self.melee.muster(roll)

    def acts(self) -> list[Act]:
        return list(self.melee.acts())

    def shown(self, fight: Fight) -> dict[str, Any]:
        return self.melee.shown(fight)

    def outcomes(self, fight: Fight, rounds: Counts) -> Outcomes:
        found = self.melee.outcomes(fight, rounds)
        return {name: found[name] for name in self.measures if name in found} | self.melee.by_name(
            fight, self.asked
        )
