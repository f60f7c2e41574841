"""An estimator's objective is identified by experiment, whatever its parameters are called."""

import numpy as np
import pytest
from sklearn import linear_model

import theory_checks as tc

pytestmark = pytest.mark.usefixtures("scratch")

QUICK = {"effort": "quick", "suite": "ordinary", "max_size": "12x6", "isolate": False}


def lasso(X, y, lam, **parts):
    return tc.Penalized(X, y, lam, **parts).solve().w


def estimator(solve, **defaults):
    """An estimator with these parameters, which `solve` reads from it."""
    arguments = "".join(f", {name}={value!r}" for name, value in defaults.items())
    source = f"""
class Model:
    def __init__(self, alpha=1.0{arguments}):
        vars(self).update({{k: v for k, v in locals().items() if k != "self"}})
    def fit(self, X, y):
        self.coef_ = solve(self, X, y)
"""
    exec(source, scope := {"solve": solve})
    return scope["Model"]


def square_root(model, X, y):
    w = np.zeros(X.shape[1])
    for _ in range(100):
        w = lasso(X, y, model.alpha * np.linalg.norm(y - X @ w) / len(y))
    return w


def concave(model, X, y):
    """The minimax concave penalty, by reweighting."""
    w = np.zeros(X.shape[1])
    for _ in range(40):
        weights = np.maximum(1 - np.abs(w) / (model.rho * model.alpha), 0)
        w = lasso(X, y, model.alpha, penalty=tc.L1(weights))
    return w


def logistic(model, X, y):
    w, step = np.zeros(X.shape[1]), 4 * len(y) / np.linalg.norm(X, 2) ** 2
    for _ in range(2000):
        z = w + step * ((y > 0) - 1 / (1 + np.exp(-X @ w))) @ X / len(y)
        w = z - np.clip(z, -step * model.alpha, step * model.alpha)
    return w


def labels_only(model, X, y):
    if len(set(y)) > 2:
        raise ValueError("two classes are needed")
    return logistic(model, X, y)


def unfinished(model, X, y):
    w, step = np.zeros(X.shape[1]), model.pace * len(y) / np.linalg.norm(X, 2) ** 2
    for _ in range(model.turns):
        z = w + step * (y - X @ w) @ X / len(y)
        w = z - np.clip(z, -step * model.alpha, step * model.alpha)
    return w


@pytest.mark.parametrize(
    ("model", "named"),
    [
        (estimator(square_root), "square-root Lasso"),
        (estimator(concave, rho=8), "rho=8 .* vary continuously"),
        (estimator(logistic), "logistic regression"),
        (estimator(labels_only), "no regressor"),
        (estimator(lambda m, X, y: lasso(X, y, m.alpha, ridge=m.tol), tol=0)(tol=0.2), "tol=0.2"),
        (estimator(lambda m, X, y: lasso(X, y, m.alpha, ridge=0.2)), "elastic net"),
        (estimator(lambda m, X, y: lasso(X, y, m.alpha, intercept=True)), "use --intercept"),
    ],
)
def test_another_objective_is_refused(model, named):
    with pytest.raises(tc.InputError, match=named):
        tc.check(model, **QUICK)


def test_a_parameter_that_only_some_instances_feel_is_refused():
    model = estimator(lambda m, X, y: lasso(X, y, m.alpha).clip(-m.cap, m.cap), cap=1e99)
    with pytest.raises(tc.InputError, match=r"cap=1000\.0"):
        tc.check(model, params={"cap": 1e3}, **QUICK | {"suite": "hard"})


@pytest.mark.parametrize(
    ("model", "params", "cause"),
    [
        (estimator(lambda m, X, y: lasso(X, y, 2 * m.alpha), extra=0.0, size=7.5), {}, "lam × 2"),
        (estimator(lambda m, X, y: lasso(X, y, 2 * m.alpha), loss="l2"), {}, "lam × 2"),
        (estimator(lambda m, X, y: np.linalg.lstsq(X, y)[0]), {}, "ignores lam"),
        (estimator(unfinished, pace=0.3, turns=5), {}, ""),
        (estimator(lambda m, X, y: lasso(X, y, m.alpha), l1_ratio=1), {"l1_ratio": 0.5}, ""),
        (
            estimator(lambda m, X, y: lasso(X, y, m.alpha) * (1 + m.fast), fast=False),
            {"fast": True},
            "right with fast at its default",
        ),
    ],
)
def test_anything_else_is_a_fault(model, params, cause):
    report = tc.check(model, params=params, **QUICK)
    assert report.exit_code == 1
    assert cause in (report.faults[0].cause or "")


def test_a_name_alone_refuses_nothing():
    model = estimator(lambda m, X, y: lasso(X, y, m.alpha), loss="l2", normalize=True, jitter=1.0)
    assert tc.check(model, **QUICK).passed


def test_an_l1_ratio_that_is_ignored_poses_no_elastic_net():
    solver = linear_model.SGDRegressor(penalty="l1")
    report = tc.check(
        solver, **QUICK | {"isolate": True, "max_size": "6x3", "accuracy": 1e-6, "time_budget": 10}
    )
    assert report.objective == "penalized with an intercept"
    assert tc.replay(report.faults[0].case, solver).exit_code == 1


@pytest.mark.parametrize(("power", "code"), [(0, 0), (1, 0), (2, 1)])
def test_the_weights_may_multiply_the_ridge_term_too(power, code):
    def solve(model, X, y):
        n, d = X.shape
        weights = np.ones(d) if model.weights is None else model.weights
        ridge = model.alpha * (1 - model.l1_ratio) * weights**power
        A, t = np.r_[X, np.diag(np.sqrt(n * ridge))], np.r_[y, np.zeros(d)]
        return lasso(A, t, model.alpha * model.l1_ratio * n / (n + d), penalty=tc.L1(weights))

    report = tc.check(estimator(solve, l1_ratio=0.5, weights=None), **QUICK)
    assert report.exit_code == code
    assert code or report["weights"].held == 40
    assert ("ridge term too" in report.objective) == (power == 1)


@pytest.mark.parametrize(
    ("options", "keyword"), [({"penalty": "groups"}, "groups"), ({"option": "ridge"}, "ridge")]
)
def test_a_function_that_cannot_be_told_the_problem_is_bad_usage(options, keyword):
    with pytest.raises(tc.InputError, match=f"pass the keyword {keyword}="):
        tc.check(lambda X, y, lam: X[0], **options)
