"""Several attacks, ranks, morale, spells and the rest, each against fights played die by die."""

import random
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from pytest import approx

import oddsmith
from encounters import slow_melee as slow
from encounters.fights import exact, roster, sampled, staged
from encounters.slow_melee import Band, Fighter
from encounters.slow_trials import outliers
from oddsmith import BadInput, Impossible, replaces
from oddsmith.encounters.delve import Delve
from oddsmith.encounters.night_raid import NightRaid
from oddsmith.encounters.skirmish import Skirmish

DATA = Path(__file__).parents[2] / "data"
D3, D4, D6, D8 = ((1, sides, 0) for sides in (3, 4, 6, 8))
SURE = {"attack.misses_on": 0}


def one(hit_points, **scores):
    return Fighter((0, 0, hit_points), **scores)


@pytest.mark.parametrize(
    ("attacks", "wins"),
    [({"weapon": "1d6/1d6/1d8"}, 0.685054), ({"weapon": "1d6", "attacks": 3}, 0.613921)],
)
def test_a_beast_with_three_attacks_beats_the_hero_as_worked_out_apart(attacks, wins):
    beast = roster({"thac0": 15, "hit_points": 20, "ac": 6} | attacks)
    hero = roster({"thac0": 15, "hit_points": 40, "ac": 5})
    found = exact(Skirmish, {"red": beast, "blue": hero, "first": "red"}, {"duel.stun": False})
    assert found["red_wins"] == approx(wins, abs=5e-7)


def test_twenty_attacks_a_turn_are_worked_out_exactly():
    hydra = roster({"weapon": "1d4", "attacks": 20})
    situation = {"red": hydra, "blue": roster({"hit_points": 90, "weapon": 0}), "rounds": 1}
    assert exact(Skirmish, situation)["blue_hit_points"] == approx(90 - 20 * 0.55 * 2.5)


ORCS = [{"count": 3, "hit_points": 7, "weapon": "1d6"}], [one(7, weapon=D6)] * 3
FEATURES = {
    "several attacks": (
        [{"weapon": "1d3/1d3/1d6", "poison": "vex", "hit_points": 20}],
        [one(20, attacks=[[D3, D3, D6]], poison="vex")],
    ),
    "one and two in turn": (
        [{"attacks": "3/2", "hit_points": 25}],
        [one(25, attacks=[[D8], [D8, D8]])],
    ),
    "ranks and missiles": (
        [{"rank": "back", "missile": "1d6", "weapon": "1d3"}, {"hit_points": 9}, {"rank": "back"}],
        [one(15, back=True, missile=D6, weapon=D3), one(9), one(15, back=True)],
    ),
    "only a missile": (
        [{"weapon": "Nil", "missile": "2d8"}],
        [one(15, weapon=None, missile=(2, 8, 0))],
    ),
    "morale": (
        [
            {"count": 4, "hit_points": 4, "morale": 6},
            {"hit_points": 5, "morale": 9},
            {"hit_points": 3},
        ],
        [*[one(4, morale=6)] * 4, one(5, morale=9), one(3)],
    ),
    "healing": (
        [{}, {"heal": "1d8", "heals": 2, "hit_points": "2d6"}],
        [one(15), Fighter((2, 6, 0), heal=D8, heals=2)],
    ),
    **{
        f"a spell, save {save}": (
            [{"spell": "2d4", "spells": 2, "spell_targets": 2, "spell_save": save or "none"}],
            [one(15, spell=(2, 4, 0), spells=2, spell_targets=2, spell_save=save)],
        )
        for save in ("half", "negates", None)
    },
    "strength and dexterity": (
        [{"weapon": "long sword", "strength": "18/80", "ac": "chain", "dexterity": 17}],
        [one(15, weapon=(1, 8, 4), ac=2)],
    ),
}


