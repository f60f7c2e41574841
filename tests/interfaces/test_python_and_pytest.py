"""`tc.check` on objects, and the pytest interface in a user's own test run."""

import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import theory_checks as tc

pytestmark = pytest.mark.usefixtures("scratch")

QUICK = {"suite": "ordinary", "effort": "quick", "max_size": (8, 8)}


def scaled(factor):
    return lambda X, y, lam: tc.Penalized(X, y, factor * lam).solve().w


def test_a_closure_is_checked_and_its_snippet_replays(capsys):
    assert tc.check(scaled(1), **QUICK).passed
    solve = scaled(2)
    report = tc.check(solve, **QUICK)
    assert not report
    exec(report.faults[0].evidence["replay"], {"solve": solve})
    assert "FAILED" in capsys.readouterr().out


def test_in_process_it_sees_fresh_writable_float64_arrays():
    lock, seen = threading.Lock(), []

    def solve(X, y, lam):
        with lock:
            seen.append(X.dtype == y.dtype == np.float64 and X.flags.writeable and X.flags.owndata)
        return scaled(1)(X, y, lam)

    with pytest.raises(ValueError, match="isolate=False"):
        tc.check(solve, **QUICK)
    assert tc.check(solve, isolate=False, **QUICK).passed
    assert len(seen) > 80
    assert all(seen)


def test_a_solver_with_a_structure_of_its_own():
    groups = tc.Groups([[0, 1], [2, 3, 4]], weights=[1, 2])

    def solve(X, y, lam):
        return tc.Penalized(X, y, lam, penalty=groups).solve().w

    assert tc.check(solve, penalty=groups, isolate=False, **QUICK).passed
    report = tc.check(scaled(1), penalty=groups, isolate=False, **QUICK)
    assert tc.replay(report.faults[0].case, scaled(1), isolate=False).exit_code == 1
    assert tc.replay(report.faults[0].case, solve, isolate=False).passed


def test_a_misspelt_option_names_the_right_one():
    with pytest.raises(ValueError, match="did you mean 'accuracy'"):
        tc.check(scaled(1), acuracy=1e-3)


def run_pytest(*words):
    line = [sys.executable, "-m", "pytest", "-q", "-rxs", *words]
    return subprocess.run(line, capture_output=True, text=True, check=False)


USERS_TESTS = f"""
from theory_checks.testing import parametrize_with_checks

def wrong(X, y, lam):
    return lasso(X, y, lam * (1 + X.flags.f_contiguous * (min(X.shape) > 1)))

@parametrize_with_checks(lambda X, y, lam: lasso(X, y, lam), form="penalized", **{QUICK})
def test_right(check):
    check()

@parametrize_with_checks(wrong, **{QUICK})
def test_wrong(check):
    check()

@parametrize_with_checks(wrong, expected_failures={{"fortran-order": "known"}}, **{QUICK})
def test_known(check):
    check()

@parametrize_with_checks(wrong, time_budget=1e-9, **{QUICK})
def test_nothing(check):
    check()
"""


@pytest.mark.parametrize("mode", ["prepend", "importlib"])
def test_parametrize_with_checks(solver_file, mode):
    Path("tests").mkdir()
    done = run_pytest(
        solver_file(USERS_TESTS, "tests/test_mine.py"), "-rf", f"--import-mode={mode}"
    )
    failed = [line.split("::")[1].split()[0] for line in done.stdout.splitlines() if "::" in line]
    assert failed == ["test_wrong[fortran-order]", "test_nothing[optimality-ordinary]"]
    assert "1 xfailed" in done.stdout
    assert "theory-checks replay counterexamples/fortran-order" in done.stdout


@pytest.mark.parametrize(("factor", "code"), [(1, 0), (2, 1)])
def test_the_plugin_adds_a_solver_to_the_shipped_tests(solver_file, factor, code):
    solver = solver_file("def solve(X, y, lam, factor): return lasso(X, y, lam * factor)")
    options = f"--theory-solver {solver} --theory-param factor={factor} --theory-effort quick"
    done = run_pytest("--pyargs", "theory_checks", "-k", "test_solver", *options.split())
    assert done.returncode == code, done.stdout


def test_the_plugin_names_a_solver_that_cannot_be_loaded():
    done = run_pytest("--theory-solver", "absent.py")
    assert done.returncode == 2
    assert (done.stdout + done.stderr).count("there is no file absent.py") == 1
