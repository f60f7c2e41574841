"""Making one call, in the solver's process."""

import copy
import re
import time
import traceback
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from theory_checks.errors import InputError
from theory_checks.numerics.arrays import Array, is_sparse
from theory_checks.solvers import sparse_inputs
from theory_checks.solvers.answers import Returned, Undescribed, read_answer
from theory_checks.solvers.arguments import Values, call_as_told, resolved, values_for
from theory_checks.solvers.convention import Convention
from theory_checks.solvers.describe import is_estimator, parameters_of
from theory_checks.solvers.estimators import Fitter
from theory_checks.solvers.messages import Packed, Place, Raised, Reply, Request, Trouble
from theory_checks.solvers.meter import Meter
from theory_checks.solvers.modules import ModuleWatch
from theory_checks.solvers.parameter_names import START_KEYWORDS
from theory_checks.solvers.sources import Loaded

NOT_CONVERGED = re.compile(r"converg|iterations|max_?iter|inaccurate", re.IGNORECASE)
GAVE_UP = re.compile(rf"{NOT_CONVERGED.pattern}|tolerance|\bgap\b|sweeps|epochs", re.IGNORECASE)
"""Solvers have no common type of warning or exception by which to say that they stopped short."""

Reader = Callable[[], Returned]
"""Finds the answer after a call, or raises InputError."""
TRACED_FRAMES = 8


class Caller:
    """A loaded solver, with what a sequence of calls carries over."""

    def __init__(self, loaded: Loaded, params: Mapping[str, Any], modules: ModuleWatch) -> None:
        self.loaded, self.params, self.modules = loaded, dict(params), modules
        if isinstance(params.get("weights"), list):  # a command line cannot spell an array
            self.params["weights"] = np.array(params["weights"], dtype=float)
        self.arrays: tuple[Array, Array] | None = None
        self.fit = Fitter()
        self.answer: Array | None = None
        self.error: BaseException | None = None
        """What the last call raised, for a debugger."""

    def __call__(self, request: Request, convention: Convention) -> Reply:
        self.error = None
        if not request.continues:
            self.arrays = self.answer = None
        X, y = self._arrays(request)
        level = np.array(request.level, ndmin=1) if convention.path else copy.copy(request.level)
        parts = self.params | request.parts
        # Each input as it should stay, and the copy of it that the solver gets.
        watched: dict[str, tuple[Any, Any]] = {}
        if not convention.overwrites_data:
            watched = {"X": (request.X, X), "y": (request.y, y)}
        for name in (*request.parts, *convention.built_in):
            if isinstance(part := parts.get(name), list | np.ndarray):
                parts[name] = copy.deepcopy(part)
                watched[name] = part, parts[name]
        if isinstance(level, np.ndarray):
            watched["levels"] = level.copy(), level
        values = values_for(convention, X, y, level) | parts | {"step": request.step}
        reply = self._reply(request, convention, values, parts)
        if not reply.trouble:
            changes = {name: _change(name, *pair) for name, pair in watched.items()}
            reply.watched, reply.changed = bool(watched), {k: v for k, v in changes.items() if v}
            if reply.changed:
                reply.change_size = max(_size_of_change(*watched[name]) for name in reply.changed)
        reply.imported = self.modules.news()
        return reply

    def _reply(
        self, request: Request, convention: Convention, values: Values, parts: Values
    ) -> Reply:
        began = time.perf_counter()
        with (
            warnings.catch_warnings(record=True) as caught,
            self.loaded.ready(resolved(values, convention.module_globals())) as solver,
        ):
            warnings.simplefilter("default")
            call = self.fit if is_estimator(solver) and not convention.guesses else self._function
            meter = Meter() if request.timed else None
            try:
                read = call(
                    meter.around(solver) if meter else solver, request, convention, values, parts
                )
            except (Exception, SystemExit) as error:
                self.error = error
                return trouble_from(error)
            reply = Reply(seconds=time.perf_counter() - began, cost=meter.read() if meter else None)
            try:
                self.answer, b, reported = read()
            except InputError as error:
                is_undescribed = isinstance(error, Undescribed)
                return Reply(
                    trouble=Trouble.UNUSABLE, message=str(error), is_undescribed=is_undescribed
                )
            except (Exception, SystemExit) as error:
                self.error = error
                return trouble_from(error)
        reply.w, reply.b = Packed.of(self.answer), None if b is None else Packed.of(b)
        reply.reported = {fact: Packed.of(value) for fact, value in reported.items()}
        for warning in caught or ():
            if NOT_CONVERGED.search(text := f"{warning.category.__name__}: {warning.message}"):
                reply.warning = text[:200]
        return reply

    def _arrays(self, request: Request) -> tuple[Any, Any]:
        call = request.call
        if call.reuses == "arrays" and self.arrays:
            for array, values in zip(self.arrays, (request.X, request.y), strict=True):
                # The solver may have locked it or reshaped it.
                array.flags.writeable = True
                array.resize(values.shape, refcheck=False)
                array[...] = values
            return self.arrays
        y = np.array(request.y, call.dtype)
        if call.layout in ("csc", "csr") or is_sparse(request.X):
            return sparse_inputs.handed_over(request.X, call), y
        X = np.array(request.X, call.dtype, order="F" if call.layout == "F" else "C")
        X.flags.writeable = y.flags.writeable = call.writeable
        self.arrays = X, y
        return X, y

    def _function(
        self, solver: Any, request: Request, convention: Convention, values: Values, parts: Values
    ) -> Reader:
        if request.call.reuses == "answer" and self.answer is not None:
            start, zeros = self.answer.copy(), values["zeros"]
            if start.size == zeros.size and (convention.path or "zeros" in convention.passed()):
                # With several responses, it gets them back the way round that it has them.
                start = start.squeeze() if min(zeros.shape) > 1 else start.reshape(zeros.shape)
            if "zeros" in convention.passed():
                values["zeros"] = start
            else:
                taken = parameters_of(solver)
                parts[next((k for k in START_KEYWORDS if k in taken), "w0")] = start
        if request.call.reads == "grid":
            convention = convention.without_level()
        result, model = call_as_told(solver, convention, values, parts, request.settings)
        return lambda: read_answer(result, model, convention, request.X, request.y)


