"""Small generic problems, on which no coincidence can mimic a cause."""

from collections.abc import Iterable, Iterator

from theory_checks.instances import Family, Spec, build
from theory_checks.judging.check import PLAIN, Check
from theory_checks.judging.finding import Finding
from theory_checks.judging.judge import Judge
from theory_checks.judging.trial import Trial
from theory_checks.problems import Problem
from theory_checks.solvers.messages import Trouble

SIZES = ((7, 3), (9, 4), (12, 5), (16, 4), (11, 6), (20, 7), (8, 5), (14, 3))
TRAITS = ("uncentred", "uneven-columns", "dense-signal")


def probe_problems(family: Family) -> Iterator[Problem]:
    for seed, (n, d) in enumerate(SIZES):
        ratio = (0.3, 0.1)[seed % 2]
        if family.takes("noise"):
            yield build(Spec("ordinary", n, d, seed, (*TRAITS, "offset"), ratio), family).problem
        else:  # equations leave a choice only if there are few of them
            yield build(Spec("ordinary", d, n, seed, TRAITS, ratio), family).problem


def generic_problem(family: Family, n: int, d: int, seed: int = 0) -> Problem:
    """An easy problem of this size, or of the nearest that the solver takes."""
    return build(Spec("ordinary", n, d, seed, (), 0.2), family, exact_size=True).problem


def probes(judge: Judge, problems: Iterable[Problem], check: Check = PLAIN) -> Iterator[Finding]:
    for problem in problems:
        trial = Trial(check.as_received(problem), check=check)
        found = judge.ask(trial)
        # Zeros say nothing of the lam that was solved, so go down until something moves.
        for _ in range(5):
            if found.w is None or found.w.any() or not problem.takes("lam"):
                break
            lower = found.problem.at_level(found.problem.level / 8)
            found = judge.ask(trial.with_problem(lower, judge.convention))
        if found.reply.trouble in (Trouble.TIMED_OUT, Trouble.DIED) or judge.is_late:
            return
        yield found
