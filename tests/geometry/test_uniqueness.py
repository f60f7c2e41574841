import numpy as np
from scipy.optimize import linprog

from theory_checks import Penalized
from theory_checks.geometry.uniqueness import uniqueness


def widest_range(problem):
    """Of any coefficient, among the points with the solution's fit and l1 norm."""
    w, d = problem.solve().w, problem.d
    A = np.vstack([np.c_[problem.X, -problem.X], np.ones(2 * d)])
    b = np.r_[problem.X @ w, np.abs(w).sum()]
    return max(
        -linprog(-cost, A_eq=A, b_eq=b).fun - linprog(cost, A_eq=A, b_eq=b).fun
        for cost in np.c_[np.eye(d), -np.eye(d)]
    )


def test_it_agrees_with_linear_programs_on_designs_full_of_ties():
    rng, seen = np.random.default_rng(0), []
    for _ in range(150):
        n, d = rng.integers(1, 4), rng.integers(2, 6)
        problem = Penalized(rng.integers(-1, 2, (n, d)), rng.integers(-3, 4, n), 1 / n)
        unique, other = uniqueness(problem)
        assert unique == (widest_range(problem) < 1e-6)
        if not unique:
            assert problem.certify(other, 1e-10).verdict == "holds"
            assert not np.allclose(other, problem.solve().w)
        seen.append(unique)
    assert 20 < sum(seen) < 130


def test_dependent_tied_columns_can_still_give_one_solution():
    assert uniqueness(Penalized([[1, 0, 0], [0, 1, 1]], [3, 1], 0.5)).unique
    assert uniqueness(Penalized([[1, 0, 0], [0, 1, 1]], [3, 2], 0.5)).unique is False
