from itertools import combinations

import numpy as np
import pytest

from theory_checks.errors import InputError
from theory_checks.geometry.subsets import best_subset, sparse_eigenvalue, sparsest_solution


@pytest.mark.parametrize(("n", "d", "k"), [(4, 7, 2), (12, 5, 3), (3, 6, 5), (5, 4, 0)])
def test_no_subset_fits_better(n, d, k):
    rng = np.random.default_rng(n)
    X, y = rng.normal(size=(n, d)) * 10.0 ** rng.integers(-3, 4, d), rng.normal(size=n)
    X[:, 0], X[:, 1] = 0, X[:, 2]
    subsets = [X[:, list(S)] for S in combinations(range(d), k)]
    least = min(np.linalg.norm(y - A @ np.linalg.lstsq(A, y)[0]) for A in subsets)
    w = best_subset(X, y, k)
    assert np.count_nonzero(w) <= k
    assert np.linalg.norm(y - X @ w) == pytest.approx(least, abs=1e-9)


def test_the_sparsest_solution_and_the_sparse_eigenvalue():
    X = np.array([[1, 0, 1.0], [0, 1, 1]])
    assert sparsest_solution(X, [2, 2]) == pytest.approx([0, 0, 2])
    assert not sparsest_solution(X, [0, 0]).any()
    assert sparse_eigenvalue(X, 2) == pytest.approx((3 - np.sqrt(5)) / 4)
    assert sparse_eigenvalue(X, 3) == 0


def test_bad_input_and_too_many_subsets_are_refused():
    with pytest.raises(InputError, match="limit"):
        best_subset(np.ones((30, 60)), np.ones(30), 10)
    with pytest.raises(InputError, match="whole number"):
        best_subset(np.eye(2), [1, 1], 1.5)
    with pytest.raises(InputError, match="no solution"):
        sparsest_solution([[1], [1]], [0, 1])
