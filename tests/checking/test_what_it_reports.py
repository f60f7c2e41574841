"""Whatever an estimator reports beside w is judged: each check here has a solver that fails it."""

import math

import numpy as np
import pytest
from sklearn import linear_model
from sklearn.linear_model import Lasso, LassoCV, lasso_path

import theory_checks as tc
from theory_checks.checking import batches

pytestmark = pytest.mark.usefixtures("scratch")

QUICK = {"effort": "quick", "suite": "ordinary", "max_size": "16x6", "isolate": False}


@pytest.fixture
def only(monkeypatch):
    """Runs one check beside a few plain calls, since a whole run of each would be slow."""

    def run(id, solver, **options):
        monkeypatch.setattr(batches, "CHECKS", {id: batches.CHECKS[id]})
        monkeypatch.setitem(batches.CORPUS, "ordinary", 10)
        monkeypatch.setattr("theory_checks.checking.batch_run.BatchRun.search", lambda *_: None)
        monkeypatch.setattr("theory_checks.diagnosis.reproduce.CALLS", 10)
        return tc.check(solver, **QUICK | options)

    return run


def after_fit(base, slip):
    class Slipped(base):
        def fit(self, X, y, sample_weight=None):
            super().fit(X, y, sample_weight=sample_weight)
            vars(self).update(slip(self, X, y, sample_weight))
            return self

    return Slipped


def refitted(model, X, y, **changes):
    return LassoCV(**model.get_params() | changes).fit(X, y)


class FlatPrediction(Lasso):
    def predict(self, X):
        return super().predict(X).squeeze()


class NoInterceptWhenSparse(Lasso):
    def predict(self, X):
        return X @ self.coef_ + (0 if hasattr(X, "toarray") else self.intercept_)


class Stale(Lasso):
    def __init__(self, alpha=1.0, fit_intercept=True, tol=1e-4, max_iter=1000):
        super().__init__(alpha, fit_intercept=fit_intercept, tol=tol, max_iter=max_iter)
        self._centres = fit_intercept

    def fit(self, X, y):
        told, self.fit_intercept = self.fit_intercept, self._centres
        super().fit(X, y)
        self.fit_intercept = told
        return self


class UnsignedPath(Lasso):
    @staticmethod
    def path(X, y, alphas=None, **settings):
        if alphas is None:
            alphas = np.abs(y @ X).max() / len(y) * np.geomspace(1, 0.1, 4)
        return Lasso.path(X, y, alphas=alphas, **settings)


