"""Timing round after round until each group is decided, and entering the outcome in the report."""

import math
import os
import time
from collections import Counter
from pathlib import Path
from statistics import median

from theory_checks.checking.plan import Plan
from theory_checks.checking.schedule import Progress
from theory_checks.checking.slowdown import sign_test
from theory_checks.checking.slowdown.groups import Timed
from theory_checks.checking.slowdown.rounds import NotTimed, Round, new_round
from theory_checks.io import json_files
from theory_checks.outcome import Verdict
from theory_checks.records.case import CASES, Case
from theory_checks.records.report import SLOWDOWN, Fault, Report, Result, Timing, duration

SLOW_CASES = "slow"
"""Their own folder, since they are no failures to rerun."""


def timings(
    old: Plan, new: Plan, groups: dict[str, list[Timed]], limit: float, progress: Progress | None
) -> list[Timing]:
    found = [_untimed(name, group) for name, group in groups.items()]
    end = time.monotonic() + (new.options.time_budget or math.inf)
    while due := _due(found, limit):
        if time.monotonic() > end:
            for timing in filter(_is_open, found):
                timing.note = "the time budget ran out"
            break
        if progress:
            progress("timing", min(len(due[0].rounds), sign_test.PROVED), sign_test.PROVED)
        easiest = min(
            (each for group in groups.values() for each in group), key=lambda each: each.longest
        )
        with new_round(old, new, easiest.trial, limit) as processes:
            for timing in due:
                _add_round(timing, processes, groups[timing.group], limit)
    return found


def _untimed(name: str, group: list[Timed]) -> Timing:
    shapes = [(each.finding.problem.n, each.finding.problem.d) for each in group]
    return Timing(group=name, instances=len(group), largest=max(shapes, key=math.prod))


def _is_open(timing: Timing) -> bool:
    return timing.verdict is Verdict.INCONCLUSIVE and timing.note is None


def _due(found: list[Timing], limit: float) -> list[Timing]:
    """The groups of the next round. One proof is enough, so a suspect is followed up alone."""
    if any(timing.verdict is Verdict.VIOLATED for timing in found):
        return []
    undecided = list(filter(_is_open, found))
    suspects = [timing for timing in undecided if sign_test.score(timing.rounds, limit) > 0]
    if not suspects:
        return undecided

    def promise(timing: Timing) -> tuple[float, ...]:
        """The nearest to a proof and then, of those far over the limit, the quickest to time."""
        points = sign_test.score(timing.rounds, limit)
        return points, min(timing.ratio, 2 * limit), -timing.seconds[1]

    return [max(suspects, key=promise)]


def _add_round(timing: Timing, processes: Round, group: list[Timed], limit: float) -> None:
    try:
        seconds = processes.time(group)
    except NotTimed as error:
        timing.note = str(error)
        return
    timing.rounds.append(seconds)
    timing.ran_out |= processes.is_lower_bound
    if processes.is_lower_bound and not sign_test.is_over(*seconds, limit):
        timing.note = "the new side ran out of time before it had reached the limit; see --timeout"
        return
    timing.verdict = sign_test.verdict_at(sign_test.score(timing.rounds, limit))
    if _is_open(timing) and len(timing.rounds) == sign_test.MOST_ROUNDS:
        timing.note = f"after {len(timing.rounds)} rounds, {timing.ratio:.3g} is too near the limit"


def enter(report: Report, plan: Plan, groups: dict[str, list[Timed]], limit: float) -> None:
    """Add the result of `report.timings`, with its fault or the reason that it is undecided."""
    result = Result.of(SLOWDOWN, Counter(timing.verdict for timing in report.timings))
    report.results.insert(sum(not each.is_claim for each in report.results), result)
    if proved := [timing for timing in report.timings if timing.verdict is Verdict.VIOLATED]:
        fault = _fault(proved[0], groups[proved[0].group], plan, limit)
        result.diagnosis, result.case = fault.headline, fault.case
        if result.inconclusive:
            result.note = "timing ends at the first proof"
        report.faults.append(fault)
    elif result.inconclusive or not result.held:
        reasons = (f"on the {t.group} instances, {t.note}" for t in report.timings if t.note)
        result.verdict = Verdict.INCONCLUSIVE
        result.note = next(reasons, "the old side solved no instance")
        report.undecided = report.undecided or f"too little was timed: {result.note}"
    report.passed = report.passed and bool(result)


def _fault(timing: Timing, group: list[Timed], plan: Plan, limit: float) -> Fault:
    at_least = "at least " if timing.ran_out else ""

    def change(old: float, new: float) -> str:
        return f"{duration(old)} before, and {at_least}{duration(new)} after"

    over = sum(sign_test.is_over(old, new, limit) for old, new in timing.rounds)
    worst = max(group, key=lambda each: median(new - old for old, new in each.times))
    problem, convention = worst.finding.problem, plan.convention
    on_worst = change(*map(median, zip(*worst.times, strict=True)))
    evidence = {
        "timed": f"{timing.instances} of up to {timing.size}, in all {change(*timing.seconds)}",
        "proof": (
            f"over {sign_test.MARGIN * limit:.4g} times as long in {over} of "
            f"{len(timing.rounds)} rounds, each in new processes\n"
            f"chance gives such a proof in under 1 of {1 / sign_test.FALSE_ALARMS:,.0f} runs"
        ),
        "example": f"{problem.n} × {problem.d}, {on_worst}",
    }
    case = Case.posing(problem, note=on_worst, loss=convention.loss, path=convention.path)
    file = Path(plan.options.cases or CASES, SLOW_CASES, f"{SLOWDOWN}-{worst.trial.name[:8]}.json")
    saved = None
    try:
        json_files.save(case, file)
        saved = evidence["saved"] = os.path.relpath(file)
    except OSError as error:  # the verdict matters more than the file
        evidence["unsaved"] = f"{file}: {error.strerror}; choose a folder with --cases"
    headline = (
        f"it takes {at_least}{timing.ratio:,.2f} times as long on the {timing.group} instances, "
        f"and the limit is {limit:g}"
    )
    return Fault(
        verdict=Verdict.VIOLATED,
        headline=headline,
        checks=[SLOWDOWN],
        count=1,
        diagnosis=None,
        case=saved,
        instance="",
        evidence=evidence,
    )
