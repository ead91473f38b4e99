import subprocess
import sys

import numpy as np
import pytest
from pytest import approx
from study_helpers import DATA, command, means

import oddsmith
from oddsmith import Rule, d6, d10

RISK = f"{DATA / 'rules' / 'risk.py'}:Risk"
DEATH_SAVES, MORALE = DATA / "rules" / "death_saves.py", DATA / "rules" / "morale.py"


class Ironsworn(Rule):
    def start(self, roll):
        action = roll(d6, "action")
        return {"beaten": sum(action > roll(d10, "challenge") for _ in range(2))}


@pytest.mark.parametrize(("armies", "wins"), [(3, 0.470251), (5, 0.506203), (10, 0.567593)])
def test_risk_has_its_published_odds(armies, wins):
    battle = {"attackers": armies, "defenders": armies}
    assert means(oddsmith.exact(RISK, battle))["attacker_wins"] == approx(wins, abs=1e-6)
    for grouped in (True, False):
        sampled = oddsmith.simulate(RISK, battle, trials=200_000, seed=1, grouped=grouped)
        assert means(sampled)["attacker_wins"] == approx(wins, abs=0.004)


def test_death_saves_have_their_published_odds():
    assert means(oddsmith.exact(DEATH_SAVES))["survives"] == approx(0.595125)


def test_ironsworn_has_its_published_odds():
    found = oddsmith.exact(Ironsworn).distribution("beaten")
    assert list(found) == approx([0.5917, 0.3167, 0.0917], abs=5e-5)


def test_morale_takes_house_rules_for_its_own_section():
    assert means(oddsmith.exact(MORALE)) == approx({"holds": 21 / 36, "routs": 6 / 36})
    found = oddsmith.exact(MORALE, leader_down=True, house={"morale.leader_penalty": 4})
    assert means(found)["holds"] == approx(3 / 36)


def test_a_rule_from_a_file_goes_to_workers_from_the_command_line():
    sweep = ["run", RISK, "attackers=3,5", "--outcome", "attacker_wins", "--format", "csv"]
    one, two = (command(*sweep, "--seed", 1, "--workers", workers).stdout for workers in (1, 2))
    assert one == two
    assert float(two.splitlines()[1].split(",")[2]) == approx(0.470251, abs=0.002)


RULE_FILE = """
from oddsmith import Rule, Section, entry
class Numbers(Section, name="edited"):
    {entry}: int = entry({value})
class Edited(Rule):
    def start(self, roll):
        return self.book[Numbers].{entry}
"""


def test_a_file_that_is_edited_is_read_again_even_when_the_edit_is_undone(tmp_path):
    path = tmp_path / "edited.py"
    for entry, value in [("first", 1), ("second", 2), ("first", 1)]:
        path.write_text(RULE_FILE.format(entry=entry, value=value))
        assert means(oddsmith.exact(path)) == {"result": value}
        assert means(oddsmith.exact(path, {f"edited.{entry}": 7})) == {"result": 7}


def test_a_file_may_import_one_beside_it_and_what_it_prints_stays_out_of_the_data(tmp_path):
    (tmp_path / "my_mechanics.py").write_text("def doubled(x): return 2 * x")
    (tmp_path / "mine.py").write_text(
        "from oddsmith import *\nimport my_mechanics\nprint('hello')\nclass Mine(Rule):\n"
        "    n: int = 1\n    def start(self, roll): return my_mechanics.doubled(self.n)"
    )
    done = command("run", tmp_path / "mine.py", "n=1,4", "--workers", 2, "--format", "csv")
    assert [line.split(",")[2] for line in done.stdout.splitlines()] == ["mean", "2.0", "8.0"]


def test_a_description_lists_the_situation_the_outcomes_and_the_numbers():
    tables = oddsmith.describe_rule(RISK).description.tables
    assert [row[:2] for row in tables["Situation"][1:]] == [["attackers", "3"], ["defenders", "3"]]
    assert tables["Outcomes"][1][0] == "attacker_wins"
    assert tables["Readings"][1][:2] == ["risk.ties_to", "defender, attacker"]
    assert tables["Numbers"][1][:3] == ["risk.attack_dice", "3", "text"]


