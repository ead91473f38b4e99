from collections import defaultdict
from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st

import oddsmith
from oddsmith import Die

IGNITES = {"unprotected": 1.0, "green": 0.55, "wet_hides": 0.15}


def slow_fire(hit, points, protection, attacks, fought, keeps_dice):
    """Every course of a fire, a branch at a time."""
    spreads, catches = 0.3 if fought else 0.55, IGNITES[protection]
    means, live, number = defaultdict(float), {(0, 0, 0, False, 0): 1.0}, 0
    while live:
        after = defaultdict(float)
        for (damage, burnt, dice, lit, rounds), chance in live.items():
            for spread in range(dice + 1):
                odds = chance * comb(dice, spread) * spreads**spread
                odds *= (1 - spreads) ** (dice - spread)
                burning = min(spread, points - damage)
                left = dice if keeps_dice and spread else spread
                attacked = number < attacks and damage + burning < points
                for face, share in hit.items() if attacked else [(0, 1)]:
                    for fire, p in ((True, catches), (False, 1 - catches)):
                        total = min(points, damage + burning + face)
                        fire = fire and attacked
                        state = (total, burnt + burning, left + face * fire, lit or fire)
                        after[*state, rounds + (total > damage)] += odds * share * p
        number, live = number + 1, {}
        for state, chance in after.items():
            damage, burnt, dice, lit, rounds = state
            if damage < points and (dice or number < attacks):
                live[state] = chance
                continue
            found = (lit, damage, burnt, damage == points, rounds)
            for name, value in zip(OUTCOMES, found, strict=True):
                means[name] += chance * value
    return dict(means)


OUTCOMES = ("ignited", "damage", "fire_damage", "destroyed", "rounds")


@given(
    st.sampled_from(["0", "3", "1d3-1", "1d4", "2d4"]),
    st.integers(1, 10),
    st.sampled_from(list(IGNITES)),
    st.integers(1, 3),
    st.booleans(),
    st.booleans(),
)
def test_fire_agrees_with_a_slow_obvious_version(hit, points, protection, attacks, fought, keeps):
    situation = {"hit": hit, "points": points, "protection": protection, "attacks": attacks}
    situation |= {"fought": fought, "fire.dice_from": "first_round" if keeps else "last_round"}
    expected = slow_fire(Die(hit), points, protection, attacks, fought, keeps)
    assert oddsmith.exact("fire", situation).summary()["mean"].to_dict() == pytest.approx(expected)


@given(st.sampled_from(["1d4", "2d6", "7"]), st.integers(1, 30), st.integers(1, 3))
def test_more_protection_means_no_more_damage(hit, points, attacks):
    situation = {"hit": hit, "points": points, "attacks": attacks, "protection": "all"}
    bare, green, hides = oddsmith.sweep("fire", situation, outcome="damage", exact=True)["mean"]
    assert bare + 1e-12 >= green >= hides - 1e-12
