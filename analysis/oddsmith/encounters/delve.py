"""One party through a series of fights."""

import re
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any, ClassVar, Literal, Self

from pydantic import model_validator

from oddsmith import (
    Act,
    BadInput,
    Counts,
    Flags,
    Impossible,
    InActs,
    Outcomes,
    Phase,
    Roll,
    Section,
    book,
    both,
    count,
    entry,
    fixed,
    mechanic,
    roll,
)
from oddsmith.encounters.ending import CAVEATS, CUT_OFF, checked_cut_off
from oddsmith.encounters.melee import SECTIONS, Melee
from oddsmith.encounters.roster import RosterField
from oddsmith.encounters.side import TARGETING, Fight, Position, Side, Targeting
from oddsmith.encounters.turn import mend
from oddsmith.errors import quoted
from oddsmith.rules.fields import Damage, Harm, Rounds, Several, about

MAX_FIGHTS = 20


class DelveNumbers(Section, name="delve"):
    """The rest between two fights."""

    rest_heals: Damage = entry("1d3", "Hit points that each survivor regains between fights.")


@mechanic
def rest_healing() -> Harm:
    """The hit points that one survivor can regain between two fights."""
    return roll(book.delve.rest_heals)


class _Untolled(Side):
    def tolls(self) -> list[str]:
        return []


