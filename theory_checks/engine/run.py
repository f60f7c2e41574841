"""A whole run: from the tallies of its checks to a report."""

from __future__ import annotations

import math
import os
import time
from collections import Counter
from functools import partial
from pathlib import Path

from theory_checks.engine import stored
from theory_checks.engine.baseline import Baseline, failing_traits
from theory_checks.engine.case import Case
from theory_checks.engine.evidence import fault_of
from theory_checks.engine.examiner import Examiner
from theory_checks.engine.faults import Sorter
from theory_checks.engine.gather import Progress, gather
from theory_checks.engine.guarantees import claim_results
from theory_checks.engine.plan import Plan
from theory_checks.engine.report import Fault, Report, Result, versions
from theory_checks.engine.tally import UNDECIDED_SHARE, Failure, Tally
from theory_checks.outcome import Verdict
from theory_checks.solvers.runners import Runner

CASES = "counterexamples"


def run(plan: Plan, runner: Runner, progress: Progress | None = None) -> Report:
    began = time.monotonic()
    baseline = Baseline(plan.options.baseline)
    report = conclude(plan, runner, gather(plan, runner, progress), baseline, progress)
    report.seconds = round(time.monotonic() - began, 3)
    return report


def conclude(
    plan: Plan,
    runner: Runner,
    tallies: dict[str, Tally],
    baseline: Baseline,
    progress: Progress | None = None,
) -> Report:
    new = [f for tally in tallies.values() for f in tally.failures if not baseline.accepts(f)]
    if new and progress:
        progress("shrinking and diagnosing", 1, 1)
    faults = _faults(plan, runner, tallies, new) if new else []
    blocking = Counter(failure.check for failure in new)
    results = [_result(tally, blocking[id], faults, plan) for id, tally in tallies.items()]
    undecided = None
    for result in results:
        if reason := _undecided(result, tallies[result.id]):
            undecided = undecided or reason
            if result.verdict is Verdict.HOLDS:
                result.verdict = Verdict.INCONCLUSIVE
    return Report(
        passed=not (new or undecided),
        instances=len(set().union(*(tally.seen for tally in tallies.values()))),
        seed=plan.options.seed,
        solver=plan.source.name,
        objective=str(plan.family),
        options=plan.options.plain(),
        undecided=undecided,
        results=results + claim_results(plan.family, tallies.values(), plan.options.accuracy),
        faults=faults,
        versions=versions() | plan.description.version,
    )


def _faults(
    plan: Plan, runner: Runner, tallies: dict[str, Tally], failures: list[Failure]
) -> list[Fault]:
    accuracy = plan.options.accuracy
    examiner = Examiner(runner, plan.convention, accuracy)
    examiner.history = [failures[0].finding.trial]  # the process has had calls already
    plan.refuse_other_objectives(examiner)

    def passes(suite: str) -> list[set[str]]:
        return tallies.get(f"optimality-{suite}", Tally(suite)).passing_traits

    faults, seconds = [], min(20.0, max(1.0, (plan.options.time_budget or math.inf) / 20))
    for explained in Sorter(examiner, plan.family, passes, seconds).faults(failures):
        example = explained.example
        path, fault = (
            example.trial.saved_as,
            partial(fault_of, explained, plan.convention, accuracy),
        )
        try:
            if path is None:
                name = f"{explained.failures[0].check}-{example.trial.name[:8]}.json"
                path = os.path.relpath(Path(plan.options.cases or CASES) / name)
                stored.save(Case.of(example, plan.convention, accuracy), path)
            faults.append(fault(path, plan.replay_line(path)))
        except OSError as error:  # the verdict matters more than the file
            faults.append(fault(None, ""))
            faults[-1].evidence["unsaved"] = (
                f"{path}: {error.strerror}; choose a folder with --cases"
            )
    return faults


def _result(tally: Tally, blocking: int, faults: list[Fault], plan: Plan) -> Result:
    own = [fault for fault in faults if tally.id in fault.checks]
    return Result.of(
        tally.id,
        tally.counts,
        diagnosis="; also, ".join(f.diagnosis for f in own if f.diagnosis) or None,
        case=own[0].case if own else None,
        worst_excess=min(tally.worst_excess, 1e300) if tally.answered else None,
        seconds=round(tally.seconds, 6),
        left_out=tally.left_out,
        note=tally.note or plan.notes.get(tally.id),
        accepted=len(tally.failures) - blocking,
        failing_instances=sorted({failure.key for failure in tally.failures}),
        failing_traits=failing_traits(tally),
    )


def _undecided(result: Result, tally: Tally) -> str | None:
    """Why this result leaves the run undecided, if it does."""
    total, why = tally.counts.total(), f" ({result.note})" if result.note else ""
    if result.id.startswith("optimality-") and not total:
        return f"{result.id} checked nothing{why}"
    if result.id.startswith("optimality-") and result.inconclusive > UNDECIDED_SHARE * total:
        return f"{result.inconclusive} of {total} in {result.id} are inconclusive{why}"
    return f"{result.id} was cut short{why}" if tally.abandoned and result.left_out else None
