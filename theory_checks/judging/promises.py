"""Holding an estimator to what it promises, which is its own tolerance or else a warning."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from theory_checks.judging.check import Answer
from theory_checks.judging.finding import Finding, Miss, Retry
from theory_checks.judging.trial import Trial
from theory_checks.numerics.arrays import Array, norm
from theory_checks.outcome import Verdict
from theory_checks.problems import Problem
from theory_checks.solvers.convention import Convention
from theory_checks.solvers.messages import Trouble

Ask = Callable[[Trial], Finding]
"""Makes one call, and judges the answer as it stands."""
RETRIES = 9
TIGHTER, LONGER, MOST_ITERATIONS = 1e-4, 10, 10**8
"""Each retry multiplies the tolerance, and the work that it may do, by these."""
GROSS = 1e-3
"""An answer that rests with an error this large is not just lying in a flat direction."""
SLOW_SECONDS = 2.5
MOST_SETBACKS = 3
"""A right method's error may rise for a while, but not over this many retries in a row."""


def deserves_a_retry(finding: Finding, convention: Convention) -> bool:
    return convention.tightens and finding.is_wrong_answer and not finding.trial.settings


def held_to_its_promises(first: Finding, ask: Ask, convention: Convention) -> Finding:
    """The verdict on a miss, after trying whether tighter settings cure it."""
    miss = _kind_of_miss(first, ask, convention)
    last, settings = _tightened(first, ask, convention)
    retry = Retry(first, miss, settings, has_cured=bool(last.verdict))
    if miss is Miss.SILENT and not last.verdict.is_fault:
        # If the retry was undecided, then nothing is known of a cure.
        return replace(first, retry=retry if retry.has_cured else None)
    return replace(last, trial=first.trial, retry=retry if settings else None)


def _tightened(first: Finding, ask: Ask, convention: Convention) -> tuple[Finding, dict[str, Any]]:
    """The last answer, and its settings. It goes on for as long as that may help."""
    tolerances = _finer(convention.free(convention.tolerances))
    # One that is stuck uses all the work that it is allowed, so it first gets only a little more.
    limits = longer(convention.free(convention.limits), 2 if first.reply.warning else LONGER)
    last, used, least = first, dict[str, Any](), first.certificate.excess
    rests = setbacks = 0
    for _ in range(RETRIES if tolerances or limits else 0):
        # Earlier calls stay as they were, so that a warm start is from the same point.
        found = ask(replace(_with_time_to_spare(first, last), settings=tolerances | limits))
        if found.reply.trouble is Trouble.TIMED_OUT:
            return _out_of_time(found, first.trial), tolerances | limits
        if found.verdict.is_fault and not found.is_wrong_answer:
            break  # it may not take such settings
        before, last, used = last, found, tolerances | limits
        if not found.verdict.is_fault:
            break
        warned, error = bool(found.reply.warning), found.certificate.excess
        rests = rests + 1 if _is_at_rest(found, before) else 0
        setbacks, least = setbacks + 1 if error >= least else 0, min(least, error)
        is_stuck = rests >= (1 if warned or error > GROSS else 2) or setbacks >= MOST_SETBACKS
        if is_stuck and _are_fine(tolerances, found.solved):
            break
        if is_stuck or not warned:  # otherwise it is the limit that binds
            tolerances = _finer(tolerances)
        if not is_stuck:
            limits = longer(limits)
    return last, used


def _with_time_to_spare(first: Finding, last: Finding) -> Trial:
    """After a slow call that warned, the first retry has time for twice the work and more."""
    is_slow = last is first and first.reply.warning and first.reply.seconds > SLOW_SECONDS
    if is_slow and first.trial.limit is None:
        return replace(first.trial, limit=4 * first.reply.seconds)
    return first.trial


def _is_at_rest(now: Finding, before: Finding) -> bool:
    """Whether the answer has moved by a negligible part of its distance from the optimum."""
    assert now.answer
    assert before.answer
    best, here = now.certificate.best, _with_intercept(now.answer)
    optimum = _with_intercept(Answer(now.solved, best.w, best.b)) if best else 0 * here
    moved = norm(here - _with_intercept(before.answer))
    return moved <= (1e-6 if now.reply.warning else 1e-3) * norm(here - optimum)


