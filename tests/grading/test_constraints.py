import pytest

PURSUIT = """\
import numpy as np
from scipy.optimize import linprog


def solve(X, y, positive):
    d, unit = X.shape[1], np.abs(y).max()
    bounds = [(0, None)] * d + [(0, {most_negative})] * d
    parts = linprog(np.ones(2 * d), A_eq=np.c_[X, -X], b_eq=y / unit, bounds=bounds).x
    return (parts[:d] - parts[d:]) * unit
"""


@pytest.mark.parametrize("most_negative", [0, None])
def test_nonnegative_basis_pursuit_earns_full_marks_only_with_the_constraint(mark, most_negative):
    code = PURSUIT.format(most_negative=most_negative)
    found = mark(code, form="basis-pursuit", options=["positive"], sizes=[[10, 25]])
    assert found.score == 100 if most_negative == 0 else found.score < 60


@pytest.mark.parametrize("weight", ["weights[j]", "1"])
def test_an_assignment_may_fix_an_infinite_weight(mark, right, weight):
    code = right(("lam, tol", "lam, weights, tol"), ("- lam,", f"- lam * {weight},"))
    found = mark(code, "structure = { weights = [1, inf, 1, 1] }", sizes=[[20, 4]])
    assert (found.score == 100) == (weight == "weights[j]")
