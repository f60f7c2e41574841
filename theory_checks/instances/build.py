"""From a spec to a problem, and the fixed corpus."""

import random
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count as count_up
from typing import Any

import numpy as np

from theory_checks.instances.draft import TRAITS, Draft, dot
from theory_checks.instances.family import Family
from theory_checks.instances.responses import plant, respond
from theory_checks.instances.spec import LANDMARKS, Choose, Spec, draw_spec
from theory_checks.instances.suites import SUITES
from theory_checks.numerics.arrays import Array, is_sparse, norm
from theory_checks.problems import Penalized, Problem
from theory_checks.problems.penalties import L1, Groups, Penalty


@dataclass(frozen=True)
class Instance:
    problem: Problem
    spec: Spec
    truth: Array | None
    """The planted w*. It is never shown to a solver."""
    choices: dict[str, Any] = field(default_factory=dict)
    """What was chosen in drawing the spec, for a search to start from."""


class _Generator(threading.local):
    """Seeding a RandomState is twenty times cheaper than making one."""

    def __init__(self) -> None:
        self.rng = np.random.RandomState(0)


_generator = _Generator()


def corpus(family: Family, suite: str, count: int, seed: int = 0) -> Iterator[Instance]:
    """The first `count` instances of a stream that depends on nothing but these arguments."""
    uniform = random.Random(f"{suite} {seed}").random  # the one method whose stream is frozen

    def choose(name: str, options: Sequence[Any]) -> Any:
        return options[int(uniform() * len(options))]

    landmarks = dict(zip(count_up(50, 50), LANDMARKS.get(suite, ()), strict=False))
    for index in range(count):
        spec = landmarks.get(index)
        yield (
            build(replace(spec, seed=spec.seed + 10 * seed), family)
            if spec
            else drawn(family, suite, choose)
        )


def drawn(family: Family, suite: str, choose: Choose) -> Instance:
    choices: dict[str, Any] = {}
    spec = draw_spec(suite, family.form, lambda *pick: choices.setdefault(pick[0], choose(*pick)))
    instance = build(spec, family)
    instance.choices.update(choices)
    return instance


