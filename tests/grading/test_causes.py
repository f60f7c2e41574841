"""Each kind of bug that is seen in coursework loses marks, and is named."""

import numpy as np
import pytest

TEST = "np.max(np.abs(w - w_old)) < tol"
ISTA = """
import numpy as np

def solve(X, y, lam, step=None, steps=300):
    step = step or 1 / np.linalg.norm(X, 2) ** 2
    w = np.zeros(X.shape[1])
    for _ in range(steps):
        z = w - step * X.T @ (X @ w - y)
        w = np.sign(z) * np.maximum(np.abs(z) - step * lam, 0)
    return w
"""
ADMM = """
import numpy as np

def solve(X, y, lam, rho=30.0, tol=1e-6):
    inverse = np.linalg.inv(X.T @ X + rho * np.eye(X.shape[1]))
    z = u = np.zeros(X.shape[1])
    for _ in range(500):
        x = inverse @ (X.T @ y + rho * (z - u))
        last, z = z, np.sign(x + u) * np.maximum(np.abs(x + u) - lam / rho, 0)
        u = u + x - z
        if max(np.abs(z - last).max(), np.abs(x - z).max()) < tol:
            break
    return z
"""


@pytest.mark.parametrize(
    ("changes", "kind", "words"),
    [
        (
            [("w.copy()", "w")],
            "one-sweep",
            "one array, so their difference is 0; use .copy() (lasso.py, line 7)",
        ),
        ([(TEST, "np.max(w - w_old) < tol")], "one-sweep", "without abs()"),
        ([(TEST, "max(w_old - w) < tol")], "one-sweep", "without abs()"),
        ([(TEST, "abs(w - w_old)[np.argmax(abs(w))] < 1e-3")], "stops-early", "line 11"),
        ([(TEST, "np.max(np.abs(w - w_old)) > tol")], "one-sweep", "line 11"),
        (
            [
                ("while True:", "change = 1.0\n    while change < tol:"),
                ("        return w", "        break\n    return w"),
            ],
            "zeros",
            "goes on while the change is small",
        ),
        ([("tol=1e-4", "tol=0.5")], "stops-early", "stops early"),
        (
            [("- lam,", "- lam / 2,")],
            "another-level",
            "× 0.5, as if the factor on the squared loss were 1,",
        ),
        (
            [("- lam,", "- lam * len(y),")],
            "another-level",
            "× 60, as if the factor on the squared loss were 1/2N",
        ),
        (
            [
                (" / (X[:, j] @ X[:, j])", ""),
                ("while True", "for _ in range(30)"),
                ("if np.max", "if _ == 29 or np.max"),
            ],
            "unit-columns",
            "norm 1",
        ),
        (
            [
                ("(X[:, j] @ X[:, j])", "len(y)"),
                ("while True", "for _ in range(30)"),
                ("if np.max", "if _ == 29 or np.max"),
            ],
            "unit-columns",
            "norm √N",
        ),
        ([("range(X.shape[1])", "range(X.shape[1] - 1)")], "skips-coordinate", "last"),
        ([("X.shape[1]", "2")], "hard-coded-size", "only for 2"),
        ([("range(X.shape[1])", "range(2)")], "hard-coded-size", "first 2"),
        ([("np.sign(rho) * max(abs(rho)", "max(rho")], "another-objective", "negative"),
        ([("return w", "return np.outer(w, w)")], "wrong-shape", "(20, 20)"),
        ([("return w", "return")], "wrong-shape", "None"),
        ([("lam, tol", "lam, w0, tol")], "signature", "w0"),
        (
            [("abs(rho) - lam", "abs(rho) - penalty")],
            "missing-global",
            "penalty, which is not defined (lasso.py, line 10)",
        ),
        ([("return w", "return np.fastCopyAndTranspose(w)")], "numpy-version", "older NumPy"),
    ],
)
def test_a_bug_in_coordinate_descent(mark, right, changes, kind, words):
    found = mark(right(*changes))
    assert found.score < 100
    assert (found.cause.kind, words in found.diagnosis) == (kind, True), found.diagnosis
    assert found.example


