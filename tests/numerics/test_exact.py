from fractions import Fraction

import numpy as np
import pytest

from theory_checks.numerics import exact


def wild(rng, shape, spread):
    return rng.standard_normal(shape) * 10.0 ** rng.integers(-spread, spread + 1, shape)


@pytest.mark.parametrize("spread", [0, 8, 150])
@pytest.mark.parametrize(
    ("n", "d", "tasks"), [(1, 1, ()), (4, 7, ()), (25, 30, ()), (20, 15, (3,))]
)
def test_product_and_residual_equal_those_of_fractions(n, d, tasks, spread, monkeypatch):
    monkeypatch.setattr(exact, "BLOCK_ENTRIES", 200)
    rng = np.random.default_rng(n)
    X, w, y = wild(rng, (n, d), spread), wild(rng, (d, *tasks), spread), wild(rng, (n, *tasks), 3)
    w[1::5] = 0
    expected = exact.rationals(X) @ exact.rationals(w)
    assert (exact.product(X, w) == expected).all()
    whole, unit = exact.residual(X, w, y)
    assert (whole * unit == exact.rationals(y) - expected).all()


def test_product_keeps_what_floats_lose():
    assert exact.product(np.array([[1e16, 1, -1e16]]), np.ones(3))[0] == 1
    assert exact.product(np.ones((2, 3)), np.zeros(3)).tolist() == [0, 0]


def test_l1_norm_spans_the_whole_range_of_floats():
    assert exact.l1_norm(np.array([-1e308, 5e-324, 0])) == Fraction(1e308) + Fraction(5e-324)
    assert exact.l1_norm(np.zeros(2)) == 0


@pytest.mark.parametrize("square", [Fraction(0), Fraction(2), Fraction(1, 3 * 10**40)])
def test_sqrt_bounds_enclose_the_root(square):
    low, high = exact.sqrt_bounds(square)
    assert low**2 <= square <= high**2
    assert high - low <= high / 2**99


def test_rank_tells_dependence_from_near_dependence():
    assert exact.rank(exact.rationals(np.array([[1, 1], [1, 1 + 2.0**-52]]))) == 2
    assert exact.rank(exact.rationals(np.array([[1.0, 2, 3], [4, 5, 9], [0.5, 0, 0.5]]))) == 2
