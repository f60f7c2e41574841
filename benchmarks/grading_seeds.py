"""Right solvers with the stopping rules that courses teach, marked on many seeds."""

import argparse
from collections import defaultdict

from theory_checks.grading.assignment import Assignment
from theory_checks.grading.loading.script import Script
from theory_checks.grading.marking import Marker
from theory_checks.grading.work import Work

LOOP = """\
import numpy as np


def soft(z, t):
    return np.sign(z) * np.maximum(np.abs(z) - t, 0)


def solve(X, y, lam):
    def f(w):
        return np.sum((y - X @ w) ** 2) / 2 + lam * np.abs(w).sum()

    step = 1 / np.linalg.norm(X, 2) ** 2
    w = ahead = np.zeros(X.shape[1])
    for k in range(1, 100_000):
        old = w.copy()
        {update}
        if {rule}:
            return w
"""
UPDATES = {
    "coordinate descent": """for j, x in enumerate(X.T):
            w[j] = soft(x @ (y - X @ w) + x @ x * w[j], lam) / (x @ x)""",
    "ISTA": "w = soft(w + step * X.T @ (y - X @ w), step * lam)",
    "FISTA": """w = soft(ahead + step * X.T @ (y - X @ ahead), step * lam)
        ahead = w + (k - 1) / (k + 2) * (w - old)""",
}
RULES = {
    "largest change < 1e-3": "np.max(np.abs(w - old)) < 1e-3",
    "norm of change < 1e-4": "np.linalg.norm(w - old) < 1e-4",
    "relative objective change < 1e-6": "abs(f(old) - f(w)) < 1e-6 * f(old)",
    "100 iterations": "k == 100",
}


def solver(method: str, rule: str) -> str:
    return LOOP.format(update=UPDATES[method], rule=RULES[rule])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=int, nargs="?", default=100)
    seeds, marks = parser.parse_args().seeds, defaultdict(list)
    for seed in range(seeds):
        marker = Marker.of(
            Assignment(file="*", function="solve", loss="1/2", seed=seed), "landlock"
        )
        for key in ((method, rule) for method in UPDATES for rule in RULES):
            marks[key].append(marker.mark(Work([Script("lasso.py", solver(*key))])))
    print("| Method | Stops at | Full marks | Worst excess |")
    print("|---|---|---|---|")
    for (method, rule), found in marks.items():
        full, worst = sum(m.score == 100 for m in found), max(m.worst_excess for m in found)
        print(f"| {method} | {rule} | {full} of {seeds} | {worst:.1e} |")


if __name__ == "__main__":
    main()
