import runpy

import numpy as np
import pytest

import theory_checks as tc


def problems(name):
    """Small integer designs, full of ties and of zero and repeated columns, at several scales."""
    rng = np.random.default_rng(0)
    for _ in range(150):
        n, d = rng.integers(1, 7, 2)
        X = rng.integers(-1, 2, (n, d)) * 10.0 ** rng.choice([-6, 0, 6])
        y = rng.integers(-2, 3, n) * 10.0 ** rng.choice([-6, 0, 6])
        lam = float(np.abs(X).max() * np.abs(y).max() or 1) * rng.choice([0.01, 0.5, 1]) / n
        penalized = tc.Penalized(X, y, lam)
        w = penalized.solve().w
        if name == "linear_program":
            yield tc.BasisPursuit(X, X @ w)
        elif name == "projected_gradient":
            yield tc.Constrained(X, y, np.abs(w).sum())
        else:
            yield penalized


@pytest.mark.parametrize(
    "name",
    ["coordinate_descent", "fista", "admm", "homotopy", "projected_gradient", "linear_program"],
)
def test_an_example_solver_is_right(name, pytestconfig):
    solve = runpy.run_path(pytestconfig.rootpath / f"examples/solvers/{name}.py")["solve"]
    for problem in problems(name):
        tc.assert_optimal(problem, solve(**problem.arguments()))
