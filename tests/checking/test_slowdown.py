"""`compare --max-slowdown`. The solvers report made-up times, so no test depends on speed."""

import json
from pathlib import Path

import pytest
from junitparser import Failure, JUnitXml

import theory_checks as tc
from theory_checks.checking import compare
from theory_checks.checking.plan import plan_for, running
from theory_checks.checking.slowdown import sign_test
from theory_checks.checking.slowdown.groups import SIZES
from theory_checks.checking.slowdown.rounds import Side
from theory_checks.errors import InputError
from theory_checks.judging.trial import Trial
from theory_checks.options import Options
from theory_checks.outcome import Verdict
from theory_checks.reports import terminal
from theory_checks.solvers.sources import source_of

QUICK = {"effort": "quick", "suite": "ordinary", "max_size": "6x6"}
SOLVERS = """
import time
from theory_checks.solvers import meter
meter._queued = lambda: 0.0
clock = [0.0]
time.perf_counter = time.process_time = lambda: clock[0]

def taking(seconds):
    def solve(X, y, lam):
        clock[0] += seconds(X)
        return lasso(X, y, lam)
    return solve

steady = taking(lambda X: 1e-3)
thrice = taking(lambda X: 3e-3)
slow_when_large = taking(lambda X: 3e-3 if X.shape == (6, 6) else 0.5e-3)
compiles = taking(lambda X: 1e-3 if clock[0] else 9.0)

def hangs_when_large(X, y, lam):
    time.sleep(60 * (X.shape == (6, 6)))
    return steady(X, y, lam)
"""


@pytest.fixture
def compared(solver_file, monkeypatch):
    solver_file(SOLVERS)
    monkeypatch.setattr(sign_test, "PROVED", 2)
    monkeypatch.setattr(sign_test, "CLEARED", -4)
    return lambda name, **options: tc.compare(
        "mine.py:steady", f"mine.py:{name}", **QUICK | options
    )


def test_a_slowdown_fails_in_every_report(compared):
    report = compared("thrice", max_slowdown=1.5, json="r.json", junit="r.xml", html="r.html")
    headline = "it takes 3.00 times as long on the"
    assert (report.exit_code, report["slowdown"].verdict) == (1, "violated")
    assert headline in terminal.text(report)
    assert headline in Path("r.html").read_text()
    (suite,) = JUnitXml.fromfile("r.xml")
    (failure,) = next(case for case in suite if case.name == "slowdown").result
    assert isinstance(failure, Failure)
    timings = json.loads(Path("r.json").read_text())["timings"]
    (proved,) = [timing for timing in timings if timing["verdict"] == "violated"]
    assert [new / old for old, new in proved["rounds"]] == pytest.approx([3, 3])
    assert tc.replay(report["slowdown"].case, "mine.py:thrice").passed


@pytest.mark.parametrize(("name", "limit"), [("thrice", 3), ("compiles", 1)])
def test_the_limit_itself_and_compiling_pass(compared, name, limit):
    report = compared(name, max_slowdown=limit)
    assert (report.exit_code, report["slowdown"].verdict) == (0, "holds")


def test_a_gain_on_most_instances_does_not_hide_a_loss_on_a_few(compared):
    report = compared("slow_when_large", max_slowdown=1.5)
    assert report.exit_code == 1
    assert report.faults[0].evidence["example"] == "6 × 6, 1 ms before, and 3 ms after"


def test_a_slowdown_that_turns_into_timeouts_fails(compared):
    report = compared("hangs_when_large", suite="hard", timeout=0.3, max_slowdown=1.5)
    assert report["slowdown"].verdict == "violated"
    assert "it takes at least" in report.faults[-1].headline


def test_too_little_timing_is_no_pass(compared, monkeypatch):
    monkeypatch.setattr(sign_test, "MOST_ROUNDS", 1)
    report = compared("thrice", max_slowdown=1.5)
    assert (report.exit_code, report["slowdown"].verdict) == (2, "inconclusive")
    assert "too little was timed" in report.conclusion
    monkeypatch.setattr(compare, "groups_of", lambda before, after: {})
    assert compared("steady", max_slowdown=1.5).exit_code == 2


def test_one_process_cannot_be_timed_against_itself(compared):
    with pytest.raises(InputError, match="isolate=False"):
        compared("steady", max_slowdown=2, isolate=False)


WORK = """
import subprocess, sys, threading, time
BURN = "import time\\nend = time.thread_time() + 0.05\\nwhile time.thread_time() < end: pass"

def sleeps(X, y, lam):
    time.sleep(0.1)
    return y

def threads(X, y, lam):
    for thread in (both := [threading.Thread(target=exec, args=(BURN, {})) for _ in range(2)]):
        thread.start()
    return [thread.join() for thread in both] and y

def children(X, y, lam):
    both = [subprocess.Popen([sys.executable, "-S", "-c", BURN]) for _ in range(2)]
    return [child.wait() for child in both] and y

def workers(X, y, lam, pool=[]):
    from multiprocessing import get_context
    pool[:] = pool or [get_context("fork").Pool(2)]
    return pool[0].starmap(exec, [(BURN, {})] * 2) and y

def hangs(X, y, lam):
    time.sleep(60 * (lam > 1))
    return y
"""


@pytest.mark.parametrize("name", ["sleeps", "threads", "children", "workers", "hangs"])
def test_every_way_of_taking_time_is_charged(solver_file, name):
    source, options = source_of(f"{solver_file(WORK)}:{name}"), Options.of(suite="ordinary")
    with running(source, options) as runner:
        plan = plan_for(source, options, runner)
    side = Side("new", plan, Trial(tc.Penalized([[1.0]], [1.0], 0.5)))
    trial = Trial(tc.Penalized([[1.0]], [1.0], 2.0), limit=0.2 if name == "hangs" else None)
    try:
        side.seconds(trial)
        side.finds_workers()
        assert side.seconds(trial) >= 0.09
    finally:
        side.runner.stop()
    assert side.ran_out == (name == "hangs")


def test_the_stated_rate_of_false_alarms_holds_for_a_fair_coin():
    chances, alarm = {0: 1.0}, 0.0
    for _ in range(sign_test.MOST_ROUNDS):
        before, chances = chances, {}
        for points, chance in before.items():
            for seconds in (1.0, 9.0):
                after = points + sign_test.score([(1.0, seconds)], 1.0)
                if (verdict := sign_test.verdict_at(after)) is Verdict.INCONCLUSIVE:
                    chances[after] = chances.get(after, 0.0) + chance / 2
                elif verdict is Verdict.VIOLATED:
                    alarm += chance / 2
    assert 0 < (len(SIZES) + 2) * alarm < sign_test.FALSE_ALARMS
