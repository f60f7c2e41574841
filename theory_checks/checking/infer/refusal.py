"""Refusing an estimator that is right for an objective which is not modelled.

Each reason is an experiment on answers that are wrong for ours. Anything else is a fault.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from typing import Any

import numpy as np

from theory_checks.checking.infer.other_objectives import as_counts, as_labels, named_objective
from theory_checks.diagnosis.causes.study import SEVERAL
from theory_checks.diagnosis.probes import probe_problems, probes
from theory_checks.errors import InputError
from theory_checks.instances import Family
from theory_checks.judging.finding import Finding
from theory_checks.judging.judge import Judge
from theory_checks.numerics.arrays import Array, norm
from theory_checks.problems import Problem
from theory_checks.solvers.messages import Description, Trouble
from theory_checks.solvers.objective_parameters import OF_THE_OBJECTIVE
from theory_checks.solvers.parameter_names import SWITCHES

SAMPLED = 6
NOTICEABLE = 0.02
"""Of an answer's distance from our optimum: a smaller movement does not account for it."""
CONTINUOUS = (
    "its answers vary continuously with it. If it should only steer the method, that is a bug: "
    "check a function that calls the estimator, to get a failing case"
)


def refuse_on_probes(judge: Judge, family: Family, description: Description) -> None:
    """Before the run, for an objective that differs from ours on ordinary problems."""
    if not description.is_estimator:
        return
    # Tightening is slow on an estimator of another objective, so the quick tests come before it.
    as_it_stands = Judge(judge.runner, judge.convention.but(tightens=False), judge.accuracy)
    if not (failed := _failed_probes(as_it_stands, family)):
        return
    if failed and all(finding.reply.trouble is Trouble.RAISED for finding in failed):
        _refuse_a_classifier(judge, family)
    _refuse_a_switch(as_it_stands, description, failed)
    if judge.convention.tightens and not (failed := _failed_probes(judge, family)):
        return
    wrong = [finding for finding in failed if finding.is_wrong_answer]
    _refuse_a_number(judge, description, list(description.parameters), wrong, enough=2)
    if objective := named_objective(judge, family, description, wrong):
        raise InputError(f"the estimator solves another problem: {objective}")


def _failed_probes(judge: Judge, family: Family) -> list[Finding]:
    """If the first few pass, the rest are not tried."""
    found = probes(judge, map(_with_an_outlier, probe_problems(family)))
    findings = list(islice(found, SEVERAL))
    if not any(finding.verdict.is_fault for finding in findings):
        return []
    return [f for f in (*findings, *found) if f.verdict.is_fault and not f.is_silent_miss]


