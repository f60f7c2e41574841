"""Checks of what a solver offers beside one optimum: a path, exact zeros and weights."""

import numpy as np

from theory_checks.instances import Family
from theory_checks.judging.check import Answer, Check, along
from theory_checks.numerics.arrays import Array, column_norms
from theory_checks.outcome import AtMost, Breach, Verdict
from theory_checks.problems import Certificate, Problem
from theory_checks.problems.penalties import PENALTIES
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
        weights = problem.penalty.arguments().get("weights", 1.0)
        idle = np.abs(best.dual @ A) + reach < 0.9 * problem.level * np.asarray(weights)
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


class Weights(Check):
    id, count, option = "weights", 80, "weights"

    def applies(self, description: Description, family: Family) -> bool:
        is_left_open = description.is_estimator and description.parameters.get("weights", 0) is None
        varies = "weights" in PENALTIES[family.penalty].keywords() and not family.fixed_penalty
        return is_left_open and varies and family.takes("weights")
