"""A function is described by --arguments and --returns, and its domain by --min-size and --skip."""

from types import SimpleNamespace

import numpy as np
import pytest

import theory_checks as tc

pytestmark = pytest.mark.usefixtures("scratch")

QUICK = {"effort": "quick", "suite": "ordinary", "max_size": "8x8", "isolate": False}


def lasso(X, y, lam):
    return tc.Penalized(X, y, lam).solve().w


def reordered(y, X, start, name, *, alpha, size):
    assert (name, start.shape, size) == ("lasso", X.shape[1:], len(y))
    return "done", lasso(X, y, alpha), 0.0, 7


def with_an_intercept(X, y, lam):
    found = tc.Penalized(X, y, lam, intercept=True).solve()
    return found.b, found.w


def knots(X, y, least):
    path = tc.lasso_path(X, y, lam_min=least)
    return path.lams, path.coefs.T


@pytest.mark.parametrize(
    ("solver", "arguments", "returns"),
    [
        (reordered, "y,X,zeros,'lasso',alpha=lam,size=N", "_,w,gap,iterations"),
        (with_an_intercept, None, ["b", "w"]),
        (lambda X, y, lam: SimpleNamespace(x=lasso(X, y, lam)), None, "w=x"),
        (lambda X, y, lam: {"coef": lasso(X, y, lam)}, None, "w=coef"),
        (lambda X, y, lam: [0 * X[0], lasso(X, y, lam)], None, "iterates"),
        (lambda A, b, t: lasso(A.T, b[0], t), "X.T,y.T,lam", None),
        (lambda X, y, lams: [lasso(X, y, lam) for lam in lams], "X,y,lams", "path"),
        (knots, "X,y,lam", "lams,path"),
    ],
)
def test_any_order_of_arguments_and_any_shape_of_result(solver, arguments, returns):
    report = tc.check(solver, arguments=arguments, returns=returns, **QUICK)
    assert report.passed, report


def test_a_path_with_several_responses_may_have_its_axes_in_any_order():
    def solve(X, Y, lams):
        return np.array([lasso(X, Y, lam) for lam in lams]).T

    assert tc.check(solve, arguments="X,y,lams", option="responses", **QUICK).passed


@pytest.mark.parametrize(("labels", "points", "code"), [(-1, -1, 0), (-1, 1, 1)])
def test_a_path_is_judged_at_the_levels_that_it_returns(labels, points, code):
    def solve(X, y, lams):
        return lams[::labels], [lasso(X, y, lam) for lam in lams[::points]]

    assert tc.check(solve, arguments="X,y,lams", returns="lams,path", **QUICK).exit_code == code


def test_a_required_parameter_named_positive_poses_the_constraint():
    def solve(X, y, lam, positive):
        return tc.Penalized(X, y, lam, positive=positive).solve().w

    report = tc.check(solve, **QUICK)
    assert (report.passed, report.objective) == (True, "penalized with positive")


def test_a_path_of_its_own_must_reach_the_lam_that_it_was_given():
    report = tc.check(
        lambda X, y, lam: knots(X, y, 2 * lam), arguments="X,y,lam", returns="lams,path", **QUICK
    )
    assert report.exit_code == 1


def test_a_case_remembers_how_the_solver_is_called():
    def halved(y, X, lam):
        return None, lasso(X, y, lam / 2)

    fault = tc.check(halved, arguments="y,X,lam", returns="_,w", **QUICK).faults[0]
    assert tc.replay(fault.case, halved, isolate=False).faults[0].headline == fault.headline


def test_a_returned_gap_is_judged():
    report = tc.check(lambda X, y, lam: (lasso(X, y, lam), -1.0), returns="w,gap", **QUICK)
    assert report.faults[0].checks == ["duality-gap"]


@pytest.mark.parametrize(
    ("solver", "options", "message"),
    [
        (lambda X, y, lam: (lasso(X, y, lam), 0.0, 3), {}, "--returns"),
        (lambda X, y, lam: (lasso(X, y, lam), X[0]), {}, "--returns"),
        (lambda X, y, lam: {"w": lasso(X, y, lam)}, {}, "--returns w=NAME"),
        (lambda X, y, lam: {"w": 1}, {"returns": "w=x"}, "has no x"),
        (lambda X, y, lam: (X[0], 1), {"returns": "w,_,_"}, r"where \(w, _, _\) was expected"),
        (lambda X, y, *, alphas=None: 0, {}, "--arguments"),
        (lambda X, y, lam, l1_ratio: 0, {}, "needs a value for l1_ratio"),
        (lambda y, X, lam: 0, {}, "--arguments"),
        (lambda X, y, mode: mode.lower(), {}, "--arguments"),
        (lasso, {"arguments": "X,y,lamda"}, "did you mean 'lam'"),
        (lasso, {"arguments": "X,y,radius"}, "--form constrained"),
        (lasso, {"arguments": "X,y"}, "does not pass lam"),
        (lasso, {"arguments": "X,y,lam,zeros"}, "takes only"),
        (lasso, {"arguments": "X,y,alpha=lam"}, "unknown parameter"),
        (lasso, {"returns": "gap"}, "exactly one of"),
        (lasso, {"skip": "tal"}, "did you mean 'tall'"),
        (lasso, {"min_size": "9x9"}, "above --max-size"),
        ("sklearn.linear_model:Lasso", {"returns": "w"}, "describe a function"),
    ],
)
def test_a_wrong_description_is_no_fault_of_the_solver(solver, options, message):
    with pytest.raises(ValueError, match=message):
        tc.check(solver, **QUICK | options)


def picky(X, y, lam):
    if X.shape[1] < 3:
        raise ValueError("X needs three columns")
    if X.shape[1] > len(X):
        raise ValueError("X is too wide")
    return lasso(X, y, lam)


def test_a_solver_is_told_the_flags_of_its_domain_and_passes_with_them():
    told = " ".join(fault.evidence["domain"] for fault in tc.check(picky, **QUICK).faults)
    assert "--min-size 1x3" in told
    assert "--skip wide" in told
    assert tc.check(picky, min_size="1x3", skip="wide", **QUICK).passed


def test_a_case_is_shrunk_inside_the_domain():
    report = tc.check(lambda *data: 2 * picky(*data), min_size="1x3", skip="wide", **QUICK)
    assert {fault.verdict for fault in report.faults} == {"violated"}
    assert "d = 3" in report.faults[0].evidence["case"]


def test_a_domain_that_leaves_nothing_is_no_pass():
    assert tc.check(lasso, skip=["wide", "tall", "square"], **QUICK).exit_code == 2


def test_an_exception_comes_with_the_solvers_traceback():
    def inner(X):
        return np.linalg.inv(X[:1, :1] * 0)

    trace = tc.check(lambda X, y, lam: inner(X), **QUICK).faults[0].evidence["trace"]
    assert "in <lambda>" in trace
    assert "return np.linalg.inv" in trace
    assert "theory_checks/solvers" not in trace
