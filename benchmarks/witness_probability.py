"""`witness_probability` against a loop of scikit-learn fits, at 200 × 512 with k = 5.

Usage: python benchmarks/witness_probability.py [TRIALS]
"""

import sys
import time

import numpy as np
from sklearn.linear_model import Lasso
from threadpoolctl import threadpool_limits

from theory_checks.geometry.witness_probability import witness_probability

N, D, K, SIGMA = 200, 512, 5, 0.5
FITS = 500


def by_fits(X, w_star, lam, rng):
    """The share of fits that select nothing outside the support."""
    X, signal = np.asfortranarray(X), X @ w_star
    model = Lasso(alpha=lam, fit_intercept=False)
    fits = (model.fit(X, signal + SIGMA * rng.standard_normal(N)) for _ in range(FITS))
    return np.mean([not fit.coef_[w_star == 0].any() for fit in fits])


def timed(function, *arguments):
    """The result, and the least CPU time of three runs."""
    seconds = []
    for _ in range(3):
        start = time.process_time()
        result = function(*arguments)
        seconds.append(time.process_time() - start)
    return result, min(seconds)


def main(trials=10_000):
    rng = np.random.default_rng(1)
    X = rng.standard_normal((N, D))
    print("| Signal | lam | Rate | Rate by fits | µs a draw | µs a fit | Ratio |")
    print("|---|---|---|---|---|---|---|")
    for name, size in {"strong": 1.0, "weak": 0.1}.items():
        w_star = np.r_[size * rng.choice([-1.0, 1.0], K), np.zeros(D - K)]
        for lam in (0.11, 0.14, 0.2):
            found, ours = timed(witness_probability, X, w_star, SIGMA, lam, trials)
            rate, theirs = timed(by_fits, X, w_star, lam, rng)
            ours, theirs = 1e6 * ours / trials, 1e6 * theirs / FITS
            print(
                f"| {name} | {lam} | {found.rate:.3f} | {rate:.3f} "
                f"| {ours:.1f} | {theirs:.0f} | {theirs / ours:.0f}× |"
            )


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*map(int, sys.argv[1:]))
