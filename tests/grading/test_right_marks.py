"""A mark follows from what the code does, and a doubt of ours goes to review."""

import json

import pytest

WITH_B = """\
import numpy as np

def soft(z, t):
    return np.sign(z) * max(abs(z) - t, 0.0)

def solve(X, y, lam):
    w = np.zeros(X.shape[1])
    a = (X ** 2).sum(axis=0)
    while True:
        old = w.copy()
        b = np.mean(y - X @ w)
        for k in range(len(w)):
            w[k] = soft(X[:, k] @ (y - b - X @ w) + a[k] * w[k], lam) / a[k]
        if np.max(np.abs(w - old)) < 1e-5:
            return w, b
"""
RIDGE = (
    "def solve(X, y, lam):\n    return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)"
)


def notebook(*cells, version=4):
    if version == 3:
        cells = [
            {"cell_type": "code", "input": [c], "outputs": [], "language": "python"} for c in cells
        ]
        return json.dumps(
            {"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": cells}]}
        )
    cells = [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]
    return json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": cells})


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("np.mean(y - X @ w)", "np.mean(y)"),
        ("np.mean(y - X @ w)", "np.mean(y + X @ w)"),
        ("(y - b - X @ w)", "(y + b - X @ w)"),
        ("(y - b - X @ w)", "(y - X @ w)"),
    ],
)
@pytest.mark.parametrize("columns", ["any", "unit"])
def test_a_slip_with_the_intercept_loses_marks(mark, old, new, columns):
    keys = {"intercept": "separate", "columns": columns, "timeout": 0.3}
    assert mark(WITH_B, **keys).score == 100
    assert mark(WITH_B.replace(old, new), **keys).score < 90


def test_standardised_columns_are_as_promised(mark):
    code = WITH_B.replace("np.mean(y - X @ w)", "np.mean(y)")
    assert mark(code, intercept="separate", columns="standardised").score == 100


def test_centring_where_there_is_no_intercept_loses_marks(mark, right):
    assert mark(right(("    w = np", "    X = X - X.mean(axis=0)\n    w = np"))).score < 100


def test_a_hang_where_w_is_zero_loses_marks(mark, right):
    relative = "np.linalg.norm(w - w_old) / np.linalg.norm(w) < tol"
    found = mark(right(("np.max(np.abs(w - w_old)) < tol", relative)), timeout=0.3)
    assert found.score == 100 - 35 * 2 / 10
    assert "so large that w = 0" in found.diagnosis


@pytest.mark.parametrize("comment", ["", "# no scipy\n"])
def test_a_slow_first_call_is_allowed_whatever_the_comments_say(mark, right, comment):
    slow = right(
        ("    w = np", "    time.sleep(0 if calls else 2.8)\n    calls.append(1)\n    w = np")
    )
    assert mark(f"{comment}import time\ncalls = []\n{slow}", timeout=0.5).score == 100


@pytest.mark.parametrize(
    "before",
    [
        "X, y = np.load('X.npy'), np.load('y.npy')\nn, d = X.shape\nsq = (X ** 2).sum(axis=0)",
        "def f():\n    return (X ** 2).sum(axis=0)\nX, y = data()\nsq = f()\nd = len(sq)",
    ],
)
def test_what_depends_on_a_given_global_is_computed_again(mark, right, before):
    changes = ("X, y, lam,", "lam, d=d,"), ("X.shape[1]", "d"), ("(X[:, j] @ X[:, j])", "sq[j]")
    code = right(("\n\ndef solve", f"{before}\ndef solve"), *changes)
    found = mark(code, "globals = {X = 'X', y = 'y'}", arguments=["lam"], sizes=[[60, 20], [50, 9]])
    assert (found.score, found.status) == (100, "graded")


def test_data_can_be_put_into_an_object(mark, right):
    model = """
class Model:
    def __init__(self):
        self.X, self.y, self.lam = np.random.randn(9, 3), np.random.randn(9), 1.0
        self.copy = self.X.copy()
    def run(self):
        return solve(self.copy, self.y, self.lam)
"""
    given = "globals = {'self.X' = 'X', 'self.y' = 'y', 'self.lam' = 'lam'}"
    keys = {"function": "Model.run", "constructor": [], "arguments": [], "returns": ["w"]}
    assert mark(right() + model, given, **keys).score == 100


@pytest.mark.parametrize(
    ("result", "is_right"),
    [("np.r_[b, w]", True), ("np.r_[w, b]", True), ("np.r_[y.mean(), w]", False)],
)
@pytest.mark.parametrize("returns", [["w"], ["w", "b"]])
def test_the_intercept_may_be_inside_w(mark, result, is_right, returns):
    code = WITH_B.replace("return w, b", f"return {result}")
    assert (mark(code, intercept="separate", returns=returns).score == 100) == is_right


@pytest.mark.parametrize("result", ["np.r_[b, w]", "np.r_[w, b]"])
def test_b_is_found_where_a_shifted_w_would_do_nearly_as_well(mark, result):
    code = f"""
import numpy as np
from scipy.optimize import lsq_linear

def solve(X, y, lam, sparsity, smoothness):
    A, I = X - X.mean(axis=0), np.eye(X.shape[1])
    D = np.r_[sparsity * I, smoothness * np.diff(I, axis=0)]
    R = np.linalg.inv(np.linalg.cholesky(A.T @ A))
    u = lsq_linear(R @ D.T, R @ A.T @ y, (-lam, lam), method="bvls").x
    w = R.T @ R @ (A.T @ y - D.T @ u)
    b = np.mean(y - X @ w)
    return {result}
"""
    assert mark(code, intercept="separate", penalty="fused").score == 100


