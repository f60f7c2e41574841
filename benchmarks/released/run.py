"""Check released solvers at tight tolerances, for docs/findings.md.

Usage: python benchmarks/released/run.py [NAME...] [--out DIR]

Install requirements.txt first. Each run leaves its output, report and cases under DIR.
"""

import argparse
import json
import shlex
import subprocess
import sys
from pathlib import Path

ADAPTERS = Path(__file__).resolve().with_name("adapters.py")

SKLEARN = "--param tol=1e-10 --param max_iter=1000000"
CELER = "--param tol=1e-10 --param max_epochs=10000"
SKGLM = "--param tol=1e-10 --param max_epochs=1000 --timeout 60"  # it takes long to compile
QUICK = "--effort quick --max-size 30x40"
SLOW = "--effort quick --max-size 12x12"
CALM = "--suite ordinary --suite edge"

RUNS = {
    "sklearn-lasso": f"sklearn.linear_model:Lasso {SKLEARN}",
    "sklearn-positive": f"sklearn.linear_model:Lasso {SKLEARN} --param positive=True",
    "sklearn-weights": f"sklearn.linear_model:Lasso {SKLEARN} --option sample_weight",
    "sklearn-elastic-net": f"sklearn.linear_model:ElasticNet {SKLEARN} --param l1_ratio=0.5",
    "sklearn-multitask": f"sklearn.linear_model:MultiTaskLasso {SKLEARN} {QUICK}",
    "sklearn-path": f"{ADAPTERS}:lasso_path --capability path {QUICK}",
    "sklearn-lars": "sklearn.linear_model:LassoLars --param fit_intercept=False",
    "celer-lasso": f"celer:Lasso {CELER} {QUICK}",
    "celer-groups": f"celer:GroupLasso {CELER} --penalty groups {QUICK}",
    "skglm-lasso": f"skglm:Lasso {SKGLM} {QUICK}",
    "skglm-weighted": f"skglm:WeightedLasso {SKGLM} --option weights {QUICK}",
    "skglm-groups": f"skglm:GroupLasso {SKGLM} {QUICK}",
    "glum": "glum:GeneralizedLinearRegressor --param l1_ratio=1 --param gradient_tol=1e-10 "
    f"--param max_iter=1000 {QUICK}",
    "statsmodels": f"{ADAPTERS}:statsmodels {SLOW} {CALM}",
    "statsmodels-unscreened": f"{ADAPTERS}:statsmodels --param zero_tol=0 {SLOW} {CALM}",
    "pyproximal": f"{ADAPTERS}:pyproximal {SLOW} --suite ordinary",
    "spgl1-lasso": f"{ADAPTERS}:spg_lasso --form constrained {SLOW}",
    "spgl1-bp": f"{ADAPTERS}:spg_bp --form basis-pursuit {SLOW}",
    "linprog": f"{ADAPTERS}:linprog --form basis-pursuit {QUICK}",
} | {
    f"{backend.lower()}-{form}": f"{ADAPTERS}:cvxpy_{form.replace('-', '_')} --form {form} "
    f"--param backend={backend} {SLOW} --timeout 3"
    for backend in ("CLARABEL", "OSQP", "SCS", "HIGHS")
    for form in ("penalized", "constrained", "basis-pursuit")
}


def row(name, out):
    folder = out / name
    folder.mkdir(parents=True, exist_ok=True)
    saved = folder / "report.json"
    saved.unlink(missing_ok=True)
    command = [sys.executable, "-m", "theory_checks", "check", *shlex.split(RUNS[name])]
    with (folder / "output.txt").open("w") as output:
        done = subprocess.run(
            [*command, "--json", saved.name], cwd=folder, stdout=output, stderr=output
        )
    if not saved.exists():
        return f"| {name} | {done.returncode} | | see {folder / 'output.txt'} |"
    report = json.loads(saved.read_text())
    failed = [
        f"{result['id'].removeprefix('optimality-')} {count}"
        for result in report["results"]
        if result["case"] and (count := result["violated"] + result["errors"])
    ]
    return f"| {name} | {done.returncode} | {report['instances']} | {', '.join(failed)} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(RUNS))
    parser.add_argument("--out", type=Path, default=Path("build/released"))
    args = parser.parse_args()
    if unknown := set(args.names) - set(RUNS):
        parser.error(f"there is no run named {', '.join(sorted(unknown))}")
    print("| Run | Exit code | Instances | Failures by check |\n|---|---|---|---|")
    for name in args.names or RUNS:
        print(row(name, args.out), flush=True)
