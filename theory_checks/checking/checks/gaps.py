"""The check of the duality gap that a solver reports."""

from itertools import permutations
from typing import Any

import numpy as np

from theory_checks.judging.check import Account, Answer, Check, worst_of
from theory_checks.judging.promises import gap_allowed
from theory_checks.outcome import AtMost, Breach, Verdict
from theory_checks.problems import Certificate, Problem
from theory_checks.problems.penalties import L1
from theory_checks.solvers.convention import Convention

RESOLVED, ROUNDING = 1e-9, 2e-14
"""Shares of the objective at w = 0: the least gap that is judged, and the rounding in a gap."""


class DualityGap(Check):
    id, count, suites = "duality-gap", 160, ("ordinary", "edge", "hard")
    needs, judges_optimum, edition = frozenset({"gap"}), False, 3

    @property
    def variants(self) -> tuple[Check, ...]:
        return DualityGap(), GapAfterTwoIterations(), GapWithSampleWeights(), PositiveGap()

    def posed(self, problem: Problem, suite: str) -> Problem | None:
        # With a coefficient that costs nothing, solvers report other things in its place.
        is_free = problem.is_nearly_unpenalized() or problem.penalty.unpenalized(problem.d).any()
        return None if is_free else problem

    def audit(self, account: Account) -> Certificate:
        gaps = account.reported.get("gap")
        if gaps is None:
            return Certificate(Verdict.VACUOUS, "it reported no gap")
        count = account.reported["path"].size if "path" in account.reported else 1
        if gaps.size != count:
            reason = f"its gap has the shape {gaps.shape}, for {count} solution(s)"
            return Certificate(Verdict.VIOLATED, reason, excess=1.0, breach=Breach.ATTRIBUTE)
        pairs = zip(account.answers[:count], gaps.ravel().tolist(), strict=True)
        return worst_of(_of_one_gap(answer, gap, account) for answer, gap in pairs)


class GapAfterTwoIterations(DualityGap):
    """Only an unfinished answer has an error that a gap could understate."""

    id, how = "duality-gap-early", "its iteration limit set to 2"
    needs = frozenset({"gap", "limit"})

    def settings(self, problem: Problem, convention: Convention) -> dict[str, Any]:
        return dict.fromkeys(convention.free(convention.limits), 2)

    def audit(self, account: Account) -> Certificate:
        # It was cut off by us, so its gap may be from an earlier iterate.
        return super().audit(account._replace(warned=True))


class GapWithSampleWeights(DualityGap):
    id, how = "duality-gap-weighted", "sample weights"
    needs = frozenset({"gap", "sample_weight"})

    def posed(self, problem: Problem, suite: str) -> Problem | None:
        return super().posed(with_sample_weights(problem), suite)


class PositiveGap(DualityGap):
    id, how = "duality-gap-positive", "positive=True"
    needs = frozenset({"gap", "positive"})

    def posed(self, problem: Problem, suite: str) -> Problem | None:
        signed = with_positive_signs(problem)
        return signed and super().posed(signed, suite)


def with_positive_signs(problem: Problem) -> Problem | None:
    """Only for the plain l1 penalty, since few solvers that take `positive` do with another."""
    is_plain = problem.penalty == L1() and problem.y.ndim == 1 and problem.takes("noise")
    return problem.replace(penalty=L1(positive=True)) if is_plain else None


def with_sample_weights(problem: Problem) -> Problem:
    return problem.replace(sample_weight=1.0 + np.arange(problem.n) ** 2 % 5)


def _of_one_gap(answer: Answer, reported: float, account: Account) -> Certificate:
    problem, w, _ = answer
    factor = problem.loss_factor(account.convention.loss)
    verdict = problem.certify(w, RESOLVED)
    if verdict.breach not in (None, Breach.OBJECTIVE):
        return Certificate(Verdict.VACUOUS, "its answer is no feasible point")
    # From here on, all is in the solver's own units.
    slack = factor * problem.allowance(RESOLVED)
    error = (
        factor * (verdict.sides.lhs - verdict.sides.rhs) if verdict.best and verdict.sides else 0
    )
    if not error <= reported + slack:
        reason = f"the gap that it reports, {reported:.4g}, is no bound on its error"
        sides = AtMost(error, reported, slack)
        return Certificate(
            Verdict.VIOLATED, reason, sides, 1.0, best=verdict.best, breach=Breach.GAP_TOO_SMALL
        )
    usual = problem.usual_gap(w)
    if usual is not None and (flaw := _in_other_units(problem, reported, usual, account)):
        reason = f"the gap that it reports, {reported:.7g}, {flaw}"
        sides = AtMost(*sorted((reported, factor * usual), reverse=True))
        return Certificate(Verdict.VIOLATED, reason, sides, 1.0, breach=Breach.GAP_UNITS)
    return Certificate(Verdict.HOLDS, "its gap bounds its error")


def _in_other_units(problem: Problem, reported: float, usual: float, account: Account) -> str:
    """A poor dual point gives a large gap, which is no fault. These two things are."""
    convention, least = account.convention, problem.allowance(RESOLVED)
    gap = reported / problem.loss_factor(convention.loss)
    sizes = {"1": 1.0, "2": 2.0, "N": problem.n, "2N": 2.0 * problem.n}
    if problem.sample_weight is not None:
        sizes |= {"Σs": problem.sample_weight.sum(), "2Σs": 2 * problem.sample_weight.sum()}
    rounding = problem.allowance(ROUNDING) + 1e-7 * usual
    # Where N is 2, it is the likelier of the two.
    for top, bottom in sorted(
        permutations(sizes, 2), key=lambda pair: ("1" not in pair, "2" in pair)
    ):
        ratio = sizes[top] / sizes[bottom]
        if usual > least and abs(ratio - 1) > 1e-3 and abs(gap / ratio - usual) <= rounding:
            factor = top if bottom == "1" else f"{top}/({bottom})"
            return f"is the gap at its w times {ratio:.6g}, which here is {factor}"
    if convention.tolerances and not account.warned:
        allowed = gap_allowed(problem, max(convention.tolerances.values()))
        if gap > max(allowed, least) and usual <= allowed and gap > 4 * usual:
            return "is above its tolerance, though it gave no warning and its w meets that"
    return ""
