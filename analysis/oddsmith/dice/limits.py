"""Size limits on dice. Each is checked before the work that it bounds."""

from oddsmith.errors import Impossible

MAX_DICE = 2_000
MAX_SIDES = 10_000
MAX_FACES = 50_000
MAX_FACE = 1_000_000_000
MAX_PAIRS = 5_000_000
MAX_MAPPED = 2_000_000
MAX_LENGTH = 500
MAX_NESTING = 20
# Estimated steps of about a nanosecond each, over a whole expression.
MAX_STEPS = 1_000_000_000


def within(amount: float, limit: int, what: str) -> None:
    if amount > limit:
        shown = f"{amount:,.0f}" if amount < 1e15 else "too many"
        raise Impossible(f"{shown} {what}: the limit is {limit:,}. Use fewer or smaller dice.")
