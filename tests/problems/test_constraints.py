"""Infinite weights and the sign constraint, against cvxpy models written from the definitions."""

import cvxpy as cp
import numpy as np
import pytest

import theory_checks as tc
from theory_checks.claims.answers import claims_on_answer
from theory_checks.instances import Family, corpus
from theory_checks.outcome import Breach

inf = np.inf
rng = np.random.default_rng(3)
X = rng.standard_normal((12, 5))
y = X @ [2, 3, -2, 1, 0] + 0.1 * rng.standard_normal(12)
Y = np.c_[y, X @ [-1, 2, 1, 1, -1]]
WIDE = rng.standard_normal((4, 9))
REACHABLE = WIDE @ rng.random(9)
WEIGHTS = rng.uniform(0.3, 3, 9)
U, FINITE_U = [1, inf, 2, 0, 1], np.array([1, 0, 2, 0, 1])
GROUPS, PARENTS = [[0], [1, 4], [2, 3]], [-1, 0, 0, 2, 1]
SUBTREES = [[0, 1, 2, 3, 4], [1, 4], [2, 3], [3], [4]]


def minimum(objective, *constraints):
    return cp.Problem(cp.Minimize(objective), list(constraints)).solve(cp.CLARABEL)


def loss(w, response=y):
    return cp.sum_squares(response - X @ w) / 24


def norms(w, groups):
    return sum(cp.norm2(w[group]) for group in groups)


def assert_solves(problem, optimum, theirs):
    found = problem.solve()
    assert found.objective == pytest.approx(optimum, rel=1e-6)
    assert problem.dual_bound(found.dual) == pytest.approx(optimum, rel=1e-6)
    for theta in rng.standard_normal((5, *problem.y.shape)):
        assert problem.dual_bound(found.dual + 0.01 * theta) <= optimum * (1 + 1e-6)
    assert problem.certify(theirs, 1e-5).verdict == "holds"
    assert problem.certify(0.9 * found.w).verdict == "violated"


EXCLUDING = {
    "l1": ({"penalty": tc.L1(U)}, lambda w: FINITE_U @ cp.abs(w), lambda w: 0, [1]),
    "ridge": (
        {"penalty": tc.L1(U), "ridge": 2},
        lambda w: FINITE_U @ cp.abs(w),
        cp.sum_squares,
        [1],
    ),
    "weighted ridge": (
        {"penalty": tc.L1(U), "ridge": 2, "weighted_ridge": True},
        lambda w: FINITE_U @ cp.abs(w),
        lambda w: FINITE_U @ cp.square(w),
        [1],
    ),
    "groups": (
        {"penalty": tc.Groups(GROUPS, [1, inf, 1])},
        lambda w: norms(w, GROUPS),
        lambda w: 0,
        [1, 4],
    ),
    "tree": (
        {"penalty": tc.Tree(PARENTS, [1, inf, 1, 1, 1])},
        lambda w: norms(w, SUBTREES),
        lambda w: 0,
        [1, 4],
    ),
}


@pytest.mark.parametrize("lam", [0, 0.1])
@pytest.mark.parametrize("name", EXCLUDING)
def test_an_infinite_weight_holds_its_coefficients_at_zero(name, lam):
    keywords, penalty, ridge, held = EXCLUDING[name]
    problem, w = tc.Penalized(X, y, lam, **keywords), cp.Variable(5)
    optimum = minimum(loss(w) + lam * penalty(w) + ridge(w), w[held] == 0)
    assert_solves(problem, optimum, w.value)
    assert not problem.solve().w[held].any()
    ignoring = problem.replace(penalty=problem.penalty.finite()).solve().w
    assert problem.certify(ignoring).breach is Breach.EXCLUDED
    assert problem.objective(ignoring) == problem.penalty.value(ignoring) == inf


@pytest.mark.parametrize("lam", [0, 0.1])
def test_several_responses_take_both_constraints(lam):
    problem, w = tc.Penalized(X, Y, lam, penalty=tc.L1(U), positive=True), cp.Variable((5, 2))
    optimum = minimum(loss(w, Y) + lam * FINITE_U @ cp.norm(w, 2, axis=1), w[1] == 0, w >= 0)
    assert_solves(problem, optimum, w.value)


def test_with_every_weight_infinite_only_the_intercept_is_fitted():
    problem = tc.Penalized(X, y, 0.1, penalty=tc.L1([inf] * 5), intercept=True)
    found = problem.solve()
    assert (found.w.any(), found.b, problem.lam_max) == (False, pytest.approx(y.mean()), 0)
    assert problem.certify((found.w, found.b + 0.1)).verdict == "violated"


def test_dust_under_an_infinite_weight_passes_unless_a_long_column_magnifies_it():
    problem = tc.Penalized(X, y, 0.1, penalty=tc.L1(U))
    best, second = problem.solve(), np.eye(5)[1]
    assert problem.certify(best.w + 1e-17 * second, 1e-12).verdict == "holds"
    assert problem.objective(best.w + 1e-17 * second) == pytest.approx(best.objective)
    long = problem.replace(X=X * (1 + 1e9 * second))
    assert long.certify(best.w).verdict == "holds"
    assert long.certify(best.w + 1e-9 * second).breach is Breach.EXCLUDED


