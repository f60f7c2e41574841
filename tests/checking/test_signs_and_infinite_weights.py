import json
import shlex
from pathlib import Path

import pytest

import theory_checks as tc
from theory_checks.cli import main

QUICK = {"effort": "quick", "suite": "ordinary", "max_size": (8, 8), "isolate": False}


@pytest.fixture
def solver(zoo):
    return lambda name: zoo(name, "constraints")


def strict_json(path):
    return json.loads(Path(path).read_text(), parse_constant=pytest.fail)


def infinite(report):
    return next(result for result in report.results if result.id == "infinite-weights")


def test_a_solver_that_excludes_passes(solver):
    report = tc.check(solver("excluding"), option="weights", **QUICK)
    assert report.passed
    assert infinite(report).held >= 10


@pytest.mark.parametrize("name", ["raises_on_infinity", "nan_on_infinity"])
def test_a_refusal_of_infinite_weights_is_a_fault_only_if_they_were_declared(solver, name):
    report = tc.check(solver(name), option="weights", **QUICK)
    assert report.passed
    assert not infinite(report).held
    declared = tc.check(solver(name), option="weights", capability="infinite-weights", **QUICK)
    assert {check for fault in declared.faults for check in fault.checks} == {"infinite-weights"}


def test_a_hang_on_infinite_weights_that_were_never_declared_does_not_end_the_run(solver):
    report = tc.check(solver("hangs_on_infinity"), option="weights", **QUICK | {"isolate": True})
    assert report.passed
    assert (infinite(report).held, infinite(report).excused) == (0, 2)


def test_a_wrong_answer_under_an_infinite_weight_is_saved_and_replayed(solver, tmp_path):
    report = tc.check(solver("infinity_is_one"), option="weights", cases=tmp_path, **QUICK)
    (fault,) = report.faults
    assert fault.cause == "it takes an infinite weight for 1"
    assert (report.passed, fault.checks) == (False, ["infinite-weights"])
    assert "infinite weight" in fault.evidence["claim"]
    assert "inf" in strict_json(fault.case)["penalty"]["weights"]
    assert not tc.replay(fault.case, solver("infinity_is_one")).passed
    assert tc.replay(fault.case, solver("excluding")).passed


def test_a_feasible_answer_under_infinite_weights_must_still_be_optimal(solver):
    (fault,) = tc.check(solver("excludes_afterwards"), option="weights", **QUICK).faults
    assert "lower objective" in fault.headline
    assert fault.cause.startswith("it mishandles infinite weights")


def test_a_baseline_from_before_the_check_does_not_block(solver, tmp_path):
    path, keywords = tmp_path / "baseline.json", QUICK | {"option": "weights"}
    tc.check(solver("excluding"), json=path, **keywords)
    assert not tc.check(solver("infinity_is_one"), baseline=path, **keywords).passed
    path.write_text(json.dumps(strict_json(path) | {"edition": 2}))
    assert tc.check(solver("infinity_is_one"), baseline=path, **keywords).passed


def test_infinite_weights_go_from_the_command_line_to_the_report_and_back(solver, tmp_path):
    path = tmp_path / "report.json"
    flags = ["--param", "weights=[1,inf,1]", "--effort", "quick", "--suite", "ordinary"]
    flags += ["--json", str(path), "--cases", str(tmp_path)]
    assert main(["check", solver("infinity_is_one"), *flags]) == 1
    report = strict_json(path)
    assert report["options"]["params"] == {"weights": [1, "inf", 1]}
    assert main(shlex.split(report["faults"][0]["evidence"]["replay"])[1:]) == 1
    assert tc.check(solver("excluding"), **report["options"]).passed


def test_the_capability_is_refused_where_no_weight_can_be_infinite(solver):
    with pytest.raises(ValueError, match="needs the penalized form"):
        tc.check(solver("pursuit"), form="basis-pursuit", capability="infinite-weights")


@pytest.mark.parametrize(
    ("form", "right", "wrong"),
    [
        ("constrained", "in_the_ball", "in_the_ball_of_any_sign"),
        ("basis-pursuit", "pursuit", "pursuit_of_any_sign"),
    ],
)
def test_the_sign_constraint_is_checked_in_every_form(solver, tmp_path, form, right, wrong):
    keywords = QUICK | {"form": form, "option": "positive"}
    assert tc.check(solver(right), **keywords).passed
    (fault,) = tc.check(solver(wrong), cases=tmp_path, **keywords).faults
    assert fault.cause == "it ignores the sign constraint"
    assert fault.evidence["claim"].startswith("−min w ≤ 0")
    assert len(strict_json(fault.case)["X"][0]) <= 3
    assert not tc.replay(fault.case, solver(wrong)).passed
    assert tc.replay(fault.case, solver(right)).passed


def test_clipping_the_signed_optimum_is_caught(solver):
    report = tc.check(solver("clips_afterwards"), form="constrained", option="positive", **QUICK)
    assert "lower objective" in report.faults[0].headline


def test_an_estimator_tells_its_own_sign_constraint(solver):
    report = tc.check(solver("InTheBall"), form="constrained", params={"positive": True}, **QUICK)
    assert (report.passed, report.objective) == (True, "constrained with positive")
