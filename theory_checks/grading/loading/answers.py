"""Finding w and b in tuples, lists of iterates, columns and attributes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from theory_checks.grading.loading.calling import Calling

_USUAL = {
    "w": ("coef_", "w", "weights", "beta", "theta", "coef", "coefficients", "weight", "W", "x"),
    "b": ("intercept_", "b", "intercept", "bias", "w0", "beta0"),
}


def find_answer(
    result: Any, model: Any, calling: Calling, shape: tuple[int, ...], attribute: int = 0
) -> tuple[Any, Any]:
    """As `returns` says or else by shape. What cannot be found is left for the engine to refuse."""
    names = calling.returns or (("w", "b") if calling.returns_b else ("w",))
    holder = result if model is None else model
    if calling.attributes or (model is not None and not calling.returns):
        w, b = _held(holder, calling, shape, attribute)
        if w is not None:
            return w, b
    is_sequence = isinstance(result, tuple | list)
    if len(names) > 1 and is_sequence and len(result) == len(names):
        parts = dict(zip(names, result, strict=True))
        return _last(parts["iterates"]) if "iterates" in parts else parts["w"], parts.get("b")
    if names == ("iterates",):
        return _last(result), None
    if fits(result, shape):
        return result, None
    if isinstance(result, list) and all(fits(item, shape) for item in result):
        return _last(result), None
    if is_sequence:
        vectors = [item for item in result if fits(item, shape) and np.ndim(item)]
        vectors.sort(key=lambda item: isinstance(item, list))  # a list is more often a history
        numbers = (item for item in result if isinstance(item, float | np.floating | np.ndarray))
        b = next((item for item in numbers if fits(item, shape[1:])), None)
        return (vectors[0], b) if vectors else (result, b)
    w, b = _held(holder, calling, shape)
    return result if w is None else w, b


def split_intercept(joined: Any, X: Any, y: Any, b_at: str | None) -> tuple[Any, Any] | None:
    """w and b from one vector, in which b is first or last: whichever is nearer to a solution."""
    shape = X.shape[1] + 1, *y.shape[1:]
    if not fits(joined, shape):
        return None
    both = dense(joined).reshape(shape)
    splits = {"first": (both[1:], both[0]), "last": (both[:-1], both[-1])}
    return splits[b_at] if b_at else min(splits.values(), key=lambda pair: _gap(X, y, *pair))


def _gap(X: Any, y: Any, w: Any, b: Any) -> float:
    """0 just when w and b solve the lasso at some lam. The fit alone would favour a larger w."""
    residual = y - X @ w - b
    pull = X.T @ residual
    of_w = np.abs(pull).max() * np.abs(w).sum() - np.vdot(pull, w)
    return float(of_w + len(y) * np.sum(residual.mean(axis=0) ** 2))


def _held(
    holder: Any, calling: Calling, shape: tuple[int, ...], attribute: int = 0
) -> tuple[Any, Any]:
    is_dict = isinstance(holder, dict)

    def candidates(part: str) -> Iterator[Any]:
        for name in [calling.attributes[part]] if part in calling.attributes else _USUAL[part]:
            for spelling in (name, f"{name}_"):
                yield holder.get(spelling) if is_dict else getattr(holder, spelling, None)

    vectors = [item for item in candidates("w") if item is not None]
    if attribute:  # the usual names have been tried, and one of its own may be the one meant
        usual = next((item for item in vectors if fits(item, shape)), None)
        own = [item for item in getattr(holder, "__dict__", {}).values() if fits(item, shape)]
        vectors = [item for item in own if item is not usual][attribute - 1 : attribute]
    w = next((item for item in vectors if fits(item, shape)), vectors[0] if vectors else None)
    return w, next((item for item in candidates("b") if fits(item, shape[1:])), None)


def _last(iterates: Any) -> Any:
    return iterates[-1] if hasattr(iterates, "__len__") and len(iterates) else iterates


def dense(value: Any) -> Any:
    return np.asarray(value.toarray() if hasattr(value, "toarray") else value, dtype=float)


def fits(value: Any, shape: tuple[int, ...]) -> bool:
    try:
        found = dense(value).squeeze().shape
    except (TypeError, ValueError):
        return False
    return value is not None and found == tuple(size for size in shape if size != 1)
