"""The time that a solver is charged: what has passed, less what it spent waiting for a core."""

import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path

INTERVAL = 0.05
"""Seconds between looks at the process. Most calls end before the first, and cost nothing."""


class Stopwatch:
    """Times a process with its threads and children. Sleeping is charged, as computing is.

    Linux says how long each thread has waited. Other systems do not, and all time is charged.
    """

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._last_look = time.monotonic()
        self._threads: dict[str, tuple[float, float]] | None = None
        self._passed = self._computed = self._waited = 0.0

    def charged(self) -> float:
        if time.monotonic() - self._last_look >= INTERVAL:
            self._look()
        # Threads that crowd each other out wait too, but on any machine they would need this long.
        least = self._computed / (os.cpu_count() or 1)
        return min(self._passed, max(least, self._passed - self._waited))

    def _look(self) -> None:
        threads, now = dict(_thread_times(self._pid)), time.monotonic()
        if self._threads is not None:
            self._passed += now - self._last_look
            longest_wait = 0.0
            for thread, (running, waiting) in threads.items():
                ran, waited = self._threads.get(thread, (0.0, 0.0))
                self._computed += running - ran
                longest_wait = max(longest_wait, waiting - waited)
            self._waited += longest_wait
        self._threads, self._last_look = threads, now


def cpu_of_descendants(pid: int) -> dict[str, float]:
    """For each thread of the processes that this one has started, its seconds on a core."""
    return {thread: running for thread, (running, _) in _thread_times(pid, itself=False)}


def _thread_times(pid: int, itself: bool = True) -> Iterator[tuple[str, tuple[float, float]]]:
    """For each thread of the process and its descendants, its seconds on a core and in a queue."""
    import psutil

    with contextlib.suppress(psutil.Error):
        descendants = [child.pid for child in psutil.Process(pid).children(recursive=True)]
        for member in [pid, *descendants] if itself else descendants:
            with contextlib.suppress(OSError):  # it has just ended
                for path in Path(f"/proc/{member}/task").glob("*/schedstat"):
                    running, waiting, _ = map(int, path.read_text().split())
                    yield path.parent.name, (running / 1e9, waiting / 1e9)
