"""A fighter who fells a foe goes on to the next."""

from oddsmith import replaces


@replaces("turn")
def cleave(usual, fighter, foe):
    """Whoever drops a foe takes another turn at once."""
    usual(fighter, foe)
    if not foe.is_up:
        fighter.goes_again = True
