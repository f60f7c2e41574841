"""A prompt in the solver, from `replay --pdb` and from `pytest --pdb`."""

import inspect
import io
import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

import theory_checks as tc
from theory_checks.cli import main

SOLVERS = """
import functools, os, pdb, time

def right(X, y, lam):
    return lasso(X, y, lam)

def slow(X, y, lam):
    time.sleep(0.2)
    return lasso(X, y, lam)

def wrong(X, y, lam):
    doubled = 2 * lam
    return lasso(X, y, doubled)

@functools.wraps(wrong)
def decorated(*arguments):
    return wrong(*arguments)

def stops(X, y, lam):
    breakpoint()
    return lasso(X, y, lam)

def swallows(X, y, lam):
    try:
        pdb.set_trace()
        return lasso(X, y, lam)
    except Exception:
        return np.zeros(X.shape[1])

def raises(X, y, lam):
    return np.linalg.inv(np.zeros((2, 2)))

def interrupted(X, y, lam):
    raise KeyboardInterrupt

def crashes(X, y, lam):
    if not X.flags.c_contiguous:
        os._exit(3)
    return lasso(X, y, lam)

class Estimator:
    def __init__(self, alpha=1.0, stops=False):
        self.alpha, self.stops = alpha, stops

    def fit(self, X, y):
        if self.stops:
            breakpoint()
        self.coef_ = lasso(X, y, self.alpha) * (1 if self.stops else 1.1)
"""
CASE = {"format": 1, "form": "penalized", "X": [[1, 0], [0, 2], [1, 1]], "y": [3, 1, 2], "lam": 0.1}
WHERE = "p 'in', __import__('sys')._getframe().f_globals['__name__'][:4], X.shape\n"
"""What is typed at the prompt, to show whose frame it is and on which instance."""


@pytest.fixture(autouse=True)
def files(solver_file, monkeypatch):
    solver_file(SOLVERS)
    Path("case.json").write_text(json.dumps(CASE))
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.delenv("PYTHONBREAKPOINT", raising=False)


def run(*words, typed=""):
    line = [sys.executable, "-m", *words]
    return subprocess.run(line, input=typed, capture_output=True, text=True, check=False)


@pytest.fixture
def replay(monkeypatch, capsys):
    """In this process, with the standard debugger in place of pytest's."""
    import pdb

    def set_trace():
        pdb.Pdb(nosigint=True).set_trace(sys._getframe(1))

    def replay(name, typed, **options):
        monkeypatch.setattr(pdb, "set_trace", set_trace)
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        return tc.replay("case.json", f"mine.py:{name}", **options), capsys.readouterr().out

    return replay


@pytest.mark.parametrize(
    ("name", "options", "function", "command", "code"),
    [
        ("stops", {}, "stops", "c", 0),
        ("stops", {}, "stops", "q", 2),
        ("stops", {"pdb": False}, "stops", "c", 0),
        ("swallows", {}, "swallows", "q", 2),
        ("raises", {}, "raises", "q", 1),
        ("interrupted", {}, "interrupted", "q", 2),
        ("wrong", {}, "wrong", "q", 1),
        ("decorated", {}, "wrong", "q", 1),
        ("Estimator", {}, "fit", "q", 1),
        ("Estimator", {"params": {"stops": True}}, "fit", "c", 0),
    ],
)
def test_replay_gives_one_prompt_on_the_case(replay, name, options, function, command, code):
    report, shown = replay(name, f"{WHERE}{command}\n", **{"pdb": True} | options)
    assert f"){function}()" in shown.splitlines()[0]
    assert "('in', 'mine', (3, 2))" in shown
    assert shown.count("(Pdb)") == 2
    assert report.exit_code == code
    assert "BdbQuit" not in str(report)


def test_a_right_answer_has_no_prompt_and_no_time_limit(replay):
    report, shown = replay("slow", "", pdb=True, timeout=0.01)
    assert report.passed
    assert not shown


def test_stepping_ends_with_the_solver(replay):
    _, shown = replay("wrong", "n\n" * 9, pdb=True)
    assert shown.count("(Pdb)") == 3


def test_at_a_terminal():
    ours, theirs = pty.openpty()
    line = [sys.executable, "-m", "theory_checks", "replay", "case.json", "mine.py:wrong", "--pdb"]
    with subprocess.Popen(line, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)  # so that reading fails, and does not wait, if the process has ended
        shown = b""
        for typed in (b"n\n", b"p doubled\n", b"q\n"):
            prompts = shown.count(b"(Pdb)")
            while shown.count(b"(Pdb)") == prompts:
                shown += os.read(ours, 4096)
            os.write(ours, typed)
        while b"1 fault" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    assert process.returncode == 1
    assert b"\n0.2\r" in shown
    assert b"Traceback" not in shown


def test_check_takes_a_breakpoint_for_no_fault():
    with pytest.raises(ValueError, match=r"breakpoint.*--pdb:\n  theory-checks replay \S+json"):
        tc.check("mine.py:stops", suite="ordinary", effort="quick", max_size=(4, 4))


def test_a_claim_is_not_debugged(capsys):
    assert main(["replay", "case.json", "cone-inequality", "--pdb"]) == 2
    assert "--pdb is for a solver" in capsys.readouterr().err


def test_replay_shows_only_the_keywords_that_apply():
    shown = inspect.signature(tc.replay).parameters
    assert "pdb" in shown
    assert "effort" not in shown


USERS_TESTS = """
from theory_checks.testing import parametrize_with_checks

def checked(name):
    return parametrize_with_checks(f"mine.py:{name}", suite="ordinary", effort="quick")

@checked("wrong")
def test_wrong(check): check()

@checked("raises")
def test_raises(check): check()

@checked("crashes")
def test_crashes(check): check()

@checked("stops")
def test_stops(check): check()
"""


def test_pytest_gives_a_prompt_in_the_solver_on_the_shrunk_case():
    Path("test_mine.py").write_text(USERS_TESTS)
    typed = f"{WHERE}c\n" * 3 + f"{WHERE}q\n"
    done = run("pytest", "-k", "fortran", "--pdb", "--pdbcls=pdb:Pdb", typed=typed)
    prompts = [line for line in done.stdout.splitlines() if line.startswith("> /")]
    assert [line.rpartition(")")[0].rpartition(")")[2][:-1] for line in prompts] == [
        "wrong",
        "raises",
        "crashes",
        "stops",
    ]
    assert done.stdout.count("('in', 'mine', (1, 1))") == 2
    assert "('in', 'mine', (2, 2))" in done.stdout
    assert "3 failed" in done.stdout
    assert "Quitting debugger" in done.stdout
