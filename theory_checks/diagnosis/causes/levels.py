"""The answer is right for another level or ridge term."""

import contextlib
import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import permutations

import numpy as np

from theory_checks.diagnosis.causes.study import SEVERAL, Cure, Diagnosis, Proposals, Study, cause
from theory_checks.instances import Family
from theory_checks.judging.check import Answer
from theory_checks.judging.finding import Finding
from theory_checks.judging.judge import Judge
from theory_checks.judging.trial import Trial
from theory_checks.problems import Problem
from theory_checks.problems.loss import LOSSES, lam_factor

Law = Callable[[Problem], float]


def _top_eigenvalue(problem: Problem) -> float:
    return float(np.linalg.norm(problem.plain[0], 2)) ** 2 / problem.n


LAWS: dict[str, Law] = {
    "1": lambda p: 1.0,
    "N": lambda p: p.n,
    "1/N": lambda p: 1 / p.n,
    "N/(N − 1)": lambda p: p.n / (p.n - 1),
    "(N − 1)/N": lambda p: (p.n - 1) / p.n,
    "(N + 1)/N": lambda p: (p.n + 1) / p.n,
    "N/(N + 1)": lambda p: p.n / (p.n + 1),
    "(N − 1)": lambda p: p.n - 1,
    "1/(N − 1)": lambda p: 1 / (p.n - 1),
    "√N": lambda p: p.n**0.5,
    "1/√N": lambda p: p.n**-0.5,
    "N²": lambda p: p.n**2,
    "1/N²": lambda p: p.n**-2,
    "d": lambda p: p.d,
    "1/d": lambda p: 1 / p.d,
    "√d": lambda p: p.d**0.5,
    "1/√d": lambda p: p.d**-0.5,
    "N/d": lambda p: p.n / p.d,
    "d/N": lambda p: p.d / p.n,
    "‖X‖²/N": _top_eigenvalue,
    "N/‖X‖²": lambda p: 1 / _top_eigenvalue(p),
    "‖X‖²": lambda p: p.n * _top_eigenvalue(p),
    "1/‖X‖²": lambda p: 1 / (p.n * _top_eigenvalue(p)),
}
"""What a stray factor can depend on. Any constant multiple of one of these is recognised."""


def _with_the_level(family: Family) -> dict[str, Law]:
    name = family.problem_class.level_name
    laws: dict[str, Law] = {f"{name}": lambda p: p.level, f"1/√{name}": lambda p: p.level**-0.5}
    if family.takes("lam"):
        laws["lam_max"] = lambda p: p.level_range
    return LAWS | laws


def _fitting_laws(
    measured: list[tuple[Problem, float]], laws: dict[str, Law]
) -> Iterator[tuple[str, Law]]:
    """Named laws that the factors measured on these problems follow, the closest first."""
    fits: list[tuple[float, int, str, float]] = []
    for name, law in laws.items():
        try:
            constants = [factor / law(problem) for problem, factor in measured]
        except ZeroDivisionError:
            continue
        constant = float(np.median(constants))
        if constant > 0 and (spread := np.ptp(constants) / constant) < 0.2:
            fits.append((round(spread, 4), len(fits), name, constant))
    for *_, name, constant in sorted(fits)[:3]:
        simple = Fraction(constant).limit_denominator(4)
        rounded = (float(f"{constant:.{digits}g}") for digits in (1, 2, 3, 4, 6))
        for value in dict.fromkeys((float(simple), *rounded)):
            if abs(value / constant - 1) < 0.02:
                yield _product(value, name), partial(_times, value, laws[name])


def _times(constant: float, law: Law, problem: Problem) -> float:
    return constant * law(problem)


def _product(constant: float, law: str) -> str:
    inverse = round(1 / constant)
    if inverse > 1 and math.isclose(inverse * constant, 1) and (inverse < 10 or law != "1"):
        if law.startswith("1/"):
            return f"1/({inverse}{law[2:]})"
        return f"{law}/{inverse}" if "/" not in law else f"({law})/{inverse}"
    if law == "1" or law.startswith("1/"):
        return f"{constant:g}{law[1:]}"
    return law if constant == 1 else f"{constant:g}{law}"


@cause(rank=9, needs="lam")
def another_loss(study: Study) -> Proposals:
    """The advice is tried too: with a ridge term, a factor on lam alone is no other loss."""
    judge, given = study.judge, study.judge.convention.loss
    scaled = "lam and the ridge term" if any(a.problem.ridge for a in study.answers) else "lam"

    def ratio(loss: str, n: float) -> float:
        return lam_factor(given, n) / lam_factor(loss, n)

    def with_loss(loss: str, a: Answer) -> Answer:
        factor = a.problem.loss_factor(given) / a.problem.loss_factor(loss)
        return a.with_problem(lam=a.problem.level * factor, ridge=a.problem.ridge * factor)

    def is_right_with(loss: str, finding: Finding) -> bool:
        told = Judge(judge.runner, judge.convention.but(loss=loss), judge.accuracy)
        fits = study.optimal_for(partial(with_loss, loss))
        return fits(finding) and bool(told.ask(finding.trial).verdict)

    for loss in LOSSES:
        if loss != given:
            law = {0.5: "1/N", 1.0: "1", 2.0: "N"}[ratio(loss, 2) / ratio(loss, 1)]
            factor = _product(ratio(loss, 1), law)
            text = f"it solves another lam: its answers are optimal for {scaled} × {factor}"
            advice = f"if its loss factor is meant to be {loss}, use --loss {loss}"
            yield Diagnosis("another-level", text, partial(is_right_with, loss), advice=advice)