@pytest.mark.parametrize("feature", FEATURES)
def test_each_feature_agrees_with_a_fight_played_die_by_die(feature):
    rows, fighters = FEATURES[feature]
    found = sampled(Skirmish, {"red": roster(*rows), "blue": roster(*ORCS[0])}, trials=30_000)
    del found["watched_is_out"]  # every row has the one name
    assert slow.disagreements(found, Band("red", fighters), Band("blue", ORCS[1])) == {}


def test_a_rolled_count_is_a_mix_of_the_fights_with_each_number():
    def against(count):
        blue = roster({"count": count, "hit_points": 3, "weapon": "1d2", "morale": 7})
        return exact(Skirmish, {"red": roster({"hit_points": 5}), "blue": blue})

    each = [against(count) for count in (1, 2, 3)]
    assert against("1d3") == approx({name: sum(f[name] for f in each) / 3 for name in each[0]})


def test_one_who_is_not_there_throws_nothing_and_does_not_sleep():
    raiders = roster({"weapon": 0}, {"count": "1d2-1", "grenade": "glass", "weapon": 0})
    camp = roster({"count": "1d3", "sleeper": "light", "weapon": 0})
    house = {"grenade.kinds.glass": {"full": 1, "splash": 0}, "grenade.near_miss": 5}
    house |= {"grenade.bad_miss": 5}
    found = exact(NightRaid, {"raiders": raiders, "camp": camp, "rounds": 1}, house)
    assert (found["light_sleepers"], found["camp_losses"]) == approx((2, 0))
    assert found["camp_grenade_damage"] == approx(0.5 * 0.55 * 0.95)


PARTY = [
    Fighter((3, 8, 0), 17, 4, (1, 8, 3), 11, name="Aldo"),
    Fighter((3, 8, 0), 18, 5, (1, 8, 1), 14, name="Brenna"),
    Fighter((3, 6, 0), 19, 4, D6, 9, 12, heal=D8, heals=2, name="Corvin"),
    Fighter((3, 6, 0), 20, 5, D6, 17, 13, back=True, missile=D6, missile_thac0=18, name="Dessa"),
    Fighter((3, 4, 0), 20, 10, D4, 14, 14, back=True, missile=D3, name="Emeric"),
]
PARTY[-1] = replace(PARTY[-1], spell=(2, 6, 0), spells=1, spell_targets=3, spell_save="half")
ORC = Fighter(D8, 20, 6, D6, morale=8)
TROLL = Fighter((6, 8, 2), 17, 4, save=14, attacks=[[D6, D6, D8]], morale=10, name="troll")
FILES = {"party": DATA / "rosters/party.csv", "bestiary": DATA / "rosters/bestiary.csv"}


@pytest.mark.parametrize("targeting", ["random", "weakest"])
def test_the_example_party_agrees_with_one_played_die_by_die(targeting):
    situation = {"red": FILES["party"], "blue": f"{FILES['bestiary']}:2d4 orc + kiln troll"}
    found = sampled(
        Skirmish,
        situation | {"targeting": targeting, "red_ground.surface": "uncertain"},
        trials=20_000,
    )

    def play():
        monsters = Band("blue", [*[ORC] * slow.roll(2, 4), TROLL], targeting=targeting)
        return slow.fight(Band("red", PARTY, 0, targeting=targeting), monsters)

    assert "red.Dessa.out" in found
    assert outliers(found, play, 2_000) == {}


def test_a_troll_that_regenerates_agrees_with_one_played_die_by_die(monkeypatch):
    usual = slow.take_turn

    def regenerating(fighter, *rest):
        if fighter.name == "troll":
            fighter.left = min(fighter.left + 3, fighter.full)
        usual(fighter, *rest)

    red, blue = roster({"count": 3}), roster({"name": "Cave Troll", "hit_points": 22, "attacks": 2})
    house = DATA / "house_rules/regenerating_troll.py"
    found = oddsmith.simulate("skirmish", red=red, blue=blue, house=house, trials=20_000, seed=1)
    bands = Band("red", [Fighter()] * 3), Band("blue", [one(22, attacks=[[D8, D8]], name="troll")])
    means = found.summary()["mean"].drop("watched_is_out")
    assert slow.disagreements(means, *bands, 1_000)
    monkeypatch.setattr(slow, "take_turn", regenerating)
    assert slow.disagreements(means, *bands) == {}


