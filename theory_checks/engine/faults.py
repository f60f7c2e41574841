"""Sorting failures into a few faults, each with a small case and a cause."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from theory_checks.engine import diagnose
from theory_checks.engine.causes.objectives import assuming_unit_columns
from theory_checks.engine.causes.stopping import absolute_tolerance
from theory_checks.engine.causes.study import SEVERAL
from theory_checks.engine.examiner import Examiner
from theory_checks.engine.shrink import CLEAR, shrink
from theory_checks.engine.state import RESTARTS, with_its_history
from theory_checks.engine.tally import Failure
from theory_checks.engine.traits import shared_traits
from theory_checks.engine.trial import Finding
from theory_checks.instances import Family
from theory_checks.instances.features import SCALES, features
from theory_checks.outcome import Verdict
from theory_checks.solvers.messages import Mode, Trouble

MOST_FAULTS = 4
TELLING = 0.3
"""Traits that a larger share of the passes have do not mark out a fault."""
UNREPEATABLE = "it did not fail again on the same calls in a new process; is it random?"

CALLS = {
    Mode.FORTRAN: "X in Fortran order",
    Mode.FLOAT32: "float32 arrays",
    Mode.READ_ONLY: "read-only arrays",
    Mode.INTEGER: "integer arrays",
    Mode.SPARSE: "X as a sparse matrix (CSC)",
    Mode.SPARSE_ROWS: "X as a sparse matrix (CSR)",
    Mode.PATH: "a whole path",
    Mode.REFILLED: "the same array objects, refilled with new data",
    Mode.REFIT: "a second fit, on other data",
    Mode.WARM_START: "a warm start from other data",
}
ASPECTS = {
    "inputs-unchanged": "it works in place on its input, where it should work on a copy",
    "exact-zeros": "its answer is not the output of a thresholding step",
}
EVERYWHERE = ("stops-early", "unit-columns", "diverges", "another-objective", "ridge")
"""Kinds of cause for which it is incidental which instances show them."""


class Explained(NamedTuple):
    example: Finding
    failures: list[Failure]
    diagnosis: str | None


@dataclass
class Sorter:
    examiner: Examiner
    family: Family
    passes: Callable[[str], Sequence[set[str]]]
    """The traits of the instances of a suite that it got right."""

    seconds: float
    """For shrinking a fault, and as long again for diagnosing it."""

    def faults(self, failures: Sequence[Failure]) -> list[Explained]:
        """Every symptom gets a fault, and past `MOST_FAULTS` that one takes all that are left."""
        left, faults = sorted(failures, key=self._plainness), list[Explained]()
        for count in range(1, 2 * MOST_FAULTS + 1):
            if not left:
                return faults
            peers = [f for f in left if f.finding.symptom == left[0].finding.symptom]
            fault = self._explain(peers)
            if count >= MOST_FAULTS and len(fault.failures) < len(peers):
                others = f"{len(peers) - len(fault.failures)} of these may have other causes"
                fault = Explained(fault.example, peers, _joined(fault.diagnosis, others))
            if same := next(
                (f for f in faults if f.diagnosis and f.diagnosis == fault.diagnosis), None
            ):
                same.failures.extend(fault.failures)  # one cause, with another symptom
            else:
                faults.append(fault)
            covered = set(map(id, fault.failures))
            left = [failure for failure in left if id(failure) not in covered]
        return [*faults, Explained(left[0].finding, left, None)] if left else faults

    def _plainness(self, failure: Failure) -> tuple[bool, bool, bool, bool, int]:
        found = failure.finding
        faint = 0 < found.certificate.excess < CLEAR * self.examiner.accuracy
        special = found.trial.mode is not Mode.PLAIN or not failure.check.startswith("optimality")
        by_the_way = found.trial.aspect != "optimality"
        return not found.trial.saved_as, by_the_way, special, faint, found.problem.X.size

    def _explain(self, peers: list[Failure]) -> Explained:
        first = peers[0].finding
        if first.reply.trouble is Trouble.TIMED_OUT:  # every further try would cost the timeout
            return Explained(first, peers, self._by_traits(first, peers)[1])
        self.examiner.deadline = time.monotonic() + self.seconds
        example = self._reproduced(peers[0])
        self.examiner.deadline = time.monotonic() + self.seconds
        if example is None:
            return Explained(first, peers, UNREPEATABLE)
        if text := self._of_the_call(example, peers):
            mode = first.trial.mode.removesuffix("-rows")
            alike = [f for f in peers if f.finding.trial.mode.startswith(mode)]
            return Explained(example, peers if example.trial.earlier else alike, text)
        if first.trial.aspect != "optimality":
            return Explained(example, peers, ASPECTS[first.trial.aspect])
        found = diagnose.on_probes(self.examiner, self.family, example)
        if found and found.is_general:
            return Explained(example, peers, found.text)
        on_failures = partial(diagnose.on_failures, self.examiner, self.family)
        # Shrinking tries unit size first, so an example that is still off scale needs to be.
        scales = SCALES.intersection(features(example.problem))
        off_scale = [f for f in peers if SCALES.intersection(f.traits)]
        evidence = [f.finding for f in off_scale if scales <= set(f.traits)]
        if by_scale := on_failures(evidence, only=absolute_tolerance):
            apart = {id(f) for f in off_scale}
            peers = [f for f in peers if f is peers[0] or (id(f) in apart) == bool(scales)]
            if scales:
                return Explained(example, peers, by_scale.text)
        alike, text = self._by_traits(example, peers)
        found = found or on_failures([f.finding for f in alike])
        if not found and first.verdict is Verdict.ERROR:  # overflow, where others are just wrong
            found = on_failures([f.finding for f in peers], only=assuming_unit_columns)
        if found and found.kind in EVERYWHERE:
            return Explained(example, peers, found.text)
        return Explained(example, alike, _joined(found and found.text, text))

    def _reproduced(self, failure: Failure) -> Finding | None:
        """The failure shrunk, and then confirmed in a new process, as a replay will have it."""
        examiner, first = self.examiner, failure.finding
        fixed = bool(self.family.columns) or self.family.block > 1
        calls = RESTARTS if first.reply.trouble is Trouble.DIED else None
        small = (
            first if first.trial.saved_as else shrink(examiner, first, calls, keep_columns=fixed)
        )
        if (again := examiner.judge_afresh(small.trial)).symptom == first.symptom:
            return again
        again = examiner.judge_afresh(first.trial)
        found = again if again.symptom == first.symptom else with_its_history(examiner, failure)
        return found and shrink(examiner, found, RESTARTS, keep_columns=fixed, afresh=True)

    def _of_the_call(self, example: Finding, peers: list[Failure]) -> str | None:
        """A cause in how or when it was called, if it is right when called plainly and first."""
        trial = example.trial
        if trial.aspect != "optimality" or (trial.mode is Mode.PLAIN and not trial.earlier):
            return None
        others = [f.finding for f in peers[1:] if f.finding.trial.mode is trial.mode]
        tested = [example, *others[: SEVERAL - 1]]
        judge = self.examiner.judge_afresh if trial.earlier else self.examiner.judge
        for found in tested:
            plain = replace(found.trial, mode=Mode.PLAIN, earlier=(), continues=False)
            if judge(plain).verdict is not Verdict.HOLDS:
                return None
        if not trial.earlier:
            return f"it fails with {CALLS[trial.mode]}, on problems that it otherwise gets right"
        after = CALLS.get(trial.mode, "earlier calls")
        return f"it keeps state: it is right on a first call, and wrong after {after}"

    def _by_traits(
        self, example: Finding, peers: list[Failure]
    ) -> tuple[list[Failure], str | None]:
        """The failures with the traits that mark this one out, within its own suite."""
        suite = peers[0].finding.trial.suite
        passes = self.passes(suite)
        near = [f.traits for f in peers if f.finding.trial.suite == suite]
        survivors = [name for name in features(example.problem) if name in peers[0].traits]
        shared = shared_traits(survivors, near, passes)
        passing = sum(set(shared) <= traits for traits in passes) / max(len(passes), 1)
        alike = [f for f in peers if set(shared) <= set(f.traits)]
        # Where most instances fail, traits only tell the trivial problems from the rest.
        is_general = len(near) > 1.5 * len(passes) and len(alike) < len(peers)
        if not shared or passing > TELLING or is_general:
            return peers, None
        if len(alike) < SEVERAL:
            return alike, None
        which = "all" if len(alike) == len(peers) else "these"
        return alike, (
            f"{which} {len(alike)} failures have {' and '.join(shared)}, "
            f"against {passing:.0%} of the {suite} instances that pass"
        )


def _joined(*clauses: str | None) -> str | None:
    return "; ".join(filter(None, clauses)) or None
