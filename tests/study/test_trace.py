import numpy as np
import pytest

import oddsmith
from oddsmith import BadInput, Rule, d6, d20


class Guards(Rule):
    def start(self, roll):
        wits = roll(d6, "wits") + np.array([[5], [10]])
        awake = roll(d20 <= wits, "listen")
        return {"awake": awake, "blows": roll.scope("Ana")(d6, "blow", where=awake[0])}

    def outcomes(self, state):
        return {"first_woke": state["awake"][0], "blows": state["blows"]}


@pytest.mark.parametrize("seed", range(8))
def test_the_rolls_of_a_trace_add_up_to_its_outcomes(seed):
    found = oddsmith.trace("fire", protection="green", points=100, seed=seed)
    rolls = found.rolls
    assert rolls.result[rolls.label != "ignition"].sum() == found.outcomes["damage"]
    [ignition] = rolls[rolls.label == "ignition"].itertuples()
    assert (ignition.face <= 11) == found.outcomes["ignited"]


@pytest.mark.parametrize("seed", range(8))
def test_each_creature_has_its_roll_and_a_roll_not_made_is_not_told(seed):
    found = oddsmith.trace(Guards, seed=seed)
    rolls = found.rolls.set_index("label")
    assert rolls.dice["listen 2"] == f"1d20<={rolls.result['wits'] + 10}"
    assert (rolls.face["listen 1"] <= rolls.result["wits"] + 5) == found.outcomes["first_woke"]
    assert ("Ana: blow" in rolls.index) == found.outcomes["first_woke"]


def test_until_finds_a_rare_trial_and_tells_that_one():
    found = oddsmith.trace("fire", points=200, until="damage>=40", seed=1)
    rolls = found.rolls
    assert found.story.trial > 64
    assert rolls.result[rolls.label != "ignition"].sum() == found.outcomes["damage"] >= 40


def test_a_seed_repeats_a_trace():
    first, again, other = (
        repr(oddsmith.trace("duel", seed=seed).story.events) for seed in (1, 1, 2)
    )
    assert first == again != other


def test_a_condition_that_never_happens_is_refused():
    with pytest.raises(BadInput, match="never happened in 5,000 trials"):
        oddsmith.trace("fire", structure="brick", until="ignited", trials=5_000)
