"""Solvers with one planted fault each, with the options to check them under and the words that
the diagnosis must contain."""

import os
import runpy
from pathlib import Path

import numpy as np

right = runpy.run_path(str(Path(__file__).with_name("right.py")))
lasso, ball, plain_descent = right["lasso"], right["ball"], right["plain_descent"]
FAULTS = {}


def fault(says="", **options):
    def register(solve):
        FAULTS[solve.__name__] = says, options
        return solve

    return register


def soft(z, t):
    return np.sign(z) * np.maximum(np.abs(z) - t, 0)


def on(kept, X, y, lam):
    w = np.zeros(X.shape[1])
    if len(w[kept]):
        w[kept] = lasso(X[:, kept], y, lam)
    return w


def lengths(X):
    return np.where(X.any(axis=0), np.linalg.norm(X, axis=0), 1.0)


def sweeps(X, y, lam, count, tol=0.0, squares=None):
    w, squares = np.zeros(X.shape[1]), lengths(X) ** 2 if squares is None else squares
    r = y.copy()
    for _ in range(count):
        old = w.copy()
        for j in range(len(w)):
            w[j] = soft(X[:, j] @ r + squares[j] * old[j], len(y) * lam) / squares[j]
            r -= X[:, j] * (w[j] - old[j])
        if not np.abs(w - old).max() > tol:
            break
    return w


# Another convention.


@fault("lam × 1/N; if its loss factor is meant to be 1/2, use --loss 1/2")
def missing_n(X, y, lam):
    return lasso(X, y, lam / len(y))


@fault("lam × 1/(2N); if its loss factor is meant to be 1, use --loss 1")
def missing_2n(X, y, lam):
    return lasso(X, y, lam / len(y) / 2)


@fault("lam × 1/2; if its loss factor is meant to be 1/N, use --loss 1/N")
def half_lam(X, y, lam):
    return lasso(X, y, lam / 2)


@fault("lam × N")
def times_n(X, y, lam):
    return lasso(X, y, lam * len(y))


@fault("lam × 2")
def twice_lam(X, y, lam):
    return lasso(X, y, 2 * lam)


@fault("lam × N/(N − 1)")
def bessel(X, y, lam):
    return lasso(X, y, lam * len(y) / max(len(y) - 1, 1))


@fault("lam × 1.01")
def one_percent_more(X, y, lam):
    return lasso(X, y, 1.01 * lam)


@fault("lam × 1/√N")
def root_n(X, y, lam):
    return lasso(X, y, lam / np.sqrt(len(y)))


@fault("ignores lam")
def least_squares(X, y, lam):
    return np.linalg.lstsq(X, y)[0]


@fault("returns zeros")
def zeros(X, y, lam):
    return np.zeros(X.shape[1])


# Another objective.


@fault("centres the data")
def centres(X, y, lam):
    return lasso(X - X.mean(axis=0), y - y.mean(), lam)


@fault("standardises")
def standardises(X, y, lam):
    return lasso(X / lengths(X), y, lam) / lengths(X)


@fault("assumes unit columns")
def unit_columns(X, y, lam):
    return sweeps(X, y, lam, 300, 1e-12 * np.abs(y).max(), np.ones(X.shape[1]))


@fault("adds a ridge term")
def ridge(X, y, lam):
    n, d = X.shape
    A = np.r_[X, np.sqrt(0.01 * n) * np.eye(d)]
    return lasso(A, np.r_[y, np.zeros(d)], lam * n / (n + d))


@fault("refits")
def refits(X, y, lam):
    w = lasso(X, y, lam)
    w[w != 0] = np.linalg.lstsq(X[:, w != 0], y)[0]
    return w


@fault("the last one stays 0")
def skips_last(X, y, lam):
    return on(slice(-1), X, y, lam)


@fault("penalises the intercept", intercept=True)
def penalised_intercept(X, y, lam):
    w = lasso(np.c_[np.ones(len(y)), X], y, lam)
    return w[1:], w[0]


