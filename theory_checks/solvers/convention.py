"""How a solver is called, and where w and b are in what it returns."""

from typing import Any, Literal

import numpy as np
from msgspec import Struct

from theory_checks.errors import InputError
from theory_checks.numerics.arrays import Array, real_array

Intercept = Literal["none", "separate", "first-column"]

START_KEYWORDS = ("w0", "w_init", "coef_init", "beta_init", "x0")
"""The names by which a function may take a start vector."""


class Convention(Struct, frozen=True, omit_defaults=True):
    loss: str = "1/2N"
    intercept: Intercept = "none"
    arguments: tuple[str | int | float, ...] = ()
    """Each of "X", "y", "lam", "radius", "zeros", "step" or a number. By default X, y and lam."""
    returns: tuple[str, ...] = ()
    """Each of "w", "b" or "_". By default w, or (w, b) if the intercept is separate."""
    may_omit_b: bool = False
    """Whether None in the place of b stands for the best intercept."""
    l1_ratio: float = 1.0
    """Below 1, the solver is given lam / l1_ratio, as scikit-learn's elastic net is."""
    built_in: tuple[str, ...] = ()
    """The parts of a problem, such as "groups", that it knows. The others it gets as keywords."""
    settings: dict[str, Any] = {}
    """Parameters that the problem dictates, such as an estimator's fit_intercept."""
    path: bool = False
    """Whether a function always takes a decreasing array of lam, and returns a matrix."""
    overwrites_data: bool = False
    """Whether it has leave to change X and y, which copy_X=False gives an estimator."""

    def positional(self, X: Any, y: Any, level: Any, curvature: float) -> list[Any]:
        """The arguments of a function. `curvature` times XᵀX is the Hessian of its loss."""
        if self.intercept == "first-column":
            X = np.c_[np.ones(len(X)), X]
        if not self.arguments:
            return [X, y] if level is None else [X, y, level]
        named = {"X": X, "y": y, "lam": level, "radius": level, "zeros": np.zeros(X.shape[1])}
        if "step" in self.arguments:
            design = np.c_[np.ones(len(X)), X] if self.intercept == "separate" else X
            named["step"] = 1 / (curvature * float(np.linalg.norm(design, 2)) ** 2 or 1.0)
        return [named[item] if isinstance(item, str) else item for item in self.arguments]

    def pick(self, result: Any) -> tuple[Array, Array | None]:
        """w and b from what a function returned."""
        names = self.returns or (("w", "b") if self.intercept == "separate" else ("w",))
        if len(names) == 1:
            if (
                isinstance(result, tuple)
                and any(map(np.ndim, result[:1]))
                and len(result) == 2
                and not self.returns
            ):
                raise InputError(
                    "it returned a pair where w was expected; if that is (w, b), use --intercept"
                )
            result = [result]
        elif not isinstance(result, tuple | list) or len(result) != len(names):
            raise InputError(f"it returned {_kind(result)} where ({', '.join(names)}) was expected")
        parts = dict(zip(names, result, strict=True))
        w = numbers(parts["w"], "w")
        if self.intercept == "first-column" and w.size:
            return w.ravel()[1:], w.ravel()[:1]
        if "b" not in parts or (parts["b"] is None and self.may_omit_b):
            return w, None
        if parts["b"] is None:
            raise InputError("it returned no b")
        return w, numbers(parts["b"], "b")


def numbers(value: Any, name: str) -> Array:
    if value is not None:
        try:
            return real_array(value, name)
        except InputError:
            pass
    raise InputError(f"it returned {_kind(value)} for {name}, which is no array of real numbers")


def _kind(value: Any) -> str:
    if value is None:
        return "None"
    if isinstance(value, np.ndarray):
        return f"a {value.dtype} array of shape {value.shape}"
    length = f" of length {len(value)}" if isinstance(value, tuple | list) else ""
    return f"a {type(value).__name__}{length}"
