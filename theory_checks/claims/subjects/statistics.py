"""Exact tests, each as an inequality between a statistic and its critical value."""

import numpy as np
from numpy.typing import ArrayLike

from theory_checks.numerics.arrays import Array
from theory_checks.outcome import AtMost

FALSE_ALARM = 1e-6
"""The probability that a run rejects a true claim is below this."""
LEVEL = 1e-9
"""Of each test. It is fixed, so no verdict depends on which claims are run. A rejection must happen
again on fresh draws, so a run may have far more tests than FALSE_ALARM / LEVEL."""


def most(trials: int, p: float) -> int:
    """The largest count that Bin(trials, p) reaches with a probability above the level."""
    from scipy.special import bdtrc

    return int((bdtrc(np.arange(trials), trials, min(p, 1.0)) > LEVEL).sum())


def at_most_often(events: ArrayLike, p: float) -> AtMost:
    """Independent events, each said to have a probability of at most p."""
    happened = np.asarray(events, dtype=bool)
    expected = happened.size * p
    return AtMost(int(happened.sum()), expected, most(happened.size, p) - expected)


def at_least_often(events: ArrayLike, p: float) -> AtMost:
    """The other tail, as: the count expected ≤ the count seen + what chance allows."""
    happened = np.asarray(events, dtype=bool)
    expected, fewest = happened.size * p, happened.size - most(happened.size, 1 - p)
    return AtMost(expected, int(happened.sum()), expected - fewest)


def uniform(sample: Array, tolerance: float = 0.0) -> AtMost:
    """Kolmogorov and Smirnov's test of values that are each within `tolerance` of a uniform one."""
    from scipy.special import smirnovi

    n = len(sample)
    below = np.sort(sample) - np.arange(n) / n
    distance = max(below.max(), 1 / n - below.min())
    return AtMost(float(distance), 0.0, float(smirnovi(n, LEVEL / 2)) + tolerance)