@pytest.mark.parametrize(
    ("before", "after", "flag"),
    [
        ("", RIDGE, "defines anew from lasso.py, line 14"),
        ("", "TOL = 5", "defines anew"),
        ("", "max = 5", "defines anew"),
        ("", "from numpy.linalg import solve", "defines anew"),
        ("", "from numpy.linalg import *", "defines anew"),
        (
            "TOL = 5\ndef setup():\n    global TOL\n    TOL = 1e-4\nsetup()",
            "",
            "lines that we skip",
        ),
    ],
)
def test_another_reading_that_earns_more_goes_to_review(mark, right, before, after, flag):
    found = mark(f"{before or 'TOL = 1e-4'}\n" + right(("< tol", "< TOL")) + after)
    assert (found.score, found.status) == (100, "review")
    assert flag in found.flags[0]


@pytest.mark.parametrize(
    ("code", "siblings", "keys"),
    [
        ("def solve(X, y, lam):\n    raise NotImplementedError", {"final.py": "RIGHT"}, {}),
        ("from utils import solve", {"utils.py": "RIGHT" + RIDGE}, {}),
        (
            "RIGHT\nimport os\nos.mkdir('out')\n"
            "def f(*a):\n    open('out/w', 'w')\n    return solve(*a)",
            {},
            {"function": "f"},
        ),
        (
            "RIGHT\nclass f:\n    pass\ndef add(g):\n    setattr(f, 'fit', g)\n"
            "@add\ndef fit(self, X, y, lam):\n    self.w = solve(X, y, lam)",
            {},
            {"function": "f"},
        ),
        (
            "RIGHT\nclass f:\n    def fit(self, X, y, lam):\n"
            "        self.w, self.w_hat = 0 * X[0], solve(X, y, lam)",
            {},
            {"function": "f"},
        ),
    ],
)
def test_right_work_that_we_read_wrongly_goes_to_review(mark, right, code, siblings, keys):
    siblings = {name: text.replace("RIGHT", right()) for name, text in siblings.items()}
    found = mark(code.replace("RIGHT", right()), siblings=siblings, **keys)
    assert (found.score, found.status) == (100, "review")


def test_two_wrong_definitions_need_no_review(mark, right):
    found = mark(f"def solve(X, y, lam):\n    pass\n{right()}".replace("w.copy()", "w"))
    assert (found.status, found.cause.kind) == ("graded", "one-sweep")


@pytest.mark.parametrize(
    ("name", "code", "flag"),
    [
        ("a.ipynb", "{", "not a readable notebook"),
        ("a.ipynb", notebook("%%cython\ncpdef solve(double[:, :] X, y, lam):\n  pass"), "%%cython"),
        ("a.py", "import os\nsolve = os._exit(3)", "limit of ours while loading"),
        (
            "a.py",
            "solve = sum(iter(int, 1)) if 0 else [x for x in iter(int, 1) if x]",
            "more than 3 s",
        ),
        ("a.py", "from absent import fit\ndef solve(X, y, lam):\n    return fit(X)", "absent"),
        ("a.py", "def solve(X, y, lam):\n    import absent", "not installed"),
    ],
)
def test_a_fault_that_may_be_ours_goes_to_review(mark, name, code, flag):
    found = mark(code, name=name)
    assert found.status == "review"
    assert flag in " ".join(found.flags)
    assert found.score is None or found.groups[0].passed  # what did not load is tried again


@pytest.mark.parametrize(
    "cells",
    [
        ["{right}", "%%script false --no-raise-error\n{ridge}"],
        ["{right}", "\n%%timeit\n{ridge}"],
        ["%%capture\n{right}"],
        ["%%writefile utils.py\n{right}", "from utils import solve"],
        ["%%writefile utils.py\n{ridge}", "%%file -a utils.py\n{right}", "%run utils.py"],
    ],
)
@pytest.mark.parametrize("version", [3, 4])
def test_cell_magics_are_taken_as_jupyter_takes_them(mark, right, cells, version):
    cells = [cell.format(right=right(), ridge=RIDGE) for cell in cells]
    stale = {"utils.py": RIDGE}
    found = mark(notebook(*cells, version=version), name="a.ipynb", siblings=stale)
    assert (found.score, found.status) == (100, "graded")


def test_the_source_is_on_disk_as_a_compilers_cache_needs(mark, right):
    cached = (
        "import inspect\ndef cached(f):\n    assert 'lam' in inspect.getsource(f)\n    return f\n"
    )
    assert mark(cached + right(("def solve", "@cached\ndef solve"))).score == 100


def test_a_fixed_lambda_is_told_in_the_students_units(mark, right):
    found = mark(right(("    w = np", "    lam = 5.0\n    w = np")))
    assert "solves for the lambda 5, whatever lambda it is given" in found.diagnosis


def test_an_integer_array_is_not_taken_for_a_loose_tolerance(mark, right):
    found = mark(right(("np.zeros(X.shape[1])", "np.array([0] * X.shape[1])")))
    assert (found.cause.kind, "tolerance" in found.diagnosis) == ("whole-numbers", False)


def test_with_no_cause_it_says_so_and_points_at_no_line(mark, right):
    found = mark(right(("return w", "return w * np.cos(np.arange(len(w)))")))
    assert found.diagnosis == "its answers do not minimise the objective, and no cause was found"
    assert found.example
