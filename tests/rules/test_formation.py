import pickle
from pathlib import Path

import pytest

from oddsmith.errors import BadInput
from oddsmith.rules.formation import MAX_CREATURES, load_formation, shipped_formations

EXAMPLE = Path(__file__).parents[2] / "data" / "formations" / "crypt_stairs.toml"
FOE = '[[creature]]\nside = "foe"\nat = [1, -1]\n'


def loaded(tmp_path, text):
    path = tmp_path / "mine.toml"
    path.write_text(text, encoding="utf-8")
    return load_formation(path)


def test_every_shipped_formation_and_the_example_have_a_foe_in_the_target_hex():
    assert shipped_formations() == ("doorway", "lone_foe", "mixed_melee", "shield_wall")
    for name in (*shipped_formations(), EXAMPLE):
        assert ("foe", (0, 0)) in [(c.side, c.hex) for c in load_formation(name).creatures]


def test_a_formation_keeps_its_name_and_can_be_sent_to_a_worker():
    formation = load_formation("Shield Wall")
    assert str(formation) == "shield_wall"
    assert str(load_formation(EXAMPLE)) == str(EXAMPLE)
    assert pickle.loads(pickle.dumps(formation)) == load_formation(formation)


@pytest.mark.parametrize(
    "text",
    [
        FOE,
        '\ufeffName = "Mine"\n[[Creature]]\nSIDE = " Foe "\nAt = [1.0, -1]\nUnholy = "no"\n',
        '[creature]\nside = "foe"\nat = "(1, −1)"\n',
    ],
)
def test_letter_case_and_other_spellings_give_the_same_formation(tmp_path, text):
    assert loaded(tmp_path, text).creatures == (("foe", (1, -1), False),)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", r"lists each creature under \[\[creature\]\]"),
        ("creature = 3", r"lists each creature under"),
        (FOE.replace("creature", "creatures"), "Did you mean creature"),
        (FOE + FOE.replace("foe", "freind"), "creature 2.side.*Did you mean friend"),
        (FOE + "unholly = true", "Did you mean unholy"),
        ('[[creature]]\nside = "foe"', "creature 1.at: needs a value"),
        (FOE.replace("1, -1", "1, 0, -1"), "two whole numbers"),
        (FOE.replace("1, -1", "0.5, 1"), "two whole numbers"),
        (FOE.replace("1, -1", "true, 1"), "two whole numbers"),
        (FOE.replace("1, -1", "5000, 1"), "off the map"),
        (FOE * (MAX_CREATURES + 1), "the limit is 1,000"),
    ],
    ids=range(11),
)
def test_a_faulty_file_is_refused_with_its_name_and_the_fix(tmp_path, text, complaint):
    with pytest.raises(BadInput, match=f"mine.toml.*{complaint}"):
        loaded(tmp_path, text)


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(BadInput, match="Did you mean doorway"):
        load_formation("dorway")


def test_a_formation_and_its_creatures_may_carry_names(tmp_path):
    path = tmp_path / "named.toml"
    path.write_text(f'name = "Hall"\ndescription = "Narrow"\n{FOE}name = "Ghoul"')
    assert load_formation(path).creatures == (("foe", (1, -1), False),)
