"""Instances for marking homework. They are mild, so that the methods of a course can pass."""

import random
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from theory_checks.instances.build import build, level_like
from theory_checks.instances.draft import TRAITS, Draft, dot
from theory_checks.instances.family import Family
from theory_checks.instances.responses import respond
from theory_checks.instances.spec import Spec
from theory_checks.numerics.arrays import Array
from theory_checks.problems import Penalized, Problem
from theory_checks.problems.loss import lam_factor

ACTIVE, NOISE = 5, 0.5
LEAST_ZERO_EXCESS = 0.03
"""An instance on which w = 0 has less excess than this is drawn again."""
DRAWS = 20


class Recipe(NamedTuple):
    traits: tuple[str, ...] = ()
    """Of the design, the signal and the response, as `check` knows them."""
    ratios: tuple[float, ...] = (0.5, 0.2, 0.1)
    """lam / lam_max. A factor of 2 in lam hardly shows when lam is small."""
    y_scale: float = 1.0
    offset: float = 0.0
    """Added to y, if there is an intercept.

    At 5, FISTA overshoots b so far that a course's stopping rule can end it at a turn, still wrong.
    """
    is_wide: bool = False
    is_leading: bool = False
    """Whether the active features are the first ones."""
    has_loner: bool = False
    """Whether the last feature is the strongest, and uncorrelated with the others."""
    is_uncentred: bool = False
    """Whether each active column has a mean of 0.3 to 0.5, with the sign of its coefficient.

    Centred columns hide nearly every slip with the intercept. This much is fair to simple methods.
    """


RECIPES = {
    "basic": (
        Recipe(),
        Recipe(("ends-active",)),
        Recipe(ratios=(0.5, 0.2), is_uncentred=True),
        # Courses start their paths here. These come last: they earn no more than the others.
        Recipe(ratios=(1.0, 2.0), offset=2.0),
    ),
    # A first sweep then overshoots with one sign only, so a stopping test without abs() shows.
    "signs": tuple(
        Recipe(("neighbours-correlated", signal), is_leading=True)
        for signal in ("positive-signal", "negative-signal")
    ),
    "correlated": (
        Recipe(("neighbours-correlated",)),
        # The largest coefficient settles in one sweep, so a test that watches only it shows.
        Recipe(
            ("neighbours-correlated", "positive-signal"),
            (0.2, 0.1),
            is_leading=True,
            has_loner=True,
        ),
    ),
    "scales": (Recipe(("uneven-columns",)),),
    "intercept": (Recipe(offset=2.0, is_uncentred=True),),
    # These fail right solvers that stop as courses teach, so they count only if chosen.
    "uncentred": (Recipe(("uncentred",)),),
    "high-correlation": (Recipe(("strongly-correlated",)),),
    "wide": (Recipe(is_wide=True),),
    "bad-scaling": (Recipe(("very-uneven-columns",)),),
    "tiny-y": (Recipe(y_scale=1e-4),),
    "small-lambda": (Recipe(ratios=(0.03, 0.01, 0.003)),),
}


