"""Cutting a large failure down, by bisection on the number of its rows and of its columns.

A fault of size has a threshold, at which dropping any one part makes the failure go away. So this
finds the least count in a few dozen calls, where the shrinker's edits would take hundreds.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from operator import methodcaller

import numpy as np

from theory_checks.diagnosis.simplifications import Edit, columns_by_error
from theory_checks.errors import InputError
from theory_checks.judging.finding import Finding
from theory_checks.numerics.arrays import Indices, real_array, to_digits
from theory_checks.problems import Problem

Attempt = Callable[[Finding, Edit], Finding | None]
"""The failure on the edited problem, if the solver still fails there in the same way."""


def bisected(finding: Finding, attempt: Attempt, keep_columns: bool) -> Iterator[Finding]:
    """Ever smaller failures, until no side of X can be cut."""
    exhausted: set[int] = set()
    while sides := {0} - exhausted if keep_columns else {0, 1} - exhausted:
        # The longer side first, since that makes the problem no harder.
        axis = max(sides, key=finding.problem.X.shape.__getitem__)
        before = finding.problem.X.shape[axis]
        for ranking in (_by_error, _by_place) if axis else (_rows,):
            for smaller in _along(axis, ranking(finding), finding, attempt):
                yield (finding := smaller)
        # After a small cut the other side is not tried again, or the two would creep in turns.
        is_much_smaller = finding.problem.X.shape[axis] <= 0.75 * before
        exhausted = {axis} if is_much_smaller else exhausted | {axis}


def _along(axis: int, order: Indices, finding: Finding, attempt: Attempt) -> Iterator[Finding]:
    """Failures on ever shorter beginnings of one order of the rows or columns."""
    passes, fails = 0, len(order)
    while fails - passes > 1:
        # From below while the range is wide, as small calls are cheap.
        count = min(4 * passes + 1, (passes + fails) // 2)
        found = None
        with suppress(InputError, ArithmeticError):  # such as a y that is left with no weight
            found = attempt(finding, _selection(finding.problem, axis, np.sort(order[:count])))
        if found:
            fails = count
            yield found
        else:
            passes = count


def _rows(finding: Finding) -> Indices:
    """The last row first, since it is the one that a solver loses.

    Then come those in which the most wrong column has an entry, which in a sparse X are few.
    """
    problem = finding.problem
    rows = np.roll(np.arange(problem.n), 1)
    has_entry = real_array(problem.X[:, _by_error(finding)[:1]], "X").ravel() != 0
    has_entry[-1] = True
    return rows[np.argsort(~has_entry[rows], kind="stable")]


def _by_error(finding: Finding) -> Indices:
    order = columns_by_error(finding)[0]
    return order if order.size else np.arange(finding.problem.d)


def _by_place(finding: Finding) -> Indices:
    """The most wrong column, then those before it, so that it keeps its place for longest."""
    worst = _by_error(finding)[:1]
    return np.append(worst, np.delete(np.arange(finding.problem.d), worst))


def _selection(problem: Problem, axis: int, kept: Indices) -> Edit:
    """The edit that keeps these rows or columns, and leaves the solution much as it is."""
    rows, columns = (kept, np.arange(problem.d)) if axis == 0 else (np.arange(problem.n), kept)
    best = problem.reference
    if best is None or not problem.takes("noise") or (axis == 0 and problem.takes("lam")):
        return methodcaller("select_alike", rows, columns)
    dropped = best.w.copy()
    dropped[columns] = 0.0
    # Left in y, the share of the dropped columns would drown the error.
    share = problem.X @ dropped

    def edit(each: Problem) -> Problem:
        y = to_digits((each.y - share)[rows])
        smaller = each.select(rows, columns).replace(y=y)
        if each.takes("lam"):
            return smaller
        return smaller.at_level(float(f"{each.implied_level(smaller, best.w[columns]):.3g}"))

    return edit
