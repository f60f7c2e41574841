"""The method aims at the right objective, and does not get there."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice, takewhile

import numpy as np

from theory_checks.engine.causes.scales import absolute_tolerance
from theory_checks.engine.causes.study import (
    SEVERAL,
    Answer,
    Diagnosis,
    Proposals,
    Study,
    cause,
    of_the_answer,
    pull,
)
from theory_checks.engine.objective import MODELLED
from theory_checks.engine.trial import Finding, at_level, level_of
from theory_checks.numerics.arrays import Array, column_norms
from theory_checks.problems import Penalized, Problem
from theory_checks.problems.penalties import L1

BUDGET = re.compile(r"iter|sweeps|epochs|steps|passes", re.IGNORECASE)
TOLERANCE = re.compile(r"tol|^eps", re.IGNORECASE)
TEXTBOOK_WORK = 10_000
"""Iterations times d, within which an answer is looked for."""

Method = Callable[[Penalized], Iterator[Array]]


def _is_lasso(answer: Answer) -> bool:
    problem = answer.problem
    return isinstance(problem, Penalized) and problem.penalty == L1() and answer.w.ndim == 1


@cause(rank=1)
def returning_zeros(study: Study) -> Proposals:
    def is_zero(finding: Finding | None) -> bool:
        return finding is not None and finding.w is not None and not finding.w.any()

    def far_lower(problem: Problem) -> Problem:
        return at_level(problem, 1e-6 * (level_of(problem) or 0.0), study.examiner.convention)

    def stays_zero(finding: Finding) -> bool:
        return is_zero(finding) and is_zero(study.retried(finding, far_lower))

    if study.family.form != "penalized":
        yield Diagnosis("zeros", "it returns zeros", is_zero, is_general=False)
    elif all(level_of(finding.problem) for finding in study.wrong):
        yield Diagnosis("zeros", "it returns zeros, even at a millionth of the lam", stays_zero)


def _sweeps(problem: Penalized) -> Iterator[Array]:
    A, t = problem.plain
    w, squares, residual = np.zeros(problem.d), column_norms(A) ** 2, t.copy()
    while True:
        for j in np.flatnonzero(squares):
            target = residual @ A[:, j] + squares[j] * w[j]
            new = np.sign(target) * max(abs(target) - problem.n * problem.lam, 0) / squares[j]
            residual -= (new - w[j]) * A[:, j]
            w[j] = new
        yield w


def _gradient_steps(problem: Penalized) -> Iterator[Array]:
    A, t = problem.plain
    w, step = np.zeros(problem.d), 1 / (float(np.linalg.norm(A, 2)) ** 2 or 1.0)
    while True:
        w = L1().prox(w + step * (t - A @ w) @ A, step * problem.n * problem.lam)
        yield w


def _is_iterate(w: Array, answer: Answer) -> bool:
    return bool(np.abs(w - answer.w).max() <= 1e-9 * np.abs(answer.w).max())


def _steps_to(method: Method, answer: Answer) -> int:
    """After how many steps the method gives this answer, or 0 if it does not."""
    if not (_is_lasso(answer) and answer.w.any()):
        return 0
    problem = answer.problem
    reached = problem.objective(answer.w)
    for count, w in enumerate(islice(method(problem), max(TEXTBOOK_WORK // problem.d, 100)), 1):
        if _is_iterate(w, answer):
            return count
        if problem.objective(w) < reached:  # both methods descend, so it is behind them
            break
    return 0


def _is_step(method: Method, count: int, answer: Answer) -> bool:
    return _is_lasso(answer) and _is_iterate(
        next(islice(method(answer.problem), count - 1, None)), answer
    )


@cause(rank=8)
def textbook_iterate(study: Study) -> Proposals:
    """Each answer is, to many digits, an iterate of a textbook method."""
    answers = study.answers
    if sum(np.count_nonzero(a.w) > 1 for a in answers) < SEVERAL:
        return
    for method, unit, name in (
        (_sweeps, "sweep", "coordinate descent"),
        (_gradient_steps, "step", "proximal gradient"),
    ):
        counts = list(takewhile(bool, map(partial(_steps_to, method), answers)))
        if len(counts) < len(answers):
            continue
        if len(set(counts)) == 1:
            span = f"one {unit}" if counts[0] == 1 else f"{counts[0]} {unit}s"
            yield Diagnosis(
                "one-sweep" if method is _sweeps and counts[0] == 1 else "stops-early",
                f"it stops early: its answers are {span} of {name} from zero",
                of_the_answer(partial(_is_step, method, counts[0])),
            )
        elif found := absolute_tolerance(study) or tighter_settings(study):
            yield found
        else:
            text = f"it stops early: its answers are unfinished iterates of {name} from zero"
            yield Diagnosis("stops-early", text, of_the_answer(partial(_steps_to, method)))


@cause(rank=55)
def tighter_settings(study: Study) -> Proposals:
    """The most direct test of stopping early: let it run on."""
    parameters = study.examiner.runner.describe().parameters
    numeric = {name: value for name, value in parameters.items() if type(value) in (int, float)}
    longer = {k: max(100 * v, 20_000) for k, v in numeric.items() if BUDGET.search(k) and v < 1e6}
    tighter = {k: 1e-12 for k, v in numeric.items() if TOLERANCE.search(k) and v > 1e-12}
    for settings in filter(None, (longer, tighter, longer | tighter if longer and tighter else {})):
        cure = " and ".join(f"{name}={value}" for name, value in settings.items())
        text = f"it stops early: it is right with {cure}"
        yield Diagnosis("stops-early", text, study.right_with(settings=settings))


@cause(rank=57)
def a_changed_setting(study: Study) -> Proposals:
    description = study.examiner.runner.describe()
    for name, default in description.customised.items():
        if name not in (*MODELLED, "alpha", "radius"):
            text = f"it is right with {name} at its default, {default!r}"
            yield Diagnosis("setting", text, study.right_with(settings={name: default}))


@cause(rank=60)
def wrong_active_set(study: Study) -> Proposals:
    """Its coefficients are settled, so the fault is in which features it chose."""
    if not all(map(_is_lasso, study.answers)):
        return

    def on_its_support(a: Answer) -> Answer:
        return a._replace(problem=a.problem.replace(X=a.problem.X * (a.w != 0)))

    def has_crossed_zero(a: Answer) -> bool:
        z = (pull(a) * np.sign(a.w))[a.w != 0] / (a.problem.lam or np.inf)
        return bool((z < 0).any() and np.allclose(np.abs(z), 1, atol=1e-3))

    text = "it leaves out a needed feature, and is optimal on the features that it uses"
    yield Diagnosis("misses-features", text, study.optimal_for(on_its_support), is_general=False)
    text = "it keeps a coefficient whose sign is opposite to that of its correlation, which is ±lam"
    yield Diagnosis("crosses-zero", text, of_the_answer(has_crossed_zero), is_general=False)
