"""Marking the small functions that a handout asks for beside the solver."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from theory_checks.grading.assignment import HELPER_ARGUMENTS, Assignment
from theory_checks.grading.loading.notes import Loading
from theory_checks.grading.loading.source import Submitted
from theory_checks.grading.marking.problem_set import ProblemSet
from theory_checks.grading.marking.session import OutOfTime, Session
from theory_checks.grading.marking.wording import located
from theory_checks.problems.certificate import abridged
from theory_checks.records.mark import Cause
from theory_checks.solvers.convention import Convention
from theory_checks.solvers.messages import Request
from theory_checks.solvers.process.sandbox.policy import Policy

THRESHOLDED = ((3.0, 1.0), (-2.5, 0.5), (0.4, 1.0), (-0.4, 1.5), (2.0, 2.0), (0.0, 0.7))


def _convention(kind: str, assignment: Assignment) -> Convention:
    helper, usual = assignment.helpers[kind], HELPER_ARGUMENTS[kind]
    if kind == "objective" and assignment.intercept == "separate":
        usual = ("X", "y", "w", "b", "lam")
    return assignment.convention.but(
        returns=("number",),
        arguments=usual if helper.arguments is None else helper.arguments,
        keywords={},
        constructor=None,
    )


def fault_in(
    kind: str, source: Submitted, suite: ProblemSet, public: ProblemSet, policy: Policy
) -> Cause | None:
    """It is marked on `suite`. What the student is told comes from `public`, which goes first."""
    assignment = suite.assignment
    function, convention = assignment.helpers[kind].function, _convention(kind, assignment)
    helper = replace(source, function=function, convention=convention)
    with Session(helper, assignment, policy) as session:
        loading = session.load()
        session.allow(20 * assignment.timeout)
        if fault := _first_fault(kind, session, loading, public):
            return fault
        if suite is not public and _first_fault(kind, session, loading, suite):
            text = f"the helper {function} is wrong on a marking instance"
            return Cause(kind, text)
    return None


def _first_fault(kind: str, session: Session, loading: Loading, suite: ProblemSet) -> Cause | None:
    name = suite.assignment.helpers[kind].function
    if loading.failure:
        text = f"the helper {name} did not load: {loading.failure.text}"
        return located(kind, text, loading.failure, session)
    for request, right, when in _questions(kind, suite):
        try:
            session.send(request, session.convention)
        except OutOfTime:
            return Cause(kind, f"no time was left for {name}")
        reply = session.receive()
        if reply.w is None:
            wrong = f"failed {when}: {reply.message}"
        else:
            got = np.frombuffer(reply.w.data, count=len(reply.w.data) // 8)
            if got.size == 1 and np.isclose(got[0], right, rtol=1e-4, atol=1e-12):
                continue
            wrong = f"gives {abridged(got.squeeze())} {when}, where {right:.7g} is right"
        return located(kind, f"the helper {name} {wrong}", loading.first("definition"), session)
    return None


def _questions(kind: str, suite: ProblemSet) -> Iterator[tuple[Request, float, str]]:
    assignment = suite.assignment
    for i, item in enumerate(suite.items[:: max(len(suite.items) // 6, 1)][:6]):
        problem, request = item.trial.problem, item.trial.request(assignment.convention)
        if kind == "soft_threshold":
            z, t = map(np.float64, THRESHOLDED[i])
            right = float(np.sign(z) * max(abs(z) - t, 0)) + 0.0
            yield replace(request, parts={"z": z, "t": t}), right, f"for {z:g} at threshold {t:g}"
            continue
        factor, when = problem.loss_factor(assignment.loss), f"on a {item.group} instance"
        w = np.cos(np.arange(np.prod(problem.w_shape)) + i).reshape(problem.w_shape)
        b = np.full(problem.w_shape[1:], 0.5 if problem.intercept else 0.0)
        point: dict[str, Any] = {"w": w, "b": b[()]}
        if assignment.intercept == "first-column":
            point["w"] = np.concatenate([b[None] / assignment.constant(problem.n), w])
        if kind == "lambda_max":
            yield request, problem.level_range * factor / assignment.l1_ratio, when
        else:
            yield (
                replace(request, parts=request.parts | point),
                problem.objective(w, b) * factor,
                when,
            )
