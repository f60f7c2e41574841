"""Apply the cure of every stated cause, to the case shown and to each failure counted under it.

Usage: python benchmarks/cures.py planted|released [NAME...] [--jobs N]

The cures here are read from the sentences that a user sees, and share no code with the causes.
`released` needs released/requirements.txt.
"""

import argparse
import ast
import re
import runpy
import shlex
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

import theory_checks as tc
from theory_checks.checking.plan import plan_for, running
from theory_checks.checking.schedule import run_batches
from theory_checks.cli.running import add_options
from theory_checks.diagnosis.triage import Triage
from theory_checks.judging.judge import Judge
from theory_checks.options import Options
from theory_checks.parallel import run_tasks
from theory_checks.records.report import suite_id
from theory_checks.solvers.sources import source_of

HERE = Path(__file__).resolve().parent
AT_THEIR_DEFAULTS = {
    f"{name}-default": f"{solver} --effort quick --accuracy 1e-6"
    for name, solver in {
        "sklearn-lasso": "sklearn.linear_model:Lasso",
        "sklearn-elastic-net": "sklearn.linear_model:ElasticNet",
        "sklearn-multitask": "sklearn.linear_model:MultiTaskLasso",
        "celer-lasso": "celer:Lasso",
        "glum": "glum:GeneralizedLinearRegressor --param l1_ratio=1",
    }.items()
}
CURES = {}


def cure(pattern):
    return lambda test: CURES.setdefault(pattern, test)


class Failure:
    """One failure, with the two ways to test a sentence about it."""

    def __init__(self, finding, judge):
        self.finding, self.judge, self.trial = finding, judge, finding.trial
        self.p, self.w, self.b = finding.answer or (finding.problem, None, None)
        self.accuracy = finding.trial.accuracy_of(judge.accuracy)

    def optimal(self, w=None, b=None, **changes):
        w = self.w if w is None else w
        return bool(self.p.replace(**changes).certify(w, self.accuracy, b=b))

    def optimal_with_b(self, **changes):
        return self.optimal(b=self.b, **changes)

    def called(self, change=lambda problem: problem, **settings):
        def changed(trial):
            problem = trial.check.as_received(change(trial.problem))
            earlier = tuple(map(changed, trial.earlier))
            return replace(trial, problem=problem, earlier=earlier, settings=settings)

        return self.judge.ask(changed(self.trial))


def value_of(formula, problem):
    """Such as 1/(2N) or N/(N − 1)."""
    code = formula.replace("−", "-").replace("√N", "N**0.5").replace("²", "**2").replace("×", "*")
    code = re.sub(r"(\d)([Nd(]|lam)", r"\1*\2", code)
    levels = {name: getattr(problem, name, None) for name in ("lam", "lam_max")}
    return eval(code, {"N": problem.n, "d": problem.d} | levels)


@cure(
    r"it solves another \w+: its answers are optimal for (lam|radius) × ([^;]+)(?:;.*--loss (.+))?"
)
def another_level(f, name, formula, loss):
    if loss:
        convention = f.judge.convention.but(loss=loss)
        if not Judge(f.judge.runner, convention, f.accuracy).ask(f.trial).verdict:
            return False
    return f.optimal_with_b(**{name: getattr(f.p, name) * value_of(formula, f.p)})


@cure(r"it stops early: it is right with (.+)")
def tighter(f, settings):
    pairs = (part.split("=") for part in settings.split(" and "))
    return f.called(**{name: ast.literal_eval(value) for name, value in pairs}).verdict


@cure(r"its step size does not suit the data: .*")
def safe_step(f):
    step = f.p.n / np.linalg.norm(f.p.X, 2) ** 2
    names = {"step", "step_size", "lr", "eta"} & f.judge.runner.describe().names
    return f.called(**dict.fromkeys(names, step)).verdict


@cure(r"it is right with (\w+) at its default, (.+)")
def at_default(f, name, value):
    return f.called(**{name: ast.literal_eval(value)}).verdict


