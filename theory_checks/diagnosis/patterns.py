"""The properties that a fault's failures share and the passes lack: a lead, and no cause."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from theory_checks.diagnosis.causes.study import SEVERAL
from theory_checks.diagnosis.shared_properties import shared_properties
from theory_checks.judging.finding import Finding

Passes = Callable[[str], Sequence[set[str]]]
"""The properties of the instances of a suite that the solver got right."""
MOST_PASSING = 0.3
"""Properties that a larger share of the passes have do not mark out a fault."""
FEWEST_PASSES = 10
"""With fewer, as on the ladder of large problems, some property sets them apart by chance."""


class Pattern(NamedTuple):
    properties: tuple[str, ...]
    having: list[Finding]
    """The failures that have them all."""
    total: int
    share_of_passes: float

    @property
    def is_worth_telling(self) -> bool:
        return bool(self.properties) and len(self.having) >= max(SEVERAL, 0.8 * self.total)


def pattern_of(example: Finding, failures: Sequence[Finding], passes: Passes) -> Pattern:
    """What singles out both the example and the first failure. It may be no property at all."""
    suite = failures[0].trial.suite
    passed, near = passes(suite), [f.properties for f in failures if f.trial.suite == suite]
    survivors = [name for name in example.properties if name in failures[0].properties]
    shared = shared_properties(survivors, near, passed)
    having = [failure for failure in failures if {*shared} <= {*failure.properties}]
    share = sum({*shared} <= each for each in passed) / max(len(passed), 1)
    # Where most instances fail, properties only tell the trivial problems from the rest.
    is_everywhere = len(near) > 1.5 * len(passed) and len(having) < len(failures)
    if share > MOST_PASSING or is_everywhere or len(passed) < FEWEST_PASSES:
        shared, having = (), list(failures)
    return Pattern(shared, having, len(failures), share)
