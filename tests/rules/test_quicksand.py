import itertools
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import oddsmith
from oddsmith.errors import BadInput

GREATEST = [115] * 4 + [125, 130, 135, 140, 150, 150, 150, 150, 155, 160, 165, 170, 175, 185, 190]
LOST_FROM = {0: 0, 15: 10, 33: 25, 53: 50, 65: 80, 80: 90}  # by per cent of height

quick = settings(derandomize=True, max_examples=80, deadline=None)
victims = st.fixed_dictionaries(
    {
        "edge": st.integers(1, 25),
        "height": st.integers(10, 130),
        "weight": st.integers(40, 400),
        "strength": st.integers(3, 18),
        "load": st.integers(0, 130),
        "shed": st.sampled_from([0, 1, 5, 20, 200]),
    }
)


def means(changes=None, **situation):
    found = oddsmith.exact("quicksand", changes or {}, **situation).summary()["mean"]
    return found["escaped"], found["rounds"]


def slow_allowance(load, greatest):
    return next((6 - fifths for fifths in range(1, 6) if load <= greatest * fifths / 5), 0)


def slow_fate(edge, height, weight, strength, load, shed):
    for number in itertools.count(1):
        covered = Fraction(100 * 12 * number, height)
        if covered >= 94:
            return False, number
        in_water = LOST_FROM[max(begins for begins in LOST_FROM if begins <= covered)]
        kept = max(1 - Fraction(in_water, 100) * Fraction("1.156"), Fraction(0))
        greatest = Fraction(GREATEST[strength] * weight, 175) * kept
        if not slow_allowance(load, greatest):
            return False, number
        spent = 0
        while slow_allowance(max(load - shed, 0), greatest) > slow_allowance(load, greatest):
            load, spent = max(load - shed, 0), spent + 1
        edge -= slow_allowance(load, greatest) - spent
        if edge <= 0:
            return True, number


@pytest.mark.parametrize(
    ("edge", "fate"), [(4, (1, 1)), (5, (1, 2)), (12, (1, 3)), (13, (0, 4)), (1000, (0, 4))]
)
def test_the_usual_victim_wades_four_hexes_a_round_until_chest_deep(edge, fate):
    # 30 pounds is within two fifths of 132.7, then of 106.7 twice; at the chest the most is 11.3.
    assert means(edge=edge) == fate


def test_the_unladen_wade_on_until_their_eyes_go_under():
    assert means(load=0, edge=25) == (1, 5)
    assert means(load=0, edge=26) == (0, 6)


def test_a_victim_with_no_action_points_cannot_unload():
    assert means(load=140, shed=200, edge=1) == (0, 1)


def test_what_shedding_gains_counts_at_once():
    # One point at first; dropping everything gives five, of which the drop took one.
    assert means(load=130, shed=200, edge=4) == (1, 1)
    assert means(load=130, shed=200, edge=5) == (1, 2)


def test_a_depth_begins_exactly_at_its_share_of_height():
    # Five feet is 0.8 of 75 inches: the neck, where any load is too much.
    assert means(height=75, load=1, edge=21) == (0, 5)
    assert means(height=76, load=1, edge=21) == (1, 5)


@quick
@given(victims)
def test_one_victim_fares_as_in_the_slow_version(victim):
    assert means(**victim) == slow_fate(**victim)


@pytest.mark.parametrize("shed", [0, 15])
def test_a_population_fares_as_in_the_slow_version(shed):
    dice = {"edge": "1d4*4", "height": "1d3*9+50", "weight": "1d3*50+70", "strength": "1d4*4"}
    faces = [(4, 8, 12, 16), (59, 68, 77), (120, 170, 220), (4, 8, 12, 16), range(0, 101, 20)]
    fates = [slow_fate(*victim, shed) for victim in itertools.product(*faces)]
    expected = [sum(column) / len(fates) for column in zip(*fates, strict=True)]
    assert means(**dice, load="1d6*20-20", shed=shed) == approx(expected, abs=1e-12)


def test_the_odds_stay_exact_when_every_value_is_dice():
    dice = {"edge": "2d8", "height": "2d10+58", "weight": "4d20+130", "strength": "3d6"}
    situation = {**dice, "load": "5d10", "shed": 10}
    sampled = oddsmith.simulate("quicksand", trials=200_000, seed=1, grouped=False, **situation)
    assert means(**situation) == approx(tuple(sampled.summary()["mean"]), abs=0.01)


@quick
@given(victims, st.integers(1, 20))
def test_a_farther_edge_or_a_heavier_load_never_saves_anyone(victim, more):
    victim["shed"] = 0
    escaped = means(**victim)[0]
    for worse in ("edge", "load"):
        assert means(**{**victim, worse: victim[worse] + more})[0] <= escaped


def test_sinking_that_outlasts_the_limit_is_refused():
    with pytest.raises(BadInput, match="limit is 100"):
        means({"quicksand.sinks": 1}, height=200)


def test_depths_out_of_order_are_refused():
    with pytest.raises(BadInput, match="must rise"):
        means({"quicksand.depth_begins.hips": 0.9})