def build(spec: Spec, family: Family, *, exact_size: bool = False) -> Instance:
    """The spec's instance. One that falls outside its suite is redrawn, ever easier.

    With `exact_size` the first draw stands, which suits a call whose answer is not judged.
    """
    n, d = family.fit(spec.n, spec.d)
    traits, rng = spec.traits, _generator.rng
    rng.seed(spec.seed)
    for attempt in count_up(1):
        traits = tuple(t for t in traits if n >= TRAITS[t].least[0] and d >= TRAITS[t].least[1])
        built = Spec(spec.suite, n, d, spec.seed, traits, spec.ratio, spec.x_power, spec.y_power)
        draft, suite = Draft(family, rng, n, d, spec.ratio), SUITES[spec.suite]
        problem, truth = _assemble(built, draft)
        admits = suite.admits_design if draft.lam is None else suite.admits  # a ratio is in bounds
        if exact_size or admits(problem) or attempt == 60:
            return Instance(problem, built, truth)
        if attempt > 10:
            traits = traits[1:]
        # Square designs are the worst conditioned, and flat ones have near-duplicate columns.
        narrower = family.fit(n, d + (d + 3) // 4 if 6 < n < d < 2 * n else max(1, d * 4 // 5))
        n, d = narrower if narrower[1] != d else family.fit(n + 1 + n // 3, d)
    raise AssertionError


def _assemble(spec: Spec, draft: Draft) -> tuple[Problem, Array | None]:
    def apply(*axes: str) -> None:
        for name in spec.traits:
            if TRAITS[name].axis in axes:
                TRAITS[name].apply(draft)

    draft.X = draft.normal(draft.n, draft.d)
    apply("entries", "scales", "copies", "blanks", "rows")
    plant(draft, 1 + draft.index(max(1, min(draft.n, draft.d) // 2)))
    penalty = draw_penalty(draft)
    apply("signal")
    if draft.family.needs_nonnegative_signal:
        draft.w = np.abs(draft.w)
    respond(draft, 0.5)
    apply("response", "optimum", "level")
    if draft.family.needs_nonnegative_signal:
        # A known optimum has signs of its own. Turning its columns round leaves y as it is.
        draft.X, draft.w = np.where(draft.w < 0, -draft.X, draft.X), np.abs(draft.w)
    return pose(spec, draft, penalty)


def pose(spec: Spec, draft: Draft, penalty: Penalty) -> tuple[Problem, Array | None]:
    """The last step of every instance: its units, weights and level. The planted w* comes too."""
    family, form = draft.family, draft.family.problem_class
    x_unit, y_unit = float(f"1e{spec.x_power}"), float(f"1e{spec.y_power}")
    truth: Array | None = draft.w * (y_unit / x_unit)
    if "responses" in family.options:
        draft.y, truth = _several_responses(draft), None
    X = draft.X * x_unit if spec.x_power else draft.X
    X = X if is_sparse(X) else np.ascontiguousarray(X)
    data: dict[str, Any] = {"X": X, "y": draft.y * y_unit}
    if "sample_weight" in family.options:
        data["sample_weight"] = _weights(draft, draft.n, zeros=spec.suite == "edge")
    if "weights" in family.options and family.penalty == "l1" and not family.fixed_penalty:
        zeros = spec.suite == "edge" and form.takes("lam")  # the other forms need a norm
        penalty = L1(_weights(draft, draft.d, zeros), penalty.positive)
    unit, level = form.level_unit(x_unit, y_unit), 0.0
    if form.level_name and (known := getattr(draft, form.level_name, None)) is not None:
        level = known * unit
    elif form.level_name:
        lasso = Penalized(**data, lam=0, penalty=penalty, intercept=family.intercept)
        level = _lam(lasso, draft, x_unit * y_unit)
        if not form.takes("lam"):
            level = _rounded(level_like(family, lasso.at_level(level), draft.ratio))
            level = level if level > 1e-6 * unit else 0.0
    if "ridge" in family.options:
        data["ridge"] = (0.01, 0.3, 2.0)[draft.index(3)] * x_unit * x_unit
    return family.pose(level, penalty, **data), truth


def level_like(family: Family, lasso: Penalized, ratio: float) -> float:
    """The level at which the family's form has this Lasso's solution, and so is no harder."""
    found = lasso.reference if ratio < 1 else None
    return family.problem_class.implied_level(lasso, found.w if found else np.zeros(lasso.w_shape))


def _lam(lasso: Penalized, draft: Draft, unit: float) -> float:
    if draft.lam is not None:
        return draft.lam * unit
    if lasso.lam_max * lasso.n <= 1e-9 * lasso.X_size * norm(lasso.y):
        return draft.ratio * unit  # lam_max is zero but for rounding
    return lasso.lam_max if draft.ratio == 1 else _rounded(draft.ratio * lasso.lam_max)


def _rounded(value: float) -> float:
    """To four digits, by way of ten, so that the last bits of BLAS cannot decide a tie."""
    return float(f"{float(f'{value:.10g}'):.4g}")


def draw_penalty(draft: Draft) -> Penalty:
    family = draft.family
    if family.fixed_penalty:
        return family.fixed_penalty
    penalty: Penalty = L1()
    if family.block > 1:
        penalty = Groups(np.arange(draft.d).reshape(-1, family.block).tolist())
    elif family.penalty != "l1":
        from theory_checks.instances.structures import planted

        penalty, draft.w = planted(family.penalty, draft.d, draft.rng)
    arguments = penalty.arguments()
    if "weights" not in family.options:
        arguments.pop("weights", None)
    if "positive" in family.options:
        arguments["positive"] = True
    return type(penalty)(**arguments)


def _weights(draft: Draft, size: int, zeros: bool) -> Array:
    weights = draft.integers(1, 4, size) if draft.index(2) else draft.uniform(0.3, 3, size)
    if zeros and size > 1 and draft.index(2):
        weights[draft.index(size)] = 0.0
    return weights


def _several_responses(draft: Draft) -> Array:
    """The draft's y, and others on the same support."""
    others = [
        dot(draft.X, draft.w * draft.normal(draft.d)) + 0.5 * draft.normal(draft.n)
        for _ in range(1 + draft.index(2))
    ]
    return np.where(draft.y.any(), np.column_stack([draft.y, *others]), 0.0)
