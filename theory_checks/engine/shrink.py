"""Shrinking a failure to a case that a person can work by hand."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from theory_checks.engine.edits import Edit, edits, represented
from theory_checks.engine.examiner import Examiner
from theory_checks.engine.trial import Finding, Trial, level_of
from theory_checks.errors import InputError
from theory_checks.instances import SUITES
from theory_checks.instances.features import SCALES, features
from theory_checks.problems import Problem
from theory_checks.solvers.messages import Trouble

CALLS = 400
CLEAR = 100
"""A failure by this many times the accuracy is clear, and shrinking never makes one less so."""
DEGENERACIES = {
    *("a zero column", "y = 0", "duplicate columns", "a zero row", "repeated rows", "radius 0"),
    *("active features whose correlations tie", "columns of very different lengths", *SCALES),
}
"""Shrinking brings in none of these, or it could slip to another fault or out of its suite."""


def shrink(
    examiner: Examiner,
    finding: Finding,
    calls: int | None = None,
    *,
    keep_columns: bool = False,
    afresh: bool = False,
) -> Finding:
    """The simplest failure of the same kind that `calls` calls of the solver lead to.

    With `afresh` each call gets a new process, as a solver that keeps state needs.
    """
    judge: Callable[[Trial], Finding] = examiner.judge_afresh if afresh else examiner.judge
    margin = min(0.9 * finding.certificate.excess, CLEAR * examiner.accuracy)
    tried = {finding.trial.name}
    improved = True
    while improved:
        improved = False
        for trial in _simpler(examiner, finding, keep_columns):
            if trial.name in tried:
                continue
            tried.add(trial.name)
            found = judge(trial)
            if found.symptom == finding.symptom and found.certificate.excess >= margin:
                finding, improved = found, True
            if (
                len(tried) > (calls or CALLS)
                or examiner.is_late
                or found.reply.trouble is Trouble.TIMED_OUT
            ):
                return finding
            if improved:
                break
    return finding


def _simpler(examiner: Examiner, finding: Finding, keep_columns: bool) -> Iterator[Trial]:
    trial = finding.trial
    suite, now = SUITES.get(trial.suite, SUITES["hard"]), _complexity(trial.problem)
    absent = DEGENERACIES.difference(features(trial.problem))
    for edit in edits(finding, examiner.convention, keep_columns):
        with suppress(InputError, ArithmeticError):  # such as a system made inconsistent
            problem = represented(edit(trial.problem), trial.mode)
            simpler = _complexity(problem) < now and suite.admits(problem)
            if simpler and not absent.intersection(features(problem)):
                earlier = tuple(map(partial(_alike, edit, trial.problem), trial.earlier))
                yield replace(trial, problem=problem, earlier=earlier, instance=None)


def _alike(edit: Edit, last: Problem, call: Trial) -> Trial:
    """An earlier call keeps the shape of the last one, if it had it."""
    if call.problem.X.shape != last.X.shape:
        return call
    return replace(call, problem=represented(edit(call.problem), call.mode))


def _complexity(problem: Problem) -> tuple[float, ...]:
    numbers = np.r_[problem.X.ravel(), problem.y.ravel(), level_of(problem) or 0.0]
    if numbers.size > 2_000:
        return problem.X.size, problem.n
    written = sum(len(f"{abs(x):.15g}") for x in numbers.tolist())
    return problem.X.size, problem.n, written, int(np.count_nonzero(numbers)), np.abs(numbers).sum()