@dataclass(frozen=True)
class Coursework:
    family: Family
    columns: str
    """What the handout promises of X: "standardised", "unit" or "any"."""
    loss: str
    has_short_numbers: bool = False
    """Whether the instance is to be printed for a student."""

    def draw(self, seed: str, recipe: Recipe, ratio: float, n: int, d: int) -> Problem:
        """An instance on which w = 0 is clearly wrong, unless the ratio makes it right."""
        uniform, drawn = random.Random(seed).random, []
        for _ in range(DRAWS):
            rng = np.random.RandomState(int(uniform() * 2**32))
            drawn.append(self._once(Draft(self.family, rng, *self.family.fit(n, d), ratio), recipe))
            if ratio >= 1 or zero_excess(drawn[-1]) >= LEAST_ZERO_EXCESS:
                return drawn[-1]
        return max(drawn, key=zero_excess)

    def _once(self, draft: Draft, recipe: Recipe) -> Problem:
        family = self.family
        # The structure, the weights and the ridge term are those of an instance of `check`.
        donor = build(Spec("extreme", draft.n, draft.d, draft.index(2**24)), family)
        self._fill_design(draft, recipe)
        self._fill_signal(draft, recipe, None if family.penalty == "l1" else donor.truth)
        respond(draft, NOISE)
        y = draft.y + recipe.offset if family.intercept else draft.y
        if "responses" in family.options:
            other = dot(draft.X, draft.w * draft.normal(draft.d)) + NOISE * draft.normal(draft.n)
            y = np.c_[y, other]
        if self.has_short_numbers and family.takes("noise"):
            y = y.round(1)
        if self.columns == "unit":
            TRAITS["unit-columns"].apply(draft)
        return self._posed(draft, y * recipe.y_scale, donor.problem)

    def _fill_design(self, draft: Draft, recipe: Recipe) -> None:
        draft.X = draft.normal(draft.n, draft.d)
        _apply(draft, recipe, "entries", but="uncentred")
        if _has_loner(draft, recipe):
            others = np.c_[draft.X[:, :-1], np.ones(draft.n)]
            draft.X[:, -1] -= others @ np.linalg.lstsq(others, draft.X[:, -1])[0]
        TRAITS["standardised"].apply(draft)
        _apply(draft, recipe, "scales")
        may_round = self.columns == "any" and "very-uneven-columns" not in recipe.traits
        if self.has_short_numbers and may_round:
            decimals = 4 if _has_loner(draft, recipe) else 1  # with fewer it would be correlated
            draft.X = draft.X.round(decimals)
            draft.X[-1] = -draft.X[:-1].sum(axis=0).round(decimals)
        if "uncentred" in recipe.traits:  # last, since standardising would undo it
            TRAITS["uncentred"].apply(draft)

    def _fill_signal(self, draft: Draft, recipe: Recipe, structured: Array | None) -> None:
        if structured is None:
            draft.w = np.zeros(draft.d)
            support = np.arange(draft.d)[:ACTIVE] if recipe.is_leading else draft.columns(ACTIVE)
            draft.w[support] = draft.signs(len(support)) * draft.uniform(1, 2, len(support))
            if _has_loner(draft, recipe):
                draft.w[-1] = 4.0
        else:
            draft.w = structured
        # Under a sign constraint, the answer to a negative signal would be w = 0.
        is_positive = "positive" in self.family.options
        _apply(draft, recipe, "signal", but="negative-signal" if is_positive else None)
        if self.family.needs_nonnegative_signal:
            # A sparse signal is recovered with or without the constraint, so most are dense.
            draft.w = np.abs(draft.w) + (draft.uniform(0.2, 1, draft.d) if draft.index(3) else 0)
        if recipe.is_uncentred and self.columns != "standardised":
            active = np.argsort(-np.abs(draft.w), kind="stable")[:ACTIVE]
            means = draft.uniform(0.3, 0.5, len(active)).round(1 if self.has_short_numbers else 2)
            draft.X[:, active] += means * np.sign(draft.w[active])

    def _posed(self, draft: Draft, y: Array, donor: Problem) -> Problem:
        """The problem at a level that has three digits in the student's own convention."""
        family = self.family
        data: dict[str, Any] = {"X": draft.X, "y": y}
        if donor.sample_weight is not None:  # with mean 1, a loss may divide by Σs or by N
            data["sample_weight"] = donor.sample_weight / donor.sample_weight.mean()
        if donor.ridge:
            data["ridge"] = donor.ridge / draft.n if self.columns == "unit" else donor.ridge
        lasso = Penalized(**data, lam=0, penalty=donor.penalty, intercept=family.intercept)
        factor = lam_factor(self.loss, lasso.n) / family.l1_ratio
        # An example's digits must not put lam_max itself just below lam_max.
        ratio = 1.01 if draft.ratio == 1 and self.has_short_numbers else draft.ratio
        level = float(f"{ratio * lasso.lam_max * factor or 1:.3g}") / factor
        if ratio == 1:
            level = lasso.lam_max
        if family.takes("level") and not family.takes("lam"):
            level = float(f"{level_like(family, lasso.at_level(level), ratio):.3g}")
        return family.pose(level, donor.penalty, **data)


def zero_excess(problem: Problem) -> float:
    return problem.certify(np.zeros(problem.w_shape)).excess


def _has_loner(draft: Draft, recipe: Recipe) -> bool:
    return recipe.has_loner and draft.n > draft.d + 1 > 3


def _apply(draft: Draft, recipe: Recipe, axis: str, but: str | None = None) -> None:
    for name in recipe.traits:
        if TRAITS[name].axis == axis and name != but:
            TRAITS[name].apply(draft)
