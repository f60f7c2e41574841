"""The sparse X that a solver is handed, and whether it is still the same afterwards."""

import numpy as np

from theory_checks.numerics.arrays import Array, Sparse
from theory_checks.solvers.messages import Call


def handed_over(X: Array | Sparse, call: Call) -> Sparse:
    """A copy of its own, by columns unless the call asks for rows."""
    from scipy import sparse

    entries = sparse.coo_matrix(X, dtype=np.dtype(call.dtype))
    rows, columns, values = entries.row, entries.col, entries.data
    if call.storage == "zeros":  # in the first row, so some columns store nothing else
        blank = np.setdiff1d(np.arange(X.shape[1]), columns[rows == 0])
        rows, columns, values = (
            np.r_[rows, 0 * blank],
            np.r_[columns, blank],
            np.r_[values, 0 * blank],
        )
    kind = sparse.csr_matrix if call.layout == "csr" else sparse.csc_matrix
    matrix: Sparse = kind((values, (rows, columns)), X.shape)
    if call.storage == "unsorted":  # each column from its last entry to its first
        starts, ends = matrix.indptr[:-1], matrix.indptr[1:]
        order = np.repeat(starts + ends - 1, ends - starts) - np.arange(matrix.nnz)
        matrix = kind((matrix.data[order], matrix.indices[order], matrix.indptr), X.shape)
    if call.storage == "int64":  # the constructor would narrow them again
        matrix.indices, matrix.indptr = (
            a.astype(np.int64) for a in (matrix.indices, matrix.indptr)
        )
    return matrix


def change(name: str, sent: Sparse, kept: Sparse) -> str:
    """How the solver has changed its values, if it has. It is free to tidy their storage."""
    if kept.shape != sent.shape:
        return f"the shape of {name} was {sent.shape} and is now {kept.shape}"
    rows, columns = (sent != kept).nonzero()
    if not len(rows):
        return ""
    i, j = int(rows[0]), int(columns[0])
    return f"{name}{[i, j]} was {float(sent[i, j])!r} and is now {float(kept[i, j])!r}"