@fault("b is not", intercept=True)
def intercept_is_mean(X, y, lam):
    return right["with_intercept"](X, y, lam)[0], y.mean()


# Stopping.


@fault("one sweep")
def one_sweep(X, y, lam):
    return sweeps(X, y, lam, 1)


@fault("stops early")
def ten_sweeps(X, y, lam):
    return sweeps(X, y, lam, 10)


@fault("stops early")
def thirty_sweeps(X, y, lam, max_iter=30):
    return sweeps(X, y, lam, max_iter, 1e-9 * np.abs(y).max() / lengths(X).max())


@fault("absolute tolerance")
def rounds_small_to_zero(X, y, lam):
    w = lasso(X, y, lam)
    return np.where(np.abs(w) < 1e-10, 0, w)


@fault("absolute tolerance")
def short_columns_are_zero(X, y, lam):
    return on(np.linalg.norm(X, axis=0) > 1e-5, X, y, lam)


@fault("limited to ±1e+09")
def clips_large(X, y, lam):
    return lasso(X, y, lam).clip(-1e9, 1e9)


@fault("absolute tolerance")
def floors_lam(X, y, lam):
    return lasso(X, y, max(lam, 1e-10))


@fault("zeroes small coefficients")
def drops_relatively_small(X, y, lam):
    w = lasso(X, y, lam)
    return np.where(np.abs(w) < 1e-3 * np.abs(w).max(), 0, w)


@fault()
def short_path(X, y, lam):
    return lasso(X, y, max(lam, 0.004 * np.abs(X.T @ y).max() / len(y)))


@fault("lam just under lam_max")
def gives_up_near_lam_max(X, y, lam):
    return lasso(X, y, lam) * (lam < 0.99 * np.abs(X.T @ y).max() / len(y))


# Screening, working sets and sizes.


@fault("leaves out a needed feature")
def strong_rule(X, y, lam):
    start = np.abs(X.T @ y) / len(y)
    return on(start >= 2 * lam - start.max(), X, y, lam)


@fault("leaves out a needed feature")
def drops_the_uncorrelated(X, y, lam):
    start = np.abs(X.T @ y)
    return on(start > 1e-6 * start.max(), X, y, lam)


@fault("leaves out a needed feature")
def one_recheck(X, y, lam):
    kept = np.abs(X.T @ y) > len(y) * lam
    kept |= np.abs(X.T @ (y - X @ on(kept, X, y, lam))) > len(y) * lam
    return on(kept, X, y, lam)


@fault()
def slack_recheck(X, y, lam):
    kept = np.abs(X.T @ y) > len(y) * lam
    while True:
        w = on(kept, X, y, lam)
        missed = ~kept & (np.abs(X.T @ (y - X @ w)) > 1.02 * len(y) * lam)
        if not missed.any():
            return w
        kept |= missed


@fault()
def best_hundred(X, y, lam):
    return on(np.argsort(-np.abs(X.T @ y))[:100], X, y, lam)


@fault("at most 128 features")
def at_most_128_active(X, y, lam):
    return on(np.argsort(-np.abs(lasso(X, y, lam)))[:128], X, y, lam)


@fault("only the first 256")
def first_256_columns(X, y, lam):
    return on(slice(256), X, y, lam)


@fault("only the first 128")
def first_128_rows(X, y, lam):
    return lasso(X[:128], y[:128], lam)


@fault("whole blocks of 64")
def loses_a_block_remainder(X, y, lam):
    d = X.shape[1]
    return on(slice(d - d % 64 if d > 64 else d), X, y, lam)


@fault("N = d")
def transposes_square(X, y, lam):
    return lasso(X.T if X.shape[1] == len(y) else X, y, lam)


@fault("d > N")
def other_lam_when_wide(X, y, lam):
    return lasso(X, y, lam * max(1, X.shape[1] / len(y)))


