"""The method aims at the right objective, and does not get there."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice, product, takewhile

import numpy as np

from theory_checks.diagnosis.causes.study import (
    SEVERAL,
    Diagnosis,
    Proposals,
    Study,
    cause,
    of_the_answer,
)
from theory_checks.diagnosis.simplifications import in_units
from theory_checks.judging.check import Answer
from theory_checks.judging.finding import Finding
from theory_checks.judging.trial import safe_step
from theory_checks.numerics.arrays import Array, column_norms
from theory_checks.problems import Problem
from theory_checks.problems.penalties import L1
from theory_checks.solvers.objective_parameters import OF_THE_OBJECTIVE
from theory_checks.solvers.parameter_names import Role, with_role

TEXTBOOK_WORK = 10_000
"""Iterations times d, within which an answer is looked for."""
ACCELERATED_STEPS = 500
"""FISTA does not descend at every step, so the search among its iterates cannot end early."""

Method = Callable[[Problem], Iterator[Array]]


def _is_lasso(answer: Answer) -> bool:
    problem = answer.problem
    return problem.takes("lam") and problem.penalty == L1() and answer.w.ndim == 1


@cause(rank=1)
def returning_zeros(study: Study) -> Proposals:
    def is_zero(finding: Finding | None) -> bool:
        return finding is not None and finding.w is not None and not finding.w.any()

    def far_lower(problem: Problem) -> Problem:
        return problem.at_level(1e-6 * problem.level)

    def stays_zero(finding: Finding) -> bool:
        return is_zero(finding) and is_zero(study.retried(finding, far_lower))

    if not study.family.takes("lam"):
        yield Diagnosis("zeros", "it returns zeros", is_zero, is_general=False)
    elif all(finding.problem.level for finding in study.wrong):
        yield Diagnosis("zeros", "it returns zeros, even at a millionth of the lam", stays_zero)


def _design(problem: Problem, ones_at: int | None) -> tuple[Array, Array, Array]:
    """The columns, the response and each column's threshold, as a textbook method has them.

    It centres, or else has b as one more coefficient, which comes first (0) or last (d).
    """
    thresholds = np.full(problem.d, problem.n * problem.level)
    if ones_at is None:
        return *problem.plain, thresholds
    return np.insert(problem.X, ones_at, 1.0, axis=1), problem.y, np.insert(thresholds, ones_at, 0)


def _sweeps(A: Array, t: Array, thresholds: Array) -> Iterator[Array]:
    w, squares, residual = np.zeros(A.shape[1]), column_norms(A) ** 2, t.copy()
    while True:
        for j in np.flatnonzero(squares):
            target = residual @ A[:, j] + squares[j] * w[j]
            new = np.sign(target) * max(abs(target) - thresholds[j], 0) / squares[j]
            residual -= (new - w[j]) * A[:, j]
            w[j] = new
        yield w


def _gradient_steps(A: Array, t: Array, thresholds: Array) -> Iterator[Array]:
    w, step = np.zeros(A.shape[1]), 1 / (float(np.linalg.norm(A, 2)) ** 2 or 1.0)
    while True:
        w = w + step * (t - A @ w) @ A
        w = w - np.clip(w, -step * thresholds, step * thresholds)
        yield w


def _accelerated_steps(A: Array, t: Array, thresholds: Array) -> Iterator[Array]:
    step, pace = 1 / (float(np.linalg.norm(A, 2)) ** 2 or 1.0), 1.0
    w = ahead = np.zeros(A.shape[1])
    for _ in range(ACCELERATED_STEPS):
        new = ahead + step * (t - A @ ahead) @ A
        new = new - np.clip(new, -step * thresholds, step * thresholds)
        last_pace, pace = pace, (1 + (1 + 4 * pace**2) ** 0.5) / 2
        w, ahead = new, new + (last_pace - 1) / pace * (new - w)
        yield w


def _iterates(
    steps: Callable[[Array, Array, Array], Iterator[Array]], b_is: str, problem: Problem
) -> Iterator[Array]:
    ones_at = {"first": 0, "last": problem.d}.get(b_is)
    for w in steps(*_design(problem, ones_at)):
        yield w if ones_at is None else np.delete(w, ones_at)


def _is_iterate(w: Array, answer: Answer) -> bool:
    return bool(np.abs(w - answer.w).max() <= 1e-9 * np.abs(answer.w).max())


def _steps_to(method: Method, answer: Answer, *, descends: bool) -> int:
    """After how many steps the method gives this answer, or 0 if it does not."""
    if not (_is_lasso(answer) and answer.w.any()):
        return 0
    problem = answer.problem
    reached = problem.objective(answer.w)
    if not (descends or reached < problem.scale):
        return 0
    for count, w in enumerate(islice(method(problem), max(TEXTBOOK_WORK // problem.d, 100)), 1):
        if _is_iterate(w, answer):
            return count
        if descends and problem.objective(w) < reached:  # the answer is behind it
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
    methods = (
        (_sweeps, "sweep", "coordinate descent"),
        (_gradient_steps, "step", "proximal gradient"),
        (_accelerated_steps, "step", "FISTA"),
    )
    intercepts = ("centred", "first", "last") if study.family.intercept else ("centred",)
    for (steps, unit, name), b_is in product(methods, intercepts):
        method = partial(_iterates, steps, b_is)
        steps_to = partial(_steps_to, method, descends=steps is not _accelerated_steps)
        counts = list(takewhile(bool, map(steps_to, answers)))
        if len(counts) < len(answers):
            continue
        if len(set(counts)) == 1:
            span = f"one {unit}" if counts[0] == 1 else f"{counts[0]} {unit}s"
            yield Diagnosis(
                "one-sweep" if steps is _sweeps and counts[0] == 1 else "stops-early",
                f"it stops early: its answers are {span} of {name} from zero",
                of_the_answer(partial(_is_step, method, counts[0])),
            )
        elif found := tighter_settings(study):
            yield found
        else:
            text = f"it stops early: its answers are unfinished iterates of {name} from zero"
            cure = of_the_answer(steps_to)
            yield Diagnosis("stops-early", text, cure, is_general=False)


@cause(rank=3)
def whole_numbers(study: Study) -> Proposals:
    def is_truncated(finding: Finding) -> bool:
        larger = partial(in_units, 1.0, 1e9)
        is_whole = finding.w is not None and bool((finding.w == np.rint(finding.w)).all())
        return is_whole and study.right_with(larger)(finding)

    if study.nonzero and study.family.l1_ratio == 1:
        text = (
            "its coefficients are all whole numbers, as in an array of integers: "
            "it is right once y is multiplied by 1e9, where that rounding does not matter"
        )
        yield Diagnosis("whole-numbers", text, is_truncated)


def _numbers(study: Study, role: Role) -> dict[str, float]:
    """The solver's numerical parameters with this role."""
    parameters = study.judge.runner.describe().parameters
    numerical = (name for name, value in parameters.items() if type(value) in (int, float))
    return {name: parameters[name] for name in with_role(role, numerical)}