class Delve(InActs):
    """One party meets its foes in a series of fights, until it is stopped or has beaten them all.

    Each row of `foes` is a fight of its own, in order, unless `meets` puts rows together. Each
    fight is a skirmish with its own initiative. These choices are assumed:

    - Wounds, marks, the place in a cycle of attacks, and the spells and healings that were used are
      carried on. Whoever is out or has fled stays so.
    - Between fights each survivor rests, which brings back a few hit points and ends a stun.
    - The party's poison lasts for one fight. A grenade is thrown in the first where it can harm.
    - Any fight that the party does not win stops it.
    """

    party: RosterField = about("town_watch", "A roster: a name, or a CSV or xlsx file.")
    foes: RosterField = about("brigands", "A roster whose rows are met one after another.")
    meets: str = about("1", "Rows in each fight, as in 2+1+3. The last number goes for the rest.")
    times: Several = about(1, "How often the whole series is met.")
    party_ground: Position = about(Position(), "The party's footing and depth.")
    foes_ground: Position = about(Position(), "The foes' footing and depth.")
    targeting: Targeting | None = about(None, TARGETING)
    foes_targeting: Targeting | None = about(None, "The same for the foes, if it differs.")
    first: Literal["roll", "party", "foes"] = about("roll", "Who has the initiative.")
    rounds: Rounds | None = about(
        None, "Rounds after which a fight is cut off. If left out, none is."
    )

    exact_patience = 1.2
    headline = "completed"
    caveats: ClassVar = CAVEATS
    sections = (DelveNumbers, *SECTIONS)
    measures: ClassVar = {
        "completed": "The party won every fight.",
        "fights_won": "Fights that the party won before it was stopped.",
        "cut_off": CUT_OFF,
        "rounds_fought": "Rounds in all its fights.",
        "party_hit_points": "Hit points that the party has left.",
        "party_losses": "Creatures of the party that are out.",
        "stopped_in_fight_1": "The party did not win its first fight.",
        "stopped_in_fight_2": "It won the first and not the second. Later fights have the like.",
    }

    @model_validator(mode="after")
    def _fights_can_be_told_apart(self) -> Self:
        assert self._melees
        return self

    def _foes_by_fight(self) -> list[list[Any]]:
        if not re.fullmatch(r"\s*[1-9]\d{0,2}(\s*\+\s*[1-9]\d{0,2})*\s*", self.meets):
            raise BadInput(f"meets: {quoted(self.meets)} is not numbers of rows, such as 2+1+3.")
        sizes, rows, fights = list(map(int, self.meets.split("+"))), self.foes.groups(self.book), []
        if sum(sizes) > len(rows):
            raise Impossible(f"meets: that is {sum(sizes)} rows, and foes has only {len(rows)}.")
        while rows:
            size = sizes.pop(0) if sizes[1:] else sizes[0]
            fights.append([row for row in rows[:size] for _ in range(row.count.high)])
            rows = rows[size:]
        if (total := len(fights) * self.times) > MAX_FIGHTS:
            raise Impossible(
                f"foes: that is {total:,} fights, and the limit is {MAX_FIGHTS}. Pick fewer rows, "
                "put some together with meets, or lower times."
            )
        return fights * self.times

    @cached_property
    def _party(self) -> Side:
        creatures = self.party.creatures(self.book)
        party = _Untolled(self.book, "party", creatures, self.party_ground, self.targeting)
        party.recovers = True
        return party

    @cached_property
    def _melees(self) -> list[Melee]:
        melees, targeting = [], self.foes_targeting or self.targeting
        for number, creatures in enumerate(self._foes_by_fight(), 1):
            foes = _Untolled(self.book, f"foes {number}", creatures, self.foes_ground, targeting)
            first = foes.name if self.first == "foes" else self.first
            melees.append(Melee(self._party, foes, rounds=self.rounds, first=first))
        return melees

    def remarks(self) -> list[str]:
        return [*self.party.remarks("party", self.book), *self.foes.remarks("foes", self.book)]

    def start(self, roll: Roll) -> Fight:
        flags = dict.fromkeys(("blue_leads", "stalled", "cut_off"), fixed(False))
        return self._party.muster(roll) | flags | {"fights_won": fixed(0)}

    def acts(self) -> Iterator[Act]:
        for won, melee in enumerate(self._melees):
            rests = [partial(self._rest, place) for place in range(len(self._party)) if won]
            meeting = Act([*rests, partial(self._meet, melee)])
            for act in (meeting, *melee.acts(), Act(closing=partial(self._move_on, melee))):
                opening, phases = _in_fight(won, act.opening), _in_fight(won, act.phases)
                yield act._replace(opening=opening, phases=phases).unless(partial(_is_stopped, won))

    def _rest(self, place: int, fight: Fight, roll: Roll) -> Fight:
        party, survives = self._party, self._party.crowd.in_play(fight, place)
        regained = rest_healing.rolled(roll.scope(party.names[place]), where=survives)
        regained = party.wounds(fight, place).clip(0, regained)
        party.crowd.one(place, regained > 0).change(fight, mend, regained)
        party.crowd.one(place).set(fight, stunned=False, threw=False, poison=None)
        return fight

    def _meet(self, melee: Melee, fight: Fight, roll: Roll) -> Fight:
        melee.check_length()
        return self._party.rallied(fight) | melee.sides[1].muster(roll) | melee.initiative(roll)

    def _move_on(self, melee: Melee, fight: Fight, rounds: Counts) -> Fight:
        foes = melee.sides[1]
        kept = {key: fight[key] for key in fight if key.partition("_")[0] != foes.name}
        kept["fights_won"] = fight["fights_won"] + (self._party.stands(fight) & ~foes.stands(fight))
        return kept | {
            "cut_off": ~melee.over(fight),
            "stalled": fixed(False),
            "blue_leads": fixed(False),
        }

    def shown(self, fight: Fight) -> dict[str, Any]:
        met = [melee for melee in self._melees if melee.sides[1].name in fight]
        return met[0].shown(fight) if met else self._party.shown(fight)

    def outcomes(self, fight: Fight, rounds: Counts) -> Outcomes:
        won, fights = fight["fights_won"], len(self._melees)
        hit_points = self._party.hit_points(fight)
        return {
            "completed": won == fights,
            "fights_won": won,
            "cut_off": checked_cut_off(fight["cut_off"], self.rounds),
            "rounds_fought": rounds,
            "party_hit_points": hit_points.sum(axis=0),
            "party_losses": count(self._party.out(fight, hit_points)),
            **{
                f"stopped_in_fight_{number + 1}": both(won == number, number < fights)
                for number in range(max(fights, 2))
            },
            **self._party.by_name(fight, self.asked),
        }


def _is_stopped(won: int, fight: Fight) -> Flags:
    return fight["fights_won"] != won


def _in_fight(won: int, phases: Any) -> list[Phase]:
    """Each fight has dice of its own."""

    def scoped(phase: Phase, fight: Fight, roll: Roll) -> Any:
        return phase(fight, roll.scope(f"fight {won + 1}"))

    return [partial(scoped, phase) for phase in phases]
