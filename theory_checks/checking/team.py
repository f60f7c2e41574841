"""Processes that all want the same results, as the workers of pytest-xdist do."""

import fcntl
import pickle
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, TypeVar, cast

from theory_checks.io.text import write_whole
from theory_checks.solvers.sources import pickled

T = TypeVar("T")


@dataclass(frozen=True)
class Team:
    """The first member to ask for a result makes it. If it dies at that, the next one does."""

    folder: Path
    """Private to the members, since they unpickle what is in it."""
    size: int

    def at_work_on(self, name: str) -> Self:
        """The same team, with a folder for the results of one job."""
        return replace(self, folder=self.folder / name)

    def has(self, name: str) -> bool:
        return (self.folder / name).exists()

    def result(self, name: str, make: Callable[[], T]) -> T:
        """This waits if another member is making it."""
        self._make(name, make, fcntl.LOCK_EX)
        return cast(T, pickle.loads((self.folder / name).read_bytes()))

    def help_with(self, name: str, make: Callable[[], object]) -> None:
        """Make it, unless another member has begun to."""
        with suppress(BlockingIOError):
            self._make(name, make, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def _make(self, name: str, make: Callable[[], object], locking: int) -> None:
        self.folder.mkdir(exist_ok=True)
        with (self.folder / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, locking)
            if not self.has(name):
                write_whole(self.folder / name, pickled(make(), None))
