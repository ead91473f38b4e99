"""Mistakes that would give a wrong or a puzzling answer in silence."""

import numpy as np
import pytest

import oddsmith
from oddsmith import BadInput, Rule, d20


class AddsFlags(Rule):
    def start(self, roll):
        return {"hits": (roll(d20, "a") >= 11) + (roll(d20, "b") >= 11)}


class AddsFlagsAtTheEnd(Rule):
    def start(self, roll):
        return {"a": roll(d20 >= 11, "a"), "b": np.where(roll(d20, "b") > 10, True, False)}

    def outcomes(self, state):
        return {"hits": state["a"] + state["b"]}


class InvertsAField(Rule):
    shield: bool = True

    def start(self, roll):
        return {"hit": roll(d20, "attack") + ~self.shield >= 11}


class MisnamesRound(Rule):
    def start(self, roll):
        return {"down": False}

    def rounds(self, state, roll):
        return {"down": roll(d20 == 1, "slip")}

    def over(self, state):
        return state["down"]


class CountsFlags(Rule):
    shield: bool = False

    def start(self, roll):
        flags = [roll(d20 >= 11, "attack") for _ in range(2)]
        return {"hits": self.outcome(flags), "either": flags[0] | ~flags[1]}

    def outcome(self, flags):
        return (sum(flags) + np.sum(flags, axis=0) + 0 + flags[0] + flags[1]) // 3


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (AddsFlags, r"test_slips.py, line \d+: return .*\n.*0 \+ a \+ b"),
        (AddsFlagsAtTheEnd, r"0 \+ a \+ b"),
        (InvertsAField, r"~self.shield >= 11}\n.*Use not"),
        (MisnamesRound, r"def rounds.*\n.*Did you mean round\?"),
    ],
)
def test_a_slip_in_a_rule_is_refused_at_its_line(rule, message):
    with pytest.raises(BadInput, match=message):
        oddsmith.exact(rule)


def test_flags_that_are_counted_properly_pass():
    assert oddsmith.exact(CountsFlags).summary()["mean"].tolist() == pytest.approx([1, 0.75])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: oddsmith.simulate("fire", "green"), "Write a dict"),
        (lambda: oddsmith.simulate("fire", trails=10), "Did you mean trials"),
        (lambda: oddsmith.sweep("fire", exact="no"), "True or False"),
        (lambda: oddsmith.sweep("fire", hit="2d"), 'hit: "2d": not dice'),
        (lambda: oddsmith.compare("fire", change="fire.spreads_on=12"), "Write a dict"),
        (lambda: oddsmith.tune("fire", vary="points", target=0.1), "outcome=number"),
        (lambda: oddsmith.trace("fire", until=True), "not an outcome"),
    ],
)
def test_a_call_of_the_wrong_shape_is_told_the_right_one(call, message):
    with pytest.raises(BadInput, match=message):
        call()


def test_dice_odds_takes_a_list_and_a_bound_as_text():
    odds = oddsmith.dice_odds(["2d6", "d8"], at_least="7")
    assert odds["at_least"].tolist() == pytest.approx([21 / 36, 0.25])


def test_a_number_that_the_rule_never_reads_is_pointed_out():
    unused = {"fire.spreads_on": 13}
    assert "uses nothing of that change" in oddsmith.compare("attack", against=unused).findings
    assert "uses nothing" not in oddsmith.compare("fire", against=unused, exact=True).findings
    assert "attack does not use fire.spreads_on here." in repr(oddsmith.exact("attack", unused))
    assert "adds nothing while surface=none" in repr(oddsmith.exact("footing", variable="surface"))
