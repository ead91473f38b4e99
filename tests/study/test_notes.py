"""What a rule or its input has to say reaches every kind of answer."""

from typing import ClassVar

import pytest

import oddsmith
from oddsmith import Die, Rule, d4


class Talker(Rule):
    caveats: ClassVar = {"cut_off": "{share} of these were cut off."}
    weapon: Die = Die("1d6")
    limit: int = 1
    bonus: int = 0

    def remarks(self):
        return [f"Remark {n} at {self.limit}." for n in range(30)]

    def start(self, roll):
        return {"harm": roll(self.weapon, "harm"), "cut_off": roll(d4, "time") <= self.limit}


def goal(situation):
    return {"rule": Talker, "situation": situation, "outcome": "harm", "at_most": 9}


ANSWERS = {
    "simulate": lambda s, **o: oddsmith.simulate(Talker, s, outcome="harm", **o or {"exact": True}),
    "run": lambda s, **o: oddsmith.sweep(Talker, s, outcome="harm", **o),
    "distribution": lambda s, **o: oddsmith.sweep(Talker, s, distribution="harm", **o),
    "compare": lambda s, **o: oddsmith.compare(Talker, s, change={"bonus": 1}, outcome="harm", **o),
    "tune": lambda s, **o: oddsmith.tune(Talker, s, vary={"bonus": 0}, target={"harm": 5}, **o),
    "goals": lambda s, **o: oddsmith.tune(goals=goal(s), vary={"bonus": "0,1"}, **o),
    "sensitivity": lambda s, **o: oddsmith.sensitivity(Talker, s, outcome="harm", **o),
    "readings": lambda s, **o: oddsmith.readings(Talker, s, outcome="harm", **o),
    "check": lambda s, **o: oddsmith.check(goal(s), **o),
}


@pytest.mark.parametrize("kind", [*ANSWERS, "trace"])
def test_every_remark_and_how_dice_were_read_reach_the_answer(kind):
    ask = ANSWERS.get(kind, lambda situation: oddsmith.trace(Talker, situation))
    shown = ask({"weapon": "2-8"})._repr_html_()
    assert "2-8 read as 2d4" in shown
    assert all(f"Remark {n} at 1." in shown for n in range(30))


@pytest.mark.parametrize("kind", ANSWERS)
def test_a_caveat_is_given_though_its_outcome_was_not_asked_for(kind):
    shown = ANSWERS[kind]({"limit": 1})._repr_html_()
    assert "25% of these were cut off." in shown
    assert "cut_off" not in shown
    assert "cut off" not in ANSWERS[kind]({"limit": 0})._repr_html_()
    sampled = ANSWERS[kind]({"limit": 4}, trials=1000, seed=1)._repr_html_()
    assert "100% of these were cut off." in sampled


def test_a_grid_gives_the_largest_share_and_counts_the_remarks_that_it_leaves_out():
    notes = oddsmith.sweep(Talker, limit="0..2").answer.notes
    assert "Up to 50% of these were cut off." in notes
    assert "Other cells have 48 more remarks. Run a cell to see its own." in notes


def test_a_comparison_gives_the_remarks_of_both_sides_in_full():
    notes = oddsmith.compare(Talker, change={"limit": 2}).answer.notes
    assert {"Remark 29 at 1.", "Remark 29 at 2."} <= set(notes)


def test_a_fight_with_a_limit_says_what_share_it_cut_off():
    sure_to_last = {"red.hit_points": 50, "blue.hit_points": 50, "rounds": 1}
    notes = oddsmith.sweep("duel", sure_to_last, outcome="red_wins").answer.notes
    assert any("cut off 100%" in note for note in notes)


def test_a_swept_side_is_described_once_with_the_span_of_its_figures():
    swept = {"blue.cutthroat.count": "3,1,2,15", "blue.chief.hit_points": "8,2d8"}
    notes = oddsmith.sweep("skirmish", swept, trials=9).answer.notes
    [blue] = [note for note in notes if note.startswith("blue")]
    assert "1 Chief (fighter 3, 8 or 2d8 hp, AC 5," in blue
    assert "; 1 to 15 Cutthroat (thief 1, 1d6+3 hp," in blue


def test_the_sides_of_a_comparison_are_described_apart():
    found = oddsmith.compare("skirmish", change={"blue.cutthroat.count": 1}, trials=9)
    sides = [note for note in found.answer.notes if "Cutthroat" in note]
    assert [note.split("; ")[1][:3] for note in sides] == ["3 C", "1 C"]
    assert [note.partition(" (")[0] for note in sides] == ["blue", "After the change, blue"]


@pytest.mark.parametrize(("watch", "name"), [(None, "Sergeant"), ("chief", "Chief")])
def test_an_answer_says_who_is_watched_only_where_it_shows_that_outcome(watch, name):
    def notes(**options):
        return " ".join(oddsmith.sweep("skirmish", watch=watch, trials=9, **options).answer.notes)

    assert f"watched_is_out: {name} is watched." in notes()
    assert "watched" not in notes(outcome="red_wins")
