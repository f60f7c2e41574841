"""A design and a response from whatever a user holds: arrays, a data frame or a file."""

import os
from collections.abc import Iterable
from typing import Any

import numpy as np

from theory_checks.errors import InputError
from theory_checks.instances.tables import Table, read_table
from theory_checks.io.data_table import column_index
from theory_checks.numerics.arrays import Array, real_array, refuse_large, refuse_non_matrix


def table_of(X: Any, y: Any, target: str | int | None, names: Iterable[str] | None) -> Table:
    """The response is `y`, or the column of X that `y` or `target` names."""
    if y is not None and target is not None:
        raise InputError("y and target both give the response; give one of them")
    if isinstance(y, str):
        y, target = None, y
    if y is None and target is None:
        raise InputError("give the response as y, or name its column with target")
    if isinstance(X, str | os.PathLike):
        if y is not None or names is not None:
            raise InputError("a file holds the response and the names: give only its target")
        return read_table(os.fspath(X), str(target))
    values, columns = _named_columns(X, names)
    if y is not None:
        return Table(values, _response(y, len(values)), columns, _name_of(y))
    j = column_index(columns, str(target))
    if len(columns) < 2:
        raise InputError(f"X has no column other than {columns[j]!r}")
    name = columns.pop(j)
    return Table(np.delete(values, j, axis=1), values[:, j], columns, name)


def _named_columns(X: Any, names: Iterable[str] | None) -> tuple[Array, list[str]]:
    refuse_large(getattr(X, "shape", ()))
    is_frame = hasattr(X, "columns")
    values = np.asarray(X) if is_frame else real_array(X, "X")
    refuse_non_matrix(values)
    d = values.shape[1]
    if names is None:
        names = X.columns if is_frame else [f"X{j}" for j in range(d)]
    elif isinstance(names, str) or not isinstance(names, Iterable):
        raise InputError(f"names must be a list with a name for each column, not {names!r}")
    columns = list(map(str, names))
    if len(columns) != d:
        raise InputError(f"X has {d:,} columns, but names has {len(columns):,}")
    if is_frame and columns:
        values = np.column_stack(list(map(_numbers, values.T, columns)))
    return values, columns


def _numbers(column: Any, name: str) -> Array:
    remedy = "nothing is imputed or encoded, so correct it or drop it"
    try:
        values = real_array(column, name)
    except InputError:
        raise InputError(f"the column {name!r} has a value that is no number; {remedy}") from None
    if not (finite := np.isfinite(values)).all():
        raise InputError(
            f"the column {name!r} is missing or infinite at position {finite.argmin()}; {remedy}"
        )
    return values


def _response(y: Any, n: int) -> Array:
    values = real_array(y, "y")
    if values.shape not in ((n,), (n, 1)):
        raise InputError(f"X has {n} rows, but the shape of y is {values.shape}")
    return values.ravel()


def _name_of(y: Any) -> str:
    name = getattr(y, "name", None)
    return name if isinstance(name, str) and name else "y"