def _change(name: str, sent: Any, kept: Any) -> str:
    """How the solver has changed one of its inputs, if it has."""
    if is_sparse(sent):
        return sparse_inputs.change(name, sent, kept)
    if not isinstance(sent, np.ndarray):  # such as the lists of indices in groups
        before, after = repr(sent), repr(kept)
        return "" if before == after else f"{name} was {before[:80]} and is now {after[:80]}"
    kept = kept.toarray() if hasattr(kept, "toarray") else kept
    if kept.shape != sent.shape:
        return f"the shape of {name} was {sent.shape} and is now {kept.shape}"
    if kept.tobytes() == sent.tobytes() or np.array_equal(kept, sent):
        return ""
    index = tuple(np.argwhere(kept != sent)[0].tolist())
    return f"{name}{list(index)} was {float(sent[index])!r} and is now {float(kept[index])!r}"


def _size_of_change(sent: Any, kept: Any) -> float:
    """Relative, and at most 1. By this a case is not shrunk to a change in the last digit."""
    if not (isinstance(sent, np.ndarray) and isinstance(kept, np.ndarray)):
        return 1.0
    if kept.shape != sent.shape or not np.isfinite(kept).all():
        return 1.0
    return min(float(np.abs(kept - sent).max() / (np.abs(sent).max() or 1.0)), 1.0)


def trouble_from(error: BaseException) -> Reply:
    package = str(Path(__file__).parents[1])
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((package, "<frozen"))
    ]
    own = [frame for frame in frames if "-packages" not in frame.filename] or frames
    reply = Reply(where=Place(own[-1].filename, own[-1].lineno or 0) if own else None)
    reply.traceback = "\n".join(
        f"{frame.filename}:{frame.lineno} in {frame.name}\n  {(frame.line or '')[:200]}".rstrip()
        for frame in frames[-TRACED_FRAMES:]
    )
    if isinstance(error, SystemExit):
        reply.trouble, message = Trouble.EXITED, f"it called sys.exit({error.code!r})"
    else:
        reply.trouble, message = Trouble.RAISED, f"{type(error).__name__}: {error}"
        reply.raised = Raised.of(error, gave_up=bool(GAVE_UP.search(message)))
    reply.message = message[:400].encode(errors="replace").decode()
    return reply
