"""Planted faults are caught and named, and awkward right solvers are not accused."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest

import theory_checks as tc

pytestmark = pytest.mark.usefixtures("scratch")

ZOO = Path(__file__).parents[1] / "zoo"
FAULTS = {
    name: (f"{ZOO / file}:{name}", *expected)
    for file in ("faulty.py", "structured.py")
    for name, expected in runpy.run_path(str(ZOO / file))["FAULTS"].items()
}
ORDINARY = {"suite": "ordinary", "effort": "quick", "max_size": "12x12"}
EDGE = {"suite": "edge", "max_size": "8x8"}
HARD = {"suite": "hard", "effort": "quick", "max_size": "12x12"}
STRUCTURED = {"suite": "ordinary", "effort": "quick", "max_size": "10x5"}
SLOW = """
    one_percent_more root_n twice_lam thirty_sweeps rounds_small_to_zero clips_large floors_lam
    drops_relatively_small short_path gives_up_near_lam_max drops_the_uncorrelated one_recheck
    slack_recheck best_hundred at_most_128_active first_256_columns first_128_rows
    loses_a_block_remainder other_lam_when_wide normalises_by_y drops_constant_columns
    drops_repeated_rows drops_zero_rows squeezes strict_at_lam_max scales_x_and_back tires
    cache_forgets_lam crashes_on_zero_column always_on_the_sphere rescales_least_squares
    nearly_interpolates"""
"""These need a whole run, and are left to benchmarks/planted_faults.py."""
TRIED = {
    name: STRUCTURED if "structured" in solver else ORDINARY
    for name, (solver, *_) in FAULTS.items()
    if name not in SLOW.split()
} | {
    "divides_by_zero_column": EDGE,
    "copies_to_duplicates": EDGE,
    "stale_start": EDGE,
    "zero_means_no_limit": EDGE,
    "zero_weight_drops_the_feature": EDGE,
    "short_columns_are_zero": HARD,
    "zero_at_lam_zero": EDGE | {"effort": "quick"},
    "drops_very_short_columns": HARD,
    "halves_short_columns": HARD,
    "pads_the_curvatures": HARD,
    "floors_the_curvatures": HARD,
    "takes_years_for_constants": HARD,
    "centres_in_single_precision": HARD,
    "means_in_single_precision": HARD,
    "keeps_one_of_a_correlated_group": HARD,
}


@pytest.mark.parametrize("name", TRIED)
def test_a_planted_fault_is_caught_named_and_replayed(name):
    solver, says, options = FAULTS[name]
    report = tc.check(solver, **options, **TRIED[name])
    assert report.exit_code == 1
    fault = report.faults[0]
    assert says in (fault.diagnosis or "")
    assert tc.replay(fault.case, solver, params=options.get("params")).exit_code == 1


@pytest.mark.parametrize(
    ("name", "options"),
    [("gives_up_near_lam_max", EDGE), ("drops_relatively_small", {})],
)
def test_a_cause_that_fits_by_chance_is_not_stated(name, options):
    (fault,) = tc.check(FAULTS[name][0], **options).faults
    assert fault.cause is None


def test_a_story_that_fits_a_few_of_many_failures_is_not_stated():
    faults = tc.check(FAULTS["least_norm"][0], form="basis-pursuit", max_size="8x8").faults
    assert {fault.cause for fault in faults} == {None}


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
    assert all(result.held for result in report.results if not result.is_claim)


def test_a_standard_run_has_a_thousand_instances_and_checks_the_theorems():
    solver = ZOO.parents[1] / "examples" / "solvers" / "projected_gradient.py"
    report = tc.check(solver, form="constrained")
    assert report.passed
    assert report.instances >= 1000
    assert report["cone-inequality"].held
    assert report["thm1-l2"].held
