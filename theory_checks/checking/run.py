"""A whole run: from the tallies of its checks to a report."""

import time
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Any

from theory_checks.checking import undecided
from theory_checks.checking.baseline import Baseline, Standing, failing_properties
from theory_checks.checking.faults import faults_of, loosened
from theory_checks.checking.first_answers import first_answers, tightening_of
from theory_checks.checking.guarantees import claim_results
from theory_checks.checking.misuse import refuse_a_breakpoint, refuse_if_misread
from theory_checks.checking.plan import Plan, plan_for, running
from theory_checks.checking.provenance import code_of
from theory_checks.checking.schedule import Progress, run_batches
from theory_checks.checking.tally import Tally
from theory_checks.errors import InputError
from theory_checks.judging.finding import Failure, Miss
from theory_checks.judging.trial import EDITION
from theory_checks.options import VERSIONS, Options, flag_of, under
from theory_checks.outcome import Verdict
from theory_checks.records.case import CASES
from theory_checks.records.report import (
    FIRST_ANSWERS,
    LARGEST_ERROR,
    Code,
    Fault,
    Report,
    Result,
    versions,
)
from theory_checks.solvers.process.runners import Runner
from theory_checks.solvers.sources import source_of

UNPOSED_CASES = "unposed"
"""Their own folder, since a rerun of the saved cases would block on them."""


def refuse_options_of_compare(options: Options) -> None:
    if given := [name for name in under(VERSIONS) if getattr(options, name) is not None]:
        raise InputError(f"{flag_of(given[0])} is an option of compare")


def check(solver: Any, options: Options, progress: Progress | None = None) -> Report:
    refuse_options_of_compare(options)
    source = source_of(solver)
    with running(source, options) as runner:
        return run(plan_for(source, options, runner), runner, progress)


def run(plan: Plan, runner: Runner, progress: Progress | None = None) -> Report:
    began = time.monotonic()
    baseline = Baseline.read(plan.options.baseline)
    report = conclude(plan, runner, run_batches(plan, runner, progress), baseline, progress)
    report.seconds = round(time.monotonic() - began, 3)
    return report


def code_run(plan: Plan, tallies: dict[str, Tally]) -> Code:
    imported = set().union(*(tally.imported for tally in tallies.values()))
    return code_of(plan.source, plan.options.params, plan.description.home, imported)


def conclude(
    plan: Plan,
    runner: Runner,
    tallies: dict[str, Tally],
    baseline: Baseline,
    progress: Progress | None = None,
    explained: Collection[str] | None = None,
) -> Report:
    """Only the failures of the `explained` results become faults. By default those are all."""
    folder = Path(plan.options.cases or CASES)
    refuse_a_breakpoint(plan, tallies.values(), folder)
    code = code_run(plan, tallies)
    refuse_if_misread(plan, tallies)
    if plan.convention.tightens and (plan.options.baseline or baseline.first_errors):
        compared = first_answers(tallies.values(), baseline, plan.options.accuracy)
        tallies = tallies | {compared.id: compared}
    failures: dict[Standing, list[Failure]] = {standing: [] for standing in Standing}
    for tally in tallies.values():
        for failure in tally.failures:
            failures[baseline.standing(failure, code)].append(failure)
    new, unposed = failures[Standing.NEW], failures[Standing.UNPOSED]
    if (new or unposed) and progress:
        progress("shrinking and diagnosing", 1, 1)
    wanted = [failure for failure in new if explained is None or failure.result_id in explained]
    wrong = [failure for failure in wanted if failure.result_id != FIRST_ANSWERS]
    faults = list(faults_of(plan, runner, tallies, wrong, folder))
    if worse := [failure for failure in wanted if failure.result_id == FIRST_ANSWERS]:
        faults.append(loosened(plan, worse, baseline, folder))

    counts = {key: Counter(failure.result_id for failure in each) for key, each in failures.items()}
    results, reason = [], None
    for id, tally in tallies.items():
        results.append(result := _result(tally, faults))
        result.accepted, result.unposed = counts[Standing.KNOWN][id], counts[Standing.UNPOSED][id]
        if plan.convention.tightens:
            result.first_errors = {k: float(f"{v:.3g}") for k, v in tally.first_errors.items()}
        result.now_passing = baseline.now_passing(tally)
        if too_little := undecided.in_check(result, tally):
            reason = reason or too_little
            if result.verdict is Verdict.HOLDS:
                result.verdict = Verdict.INCONCLUSIVE
    reason = reason or undecided.in_run(tallies.values())
    return Report(
        passed=not (new or reason),
        instances=len(set().union(*(tally.seen for tally in tallies.values()))),
        seed=int(plan.options.seed),
        solver=plan.source.name,
        objective=str(plan.family),
        reading=next((batch.reading for batch in plan.batches if batch.reading), None),
        options=plan.options.plain(),
        undecided=reason,
        tightening=tightening_of(tallies.values()),
        results=results + claim_results(plan.family, tallies.values(), plan.options.accuracy),
        faults=faults,
        unposed_faults=list(faults_of(plan, runner, tallies, unposed, folder / UNPOSED_CASES)),
        versions=versions() | plan.description.version,
        code=code,
        edition=EDITION,
    )


def _result(tally: Tally, faults: list[Fault]) -> Result:
    own = [fault for fault in faults if tally.id in fault.checks]
    misses = Counter(retry.miss for retry in tally.retries)
    has_errors = tally.answered and (tally.first_errors or tally.worst_excess)
    return Result.of(
        tally.id,
        tally.counts,
        excused=tally.excused,
        within_tolerance=misses[Miss.WITHIN_TOLERANCE],
        warned=misses[Miss.WARNED],
        silent=misses[Miss.SILENT],
        diagnosis="; also, ".join(f.diagnosis for f in own if f.diagnosis) or None,
        case=own[0].case if own else None,
        worst_excess=min(tally.worst_excess, LARGEST_ERROR) if has_errors else None,
        seconds=round(tally.seconds, 6),
        left_out=tally.left_out,
        reached=tally.reached,
        note="; ".join(tally.notes) or None,
        failures=[failure.finding.known for failure in tally.failures],
        failing_instances=sorted({failure.finding.key for failure in tally.failures}),
        failing_traits=failing_properties(tally),
    )
