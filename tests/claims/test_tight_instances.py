"""Where a bound is attained, the two sides are equal."""

import numpy as np
import pytest

from theory_checks.claims import CATALOG
from theory_checks.problems import Constrained, Penalized
from theory_checks.problems.penalties import Fused, Groups, Intervals, Tree


def compared(id, problem, w_star, w=None):
    outcome = CATALOG[id].check(problem, w_star, w, accuracy=1e-12)
    assert outcome.verdict == "holds"
    return outcome.inequalities


def assert_attained(sides):
    assert sides.lhs == pytest.approx(sides.rhs, rel=1e-9, abs=sides.slack)
    assert sides.slack < 1e-5 * sides.lhs


def orthogonal_family(d, k):
    X, on = np.sqrt(d) * np.eye(d), np.arange(d) < k
    return Constrained(X, X @ np.where(on, 3, 1), 4 * k), 4.0 * on


@pytest.mark.parametrize(("d", "k"), [(2, 1), (4, 1), (9, 3)])
@pytest.mark.parametrize(
    "id", ["basic-inequality-sharp", "holder", "tangent-cone", "cone-inequality", "l1-l2"]
)
def test_the_steps_of_theorem_1(id, d, k):
    for sides in compared(id, *orthogonal_family(d, k))[:2]:
        assert_attained(sides)


@pytest.mark.parametrize(("d", "share"), [(2, 0.354), (4, 0.433), (100, 0.497)])
def test_the_error_nears_half_of_theorem_1s_bound(d, share):
    (printed,) = compared("thm1-l2", *orthogonal_family(d, 1))
    (sharp,) = compared("thm1-l2-sharp", *orthogonal_family(d, 1))
    assert printed.lhs / printed.rhs == pytest.approx(share, abs=1e-3)
    assert sharp.lhs / sharp.rhs == pytest.approx(np.sqrt(1 - 1 / d))


def test_a_point_with_the_loss_of_the_truth_passes_only_the_blunt_bound():
    problem, w_star = orthogonal_family(4, 1)
    assert_attained(*compared("basic-inequality", problem, w_star, np.ones(4)))
    assert compared("thm1-l2", problem, w_star, np.ones(4))[0].lhs == pytest.approx(np.sqrt(12))
    assert CATALOG["thm1-l2-sharp"].check(problem, w_star, np.ones(4)).verdict == "violated"


def test_the_constrained_slow_rate():
    assert_attained(*compared("constrained-slow-rate", Constrained([[1]], [-1], 1), [1]))


@pytest.mark.parametrize(("step", "w_star"), [("fast-rate", 4), ("l2", 4), ("slow-rate", 3)])
@pytest.mark.parametrize(
    ("family", "penalty"),
    [
        ("penalized", None),
        ("group", Groups([[0]])),
        ("fused", Fused()),
        ("interval", Intervals()),
        ("tree", Tree([-1])),
    ],
)
def test_the_penalized_rates(family, penalty, step, w_star):
    problem = Penalized([[1]], [w_star - 1], 2, penalty=penalty)
    assert_attained(*compared(f"{family}-{step}", problem, [w_star]))


def test_the_penalized_cone_comes_near_its_constant_of_3():
    X, w_star = np.array([[2.9, 1], [0, 0.01]]), np.array([300, 0])
    problem = Penalized(X, X @ w_star + np.linalg.solve(X.T / 2, [-1, 1]), 2)
    sides = compared("penalized-cone", problem, w_star)[0]
    assert 3 * sides.lhs / sides.rhs == pytest.approx(2.89, abs=0.005)


def test_the_steps_of_the_witness():
    assert_attained(*compared("pdw-linf", Penalized([[1]], [3], 2), [4]))
    assert_attained(*compared("pdw-mu-bound", Penalized([[1, 0.5], [0, 1]], [4, 0], 1), [4, 0]))


def test_inexact_answers_attain_the_slack():
    problem, accuracy = Penalized(np.sqrt(2) * np.eye(2), [4, 0.5], 1), 1e-8
    w, delta = problem.solve().w, problem.allowance(accuracy)
    zeta = 0.5 / np.sqrt(2)
    on, off = np.array([np.sqrt(2 * delta), 0]), np.array([0, delta / (1 - zeta)])
    for id, step in ("fit-distance", on), ("pdw-uniqueness", on), ("pdw-uniqueness", off):
        assert CATALOG[id].check(problem, [1, 0], w + 0.999 * step, accuracy).ratio > 0.995
        assert CATALOG[id].check(problem, [1, 0], w + 1.01 * step, accuracy).verdict == "violated"
