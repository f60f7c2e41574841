from fractions import Fraction

import cvxpy as cp
import numpy as np
import pytest

from benchmarks.reference_model import penalty_of
from theory_checks.instances.structures import planted
from theory_checks.problems import Penalized
from theory_checks.problems.penalties import L1, PENALTIES, Fused, Groups, Intervals, Tree

DRAWS = [(kind, d) for kind in PENALTIES for d in (1, 2, 5, 9, 14)]


@pytest.fixture(params=DRAWS, ids=str)
def drawn(request):
    """A penalty, its planted signal and a random vector."""
    kind, d = request.param
    rng = np.random.RandomState(d)
    return *planted(kind, d, rng), rng.randn(d)


def test_the_value_follows_the_definition(drawn):
    penalty, _, v = drawn
    value = penalty.value(v)
    assert value == pytest.approx(penalty_of(penalty, cp.Constant(v)).value, rel=1e-13)
    assert penalty.model(cp.Constant(v))[0].value == pytest.approx(value)
    low, high = penalty.exact(v)
    assert low <= high <= low * (1 + Fraction(1, 10**25))
    assert float(low) == pytest.approx(value, rel=1e-14)


def test_the_dual_norm_is_tight_and_never_below(drawn):
    penalty, truth, v = drawn
    w = cp.Variable(len(v))
    cp.Problem(cp.Maximize(v @ w), [penalty_of(penalty, w) <= 1]).solve(cp.CLARABEL)
    attained = v @ w.value / penalty.value(w.value)
    assert attained * (1 - 1e-14) <= penalty.dual_norm(v) <= attained * (1 + 1e-6)
    assert penalty.dual_norm_near(v, truth) >= attained * (1 - 1e-14)
    assert attained <= np.linalg.norm(v) / penalty.least_weight(len(v)) * (1 + 1e-14)
    assert penalty.dual_norm(0 * v) == 0


def test_the_prox_leaves_a_subgradient(drawn):
    penalty, _, v = drawn
    step = 0.4 * penalty.dual_norm(v)
    w = penalty.prox(v, step)
    assert penalty.dual_norm(v - w) == pytest.approx(step)
    assert (v - w) @ w == pytest.approx(step * penalty.value(w))
    assert not penalty.prox(v, 3 * step).any()


def test_parts_and_compatibility(drawn):
    penalty, truth, v = drawn
    active, inactive = penalty.parts(v, truth)
    assert active + inactive == pytest.approx(penalty.value(v))
    assert penalty.parts(truth, truth).inactive == 0
    assert active <= penalty.compatibility(truth) * np.linalg.norm(v) * (1 + 1e-12)
    assert penalty.compatibility(0 * truth) == 0


def test_a_penalty_is_rebuilt_from_its_arguments(drawn):
    penalty, truth, _ = drawn
    assert PENALTIES[penalty.kind](**penalty.arguments()) == penalty
    assert penalty.restricted(np.arange(len(truth))) == penalty


def test_restriction_keeps_the_structure():
    assert Groups([[0, 3], [1], [2]], [1, 2, 3]).restricted([0, 2]) == Groups([[0], [1]], [1, 3])
    assert Tree([2, -1, 1, 0], [1, 2, 3, 4]).restricted([1, 3]) == Tree([-1, 0], [2, 4])


def test_compatibility_counts_overlap():
    assert Tree([-1, 0, 0]).compatibility(np.array([1.0, 1, 0])) == pytest.approx(2)
    assert Groups([[0], [1], [2]], [3, 4, 9]).compatibility(np.array([1.0, 1, 0])) == 5


def test_zero_weights_leave_coefficients_unpenalized():
    assert Groups([[0, 2], [1]], [0, 1]).unpenalized(3).tolist() == [True, False, True]
    tree = Tree([-1, 0, 1, 0], [0, 1, 0, 0])
    assert tree.unpenalized(4).tolist() == [True, False, False, True]
    assert tree.dual_norm(np.array([9.0, 3, 4, 9])) == pytest.approx(5)


@pytest.mark.parametrize(
    ("penalty", "y", "lam", "expected"),
    [
        (Tree([-1, 0]), [0, 5], 0.5, [0, 3]),
        (Intervals(), [5, 0, 5], 0.1, [5 - 0.3 * (2 + 0.5**0.5), 0, 5 - 0.3 * (2 + 0.5**0.5)]),
        (Groups([[0, 1]]), [3, 4], 1.25, [1.5, 2]),
        (Groups([[0, 1]], positive=True), [-3, 4], 1, [0, 2]),
        (Fused(1, 2), [3, 4], 0.25, [3, 3]),
        (L1([0, 2], positive=True), [-3, 4], 0.5, [0, 2]),
    ],
)
def test_solutions_known_in_closed_form(penalty, y, lam, expected):
    w = Penalized(np.eye(len(y)), y, lam, penalty=penalty).solve().w
    assert w == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("seed", range(25))
def test_planted_signals_and_solutions_respect_the_structure(seed):
    rng, d = np.random.RandomState(seed), 1 + seed
    for kind in ("groups", "tree", "intervals"):
        penalty, truth = planted(kind, d, rng)
        X = rng.randn(40, d)
        problem = Penalized(X, X @ truth + rng.randn(40), 0, penalty=penalty)
        for used in (truth != 0, problem.replace(lam=problem.lam_max / 2).solve().w != 0):
            assert used.any()
            if kind == "groups":
                assert all(used[group].all() or not used[group].any() for group in penalty.groups)
            elif kind == "tree":
                assert np.append(used, True)[penalty.parents][used].all()
            else:
                assert np.ptp(np.flatnonzero(used)) + 1 == used.sum()
