"""Faulty twins of ten publicly reported bugs, each with a fixed counterpart.

A twin has one reported bug and is otherwise meant to be right. A model wrote them from the reports,
without reading or running the checker. Those built on scikit-learn inherit its own limits.
"""

import warnings
from unittest import mock

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import (
    Lasso,
    LassoCV,
    LassoLars,
    MultiTaskLasso,
    _least_angle,
    lasso_path,
)
from sklearn.utils.validation import validate_data


def _centred(X, y, fit_intercept):
    """X and y less their offsets, then the offsets, which are zero without an intercept."""
    X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
    x_mean, y_mean = X.mean(axis=0) * fit_intercept, y.mean(axis=0) * fit_intercept
    return X - x_mean, y - y_mean, x_mean, y_mean


def _fista(X, y, step, prox, max_iter, tol):
    """Accelerated proximal gradient with restarts: the answer, the steps, and if it converged."""
    w = ahead = np.zeros(X.shape[1:] + y.shape[1:])
    age = 0
    for count in range(1, max_iter + 1):
        new = prox(ahead - step * (X.T @ (X @ ahead - y)) / len(y))
        size = np.linalg.norm(new)
        if size > 1e140:
            return new, count, False
        if np.linalg.norm(new - ahead) <= tol * size:
            return new, count, True
        age = 0 if np.vdot(ahead - new, new - w) > 0 else age + 1
        w, ahead = new, new + age / (age + 3) * (new - w)
    return w, max_iter, False


class _Linear(RegressorMixin, BaseEstimator):
    def predict(self, X):
        return validate_data(self, X, reset=False) @ self.coef_ + self.intercept_


class ScaledWithoutIntercept(_Linear):
    """https://github.com/gnu-octave/statistics/pull/462

    Without an intercept, standardisation should be switched off with a warning, but the columns
    are silently scaled all the same, which changes the penalty on each.

    Scaling by the root mean square gives the report's figures, 2.4173 in place of 2.4158.
    """

    faulty = True

    def __init__(self, alpha=1.0, fit_intercept=True, standardize=True, tol=1e-4, max_iter=100_000):
        self.alpha = alpha
        self.fit_intercept = fit_intercept
        self.standardize = standardize
        self.tol = tol
        self.max_iter = max_iter

    def fit(self, X, y):
        X, y = validate_data(self, X, y, y_numeric=True)
        X, y, x_mean, y_mean = _centred(X, y, self.fit_intercept)
        scale = np.ones(X.shape[1])
        if self.standardize and (self.fit_intercept or self.faulty):
            scale = np.sqrt(np.mean(X**2, axis=0))
            scale[scale == 0] = 1
        elif self.standardize:
            warnings.warn("There is no intercept, so standardize is ignored.", stacklevel=2)
        inner = Lasso(self.alpha, fit_intercept=False, tol=self.tol, max_iter=self.max_iter)
        self.coef_ = inner.fit(X / scale, y).coef_ / scale
        self.intercept_ = y_mean - x_mean @ self.coef_
        return self


class ScaledWithoutInterceptFixed(ScaledWithoutIntercept):
    faulty = False


class SqueezedCoef(Lasso):
    """https://github.com/scikit-learn/scikit-learn/pull/10687

    With one feature and no intercept, coef_ is squeezed to an array of no dimensions.
    """

    faulty = True

    def fit(self, X, y, sample_weight=None, check_input=True):
        super().fit(X, y, sample_weight=sample_weight, check_input=check_input)
        if self.faulty and not self.fit_intercept:
            self.coef_ = self.coef_.squeeze()
        return self


class SqueezedCoefFixed(SqueezedCoef):
    faulty = False


class ConstantTargetCV(LassoCV):
    """https://github.com/scikit-learn/scikit-learn/issues/4224

    A uniform target makes the automatic grid of alphas NaN, so no alpha is ever the best and fit
    raises UnboundLocalError.
    """

    faulty = True

    def fit(self, X, y, sample_weight=None, **params):
        if self.faulty and np.ndim(self.alphas) == 0:
            dense = X.toarray() if sparse.issparse(X) else X
            design, target, _, _ = _centred(dense, y, self.fit_intercept)
            if not np.any(design.T @ target):  # The grid would start at log(0).
                raise UnboundLocalError(
                    "local variable 'best_l1_ratio' referenced before assignment"
                )
        return super().fit(X, y, sample_weight=sample_weight, **params)


class ConstantTargetCVFixed(ConstantTargetCV):
    faulty = False


def _fista_lasso(X, y, lam, top_eigenvalue, n_iter, tol):
    step = len(y) / (3 * (top_eigenvalue or 1.0))  # The margin that the release had.
    cut = step * lam
    w, _, converged = _fista(X, y, step, lambda v: v - np.clip(v, -cut, cut), n_iter, tol)
    if not converged:
        warnings.warn("FISTA did not converge.", RuntimeWarning, stacklevel=3)
    return w


