"""Causes of wrong answers. Each is one function that proposes sentences with their cures."""

from theory_checks.diagnosis.causes import (  # noqa: F401
    alterations,
    degeneracies,
    divergence,
    early_exits,
    infinite_weights,
    levels,
    objectives,
    scales,
    sizes,
    stopping,
    weights,
)
from theory_checks.diagnosis.causes.study import CAUSES, Diagnosis, Study

__all__ = ["CAUSES", "Diagnosis", "Study"]
