"""Small inputs on which released solvers are wrong."""

import pytest

from theory_checks import BasisPursuit, Constrained, Penalized, assert_optimal

# The problem, what the solver returned, and a right answer.
CASES = {
    "lars_path, large scale": (
        BasisPursuit([[3e5, -3e5], [2e5, -2e5]], [-9e5, -6e5]),
        [-7.000000000000001, -3.999999999999999],
        [0, 3],
    ),
    "Clarabel, outside the ball": (
        Constrained([[2e5, -2e5]], [-2e5], 0.8),
        [-0.405909118965458, 0.40590911896546145],
        [-0.4, 0.4],
    ),
    "LassoLars, duplicate column": (
        Penalized([[2, -3, 2], [1, -3, 1]], [-3, 3], 0.2),
        [-0.1857142857142857, 0, 0],
        [-2.4, -107 / 45, -2.4],
    ),
    "LassoLars, small scale": (Penalized([[-2e-4]], [3e-4], 6e-9), [0], [-1.35]),
    "LassoLars, tie": (Penalized([[1, 0], [0, 1]], [1, 1], 0.1), [1.8, 0.8], [0.8, 0.8]),
    "spgl1, radius 0": (Constrained([[2]], [4], 0), [2], [0]),
}


@pytest.mark.parametrize(("problem", "got", "right"), CASES.values(), ids=CASES)
def test_the_reference_is_right_and_the_solver_is_rejected(problem, got, right):
    assert problem.solve().objective == pytest.approx(problem.objective(right), rel=1e-11)
    assert problem.certify(right, 1e-9).verdict == "holds"
    certificate = problem.certify(got)
    assert certificate.verdict == "violated"
    assert_optimal(problem, certificate.best.w)


def test_assert_optimal_shows_the_evidence():
    problem, got, _ = CASES["LassoLars, tie"]
    with pytest.raises(AssertionError) as raised:
        assert_optimal(problem, got)
    for shown in ("violated", "better   w = [0.8, 0.8]", "got      w = [1.8, 0.8]", "lam=0.1"):
        assert shown in str(raised.value)
