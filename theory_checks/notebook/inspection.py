"""`tc.inspect`: which guarantees apply to a user's own design."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from theory_checks.errors import InputError
from theory_checks.geometry import inspection
from theory_checks.geometry.design import valid_support
from theory_checks.instances.table_columns import Columns
from theory_checks.instances.tables import Table
from theory_checks.io.raw_table import column_index
from theory_checks.io.text import write_whole
from theory_checks.notebook.data import table_of
from theory_checks.reports import inspection as wording
from theory_checks.reports import notebook
from theory_checks.reports.columns import Section
from theory_checks.reports.outputs import refuse_unwritable


class ShownInspection(inspection.Inspection):
    """The figures of `inspect`, named as in its JSON, which show themselves with their meanings."""

    def __repr__(self) -> str:
        return wording.as_text(self)

    def _repr_html_(self) -> str:
        figures = (Section(*each) for each in wording.sections_of(self).items())
        data = [Section("Data", [], "; ".join(self.reading.account))] if self.reading else []
        return notebook.sections([*data, *figures])


def inspect(
    X: Any,
    y: Any = None,
    *,
    target: str | int | None = None,
    select: Columns = None,
    drop: Columns = None,
    names: Iterable[str] | None = None,
    support: str | Iterable[str] | Iterable[int] | None = None,
    lam: float | None = None,
    sigma: float | None = None,
    intercept: bool = False,
    standardize: bool = False,
    json: str | os.PathLike[str] | None = None,
) -> ShownInspection:
    """Say which of the Lasso's guarantees apply to a design.

    X is an array, a data frame or a file, and the response is `y` or the column `target`.
    `support` is names, indices or a mask. The other keywords are those of `theory-checks inspect`.
    """
    if json is not None:
        refuse_unwritable(Path(json))
        if isinstance(X, str | os.PathLike) and Path(X).resolve() == Path(json).resolve():
            raise InputError(f"writing the figures to {json} would overwrite the data")
    table = table_of(X, y, target, names, select, drop)
    found = inspection.inspect(
        *table,
        support=None if support is None else _indices(support, table),
        lam=lam,
        sigma=sigma,
        intercept=bool(intercept),
        standardize=bool(standardize),
    )
    found = replace(found, reading=table.reading)
    if json is not None:
        write_whole(Path(json), wording.as_json(found))
    return ShownInspection(**vars(found))


def _indices(support: Any, table: Table) -> list[int]:
    is_one = isinstance(support, str) or not isinstance(support, Iterable)
    items = [support] if is_one else list(support)
    if not all(isinstance(item, str) for item in items):
        return np.flatnonzero(valid_support(items, len(table.columns))).tolist()
    names = [n for item in items for n in ([item] if item in table.columns else item.split(","))]
    if table.target in names and table.target not in table.columns:
        raise InputError(f"{table.target!r} is the target, so it cannot be in the support")
    categories = table.reading.indicators
    names = [each for name in names for each in categories.get(name.strip(), [name])]
    return [column_index(table.columns, name) for name in names]
