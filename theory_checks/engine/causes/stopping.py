"""The method aims at the right objective, and does not get there."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice, takewhile
from typing import Any

import numpy as np

from theory_checks.engine.causes.study import SEVERAL, Answer, Diagnosis, Study, cause, pull
from theory_checks.engine.edits import at_unit_size, rescaled
from theory_checks.instances.features import SCALES, features
from theory_checks.numerics.arrays import Array, column_norms
from theory_checks.problems import Penalized
from theory_checks.problems.penalties import L1

BUDGET = re.compile(r"iter|sweeps|epochs|steps|passes", re.IGNORECASE)
TOLERANCE = re.compile(r"tol|^eps", re.IGNORECASE)
TEXTBOOK_WORK = 10_000
"""Iterations times d, within which an answer is looked for."""


def _is_lasso(study: Study) -> bool:
    return all(
        isinstance(a.problem, Penalized)
        and "penalty" not in a.problem.arguments()
        and a.w.ndim == 1
        for a in study.answers
    )


@cause(rank=1)
def returning_zeros(study: Study) -> Diagnosis | None:
    if any(a.w.any() for a in study.answers) or any(f.trial.instance for f in study.wrong):
        return None  # only the probes, whose lam is lowered until something moves, can show it
    return Diagnosis("zeros", "it returns zeros, however small lam is")


def _sweeps(problem: Penalized) -> Iterator[Array]:
    A, t = problem.plain
    w, squares = np.zeros(problem.d), column_norms(A) ** 2
    while True:
        for j in np.flatnonzero(squares):
            target = (t - A @ w) @ A[:, j] + squares[j] * w[j]
            w[j] = np.sign(target) * max(abs(target) - problem.n * problem.lam, 0) / squares[j]
        yield w


def _gradient_steps(problem: Penalized) -> Iterator[Array]:
    A, t = problem.plain
    w, step = np.zeros(problem.d), 1 / (float(np.linalg.norm(A, 2)) ** 2 or 1.0)
    while True:
        w = L1().prox(w + step * (t - A @ w) @ A, step * problem.n * problem.lam)
        yield w


@cause(rank=8)
def textbook_iterate(study: Study) -> Diagnosis | None:
    """Each answer is, to many digits, an iterate of a textbook method."""
    answers = study.answers
    if not _is_lasso(study) or sum(np.count_nonzero(a.w) > 1 for a in answers) < SEVERAL:
        return None

    def steps_to(method: Callable[[Penalized], Iterator[Array]], a: Answer) -> int | None:
        near, reached = 1e-9 * np.abs(a.w).max(), a.problem.objective(a.w)
        for count, w in enumerate(islice(method(a.problem), TEXTBOOK_WORK // a.problem.d), 1):
            if np.abs(w - a.w).max() <= near:
                return count
            if a.problem.objective(w) < reached:  # both methods descend, so it is behind them
                break
        return None

    for method, unit, name in (
        (_sweeps, "sweep", "coordinate descent"),
        (_gradient_steps, "step", "proximal gradient"),
    ):
        counts = list(takewhile(bool, (steps_to(method, a) or 0 for a in answers)))
        if len(counts) < len(answers):
            continue
        if len(set(counts)) > 1 and (found := absolute_tolerance(study) or tighter_settings(study)):
            return found
        span = " to ".join(map(str, sorted({min(counts), max(counts)})))
        span = f"one {unit}" if span == "1" else f"{span} {unit}s"
        text = f"it stops early: its answers are {span} of {name} from zero"
        return Diagnosis("one-sweep" if span == "one sweep" else "stops-early", text)
    return None


@cause(rank=45)
def absolute_tolerance(study: Study) -> Diagnosis | None:
    convention = study.examiner.convention
    shared = SCALES.intersection(*(features(f.problem) for f in study.wrong))
    off_scale = all(SCALES.intersection(features(f.problem)) for f in study.wrong)
    if off_scale and study.all_cured(partial(at_unit_size, convention=convention)):
        where = f" with {' and '.join(sorted(shared))}" if shared else ""
        return Diagnosis(
            "absolute-tolerance",
            f"it has an absolute tolerance or constant: it fails{where} on problems that it "
            "gets right once X and y are rescaled to unit size",
        )
    if study.all_cured(partial(rescaled, convention=convention, x_unit=1.0, y_unit=1e6)):
        text = "it stops early, at an absolute tolerance: it is right once y is multiplied by 1e6"
        return Diagnosis("absolute-tolerance", text)
    return None


@cause(rank=55)
def tighter_settings(study: Study) -> Diagnosis | None:
    """The most direct test of stopping early: let it run on."""
    parameters = study.examiner.runner.describe().parameters
    numeric = {name: value for name, value in parameters.items() if type(value) in (int, float)}
    longer = {k: max(100 * v, 20_000) for k, v in numeric.items() if BUDGET.search(k) and v < 1e6}
    tighter = {k: 1e-12 for k, v in numeric.items() if TOLERANCE.search(k) and v > 1e-12}
    options: list[dict[str, Any]] = [
        longer,
        tighter,
        longer | tighter if longer and tighter else {},
    ]
    for settings in filter(None, options):
        if study.all_cured(**settings):
            cure = " and ".join(f"{name}={value}" for name, value in settings.items())
            return Diagnosis("stops-early", f"it stops early: it is right with {cure}")
    return None


@cause(rank=60)
def wrong_active_set(study: Study) -> Diagnosis | None:
    """Its coefficients are settled, so the fault is in which features it chose."""
    if not _is_lasso(study):
        return None

    def on_its_support(a: Answer) -> Answer:
        return a._replace(problem=a.problem.replace(X=a.problem.X * (a.w != 0)))

    def has_crossed_zero(a: Answer) -> bool:
        z = (pull(a) * np.sign(a.w))[a.w != 0] / (a.problem.lam or np.inf)
        return bool((z < 0).any() and np.allclose(np.abs(z), 1, atol=1e-3))

    if study.all_optimal(on_its_support):
        text = "it leaves out a needed feature, and is optimal on the features that it uses"
        return Diagnosis("misses-features", text, is_general=False)
    if all(map(has_crossed_zero, study.answers)):
        text = "it keeps a coefficient that has crossed zero, where it should leave the path"
        return Diagnosis("crosses-zero", text, is_general=False)
    return None


@cause(rank=48)
def diverging(study: Study) -> Diagnosis | None:
    if study.family.form != "penalized" or not all(f.certificate.excess > 1e3 for f in study.wrong):
        return None
    return Diagnosis("diverges", "it diverges: its answers are far worse than w = 0")


@cause(rank=70)
def unconverged(study: Study) -> Diagnosis | None:
    if all(f.reply.warning for f in study.wrong):
        return Diagnosis("stops-early", "it stops early, and warns that it has not converged")

    def uncorrelated(problem: Any) -> Any:
        """Orthogonal columns of one length, on which first-order methods finish at once."""
        X = problem.X - problem.X.mean(axis=0) * problem.intercept
        U, singular, Vt = np.linalg.svd(X, full_matrices=False)
        return problem.replace(X=(U * singular.mean() * (singular > 1e-9 * singular[0])) @ Vt)

    near = all(f.certificate.excess < 0.2 and f.problem.d > 1 for f in study.wrong)
    lasso = study.family.form != "basis-pursuit" and study.family.penalty == "l1"
    lasso = lasso and not study.family.options
    near = near and all(f.problem.n > f.problem.d for f in study.wrong)
    generic = not any("tied correlations" in features(f.problem) for f in study.wrong)
    if near and lasso and generic and study.all_cured(uncorrelated):
        text = (
            "it may stop early: its answers are near the optimum, and right once the columns are "
            "made orthogonal"
        )
        return Diagnosis("stops-early", text)
    return None
