"""Check released solvers at standard effort, for docs/findings.md.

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

LINEAR = "sklearn.linear_model"
HALF, PURE = "--param l1_ratio=0.5", "--param l1_ratio=1"
PATH = "--arguments X,y,alphas=lams --returns lams,path,gap --param tol=1e-10"
LARS = "--returns lams,_,path --param method=lasso --param max_iter=5000"
SPGL1 = "--returns w --time-budget 120 --param iter_lim=2000 " + " ".join(
    f"--param {name}_tol=1e-8" for name in ("opt", "bp", "ls")
)
SKGLM = "--timeout 60"  # it takes long to compile
BRIEF = "--time-budget 60"

RUNS = {
    **{
        f"sklearn-{name}": f"{LINEAR}:{name}"
        for kind in ("Lasso", "ElasticNet", "MultiTaskLasso", "MultiTaskElasticNet", "LassoLars")
        for name in (kind, f"{kind}CV")
    },
    "sklearn-positive": f"{LINEAR}:Lasso --param positive=True",
    "sklearn-no-intercept": f"{LINEAR}:MultiTaskLasso --param fit_intercept=False",
    "sklearn-LassoLarsIC": f"{LINEAR}:LassoLarsIC --param noise_variance=1.0",
    "sklearn-SGDRegressor": f"{LINEAR}:SGDRegressor --param penalty=l1 {BRIEF}",
    "sklearn-lasso_path": f"{LINEAR}:lasso_path {PATH} --param max_iter=1000000",
    "sklearn-enet_path": f"{LINEAR}:enet_path {PATH} --param max_iter=1000000 {HALF}",
    "sklearn-lars_path": f"{LINEAR}:lars_path --arguments X,y,alpha_min=lam {LARS}",
    "sklearn-lars_path_gram": f"{LINEAR}:lars_path_gram {LARS} "
    "--arguments X.T@y,X.T@X,n_samples=N,alpha_min=lam",
    "sklearn-sparse_encode": "sklearn.decomposition:sparse_encode --arguments y.T,X.T,alpha=lam "
    "--loss 1/2 --param algorithm=lasso_cd --param max_iter=1000000 --accuracy 1e-3",
    **{
        f"celer-{name}": f"celer:{name} {flags}"
        for kind, flags in (
            ("Lasso", ""),
            ("ElasticNet", HALF),
            ("GroupLasso", "--penalty groups"),
            ("MultiTaskLasso", ""),
        )
        for name in (kind, f"{kind}CV")
    },
    "celer-celer_path": f"celer:celer_path {PATH} --param pb=lasso --param max_iter=1000",
    "celer-mtl_path": f"celer.homotopy:mtl_path {PATH} --option responses",
    **{
        f"skglm-{name}": f"skglm:{name} {SKGLM}"
        for name in ("Lasso", "WeightedLasso", "ElasticNet", "GroupLasso")
    },
    "skglm-MultiTaskLasso": "skglm:MultiTaskLasso --time-budget 150",
    "glum": f"glum:GeneralizedLinearRegressor {PURE}",
    "glum-CV": f"glum:GeneralizedLinearRegressorCV {PURE} {BRIEF}",
    "spgl1-spg_lasso": f"spgl1:spg_lasso --form constrained {SPGL1}",
    "spgl1-spgl1": f"spgl1:spgl1 --form constrained --skip zero-radius {SPGL1}",
    "spgl1-spg_bp": f"spgl1:spg_bp --form basis-pursuit {SPGL1}",
    "statsmodels": f"{ADAPTERS}:statsmodels {BRIEF}",
    "statsmodels-unscreened": f"{ADAPTERS}:statsmodels --param zero_tol=0 {BRIEF}",
    "pyproximal": f"{ADAPTERS}:pyproximal {BRIEF}",
    "spams": f"{ADAPTERS}:spams",
    "linprog": f"{ADAPTERS}:linprog --form basis-pursuit",
} | {
    f"{backend.lower()}-{form}": f"{ADAPTERS}:cvxpy_{form.replace('-', '_')} --form {form} "
    f"--param backend={backend} --timeout 3 {BRIEF}"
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