def implied_factor(answer: Answer) -> float:
    """The level at which this nonzero answer could be optimal, over the level that was posed."""
    return answer.problem.implied_level(answer.problem, answer.w) / answer.problem.level


@cause(rank=10, needs="level")
def another_level(study: Study) -> Proposals:
    convention, name = study.judge.convention, study.family.problem_class.level_name

    def times(law: Law) -> Cure:
        def moved(a: Answer) -> Answer:
            return a.at_level(a.problem.level * law(a.problem), convention.l1_ratio)

        return study.optimal_for(moved)

    def told(problem: Problem) -> float:
        return problem.solver_level(convention.loss, convention.l1_ratio)

    def factor_to(level: Law, problem: Problem) -> float:
        return level(problem) / told(problem)

    try:
        nonzero = [answer for answer in study.answers if answer.w.any() and answer.problem.level]
        measured = [(answer.problem, implied_factor(answer)) for answer in nonzero]
    except ZeroDivisionError:
        return
    if len(measured) < SEVERAL:
        return
    if len({problem.level for problem, _ in measured}) > 1:
        solved = [(problem, factor * told(problem)) for problem, factor in measured]
        for _, level in _fitting_laws(solved, {"1": LAWS["1"]}):
            text = f"it solves for the {name} {level(solved[0][0]):g}, whatever {name} it is given"
            yield Diagnosis("another-level", text, times(partial(factor_to, level)))
    # A law in the level would be in our units, which are the solver's only for the loss 1/2N.
    laws = _with_the_level(study.family) if convention.loss == "1/2N" else LAWS
    for factor, law in _fitting_laws(measured, laws):
        text = f"it solves another {name}: its answers are optimal for {name} × {factor}"
        yield Diagnosis("another-level", text, times(law))
    if study.family.takes("lam"):
        text = "it ignores lam: its answers are least squares"
        yield Diagnosis("another-level", text, times(lambda problem: 0.0))


def measured_factor(judge: Judge, problem: Problem) -> float | None:
    """The factor on lam that one answer shows, which is that of another loss if it is near one."""
    if not problem.takes("lam"):
        return None
    # Zeros say nothing of the lam that was solved, so go down until something moves.
    for lam in problem.level / 3.0 ** np.arange(9):
        answer = judge.ask(
            Trial(problem).with_problem(problem.at_level(lam), judge.convention)
        ).answer
        if answer is None or not np.isfinite(answer.w).all():
            return None
        with contextlib.suppress(ZeroDivisionError), np.errstate(all="ignore"):
            factor = implied_factor(answer)
            if not 1e-6 < factor < 1e6 or abs(factor - 1) < 0.02:
                return None
            usual = (a / b for a, b in permutations(map(problem.loss_factor, LOSSES), 2))
            return next((c for c in usual if abs(factor / c - 1) < 0.05), float(f"{factor:.3g}"))
    return None


@cause(rank=40, needs="ridge")
def another_ridge(study: Study) -> Proposals:
    """With one nonzero coefficient any shrinkage looks like a ridge term, so it needs more.

    So does a step that is far too short, which is why the term must follow one law.
    """
    ridges = [
        (a.problem, a.problem.implied_ridge(a.w))
        for a in study.answers
        if np.count_nonzero(a.w) > 1
    ]

    def with_ridge(ridge_of: Callable[[Answer], float]) -> Cure:
        return study.optimal_for(lambda a: a.with_problem(ridge=ridge_of(a)))

    def following(law: Law, unit: Law) -> Cure:
        return with_ridge(lambda a: law(a.problem) * unit(a.problem))

    if len(ridges) < SEVERAL or not study.confirms(
        with_ridge(lambda a: a.problem.implied_ridge(a.w))
    ):
        return
    laws = _with_the_level(study.family)
    if all(problem.ridge for problem, _ in ridges):
        yield Diagnosis("ridge", "it ignores the ridge term", with_ridge(lambda a: 0.0))
        for factor, law in _fitting_laws([(p, ridge / p.ridge) for p, ridge in ridges], laws):
            text = f"its ridge term is misscaled, by the factor {factor}"
            yield Diagnosis("ridge", text, following(law, lambda problem: problem.ridge))
        return
    loss = study.judge.convention.loss
    for size, law in _fitting_laws([(p, ridge * p.loss_factor(loss)) for p, ridge in ridges], laws):
        text = (
            f"it adds a ridge term: its answers are optimal with r·‖w‖²/2 added, where r = {size}"
        )
        yield Diagnosis("ridge", text, following(law, lambda p: 1 / p.loss_factor(loss)))
