"""The penalties Ω of the penalized form. Adding one is one subclass of `Penalty`."""

from theory_checks.problems.penalties.base import Penalty
from theory_checks.problems.penalties.groups import Groups
from theory_checks.problems.penalties.l1 import L1

PENALTIES: dict[str, type[Penalty]] = {cls.kind: cls for cls in (L1, Groups)}

__all__ = ["L1", "PENALTIES", "Groups", "Penalty"]
