"""A standard `check` of a fast solver against a Hypothesis test that compares with cvxpy.

Both are whole processes, on as many instances of about the same sizes.
Usage: python benchmarks/check_speed.py [REPEATS]
"""

import json
import sys
import tempfile
from pathlib import Path

from timing import fastest_run

SUITES = ["ordinary", "edge", "hard"]
"""The peer has nothing like `large`."""
SOLVER = """
import theory_checks as tc

def solve(X, y, lam):
    return tc.Penalized(X, y, lam).solve().w
"""
USERS_TEST = f"""
from theory_checks.testing import parametrize_with_checks
from fast import solve

@parametrize_with_checks(solve, suite={SUITES})
def test_lasso(check):
    check()
"""
PEER = """
import cvxpy as cp
import numpy as np
from hypothesis import given, settings, strategies as st
from fast import solve

@settings(max_examples={count}, deadline=None, database=None)
@given(st.integers(1, 25), st.integers(1, 25), st.integers(0, 2**32 - 1), st.floats(0.05, 0.9))
def test_lasso(n, d, seed, ratio):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(n, d)), rng.normal(size=n)
    lam, w = ratio * np.abs(X.T @ y).max() / n, cp.Variable(d)
    objective = cp.sum_squares(y - X @ w) / (2 * n) + lam * cp.norm1(w)
    best = cp.Problem(cp.Minimize(objective)).solve(cp.CLARABEL)
    w.value = solve(X, y, lam)
    assert objective.value <= best + 1e-6 * (y @ y) / (2 * n)

if __name__ == "__main__":
    test_lasso()
"""


def main(repeats=2):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def seconds(*words):
            return fastest_run([sys.executable, *words], repeats, folder)

        (folder / "fast.py").write_text(SOLVER)
        (folder / "test_ours.py").write_text(USERS_TEST)
        flags = [f"--suite={suite}" for suite in SUITES]
        call = f"import theory_checks as tc; assert tc.check('fast.py', suite={SUITES})"
        command = seconds(
            "-m", "theory_checks", "check", "fast.py", *flags, "--json", "report.json"
        )
        count = json.loads((folder / "report.json").read_text())["instances"]
        (folder / "test_peer.py").write_text(PEER.format(count=count))
        script = seconds("test_peer.py")
        rows = {
            "command line": (command, script),
            "Python": (
                seconds("-c", call),
                script,
            ),
            "pytest": (
                seconds("-m", "pytest", "test_ours.py"),
                seconds("-m", "pytest", "test_peer.py"),
            ),
        }
    print(f"| Interface, {count:,} instances | Ours | Hypothesis and cvxpy | Ratio |")
    print("|---|---|---|---|")
    for interface, (ours, peer) in rows.items():
        print(f"| {interface} | {ours:.2f} s | {peer:.1f} s | {peer / ours:.1f}× |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
