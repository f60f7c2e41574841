"""How often the reference is certified, and whether cvxpy agrees with it.

python benchmarks/reference_accuracy.py --count 100000 --compared 1000 forms
"""

import argparse
import itertools
import time

import numpy as np
from reference_model import by_cvxpy

from theory_checks.errors import Uncertified
from theory_checks.instances import Family, corpus
from theory_checks.outcome import Verdict
from theory_checks.problems import FORMS, BasisPursuit, Constrained, Penalized

STRUCTURED = ("groups", "tree", "fused", "intervals")
AGREEMENT = 1e-7


def small_integer_problems(form, count, seed):
    """Ties, dependent columns and degenerate vertices are the rule among these."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        (n, d), top = rng.integers(1, 9, 2), rng.integers(1, 4)
        X, y = rng.integers(-top, top + 1, (n, d)), rng.integers(-3, 4, n)
        if form == "basis-pursuit":
            yield BasisPursuit(X, X @ rng.integers(-2, 3, d))
        elif form == "constrained":
            yield Constrained(X, y, rng.integers(0, 12) / 2, intercept=rng.random() < 0.3)
        else:
            yield Penalized(X, y, rng.integers(1, 9) / (4 * n), intercept=rng.random() < 0.3)


def generated(form, penalty, suites, count, seed):
    options = frozenset({"weights"} if penalty in ("groups", "tree") else ())
    intercepts = (False,) if form == "basis-pursuit" else (False, True)
    families = [Family(form, intercept, penalty, options) for intercept in intercepts]
    pairs = list(itertools.product(families, suites))
    for family, suite in pairs:
        yield from (each.problem for each in corpus(family, suite, -(-count // len(pairs)), seed))


def row(name, problems, every):
    total = certified = compared = agreeing = beaten = 0
    gaps, ratios = [0.0], []
    for total, problem in enumerate(problems, 1):
        start = time.process_time()
        try:
            solution = problem.replace().solve()
        except Uncertified:
            continue
        ours = time.process_time() - start
        unit = solution.objective or 1 if problem.form == "basis-pursuit" else problem.scale
        certified += 1
        gaps.append(solution.gap / unit)
        if total % every:
            continue
        start = time.process_time()
        w = by_cvxpy(problem)
        ratios.append((time.process_time() - start) / ours)
        compared += 1
        if w is not None and problem.certify(w, AGREEMENT).verdict is Verdict.HOLDS:
            agreeing += 1
            # A right answer below our bound would prove the bound false.
            beaten += problem.objective(w) < solution.objective - 10 * AGREEMENT * unit
    speed = np.exp(np.mean(np.log(ratios))) if ratios else np.nan
    cells = f"{certified:,} of {total:,} | {max(gaps):.0e} | {agreeing:,} of {compared:,}"
    print(f"| {name} | {cells} | {beaten} | {speed:.1f}× |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=("forms", "penalties", "extreme"))
    parser.add_argument("--count", type=int, default=1000, help="instances in each row")
    parser.add_argument("--compared", type=int, default=200, help="how many cvxpy also solves")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    count, seed, every = args.count, args.seed, max(1, args.count // args.compared)
    usual = ("ordinary", "edge", "hard")
    print(
        f"| Problems | Certified to 1e-9 | Worst gap | cvxpy within {AGREEMENT:g} "
        "| cvxpy lower | Faster than cvxpy |\n|---|---|---|---|---|---|"
    )
    for form in FORMS if args.part in (None, "forms") else ():
        integers = small_integer_problems(form, count // 4, seed)
        others = generated(form, "l1", usual, count - count // 4, seed)
        row(form, itertools.chain(integers, others), every)
    for penalty in STRUCTURED if args.part in (None, "penalties") else ():
        row(penalty, generated("penalized", penalty, usual, count, seed), every)
    for form in FORMS if args.part in (None, "extreme") else ():
        row(f"{form}, extreme suite", generated(form, "l1", ["extreme"], count, seed), every)


if __name__ == "__main__":
    main()
