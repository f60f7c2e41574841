"""One call of a solver, and the verdict on what came back."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from theory_checks.errors import InputError
from theory_checks.instances import Instance
from theory_checks.instances.build import fingerprint
from theory_checks.loss import lam_factor
from theory_checks.numerics.arrays import Array, column_norms
from theory_checks.outcome import AtMost, Verdict
from theory_checks.problems import Certificate, Constrained, Penalized, Problem
from theory_checks.problems.certificate import Intercept
from theory_checks.solvers.convention import Convention
from theory_checks.solvers.messages import Mode, Reply, Request, Trouble

Aspect = Literal["optimality", "inputs-unchanged", "exact-zeros"]

FLOAT32_ACCURACY = 1e-4
TIMELY_SUITES = ("ordinary", "edge")
"""Where running out of time is an error. Elsewhere a right solver may just be slow."""


@dataclass(frozen=True)
class Trial:
    problem: Problem
    suite: str = "ordinary"
    mode: Mode = Mode.PLAIN
    aspect: Aspect = "optimality"
    earlier: tuple[Trial, ...] = ()
    """Calls to make first, whose answers are not judged."""
    continues: bool = False
    optional: bool = False
    """Whether the solver may refuse it, never having claimed the capability."""
    settings: dict[str, Any] = field(default_factory=dict)
    """Parameters of the solver to override, for a diagnosis."""
    instance: Instance | None = None
    searched: bool = False
    saved_as: str | None = None

    @cached_property
    def name(self) -> str:
        return fingerprint(self.problem)


@dataclass(frozen=True)
class Finding:
    trial: Trial
    certificate: Certificate
    reply: Reply
    w: Array | None = None
    b: Intercept | None = None

    @property
    def problem(self) -> Problem:
        return self.trial.problem

    @property
    def verdict(self) -> Verdict:
        return self.certificate.verdict

    @property
    def key(self) -> str:
        return f"{self.trial.name} {self.verdict}"

    @property
    def symptom(self) -> tuple[str, ...]:
        """What two failures must share to be taken for the same fault."""
        if self.reply.trouble is Trouble.RAISED:
            return self.verdict, self.reply.message.partition(":")[0], self.reply.where
        if self.verdict is Verdict.ERROR:
            return self.verdict, self.reply.trouble or self.certificate.reason[:12]
        return self.verdict, self.trial.aspect


def level_of(problem: Problem) -> float | None:
    if isinstance(problem, Penalized):
        return problem.lam
    return problem.radius if isinstance(problem, Constrained) else None


def at_level(problem: Problem, level: float, convention: Convention, **changes: Any) -> Problem:
    """The problem at another lam or radius, with the ridge term that this solver ties to lam."""
    if isinstance(problem, Constrained):
        return problem.replace(radius=level, **changes)
    if convention.l1_ratio < 1:
        changes["ridge"] = level * (1 - convention.l1_ratio) / convention.l1_ratio
    return problem.replace(lam=level, **changes)


def _path(problem: Problem) -> Array:
    """Levels that end at the problem's own. There are never d, so a matrix reads only one way."""
    count = 6 + (problem.d == 6)
    if isinstance(problem, Penalized):
        return np.geomspace(max(problem.lam_max, 1.5 * problem.lam), problem.lam, count)
    return np.linspace(0, level_of(problem) or 0.0, count)


def request_for(trial: Trial, convention: Convention) -> Request:
    """The trial as this solver expects to be told it."""
    problem = trial.problem
    level = _path(problem) if trial.mode is Mode.PATH else level_of(problem)
    parts = problem.arguments()
    keywords = {"sample_weight": parts["sample_weight"]} if "sample_weight" in parts else {}
    if isinstance(problem, Penalized) and level is not None:
        total = problem.n if problem.sample_weight is None else float(problem.sample_weight.sum())
        factor = lam_factor(convention.loss, total)
        level = level * factor / convention.l1_ratio
        keywords |= problem.penalty.arguments()
        if "weights" in keywords:
            keywords["weights"] = np.array(keywords["weights"])
        if problem.ridge and convention.l1_ratio == 1:
            keywords["ridge"] = problem.ridge * factor
    keywords = {name: v for name, v in keywords.items() if name not in convention.built_in}
    keywords |= convention.settings | trial.settings
    return Request(problem.X, problem.y, level, keywords, trial.mode, trial.continues)


