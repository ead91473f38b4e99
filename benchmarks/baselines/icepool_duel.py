"""The default duel, solved exactly with icepool."""

from functools import cache

import icepool
from icepool import d8, d20

ROUNDS = 100
BLOW = (d20 >= 10).if_else(d8, 0).simplify()  # THAC0 20 against armour class 10


def fight_round(first, second, first_stunned, first_blow, second_blow):
    if first_stunned:
        first_blow = 0
    # Every finished duel becomes one of two states, which keeps the chain small.
    if first_blow >= second:
        return 1, 0, False
    if 4 * first_blow >= second:
        second_blow = 0
    if second_blow >= first:
        return 0, 1, False
    return first - second_blow, second - first_blow, 4 * second_blow >= first


def red_wins(red_hit_points: int, blue_hit_points: int) -> float:
    """The chance that red wins, with initiative rolled."""

    # icepool would work out each state's round afresh on every repeat: 20 times slower.
    @cache
    def step(first, second, first_stunned):
        if first == 0 or second == 0:
            return first, second, False
        return icepool.map(fight_round, first, second, first_stunned, BLOW, BLOW)

    def fight(first, second):
        # icepool 2.1.3 is wrong with repeat="inf" from a state that is already final.
        return icepool.Die([(first, second, False)]).map(step, star=True, repeat=ROUNDS)

    going_first = fight(red_hit_points, blue_hit_points).marginals[1].probability(0)
    going_second = fight(blue_hit_points, red_hit_points).marginals[0].probability(0)
    return float((going_first + going_second) / 2)
