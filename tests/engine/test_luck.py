import numpy as np
import pytest
from scipy import stats

from oddsmith import any_one
from oddsmith.engine.play import START
from oddsmith.engine.sampling.hashed_luck import Trials
from oddsmith.engine.sampling.sampler import KeyedSampler, Sampler, generator, numbered

TRIALS = 2**19


def is_even(numbers, sides):
    return stats.chisquare(np.bincount(numbers, minlength=sides)).pvalue > 1e-4


@pytest.mark.parametrize("first", [0, 2**32 - 5, 9 * 10**9])
def test_the_hashed_dice_of_a_trial_and_of_its_neighbour_are_independent(first):
    trials = Trials(np.arange(first, first + TRIALS, dtype=np.uint64))
    a, b, c = (trials.bits(f"1 {n} attack").astype(int) for n in range(3))
    assert is_even(a, 2**16)
    assert is_even(a >> 12 << 8 | b >> 12 << 4 | c >> 12, 2**12)
    assert is_even(a % 16 << 8 | b % 16 << 4 | c % 16, 2**12)
    assert is_even(a[::2] >> 10 << 6 | a[1::2] >> 10, 2**12)


@pytest.mark.parametrize("sampler", [Sampler(generator(1)), KeyedSampler(1)], ids=type)
@pytest.mark.parametrize(("rows", "flagged"), [(4, 3), (16, 15), (17, 11), (300, 299)])
def test_any_one_of_those_flagged_is_as_likely_as_another(sampler, rows, flagged):
    n = TRIALS if rows < 100 else 30_000
    among, where = np.ones((rows, n), bool), np.arange(n) % 8 > 0
    among[1 : 1 + rows - flagged] = False

    def phase(_, roll):
        return any_one(roll, among, "target", where)

    marked = sampler.advance(numbered(0, n), phase, START).state
    assert (marked.sum(axis=0) == where).all()
    assert not (marked & ~among).any()
    assert stats.chisquare(marked.sum(axis=1)[among[:, 0]]).pvalue > 1e-4
