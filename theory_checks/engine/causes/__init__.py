"""Causes of wrong answers. Each is one function that tests itself on several instances."""

from theory_checks.engine.causes import levels, objectives, sizes, stopping  # noqa: F401
from theory_checks.engine.causes.study import CAUSES, Diagnosis, Study

__all__ = ["CAUSES", "Diagnosis", "Study"]