@cure(r"it has an absolute .*: it is right once (X and y|X|y) \w+ (rescaled to unit size|.* 1e6)")
def rescaled(f, which, how):
    def factor(name):
        top = np.abs(getattr(f.trial.problem, name)).max() or 1.0
        return 10 ** -np.floor(np.log10(top)) if "unit" in how else 1e6 ** (name in which)

    def change(p):
        x, y = factor("X"), factor("y")
        levels = {"lam": x * y, "ridge": x * x, "radius": y / x}
        scaled = {name: v * levels[name] for name, v in p.arguments().items() if name in levels}
        return p.replace(X=p.X * x, y=p.y * y, **scaled)

    return f.called(change).verdict


@cure(r"it assumes unit columns: it is right once each column has norm (1|√N)")
def unit_columns(f, length):
    def change(p):
        X = p.X - p.X.mean(axis=0) if p.intercept else p.X
        norms = np.linalg.norm(X, axis=0) / value_of(length, p)
        unit = p.replace(X=X / np.where(norms > 0, norms, 1))
        top = getattr(p, "lam_max", 0)
        return unit.replace(lam=p.lam * unit.lam_max / top) if top else unit

    return f.called(change).verdict


@cure(r"it stops early: its answers are (\w+) sweeps? of coordinate descent from zero")
def sweeps(f, count):
    (A, t), w = f.p.plain, np.zeros(f.p.d)
    for j in list(np.flatnonzero(A.any(axis=0))) * int(count.replace("one", "1")):
        w[j] = 0
        z = A[:, j] @ (t - A @ w)
        w[j] = np.sign(z) * max(abs(z) - f.p.n * f.p.lam, 0) / (A[:, j] @ A[:, j])
    return np.abs(w - f.w).max() <= 1e-8 * np.abs(w).max()


@cure(r"it keeps state: it is right on a first call, .*")
def first_call(f):
    return f.judge.ask_afresh(f.trial.called_plainly()).verdict


@cure(r"it fails with .*, on problems that it otherwise gets right")
def plain_call(f):
    return f.judge.ask(replace(f.trial.called_plainly(), problem=f.p)).verdict


@cure(r"it standardises: it divides each column by its norm, which reweights the penalty")
def standardised(f):
    norms = np.linalg.norm(f.p.X, axis=0)
    return f.optimal_with_b(penalty=tc.L1(np.where(norms > 0, norms, 1)))


@cure(r"it refits: .*")
def refits(f):
    used = f.w != 0
    pull = (f.p.y - f.p.X @ f.w) @ f.p.X[:, used] / f.p.n
    return f.p.reference.w[used].all() and np.abs(pull).max() < 1e-3 * f.p.lam


@cure(r"it penalises the intercept like a coefficient")
def penalised_intercept(f):
    return f.optimal(np.r_[f.b, f.w], X=np.c_[np.ones(f.p.n), f.p.X], intercept=False)


@cure(r"it ignores the (weights of the penalty|sign constraint)")
def ignored(f, part):
    parts = f.p.penalty.arguments()
    parts.pop("positive" if "sign" in part else "weights", None)
    return f.optimal_with_b(penalty=type(f.p.penalty)(**parts))


@cure(r"it thresholds entry by entry, and not by rows")
def each_response(f):
    pairs = zip(f.p.y.T, f.w.T, strict=True)
    return all(f.p.replace(y=y).certify(w, 100 * f.accuracy) for y, w in pairs)


@cure(r"it ignores some (rows|columns): it uses only (the first|whole blocks of) (\d+), .*")
def ignored_part(f, axis, rule, number):
    size = f.p.n if axis == "rows" else f.p.d
    count = int(number) if rule == "the first" else size - size % int(number)
    if axis == "rows":
        return f.optimal_with_b(X=f.p.X[:count], y=f.p.y[:count])
    return only(f, np.arange(size) < count)


