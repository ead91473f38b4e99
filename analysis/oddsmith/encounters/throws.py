"""Grenades thrown as two ranks close, which may come down among friends."""

from functools import partial
from typing import Any

from oddsmith import Phase, Roll
from oddsmith.encounters.side import Fight, Side
from oddsmith.encounters.turn import hurt
from oddsmith.rules.grenade import (
    Toss,
    check_toss,
    damage_in,
    grenade_burst,
    grenade_throw,
    is_vulnerable,
    throw_needs,
)
from oddsmith.rules.immersion import depth_modifier


def throws_of(side: Side, foes: Side) -> list[Phase]:
    """Nobody throws what could harm no foe, and a camp has no grenades to hand."""
    book, throws = side.book, list[Phase]()
    for place, creature in enumerate(side.creatures):
        if creature.grenade and not side.sleeps and place not in side.throwers:
            floor: Any = book.skirmish.floor if foes.position.depth == "none" else "soft"
            toss = Toss(kind=creature.grenade, distance=book.skirmish.throw_distance, surface=floor)
            check_toss(book, toss)
            marks = _exposed(toss, foes)
            if marks and floor == "hard":
                side.throwers.add(place)
                throws.append(partial(_throw, toss, side, place, foes, marks))
    return throws


def _exposed(toss: Toss, side: Side) -> list[int]:
    return [p for p, c in enumerate(side.creatures) if is_vulnerable(side.book, toss, c.unholy)]


def _throw(
    toss: Toss, side: Side, place: int, foes: Side, marks: list[int], fight: Fight, roll: Roll
) -> Fight:
    """All grenades fly at once, so one that is burnt out by another still throws."""
    book, roll, creature = side.book, roll.scope(side.names[place]), side.creatures[place]
    thac0 = creature.thac0_under(book) - depth_modifier(book, side.position.depth)
    needs = throw_needs(book, toss, thac0, creature.dexterity)
    is_first = foes is side.foes[0]  # in a later fight, those who are out have been left behind
    throws = side.crowd.is_there(fight)[place] if is_first else side.crowd.in_play(fight, place)
    throws &= foes.crowd.is_there(fight)[marks].any(axis=0)
    landing = grenade_throw.rolled(
        roll, needs, creature.dexterity, toss.distance, where=throws, parts=("q", "r")
    )
    burst = grenade_burst.rolled(roll, toss.kind, toss.delivery, toss.surface, where=throws)
    rank = [(-book.skirmish.ranks_apart, other - place) for other in range(len(side))]
    rank[place] = toss.thrower
    # Where counts are rolled, only the first of such a row is likely to be there.
    rows = foes.creatures
    aims = [
        p for p in marks if len(rows[p].count) == 1 or not p or rows[p].name != rows[p - 1].name
    ]
    opposite = aims[place * len(aims) // len(side)]
    facing = [(0, other - opposite) for other in range(len(foes))]
    for victims, hexes, cause in ((foes, facing, "grenade_damage"), (side, rank, "friendly_fire")):
        exposed = _exposed(toss, victims)
        damages = damage_in(book, toss, landing, burst, [[hexes[p]] for p in exposed])
        for other, damage in zip(exposed, damages, strict=True):
            victims.crowd.one(other, damage > 0).change(fight, hurt, damage, cause)
    side.crowd.one(place, throws).set(fight, threw=book.skirmish.throw_costs_attack)
    return fight