def refuse_on_failures(judge: Judge, description: Description, failures: Sequence[Finding]) -> None:
    """After the run, for a parameter that the user set and that only some instances feel."""
    sample = failures[:: max(len(failures) // SAMPLED, 1)][:SAMPLED]
    if description.is_estimator and all(finding.is_wrong_answer for finding in failures):
        _refuse_a_switch(judge, description, sample)
        _refuse_a_number(judge, description, list(description.customised), sample, len(sample))


def _with_an_outlier(problem: Problem) -> Problem:
    """Without one, a robust loss is the squared loss."""
    if not problem.takes("noise"):
        return problem
    y = problem.y.copy()
    y[0] += 3 * y.std()
    return problem.replace(y=y)


def _refuse_a_classifier(judge: Judge, family: Family) -> None:
    def answers(responses: Callable[[Problem], Problem]) -> bool:
        found = islice(probes(judge, map(responses, probe_problems(family))), SEVERAL)
        return any(finding.reply.trouble is not Trouble.RAISED for finding in found)

    def as_positive(problem: Problem) -> Problem:
        return problem.replace(
            y=as_counts(problem).y + np.linspace(0.1, 0.9, problem.y.size).reshape(problem.y.shape)
        )

    if family.takes("noise") and answers(as_labels) and not answers(as_positive):
        raise InputError(
            "the estimator is no regressor: it takes labels for y, and no real numbers"
        )


def _refusal(name: str, description: Description, evidence: str) -> InputError:
    return InputError(
        f"{name}={description.parameters[name]!r} changes the objective in a way that is not "
        f"modelled: {evidence}"
    )


def _refuse_a_switch(judge: Judge, description: Description, failures: Sequence[Finding]) -> None:
    def changes(name: str, value: Any, finding: Finding) -> bool:
        w = _answer(judge, finding, {name: value})
        if w is None or finding.w is None:
            return w is not None
        return _apart(finding, w, finding.w) > NOTICEABLE * _error(finding)

    for name, ours in SWITCHES.items():
        is_expected = name in ("cv", "alpha_search") and judge.convention.chooses
        if failures and description.parameters.get(name) not in ours and not is_expected:
            for value in ours[:2]:
                if all(map(partial(changes, name, value), failures)):
                    raise _refusal(name, description, f"its answers differ with {name}={value!r}")


def _refuse_a_number(
    judge: Judge,
    description: Description,
    suspects: list[str],
    wrong: Sequence[Finding],
    enough: int,
) -> None:
    """A step size moves an unfinished answer too, so the answers must have come to rest."""
    if judge.convention.chooses:  # its numbers may move the level that it chooses
        return
    numbers = {
        name: value
        for name, value in description.parameters.items()
        if type(value) in (int, float) and value and np.isfinite(value)
        if name not in OF_THE_OBJECTIVE
    }

    def felt_by(name: str, settings: dict[str, Any]) -> Iterator[Finding]:
        return (f for f in wrong if _varies_with(judge, f, name, numbers[name], settings))

    @cache
    def is_felt(name: str) -> bool:
        return any(felt_by(name, {}))

    if not any(is_felt(name) for name in suspects if name in numbers):
        return
    smooth = list(filter(is_felt, numbers))
    # The other numbers act in jumps, as limits on iterations and tolerances do.
    running_on: dict[str, Any] = {}
    for name, value in numbers.items():
        further = value
        if value >= 3:
            further = 10 * value
        elif value < 1:
            further = value / 1000
        if name not in smooth and _answer(judge, wrong[0], {name: further}) is not None:
            running_on[name] = further

    def is_at_rest(finding: Finding) -> bool:
        w = _answer(judge, finding, running_on)
        if w is None or finding.w is None:
            return False
        return _apart(finding, w, finding.w) <= NOTICEABLE * _error(finding)

    if 2 * sum(map(is_at_rest, wrong)) > len(wrong):
        for name in smooth:
            if name in suspects and len(list(felt_by(name, running_on))) >= enough:
                raise _refusal(name, description, CONTINUOUS)


def _varies_with(
    judge: Judge, finding: Finding, name: str, value: float, settings: dict[str, Any]
) -> bool:
    """Whether half of a small change in the parameter moves the answer half as far."""
    share = min(0.01, 0.25 / abs(value))  # too little to add one to a count
    start, half, whole = (
        _answer(judge, finding, settings | {name: value * (1 + part * share) if part else value})
        for part in (0, 0.5, 1)
    )
    if start is None or half is None or whole is None:
        return False
    moved = _apart(finding, whole, start)
    is_straight = _apart(finding, half, (start + whole) / 2) <= 0.1 * moved
    size = min(_error(finding), norm(finding.problem.X @ start))
    return is_straight and moved > NOTICEABLE * share * size


def _answer(judge: Judge, finding: Finding, settings: dict[str, Any]) -> Array | None:
    w = judge.ask(replace(finding.trial, settings=finding.settings | settings)).w
    return w if w is not None and np.isfinite(w).all() else None


def _apart(finding: Finding, w: Array, other: Array) -> float:
    return norm(finding.problem.X @ (w - other))


def _error(finding: Finding) -> float:
    """How far the fit of a wrong answer is from that of the optimum."""
    best = finding.solved.reference
    return _apart(finding, finding.w, best.w) if best and finding.w is not None else np.inf
