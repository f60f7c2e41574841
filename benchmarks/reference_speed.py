"""The certified reference against other solvers, in CPU time on one thread.

Each of the others gets the loosest tolerance at which its objective is within 1e-9 of the optimum,
relative to the objective at zero, and is not asked for a certificate. Needs celer and skglm.

python benchmarks/reference_speed.py --largest 10000000
"""

import argparse
import itertools
import time
import warnings

import celer
import numpy as np
import skglm
from reference_model import by_cvxpy
from scipy.optimize import linprog
from sklearn.linear_model import Lasso, LassoLars
from threadpoolctl import threadpool_limits

from theory_checks import BasisPursuit, Constrained, Penalized

SIZES = [(20, 40), (50, 100), (100, 30), (200, 1000), (2000, 200), (500, 3000), (1000, 10_000)]
CORRELATIONS, FRACTIONS = (0.0, 0.9), (0.3, 0.03)
ACCURACY = 1e-9
SLOW = 3
"""A rival is given up once a tolerance that is still too loose takes this many times the best."""
RIVALS = {
    "celer": lambda lam, tol: celer.Lasso(lam, tol=tol, fit_intercept=False),
    "skglm": lambda lam, tol: skglm.Lasso(lam, tol=tol, max_iter=500, fit_intercept=False),
    "Lasso": lambda lam, tol: Lasso(lam, tol=tol, max_iter=10**5, fit_intercept=False),
    "LassoLars": lambda lam, _: LassoLars(lam, max_iter=10**5, fit_intercept=False, fit_path=False),
}


def data(n, d, correlation, order, rng):
    """Neighbouring columns are correlated, and the signal is three times the noise."""
    X = rng.standard_normal((d, n))
    for j in range(1, d):
        X[j] = correlation * X[j - 1] + (1 - correlation**2) ** 0.5 * X[j]
    k = max(3, min(n, d) // 10)
    y = rng.standard_normal(k) @ X[rng.choice(d, k, replace=False)]
    return np.asarray(X.T, order=order), y + y.std() / 3 * rng.standard_normal(n)


def timed(function, *arguments):
    """The least time of as many calls as fit in a tenth of a second, and the result."""
    times = []
    while sum(times) < 0.1 and len(times) < 15:
        start = time.process_time()
        result = function(*arguments)
        times.append(time.process_time() - start)
    return min(times), result


def solved(form, *arguments):
    return form(*arguments).solve()


def fastest_rival(X, y, lam, optimum):
    problem, best = Penalized(X, y, lam), (np.inf, "")
    for name, make in RIVALS.items():
        for tol in [0] if name == "LassoLars" else 10.0 ** -np.arange(3, 13):
            seconds, fit = timed(make(lam, tol).fit, X, y)
            if problem.objective(fit.coef_) <= optimum + ACCURACY * problem.scale:
                best = min(best, (seconds, name))
                break
            if seconds > SLOW * best[0]:
                break
    return best


def summary(name, ratios):
    mean = np.exp(np.log(ratios).mean())
    print(f"- {name}: {mean:.1f}× in geometric mean, {min(ratios):.1f}× at worst")


def lasso_forms(largest, rng):
    print(
        "| Size | Correlation | lam/lam_max | Order | Support | Ours, ms | Fastest other | Ratio |"
    )
    print("|---" * 8 + "|")
    ratios = {
        "against the fastest other": [],
        "penalized, against cvxpy": [],
        "constrained, against cvxpy": [],
    }
    sizes = [size for size in SIZES if size[0] * size[1] <= largest]
    for (n, d), correlation, fraction in itertools.product(sizes, CORRELATIONS, FRACTIONS):
        order = rng.choice(["C", "F"])
        X, y = data(n, d, correlation, order, rng)
        lam = fraction * np.abs(y @ X).max() / n
        ours, solution = timed(solved, Penalized, X, y, lam)
        theirs, name = fastest_rival(X, y, lam, solution.objective)
        found = [theirs / ours]
        if n * d <= 200_000:
            radius = np.abs(solution.w).sum()
            found.append(timed(by_cvxpy, Penalized(X, y, lam), {})[0] / ours)
            slow = timed(by_cvxpy, Constrained(X, y, radius), {})[0]
            found.append(slow / timed(solved, Constrained, X, y, radius)[0])
        for column, ratio in zip(ratios.values(), found, strict=False):
            column.append(ratio)
        case = f"{n} × {d} | {correlation} | {fraction} | {order} | {np.count_nonzero(solution.w)}"
        print(f"| {case} | {1e3 * ours:.2f} | {name} | {found[0]:.1f}× |", flush=True)
    print()
    for name, column in ratios.items():
        summary(name, column)


def by_highs(X, y):
    return linprog(np.ones(2 * X.shape[1]), A_eq=np.c_[X, -X], b_eq=y)


def basis_pursuit(rng):
    print("\n| Basis pursuit | Planted | Ours, ms | linprog, ms |\n|---|---|---|---|")
    for (n, d), share in itertools.product([(10, 15), (50, 100), (200, 500)], (0.1, 0.8)):
        X, k = rng.standard_normal((n, d)), int(share * n)
        y = X[:, :k] @ rng.standard_normal(k)
        ours, theirs = timed(solved, BasisPursuit, X, y)[0], timed(by_highs, X, y)[0]
        print(f"| {n} × {d} | {k} | {1e3 * ours:.2f} | {1e3 * theirs:.2f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--largest", type=int, default=2_000_000, help="most entries of X")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for order in "CF":  # compile skglm, and load what ours loads on first use
            X, y = data(300, 600, 0.0, order, rng)
            fastest_rival(X, y, 0.01, solved(Penalized, X, y, 0.01).objective)
        lasso_forms(args.largest, rng)
        basis_pursuit(rng)


if __name__ == "__main__":
    main()
