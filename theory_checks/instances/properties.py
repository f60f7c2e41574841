"""The properties that can be read off any problem: generated, shrunk, saved or a user's own.

Baselines store their ids, so an id never changes. `reports.properties` has the words.
"""

import numpy as np

from theory_checks.instances.family import Family
from theory_checks.numerics.arrays import Array, Sparse, column_norms, is_sparse, real_array
from theory_checks.problems import FORMS, Problem
from theory_checks.problems.penalties import L1

SCALES = ("large-x", "large-y", "small-x", "small-y")
PAIRWISE_COLUMNS = 1_000
"""Only this many columns are compared with each other."""
MANY_ENTRIES, PAIRWISE_AMONG_MANY = 100_000, 200


def properties_of(problem: Problem) -> list[str]:
    """The ids of the properties that a problem has, the rarer ones first."""
    return [name for name, present in _every_property(problem).items() if present]


def property_ids() -> list[str]:
    """Of every property that a problem of any form can have."""
    tiny = (Family(form).pose(0.5, L1(), X=np.eye(1), y=np.ones(1)) for form in FORMS)
    return list({name: None for problem in tiny for name in _every_property(problem)})


def _every_property(problem: Problem) -> dict[str, object]:
    return _of_data(problem.X, problem.y) | _of_optimum(problem) | _of_size(problem.n, problem.d)


def _of_data(X: Array, y: Array) -> dict[str, object]:
    lengths = column_norms(X)
    used = lengths[lengths > 0]
    n, d = X.shape
    is_big = n * d > MANY_ENTRIES
    compared = np.flatnonzero(lengths)[: PAIRWISE_AMONG_MANY if is_big else PAIRWISE_COLUMNS]
    unit = X[:, compared] / lengths[compared]
    products = real_array(unit.T @ unit, "X")
    cosines = np.abs(np.triu(products, 1))
    rank = np.linalg.matrix_rank(products if is_big else unit) if used.size else 0
    low, high = (real_array(ends, "X").ravel() for ends in (X.min(axis=0), X.max(axis=0)))
    i, j = np.nonzero(cosines > 1 - 1e-12)
    x_size, y_size = max(high.max(), -low.min()), np.abs(y).max()
    return {
        "zero-column": not lengths.all(),
        "zero-y": not y_size,
        "duplicate-columns": np.isclose(used[i], used[j], atol=0).any(),
        "constant-column": n > 1 and ((low == high) & (lengths > 0)).any(),
        "constant-y": (y == y[0]).all(),
        "zero-row": not (X != 0).sum(axis=1).all(),
        "repeated-rows": _distinct_rows(X) < n,
        "proportional-columns": i.size,
        "dependent-columns": used.size > n or rank < len(compared),
        "small-x": 0 < x_size < 0.05,
        "large-x": x_size > 50,
        "small-y": 0 < y_size < 0.05,
        "large-y": y_size > 50,
        "uneven-columns": used.size and used.max() > 10 * used.min(),
        "correlated-columns": (cosines > 0.9).any(),
    }


def _distinct_rows(X: Array | Sparse) -> int:
    if not is_sparse(X):
        return len({row.tobytes() for row in X})
    rows: Sparse = X.tocsr()  # type: ignore[union-attr]
    parts = map(slice, rows.indptr[:-1], rows.indptr[1:])
    return len({(rows.indices[part].tobytes(), rows.data[part].tobytes()) for part in parts})


def _of_optimum(problem: Problem) -> dict[str, object]:
    if problem.y.ndim > 1 or (best := problem.reference) is None:
        return {}
    X, y = problem.X, problem.y
    if problem.intercept:
        X, y = X if problem.is_sparse else X - X.mean(axis=0), y - y.mean()
    start, sizes = y @ X, np.abs(best.w)
    strength, active = np.abs(start), sizes > 1e-9 * sizes.max()
    return problem.level_properties(active, strength) | {
        "tied-correlations": _has_ties(strength[strength > 0]),
        "tied-active-features": _has_ties(strength[active]),
        "leaving-feature": active.any()
        and best.w[strength.argmax()] * start[strength.argmax()] <= 0,
        "negative-coefficient": (best.w[active] < 0).any(),
        "positive-coefficient": (best.w[active] > 0).any(),
        "last-feature-active": active[-1],
        "first-feature-active": active[0],
        "tiny-coefficients": active.any() and sizes[active].min() < 1e-3,
        "huge-coefficients": sizes.max() > 1e3,
        **{f"active-over-{k}": active.sum() > k for k in (500, 100, 50, 20, 10, 5)},
        "several-active-features": active.sum() > 1,
    }


def _has_ties(values: Array) -> bool:
    ranked = np.sort(values)
    return bool((np.diff(ranked) <= 1e-12 * ranked[1:]).any())


def _of_size(n: int, d: int) -> dict[str, object]:
    steps = (65536, 10000, 4096, 1000, 512, 256, 200, 128, 100, 64, 50, 32, 20, 16, 10)
    return {
        "one-row": n == 1,
        "one-column": d == 1,
        "square": n == d,
        "wide": d > n,
        "tall": n > d,
        "odd-d": d % 2,
        "odd-n": n % 2,
        **{f"d-over-{k}": d > k for k in steps},
        **{f"n-over-{k}": n > k for k in steps},
    }
