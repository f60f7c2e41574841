"""Right work earns full marks in every shape in which it is handed in."""

import json
from pathlib import Path

import pytest

LOADS = "import numpy as np\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("import pandas as pd\ndata = pd.read_csv('absent.csv')\nX, y = data.x, data.y\n", ""),
        ("import no_such_package, math\nfrom nor_this import thing\n", "print(thing)"),
        ("import matplotlib.pyplot as plt\n", "plt.plot(solve(1, 2, 3))\nplt.show()"),
        ("name = input('Your name? ')\nimport sys\nsys.exit(1)\n", "while True:\n    pass"),
        ("%matplotlib inline\n!ls\nfiles = !ls\nnp.zeros?\n", "%time solve(X, y, 1)"),
        ("def unfinished(:\n    pass\n", "Here is my answer to question 2.\nif True:\n"),
        ("def solve(X, y, lam):\n    raise NotImplementedError\n", "solve = 3"),
        ("from __future__ import division\n", "if __name__ == '__main__':\n    solve = None"),
    ],
)
def test_what_surrounds_the_function_does_no_harm(mark, right, before, after):
    found = mark(before + right() + after)
    assert (found.score, found.diagnosis) == (100, "")


@pytest.mark.parametrize(
    "changes",
    [
        [
            (LOADS, LOADS + "TOL = 10 ** -4\n"),
            ("1e-4", "TOL"),
            ("return w\n", "return w\nfor TOL in 1, 2:\n    pass"),
        ],
        [
            (LOADS, LOADS + "cfg = {}\ncfg['a'] = 1\ncfg.update(b=1e-4)\n"),
            ("< tol", "< cfg['a'] * cfg['b']"),
        ],
        [
            ("< tol", "< EPS"),
            ("return w\n", "return w\nif __name__ == '__main__':\n    EPS = 1e-4\n    main()"),
        ],
        [("def solve", "from course import problem\n@problem.tag('hw2')\ndef solve")],
        [("X, y, lam,", "X: Matrix, y: absent.Vector, lam,")],
        [
            (LOADS, "from numpy import *\n"),
            ("np.", ""),
            ("max(abs(rho) - lam, 0)", "maximum(abs(rho) - lam, 0)"),
        ],
        [
            (LOADS, LOADS + "from tqdm import tqdm\n"),
            ("range(X.shape[1])", "tqdm(range(X.shape[1]))"),
        ],
        [
            (
                "return w",
                "import matplotlib.pyplot as plt; f, a = plt.subplots(); a.plot(w); return w",
            )
        ],
        [("w_old = w.copy()", "w_old = w.copy(); print('x' * 100_000)")],
        [("return w", "X[:] = y[:] = 0; return w")],
        [("return w", "return w.reshape(-1, 1)")],
        [("return w", "return list(w)")],
        [("return w", "return [w_old, w]")],
        [("return w", "return 7, [0.5] * 20, w")],
        [("return w", "return {'beta': w, 'sweeps': 7}")],
        [
            ("(y - X @ w +", "(y[:, None] - (X @ w)[:, None] +"),
            ("X[:, j] * w[j]", "X[:, [j]] * w[j]"),
        ],
        [("        if np.max", "\tif np.max"), ("            return", "\t    return")],
        [("\n", "\r\n"), ("    w = ", "\N{NO-BREAK SPACE}   w = ")],
    ],
)
def test_habits_that_do_no_harm(mark, right, changes):
    found = mark(right(*changes))
    assert (found.score, found.diagnosis) == (100, "")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (("zeros(X.shape[1])", "zeros(X.shape[1], np.float)"), "np.float, which NumPy has removed"),
        (("return w", "print 'done', w\n            return w"), "Python 2"),
        (("range", "xrange"), "Python 2"),
    ],
)
def test_old_code_is_marked_and_told_so(mark, right, change, words):
    found = mark(right(change))
    assert (found.score, found.status, words in found.diagnosis) == (100, "graded", True)


def test_wrong_answers_from_python_2_go_to_review(mark, right):
    assert mark(right(("range", "xrange"), ("w.copy()", "w"))).status == "review"


