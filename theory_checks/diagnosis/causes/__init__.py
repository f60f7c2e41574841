"""Causes of wrong answers. Each is one function that proposes sentences with their cures."""

from theory_checks.diagnosis.causes import (  # noqa: F401
    infinite_weights,
    levels,
    objectives,
    scales,
    sizes,
    stopping,
)
from theory_checks.diagnosis.causes.study import CAUSES, Diagnosis, Study

__all__ = ["CAUSES", "Diagnosis", "Study"]
