"""House rules that read too much for a table, which are played live on all trials at once."""

import math
import operator
import random
from collections import Counter
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from pytest import approx

import oddsmith
from encounters.fights import roster
from oddsmith import BadInput, Die, pick, pool, replaces, roll
from oddsmith.encounters.turn import strike, take_blow
from oddsmith.engine.paired import outcomes_by_trial
from oddsmith.engine.sampling.sampler import KeyedSampler
from oddsmith.inputs.grid import Grid
from oddsmith.inputs.setup import Setup
from oddsmith.plain.mechanics.crowds import live, probing, shelf
from oddsmith.plain.mechanics.crowds.varying import Split, interruptible, number_of
from oddsmith.rules.attack import blow


@replaces("strike")
def vampire(usual, fighter, foe, weapon):
    before = foe.hit_points
    usual(fighter, foe, weapon)
    drained = math.ceil((before - foe.hit_points) / 2)
    fighter.hit_points = min(fighter.hit_points + drained, fighter.full_hit_points)


@replaces("turn")
def frenzy(usual, fighter, foe):
    usual(fighter, foe)
    if 0 < 2 * fighter.hit_points <= fighter.full_hit_points and foe.hit_points:
        usual(fighter, foe)
    if not foe.hit_points:
        fighter.hit_points += 2


@replaces("strike")
def riposte(usual, fighter, foe, weapon):
    before = foe.hit_points
    usual(fighter, foe, weapon)
    if foe.hit_points == before and "parried" not in foe.marks and roll("d6") <= before:
        foe.marks.add("parried")
        strike(foe, fighter, foe.attacks[0][0])


@replaces("turn")
def gambler(usual, fighter, foe):
    lead = fighter.hit_points - foe.hit_points
    if pick(["bold", "shy"]) == "bold" and max(pool("2d3")) > lead:
        take_blow(foe, roll(f"d{2 + abs(lead) // 3}"), None, "")
        fighter.hit_points -= Fraction(1, 2) * foe.hit_points > 2
    else:
        usual(fighter, foe)


@replaces("turn")
def careless(usual, fighter, foe):
    try:
        usual(fighter, foe)
        fighter.hit_points -= 4 // (foe.hit_points % 3) // 4
    except:  # noqa: E722
        fighter.stunned = True
    finally:
        foe.marks.add("met")


@replaces("take_blow")
def loses_heart(usual, fighter, damage, poison, cause):
    usual(fighter, damage + (2 * fighter.hit_points < fighter.full_hit_points), poison, cause)
    if 0 < 6 * fighter.hit_points // fighter.full_hit_points < roll("d4"):
        fighter.fled = True


@replaces("strike")
def finishes_off(usual, fighter, foe, weapon):
    struck = blow(fighter.thac0 - foe.ac, weapon, 0)
    if struck.hit:
        take_blow(foe, struck.damage * (1 + (roll("d4") > foe.hit_points)), None, "")


RULES = vampire, frenzy, riposte, gambler, careless, loses_heart, finishes_off
HOUSES = {house.__name__: [house] for house in RULES}
HOUSES["stacked"] = [vampire, riposte, frenzy, loses_heart]
SIDES = {
    "red": roster({"hit_points": "1d3+4", "weapon": "1d2/1d3", "thac0": 16}),
    "blue": roster({"hit_points": 4, "weapon": "1d3", "count": 2}),
    "red_ground.danger": "risky",
    "red_ground.surface": "uncertain",
    "rounds": 2,
}


@pytest.fixture
def calls_played_live(monkeypatch):
    """Small fights go live too, so that exact odds, which never do, can judge them."""
    monkeypatch.setattr(probing, "_MOST_PLAYS", 0)
    monkeypatch.setattr(shelf, "_recent", [])
    play, calls = live.Live._play, []
    monkeypatch.setattr(live.Live, "_play", lambda *given: calls.append(play(*given)))
    return calls


