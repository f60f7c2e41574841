"""Many seeds of `check` on right solvers, none of which may be accused.

The corpus does not depend on the seed, so it is run once and each further seed runs its search.
Usage: python benchmarks/right_solvers.py [SEEDS [NAME...]]
"""

import sys
from dataclasses import replace
from pathlib import Path

from theory_checks.engine.gather import gather
from theory_checks.engine.options import Options
from theory_checks.engine.plan import Plan, running
from theory_checks.outcome import Verdict
from theory_checks.solvers.sources import source_of

ROOT = Path(__file__).parents[1]
SOLVERS = {
    **{
        f"examples/solvers/{name}.py": {}
        for name in ("coordinate_descent", "fista", "admm", "homotopy")
    },
    "examples/solvers/projected_gradient.py": {"form": "constrained"},
    "examples/solvers/linear_program.py": {"form": "basis-pursuit"},
    **{
        f"tests/zoo/right.py:{name}": {}
        for name in ("other_optimum", "dusty", "just_inside", "warm_from_cache")
    },
    "tests/zoo/right.py:with_intercept": {"intercept": True},
}
LEAD = 60
"""Corpus instances that are rerun for each seed, for its search to start from."""


def main(seeds=100, *only):
    print("| Solver | Seeds | Instances | Accused | Inconclusive |\n|---|---|---|---|---|")
    for name, keywords in SOLVERS.items():
        if only and not any(part in name for part in only):
            continue
        source, options = source_of(str(ROOT / name)), Options.of(**keywords)
        seen, accused, undecided = set(), 0, 0
        with running(source, options) as runner:
            plan = Plan.of(source, options, runner)
            searches = [replace(check, count=LEAD) for check in plan.checks if check.rounds]
            for seed in range(int(seeds)):
                seeded = replace(plan, options=replace(options, seed=seed))
                for tally in gather(seeded, runner).values():
                    seen |= tally.seen
                    accused += len(tally.failures)
                    undecided += tally.counts[Verdict.INCONCLUSIVE]
                plan = replace(plan, checks=searches)
        print(f"| `{name}` | {seeds} | {len(seen):,} | {accused} | {undecided} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
