"""Time and peak memory of certifying a large square problem.

python benchmarks/reference_scale.py --size 10000
"""

import argparse
import time
import tracemalloc

import numpy as np

from theory_checks import Penalized


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=5000, help="rows, and also columns")
    size, rng = parser.parse_args().size, np.random.default_rng(0)
    X = rng.standard_normal((size, size))
    y = X[:, :50] @ rng.standard_normal(50) + 3 + rng.standard_normal(size)
    print("| Intercept | lam/lam_max | Answer | Verdict | CPU s | Peak memory, with X, over X |")
    print("|---" * 6 + "|")
    for intercept, fraction in ((False, 0.1), (True, 0.1), (True, 0.003)):
        lam = fraction * Penalized(X, y, 0, intercept=intercept).lam_max
        w, noise = Penalized(X, y, lam, intercept=intercept).solve().w, rng.standard_normal(size)
        for name, answer in (
            (f"right, {np.count_nonzero(w)} nonzeros", w),
            ("right, dense", w + 1e-9 * noise),
            ("wrong", 0.9 * w),
            ("wrong, dense", w + 1e-3 * noise),
        ):
            tracemalloc.start()
            start = time.process_time()
            verdict = Penalized(X, y, lam, intercept=intercept).certify(answer).verdict
            seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            cells = f"{name} | {verdict} | {seconds:.1f} | {1 + peak / X.nbytes:.2f}"
            print(f"| {intercept} | {fraction} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
