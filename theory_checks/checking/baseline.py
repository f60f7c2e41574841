"""Telling the failures that an earlier report already had from those that are new or worse."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable
from enum import Enum, auto
from functools import cache
from importlib import resources
from typing import Self

from theory_checks.checking.tally import Tally
from theory_checks.diagnosis.shared_properties import covering_properties
from theory_checks.io import json_files
from theory_checks.judging.finding import Failure, Finding
from theory_checks.judging.trial import EDITION
from theory_checks.outcome import Breach, Verdict
from theory_checks.records.report import SAVED, Code, KnownFailure, Report, Result

WORSE = 10
"""An error this many times the known one is a new failure."""
WIDESPREAD = 0.05
"""With this many failures to a pass, and no trait in common, a fault may show on any instance."""


class Standing(Enum):
    KNOWN = auto()
    NEW = auto()
    UNPOSED = auto()
    """On an instance that the baseline could not have had. It is reported, and does not block."""


class Baseline:
    def __init__(self, report: Report | None = None) -> None:
        self._report = report
        self._known: dict[str, dict[str, list[KnownFailure]]] = defaultdict(dict)
        """By check and then by the fingerprint of the instance."""
        self._results: dict[str, Result] = {}
        self.first_errors: dict[str, dict[str, float]] = {}
        """Of an estimator's answers before any tightening, by check and by instance."""
        self._reached: set[str] | None = None
        """The rungs that there is something to compare with on. None if there is no other side."""
        if report is None:
            return
        self.add_reached(rung for result in report.results for rung in result.reached)
        for result in report.results:
            self._results[result.id] = result
            self.first_errors[result.id] = result.first_errors
            self.add(result.id, _known_failures(result))
        for fault in report.faults:
            self.add(SAVED, [fault.known or _from_key(fault.instance, math.inf)])

    @classmethod
    def read(cls, path: str | None) -> Self:
        return cls(json_files.load(Report, path) if path else None)

    def add(self, check: str, failures: Iterable[KnownFailure]) -> None:
        for known in failures:
            self._known[check].setdefault(known.instance, []).append(known)

    def add_reached(self, rungs: Iterable[str]) -> None:
        self._reached = {*(self._reached or ()), *rungs}

    def standing(self, failure: Failure, code: Code | None = None) -> Standing:
        """`code` is what ran now."""
        trial, now = failure.finding.trial, failure.finding.known
        if before := self._known[failure.result_id].get(now.instance):
            return Standing.KNOWN if any(_covers(k, now) for k in before) else Standing.NEW
        if trial.rung and self._reached is not None and trial.rung not in self._reached:
            return Standing.UNPOSED
        if self._report is None:
            return Standing.NEW
        if _first_edition(failure.finding) > self._report.edition:
            return Standing.UNPOSED
        result, ran = self._results.get(failure.result_id), self._report.code
        is_unchanged = bool(ran and code and ran.digest and ran.digest == code.digest)
        if not trial.searched:
            # A corpus instance goes by its content alone, so that no old fault hides a new one.
            was_left_out = result is not None and result.left_out and not trial.saved_as
            return Standing.UNPOSED if was_left_out and is_unchanged else Standing.NEW
        if result is not None and _is_like_a_known_fault(failure, result):
            return Standing.KNOWN
        # Another seed can find what was there all along, and so can another release's search.
        is_older = self._report.edition < EDITION
        return Standing.UNPOSED if is_unchanged or is_older else Standing.NEW

    def now_passing(self, tally: Tally) -> list[str]:
        """The fingerprints of the known failures that this check has now proved right."""
        failing = {failure.finding.known.instance for failure in tally.failures}
        return sorted(self._known[tally.id].keys() & (tally.passed - failing))


def _first_edition(finding: Finding) -> int:
    """The first edition of the corpus that could show it. The first watched only X and y."""
    kind, changed, _ = finding.symptom
    if kind is Breach.INPUTS and {"X", "y"}.isdisjoint(changed):
        return max(2, finding.trial.edition)
    return finding.trial.edition


@cache
def _as_id(name: str) -> str:
    """Release 0.1.0 stored a property as a phrase, and the file has the id of each."""
    ids = resources.files("theory_checks.records").joinpath("property_phrases.json")
    return str(json.loads(ids.read_bytes()).get(name, name))


def _covers(known: KnownFailure, now: KnownFailure) -> bool:
    is_worse = known.error and now.error and now.error >= WORSE * known.error
    # To change fewer of the inputs than before is no new symptom.
    is_alike = known.symptom is None or set(str(now.symptom).split()) <= set(known.symptom.split())
    return known.verdict is now.verdict and is_alike and not is_worse


def _is_like_a_known_fault(failure: Failure, result: Result) -> bool:
    finding = failure.finding
    if not any(_covers(known, finding.known) for known in _known_failures(result)):
        return False
    known_sets = [
        {*map(_as_id, named)}
        for verdict, *named in filter(None, result.failing_traits)
        if verdict == finding.verdict
    ]
    if known_sets == [set()]:  # nothing sets the known failures apart
        return result.violated + result.errors >= WIDESPREAD * result.held
    # An empty set beside others is a stray failure's, and would be like anything.
    return any(named and named <= {*finding.properties} for named in known_sets)


def _known_failures(result: Result) -> list[KnownFailure]:
    """Release 0.1.0 stored no symptoms, and only the worst error of each check."""
    worst = result.worst_excess if result.id != "exact-zeros" else None
    return result.failures or [_from_key(key, worst) for key in result.failing_instances]


def _from_key(key: str, error: float | None) -> KnownFailure:
    instance, _, verdict = key.partition(" ")
    is_error = verdict == Verdict.ERROR
    return KnownFailure(instance, Verdict.ERROR if is_error else Verdict.VIOLATED, None, error)


def failing_properties(tally: Tally) -> list[list[str]]:
    if not any(failure.finding.trial.instance for failure in tally.failures):
        return []
    return [
        [verdict, *properties]
        for verdict in (Verdict.VIOLATED, Verdict.ERROR)
        for properties in covering_properties(
            [
                failure.finding.properties
                for failure in tally.failures
                if failure.finding.verdict is verdict
            ],
            tally.passing_properties,
        )
    ]
