"""Naming the cause of wrong answers, once it has been tested on several instances."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from theory_checks.engine.causes import CAUSES, Diagnosis, Study
from theory_checks.engine.causes.study import SEVERAL, Cause
from theory_checks.engine.edits import represented
from theory_checks.engine.examiner import Examiner
from theory_checks.engine.trial import Finding, Trial, at_level
from theory_checks.instances import Family, Spec, build
from theory_checks.outcome import Verdict
from theory_checks.problems import Penalized
from theory_checks.solvers.messages import Mode, Trouble

PROBE_SIZES = ((7, 3), (9, 4), (12, 5), (16, 4), (11, 6), (20, 7), (8, 5), (14, 3))
PROBE_TRAITS = ("uncentred", "uneven-columns", "dense-signal", "offset")


def diagnose(examiner: Examiner, family: Family, failures: Sequence[Finding]) -> Diagnosis | None:
    """A cause of these failures, which share a symptom, or None if none stands the test."""
    return on_probes(examiner, family, failures[0]) or on_failures(examiner, family, failures)


def on_probes(examiner: Examiner, family: Family, failure: Finding) -> Diagnosis | None:
    """A cause that shows on generic problems, where no coincidence can mimic it."""
    if failure.symptom != (Verdict.VIOLATED, "optimality"):
        return None
    return _first_cause(examiner, family, list(probes(examiner, family, failure.trial.mode)))


def on_failures(
    examiner: Examiner, family: Family, failures: Sequence[Finding], only: Cause | None = None
) -> Diagnosis | None:
    def awkwardness(finding: Finding) -> tuple[bool, bool, int]:
        """A tiny or flat problem fits many stories, and a large one costs time."""
        n, d = finding.problem.X.shape
        return min(n, d) < 3, n <= d, n * d

    # Problems of one shape would let a factor in N or d pass for a constant.
    shapes = {finding.problem.X.shape: finding for finding in reversed(failures)}
    varied = shapes.values() if len(shapes) >= SEVERAL else failures
    return _first_cause(examiner, family, sorted(varied, key=awkwardness)[:5], only)


def probes(examiner: Examiner, family: Family, mode: Mode) -> Iterator[Finding]:
    for seed, (n, d) in enumerate(PROBE_SIZES):
        traits = PROBE_TRAITS[:-1] if family.form == "basis-pursuit" else PROBE_TRAITS
        size = (d, n) if family.form == "basis-pursuit" else (n, d)
        spec = Spec("ordinary", *size, seed, traits, ratio=(0.3, 0.1)[seed % 2])
        trial = Trial(represented(build(spec, family).problem, mode), mode=mode)
        found = examiner.judge(trial)
        # Zeros say nothing of the lam that was solved, so go down until something moves.
        for _ in range(5):
            if found.w is None or found.w.any() or not isinstance(found.problem, Penalized):
                break
            lower = at_level(found.problem, found.problem.lam / 8, examiner.convention)
            found = examiner.judge(replace(trial, problem=lower))
        if found.reply.trouble in (Trouble.TIMED_OUT, Trouble.DIED) or examiner.is_late:
            return
        yield found


def _first_cause(
    examiner: Examiner, family: Family, findings: Sequence[Finding], only: Cause | None = None
) -> Diagnosis | None:
    # Most causes read the answers. One that only calls again can also explain an exception.
    wrong = [
        f
        for f in findings
        if f.trial.mode is not Mode.PATH
        if f.symptom == (Verdict.VIOLATED, "optimality") or (only and f.verdict is Verdict.ERROR)
        if f.reply.trouble not in (Trouble.DIED, Trouble.TIMED_OUT)
    ]
    if len(wrong) < SEVERAL:
        return None
    study = Study(examiner, family, wrong)
    with np.errstate(all="ignore"):  # a wrong answer may be of any size
        tests = [only] if only else [test for _, test in CAUSES]
        return next(filter(None, (test(study) for test in tests if not examiner.is_late)), None)
