"""The answer is the optimum, or least squares, with something done to it afterwards."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np

from theory_checks.diagnosis.causes.laws import LAWS, Law, fitting_laws
from theory_checks.diagnosis.causes.objectives import SPREADS
from theory_checks.diagnosis.causes.study import (
    SEVERAL,
    Cure,
    Diagnosis,
    Proposals,
    Study,
    cause,
    of_the_answer,
)
from theory_checks.judging.check import Answer
from theory_checks.numerics.arrays import Array, Indices, column_norms, norm, to_digits
from theory_checks.problems import Problem
from theory_checks.problems.least_squares import LeastSquares

UNEXPLAINED = 0.01
"""The share of an answer's distance from the optimum that a cause may leave unexplained."""


def optimum(problem: Problem) -> Array:
    if problem.reference is None:
        raise ArithmeticError("no method gave a solution")
    return problem.reference.w


def _equals(expected: Callable[[Answer], Array]) -> Cure:
    """The answer is far nearer to what is expected than to the optimum."""

    def is_near(a: Answer) -> bool:
        lengths = column_norms(a.problem.X)
        left, error = (norm((a.w - w).T * lengths) for w in (expected(a), optimum(a.problem)))
        return left < UNEXPLAINED * error

    return of_the_answer(is_near)


@cause(rank=15)
def flipped_signs(study: Study) -> Proposals:
    cure = study.optimal_for(lambda a: Answer(a.problem, -a.w))
    yield Diagnosis("negated", "it returns the optimum with its signs flipped", cure)


def _orders() -> Iterator[tuple[str, Callable[[Problem], Indices]]]:
    def by(key: Callable[[Problem], Array], sign: int, problem: Problem) -> Indices:
        return np.argsort(sign * key(problem), kind="stable")

    yield "shifted one place to the right", lambda p: np.roll(np.arange(p.d), 1)
    yield "shifted one place to the left", lambda p: np.roll(np.arange(p.d), -1)
    yield "with the nonzero ones first", partial(by, lambda p: 1.0 * (optimum(p) == 0), 1)
    keys: dict[str, Callable[[Problem], Array]] = {
        "value": optimum,
        "absolute value": lambda p: np.abs(optimum(p)),
        "the norm of their columns": lambda p: column_norms(p.plain[0]),
        "their columns' correlation with y": lambda p: np.abs(p.correlations(np.zeros(p.d))),
    }
    for (name, key), (sign, end) in product(keys.items(), ((1, "smallest"), (-1, "largest"))):
        yield f"sorted by {name}, the {end} first", partial(by, key, sign)


@cause(rank=16)
def permuted(study: Study) -> Proposals:
    def put_back(order: Callable[[Problem], Indices], a: Answer) -> Answer:
        return Answer(a.problem, a.w[np.argsort(order(a.problem))])

    def matched(a: Answer) -> Answer:
        """The answer's own numbers, each where the optimum has the number of that rank."""
        return Answer(a.problem, np.sort(a.w)[np.argsort(np.argsort(optimum(a.problem)))])

    cure = study.optimal_for(lambda a: Answer(a.problem, a.w[::-1]))
    yield Diagnosis("reversed", "it returns the optimum in reverse order", cure)
    if "responses" in study.family.options or not study.confirms(study.optimal_for(matched)):
        return
    start = "it returns the right coefficients in the wrong order"
    # Among a few small answers, some order fits by chance.
    if sum(len(a.w) > 2 for a in study.answers) > SEVERAL:
        for name, order in _orders():
            cure = study.optimal_for(partial(put_back, order))
            yield Diagnosis("permuted", f"{start}: {name}", cure)
    yield Diagnosis("permuted", start, study.optimal_for(matched))


@cause(rank=42)
def lossy_finish(study: Study) -> Proposals:
    """A last step that cannot be undone, so it is done to the optimum instead."""

    def of_the_optimum(finish: Callable[[Array], Array]) -> Cure:
        return _equals(lambda a: finish(optimum(a.problem)))

    def pruned(a: Answer) -> Array:
        best, kept = optimum(a.problem), np.abs(a.w[a.w != 0])
        least = kept.min() if kept.size else sizes.min()
        return np.where((a.w == 0) & (np.abs(best) < least), 0.0, best)

    def clipped_to_positive(a: Answer) -> Array:
        free = a.problem.penalty.arguments() | {"positive": False}
        return np.maximum(optimum(a.problem.replace(penalty=type(a.problem.penalty)(**free))), 0)

    if study.nonzero < SEVERAL:
        return
    sizes = np.abs(np.concatenate([a.w[a.w != 0] for a in study.answers]))
    start = "its answers are the optimum"
    yield Diagnosis(
        "unsigned", f"it loses the signs: {start} in absolute value", of_the_optimum(np.abs)
    )
    if "positive" in study.family.options:
        text = "it solves without the sign constraint, and then sets negative coefficients to 0"
        yield Diagnosis("clips", text, _equals(clipped_to_positive))
    elif study.rich >= SEVERAL:
        text = f"it clips: {start} with negative coefficients set to 0"
        yield Diagnosis("clips", text, of_the_optimum(lambda w: np.maximum(w, 0)))
    bound = sizes.max()
    if sum(bound in np.abs(a.w) for a in study.answers) >= SEVERAL:
        text = f"it clips: {start} with each coefficient limited to ±{bound:g}"
        yield Diagnosis("clips", text, of_the_optimum(lambda w: w.clip(-bound, bound)))
    for how, rounding in _roundings(sizes):
        yield Diagnosis("rounds", f"it rounds: {start} {how}", of_the_optimum(rounding))
    text = f"it zeroes small coefficients: {start} with the smallest ones set to 0"
    yield Diagnosis("zeroes-small", text, _equals(pruned))


