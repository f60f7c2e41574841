"""Checks that one call leaves no mark on the next."""

import numpy as np

from theory_checks.instances import Family, Spec, build
from theory_checks.judging.check import Check
from theory_checks.numerics.arrays import Array
from theory_checks.problems import Problem
from theory_checks.solvers.convention import Convention
from theory_checks.solvers.messages import Call, Description
from theory_checks.solvers.parameter_names import START_KEYWORDS


class _Sequence(Check):
    def earlier(self, problem: Problem, index: int, convention: Convention) -> Problem:
        """Another problem of the same shape, alike in one of the ways that a cache might go by."""
        X, y, (other, other_y) = problem.X, problem.y, _unrelated(problem, index)
        one_entry = X.copy()
        one_entry[problem.n // 2, problem.d // 2] += 2.0
        X, y = (
            (other.X, other_y),
            (X, other_y),
            (other.X, y),
            (X / 4, y),
            (one_entry, y),
            (X[::-1], y),
            (-X, y),
            (X, y),
        )[index // 2 % 8]
        if not problem.takes("noise"):
            signal = problem.penalty.feasible(np.cos(np.arange(problem.d) + index))
            return problem.replace(X=X, y=X @ signal)
        if X is problem.X and y is problem.y:
            return problem.at_level(problem.level / 2).as_elastic_net(convention.l1_ratio)
        return problem.replace(X=X, y=y)


def _unrelated(problem: Problem, index: int) -> tuple[Problem, Array]:
    """A problem of the same size with a dense solution, and its y in the shape of this one's."""
    spec = Spec("ordinary", problem.n, problem.d, index, ("dense-signal",), ratio=0.05)
    other = build(spec, Family(problem.form), exact_size=True).problem
    if problem.y.ndim == 1:
        return other, other.y
    return other, np.outer(other.y, np.arange(1.0, problem.y.shape[1] + 1))


class RefilledArray(_Sequence):
    id, count = "refilled-array", 16
    call, how = Call(reuses="arrays"), "the same array objects, refilled with new data"


class Refit(_Sequence):
    id, count = "refit", 24
    call, how = Call(reuses="estimator"), "a second fit, on other data"


class WarmStart(_Sequence):
    id, count = "warm-start", 80
    call, how = Call(reuses="answer"), "a warm start from other data"
    is_capability = True

    def applies(self, description: Description, family: Family) -> bool:
        if description.is_estimator:
            return "warm_start" in description.parameters
        return any(description.parameters.get(name, 0) is None for name in START_KEYWORDS)

    def earlier(self, problem: Problem, index: int, convention: Convention) -> Problem:
        if not problem.takes("level") or index % 8 >= 6:
            return super().earlier(problem, index, convention)
        # The worst start has many nonzeros, none of which belong.
        other, other_y = _unrelated(problem, index)
        start = problem.replace(X=other.X, y=other_y).at_level(other.level or 1.0)
        return start.as_elastic_net(convention.l1_ratio)
