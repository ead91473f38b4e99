from itertools import pairwise
from pathlib import Path

import icepool
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import oddsmith

NEW_STRUCTURE = Path(__file__).parents[2] / "data" / "house_rules" / "new_structure.toml"


def means(changes=None, **situation):
    return oddsmith.exact("rocks", changes or {}, **situation).summary()["mean"]


@pytest.mark.parametrize(
    ("drop", "chance", "damages"),
    [
        (9, 0.55, (0, 0, 0)),
        (10, 0.55, (0, 0, 1)),
        (30, 0.55, (0, 0, 1)),
        (31, 0.45, (0, 1, 1.5)),
        (60, 0.45, (0, 1, 1.5)),
        (61, 0.30, (1, 1.5, 2.5)),
    ],
)
def test_each_drop_has_its_modifier_and_its_damage(drop, chance, damages):
    for size, damage in zip(("small", "medium", "large"), damages, strict=True):
        found = means(drop=drop, size=size, rocks=1)
        assert (found["hits"], found["damage"]) == approx((chance, chance * damage))


@pytest.mark.parametrize("criticals", ["off", "double"])
def test_the_damage_of_a_mixed_crew_matches_icepool(criticals):
    def pelting(thac0):
        def rock(natural):
            doubled = criticals == "double" and natural == 20 and thac0 - 5 <= 18
            return icepool.d4 * (1 + doubled) if natural >= min(thac0 - 5, 20) else 0

        return (6 @ icepool.d20.map(rock)).clip(0, 12)

    expected = (icepool.d8 + 19).map(pelting)
    situation = {"thac0": "1d8+19", "drop": 70, "rocks": 6, "structure": "mantlet"}
    found = oddsmith.exact("rocks", {"attack.criticals": criticals}, **situation)
    odds = {damage: float(expected.probability(damage)) for damage in expected}
    assert found.distribution("damage").to_dict() == approx(odds)


def test_no_rock_hits_when_a_natural_20_is_plain_and_too_low():
    house = {"attack.natural_20": "plain", "attack.criticals": "double"}
    assert means(house, thac0=40)["hits"] == 0


def test_every_rock_is_dropped_even_on_a_ruin():
    found = means(structure="ladder", rocks=1000)
    assert (found["hits"], found["damage"]) == approx((450, 4))


def test_a_house_file_adds_a_structure():
    assert means(structure="palisade", rocks=500, house=NEW_STRUCTURE)["damage"] == approx(18)


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.integers(0, 90), st.integers(0, 40), st.integers(1, 40))
def test_more_and_larger_rocks_ruin_no_less_and_more_points_no_more(drop, rocks, points):
    rising = [
        means(drop=drop, size=size, rocks=rocks + more, points=points + tougher)["destroyed"]
        for size, more, tougher in [
            ("small", 0, 1),
            ("medium", 0, 1),
            ("large", 1, 1),
            ("large", 1, 0),
        ]
    ]
    assert all(low <= high + 1e-12 for low, high in pairwise(rising))
