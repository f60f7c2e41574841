"""One feature of the data trips the solver: it fails with it, and is right without."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from theory_checks.diagnosis.causes.study import Diagnosis, Proposals, Study, cause
from theory_checks.diagnosis.probes import probe_problems
from theory_checks.diagnosis.simplifications import Edit
from theory_checks.errors import InputError
from theory_checks.judging.finding import Finding
from theory_checks.numerics.arrays import Array, Mask, column_norms, norm
from theory_checks.problems import Problem

PLANTINGS = 4
SHORT = 0.1
"""The longest column that counts as short, as a share of the longest of all."""


class Oddity(NamedTuple):
    """Of the columns of a matrix. That of rows is the same, on the transpose."""

    found_in: Callable[[Array], Mask]
    planted: Callable[[Array], Array]
    """A column that has it, given the matrix with its most needed column first."""


def _repeats(M: Array) -> Mask:
    firsts = np.unique(M, axis=1, return_index=True)[1]
    return np.asarray(~np.isin(np.arange(M.shape[1]), firsts) & M.any(axis=0))


_ZERO = Oddity(lambda M: column_norms(M) == 0, lambda M: np.zeros(len(M)))
_REPEATED = Oddity(_repeats, lambda M: M[:, 0])
_CONSTANT = Oddity(
    lambda M: (M[0] == M).all(axis=0) & M.any(axis=0) & (len(M) > 1),
    lambda M: np.full(len(M), 3 * np.abs(M).max()),
)


def _noise_like(values: Array) -> Array:
    size = norm(values) / values.size**0.5 or 1.0
    return size * np.random.RandomState(0).standard_normal(values.shape)


def _without(oddity: Oddity, of_rows: bool, problem: Problem) -> Problem:
    """Other numbers take its place, so that the shape stays as it is."""
    M = problem.X.T if of_rows else problem.X
    if not (odd := oddity.found_in(M)).any():
        return problem
    M = np.where(odd, _noise_like(M), M)
    return problem.replace(X=M.T if of_rows else M)


def _with(oddity: Oddity, of_rows: bool, problem: Problem) -> Problem:
    M = (problem.X.T if of_rows else problem.X).copy()
    pulls = np.abs(problem.y if of_rows else problem.X.T @ problem.y).reshape(M.shape[1], -1)
    order = np.argsort(-pulls.sum(axis=1))
    M[:, order[-1]] = oddity.planted(M[:, order])
    return problem.replace(X=M.T if of_rows else M)


def _blurred(original: Problem, planted: Problem) -> Problem:
    """A little of the way back, so that it only nearly has the feature."""
    X, y = (
        0.95 * new + 0.05 * old for new, old in ((planted.X, original.X), (planted.y, original.y))
    )
    return planted.replace(X=X, y=y).at_level(0.95 * planted.level + 0.05 * original.level)


def _experiments() -> Iterator[tuple[str, Edit, Edit]]:
    """Each feature's name, how to take it out, and how to put it in."""

    def with_a_response(p: Problem) -> Problem:
        if p.y.any():
            return p
        return p.replace(y=_noise_like(p.y) if p.takes("noise") else p.X @ _noise_like(p.X[0]))

    def with_a_level(p: Problem) -> Problem:
        """A tiny one, or trouble with all small levels would pass for trouble with 0."""
        return p if p.level or not p.level_range else p.at_level(1e-4 * p.level_range)

    for name, oddity, of_rows in (
        ("a zero column", _ZERO, False),
        ("a constant column", _CONSTANT, False),
        ("a repeated column", _REPEATED, False),
        ("a zero row", _ZERO, True),
        ("a repeated row", _REPEATED, True),
    ):
        yield name, partial(_without, oddity, of_rows), partial(_with, oddity, of_rows)
    yield "y = 0", with_a_response, lambda p: p.replace(y=0 * p.y)
    yield "{level} = 0", with_a_level, lambda p: p.at_level(0.0)


@cause(rank=59)
def degenerate_data(study: Study) -> Proposals:
    """Changing a problem can cure it by luck, so the feature must also break other problems."""

    def is_right_without(take_out: Edit, finding: Finding) -> bool:
        try:
            has_it = take_out(finding.problem) is not finding.problem
        except InputError:  # such as equations made inconsistent
            return False
        return has_it and study.right_with(take_out)(finding)

    def breaks(put_in: Edit, problem: Problem) -> bool:
        before = study.asked(problem)
        after = study.retried(before, put_in) if before.verdict else None
        if after is None or after.symptom != study.wrong[0].symptom:
            return False
        # A copied column also makes columns correlated, which a near copy does as well.
        return study.right_with(partial(_blurred, problem))(after)

    if not study.is_affordable:
        return
    for name, take_out, put_in in _experiments():
        cure = partial(is_right_without, take_out)
        others = islice(probe_problems(study.family), PLANTINGS)
        if study.confirms(cure) and sum(map(partial(breaks, put_in), others)) >= PLANTINGS - 1:
            what = name.format(level=study.family.problem_class.level_name)
            text = f"it mishandles {what}: it is right once that alone is changed"
            yield Diagnosis("degenerate-data", text, cure, is_general=False)


@cause(rank=59, needs="lam")
def short_columns(study: Study) -> Proposals:
    """A screening rule may drop a short column too, but not one that alone explains y."""

    def needing_only(j: int, stretch: float, problem: Problem) -> Problem:
        longest = int(column_norms(problem.X).argmax())
        pair = problem.select(np.arange(problem.n), np.array([longest, j]))
        X = pair.X * [1.0, stretch]
        long, short = (X - problem.intercept * X.mean(axis=0)).T
        y = short - long * (float(long @ short) / float(long @ long))
        pair = pair.replace(X=X, y=y * (problem.n / float(y @ y)))
        return pair.at_level(pair.level_range / 2)

    def drops_them(finding: Finding) -> bool:
        best, w = finding.solved.reference, finding.w
        if best is None or w is None or not (missed := (w == 0) & (best.w != 0)).any():
            return False
        lengths = column_norms(finding.problem.X)
        j = int(np.where(missed, lengths, np.inf).argmin())
        is_dropped = lengths < lengths[w != 0].min(initial=SHORT * lengths.max())
        if not is_dropped[j]:
            return False
        if not study.is_optimal_for(lambda a: a.with_problem(X=a.problem.X * ~is_dropped), finding):
            return False
        alone = study.retried(finding, partial(needing_only, j, 1.0))
        if alone is None or alone.w is None or alone.w.any():
            return False
        return study.right_with(partial(needing_only, j, lengths.max() / lengths[j]))(finding)

    if study.family.is_plain_l1 and study.is_affordable and not study.family.columns:
        text = (
            "it drops short columns: it leaves one out even if y depends on nothing else, "
            "and uses it once it is longer"
        )
        yield Diagnosis("short-columns", text, drops_them, is_general=False)
