import pytest

import oddsmith
from oddsmith import BadInput, roll, rule

SHARPER = {"rule": "attack", "outcome": "damage", "situation": {"modifier": 1}}
SHARPER |= {"more_than": {"modifier": 0}}


@rule
def loot(most=4):
    found = roll(f"d{most}")
    return {"coins": found, "part": found / most}


@pytest.mark.parametrize(
    "ask",
    [
        lambda: oddsmith.check([SHARPER], precision="1%"),
        lambda: oddsmith.tune("attack", vary={"ac": "0..9"}, target={"damage": "50%"}),
        lambda: oddsmith.tune(loot, vary={"most": "1..3"}, target={"coins": "50%"}),
        lambda: oddsmith.simulate("attack", precision="1%"),
        lambda: oddsmith.compare("attack", change={"ac": 5}, precision="1%"),
    ],
)
def test_a_percentage_of_an_amount_is_refused(ask):
    with pytest.raises(BadInput, match=r"% suits a chance or a share, and \w+ is an amount"):
        ask()


def test_the_refusal_works_out_the_amount():
    # 11 hits in 20, of 4.5 each.
    with pytest.raises(BadInput, match=r"20% of its mean here, 2\.4[78], is 0\.495"):
        oddsmith.tune("attack", vary={"ac": 10}, target={"damage": "20%"})


@pytest.mark.parametrize("vary", [None, {"attack.misses_on": "1..2"}])
def test_a_goal_keeps_its_plain_fraction_and_says_so(vary):
    goals = [SHARPER | {"name": "Sharper", "by": "20%"}]
    found = oddsmith.tune(goals=goals, vary=vary) if vary else oddsmith.check(goals)
    assert (found.passed, found.at_least[0]) == (True, 0.2)  # one more hit in 20 adds 0.225
    [note] = found.answer.notes
    assert note.startswith("Sharper: by is read as 0.2, since 20% suits a chance or a share")
    assert note.endswith("is 0.495.")


def test_chances_and_shares_take_percentages():
    wading = {"rule": "immersion", "situation": {"depth": "neck"}, "outcome": "mass_lost"}
    assert oddsmith.check([wading | {"at_least": "1%"}, SHARPER | {"by": 0.2}]).passed
    tuned = oddsmith.tune(loot, vary={"most": "1..6"}, target={"part": "75%"})
    assert tuned["most"].iloc[0] == 2
    run = oddsmith.sweep("attack", outcome="hit", precision="0.2%", seed=1)
    assert 0.002 < run["high"].iloc[0] - run["low"].iloc[0] <= 0.004
