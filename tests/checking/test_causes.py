"""A cause is stated only of the failures that its cure works on."""

import json

import numpy as np
import pytest
from sklearn import linear_model

import theory_checks as tc

pytestmark = pytest.mark.usefixtures("scratch")

QUICK = {"effort": "quick", "max_size": "12x12"}
TWO_FAULTS = """
def solve(X, y, lam, w0=None, tol=1e-2):
    w = lasso(X, y, lam) * (1 - tol * (X[0, 0] > 0))
    return w if w0 is None else np.where(X.any(axis=0), w, w0)
"""


def test_what_the_cure_leaves_gets_its_own_block(solver_file):
    report = tc.check(solver_file(TWO_FAULTS), suite="edge", max_size="8x8")
    tolerance, stale = report.faults[:2]
    assert tolerance.cause == "it stops early: it is right with tol=1e-12"
    assert (stale.checks, "warm start" in stale.cause) == (["warm-start"], True)
    tight = tc.check("mine.py", params={"tol": 1e-12}, suite="edge", max_size="8x8")
    assert sum(fault.count for fault in report.faults[1:]) >= tight["warm-start"].violated > 0
    assert tc.replay(tolerance.case, "mine.py", params={"tol": 1e-12}).passed
    assert tc.replay(stale.case, "mine.py", params={"tol": 1e-12}).exit_code == 1


@pytest.mark.parametrize("estimator", ["Lasso", "ElasticNet", "MultiTaskLasso"])
def test_scikit_learns_default_limits_are_named_and_need_no_earlier_call(estimator):
    solver = getattr(linear_model, estimator)
    faults = tc.check(solver, accuracy=1e-6, isolate=False, effort="quick", max_size="30x40").faults
    for fault in faults:
        start, _, settings = fault.cause.partition("it stops early: it is right with ")
        assert not start
        params = {
            k: json.loads(v) for k, v in (part.split("=") for part in settings.split(" and "))
        }
        assert tc.replay(fault.case, solver, params=params, isolate=False).passed
        assert "before" not in fault.evidence
    assert any("max_iter" in fault.cause for fault in faults)


@pytest.mark.parametrize(("small", "words"), [("X", "X is multiplied"), ("y", "y is multiplied")])
def test_the_array_whose_scale_matters_is_the_one_named(solver_file, small, words):
    source = f"def solve(X, y, lam): return lasso(X, y, lam) * (1 + (abs({small}).max() < 2))"
    (fault,) = tc.check(solver_file(source), suite="ordinary", **QUICK).faults
    assert words in fault.cause


def test_each_message_gets_a_block_and_keeps_it_when_shrunk(zoo):
    first, second = tc.check(zoo("refuses_two_things"), suite="edge", **QUICK).faults
    assert "X needs two columns" in first.headline
    assert "d = 1" in first.diagnosis
    assert "y is constant" in second.headline
    assert "constant y" in second.diagnosis


@pytest.mark.parametrize(("ridge_factor", "is_advised"), [(1, False), (0.5, True)])
def test_another_loss_is_advised_only_if_it_works(solver_file, ridge_factor, is_advised):
    source = f"""
        import theory_checks as tc
        def solve(X, y, lam, ridge):
            return tc.Penalized(X, y, lam / 2, ridge=ridge * {ridge_factor}).solve().w
    """
    options = QUICK | {"suite": "ordinary"}
    (fault,) = tc.check(solver_file(source), **options).faults
    assert "× 1/2" in fault.cause
    assert ("use --loss 1/N" in fault.cause) == is_advised
    assert tc.check("mine.py", loss="1/N", **options).passed == is_advised


@pytest.mark.parametrize("factor", ["-1000", "np.random.default_rng().choice([1, 2.5, 3.5])"])
def test_no_cause_is_better_than_a_wrong_one(solver_file, factor):
    source = f"def solve(X, y, lam, tol=0.1): return lasso(X, y, lam) * {factor}"
    report = tc.check(solver_file(source), suite="ordinary", **QUICK)
    assert {fault.cause for fault in report.faults} == {None}


def test_a_fault_on_few_problems_is_not_blamed_on_the_lengths_of_the_columns():
    def solve(X, y, lam):
        trips = np.array_equal(y, np.rint(y)) and np.linalg.norm(X, axis=0).max() > 1.5
        return tc.Penalized(X, y, lam).solve().w * (0.5 if trips else 1)

    report = tc.check(solve, suite="edge", effort="quick", isolate=False)
    assert report.faults
    assert not any("unit columns" in (fault.cause or "") for fault in report.faults)
