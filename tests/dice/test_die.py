import pickle

import numpy as np
import pytest

from oddsmith import BadInput, Die, Table, d4, d6, d20


def test_a_die_cannot_be_changed():
    with pytest.raises(AttributeError):
        d6.text = "d8"
    with pytest.raises(ValueError, match="read-only"):
        d6.odds[0] = 1


def test_operators_give_the_dice_of_the_notation():
    assert d6 + d6 + 1 == Die("2d6+1")
    assert 10 - 2 * d4 == Die([2, 4, 6, 8])
    assert -d4 // 2 == Die([-1, -1, -2, -2])
    assert d6.times(d4).mean == pytest.approx(2.5 * 3.5)
    assert Die({0: 3, 5: 1}).mean == pytest.approx(1.25)


def test_a_comparison_is_a_yes_no_die_whose_pool_counts():
    assert (d20 <= 11).probability() == pytest.approx(0.55)
    assert (d20 == 20).probability() == pytest.approx(0.05)
    assert (d6 > d6).probability() == pytest.approx(15 / 36)
    assert (d20 >= 11).times(3) == Die({0: 1, 1: 3, 2: 3, 3: 1})


def test_an_unrolled_die_has_no_truth():
    with pytest.raises(BadInput, match="until it is rolled"):
        bool(d20 <= 11)
    with pytest.raises(BadInput, match="Roll first"):
        d20 + np.arange(3)


def test_map_gives_the_published_ironsworn_odds():
    beaten = Die.map(lambda action, a, b: (action > a) + (action > b), d6, "d10", "d10")
    assert beaten.odds == pytest.approx([0.5917, 0.3167, 0.0917], abs=5e-5)


def test_dice_and_tables_survive_pickling():
    table = pickle.loads(pickle.dumps(Table([d4, "2d6"])))
    assert table[1] == Die("2d6")
    with pytest.raises(BadInput, match="no die number 2"):
        table[np.array([0, 2])]
