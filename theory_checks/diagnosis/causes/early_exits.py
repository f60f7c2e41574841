"""The solver returns 0 at a lam below lam_max, and is right wherever it does not."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

import numpy as np

from theory_checks.diagnosis.causes.laws import Law, fitting_laws
from theory_checks.diagnosis.causes.study import (
    SEVERAL,
    Diagnosis,
    Proposals,
    Study,
    cause,
    last_true,
)
from theory_checks.diagnosis.probes import generic_problem
from theory_checks.judging.finding import Finding
from theory_checks.numerics.arrays import Array
from theory_checks.problems import Problem

MARGIN = 1e-4
"""How closely a threshold is confirmed, as a share of it."""
RUNGS = 10**6
"""Of the ladder on which it is sought, from a millionth of the failure's lam up to that lam."""


def _first_correlations(problem: Problem) -> Array:
    return problem.correlations(np.zeros(problem.w_shape))


_THRESHOLDS: dict[str, Law] = {
    "lam_max": lambda p: p.level_range,
    "lam_max/N": lambda p: p.level_range / p.n,
    "lam_max/√N": lambda p: p.level_range / p.n**0.5,
    "lam_max/d": lambda p: p.level_range / p.d,
    "max(Xᵀy)/N": lambda p: float(_first_correlations(p).max()),
    "max|Xᵀy|/N": lambda p: float(np.abs(p.y.T @ p.X).max()) / p.n,
    "mean|Xᵀy|/N": lambda p: float(np.abs(_first_correlations(p)).mean()),
    "1": lambda p: 1.0,
}


def _is_zero(finding: Finding | None) -> bool:
    return finding is not None and finding.w is not None and not finding.w.any()


def _at(study: Study, finding: Finding, lam: float) -> Finding | None:
    return study.retried(finding, lambda problem: problem.at_level(lam))


def _jumps_at(study: Study, finding: Finding, lam: float) -> bool:
    """A solver that has the wrong lam also reaches 0 too soon, but it is wrong on the way there."""
    below = _at(study, finding, lam * (1 - MARGIN))
    is_right_below = below is not None and bool(below.verdict) and not _is_zero(below)
    return is_right_below and _is_zero(_at(study, finding, lam * (1 + MARGIN)))


def _threshold(study: Study, finding: Finding) -> float:
    """The lam from which it returns 0, or 0 if it does so at any."""

    def lam(rung: int) -> float:
        return float(finding.problem.level * 1e-6 ** (1 - rung / RUNGS))

    def moves(rung: int) -> bool:
        return not study.judge.is_late and not _is_zero(_at(study, finding, lam(rung)))

    return lam(last_true(moves, 0, RUNGS)) if moves(0) else 0.0


def _zeros_on_probes(study: Study) -> Iterator[Finding]:
    """More failures to measure, since those at hand may be 0 at every lam."""
    for seed in range(12):
        problem = generic_problem(study.family, 12 + seed, 6 + seed % 3, seed)
        found = study.asked(problem.at_level(0.95 * problem.level_range))
        if found.is_wrong_answer and _is_zero(found):
            yield found


@cause(rank=59, needs="lam")
def early_exit(study: Study) -> Proposals:
    def exits_from(law: Law, finding: Finding) -> bool:
        if not (
            _is_zero(finding)
            and finding.problem.level >= (lam := law(finding.problem)) * (1 - MARGIN)
        ):
            return False
        return _jumps_at(study, finding, lam) if lam > 0 else not _threshold(study, finding)

    def exits(finding: Finding) -> bool:
        lam = _threshold(study, finding) if _is_zero(finding) else 0.0
        return bool(lam) and _jumps_at(study, finding, lam)

    if study.nonzero or not study.is_affordable:
        return
    measured = []
    for finding in chain(study.wrong, _zeros_on_probes(study)):
        if lam := _threshold(study, finding):
            if not _jumps_at(study, finding, lam):
                return
            measured.append((finding.problem, lam))
        if len(measured) > SEVERAL:
            break
    if len(measured) < SEVERAL:
        return
    start = "it returns 0 too early"
    for name, law in fitting_laws(measured, _THRESHOLDS):
        # A constant would be in our units, which are the solver's only for the loss 1/2N.
        if study.judge.convention.loss == "1/2N" or "lam_max" in name:
            text = f"{start}: from lam = {name} up, and it is right just below that"
            yield Diagnosis("early-exit", text, partial(exits_from, law))
    text = f"{start}: as lam grows, its answer jumps from the optimum to 0 before lam_max"
    yield Diagnosis("early-exit", text, exits, is_general=False)
