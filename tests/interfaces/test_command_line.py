"""`check`, `replay` and `compare` as a user types them."""

import json
import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from theory_checks.cli import main

QUICK = ("--suite", "ordinary", "--effort", "quick", "--max-size", "8x8")
RIGHT = "def solve(X, y, lam, factor=1): return lasso(X, y, lam * factor)"
CASE = {"format": 1, "form": "penalized", "X": [[1, 0], [0, 1]], "y": [1, 1], "lam": 0.1}


def test_a_pass_writes_its_reports_and_nothing_else(command, solver_file):
    done = command("check", solver_file(RIGHT), *QUICK, "--json", "r.json", "--junit", "r.xml")
    assert done.returncode == 0
    assert "PASSED" in done.stdout
    assert {path.name for path in Path().iterdir()} == {"mine.py", "r.json", "r.xml"}
    report = json.loads(Path("r.json").read_text())
    assert (report["format"], report["passed"], report["seed"]) == (1, True, 0)
    fields = "id verdict held violated vacuous inconclusive errors diagnosis case"
    assert set(fields.split()) <= set(report["results"][0])
    suite = ElementTree.parse("r.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == (str(len(report["results"])), "0")


def test_the_replay_line_works_when_pasted(command, solver_file):
    solver = solver_file(RIGHT, "my solver.py")
    done = command("check", solver, *QUICK, "--loss", "1/2", "--param", "factor=0.5")
    assert done.returncode == 1
    line = next(line for line in done.stdout.splitlines() if line.startswith("  replay"))
    _, _, *words = shlex.split(line)
    again = command(*words)
    assert again.returncode == 1
    assert "better   w = " in again.stdout
    assert command(*words[:3], "--loss", "1/2N").returncode == 0


def test_a_case_as_a_person_types_it(command, solver_file):
    typed = CASE | {"format": 1.0, "form": "Penalized ", "lam": "0.1"}
    Path("case.json").write_text(json.dumps(typed), encoding="utf-8-sig")
    assert "[0.8, 0.8]" in command("replay", "case.json", solver_file(RIGHT), "--loss", "1").stdout


def test_lasso_lars_has_real_faults(command):
    lars = ("sklearn.linear_model:LassoLars", "--param", "fit_intercept=False")
    assert command("check", *lars, "--suite", "edge", "--max-size", "4x4").returncode == 1
    assert command("replay", next(Path("counterexamples").iterdir()), *lars).returncode == 1


def test_what_a_solver_says_stays_text(command, solver_file):
    source = "def solve(X, y, lam): raise ValueError('<script>&\\x00\\x1b[2J\\ud800')"
    done = command("check", solver_file(source), *QUICK, "--html", "r.html", "--junit", "r.xml")
    assert "\x1b" not in done.stdout
    assert "&lt;script&gt;&amp;" in Path("r.html").read_text()
    assert "<script>" in ElementTree.parse("r.xml").find(".//error").get("message")


def test_compare_exits_1_on_a_new_fault(command, solver_file):
    old, new = solver_file(RIGHT), solver_file(RIGHT.replace("=1", "=2"), "new.py")
    assert command("compare", old, new, *QUICK, "--html", "r.html").returncode == 1
    fixed = command("compare", new, old, *QUICK)
    assert fixed.returncode == 0
    assert "fixed" in fixed.stdout


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("check absent.py", "no file absent.py"),
        ("check mine.py:solv", "did you mean 'solve'"),
        ("check no_such_module:f", "No module named"),
        ("check broken.py", "SyntaxError"),
        ("check mine.py:np", "neither a function"),
        ("check mine.py --param factr=2", "did you mean 'factor'"),
        ("check mine.py --form basis-pursuit", "calls solve(X, y)"),
        ("check mine.py --form penalised", "did you mean 'penalized'"),
        ("check mine.py --form constrained --penalty tree", "not modelled"),
        ("check mine.py --loss 3", "unknown loss factor"),
        ("check mine.py --accuracy 0", "accuracy must be"),
        ("check mine.py --timeout nan", "timeout must be"),
        ("check mine.py --max-size 10", "rows x columns"),
        ("check mine.py --seed -1", "seed must be"),
        ("check mine.py --data nan.csv", "--target"),
        ("check mine.py --data nan.csv --target y", "line 3"),
        ("check mine.py --data nan.csv --target y --json nan.csv", "overwrite"),
        ("check mine.py --json mine.py/r.json", "cannot write"),
        ("check mine.py --baseline absent.json", "cannot read the report"),
        ("check mine.py --baseline negative.json", "not a valid report"),
        ("replay negative.json mine.py", "lam must be"),
        ("replay ragged.json mine.py", "rectangular"),
        ("replay short.json mine.py", "2 rows"),
        ("replay inconsistent.json mine.py", "inconsistent"),
        ("replay nan.json mine.py", "y has NaN"),
        ("replay future.json mine.py", "format 2"),
        ("replay nan.csv mine.py", "not a valid case"),
    ],
)
def test_bad_input_is_one_sentence_and_exit_2(solver_file, capsys, monkeypatch, words, cause):
    monkeypatch.setenv("HYPOTHESIS_STORAGE_DIRECTORY", ".")  # which the command sets
    solver_file(RIGHT)
    solver_file("def solve(:", "broken.py")
    Path("nan.csv").write_text("a,y\n1,2\ninf,3\n")
    for name, change in {
        "negative": {"lam": -1},
        "ragged": {"X": [[1, 0], [1]]},
        "short": {"y": [1]},
        "inconsistent": {"form": "basis-pursuit", "X": [[1], [2]], "lam": None},
        "nan": {"y": [1, float("nan")]},
        "future": {"format": 2},
    }.items():
        Path(f"{name}.json").write_text(json.dumps(CASE | change))
    assert main(words.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_the_package_the_help_and_the_plugin_load_nothing_heavy():
    code = (
        "import sys, theory_checks, theory_checks.cli, theory_checks.pytest_plugin\n"
        "sys.exit(bool({'numpy', 'hypothesis', 'msgspec'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_console_without_greek_letters_gets_escapes(command, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    done = command("explain", "kkt")
    assert (done.returncode, "\\u03bb" in done.stdout) == (0, True)