@pytest.mark.parametrize("name", HOUSES)
def test_live_play_has_the_odds_of_the_tables(name, calls_played_live):
    house, trials = HOUSES[name], 60_000
    exact = oddsmith.exact("skirmish", SIDES, house=house).summary()
    calls_played_live.clear()
    margin = 4.5 * exact["sd"] / trials**0.5 + 5 / trials
    for grouped in (True, False):
        effort = {"trials": trials, "grouped": grouped, "seed": 1, "workers": 1}
        found = oddsmith.simulate("skirmish", SIDES, house=house, **effort).summary()
        assert ((found["mean"] - exact["mean"]).abs() <= margin).all()
    paired = oddsmith.compare("skirmish", SIDES, against=house, trials=trials, seed=1, workers=1)
    assert ((paired.set_index("outcome")["after"] - exact["mean"]).abs() <= margin).all()
    assert calls_played_live


@pytest.mark.parametrize("name", HOUSES)
def test_a_live_trial_is_the_same_in_any_batch_and_can_be_traced(name, calls_played_live):
    def trials(first, n):
        rule = Grid.of(Setup.of("skirmish", HOUSES[name]), SIDES).only_cell("").rule.readied([])
        found = outcomes_by_trial(rule, KeyedSampler(3), first, n)
        return {name: np.broadcast_to(each, n).tolist() for name, each in found.items()}

    together = trials(0, 300)
    for first in range(0, 300, 30):
        assert trials(first, 1) == {name: [each[first]] for name, each in together.items()}
    assert oddsmith.trace("skirmish", SIDES, house=HOUSES[name], seed=1).story.events


