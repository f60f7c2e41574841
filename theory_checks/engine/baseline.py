"""Accepting the failures that an earlier report already had."""

from collections.abc import Iterable

from theory_checks.engine import stored
from theory_checks.engine.checks import SAVED
from theory_checks.engine.report import Report
from theory_checks.engine.tally import Failure, Tally
from theory_checks.engine.traits import covering_traits
from theory_checks.outcome import Verdict


class Baseline:
    def __init__(self, path: str | None) -> None:
        report = stored.load(Report, path) if path else Report(passed=True, instances=0, results=[])
        self._instances = {r.id: set(r.failing_instances) for r in report.results}
        self._traits = {r.id: r.failing_traits for r in report.results}
        self.add(SAVED, (fault.instance for fault in report.faults))

    def add(self, check: str, keys: Iterable[str]) -> None:
        self._instances.setdefault(check, set()).update(keys)

    def accepts(self, failure: Failure) -> bool:
        """A corpus instance only by its content, so that an old fault cannot hide a new one.

        What the search finds differs with the seed and the solver, so that goes by its traits.
        """
        if failure.key in self._instances.get(failure.check, ()):
            return True
        return failure.finding.trial.searched and any(
            verdict == failure.finding.verdict and set(traits) <= set(failure.traits)
            for verdict, *traits in filter(None, self._traits.get(failure.check, ()))
        )


def failing_traits(tally: Tally) -> list[list[str]]:
    if not any(failure.finding.trial.instance for failure in tally.failures):
        return []
    return [
        [verdict, *traits]
        for verdict in (Verdict.VIOLATED, Verdict.ERROR)
        for traits in covering_traits(
            [failure.traits for failure in tally.failures if failure.finding.verdict is verdict],
            tally.passing_traits,
        )
    ]
