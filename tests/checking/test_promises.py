"""An estimator is held to its own tolerance, and must warn when it stops short of that."""

import warnings
from functools import partial

import numpy as np
import pytest
from sklearn import linear_model

import theory_checks as tc
from theory_checks.checking import plan
from theory_checks.solvers.process.runners import Isolated

pytestmark = pytest.mark.usefixtures("scratch")

QUICK = {"effort": "quick", "suite": "ordinary", "max_size": "12x12", "isolate": False}


@pytest.fixture(autouse=True)
def _brief_shrinking(monkeypatch):
    """These tests are about verdicts, and small cases would cost most of their time."""
    monkeypatch.setattr("theory_checks.diagnosis.reproduce.CALLS", 15)
    monkeypatch.setattr("theory_checks.diagnosis.triage.DIAGNOSED", 1)


class Descent:
    """Coordinate descent that stops when no coefficient moves by more than tol."""

    warns = True

    def __init__(self, alpha=1.0, tol=1e-2, max_iter=1000):
        self.alpha, self.tol, self.max_iter = alpha, tol, max_iter

    def fit(self, X, y):
        self.coef_ = w = np.zeros(X.shape[1])
        squares = (X * X).sum(axis=0)
        for _ in range(self.max_iter):
            before = w.copy()
            for j in np.flatnonzero(squares):
                z = X[:, j] @ (y - X @ w) + squares[j] * w[j]
                w[j] = np.sign(z) * max(abs(z) - len(y) * self.level(), 0) / squares[j]
            if np.abs(w - before).max() <= self.tolerance():
                return self
        if self.warns:
            warnings.warn("it did not converge", stacklevel=2)
        return self

    def level(self):
        return self.alpha

    def tolerance(self):
        return self.tol


class Brief(Descent):
    def __init__(self, alpha=1.0, tol=1e-6, max_iter=3):
        super().__init__(alpha, tol, max_iter)


class Silent(Brief):
    warns = False


class Careful(Descent):
    def __init__(self, alpha=1.0, tol=1e-5, max_iter=1000):
        super().__init__(alpha, tol, max_iter)


def test_a_miss_within_its_own_tolerance_passes_and_is_told():
    report = tc.check(Descent, **QUICK)
    result = report["optimality-ordinary"]
    assert report.passed, report
    assert (bool(result.within_tolerance), result.warned, result.silent) == (True, 0, 0)
    assert report.tightening.settings["tol"] == 1e-8
    assert "within its own tolerance" in str(report)


def test_a_miss_with_a_warning_passes_if_more_iterations_cure_it():
    report = tc.check(Brief, **QUICK)
    assert report.passed, report
    assert report["optimality-ordinary"].warned


def test_stopping_short_in_silence_is_a_fault_that_replays():
    report = tc.check(Silent, **QUICK)
    assert report.exit_code == 1
    assert report["optimality-ordinary"].silent
    assert "no warning" in report.faults[0].headline
    assert not tc.replay(report.faults[0].case, Silent, isolate=False).passed
    assert tc.replay(report.faults[0].case, Brief, isolate=False).passed


def test_a_tolerance_that_is_not_the_one_promised_is_a_fault():
    class Loose(linear_model.Lasso):
        def fit(self, X, y):
            promised, self.tol = self.tol, 300 * self.tol
            super().fit(X, y)
            self.tol = promised
            return self

    report = tc.check(Loose, **QUICK)
    assert report["optimality-ordinary"].silent
    assert report["duality-gap"].verdict == "holds"


def test_a_miss_that_tightening_does_not_cure_is_explained_on_the_converged_answer():
    class Biased(Descent):
        def level(self):
            return 1.5 * self.alpha

    fault = tc.check(Biased, **QUICK).faults[0]
    assert "lam × 1.5" in fault.cause
    assert "tol=" in fault.evidence["retried"]


def test_a_tolerance_that_is_ignored_cures_nothing():
    class Deaf(Descent):
        def tolerance(self):
            return 1e-2

    assert tc.check(Deaf, **QUICK).exit_code == 1


@pytest.mark.parametrize(
    ("solver", "options"),
    [
        (Descent, {"accuracy": 1e-6}),
        (Descent, {"params": {"tol": 1e-2}}),
        (Descent(tol=2e-2), {}),
    ],
    ids=["accuracy", "param", "instance"],
)
def test_what_the_user_set_stands(solver, options):
    report = tc.check(solver, **QUICK | options)
    assert report.exit_code == 1
    assert "tol" not in (report.tightening.settings if report.tightening else {})


def test_a_failure_names_the_tolerance_that_was_held():
    fault = tc.check(Descent, params={"tol": 1e-2}, **QUICK).faults[0]
    assert "you set tol" in fault.evidence["held"]


def test_an_absolute_tolerance_is_tightened_to_the_scale_of_the_data():
    X = np.array([[1.0, 0.9], [0.9, 1.0], [0.2, -0.1], [0.5, 0.6]])
    np.savez("small.npz", X=X, y=1e-12 * X @ [1.0, 2.0])
    report = tc.check(Descent, data="small.npz", target="y", effort="quick", isolate=False)
    assert report.passed, report
    assert report.tightening.settings["tol"] < 1e-12


def test_an_error_that_rises_for_a_while_is_not_taken_for_a_solver_that_is_stuck():
    class Detour:
        def __init__(self, alpha=1.0, max_iter=10):
            self.alpha, self.max_iter = alpha, max_iter

        def fit(self, X, y):
            self.coef_ = tc.Penalized(X, y, self.alpha).solve().w
            if self.max_iter < 1000:
                self.coef_ *= 1 + self.max_iter / 100
                warnings.warn("it did not converge", stacklevel=2)

    assert tc.check(Detour, **QUICK).passed


def test_a_loosened_default_shows_against_a_baseline_and_in_compare():
    assert tc.check(Careful, json="known.json", **QUICK).passed
    assert tc.check(Careful, baseline="known.json", **QUICK)["first-answers"]
    for report in (
        tc.check(Descent, baseline="known.json", **QUICK),
        tc.compare(Careful, Descent, **QUICK),
    ):
        assert report.exit_code == 1
        assert report.faults[0].checks == ["first-answers"]
        assert tc.replay(report.faults[0].case, Careful, isolate=False).passed
        assert tc.replay(report.faults[0].case, Descent, isolate=False).exit_code == 1
    assert tc.compare(Descent, Careful, **QUICK).passed


def test_a_retry_that_runs_out_of_time_is_neither_a_pass_nor_a_fault(solver_file, monkeypatch):
    monkeypatch.setattr(plan, "Isolated", partial(Isolated, compile_seconds=0, load_seconds=30))
    model = solver_file("""
        import time, warnings
        class Model:
            def __init__(self, alpha=1.0, max_iter=10):
                self.alpha, self.max_iter = alpha, max_iter
            def fit(self, X, y):
                is_odd = not X.flags.c_contiguous and X.shape[1] > 10
                time.sleep(30 * (self.max_iter > 10))
                self.coef_ = lasso(X, y, self.alpha) * (not is_odd)
                if is_odd:
                    warnings.warn("it did not converge")
    """)
    report = tc.check(f"{model}:Model", **QUICK | {"isolate": True, "timeout": 0.5})
    assert report.exit_code == 2
    assert "fortran-order" in report.undecided
