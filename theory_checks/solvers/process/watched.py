"""A solver in this process, of which one call is laid open to a debugger."""

import bdb
import inspect
import random
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from traceback import walk_tb
from types import CodeType, FrameType, TracebackType
from typing import Any

import numpy as np

from theory_checks.solvers.convention import Convention
from theory_checks.solvers.describe import is_estimator
from theory_checks.solvers.messages import Place, Request
from theory_checks.solvers.process.runners import InProcess
from theory_checks.solvers.sources import Source


@dataclass
class Watch:
    """What to do in one call, and then what was seen of it."""

    on_entry: Callable[[FrameType], None] | None = None
    sees_wrappers: bool = False
    """Whether the solver's decorators count as the solver."""
    heeds_breakpoints: bool = True
    frame: FrameType | None = None
    """Of the function, or of `fit`. It keeps its variables after the call."""
    error: BaseException | None = None
    raised_at: Place | None = None
    debuggers: list[bdb.Bdb] = field(default_factory=list)
    """Those that were started during the call."""

    @property
    def was_quit(self) -> bool:
        # Ask the debuggers too, since a solver may swallow the exception by which they quit.
        return isinstance(self.error, bdb.BdbQuit) or any(d.quitting for d in self.debuggers)

    @property
    def traceback(self) -> TracebackType | None:
        """The solver's frames, down to its own line that raised, or else the one that it left."""
        walk = walk_tb(self.error.__traceback__ if self.error else None)
        # An interrupt may come while this file is observing the solver.
        steps = [(frame, line) for frame, line in walk if frame.f_code.co_filename != __file__]
        frames = [frame for frame, _ in steps]
        places = [Place(frame.f_code.co_filename, line) for frame, line in steps]
        if self.raised_at in places:
            steps = steps[: len(places) - places[::-1].index(self.raised_at)]
        elif self.frame and self.frame not in frames:
            steps = [(self.frame, self.frame.f_lineno)]
        if self.frame in frames:
            steps = steps[frames.index(self.frame) :]
        traceback = None
        for frame, line in reversed(steps):
            traceback = TracebackType(traceback, frame, -1, line)
        return traceback


class Watched(InProcess):
    """It has no time limit, and passes over breakpoints except in the call that is watched."""

    def __init__(self, source: Source, params: Mapping[str, Any]) -> None:
        self._source, self._params = source, params
        self._watches: list[Watch] = []
        self._load()

    def _load(self) -> None:
        with _breakpoints_ignored():
            super().__init__(self._source, self._params)

    def stop(self) -> None:
        """Loading a file again is the nearest that this comes to a new process."""
        self._load()

    def watch(self, watch: Watch, calls_before: int) -> Watch:
        self._watches = [*(Watch(heeds_breakpoints=False) for _ in range(calls_before)), watch]
        return watch

    def entries(self, is_path: bool = False) -> list[CodeType]:
        """The code at which a call enters the solver, led by that of its decorators."""
        solver = self._caller.loaded.solver
        while isinstance(solver, partial):
            solver = solver.func
        if is_estimator(solver):
            solver = solver.path if is_path else solver.fit
        elif not inspect.isroutine(solver):
            solver = type(solver).__call__
        codes = []
        while inspect.isfunction(function := getattr(solver, "__func__", solver)):
            codes.append(function.__code__)
            solver = getattr(function, "__wrapped__", None)
        return codes

    def send(self, request: Request, convention: Convention) -> None:
        watch = self._watches.pop(0) if self._watches else Watch(heeds_breakpoints=False)
        with (
            _seeded(),
            nullcontext() if watch.heeds_breakpoints else _breakpoints_ignored(),
            _observed(watch, self.entries(request.call.is_path)),
        ):
            super().send(replace(request, limit=None), convention)
        watch.error, watch.raised_at = self._caller.error, self._reply.where


@contextmanager
def _observed(watch: Watch, entries: list[CodeType]) -> Iterator[None]:
    """By the hook for profilers, which leaves the one for tracing to debuggers."""
    tracer, profiler = sys.gettrace(), sys.getprofile()
    wanted = entries[:1] if watch.sees_wrappers else entries[-1:]

    def observe(frame: FrameType, event: str, _: object) -> None:
        if event == "return" and frame is watch.frame:
            sys.settrace(tracer)  # or stepping would go on into our own code
        elif event == "call" and frame.f_code is _SET_TRACE:
            watch.debuggers.append(frame.f_locals["self"])
        elif event == "call" and watch.frame is None and frame.f_code in wanted:
            watch.frame = frame
            if watch.on_entry:
                watch.on_entry(frame)

    sys.setprofile(observe)
    try:
        yield
    finally:
        sys.setprofile(profiler)
        sys.settrace(tracer)


_SET_TRACE = bdb.Bdb.set_trace.__code__


@contextmanager
def _breakpoints_ignored() -> Iterator[None]:
    def ignore(*_: object, **__: object) -> None:
        pass

    hook, set_trace = sys.breakpointhook, bdb.Bdb.set_trace
    sys.breakpointhook = bdb.Bdb.set_trace = ignore  # type: ignore[method-assign]
    try:
        yield
    finally:
        sys.breakpointhook, bdb.Bdb.set_trace = hook, set_trace  # type: ignore[method-assign]


@contextmanager
def _seeded() -> Iterator[None]:
    """As in a solver's own process, so that a randomised solver fails as it did there."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    random.seed(0)
    np.random.seed(0)
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
