"""One problem as it is put to a solver."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from theory_checks.instances import Instance
from theory_checks.instances.fingerprint import fingerprint
from theory_checks.instances.suites import LARGE_SUITE
from theory_checks.judging.check import PLAIN, Check
from theory_checks.numerics.design import squared_norm_bound
from theory_checks.problems import Problem
from theory_checks.problems.loss import lam_factor
from theory_checks.problems.slow_progress import invites_crawling
from theory_checks.solvers.convention import Convention
from theory_checks.solvers.messages import Request

SLOW_SUITES = ("hard", "extreme", "data")
"""Where a problem's short or uncentred columns excuse slow progress."""
CHOICES = np.array([1.5, 1.2, 1.0])
"""Multiples of lam, among which an estimator that takes a grid is to choose."""
FACTORED = 500
"""With more rows and columns than this, the norm of X is not found by factoring it."""
EDITION = 3
"""Of the corpus. Raise it when instances are added, and mark their trials with it."""


@dataclass(frozen=True)
class Trial:
    problem: Problem
    suite: str = "ordinary"
    check: Check = PLAIN
    judges_inputs: bool = False
    """Whether the verdict is on what the call did to its inputs, and not on its answer."""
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
    may_crawl: bool | None = None
    """Whether slow progress is no fault. If None, the suite and the columns decide."""
    limit: float | None = None
    """Seconds in place of the usual time limit. Running out of these is no fault."""
    edition: int = 1
    """The first edition of the corpus that posed it."""
    rung: str | None = None
    """In the suite `large`, the name by which a report says that the solver got this far."""

    @cached_property
    def name(self) -> str:
        return fingerprint(self.problem)

    @property
    def judges_optimum(self) -> bool:
        return self.check.judges_optimum and not self.judges_inputs

    @property
    def is_plain_call(self) -> bool:
        return self.check.call == PLAIN.call

    @property
    def excuses_crawling(self) -> bool:
        if self.may_crawl is not None:
            return self.may_crawl
        return self.suite in SLOW_SUITES and invites_crawling(self.problem)

    def accuracy_of(self, promised: float) -> float:
        return max(promised, self.check.finest_accuracy)

    def called_plainly(self) -> Trial:
        """The same problem, on ordinary arrays and with no call before it."""
        check = self.check if self.is_plain_call else PLAIN
        return replace(self, check=check, earlier=(), continues=False)

    def under(self, check: Check, index: int, convention: Convention) -> Trial | None:
        """The check's trial on this problem, which is its `index`th. It may pass over some."""
        variants = [each for each in check.variants if each.is_offered(convention)]
        check = variants[index // 2 % len(variants)]
        if (problem := check.posed(self.problem, self.suite)) is None:
            return None
        trial = replace(self, problem=problem, check=check)
        if (earlier := check.earlier(problem, index, convention)) is None:
            return trial
        return replace(trial, earlier=(replace(trial, problem=earlier),), continues=True)

    def with_problem(self, problem: Problem, convention: Convention) -> Trial:
        """The same call on another problem, as this solver would understand that."""
        received = self.check.as_received(problem.as_elastic_net(convention.l1_ratio))
        return replace(self, problem=received, instance=None)

    def request(self, convention: Convention) -> Request:
        """The trial as this solver expects to be told it."""
        problem = self.problem
        parts = problem.solver_keywords(convention.loss, convention.l1_ratio)
        level = self.check.level(problem, convention) if convention.level_name else None
        if convention.chooses and level is not None and np.ndim(level) == 0:
            level = level * CHOICES
        return Request(
            problem.X,
            problem.y,
            level=level,
            parts={name: part for name, part in parts.items() if name not in convention.built_in},
            settings=convention.settings | self.check.settings(problem, convention) | self.settings,
            unseen=self.check.unseen(problem),
            step=safe_step(problem, convention) if "step" in convention.passed() else None,
            call=self.check.call,
            continues=self.continues,
            limit=self.limit,
            limits_memory=self.suite == LARGE_SUITE,
        )


def safe_step(problem: Problem, convention: Convention) -> float:
    """1/L, where L bounds the curvature of the loss as the solver has it."""
    X, n = problem.X, problem.n
    constant = 0.0 if convention.intercept == "none" else convention.constant(n)
    if problem.is_sparse or min(X.shape) > FACTORED:
        top = squared_norm_bound(X) + n * constant**2
    else:
        top = float(np.linalg.norm(np.c_[np.full(n, constant), X] if constant else X, 2)) ** 2
    curvature = lam_factor(convention.loss, n) / n * top or 1.0
    heaviest = 1.0 if problem.sample_weight is None else float(problem.sample_weight.max())
    return 1 / (heaviest * curvature + problem.ridge * problem.loss_factor(convention.loss))
