"""A Hypothesis search that climbs towards larger errors."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings, target

from theory_checks.engine.trial import Trial
from theory_checks.instances import Family, Instance
from theory_checks.strategies import instances

ROUND = 60
LARGEST = 60, 100
"""The corpus has the large sizes. Here they would only slow the climb."""


def search(
    excess_on: Callable[[Trial], float],
    start: Callable[[], Mapping[str, Any] | None],
    family: Family,
    suite: str,
    examples: int,
    name: str,
) -> None:
    """Try `examples` instances in rounds, each around the choices that `start` then gives.

    Failures are for `excess_on` to record: the shrinking is ours, since it works on the arrays.
    """
    family = replace(family, max_size=family.fit(*LARGEST))

    for done in range(0, examples, ROUND):

        @seed(f"{name} {done}")
        @settings(
            settings.get_profile("default"),
            max_examples=min(ROUND, examples - done),
            phases=(Phase.generate, Phase.target),
            database=None,
            deadline=None,
            derandomize=False,
            verbosity=Verbosity.quiet,
            suppress_health_check=list(HealthCheck),
        )
        @given(instances(family, suite, near=start()))
        def climb(instance: Instance) -> None:
            excess = excess_on(Trial(instance.problem, suite, instance=instance, searched=True))
            # Below this it is rounding, which would make the climb differ between machines.
            target(round(math.log10(min(max(excess, 1e-12), 1.0)), 2))

        climb()
