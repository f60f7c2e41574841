"""Under pytest only the selected checks run, and each of them once. The solver counts its calls."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest

import theory_checks as tc
from theory_checks.checking.selected_run import SelectedRun
from theory_checks.checking.team import Team
from theory_checks.options import Options
from theory_checks.testing import parametrize_with_checks

QUICK = {"suite": ["ordinary"], "effort": "quick", "max_size": (5, 5)}
FLAGS = ["--theory-solver", "mine.py", "--theory-effort", "quick", "--theory-max-size", "5x5"]
ORDINARY = [*FLAGS, "--theory-suite", "ordinary"]
SOLVER = """
def solve(X, y, lam, fault=None):
    layout = "C" if X.flags.c_contiguous else "F"
    with open("calls", "a") as calls:
        calls.write(layout)
    w = lasso(X, y, lam * (2 if fault == "always" or fault == layout else 1))
    if fault == "overwrites" and layout == "F":
        y += 1
    return w
"""
USERS_TESTS = f"""
from theory_checks.testing import parametrize_with_checks

@parametrize_with_checks("mine.py", params={{"fault": "F"}}, **{QUICK})
def test_lasso(check):
    check()
"""


@pytest.fixture(autouse=True)
def solver(solver_file):
    return solver_file(SOLVER)


def calls():
    """Those since the last time, by the layout of X."""
    made = Counter(Path("calls").read_text())
    Path("calls").unlink()
    return made


def run_pytest(*words):
    """The finished process, and the outcome of each test by the id of its check."""
    line = [sys.executable, "-m", "pytest", "-q", "--junitxml=tests.xml", *words]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    return done, {
        test.get("name").partition("[")[2][:-1]: test[0].tag if len(test) else "passed"
        for test in ElementTree.parse("tests.xml").iter("testcase")
    }


def checks(selected=None, suspects=(), **options):
    """The tests of a solver, as the plugin leaves them when these are selected."""
    mark = parametrize_with_checks("mine.py", **QUICK | options)
    found = {each.id: each.values[0] for each in mark.args[1]}
    run = found["fortran-order"].run
    run.selected = selected
    run.suspects.update(suspects)
    return found


def test_workers_share_one_run_and_write_one_whole_report():
    options = QUICK | {"suite": ["ordinary", "hard"]}
    report = tc.check("mine.py", params={"fault": "F"}, **options)
    alone = calls()
    more = [
        "--theory-suite",
        "hard",
        "--theory-param",
        "fault=F",
        "--theory-json",
        "report.json",
        "-n",
        "2",
    ]
    done, outcomes = run_pytest(*ORDINARY, *more)
    assert calls() == alone
    assert list(outcomes.values()).count("failure") == 1
    assert outcomes["fortran-order"] == "failure", done.stdout
    assert {id for id in outcomes if outcomes[id] == "passed"} == {
        result.id for result in report.results if result
    }
    assert outcomes.keys() == {result.id for result in report.results}
    written = json.loads(Path("report.json").read_text())
    assert [(each["id"], each["held"]) for each in written["results"]] == [
        (result.id, result.held) for result in report.results
    ]


def test_a_member_of_a_team_takes_what_the_others_have_not(tmp_path):
    team, made = Team(tmp_path / "team", 2), []

    def first():
        team.help_with("first", lambda: made.append("again"))
        team.help_with("second", lambda: 2)
        return 1

    assert team.result("first", first) == 1
    assert team.result("second", lambda: made.append("again")) == 2
    assert not made


def test_a_keyword_makes_only_the_calls_of_its_check():
    done, outcomes = run_pytest(*ORDINARY, "-k", "fortran")
    assert (done.returncode, outcomes) == (0, {"fortran-order": "passed"})
    assert calls().total() == 15


def test_a_node_id_among_the_shipped_tests_selects_its_check():
    node = "theory_checks.suite.test_solver::test_solver[fortran-order]"
    assert run_pytest(*ORDINARY, "--pyargs", node)[1] == {"fortran-order": "passed"}
    assert calls().total() == 15


def test_deselecting_and_rerunning_failures():
    Path("test_mine.py").write_text(USERS_TESTS)
    suite = "test_mine.py::test_lasso[optimality-ordinary]"
    _, outcomes = run_pytest("--deselect", suite, "-k", "fortran or ordinary")
    assert outcomes == {"fortran-order": "failure"}
    calls()
    Path("mine.py").write_text(Path("mine.py").read_text().replace("2 if", "1 if"))
    assert run_pytest("--lf")[1] == {"fortran-order": "passed"}
    assert calls().total() == 15


@pytest.mark.parametrize(
    ("others", "suspects", "fails"),
    [
        ([], [], True),
        (["refilled-array"], [], False),
        (["refilled-array"], ["inputs-unchanged"], True),
    ],
)
def test_a_check_of_other_checks_calls(others, suspects, fails):
    tests = checks(["inputs-unchanged", *others], suspects, params={"fault": "overwrites"})
    if fails:
        with pytest.raises(AssertionError, match="inputs-unchanged"):
            tests["inputs-unchanged"]()
    else:
        tests["inputs-unchanged"]()
    assert bool(calls()["F"]) == fails


def test_a_claim_alone_gets_the_suites_and_is_not_green_when_violated():
    run = SelectedRun("mine.py", Options.of(params={"fault": "always"}, **QUICK))
    run.selected = run.ids[-1:]
    violated = next(each.id for each in run.outcome.results if each.is_claim and each.violated)
    assert not calls()["F"]
    assert not run.outcome.faults
    run.selected = [violated]
    assert "no selected check was decided" in run.undecided(run.outcome, violated)


def test_a_report_file_is_of_the_whole_run():
    checks(["fortran-order"], json="report.json")["fortran-order"]()
    assert json.loads(Path("report.json").read_text())["results"][0]["held"] > 80


def test_a_selected_check_accepts_its_baseline():
    tc.check("mine.py", params={"fault": "F"}, json="known.json", **QUICK)
    tests = checks(["fortran-order"], params={"fault": "F"}, baseline="known.json")
    with pytest.raises(pytest.skip.Exception, match="known failures were accepted"):
        tests["fortran-order"]()


@pytest.mark.parametrize("id", ["fortran-order", "optimality-ordinary"])
def test_an_undecided_run_fails_in_a_way_that_is_never_expected(id):
    tests = checks([id], time_budget=1e-9, expected_failures={id: "known"})
    with pytest.raises(pytest.fail.Exception, match="UNDECIDED"):
        tests[id]()


STRICTNESS = f"""
from theory_checks.testing import parametrize_with_checks

def checked(**options):
    expected = {{"fortran-order": "mended since"}}
    return parametrize_with_checks(
        lambda X, y, lam: lasso(X, y, lam), expected_failures=expected, **options, **{QUICK}
    )

@checked()
def test_default(check): check()

@checked(xfail_strict=False)
def test_lenient(check): check()

@checked(strict=True)
def test_strict(check): check()
"""


@pytest.mark.parametrize(
    ("setting", "failed"), [("false", ["strict"]), ("true", ["default", "strict", "solver"])]
)
def test_strict_expected_failures(solver_file, setting, failed):
    words = [solver_file(STRICTNESS, "test_mine.py"), "-kfortran", f"-oxfail_strict={setting}"]
    done, _ = run_pytest(*words, *ORDINARY, "--theory-xfail", "fortran-order=mended since")
    lines = [line for line in done.stdout.splitlines() if line.startswith("FAILED")]
    assert [line.partition("::test_")[2].partition("[")[0] for line in lines] == failed
    assert done.stdout.count("[XPASS(strict)] mended since") >= len(failed)
