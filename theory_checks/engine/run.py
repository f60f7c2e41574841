"""A whole run: plan the checks, put them to the solver, explain the failures."""

from __future__ import annotations

import math
import os
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from theory_checks.engine import stored
from theory_checks.engine.baseline import Baseline, failing_traits
from theory_checks.engine.case import Case
from theory_checks.engine.checks import INPUTS, Check
from theory_checks.engine.evidence import fault_of
from theory_checks.engine.examiner import Examiner
from theory_checks.engine.faults import Sorter
from theory_checks.engine.guarantees import claim_results
from theory_checks.engine.plan import Plan, running
from theory_checks.engine.report import Fault, Report, Result, versions
from theory_checks.engine.tally import UNDECIDED_SHARE, CheckRun, Failure, Tally
from theory_checks.instances.build import fingerprint
from theory_checks.outcome import Verdict
from theory_checks.solvers.runners import Runner

CASES = "counterexamples"

Progress = Callable[[str, int, int], None]
"""Told what is being done, and how many of how many steps are behind."""


def run(plan: Plan, runner: Runner, progress: Progress | None = None) -> Report:
    began = time.monotonic()
    baseline = Baseline(plan.options.baseline)
    report = conclude(plan, runner, gather(plan, runner, progress), baseline, progress)
    report.seconds = round(time.monotonic() - began, 3)
    return report


def gather(plan: Plan, runner: Runner, progress: Progress | None = None) -> dict[str, Tally]:
    options, checks = plan.options, plan.checks
    total, done = sum(check.size for check in checks), 0

    def advance(check: Check, steps: int = 1) -> None:
        nonlocal done
        done += steps
        if progress:
            progress(check.id, min(done, total), total)

    wide = options.effort == "thorough" and options.isolate
    jobs = options.jobs or ((os.cpu_count() or 1) if wide else 1)
    if jobs == 1 and not options.scheduler:
        parts = _run_checks(plan, runner, checks, advance)
    else:
        from theory_checks.parallel import run_tasks

        # Each batch starts the solver once, which for some takes seconds.
        count = min(len(checks), 16 if options.scheduler else jobs)
        batches = [checks[start::count] for start in range(count)]
        found = {}
        task = partial(_run_batch, replace(plan, checks=[]))
        results = run_tasks(task, batches, min(jobs, count), options.scheduler)
        for batch, tallies in zip(batches, results, strict=True):
            for check, tally in zip(batch, tallies, strict=True):
                found[id(check)] = tally
                advance(check, check.size)
        parts = [found[id(check)] for check in checks]

    tallies_by_id: dict[str, Tally] = {}
    for part in parts:
        tallies_by_id.setdefault(part.id, Tally(part.id)).absorb(part)
    if plan.watches_inputs:
        changed = [failure for part in parts for failure in part.changed]
        unchanged = sum(part.answered for part in parts) - len(changed)
        counts = Counter({Verdict.HOLDS: unchanged, Verdict.VIOLATED: len(changed)})
        tallies_by_id[INPUTS] = Tally(INPUTS, counts, changed)
    return tallies_by_id


def _run_batch(plan: Plan, checks: Sequence[Check]) -> list[Tally]:
    with running(plan.source, plan.options) as runner:
        return _run_checks(plan, runner, checks, lambda check: None)


def _run_checks(
    plan: Plan, runner: Runner, checks: Sequence[Check], advance: Callable[[Check], None]
) -> list[Tally]:
    examiner = Examiner(runner, plan.convention, plan.options.accuracy)
    end = time.monotonic() + (plan.options.time_budget or math.inf)
    tallies = []
    for index, check in enumerate(checks):
        now, share = time.monotonic(), check.count / (sum(c.count for c in checks[index:]) or 1)
        examiner.deadline = now + (end - now) * (share or 1)
        running = CheckRun(check, examiner, plan.family, partial(advance, check))
        tallies.append(running.run(plan.options.seed))
    return tallies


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
                name = f"{explained.failures[0].check}-{fingerprint(example.problem)[:8]}.json"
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
