"""Ways to make a problem simpler, for the shrinker to try."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import methodcaller

import numpy as np

from theory_checks.judging.finding import Finding
from theory_checks.numerics.arrays import Indices, column_norms, to_digits
from theory_checks.numerics.simplifying import (
    ENTRY_ROUNDINGS,
    ENTRYWISE,
    ROUNDINGS,
    Rewrite,
    one_entry,
    unit_of,
    without_a_part,
)
from theory_checks.problems import Problem
from theory_checks.problems.base import SMALL_COLUMNS, SMALL_ROWS

Edit = Callable[[Problem], Problem]


def simplifications(finding: Finding, keep_columns: bool) -> Iterator[Edit]:
    """Edits of the finding's problem, the boldest first."""
    problem = finding.problem
    yield at_unit_size
    columns, rows = np.arange(problem.d), np.arange(problem.n)
    subsets = [columns] if keep_columns else [*_most_wrong_columns(finding), columns]
    for kept in subsets:
        for few in (rows[:count] for count in (1, 2, 3, 2 * len(kept)) if count < problem.n):
            yield methodcaller("select_alike", few, kept)
        yield methodcaller("select_alike", rows, kept)
    yield _triangular
    selections = []
    # A side that is still long has been bisected, and is at the threshold of the fault.
    if not keep_columns and problem.d <= SMALL_COLUMNS:
        selections += [(rows, kept) for kept in without_a_part(problem.d)]
    if problem.n <= SMALL_ROWS:
        selections += [(kept, columns) for kept in without_a_part(problem.n)]
    for selection in selections:
        yield methodcaller("select_alike", *selection)
        yield methodcaller("select", *selection)
    for rounding in ROUNDINGS:
        yield _rewriting(X=rounding, y=rounding)
        yield _rewriting(X=rounding)
        yield _rewriting(y=rounding)
    if problem.level_name:
        for simple in (*(float(f"{problem.level:.{k}g}") for k in (1, 2, 3)), 1.0, 0.5, 0.1):
            yield methodcaller("at_level", simple)
    if problem.X.size <= ENTRYWISE:
        for name, size in (("X", problem.X.size), ("y", max(problem.y.size, problem.d))):
            for index in range(size):
                for rounding in ENTRY_ROUNDINGS:
                    yield _rewriting(**{name: partial(one_entry, index, rounding)})


def _rewriting(X: Rewrite = np.copy, y: Rewrite = np.copy) -> Edit:
    return lambda problem: problem.rewritten(X, y)


def in_units(x_unit: float, y_unit: float, problem: Problem) -> Problem:
    """The problem rescaled, less the last bits that the multiplication leaves."""
    scaled = problem.rescaled(x_unit, y_unit)
    trimmed = scaled.replace(X=to_digits(scaled.X), y=to_digits(scaled.y))
    return trimmed.at_level(float(f"{scaled.level:.14g}"))


def at_unit_size(problem: Problem) -> Problem:
    return in_units(1 / unit_of(problem.X), 1 / unit_of(problem.y), problem)


def columns_by_error(finding: Finding) -> tuple[Indices, int]:
    """The columns from the most wrong down, and how many the answer or the optimum uses."""
    best, X = finding.problem.reference, finding.problem.X
    if best is None:
        return np.zeros(0, dtype=np.intp), 0
    got = best.w if finding.w is None else np.nan_to_num(finding.w, posinf=0, neginf=0)
    with np.errstate(over="ignore", invalid="ignore"):
        weight = (np.abs(got - best.w) + 1e-6 * np.abs(best.w)).reshape(len(got), -1).sum(axis=1)
        order = np.argsort(-weight * column_norms(X), kind="stable")
    return order, int(np.count_nonzero(weight))


def _most_wrong_columns(finding: Finding) -> Iterator[Indices]:
    """The few columns at which the answer is most wrong, then all that it or the optimum uses."""
    order, used = columns_by_error(finding)
    for count in sorted({1, 2, 3, used or 1}):
        if count < len(order):
            yield np.sort(order[:count])


def _triangular(problem: Problem) -> Problem:
    """An equivalent problem with no more rows than columns."""
    if problem.n <= problem.d or problem.intercept or problem.sample_weight is not None:
        return problem
    Q, R = np.linalg.qr(problem.X)
    rows = np.sqrt(problem.d / problem.n)
    return problem.replace(X=to_digits(R * rows, 12), y=to_digits(Q.T @ problem.y * rows, 12))
