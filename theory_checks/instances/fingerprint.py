"""The name by which reports and baselines know a problem."""

import hashlib

import numpy as np

from theory_checks.numerics.arrays import is_sparse
from theory_checks.problems import Problem


def fingerprint(problem: Problem) -> str:
    """Names a problem by its content, to single precision, so that it travels between machines."""
    digest = hashlib.blake2b(f"{problem.form} {problem.n}".encode(), digest_size=8)
    for value in problem.arguments().values():
        if is_sparse(value):
            digest.update(np.r_[value.indptr, value.indices].astype("<i8").tobytes())
            value = value.data
        plain = isinstance(value, np.ndarray | float)
        digest.update(np.float32(value).tobytes() if plain else repr(value).encode())
    return digest.hexdigest()
