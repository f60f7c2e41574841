"""Exact rational arithmetic on float arrays, in which every accusation is confirmed."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from theory_checks.numerics.arrays import Array, Sparse, is_sparse

Rationals = NDArray[Any]
"""An array of `Fraction`."""

Integers = NDArray[Any]
"""An array of Python's unbounded `int`."""

BLOCK_ENTRIES = 1 << 17
FEW_PRODUCTS = 500


def rationals(values: Array) -> Rationals:
    return np.array([Fraction(v) for v in values.flat], dtype=object).reshape(values.shape)


def integers(values: Array) -> tuple[Integers, Fraction]:
    """Python integers and a unit whose product is `values`. They add far faster than Fractions."""
    mantissas, exponents = np.frexp(values)
    lowest = int(exponents.min(initial=0))
    whole = np.ldexp(mantissas, 53).astype(np.int64).astype(object)
    return whole << (exponents - lowest).astype(object), Fraction(2) ** (lowest - 53)


def l1_norm(w: Array) -> Fraction:
    whole, unit = integers(np.abs(w[w != 0]))
    return int(whole.sum()) * unit


def sqrt_bounds(square: Fraction) -> tuple[Fraction, Fraction]:
    """Rationals on either side of √square, within 2⁻¹⁰⁰ of each other, relatively."""
    unit = square.denominator << 100
    root = math.isqrt(square.numerator * square.denominator << 200)
    return Fraction(root, unit), Fraction(root + bool(square), unit)


def product(X: Array, w: Array) -> Rationals:
    """X @ w with no rounding."""
    whole, unit = _product(X, w)
    return np.asarray(whole * unit)


def residual(X: Array, w: Array, y: Array) -> tuple[Integers, Fraction]:
    """y − X @ w with no rounding, as integers and their unit."""
    (fit, fit_unit), (response, response_unit) = _product(X, w), integers(y)
    unit = min(fit_unit, response_unit)
    return response * int(response_unit / unit) - fit * int(fit_unit / unit), unit


def _product(X: Array, w: Array) -> tuple[Integers, Fraction]:
    """Large arrays are cut into slices of so few bits that BLAS multiplies them exactly."""
    used = np.flatnonzero(w.reshape(len(w), -1).any(axis=1))
    n = X.shape[0]
    if 0 < n * w[used].size <= FEW_PRODUCTS and not is_sparse(X):
        (left, left_unit), (right, right_unit) = integers(X[:, used]), integers(w[used])
        return left @ right, left_unit * right_unit
    bits = (53 - len(used).bit_length()) // 2
    w_slices = list(_slices(w[used], bits))
    total, lowest = np.zeros((n, *w.shape[1:]), dtype=object), 0
    rows = n if is_sparse(X) else max(1, BLOCK_ENTRIES // max(1, len(used)))
    slices = _sparse_slices if is_sparse(X) else _slices
    for start in range(0, n, rows):
        for A, e in slices(X[start : start + rows, used], bits):
            for v, f in w_slices:
                if e + f < lowest:
                    total, lowest = total << (lowest - e - f), e + f
                term = (A @ v).astype(np.int64).astype(object)
                total[start : start + rows] += term << (e + f - lowest)
    return total, Fraction(2) ** lowest


def _slices(values: Array, bits: int) -> Iterator[tuple[Array, int]]:
    """Pairs (integers below 2**bits, e) such that values = Σ integers · 2**e."""
    while top := np.abs(values).max(initial=0.0):
        exponent = math.frexp(top)[1] - bits
        whole = np.trunc(np.ldexp(values, -exponent))
        yield whole, exponent
        values = values - np.ldexp(whole, exponent)


def _sparse_slices(values: Sparse, bits: int) -> Iterator[tuple[Sparse, int]]:
    for whole, exponent in _slices(values.data, bits):
        yield type(values)((whole, values.indices, values.indptr), values.shape), exponent


def rank(matrix: Rationals) -> int:
    """The rank, by fraction-free (Bareiss) elimination. Meant for small matrices."""
    unit = math.lcm(*(entry.denominator for entry in matrix.flat))
    rest = np.frompyfunc(int, 1, 1)(matrix * unit)
    found, previous = 0, 1
    while rest.any():
        i, j = np.argwhere(rest != 0)[0]
        pivot = rest[i, j]
        rest = (rest * pivot - np.outer(rest[:, j], rest[i])) // previous
        rest = np.delete(np.delete(rest, i, axis=0), j, axis=1)
        found, previous = found + 1, pivot
    return found