@pytest.mark.parametrize(
    ("imports", "call"),
    [
        ("from tools import inner", "inner"),
        ("from tools import *", "inner"),
        ("from .tools import inner", "inner"),
        ("import src.tools", "src.tools.inner"),
        ("from . import tools", "tools.inner"),
    ],
)
def test_sibling_modules_load_as_generously(mark, right, imports, call):
    tools = right(("def solve", "data = np.load('absent.npy')\ndef inner")) + "exit()"
    code = f"{imports}\ndef solve(X, y, lam):\n    return {call}(X, y, lam)"
    assert mark(code, siblings={"src/tools.py": tools}).score == 100


def test_course_modules_come_from_the_assignment(mark, right, tmp_path):
    (tmp_path / "course.py").write_text("TOL = 1e-4")
    code = "from course import TOL\n" + right(("< tol", "< TOL"))
    assert mark(code, support=["course.py"]).score == 100
    assert "TOL, which could not be loaded from lasso.py, line 1" in mark(code).diagnosis


def test_a_notebook_is_read_cell_by_cell(mark, right):
    def notebook(code):
        cells = [("code", "%%bash\nls -l | wc"), ("markdown", "def solve("), ("code", code)]
        return json.dumps(
            {"cells": [{"cell_type": k, "source": s.splitlines(True)} for k, s in cells]}
        )

    assert mark(notebook("%%time\n" + right()), name="a.ipynb").score == 100
    failed = mark(notebook(right(("w.copy()", "w.clone()"))), name="a.ipynb").cause
    assert (failed.place, failed.code) == ("a.ipynb, code cell 2, line 7", "w_old = w.clone()")


@pytest.mark.parametrize(
    ("name", "code", "words"),
    [
        ("a.py", "def lasso(X, y, lam): pass", "no function or class named solve, only lasso"),
        (
            "a.py",
            "x = 1\ndef solve(X, y, lam):\n    return (1 +* 2)",
            "invalid syntax (a.py, line 3)",
        ),
        ("a.py", "", "no function"),
        ("a.py", "\0\1\2", "no function"),
        ("a.py", "solve = " + "(" * 5000, "SyntaxError"),
    ],
)
def test_work_that_cannot_be_loaded_is_told_why(mark, name, code, words):
    found = mark(code, name=name)
    assert (found.score, found.status) == (0, "not loaded")
    assert words in found.diagnosis


def test_skipped_lines_are_reported(mark, right):
    assert mark(right() + "print(solve(X, y, 1))").skipped == [
        "lasso.py, line 13: print(solve(X, y, 1))"
    ]


@pytest.mark.parametrize(
    ("code", "keys", "more"),
    [
        (
            "def f(y, X, w, lam, tol):\n    return 3, None, w + solve(X, y, lam, tol)",
            {"arguments": ["y", "X", "zeros", "lam", 1e-4], "returns": ["_", "_", "w"]},
            "",
        ),
        ("def f(X, y, lam):\n    return solve(X, y, lam / 2)", {"loss": 1}, ""),
        (
            "def f(X, y, lam):\n    return 9, y.mean(keepdims=True), solve(X, y, lam)",
            {"intercept": True, "columns": "standardised"},
            "",
        ),
        ("def f(X, y, lam):\n    return solve(X, y, lam * len(y))", {"loss": "1/(2n)"}, ""),
        (
            "def f(X, y, lam):\n    return solve(X, y - y.mean(), lam), y.mean()",
            {"returns": ["w", "b"], "columns": "standardised"},
            "",
        ),
        (
            "def f(X, y, lam):\n    return solve(X - X.mean(0), y - y.mean(), lam)",
            {"intercept": True, "returns": ["w"]},
            "",
        ),
        (
            "def f(X, y, lam):\n    return np.r_[y.mean(), solve(X[:, 1:], y, lam)]",
            {"intercept": "first-column", "columns": "standardised"},
            "",
        ),
        (
            "def f(X, y, lam):\n    assert np.allclose((X * X).sum(0), 1)\n"
            "    w = solve(X[:, 1:] - X[:, 1:].mean(0), y, lam)\n"
            "    return np.r_[X[:, 0] @ (y - X[:, 1:] @ w), w]",
            {"intercept": "first-column", "columns": "unit"},
            "",
        ),
        (
            "def f(X, y, lam):\n    return solve(X.toarray().T, y[:, 0], lam)",
            {"transpose": True, "sparse": True, "y_shape": "column"},
            "",
        ),
        (
            "def f(X, y, lam):\n    return np.array([0 * X[0], solve(X, y, lam)])",
            {"returns": ["iterates"]},
            "",
        ),
        (
            "def f(X, y, *, l1, how):\n    return {'cd': solve}[how](X, y, l1)",
            {},
            "keywords = {l1 = 'lam', how = \"'cd'\"}",
        ),
        (
            "A = np.load('a.npy')\ndef f(lam):\n    return solve(A, b, lam)",
            {},
            "globals = {A = 'X', b = 'y'}",
        ),
        (
            "class f:\n    def __init__(s, tol=1e-4, alpha=1): s.a = alpha\n"
            "    def fit(s, X, y):\n        s.coef_ = solve(X, y, s.a)\n        return [1.0] * 20",
            {},
            "",
        ),
        (
            "from course import Base\nclass f(Base):\n"
            "    def fit(s, X, y, lam): s.theta = solve(X, y, lam)",
            {},
            "",
        ),
        (
            "class f:\n    def __init__(s, X, y, lam): s.all = X, y, lam\n"
            "    def fit(s): return solve(*s.all)",
            {},
            "",
        ),
        (
            "class f:\n    def __init__(s, k): s.k = k\n"
            "    def go(s, X, y): s.v, s.c = solve(X, y, s.k), y.mean()",
            {"method": "go", "columns": "standardised"},
            "constructor = {k = 'lam'}\nattributes = {w = 'v', b = 'c'}",
        ),
    ],
)
def test_conventions(mark, right, code, keys, more):
    found = mark(right() + code, more, function="f", **keys)
    assert (found.score, found.diagnosis) == (100, "")


