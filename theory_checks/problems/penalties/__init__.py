"""The penalties Ω of the penalized form. Adding one is one subclass of `Penalty`."""

from theory_checks.problems.penalties.base import Penalty
from theory_checks.problems.penalties.fused import Fused
from theory_checks.problems.penalties.groups import Groups
from theory_checks.problems.penalties.intervals import Intervals
from theory_checks.problems.penalties.l1 import L1
from theory_checks.problems.penalties.tree import Tree

PENALTIES: dict[str, type[Penalty]] = {
    cls.kind: cls for cls in (L1, Groups, Fused, Intervals, Tree)
}

__all__ = ["L1", "PENALTIES", "Fused", "Groups", "Intervals", "Penalty", "Tree"]
