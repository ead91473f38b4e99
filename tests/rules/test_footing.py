import pytest

import oddsmith

HORSE = {"surface": "dangerous", "narrowness": "risky", "danger": "risky", "forces": "dangerous"}


@pytest.mark.parametrize(
    ("situation", "penalty"),
    [
        (HORSE, -18),
        (HORSE | {"handhold": True}, -9),
        (HORSE | {"training": 1}, -6),
        ({"surface": "suicidal", "forces": "uncertain", "variable": "Forces + surface"}, -17),
        ({"surface": "risky", "variable": "forces"}, -3),
        ({"surface": "risky", "rider": "untrained"}, -6),
        ({"surface": "risky", "rider": "trained"}, -3),
    ],
)
def test_the_penalties_of_the_categories_add_up(situation, penalty):
    assert oddsmith.exact("footing", situation).mean("penalty") == penalty


@pytest.mark.parametrize(
    ("reading", "half"), [("favours_character", -4), ("against_character", -5)]
)
def test_a_handhold_halves_the_total_penalty(reading, half):
    situation = {"surface": "dangerous", "danger": "risky", "footing.halving": reading}
    assert oddsmith.exact("footing", situation, handhold=True).mean("penalty") == half


@pytest.mark.parametrize("situation", [{}, {"surface": "risky", "training": 2}])
def test_with_no_threat_every_round_is_passed(situation):
    odds = oddsmith.exact("footing", situation, dexterity=3, rounds=4)
    assert (odds.mean("stood"), odds.mean("rounds_standing")) == (1, 4)


def test_a_check_has_no_automatic_result():
    assert oddsmith.exact("footing", HORSE, dexterity=18).mean("stood") == 0
    assert oddsmith.exact("footing", surface="uncertain", dexterity=20).mean("stood") == 1
