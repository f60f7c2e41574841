"""The checks as pytest tests.

@parametrize_with_checks(solve, form="penalized")
def test_lasso(check):
    check()
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import chdir
from dataclasses import dataclass
from types import TracebackType
from typing import Any

import pytest

from theory_checks.checking.cases import read_case
from theory_checks.checking.misuse import AtBreakpoint
from theory_checks.checking.selected_run import SelectedRun
from theory_checks.checking.team import Team
from theory_checks.errors import InputError, unknown
from theory_checks.options import Options
from theory_checks.outcome import Verdict
from theory_checks.records.report import Fault, Result
from theory_checks.solvers.process import launch
from theory_checks.solvers.sources import source_of

__all__ = ["parametrize_with_checks"]


@dataclass(eq=False)
class SolverCheck:
    """Call it to pass, fail with the evidence, or skip if nothing could be checked."""

    id: str
    run: SelectedRun
    """One run serves all of a solver's tests, and starts with the first of them."""
    is_expected_to_fail: bool = False
    is_debugged: bool = False

    def __call__(self) -> None:
        __tracebackhide__ = True
        report = self.run.outcome
        if isinstance(report, InputError):
            if isinstance(report, AtBreakpoint) and report.case and self.is_debugged:
                self._call_here(report.case, stops=True)
            pytest.fail(f"theory-checks: {report}", pytrace=False)
        result, undecided = report[self.id], self.run.undecided(report, self.id)
        # An expected failure takes in an AssertionError, and must not hide an undecided run.
        if result.blocks and not (undecided and self.is_expected_to_fail):
            faults = report.faults_in(self.id)
            failure = AssertionError("\n\n".join(map(str, faults)))
            raise failure.with_traceback(self._frames_of(faults[0]))
        if undecided:
            pytest.fail(f"UNDECIDED: {undecided}", pytrace=False)
        if result.verdict is not Verdict.HOLDS:
            pytest.skip(result.excuse)

    def _frames_of(self, fault: Fault) -> TracebackType | None:
        """The solver's frames on the fault's case, in which pytest then opens its debugger."""
        if not (self.is_debugged and fault.case) or self.is_expected_to_fail:
            return None
        from theory_checks.checking.debugging import FATAL

        is_fatal = fault.known is None or fault.known.symptom in FATAL
        return self._call_here(fault.case, is_fatal=is_fatal)

    def _call_here(
        self, case: str, *, is_fatal: bool = False, stops: bool = False
    ) -> TracebackType | None:
        from theory_checks.checking.debugging import watched_call

        with chdir(self.run.folder):
            source, trial = source_of(self.run.solver), read_case(case)[1]
            watch = watched_call(source, self.run.options, trial, is_fatal=is_fatal, stops=stops)
        if watch.was_quit or isinstance(watch.error, pytest.exit.Exception):
            pytest.exit("Quitting debugger")
        return watch.traceback

    def __repr__(self) -> str:
        return f"<check {self.id}>"


def tell_checks(items: Iterable[pytest.Item], config: pytest.Config, team: Team | None) -> None:
    """Tell each solver's run which of its tests are selected, and how pytest runs them."""
    selected: dict[SelectedRun, set[str]] = defaultdict(set)
    for item in items:
        for check in item.callspec.params.values() if hasattr(item, "callspec") else ():
            if isinstance(check, SolverCheck):
                selected[check.run].add(check.id)
                check.is_debugged = any(config.getoption(f, False) for f in ("usepdb", "trace"))
    # Every worker has the same tests in the same order, so a run's number names it.
    for number, (run, ids) in enumerate(selected.items()):
        run.selected = None if ids.issuperset(run.ids) else ids
        run.team = team and team.at_work_on(f"solver-{number}")
        if config.getoption("lf", False) or config.getoption("stepwise", False):
            run.suspects |= ids


def assert_held(result: Result) -> None:
    """Fail with the counterexample, or with the reason why the claim was not decided."""
    __tracebackhide__ = True
    if not result:
        pytest.fail(result.block if result.diagnosis else result.excuse, pytrace=False)


def parametrize_with_checks(
    solver: Any,
    form: str = "penalized",
    *,
    expected_failures: Mapping[str, str] | None = None,
    xfail_strict: bool | None = None,
    **options: Any,
) -> pytest.MarkDecorator:
    """Parametrize a test's `check` argument with each check and claim that the solver gets.

    The options are those of `tc.check`. `expected_failures` maps ids to reasons. With
    `xfail_strict`, or `strict`, one of them that passes fails its test. By default pytest's own
    setting decides that.
    """
    if launch.is_child:  # the test module is being imported only for the solver in it
        return pytest.mark.skip
    strict, expected = options.pop("strict", xfail_strict), expected_failures or {}
    run = SelectedRun(solver, Options.of(form=form, **options), suspects=set(expected))
    for id in expected:
        if id not in run.ids:
            raise unknown("check", id, run.ids)

    def marks(id: str) -> list[pytest.MarkDecorator]:
        if id not in expected:
            return []
        strictness: dict[str, Any] = {} if strict is None else {"strict": strict}
        return [pytest.mark.xfail(reason=expected[id], raises=AssertionError, **strictness)]

    checks = [SolverCheck(id, run, is_expected_to_fail=id in expected) for id in run.ids]
    return pytest.mark.parametrize(
        "check", [pytest.param(check, id=check.id, marks=marks(check.id)) for check in checks]
    )
