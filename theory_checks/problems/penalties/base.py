"""What the certificate, the claims, the instances and the shrinker ask of a penalty."""

from __future__ import annotations

import inspect
from abc import ABC, abstractmethod
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from theory_checks.errors import InputError
from theory_checks.numerics.arrays import Array, Indices, Mask, frozen, real_array, weights_array
from theory_checks.numerics.design import Design

MAX_COUPLED = 2_000
"""A penalty whose terms overlap needs memory of order d² and time of order d³."""


class Parts(NamedTuple):
    """Ω(v) = active + inactive, where the active terms are those that are nonzero at w*."""

    active: float
    inactive: float


class Penalty(ABC):
    """Ω(w) = Σ ωᵢ‖Bᵢw‖₂.

    An infinite ωᵢ holds its term at zero. `value`, `dual_norm` and `prox` allow for that, and a
    problem asks everything else of its `finite` penalty.
    """

    kind: ClassVar[str]
    """Its name on the command line and in saved cases."""
    positive = False
    """Whether w is also constrained to be nonnegative."""
    weights: Array | None = None
    """Those that it was given, one for each term."""

    @abstractmethod
    def arguments(self) -> dict[str, Any]:
        """The keywords that build it again, as plain data. Solvers receive these too."""

    def solver_keywords(self) -> dict[str, Any]:
        """The same, with the weights as an array."""
        return self.arguments() | ({} if self.weights is None else {"weights": self.weights.copy()})

    def replace(self, **changes: Any) -> Self:
        """A new penalty that differs from this one in these arguments of its constructor."""
        return type(self)(**self.arguments() | changes)

    @classmethod
    def keywords(cls) -> list[str]:
        """Those of its constructor, such as "groups", "weights" and "positive"."""
        return list(inspect.signature(cls).parameters)

    @property
    def size(self) -> int | None:
        """The only number of coefficients that it fits, if there is one."""
        return None

    def check(self, d: int) -> None:
        """Raise InputError unless the structure fits d coefficients."""
        if d > MAX_COUPLED:
            raise InputError(
                f"the {self.kind} penalty takes at most {MAX_COUPLED:,} coefficients, not {d:,}"
            )

    @abstractmethod
    def terms(self, w: Array) -> Array:
        """Each ωᵢ‖Bᵢw‖₂."""

    def value(self, w: Array) -> float:
        """The penalty Ω(w)."""
        return float(self.terms(w).sum())

    @abstractmethod
    def exact(self, w: Array) -> tuple[Fraction, Fraction]:
        """Rationals below and above the value."""

    @abstractmethod
    def unpenalized(self, d: int) -> Mask:
        """The coefficients that Ω does not depend on."""

    def excluded(self, d: int) -> Mask:
        """The coefficients that an infinite weight holds at zero."""
        return np.zeros(d, dtype=bool)

    def finite(self) -> Self:
        """This penalty with the largest of its other weights in place of each infinite one."""
        if self.weights is None or (is_finite := np.isfinite(self.weights)).all():
            return self
        largest = self.weights.max(where=is_finite, initial=0.0) or 1.0
        return self.replace(weights=np.where(is_finite, self.weights, largest))

    def feasible(self, v: Array) -> Array:
        """The nearest point that meets the sign constraint, if there is one."""
        return np.maximum(v, 0.0) if self.positive else v

    @abstractmethod
    def least_weight(self, d: int) -> float:
        """A number ω above zero with Ω*(v) ≤ ‖v‖₂/ω, which bounds the effect of rounding in v."""

    @abstractmethod
    def dual_norm(self, v: Array) -> float:
        """An upper bound on the dual norm Ω*(v), which leaves out the unpenalized coefficients."""

    def dual_norm_near(self, v: Array, w: Array) -> float:
        """Ω*(v) from above, which need be tight only if v is a multiple of a subgradient at w."""
        return self.dual_norm(v)

    def prox(self, v: Array, step: float) -> Array:
        """The minimiser of ½‖w − v‖² + step·Ω(w)."""
        return self.minimise(np.eye(len(v)), v, step)

    def parts(self, v: Array, truth: Array) -> Parts:
        terms, active = self.terms(v), self.terms(truth) > 0
        return Parts(float(terms[active].sum()), float(terms[~active].sum()))

    @abstractmethod
    def compatibility(self, truth: Array) -> float:
        """Ψ, such that the active part of Ω(v) is at most Ψ‖v‖₂."""

    @abstractmethod
    def minimise(self, A: Design, t: Array, weight: float) -> Array:
        """A fast attempt at the minimiser of ½‖t − Av‖² + weight·Ω(v)."""

    @abstractmethod
    def model(self, v: Any) -> tuple[Any, list[Any]]:
        """Ω of a cvxpy variable, and the constraints on it."""

    @abstractmethod
    def restricted(self, columns: Indices) -> Self:
        """The same structure on these coefficients alone, for shrinking a case."""

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.arguments() == self.arguments()

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        shown = ", ".join(f"{name}={value!r}" for name, value in self.arguments().items())
        return f"{type(self).__name__}({shown})"


def options(weights: Array | None, positive: bool = False) -> dict[str, Any]:
    """The keywords `weights` and `positive` as plain data, less those at their defaults."""
    given = {"weights": None if weights is None else weights.tolist(), "positive": positive}
    return {name: value for name, value in given.items() if value}


def penalty_weights(values: ArrayLike) -> Array:
    """Weights from 0 to infinity, both included."""
    weights = real_array(values, "weights")
    if np.isnan(weights).any() or (weights < 0).any():
        raise InputError("weights must be a list of numbers that are not negative, and not NaN")
    weights_array(np.where(np.isinf(weights), 0.0, weights), "weights")
    return frozen(weights)


def weighted(weights: Array, sizes: Array) -> Array:
    """Their product, in which a size of 0 costs nothing even at an infinite weight."""
    return np.where(sizes == 0, 0.0, weights) * sizes


def thresholds(weights: Array, step: float) -> Array:
    """Their product, in which an infinite weight stays so even at a step of 0."""
    return np.where(np.isinf(weights), 1.0, step) * weights


def least_positive(weights: Array) -> float:
    return float(weights.min(where=weights > 0, initial=np.inf))
