import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import oddsmith
from oddsmith.errors import Impossible


def means(changes=None, **situation):
    return oddsmith.exact("grapple", changes or {}, **situation).summary()["mean"]


def test_throws_fall_on_every_third_round():
    found = oddsmith.exact("grapple", rounds=9).distribution("rounds_taken")
    assert found[found > 0].to_dict() == approx({1: 0.3, 4: 0.21, 7: 0.147, 9: 0.343})


def test_a_quicker_coil_allows_more_throws():
    assert means({"grapple.rounds_to_ready": 0})["hooked"] == approx(1 - 0.7**10)


@pytest.mark.parametrize(
    ("situation", "chance"),
    [
        ({"proficient": True}, 0.45),
        ({"use": "weapon"}, 0.15),
        ({"use": "weapon", "proficient": True}, 0.45),
        ({"strength": 18, "dexterity": 3}, 0.15),
        ({"strength": 18, "dexterity": 3, "grip": "held"}, 0.35),
        ({"distance": 3}, 0.2),
        ({"distance": 6, "ac": 10}, 0.3),
        ({"ac": 0}, 0.05),
    ],
)
def test_each_modifier_applies_where_it_should(situation, chance):
    assert means(**situation)["first_throw"] == approx(chance)


def test_only_the_first_hit_of_a_weapon_does_damage():
    assert means(use="weapon")["damage"] == approx((1 - 0.85**4) * 2.5)


def test_one_hit_in_three_is_critical_when_an_18_is_needed_and_none_when_a_19_is():
    house = {"attack.criticals": "double"}
    assert means(house, use="weapon")["damage"] == approx((1 - 0.85**4) * 2.5 * 4 / 3)
    assert means(house, use="weapon", ac=4)["damage"] == approx((1 - 0.9**4) * 2.5)


def test_a_score_is_rolled_once_for_all_the_throws():
    missing = [0.7, 0.65, 0.6, 0.55]
    assert means(dexterity="1d4+14")["hooked"] == approx(1 - sum(p**4 for p in missing) / 4)


def test_a_hopeless_throw_uses_up_every_round():
    found = means({"attack.natural_20": "plain"}, ac=-5, thac0="1d4+18")
    assert list(found[["hooked", "throws", "rounds_taken"]]) == approx([0, 4, 10])


def test_beyond_long_range_is_refused():
    with pytest.raises(Impossible, match="7 hexes is out of range"):
        means(distance=7)


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.integers(1, 25), st.integers(1, 5), st.integers(1, 30))
def test_more_time_never_hurts_and_more_distance_never_helps(thac0, distance, rounds):
    def hooked(distance, rounds):
        return means(thac0=thac0, distance=distance, rounds=rounds)["hooked"]

    here = hooked(distance, rounds)
    assert hooked(distance, rounds + 1) + 1e-12 >= here >= hooked(distance + 1, rounds) - 1e-12
