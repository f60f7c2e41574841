"""Naming the law that a measured factor follows, such as 1/(2N)."""

import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import lru_cache, partial

import numpy as np

from theory_checks.diagnosis.causes.study import SEVERAL
from theory_checks.errors import InputError
from theory_checks.instances import Family
from theory_checks.numerics.arrays import norm
from theory_checks.problems import Problem

Law = Callable[[Problem], float]


@lru_cache(maxsize=8)  # several laws ask for it, of each of a few problems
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
    "‖X‖": lambda p: (p.n * _top_eigenvalue(p)) ** 0.5,
    "max|X|": lambda p: float(np.abs(p.X).max()),
    "std(y)": lambda p: float(p.y.std()),
    "1/std(y)": lambda p: 1 / float(p.y.std()),
    "‖y‖": lambda p: norm(p.y),
    "1/‖y‖": lambda p: 1 / norm(p.y),
    "max|y|": lambda p: float(np.abs(p.y).max()),
    "1/max|y|": lambda p: 1 / float(np.abs(p.y).max()),
}
"""What a stray factor can depend on. Any constant multiple of one of these is recognised."""


def with_the_level(family: Family) -> dict[str, Law]:
    name = family.problem_class.level_name
    laws: dict[str, Law] = {f"{name}": lambda p: p.level, f"1/√{name}": lambda p: p.level**-0.5}
    if family.takes("lam"):
        laws["lam_max"] = lambda p: p.level_range
    return LAWS | laws


def fitting_laws(
    measurements: Iterable[tuple[Problem, float]], laws: dict[str, Law]
) -> Iterator[tuple[str, Law]]:
    """Named laws that the factors measured on these problems follow, the closest first."""
    try:
        measured = list(measurements)
    except (InputError, ArithmeticError):  # a wrong answer may have no such factor
        return
    if len(measured) < SEVERAL:
        return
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
                yield written(value, name), partial(_times, value, laws[name])


def _times(constant: float, law: Law, problem: Problem) -> float:
    return constant * law(problem)


def written(constant: float, law: str) -> str:
    inverse = round(1 / constant)
    if inverse > 1 and math.isclose(inverse * constant, 1) and (inverse < 10 or law != "1"):
        if law.startswith("1/"):
            return f"1/({inverse}{law[2:]})"
        return f"{law}/{inverse}" if "/" not in law else f"({law})/{inverse}"
    if law == "1" or law.startswith("1/"):
        return f"{constant:g}{law[1:]}"
    times = " × " if law.startswith(("lam_max", "max", "mean", "std")) else ""
    return law if constant == 1 else f"{constant:g}{times}{law}"
