"""No right answer is accused and no wrong one passes, least of all where rounding is large."""

from fractions import Fraction

import numpy as np
import pytest

from theory_checks.errors import Uncertified
from theory_checks.problems import BasisPursuit, Constrained, Penalized
from theory_checks.problems.penalties import L1, Fused, Groups, Intervals, Tree

pytestmark = pytest.mark.filterwarnings("error")

rng = np.random.default_rng(0)
X, y = rng.standard_normal((6, 4)), rng.standard_normal(6)
PENALTIES = [L1(), Groups([[0, 3], [1, 2]]), Fused(), Intervals(), Tree([-1, 0, 0, 1])]


def every_form(x_unit=1.0, y_unit=1.0):
    A, t = X * x_unit, y * y_unit
    return [
        *(Penalized(A, t, 0.02 * x_unit * y_unit, penalty=penalty) for penalty in PENALTIES),
        Penalized(A, t, 0.02 * x_unit * y_unit, intercept=True, ridge=x_unit**2),
        Constrained(A, t, 0.3 * y_unit / x_unit),
        BasisPursuit(A[:3], t[:3]),
    ]


@pytest.mark.parametrize("accuracy", [1e-3, 1e-6, 1e-9, 1e-12])
def test_the_verdict_turns_at_the_accuracy(accuracy):
    # The objective at w = 0 is 1/2, and the optimum is missed by e²/2 at 0.75 + e.
    penalized, constrained = Penalized([[1]], [1], 0.25), Constrained([[1]], [1], 2)
    pursuit = BasisPursuit([[1, 1]], [1])
    for share, verdict in ((0.98, "holds"), (1.02, "violated")):
        miss = share * accuracy
        assert penalized.certify([0.75 + miss**0.5], accuracy).verdict == verdict
        assert constrained.certify([1 - miss**0.5], accuracy).verdict == verdict
        assert (
            constrained.replace(radius=0.5).certify([0.5 + miss / 2], accuracy).verdict == verdict
        )
        assert pursuit.certify([1 + miss / 2, -miss / 2], accuracy).verdict == verdict
        assert pursuit.certify([1 - miss, 0], accuracy).verdict == verdict


@pytest.mark.parametrize("x_unit", [1e-30, 1e-6, 3.0, 1e6, 1e30])
@pytest.mark.parametrize("y_unit", [1e-20, 1.0, 1e6])
def test_rescaling_never_changes_a_verdict(x_unit, y_unit):
    for plain, scaled in zip(every_form(), every_form(x_unit, y_unit), strict=True):
        answers = [plain.solve().w * (1 + error) for error in (0, 1e-8, -1e-4, 1e-4, -0.1)]
        verdicts = [plain.certify(w).verdict for w in answers]
        assert set(verdicts) == {"holds", "violated"}
        assert [scaled.certify(w * y_unit / x_unit).verdict for w in answers] == verdicts


@pytest.mark.parametrize(
    "problem",
    [
        Penalized(X, 0 * y, 0.1),
        Penalized(X, 0 * y, 0),
        Penalized(X, 0 * y + 0.1, 0.1, intercept=True),
        Penalized(X[:1], y[:1], 0.1, intercept=True),
        Penalized(0 * X, 0 * y, 0.1),
        Penalized(X, -np.abs(X).sum(axis=1), 5, penalty=L1(positive=True)),
        Constrained(X, y, 0),
        Constrained(X, 0 * y, 0),
        Constrained(X, 0 * y, 1),
        BasisPursuit(X, 0 * y),
    ],
    ids=range(10),
)
def test_dust_is_no_fault_where_a_scale_is_zero(problem):
    assert not problem.solve().w.any()
    assert problem.certify([1e-12, -1e-12, 1e-12, 0]).verdict == "holds"
    assert problem.certify([0.1, -0.1, 0.1, 0]).verdict == "violated"


def test_a_response_that_is_constant_up_to_rounding():
    problem = Penalized(X, 0.3 + np.arange(6) % 2 * 2.0**-54, 0.1, intercept=True)
    assert problem.certify((np.zeros(4), 0.3 + 1e-16)).verdict == "holds"
    assert problem.certify((np.full(4, 1e-12), 0.3)).verdict == "holds"
    assert problem.certify((np.zeros(4), 0.3 + 1e-4)).verdict == "violated"


@pytest.mark.parametrize("problem", every_form(), ids=range(8))
def test_diverged_answers(problem):
    for size in (1e20, 1e200, 1.7e308):
        assert problem.certify([size, -size, size, 1]).verdict == "violated"
    for unusable in (np.nan, np.inf):
        assert problem.certify([unusable, 0, 0, 0]).verdict == "error"


@pytest.mark.parametrize("penalty", PENALTIES, ids=repr)
@pytest.mark.parametrize("lam", [1e-300, 1e-18, 1e-12, 1e-8, 1e12, 1e308])
def test_any_size_of_lam(lam, penalty):
    problem = Penalized(X, y, lam, penalty=penalty)
    fit = np.linalg.lstsq(X, y)[0]
    right, wrong = (fit, 0 * fit) if lam < 1 else (0 * fit, fit)
    assert problem.solve().w == pytest.approx(right, abs=1e-5)
    assert problem.certify(right).verdict == "holds"
    assert problem.certify(wrong).verdict == "violated"


