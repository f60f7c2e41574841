"""Running the batches of a plan, in one process or several."""

import math
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from theory_checks.checking.batch_run import BatchRun
from theory_checks.checking.batches import Batch
from theory_checks.checking.plan import Plan, running
from theory_checks.checking.selection import dealt
from theory_checks.checking.tally import Tally
from theory_checks.judging.check import PLAIN
from theory_checks.judging.judge import Judge
from theory_checks.parallel import run_tasks
from theory_checks.records.report import INPUTS
from theory_checks.solvers.process.runners import Runner

Progress = Callable[[str, int, int], None]
"""Told what is being done, and how many of how many steps are behind."""
CLUSTER_TASKS = 16


def run_batches(plan: Plan, runner: Runner, progress: Progress | None = None) -> dict[str, Tally]:
    options, batches = plan.options, plan.batches
    total, done = sum(batch.size for batch in batches), 0

    def advance(batch: Batch, steps: int = 1) -> None:
        nonlocal done
        done += steps
        if progress:
            progress(batch.id, min(done, total), total)

    uses_all_cores = options.effort == "thorough" and options.isolate
    jobs = options.jobs or ((os.cpu_count() or 1) if uses_all_cores else 1)
    if jobs == 1 and not options.scheduler:
        pairs = _in_one_process(plan, runner, batches, advance)
    else:
        # Each task starts the solver once, which for some takes seconds.
        tasks = dealt(batches, CLUSTER_TASKS if options.scheduler else jobs)
        work = partial(_in_a_worker, replace(plan, batches=()))
        results, found = run_tasks(work, tasks, min(jobs, len(tasks)), options.scheduler), {}
        for task, result in zip(tasks, results, strict=True):
            for batch, pair in zip(task, result, strict=True):
                found[id(batch)] = pair
                advance(batch, batch.size)
        pairs = [found[id(batch)] for batch in batches]
    tallies = {batch.id: Tally(batch.id) for batch in batches} | {INPUTS: Tally(INPUTS)}
    for pair in pairs:
        for tally in pair:
            tallies[tally.id].absorb(tally)
    return tallies


def _in_a_worker(plan: Plan, batches: Sequence[Batch]) -> list[tuple[Tally, Tally]]:
    with running(plan.source, plan.options) as runner:
        return _in_one_process(plan, runner, batches, lambda batch: None)


def _in_one_process(
    plan: Plan, runner: Runner, batches: Sequence[Batch], advance: Callable[[Batch], None]
) -> list[tuple[Tally, Tally]]:
    """For each batch, its own tally and that of the inputs of its calls."""
    judge = Judge(runner, plan.convention, plan.options.accuracy)
    end = time.monotonic() + (plan.options.time_budget or math.inf)
    runs, avoided = [], list[set[str]]()
    for index, batch in enumerate(batches):
        share = batch.count / (sum(later.count for later in batches[index:]) or 1)
        judge.allow((end - time.monotonic()) * (share or 1))
        inherited = () if batch.check == PLAIN else avoided
        runs.append(run := BatchRun(batch, judge, plan.family, partial(advance, batch), inherited))
        run.run_trials()
        if batch.shares_hangs:
            avoided += run.avoided
    # The searches come last, so that no seed can change what a solver with a memory does before.
    judge.allow(end - time.monotonic())
    for run in runs:
        run.search(plan.options.seed)
    return [run.tallies() for run in runs]
