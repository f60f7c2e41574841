"""A whole run: from the tallies of its checks to a report."""

import os
import time
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from theory_checks.checking import undecided
from theory_checks.checking.baseline import Baseline, Standing, failing_properties
from theory_checks.checking.cases import case_of, replay_line
from theory_checks.checking.guarantees import claim_results, lost_guarantee
from theory_checks.checking.infer.refusal import refuse_on_failures
from theory_checks.checking.plan import Plan, plan_for, running
from theory_checks.checking.provenance import code_of
from theory_checks.checking.schedule import Progress, run_batches
from theory_checks.checking.tally import Tally
from theory_checks.diagnosis.triage import Explained, Triage
from theory_checks.errors import InputError
from theory_checks.io import json_files
from theory_checks.judging.finding import Failure
from theory_checks.judging.judge import Judge
from theory_checks.judging.trial import EDITION
from theory_checks.options import VERSIONS, Options, flag_of, under
from theory_checks.outcome import Verdict
from theory_checks.records.case import CASES
from theory_checks.records.report import (
    LARGEST_ERROR,
    Code,
    Fault,
    Report,
    Result,
    suite_id,
    versions,
)
from theory_checks.reports.evidence import fault_of
from theory_checks.solvers.process.runners import Runner
from theory_checks.solvers.sources import source_of

UNPOSED_CASES = "unposed"
"""Their own folder, since a rerun of the saved cases would block on them."""


def check(solver: Any, options: Options, progress: Progress | None = None) -> Report:
    if given := [name for name in under(VERSIONS) if getattr(options, name) is not None]:
        raise InputError(f"{flag_of(given[0])} is an option of compare")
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
) -> Report:
    code = code_run(plan, tallies)
    failures: dict[Standing, list[Failure]] = {standing: [] for standing in Standing}
    for tally in tallies.values():
        for failure in tally.failures:
            failures[baseline.standing(failure, code)].append(failure)
    new, unposed = failures[Standing.NEW], failures[Standing.UNPOSED]
    if (new or unposed) and progress:
        progress("shrinking and diagnosing", 1, 1)
    folder = Path(plan.options.cases or CASES)
    faults = list(_faults(plan, runner, tallies, new, folder))

    counts = {key: Counter(failure.result_id for failure in each) for key, each in failures.items()}
    results, reason = [], None
    for id, tally in tallies.items():
        results.append(result := _result(tally, faults))
        result.accepted, result.unposed = counts[Standing.KNOWN][id], counts[Standing.UNPOSED][id]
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
        options=plan.options.plain(),
        undecided=reason,
        results=results + claim_results(plan.family, tallies.values(), plan.options.accuracy),
        faults=faults,
        unposed_faults=list(_faults(plan, runner, tallies, unposed, folder / UNPOSED_CASES)),
        versions=versions() | plan.description.version,
        code=code,
        edition=EDITION,
    )


def _faults(
    plan: Plan, runner: Runner, tallies: dict[str, Tally], failures: list[Failure], folder: Path
) -> Iterator[Fault]:
    if not failures:
        return
    judge = Judge(runner, plan.convention, plan.options.accuracy)
    refuse_on_failures(judge, plan.description, [failure.finding for failure in failures])

    def passes(suite: str) -> list[set[str]]:
        return tallies.get(suite_id(suite), Tally(suite)).passing_properties

    triage = Triage(judge, plan.family, passes, plan.options.time_budget)
    for explained in triage.faults(failures):
        yield _saved(explained, plan, folder)


def _saved(explained: Explained, plan: Plan, folder: Path) -> Fault:
    example, accuracy = explained.example, plan.options.accuracy
    fault = partial(
        fault_of, explained, plan.convention, accuracy, lost_guarantee(example, accuracy)
    )
    path = example.trial.saved_as
    if path is None:
        name = f"{explained.failures[0].result_id}-{example.trial.name[:8]}.json"
        path = os.path.relpath(folder / name)
        try:
            json_files.save(case_of(example, plan.convention, accuracy), path)
        except OSError as error:  # the verdict matters more than the file
            return fault(unsaved=f"{path}: {error.strerror}; choose a folder with --cases")
    return fault(saved=path, replay=replay_line(path, plan.source, plan.options))


def _result(tally: Tally, faults: list[Fault]) -> Result:
    own = [fault for fault in faults if tally.id in fault.checks]
    return Result.of(
        tally.id,
        tally.counts,
        excused=tally.excused,
        diagnosis="; also, ".join(f.diagnosis for f in own if f.diagnosis) or None,
        case=own[0].case if own else None,
        worst_excess=min(tally.worst_excess, LARGEST_ERROR) if tally.answered else None,
        seconds=round(tally.seconds, 6),
        left_out=tally.left_out,
        reached=tally.reached,
        note="; ".join(tally.notes) or None,
        failures=[failure.finding.known for failure in tally.failures],
        failing_instances=sorted({failure.finding.key for failure in tally.failures}),
        failing_traits=failing_properties(tally),
    )
