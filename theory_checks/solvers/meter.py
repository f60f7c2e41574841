"""What one call costs, as measured in the solver's process."""

import resource
import time
from pathlib import Path

from theory_checks.solvers.messages import Cost

_SCHEDULER = Path("/proc/thread-self/schedstat")


class Meter:
    """It runs from the moment that it is made."""

    def __init__(self) -> None:
        self._queued = _queued()
        self._cpu, self._began = _cpu(), time.perf_counter()

    def read(self) -> Cost:
        passed, cpu = time.perf_counter() - self._began, _cpu() - self._cpu
        return Cost(cpu, passed - (_queued() - self._queued))


def _cpu() -> float:
    """Of all threads, and of the child processes that have ended."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def _queued() -> float:
    """The seconds for which this thread has waited for a core, which only Linux tells."""
    try:
        return int(_SCHEDULER.read_bytes().split()[1]) / 1e9
    except OSError:
        return 0.0
