"""The one way to a cause, for `check` and for `grade`."""

from collections.abc import Iterator, Sequence

import numpy as np

from theory_checks.diagnosis.causes import CAUSES, Diagnosis, Study
from theory_checks.diagnosis.causes.alterations import lossy_finish
from theory_checks.diagnosis.causes.calls import of_the_call
from theory_checks.diagnosis.causes.degeneracies import degenerate_data, short_columns
from theory_checks.diagnosis.causes.divergence import has_blown_up, long_step
from theory_checks.diagnosis.causes.early_exits import early_exit
from theory_checks.diagnosis.causes.levels import floored_level
from theory_checks.diagnosis.causes.objectives import assuming_unit_columns, rounding_the_data
from theory_checks.diagnosis.causes.scales import absolute_tolerance
from theory_checks.diagnosis.causes.sizes import (
    capped_support,
    failures_of_its_size,
    ignored_part,
    size_limit,
)
from theory_checks.diagnosis.causes.stopping import step_size, tighter_settings
from theory_checks.diagnosis.causes.study import SEVERAL, CauseTest
from theory_checks.diagnosis.probes import probe_problems, probes
from theory_checks.instances import Family
from theory_checks.instances.properties import SCALES
from theory_checks.judging.finding import Finding
from theory_checks.judging.judge import Judge
from theory_checks.solvers.messages import Call, Trouble

STUDIED, SAMPLED = 5, 10
COARSE_ACCURACY = 1e-5
"""Above this, an unfinished run can pass for the optimum of a slightly different problem."""
_OF_SCALE = (floored_level, lossy_finish, rounding_the_data, absolute_tolerance)
_OF_SIZE = (ignored_part, capped_support)
_OF_THE_DATA = (degenerate_data, short_columns)
_PROVED_BY_A_CALL = {
    absolute_tolerance,
    step_size,
    tighter_settings,
    early_exit,
    *_OF_SIZE,
    *_OF_THE_DATA,
}
"""Answers can fit a story by chance, so it takes several. A call that cures is proof by itself."""
_COSTLY = (Trouble.DIED, Trouble.TIMED_OUT)


