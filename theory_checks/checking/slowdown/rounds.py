"""One round of timing: a new process for each side, and their calls in turn."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from theory_checks.checking.plan import Plan, isolated
from theory_checks.checking.slowdown.groups import Timed
from theory_checks.judging.trial import Trial
from theory_checks.solvers.messages import Reply, Trouble
from theory_checks.solvers.process.stopwatch import cpu_of_descendants

MOST_REPEATS, REPEAT_SECONDS = 7, 0.01
"""Each call is repeated once, and a quick one until the repeats have taken about this long."""
BRIEF_SECONDS, BRIEF_FACTOR = 0.5, 3
"""A call that drags is ended after these seconds, plus this many times what the limit allows."""


class NotTimed(Exception):
    """Why a group of instances cannot be timed."""


class Side:
    def __init__(self, name: str, plan: Plan, warm_up: Trial) -> None:
        self._name, self._convention, self._warm_up = name, plan.convention, warm_up
        self._timeout = plan.options.timeout
        self.runner = isolated(plan.source, plan.options)
        self._has_workers = False
        self.ran_out = False
        """Whether its last call was cut short, so that its time is only a lower bound."""

    def seconds(self, trial: Trial) -> float:
        """The call's CPU time or, if it slept or waited for longer, the time that it took."""
        if not self.runner.has_been_called:
            self._call(self._warm_up)
        before = self._cpu_of_workers()
        reply = self._call(trial)
        self.ran_out = reply.trouble is Trouble.TIMED_OUT
        if self.ran_out:
            return trial.limit or self._timeout
        if reply.cost is None:
            raise NotTimed(f"the {self._name} side gave no answer to time ({reply.message})")
        workers = sum(cpu - before.get(id, 0.0) for id, cpu in self._cpu_of_workers().items())
        return max(reply.cost.cpu + workers, reply.cost.elapsed)

    def _call(self, trial: Trial) -> Reply:
        self.runner.send(replace(trial.request(self._convention), timed=True), self._convention)
        return self.runner.receive()

    def _cpu_of_workers(self) -> dict[str, float]:
        pid = self.runner.pid
        return cpu_of_descendants(pid) if pid and self._has_workers else {}

    def finds_workers(self) -> bool:
        """Whether it turns out to keep processes between calls. To look costs more than a call."""
        if self._has_workers or not self.runner.pid:
            return False
        self._has_workers = bool(cpu_of_descendants(self.runner.pid))
        return self._has_workers


class Round:
    def __init__(self, old: Side, new: Side, limit: float, timeout: float) -> None:
        self._old, self._new, self._limit, self._timeout = old, new, limit, timeout
        self._rng = random.Random()
        self.is_lower_bound = False
        """Whether the new side alone ran out of time in the last group."""

    def time(self, group: list[Timed]) -> tuple[float, float]:
        """The seconds of the old side and of the new, over the group."""
        self.is_lower_bound = False
        times = list(map(self._time, group))
        if self._old.finds_workers() | self._new.finds_workers():
            return self.time(group)
        for each, pair in zip(group, times, strict=True):
            each.times.append(pair)
        old, new = zip(*times, strict=True)
        return sum(old), sum(new)

    def _time(self, each: Timed) -> tuple[float, float]:
        """The best of several calls, since the first may have to compile or to fill a cache."""
        brief = min(self._timeout, BRIEF_SECONDS + BRIEF_FACTOR * self._limit * each.old)
        trial = replace(each.trial, limit=brief if each.drags else None)
        sides = self._rng.sample([self._old, self._new], 2)
        best = {side: side.seconds(trial) for side in sides}
        for repeat in range(1, MOST_REPEATS + 1):
            sides.reverse()
            for side in sides:
                if not side.ran_out:
                    best[side] = min(best[side], side.seconds(trial))
            if repeat * sum(best.values()) > REPEAT_SECONDS:
                break
        each.drags |= max(best.values()) >= brief
        self.is_lower_bound |= self._new.ran_out and not self._old.ran_out
        return best[self._old], best[self._new]


@contextmanager
def new_round(old: Plan, new: Plan, warm_up: Trial, limit: float) -> Iterator[Round]:
    sides = Side("old", old, warm_up), Side("new", new, warm_up)
    try:
        yield Round(*sides, limit, new.options.timeout)
    finally:
        for side in sides:
            side.runner.stop()
