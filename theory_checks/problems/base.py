"""What the forms share: their data, the search for a reference, and the way to a verdict."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from theory_checks.errors import InputError, Uncertified
from theory_checks.numerics.arrays import (
    LARGEST,
    Array,
    checked_size,
    column_norms,
    finite_array,
    frozen,
    nonnegative,
    norm,
    real_array,
)
from theory_checks.outcome import Breach, Verdict
from theory_checks.problems.certificate import Certificate, Intercept, Solution, abridged

MAX_ENTRIES = 200_000_000
COPIED_ENTRIES = 250_000
"""A larger X is used in place, and watched for changes."""
FINEST_ACCURACY = 1e-12
"""Below this, rounding in float64 would decide the verdict."""

Method = Callable[[], Solution]


class Problem(ABC):
    form: ClassVar[str]
    reference_accuracy = 1e-9
    intercept = False
    max_entries = MAX_ENTRIES

    def __init__(self, X: ArrayLike, y: ArrayLike, *, responses: bool = False) -> None:
        refuse_large(getattr(X, "shape", ()), self.max_entries)
        X, y = real_array(X, "X"), finite_array(y, "y")
        if X.ndim != 2:
            raise InputError(f"X must be a matrix of N rows, but its shape is {X.shape}")
        borrowed = X.size > COPIED_ENTRIES and X.flags.forc
        self.X = X if borrowed else frozen(X)
        self._X_size = checked_size(self.X, "X")
        self.n: int = X.shape[0]
        self.d: int = X.shape[1]
        if y.shape[:1] != (self.n,) or y.ndim > 2 or not (responses or y.size == self.n):
            raise InputError(f"X has {self.n} rows, but the shape of y is {y.shape}")
        self.y = frozen(y.ravel() if y.size == self.n else y)
        self.w_shape = (self.d, *self.y.shape[1:])
        self._fingerprint = _fingerprint(X) if borrowed else None
        if borrowed:  # each row in its own units, so that a huge one hides no change in the others
            self._row_sizes = np.maximum(column_norms(X.T), LARGEST**-2)

    def __setattr__(self, name: str, value: object) -> None:
        if name in self.__dict__:
            raise AttributeError(f"a problem cannot be changed: use problem.replace({name}=...)")
        self.__dict__[name] = value

    def _refuse_stale(self) -> None:
        if self._fingerprint is None:
            return
        changes = (_fingerprint(self.X) - self._fingerprint) / self._row_sizes
        if not norm(changes) <= 1e-13 * math.sqrt(self.n):
            raise InputError(
                "X was changed after the problem was built, and one this large is not copied: "
                "build the problem again, or from X.copy()"
            )

    @property
    @abstractmethod
    def scale(self) -> float:
        """The objective's natural size: an answer may miss the optimum by accuracy × scale."""

    @abstractmethod
    def objective(self, w: ArrayLike, b: ArrayLike | None = None) -> float: ...

    @abstractmethod
    def dual_bound(self, theta: ArrayLike) -> float:
        """A lower bound on the optimum from any θ shaped like y, once that is made feasible."""

    @abstractmethod
    def _methods(self) -> Iterator[Method]:
        """Ways to a solution, the fastest first. None of them is trusted."""

    @abstractmethod
    def _judge(self, w: Array, b: Intercept | None, accuracy: float) -> Certificate: ...

    def arguments(self) -> dict[str, Any]:
        """The keywords that build this problem again, less those at their defaults."""
        return {"X": self.X, "y": self.y}

    def replace(self, **changes: Any) -> Self:
        return type(self)(**self.arguments() | changes)

    def solve(self) -> Solution:
        """A solution whose dual point proves it optimal to `reference_accuracy` × `scale`."""
        self._refuse_stale()
        best = self.reference
        if best is None or not self._is_certified(best):
            raise Uncertified(
                f"no solution of this {self.n} × {self.d} {self.form} problem could be proved "
                f"optimal to {self.reference_accuracy:g}; X may be singular up to rounding, "
                "or its columns too unequal in length for so small a penalty"
            )
        return Solution(best.w.copy(), best.b, best.dual.copy(), best.objective, best.gap)

    @cached_property
    def reference(self) -> Solution | None:
        """The first solution that is certified, or else the one with the least gap.

        Every verdict rests on it, so its arrays are read-only. `solve` gives copies.
        """
        tried = []
        for found in self._attempts():
            if self._is_certified(found):
                return found
            tried.append(found)
        return min(tried, key=lambda found: found.gap, default=None)

    def _attempts(self) -> Iterator[Solution]:
        for method in self._methods():
            try:
                with np.errstate(all="ignore"):
                    found = method()
            except (ArithmeticError, RuntimeError, np.linalg.LinAlgError):
                continue
            if math.isfinite(found.gap):
                yield found

    def _rivals(self) -> Iterator[Solution]:
        """The reference, then what every method finds, for the verdicts it is too coarse for."""
        if self.reference:
            yield self.reference
            yield from self._every_attempt

    @cached_property
    def _every_attempt(self) -> list[Solution]:
        return list(self._attempts())

    def _is_certified(self, solution: Solution) -> bool:
        return solution.gap <= self.reference_accuracy * self.scale

    def certify(self, w: Any, accuracy: float = 1e-6, *, b: Any = None) -> Certificate:
        """Prove the answer right or wrong at this accuracy, or say that neither can be done."""
        accuracy = valid_accuracy(accuracy)
        w, b = self.point(w, b)
        if not (np.isfinite(w).all() and (b is None or np.isfinite(b).all())):
            reason = "the answer has NaN or infinity"
            return Certificate(Verdict.ERROR, reason, excess=np.inf, breach=Breach.NOT_FINITE)
        with np.errstate(over="ignore", invalid="ignore"):  # a diverged answer goes on to Fractions
            return self._judge(w, b, accuracy)

    def point(self, w: Any, b: Any = None) -> tuple[Array, Intercept | None]:
        """An answer as arrays of the right shapes. With an intercept, `w` may be a pair (w, b)."""
        self._refuse_stale()
        if self.intercept and isinstance(w, tuple) and len(w) == 2 and np.ndim(w[0]):
            w, b = w
        w = real_array(w, "w")
        if w.shape != self.w_shape:
            if w.squeeze().shape != tuple(size for size in self.w_shape if size != 1):
                raise InputError(f"w must have the shape {self.w_shape}, but has {w.shape}")
            w = w.reshape(self.w_shape)
        if b is None:
            return w, None
        b = real_array(b, "b")
        if not self.intercept:
            if b.any():
                raise InputError("b was given, but the problem has no intercept")
            return w, None
        if b.size != self.y[0].size:
            raise InputError(f"b must be one number per response, but its shape is {b.shape}")
        return w, b.ravel() if self.y.ndim == 2 else b.item()

    def _dual_point(self, theta: ArrayLike) -> Array:
        self._refuse_stale()
        theta = real_array(theta, "theta")
        if theta.shape != self.y.shape or not np.isfinite(theta).all():
            raise InputError(f"theta must be finite and have the shape of y, {self.y.shape}")
        return theta

    def __repr__(self) -> str:
        shown = (
            f"{name}={abridged(value, 36) if isinstance(value, np.ndarray) else repr(value)}"
            for name, value in self.arguments().items()
        )
        return f"{type(self).__name__}({', '.join(shown)})"


def valid_accuracy(accuracy: float) -> float:
    accuracy = nonnegative(accuracy, "accuracy")
    if not FINEST_ACCURACY <= accuracy < 1:
        raise InputError(f"accuracy must be from {FINEST_ACCURACY:g} to below 1, not {accuracy:g}")
    return accuracy


def refuse_large(shape: tuple[int, ...], limit: int = MAX_ENTRIES) -> None:
    if len(shape) == 2 and shape[0] * shape[1] > limit:
        raise InputError(
            f"a design of {shape[0]:,} × {shape[1]:,} is past the limit of {limit:,} entries"
        )


def _fingerprint(X: Array) -> Array:
    return np.asarray(X @ (2 + np.cos(np.arange(X.shape[1]))))
