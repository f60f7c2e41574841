"""False alarms and power of `compare --max-slowdown`. Run it on an idle machine and on a busy one.

python benchmarks/slowdown_gate.py [RUNS]
"""

import contextlib
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import theory_checks as tc
from theory_checks.checking.slowdown import sign_test

EXAMPLE = Path(__file__).resolve().parents[1] / "examples/solvers/coordinate_descent.py"
SOLVERS = f"""
import runpy, time
descent = runpy.run_path({str(EXAMPLE)!r})["solve"]

def repeated(solve, times, where=lambda X: True):
    return lambda X, y, lam: [solve(X, y, lam) for _ in range(times if where(X) else 1)][0]

def instant(X, y, lam):  # right only on the edge cases whose solution is 0
    return 0 * X[0]

def sleeps(X, y, lam):
    time.sleep(0.01)
    return instant(X, y, lam)

descent_3, descent_30 = repeated(descent, 3), repeated(descent, 30)
instant_3 = repeated(instant, 3)
larger_3 = repeated(descent, 3, lambda X: X.size > 150)
"""
PAIRS = [
    ("instant", "instant", 1.0),
    ("descent", "descent", 1.0),
    ("descent", "descent_3", 1.5),
    ("descent", "descent_30", 1.5),
    ("descent", "larger_3", 1.5),
    ("instant", "instant_3", 1.5),
    ("instant", "sleeps", 1.5),
]


def main(runs):
    print("| Old | New | Limit | Passed | Failed | Undecided | Rounds over | Seconds a run |")
    print("|---|---|---|---|---|---|---|---|")
    for old, new, limit in PAIRS:
        verdicts, over, began = Counter(), [], time.monotonic()
        for seed in range(runs):
            report = tc.compare(
                f"solvers.py:{old}",
                f"solvers.py:{new}",
                max_slowdown=limit,
                seed=seed,
                effort="quick",
                suite="edge" if old == "instant" else "ordinary",
                max_size="15x15",
            )
            verdicts[report["slowdown"].verdict] += 1
            rounds = (each for timing in report.timings for each in timing.rounds)
            over += [sign_test.is_over(*seconds, limit) for seconds in rounds]
        counts = [verdicts[verdict] for verdict in ("holds", "violated", "inconclusive")]
        seconds = f"{(time.monotonic() - began) / runs:.0f}"
        cells = old, new, limit, *counts, f"{sum(over)} of {len(over)}", seconds
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("solvers.py").write_text(SOLVERS)
        main(int(sys.argv[1]) if sys.argv[1:] else 10)