# Degenerate data.


@fault("a zero column")
def divides_by_zero_column(X, y, lam):
    return lasso(X, y, lam) * X.any(axis=0) / X.any(axis=0)


@fault("y = 0")
def normalises_by_y(X, y, lam):
    return lasso(X, y, lam) * np.linalg.norm(y) / np.linalg.norm(y)


@fault("a constant column")
def drops_constant_columns(X, y, lam):
    return on(np.ptp(X, axis=0) > 0 if len(y) > 1 else slice(None), X, y, lam)


@fault("repeated rows")
def drops_repeated_rows(X, y, lam):
    rows = np.sort(np.unique(X, axis=0, return_index=True)[1])
    return lasso(X[rows], y[rows], lam)


@fault("a zero row")
def drops_zero_rows(X, y, lam):
    rows = X.any(axis=1) | ~X.any()
    return lasso(X[rows], y[rows], lam)


@fault("duplicate columns")
def copies_to_duplicates(X, y, lam):
    _, first, group = np.unique(X, axis=1, return_index=True, return_inverse=True)
    return lasso(X[:, first], y, lam)[group.ravel()]


@fault("N = 1")
def squeezes(X, y, lam):
    return lasso(X if X.shape[1] == 1 else X.squeeze(), y, lam)


@fault()
def strict_at_lam_max(X, y, lam):
    start = np.abs(X.T @ y) / len(y)
    if start.max() and np.isclose(lam, start.max(), rtol=1e-14, atol=0):
        raise IndexError("no feature entered")
    return lasso(X, y, lam)


# Columns that are short, uncentred or in correlated groups, and lam = 0.


def relative_lengths(X):
    return np.linalg.norm(X, axis=0) / (np.linalg.norm(X, axis=0).max() or 1.0)


@fault("drops short columns")
def drops_very_short_columns(X, y, lam):
    return on(relative_lengths(X) > 2e-6, X, y, lam)


@fault()
def halves_short_columns(X, y, lam):
    return lasso(X, y, lam) * np.where(relative_lengths(X) < 1.5e-4, 0.5, 1.0)


@fault()
def pads_the_curvatures(X, y, lam):
    n, d = X.shape
    return lasso(
        np.r_[X, 1e-6 * lengths(X).max() * np.eye(d)], np.r_[y, np.zeros(d)], lam * n / (n + d)
    )


@fault()
def floors_the_curvatures(X, y, lam):
    return lasso(X, y, lam) * np.minimum(1, relative_lengths(X) / 3e-5) ** 2


@fault("leaves out a needed feature", intercept=True)
def takes_years_for_constants(X, y, lam):
    varies = X.std(axis=0) > 1e-2 * np.abs(X.mean(axis=0))
    return right["with_intercept"](X * varies, y, lam)


@fault(intercept=True)
def centres_in_single_precision(X, y, lam):
    centre = X.mean(axis=0)
    coarse = np.abs(centre) > 1e7 * X.std(axis=0)
    centred = np.where(coarse, X.astype(np.float32) - centre.astype(np.float32), X - centre)
    w = lasso(centred * X.std(axis=0).astype(bool), y - y.mean(), lam)
    return w, y.mean() - centre @ w


@fault(intercept=True)
def means_in_single_precision(X, y, lam):
    centre = X.mean(axis=0)
    centre = np.where(X.std(axis=0) > 1, centre.astype(np.float32), centre)
    w = lasso(X - centre, y - y.mean(), lam)
    return w, y.mean() - centre @ w


@fault()
def keeps_one_of_a_correlated_group(X, y, lam):
    cosines = np.abs(np.tril((X / lengths(X)).T @ (X / lengths(X)), -1))
    return on(~((cosines > 0.9995) & (cosines < 1 - 1e-12)).any(axis=1), X, y, lam)