@cure(r"it returns 0 too early: from lam = (\S+) × lam_max up, .*")
def early_exit(f, share):
    lam = float(share) * f.p.lam_max
    below = f.called(lambda p: p.replace(lam=0.999 * lam))
    return not f.w.any() and f.p.lam > 0.999 * lam and below.verdict


@cure(r"it never goes below lam = (.+): .*")
def floored(f, formula):
    floor = value_of(formula, f.p)
    return f.p.lam < floor and f.optimal_with_b(lam=floor)


@cure(r"it zeroes small coefficients: .*")
def zeroes_small(f):
    best = f.p.reference.w
    return is_near(f, best * (np.abs(best) > np.abs(best[f.w == 0]).max()))


@cure(r"it mishandles an? (zero|constant|repeated) (column|row): .*")
def degenerate(f, kind, axis):
    def change(p):
        lines = (p.X.T if axis == "column" else p.X).copy()
        for i in reversed(range(len(lines))):
            is_odd = {
                "zero": not lines[i].any(),
                "constant": lines[i].any() and not np.ptp(lines[i]),
                "repeated": lines[i].any() and (lines[:i] == lines[i]).all(axis=1).any(),
            }
            if is_odd[kind]:
                noise = np.random.default_rng(i).normal(size=lines.shape[1])
                lines[i] = noise * (np.abs(p.X).max() or 1)
        return p.replace(X=lines.T if axis == "column" else lines)

    return f.called(change).verdict


@cure(r"it drops short columns: .*")
def drops_short(f):
    lengths = np.linalg.norm(f.p.X, axis=0)
    return only(f, lengths >= lengths[f.w != 0].min(initial=lengths.max() / 10))


def is_near(f, w):
    """Far nearer to this w than to the optimum."""
    lengths = np.linalg.norm(f.p.X, axis=0)
    left, error = (np.linalg.norm((f.w - other) * lengths) for other in (w, f.p.reference.w))
    return left < 0.02 * error


def least_squares(f):
    return np.linalg.lstsq(f.p.X, f.p.y)[0]


def on_the_sphere(f, w):
    return is_near(f, w * f.p.radius / np.abs(w).sum())


def only(f, kept):
    return not f.w[~kept].any() and f.optimal_with_b(X=f.p.X * kept)


CURES |= {
    r"it ignores lam: .*": lambda f: f.optimal_with_b(lam=0),
    r"it returns zeros": lambda f: not f.w.any(),
    r"it returns zeros, even at a millionth of the lam": lambda f: (
        not (f.w.any() or f.called(lambda p: p.replace(lam=p.lam / 1e6)).w.any())
    ),
    r"it centres the data, .*": lambda f: f.optimal(intercept=True),
    r"its w is right, but b is not .*": lambda f: f.optimal(),
    r"it adds a ridge term: .*, where r = (.+)": lambda f, r: f.optimal_with_b(
        ridge=value_of(r, f.p)
    ),
    r"its ridge term is misscaled, by the factor (.+)": lambda f, factor: f.optimal_with_b(
        ridge=f.p.ridge * value_of(factor, f.p)
    ),
    r"it skips a coordinate: the last one .*": lambda f: only(f, np.arange(f.p.d) < f.p.d - 1),
    r"it has a hard-coded .* first (\d+)": lambda f, k: only(f, np.arange(f.p.d) < int(k)),
    r"it leaves out a needed feature, .*": lambda f: only(f, f.w != 0),
    r"it solves for the lam (\S+), whatever .*": lambda f, lam: f.optimal_with_b(lam=float(lam)),
    r"it caps the support: it uses at most (\d+) .*": lambda f, k: (
        np.count_nonzero(f.w) <= int(k) < np.count_nonzero(f.p.reference.w)
    ),
    r"it clips: .* limited to ±(.+)": lambda f, top: is_near(
        f, f.p.reference.w.clip(-float(top), float(top))
    ),
    r"it solves without the sign constraint, .*": lambda f: is_near(
        f, f.p.replace(penalty=tc.L1()).reference.w.clip(0)
    ),
    r"it mishandles (lam|radius) = 0: .*": lambda f, name: (
        not f.p.level and f.called(lambda p: p.replace(**{name: p.level_range / 5000})).verdict
    ),
    r"it mishandles y = 0: .*": lambda f: (
        not f.p.y.any() and f.called(lambda p: p.replace(y=np.cos(np.arange(p.n)))).verdict
    ),
    r"it always uses the whole radius: .*": lambda f: on_the_sphere(f, f.p.reference.w),
    r"it takes a shortcut: .*, rescaled to .*": lambda f: on_the_sphere(f, least_squares(f)),
    r"it takes a shortcut: .* of least Euclidean norm": lambda f: is_near(f, least_squares(f)),
    r"it weights the samples by the squares of sample_weight, and does not .*": lambda f: (
        f.optimal_with_b(
            sample_weight=(s := f.p.sample_weight) ** 2, lam=f.p.lam * s.mean() ** 2 / (s**2).mean()
        )
    ),
    r"it ignores sample_weight": lambda f: f.optimal_with_b(sample_weight=None),
    r"it ignores the structure and .*": lambda f: f.optimal_with_b(penalty=tc.L1()),
    r"it works in place on its input, .*": lambda f: f.called().reply.changed,
    r"its answers are optimal to the accuracy, .*": lambda f: f.optimal_with_b(),
}


