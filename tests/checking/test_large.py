"""The suite `large`: what it catches, and that running out of time or memory is no fault."""

import json
from pathlib import Path

import pytest

import theory_checks as tc
from theory_checks.checking import steps
from theory_checks.checking.batch_run import BatchRun
from theory_checks.instances import Family, ladder
from theory_checks.instances.fingerprint import fingerprint
from theory_checks.instances.ladder import Rung
from theory_checks.solvers.process import memory

pytestmark = pytest.mark.usefixtures("scratch", "whole_ladder")

LARGE = "optimality-large"
QUICK = {"suite": "large", "effort": "quick"}
TALL, TALLER, WIDE = Rung(300, 8, 4), Rung(1_100, 12, 6), Rung(60, 600, 4)


@pytest.fixture(autouse=True)
def _ample_time(monkeypatch):
    """So that how far a solver gets does not depend on this machine."""
    for name in ("SECONDS", "SECONDS_OF_A_CHECK", "CALL_SECONDS"):
        monkeypatch.setattr(steps, name, dict.fromkeys(steps.EFFORTS, 100.0))


@pytest.fixture
def rungs(monkeypatch):
    def use(*chosen, for_calls=()):
        monkeypatch.setattr(ladder, "LADDER", chosen)
        monkeypatch.setattr(ladder, "FOR_CALLS", for_calls)

    return use


@pytest.fixture
def solver(solver_file):
    """A right solver, which runs these statements first."""

    def write(*statements, name="mine.py"):
        lines = [
            "import os, time, theory_checks as tc",
            "def right(X, y, lam): return tc.Penalized(X, y, lam).solve().w",
            "def solve(X, y, lam):",
            *(f"    {line}" for line in ("n, d = X.shape", *statements, "return right(X, y, lam)")),
        ]
        return solver_file("\n".join(lines), name) + ":solve"

    return write


def case_of(report):
    return json.loads(Path(report.faults[0].case).read_text())


def test_the_ladder_is_the_same_on_every_machine():
    problems = [rung.problem(Family()) for rung in ladder.LADDER if rung.effort != "thorough"]
    assert " ".join(fingerprint(problem)[:4] for problem in problems) == (
        "5c89 af79 2e29 40cf 6278 9fae 16e0 cd8e d5e5 bdc5 903b "
        "4134 0ec2 8ac0 dfe0 1e3f cc73 87b1 9103 ea84 5474"
    )
    supports = [problem.solve().w != 0 for problem in problems]
    assert all(support[0] and support[-1] for support in supports)
    assert sum(support.sum() > 512 for support in supports) >= 2
    names = [rung.name for rung in ladder.LADDER]
    assert len(set(names)) == len(names)


@pytest.mark.parametrize(
    "family",
    [
        Family("constrained", intercept=True),
        Family("basis-pursuit"),
        Family(intercept=True, options=frozenset({"sample_weight", "weights", "positive"})),
        Family(options=frozenset({"responses", "ridge"})),
        Family(penalty="groups", block=7),
        Family(penalty="tree"),
        Family(penalty="fused"),
    ],
    ids=str,
)
def test_every_kind_of_problem_has_rungs_with_a_certified_optimum(family):
    fitting = [r for r in ladder.LADDER if r.effort == "quick" and not r.misfit(family)]
    assert len(fitting) >= 7
    for rung in fitting[:3] + fitting[-2:]:
        assert rung.problem(family).solve().w.any()


def test_a_right_solver_reaches_every_rung_under_every_call(solver):
    calls = ["sparse", "float32", "integer", "read-only"]
    report = tc.check(solver(), capability=calls, **QUICK)
    assert report.passed
    assert report[LARGE].held == len(report[LARGE].reached) == 11
    assert "1100x550 csr" in report[LARGE].reached
    assert all(report[id].held >= 3 for id in (*calls, "fortran-order", "refit"))


@pytest.mark.parametrize(
    ("fault", "axis", "size"),
    [("X, y = X[:256], y[:256]", 0, 257), ("X = X * (np.arange(d) < 512)", 1, 513)],
)
def test_late_rows_and_columns_matter_and_the_case_is_at_the_threshold(
    solver, rungs, fault, axis, size
):
    rungs(TALLER, WIDE)
    report = tc.check(solver(fault), **QUICK)
    assert report.exit_code == 1
    X = case_of(report)["X"]
    shape = len(X), len(X[0])
    assert shape[axis] == size
    assert shape[1 - axis] <= 12


def test_one_lost_row_of_70_000_is_seen():
    problem = next(rung for rung in ladder.LADDER if rung.n == 70_000).problem(Family())
    w = problem.replace(X=problem.X[:-1], y=problem.y[:-1]).solve().w
    assert problem.certify(w).verdict == "violated"


@pytest.mark.parametrize(
    ("condition", "says"),
    [
        ("n > 12", "X as a sparse matrix (CSC)"),
        ("not X.data.all()", "stores some zeros"),
        ("not X.has_sorted_indices", "unsorted indices"),
        ("X.indices.itemsize == 8", "int64 indices"),
    ],
)
def test_a_fault_on_some_sparse_matrices_is_named_and_replayed(solver, rungs, condition, says):
    rungs(TALL, for_calls=ladder.FOR_CALLS[:1])
    wrong = solver(f"if hasattr(X, 'tocsc') and {condition}: return np.zeros(d)")
    report = tc.check(wrong, capability="sparse", **QUICK)
    (fault,) = report.faults
    assert says in fault.cause
    assert tc.replay(fault.case, wrong).exit_code == 1


