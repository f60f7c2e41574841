"""Checks of the kinds of array that a solver is handed."""

import numpy as np

from theory_checks.instances import Family
from theory_checks.instances.suites import bounds_of
from theory_checks.judging.check import Check
from theory_checks.problems import Problem
from theory_checks.solvers.messages import Call, Description


class FortranOrder(Check):
    id, count = "fortran-order", 30
    call, how = Call(layout="F"), "X in Fortran order"


class _Validated(Check):
    """An estimator that validates its input has promised to take such arrays."""

    is_capability = True

    def applies(self, description: Description, family: Family) -> bool:
        return "validates" in description.tags


class ReadOnly(_Validated):
    id, count = "read-only", 12
    call, how = Call(writeable=False), "read-only arrays"


class _Rounded(_Validated):
    def posed(self, problem: Problem, suite: str) -> Problem | None:
        if problem.takes("noise"):
            problem = self.as_received(problem)
        else:  # only small integers keep Xw = y exact
            X = np.rint(2 * problem.X)
            problem = problem.replace(X=X, y=X @ np.rint(2 * problem.solve().w).clip(-9, 9))
        return problem if bounds_of(suite).admits(problem) else None


class Float32(_Rounded):
    id, count, suites = "float32", 12, ("ordinary",)
    call, how = Call(dtype="float32"), "float32 arrays"
    finest_accuracy = 1e-4

    def as_received(self, problem: Problem) -> Problem:
        return problem.replace(X=problem.X.astype(np.float32), y=problem.y.astype(np.float32))


class Integer(_Rounded):
    id, count = "integer", 16
    call, how = Call(dtype="int64"), "integer arrays"

    def as_received(self, problem: Problem) -> Problem:
        return problem.replace(X=np.rint(problem.X), y=np.rint(problem.y))


class Sparse(Check):
    id, count = "sparse", 40
    call, how = Call(layout="csc"), "X as a sparse matrix (CSC)"
    is_capability = True

    def applies(self, description: Description, family: Family) -> bool:
        return "sparse" in description.tags

    @property
    def variants(self) -> tuple[Check, ...]:
        return Sparse(), SparseRows()

    @property
    def how_in_general(self) -> str:
        return "X as a sparse matrix"


class SparseRows(Sparse):
    id = "sparse-rows"
    call, how = Call(layout="csr"), "X as a sparse matrix (CSR)"


class _Stored(Check):
    """A valid sparse matrix, of a kind that slicing, products or a file can leave."""


class StoredZeros(_Stored):
    id = "sparse-stored-zeros"
    call, how = Call(layout="csc", storage="zeros"), "a sparse X (CSC) that stores some zeros"


class UnsortedIndices(_Stored):
    id = "sparse-unsorted"
    call, how = Call(layout="csc", storage="unsorted"), "a sparse X (CSC) with unsorted indices"


class LongIndices(_Stored):
    id = "sparse-int64"
    call, how = Call(layout="csc", storage="int64"), "a sparse X (CSC) with int64 indices"
    may_be_refused = True


SPARSE_STORAGES = StoredZeros(), UnsortedIndices(), LongIndices()
"""They are counted under the check `sparse`."""
