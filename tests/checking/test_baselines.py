"""A baseline accepts a known failure, and not a worse one."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

import theory_checks as tc
from theory_checks.checking.baseline import _is_like_a_known_fault
from theory_checks.records.report import KnownFailure, Result

pytestmark = pytest.mark.usefixtures("scratch")

RELEASED = Path(__file__).parents[1] / "stored" / "release-0.1.0"
SMALL = {"effort": "quick", "max_size": "8x8"}
ORDINARY = SMALL | {"suite": "ordinary"}


@pytest.mark.parametrize("worse", ["biased_and_wild", "biased_and_nan"])
@pytest.mark.parametrize("gate", ["baseline", "released baseline", "compare"])
def test_a_larger_error_or_another_symptom_on_a_known_instance_is_new(zoo, gate, worse):
    def gated(name):
        if gate == "compare":
            return tc.compare(zoo("biased"), zoo(name), **ORDINARY)
        baseline = "base.json" if gate == "baseline" else RELEASED / "biased.json"
        return tc.check(zoo(name), baseline=baseline, **ORDINARY)

    assert tc.check(zoo("biased"), json="base.json", **ORDINARY).exit_code == 1
    assert gated("biased").passed
    report = gated(worse)
    assert report.exit_code == 1
    assert report["optimality-ordinary"].accepted
    assert all(change.new for change in report.changes[:1])


@pytest.mark.parametrize(("factor", "code"), [(1.04, 0), (1.1, 1)])
def test_the_line_is_at_ten_times_the_error(solver_file, factor, code):
    source = "def solve(X, y, lam, f): return lasso(X, y, lam) * (1 + (f - 1) * (len(y) == 7))"
    tc.check(solver_file(source), params={"f": 1.02}, json="base.json", **ORDINARY)
    report = tc.check("mine.py", params={"f": factor}, baseline="base.json", **ORDINARY)
    assert report.exit_code == code  # the error grows as the square: 4 times, and 25


def test_another_type_of_exception_is_new_and_a_moved_line_is_not(solver_file):
    source = """
        def solve(X, y, lam):
            if len(y) == 7:
                raise ValueError("seven")
            return lasso(X, y, lam)
    """
    tc.check(solver_file(source), json="base.json", **ORDINARY)
    assert tc.check(solver_file("\n" + source), baseline="base.json", **ORDINARY).passed
    other = solver_file(source.replace("ValueError", "IndexError"))
    assert tc.check(other, baseline="base.json", **ORDINARY).exit_code == 1


def test_unchanged_code_passes_its_own_baseline_with_any_seed(zoo):
    options = {"effort": "quick", "max_size": "12x12", "suite": ["ordinary", "hard"]}
    assert tc.check(zoo("hundred_steps"), json="base.json", **options).exit_code == 1
    for seed in (1, 2, 3):
        report = tc.check(zoo("hundred_steps"), baseline="base.json", seed=seed, **options)
        assert report.passed, report


def test_what_only_the_search_finds_blocks_if_the_code_has_changed(solver_file):
    source = """
        import pathlib
        def solve(X, y, lam):
            seen = pathlib.Path("seen") / str(abs(hash((X.sum(), y.sum(), lam))))
            if not any(pathlib.Path().glob("base*")):
                seen.touch()
            return lasso(X, y, lam) * (2 - seen.exists())
    """
    Path("seen").mkdir()
    assert tc.check(solver_file(source), json="base.json", **ORDINARY).passed
    gate = ORDINARY | {"baseline": "base.json", "seed": 1, "cases": "cases"}
    for _ in range(2):  # and the case that it saves does not block the next run
        same = tc.check("mine.py", **gate)
        assert same.passed
        assert same["optimality-ordinary"].unposed
    assert tc.check(solver_file(source + "\n        edited = True"), **gate).exit_code == 1


@pytest.mark.parametrize(
    ("name", "options", "check"),
    [
        ("drops_short_columns", SMALL, "optimality-hard"),
        ("rescales_sample_weight", ORDINARY, "inputs-unchanged"),
    ],
)
def test_what_the_baselines_release_never_posed_is_reported_and_does_not_block(
    zoo, name, options, check
):
    report = tc.check(zoo(name), baseline=RELEASED / f"{name}.json", json="new.json", **options)
    assert (report.exit_code, report.faults) == (0, [])
    assert report[check].unposed
    assert "renew the baseline" in str(report)
    assert tc.replay(report.unposed_faults[0].case, zoo(name)).exit_code == 1
    renewed = tc.check(zoo(name), baseline="new.json", **options)
    assert (renewed.passed, renewed[check].unposed) == (True, 0)


def test_the_report_says_which_known_failures_now_pass(zoo):
    report = tc.check(zoo("right"), baseline=RELEASED / "biased.json", **ORDINARY)
    before = json.loads((RELEASED / "biased.json").read_text())["results"]
    known = next(result for result in before if result["id"] == "refit")["failing_instances"]
    assert report["refit"].now_passing == [key.split()[0] for key in known]
    assert f"{len(known)} in refit" in str(report)


def test_a_report_with_sorted_keys_among_the_cases_is_passed_over(zoo):
    Path("cases").mkdir()
    fields = json.loads((RELEASED / "biased.json").read_text())
    Path("cases/base.json").write_text(json.dumps(fields, sort_keys=True, indent=2))
    assert tc.check(zoo("right"), cases="cases", **ORDINARY).passed


@pytest.mark.parametrize("on_the_path", [["new"], ["old", "new"]])
def test_a_comparison_names_the_code_that_ran(solver_file, monkeypatch, on_the_path):
    adapter = "{}\ndef solve(X, y, lam):\n    import mylib\n    return mylib.fit(X, y, lam)"
    for side, factor in (("old", 1), ("new", 2)):
        Path(side, "src", "mylib").mkdir(parents=True)
        library = f"__version__ = '{factor}.0'\nfit = lambda X, y, lam: lasso(X, y, lam * {factor})"
        solver_file(library, f"{side}/src/mylib/__init__.py")
        finder = f"import sys; sys.path.insert(0, '{side}/src')" if side in on_the_path else ""
        Path(side, "adapter.py").write_text(adapter.format(finder))
    monkeypatch.syspath_prepend("new/src")
    report = tc.compare("old/adapter.py", "new/adapter.py", **ORDINARY)
    assert "new/adapter.py, mylib 2.0 (new/src/mylib)" in str(report.code)
    if "old" in on_the_path:
        assert "mylib 1.0 (old/src/mylib)" in str(report.compared_code)
        assert (report.exit_code, report.remarks) == (1, [])
    else:
        assert "Both sides ran the same code for mylib 2.0 (new/src/mylib)" in str(report)


def test_comparing_a_solver_with_itself_is_said_plainly(zoo):
    assert "the same code" in str(tc.compare(zoo("right"), zoo("right"), **ORDINARY))
    assert "the same code" not in str(tc.compare(zoo("biased"), zoo("right"), **ORDINARY))


def test_changing_one_more_input_is_new_and_one_fewer_is_not(solver_file):
    source = """
        def one(X, y, lam):
            w, X[:] = lasso(X, y, lam), 7
            return w
        def two(X, y, lam):
            w, y[:] = one(X, y, lam), 7
            return w
    """
    solver_file(source)
    assert tc.compare("mine.py:one", "mine.py:two", **ORDINARY).exit_code == 1
    assert tc.compare("mine.py:two", "mine.py:one", **ORDINARY).passed


@pytest.mark.parametrize(
    ("traits", "failed", "is_known"),
    [([[]], 50, True), ([[]], 1, False), ([["zero-y"], []], 50, False), ([["wide"]], 1, True)],
)
def test_known_failures_with_no_trait_accept_others_only_if_they_are_widespread(
    traits, failed, is_known
):
    known = KnownFailure("old", tc.Verdict.VIOLATED, "objective", 0.1)
    result = Result.of(
        "optimality-hard",
        {tc.Verdict.HOLDS: 100, tc.Verdict.VIOLATED: failed},
        failures=[known],
        failing_traits=[["violated", *each] for each in traits],
    )
    finding = SimpleNamespace(known=known, verdict=known.verdict, properties=["wide"])
    assert _is_like_a_known_fault(SimpleNamespace(finding=finding), result) is is_known