def stuck_power_method(X, y, lam, n_iter=100, tol=1e-5, random_state=0):
    """https://github.com/yngvem/group-lasso/issues/18

    FISTA diverges on wide, correlated data with unit columns, because the power method rejects a
    first estimate below its random start's norm and so returns that norm as the top eigenvalue.

    The report gives the symptom, with groups of one. The cause was found by running release 1.3.1.
    """
    X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
    direction = np.random.default_rng(random_state).standard_normal(X.shape[1])
    estimate = np.linalg.norm(direction)
    direction /= estimate
    for turn in range(20):
        image = X.T @ (X @ direction)
        length = np.linalg.norm(image)
        if turn and abs(length - estimate) < 5e-3 * max(length, estimate):
            estimate = length
            break
        if length >= estimate:
            direction, estimate = image / length, length
    return _fista_lasso(X, y, lam, estimate, n_iter, tol)


def stuck_power_method_fixed(X, y, lam, n_iter=100, tol=1e-5, random_state=0):
    X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
    return _fista_lasso(X, y, lam, np.linalg.norm(X, 2) ** 2, n_iter, tol)


def _project_rows(V, radius, bound):
    """Each row's nearest point that has norm at most radius and no entry larger than bound."""
    tails = np.cumsum(np.sort(V**2, axis=1), axis=1)[:, ::-1]  # Without the k largest entries.
    room = np.maximum(radius**2 - bound**2 * np.arange(V.shape[1]), 0)
    ratios = np.divide(room, tails, out=(room > 0) * np.ones_like(V), where=tails > room)
    return np.clip(np.sqrt(ratios.max(axis=1, keepdims=True)) * V, -bound, bound)


class StaleParentPenalty(MultiTaskLasso):
    """https://github.com/hichamjanati/mutar/issues/10

    The group Lasso is a shared-plus-specific model whose l1 level on the specific part is put out
    of reach in the constructor only, so after set_params raises alpha that part becomes nonzero.

    The real class took one design for each task. Here the tasks share X, as in scikit-learn.
    """

    faulty = True

    def __init__(self, alpha=0.1, fit_intercept=True, max_iter=2000, tol=1e-4):
        super().__init__(alpha, fit_intercept=fit_intercept, max_iter=max_iter, tol=tol)
        self.beta = 10 * alpha

    def fit(self, X, y):
        beta = self.beta if self.faulty else 10 * self.alpha
        super().fit(X, y)
        del self.dual_gap_, self.eps_  # The real class reported neither.
        if beta >= self.alpha:  # The specific part is zero.
            return self
        X, y, x_mean, y_mean = _centred(
            X.toarray() if sparse.issparse(X) else X, y, self.fit_intercept
        )
        step = len(y) / (np.linalg.norm(X, 2) ** 2 or 1.0)

        def prox(V):  # The cheapest split's penalty has the two dual balls' intersection as dual.
            return V - _project_rows(V, step * self.alpha, step * beta)

        W, self.n_iter_, _ = _fista(X, y, step, prox, self.max_iter, self.tol)
        self.coef_, self.intercept_ = W.T, y_mean - x_mean @ W
        return self


class StaleParentPenaltyFixed(StaleParentPenalty):
    faulty = False


class ColdWarmStart(MultiTaskLasso):
    """https://github.com/scikit-learn/scikit-learn/issues/12360

    With warm_start=True the first fit reads coef_ before it exists, and raises AttributeError.
    """

    faulty = True

    def fit(self, X, y):
        if self.faulty and self.warm_start and self.coef_ is None:
            del self.coef_
        return super().fit(X, y)


class ColdWarmStartFixed(ColdWarmStart):
    faulty = False


class _KeepsItsTail(np.ndarray):
    """An array that ignores `array[-k:] = 0`."""

    def __setitem__(self, key, value):
        if not (isinstance(key, slice) and (key.start or 0) < 0):
            super().__setitem__(key, value)


class _NumpyWithoutClearing:
    """NumPy, except that the rows which resize adds cannot be cleared."""

    def __getattr__(self, name):
        return getattr(np, name)

    def resize(self, array, shape):
        return np.resize(array, shape).view(_KeepsItsTail)


class RecycledPathRows(LassoLars):
    """https://github.com/scikit-learn/scikit-learn/pull/7849

    When drops make the path longer than its buffer, the buffer grows by repeating its first rows,
    and their values are taken for the inactive coefficients, which should be zero.

    The twin is scikit-learn's own LARS with the clearing of the new rows undone.
    """

    faulty = True

    def fit(self, X, y, Xy=None):
        with mock.patch.object(_least_angle, "np", _NumpyWithoutClearing() if self.faulty else np):
            super().fit(X, y, Xy=Xy)
        for name, value in list(vars(self).items()):
            if isinstance(value, _KeepsItsTail):
                setattr(self, name, np.asarray(value))
        return self


class RecycledPathRowsFixed(RecycledPathRows):
    faulty = False


