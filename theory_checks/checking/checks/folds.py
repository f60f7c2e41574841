"""The check of an estimator's cross-validation, on folds that we supply."""

from typing import Any

import numpy as np

from theory_checks.checking.checks.gaps import with_sample_weights
from theory_checks.judging.assess import at_solver_level
from theory_checks.judging.check import Account, Check, worst_of
from theory_checks.numerics.arrays import Array, Indices
from theory_checks.outcome import AtMost, Breach, Verdict
from theory_checks.problems import Certificate, Problem
from theory_checks.problems.certificate import abridged
from theory_checks.solvers.convention import Convention
from theory_checks.solvers.messages import Call

FOLDS, GRID = 3, np.geomspace(0.9, 0.02, 5)
"""The grid is in shares of lam_max."""
TOLERANCE, LONGER = 1e-10, 100
FULL_RANK = 1e-3
"""Only if a fold's design has full rank is its error on the other rows unique."""


class Folds(Check):
    id, count, suites = "folds", 60, ("ordinary",)
    needs, judges_optimum, edition = frozenset({"folds"}), False, 3
    call = Call(reads="folds")
    how = f"cv set to {FOLDS} folds, of which the kth holds out the rows k, k + {FOLDS}, ..."

    @property
    def variants(self) -> tuple[Check, ...]:
        return Folds(), WeightedFolds()

    def posed(self, problem: Problem, suite: str) -> Problem | None:
        if (most := problem.n // 2 - 1) < problem.d and problem.penalty.size is None:
            problem = problem.select(np.arange(problem.n), np.arange(max(most, 1)))
        return problem if problem.n >= 2 * FOLDS and problem.level_range else None

    def level(self, problem: Problem, convention: Convention) -> Array:
        top = problem.at_level(problem.level_range or 1.0)
        return GRID * top.solver_level(convention.loss, convention.l1_ratio)

    def settings(self, problem: Problem, convention: Convention) -> dict[str, Any]:
        settings: dict[str, Any] = {"cv": _splits(problem.n)}
        if convention.tightens:
            settings |= dict.fromkeys(convention.free(convention.tolerances), TOLERANCE)
            settings |= {k: LONGER * v for k, v in convention.free(convention.limits).items()}
        return settings

    def audit(self, account: Account) -> Certificate:
        problem, convention = account.answers[0].problem, account.convention
        if "grid" not in account.reported or account.warned or problem.n < 2 * FOLDS:
            return Certificate(Verdict.VACUOUS, "it showed no folds that converged")
        grid, given = account.reported["grid"].ravel(), self.level(problem, convention)
        if grid.size != given.size or not np.allclose(np.sort(grid), np.sort(given), atol=0):
            return _violated(f"alphas_ is {grid}, but it was given {given}", Breach.GRID)
        tolerances = convention.tolerances | self.settings(problem, convention)
        accuracy = max([account.accuracy, *(10 * tolerances[k] for k in convention.tolerances)])
        points = [at_solver_level(problem, level, convention) for level in grid]
        verdicts = []
        if (losses := account.reported.get("losses")) is not None:
            if losses.shape != (len(grid), FOLDS):
                reason = f"mse_path_ has the shape {losses.shape}, and not {(len(grid), FOLDS)}"
                return _violated(reason, Breach.ATTRIBUTE)
            verdicts += [
                _of_loss(points[i], k, losses.item(i, k), accuracy)
                for i, k in np.ndindex(losses.shape)
            ]
            verdicts.append(_of_choice(grid, losses, account.reported["level"].item()))
        paths = account.reported.get("fold-coefficients", np.zeros(0))
        if paths.size == FOLDS * len(grid) * problem.d and len(paths) == FOLDS:
            paths = paths.reshape(FOLDS, len(grid), problem.d)
            verdicts += [
                _of_coefficients(points[i], k, paths[k, i], accuracy)
                for k, i in np.ndindex(FOLDS, len(grid))
            ]
        return worst_of(verdicts or [Certificate(Verdict.VACUOUS, "it showed no folds")])


class WeightedFolds(Folds):
    id, how = "folds-weighted", f"sample weights, and {Folds.how}"
    needs = frozenset({"folds", "sample_weight"})

    def posed(self, problem: Problem, suite: str) -> Problem | None:
        return super().posed(with_sample_weights(problem), suite)


def _splits(n: int) -> list[tuple[Indices, Indices]]:
    rows = np.arange(n)
    return [(rows[rows % FOLDS != k], rows[k::FOLDS]) for k in range(FOLDS)]


def _violated(reason: str, breach: Breach, sides: AtMost | None = None) -> Certificate:
    return Certificate(Verdict.VIOLATED, reason, sides, 1.0, breach=breach)


def _of_coefficients(problem: Problem, k: int, w: Array, accuracy: float) -> Certificate:
    train = _splits(problem.n)[k][0]
    found = problem.select(train, np.arange(problem.d)).certify(w, min(accuracy, 0.5))
    if not found.verdict.is_fault:
        return found
    where = f"in fold {k + 1} at lam = {problem.level:.7g}"
    reason = f"{where}, coef_path_ has {abridged(w)}, but {found.reason}"
    return _violated(reason, Breach.FOLD, found.sides)


def _of_loss(problem: Problem, k: int, reported: float, accuracy: float) -> Certificate:
    """An answer within δ of the optimum has ‖A(w − w*)‖² ≤ 2Nδ, which bounds its other errors."""
    train, test = _splits(problem.n)[k]
    weights = np.ones(problem.n) if problem.sample_weight is None else problem.sample_weight
    if not (weights[train].all() and weights[test].all()):
        return Certificate(Verdict.VACUOUS, "a row has no weight")
    fold = problem.select(train, np.arange(problem.d))
    singular = np.linalg.svd(fold.plain[0], compute_uv=False)
    is_unique = len(singular) == fold.plain[0].shape[1] and singular[-1] > FULL_RANK * singular[0]
    if not (is_unique and (best := fold.reference)):
        return Certificate(Verdict.VACUOUS, "a fold has no unique solution")
    residuals = (problem.y[test] - problem.X[test] @ best.w - best.b).reshape(len(test), -1)
    means = np.average(fold.X, axis=0, weights=weights[train]) if fold.intercept else 0.0
    reach = float(np.linalg.norm(problem.X[test] - means, axis=1).max()) / singular[-1]
    slack = reach * float(np.sqrt(2 * fold.n * (fold.allowance(accuracy) + best.gap)))
    # Libraries differ on whether the weights count in the error too.
    errors = [np.average((residuals**2).mean(axis=1), weights=s) for s in (weights[test], None)]
    miss = min(abs(np.sqrt(reported) - np.sqrt(error)) for error in errors)
    if miss <= slack:
        return Certificate(Verdict.HOLDS, "each fold's error is that of its optimum")
    reason = (
        f"in fold {k + 1} at lam = {problem.level:.7g}, mse_path_ has {reported:.7g}, "
        f"but the optimum on the other rows has the error {errors[0]:.7g}"
    )
    return _violated(reason, Breach.FOLD, AtMost(float(miss), 0.0, slack))


def _of_choice(grid: Array, losses: Array, chosen: float) -> Certificate:
    """It must have the least mean error, or be the largest lam within a standard error of that."""
    means = losses.mean(axis=1)
    least = int(means.argmin())
    allowed = list(grid[means <= means[least] * (1 + 1e-9)])
    for rows in (FOLDS, FOLDS - 1):
        allowed.append(grid[means <= means[least] + losses[least].std() / rows**0.5].max(initial=0))
    if np.isclose(allowed, chosen, atol=0).any():
        return Certificate(Verdict.HOLDS, "it chose the lam with the least error")
    reason = f"it chose {chosen:.7g}, but its own mse_path_ is least at {grid[least]:.7g}"
    return _violated(reason, Breach.CHOICE)
