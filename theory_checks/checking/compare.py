"""Two solvers on the same instances."""

import time
from dataclasses import replace
from typing import Any

from theory_checks.checking.baseline import Baseline, Standing
from theory_checks.checking.old_side import old_side, refuse_new_code, versions_in
from theory_checks.checking.plan import Plan, plan_for, running
from theory_checks.checking.run import code_run, conclude
from theory_checks.checking.schedule import Progress, run_batches
from theory_checks.checking.slowdown import gate
from theory_checks.checking.slowdown.groups import groups_of
from theory_checks.checking.tally import Tally
from theory_checks.errors import InputError
from theory_checks.io.text import printable
from theory_checks.options import Options
from theory_checks.records.report import LARGEST_ERROR, Change, Report, is_suite
from theory_checks.solvers.old_version import OldVersion
from theory_checks.solvers.process.runners import CannotLoad, Runner
from theory_checks.solvers.sources import AtHand, Named, source_of


def compare(old: Any, new: Any, options: Options, progress: Progress | None = None) -> Report:
    """The report of `new`, in which only the failures that `old` does not share block.

    If the options say where the old version is, `new` may be None, for the same solver as `old`.
    """
    are_versions = options.old_revision is not None or options.old_python is not None
    if new is None and not are_versions:
        raise InputError("compare needs two solvers, or one with --old-revision or --old-python")
    if options.max_slowdown is not None and not options.isolate:
        raise InputError("max_slowdown times new processes, so it cannot go with isolate=False")
    began, source = time.monotonic(), source_of(old if new is None else new)
    with old_side(source_of(old, must_exist=not are_versions), options) as old_source:
        report = _compared(old_source, source, options, progress)
    report.seconds = round(time.monotonic() - began, 3)
    return report


def _compared(
    old: Named | AtHand, new: Named | AtHand, options: Options, progress: Progress | None
) -> Report:
    baseline = Baseline.read(options.baseline)
    old_versions = versions_in(old.python) if isinstance(old, OldVersion) and old.python else {}
    with running(old, options) as old_runner, running(new, options) as runner:
        old_plan = _old_plan(old, options, old_runner)
        plan = plan_for(new, options, runner)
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
        refuse_new_code(old, set().union(*(tally.imported for tally in before.values())))
        fixed = {id: baseline.now_passing(tally) for id, tally in after.items()}
        for id, tally in before.items():
            baseline.first_errors[id] = tally.first_errors
            baseline.add(id, (failure.finding.known for failure in tally.failures))
            baseline.add_reached(tally.reached)
        report = conclude(plan, runner, after, baseline, progress)
    for result in report.results:  # of the baseline alone: the old solver's are in `changes`
        result.now_passing = fixed.get(result.id, [])
    report.compared_with, report.compared_versions = old.name, old_versions
    report.compared_code = code_run(old_plan, before)
    reached = [rung for tally in before.values() for rung in tally.reached]
    report.changes = [_change(before[id], after[id], reached) for id in after if id in before]
    if isinstance(old, OldVersion):
        report.compared_with = str(old)
        report.compared_revision = old.revision.commit if old.revision else None
        if reason := _nothing_to_compare_with(before, report):
            report.passed, report.undecided = False, reason
    if (limit := options.max_slowdown) is not None:
        groups = groups_of(before, after)
        report.timings = gate.timings(old_plan, plan, groups, limit, progress)
        gate.enter(report, plan, groups, limit)
    return report


def _old_plan(old: Named | AtHand, options: Options, runner: Runner) -> Plan:
    """Both sides may have one name, so an error must say which it is about."""
    try:
        return plan_for(old, options, runner)
    except InputError as error:
        if not isinstance(old, OldVersion):
            raise
        message = f"the old side, {old}: {error}"
        if old.revision:
            message = message.replace(f"{old.revision.copy}/", f"{old.revision.commit[:10]}:")
            if isinstance(error, CannotLoad) and error.reply.where and not old.python:
                message += "; if it needs files that a build makes, install it and use --old-python"
        raise InputError(message) from None


def _nothing_to_compare_with(before: dict[str, Tally], report: Report) -> str | None:
    """An old version that fails everywhere may be badly installed, and would excuse anything."""
    suites = [tally for id, tally in before.items() if is_suite(id)]
    failures = [failure.finding for tally in suites for failure in tally.failures]
    example = f" ({printable(failures[0].certificate.reason)})" if failures else ""
    if not any(tally.answered for tally in suites):
        return f"the old side gave no answer to any call{example}"
    # Even a broken solver is right where the solution is zero.
    solved = (finding for tally in suites for finding in tally.passes)
    if any(result.accepted for result in report.results) and not any(
        finding.w is not None and finding.w.any() for finding in solved
    ):
        return f"the old side solved next to nothing, so its failures excuse none{example}"
    return None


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
