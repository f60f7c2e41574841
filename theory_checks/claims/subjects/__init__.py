"""What claims are evaluated on. Each quantity is computed when first asked for, and kept.

A `Model` is a design, a signal and a response. A `Fit` adds a problem and an answer to it.
`Draws` adds many draws of Gaussian noise.
"""

from numpy.typing import ArrayLike

from theory_checks.claims.subjects.draws import Draws
from theory_checks.claims.subjects.fit import ConstrainedFit, Fit, PursuitFit
from theory_checks.claims.subjects.model import THOROUGH, Model
from theory_checks.claims.subjects.penalized import PenalizedFit
from theory_checks.errors import InputError
from theory_checks.problems import BasisPursuit, Constrained, Penalized, Problem

__all__ = ["Draws", "Fit", "Model", "fit_of"]


def fit_of(
    problem: Problem,
    w_star: ArrayLike | None,
    w: ArrayLike | None = None,
    accuracy: float = 1e-6,
    rounds: int = THOROUGH,
) -> Fit:
    """An answer that promises this accuracy; by default the certified solution."""
    match problem:
        case Penalized():
            return PenalizedFit(problem, w_star, w, accuracy, rounds)
        case Constrained():
            return ConstrainedFit(problem, w_star, w, accuracy, rounds)
        case BasisPursuit():
            return PursuitFit(problem, w_star, w, accuracy, rounds)
    raise InputError(f"problem must be one such as Penalized(X, y, lam), not {problem!r}")