@cause(rank=0)
def step_size(study: Study) -> Proposals:
    convention, names = study.judge.convention, _numbers(study, Role.STEP)

    def is_right_with_a_safe_step(finding: Finding) -> bool:
        step = safe_step(finding.problem, convention)
        return study.right_with(**dict.fromkeys(names, step))(finding)

    if names and "step" not in convention.passed():
        text = (
            "its step size does not suit the data: it is right with the step 1/L, "
            "where L is the largest eigenvalue of the loss's Hessian"
        )
        yield Diagnosis("step-size", text, is_right_with_a_safe_step)


@cause(rank=55)
def tighter_settings(study: Study) -> Proposals:
    """The most direct test of stopping early: let it run on."""
    limits, tolerances = _numbers(study, Role.ITERATIONS), _numbers(study, Role.TOLERANCE)
    longer = {name: max(100 * count, 20_000) for name, count in limits.items() if count < 1e6}
    tighter = {name: 1e-12 for name, size in tolerances.items() if size > 1e-12}
    options = [longer, tighter, longer | tighter if longer and tighter else {}]
    if study.answers and not study.nonzero:  # a w that has not yet moved passes any tolerance but 0
        options.append(dict.fromkeys(tighter, 0.0))
    for settings in filter(None, options):
        changes = " and ".join(f"{name}={value}" for name, value in settings.items())
        tuned = tuple(
            role for role in (Role.ITERATIONS, Role.TOLERANCE) if with_role(role, settings)
        )
        text = f"it stops early: it is right with {changes}"
        yield Diagnosis("stops-early", text, study.right_with(**settings), tuned=tuned)


@cause(rank=57)
def a_changed_setting(study: Study) -> Proposals:
    for name, default in study.judge.runner.describe().customised.items():
        if name not in OF_THE_OBJECTIVE:
            text = f"it is right with {name} at its default, {default!r}"
            yield Diagnosis("setting", text, study.right_with(**{name: default}))


@cause(rank=60)
def wrong_active_set(study: Study) -> Proposals:
    """Its coefficients are settled, so the fault is in which features it chose."""
    if not all(map(_is_lasso, study.answers)):
        return

    def on_its_support(a: Answer) -> Answer:
        return a.with_problem(X=a.problem.X * (a.w != 0))

    def has_crossed_zero(a: Answer) -> bool:
        z = (a.problem.correlations(a.w) * np.sign(a.w))[a.w != 0] / (a.problem.level or np.inf)
        return bool((z < 0).any() and np.allclose(np.abs(z), 1, atol=1e-3))

    text = "it leaves out a needed feature, and is optimal on the features that it uses"
    yield Diagnosis("misses-features", text, study.optimal_for(on_its_support), is_general=False)
    text = "it keeps a coefficient whose sign is opposite to that of its correlation, which is ±lam"
    yield Diagnosis("crosses-zero", text, of_the_answer(has_crossed_zero), is_general=False)
