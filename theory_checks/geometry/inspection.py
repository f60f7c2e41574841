"""Which of the theory's guarantees apply to a user's own design."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from theory_checks.errors import InputError
from theory_checks.geometry import design, sharper_bounds
from theory_checks.geometry.restricted_eigenvalue import MAX_COLUMNS, restricted_eigenvalue
from theory_checks.geometry.sharper_bounds import (
    Coherence,
    ConeConstants,
    Rates,
    SignedRecovery,
    noise_level,
)
from theory_checks.geometry.uniqueness import uniqueness
from theory_checks.geometry.witness import primal_dual_witness
from theory_checks.io.reading import Reading
from theory_checks.numerics.arrays import (
    Array,
    Mask,
    column_norms,
    least_squares,
    nonnegative,
    norm,
)
from theory_checks.problems import Penalized

DEFAULT_LAM = 0.1
"""The lam that is used if none is given, as a share of lam_max."""
LINEAR_PROGRAM_ENTRIES = 250_000


@dataclass(frozen=True)
class DesignFacts:
    n: int
    d: int
    intercept: bool
    standardized: bool
    centred: bool
    """Whether the means of y and of each column are small beside their spread."""
    rank: int
    column_norms: list[float]
    """‖x_j‖₂/√N, whose largest is K."""


@dataclass(frozen=True)
class LassoFacts:
    lam: float
    lam_max: float
    w: list[float]
    selected: list[str]
    unique: bool | None
    other_w: list[float] | None


@dataclass(frozen=True)
class Irrepresentable:
    """The values |G_jS G_SS⁻¹s| off the support, at the signs s. Incoherence takes the worst s."""

    value: float
    """The largest of these values."""
    column: str
    of_most_coherent: float
    selected_without_noise: list[str]
    """If `value` is above 1, the other columns that a small lam selects for y = X_S·s."""


@dataclass(frozen=True)
class SupportFacts:
    columns: list[str]
    given: bool
    least_eigenvalue: float
    incoherence: float | None
    most_coherent: str | None
    restricted_eigenvalue: tuple[float, float]
    nullspace_condition: bool | None
    witness_zeta: float
    smallest_coefficient: float
    """The least |w_j| of the least-squares fit on these columns, which stands in for w*."""
    largest_coefficient: float
    l1_norm: float
    """R, the l1 norm of that fit."""
    signs: list[int]
    """The signs of that fit, with 0 counted as positive."""
    independent: bool
    """Whether the columns are independent, even if `least_eigenvalue` is lost in rounding."""
    irrepresentable: Irrepresentable | None
    """None if no column is outside the support, or if `least_eigenvalue` is 0."""


@dataclass(frozen=True)
class Guarantees:
    """What the theorems promise if the support is the true one; None where a premise fails."""

    sigma: float
    sigma_given: bool
    l2_error: float | None
    l2_vacuous: bool | None
    """Whether `l2_error` is above 2R, the diameter of the l1 ball."""
    lam_needed: float | None = None
    lam_textbook: float | None = None
    detectable: float | None = None


@dataclass(frozen=True)
class Inspection:
    target: str
    columns: list[str]
    design: DesignFacts
    lasso: LassoFacts
    support: SupportFacts | None
    """None if the support is empty."""
    guarantees: Guarantees | None
    """None without a support, or if sigma is not given and cannot be estimated."""
    coherence: Coherence | None = None
    """None for one column, or for too many to compare in pairs."""
    cone: ConeConstants | None = None
    """None unless the support's columns are independent."""
    rates: Rates | None = None
    signed_recovery: SignedRecovery | None = None
    reading: Reading | None = None
    """How the user's table became the design."""


