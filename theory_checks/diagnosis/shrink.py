"""Shrinking a failure to a case that a person can work by hand."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from theory_checks.diagnosis.bisection import bisected
from theory_checks.diagnosis.simplifications import Edit, simplifications
from theory_checks.errors import InputError
from theory_checks.instances.properties import SCALES, properties_of
from theory_checks.instances.suites import SUITES, bounds_of
from theory_checks.judging.finding import Finding
from theory_checks.judging.judge import Judge
from theory_checks.judging.trial import Trial
from theory_checks.numerics.simplifying import untidiness
from theory_checks.problems import Problem
from theory_checks.solvers.messages import Trouble

CALLS = 400
FEW_CALLS = 8
"""Up to this many earlier calls are left out one at a time."""
MOST_EDITED_ROWS, MOST_EDITED_ENTRIES = 20_000, 250_000
"""A failure that needs a larger X is only cut down, and its numbers are left as they are."""
CLEAR = 100
"""A failure by this many times the accuracy is clear, and shrinking never makes one less so."""
DEGENERACIES = {
    *("zero-column", "zero-y", "duplicate-columns", "zero-row", "repeated-rows", "zero-radius"),
    *("zero-lam", "tied-active-features", "uneven-columns", *SCALES),
}
"""Shrinking brings in none of these, or it could slip to another fault or out of its suite."""


def shrink(
    judge: Judge,
    finding: Finding,
    is_wanted: Callable[[Finding], bool],
    calls: int = CALLS,
    *,
    keep_columns: bool = False,
    afresh: bool = False,
) -> Finding:
    """The simplest failure with the same symptom that `calls` calls of the solver lead to.

    `is_wanted` keeps it from slipping to another fault.
    With `afresh` each call gets a new process, as a solver that keeps state needs.
    """
    ask: Callable[[Trial], Finding] = judge.ask_afresh if afresh else judge.ask
    shrinker = _Shrinker(judge, ask, finding, is_wanted, calls)
    finding = shrinker.cut_down(lambda problem: not problem.is_large, keep_columns)
    n, d = finding.problem.X.shape
    improved = n <= MOST_EDITED_ROWS and n * d <= MOST_EDITED_ENTRIES
    while improved:
        improved = False
        for trial in _simpler(judge, finding, keep_columns):
            if found := shrinker.failing(trial):
                finding, improved = found, True
            if shrinker.is_spent:
                return finding
            if improved:
                break
    return finding


def no_longer_sparse(judge: Judge, finding: Finding, keep_columns: bool) -> Finding:
    """The failure cut down until X can be held densely, if it can be. Causes need that."""
    shrinker = _Shrinker(judge, judge.ask, finding, lambda _: True, CALLS)
    return shrinker.cut_down(lambda problem: not problem.is_sparse, keep_columns)


class _Shrinker:
    """Asks for each simpler trial once, and tells whether it fails as the first one did."""

    def __init__(
        self,
        judge: Judge,
        ask: Callable[[Trial], Finding],
        first: Finding,
        is_wanted: Callable[[Finding], bool],
        calls: int,
    ) -> None:
        if first.trial.excuses_crawling:  # or slow progress would become a fault as columns change
            first = replace(first, trial=replace(first.trial, may_crawl=True))
        self.judge, self.ask, self.first = judge, ask, first
        self.is_wanted, self.calls = is_wanted, calls
        self.margin = min(0.9 * first.certificate.excess, CLEAR * judge.accuracy)
        self.tried = {_identity(first.trial)}
        self.is_spent = False

    def failing(self, trial: Trial) -> Finding | None:
        if self.is_spent or _identity(trial) in self.tried:
            return None
        self.tried.add(_identity(trial))
        found, first = self.ask(trial), self.first
        is_same = found.symptom == first.symptom and found.certificate.excess >= self.margin
        warns_alike = bool(found.reply.warning) == bool(first.reply.warning)
        is_kept = is_same and warns_alike and self.is_wanted(found)
        is_late = self.judge.is_late or found.reply.trouble is Trouble.TIMED_OUT
        self.is_spent = len(self.tried) > self.calls or is_late
        return found if is_kept else None

    def cut_down(self, is_enough: Callable[[Problem], bool], keep_columns: bool) -> Finding:
        def attempt(finding: Finding, edit: Edit) -> Finding | None:
            if self.is_spent:
                return None
            self.judge.history = []  # or it would hold every large X that was tried
            trial = finding.trial
            edited = trial.with_problem(edit(trial.problem), self.judge.convention)
            if not (edited.problem.is_large or _fairness(finding)(edited.problem)):
                return None
            return self.failing(_with_earlier_calls(edited, trial, edit, self.judge))

        finding = self.first
        smaller = bisected(finding, attempt, keep_columns)
        while not (is_enough(finding.problem) or self.is_spent) and (found := next(smaller, None)):
            finding = found
        return finding


def _identity(trial: Trial) -> tuple[str, ...]:
    return trial.name, trial.check.id, *(call.name for call in trial.earlier)


def _simpler(judge: Judge, finding: Finding, keep_columns: bool) -> Iterator[Trial]:
    trial = finding.trial
    if not trial.is_plain_call or trial.earlier:
        yield replace(trial.called_plainly(), problem=finding.solved)
    if 1 < len(trial.earlier) <= FEW_CALLS:
        for index in range(len(trial.earlier) - trial.continues):
            yield replace(trial, earlier=trial.earlier[:index] + trial.earlier[index + 1 :])
    now, is_fair = _complexity(trial.problem), _fairness(finding)
    for edit in simplifications(finding, keep_columns):
        with suppress(InputError, ArithmeticError):  # such as a system made inconsistent
            edited = trial.with_problem(edit(trial.problem), judge.convention)
            if _complexity(edited.problem) < now and is_fair(edited.problem):
                yield _with_earlier_calls(edited, trial, edit, judge)


def _fairness(finding: Finding) -> Callable[[Problem], bool]:
    """Tells whether a problem made from the finding's is in its suite, and no more degenerate."""
    trial, suite = finding.trial, bounds_of(finding.trial.suite)
    forbidden, admits = DEGENERACIES, suite.admits
    if trial.problem.is_nearly_unpenalized():
        forbidden, admits = DEGENERACIES | {"dependent-columns"}, suite.admits_design
    elif trial.excuses_crawling and not admits(trial.problem):
        admits = SUITES["extreme"].admits  # what `slow_progress` excuses keeps the case fair
    absent = forbidden.difference(finding.properties)
    return lambda problem: admits(problem) and absent.isdisjoint(properties_of(problem))


def _with_earlier_calls(edited: Trial, trial: Trial, edit: Edit, judge: Judge) -> Trial:
    """An earlier call keeps the shape of the last one, if it had it."""
    earlier = tuple(
        call.with_problem(edit(call.problem), judge.convention)
        if call.problem.X.shape == trial.problem.X.shape
        else call
        for call in trial.earlier
    )
    return replace(edited, earlier=earlier)


def _complexity(problem: Problem) -> tuple[float, ...]:
    numbers = np.r_[problem.X.ravel(), problem.y.ravel(), problem.level]
    if numbers.size > 2_000:
        return problem.X.size, problem.n
    return problem.X.size, problem.n, *untidiness(numbers)