class CentredAfterPadding(_Linear):
    """https://github.com/haifengl/smile/issues/728

    The elastic net is solved as a Lasso with extra rows, and y is centred after its zeros are
    appended, so the ridge term pulls the coefficients towards a multiple of -mean(y).

    The parameters are scikit-learn's, and the real class's standardisation is left out.
    """

    faulty = True

    def __init__(self, alpha=1.0, l1_ratio=0.5, fit_intercept=True, tol=1e-4, max_iter=1000):
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.fit_intercept = fit_intercept
        self.tol = tol
        self.max_iter = max_iter

    def fit(self, X, y):
        X, y = validate_data(self, X, y, y_numeric=True)
        n, d = X.shape
        design, centred, x_mean, y_mean = _centred(X, y, self.fit_intercept)
        design = np.vstack([design, np.sqrt(n * self.alpha * (1 - self.l1_ratio)) * np.eye(d)])
        target = np.append(y if self.faulty else centred, np.zeros(d))
        if self.fit_intercept:
            target -= target.mean()
        level = self.alpha * self.l1_ratio * n / (n + d)
        inner = Lasso(level, fit_intercept=False, tol=self.tol, max_iter=self.max_iter)
        self.coef_ = inner.fit(design, target).coef_
        self.intercept_ = y_mean - x_mean @ self.coef_
        return self


class CentredAfterPaddingFixed(CentredAfterPadding):
    faulty = False


class UnconvertedIntegers(Lasso):
    """https://github.com/scikit-learn/scikit-learn/issues/5351

    Only centring turns an integer target into floats, so without an intercept the compiled solver
    rejects it with ValueError.
    """

    faulty = True

    def fit(self, X, y, sample_weight=None, check_input=True):
        if self.faulty and not self.fit_intercept and np.asarray(y).dtype.kind in "iu":
            raise ValueError("Buffer dtype mismatch, expected 'DOUBLE' but got 'long'")
        return super().fit(X, y, sample_weight=sample_weight, check_input=check_input)


class UnconvertedIntegersFixed(UnconvertedIntegers):
    faulty = False


class WholeGramInFolds(LassoCV):
    """https://github.com/scikit-learn/scikit-learn/issues/18919

    With no intercept and precompute=XᵀX, the result differs from that without precompute, because
    every fold is solved with the Gram matrix of all the rows.

    The report gives the symptom, and the cause is inferred. The matrix depends on the data, so no
    command-line flag can bring the bug out.
    """

    faulty = True

    def fit(self, X, y, sample_weight=None, **params):
        gram = self.precompute
        if np.ndim(gram) != 2:
            return super().fit(X, y, sample_weight=sample_weight, **params)

        def fold_path(X, y, **options):
            whole = np.ascontiguousarray(gram, dtype=X.dtype)
            options.update(precompute=whole, Xy=X.T @ y, check_input=False)
            for name in ("l1_ratio", "X_offset", "X_scale", "sample_weight"):
                options.pop(name, None)
            return lasso_path(X, y, **options)

        self.precompute = False
        if self.faulty and not self.fit_intercept:
            self.path = fold_path
        try:
            return super().fit(X, y, sample_weight=sample_weight, **params)
        finally:
            self.precompute = gram
            vars(self).pop("path", None)


class WholeGramInFoldsFixed(WholeGramInFolds):
    faulty = False


TIGHT = "--param tol=1e-10 --param max_iter=1000000"
NO_INTERCEPT = f"{TIGHT} --param fit_intercept=False"

# Name: the faulty solver, the fixed solver, and the flags that a maintainer would pass.
TWINS = {
    "octave-statistics-462": (
        "ScaledWithoutIntercept",
        "ScaledWithoutInterceptFixed",
        NO_INTERCEPT,
    ),
    "scikit-learn-10687": ("SqueezedCoef", "SqueezedCoefFixed", NO_INTERCEPT),
    "scikit-learn-4224": ("ConstantTargetCV", "ConstantTargetCVFixed", TIGHT),
    "group-lasso-18": (
        "stuck_power_method",
        "stuck_power_method_fixed",
        "--param tol=1e-10 --param n_iter=100000",
    ),
    "mutar-10": ("StaleParentPenalty", "StaleParentPenaltyFixed", TIGHT),
    "scikit-learn-12360": (
        "ColdWarmStart",
        "ColdWarmStartFixed",
        f"{TIGHT} --param warm_start=True",
    ),
    "scikit-learn-7849": (
        "RecycledPathRows",
        "RecycledPathRowsFixed",
        "--param fit_intercept=False",
    ),
    "smile-728": (
        "CentredAfterPadding",
        "CentredAfterPaddingFixed",
        f"{TIGHT} --param l1_ratio=0.5",
    ),
    "scikit-learn-5351": ("UnconvertedIntegers", "UnconvertedIntegersFixed", NO_INTERCEPT),
    "scikit-learn-18919": ("WholeGramInFolds", "WholeGramInFoldsFixed", NO_INTERCEPT),
}
