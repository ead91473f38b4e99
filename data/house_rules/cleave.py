"""A fighter who fells a foe goes on to the next."""

from oddsmith import replaces


@replaces("turn")
def cleave(usual, fighter, foe, from_level=0):
    """Whoever is of a high enough level and drops a foe takes another turn at once."""
    usual(fighter, foe)
    if not foe.is_up and fighter.level >= from_level:
        fighter.goes_again = True
