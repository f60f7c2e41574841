"""Two solvers on the same instances."""

import time
from dataclasses import replace
from typing import Any

from theory_checks.checking.baseline import Baseline, Standing
from theory_checks.checking.plan import plan_for, running
from theory_checks.checking.run import code_run, conclude
from theory_checks.checking.schedule import Progress, run_batches
from theory_checks.checking.tally import Tally
from theory_checks.errors import InputError
from theory_checks.options import Options
from theory_checks.records.report import LARGEST_ERROR, Change, Report
from theory_checks.solvers.sources import source_of


def compare(old: Any, new: Any, options: Options, progress: Progress | None = None) -> Report:
    """The report of `new`, in which only the failures that `old` does not share block."""
    began, sources = time.monotonic(), (source_of(old), source_of(new))
    baseline = Baseline.read(options.baseline)
    with running(sources[0], options) as old_runner, running(sources[1], options) as runner:
        old_plan = plan_for(sources[0], options, old_runner)
        plan = plan_for(sources[1], options, runner)
        if old_plan.family != plan.family:
            raise InputError(f"they solve different problems: {old_plan.family}, and {plan.family}")
        after = run_batches(plan, runner, progress)
        # The search climbs on the new solver, and the old one is then given what it found.
        shared = {batch.id for batch in old_plan.batches}
        batches = [replace(batch, rounds=0) for batch in plan.batches if batch.id in shared]
        for batch in {batch.id: batch for batch in plan.batches if batch.rounds}.values():
            found = tuple(after[batch.id].searched)
            batches.append(replace(batch, count=len(found), rounds=0, given=found))
        before = run_batches(replace(old_plan, batches=tuple(batches)), old_runner, progress)
        fixed = {id: baseline.now_passing(tally) for id, tally in after.items()}
        for id, tally in before.items():
            baseline.add(id, (failure.finding.known for failure in tally.failures))
            baseline.add_reached(tally.reached)
        report = conclude(plan, runner, after, baseline, progress)
    for result in report.results:  # of the baseline alone: the old solver's are in `changes`
        result.now_passing = fixed.get(result.id, [])
    report.seconds = round(time.monotonic() - began, 3)
    report.compared_with = sources[0].name
    report.compared_code = code_run(old_plan, before)
    reached = [rung for tally in before.values() for rung in tally.reached]
    report.changes = [_change(before[id], after[id], reached) for id in after if id in before]
    return report


def _change(before: Tally, after: Tally, reached: list[str]) -> Change:
    old = Baseline()
    old.add_reached(reached)
    old.add(before.id, (failure.finding.known for failure in before.failures))
    shared = sum(old.standing(failure) is Standing.KNOWN for failure in after.failures)
    return Change(
        id=after.id,
        new=sum(old.standing(failure) is Standing.NEW for failure in after.failures),
        fixed=len(old.now_passing(after)),
        shared=shared,
        worst_excess=(
            min(before.worst_excess, LARGEST_ERROR),
            min(after.worst_excess, LARGEST_ERROR),
        ),
        seconds=(before.seconds, after.seconds),
    )
