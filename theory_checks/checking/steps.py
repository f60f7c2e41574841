"""What the suite `large` asks of one solver: which rungs, under which calls, within what time."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from theory_checks.checking.checks.arrays import SPARSE_STORAGES, Sparse
from theory_checks.instances import Family, ladder
from theory_checks.instances.ladder import Rung
from theory_checks.instances.suites import LARGE_SUITE
from theory_checks.judging.check import PLAIN, Check
from theory_checks.judging.trial import Trial
from theory_checks.options import Options
from theory_checks.solvers.convention import Convention
from theory_checks.solvers.messages import Description

EFFORTS = ("quick", "standard", "thorough")
SECONDS = {"quick": 2.0, "standard": 10.0, "thorough": 120.0}
"""Of CPU time, the solver's and ours together. No rung is begun after these."""
CALL_SECONDS = {"quick": 1.0, "standard": 3.0, "thorough": 30.0}
"""For one rung, unless --timeout or the batch's seconds are less."""
SECONDS_OF_A_CHECK = {"quick": 0.5, "standard": 1.0, "thorough": 20.0}
"""Each check of a call has these, for its own rungs."""
LONGEST_SIDE_IN_PROCESS = 12_000
"""A call in this process cannot be stopped while it fills the memory with a larger square."""


@dataclass(frozen=True)
class Step:
    """One rung under one way of calling."""

    rung: Rung
    check: Check = PLAIN
    index: int = 0
    """Which of its variants and earlier calls the check takes."""
    optional: bool = False
    label: str = ""

    @property
    def name(self) -> str:
        return f"{self.rung.name} {self.label}".strip()

    def trial(self, family: Family, convention: Convention) -> Trial | None:
        """None if the check passes over this rung."""
        check = self.check
        if check.option:
            family = replace(family, options=family.options | {check.option})
        trial = Trial(
            self.rung.problem(family),
            LARGE_SUITE,
            optional=self.optional,
            edition=3,
            rung=self.name,
        )
        posed = trial if check.only_adds_its_option else trial.under(check, self.index, convention)
        if posed is None or self.rung.units == (1, 1):
            return posed

        def rescaled(call: Trial) -> Trial:
            return call.with_problem(call.problem.rescaled(*self.rung.units), convention)

        posed = replace(rescaled(posed), earlier=tuple(map(rescaled, posed.earlier)))
        return posed if posed.problem.X.any() else None  # as integers, small data vanish


class Ascent(NamedTuple):
    """The steps of one batch, and its budget."""

    steps: tuple[Step, ...]
    seconds: float
    call_seconds: float
    longest_side: int | None


def of_the_suite(options: Options, description: Description, convention: Convention) -> Ascent:
    sparse = Sparse()
    is_declared = sparse.id in options.capabilities or convention.sparse
    takes_sparse = is_declared or "sparse" in description.tags
    steps = []
    for rung in _at_this_effort(ladder.LADDER, options):
        if not rung.stored:
            steps.append(Step(rung))
        elif takes_sparse:
            index = 2 if rung.layout == "csr" else 0
            steps.append(Step(rung, sparse, index, not is_declared, rung.layout))
    return _ascent(steps, options, SECONDS)


def of_a_check(check: Check, family: Family, options: Options, optional: bool) -> Ascent:
    """Rungs that the family cannot have are dropped, as the suite itself says why."""
    steps = [
        Step(rung, check, 2 * turn, optional, check.id)
        for turn, rung in enumerate(_at_this_effort(ladder.FOR_CALLS, options))
    ]
    if isinstance(check, Sparse):
        steps[1:1] = [
            Step(rung, each, 0, optional or each.may_be_refused, each.id)
            for rung, each in zip(ladder.FOR_SPARSE_STORAGES, SPARSE_STORAGES, strict=True)
        ]
    steps = [step for step in steps if not step.rung.misfit(family)]
    return _ascent(steps, options, SECONDS_OF_A_CHECK)


def _at_this_effort(rungs: tuple[Rung, ...], options: Options) -> list[Rung]:
    return [rung for rung in rungs if rung.effort in EFFORTS[: EFFORTS.index(options.effort) + 1]]


def _ascent(steps: list[Step], options: Options, seconds: dict[str, float]) -> Ascent:
    return Ascent(
        tuple(steps),
        seconds[options.effort],
        min(CALL_SECONDS[options.effort], seconds[options.effort], options.timeout),
        None if options.isolate else LONGEST_SIDE_IN_PROCESS,
    )