def inspect(
    X: Array,
    y: Array,
    names: list[str],
    target: str,
    *,
    support: Sequence[int] | None = None,
    lam: float | None = None,
    sigma: float | None = None,
    intercept: bool = False,
    standardize: bool = False,
) -> Inspection:
    """Inspect the columns at the indices `support`, or those that the Lasso selects at `lam`."""
    sigma = None if sigma is None else nonnegative(sigma, "sigma")
    X, y = Penalized(X, y, 0.0, intercept=intercept).plain
    n, d = X.shape
    if standardize:
        X = X / np.where(X.any(axis=0), column_norms(X) / math.sqrt(n), 1.0)
    lasso = _lasso(X, y, lam, names)
    on = np.not_equal(lasso.w, 0) if support is None else np.isin(np.arange(d), support)
    centred = all((np.abs(v.mean(axis=0)) <= v.std(axis=0)).all() for v in (X, y))
    sizes = (column_norms(X) / math.sqrt(n)).tolist()
    facts = DesignFacts(n, d, intercept, standardize, centred, design.unitless_rank(X), sizes)
    short = _shortened(X)
    coherence = sharper_bounds.coherence(short)
    if not on.any():
        return Inspection(target, names, facts, lasso, None, None, coherence)

    fit = least_squares(X[:, on], y)
    found = _support(X, short, y, on, fit, lasso.lam, names, given=support is not None)
    cone = sharper_bounds.constants(short, on) if found.least_eigenvalue else None
    sigma_given = sigma is not None
    if sigma is None and (freedom := n - int(intercept) - design.unitless_rank(X[:, on])) > 0:
        sigma = norm(y - X[:, on] @ fit) / math.sqrt(freedom)
    guarantees = rates = signed = None
    if sigma is not None:
        guarantees = _guarantees(X, on, found, sigma, sigma_given=sigma_given)
        if cone:
            rates = sharper_bounds.rates(X, on, fit, cone, sigma)
        if found.irrepresentable:
            signed = sharper_bounds.signed_recovery(X, on, fit, found.irrepresentable.value, sigma)
    return Inspection(
        target, names, facts, lasso, found, guarantees, coherence, cone, rates, signed
    )


def _shortened(X: Array) -> Array:
    """A design with the same Gram matrix, and no more rows than columns."""
    n, d = X.shape
    return np.asarray(np.linalg.qr(X, mode="r")) * math.sqrt(d / n) if n > d else X


def _among(names: list[str], chosen: Mask) -> list[str]:
    return [names[j] for j in np.flatnonzero(chosen)]


def _lasso(X: Array, y: Array, lam: float | None, names: list[str]) -> LassoFacts:
    lam_max = Penalized(X, y, 0.0).lam_max
    problem = Penalized(X, y, (DEFAULT_LAM * lam_max or 1.0) if lam is None else lam)
    if not problem.lam:
        raise InputError("lam must be positive; at 0 the Lasso is least squares")
    w, (unique, other) = problem.solve().w, uniqueness(problem)
    other_w = None if other is None else other.tolist()
    return LassoFacts(problem.lam, lam_max, w.tolist(), _among(names, w != 0), unique, other_w)


def _support(
    X: Array,
    short: Array,
    y: Array,
    on: Mask,
    fit: Array,
    lam: float,
    names: list[str],
    *,
    given: bool,
) -> SupportFacts:
    C, signs = design.support_eigenvalue(X, on), np.where(fit < 0, -1.0, 1.0)
    incoherence = most_coherent = irrepresentable = None
    independent = design.unitless_rank(X[:, on]) == len(fit)
    if C:
        incoherence = design.incoherence(X, on)
        if not on.all():
            most_coherent, irrepresentable = _outside_columns(X, on, signs, names)
        bracket, nullspace = _curvature(short, on, signs)
    elif independent:  # the shortest column's axis, or its opposite, is in the cone
        bracket, nullspace = (0.0, float(column_norms(X[:, on]).min()) ** 2 / len(X)), None
    else:
        bracket, nullspace = (0.0, 0.0), False
    return SupportFacts(
        columns=_among(names, on),
        given=given,
        least_eigenvalue=C,
        incoherence=incoherence,
        most_coherent=most_coherent,
        restricted_eigenvalue=bracket,
        nullspace_condition=nullspace,
        witness_zeta=primal_dual_witness(X, y, on, lam).zeta,
        smallest_coefficient=float(np.abs(fit).min()),
        largest_coefficient=float(np.abs(fit).max()),
        l1_norm=float(np.abs(fit).sum()),
        signs=signs.astype(int).tolist(),
        independent=independent,
        irrepresentable=irrepresentable,
    )