@pytest.mark.parametrize(
    ("code", "old", "new", "kind"),
    [
        (ISTA, "step or 1 / np.linalg.norm(X, 2) ** 2", "lam", "long-step"),
        (ISTA, "step * lam", "lam", "another-level"),
        (ISTA, "step=None", "step=1e-5", "step-size"),
        (ISTA, "step=None", "step=0.1", "step-size"),
        (ISTA, "steps=300", "steps=10", "stops-early"),
        (ADMM, "lam / rho", "lam", "another-level"),
        (ADMM, "u + x - z", "u + rho * (x - z)", "diverges"),
        (ADMM, "rho * (z - u)", "rho * z - u", "another-level"),
        (
            ADMM,
            "max(np.abs(z - last).max(), np.abs(x - z).max())",
            "abs(z - last).max()",
            "stops-early",
        ),
    ],
)
def test_a_bug_in_another_method(mark, code, old, new, kind):
    assert old in code
    found = mark(code.replace(old, new))
    assert found.score < 100
    assert found.cause.kind == kind, found.diagnosis


@pytest.mark.parametrize("code", [ISTA, ADMM])
def test_those_methods_are_right_without_the_bug(mark, code):
    found = mark(code)
    assert (found.score, found.diagnosis, found.status) == (100, "", "graded")


def test_zeros_earn_almost_nothing(mark):
    found = mark("def solve(X, y, lam):\n    return [0] * X.shape[1]")
    assert (found.score, found.cause.kind) == (5, "zeros")


def test_another_lambda_costs_the_set_share_even_if_every_answer_is_zero(mark, right):
    found = mark(right(("- lam,", "- lam * len(y),")), rescaling_deduction=0.2)
    assert found.score == 5 + 0.8 * 95


def test_another_lambda_with_a_second_bug_gets_no_such_mercy(mark, right):
    assert mark(right(("- lam,", "- lam * len(y),"), ("w.copy()", "w"))).score == 5


@pytest.mark.parametrize("intercept", ["separate", "first-column"])
def test_a_penalised_intercept(mark, right, intercept):
    separate = [
        ("    w = np", "    X = np.c_[np.ones(len(y)), X]\n    w = np"),
        ("return w", "return w[1:], w[0]"),
    ]
    found = mark(right(*separate * (intercept == "separate")), intercept=intercept)
    assert found.cause.kind == "penalised-intercept"
    assert next(group for group in found.groups if group.name == "intercept").passed == 0


def test_a_class_that_reads_a_notebook_global(mark, right):
    model = """
lam = 3.0
class Model:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        self.w = solve(X, y, lam)
"""
    found = mark(right() + model, function="Model")
    assert found.score < 10
    assert "reads the global variable lam, not an argument (lasso.py, line 19)" in found.diagnosis


def test_a_misspelt_flag_that_keeps_the_loop_going(mark, right):
    flag = ("while True:", "converged = False\n    while not converged:")
    found = mark(right(flag, ("return w", "convergd = True\n    return w")), timeout=0.1)
    assert (found.score, found.cause.kind) == (5, "timeout")
    assert "did you mean converged? (lasso.py, line 13)" in found.diagnosis


HELPERS = """
def soft(z, t):
    return np.sign(z) * max(abs(z) - t, 0)
def top(X, y):
    return np.abs(X.T @ y).max()
def cost(X, y, w, lam):
    return ((y - X @ w) ** 2).sum() / 2 + lam * abs(w).sum()
"""


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("", "", None),
        ("np.sign(z) * ", "", "soft_threshold"),
        ("np.abs(X.T @ y)", "2 * np.abs(X.T @ y)", "lambda_max"),
        (" / 2 + lam", " + lam", "objective"),
        ("def top", "def other", "lambda_max"),
    ],
)
def test_helpers_carry_marks_of_their_own(mark, right, old, new, kind):
    table = '[helpers]\nsoft_threshold = "soft"\nlambda_max = "top"\nobjective = "cost"'
    found = mark(right() + HELPERS.replace(old, new), table, points=106)
    assert (found.score, found.cause and found.cause.kind) == (104 if kind else 106, kind)


def test_the_example_can_be_pasted_and_rechecked(mark, right):
    code = right(("w.copy()", "w"))
    example, scope = mark(code).example, {}
    exec(code + "\n".join(f"{name} = {value}" for name, value in example.inputs.items()), scope)
    X, y, lam = scope["X"], scope["y"], scope["lam"]
    w, told = scope["solve"](X, y, lam), dict(example.outcome)
    objective = ((y - X @ w) ** 2).sum() / 2 + lam * np.abs(w).sum()
    assert X.size <= 20
    assert objective == pytest.approx(float(told["Your objective"]), rel=1e-5)
    assert objective > float(told["The most that passes"]) > float(told["The best objective"])


def test_ten_fixed_sweeps_show_only_on_a_group_that_is_chosen(mark, right):
    code = right(("while True", "for sweep in range(10)"), (TEST, "sweep == 9"))
    assert mark(code).score == 100
    assert "10 sweeps" in mark(code, "marks = {high-correlation = 20}").diagnosis
