"""The account of how a user's table became a design and a response."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Reading:
    target: str
    columns: list[str]
    """Those of X."""
    target_position: int | None = None
    """Counted from 1. None if the response came apart from the table."""
    incomplete_rows: list[int] = field(default_factory=list)
    """Those that were dropped: their lines in a file that has lines, or else counted from 1."""
    left_out: dict[str, str] = field(default_factory=dict)
    """For each column that was left out unasked: labels, dates, empty or one-level."""
    indicators: dict[str, list[str]] = field(default_factory=dict)
    """For each column of categories, the columns of X that stand for it."""
    notes: list[str] = field(default_factory=list)
    """Everything that was decided, in words."""

    @property
    def account(self) -> list[str]:
        """What y and X are, and then the notes."""
        position = f", column {self.target_position}" if self.target_position else ""
        return [f"y is {self.target!r}{position}", f"X is {listed(self.columns, 40)}", *self.notes]


def listed(items: Sequence[object], most: int = 10) -> str:
    """The items, with text in quotes. Of too many, the first and the last are shown."""
    if len(items) <= most:
        return ", ".join(map(repr, items))
    half = most // 2
    return (
        f"{listed(items[:half], half)}, ..., {listed(items[-half:], half)} ({len(items):,} in all)"
    )


def numbered(word: str, numbers: Sequence[int]) -> str:
    """As in "line 3" or "lines 3, 8"."""
    return f"{word}{'s' if len(numbers) > 1 else ''} {listed(numbers, 6)}"
