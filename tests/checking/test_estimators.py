"""Estimators need no adapter: their problem is read from their parameters."""

import numpy as np
import pytest
from sklearn import linear_model
from sklearn.datasets import load_diabetes

import theory_checks as tc

pytestmark = pytest.mark.usefixtures("scratch")

TIGHT = {"tol": 1e-10, "max_iter": 1_000_000}
QUICK = {"effort": "quick", "suite": ["ordinary", "edge"], "max_size": "12x12", "isolate": False}


@pytest.mark.parametrize(
    ("estimator", "params", "objective"),
    [
        ("Lasso", {"fit_intercept": False}, "penalized"),
        ("Lasso", {"positive": True}, "penalized with an intercept, positive"),
        ("ElasticNet", {"l1_ratio": 0.5}, "penalized with an intercept, l1_ratio 0.5"),
        ("MultiTaskLasso", {}, "penalized with an intercept, responses"),
    ],
)
def test_scikit_learn_passes_at_a_tight_tolerance(estimator, params, objective):
    report = tc.check(f"sklearn.linear_model:{estimator}", params=TIGHT | params, **QUICK)
    assert report.passed, report
    assert report.objective == objective
    assert report["warm-start"].held


def test_an_instance_is_sent_to_the_child_with_its_settings():
    estimator = linear_model.Lasso(**TIGHT).fit(np.eye(3), np.arange(3.0))
    report = tc.check(estimator, **QUICK | {"isolate": True})
    assert report.passed, report
    assert report["sample-weight"].held
    assert report["sparse"].held


def test_the_path_of_an_estimator():
    params = TIGHT | {"fit_intercept": False}
    report = tc.check(linear_model.Lasso, params=params, capability="path", **QUICK)
    assert report.passed, report
    assert report["path"].held


def test_a_miss_with_a_convergence_warning_says_so():
    report = tc.check(linear_model.Lasso(max_iter=3), **QUICK)
    fault = report.faults[0]
    assert "did not converge: it reached accuracy" in fault.headline
    assert "stops early" in fault.diagnosis


@pytest.mark.parametrize("form", [{}, {"params": TIGHT | {"fit_intercept": False}}])
def test_the_diabetes_data_of_efron_and_others(form):
    X, y = load_diabetes(return_X_y=True)
    header = ",".join([*load_diabetes().feature_names, "progression"])
    np.savetxt("diabetes.csv", np.c_[X, y], delimiter=",", header=header, comments="")
    options = {"params": TIGHT, "data": "diabetes.csv", "target": "progression"} | form
    report = tc.check(linear_model.Lasso, isolate=False, **options)
    assert report.passed
    assert report["optimality-data"].held == report.instances == 20


@pytest.mark.parametrize(
    ("estimator", "name"),
    [
        (linear_model.LassoLars(jitter=0.1), "jitter"),
        (linear_model.QuantileRegressor(), "quantile"),
        (linear_model.SGDRegressor(), "penalty"),
        (linear_model.Lars(), "alpha"),
        (linear_model.ElasticNet(l1_ratio=0), "l1_ratio"),
        (linear_model.HuberRegressor(), "epsilon=1.35"),
        (linear_model.Ridge(), "ridge regression"),
        (linear_model.PoissonRegressor(), "Poisson regression"),
        (linear_model.GammaRegressor(), "gamma regression"),
        (linear_model.RidgeClassifier(), "no regressor"),
        (linear_model.LogisticRegression(), "no regressor"),
    ],
)
def test_another_objective_is_refused_by_name(estimator, name):
    with pytest.raises(ValueError, match=name):
        tc.check(estimator, **QUICK)


ESTIMATOR = """
class Model:
    def __init__(self, alpha=1.0, debias=0.0):
        self.alpha, self.debias = alpha, debias

    def fit(self, X, y):
        self.coef_ = lasso(X, y, self.alpha) * (1 + self.debias)
"""


def test_an_unknown_parameter_that_moves_the_optimum_is_refused(solver_file):
    model = solver_file(ESTIMATOR) + ":Model"
    assert tc.check(model, **QUICK).passed
    with pytest.raises(ValueError, match=r"debias=0\.5 changes the objective"):
        tc.check(model, params={"debias": 0.5}, **QUICK)


def test_refusing_a_capability_that_was_not_declared_is_no_fault():
    class Picky(linear_model.Lasso):
        def fit(self, X, y):
            if X.dtype != np.float64:
                raise TypeError("float64 only")
            return super().fit(X, y)

    report = tc.check(Picky(**TIGHT), **QUICK)
    assert report.passed
    assert report["float32"].verdict == "vacuous"
    assert tc.check(Picky(**TIGHT), capability="float32", **QUICK)["float32"].verdict == "error"
