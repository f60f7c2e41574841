"""The width of the restricted eigenvalue's bracket on Gaussian designs with k = 3."""

import argparse
import time

import numpy as np

from theory_checks.geometry.restricted_eigenvalue import restricted_eigenvalue

TARGET = 0.02


def measure(n: int, d: int, seed: int) -> tuple[float, float]:
    rng = np.random.default_rng(seed)
    X, w_star = rng.normal(size=(n, d)), rng.permutation(np.r_[rng.normal(size=3), np.zeros(d - 3)])
    started = time.process_time()
    bracket = restricted_eigenvalue(X, w_star)
    return 1 - bracket.lower / bracket.upper, time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("designs", type=int, nargs="?", default=200, help="of the size 30 × 60")
    designs = parser.parse_args().designs
    print("| Size | Designs | Within 2% | Median width | Widest | Median CPU s |")
    print("|---|---|---|---|---|---|")
    for n, d, count in (30, 60, designs), (100, 200, max(1, designs // 20)):
        widths, seconds = np.transpose([measure(n, d, seed) for seed in range(count)])
        print(
            f"| {n} × {d} | {count} | {(widths <= TARGET).sum()} | {np.median(widths):.2%} "
            f"| {widths.max():.2%} | {np.median(seconds):.2f} |"
        )


if __name__ == "__main__":
    main()
