"""A verdict, its allowance and its excess depend only on the data that count."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from theory_checks.claims.answers import claims_on_answer
from theory_checks.errors import InputError
from theory_checks.problems import Constrained, Penalized, base
from theory_checks.problems.penalties import L1

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

ACCURACY = 1e-6
KINDS = ("lasso", "positive", "ridge", "responses", "constrained")
SEEDS = st.integers(0, 2**32)
HUGE = st.sampled_from([0.0, 1.0, -1e8, 1e20, 1e50])
THOROUGH = settings(max_examples=150)


@st.composite
def problems(draw):
    """Problems with sample weights, some of whose responses are zero, constant or far from zero."""
    rng, kind = np.random.default_rng(draw(SEEDS)), draw(st.sampled_from(KINDS))
    n, d = draw(st.integers(2, 8)), draw(st.integers(1, 6))
    X, y = rng.normal(size=(n, d)), rng.normal(size=(n, 2) if kind == "responses" else n)
    spread, mean = draw(st.sampled_from([(1, 0), (1, 3), (1, 1e4), (0, 0), (0, 3)]))
    y = spread * y + mean
    options = {"intercept": draw(st.booleans()), "sample_weight": rng.integers(1, 4, n)}
    if kind == "constrained":
        return Constrained(X, y, draw(st.sampled_from([0, 0.3, 30])), **options)
    if kind == "ridge":
        options |= {"ridge": 0.5, "weighted_ridge": draw(st.booleans())}
    penalty = L1(rng.uniform(0.5, 2, d), positive=kind == "positive")
    return Penalized(X, y, 0.1, penalty=penalty, **options)


def answers(problem):
    """The optimum, and answers that miss it by dust, by a little and by a lot, in w and in b."""
    best = problem.solve()
    step = np.random.default_rng(0).normal(size=problem.w_shape) * problem.scale**0.5
    for miss in 0, 1e-10, 1e-2, -1e-2, 50:
        yield best.w + miss * step, None
        if problem.intercept:
            yield best.w, best.b + miss * problem.scale**0.5


def assert_same_judgement(problem, twin, carry=lambda w, b: (w, b), y_unit=1.0):
    """`carry` takes an answer to the problem to the same answer to its twin."""
    allowance = problem.allowance(ACCURACY) * y_unit**2
    assert twin.allowance(ACCURACY) == pytest.approx(allowance, rel=1e-9, abs=0)
    verdicts = set()
    for w, b in answers(problem):
        twin_w, twin_b = carry(w, b)
        expected, found = problem.certify(w, b=b), twin.certify(twin_w, b=twin_b)
        assert (found.verdict, found.reason) == (expected.verdict, expected.reason)
        # A passing excess is only an upper bound, which is sharpened to a thousandth.
        assert found.excess == pytest.approx(expected.excess, rel=1e-6, abs=2e-3 * ACCURACY)
        verdicts.add(found.verdict)
    assert verdicts == {"holds", "violated"}


def with_row(problem, at, x, y, weight):
    return problem.replace(
        X=np.insert(problem.X, at, x, axis=0),
        y=np.insert(problem.y, at, y, axis=0),
        sample_weight=np.insert(problem.sample_weight, at, weight),
    )


@THOROUGH
@given(problems(), st.integers(0, 2), HUGE, HUGE, st.sampled_from([0.0, 1e-200]))
def test_a_row_of_no_weight_changes_nothing(problem, at, x, y, weight):
    if not problem.y.any():  # beside y = 0, the least weight sets the scale
        weight = 0.0
    assert_same_judgement(problem, with_row(problem, at, x, y, weight))


@THOROUGH
@given(problems())
def test_whole_weights_are_repeated_rows(problem):
    counts = problem.sample_weight.astype(int)
    X, y = problem.X.repeat(counts, axis=0), problem.y.repeat(counts, axis=0)
    assert_same_judgement(problem, problem.replace(X=X, y=y, sample_weight=None))


@THOROUGH
@given(problems(), SEEDS)
def test_the_order_of_rows_and_columns_changes_nothing(problem, seed):
    rng = np.random.default_rng(seed)
    rows, columns = rng.permutation(problem.n), rng.permutation(problem.d)
    twin = problem.replace(
        X=problem.X[rows][:, columns], y=problem.y[rows], sample_weight=problem.sample_weight[rows]
    )
    if isinstance(problem, Penalized):
        twin = twin.replace(penalty=problem.penalty.restricted(columns))
    assert_same_judgement(problem, twin, lambda w, b: (w[columns], b))


@THOROUGH
@given(problems(), *[st.sampled_from([1e-20, 0.3, 1.0, 1e9])] * 3)
def test_units_change_nothing(problem, x_unit, y_unit, weight_unit):
    if isinstance(problem, Penalized):
        levels = {"lam": problem.lam * x_unit * y_unit, "ridge": problem.ridge * x_unit**2}
    else:
        levels = {"radius": problem.radius * y_unit / x_unit}
        if not (problem.radius or problem.y.any()):  # nothing gives y a unit
            x_unit = y_unit
    weights = problem.sample_weight * weight_unit
    twin = problem.replace(
        X=problem.X * x_unit, y=problem.y * y_unit, sample_weight=weights, **levels
    )

    def carry(w, b):
        return w * y_unit / x_unit, None if b is None else b * y_unit

    assert_same_judgement(problem, twin, carry, y_unit)


@given(problems(), HUGE, HUGE)
def test_a_row_of_no_weight_gives_the_claims_no_slack(problem, x, y):
    twin, best = with_row(problem, 0, x, y, 0.0), problem.solve().w
    expected, found = (claims_on_answer(each, best, best + 1, ACCURACY) for each in (problem, twin))
    for id, outcome in expected.items():
        assert found[id].verdict == outcome.verdict
        # The reference's gap is rounding error, and some slacks hold its square root.
        slacks = pytest.approx([sides.slack for sides in outcome.inequalities], rel=1e-2)
        assert [sides.slack for sides in found[id].inequalities] == slacks


def test_a_huge_response_of_weight_0_excuses_nothing():
    X, y, weights = [[1], [2], [3], [4], [0]], [2, 4, 6, 8, 1e20], [1, 1, 1, 1, 0]
    problem = Penalized(X, y, 0.1, intercept=True, sample_weight=weights)
    certificate = problem.certify([-50])
    assert certificate.verdict == "violated"
    assert certificate.sides == pytest.approx((1695, 0.196, 2.5e-6))


def test_a_constant_response_lends_no_scale_to_one_that_varies():
    y = np.c_[[2, 4, 6, 8], np.full(4, 2.0**50)]
    problem = Penalized([[1], [2], [3], [4]], y, 0.1, intercept=True)
    assert problem.scale == pytest.approx(2.5)
    assert problem.certify([[1.92, 0]]).verdict == "holds"
    assert problem.certify([[-50, 0]]).verdict == "violated"


def test_a_row_of_no_weight_does_not_let_in_a_response_that_is_too_small():
    with pytest.raises(InputError, match="rows of positive weight, must be of a size"):
        Penalized([[1], [1]], [1e-200, 1], 0.1, sample_weight=[1, 0])


def test_a_huge_row_does_not_hide_a_change_to_a_borrowed_design(monkeypatch):
    monkeypatch.setattr(base, "COPIED_ENTRIES", 0)
    X = np.array([[1.0], [0.0], [1e30]])
    problem = Penalized(X, [1, 2, 3], 0.1, sample_weight=[1, 1, 0])
    assert problem.certify([0.8]).verdict == "holds"
    X[0] = 2
    with pytest.raises(InputError, match="X was changed"):
        problem.certify([0.8])