@replaces("morale_roll")
def panic(usual):
    return 12


@replaces("spell_save")
def always_saves(usual, needs):
    return True


@replaces("damage_bonus")
def mighty(usual, strength, percentile):
    return 10


@pytest.mark.parametrize(
    ("house", "caster", "outcome", "mean"),
    [
        (panic, True, "blue_fled", 2),
        (always_saves, True, "blue_hit_points", 26),
        (mighty, False, "blue_hit_points", 31 - 0.55 * 12.5),
    ],
)
def test_morale_spells_and_bonuses_are_mechanics(house, caster, outcome, mean):
    spell = {"spell": 5, "spell_targets": 3, "spell_save": "half", "spells": int(caster)}
    red = roster(spell | {"weapon": "dagger", "strength": 10})
    blue = roster({"count": 2, "weapon": 0, "morale": 11}, {"hit_points": 1, "weapon": 0})
    situation = {"red": red, "blue": blue, "rounds": 1, "first": "red", "targeting": "in_order"}
    assert oddsmith.exact("skirmish", situation, house=house).mean(outcome) == approx(mean)


@pytest.mark.parametrize(
    ("row", "house", "ac"),
    [
        ({"ac": "leather", "weapon": "dagger"}, {}, 5),
        ({"ac": "leather"}, {}, 8),
        ({"ac": "leather"}, {"fight_bonuses.dexterity_counts": "always"}, 5),
        ({"ac": 8, "weapon": "dagger"}, {"fight_bonuses.dexterity_counts": "always"}, 8),
    ],
)
def test_dexterity_helps_only_armour_that_is_looked_up(row, house, ac):
    situation = {"red": roster({"weapon": 1}), "blue": roster(row | {"dexterity": 17})}
    found = exact(Skirmish, situation | {"first": "red", "rounds": 1}, house)
    assert found["blue_hit_points"] == approx(15 - (1 + ac) / 20)


@pytest.mark.parametrize(
    ("weapon", "strength", "damage"), [("dagger", 3, 7 / 4), ("dagger", 16, 3.5), ("1d4", 18, 2.5)]
)
def test_strength_adds_only_to_damage_that_is_looked_up(weapon, strength, damage):
    red = roster({"weapon": weapon, "strength": strength, "thac0": 0})
    situation = {"red": red, "blue": roster({"weapon": 0}), "rounds": 1}
    assert exact(Skirmish, situation, SURE)["blue_hit_points"] == approx(15 - damage)


def test_a_back_rank_behind_a_harmless_front_is_no_stalemate():
    blue = roster({"weapon": 0, "hit_points": 1}, {"rank": "back", "weapon": 20, "ac": -20})
    situation = {"red": roster({}), "blue": blue, "first": "blue"}
    assert exact(Skirmish, situation, {"attack.natural_20": "plain"})["blue_wins"] == approx(1)


def test_any_name_has_outcomes_when_asked_and_a_party_has_a_table_unasked():
    options = {"trials": 2_000, "seed": 1}
    plain = oddsmith.simulate("skirmish", **options)
    assert "Sergeant  " not in repr(plain)
    assert plain.mean("red.sergeant.out") == plain.mean("watched_is_out")
    both = plain.mean("blue.Chief.hit_points + blue.Cutthroat.hit_points")
    assert both == approx(plain.mean("blue_hit_points"))
    shown = repr(oddsmith.simulate("skirmish", red=FILES["party"], **options))
    assert all(f"\n{name} " in shown for name in ("Aldo", "Emeric"))
    with pytest.raises(BadInput, match=r"red\.Sergeant\.out"):
        plain.mean("red.Sargeant.out")


