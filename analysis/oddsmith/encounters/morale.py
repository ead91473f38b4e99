"""A side that has lost too many may break."""

from oddsmith import Counts, Flags, Roll, Section, book, count, entry, mechanic, roll
from oddsmith.encounters.side import Fight, Side
from oddsmith.rules.fields import Damage, Harm, Share


class MoraleNumbers(Section, name="fight_morale"):
    """When a side checks its morale, for a roster that has it."""

    dice: Damage = entry("2d6", "A creature flees if its side rolls above its morale on these.")
    at_first_loss: bool = entry(True, "Whether a side checks once it has lost anyone.")
    at_share_lost: Share = entry(0.5, "It checks again once this share of it is out or has fled.")


@mechanic
def morale_roll() -> Harm:
    """One roll for a whole side. Each creature whose morale is lower flees."""
    return roll(book.fight_morale.dice)


def _shocks(side: Side, fight: Fight) -> Counts:
    """How many of the two reasons to check have come up."""
    numbers, began = side.book[MoraleNumbers], fight[f"{side.name}_began"]
    lost, share = began - count(side.standing(fight)), numbers.at_share_lost
    is_heavy = lost * share.denominator >= began * share.numerator
    return count([(lost > 0) & numbers.at_first_loss, (lost > 0) & is_heavy])


def is_shaken(side: Side, fight: Fight) -> Flags:
    return _shocks(side, fight) > fight[f"{side.name}_shocks"]


def check_morale(side: Side, foes: Side, fight: Fight, roll: Roll) -> Fight:
    """As the side's turns begin. Two reasons that come up together make one check."""
    shocks = _shocks(side, fight)
    checks = (shocks > fight[f"{side.name}_shocks"]) & side.stands(fight) & foes.stands(fight)
    fight[f"{side.name}_shocks"] = shocks
    if not checks.any():
        return fight
    rolled = morale_roll.rolled(roll.scope(side.name), where=checks)
    for place, creature in enumerate(side.creatures):
        if creature.morale is not None:
            side.crowd.one(place, rolled > creature.morale).set(fight, fled=True, stunned=False)
    return fight