def _outside_columns(
    X: Array, on: Mask, signs: Array, names: list[str]
) -> tuple[str, Irrepresentable]:
    """The column that is most coherent for the worst signs, and what these signs make of each."""
    A, outside = design.regression_on_support(X, on), _among(names, ~on)
    values, most_coherent = np.abs(A @ signs), np.abs(A).sum(axis=1).argmax()
    selected = []
    if values.max() > 1 + design.BORDERLINE:
        # The column of the largest value need not be one that enters, so the Lasso is asked.
        # At this lam it shrinks no coefficient of ±1 on the support by more than a hundredth.
        lam = design.support_eigenvalue(X, on) / (100 * math.sqrt(len(signs)))
        if noiseless := Penalized(X, X[:, on] @ signs, lam).reference:
            selected = _among(names, (noiseless.w != 0) & ~on)
    return outside[most_coherent], Irrepresentable(
        float(values.max()), outside[values.argmax()], float(values[most_coherent]), selected
    )


def _curvature(X: Array, on: Mask, signs: Array) -> tuple[tuple[float, float], bool | None]:
    """A bracket on the restricted eigenvalue, and whether that is positive."""
    d = X.shape[1]
    dual, lower = design.least_squares_dual(X, on, signs), design.least_eigenvalue(X)
    if not lower and dual.theta >= 1 - design.BORDERLINE and X.size <= LINEAR_PROGRAM_ENTRIES:
        dual = design.nullspace_dual(X, on, signs)
        if dual.theta > 1 + design.BORDERLINE:
            return (0.0, 0.0), False
    lower = max(lower, design.eigenvalue_from_dual(X, on, dual))
    upper = design.support_eigenvalue(X, on)  # its eigenvector, or the opposite, is in the cone
    if d <= MAX_COLUMNS:
        w_star = np.zeros(d)
        w_star[on] = signs
        bracket = restricted_eigenvalue(X, w_star)
        lower, upper = max(lower, bracket.lower), min(upper, bracket.upper)
    return (lower, max(lower, upper)), True if lower else None


def _guarantees(
    X: Array, on: Mask, facts: SupportFacts, sigma: float, *, sigma_given: bool
) -> Guarantees:
    (n, d), k, K = X.shape, int(on.sum()), design.column_size(X)

    kappa, alpha = facts.restricted_eigenvalue[0], facts.incoherence
    l2_error = 2 * K * noise_level(sigma, n, d) * math.sqrt(k) / kappa if kappa else None
    l2_vacuous = None if l2_error is None else l2_error > 2 * facts.l1_norm
    if alpha is None or alpha <= design.BORDERLINE:
        return Guarantees(sigma, sigma_given, l2_error, l2_vacuous)
    lam = K * noise_level(sigma, n, d - k) / alpha
    textbook = 8 * K * sigma / alpha * math.sqrt(math.log(d) / n)
    pseudoinverse = np.linalg.pinv(X[:, on], rcond=0)
    shrinkage = lam * n * float(np.linalg.norm(pseudoinverse @ pseudoinverse.T, np.inf))
    detectable = noise_level(sigma, n, k) / math.sqrt(facts.least_eigenvalue) + shrinkage
    return Guarantees(sigma, sigma_given, l2_error, l2_vacuous, lam, textbook, detectable)
