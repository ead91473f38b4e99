"""Every rule against means worked out by a separate implementation."""

import csv
from functools import cache

import pytest

import oddsmith
from checks import ROOT, situation

CASES = list(csv.reader((ROOT / "tests/cases/rules.csv").read_text().splitlines()))[1:]


@cache
def means(rule, typed):
    return oddsmith.exact(rule, situation(typed)).summary()["mean"]


@pytest.mark.parametrize(("rule", "typed", "outcome", "mean"), CASES)
def test_exact_means_match_the_cases(rule, typed, outcome, mean):
    assert means(rule, typed)[outcome] == pytest.approx(float(mean), abs=1e-9, rel=0)