FAULTS = {
    "gap times N": (
        "duality-gap",
        after_fit(Lasso, lambda m, X, y, s: {"dual_gap_": m.dual_gap_ * len(y)}),
        "which here is N",
    ),
    "gap over the mean weight": (
        "duality-gap",
        after_fit(
            Lasso, lambda m, X, y, s: {} if s is None else {"dual_gap_": m.dual_gap_ * s.mean()}
        ),
        "Σs/(N)",
    ),
    "gap always 0": (
        "duality-gap",
        after_fit(Lasso, lambda m, X, y, s: {"dual_gap_": 0.0}),
        "no bound",
    ),
    "coef_ a column": (
        "attributes",
        after_fit(Lasso, lambda m, X, y, s: {"coef_": m.coef_[None]}),
        "coef_ has the shape",
    ),
    "n_iter_ negative": (
        "attributes",
        after_fit(Lasso, lambda m, X, y, s: {"n_iter_": -1}),
        "no count",
    ),
    "one row squeezed": ("predict", FlatPrediction, "one new row"),
    "b lost when sparse": ("predict", NoInterceptWhenSparse, "sparse matrix"),
    "a setting read at construction": ("set-params", Stale, "lower objective"),
    "path ignores positive": ("own-path", UnsignedPath, "starts at"),
    "grid ignores positive": (
        "own-grid",
        after_fit(
            LassoCV,
            lambda m, X, y, s: (
                {"alphas_": refitted(m, X, y, positive=False).alphas_} if m.positive else {}
            ),
        ),
        "first points all give w = 0",
    ),
    "grid ignores weights": (
        "own-grid",
        after_fit(
            LassoCV, lambda m, X, y, s: {} if s is None else {"alphas_": refitted(m, X, y).alphas_}
        ),
        "starts at",
    ),
    "a grid from the logarithm of 0": (
        "own-grid",
        after_fit(LassoCV, lambda m, X, y, s: {"spacing_": math.log(np.ptp(y))}),
        "raised ValueError",
    ),
    "folds without an intercept": (
        "folds",
        after_fit(
            LassoCV,
            lambda m, X, y, s: {"mse_path_": refitted(m, X, y, fit_intercept=False).mse_path_},
        ),
        "mse_path_ has",
    ),
    "folds that all show the final fit": (
        "folds",
        after_fit(LassoCV, lambda m, X, y, s: {"coef_path_": np.tile(m.coef_, (3, 5, 1))}),
        "coef_path_ has",
    ),
    "the worst lam chosen": (
        "folds",
        after_fit(
            LassoCV,
            lambda m, X, y, s: (
                vars(
                    Lasso(alpha := m.alphas_[m.mse_path_.mean(axis=1).argmax()], tol=m.tol).fit(
                        X, y, s
                    )
                )
                | {"alpha_": alpha}
            ),
        ),
        "it chose",
    ),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_wrong_report_fails_its_check_and_replays(only, name):
    id, solver, words = FAULTS[name]
    report = only(id, solver, **{"params": {"alphas": 4}} if id == "own-grid" else {})
    faults = report.faults_in(id)
    assert report["optimality-ordinary"], report
    assert any(words in fault.headline for fault in faults), report
    assert tc.replay(faults[0].case, solver, isolate=False).exit_code == 1


@pytest.mark.parametrize("id", ["duality-gap", "attributes", "predict", "set-params", "own-path"])
@pytest.mark.parametrize("name", ["ElasticNet", "MultiTaskLasso"])
def test_scikit_learn_reports_rightly(only, id, name):
    assert only(id, getattr(linear_model, name))[id]


@pytest.mark.parametrize(("id", "params"), [("own-grid", {"alphas": 4}), ("folds", {})])
def test_cross_validation_is_right(only, id, params):
    report = only(id, linear_model.ElasticNetCV, params=params)
    assert report.passed, report
    assert report[id].held >= 10


def test_weights_that_are_applied_in_place_to_a_fortran_array(only):
    class InPlace(Lasso):
        def fit(self, X, y, sample_weight=None):
            super().fit(X, y, sample_weight=sample_weight)
            if sample_weight is not None and not hasattr(X, "toarray") and np.isfortran(X):
                X *= np.sqrt(sample_weight)[:, None]
            return self

    assert only("weighted-arrays", Lasso).passed
    assert only("weighted-arrays", InPlace)["inputs-unchanged"].violated


def test_a_changed_input_is_not_shrunk_to_a_change_in_the_last_digit():
    def solve(X, y, lam):
        w = tc.Penalized(X, y, lam).solve().w
        y *= 2.0 if len(y) > 2 else 1 + 1e-15
        return w

    assert "N = 3" in tc.check(solve, **QUICK).faults[0].evidence["case"]


def test_the_final_fit_is_judged_at_the_lam_that_it_chose(only):
    solver = after_fit(LassoCV, lambda m, X, y, s: {"alpha_": m.alpha_ / 2})
    assert "chose" in only("refit", solver).faults[0].evidence


def test_a_function_reports_its_gap_and_grid_in_its_own_units(only):
    def solve(X, y, alphas=None, slip=1.0):
        top = np.abs(y @ X).max() * slip
        alphas = top * np.geomspace(1, 0.1, 4) if alphas is None else alphas
        _, path, gaps = lasso_path(X, y, alphas=alphas / len(y), tol=1e-8, max_iter=10**5)
        return alphas, path, gaps * len(y) * slip

    described = {"arguments": "X,y,alphas=lams", "returns": "lams,path,gap", "loss": "1/2"}
    assert only("own-grid", solve, **described)["own-grid"]
    assert only("own-grid", solve, params={"slip": 2}, **described)["own-grid"].violated
