"""Array types, and the one gate through which users' numbers come in."""

import math
import reprlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from theory_checks.errors import InputError

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
Sparse = Any
"""A SciPy sparse array. SciPy is slow to import, so its types are not named."""

EPS = 2.0**-52
LARGEST = 1e60
"""Beyond this size, or below its reciprocal, products of squares leave the range of float64."""
MAX_ENTRIES = 200_000_000
MAX_STORED = 50_000_000
"""Of a sparse matrix: its rows, its columns and its stored entries together."""
CHOLESKY_FROM = 220
"""From this many columns, halving the work of a solve repays the import of scipy."""


def real_array(values: ArrayLike, name: str) -> Array:
    """`values` as float64, without a copy if they already are. They may be NaN or infinite."""
    if hasattr(values, "toarray"):
        values = values.toarray()
    try:
        array = np.asarray(values)
        if array.dtype.kind in "biufO":
            return array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{name} must be a rectangular array of real numbers")


def is_sparse(values: object) -> bool:
    return hasattr(values, "tocsc")


def sparse_array(values: Sparse, name: str) -> Sparse:
    """A read-only float64 copy in CSC form, with sorted indices and no zeros or repeats stored."""
    from scipy import sparse

    if (stored := values.nnz + sum(values.shape)) > MAX_STORED:
        raise InputError(
            f"the sparse {name} has {stored:,} rows, columns and stored entries, "
            f"which is past the limit of {MAX_STORED:,}"
        )
    if values.dtype.kind not in "biuf":
        raise InputError(f"{name} must be a rectangular array of real numbers")
    matrix = sparse.csc_array(values, dtype=np.float64, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if (bad := np.flatnonzero(~np.isfinite(matrix.data))).size:
        where = [int(axis[bad[0]]) for axis in matrix.tocoo().coords]
        raise InputError(f"{name} has NaN or infinity at index {where}")
    matrix.data.setflags(write=False)
    return matrix


def refuse_large(shape: tuple[int, ...], limit: int = MAX_ENTRIES, what: str = "a design") -> None:
    if len(shape) == 2 and shape[0] * shape[1] > limit:
        raise InputError(
            f"{what} of {shape[0]:,} × {shape[1]:,} is past the limit of {limit:,} entries"
        )


def checked_size(array: Array, name: str) -> float:
    """The Euclidean norm. Refuses an array that is empty, not finite or too far from unit size."""
    if not array.size:
        raise InputError(f"{name} is empty")
    size = norm(array)
    if 1 / LARGEST < size < LARGEST or not array.any():
        return size
    if np.isfinite(array).all():
        raise InputError(
            f"{name} must be of a size from {1 / LARGEST:g} to {LARGEST:g}: rescale it"
        )
    where = np.argwhere(~np.isfinite(array))[0].tolist()
    raise InputError(f"{name} has NaN or infinity at index {where}")


def finite_array(values: ArrayLike, name: str) -> Array:
    array = real_array(values, name)
    checked_size(array, name)
    return array


def refuse_non_matrix(X: NDArray[Any]) -> None:
    if X.ndim != 2:
        raise InputError(f"X must be a matrix of N rows, but its shape is {X.shape}")


def frozen(array: Array) -> Array:
    """A read-only copy, which nothing its owner does later can change."""
    array = array.copy(order="K")
    array.setflags(write=False)
    return array


def nonnegative(value: Any, name: str) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be a number, not {value!r}") from None
    if not 0 <= number < math.inf:
        raise InputError(f"{name} must be finite and not negative, but is {number:g}")
    return number


def whole_number(value: Any, name: str) -> int:
    if not hasattr(value, "__index__") or value < 0:
        raise InputError(f"{name} must be a whole number that is not negative, not {value!r}")
    return int(value)


def weights_array(values: ArrayLike, name: str) -> Array:
    weights = finite_array(values, name)
    if weights.ndim != 1 or weights.min() < 0:
        raise InputError(f"{name} must be a list of numbers that are not negative")
    return frozen(weights)


def index_list(values: Any, name: str) -> list[int]:
    try:
        items = list(values)
        if all(not isinstance(item, bool | np.bool_) and item == int(item) for item in items):
            return [int(item) for item in items]
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{name} must be a list of whole numbers, not {reprlib.repr(values)}")


def norm(values: Array) -> float:
    flat = values.ravel(order="K")
    return math.sqrt(np.vdot(flat, flat))


def least_squares(A: Array, t: Array) -> Array:
    """A minimiser of ‖t − Av‖, for which a column does not count as zero by being small."""
    sizes = np.abs(A).max(axis=0)
    sizes[sizes == 0] = 1.0
    return np.asarray(np.linalg.lstsq(A / sizes, t)[0] / sizes)


def solve_definite(matrix: Array, right: Array) -> Array:
    """Solve with a positive definite matrix, which may be overwritten."""
    if len(matrix) < CHOLESKY_FROM:
        return np.asarray(np.linalg.solve(matrix, right), dtype=np.float64)
    from scipy.linalg.lapack import dposv

    _, solution, failed = dposv(matrix.T, right, lower=True, overwrite_a=True)
    if failed:
        raise ArithmeticError("the matrix is not positive definite")
    return np.asarray(solution)


def column_norms(X: Array | Sparse) -> Array:
    squares: Array = (X * X).sum(axis=0) if is_sparse(X) else np.einsum("ij,ij->j", X, X)
    return np.sqrt(squares)


def to_digits(values: Array, digits: int = 14) -> Array:
    """The values to these digits. A large array is spared the slow trimming of its last bits."""
    if digits >= 14 and values.size > 2_000:
        return values
    return np.array([float(f"{x:.{digits}g}") + 0.0 for x in values.flat]).reshape(values.shape)
