"""An estimator's first answers, which came before any tightening."""

import math
from collections.abc import Iterable

from theory_checks.checking.baseline import WORSE, Baseline
from theory_checks.checking.tally import Tally
from theory_checks.judging.finding import Failure
from theory_checks.outcome import Verdict
from theory_checks.records.report import FIRST_ANSWERS, LARGEST_ERROR, Tightening

SIGMAS = 3
"""Any change moves errors within the tolerance both ways, so the worse must clearly be more."""


def first_answers(tallies: Iterable[Tally], baseline: Baseline, accuracy: float) -> Tally:
    """The tally of the instances that passed both then and now."""
    compared, better, worse = 0, 0, list[Failure]()
    for tally in tallies:
        before = baseline.first_errors.get(tally.id, {})
        misses = {retry.first.trial.name: retry.first for retry in tally.retries}
        for name in sorted(before.keys() & tally.first_errors.keys()):
            then, now = max(before[name], accuracy), max(tally.first_errors[name], accuracy)
            compared, better = compared + 1, better + (then >= WORSE * now)
            if now >= WORSE * then:
                worse.append(Failure(misses[name], FIRST_ANSWERS))
    tally = Tally(FIRST_ANSWERS)
    if len(worse) - better > SIGMAS * math.sqrt(len(worse) + better):
        tally.failures = worse
    tally.counts.update({Verdict.VIOLATED: len(tally.failures)})
    tally.counts.update({Verdict.HOLDS: compared - len(tally.failures)})
    if not compared:
        tally.note("there are no earlier first answers to compare with")
    elif worse or better:
        tally.note(
            f"{len(worse):,} are at least ten times worse than before, and {better:,} better"
        )
    return tally


def tightening_of(tallies: Iterable[Tally]) -> Tightening | None:
    retries = [retry for tally in tallies for retry in tally.retries]
    if not retries:
        return None
    strictest: dict[str, float] = {}
    for retry in retries:
        for name, value in retry.settings.items():
            stricter = min if value < 1 else max  # a tolerance, or else a limit
            strictest[name] = stricter(value, strictest.get(name, value))
    worst = max(retry.first.certificate.excess for retry in retries)
    return Tightening(settings=strictest, worst_excess=min(worst, LARGEST_ERROR))
