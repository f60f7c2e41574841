"""Whatever a user may put after `assert` is false unless it is a pass."""

import numpy as np
import pytest

import theory_checks as tc
from theory_checks.claims import Outcome
from theory_checks.geometry.uniqueness import Uniqueness, uniqueness
from theory_checks.problems.certificate import Certificate


@pytest.mark.parametrize("verdict", tc.Verdict)
def test_a_verdict_and_what_carries_it(verdict):
    for each in verdict, Certificate(verdict, "a reason"), Outcome(verdict, ()):
        assert bool(each) == (verdict == "holds")


def test_a_wrong_answer_fails_an_assertion():
    problem, w_star = tc.Constrained(2 * np.eye(4), [6, 2, 2, 2], radius=4), [4, 0, 0, 0]
    assert problem.certify(problem.solve().w)
    assert not problem.certify([4, 1, 0, 0])
    assert tc.claims["cone-inequality"].check(problem, w_star)
    assert not tc.claims["cone-inequality"].check(problem, w_star, w=[4, 1, 0, 0])


def test_a_witness_that_fails_is_false_and_still_known():
    X, y = [[1, 3], [0, 0.1]], [1, 0]
    assert tc.primal_dual_witness(np.eye(2), y, [0], 0.1)
    assert not tc.primal_dual_witness(X, y, [0], 0.1)
    assert tc.claims["pdw-decomposition"].check(tc.Penalized(X, y, 0.1), [1, 0])


def test_a_bracket_is_true_if_it_proves_curvature():
    assert tc.restricted_eigenvalue(np.eye(2), [1, 0])
    assert not tc.restricted_eigenvalue([[1, 1]], [1, 0])


def test_uniqueness_is_true_if_it_is_proved():
    assert uniqueness(tc.Penalized(np.eye(2), [1, 1], 0.1))
    assert not uniqueness(tc.Penalized([[1, 1]], [1], 0.1))
    assert not Uniqueness(None)


def test_a_measured_rate_refuses_to_be_asserted():
    with pytest.raises(TypeError, match=r"compare its \.rate"):
        bool(tc.witness_probability(np.eye(2), [1, 0], 1, 0.01, trials=10))