def planted():
    calm = {"suite": ["ordinary", "edge"]}
    for file, limits in (("faulty.py", {}), ("structured.py", calm)):
        path = HERE.parent / "tests" / "zoo" / file
        for name, (_, options) in runpy.run_path(str(path))["FAULTS"].items():
            yield name, f"{path}:{name}", limits | options


def released():
    parser = argparse.ArgumentParser()
    parser.add_argument("solver")
    add_options(parser)
    runs = runpy.run_path(str(HERE / "released" / "run.py"))["RUNS"] | AT_THEIR_DEFAULTS
    for name, words in runs.items():
        options = vars(parser.parse_args(shlex.split(words)))
        yield name, options.pop("solver"), options


def tried(task):
    """The causes stated, the failures under them, and the causes that are false or unknown here."""
    name, solver, keywords = task
    source, options = source_of(solver), Options.of(**keywords)
    stated = counted = false = 0
    with running(source, options) as runner:
        plan = plan_for(source, options, runner)
        tallies = run_batches(plan, runner)
        judge = Judge(runner, plan.convention, options.accuracy)
        failures = [failure for tally in tallies.values() for failure in tally.failures]
        print(f"{name}: {len(failures)} failures", file=sys.stderr)
        passes = {s: tallies[suite_id(s)].passing_properties for s in options.suites}
        for fault in Triage(judge, plan.family, lambda s: passes.get(s, [])).faults(failures):
            cause = fault.cause and "; ".join(filter(None, (fault.cause.text, fault.cause.advice)))
            findings = [fault.example, *(failure.finding for failure in fault.failures)]
            said = cause or f"no cause; {fault.example.certificate.reason[:60]}"
            if cause:
                wrong = len(findings)
                for pattern, test in CURES.items():
                    if match := re.fullmatch(pattern, cause):
                        wrong = sum(not test(Failure(f, judge), *match.groups()) for f in findings)
                stated, counted, false = stated + 1, counted + len(findings), false + bool(wrong)
                said += f"  FALSE for {wrong}" if wrong else ""
            print(f"  {name}, {len(fault.failures)}: {said}", file=sys.stderr, flush=True)
    return stated, counted, false


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("solvers", choices=["planted", "released"])
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    tasks = planted() if args.solvers == "planted" else released()
    tasks = [task for task in tasks if not args.names or task[0] in args.names]
    stated, counted, false = np.sum(list(run_tasks(tried, tasks, args.jobs)), axis=0)
    print("| Solvers | Causes stated | Cases and failures under them | False |\n|---|---|---|---|")
    print(f"| {len(tasks)} {args.solvers} | {stated} | {counted:,} | {false} |")
    sys.exit(int(false > 0))
