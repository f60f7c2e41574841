"""The run behind a solver's tests: of the selected checks alone, and once among all workers."""

import time
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from attrs import evolve
from threadpoolctl import threadpool_limits

from theory_checks.checking.baseline import Baseline
from theory_checks.checking.batches import Batch
from theory_checks.checking.plan import Plan, plan_for, running
from theory_checks.checking.run import conclude, refuse_options_of_compare
from theory_checks.checking.schedule import run_batches
from theory_checks.checking.selection import dealt, narrowed, result_ids
from theory_checks.checking.tally import Tally
from theory_checks.checking.team import Team
from theory_checks.errors import InputError
from theory_checks.options import Options
from theory_checks.records.report import SAVED, Report, is_suite
from theory_checks.reports.outputs import refuse_bad_paths, write_reports
from theory_checks.solvers.describe import is_estimator
from theory_checks.solvers.process.runners import Runner
from theory_checks.solvers.sources import AtHand, source_of

Tallies = dict[str, Tally]
REPORT = "report"


@dataclass(eq=False)
class SelectedRun:
    """It starts when its outcome is first asked for. Until then the fields can be set."""

    solver: Any
    options: Options
    selected: Collection[str] | None = None
    """The ids of the results that are wanted, or None for all."""
    suspects: set[str] = field(default_factory=set)
    """The ids of those that are known to have failed."""
    team: Team | None = None
    folder: Path = field(default_factory=Path.cwd)
    """Where it started, from which the paths in its report lead."""

    @cached_property
    def ids(self) -> list[str]:
        source, options = source_of(self.solver), self.options
        refuse_options_of_compare(options)
        # Planning calls an estimator, but of a function it only reads the signature.
        is_at_hand = isinstance(source, AtHand) and not is_estimator(self.solver)
        here = evolve(options, isolate=False, jobs=None, scheduler=None)
        with running(source, here if is_at_hand else options) as runner:
            return result_ids(plan_for(source, options, runner))

    @cached_property
    def outcome(self) -> Report | InputError:
        """A refusal is kept as well, or each test would start the run again."""
        self.folder = Path.cwd()
        try:
            if self.team and self.team.has(REPORT):
                return self.team.result(REPORT, self._run)
            return self._run()
        except InputError as error:
            return error

    def undecided(self, report: Report, id: str) -> str | None:
        """Why the test of this result must fail, in a run that decided too little."""
        wanted = list(self.selected or self.ids)
        if id not in ([each for each in wanted if is_suite(each) or each == SAVED] or wanted):
            return None
        results = [report[each] for each in wanted]
        if any(result or result.blocks or result.accepted or result.unposed for result in results):
            return report.undecided
        return report.undecided or f"no selected check was decided ({id} is {report[id].excuse})"

    def _run(self) -> Report | InputError:
        began, options, source = time.monotonic(), self.options, source_of(self.solver)
        refuse_bad_paths(options)
        baseline = Baseline.read(options.baseline)
        # A file may become a baseline, so it is always the report of the whole run.
        selected = None if options.json or options.junit or options.html else self.selected
        with threadpool_limits(1), running(source, options) as runner:
            plan = plan_for(source, options, runner)
            if selected is not None:
                plan = narrowed(plan, selected, self.suspects)

            def report(tallies: Tallies) -> Report | InputError:
                try:
                    report = conclude(plan, runner, tallies, baseline, explained=selected)
                except InputError as error:
                    return error
                report.seconds = round(time.monotonic() - began, 3)
                write_reports(report, options)
                return report

            if (team := self.team) is None:
                return report(run_batches(plan, runner))
            tasks = {
                f"task-{index}": partial(_afresh, plan, runner, batches)
                for index, batches in enumerate(_tasks(plan, team.size))
            }
            for name, task in tasks.items():
                team.help_with(name, task)
            parts = (team.result(name, task) for name, task in tasks.items())
            return team.result(REPORT, lambda: report(_merged(plan, list(parts))))


def _tasks(plan: Plan, workers: int) -> list[list[Batch]]:
    """As with --jobs. A run with one clock, one process or workers of its own stays whole."""
    options = plan.options
    has_workers = options.jobs or options.scheduler or options.effort == "thorough"
    if has_workers or options.time_budget or not options.isolate:
        return [list(plan.batches)]
    return dealt(plan.batches, workers)


def _afresh(plan: Plan, runner: Runner, batches: list[Batch]) -> Tallies:
    """In a new process, so that no verdict depends on what else this worker took."""
    if runner.has_been_called:
        runner.stop()
    return run_batches(replace(plan, batches=tuple(batches)), runner)


def _merged(plan: Plan, parts: list[Tallies]) -> Tallies:
    merged = {batch.id: Tally(batch.id) for batch in plan.batches}
    # The last task has the first batches.
    for tallies in reversed(parts):
        for id, tally in tallies.items():
            merged.setdefault(id, Tally(id)).absorb(tally)
    return merged
