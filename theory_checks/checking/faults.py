"""From the failures of a run to its faults, each explained and saved as a case."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from attrs import evolve

from theory_checks.checking.baseline import Baseline
from theory_checks.checking.cases import case_of, replay_line
from theory_checks.checking.declarations import declaration
from theory_checks.checking.guarantees import lost_guarantee
from theory_checks.checking.infer.refusal import refuse_on_failures
from theory_checks.checking.plan import Plan
from theory_checks.checking.tally import Tally
from theory_checks.diagnosis.triage import Explained, Triage
from theory_checks.io import json_files
from theory_checks.judging.assess import assess
from theory_checks.judging.finding import Failure
from theory_checks.judging.judge import Judge
from theory_checks.records.report import (
    Fault,
    suite_id,
)
from theory_checks.reports.evidence import fault_of
from theory_checks.solvers.process.runners import Runner

PRINTED_ENTRIES = 40


def faults_of(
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
        yield saved(explained, plan, folder, declaration(explained.failures, tallies.values()))


def loosened(plan: Plan, failures: list[Failure], baseline: Baseline, folder: Path) -> Fault:
    """The fault of first answers that have become worse, with a case that tells then from now."""

    def before(failure: Failure) -> float:
        errors = (
            each.get(failure.finding.trial.name, 0.0) for each in baseline.first_errors.values()
        )
        return max(plan.options.accuracy, *errors)

    def clarity(failure: Failure) -> tuple[bool, float]:
        problem, error = failure.finding.problem, failure.finding.certificate.excess
        return problem.n * problem.d <= PRINTED_ENTRIES, error / before(failure)

    example = max(failures, key=clarity)
    then, first = before(example), example.finding
    accuracy = min(float(f"{3 * then:.1g}"), 0.5)
    as_it_stands = replace(
        plan,
        convention=plan.convention.but(tightens=False),
        options=evolve(plan.options, accuracy=accuracy),
    )
    judged = assess(first.trial, first.reply, as_it_stands.convention, accuracy)
    fault = saved(Explained(judged, failures), as_it_stands, folder, "")
    fault.headline = (
        f"{len(failures):,} of its first answers are at least ten times worse than before; "
        f"this one was off by at most {then:.2g}, and is now off by {first.certificate.excess:.2g}"
    )
    return fault


def saved(explained: Explained, plan: Plan, folder: Path, domain: str) -> Fault:
    example, accuracy = explained.example, plan.options.accuracy
    fault = partial(
        fault_of,
        explained,
        plan.convention,
        accuracy,
        lost_guarantee(example, accuracy),
        domain=domain and f"if it is not meant for such problems, leave them out with {domain}",
    )
    path = example.trial.saved_as
    if path is None:
        name = f"{explained.failures[0].result_id}-{example.trial.name[:8]}.json"
        path = os.path.relpath(folder / name)
        try:
            json_files.save(case_of(example, plan.convention, plan.options), path)
        except OSError as error:  # the verdict matters more than the file
            return fault(unsaved=f"{path}: {error.strerror}; choose a folder with --cases")
    return fault(saved=path, replay=replay_line(path, plan.source, plan.options))
