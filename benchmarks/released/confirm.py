"""Confirm each saved case in exact arithmetic, with no code from theory_checks.

Usage: python benchmarks/released/confirm.py

It calls each library afresh, and compares the answer with the case's feasible point `best_w`.
"""

import json
import sys
import time
import warnings
from fractions import Fraction
from functools import partial
from pathlib import Path

import adapters
import celer
import cvxpy  # noqa: F401 (so that its import is not timed below)
import numpy as np
import skglm
from glum import GeneralizedLinearRegressor
from sklearn.linear_model import LassoLars

CASES = Path(__file__).with_name("cases")
ACCURACY = 1e-6
exact = np.vectorize(Fraction, otypes=[object])


def lars(X, y, lam):
    return LassoLars(alpha=lam, fit_intercept=False).fit(X, y).coef_


def glum(X, y, lam):
    return GeneralizedLinearRegressor(alpha=lam, l1_ratio=1, gradient_tol=1e-10).fit(X, y).coef_


def one_group(library, X, y, lam):
    return library.GroupLasso(groups=X.shape[1], alpha=lam, tol=1e-10).fit(X, y).coef_


def celer_warm(X, y, lam):
    (before,) = json.loads((CASES / "celer-warm-start.json").read_text())["earlier"]
    model = celer.Lasso(alpha=before["lam"], warm_start=True).fit(before["X"], before["y"])
    return model.set_params(alpha=lam).fit(X, y).coef_


def highs(X, y, lam):
    began = time.monotonic()
    w = adapters.cvxpy_penalized(X, y, lam, backend="HIGHS", time_limit=5.0)
    if time.monotonic() - began > 5:
        raise ArithmeticError("it ran until its time limit")
    return w


SOLVERS = {
    "lars-tie": lars,
    "lars-small-scale": lars,
    "statsmodels-screening": adapters.statsmodels,
    "celer-first-in-group": partial(one_group, celer),
    "celer-warm-start": celer_warm,
    "skglm-zero-group": partial(one_group, skglm),
    "skglm-small-scale": partial(one_group, skglm),
    "glum-small-x": glum,
    "spgl1-radius-zero": adapters.spg_lasso,
    "spgl1-small-y": adapters.spg_lasso,
    "spgl1-large-x": adapters.spg_bp,
    "spgl1-iterations": adapters.spg_bp,
    "highs-duplicate-column": highs,
    "highs-unbounded": highs,
    "linprog-small-y": adapters.linprog,
    "clarabel-infeasible": adapters.cvxpy_constrained,
    "clarabel-small-y": adapters.cvxpy_constrained,
    "scs-outside-ball": partial(adapters.cvxpy_constrained, backend="SCS"),
    "osqp-infeasible": partial(adapters.cvxpy_constrained, backend="OSQP"),
    "osqp-iterations": partial(adapters.cvxpy_basis_pursuit, backend="OSQP"),
}


def fault(case, solve):
    """What is wrong with the solver's answer, or None."""
    level = [case[name] for name in ("lam", "radius") if name in case]
    try:
        w = exact(solve(np.array(case["X"]), np.array(case["y"]), *level))
    except ArithmeticError as error:
        return str(error)
    X, y, best = exact(case["X"]), exact(case["y"]), exact(case["best_w"])
    if case.get("intercept"):
        X, y = X - X.sum(axis=0) / len(y), y - y.sum() / len(y)

    def objective(v):
        # The cases with a penalty have a single group, whose norm is the one inexact step.
        size = Fraction(float(v @ v) ** 0.5) if "penalty" in case else sum(abs(v))
        return sum((y - X @ v) ** 2) / (2 * len(y)) + Fraction(case.get("lam", 0)) * size

    if case["form"] == "basis-pursuit":
        miss, attainable = (float(objective(v) / objective(0 * v)) ** 0.5 for v in (w, best))
        assert attainable < 1e-12
        return f"the residual is {miss:.2g} of ‖y‖₂" if miss > ACCURACY else None
    if case["form"] == "constrained":
        assert sum(abs(best)) <= case["radius"]
        if sum(abs(w)) > case["radius"] * (1 + ACCURACY):
            return f"‖w‖₁ is {float(sum(abs(w))):.3g} for a radius of {case['radius']:g}"
    scale = objective(0 * w) or np.mean(np.square(case["y"])) / 2  # an intercept may fit all of y
    excess = (objective(w) - objective(best)) / scale
    return f"the objective is off by {float(excess):.2g}" if excess > ACCURACY else None


if __name__ == "__main__":
    with warnings.catch_warnings(action="ignore"):
        found = {
            path.stem: fault(json.loads(path.read_text()), SOLVERS[path.stem])
            for path in sorted(CASES.glob("*.json"))
        }
    print("| Case | Fault |\n|---|---|")
    for name, text in found.items():
        print(f"| {name} | {text or 'NOT CONFIRMED'} |")
    sys.exit(not all(found.values()))