def assess(trial: Trial, reply: Reply, convention: Convention, accuracy: float) -> Finding:
    if reply.trouble or reply.w is None:
        return Finding(trial, Certificate(_verdict_on_trouble(trial, reply), reply.message), reply)
    if trial.mode is Mode.FLOAT32:
        accuracy = max(accuracy, FLOAT32_ACCURACY)
    try:
        raw_w, raw_b = reply.w.array(), reply.b.array() if reply.b else None
        if trial.mode is Mode.PATH:
            return _assess_path(trial, reply, raw_w, raw_b, convention, accuracy)
        w, b = trial.problem.point(raw_w, raw_b)
    except ValueError as error:
        return Finding(trial, Certificate(Verdict.ERROR, f"wrong shape: {error}"), reply)
    if trial.aspect == "inputs-unchanged":
        verdict = Verdict.VIOLATED if reply.changed else Verdict.HOLDS
        how = reply.changed.how if reply.changed else ""
        certificate = Certificate(verdict, f"it changed its input: {how}", excess=1.0)
    elif trial.aspect == "exact-zeros":
        certificate = _exact_zeros(trial.problem, w, accuracy)
    else:
        certificate = trial.problem.certify(w, accuracy, b=b)
    return Finding(trial, certificate, reply, w, b)


def _verdict_on_trouble(trial: Trial, reply: Reply) -> Verdict:
    if reply.trouble is Trouble.TIMED_OUT and (trial.optional or trial.suite not in TIMELY_SUITES):
        return Verdict.INCONCLUSIVE
    refused = trial.optional and reply.trouble is Trouble.RAISED
    return Verdict.VACUOUS if refused else Verdict.ERROR


def _assess_path(
    trial: Trial, reply: Reply, W: Array, B: Array | None, convention: Convention, accuracy: float
) -> Finding:
    """The finding at the worst point of the path."""
    levels, d = _path(trial.problem).tolist(), trial.problem.d
    if W.shape[:2] == (d, len(levels)):
        W = W.swapaxes(0, 1)
    if W.shape[:2] != (len(levels), d) or (B is not None and B.shape[:1] != (len(levels),)):
        raise InputError(f"a path must be {d} × {len(levels)} or the transpose, not {W.shape}")
    findings = []
    for i, level in enumerate(levels):
        problem = at_level(trial.problem, level, convention)
        w, b = problem.point(W[i], None if B is None else B[i])
        found = problem.certify(w, accuracy, b=b)
        reason = f"at point {i + 1} of the path, where the level is {level:.7g}, {found.reason}"
        findings.append(Finding(trial, replace(found, reason=reason), reply, w, b))
    return max(findings, key=lambda f: (f.verdict.is_fault, f.certificate.excess))


def _exact_zeros(problem: Problem, w: Array, accuracy: float) -> Certificate:
    """Where no answer of this accuracy can have a correlation that reaches lam, w must be 0."""
    best = problem.reference
    if not isinstance(problem, Penalized) or best is None:
        return Certificate(Verdict.VACUOUS, "it needs a reference for the penalized form")
    A = problem.plain[0]
    reach = column_norms(A) * np.sqrt(8 * (problem.allowance(accuracy) + best.gap) / problem.n)
    weights = problem.penalty.arguments().get("weights", 1.0)
    idle = np.abs(best.dual @ A) + reach < 0.9 * problem.lam * np.asarray(weights)
    if not idle.any():
        return Certificate(Verdict.VACUOUS, "no feature is clearly inactive")
    sizes = np.abs(w.ravel()) * idle
    if not sizes.any():
        return Certificate(Verdict.HOLDS, "every clearly inactive coefficient is exactly 0")
    reason = f"w[{sizes.argmax()}] is not exactly 0, though its correlation is well below lam"
    return Certificate(Verdict.VIOLATED, reason, AtMost(float(sizes.max()), 0.0), 1.0, best=best)
