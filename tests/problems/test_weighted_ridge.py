"""The elastic net whose feature weights multiply the ridge term too, as celer's do."""

import cvxpy as cp
import numpy as np
import pytest

from theory_checks.errors import InputError
from theory_checks.numerics import pivoting
from theory_checks.problems import Penalized, least_squares, reduction
from theory_checks.problems.penalties import L1, Fused, Groups

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def dependent_free_columns(n=9, tasks=(), positive=False, lam=0.1, **options):
    """A problem whose first three columns have weight 0, the third being the sum of the others."""
    rng = np.random.default_rng(n)
    X = rng.integers(-3, 4, (n, 7)).astype(float)
    X[:, 2] = X[:, 0] + X[:, 1]
    y = X @ rng.uniform(0.5, 2, (7, *tasks)) + rng.standard_normal((n, *tasks))
    penalty = L1([0, 0, 0, 0.2, 1, 3, 10], positive)
    return Penalized(X, y, lam, penalty=penalty, ridge=0.7, weighted_ridge=True, **options)


PROBLEMS = [
    dependent_free_columns(n, lam=lam, **options)
    for n in (4, 30)
    for lam in (0, 0.1)
    for options in (
        {},
        {"positive": True},
        {"tasks": (2,), "intercept": True},
        {"intercept": True, "sample_weight": np.arange(n) % 4},
    )
]


def shares(problem):
    weights = np.ones(problem.n) if problem.sample_weight is None else problem.sample_weight
    return weights / weights.sum()


def by_cvxpy(problem):
    Y, u = problem.y.reshape(problem.n, -1), problem.penalty.weights
    w = cp.Variable((problem.d, Y.shape[1]), nonneg=problem.penalty.positive)
    residual = Y - problem.X @ w
    if problem.intercept:
        residual -= np.ones((problem.n, 1)) @ cp.Variable((1, Y.shape[1]))
    squares = cp.sum(shares(problem) @ residual**2) + problem.ridge * cp.sum(u @ w**2)
    model = cp.Problem(cp.Minimize(squares / 2 + problem.lam * u @ cp.norm(w, axis=1)))
    model.solve(cp.CLARABEL)
    return w.value.reshape(problem.w_shape), model.value


def test_a_value_by_hand():
    # With G = I, each coefficient is (c − lam·u)/(1 + ridge·u), where c = Xᵀy/N.
    plain = Penalized(2 * np.eye(4), [8, 8, 8, 8], 1, penalty=L1([0, 1, 2, 5]), ridge=0.5)
    weighted = plain.replace(weighted_ridge=True)
    assert weighted.solve().w == pytest.approx([4, 2, 1, 0])
    assert weighted.objective([4, 2, 1, 0]) == pytest.approx(14.5 + 4 + 1.5)
    assert weighted.certify([4, 2, 1, 0]).verdict == "holds"
    assert weighted.certify(plain.solve().w).verdict == "violated"
    assert plain.certify([4, 2, 1, 0]).verdict == "violated"


@pytest.mark.parametrize("problem", PROBLEMS, ids=range(len(PROBLEMS)))
def test_cvxpy_agrees(problem):
    w, optimum = by_cvxpy(problem)
    assert problem.solve().objective == pytest.approx(optimum, abs=1e-7 * problem.scale)
    assert problem.certify(w).verdict == "holds"
    # The excess of a violated answer comes from exact arithmetic, and the objective from floats.
    lead = problem.objective(w + 1) - problem.solve().objective
    assert problem.certify(w + 1).verdict == "violated"
    assert problem.certify(w + 1).excess == pytest.approx(lead / problem.scale)


@pytest.mark.parametrize("problem", PROBLEMS, ids=range(len(PROBLEMS)))
def test_the_dual_point_proves_the_documented_bound(problem):
    best, u, s = problem.solve(), problem.penalty.weights, shares(problem)
    p = problem.flat_penalty.prox((problem.X.T @ best.dual).ravel(), problem.lam)
    squares = (p.reshape(problem.d, -1) ** 2).sum(axis=1)
    assert squares[u == 0].max() <= 1e-24 * problem.scale
    bound = np.vdot(best.dual, problem.y) - np.sum(best.dual[s > 0].T ** 2 / s[s > 0]) / 2
    bound -= np.sum(squares[u > 0] / u[u > 0]) / (2 * problem.ridge)
    optimum = pytest.approx(best.objective, abs=1e-9 * problem.scale)
    assert bound == optimum
    assert problem.dual_bound(best.dual) == optimum
    for theta in np.random.default_rng(0).normal(best.dual, 0.01, (20, *problem.y.shape)):
        assert problem.dual_bound(theta) <= best.objective


def test_free_columns_that_are_dependent_only_up_to_rounding_prove_nothing():
    X = [[1, 1, 1], [1, 1 + 2.0**-52, 0], [1, 1, -1]]
    problem = Penalized(X, [0, 1, 0], 0.1, penalty=L1([0, 0, 1]), ridge=1, weighted_ridge=True)
    assert problem.certify([1 / 3, 0, 0]).verdict != "holds"


def test_the_path_for_large_problems_agrees(monkeypatch):
    w = dependent_free_columns(30).solve().w
    monkeypatch.setattr(reduction, "LARGE", 10)
    monkeypatch.setattr(least_squares, "MAX_COUPLED", 2)
    monkeypatch.setattr(pivoting, "FULL", 2)
    problem = dependent_free_columns(30)
    assert problem.certify(w).verdict == "holds"
    assert problem.certify(0.9 * w).verdict == "violated"


def test_weights_that_are_absent_change_nothing_and_zeros_leave_least_squares():
    problem = dependent_free_columns(30).replace(penalty=None)
    assert (problem.solve().w == problem.replace(weighted_ridge=False).solve().w).all()
    free = problem.replace(penalty=L1(np.zeros(7)))
    assert free.certify(np.linalg.lstsq(free.X, free.y)[0]).verdict == "holds"
    assert free.dual_bound(free.solve().dual) == pytest.approx(free.solve().objective)


def test_it_is_the_last_argument_and_only_when_set():
    problem = dependent_free_columns()
    before = ["X", "y", "lam", "penalty", "ridge"]
    assert list(problem.arguments()) == [*before, "weighted_ridge"]
    assert list(problem.replace(weighted_ridge=False).arguments()) == before


@pytest.mark.parametrize("penalty", [Groups([[0], [1]], [1, 2]), Fused()], ids=repr)
def test_other_penalties_refuse_it(penalty):
    with pytest.raises(InputError, match="weights of the l1 penalty"):
        Penalized(np.eye(2), [1, 1], 1, penalty=penalty, ridge=1, weighted_ridge=True)
