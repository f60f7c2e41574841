"""Reading a solver's parameters and tags."""

import contextlib
import inspect
import sys
from collections.abc import Mapping
from typing import Any

from theory_checks.errors import InputError, unknown
from theory_checks.solvers.messages import Description

_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


def is_estimator(solver: Any) -> bool:
    return callable(getattr(solver, "fit", None))


def describe(solver: Any, params: Mapping[str, Any]) -> Description:
    estimator = is_estimator(solver)
    if not (estimator or callable(solver)):
        raise InputError("it is neither a function nor an estimator")
    is_instance = estimator and not inspect.isclass(solver)
    signature = parameters_of(type(solver) if is_instance else solver)
    named = {name: p for name, p in signature.items() if p.kind not in _VARIADIC}
    takes_any = not signature or any(p.kind is p.VAR_KEYWORD for p in signature.values())
    for name in params:
        if name not in named and not takes_any:
            raise unknown("parameter", name, named)

    defaults = {name: p.default for name, p in named.items() if p.default is not p.empty}
    held = {name: getattr(solver, name) for name in named if is_instance and hasattr(solver, name)}
    values = {name: _plain(v) for name, v in (defaults | held | dict(params)).items()}
    defaults = {name: _plain(value) for name, value in defaults.items()}
    required = [name for name in named if name not in values]
    home = str(getattr(solver, "__module__", ""))
    package = sys.modules.get(home.partition(".")[0])
    version = getattr(package, "__version__", None)
    if estimator and not is_instance:
        # Only for its tags. Whether it can be built properly shows in the first call.
        with contextlib.suppress(Exception):
            solver = solver(**dict.fromkeys(required, 1.0), **params)
    return Description(
        is_estimator=estimator,
        parameters=values,
        required=required,
        positional=_positional(signature),
        methods=_methods(solver) if estimator else [],
        takes_any=takes_any,
        customised={name: v for name, v in defaults.items() if v != values[name]},
        fit_parameters=list(parameters_of(solver.fit)) if estimator else [],
        tags=_tags(solver),
        version={package.__name__: str(version)} if package and version else {},
        home=home,
    )


def parameters_of(function: Any) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(function).parameters
    except (TypeError, ValueError):  # compiled functions may have no signature
        return {}


def _positional(signature: Mapping[str, inspect.Parameter]) -> list[str] | None:
    if not signature or any(p.kind is p.VAR_POSITIONAL for p in signature.values()):
        return None
    return [name for name, p in signature.items() if p.kind < p.VAR_POSITIONAL]


def _methods(estimator: Any) -> list[str]:
    found = [name for name in ("predict", "set_params") if callable(getattr(estimator, name, None))]
    grid = parameters_of(getattr(estimator, "path", None)).get("alphas")
    return [*found, "path"] if grid and grid.default is not grid.empty else found


def _tags(solver: Any) -> list[str]:
    if getattr(solver, "_estimator_type", None) not in (None, "regressor"):  # the older tag
        return ["no-regressor"]
    if inspect.isclass(solver) or not hasattr(solver, "__sklearn_tags__"):
        return []
    try:
        tags = solver.__sklearn_tags__()
    except AttributeError:  # a mixin without scikit-learn's base class
        return []
    present = {
        "validates": not tags.no_validation,
        "sparse": tags.input_tags.sparse,
        "responses": not tags.target_tags.single_output,
        "no-regressor": tags.estimator_type not in (None, "regressor"),
    }
    return [name for name, holds in present.items() if holds]


def _plain(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") and not inspect.isclass(value) else value
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    if isinstance(value, int) and abs(value) >= 2**63:
        return float(value)
    if value is None or type(value) in (bool, int, float, str):
        return value
    return f"<{type(value).__name__}>"
