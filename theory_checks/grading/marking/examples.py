"""A small instance on which a submission fails, written out for its author."""

from typing import Any

import numpy as np

from theory_checks.diagnosis.causes.study import Cure
from theory_checks.grading.assignment import Assignment
from theory_checks.grading.marking.problem_set import ProblemSet
from theory_checks.grading.marking.scoring import Judged
from theory_checks.grading.marking.session import Session
from theory_checks.judging.finding import Finding
from theory_checks.outcome import Verdict
from theory_checks.problems.certificate import abridged
from theory_checks.records.mark import Example
from theory_checks.solvers.arguments import values_for
from theory_checks.solvers.messages import Trouble

SMALL_SIZES = ((4, 2), (5, 2), (5, 3), (6, 3), (8, 4), (10, 5), (16, 8))


def small_failure(
    session: Session, suite: ProblemSet, failed: Judged, cure: Cure | None
) -> Finding | None:
    """A like failure on a small instance. Shrinking would break promises such as unit columns."""
    (item, failure), assignment = failed, suite.assignment
    judge = session.new_judge()
    margin = min(failure.certificate.excess / 2, 3 * assignment.accuracy)
    is_slow = failure.reply.trouble is Trouble.TIMED_OUT
    alike = [item, *(i for i in suite.items if i.recipe == item.recipe and i is not item)]
    own_size = [failure.problem.X.shape]
    for size in SMALL_SIZES[-2:-1] if is_slow else [*SMALL_SIZES, *own_size]:
        for each in alike[: 1 if is_slow else None]:
            found = judge.ask(suite.small(each, *size))
            is_alike = found.symptom == failure.symptom and found.certificate.excess >= margin
            if is_alike and (cure is None or cure(found)):
                return found
            if found.reply.trouble is Trouble.TIMED_OUT:
                return None
    return None


def example_of(finding: Finding, assignment: Assignment) -> Example:
    problem, request = finding.problem, finding.trial.request(assignment.convention)
    dense = assignment.convention.but(sparse=False)
    values = values_for(dense, problem.X, problem.y, request.level)
    inputs = {name: values[name] for name in ("X", "y", problem.level_name) if name}

    def shown(w: Any, b: Any) -> str:
        if assignment.intercept == "first-column":
            return f"w = {_vector(np.concatenate([[b / assignment.constant(problem.n)], w]))}"
        return f"w = {_vector(w)}" + (f", b = {_vector(b)}" if assignment.returns_b else "")

    best = problem.reference
    answer = finding.answer
    outcome = [("Your answer", shown(answer.w, answer.b) if answer else finding.certificate.reason)]
    if best:
        outcome.append(("A right answer", shown(best.w, best.b)))
    sides = finding.certificate.sides
    if finding.verdict is Verdict.VIOLATED and sides and best and sides.rhs == best.objective:
        unit = problem.loss_factor(assignment.loss)
        outcome += [
            ("Your objective", f"{sides.lhs * unit:.6g}"),
            ("The best objective", f"{sides.rhs * unit:.6g}"),
            ("The most that passes", f"{(sides.rhs + sides.slack) * unit:.6g}"),
        ]
    elif finding.w is not None:
        outcome.append(("What is wrong", finding.certificate.reason))
    written = {name: _code(value) for name, value in (inputs | request.parts).items()}
    return Example(written, outcome, finding.reply.output[-1000:].strip())


def _vector(values: Any) -> str:
    return abridged(np.vectorize(lambda x: float(f"{x:.4g}"))(values), 24)


def _code(value: Any) -> str:
    if isinstance(value, np.ndarray):
        rows = abridged(value, value.size).replace("], ", "],\n" + " " * 14)
        return f"np.array({rows.replace('inf', 'np.inf')}, dtype=float)"
    return abridged(value) if isinstance(value, float) else repr(value)


def objective_text(assignment: Assignment) -> str:
    """What the handout asks to minimise."""
    residual = "y − Xw − b" if assignment.intercept == "separate" else "y − Xw"
    divisor = {"1": "", "1/2": "/2", "1/N": "/N", "1/2N": "/(2N)"}[assignment.loss]
    norm = "‖w‖₁" if assignment.penalty == "l1" else f"(the {assignment.penalty} penalty of w)"
    statement = assignment.family.problem_class.notation.statement
    text = statement.format(loss=f"‖{residual}‖²{divisor}", penalty=norm)
    extras = list(assignment.options)
    if assignment.l1_ratio < 1:
        extras.append(f"l1_ratio {assignment.l1_ratio:g}")
    if assignment.intercept == "first-column":
        extras.append("w[0] not penalised")
    return f"{text}, with {' and '.join(extras)}" if extras else text
