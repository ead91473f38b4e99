import numpy as np
import pytest
from scipy.stats import binom, binomtest

import oddsmith
from oddsmith import Die
from oddsmith.engine.tally import Histogram
from oddsmith.study.statistics import figure, proportion


@pytest.mark.parametrize(("seen", "n"), [(0, 50), (3, 10**6), (40, 100), (9, 9), (300_000, 10**6)])
def test_a_chance_gets_the_clopper_pearson_interval(seen, n):
    expected = binomtest(seen, n).proportion_ci()
    margin = expected.high - expected.low
    assert proportion(seen, n) == pytest.approx(tuple(expected), abs=0.002 * margin)


@pytest.mark.parametrize("chance", [1e-7, 1e-6, 4e-6, 3e-5, 0.002, 0.5, 1 - 2e-6])
def test_intervals_cover_a_chance_95_percent_of_the_time_however_rare(chance):
    n = 10**6
    seen = np.arange(binom.ppf(1e-7, n, chance), binom.isf(1e-7, n, chance) + 1)
    covers = [low <= chance <= high for low, high in (proportion(k, n) for k in seen)]
    assert binom.pmf(seen, n, chance) @ covers >= 0.95 - 1e-4


@pytest.mark.parametrize("die", [Die("3d6"), Die("d6!"), Die({0: 1e4, 1: 4, 2: 4, 8: 4})])
def test_intervals_cover_the_mean_of_a_number(die):
    covered = []
    for counts in np.random.default_rng(1).multinomial(10_000, die.odds, 4000):
        found = figure(Histogram(die.faces[counts > 0], counts[counts > 0]), exact=False)
        covered.append(found.low <= die.mean <= found.high)
    assert 0.94 < np.mean(covered) < 0.985


def test_a_run_to_a_precision_reaches_it_and_keeps_its_coverage():
    covered = []
    for seed in range(400):
        row = (
            oddsmith.simulate("attack", outcome="hit", precision=0.002, seed=seed).summary().iloc[0]
        )
        assert row["high"] - row["mean"] <= 0.002
        covered.append(row["low"] <= 0.55 <= row["high"])
    assert 0.92 < np.mean(covered) < 0.98


def test_conditions_serve_as_outcomes_and_as_givens():
    # A hit, 55% of the time, does 1d8.
    attack = oddsmith.exact("attack")
    assert attack.mean("damage >= 7") == pytest.approx(0.55 / 4)
    assert attack.mean("not hit or damage=1") == pytest.approx(0.45 + 0.55 / 8)
    assert attack.given("hit").mean("damage") == pytest.approx(4.5)
    assert attack.given("hit").given("damage<3 or damage>7").mean("damage") == pytest.approx(11 / 3)
    assert attack.given("hit").quantile("damage", 0.5) == 4


def test_a_condition_counts_the_very_trials_of_the_run():
    fire = oddsmith.simulate("fire", protection="green", trials=5000, grouped=False)
    lit = fire.mean("ignited")
    assert fire.given("ignited").mean("fire_damage") * lit == pytest.approx(
        fire.mean("fire_damage")
    )


@pytest.mark.parametrize("exact", [True, False])
def test_a_condition_that_never_held_gives_a_message_and_no_figure(exact):
    with pytest.raises(oddsmith.BadInput, match="nothing to measure"):
        oddsmith.simulate("fire", structure="brick", given="ignited", exact=exact)
