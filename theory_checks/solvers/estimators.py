"""Fitting an estimator in the manner of scikit-learn, and reading what it then holds."""

import copy
import inspect
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from theory_checks.numerics.arrays import Array
from theory_checks.solvers.answers import Returned, numbers, numerical
from theory_checks.solvers.arguments import Values
from theory_checks.solvers.convention import Convention
from theory_checks.solvers.messages import Fact, Request

ALWAYS_READ: dict[Fact, str] = {"gap": "dual_gap_", "level": "alpha_"}
READ_ON_REQUEST: dict[str | None, dict[Fact, str]] = {
    "attributes": {
        "coefficients": "coef_",
        "intercept": "intercept_",
        "iterations": "n_iter_",
        "columns": "n_features_in_",
    },
    "grid": {"grid": "alphas_"},
    "folds": {"grid": "alphas_", "losses": "mse_path_", "fold-coefficients": "coef_path_"},
}
LOOSE = 0.5
TOLD_TO_A_PATH = ("tol", "max_iter", "l1_ratio", "positive")


class Fitter:
    """Holds the estimator of the last call, since the next may go on with it."""

    def __init__(self) -> None:
        self.estimator: Any = None

    def __call__(
        self, solver: Any, request: Request, convention: Convention, values: Values, parts: Values
    ) -> Callable[[], Returned]:
        X, y, settings, call = values["X"], values["y"], parts | request.settings, request.call
        fitting = {k: settings.pop(k) for k in ("sample_weight",) if k in request.parts}
        name = None if call.reads == "grid" else convention.level_name
        if name:
            settings[name] = values[name] if convention.chooses else float(np.min(values[name]))
        if call.reuses == "answer":
            settings["warm_start"] = True
        if call.is_set_later:
            self.estimator = _set_later(solver, settings, convention)
        else:
            goes_on = request.continues and call.reuses in ("estimator", "answer")
            self.estimator = _configured(solver, self.estimator if goes_on else None, settings)
        if call.is_path:
            return _path(self.estimator, X, y, values[name] if name else None, convention)
        self.estimator.fit(X, y, **fitting)
        return lambda: _read(self.estimator, request, convention)


def _configured(solver: Any, estimator: Any, settings: Values) -> Any:
    """The estimator of the call before, or else a new one, with these settings."""
    if estimator is None:
        if inspect.isclass(solver):
            return solver(**settings)
        estimator = copy.deepcopy(solver)
        for fitted in [name for name in vars(estimator) if re.fullmatch(r"[^_].*_", name)]:
            delattr(estimator, fitted)
    if hasattr(estimator, "set_params"):
        estimator.set_params(**settings)
    elif inspect.isclass(solver) and not settings.keys() <= vars(estimator).keys():
        return solver(**settings)  # it keeps its settings under other names
    else:
        vars(estimator).update(settings)
    return estimator


def _set_later(solver: Any, settings: Values, convention: Convention) -> Any:
    """Built for another problem, and then told this one, as a grid search does it."""
    held = vars(_configured(solver, None, settings))
    taken = inspect.signature(solver if inspect.isclass(solver) else type(solver)).parameters
    right = {
        name: settings.get(name, held.get(name))
        for name in ("fit_intercept", "positive", "l1_ratio", "weights", *convention.tolerances)
        if name in taken and (name in settings or name in held)
    }
    if convention.level_name:
        right[convention.level_name] = settings[convention.level_name]
    others = {k: LOOSE if k in convention.tolerances else _another(v) for k, v in right.items()}
    estimator = _configured(solver, None, settings | others)
    estimator.set_params(**right)
    return estimator


def _another(value: Any) -> Any:
    if isinstance(value, bool):
        return not value
    return value / 100 if isinstance(value, int | float | np.ndarray) else value


def _path(
    estimator: Any, X: Array, y: Array, levels: Array | None, convention: Convention
) -> Callable[[], Returned]:
    keywords = {} if levels is None else {"alphas": levels}
    if isinstance(inspect.getattr_static(estimator, "path"), staticmethod):
        # Such as scikit-learn's, which must be told the settings again.
        keywords |= {k: getattr(estimator, k) for k in TOLD_TO_A_PATH if hasattr(estimator, k)}
    if convention.intercept != "none":  # a path has none, and `fit` centres the data for it
        X, y = X - X.mean(axis=0), y - y.mean(axis=0)
    path = estimator.path(X, y, **keywords)
    return lambda: Returned(
        numbers(path[1], "the path"), None, {"path": numerical(path[0])} if levels is None else {}
    )


def _read(estimator: Any, request: Request, convention: Convention) -> Returned:
    w, b = numbers(getattr(estimator, "coef_", None), "coef_").T, None
    if convention.intercept != "none":
        b = numbers(getattr(estimator, "intercept_", None), "intercept_")
    names = ALWAYS_READ | READ_ON_REQUEST.get(request.call.reads, {})
    facts = {fact: getattr(estimator, name, None) for fact, name in names.items()}
    reported = {fact: numerical(value) for fact, value in facts.items() if value is not None}
    if request.unseen is not None:
        reported |= _predictions(estimator, request.unseen, convention)
    return Returned(w, b, reported)


def _predictions(estimator: Any, rows: Array, convention: Convention) -> dict[Fact, Array]:
    asked: dict[Fact, Any] = {"predictions": rows.copy(), "one-prediction": rows[:1].copy()}
    if "sparse" in convention.offers:
        from scipy import sparse

        asked["sparse-predictions"] = sparse.csr_matrix(rows)
    return {fact: numerical(estimator.predict(X)) for fact, X in asked.items()}
