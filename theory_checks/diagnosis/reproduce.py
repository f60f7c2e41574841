"""Making a failure happen again in a new process, with any earlier calls that it depends on."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from theory_checks.diagnosis.shrink import CALLS, no_longer_sparse, shrink
from theory_checks.instances import Family
from theory_checks.judging.finding import Failure, Finding
from theory_checks.judging.judge import Judge
from theory_checks.judging.trial import Trial
from theory_checks.solvers.messages import Trouble

RESTARTS = 24


def reproduced(
    judge: Judge, family: Family, failure: Failure, is_wanted: Callable[[Finding], bool]
) -> Finding | None:
    """The failure shrunk, and then confirmed in a new process, as a replay will have it."""
    first = failure.finding
    shrunk = partial(shrink, judge, keep_columns=_keeps_columns(family))
    calls = RESTARTS if first.reply.trouble is Trouble.DIED else CALLS
    small = first if first.trial.saved_as else shrunk(first, is_wanted, calls)
    if (again := judge.ask_afresh(small.trial)).symptom == first.symptom:
        return again
    again = judge.ask_afresh(first.trial)
    found = again if again.symptom == first.symptom else with_its_history(judge, failure)
    # Every call now takes a new process, in which a cure could not be tried without a mark.
    return found and shrunk(found, lambda _: True, RESTARTS, afresh=True)


def held_densely(judge: Judge, family: Family, failure: Failure) -> Failure:
    """A failure on a huge sparse X as one on a part of it, unless it needs so much of X."""
    if not failure.finding.problem.is_sparse:
        return failure
    smaller = no_longer_sparse(judge, failure.finding, _keeps_columns(family))
    return replace(failure, finding=smaller)


def _keeps_columns(family: Family) -> bool:
    return bool(family.columns) or family.block > 1


def with_its_history(judge: Judge, failure: Failure) -> Finding | None:
    """The failure again in a new process, after as few of the calls before it as will do."""
    trial, symptom = failure.finding.trial, failure.finding.symptom

    def after(calls: list[Trial]) -> Finding | None:
        bare = (replace(call, earlier=()) for call in calls)
        found = judge.ask_afresh(replace(trial, earlier=(*bare, *trial.earlier)))
        return found if found.symptom == symptom else None

    position = next((i for i, t in enumerate(failure.calls) if t.problem is trial.problem), 0)
    calls = list(failure.calls[: max(0, position - len(trial.earlier))])
    for culprit in _likely_culprits(calls, trial):
        if found := after([culprit]):
            return found
    if not calls or not (found := after(calls)):
        return None
    part, start = len(calls) // 2, 0
    for _ in range(RESTARTS):
        if not part or judge.is_late:
            break
        if shorter := after(rest := calls[:start] + calls[start + part :]):
            calls, found = rest, shorter
        else:
            start += part
        if start >= len(calls):
            part, start = min(part, len(calls)) // 2, 0
    return found


def _likely_culprits(calls: list[Trial], trial: Trial) -> Iterator[Trial]:
    """A cache holds the first or the latest call, of all or of those with a like shape."""
    n, d = trial.problem.X.shape
    culprits: dict[int, Trial] = {}
    for alike in (
        [call for call in calls if call.problem.X.shape == (n, d)],
        [call for call in calls if call.problem.d == d],
        calls,
    ):
        culprits |= {id(call): call for call in alike[-1:] + alike[:1]}
    yield from culprits.values()
