"""The check of the grid of lam that a solver makes for itself."""

import numpy as np

from theory_checks.checking.checks.gaps import with_positive_signs, with_sample_weights
from theory_checks.instances import Family
from theory_checks.judging.check import PLAIN, Account, Check, worst_of
from theory_checks.numerics.arrays import Array, norm
from theory_checks.outcome import AtMost, Breach, Verdict
from theory_checks.problems import Certificate, Problem
from theory_checks.problems.certificate import abridged
from theory_checks.solvers.messages import Call, Description

NEARLY = 0.01
"""Some solvers start a little above or below lam_max on purpose."""
LOOSE = 1e-2
"""An accuracy that any tolerance allows."""


class OwnGrid(Check):
    """The `alphas_` of an estimator that chooses lam, or a function's path with no grid given."""

    id, count = "own-grid", 60
    needs, judges_optimum, edition = frozenset({"grid"}), False, 3
    call, how = Call(reads="grid"), "no grid given"

    def applies(self, description: Description, family: Family) -> bool:
        return family.takes("lam")

    @property
    def variants(self) -> tuple[Check, ...]:
        return OwnGrid(), PositiveGrid(), WeightedGrid(), SparseGrid(), FlatGrid()

    def posed(self, problem: Problem, suite: str) -> Problem | None:
        return problem if _has_a_top(problem) else None

    def audit(self, account: Account) -> Certificate:
        problem, convention = account.answers[0].problem, account.convention
        grid = account.reported.get("path", account.reported.get("grid"))
        if not _has_a_top(problem):  # then any grid will do, but it must give an optimum
            return worst_of(PLAIN.certify(answer, LOOSE) for answer in account.answers)
        if grid is None:
            return Certificate(Verdict.VACUOUS, "it reported no grid")
        top = problem.at_level(problem.level_range)
        return _of_grid(grid.squeeze(), top.solver_level(convention.loss, convention.l1_ratio))


def _has_a_top(problem: Problem) -> bool:
    """Solvers differ on where to start if some coefficient is never zero, or all always are."""
    is_flat = problem.level_range * problem.n <= 1e-6 * norm(problem.X) * norm(problem.y)
    return not (is_flat or problem.penalty.unpenalized(problem.d).any())


def _of_grid(grid: Array, top: float) -> Certificate:
    def violated(reason: str, sides: AtMost | None = None) -> Certificate:
        return Certificate(Verdict.VIOLATED, reason, sides, 1.0, breach=Breach.GRID)

    if grid.ndim > 1 or not grid.size or not ((grid >= 0) & (grid < np.inf)).all():
        return violated(f"its grid is {abridged(grid)}, which is no list of values of lam")
    steps, first = np.diff(grid.ravel()), float(grid.max())
    if (steps > NEARLY * first).any() and (steps < -NEARLY * first).any():
        return violated(f"its grid is out of order: {abridged(grid)}")
    if abs(first - top) > NEARLY * top:
        effect = "its first points all give w = 0" if first > top else "it never gives w = 0"
        reason = f"its grid starts at {first:.7g}, but lam_max is {top:.7g}, so {effect}"
        return violated(reason, AtMost(max(first, top), min(first, top), NEARLY * top))
    return Certificate(Verdict.HOLDS, "its grid runs down from lam_max")


class PositiveGrid(OwnGrid):
    id, how = "own-grid-positive", "no grid given, and positive=True"
    needs = frozenset({"grid", "positive"})

    def posed(self, problem: Problem, suite: str) -> Problem | None:
        signed = with_positive_signs(problem)
        return signed and super().posed(signed, suite)


class WeightedGrid(OwnGrid):
    id, how = "own-grid-weighted", "no grid given, and sample weights"
    needs = frozenset({"grid", "sample_weight"})

    def posed(self, problem: Problem, suite: str) -> Problem | None:
        return super().posed(with_sample_weights(problem), suite)


class SparseGrid(OwnGrid):
    id, how = "own-grid-sparse", "no grid given, and X as a sparse matrix"
    call = Call(reads="grid", layout="csc")
    needs = frozenset({"grid", "sparse"})


class FlatGrid(OwnGrid):
    """With lam_max = 0, a grid that is spaced evenly in its logarithm has nowhere to start."""

    id = "own-grid-flat"

    def posed(self, problem: Problem, suite: str) -> Problem | None:
        return problem.replace(y=np.full_like(problem.y, float(problem.intercept)))


class OwnPath(OwnGrid):
    """An estimator's method `path`, with no grid given."""

    id, count, needs = "own-path", 24, frozenset({"path"})
    call, how = Call(reads="grid", is_path=True), "path(X, y), with no grid given"

    @property
    def variants(self) -> tuple[Check, ...]:
        return OwnPath(), PositivePath()

    def posed(self, problem: Problem, suite: str) -> Problem | None:
        return super().posed(problem, suite) if problem.sample_weight is None else None


class PositivePath(OwnPath, PositiveGrid):
    id, how = "own-path-positive", "path(X, y, positive=True), with no grid given"
    needs = frozenset({"path", "positive"})
