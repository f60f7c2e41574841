"""A large sparse X stays sparse, and gets the verdicts that the same X gets when dense."""

import json
import tracemalloc

import numpy as np
import pytest
from scipy import sparse

import theory_checks as tc
from theory_checks.errors import InputError
from theory_checks.instances.fingerprint import fingerprint
from theory_checks.instances.properties import properties_of
from theory_checks.io import json_files
from theory_checks.numerics import exact
from theory_checks.problems.penalties import L1, Groups
from theory_checks.records.case import Case

N, D = 2_100, 2_000
"""Just large enough to stay sparse."""


def data(n=N, d=D):
    rng = np.random.default_rng(0)
    places = rng.integers(n, size=8 * d), np.arange(d).repeat(8)
    X = sparse.csr_array((rng.uniform(1, 2, 8 * d), places), (n, d))
    w = np.zeros(d)
    w[:: d // 20] = rng.uniform(1, 2, 20)
    return X, X @ w + 0.02 * rng.normal(size=n) + 0.01


def lasso(X, y, **options):
    return tc.Penalized(X, y, 0.2 * tc.Penalized(X, y, 1, **options).lam_max, **options)


WEIGHTS = np.arange(N) % 3
POSERS = {
    "plain": lasso,
    "all options": lambda X, y: lasso(X, y, intercept=True, sample_weight=WEIGHTS, ridge=1e-3),
    "free column": lambda X, y: lasso(X, y, penalty=L1(np.arange(D) > 0), intercept=True),
    "groups": lambda X, y: lasso(X, y, penalty=Groups(np.arange(D).reshape(-1, 4).tolist())),
    "responses": lambda X, y: lasso(X, np.c_[y, y**2], intercept=True),
    "constrained": lambda X, y: tc.Constrained(X, y, 20, intercept=True, sample_weight=WEIGHTS),
}


@pytest.mark.parametrize("name", POSERS)
def test_sparse_and_dense_agree(name):
    X, y = data()
    problem, dense = POSERS[name](X, y), POSERS[name](X.toarray(), y)
    assert sparse.issparse(problem.X)
    best = problem.solve()
    assert dense.objective(best.w, best.b) == pytest.approx(best.objective, rel=1e-12)
    assert dense.dual_bound(best.dual) == pytest.approx(best.objective, rel=1e-7)
    assert problem.certify(best.w, b=best.b)
    wrong = problem.certify(0.9 * best.w)
    assert wrong.verdict == "violated"
    assert dense.objective(wrong.best.w) < dense.objective(0.9 * best.w)


def test_a_timestamp_and_a_constant_among_sparse_columns_lose_no_digits():
    X, y = data()
    times = 1.7e9 + y + np.cos(np.arange(N))
    X = sparse.hstack([X[:, :5], np.c_[times, np.full(N, 0.1)], X[:, 5:]])
    problem = tc.Penalized(X, y, 2e-4, intercept=True)
    dense = problem.replace(X=X.toarray())
    assert problem.column_lengths == pytest.approx(dense.column_lengths, rel=1e-12, abs=0)
    assert (w := problem.solve().w)[5]
    assert dense.certify(w, 1e-9)
    assert properties_of(problem) == properties_of(dense)


def test_a_product_is_exact():
    X = data(40, 20)[0].tocsc() * np.geomspace(1e-20, 1e20, 20)
    w = np.cos(np.arange(20))
    expected = exact.rationals(X.toarray()) @ exact.rationals(w)
    assert (exact.product(X.tocsc(), w) == expected).all()


def test_20_000_by_50_000_is_never_made_dense(tmp_path):
    X, y = data(20_000, 50_000)
    tracemalloc.start()
    try:
        problem = lasso(X, y, intercept=True, sample_weight=1 + np.arange(20_000) % 3, ridge=1e-4)
        w = problem.solve().w
        assert problem.certify(w)
        assert problem.certify(w / 2).verdict == "violated"
        assert {"wide", "zero-y"} & {*properties_of(problem)} == {"wide"}
        assert tracemalloc.get_traced_memory()[1] < 200e6
    finally:
        tracemalloc.stop()
    json_files.save(Case.posing(problem), path := tmp_path / "case.json")
    assert path.stat().st_size < 15e6
    assert fingerprint(json_files.load(Case, path).problem()) == fingerprint(problem)
    with pytest.raises(InputError, match="past the limit"):
        problem.replace(lam=0, ridge=0).solve()


def test_the_fingerprint_goes_by_the_values_and_not_by_their_storage():
    X, y = data()
    halves = X.tocoo() / 2
    rows, columns = (np.tile(axis, 2) for axis in halves.coords)
    repeated = sparse.coo_matrix((np.tile(halves.data, 2), (rows, columns)), X.shape)
    names = [fingerprint(tc.Penalized(each, y, 1)) for each in (X, repeated, X[::-1], 2 * X)]
    assert names[0] == names[1]
    assert len(set(names)) == 3


def test_the_problem_keeps_its_own_copy():
    X, y = data()
    problem = tc.Penalized(X := X.tocsc(), y, 1)
    X.data[:] = 0
    assert problem.X.data.all()


@pytest.mark.parametrize(
    ("X", "says"),
    [
        (sparse.coo_array(([np.nan], ([3], [7])), (N, D)), r"NaN or infinity at index \[3, 7\]"),
        (sparse.eye_array(N) * 1j, "real numbers"),
        (sparse.coo_array((N, 10**9)), "past the limit of 50,000,000"),
        (sparse.eye_array(N + 1), "shape of y"),
    ],
)
def test_a_bad_sparse_matrix_is_refused(X, says):
    with pytest.raises(InputError, match=says):
        tc.Penalized(X, np.ones(N), 1)


def test_a_case_with_a_broken_sparse_matrix_is_refused(solver_file, scratch):
    X = {"shape": [2, 1], "indptr": [0, 1], "indices": [5], "data": [1.0]}
    case = {"format": 1, "form": "penalized", "X": X, "y": [1, 2], "lam": 0.1}
    (scratch / "case.json").write_text(json.dumps(case))
    with pytest.raises(InputError, match="compressed sparse columns"):
        tc.replay("case.json", solver_file("solve = lasso"))