PROXIMAL = """
import numpy as np

def solve(X, y, lam, step, groups=None, parents=None, weights=1, sample_weight=1, ridge=0,
          l1_ratio=1, positive=False):
    lam, ridge = lam * l1_ratio, ridge + lam * (1 - l1_ratio)
    w = np.zeros((X.shape[1], *y.shape[1:]))
    if parents:
        def family(i):
            return [i] + [k for j, p in enumerate(parents) if p == i for k in family(j)]
        groups = sorted(map(family, range(len(parents))), key=len)
    for _ in range(80):
        w = w - step * (X.T @ (sample_weight * (X @ w - y)) + ridge * w)
        w = np.maximum(w, 0) if positive else w
        for group in groups or ():
            w[group] *= max(0, 1 - step * lam / (np.linalg.norm(w[group]) + 1e-300))
        if not groups:
            size = np.abs(w) if w.ndim == 1 else np.linalg.norm(w, axis=1, keepdims=True)
            w *= np.maximum(0, 1 - step * lam * weights / (size + 1e-300))
    return w
"""


@pytest.mark.parametrize(
    ("keys", "fault", "words"),
    [
        ('penalty = "groups"', "groups = None", "entry by entry"),
        (
            'penalty = "groups"\nstructure = {groups = [[0, 1, 2], [3, 4], [5, 6, 7]]}',
            "groups = None",
            "entry by entry",
        ),
        ('penalty = "tree"', "sorted = lambda items, key: list(items)", ""),
        ('options = ["weights"]', "weights = 1", "ignores the weights"),
        ('options = ["sample_weight"]', "sample_weight = 1", "ignores sample_weight"),
        ('options = ["positive"]', "positive = False", "sign constraint"),
        ('options = ["ridge"]', "ridge /= 2", "ridge"),
        ('options = ["responses"]', "y = y[:, ::-1]", ""),
        ("l1_ratio = 0.5", "l1_ratio = 1", ""),
    ],
)
def test_penalties_and_options(mark, keys, fault, words):
    common = {"arguments": ["X", "y", "lam", "step"], "sizes": [[40, 8]]}
    found = mark(PROXIMAL, keys, **common)
    assert (found.score, found.diagnosis) == (100, "")
    faulty = mark(
        PROXIMAL.replace("    lam, ridge =", f"    {fault}\n    lam, ridge ="), keys, **common
    )
    assert faulty.score < 100
    assert words in faulty.diagnosis


def test_the_constrained_form(mark):
    code = (Path(__file__).parents[2] / "examples/solvers/projected_gradient.py").read_text()
    assert mark(code, arguments=["X", "y", "radius"]).score == 100
    loose = code + "\ndef f(X, y, radius):\n    return solve(X, y, 2 * radius)"
    assert "radius × 2" in mark(loose, function="f", form="constrained").diagnosis
