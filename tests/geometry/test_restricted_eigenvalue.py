from itertools import product

import numpy as np
import pytest
from scipy.linalg import null_space

from theory_checks.errors import InputError
from theory_checks.geometry import design
from theory_checks.geometry.restricted_eigenvalue import (
    MAX_COLUMNS,
    Cone,
    lower_bound,
    restricted_eigenvalue,
)


def by_faces(X, S, a):
    """κ exactly: its minimiser is a bottom eigenvector of G on the span of some face."""
    G, least = X.T @ X / len(X), np.inf
    for signs in product([0, 1, -1], repeat=int((~S).sum())):
        normal = np.zeros(len(S))
        normal[S], normal[~S] = a, signs
        axes = np.eye(len(S))[:, normal != 0]
        for basis in axes, axes @ null_space(normal[None] @ axes):
            if basis.size:
                values, vectors = np.linalg.eigh(basis.T @ G @ basis)
                v = basis @ vectors[:, 0]
                if np.abs(v[~S]).sum() <= abs(a @ v[S]) + 1e-10:
                    least = min(least, values[0])
    return least


def instance(seed, n, d, k):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, d)), rng.permutation(np.r_[rng.normal(size=k), np.zeros(d - k)])


def assert_certified(X, w_star, bracket):
    S, s = w_star != 0, np.sign(w_star[w_star != 0])
    M = X.T @ X / len(X)
    size = np.trace(M)
    M[np.ix_(S, S)] -= bracket.t * np.outer(s, s)
    M[np.ix_(~S, ~S)] += bracket.E
    assert np.abs(bracket.E).max(initial=0) <= bracket.t
    assert np.array_equal(bracket.E, bracket.E.T)
    assert np.linalg.eigvalsh(M)[0] >= (bracket.lower or -1e-14 * size)
    v = bracket.direction
    assert s @ v[S] + np.abs(v[~S]).sum() <= 1e-12
    assert np.mean((X @ v) ** 2) == pytest.approx(bracket.upper, abs=1e-11 * size)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("n", "d", "k"), [(4, 6, 1), (5, 7, 2), (8, 5, 2), (2, 6, 2), (4, 3, 3)])
def test_the_bracket_holds_the_exact_value(seed, n, d, k):
    X, w_star = instance(seed, n, d, k)
    S, s = w_star != 0, np.sign(w_star[w_star != 0])
    exact, bracket = by_faces(X, S, s), restricted_eigenvalue(X, w_star)
    assert bracket.lower - 1e-12 <= exact <= bracket.upper + 1e-12
    assert bracket.upper == pytest.approx(exact, rel=0.02, abs=1e-6)
    assert_certified(X, w_star, bracket)

    dual = design.nullspace_dual(X, S, s)
    assert (dual.theta < 1) == (exact > 1e-10) == (bracket.lower > 0)
    assert design.eigenvalue_from_dual(X, S, dual) <= exact + 1e-12


@pytest.mark.parametrize("seed", range(4))
def test_a_tilted_cone(seed):
    X, w_star = instance(seed, 6, 7, 2)
    S, a = w_star != 0, np.array([1.1, -1.6])
    exact = by_faces(X, S, a)
    assert 0.9 * exact - 1e-12 <= lower_bound(X, Cone(S, a), 50).value <= exact + 1e-12


@pytest.mark.parametrize("seed", range(4))
def test_groups_have_a_bound_on_wide_designs_that_no_vector_of_the_cone_beats(seed):
    from scipy.optimize import minimize

    rng = np.random.default_rng(seed)
    X, S, a = rng.normal(size=(9, 10)), np.arange(10) < 2, np.array([0.8, -0.6])
    X[:, 2:] -= 0.5 * X[:, :2] @ design.regression_on_support(X, S).T
    groups, weights = np.repeat(np.arange(4), 2), np.array([1, 2, 0.8, 1.5])

    def curvature(x):
        """Along a vector of the cone's boundary, which x stands for."""
        mass = weights @ np.linalg.norm(x[2:].reshape(4, 2), axis=1)
        v = np.r_[x[:2], x[2:] * abs(a @ x[:2]) / mass]
        return np.mean((X @ v) ** 2) / (v @ v)

    least = min(minimize(curvature, x, method="SLSQP").fun for x in rng.normal(size=(5, 10)))
    assert 0.5 * least < lower_bound(X, Cone(S, a, groups, weights), 30).value <= least
    dual = design.least_squares_dual(X, S, a)
    assert 0 < design.eigenvalue_from_dual(X, S, dual, groups, weights) <= least


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_it_is_within_two_percent_at_30_by_60_in_any_units(scale):
    X, w_star = instance(0, 30, 60, 3)
    bracket = restricted_eigenvalue(scale * X, w_star)
    assert 0.98 * bracket.upper <= bracket.lower <= bracket.upper
    assert_certified(scale * X, w_star, bracket)


def test_degenerate_designs():
    assert restricted_eigenvalue([[1, 2]], [0, 0]).lower == np.inf
    assert restricted_eigenvalue([[0, 0]], [1, 0]).upper == 0
    assert restricted_eigenvalue([[1, 1]], [1, 0]).lower == 0
    assert restricted_eigenvalue([[3]], [-1]).lower == pytest.approx(9)
    assert restricted_eigenvalue([[1, 0]], [1, 0]).lower == pytest.approx(0.5, rel=0.01)


@pytest.mark.parametrize(
    ("X", "w_star", "message"),
    [
        ([[1, 2]], [1], "2 columns"),
        ([1, 2], [1, 0], "matrix"),
        ([[1, np.nan]], [1, 0], "NaN"),
        ([[1, 2]], ["a", "b"], "real numbers"),
        (np.ones((1, MAX_COLUMNS + 1)), np.ones(MAX_COLUMNS + 1), "up to 500 columns"),
    ],
)
def test_bad_input_is_refused(X, w_star, message):
    with pytest.raises(InputError, match=message):
        restricted_eigenvalue(X, w_star)
