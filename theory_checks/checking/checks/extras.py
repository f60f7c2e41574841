"""Checks of what a solver offers beside one optimum: a path, exact zeros and weights."""

import random

import numpy as np

from theory_checks.instances import Family
from theory_checks.instances.fingerprint import fingerprint
from theory_checks.instances.suites import bounds_of
from theory_checks.judging.check import Answer, Check, along
from theory_checks.numerics.arrays import Array, column_norms
from theory_checks.outcome import AtMost, Breach, Verdict
from theory_checks.problems import Certificate, Problem
from theory_checks.problems.penalties import PENALTIES
from theory_checks.problems.penalties.base import thresholds
from theory_checks.solvers.convention import Convention
from theory_checks.solvers.messages import Call, Description


class _Declared(Check):
    """Nothing about a solver tells whether it has promised this."""

    is_capability = True

    def applies(self, description: Description, family: Family) -> bool:
        return False


class Path(_Declared):
    id, count = "path", 40
    call, how = Call(is_path=True), "a whole path"

    def misfit(self, family: Family) -> str | None:
        return None if family.takes("level") else f"{family.form.replace('-', ' ')} has no path"

    def posed(self, problem: Problem, suite: str) -> Problem | None:
        return problem if problem.level else None

    def _points(self, problem: Problem, convention: Convention) -> list[Problem]:
        levels = problem.path_levels(7 if problem.d == 6 else 6)  # so a matrix reads only one way
        return [problem.at_level(at).as_elastic_net(convention.l1_ratio) for at in levels.tolist()]

    def level(self, problem: Problem, convention: Convention) -> Array:
        points = self._points(problem, convention)
        return np.array([p.solver_level(convention.loss, convention.l1_ratio) for p in points])

    def answers(
        self, problem: Problem, w: Array, b: Array | None, convention: Convention
    ) -> list[Answer]:
        return along(self._points(problem, convention), w, b)


class ExactZeros(_Declared):
    id, count = "exact-zeros", 60
    judges_optimum = False

    def misfit(self, family: Family) -> str | None:
        if family.takes("lam") and family.penalty == "l1" and "responses" not in family.options:
            return None
        return "exact-zeros is checked only for the l1 penalty on one response"

    def certify(self, answer: Answer, accuracy: float) -> Certificate:
        """Where no answer of this accuracy can have a correlation that reaches lam, w must be 0."""
        problem, best = answer.problem, answer.problem.reference
        if not problem.takes("lam") or best is None:
            return Certificate(Verdict.VACUOUS, "it needs a reference for the penalized form")
        A = problem.plain[0]
        reach = column_norms(A) * np.sqrt(8 * (problem.allowance(accuracy) + best.gap) / problem.n)
        weights = np.asarray(problem.penalty.arguments().get("weights", 1.0))
        idle = np.abs(best.dual @ A) + reach < thresholds(weights, 0.9 * problem.level)
        if not idle.any():
            return Certificate(Verdict.VACUOUS, "no feature is clearly inactive")
        sizes = np.abs(answer.w.ravel()) * idle
        if not sizes.any():
            return Certificate(Verdict.HOLDS, "every clearly inactive coefficient is exactly 0")
        reason = f"w[{sizes.argmax()}] is not exactly 0, though its correlation is well below lam"
        sides = AtMost(float(sizes.max()), 0.0)
        return Certificate(Verdict.VIOLATED, reason, sides, 1.0, best=best, breach=Breach.ZEROS)


class SampleWeight(Check):
    id, count, option = "sample-weight", 80, "sample_weight"

    def applies(self, description: Description, family: Family) -> bool:
        return "sample_weight" in description.fit_parameters and family.takes("sample_weight")


class WeightedArrays(SampleWeight):
    """Weights are applied to an array in place or not, depending on how it is stored."""

    id, count, edition = "weighted-arrays", 40, 3
    call, how = Call(layout="F"), "sample weights, and X in Fortran order"
    is_capability = True

    def applies(self, description: Description, family: Family) -> bool:
        return super().applies(description, family) and "sample_weight" not in family.options

    def misfit(self, family: Family) -> str | None:
        return None if family.takes("sample_weight") else f"{family} takes no sample weights"

    @property
    def variants(self) -> tuple[Check, ...]:
        return WeightedArrays(), WeightedSparse()

    @property
    def how_in_general(self) -> str:
        return "sample weights, and X in Fortran order or sparse"


class WeightedSparse(WeightedArrays):
    id, needs = "weighted-sparse", frozenset({"sparse"})
    call, how = Call(layout="csc"), "sample weights, and X as a sparse matrix (CSC)"


class Weights(Check):
    id, count, option = "weights", 80, "weights"

    def applies(self, description: Description, family: Family) -> bool:
        is_left_open = description.is_estimator and description.parameters.get("weights", 0) is None
        return is_left_open and _weights_can_vary(family)

    def edition_for(self, problem: Problem) -> int:
        return self.edition if problem.takes("lam") else 3


class InfiniteWeights(Weights):
    """Taking weights is no promise to take infinite ones, so a solver may refuse them."""

    id, count, edition = "infinite-weights", 40, 3
    is_capability = may_break_down = True

    def applies(self, description: Description, family: Family) -> bool:
        takes_weights = "weights" in family.options or super().applies(description, family)
        return takes_weights and not self.misfit(family)

    def misfit(self, family: Family) -> str | None:
        if family.takes("lam") and _weights_can_vary(family) and family.block == 1:
            return None
        return "infinite-weights needs the penalized form, and weights that can be varied"

    def posed(self, problem: Problem, suite: str) -> Problem | None:
        """About a third of the weights become infinite, and always at least one."""
        penalty, uniform = problem.penalty, random.Random(fingerprint(problem)).random
        weights = np.ones_like(penalty.terms(np.zeros(problem.d)))
        if penalty.weights is not None:  # to refuse a weight of 0 is another matter
            weights = np.where(penalty.weights > 0, penalty.weights, 1.0)
        draws = np.array([uniform() for _ in weights])
        weights[draws <= max(1 / 3, draws.min())] = np.inf
        posed = problem.replace(penalty=penalty.replace(weights=weights))
        kept = np.flatnonzero(~posed.penalty.excluded(problem.d))
        is_fair = not kept.size or bounds_of(suite).admits(posed.select(np.arange(problem.n), kept))
        return posed if is_fair else None


def _weights_can_vary(family: Family) -> bool:
    has_weights = "weights" in PENALTIES[family.penalty].keywords() and family.takes("weights")
    return has_weights and not family.fixed_penalty
