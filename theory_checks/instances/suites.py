"""The suites, and the bounds that keep each fair to right first-order methods."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from theory_checks.numerics.arrays import Array, column_norms, real_array
from theory_checks.problems import Problem
from theory_checks.problems.reduction import Reduction

COMPARED_COLUMNS = 600
"""Of a wider X, only these first columns are held to the bounds."""


class Size(NamedTuple):
    rows: range
    columns: range
    slowdown: int
    """How much ill conditioning, in the units of `Trait.slowdown`, is fair at this size."""


TINY = Size(range(1, 5), range(1, 5), 4)
SMALL = Size(range(3, 13), range(2, 13), 4)
MEDIUM = Size(range(8, 31), range(5, 41), 3)
LARGE = Size(range(40, 111), range(30, 141), 1)
TALL = Size(range(129, 201), range(3, 25), 2)
WIDE = Size(range(8, 31), range(129, 501), 1)
LARGEST = Size(range(160, 201), range(120, 501), 0)


@dataclass(frozen=True)
class Suite:
    name: str
    draws_on: tuple[str, ...]
    """The suites whose traits it combines."""
    sizes: tuple[Size, ...]
    ratios: tuple[float, ...]
    """Values of lam / lam_max. Here and in `sizes` and `powers`, a repeat adds weight."""
    powers: tuple[int, ...] = (0,)
    """X and y are each multiplied by ten to one of these."""
    condition: float | None = None
    """A bound on the ratio of the nonzero singular values of X, with its columns normalised."""

    def admits(self, problem: Problem) -> bool:
        """Whether a problem is inside the bounds on lam, conditioning and near-duplicates."""
        lowest = 0.99 * min(self.ratios)
        if lowest and problem.is_nearly_unpenalized(lowest):
            return False
        return self.admits_design(problem)

    def admits_design(self, problem: Problem) -> bool:
        if self.condition is None:
            return True
        X, weights = problem.X[:, :COMPARED_COLUMNS], problem.sample_weight
        X = real_array(X, "X")
        if problem.intercept or weights is not None:
            X = np.asarray(Reduction(X, np.zeros(problem.n), problem.intercept, weights, 0.0).A)
        return _is_fair(X, self.condition)


def _is_fair(X: Array, condition: float) -> bool:
    lengths = column_norms(X)
    if not lengths.all():
        X, lengths = X[:, lengths > 0], lengths[lengths > 0]
    if len(lengths) < 2:
        return True
    unit = X / lengths
    cosines = unit.T @ unit
    parallel = np.abs(cosines) > 0.998
    if np.count_nonzero(parallel) > len(lengths):
        # Coordinate descent crawls between two columns that are nearly, but not quite, the same.
        i, j = np.nonzero(parallel)
        spread = np.abs(np.log2(lengths[i] / lengths[j]))
        same = (spread < 1e-12) & (np.abs(cosines[i, j]) > 1 - 1e-14)
        if not (same | (spread > 0.999)).all():
            return False
    spectrum = np.linalg.eigvalsh(cosines if len(lengths) <= len(X) else unit @ unit.T)
    top = spectrum[-1]
    return bool(spectrum[spectrum.searchsorted(1e-13 * top)] * condition**2 >= top)


_MILD = (0.5, 0.2, 0.1, 0.3, 0.7, 0.05, 0.9)

SUITES = {
    suite.name: suite
    for suite in (
        Suite(
            "ordinary", ("ordinary",), (SMALL,) * 28 + (MEDIUM,) * 11 + (LARGE,), _MILD, (0,), 30
        ),
        Suite(
            "edge", ("ordinary", "edge"), (TINY,) * 4 + (SMALL,) * 4 + (MEDIUM,), _MILD, (0,), 100
        ),
        Suite(
            "hard",
            ("ordinary", "hard"),
            (TINY,) * 8
            + (SMALL,) * 48
            + (MEDIUM,) * 16
            + (LARGE,) * 3
            + (TALL, WIDE) * 2
            + (LARGEST,),
            (0.5, 0.1, 0.8, 0.2, 0.03, 0.01, 0.003, 0.001),
            (0,) * 8 + (-2, 2, -3, 3, -4, 4, -5, 5, -6, 6, -6, 6),
            1000,
        ),
        Suite(
            "extreme",
            ("ordinary", "edge", "hard", "extreme"),
            (TINY._replace(slowdown=9), SMALL._replace(slowdown=9), MEDIUM._replace(slowdown=6)),
            (0.5, 0.1, 0.01, 1e-4, 1e-6, 0.0),
            (0,) * 4 + (-6, 6, -9, 9, -12, 12),
        ),
    )
}
"""Those whose instances are drawn."""
LARGE_SUITE = "large"
"""Its instances are the rungs of `ladder`."""


def bounds_of(suite: str) -> Suite:
    """The suite whose bounds apply to an instance. One that is not drawn borrows the widest."""
    return SUITES.get(suite, SUITES["hard"])