class Diagnoser:
    def __init__(self, judge: Judge, family: Family) -> None:
        self.judge, self.family = judge, family
        self._probed: set[Call] = set()

    def candidates(
        self,
        failures: Sequence[Finding],
        alike: Sequence[Finding] = (),
        *,
        are_leftovers: bool = False,
        calls_only: bool = False,
    ) -> Iterator[Diagnosis]:
        """Causes whose cures work on some of these failures, the surest first.

        The caller states one only of the failures on which it has tried the cure. `alike` are those
        that share the rare properties of the first. `are_leftovers` says that other causes have
        taken their share already.
        """
        first = failures[0]
        found = of_the_call(self.judge, first, failures)
        if found and any(map(found.cure, failures[:SAMPLED])):
            yield found
        if calls_only or not first.trial.judges_optimum:
            return
        if len(blown_up := list(filter(has_blown_up, failures))) >= SEVERAL:
            yield from filter(None, [self._first_cause(_varied(blown_up), step_size, long_step)])
        on_probes = self._on_probes(first)
        if on_probes and on_probes.is_general:
            yield on_probes
        yield from filter(None, self._on_failures(failures, alike, are_leftovers))
        if on_probes and not on_probes.is_general:
            yield on_probes

    def _on_probes(self, failure: Finding) -> Diagnosis | None:
        check = failure.trial.check
        if not failure.is_wrong_answer or check.call in self._probed:
            return None
        self._probed.add(check.call)
        return self._first_cause(list(probes(self.judge, probe_problems(self.family), check)))

    def _on_failures(
        self, failures: Sequence[Finding], alike: Sequence[Finding], are_leftovers: bool
    ) -> Iterator[Diagnosis | None]:
        """Failures may be of several faults, so those that are alike are also studied apart."""
        for scale in SCALES:
            if len(off_scale := [f for f in failures if scale in f.properties]) >= SEVERAL:
                yield self._first_cause(_varied(off_scale), *_OF_SCALE)
        if not failures[0].is_wrong_answer:  # overflow, where others are just wrong
            yield self._first_cause(_varied(failures), step_size, assuming_unit_columns)
            yield self._first_cause(failures[:1], degenerate_data)
            yield self._past_a_size(failures[0])
            return
        yield self._common_cause(failures)
        if 0 < len(alike) < len(failures):
            yield self._common_cause(alike)
        if len(failures) > SEVERAL:
            yield self._common_cause(failures, studied=SEVERAL)
        yield self._first_cause(_varied(failures), step_size, tighter_settings)
        if len(failures) < SEVERAL or are_leftovers:  # they are few, or mixed
            yield self._first_cause(failures[:1], step_size, tighter_settings)
            yield self._first_cause(failures[:1], absolute_tolerance)
        yield self._first_cause(_varied(failures), early_exit)
        yield self._first_cause(failures[:1], *_OF_SIZE, *_OF_THE_DATA)
        yield self._past_a_size(failures[0])
        if len(failures) < SEVERAL and not are_leftovers and not self.judge.is_late:
            yield self._first_cause(failures_of_its_size(Study(self.judge, self.family, failures)))

    def _past_a_size(self, failure: Finding) -> Diagnosis | None:
        """Large failures are too few to study, but past a known size we can make more."""
        if failure.reply.trouble in _COSTLY or self.judge.is_late:
            return None
        if (limit := size_limit(Study(self.judge, self.family, [failure]))) is None:
            return None
        outer, inner = limit.diagnosis, self._first_cause(limit.failures)
        if not (inner and inner.cure(failure)):
            return outer
        text = f"{outer.text}; past that {inner.text}"
        return Diagnosis(inner.kind, text, lambda found: inner.cure(found) and outer.cure(found))

    def _common_cause(
        self, failures: Sequence[Finding], studied: int = STUDIED
    ) -> Diagnosis | None:
        """Among many failures a few will fit some story by chance, so it must cure half."""
        if (found := self._first_cause(_varied(failures, studied))) is None:
            return None
        sample = failures[:: max(len(failures) // SAMPLED, 1)]
        cured = sum(not self.judge.is_late and found.cure(finding) for finding in sample)
        return found if 2 * cured >= len(sample) else None

    def _first_cause(self, findings: Sequence[Finding], *only: CauseTest) -> Diagnosis | None:
        judge = self.judge
        # Most causes read the answers. One that only calls again can also explain an exception.
        wrong = [
            finding
            for finding in findings
            if finding.is_wrong_answer or (only and finding.verdict.is_fault)
            if finding.reply.trouble not in _COSTLY
        ]
        if not wrong or (len(wrong) < SEVERAL and not (only and {*only} <= _PROVED_BY_A_CALL)):
            return None
        study = Study(judge, self.family, wrong)
        # If a failure goes away with no cure at all, then any cure may seem to work.
        if not study.confirms(lambda finding: judge.ask(finding.trial).verdict.is_fault):
            return None
        with np.errstate(all="ignore"):  # a wrong answer may be of any size
            tests = only or [test for _, test in CAUSES]
            found = next(filter(None, (test(study) for test in tests if not judge.is_late)), None)
            is_near = found and found.kind in ("ridge", "another-level", "absolute-tolerance")
            if is_near and judge.accuracy > COARSE_ACCURACY:
                return tighter_settings(study) or found
        return found


def _varied(failures: Sequence[Finding], count: int = STUDIED) -> list[Finding]:
    def awkwardness(finding: Finding) -> tuple[bool, bool, int]:
        """A tiny or flat problem fits many stories, and a large one costs time."""
        n, d = finding.problem.X.shape
        return min(n, d) < 3, n <= d, n * d

    # Problems of one shape would let a factor in N or d pass for a constant.
    shapes = {finding.problem.X.shape: finding for finding in reversed(failures)}
    return sorted(shapes.values() if len(shapes) >= SEVERAL else failures, key=awkwardness)[:count]