def test_a_vampire_among_giants_heals_as_worked_by_hand():
    """Neither misses. Red takes 1d20, and then deals 1d20 and heals half of it."""
    giant = {"hit_points": "1d300+199", "weapon": "1d20", "thac0": -20}
    house, situation = [{"attack.misses_on": 0}, vampire], {"red": giant, "blue": giant}
    found = oddsmith.simulate(
        "duel", situation, first="blue", rounds=1, house=house, trials=200_000, seed=1
    )
    dice = range(1, 21)
    healed = sum(min(taken, (dealt + 1) // 2) for taken in dice for dealt in dice) / 400
    assert found.mean("red_hit_points") == approx(349.5 - 10.5 + healed, abs=0.8)
    assert found.mean("blue_hit_points") == approx(349.5 - 10.5, abs=0.8)


@pytest.mark.parametrize("mechanic", ["turn", "strike"])
def test_a_house_rule_that_only_looks_meets_the_same_dice(mechanic, calls_played_live):
    @replaces("turn")
    def watch_turn(usual, fighter, foe):
        if fighter.hit_points + foe.hit_points < 1000:
            usual(fighter, foe)

    @replaces("strike")
    def watch_strike(usual, fighter, foe, weapon):
        if fighter.hit_points + foe.hit_points < 1000:
            usual(fighter, foe, weapon)

    house = {"turn": watch_turn, "strike": watch_strike}[mechanic]
    situation = {"red.hit_points": "9d8", "blue.hit_points": "9d8", "rounds": 5}
    found = oddsmith.compare("duel", situation, against=house, trials=2_000, seed=1, workers=1)
    assert calls_played_live
    assert not found["difference"].any()


def is_whole(number):
    return type(number) is int


def fits_a_decimal(number):
    try:
        return Decimal(number) > 0
    except TypeError:
        return False


NOUGHT = 0


@pytest.mark.parametrize(
    "holds",
    [
        is_whole,
        fits_a_decimal,
        lambda number: number // 1000 is NOUGHT and number is +number,
        lambda number: isinstance(number, int),
        lambda number: (Die("d4") + number).low == number + 1,
    ],
)
def test_a_house_rule_cannot_tell_how_it_is_played(holds, calls_played_live):
    """All of these hold for a plain number, so red always runs away."""

    @replaces("turn")
    def wary(usual, fighter, foe):
        fighter.fled = holds(fighter.hit_points)

    situation = {"red.hit_points": "3d8", "first": "red", "rounds": 1}
    found = oddsmith.simulate("duel", situation, house=wary, trials=500, seed=1, grouped=False)
    assert found.mean("blue_wins") == 1


def test_nor_can_it_under_one_that_is_live(calls_played_live):
    @replaces("turn")
    def wary(usual, fighter, foe):
        fighter.fled = is_whole(fighter.hit_points)

    @replaces("turn")
    def by_name(usual, fighter, foe):
        if fighter.hit_points + foe.hit_points:
            usual(fighter, foe=foe)

    situation = {"red.hit_points": "3d8", "first": "red", "rounds": 1}
    effort = {"trials": 500, "seed": 1, "grouped": False}
    assert (
        oddsmith.simulate("duel", situation, house=[wary, by_name], **effort).mean("blue_wins") == 1
    )
    assert calls_played_live


def test_one_that_could_tell_is_refused_where_tables_would_take_minutes():
    @replaces("turn")
    def wary(usual, fighter, foe):
        if is_whole(fighter.hit_points + foe.hit_points + foe.full_hit_points):
            usual(fighter, foe)

    with pytest.raises(BadInput, match=r"(?s)def wary.*isinstance for type"):
        oddsmith.simulate("duel", {"red.hit_points": "30d8"}, house=wary, trials=10)


@replaces("turn")
def measures_a_number(usual, fighter, foe):
    if 60 < fighter.hit_points + foe.hit_points < 64:
        len(fighter.hit_points)


@replaces("turn")
def divides_by_nought(usual, fighter, foe):
    if fighter.hit_points:
        fighter.thac0 = 20 + 1 // (fighter.hit_points + foe.hit_points - 70) // 5


@pytest.mark.parametrize(
    ("house", "message"), [(measures_a_number, "'int' has no len"), (divides_by_nought, "zero| 0")]
)
def test_a_slip_in_some_trials_gets_its_line(house, message):
    line = house.__code__.co_firstlineno + 3
    situation = {"red.hit_points": "9d8", "blue.hit_points": "9d8", "rounds": 2}
    with pytest.raises(BadInput, match=f"(?s){line}.*({message})"):
        oddsmith.simulate("duel", situation, house=house, trials=5_000, seed=1, grouped=False)


def test_a_turn_that_never_ends_in_some_trials_is_refused():
    @replaces("turn")
    def dither(usual, fighter, foe):
        while fighter.hit_points + foe.hit_points == 81:
            roll("d2")

    situation = {"red.hit_points": "9d8", "blue.hit_points": "9d8", "rounds": 1}
    with pytest.raises(BadInput, match=r"(?s)def dither.*still going after 500 steps"):
        oddsmith.simulate("duel", situation, house=dither, trials=200, seed=1, grouped=False)


BINARY = [getattr(operator, name) for name in ("add", "sub", "mul", "floordiv", "truediv", "mod")]
BINARY += [operator.lt, operator.ge, operator.eq, min, max, lambda a, b: a and b]
UNARY = [abs, operator.neg, math.floor, math.ceil, int, round, float, lambda x: x**2]
UNARY += [lambda x: len(f"{x}"), lambda x: isinstance(x, int), lambda x: {1: 5}.get(x, 2)]


def random_sum(luck, depth):
    if not depth:
        constant = luck.choice([0, 2, -3, 0.5, True, Fraction(1, 3), 2**40])
        return luck.choice([lambda a, b: a, lambda a, b: b, lambda a, b: constant])
    left, right = random_sum(luck, depth - 1), random_sum(luck, depth - 1)
    one, two = luck.choice(UNARY), luck.choice(BINARY)
    if luck.random() < 0.3:
        return lambda a, b: one(left(a, b))
    return lambda a, b: two(left(a, b), right(a, b))


def told(function, a, b):
    try:
        return repr(function(a, b) + 0)
    except ZeroDivisionError:
        return "nothing"


@pytest.mark.parametrize("seed", range(8))
def test_sums_on_varying_numbers_are_those_of_python(seed):
    luck = random.Random(seed)
    for _ in range(40):
        function = random_sum(luck, 3)
        pairs = [(luck.randint(-6, 9), luck.choice([0, 1, 7, 50_000])) for _ in range(25)]
        found, batches = Counter(), [np.array(pairs, np.int32).T]
        while batches:
            a, b = batch = batches.pop()
            try:
                with interruptible():
                    result = told(function, number_of(a), number_of(b))
            except Split as split:
                batches += [batch[:, flags] for flags in split.parts()]
            else:
                found.update((*pair, result) for pair in batch.T.tolist())
        assert found == Counter((a, b, told(function, a, b)) for a, b in pairs)
