"""Who faces whom in a turn: the foe that is attacked, or the friend that is helped."""

from functools import partial

import numpy as np

from oddsmith import Flags, Impossible, Phase, Roll, any_one, count, first, least, meet, value_of
from oddsmith.encounters.morale import check_morale, is_shaken
from oddsmith.encounters.side import Errand, Fight, Side, Targeting
from oddsmith.encounters.spells import SpellNumbers, healing
from oddsmith.encounters.turn import Fighter, mend, take_spell, turn

_MOST_TURNS = 200


def turns_of(side: Side, foes: Side) -> list[Phase]:
    turns: list[Phase] = [partial(_take_turn, side, place, foes) for place in range(len(side))]
    return [partial(check_morale, side, foes), *turns] if side.has_morale else turns


def _take_turn(side: Side, place: int, foes: Side, fight: Fight, roll: Roll) -> Fight:
    roll, crowd = roll.scope(side.names[place]), side.crowd
    if not (acts := crowd.in_play(fight, place)).any():
        return fight
    if side.is_screened(place):
        crowd.one(place, _must_step_up(side, place, fight)).set(fight, screened=False)
    if errands := _errands(side, place, fight, roll):
        needed = count([friend.any(axis=0) for friend, _ in errands]) > 0
        crowd.one(place, needed).set(fight, needed=True)
    crowd.one(place, acts).play(partial(_face, side, place, foes), fight, roll, foes.crowd)
    if crowd.keeps("goes_again"):
        _go_again(side, place, foes, fight, roll)
    if errands:
        unmet = crowd.values(fight, "needed", place)
        crowd.one(place, unmet).set(fight, needed=False)
        helps = needed & ~unmet & crowd.in_play(fight, place)
        for friend, give_help in errands:
            give_help(friend & helps)
            helps = helps & ~friend.any(axis=0)
    return fight


def _go_again(side: Side, place: int, foes: Side, fight: Fight, roll: Roll) -> None:
    for number in range(2, _MOST_TURNS + 2):
        again = side.crowd.values(fight, "goes_again", place) & side.crowd.in_play(fight, place)
        side.crowd.one(place, again).set(fight, goes_again=False)
        if not (again := again & foes.stands(fight)).any():
            return
        _face(side, place, foes, again, fight, roll.scope(f"turn {number}"))
    raise Impossible(f"a house rule gave one fighter over {_MOST_TURNS} turns in a row.")


def _face(side: Side, place: int, foes: Side, acts: Flags, fight: Fight, roll: Roll) -> None:
    crowd, creature = side.crowd, side.creatures[place]
    spells = creature.spells and crowd.values(fight, "spells", place)
    among = in_reach(side, place, foes, fight)
    target = pick(foes, fight, roll, among, side.targeting, acts)
    if roll.is_traced:
        threw, stunned = (crowd.values(fight, why, place) for why in ("threw", "stunned"))
        lost = (threw | stunned) & target.any(axis=0)
        roll.tell("no attack", ["lost to a stun", "spent on the throw"], threw, lost)
    meet(roll, fight, turn, crowd.one(place), foes.crowd.one(target))

    if creature.spells and (cast := crowd.values(fight, "spells", place) < spells).any():
        for _ in range(min(creature.spell_targets, len(foes)) - 1):
            among = among & ~target
            target = pick(foes, fight, roll, among, side.targeting, cast)
            spell = creature.spell, creature.spell_save
            meet(roll, fight, take_spell, foes.crowd.one(target), None, *spell)


def targets(side: Side, fight: Fight, among: Flags, targeting: Targeting | None) -> Flags:
    """Flags that mark all whom a foe might choose from `among` some."""
    match targeting or side.usual_targeting:
        case "in_order":
            return first(among)
        case "weakest":
            return least(side.hit_points(fight), among)
        case "strongest":
            return least(-side.hit_points(fight), among)
    return among


def pick(
    side: Side, fight: Fight, roll: Roll, among: Flags, targeting: Targeting | None, where: Flags
) -> Flags:
    """Flags that mark whom a foe attacks, in the trials `where` it does."""
    if len(side) == 1:
        return among & where
    among = targets(side, fight, among, targeting)
    is_random = (targeting or side.usual_targeting) == "random"
    where = where & among.any(axis=0) if roll.is_traced else where
    marked = any_one(roll, among, "target", where) if is_random else among & where
    if roll.is_traced:
        roll.tell("target", side.names, marked.argmax(axis=0), where, rolled=is_random)
    return marked


def in_reach(side: Side, place: int, foes: Side, fight: Fight) -> Flags:
    """Blows reach the back rank only once the front is down. Missiles and spells reach anyone."""
    standing, creature = foes.standing(fight), side.creatures[place]
    if foes.back_rank:
        reaches = ~foes.front_stands(fight)
        if creature.spells or creature.missile:
            reaches |= side.crowd.values(fight, "strikes_from_afar", place)
        for behind in foes.back_rank:
            standing[behind] &= reaches
    return standing


def _must_step_up(side: Side, place: int, fight: Fight) -> Flags:
    return ~side.front_stands(fight) & side.crowd.in_play(fight, place)


def _errands(side: Side, place: int, fight: Fight, roll: Roll) -> list[Errand]:
    """Whom a creature should help before it fights, and how, the most pressing first."""
    errands, crowd, creature = side.errands(fight, roll), side.crowd, side.creatures[place]
    if creature.heals:
        can_heal = crowd.in_play(fight, place) & (crowd.values(fight, "heals", place) > 0)

        def give_healing(patient: Flags) -> None:
            tends: Flags = patient.any(axis=0)
            crowd.one(place, tends).change(fight, _use_a_healing)
            if roll.is_traced:
                roll.tell("tends", side.names, patient.argmax(axis=0), tends)
            healed = healing.rolled(roll, creature.heal, where=tends)
            wounds = value_of(side.wounds(fight), patient)
            crowd.one(patient).change(fight, mend, wounds.clip(0, healed))

        if can_heal.any():
            hit_points, share = side.hit_points(fight), side.book[SpellNumbers].heal_at
            full = side.full_hit_points(fight)
            low = np.minimum(full * share.numerator // share.denominator, full - 1)
            wounded = side.standing(fight) & can_heal & (hit_points <= low)
            errands.append((least(hit_points, wounded), give_healing))
    return errands


def _use_a_healing(healer: Fighter) -> None:
    healer.heals -= 1


def is_restless(side: Side, fight: Fight, roll: Roll) -> Flags:
    """Whether someone is about to do something other than attack."""
    restless = side.has_morale and is_shaken(side, fight)
    for place in range(len(side)):
        for friend, _ in _errands(side, place, fight, roll):
            restless = restless | friend.any(axis=0)
        if side.is_screened(place):
            is_screened = side.crowd.values(fight, "screened", place)
            restless = restless | (is_screened & _must_step_up(side, place, fight))
    return restless
