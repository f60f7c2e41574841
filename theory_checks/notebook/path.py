"""`tc.lasso_path`: the exact path, with its events and its plot."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from theory_checks.errors import InputError
from theory_checks.instances.table_columns import Columns
from theory_checks.io.reading import Reading
from theory_checks.io.text import printable
from theory_checks.notebook.data import table_of
from theory_checks.numerics.arrays import Array, column_norms, nonnegative, real_array
from theory_checks.problems import Penalized
from theory_checks.problems.path import certified_path, refuse_long_path

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from theory_checks.reports.plots import Picture

HEADER = ("lam", "event", "column", "name", "active")


class Event(NamedTuple):
    kind: Literal["enter", "leave"]
    column: int
    """Counted from 0."""
    name: str
    lam: float


@dataclass(frozen=True, repr=False, eq=False)
class LassoPath:
    """The Lasso's solution at every lam. Between knots it is linear in lam."""

    lams: Array
    """The knots, falling from lam_max."""
    coefs: Array
    """d × knots, as scikit-learn has them, and in the units of X even with `standardize`."""
    intercepts: Array
    names: list[str]
    scales: Array | None
    """With `standardize`, what each column was divided by."""
    reading: Reading
    """How the user's table became the design."""

    @cached_property
    def events(self) -> list[Event]:
        """As lam falls. At one knot, those that leave come first, and then the lower columns."""
        signs = np.sign(self.coefs[:, :-1] + self.coefs[:, 1:]).astype(np.int8)  # of each segment
        before = np.pad(signs, ((0, 0), (1, 0)))[:, :-1]
        moves = (signs != before) & np.array([before != 0, signs != 0])
        return [
            Event("enter" if enters else "leave", j, self.names[j], self.lams.item(knot))
            for knot, enters, j in np.argwhere(moves.transpose(2, 0, 1)).tolist()
        ]

    @property
    def order(self) -> list[int]:
        """The columns, counted from 0, in the order in which they first enter."""
        return list(dict.fromkeys(event.column for event in self.events))

    def at(self, lam: ArrayLike) -> Array:
        """The coefficients at lam. For several values of lam there is a column for each."""
        return self._interpolated(self.coefs, lam)

    __call__ = at

    def intercept_at(self, lam: ArrayLike) -> Array:
        return self._interpolated(self.intercepts, lam)

    def _interpolated(self, values: Array, lam: ArrayLike) -> Array:
        wanted, lams = real_array(lam, "lam"), self.lams
        if not (wanted >= lams[-1]).all():
            raise InputError(
                f"lam must be at least {lams[-1]:g}, where this path ends, not {wanted.min():g}"
            )
        wanted = np.minimum(wanted, lams[0])
        below = np.searchsorted(-lams, -wanted)
        above = np.maximum(below - 1, 0)
        share = (wanted - lams[below]) / np.where(below, lams[above] - lams[below], 1.0)
        found: Array = (1 - share) * values[..., below] + share * values[..., above]
        return found

    def plot(self, ax: Axes | None = None, *, log: bool | None = None) -> Figure:
        """The coefficients against lam, in a new matplotlib figure or on the axes `ax`.

        The scale of lam is logarithmic if the knots would otherwise run together, or by `log`.
        """
        if ax is None:
            return self._picture(log)
        from theory_checks.reports.path_plot import draw

        coefs, y_label = self.coefs, "Coefficient"
        if self.scales is not None:
            coefs, y_label = coefs * self.scales[:, None], "Coefficient of the standardized column"
        draw(ax, self.lams, coefs, self.names, self.order, y_label=y_label, log=log)
        return ax.figure.figure

    def _picture(self, log: bool | None = None) -> Picture:
        from theory_checks.reports.plots import new_figure

        figure = new_figure("The Lasso's path", height=4.4)
        self.plot(figure.subplots(), log=log)
        return figure

    def _summary(self) -> str:
        if not self.events:
            return f"No column enters the Lasso at any lam from {self.lams[-1]:.6g} up"
        return (
            f"Lasso path: {len(self.lams):,} knots from lam = {self.lams[0]:.6g} to "
            f"{self.lams[-1]:.6g}; {len(self.order):,} of {len(self.names):,} columns enter"
        )

    def _account(self) -> list[str]:
        """What was made of a table. Of plain arrays there is nothing to say."""
        return self.reading.account if self.reading.target_position or self.reading.notes else []

    def _rows(self) -> list[list[str]]:
        active = np.cumsum([1 if event.kind == "enter" else -1 for event in self.events])
        return [
            [f"{lam:.6g}", kind, str(column), printable(name), str(count)]
            for (kind, column, name, lam), count in zip(self.events, active, strict=True)
        ]

    def __repr__(self) -> str:
        from theory_checks.reports.columns import table
        from theory_checks.reports.notebook import abridged

        events = [table([HEADER, *abridged(self._rows(), 30)], range(5))] if self.events else []
        return "\n".join([self._summary(), *events, *self._account()])

    def _repr_png_(self) -> bytes:
        return self._picture().png()

    def _repr_html_(self) -> str:
        from theory_checks.reports.notebook import measurements

        return measurements(
            self._summary(), self._account(), self._repr_png_(), HEADER, self._rows()
        )


def lasso_path(
    X: Any,
    y: Any = None,
    *,
    target: str | int | None = None,
    select: Columns = None,
    drop: Columns = None,
    intercept: bool = False,
    standardize: bool = False,
    names: Iterable[str] | None = None,
    lam_min: float = 0.0,
) -> LassoPath:
    """The minimiser of ‖y − Xw − b‖²/(2N) + lam·‖w‖₁ for every lam down to `lam_min`.

    X is an array, a data frame or a file, and the response is `y` or the column `target`. The
    result has the knots `lams`, `coefs`, `intercepts`, `events`, `order`, `at(lam)` and `plot()`.
    With `standardize`, the penalty is on the coefficients of columns of root mean square 1. Every
    point of the path is proved optimal to 1e-9, or else `Uncertified` is raised.
    """
    lam_min = nonnegative(lam_min, "lam_min")
    if len(shape := getattr(X, "shape", ())) == 2:  # before a sparse matrix is made dense
        refuse_long_path(*shape)
    table = table_of(X, y, target, names, select, drop)
    problem = Penalized(table.X, table.y, lam_min, intercept=intercept)
    (A, t), scales = problem.plain, None
    if standardize:
        scales = np.where(A.any(axis=0), column_norms(A) / math.sqrt(problem.n), 1.0)
        A = A / scales
    lams, coefs = certified_path(A, t, lam_min)
    if scales is not None:
        coefs = coefs / scales
    intercepts = np.zeros(len(lams))
    if intercept:
        intercepts[:] = [problem.best_intercept(w) for w in coefs]
    return LassoPath(lams, coefs.T, intercepts, table.columns, scales, table.reading)
