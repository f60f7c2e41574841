"""Finding w and b in what a solver returns: tuples, lists of iterates, columns and attributes."""

import contextlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from theory_checks.errors import InputError
from theory_checks.numerics.arrays import Array, real_array
from theory_checks.solvers.convention import Convention
from theory_checks.solvers.messages import Fact
from theory_checks.solvers.parameter_names import ATTRIBUTES

Shape = tuple[int, ...]
FACTS: dict[str, Fact] = {"gap": "gap", "iterations": "iterations", "lams": "path"}
"""By their words in `returns`."""


class Returned(NamedTuple):
    w: Array
    b: Array | None
    reported: dict[Fact, Array]


class Undescribed(InputError):
    """It returned several things, and the convention does not say which is which."""


def read_answer(result: Any, model: Any, convention: Convention, X: Array, y: Array) -> Returned:
    """What the call gave, or InputError. `model` is the object, if the solver is a class."""
    if convention.guesses:
        return Returned(*_as_guessed(result, model, convention, X, y), {})
    parts = _as_declared(result, convention)
    if "iterates" in parts:
        parts["w"] = _last(parts["iterates"])
    w = numbers(parts["path"], "the path") if "path" in parts else numbers(parts["w"], "w")
    b = numbers(parts["b"], "b") if convention.returns_b else None
    return Returned(w, b, {FACTS[name]: numerical(parts[name]) for name in parts.keys() & FACTS})


def _as_declared(result: Any, convention: Convention) -> dict[str, Any]:
    """Each part of the result, under its word in `returns`."""
    if convention.attributes:
        return {part: _member(result, name) for part, name in convention.attributes.items()}
    names = convention.returns or (("w", "b") if convention.returns_b else ("w",))
    if not _has_several_parts(result, names, convention):
        if len(names) > 1:
            raise Undescribed(
                f"it returned {_kind(result)} where ({', '.join(names)}) was expected"
            )
        if isinstance(result, dict) or _is_record(result):
            raise Undescribed(f"it returned {_kind(result)} where w was expected")
        return {names[0]: result}
    # Whatever follows the last part that was declared is ignored.
    if len(result) < len(names) or (len(result) > len(names) and not convention.returns):
        parts = ", ".join(map(_kind, result[:8]))
        raise Undescribed(f"it returned ({parts}) where ({', '.join(names)}) was expected")
    return dict(zip(names, result, strict=False))


def _has_several_parts(result: Any, names: tuple[str, ...], convention: Convention) -> bool:
    """A tuple or list may also be one array, such as the entries of w or the points of a path."""
    if not isinstance(result, tuple | list):
        return False
    if len(names) > 1:
        return True
    kinds = {(type(part) is dict, getattr(part, "shape", ())) for part in result}
    has_arrays = any(shape for _, shape in kinds)
    is_one_vector = names == ("w",) and not convention.path
    return len(kinds) > 1 or (isinstance(result, tuple) and has_arrays and is_one_vector)


def _is_record(result: Any) -> bool:
    is_array = hasattr(result, "__array__") or hasattr(result, "toarray")
    return hasattr(result, "__dict__") and not is_array


def _member(result: Any, name: str) -> Any:
    try:
        return result[name] if isinstance(result, dict) else getattr(result, name)
    except (KeyError, AttributeError):
        raise Undescribed(f"it returned {_kind(result)}, which has no {name}") from None


def _as_guessed(
    result: Any, model: Any, convention: Convention, X: Array, y: Array
) -> tuple[Array, Array | None]:
    if convention.returns == ("number",):  # of a helper function
        return numbers(result, "w"), None
    has_first_column = convention.intercept == "first-column"
    shape = X.shape[1] + has_first_column, *y.shape[1:]
    w, b = _guessed(result, model, convention, shape, convention.attribute)
    if convention.intercept == "separate" and not _fits(w, shape):
        joined = _guessed(result, model, convention, (shape[0] + 1, *shape[1:]))[0]
        w, b = _split_intercept(joined, X, y, convention.b_at) or (w, b)
    elif not convention.returns_b:
        b = None
    w = numbers(w, "w")
    if has_first_column and w.size:
        return w.ravel()[1:], w.ravel()[:1] * convention.constant(len(X))
    if b is None and convention.returns_b:
        raise InputError("it returned no b")
    return w, None if b is None or convention.intercept == "none" else numbers(b, "b")


