import numpy as np
import pytest

from theory_checks.errors import InputError
from theory_checks.geometry import design
from theory_checks.geometry.witness import primal_dual_witness
from theory_checks.problems import Penalized


def test_it_succeeds_exactly_when_the_lasso_stays_on_the_support():
    rng, successes = np.random.default_rng(0), 0
    for _ in range(100):
        X = rng.normal(size=(10, 14))
        y = X[:, :2] @ rng.normal(size=2) + 0.3 * rng.normal(size=10)
        witness, w = primal_dual_witness(X, y, [0, 1], 0.4), Penalized(X, y, 0.4).solve().w
        assert witness.z == pytest.approx((y - X @ witness.w) @ X / 4)
        assert witness.strictly_feasible == (not w[2:].any()) == np.allclose(w, witness.w)
        successes += witness.strictly_feasible
    assert 20 < successes < 80


@pytest.mark.parametrize("scale", [1e-20, 0.1, 3, 1e20])
def test_rounding_never_turns_a_tie_into_success(scale):
    X = np.random.default_rng(1).normal(size=(7, 1)).repeat(2, axis=1) * scale
    assert not primal_dual_witness(X, X[:, 0], [0], 0.01 * scale**2).strictly_feasible


def test_a_strong_signal_does_not_hide_a_narrow_margin():
    assert primal_dual_witness(np.eye(2), [1e6, 1.9999], [0], 1).strictly_feasible


@pytest.mark.parametrize("support", [[1], 1, {1}, range(1, 2), np.array([False, True])])
def test_a_support_is_indices_or_a_mask(support):
    assert primal_dual_witness(np.eye(2), [1, 5], support, 1).w == pytest.approx([0, 3])


def test_empty_and_full_supports():
    assert primal_dual_witness(np.eye(2), [1, 5], [], 1).z == pytest.approx([0.5, 2.5])
    assert primal_dual_witness(np.eye(2), [1, 5], [0, 1], 1).strictly_feasible


@pytest.mark.parametrize(
    ("support", "message"),
    [
        ([2], "0 to 1"),
        ([-1], "0 to 1"),
        ([0, 0], "more than once"),
        ([0.5], "indices"),
        ([True], "mask"),
    ],
)
def test_a_bad_support_is_refused(support, message):
    with pytest.raises(InputError, match=message):
        primal_dual_witness(np.eye(2), [1, 5], support, 1)


def test_the_facts_of_a_design():
    X, S = np.array([[1, 0, 0.4], [0, 2, 0.4]]), np.array([True, True, False])
    assert (design.rank(X), design.least_eigenvalue(X)) == (2, 0)
    assert design.column_size(X) == pytest.approx(np.sqrt(2))
    assert design.support_eigenvalue(X, S) == pytest.approx(0.5)
    assert design.incoherence(X, S) == pytest.approx(0.4)
    assert design.nullspace_dual(X, S, np.array([1.0, -1])).theta == pytest.approx(0.2)
    assert design.incoherence(X, np.ones(3, dtype=bool)) == -np.inf