@pytest.mark.parametrize(
    "penalty", [tc.L1([1, inf]), tc.Groups([[0], [1]], [1, inf]), tc.Tree([-1, 0], [1, inf])]
)
def test_a_penalty_with_an_infinite_weight_gives_no_nan(penalty):
    v = np.array([3.0, 4.0])
    assert penalty.value(np.array([3.0, 0.0])) == 3
    assert penalty.dual_norm(v) == pytest.approx(3)
    assert penalty.prox(v, 0).tolist() == [3, 0]
    assert penalty.prox(v, 1) == pytest.approx([2, 0])


SIGNED = {
    tc.Fused(): lambda w: cp.norm1(w) + cp.norm1(cp.diff(w)),
    tc.Tree(PARENTS): lambda w: norms(w, SUBTREES),
    tc.Intervals(): lambda w: norms(
        w, [*(slice(j + 1) for j in range(5)), *(slice(j, 5) for j in range(1, 5))]
    ),
}


@pytest.mark.parametrize("penalty", SIGNED, ids=lambda penalty: penalty.kind)
def test_every_penalty_takes_the_sign_constraint(penalty):
    problem, w = tc.Penalized(X, y, 0.05, penalty=penalty, positive=True), cp.Variable(5)
    assert_solves(problem, minimum(loss(w) + 0.05 * SIGNED[penalty](w), w >= 0), w.value)
    assert problem.certify(problem.replace(positive=False).solve().w).breach is Breach.SIGN


@pytest.mark.parametrize("radius", [4, 1e6])
@pytest.mark.parametrize("weights", [None, WEIGHTS[:5]])
@pytest.mark.parametrize("positive", [False, True])
def test_the_constrained_form_takes_signs_and_weights(positive, weights, radius):
    problem = tc.Constrained(X, y, radius, positive=positive, penalty=tc.L1(weights))
    w = cp.Variable(5, nonneg=positive)
    length = cp.norm1(w) if weights is None else weights @ cp.abs(w)
    optimum = minimum(loss(w), length <= min(radius, 100))
    assert_solves(problem, optimum, w.value)
    minimum(cp.sum_squares(w - y[:5]), length <= min(radius, 100))
    assert problem.prox(y[:5], 1.0) == pytest.approx(w.value, abs=1e-3)


@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize("positive", [False, True])
def test_basis_pursuit_takes_signs_and_weights(positive, weights):
    problem = tc.BasisPursuit(WIDE, REACHABLE, positive=positive, penalty=tc.L1(weights))
    w = cp.Variable(9, nonneg=positive)
    length = cp.norm1(w) if weights is None else weights @ cp.abs(w)
    assert_solves(problem, minimum(length, WIDE @ w == REACHABLE), w.value)


def test_each_breach_of_nonnegative_basis_pursuit_is_told_apart():
    problem = tc.BasisPursuit([[1, -2, 0.5]], [1], positive=True)
    assert problem.certify([1, -1e-17, 0]).verdict == "holds"
    assert problem.certify([0, -0.5, 0]).breach is Breach.SIGN
    assert problem.certify([2, 0, 0]).breach is Breach.RESIDUAL
    assert problem.certify([0, 0, 2]).best.w == pytest.approx([1, 0, 0])


@pytest.mark.parametrize("suite", ["ordinary", "edge", "hard"])
def test_instances_of_nonnegative_basis_pursuit_are_feasible(suite):
    for instance in corpus(Family("basis-pursuit", options=frozenset({"positive"})), suite, 45):
        assert instance.problem.solve().w.min() >= 0


@pytest.mark.parametrize(
    "problem",
    [
        tc.Constrained(X, y, 4, positive=True),
        tc.Constrained(X, y, 4, penalty=tc.L1(WEIGHTS[:5])),
        tc.BasisPursuit(WIDE, REACHABLE, positive=True),
        tc.Penalized(X, y, 0.1, penalty=tc.L1([1, inf, 1, 1, 1])),
    ],
)
def test_no_claim_is_applied_to_a_problem_that_it_is_not_about(problem):
    w = problem.solve().w
    assert not claims_on_answer(problem, w, w, 1e-6)
    assert claims_on_answer(problem.replace(penalty=tc.L1()), w, w, 1e-6)


REFUSALS = {
    "no solution with w ≥ 0": lambda: tc.BasisPursuit([[1, 2]], [-1], positive=True),
    "finite and above zero": lambda: tc.Constrained(X, y, 1, penalty=tc.L1(U)),
    "fused penalty is not modelled": lambda: tc.BasisPursuit([[1]], [1], penalty=tc.Fused()),
    "not NaN": lambda: tc.L1([1, np.nan]),
    "not negative": lambda: tc.L1([1, -inf]),
    "sample_weight has NaN or infinity": lambda: tc.Penalized([[1]], [1], 1, sample_weight=[inf]),
}


@pytest.mark.parametrize("words", REFUSALS)
def test_what_is_no_problem_is_refused_with_its_reason(words):
    with pytest.raises(ValueError, match=words):
        REFUSALS[words]()
