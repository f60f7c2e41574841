"""The theory's claims on a solver's answers: which guarantees it keeps, and which it loses."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from theory_checks.checking.tally import Tally
from theory_checks.claims import CATALOG, Outcome
from theory_checks.claims.answers import claims_on_answer
from theory_checks.instances import Family, Spec, build
from theory_checks.judging.finding import Finding
from theory_checks.outcome import Verdict
from theory_checks.problems.certificate import abridged
from theory_checks.records.report import Result, is_suite

SAMPLE = 16
"""Of the passes, and again of the failures. A proved optimum cannot break a claim."""
LARGEST = 20_000
"""Entries of X, past which certifying the premises takes too long."""


def claim_ids(family: Family) -> list[str]:
    """The claims that speak of this kind of problem."""
    instance = build(Spec("ordinary", 4, 2, 0), family)
    problem = instance.problem
    return list(claims_on_answer(problem, instance.truth, np.zeros(problem.w_shape), 0.5))


def claim_results(family: Family, tallies: Iterable[Tally], accuracy: float) -> list[Result]:
    suites = [tally for tally in tallies if is_suite(tally.id)]
    passes = [finding for tally in suites for finding in tally.passes]
    failures = [failure.finding for tally in suites for failure in tally.failures]
    counts: dict[str, Counter[Verdict]] = defaultdict(Counter)
    for finding in _sample(passes) + _sample(failures):
        for id, outcome in _outcomes(finding, accuracy).items():
            counts[id][outcome.verdict] += 1
    return [Result.of(id, counts[id], is_claim=True) for id in claim_ids(family)]


def lost_guarantee(finding: Finding, accuracy: float) -> str:
    """The weightiest claim that this wrong answer breaks, with both its sides."""
    problem = finding.solved
    if not (finding.w is not None and _sample([finding]) and (best := problem.reference)):
        return ""
    truth = problem.truth_behind(best.w)
    for id, outcome in claims_on_answer(problem, truth, finding.w, accuracy).items():
        if outcome.verdict is Verdict.VIOLATED and outcome.sides and outcome.sides.rhs >= 0:
            claim, (lhs, rhs, slack) = CATALOG[id], outcome.sides
            given = f"with w* = {abridged(truth)}, " if claim.needs_truth else ""
            return f"{id}: {claim.title}\n{given}{lhs:.4g} > {rhs:.4g} + slack {slack:.2g}"
    return ""


def _sample(findings: Sequence[Finding]) -> list[Finding]:
    """The findings most likely to meet the premises: little noise, enough rows, a sparse signal."""

    def promise(finding: Finding) -> tuple[bool, int]:
        instance, problem = finding.trial.instance, finding.problem
        traits = instance.spec.traits if instance else ()
        apt = bool({"quiet", "noiseless"}.intersection(traits))
        return problem.X.size <= 200, apt + (problem.n > problem.d) - ("dense-signal" in traits)

    usable = [
        f
        for f in findings
        if f.w is not None
        and f.problem.n * f.problem.d <= LARGEST
        and f.verdict is not Verdict.ERROR
        if f.trial.judges_optimum
        and not f.trial.rung
        and not (f.trial.check.call.is_path or f.trial.check.finest_accuracy)
    ]
    return sorted(usable, key=promise, reverse=True)[:SAMPLE]


def _outcomes(finding: Finding, accuracy: float) -> dict[str, Outcome]:
    assert finding.w is not None
    planted = finding.trial.instance.truth if finding.trial.instance else None
    truth = None if planted is None else finding.solved.truth_like(planted)
    return claims_on_answer(finding.solved, truth, finding.w, accuracy)
