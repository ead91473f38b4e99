import numpy as np

from oddsmith import Rule
from oddsmith.engine.tabulate import tabulated


def test_many_trials_of_few_cases_are_worked_out_once_a_case():
    random, sizes = np.random.default_rng(1), []
    first, second = random.integers(-3, 2, 1000), random.integers(10, 14, 1000)

    def mixed(one, fixed, other):
        sizes.append(len(one))
        return one * fixed + other, np.array([one > 0, other > 11])

    total, flags = tabulated(mixed, first, np.int32(100), second)
    assert sizes == [20]
    assert (total == first * 100 + second).all()
    assert (flags == [first > 0, second > 11]).all()


def test_scattered_trials_are_worked_out_directly():
    assert tabulated(np.negative, np.array([1, 10**9])).tolist() == [-1, -(10**9)]


def test_a_rules_method_is_worked_out_again_only_for_other_cases_or_another_rule():
    calls = []

    class Scaled(Rule):
        times: int

        def scaled(self, number, plus):
            calls.append(plus)
            return number * self.times + plus

    double, triple, numbers = Scaled(times=2), Scaled(times=3), np.arange(100) % 5
    asked = [(double, 0, 1), (double, 0, 1), (double, 0, 7), (double, 3, 1), (triple, 0, 1)]
    for rule, shift, plus in asked:
        found = tabulated(rule.scaled, numbers + shift, plus)
        assert (found == (numbers + shift) * rule.times + plus).all()
    assert calls == [1, 7, 1, 1]
