"""The solver has a limit on its rows, its columns or its support.

Such a fault may show on one large instance only. So each limit is measured and confirmed on
problems of our own, which are thin in the other direction and therefore cheap.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from theory_checks.diagnosis.causes.study import (
    SEVERAL,
    Diagnosis,
    Proposals,
    Study,
    cause,
    is_same,
    last_true,
    of_the_answer,
)
from theory_checks.diagnosis.probes import generic_problem
from theory_checks.judging.check import Answer
from theory_checks.judging.finding import Finding
from theory_checks.numerics.arrays import column_norms
from theory_checks.problems import Penalized, Problem

LARGEST_CAP = 1_000


class Axis(NamedTuple):
    dimension: int
    name: str
    across: int
    """The length of the other axis, in our own problems."""

    def size(self, problem: Problem) -> int:
        return int(problem.X.shape[self.dimension])

    def problem(self, study: Study, size: int, seed: int = 0) -> Problem:
        """The seed changes the other axis too, so that a limit on the shape is not mistaken."""
        across = self.across - seed
        n, d = (across, size) if self.dimension else (size, across)
        return generic_problem(study.family, n, d, seed)


ROWS, COLUMNS = Axis(0, "rows", 6), Axis(1, "columns", 12)


# Rows or columns that are ignored.


def _sees(study: Study, axis: Axis, size: int, at: int) -> bool:
    """Whether it responds to this row or column of so many, once that dominates the others."""
    problem = axis.problem(study, size)
    if at >= axis.size(problem) or study.judge.is_late:
        return False
    X, y = problem.X.copy(), problem.y.copy()
    if axis is ROWS:
        if problem.sample_weight is not None:  # a row of weight 0 is rightly ignored
            problem = problem.replace(sample_weight=np.ones(problem.n))
        y[at] += 10 * size * np.abs(y).max()
        return not is_same(study.asked(problem).w, study.asked(problem.replace(y=y)).w, 1e-3)
    response = y.reshape(problem.n, -1)[:, 0]
    X[:, at] = response * (10 * column_norms(X).max() / np.linalg.norm(response))
    w = study.asked(problem.replace(X=X)).w
    return w is None or bool(w[at].any())


class Rule(NamedTuple):
    words: str
    span: Callable[[int], range]
    """The ones that it uses, of so many."""
    sizes: tuple[int, ...]
    """At which the rules that resemble it would differ from it."""
    is_a_count: bool = False


def _rules(sees: Callable[[int, int], bool], size: int) -> Iterator[Rule]:
    """Those that fit what it uses at this size."""
    if sees(size, size - 1):
        if not sees(size, 0):
            yield Rule("all but the first", lambda n: range(1, n), (size + 1, size + 6))
        return
    if not sees(size, 0):
        return
    count = 1 + last_true(partial(sees, size), 0, size - 1)
    sizes: tuple[int, ...] = (count + 1, count + 2, 2 * count + 3)
    yield Rule(f"only the first {count}", partial(_first, count), sizes, is_a_count=True)
    if count == size - 1:
        yield Rule("all but the last", lambda n: range(n - 1), (size + 1, size + 2, size + 6))
    for percent in range(50, 100, 5):
        if count == size * percent // 100:
            sizes = (size + 21, 2 * size + 103)
            yield Rule(f"only the first {percent}%", partial(_first_share, percent), sizes)
    for block in range(size - count + 1, count + 1):
        if count % block == 0:
            sizes = (2 * block - 1, 2 * block, 3 * block + 1)
            yield Rule(f"only whole blocks of {block}", partial(_whole_blocks, block), sizes)


def _first(count: int, size: int) -> range:
    return range(min(size, count))


def _first_share(percent: int, size: int) -> range:
    return range(size * percent // 100)


def _whole_blocks(block: int, size: int) -> range:
    return range(size - size % block)


def _on_these(axis: Axis, used: range, keeps_n: bool, a: Answer) -> Answer:
    problem = a.problem
    if axis is COLUMNS:
        return a.with_problem(X=problem.X * np.isin(np.arange(problem.d), used))
    part = problem.select(np.array(used), np.arange(problem.d))
    if keeps_n:
        factor = problem.loss_factor("1/2") / part.loss_factor("1/2")
        part = part.replace(lam=part.level * factor, ridge=part.ridge * factor)
    return a._replace(problem=part)


@cause(rank=35)
def ignored_part(study: Study) -> Proposals:
    def fits(axis: Axis, span: Callable[[int], range], finding: Finding) -> bool:
        used = span(size := axis.size(finding.problem))
        if not used:
            return finding.w is not None and not finding.w.any()
        # Its loss may still be divided by all N.
        divisors = (False, True) if axis is ROWS and study.family.takes("lam") else (False,)
        return len(used) < size and any(
            study.is_optimal_for(partial(_on_these, axis, used, keeps_n), finding)
            for keeps_n in divisors
        )

    def uses_just(sees: Callable[[int, int], bool], used: range, size: int) -> bool:
        edges = {0, used.start, used.stop - 1, used.stop, size - 1} - {size}
        return all(sees(size, at) == (at in used) for at in edges)

    if not study.is_affordable:
        return
    for axis in (COLUMNS, ROWS) if study.family.takes("noise") else (COLUMNS,):
        sees = cache(partial(_sees, study, axis))
        for how, span, sizes, is_a_count in _rules(
            sees, max(axis.size(f.problem) for f in study.wrong)
        ):
            cure = partial(fits, axis, span)
            taken = (axis.size(axis.problem(study, size)) for size in sizes)
            if study.confirms(cure) and all(uses_just(sees, span(n), n) for n in taken):
                text = f"it ignores some {axis.name}: it uses {how}, and is optimal for those"
                if axis is COLUMNS and is_a_count:
                    text = f"it has a hard-coded number of features: it uses {how}"
                yield Diagnosis("hard-coded-size", text, cure)


# A support that is capped.


def _needing(study: Study, count: int) -> Finding:
    """Its answer to a problem whose optimum uses all of so many columns, the last ones most."""
    problem = generic_problem(study.family, 2 * count + 8, count)
    X, w = problem.X - problem.X.mean(axis=0), np.linspace(1, 2, problem.d)
    lasso = Penalized(X, X @ w + np.linalg.lstsq(X.T, np.full(problem.d, len(X) / 10))[0], 0.1)
    return study.asked(problem.replace(X=X, y=lasso.y).at_level(problem.implied_level(lasso, w)))


def _used(finding: Finding) -> int:
    return -1 if finding.w is None else int(np.count_nonzero(finding.w))


@cause(rank=36, needs="level")
def capped_support(study: Study) -> Proposals:
    def needed(problem: Problem) -> int:
        return int(np.count_nonzero(problem.reference.w)) if problem.reference else 0

    def is_held_to(cap: int, a: Answer) -> bool:
        return 0 < int(np.count_nonzero(a.w)) <= cap < needed(a.problem)

    def stops_at(cap: int, count: int) -> bool:
        found = _needing(study, count)
        # Using the first columns alone is another fault.
        return found.w is not None and _used(found) == cap and bool(found.w[cap:].any())

    if "responses" in study.family.options or not study.is_affordable:
        return
    if not all(0 < _used(f) < needed(f.solved) for f in study.wrong):
        return
    count = min(needed(f.solved) for f in study.wrong)
    if count > LARGEST_CAP or not 0 < (cap := _used(_needing(study, count))) < count:
        return
    cure = of_the_answer(partial(is_held_to, cap))
    is_right_at_the_cap = study.confirms(cure) and _needing(study, cap).verdict
    if is_right_at_the_cap and all(stops_at(cap, cap + more) for more in (2, 7, 12 + cap // 4)):
        text = f"it caps the support: it uses at most {cap} features, where more are needed"
        yield Diagnosis("capped-support", text, cure)


# Any fault that starts at a size.


class SizeLimit(NamedTuple):
    diagnosis: Diagnosis
    failures: list[Finding]
    """Of our own problems past it, for other causes to be tried on."""


def size_limit(study: Study) -> SizeLimit | None:
    """A size up to which it is right, and past which it is wrong at once. Slowness is gradual."""
    if not study.is_affordable:
        return None
    return next(filter(None, (_limit_on(axis, study) for axis in (ROWS, COLUMNS))), None)


def failures_of_its_size(study: Study) -> list[Finding]:
    """Ours, of nearly the first failure's shape, if every one of them fails as that does."""
    failure, found = study.wrong[0], list[Finding]()
    n, d = failure.problem.X.shape
    for seed in range(SEVERAL if study.is_affordable else 0):
        # Unequal sizes keep a factor in N or d from passing for a constant.
        rows, columns = (size + seed * (1 + size // 8) for size in (n, d))
        found.append(study.asked(generic_problem(study.family, rows, columns, seed)))
        if found[-1].symptom != failure.symptom or study.judge.is_late:
            return []
    return found


def _limit_on(axis: Axis, study: Study) -> SizeLimit | None:
    failure, least = study.wrong[0], 16

    @cache
    def at(size: int, seed: int = 0) -> Finding:
        return study.asked(axis.problem(study, size, seed))

    def is_right(size: int) -> bool:
        return not study.judge.is_late and bool(at(size).verdict)

    def is_right_when_cut(finding: Finding) -> bool:
        kept = [np.arange(length) for length in finding.problem.X.shape]
        kept[axis.dimension] = np.arange(limit)
        is_past = axis.size(finding.problem) > limit
        return is_past and study.right_with(lambda problem: problem.select_alike(*kept))(finding)

    size = axis.size(failure.problem)
    if size <= least or at(size).symptom != failure.symptom or not is_right(least):
        return None
    limit = last_true(is_right, least, size)
    seeds = range(1, 1 + SEVERAL)
    if not all(at(limit, s).verdict and at(limit + 1, s).symptom == failure.symptom for s in seeds):
        return None
    # A fault at every odd size, say, also has a right size next to a wrong one.
    past = [at(limit + more, seed) for seed, more in enumerate((2, 3, 4 + limit // 3, limit))]
    if any(found.symptom != failure.symptom for found in past):
        return None
    if not all(is_right(limit - fewer) for fewer in (1, 2, 3)):
        return None
    text = f"it goes wrong at a size: it is right up to {limit} {axis.name}, and not with more"
    return SizeLimit(Diagnosis("size-limit", text, is_right_when_cut), past)