def _with_intercept(answer: Answer) -> Array:
    problem, w, b = answer
    return np.append(w, problem.best_intercept(w) if b is None else b)


def _finer(tolerances: dict[str, float]) -> dict[str, float]:
    return {name: float(f"{min(TIGHTER * size, 1e-8):.1g}") for name, size in tolerances.items()}


def _out_of_time(found: Finding, trial: Trial) -> Finding:
    """We asked for more work than the estimator promised, so running out of time is no fault."""
    reason = "it missed the accuracy, and ran out of time with tighter settings"
    certificate = replace(found.certificate, verdict=Verdict.INCONCLUSIVE, reason=reason)
    return replace(found, certificate=certificate, excuse=found.excuse if trial.limit else None)


def longer(limits: dict[str, float], work: float = LONGER) -> dict[str, float]:
    """Limits that allow this many times the work. Several are taken to be of nested loops."""
    return {
        name: min(_rounded_up(count * work ** (1 / len(limits))), max(count, MOST_ITERATIONS))
        for name, count in limits.items()
    }


def _rounded_up(count: float) -> int:
    unit = 10 ** max(len(str(int(count))) - 2, 0)
    return int(math.ceil(count / unit) * unit)


def _are_fine(tolerances: dict[str, float], problem: Problem) -> bool:
    """Even if they are absolute, and on the objective, the gradient or w."""
    sizes = [1.0, problem.scale, problem.level]
    if problem.reference:
        sizes.append(float(np.abs(problem.reference.w).max()))
    return max(tolerances.values(), default=0.0) <= 1e-6 * min(size for size in sizes if size)


def _kind_of_miss(first: Finding, ask: Ask, convention: Convention) -> Miss:
    if first.reply.warning:
        return Miss.WARNED
    assert first.answer
    problem, tolerance = first.solved, max(convention.tolerances.values(), default=0.0)
    gap = first.certificate.excess * problem.scale
    if reported := first.reply.reported.get("gap"):
        own = reported.array().max(initial=0.0) / problem.loss_factor(convention.loss)
        usual = problem.usual_gap(first.answer.w)  # a gap that is misreported is another fault
        gap = max(gap, own if usual is None else min(own, usual))
    if gap <= gap_allowed(problem, tolerance):
        return Miss.WITHIN_TOLERANCE
    is_settled = _has_settled(first.answer, tolerance, reports_gap=reported is not None)
    if is_settled and not _was_cut_off(first, ask, convention):
        return Miss.WITHIN_TOLERANCE
    return Miss.SILENT


def gap_allowed(problem: Problem, tolerance: float) -> float:
    """By a tolerance on the gap: either tol·‖y‖²/N, or tol itself."""
    return tolerance * max(2 * problem.scale, 1.0) * (1 + 1e-6)


def _has_settled(answer: Answer, tolerance: float, *, reports_gap: bool) -> bool:
    """Whether it meets the tolerance on the change in w, on the gradient or on the objective.

    Each may be relative or absolute. The last is so weak that it is not granted beside a gap.
    """
    problem, w, _ = answer
    stepped, from_zero = problem.gradient_step(w), problem.gradient_step(0 * w)
    if stepped is None or from_zero is None:
        return bool(
            tolerance
        )  # no such test is usual for this form, so none can be held against it
    move, step = stepped
    largest = float(np.abs(move).max())
    gradient_size = float(np.abs(from_zero[0]).max()) / step + problem.level
    return (
        largest <= tolerance * max(1.0, float(np.abs(w).max()))
        or largest / step <= tolerance * max(1.0, gradient_size)
        or (not reports_gap and norm(move) ** 2 / (2 * step) <= tolerance * max(1.0, problem.scale))
    )


def _was_cut_off(first: Finding, ask: Ask, convention: Convention) -> bool:
    """Whether it stopped at its iteration limit: it goes on if it may, and not by chance."""
    if not (limits := convention.free(convention.limits)):
        return False
    further = ask(replace(first.trial, settings=longer(limits)))
    if further.reply.w in (None, first.reply.w):
        return False
    return ask(first.trial).reply.w == first.reply.w