def slow_delve(party, fights):
    party, found = slow.muster(Band("party", party)), Counter()
    for number, foes in enumerate(fights, 1):
        for fighter in party.standing() if number > 1 else ():
            fighter.left = min(fighter.left + slow.roll(1, 3), fighter.full)
            fighter.stunned, fighter.threw, fighter.poison = False, False, None
        party.began, party.shocks = len(party.standing()), 0
        fought = slow.fight_on(party, slow.muster(Band("foes", foes)))
        found = Counter(
            {**fought, "rounds_fought": found["rounds_fought"] + fought["rounds_fought"]}
        )
        found["fights_won"] = number - (not fought["party_wins"])
        if not fought["party_wins"]:
            found[f"stopped_in_fight_{number}"] = True
            break
    found["completed"] = found["fights_won"] == len(fights)
    return found


def test_the_example_partys_delve_agrees_with_one_played_die_by_die():
    foes = f"{FILES['bestiary']}:1d4 orc + kiln troll"
    found = sampled(Delve, {"party": FILES["party"], "foes": foes, "times": 2}, trials=20_000)

    def play():
        fights = [band for _ in range(2) for band in ([ORC] * random.randint(1, 4), [TROLL])]
        return slow_delve(PARTY, fights)

    assert outliers(found, play, 1_500) == {}
    assert found["stopped_in_fight_4"] > found["stopped_in_fight_3"] > 0


def test_a_party_with_morale_poison_and_oil_delves_as_it_does_die_by_die():
    party = roster({"grenade": "lamp_oil", "morale": 7}, {"count": 2, "poison": "vex", "morale": 9})
    found = sampled(Delve, {"party": party, "foes": roster(*ORCS[0]), "times": 3}, trials=20_000)
    fighters = [Fighter(oil=True, morale=7), *[Fighter(poison="vex", morale=9)] * 2]
    assert outliers(found, lambda: slow_delve(fighters, [ORCS[1]] * 3), 1_500) == {}


def test_a_delve_of_one_fight_is_a_skirmish():
    red, blue = roster({"hit_points": 6}), roster({"hit_points": 3}, {"hit_points": 2})
    delve = exact(Delve, {"party": red, "foes": blue, "meets": "2"})
    skirmish = exact(Skirmish, {"red": red, "blue": blue})
    assert delve["completed"] == approx(skirmish["red_wins"])
    assert delve["rounds_fought"] == approx(skirmish["rounds_fought"])


@pytest.mark.parametrize(
    ("situation", "error", "reason"),
    [
        ({"meets": "two"}, BadInput, "such as 2"),
        ({"meets": "2+1"}, Impossible, "foes has only 2"),
        ({"times": 11}, Impossible, "22 fights, and the limit is 20"),
    ],
)
def test_a_delve_that_cannot_be_is_refused(situation, error, reason):
    with pytest.raises(error, match=reason):
        staged(Delve, situation)


def test_a_head_start_counts_rounds_as_a_fight_with_a_limit_of_rounds_does(tmp_path):
    (pair := tmp_path / "pair.csv").write_text(
        "name,hit_points,ac,thac0,damage\nAna,3,10,12,1d3/1d2\nBo,4,8,12,1d4\n"
    )
    delve = {"party": pair, "foes": pair}
    free = oddsmith.exact("delve", delve).summary()["mean"]
    limited = oddsmith.exact("delve", delve, rounds=500).summary()["mean"]
    assert free.tolist() == approx(limited.tolist(), abs=1e-9)


def test_sensitivity_leaves_out_a_count_of_attacks_that_the_damage_contradicts(tmp_path):
    (bear := tmp_path / "bear.csv").write_text("name,hp,ac,thac0,#AT,damage\nBear,4,6,17,3,1/1/2\n")
    found = oddsmith.sensitivity("skirmish", red=bear, blue=bear, with_situation=True, trials=300)
    names = set(found["name"])
    assert "red.Bear.ac" in names
    assert "red.Bear.attacks" not in names
    assert not re.search(r"\d\.0 →", repr(found))
