"""The constraints that a penalty brings to any form: w ≥ 0, and w = 0 under an infinite weight."""

from __future__ import annotations

import numpy as np

from theory_checks.errors import InputError
from theory_checks.numerics.arrays import EPS, Array, Mask, norm
from theory_checks.outcome import AtMost, Breach
from theory_checks.problems.base import Notation, Problem
from theory_checks.problems.penalties import L1, Penalty
from theory_checks.problems.reduction import Reduction

Broken = tuple[Breach, str, AtMost]
"""A constraint that an answer breaks, in words and in numbers."""

_WORDS: dict[Breach | None, tuple[str, str]] = {
    Breach.SIGN: ("−min w ≤ 0", "have a negative coefficient"),
    Breach.EXCLUDED: ("|wⱼ| under an infinite weight ≤ 0", "are not 0 under an infinite weight"),
}


def notation_of(problem: Problem, breach: Breach | None) -> Notation:
    """How reports write the problem, with the constraint that this breach is of."""
    notation = problem.notation
    if problem.penalty.weights is not None:
        notation = Notation(*(text.replace("‖w‖₁", "Σ weightsⱼ·|wⱼ|") for text in notation))
    if breach not in _WORDS:
        return notation
    constraint, infeasible = _WORDS[breach]
    return notation._replace(constraint=constraint, infeasible=infeasible)


def given_penalty(penalty: Penalty | None, positive: bool | None) -> Penalty:
    """The penalty that a form's keywords describe. `positive`, if given, overrides its own."""
    penalty = L1() if penalty is None else penalty
    if not isinstance(penalty, Penalty):
        raise InputError(f"penalty must be one such as Groups(...), not {penalty!r}")
    if positive is None or positive == penalty.positive:
        return penalty
    return penalty.replace(positive=positive)


def given_norm(penalty: Penalty | None, positive: bool | None, d: int, form: str) -> L1:
    """The same for a form that takes only the l1 norm, whose weights must keep it a norm."""
    penalty = given_penalty(penalty, positive)
    if not isinstance(penalty, L1):
        raise InputError(f"the {penalty.kind} penalty is not modelled for the {form} form")
    penalty.check(d)
    if penalty.unpenalized(d).any() or penalty.excluded(d).any():
        raise InputError(f"the weights of the {form} form must be finite and above zero")
    return penalty


def wrong_sign(w: Array, slack: float) -> Broken | None:
    sides = AtMost(-float(w.min()), 0.0, slack)
    return (Breach.SIGN, "a coefficient is negative", sides) if sides.exceeded_by > 0 else None


def not_excluded(excluded_part: Array, slack: float) -> Broken | None:
    sides = AtMost(float(np.abs(excluded_part).max()), 0.0, slack)
    reason = "a coefficient whose weight is infinite is not 0"
    return (Breach.EXCLUDED, reason, sides) if sides.exceeded_by > 0 else None


def dual_for_free(
    reduced: Reduction, free: Mask, theta: Array, positive: bool
) -> tuple[Array, float]:
    """θ made feasible for the columns that cost nothing, and the error left in its bound."""
    if not positive:
        return reduced.orthogonal_to(free, theta)
    # Under a sign constraint a clearly negative correlation is allowed.
    held, projected, bound_error = np.zeros_like(free), theta, 0.0
    margins = 4 * EPS * norm(theta) * reduced.lengths
    while (offending := free & ~held & (projected @ reduced.A > -margins)).any():
        held |= offending
        projected, bound_error = _orthogonal_by_response(reduced, held, theta)
    return projected, bound_error


def _orthogonal_by_response(reduced: Reduction, held: Mask, theta: Array) -> tuple[Array, float]:
    """Each response has features of its own to hold, and `orthogonal_to` takes whole features."""
    tasks = reduced.tasks
    projected, bound_error = np.empty_like(theta), 0.0
    for task in range(tasks):
        own = slice(task, None, tasks)
        features = held[own].repeat(tasks)
        part, error = reduced.orthogonal_to(features, theta) if features.any() else (theta, 0.0)
        projected[own], bound_error = part[own], bound_error + error
    return projected, bound_error
