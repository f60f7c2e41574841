"""All guessing from the names that solvers give their parameters."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from typing import Any


class Role(Enum):
    TOLERANCE = auto()
    ITERATIONS = auto()
    STEP = auto()
    LEVEL = auto()


_ROLES = {
    Role.TOLERANCE: r".*tol.*|eps.*|(conv|stop)\w*|precision|delta|thresh",
    Role.ITERATIONS: r".*(iter|sweeps|epochs|steps|passes|cycles).*|(max|num|n)?_?it",
    Role.STEP: r"step(_?size)?|lr|learning_?rate|eta",
    Role.LEVEL: r"\w*lam\w*|lmb?d\w*|alpha|l1\w*|reg\w*|penalty|radius|l",
}
START_KEYWORDS = ("w0", "w_init", "coef_init", "beta_init", "x0")
"""The names by which a function may take a start vector."""
ATTRIBUTES = {
    "w": ("coef_", "w", "weights", "beta", "theta", "coef", "coefficients", "weight", "W", "x"),
    "b": ("intercept_", "b", "intercept", "bias", "w0", "beta0"),
}
"""Where an object may keep its answer."""

_OFF = (None, False, 0, "deprecated")
SWITCHES: dict[str, tuple[Any, ...]] = {
    **dict.fromkeys(("normalize", "standardize", "standardise", "scale_predictors"), _OFF),
    **dict.fromkeys(("lower_bounds", "upper_bounds", "bounds", "A_ineq", "b_ineq"), _OFF),
    **dict.fromkeys(("n_nonzero_coefs", "cv", "datafit", "refit", "alpha_search", "relax"), _OFF),
    "jitter": _OFF,
    **dict.fromkeys(("P1", "P2"), ("identity", None)),
    "family": ("normal", "gaussian", None),
    "link": ("identity", "auto", None),
    "loss": ("squared_error", "squared", "ls", None),
    "penalty": ("l1", "lasso", "elasticnet", None),
}
"""No experiment can guess the values of a switch, so these say which would give our objective."""


def role_of(name: str) -> Role | None:
    fitting = (role for role, names in _ROLES.items() if re.fullmatch(f"(?i)_?(?:{names})", name))
    return next(fitting, None)


def with_role(role: Role, names: Iterable[str]) -> list[str]:
    found = [name for name in names if role_of(name) is role]
    # Beside a tolerance, a delta is more likely a part of the loss, as in Huber's.
    return [name for name in found if name != "delta"] or found


def estimator_levels(level_name: str | None) -> tuple[str, ...]:
    """The parameters by which an estimator may take a form's level, the likeliest first."""
    if level_name is None:
        return ()
    return ("alpha",) if level_name == "lam" else (level_name, "alpha")
