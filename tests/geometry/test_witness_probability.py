import numpy as np
import pytest
from scipy import stats

from theory_checks import InputError
from theory_checks.geometry.witness import primal_dual_witness
from theory_checks.geometry.witness_probability import (
    Proportion,
    Witnesses,
    standard_normals,
    witness_probability,
)


def agrees(found, probability):
    return stats.binomtest(found.successes, found.trials, probability).pvalue > 1e-6


@pytest.mark.parametrize("size", [0.0, 0.01, 5.0])
def test_an_orthogonal_design_follows_the_exact_law(size):
    n, sigma, lam = 16, 2.0, 1.0
    w_star = np.r_[size, -size, np.zeros(n - 2)]
    law = (2 * stats.norm.cdf(lam * 4 / sigma) - 1) ** np.sum(w_star == 0)
    found = witness_probability(4 * np.eye(n), w_star, sigma, lam, trials=100_000)
    assert agrees(found, law)
    assert not agrees(found, 1.05 * law)


@pytest.mark.parametrize("size", [0.02, 0.3, 3.0])
@pytest.mark.parametrize("shape", [(30, 8), (150, 300), (3, 6)])
@pytest.mark.parametrize("kinship", [0.0, 0.9999, 1.0])
def test_each_draw_agrees_with_its_own_witness(size, shape, kinship):
    (n, d), rng = shape, np.random.default_rng(0)
    X = rng.standard_normal(shape)
    X[:, 1] = kinship * X[:, 0] + np.sqrt(1 - kinship**2) * X[:, 1]
    w_star, lam = np.r_[size * np.array([1, 1, -1, 1]), np.zeros(d - 4)], 1.3 / n**0.5
    Q = np.linalg.qr(X)[0]
    draws = standard_normals(rng, Q.shape[1], 40)
    batch = Witnesses(X, w_star, 0.4, lam)
    found = batch.succeed(batch.residuals(draws[:4].astype(float)), draws[4:])
    responses = X @ w_star + 0.4 * (Q @ draws).T
    each = [primal_dual_witness(X, y, w_star != 0, lam).strictly_feasible for y in responses]
    assert found.tolist() == each


def test_a_weak_signal_is_not_treated_as_a_strong_one():
    X = np.array([[1.0, 1.2], [1.0, 1.2]])  # with z_S = ±1 the other column is at 1.2
    law = 2 * stats.norm.cdf(2**0.5 / 1.2) - 1
    assert agrees(witness_probability(X, [1e-9, 0], 1.0, 1.0), law)
    assert witness_probability(X, [100, 0], 1.0, 1.0).rate == 0


@pytest.mark.parametrize(("copy", "rate"), [(1.0, 0), (1 - 1e-6, 1)])
def test_a_tie_is_not_strict(copy, rate):
    x = np.random.default_rng(0).standard_normal(50)
    assert witness_probability(np.c_[x, copy * x], [5, 0], 0.1, 0.1, 200).rate == rate


def test_units_do_not_matter_but_the_seed_does():
    X, w_star = np.random.default_rng(0).standard_normal((20, 30)), np.eye(30)[7]
    found = witness_probability(X, w_star, 0.5, 0.4)
    assert 0.1 < found.rate < 0.9
    assert witness_probability(1e-30 * X, 1e50 * w_star, 0.5e20, 0.4e-10) == found
    assert witness_probability(X, w_star, 0.5, 0.4, seed=1) != found


def test_the_draws_are_normal_and_uncorrelated():
    draws = standard_normals(np.random.default_rng(0), 2, 200_001)
    assert stats.kstest(draws.ravel(), "norm").pvalue > 1e-4
    assert abs(np.corrcoef(draws)[0, 1]) < 0.01
    assert abs(np.corrcoef(draws**2)[0, 1]) < 0.01


@pytest.mark.parametrize("successes", [0, 7, 20])
def test_the_interval_is_exact(successes):
    expected = stats.binomtest(successes, 20).proportion_ci()
    assert Proportion(successes, 20).interval == pytest.approx(tuple(expected))


@pytest.mark.parametrize(
    "change", [{"lam": 0}, {"sigma": -1}, {"trials": 0}, {"seed": -1}, {"w_star": [1.0]}]
)
def test_bad_input_is_named(change):
    arguments = {"X": np.eye(2), "w_star": [1.0, 0], "sigma": 1, "lam": 1} | change
    with pytest.raises(InputError, match=next(iter(change))):
        witness_probability(**arguments)