CELL = """
from __future__ import annotations
from enum import Enum
from typing import Literal, NamedTuple
import numpy as np
from oddsmith import *

class Stance(Enum):
    BOLD = "bold"
    WARY = "wary"

class Pool(Section, name="pool"):
    hits_on: int = entry(%d)
    bonus: dict[Stance, int] = entry({Stance.BOLD: 1, Stance.WARY: 0})
    keep: Literal["best", "worst"] = reading("best")

class Pair(NamedTuple):
    hit: Flags

class Volley(Rule):
    size: int
    stance: Stance = Stance.WARY

    def start(self, roll: Roll) -> Pair:
        pool, both_archers = self.book[Pool], np.ones((2, roll.n), bool)
        dice = np.sort([roll(d6, "pool", both_archers) for _ in range(self.size)], axis=0)
        kept = dice[-1 if pool.keep == "best" else 0]
        return Pair(kept + pool.bonus[self.stance] >= pool.hits_on)

    def outcomes(self, pair):
        return {"hits": count(pair.hit)}
"""

LATER_CELL = """
from pytest import approx

def hits(size, hits_on):
    return 2 * (1 - ((hits_on - 1) / 6) ** size)

asked = {"workers": 2, "seed": 1}
assert exact(Volley(size=2)).summary()["mean"]["hits"] == approx(hits(2, 6))
found = simulate(Volley, size=3, grouped=False, trials=300_000, **asked)
assert found.summary()["mean"]["hits"] == approx(hits(3, 6), abs=0.01)
found = sweep(Volley, {"pool.bonus.bold": 2}, size=2, stance="all", exact=True, **asked)
assert list(found["mean"]) == approx([hits(2, 4), hits(2, 6)])
assert list(found["pool.bonus.bold"]) == [2, 2]
found = compare(Volley(size=2), change={"stance": Stance.BOLD}, trials=300_000, **asked)
assert found.difference[0] == approx(hits(2, 5) - hits(2, 6), abs=0.01)
found = tune(Volley, vary={"size": "1..3", "pool.hits_on": "3..6"}, target={"hits": 1.5}, **asked)
assert list(found.iloc[0, :2]) == [2, 4]
found = sensitivity(Volley, size=2, **asked)
assert set(found.name) == {"pool.hits_on", "pool.bonus.wary"}
assert readings(Volley, size=2, **asked).after[0] == approx(2 / 36)
goal = {"rule": Volley, "situation": {"size": "1,2"}, "outcome": "hits", "at_least": 0.5}
assert list(check([goal], **asked).verdict) == ["fail", "pass"]
assert check({"rule": Volley(size=2), "outcome": "hits", "at_least": 0.5}).passed
assert tune(goals=[goal], vary={"pool.hits_on": "3..6"}, **asked)["pool.hits_on"][0] == 5
assert len(trace(Volley, size=3).rolls) == 6
assert "required" in repr(describe_rule(Volley))
print("done")
"""


def test_a_rule_from_a_notebook_cell_that_was_run_three_times_gets_every_tool():
    cells = [CELL % 4, "exact(Volley, {'pool.hits_on': 3}, size=1)", CELL % 5, CELL % 6, LATER_CELL]
    notebook = f"for cell in {cells!r}: exec(compile(cell, '<cell>', 'exec'), globals())"
    done = subprocess.run([sys.executable, "-c", notebook], capture_output=True, text=True)
    assert done.stdout == "done\n", done.stderr


class BonusAfterExplosions(Rule):
    def start(self, roll):
        total = roll(d6)
        again = total == 6
        while again.any():
            more = roll(d6, where=again)
            total, again = total + more, more == 6
        return total + roll(d6)


class Flurry(Rule):
    def start(self, roll):
        blows = roll(d6)
        landed = sum(roll(d6, where=blows > blow) for blow in range(np.max(blows)))
        return landed + 100 * roll(d6)


class FlurryWithoutWhere(Rule):
    def start(self, roll):
        blows = roll(d6, "blows")
        landed = sum(roll(d6, "blow") * (blows > blow) for blow in range(np.max(blows)))
        return landed + 100 * roll(d6, "finish")


@pytest.mark.parametrize(
    ("rule", "effort", "mean"),
    [
        (BonusAfterExplosions, {"exact": True}, 4.2 + 3.5),
        (BonusAfterExplosions, {"seed": 1}, 4.2 + 3.5),
        (Flurry, {"exact": True}, 3.5**2 + 350),
        (Flurry, {"seed": 1}, 3.5**2 + 350),
        (FlurryWithoutWhere, {"seed": 1}, 3.5**2 + 350),
    ],
)
def test_a_roll_that_is_skipped_when_no_trial_needs_it_leaves_later_rolls_alone(rule, effort, mean):
    assert means(oddsmith.simulate(rule, **effort))["result"] == approx(mean, rel=0.005)
