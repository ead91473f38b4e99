"""Holding an encounter against a version that plays one trial at a time."""

import math
import random
import statistics


def outliers(means, play, trials=2_500):
    """The outcomes whose `means` are over four standard errors from those of `play()`."""
    random.seed(5)
    played = [play() for _ in range(trials)]
    found = {}
    for outcome, mean in means.items():
        values = [int(one[outcome]) for one in played]
        slow, error = statistics.fmean(values), statistics.pstdev(values) / math.sqrt(trials)
        if abs(slow - mean) > 4 * error + 3 / trials:
            found[outcome] = (mean, slow)
    return found
