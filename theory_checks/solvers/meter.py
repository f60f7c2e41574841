"""What one call costs, as measured in the solver's process."""

import inspect
import resource
import time
from functools import wraps
from pathlib import Path
from typing import Any

from theory_checks.solvers.describe import is_estimator
from theory_checks.solvers.messages import Cost

QUICK_SECONDS, WARM_CALLS = 0.005, 2
"""A quick function is called again at once, or its time would be mostly that of cold caches."""
_SCHEDULER = Path("/proc/thread-self/schedstat")


class Meter:
    """It runs from the moment that it is made until it is first read."""

    def __init__(self) -> None:
        self._start()

    def _start(self) -> None:
        self._cost: Cost | None = None
        self._queued, self._of_children = _queued(), _cpu_of_ended_children()
        self._cpu, self._began = time.process_time(), time.perf_counter()

    def read(self) -> Cost:
        if self._cost is None:
            passed, cpu = time.perf_counter() - self._began, time.process_time() - self._cpu
            cpu += _cpu_of_ended_children() - self._of_children
            self._cost = Cost(cpu, passed - (_queued() - self._queued))
        return self._cost

    def around(self, solver: Any) -> Any:
        """A function is metered alone, since a compiled one may take less time than calling it."""
        if inspect.isclass(solver) or is_estimator(solver):
            return solver

        @wraps(solver, updated=())
        def metered(*args: Any, **keywords: Any) -> Any:
            for _ in range(1 + WARM_CALLS):
                self._start()
                result = solver(*args, **keywords)
                if max(self.read()) > QUICK_SECONDS:
                    break
            return result

        return metered


def _cpu_of_ended_children() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return children.ru_utime + children.ru_stime


def _queued() -> float:
    """The seconds for which this thread has waited for a core, which only Linux tells."""
    try:
        return int(_SCHEDULER.read_bytes().split()[1]) / 1e9
    except OSError:
        return 0.0
