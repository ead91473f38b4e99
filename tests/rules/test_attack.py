import pytest

import oddsmith


def mean(outcome, **situation):
    return oddsmith.exact("attack", situation).mean(outcome)


def test_a_natural_1_always_misses():
    assert mean("hit", modifier=50) == pytest.approx(0.95)


@pytest.mark.parametrize("thac0", ["40", "1d2+40"])
def test_a_natural_20_hits_only_under_that_reading(thac0):
    assert mean("hit", thac0=thac0) == pytest.approx(0.05)
    assert mean("hit", thac0=thac0, **{"attack.natural_20": "plain"}) == 0


def test_a_20_is_critical_only_if_an_18_would_have_hit():
    doubled = {"attack.criticals": "double", "weapon": 10}
    assert mean("damage", ac=2, **doubled) == pytest.approx((10 + 10 + 20) / 20)
    assert mean("damage", ac=1, **doubled) == pytest.approx((10 + 10) / 20)
    assert mean("damage", ac="1d2", **doubled) == pytest.approx(1.5)


def test_damage_that_can_be_negative_is_refused_with_the_fix():
    with pytest.raises(oddsmith.BadInput, match=r"weapon: .*max\(1, 1d4-2\)"):
        mean("damage", weapon="1d4-2")
