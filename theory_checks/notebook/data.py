"""A design and a response from whatever a user holds: arrays, a data frame or a file."""

import os
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from theory_checks.errors import InputError
from theory_checks.instances.table_columns import Columns
from theory_checks.instances.tables import Table, model_table, read_table
from theory_checks.io.numbers import Cell
from theory_checks.io.raw_table import RawTable
from theory_checks.io.reading import Reading
from theory_checks.numerics.arrays import finite_array, real_array, refuse_large, refuse_non_matrix


def table_of(
    X: Any,
    y: Any,
    target: str | int | None,
    names: Iterable[str] | None,
    select: Columns = None,
    drop: Columns = None,
) -> Table:
    """The response is `y`, or the column of X that `y` or `target` names."""
    if y is not None and target is not None:
        raise InputError("y and target both give the response; give one of them")
    if isinstance(y, str):
        y, target = None, y
    if isinstance(X, str | os.PathLike):
        if y is not None or names is not None:
            raise InputError("a file holds the response and the names: give only its target")
        return read_table(os.fspath(X), target, select=select, drop=drop)
    if y is None and target is None:
        raise InputError("give the response as y, or name its column with target")

    refuse_large(getattr(X, "shape", ()))
    is_frame = hasattr(X, "columns")
    values = _cells(X) if is_frame else finite_array(X, "X")
    refuse_non_matrix(values)
    columns = _names(X.columns if is_frame and names is None else names, values.shape[1])
    response = None
    if y is not None:
        column = _cells(y) if is_frame else finite_array(y, "y")
        if column.shape not in ((len(values),), (len(values), 1)):
            raise InputError(f"X has {len(values)} rows, but the shape of y is {column.shape}")
        if not is_frame and select is None and drop is None:  # so that X is not copied
            return Table(values, column.ravel(), Reading(_name_of(y), columns))
        if column.dtype != values.dtype:
            values, column = _as_objects(values), _as_objects(column)
        values, response = np.column_stack([values, column]), len(columns)
        columns.append(_name_of(y))
    if not len(values):
        raise InputError("X is empty")
    declared = _declared_categories(X)
    if declared and values.dtype != object:
        values = _as_objects(values)
    raw = RawTable(columns, values, response=response, categorical=declared)
    return model_table(raw, None if target is None else str(target), select, drop)


def _names(names: Iterable[str] | None, d: int) -> list[str]:
    if names is None:
        return [f"X{j}" for j in range(d)]
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise InputError(f"names must be a list with a name for each column, not {names!r}")
    columns = list(map(str, names))
    if len(columns) != d:
        raise InputError(f"X has {d:,} columns, but names has {len(columns):,}")
    return columns


def _cells(frame: Any) -> NDArray[Any]:
    try:
        values = np.asarray(frame)
    except ValueError:
        raise InputError("the data must be rectangular") from None
    return real_array(values, "X") if values.dtype.kind in "biuf" else _as_objects(values)


def _as_objects(values: NDArray[Any]) -> NDArray[Any]:
    if values.dtype.kind == "M":  # as objects, these would be counts of nanoseconds
        values = values.astype(str)
    return np.array(list(map(_cell, values.flat)), dtype=object).reshape(values.shape)


def _cell(value: object) -> Cell:
    if isinstance(value, float | Real) and abs(float(value)) < np.inf:
        return float(value)
    return "" if value is None else str(value).strip()  # NaN, NA and NaT all print as missing


def _declared_categories(frame: Any) -> frozenset[int]:
    """The columns of pandas' type category."""
    kinds = getattr(frame, "dtypes", ())
    return frozenset(j for j, kind in enumerate(kinds) if getattr(kind, "name", "") == "category")


def _name_of(y: Any) -> str:
    name = getattr(y, "name", None)
    return name if isinstance(name, str) and name else "y"