@pytest.mark.parametrize("radius", [1e3, 1e12, 1e308])
def test_any_slack_radius(radius):
    problem, fit = Constrained(X, y, radius), np.linalg.lstsq(X, y)[0]
    assert problem.solve().w == pytest.approx(fit)
    assert problem.certify(fit).verdict == "holds"


def test_a_right_answer_with_a_large_gap_of_its_own_holds():
    problem = Penalized(X, y, 0.02)
    w = problem.solve().w + 1e-4
    assert problem.objective(w) - problem.dual_bound((y - X @ w) / 6) > 1e-6 * problem.scale
    certificate = problem.certify(w)
    assert certificate.verdict == "holds"
    assert problem.objective(w) - problem.dual_bound(certificate.dual) <= 1e-6 * problem.scale


@pytest.mark.parametrize(
    "options",
    [
        {"lam": 0},
        {"lam": 0.1, "penalty": L1([0, 0, 0, 0, 1])},
        {"lam": 0.1, "penalty": L1([0, 0, 0, 0, 1], positive=True)},
        {"lam": 0.1, "penalty": Groups([[0, 1, 2, 3], [4]], [0, 1])},
        {"lam": 0.1, "penalty": Tree([-1, 0, 1, 2, 3], [0, 0, 0, 0, 1])},
        {"lam": 0, "penalty": Groups([[0, 1, 2, 3], [4]], positive=True)},
    ],
)
@pytest.mark.parametrize(("n", "intercept"), [(9, False), (9, True), (3000, True)])
def test_unpenalized_columns_may_be_dependent(options, n, intercept):
    a, b, c, noise = np.random.default_rng(1).integers(-3, 4, (4, n))
    design = np.c_[a, b, a + b, 2 * a, c]
    problem = Penalized(design, 3 * (a + b) + c + noise, intercept=intercept, **options)
    w = problem.solve().w
    null = np.array([1, 1, -1, 0, 0]) * w[2]
    assert problem.certify(w + null).verdict == "holds"
    assert problem.certify(w + 0.1).verdict == "violated"


@pytest.mark.parametrize("pose", [(Penalized, 0), (Penalized, 1e-40), (Constrained, 1e30)])
@pytest.mark.parametrize("response", [(0, 1), (0.1, 0.7), (1, -1), (-3, 5)])
def test_rounding_cannot_hide_a_second_dimension(pose, response):
    # The optimum is about zero, at coefficients near 2⁵².
    problem = pose[0]([[1, 1], [1, 1 + 2.0**-52]], response, pose[1])
    assert problem.certify([np.mean(response), 0]).verdict != "holds"


def test_what_cannot_be_proved_is_inconclusive():
    problem = Penalized([[1, 1], [1, 1 + 2.0**-52], [1, 1]], [0, 1, 2], 0)
    assert problem.certify([1, 0]).verdict == "inconclusive"
    with pytest.raises(Uncertified, match="singular up to rounding"):
        problem.solve()


def test_a_tiny_column_still_counts():
    problem = Penalized([[1, 0], [0, 1e-200]], [1, 1], 0)
    assert problem.certify([1, 0]).verdict in ("violated", "inconclusive")
    assert problem.certify([1, 1e200]).verdict == "holds"


def test_huge_coefficients_that_cancel_are_judged_exactly():
    problem = Penalized([[1, 1, 1]], [1], 0)
    assert problem.certify([1e17, 1, -1e17]).verdict == "holds"
    assert Penalized([[1, 1, 1]], [0], 0).certify([1e17, 1, -1e17]).verdict == "violated"


def test_an_intercept_cannot_hide_behind_a_huge_constant_column():
    problem = Penalized([[1], [1]], [0, 2], 0, intercept=True)
    assert problem.certify(([1e17], -1e17)).verdict == "violated"
    assert problem.certify(([2.0**52], 1 - 2.0**52)).verdict == "holds"


def test_a_small_equation_still_binds_basis_pursuit():
    problem = BasisPursuit([[1, 1], [0, 1e-14]], [1, 1e-13])
    assert problem.certify([-9, 10]).verdict == "holds"


def test_a_nearly_consistent_system_accuses_no_least_squares_fit():
    problem = BasisPursuit([[1], [1]], [1, 1 + 1e-10])
    assert problem.certify([1 + 5e-11], 1e-12).verdict == "holds"


def test_a_negative_coefficient_is_infeasible_however_good_its_objective():
    certificate = Penalized([[1]], [-1], 0.1, penalty=L1(positive=True)).certify([-0.9])
    assert (certificate.verdict, certificate.reason) == ("violated", "a coefficient is negative")


@pytest.mark.parametrize("seed", range(20))
def test_the_better_point_is_inside_the_ball_exactly(seed):
    radius = np.random.default_rng(seed).uniform(0.01, 0.5)
    better = Constrained(X, y, radius).certify(np.zeros(4)).best.w
    assert sum(map(Fraction, np.abs(better))) <= radius
