"""The solver's step is too long, and it has no parameter for the step."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from theory_checks.diagnosis.causes.study import Diagnosis, Proposals, Study, cause
from theory_checks.judging.check import Answer
from theory_checks.judging.finding import Finding
from theory_checks.numerics.arrays import Array, column_norms, norm
from theory_checks.problems import Problem

BLOWN_UP = 1e3
"""An excess from which an answer is as good as infinite."""
BISECTIONS = 14

Easing = Callable[[float, Problem], Problem]
"""Makes a step safer by degrees: 0 leaves the problem as it is, and 1 goes all the way."""


def has_blown_up(finding: Finding) -> bool:
    return finding.w is not None and finding.certificate.excess > BLOWN_UP


def _scaled_down(degree: float, problem: Problem) -> Problem:
    """The optimum stays the same, so an overflow of w itself is not cured."""
    unit = min(0.01 / (norm(problem.X) or 1.0), 1.0) ** degree
    return problem.rescaled(unit, unit)


def _centred(problem: Problem) -> tuple[Array, Array]:
    X, y = problem.X, problem.y
    return (X - X.mean(axis=0), y - y.mean(axis=0)) if problem.intercept else (X, y)


def _decorrelated(degree: float, problem: Problem) -> Problem:
    """More rows, which shrink XᵀX/N off its diagonal, and keep the diagonal and Xᵀy/N."""
    n, d = problem.X.shape
    X, y = _centred(problem)
    lengths = column_norms(X)
    fits = (y.T @ X / np.where(lengths, lengths, 1.0)).T
    old, new = (math.sqrt(share * (n + 2 * d) / n) for share in (1 - degree, degree / 2))
    taller = problem.select(np.arange(n + 2 * d) % n, np.arange(d))
    axes = new * np.diag(lengths)  # each comes with both signs, which keeps the columns centred
    return taller.replace(X=np.r_[old * X, axes, -axes], y=np.r_[old * y, new * fits, -new * fits])


def _with_a_long_column(degree: float, problem: Problem) -> Problem:
    """It is on rows of its own, where y is 0. It shortens a step that comes from the norm of X."""
    n, d = problem.X.shape
    X, y = _centred(problem)
    length = np.linalg.norm(X, 2) * 30**degree / 2
    X = np.block([[X, np.zeros((n, 1))], [np.zeros((2, d)), np.array([[length], [-length]])]])
    larger = problem.select(np.arange(n + 2) % n, np.arange(d + 1) % d)
    return larger.replace(X=X, y=np.r_[y, np.zeros((2, *y.shape[1:]))])


def _is_along_the_steepest(answer: Answer) -> bool:
    """Too long a step amplifies the top eigenvector of XᵀX, or that for unit columns."""
    A, w = answer.problem.plain[0], answer.w.ravel() / np.abs(answer.w).max()
    A, w = A[:, w != 0], w[w != 0]
    lengths = np.where(A.any(axis=0), column_norms(A), 1.0)
    return len(w) > 2 and any(
        norm(A @ w) >= 0.9999 * np.linalg.norm(A / unit, 2) * norm(w * unit)
        for unit in (1.0, lengths)
    )


def _loses_stability(study: Study, ease: Easing, finding: Finding) -> bool:
    """Between the problem and its easiest form it is right, and blows up as a long step does."""
    unstable, stable = 0.0, 1.0
    was_right = was_steep = False
    for _ in range(BISECTIONS):
        degree = (unstable + stable) / 2
        found = study.retried(finding, partial(ease, degree))
        if found is None or found.answer is None or study.judge.is_late:
            return False
        if has_blown_up(found):
            unstable = degree
            was_steep |= found.is_wrong_answer and _is_along_the_steepest(found.answer)
        else:
            stable = degree
            was_right |= bool(found.verdict)
        if was_right and was_steep:
            return True
    return False


@cause(rank=44, needs="level")
def long_step(study: Study) -> Proposals:
    def is_worse_than_zero(finding: Finding) -> bool:
        if finding.w is None or not finding.verdict.is_fault:
            return False
        at_zero = finding.solved.objective(np.zeros_like(finding.w))
        return has_blown_up(finding) or finding.solved.objective(finding.w) > at_zero

    def settles(ease: Easing, finding: Finding) -> bool:
        eased = study.retried(finding, partial(ease, 1.0)) if is_worse_than_zero(finding) else None
        return eased is not None and eased.w is not None and not is_worse_than_zero(eased)

    telling = [finding for finding in study.wrong if min(finding.problem.X.shape) > 2]
    if not all(map(has_blown_up, study.wrong)):
        return
    easings: dict[str, Easing] = {
        "X and y are scaled down": _scaled_down,
        "the columns are uncorrelated": _decorrelated,
    }
    if study.family.penalty == "l1" and not study.family.columns:
        easings["a long column that is not needed is added to X"] = _with_a_long_column
    for how, ease in easings.items():
        cure = partial(settles, ease)
        if study.confirms(cure) and sum(_loses_stability(study, ease, f) for f in telling) > 1:
            text = f"its step is too long: it diverges, and no longer does once {how}"
            yield Diagnosis("long-step", text, cure)