@fault("lam = 0")
def zero_at_lam_zero(X, y, lam):
    return lasso(X, y, lam) * (lam > 0)


# Calls and sequences.


@fault()
def overwrites_y(X, y, lam):
    w = lasso(X, y, lam)
    y -= X @ w
    return w


@fault()
def scales_x_and_back(X, y, lam):
    w = lasso(X, y, lam)
    X /= 3.1
    X *= 3.1
    return w


@fault("Fortran order")
def assumes_c_order(X, y, lam):
    return lasso(X.ravel(order="K").reshape(X.shape), y, lam)


_kept = {}


@fault("keeps state")
def caches_by_shape(X, y, lam):
    return lasso(_kept.setdefault(X.shape, X.copy()), y, lam)


@fault("keeps state")
def caches_by_identity(X, y, lam):
    if _kept.get("array") is not X:
        _kept.update(array=X, copy=X.copy())
    return lasso(_kept["copy"], y, lam)


@fault("keeps state")
def cache_forgets_lam(X, y, lam):
    return _kept.setdefault((X.shape, X.tobytes(), y.tobytes()), lasso(X, y, lam))


@fault("keeps state")
def cache_forgets_y(X, y, lam):
    return _kept.setdefault((X.shape, X.tobytes(), lam), lasso(X, y, lam))


@fault("keeps state")
def tires(X, y, lam):
    _kept["calls"] = _kept.get("calls", 0) + 1
    return lasso(X, y, lam * (1 + (_kept["calls"] > 20)))


@fault("warm start")
def stale_start(X, y, lam, w0=None):
    w = lasso(X, y, lam)
    return w if w0 is None else np.where(X.any(axis=0), w, w0)


@fault("integer arrays", capability="integer")
def keeps_the_dtype(X, y, lam):
    return right["any_array"](X, y, lam).astype(X.dtype)


@fault("float32", capability="float32")
def overflows_half_precision(X, y, lam):
    w = right["any_array"](X, y, lam)
    return w.round(1) if X.dtype == np.float32 else w


@fault("read-only", capability="read-only")
def needs_to_write(X, y, lam):
    y *= 1
    return lasso(X, y, lam)


@fault("sparse matrix (CSR)", capability="sparse")
def assumes_csc(X, y, lam):
    if getattr(X, "format", "") == "csr":
        X = X.toarray()[::-1]
    return right["any_array"](X, y, lam)


@fault(capability="exact-zeros")
def dust(X, y, lam):
    return right["dusty"](X, y, lam)


@fault("a whole path", capability="path")
def path_never_drops(X, y, lams):
    return np.maximum.accumulate(np.abs(W := right["whole_path"](X, y, lams)), axis=1) * np.sign(W)


@fault("a zero column")
def crashes_on_zero_column(X, y, lam):
    if not X.any(axis=0).all():
        os.abort()
    return lasso(X, y, lam)


# The other forms.


@fault("radius × 0.99", form="constrained")
def inside_the_ball(X, y, radius):
    return ball(X, y, 0.99 * radius)


@fault("a slack radius", form="constrained")
def always_on_the_sphere(X, y, radius):
    w = ball(X, y, radius)
    return w * radius / np.abs(w).sum() if w.any() else w


@fault("radius 0", form="constrained")
def zero_means_no_limit(X, y, radius):
    return ball(X, y, radius) if radius else np.linalg.lstsq(X, y)[0]


@fault(form="constrained")
def rescales_least_squares(X, y, radius):
    w = np.linalg.lstsq(X, y)[0]
    return w * min(1, radius / (np.abs(w).sum() or 1))


@fault(form="basis-pursuit")
def least_norm(X, y):
    return np.linalg.lstsq(X, y)[0]


@fault(form="basis-pursuit")
def nearly_interpolates(X, y):
    return lasso(X, y, 1e-5 * np.abs(X.T @ y).max() / len(y) or 1.0)
