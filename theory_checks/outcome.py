"""Verdicts, and the two sides of an inequality."""

from enum import StrEnum
from typing import NamedTuple


class Verdict(StrEnum):
    """The outcome of one judgement. Only HOLDS is true, so that `assert verdict` can fail."""

    HOLDS = "holds"
    VIOLATED = "violated"
    VACUOUS = "vacuous"
    """Nothing was checked, as when a premise is false."""
    INCONCLUSIVE = "inconclusive"
    """Not provable either way."""
    ERROR = "error"
    """On a valid problem the solver raised, ran out of time, exited or returned no vector."""

    def __bool__(self) -> bool:
        return self is Verdict.HOLDS

    @property
    def is_fault(self) -> bool:
        return self in (Verdict.VIOLATED, Verdict.ERROR)


class Breach(StrEnum):
    """What is wrong with an answer. Baselines store these values."""

    OBJECTIVE = "objective"
    RADIUS = "radius"
    RESIDUAL = "residual"
    SIGN = "sign"
    EXCLUDED = "infinite-weight"
    NOT_FINITE = "not-finite"
    SHAPE = "shape"
    ZEROS = "exact-zeros"
    INPUTS = "changed-input"
    GAP_TOO_SMALL = "gap-too-small"
    GAP_UNITS = "gap-units"
    PREDICTION = "prediction"
    ATTRIBUTE = "attribute"
    GRID = "grid"
    FOLD = "fold"
    CHOICE = "choice"


class AtMost(NamedTuple):
    """The inequality lhs ≤ rhs + slack, where slack is what the promised accuracy allows."""

    lhs: float
    rhs: float
    slack: float = 0.0

    @property
    def exceeded_by(self) -> float:
        return self.lhs - self.rhs - self.slack

    @property
    def closeness(self) -> float:
        """It is −1 where the inequality holds by far, 0 where it is tight, and at most 1."""
        size = abs(self.lhs) + abs(self.rhs + self.slack)
        return self.exceeded_by / size if size else 0.0


class Given(NamedTuple):
    """The premise lhs ≤ rhs of a conjecture. The search steers towards instances that meet it."""

    lhs: float
    rhs: float