def _roundings(sizes: Array) -> Iterator[tuple[str, Callable[[Array], Array]]]:
    """The coarsest rounding of each kind that these numbers could have come from."""
    places = next((k for k in range(10) if (sizes.round(k) == sizes).all()), None)
    if places is not None:
        unit = 10.0**-places
        yield f"to the nearest {unit:g}", lambda w: w.round(places)
        yield f"cut down to a multiple of {unit:g}", lambda w: np.trunc(w / unit) * unit
    for digits in range(1, 7):
        if np.allclose(to_digits(sizes, digits), sizes, rtol=1e-14, atol=0):
            yield f"to {digits} significant digits", partial(to_digits, digits=digits)
            break
    for precision in ("float16", "float32"):
        if (sizes.astype(precision) == sizes).all():
            yield f"in {precision}", partial(_in_precision, precision)


def _in_precision(precision: str, w: Array) -> Array:
    return w.astype(precision).astype(float)


_FACTORS: dict[str, Law] = LAWS | {"(1 + the ridge term's weight)": lambda p: 1 + p.ridge}


_SCALES = "it scales its answers: they are the optimum"


def _divided(factor: Callable[[Problem], Array | float], a: Answer) -> Answer:
    factors = np.asarray(factor(a.problem))
    return Answer(a.problem, (a.w.T / np.where(factors, factors, 1.0)).T)


@cause(rank=58)
def scaled_answer(study: Study) -> Proposals:
    """After the causes that change a setting or the units, which say why it is scaled."""

    def factor_of(a: Answer) -> float:
        return norm(a.w) / norm(optimum(a.problem))

    is_a_multiple = _equals(lambda a: factor_of(a) * optimum(a.problem))
    if study.rich >= SEVERAL and study.confirms(is_a_multiple) and study.repeats():
        for name, law in fitting_laws([(a.problem, factor_of(a)) for a in study.answers], _FACTORS):
            cure = study.optimal_for(partial(_divided, law))
            yield Diagnosis("scaled", f"{_SCALES} × {name}", cure)


@cause(rank=27)
def scaled_coefficients(study: Study) -> Proposals:
    def spread(name: str, problem: Problem) -> Array:
        return SPREADS[name](problem.X)

    def raised(size: Callable[[Problem], Array], power: float, problem: Problem) -> Array:
        return np.asarray(size(problem) ** power)

    if study.rich < SEVERAL:
        return
    sizes: dict[str, Callable[[Problem], Array]] = {
        f"its column's {name}": partial(spread, name) for name in SPREADS
    }
    if study.family.penalty == "l1" and "weights" in study.family.options:
        sizes["its weight"] = lambda p: np.array(p.penalty.arguments().get("weights", 1.0))
    verbs = {1.0: "multiplied", -1.0: "divided"}
    for (name, size), (power, verb) in product(sizes.items(), verbs.items()):
        cure = study.optimal_for(partial(_divided, partial(raised, size, power)))
        yield Diagnosis("scaled", f"{_SCALES} with each coefficient {verb} by {name}", cure)


def _onto_the_sphere(w: Array, problem: Problem) -> Array:
    return np.asarray(w * problem.level / np.abs(w).sum())


@cause(rank=31, needs="radius")
def filling_the_ball(study: Study) -> Proposals:
    if study.rich >= SEVERAL:
        text = "it always uses the whole radius: its answers are the optimum, scaled up to it"
        cure = _equals(lambda a: _onto_the_sphere(optimum(a.problem), a.problem))
        yield Diagnosis("fills-the-ball", text, cure)


@cause(rank=32)
def shortcut_from_least_squares(study: Study) -> Proposals:
    def fit(a: Answer) -> Array:
        return np.asarray(np.linalg.lstsq(*a.problem.plain)[0], float).reshape(a.w.shape)

    def thresholded(a: Answer) -> Array:
        assert isinstance(a.problem, LeastSquares)
        return a.problem.prox(fit(a).ravel(), 1.0).reshape(a.w.shape)

    def onto_the_sphere(a: Answer) -> Array:
        return _onto_the_sphere(fit(a), a.problem)

    if study.rich < SEVERAL:
        return
    shortcuts: list[tuple[bool, str, Callable[[Answer], Array]]] = [
        (study.family.takes("lam"), ", soft-thresholded once at lam", thresholded),
        (study.family.takes("radius"), ", projected once onto the ball", thresholded),
        (study.family.takes("radius"), ", rescaled to have the radius as l1 norm", onto_the_sphere),
        (not study.family.takes("level"), " of least Euclidean norm", fit),
    ]
    for applies, how, expected in shortcuts:
        if applies:
            text = f"it takes a shortcut: its answers are the least-squares solution{how}"
            yield Diagnosis("shortcut", text, _equals(expected))