def test_long_indices_may_be_refused(solver, rungs):
    rungs(TALL)
    picky = solver("if hasattr(X, 'tocsc') and X.indices.itemsize == 8: raise ValueError")
    report = tc.check(picky, capability="sparse", **QUICK)
    assert report.passed
    assert "refuses" in report["sparse"].note


def test_float32_is_tried_at_a_large_scale(solver, rungs):
    rungs(TALL, for_calls=ladder.FOR_CALLS[:2])
    wrong = solver("if y.itemsize == 4: y = y.clip(-65504, 65504)")
    assert tc.check(wrong, capability="float32", **QUICK).faults[0].checks == ["float32"]


def test_a_failure_that_needs_a_huge_sparse_x_is_saved_sparse(solver, rungs):
    rungs(Rung(2_400, 2_400, 10, stored=6))
    wrong = solver("if n * d > 5e6: return np.zeros(d)")
    report = tc.check(wrong, capability="sparse", **QUICK)
    n, d = case_of(report)["X"]["shape"]
    assert 5e6 < n * d < 5.1e6
    assert tc.replay(report.faults[0].case, wrong).exit_code == 1
    assert tc.replay(report.faults[0].case, solver(name="right.py")).passed


def test_a_change_to_a_huge_sparse_x_is_seen(solver, rungs):
    rungs(Rung(2_400, 2_400, 10, stored=6))
    wrong = solver("if n > 2_000: w = right(X, y, lam); X.data[0] += 1; return w")
    assert tc.check(wrong, capability="sparse", **QUICK)["inputs-unchanged"].violated == 1


@pytest.mark.parametrize(
    ("trouble", "lack"),
    [
        ("time.sleep(60)", "time"),
        ("np.empty(2**50)", "memory"),
        ("os.kill(os.getpid(), 9)", "memory"),
        ("held = np.ones(20_000_000); time.sleep(60)", "memory"),
    ],
)
def test_a_rung_with_no_time_or_memory_is_not_reached(solver, rungs, monkeypatch, trouble, lack):
    monkeypatch.setattr(memory, "MOST_BYTES", 100e6)
    rungs(TALL, TALLER, Rung(4_500, 20, 5), WIDE)
    timeout = 1 if lack == "time" else 30
    report = tc.check(solver(f"if n > 1_000: {trouble}"), timeout=timeout, **QUICK)
    assert report.passed
    assert report[LARGE].reached == ["300x8", "60x600"]
    assert f"not reached, for want of {lack}" in report[LARGE].note
    assert "1100x12, 4500x20" in report[LARGE].note


def test_a_crash_on_a_rung_is_a_fault(solver, rungs):
    rungs(TALL)
    assert tc.check(solver("assert n < 256"), **QUICK).exit_code == 1


def test_the_climb_ends_with_the_budget(solver, monkeypatch):
    monkeypatch.setattr(steps, "_ascent", lambda s, *_: steps.Ascent(tuple(s), 1e-9, 10, None))
    result = tc.check(solver(), **QUICK)[LARGE]
    assert (result.reached, result.left_out) == (["300x8"], 8)


def test_only_a_suite_that_was_asked_for_must_check_something(solver, monkeypatch):
    monkeypatch.setattr(BatchRun, "search", lambda *_: None)
    default = tc.check(solver(), effort="quick", max_size="4x4")
    assert default.passed
    assert not default[LARGE]
    assert "past --max-size" in default[LARGE].note
    assert tc.check(solver(), max_size="4x4", **QUICK).exit_code == 2


def test_only_a_rung_that_the_other_side_reached_can_have_a_new_failure(solver, rungs):
    rungs(TALL, TALLER)
    old = solver("if n > 1_000: raise MemoryError", name="old.py")
    tc.check(old, json="base.json", **QUICK)
    for rows, code, unposed in ((1_000, 0, 1), (256, 1, 1)):
        new = solver(f"assert n < {rows}", name=f"new{rows}.py")
        compared = tc.compare(old, new, **QUICK)
        for report in (tc.check(new, baseline="base.json", **QUICK), compared):
            assert (report.exit_code, report[LARGE].unposed) == (code, unposed)
        assert sum(change.new for change in compared.changes) == code


def test_timeouts_in_hard_cancel_no_other_check(solver, monkeypatch):
    from theory_checks.checking import batches
    from theory_checks.solvers.messages import Reply, Trouble
    from theory_checks.solvers.process.runners import InProcess

    monkeypatch.setattr(BatchRun, "search", lambda *_: None)
    monkeypatch.setattr(batches, "CORPUS", {"ordinary": 50, "hard": 2_000})
    run_trials = BatchRun.run_trials

    def timing_out_in_hard(run):
        with monkeypatch.context() as patch:
            if run.batch.suites == ("hard",):
                patch.setattr(InProcess, "receive", lambda _: Reply(trouble=Trouble.TIMED_OUT))
            run_trials(run)

    monkeypatch.setattr(BatchRun, "run_trials", timing_out_in_hard)
    options = {"suite": ["ordinary", "hard"], "effort": "quick", "max_size": "6x6"}
    report = tc.check(solver(), isolate=False, **options)
    assert report.exit_code == 2
    assert report["optimality-hard"].inconclusive >= 3
    assert all(report[id].held and not report[id].left_out for id in ("fortran-order", "refit"))
