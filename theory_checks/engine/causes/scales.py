"""The solver is right on the same problem in other units."""

import math
from functools import partial

from theory_checks.engine.causes.study import Diagnosis, Proposals, Study, cause
from theory_checks.engine.edits import rescaled, unit_of
from theory_checks.engine.trial import Finding
from theory_checks.instances.features import SCALES, features


@cause(rank=45)
def absolute_tolerance(study: Study) -> Proposals:
    convention = study.examiner.convention
    is_tied = convention.l1_ratio < 1

    def is_right_times(x: float, y: float, finding: Finding) -> bool:
        if is_tied and x != y:  # a ridge term that is tied to lam would make it another problem
            return False
        scaled = partial(rescaled, convention=convention)
        # Powers of two change no rounding, so they cannot cure by luck, as by breaking a tie.
        x_power, y_power = (2.0 ** round(math.log2(factor)) for factor in (x, y))
        changes = (
            partial(scaled, x_unit=x, y_unit=y),
            partial(scaled, x_unit=x_power, y_unit=y_power, digits=17),
        )
        return all(study.right_with(change)(finding) for change in changes)

    def is_right_at_unit_size(finding: Finding) -> bool:
        problem = finding.problem
        is_off_scale = not SCALES.isdisjoint(features(problem))
        return is_off_scale and is_right_times(
            1 / unit_of(problem.X), 1 / unit_of(problem.y), finding
        )

    start = "it has an absolute tolerance or constant: it is right once"
    yield Diagnosis(
        "absolute-tolerance", f"{start} X and y are rescaled to unit size", is_right_at_unit_size
    )
    for what, x, y in (("y is", 1.0, 1e6), ("X is", 1e6, 1.0), ("X and y are", 1e6, 1e6)):
        text = f"{start} {what} multiplied by 1e6"
        yield Diagnosis("absolute-tolerance", text, partial(is_right_times, x, y))
