"""When a run has checked too little to pass."""

from collections.abc import Collection

from theory_checks.checking.tally import UNDECIDED_SHARE, Tally
from theory_checks.records.report import DATA, SAVED, Result, is_suite

FEWEST_DECIDED = 100
"""A run that is cut short must have decided this many instances."""


def in_check(result: Result, tally: Tally) -> str | None:
    """Why this check leaves the run undecided, if it does."""
    total, why = tally.counts.total(), f" ({result.note})" if result.note else ""
    if result.id == SAVED:
        if count := result.inconclusive + result.vacuous + result.excused + result.left_out:
            cases = "1 saved case was" if count == 1 else f"{count} saved cases were"
            return f"{cases} not decided{why}"
    elif is_suite(result.id):
        if not (total or tally.may_be_empty):
            return f"{result.id} checked nothing{why}"
        if result.inconclusive > UNDECIDED_SHARE * total:
            return f"{result.inconclusive} of {total} in {result.id} are inconclusive{why}"
        if result.id == DATA and result.excused > total:
            return f"it made only slow progress on most of {result.id}"
    elif tally.unfinished_retries:
        return f"in {result.id} it missed the accuracy, and tighter settings decided nothing{why}"
    return f"{result.id} was cut short{why}" if tally.abandoned and result.left_out else None


def in_run(tallies: Collection[Tally]) -> str | None:
    """Why the checks together leave it undecided, if they do."""
    if not any(tally.answered for tally in tallies):
        return "no answer came back from any call"
    decided = len(set().union(*(tally.decided for tally in tallies)))
    reason = next(filter(None, (tally.cut_short for tally in tallies)), None)
    if reason and decided < FEWEST_DECIDED:
        return f"{reason} with only {decided} decided, and a pass needs {FEWEST_DECIDED} instances"
    return None
