"""Calling a function or a class with the arguments that its convention names."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial, update_wrapper
from typing import Any

import numpy as np

from theory_checks.solvers.convention import Convention, Value
from theory_checks.solvers.describe import parameters_of
from theory_checks.solvers.parameter_names import Role, role_of, with_role

Values = dict[str, Any]
"""What the names in a convention stand for, in one call."""
DERIVED: dict[str, Callable[[Any, Any], Any]] = {
    "X.T": lambda X, y: X.T,
    "y.T": lambda X, y: y.reshape(len(y), -1).T,
    "X.T@X": lambda X, y: X.T @ X,
    "X.T@y": lambda X, y: X.T @ y,
}


def values_for(convention: Convention, X: Any, y: Any, level: Any) -> Values:
    if convention.intercept == "first-column":
        X = np.c_[np.full(len(X), convention.constant(len(X))), X]
    n, d = X.shape
    if convention.y_shape == "column":
        y = y.reshape(n, -1)
    if convention.transpose:
        X = np.ascontiguousarray(X.T)
    if convention.sparse:
        from scipy import sparse

        X = sparse.csc_matrix(X)
    values = {"X": X, "y": y, "N": n, "d": d, "none": None, "zeros": np.zeros((d, *y.shape[1:]))}
    passed = convention.passed()
    values |= {name: derive(X, y) for name, derive in DERIVED.items() if name in passed}
    if convention.level_name:
        values |= {convention.level_name: level, "lams": level}
    return values


def resolved(values: Values, items: Mapping[str, Value]) -> Values:
    return {name: _value(values, item) for name, item in items.items()}


def _value(values: Values, item: Value) -> Any:
    if not isinstance(item, str):
        return item
    return item[1:-1] if item.startswith("'") else values.get(item)


def call_as_told(
    target: Any, convention: Convention, values: Values, parts: Values, settings: Values
) -> tuple[Any, Any]:
    """What the call returned, and the object if the target is a class.

    `parts` are further keywords. `settings` replace parameters of the solver's own.
    """
    passed = convention.passed()
    data = [name for name in ("X", "y", convention.level_name) if name and name not in passed]
    parts = {name: part for name, part in parts.items() if name not in passed}
    invoke, function, model = partial(_invoke, settings), target, None
    if not convention.guesses:
        invoke, parts = partial(_invoke, {}), parts | settings
    elif inspect.isclass(target):
        model, data = _constructed(target, convention, values, parts, settings, data)
        function = getattr(model, convention.method)
    if convention.guesses:
        own = parameters_of(function)
        if not any(each.kind is each.VAR_KEYWORD for each in own.values()):
            parts = {name: part for name, part in parts.items() if name in own}
    arguments = data if convention.arguments is None else convention.arguments
    keywords = parts | resolved(values, convention.keywords)
    return invoke(function, [_value(values, item) for item in arguments], keywords), model


def _constructed(
    cls: Any, convention: Convention, values: Values, parts: Values, tuned: Values, data: list[str]
) -> tuple[Any, list[str]]:
    """The object, and those of X, y and the level that are left for its method."""
    own, arguments = parameters_of(cls), list[Value]()
    offered = parts | {"fit_intercept": convention.intercept == "separate"}
    keywords = {name: part for name, part in offered.items() if name in own}
    if isinstance(convention.constructor, dict):
        keywords |= resolved(values, convention.constructor)
    elif convention.constructor is not None:
        arguments += convention.constructor
    else:
        # By default the constructor gets every value that the method has no parameter for.
        late = _taken_by_the_method(cls, convention, data)
        early, data = [name for name in data if name not in late], late
        if convention.level_name in early and (names := with_role(Role.LEVEL, own)):
            keywords[names[0]] = values[early.pop()]
        arguments += early
    held = resolved(values, convention.object_globals())
    model = _invoke(tuned, _holding(cls, held), [_value(values, a) for a in arguments], keywords)
    for name, given in held.items():
        setattr(model, name, given)
    return model, data


def _taken_by_the_method(cls: Any, convention: Convention, data: list[str]) -> list[str]:
    if convention.arguments is not None:
        return []
    names = list(parameters_of(getattr(cls, convention.method)))[1:]
    roles = [Role.LEVEL if name == convention.level_name else role_of(name) for name in names]
    takes_data, takes_level = roles.count(None) >= 2, Role.LEVEL in roles
    return [name for name in data if (takes_data if name in ("X", "y") else takes_level)]


def _holding(cls: Any, held: Values) -> Any:
    """The class, except that its constructor gets these attributes whatever it sets them to."""
    if not held:
        return cls

    def construct(*args: Any, **keywords: Any) -> Any:
        own = cls.__setattr__
        cls.__setattr__ = lambda model, name, given: own(model, name, held.get(name, given))
        try:
            return cls(*args, **keywords)
        finally:
            cls.__setattr__ = own

    return update_wrapper(construct, cls, updated=())


def _invoke(tuned: Values, function: Any, args: list[Any], keywords: Values) -> Any:
    """The `tuned` numbers replace those that the call would have, also by position."""
    if not tuned:
        return function(*args, **keywords)
    bound = inspect.signature(function).bind(*args, **keywords)
    bound.apply_defaults()
    for name, own in bound.arguments.items():
        if name in tuned and isinstance(own, int | float):
            bound.arguments[name] = tuned[name]
            if role_of(name) is Role.ITERATIONS:  # more would not fit in the time of a call
                bound.arguments[name] = min(tuned[name], max(20 * int(own), 2_000))
    return function(*bound.args, **bound.kwargs)
