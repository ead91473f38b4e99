"""Files as users keep them in format 1. They are frozen: mend the reader, never the files."""

from pathlib import Path

import pytest
from pytest import approx

import oddsmith
from oddsmith.encounters.roster import load_roster
from oddsmith.model.rulebook import Book

STORED = Path(__file__).with_name("format_1")
# From tests/cases/rules.csv.
LAMP_OIL, HOLY_WATER, FIRST_BLOW_WINS = 2.5925, 1.206, 0.55546857435


def mean(rule, outcome, situation, **options):
    return oddsmith.exact(rule, situation, **options).summary()["mean"][outcome]


@pytest.mark.parametrize(
    ("rule", "outcome", "situation", "wanted"),
    [
        ("fire", "ignited", {"protection": "green"}, 8 / 20),
        # One point, and then two more in a row, each on 12 or better.
        ("fire", "destroyed", {"structure": "palisade", "hit": 1}, (9 / 20) ** 2),
        ("grenade", "target_damage", {}, 2 * LAMP_OIL),
        ("footing", "stood", {"surface": "risky", "handhold": True}, (12 - 2) / 20),
    ],
)
def test_a_stored_house_file_changes_all_that_it_names(rule, outcome, situation, wanted):
    assert mean(rule, outcome, situation, house=STORED / "house.toml") == approx(wanted)


def test_a_stored_house_file_sets_a_flag():
    assert "stun = false" in oddsmith.rulebook("duel", house=STORED / "house.toml")


def test_a_stored_goals_file_gives_each_goal_its_figure_and_verdict():
    found = oddsmith.check(STORED / "goals.toml")
    wanted = [11 / 20, 8 / 20, 10 / 20, 12 / 20, 4 / 8, 9 / 20 - 1, 5 / 20, LAMP_OIL]
    assert list(found["mean"]) == approx(wanted)
    assert list(found.verdict) == ["pass", "fail", *["pass"] * 6]


def test_a_stored_goal_takes_a_percentage_of_an_amount_as_a_plain_fraction():
    found = oddsmith.check(STORED / "percentages.toml")
    assert list(found["mean"]) == approx([11 / 20 * 4.5, 1 / 20 * 4.5])
    assert (list(found.at_least), list(found.verdict)) == ([0.5, 0.25], ["pass", "fail"])


def test_a_stored_formation_places_every_creature():
    placed = {"formation": STORED / "formation.toml"}
    assert mean("grenade", "foe_damage", placed) == approx(2 * LAMP_OIL)
    assert mean("grenade", "friend_damage", placed) == approx(LAMP_OIL)
    assert mean("grenade", "foe_damage", placed | {"kind": "holy_water"}) == approx(HOLY_WATER)


@pytest.mark.parametrize("red", ["champion.csv", "character_sheet.csv"])
def test_a_stored_roster_fights_as_the_same_duellist_does(red):
    sides = {"red": STORED / red, "blue": STORED / "champion.csv", "first": "red"}
    assert mean("skirmish", "red_wins", sides) == approx(FIRST_BLOW_WINS)


def test_every_column_of_a_stored_roster_is_read():
    thief, ghoul = load_roster(STORED / "roster.csv").groups(Book())
    abilities = ("strength", "dexterity", "constitution", "intelligence", "wisdom")
    assert [getattr(thief, name) for name in abilities] == [10, 17, 11, 13, 8]
    assert (thief.name, thief.profession, thief.level, thief.save) == ("Thief", "thief", 2, 14)
    assert (thief.poison, thief.grenade, thief.sleeper) == ("vex", "lamp_oil", "light")
    assert (ghoul.count, ghoul.thac0, ghoul.ac) == (3, 19, 6)
    assert (ghoul.unholy, ghoul.creature) == (True, "magical")
    assert (ghoul.hit_points.mean, ghoul.attacks[0][0].damage.mean) == approx((11, 5))


def test_a_stored_study_answers_every_question(tmp_path):
    oddsmith.report(STORED / "study.toml", out=tmp_path / "out", seed=1)
    text = "".join(page.read_text("utf-8") for page in (tmp_path / "out").glob("*.md"))
    figures = {
        "0.45 squared": "20.25%",
        "0.35 squared": "12.25%",
        "0.65 squared": "42.25%",
        "a 4 on 2d4": "18.75%",
        "one of two pots lights, on 11": "79.75%",
        "the same on 8": "64%",
        "the first blow wins": "55.55%",
        "0.45 cubed": "9.11",
    }
    assert [what for what, figure in figures.items() if figure not in text] == []
