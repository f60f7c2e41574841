"""The references against other solvers, and their dual points against the formulas."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from sklearn.linear_model import ElasticNet, Lasso, MultiTaskElasticNet

from benchmarks.reference_model import by_cvxpy
from theory_checks.instances import Family, corpus
from theory_checks.numerics import pivoting
from theory_checks.problems import Constrained, Penalized, least_squares, reduction
from theory_checks.problems.penalties import L1, Groups


def family(*options, **settings):
    return Family(options=frozenset(options), **settings)


FAMILIES = [
    family(),
    family(form="constrained"),
    family("sample_weight", form="constrained", intercept=True),
    family(form="basis-pursuit"),
    family("sample_weight", "weights", intercept=True),
    family("positive", "weights"),
    family("ridge", "sample_weight", intercept=True),
    family("responses", "weights", "ridge", intercept=True),
    family("weights", "positive", penalty="groups"),
    family("weights", penalty="tree", intercept=True),
    family(penalty="fused"),
    family("ridge", penalty="intervals"),
]


def problems(family, count):
    suites = ("ordinary", "edge", "hard")
    return [each.problem for suite in suites for each in corpus(family, suite, count, seed=7)]


def regression(n=30, d=12, *tasks):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n, d)) + 1
    return X, X[:, :3] @ rng.standard_normal((3, *tasks)) + 2 + rng.standard_normal((n, *tasks))


def bound_by_hand(problem, theta):
    """The formulas of docs/verdicts.md, after asserting that θ is feasible."""
    X, y, correlations = problem.X, problem.y, problem.X.T @ theta
    if problem.form == "basis-pursuit":
        assert np.abs(correlations).max() <= 1
        return theta @ y
    weights = np.ones(len(y)) if problem.sample_weight is None else problem.sample_weight
    used = weights > 0
    assert not theta[~used].any()
    bound = np.vdot(theta, y) - np.sum(theta[used].T ** 2 * weights.sum() / weights[used]) / 2
    if problem.intercept:
        assert np.abs(theta.sum(axis=0)).max() <= 1e-15 * np.abs(y).max()
    if problem.form == "constrained":
        return bound - problem.radius * np.abs(correlations).max()
    penalty, correlations = problem.flat_penalty, correlations.ravel()
    if problem.ridge:
        w = penalty.prox(correlations, problem.lam) / problem.ridge
        return bound - correlations @ w + problem.lam * penalty.value(w) + problem.ridge * w @ w / 2
    free = correlations[penalty.unpenalized(len(correlations))]
    dust = 1e-13 * np.linalg.norm(X) * np.linalg.norm(y)
    assert ((free if penalty.positive else np.abs(free)) <= dust).all()
    assert penalty.dual_norm(correlations) <= problem.lam * (1 + 1e-11 * problem.intercept)
    return bound


@pytest.mark.parametrize("family", FAMILIES, ids=str)
def test_the_dual_point_proves_the_gap(family):
    for problem in problems(family, 40):
        solution = problem.solve()
        unit = max(problem.scale, solution.objective)
        assert solution.dual.shape == problem.y.shape
        assert solution.objective == pytest.approx(problem.objective(solution.w), abs=1e-11 * unit)
        for bound in (bound_by_hand(problem, solution.dual), problem.dual_bound(solution.dual)):
            assert -1e-10 * unit <= solution.objective - bound <= solution.gap + 1e-10 * unit


@pytest.mark.parametrize("family", FAMILIES, ids=str)
def test_no_vector_bounds_the_optimum_from_above(family):
    rng = np.random.default_rng(0)
    for problem in problems(family, 8):
        best = problem.solve()
        theta = best.dual * rng.uniform(0.9, 1.2, best.dual.shape)
        assert problem.dual_bound(theta) <= best.objective * (1 + 1e-10) + 1e-12 * problem.scale


@pytest.mark.parametrize("family", FAMILIES[4:], ids=str)
def test_exact_arithmetic_judges_the_same_objective(family):
    for each in corpus(family, "ordinary", 5, seed=7):
        problem, best = each.problem, each.problem.solve()
        for b in (None, best.b + 1) if problem.intercept else (None,):
            lead = problem.objective(best.w + 1, b) - best.objective
            assert problem.certify(best.w + 1, b=b).excess == pytest.approx(lead / problem.scale)


@pytest.mark.parametrize("family", FAMILIES, ids=str)
def test_cvxpy_agrees(family):
    for each in corpus(family, "ordinary", 8, seed=7):
        problem, w = each.problem, by_cvxpy(each.problem)
        assert problem.certify(w, 1e-7).verdict == "holds"
        assert problem.objective(w) == pytest.approx(problem.solve().objective, rel=1e-6, abs=1e-9)


@pytest.mark.parametrize(
    ("estimator", "options", "tasks"),
    [
        (Lasso(0.1), {"lam": 0.1}, ()),
        (Lasso(0.1, positive=True), {"lam": 0.1, "penalty": L1(positive=True)}, ()),
        (ElasticNet(0.4, l1_ratio=0.25), {"lam": 0.1, "ridge": 0.3}, ()),
        (MultiTaskElasticNet(0.4, l1_ratio=0.25), {"lam": 0.1, "ridge": 0.3}, (3,)),
    ],
)
def test_scikit_learn_agrees(estimator, options, tasks):
    X, y = regression(30, 12, *tasks)
    fit = estimator.set_params(tol=1e-13, max_iter=10**5).fit(X, y)
    problem = Penalized(X, y, intercept=True, **options)
    assert problem.solve().w == pytest.approx(fit.coef_.T, abs=1e-8)
    assert problem.solve().b == pytest.approx(fit.intercept_)
    assert problem.certify((fit.coef_.T, fit.intercept_), 1e-10).verdict == "holds"
    assert problem.certify((fit.coef_.T, fit.intercept_ + 0.01)).verdict == "violated"


@pytest.mark.parametrize("form", [Penalized, Constrained])
def test_sample_weights_act_as_repeated_rows(form):
    (X, y), counts = regression(), np.arange(30) % 4
    weighted = form(X, y, 0.3, intercept=True, sample_weight=counts)
    repeated = form(X.repeat(counts, axis=0), y.repeat(counts), 0.3, intercept=True)
    assert weighted.solve().w == pytest.approx(repeated.solve().w)
    wrong = form(X, y, 0.3, intercept=True).solve().w
    assert weighted.certify(wrong).verdict == "violated"
    assert weighted.certify(wrong).excess == pytest.approx(repeated.certify(wrong).excess)


@pytest.mark.parametrize(("loss", "expected"), [("1/2N", 1), ("1/N", 1.5), (0.5, 1.5), (1, 1.75)])
def test_loss_factors(loss, expected):
    assert Penalized([[1], [1]], [2, 2], 1, loss=loss).solve().w == pytest.approx([expected])
    weighted = Penalized([[1]], [2], 1, loss=loss, sample_weight=[2])
    assert weighted.solve().w == pytest.approx([expected])


@pytest.mark.parametrize("penalty", [L1(), L1([0, 0, *[1] * 10]), L1([0, 0, *[1] * 10], True)])
def test_lam_max_is_where_the_last_coefficient_leaves(penalty):
    X, y = regression()
    problem = Penalized(X * [-1, *[1] * 11], y, 0, penalty=penalty)
    assert penalty.value(problem.replace(lam=problem.lam_max).solve().w) == 0
    assert penalty.value(problem.replace(lam=0.999 * problem.lam_max).solve().w) > 0


def test_many_groups_of_which_only_a_free_one_is_used():
    X, y = regression(20, 120)
    penalty = Groups(np.arange(120).reshape(-1, 3), [0] + [1] * 39)
    w = penalty.minimise(X, y, 1e6)
    assert w[:3] == pytest.approx(np.linalg.lstsq(X[:, :3], y)[0])


@pytest.mark.parametrize(
    "pose",
    [
        lambda X, y: Penalized(X, y, 0.05, intercept=True, ridge=0.1, sample_weight=1 + y**2),
        lambda X, y: Penalized(X, np.c_[y, -y], 0.1),
        lambda X, y: Constrained(X, y, 2.0, intercept=True),
    ],
)
def test_the_path_for_large_problems_reaches_the_same_verdicts(pose, monkeypatch):
    X, y = regression(200, 100)
    w = pose(X, y).solve().w
    monkeypatch.setattr(reduction, "LARGE", 100)
    monkeypatch.setattr(least_squares, "MAX_COUPLED", 10)
    monkeypatch.setattr(pivoting, "FULL", 3)
    problem = pose(X, y)
    assert problem.solve().w == pytest.approx(w, abs=1e-4)
    assert problem.certify(w * (1 - 1e-7)).verdict == "holds"
    assert problem.certify(w * 0.9).verdict == "violated"


def test_certifying_a_large_problem_makes_no_copy_of_it():
    X, y = regression(2000, 2100)
    tracemalloc.start()
    problem = Penalized(X, y, 0.1, intercept=True)
    w = problem.solve().w
    verdicts = [problem.certify(w + dust).verdict for dust in (1e-10, 1e-3)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert verdicts == ["holds", "violated"]
    assert peak < X.nbytes / 2


def test_the_usual_path_needs_only_numpy():
    script = """
import sys, numpy as np, theory_checks as tc
X, y = np.random.default_rng(0).random((10, 15)), np.ones(10)
for problem in (tc.Penalized(X, y, 0.01), tc.Constrained(X, y, 1), tc.BasisPursuit(X, y)):
    assert problem.certify(problem.solve().w / 2).verdict == "violated"
sys.exit("scipy" in sys.modules or "cvxpy" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
