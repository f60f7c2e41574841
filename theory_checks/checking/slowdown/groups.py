"""Choosing the instances to time, from those that the old side has solved."""

import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from theory_checks.checking.tally import Tally
from theory_checks.judging.finding import Finding
from theory_checks.judging.trial import Trial
from theory_checks.records.report import is_suite

SIZES = ("small", "medium", "large", "very large")
ENTRIES = (1_000, 10_000, 100_000)
"""Of X, at which each size after the first begins."""
MOST_OF_A_SIZE, MOST_OF_THE_LARGEST, MOST_OF_THE_SLOWEST = 12, 3, 5
GROUP_SECONDS = 0.1
"""A group takes no more instances than fit in this time, though always one."""


@dataclass
class Timed:
    """An instance, with the seconds that each side took when it was first run."""

    finding: Finding
    old: float
    new: float
    """Infinite if it ran out of time."""
    drags: bool = False
    """Whether it is known to take so long that its calls are cut short."""
    times: list[tuple[float, float]] = field(default_factory=list)
    """Old and new, in each round."""

    @property
    def trial(self) -> Trial:
        """With the solver's own settings and the usual time limit."""
        return replace(self.finding.trial, settings={}, limit=None)

    @property
    def entries(self) -> int:
        return self.finding.problem.n * self.finding.problem.d

    @property
    def longest(self) -> float:
        return max(self.old, self.new)


def groups_of(before: dict[str, Tally], after: dict[str, Tally]) -> dict[str, list[Timed]]:
    """One for each size, so that many small instances cannot hide a slowdown on large ones."""
    solved = {}
    for id in filter(is_suite, before):
        old, new = before[id], after[id]
        for finding in (*old.passes, *old.slowest, *new.slowest):
            if (name := finding.trial.name) in old.passed:
                seconds = new.seconds_on.get(name, 0.0)
                solved[name] = Timed(finding, old.seconds_on[name], seconds, math.isinf(seconds))
    if not solved:
        return {}
    rising, by_size = sorted(solved.values(), key=lambda each: each.entries), defaultdict(list)
    for each in rising:
        by_size[bisect(ENTRIES, each.entries)].append(each)
    groups = {
        SIZES[size]: _fitting(members[:: math.ceil(len(members) / MOST_OF_A_SIZE)])
        for size, members in sorted(by_size.items())
    }
    groups["largest"] = _fitting(reversed(rising[-MOST_OF_THE_LARGEST:]))
    slowest = sorted(solved.values(), key=lambda each: -each.longest)[:MOST_OF_THE_SLOWEST]
    groups["slowest"] = _fitting(slowest, at_least=2)  # the first may only have been compiling
    return groups


def _fitting(instances: Iterable[Timed], at_least: int = 1) -> list[Timed]:
    chosen, seconds = list[Timed](), 0.0
    for each in instances:
        if len(chosen) < at_least or seconds + each.longest <= GROUP_SECONDS:
            chosen.append(replace(each, times=[]))
            seconds += each.longest
    return chosen
