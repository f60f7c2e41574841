"""The answer is right for another lam, radius or ridge term."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from theory_checks.engine.causes.study import SEVERAL, Answer, Diagnosis, Study, cause, pull
from theory_checks.engine.trial import at_level, level_of
from theory_checks.loss import LOSSES, lam_factor
from theory_checks.problems import Penalized

Law = Callable[[Any], float]


def _top_eigenvalue(problem: Any) -> float:
    return float(np.linalg.norm(problem.plain[0], 2)) ** 2 / int(problem.n)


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
    "lam": lambda p: level_of(p) or 0.0,
    "1/√lam": lambda p: (level_of(p) or 0.0) ** -0.5,
    "1/lam": lambda p: 1 / (level_of(p) or 0.0),
    "lam_max": lambda p: getattr(p, "lam_max", 0.0),
    "‖X‖²/N": _top_eigenvalue,
    "N/‖X‖²": lambda p: 1 / _top_eigenvalue(p),
    "‖X‖²": lambda p: p.n * _top_eigenvalue(p),
    "1/‖X‖²": lambda p: 1 / (p.n * _top_eigenvalue(p)),
}
"""What a stray factor can depend on. Any constant multiple of one of these is recognised."""


def _fitting_laws(measured: list[tuple[Any, float]]) -> Iterator[tuple[str, Law]]:
    """Named laws that the factors measured on these problems follow, the closest first."""
    fits: list[tuple[float, int, str, float]] = []
    for name, law in LAWS.items():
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
                yield _product(value, name), lambda p, c=value, f=LAWS[name]: c * f(p)  # type: ignore[misc]


def _product(constant: float, law: str) -> str:
    inverse = round(1 / constant)
    if inverse > 1 and math.isclose(inverse * constant, 1) and (inverse < 10 or law != "1"):
        if law.startswith("1/"):
            return f"1/({inverse}{law[2:]})"
        return f"{law}/{inverse}" if "/" not in law else f"({law})/{inverse}"
    if law == "1" or law.startswith("1/"):
        return f"{constant:g}{law[1:]}"
    return law if constant == 1 else f"{constant:g}{law}"


def _implied_level(answer: Answer) -> float:
    """The one level at which this nonzero answer could be optimal."""
    problem, v = answer.problem, answer.w.ravel()
    if isinstance(problem, Penalized):
        return float(pull(answer) @ v) / problem.flat_penalty.value(v)
    return float(np.abs(v).sum())


@cause(rank=10)
def another_level(study: Study) -> Diagnosis | None:
    convention = study.examiner.convention
    name = "lam" if study.family.form == "penalized" else "radius"

    def fits(law: Law) -> bool:
        def moved(a: Answer) -> Answer:
            level = (level_of(a.problem) or 0.0) * law(a.problem)
            return a._replace(problem=at_level(a.problem, level, convention))

        return study.all_optimal(moved)

    try:
        measured = [
            (a.problem, _implied_level(a) / level)
            for a in study.answers
            if a.w.any() and (level := level_of(a.problem))
        ]
    except ZeroDivisionError:
        return None
    if len(measured) < SEVERAL:
        return None
    for factor, law in _fitting_laws(measured):
        if fits(law):
            if factor.endswith(("/lam", "lam)")):
                fixed = (level_of(measured[0][0]) or 0.0) * law(measured[0][0])
                text = f"it solves for the {name} {fixed:.4g}, whatever {name} it is given"
                return Diagnosis("another-level", text, factor)
            text = f"it solves another {name}: its answers are optimal for {name} × {factor}"
            for loss in LOSSES if name == "lam" else ():
                ratios = (
                    law(p) * lam_factor(loss, p.n) / lam_factor(convention.loss, p.n)
                    for p, _ in measured
                )
                if all(math.isclose(ratio, 1) for ratio in ratios):
                    text += f"; if its loss factor is meant to be {loss}, use --loss {loss}"
            return Diagnosis("another-level", text, factor)
    if name == "lam" and fits(lambda p: 0.0):
        return Diagnosis("another-level", "it ignores lam: its answers are least squares", "0")
    return None


def _implied_ridge(answer: Answer) -> float:
    problem, v = answer.problem, answer.w.ravel()
    surplus = float(pull(answer) @ v) - problem.lam * problem.flat_penalty.value(v)
    return float(problem.ridge + surplus / (float(v @ v) or 1.0))


@cause(rank=40)
def another_ridge(study: Study) -> Diagnosis | None:
    """With one nonzero coefficient any shrinkage looks like a ridge term, so it needs more."""
    if study.family.form != "penalized":
        return None
    telling = [a for a in study.answers if np.count_nonzero(a.w) > 1]

    def with_own_ridge(a: Answer) -> Answer:
        return a._replace(problem=a.problem.replace(ridge=max(_implied_ridge(a), 0.0)))

    if len(telling) < SEVERAL or not study.all_optimal(with_own_ridge):
        return None
    if not all(a.problem.ridge for a in telling):
        ridges = ", ".join(f"{_implied_ridge(a):.3g}" for a in telling[:SEVERAL])
        text = f"it adds a ridge term: its answers are optimal with r·‖w‖²/2 added, r = {ridges}"
        return Diagnosis("ridge", text)
    if study.all_optimal(lambda a: a._replace(problem=a.problem.replace(ridge=0.0))):
        return Diagnosis("ridge", "it ignores the ridge term", "0")
    measured = [(a.problem, _implied_ridge(a) / a.problem.ridge) for a in telling]
    for factor, _ in _fitting_laws(measured):
        return Diagnosis("ridge", f"its ridge term is misscaled, by the factor {factor}", factor)
    return Diagnosis("ridge", "its ridge term is misscaled")
