"""Each mechanic is replaced in turn. The single rules and the siege move as worked out here."""

import math

import pytest
from pytest import approx

import oddsmith
from oddsmith import Book, replaces, roll
from oddsmith.inputs.python_houses import mechanic_called, mechanic_names


@replaces("attack_die")
def advantage(usual):
    return max(usual(), roll("d20", "house die"))


def reaching(needs):
    return 1 - ((needs - 1) / 20) ** 2


@replaces("attack_roll")
def second_chance(usual, needs, slips_on):
    attack = usual(needs, slips_on)
    return attack._replace(hit=roll("d2", "house die") == 2 or attack.hit)


def given_a_second_chance(needs):
    return 1 - (needs - 1) / 40


@replaces("weapon_damage")
def heavier(usual, weapon):
    return usual(weapon) + roll("d4", "house die")


@replaces("blow")
def glancing(usual, needs, weapon, slips_on):
    blow = usual(needs, weapon, slips_on)
    return blow._replace(damage=blow.damage + roll("d2", "house die"))


@replaces("shot")
def sharper(usual, needs, missile):
    hit, damage = usual(needs, missile)
    return hit, damage + hit * roll("d2", "house die")


@replaces("engine_shot")
def battering(usual, needs, engine):
    shot = usual(needs, engine)
    return shot._replace(structure_damage=shot.damage // 6 * roll("d2", "house die"))


@replaces("splinter")
def never_misses(usual, needs):
    return True, roll("d2", "house die")


@replaces("poison_save")
def second_save(usual, needs):
    return roll("d20", "house die") >= needs or usual(needs)


@replaces("poison_dose")
def lingering(usual, poison, needs):
    poisoned, damage = usual(poison, needs)
    return poisoned, damage + roll("d4", "house die")


@replaces("footing_check")
def on_3d6(usual, score):
    return roll("3d6", "house die") <= score


@replaces("fire_attack")
def damp(usual, hit, structure, protection):
    ignited, damage = usual(hit, structure, protection)
    return roll("d4", "house die") == 1 and ignited, damage


@replaces("fire_spread")
def one_flare(usual, dice, fought):
    """It fails for a fire of no dice, which must never be asked for."""
    return roll("d2", "house die") * 100 * (dice // dice)


@replaces("grenade_throw")
def two_tries(usual, needs, dexterity, distance):
    return (
        usual(needs, dexterity, distance) if roll("d2", "house die") == 1 else (0, 0, *[False] * 3)
    )


@replaces("grenade_burst")
def duds(usual, kind, delivery, surface):
    return usual(kind, delivery, surface) if roll("d4", "house die") > 1 else (False, 0, 0)


@replaces("grenade_burst")
def brittle(usual, kind, delivery, surface):
    return usual(kind, delivery, "hard" if roll("d2", "house die") == 1 else surface)


@replaces("round_of_waking")
def slow_to_wake(usual, sleeper, stimulus, distance):
    return usual(sleeper, stimulus, distance) + roll("d2", "house die")


SPLINTERS = {"rounds": 8, "surface": "hard", "bystanders": 2}
QUIET = {"defenders": 0, "engines": 1, "distance": 7, "rounds": 5}
STONES, POTS = QUIET | {"missile": "plain"}, QUIET | {"missile": "greek_fire"}
ROCKS = {"defenders": 0, "engines": 0, "rocks": 2, "rounds": 1}
ARROWS = {"engines": 1, "missile": "plain", "defenders": 1, "rounds": 1, "hit_points": 1}
DOSES = {"attacks": 2}


def attacks(house, chance):
    """A catapult at 7 hexes and a hex need 10, a rock from 40 feet 12, and an arrow 17."""
    hit = chance(10)
    return [
        (house, "attack", {}, "hit", hit),
        (house, "attack", {"thac0": "1d2+18"}, "damage", (hit + chance(9)) / 2 * 4.5),
        (house, "grapple", {}, "first_throw", chance(15)),
        (house, "grapple", {"use": "weapon", "rounds": 1}, "damage", chance(18) * 2.5),
        (house, "immersion", {}, "hit", chance(12)),
        (house, "poison", DOSES, "foe_damage", 2 * hit * 6),
        (house, "rocks", {"rocks": 4}, "damage", 4 * chance(12) * 1.5),
        (house, "artillery", {"rounds": 8}, "damage", 2 * hit * 10.5),
        (house, "artillery", SPLINTERS, "shrapnel_damage", 4 * (1 - hit) * hit * 2.5),
        (house, "siege", STONES, "missile_damage", hit * 1.5),
        (house, "siege", POTS, "ignited", hit),
        (house, "siege", ROCKS, "rock_damage", 2 * chance(12) * 1.5),
        (house, "siege", ARROWS, "besiegers_lost", chance(17)),
    ]


MOVES = [
    *attacks(advantage, reaching),
    (advantage, "attack", {}, "hit", 0.7975),
    (advantage, "grapple", {}, "first_throw", 0.51),
    (advantage, "attack", {"attack.criticals": "double"}, "damage", (0.7975 + 0.0975) * 4.5),
    (
        advantage,
        "rocks",
        {"attack.criticals": "double", "rocks": 2},
        "damage",
        3 * (0.6975 + 0.0975),
    ),
    (advantage, "poison", DOSES, "nicked", 1 - 0.99**2),
    (advantage, "grenade", {}, "on_target", 0.7975),
    (advantage, "grenade", {}, "fumble", 1 / 400),
    *attacks(second_chance, given_a_second_chance),
    (second_chance, "grenade", {}, "on_target", 0.55 + 0.4 / 2),
    (heavier, "attack", {}, "damage", 0.55 * 7),
    (glancing, "attack", {}, "damage", 0.55 * 4.5 + 1.5),
    (sharper, "grapple", {"use": "weapon", "rounds": 1}, "damage", 0.15 * 4),
    (sharper, "rocks", {"rocks": 4, "size": "small"}, "damage", 4 * 0.45 * 1.5),
    (sharper, "artillery", SPLINTERS, "shrapnel_damage", 4 * 0.45 * 0.55 * 4),
    (sharper, "siege", STONES, "missile_damage", 0.55 * 3),
    (sharper, "siege", ROCKS | {"size": "small"}, "rock_damage", 2 * 0.45 * 1.5),
    (sharper, "siege", ARROWS | {"hit_points": 7}, "besiegers_lost", 0.2 * 3 / 12),
    # 3d6 reaches 6 in 206 ways, 12 in 81 and 18 in 1.
    (battering, "artillery", {"rounds": 8}, "structure_damage", 2 * 0.55 * 288 / 216 * 1.5),
    (never_misses, "artillery", SPLINTERS, "shrapnel_damage", 4 * 0.45 * 1.5),
    (second_save, "poison", DOSES, "foe_poisoned", 1 - (1 - 0.55 * 0.49) ** 2),
    (second_save, "poison", DOSES, "self_damage", 0.2 * (0.49 * 7.5 + 0.51 * 2.5)),
    (lingering, "poison", DOSES, "foe_damage", 2 * 0.55 * 8.5),
    (on_3d6, "footing", {"surface": "risky", "rounds": 2}, "stood", (81 / 216) ** 2),
    (on_3d6, "footing", {"surface": "risky", "dexterity": "1d2+11"}, "stood", 189 / 432),
    (damp, "fire", {}, "ignited", 0.25),
    (damp, "siege", POTS, "ignited", 0.55 * 0.25),
    (one_flare, "fire", {"protection": "green"}, "destroyed", 0.55),
    (one_flare, "fire", {"protection": "green", "hit": 1, "attacks": 2}, "destroyed", 0.7975),
    (one_flare, "siege", POTS | {"rounds": 6}, "breached", 0.55),
    (two_tries, "grenade", {}, "on_target", 0.775),
    (duds, "grenade", {}, "burst", 0.85 * 0.75),
    (brittle, "grenade", {"surface": "soft"}, "target_damage", 0.425 * (0.55 * 5 + 0.12 * 2.5)),
    (slow_to_wake, "rouse", {}, "rounds_asleep", 3.5),
]
each_move = pytest.mark.parametrize(("house", "rule", "situation", "outcome", "wanted"), MOVES)


@each_move
def test_each_evaluator_gives_the_new_figure(house, rule, situation, outcome, wanted):
    assert oddsmith.exact(rule, situation).mean(outcome) != approx(wanted)
    assert oddsmith.exact(rule, situation, house=house).mean(outcome) == approx(wanted, abs=1e-12)
    for grouped in (True, False):
        options = {"house": house, "trials": 40_000, "seed": 1, "grouped": grouped}
        found = oddsmith.simulate(rule, situation, **options).summary().loc[outcome]
        assert abs(found["mean"] - wanted) < 4.5 * found["sd"] / math.sqrt(40_000)


@each_move
def test_a_comparison_on_the_same_dice_does_too(house, rule, situation, outcome, wanted):
    options = {"against": house, "outcome": outcome, "trials": 20_000, "seed": 1}
    [found] = oddsmith.compare(rule, situation, **options).itertuples()
    sd = oddsmith.exact(rule, situation, house=house).summary().loc[outcome, "sd"]
    assert abs(found.after - wanted) < 4.5 * sd / math.sqrt(20_000)


@each_move
def test_the_trace_shows_the_dice_of_the_house_rule(house, rule, situation, outcome, wanted):
    told = oddsmith.trace(rule, situation, house=house, until=f"{outcome}>0", seed=1)
    assert told.rolls.label.str.endswith("house die").any()


@pytest.mark.parametrize("seed", range(12))
def test_the_dice_of_a_trace_are_those_that_gave_its_outcome(seed):
    told = oddsmith.trace("rocks", rocks=5, house=advantage, seed=seed)
    dice = told.rolls[told.rolls.dice == "1d20"].result.to_numpy().reshape(5, 2)
    assert (dice.max(axis=1) >= 12).sum() == told.outcomes["hits"]
    assert told.rolls[told.rolls.dice == "1d2"].result.sum() == told.outcomes["damage"]


def test_every_mechanic_of_the_single_rules_is_replaced_here():
    every = [mechanic_called(name, Book()) for name in mechanic_names(Book())]
    theirs = {each.name for each in every if ".rules." in each.__module__}
    assert {name for house, *_ in MOVES for name in house.__oddsmith_replaces__} == theirs


@pytest.mark.parametrize(("die", "hit", "nicked"), [("d30", 21 / 30, 2 / 30), ("d20-5", 0.3, 0.35)])
def test_an_attack_die_may_run_past_1_and_20(die, hit, nicked):
    house = replaces("attack_die")(lambda usual: roll(die))
    assert oddsmith.exact("attack", house=house).mean("hit") == approx(hit)
    assert oddsmith.exact("poison", attacks=1, house=house).mean("nicked") == approx(nicked)
    assert oddsmith.exact("attack", thac0=60, house=house).mean("hit") == approx(
        (die == "d30") * 11 / 30
    )
