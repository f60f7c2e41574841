"""Causes are not stated by chance, and awkward right solvers are not accused."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest

import theory_checks as tc
from theory_checks.checking.batch_run import BatchRun

pytestmark = pytest.mark.usefixtures("scratch")

ZOO = Path(__file__).parents[1] / "zoo"
FAULTS = {
    name: (f"{ZOO / file}:{name}", *expected)
    for file in ("faulty.py", "structured.py")
    for name, expected in runpy.run_path(str(ZOO / file))["FAULTS"].items()
}
EDGE = {"suite": "edge", "max_size": "8x8"}
STRUCTURED = {"suite": "ordinary", "effort": "quick", "max_size": "10x5"}


@pytest.mark.parametrize(
    ("name", "options", "true"),
    [
        ("gives_up_near_lam_max", EDGE, "it returns 0 too early"),
        ("drops_relatively_small", {}, "it zeroes small coefficients"),
    ],
)
def test_a_cause_that_fits_by_chance_is_not_stated(name, options, true, monkeypatch):
    monkeypatch.setattr(BatchRun, "search", lambda *_: None)  # it can add failures with a true one
    faults = tc.check(FAULTS[name][0], **options).faults
    assert {fault.cause.partition(":")[0] for fault in faults} == {true}


def test_a_story_that_fits_a_few_of_many_failures_is_not_stated():
    faults = tc.check(FAULTS["least_norm"][0], form="basis-pursuit", max_size="8x8").faults
    assert all("of least Euclidean norm" in fault.cause for fault in faults)


def test_a_wrong_lam_is_one_block_with_a_case_to_work_by_hand():
    report = tc.check(FAULTS["twice_lam"][0], effort="quick", max_size="20x20")
    (fault,) = report.faults
    assert fault.count > 200
    assert "loses" in fault.evidence
    case = json.loads(Path(fault.case).read_text())
    X, y, lam = np.array(case["X"]), np.array(case["y"]), case["lam"]
    assert X.size <= 2
    assert (X.round() == X).all()

    def objective(w):
        return np.mean((y - X @ w) ** 2) / 2 + lam * np.abs(w).sum()

    assert objective(case["got_w"]) > objective(case["best_w"]) + 1e-4 * objective(0 * X[0])


@pytest.mark.parametrize(
    ("solver", "options"),
    [
        ("right.py:other_optimum", {}),
        ("right.py:dusty", {}),
        ("right.py:just_inside", {}),
        ("right.py:validly_cached", {}),
        ("right.py:warm_from_cache", {"suite": ["ordinary", "edge"]}),
        ("right.py:plain_descent", {"suite": "edge", "capability": "exact-zeros"}),
        ("right.py:noisy", {}),
        ("right.py:unhalved", {"loss": "1"}),
        ("right.py:with_intercept", {"intercept": True}),
        ("right.py:slightly_outside", {"form": "constrained"}),
        ("right.py:whole_path", {"capability": "path"}),
        ("right.py:any_array", {"capability": ["float32", "integer", "sparse", "read-only"]}),
        ("right.py:weighted", {"suite": ["ordinary", "edge"]}),
        ("structured.py:group_lasso", STRUCTURED | {"option": "weights"}),
        ("structured.py:tree_lasso", STRUCTURED),
        ("structured.py:fused_lasso", STRUCTURED),
        ("structured.py:multitask", STRUCTURED | {"option": "responses"}),
        ("structured.py:nonnegative", STRUCTURED | {"option": "positive"}),
        ("structured.py:elastic_net", STRUCTURED | {"params": {"l1_ratio": 0.3}}),
    ],
)
def test_a_right_solver_is_not_accused(solver, options):
    report = tc.check(ZOO / solver, **{"effort": "quick", "max_size": "20x20"} | options)
    assert report.passed, report
    assert not any(result.violated or result.errors for result in report.results)
    unchecked = [r.id for r in report.results if not (r.held or r.is_claim)]
    assert unchecked in ([], ["optimality-large"])  # which max_size empties


def test_a_standard_run_has_a_thousand_instances_and_checks_the_theorems():
    solver = ZOO.parents[1] / "examples" / "solvers" / "projected_gradient.py"
    report = tc.check(solver, form="constrained")
    assert report.passed
    assert report.instances >= 1000
    assert report["cone-inequality"].held
    assert report["thm1-l2"].held