def _guessed(
    result: Any, model: Any, convention: Convention, shape: Shape, attribute: int = 0
) -> tuple[Any, Any]:
    """As `returns` says, or else by shape. What cannot be found is returned as it is."""
    names = convention.returns or (("w", "b") if convention.returns_b else ("w",))
    holder = result if model is None else model
    if convention.attributes or (model is not None and not convention.returns):
        w, b = _held(holder, convention, shape, attribute)
        if w is not None:
            return w, b
    is_sequence = isinstance(result, tuple | list)
    if len(names) > 1 and is_sequence and len(result) == len(names):
        parts = dict(zip(names, result, strict=True))
        return _last(parts["iterates"]) if "iterates" in parts else parts["w"], parts.get("b")
    if names == ("iterates",):
        return _last(result), None
    if _fits(result, shape):
        return result, None
    if isinstance(result, list) and all(_fits(item, shape) for item in result):
        return _last(result), None
    if is_sequence:
        vectors = [item for item in result if _fits(item, shape) and np.ndim(item)]
        vectors.sort(key=lambda item: isinstance(item, list))  # a list is more often a history
        scalars = (item for item in result if isinstance(item, float | np.floating | np.ndarray))
        b = next((item for item in scalars if _fits(item, shape[1:])), None)
        return (vectors[0], b) if vectors else (result, b)
    w, b = _held(holder, convention, shape)
    return result if w is None else w, b


def _split_intercept(joined: Any, X: Any, y: Any, b_at: str | None) -> tuple[Any, Any] | None:
    """w and b from one vector, in which b is first or last: whichever is nearer to a solution."""
    shape = X.shape[1] + 1, *y.shape[1:]
    if not _fits(joined, shape):
        return None
    both = _dense(joined).reshape(shape)
    splits = {"first": (both[1:], both[0]), "last": (both[:-1], both[-1])}
    return splits[b_at] if b_at else min(splits.values(), key=lambda pair: _gap(X, y, *pair))


def _gap(X: Any, y: Any, w: Any, b: Any) -> float:
    """0 just when w and b solve the lasso at some lam. The fit alone would favour a larger w."""
    residual = y - X @ w - b
    correlations = X.T @ residual
    of_w = np.abs(correlations).max() * np.abs(w).sum() - np.vdot(correlations, w)
    return float(of_w + len(y) * np.sum(residual.mean(axis=0) ** 2))


def _held(holder: Any, convention: Convention, shape: Shape, attribute: int = 0) -> tuple[Any, Any]:
    is_dict = isinstance(holder, dict)

    def candidates(part: str) -> Iterator[Any]:
        given = convention.attributes.get(part)
        for name in [given] if given else ATTRIBUTES[part]:
            for spelling in (name, f"{name}_"):
                yield holder.get(spelling) if is_dict else getattr(holder, spelling, None)

    vectors = [item for item in candidates("w") if item is not None]
    if attribute:  # the usual names have been tried, and one of its own may be the one meant
        usual = next((item for item in vectors if _fits(item, shape)), None)
        own = [item for item in getattr(holder, "__dict__", {}).values() if _fits(item, shape)]
        vectors = [item for item in own if item is not usual][attribute - 1 : attribute]
    w = next((item for item in vectors if _fits(item, shape)), vectors[0] if vectors else None)
    return w, next((item for item in candidates("b") if _fits(item, shape[1:])), None)


def _last(iterates: Any) -> Any:
    return iterates[-1] if hasattr(iterates, "__len__") and len(iterates) else iterates


def _dense(value: Any) -> Any:
    return np.asarray(value.toarray() if hasattr(value, "toarray") else value, dtype=float)


def _fits(value: Any, shape: Shape) -> bool:
    try:
        found = _dense(value).squeeze().shape
    except (TypeError, ValueError):
        return False
    return value is not None and found == tuple(size for size in shape if size != 1)


def numbers(value: Any, name: str) -> Array:
    if value is not None:
        with contextlib.suppress(InputError):
            return real_array(value, name)
    raise InputError(f"it returned {_kind(value)} for {name}, which is no array of real numbers")


def numerical(value: Any) -> Array:
    """What a solver reports, as an array. It is NaN if it is not made of numbers."""
    try:
        return real_array(value, "it")
    except InputError:
        return np.array(np.nan)


def _kind(value: Any) -> str:
    if value is None:
        return "None"
    if isinstance(value, np.ndarray):
        return f"a {value.dtype} array of shape {value.shape}"
    length = f" of length {len(value)}" if isinstance(value, tuple | list) else ""
    return f"a {type(value).__name__}{length}"
