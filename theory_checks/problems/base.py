"""What every form has: its data, a reference solution and a verdict.

The layers above ask a problem for whatever depends on its form, and never which form it is.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from theory_checks.errors import InputError, Uncertified
from theory_checks.numerics.arrays import (
    LARGEST,
    MAX_ENTRIES,
    Array,
    Indices,
    Mask,
    checked_size,
    column_norms,
    finite_array,
    frozen,
    is_sparse,
    nonnegative,
    norm,
    real_array,
    refuse_large,
    refuse_non_matrix,
    sparse_array,
)
from theory_checks.numerics.design import Design
from theory_checks.outcome import Breach, Verdict
from theory_checks.problems.certificate import Certificate, Intercept, Solution, abridged
from theory_checks.problems.penalties import L1, Penalty
from theory_checks.problems.reduction import LARGE

COPIED_ENTRIES = 250_000
"""A larger X is used in place, and watched for changes."""
SMALL_ROWS, SMALL_COLUMNS = 200, 500
"""The corpus ends here. Past it, work that grows faster than X does is avoided."""
FINEST_ACCURACY = 1e-12
"""Below this, rounding in float64 would decide the verdict."""

Method = Callable[[], Solution]


class Notation(NamedTuple):
    """How reports write a form. `statement` may have the fields {loss} and {penalty}."""

    statement: str
    objective: str
    constraint: str
    infeasible: str
    """Completes "its answers ...", for answers that break the constraint."""


class Problem(ABC):
    form: ClassVar[str]
    """Its name on the command line and in saved cases."""
    notation: ClassVar[Notation]
    level_name: ClassVar[str | None] = None
    """The attribute and constructor keyword of its level, the number that a solver gets after y."""
    parts: ClassVar[tuple[str, ...]] = ()
    """What else it may have: options of the objective, and "noise" if y need not equal Xw."""
    reference_accuracy = 1e-9
    max_entries = MAX_ENTRIES
    keeps_sparse: ClassVar[bool] = False
    """Whether a large SciPy sparse X stays sparse. Any other is made dense."""

    # A form that takes one of these parts sets it on the instance.
    intercept = weighted_ridge = False
    sample_weight: Array | None = None
    penalty: Penalty = L1()
    ridge = 0.0

    def __init__(self, X: ArrayLike, y: ArrayLike, *, responses: bool = False) -> None:
        shape = getattr(X, "shape", ())
        is_large = len(shape) == 2 and math.prod(shape) > LARGE
        self.is_sparse = self.keeps_sparse and is_sparse(X) and is_large
        """If so, X is a `scipy.sparse.csc_array`."""
        if self.is_sparse:
            matrix, y, borrowed = sparse_array(X, "X"), finite_array(y, "y"), False
            self.X: Array = matrix
            self.X_size = checked_size(matrix.data, "X") if matrix.nnz else 0.0
        else:
            refuse_large(shape, self.max_entries)
            X, y = real_array(X, "X"), finite_array(y, "y")
            refuse_non_matrix(X)
            borrowed = X.size > COPIED_ENTRIES and X.flags.forc
            self.X = X if borrowed else frozen(X)
            self.X_size = checked_size(self.X, "X")
        X = self.X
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
    def is_large(self) -> bool:
        return self.n > SMALL_ROWS or self.d > SMALL_COLUMNS

    @property
    @abstractmethod
    def scale(self) -> float:
        """The objective's natural size: an answer may miss the optimum by accuracy × scale."""

    @abstractmethod
    def objective(self, w: ArrayLike, b: ArrayLike | None = None) -> float:
        """The objective at w, with the best intercept for that w unless `b` is given."""

    @abstractmethod
    def dual_bound(self, theta: ArrayLike) -> float:
        """A lower bound on the optimum from any θ shaped like y, once that is made feasible."""

    @abstractmethod
    def _methods(self) -> Iterator[Method]:
        """Ways to a solution, the fastest first. None of them is trusted."""

    def _shortcuts(self) -> Iterator[Method]:
        """Ways to try before those, which pay only on some problems."""
        return iter(())

    @abstractmethod
    def _judge(self, w: Array, b: Intercept | None, accuracy: float) -> Certificate: ...

    def arguments(self) -> dict[str, Any]:
        """The keywords that build this problem again, less those at their defaults."""
        arguments: dict[str, Any] = {"X": self.X, "y": self.y}
        if self.intercept:
            arguments["intercept"] = True
        if self.sample_weight is not None:
            arguments["sample_weight"] = self.sample_weight
        if self.level_name:
            arguments[self.level_name] = self.level
        return arguments

    def replace(self, **changes: Any) -> Self:
        """A new problem that differs from this one in these arguments of its constructor."""
        return type(self)(**self.arguments() | changes)

    @classmethod
    def takes(cls, part: str) -> bool:
        """Whether the form has this part. Its level goes by its own name and by "level"."""
        return part in cls.parts or (bool(cls.level_name) and part in ("level", cls.level_name))

    @cached_property
    def plain(self) -> tuple[Array, Array]:
        """The design and the response, with any intercept, sample weights and ridge folded in."""
        return self.X, self.y

    @property
    def unformed(self) -> tuple[Design, Array]:
        """`plain`, for those who only multiply by the design, which may be too large to form."""
        return self.plain

    def correlations(self, w: Array) -> Array:
        """Xᵀ(y − Xw)/N, of the `plain` data."""
        A, t = self.unformed
        return np.asarray((t - A @ w.ravel()) @ A / self.n)

    def best_intercept(self, w: Array) -> Intercept:
        return 0.0

    def usual_gap(self, w: Array) -> float | None:
        """The duality gap that solvers compute, from the residual of w, if the form has one."""
        return None

    def gradient_step(self, w: Array) -> tuple[Array, float] | None:
        """How far a safe step of proximal gradient moves w, and that step size, if it has one."""
        return None

    def allowance(self, accuracy: float) -> float:
        """δ: how far above the optimum an answer of this accuracy may be."""
        return accuracy * self.scale

    # The level.

    @property
    def level(self) -> float:
        return float(getattr(self, self.level_name)) if self.level_name else 0.0

    def at_level(self, level: float) -> Self:
        return self.replace(**{self.level_name: level}) if self.level_name else self

    @classmethod
    def implied_level(cls, data: Problem, w: Array) -> float:
        """The one level at which w could solve this form, on the data of a problem of any form."""
        return 0.0

    def implied_ridge(self, w: Array) -> float:
        """The one ridge term with which a nonzero w could be optimal, if the form takes one."""
        return 0.0

    def as_elastic_net(self, l1_ratio: float) -> Self:
        """The problem with the ridge term that an `l1_ratio` below 1 ties to the level."""
        return self if l1_ratio == 1 else self.replace(ridge=self.level * (1 - l1_ratio) / l1_ratio)

    @staticmethod
    def level_unit(x_unit: float, y_unit: float) -> float:
        """The factor on the level that keeps the problem the same, when X and y get these."""
        return 1.0

    @property
    def level_range(self) -> float:
        """The level past which the solution no longer changes, or 0 if that is not known."""
        return 0.0

    def path_levels(self, count: int) -> Array:
        """Levels from where w = 0 to the problem's own."""
        return np.geomspace(max(self.level_range, 1.5 * self.level), self.level, count)

    def is_nearly_unpenalized(self, share: float = 0.0) -> bool:
        """Whether the weight of a penalty is at most this share of the one at which w = 0."""
        return False

    def level_properties(self, active: Mask, first_correlations: Array) -> dict[str, object]:
        """What is special about the level, by id. The arguments are the support and |Xᵀy|."""
        return {}

    # The call.

    def loss_factor(self, loss: str) -> float:
        """A solver's objective over ours, if it has this factor on the squared loss."""
        return 1.0

    def solver_level(self, loss: str, l1_ratio: float) -> float:
        """The level in a solver's own convention."""
        return self.level

    def solver_keywords(self, loss: str, l1_ratio: float) -> dict[str, Any]:
        """The rest of the problem, as a solver with this convention is told it."""
        return {} if self.sample_weight is None else {"sample_weight": self.sample_weight}

    # Related problems, for shrinking a case and for testing a cause.

    def rescaled(self, x_unit: float, y_unit: float) -> Self:
        """The same problem with X and y multiplied by these."""
        scaled = self.replace(X=self.X * x_unit, y=self.y * y_unit)
        return scaled.at_level(self.level * self.level_unit(x_unit, y_unit))

    def select(self, rows: Indices, columns: Indices) -> Self:
        """The problem on these rows and columns alone, at the same level."""
        changes: dict[str, Any] = {"X": self.X[np.ix_(rows, columns)], "y": self.y[rows]}
        if self.sample_weight is not None:
            changes["sample_weight"] = self.sample_weight[rows]
        if self.penalty != L1() and len(columns) < self.d:
            changes["penalty"] = self.penalty.restricted(columns)
        return self.replace(**changes)

    def select_alike(self, rows: Indices, columns: Indices) -> Self:
        """The same selection, posed so that its solution is much like this one's."""
        return self._as_far_along(self.select(rows, columns))

    def rewritten(self, X: Callable[[Array], Array], y: Callable[[Array], Array]) -> Self:
        """The problem with these functions applied to its data, posed alike."""
        return self._as_far_along(self.replace(X=X(self.X), y=y(self.y)))

    def _as_far_along(self, other: Self) -> Self:
        """`other`, about as far along its path as this problem is along its own."""
        before, after = self.level_range, other.level_range
        if not (before and after) or abs(after / before - 1) < 0.02:
            return other
        level = self.level * after / before
        is_near_the_end = abs(self.level / before - 1) < 0.1
        return other.at_level(level if is_near_the_end else float(f"{level:.1g}"))

    # A w* for the claims. They hold for any, and say most for these.

    def level_for_truth(self, w_star: Array) -> float:
        """The least level at which the form's theorems apply to this w*."""
        return self.implied_level(self, w_star)

    def truth_like(self, signal: Array) -> Array:
        """A planted signal, adjusted to meet what the form's theorems ask of w*."""
        return signal

    def truth_behind(self, solution: Array) -> Array:
        """A w* that leaves little noise, for a problem in which none was planted."""
        return solution

    # The reference and the verdict.

    def solve(self) -> Solution:
        """A solution whose dual point proves it optimal to an accuracy of 1e-9.

        It has `w`, `b`, `objective`, `dual` and `gap`. If no method can prove that accuracy,
        `Uncertified` is raised.
        """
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
        for method in chain(self._shortcuts(), self._methods()):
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


def assert_optimal(problem: Problem, w: Any, accuracy: float = 1e-6, *, b: Any = None) -> None:
    """Raise an AssertionError that shows the evidence, unless `w` is proved optimal."""
    __tracebackhide__ = True
    certificate = problem.certify(w, accuracy, b=b)
    if certificate.verdict is not Verdict.HOLDS:
        got = abridged(problem.point(w, b)[0])
        raise AssertionError(f"{certificate}\n  got      w = {got}\n  problem  {problem!r}")


def valid_accuracy(accuracy: float) -> float:
    accuracy = nonnegative(accuracy, "accuracy")
    if not FINEST_ACCURACY <= accuracy < 1:
        raise InputError(f"accuracy must be from {FINEST_ACCURACY:g} to below 1, not {accuracy:g}")
    return accuracy


def _fingerprint(X: Array) -> Array:
    return np.asarray(X @ (2 + np.cos(np.arange(X.shape[1]))))
