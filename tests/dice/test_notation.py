import contextlib
import csv

import icepool
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from checks import ROOT
from oddsmith import BadInput, Die
from oddsmith.dice.notation import read_dice

CASES = list(csv.DictReader((ROOT / "tests/cases/dice.csv").read_text("utf-8").splitlines()))


def assert_same_odds(die, peer):
    assert dict(die.items()) == pytest.approx(
        {face: float(peer.probability(face)) for face in peer.outcomes()}, rel=1e-10, abs=0
    )


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["expression"])
def test_mean_and_sd_match_the_published_cases(case):
    die = Die(case["expression"])
    assert (die.mean, die.sd) == pytest.approx((float(case["mean"]), float(case["sd"])), abs=1e-9)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["expression"])
def test_the_plain_form_reads_back_as_the_same_die(case):
    die = Die(case["expression"])
    assert Die(die.text) == die


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("2-8", "2d4"),
        ("3-8", "1d6+2"),
        ("3-12", "3d4"),
        ("4-14", "2d6+2"),
        ("2-8+1", "2d4+1"),
        ("1-7", "1d7"),
        ("3-8x10", "(1d6+2)*10"),
        ("1-2d6", "1-2d6"),
        ("8-2", "8-2"),
        (" 3 W 6 − 1", "3d6-1"),
        ("d00", "1d100"),
        ("4d6k3", "4d6kh3"),
        ("4d6d1", "4d6dl1"),
        ("4d6-H", "4d6dh1"),
        ("7//2", "7/2"),
    ],
)
def test_dice_are_repeated_in_plain_form(typed, plain):
    assert Die(typed).text == plain


def test_a_range_to_66_is_not_tens_and_units():
    assert Die("1-66") == Die(range(1, 67))


def test_words_say_what_tools_disagree_on():
    assert read_dice("2d6!>=6").words == (
        "each die explodes on its top face",
        "the total is at least 6",
    )


@given(st.integers(1, 7), st.integers(2, 8), st.data())
def test_keeping_and_dropping_agree_with_icepool(count, sides, data):
    low = data.draw(st.integers(0, count - 1))
    high = data.draw(st.integers(0, count - 1 - low))
    peer = icepool.d(sides).pool(count)[low : count - high].sum()
    assert_same_odds(Die(f"{count}d{sides}dl{low}dh{high}"), peer)
    assert_same_odds(Die(f"{count}d{sides}kl{count - high}kh{count - high - low}"), peer)


def test_a_large_pool_keeps_its_rarest_faces():
    assert Die("100d20").probability(2000) == pytest.approx(20.0**-100, rel=1e-9, abs=0)
    assert_same_odds(Die("60d6dl10"), icepool.d6.highest(60, 50))


def test_each_extra_die_counts_as_a_success_by_itself():
    # A 6 scores and rolls again, a 5 scores: m = (1 + m) / 6 + 1 / 6.
    assert Die("d6!cs>=5").mean == pytest.approx(0.4)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("3d0", "at least one side"),
        ("d1!", "always explodes"),
        ("1d6r<7", "never stops"),
        ("2d6kh3", "cannot keep 3 dice of 2"),
        ("6/(1d2-1)", "can be 0"),
        ("8-Feb", "Write 2d4"),
        ("Feb-08", "date"),
        ("2/8/2027", "date"),
        ("2027-02-08", "date"),
        ("0-5", "Write the dice"),
        ("2d6 3", "side by side"),
        ("2d6+", "ends too soon"),
        ("", "ends too soon"),
        ("(1d4-2)d6", "cannot roll -1 dice"),
        ("9999999d6", "the limit is 2,000"),
        ("d99999999999", "the limit is 10,000"),
        ("1000d1000", "the limit is 50,000"),
        ("1000d100kh500", "limit"),
        ("99999*99999", "limit"),
        ("(" * 21 + "1" + ")" * 21, "brackets"),
        ("1+" * 300 + "1", "characters"),
    ],
)
def test_bad_dice_are_refused_with_the_cause(typed, cause):
    with pytest.raises(BadInput, match=cause):
        Die(typed)


PARTS = [*"0126d+-*/()!,%{}<=", "d6", "2d4", "kh", "dl1", "r1", "cs>=3", "max(", "dF", "20"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PARTS), max_size=8).map("".join))
def test_any_text_is_a_die_that_reads_back_or_a_clear_error(text):
    die = None
    with contextlib.suppress(BadInput):
        die = Die(text)
    if die is not None:
        assert die.odds.sum() == pytest.approx(1)
        assert Die(die.text) == die
