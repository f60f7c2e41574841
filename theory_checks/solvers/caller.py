"""Making one call, in the solver's process."""

import copy
import inspect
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
from theory_checks.solvers.answers import numbers, read_answer
from theory_checks.solvers.arguments import Values, call_as_told, resolved, values_for
from theory_checks.solvers.convention import Convention
from theory_checks.solvers.describe import is_estimator, parameters_of
from theory_checks.solvers.messages import Packed, Place, Raised, Reply, Request, Trouble
from theory_checks.solvers.modules import ModuleWatch
from theory_checks.solvers.parameter_names import START_KEYWORDS
from theory_checks.solvers.sources import Loaded

NOT_CONVERGED = re.compile(r"converg|iterations|max_?iter|inaccurate", re.IGNORECASE)
GAVE_UP = re.compile(rf"{NOT_CONVERGED.pattern}|tolerance|\bgap\b|sweeps|epochs", re.IGNORECASE)
"""Solvers have no common type of warning or exception by which to say that they stopped short."""

Reader = Callable[[], tuple[Array, Array | None]]
"""Finds w and b after a call, or raises InputError."""


class Caller:
    """A loaded solver, with what a sequence of calls carries over."""

    def __init__(self, loaded: Loaded, params: Mapping[str, Any], modules: ModuleWatch) -> None:
        self.loaded, self.params, self.modules = loaded, dict(params), modules
        self.arrays: tuple[Array, Array] | None = None
        self.estimator: Any = None
        self.answer: Array | None = None

    def __call__(self, request: Request, convention: Convention) -> Reply:
        if not request.continues:
            self.arrays = self.estimator = self.answer = None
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
        reply.imported = self.modules.news()
        return reply

    def _reply(
        self, request: Request, convention: Convention, values: Values, parts: Values
    ) -> Reply:
        began = time.perf_counter()
        with (
            warnings.catch_warnings(record=True, action="default") as caught,
            self.loaded.ready(resolved(values, convention.module_globals())) as solver,
        ):
            call = self._fit if is_estimator(solver) and not convention.guesses else self._function
            try:
                read = call(solver, request, convention, values, parts)
            except (Exception, SystemExit) as error:
                return trouble_from(error)
            reply = Reply(seconds=time.perf_counter() - began)
            try:
                self.answer, b = read()
            except InputError as error:
                return Reply(trouble=Trouble.UNUSABLE, message=str(error))
            except (Exception, SystemExit) as error:
                return trouble_from(error)
        reply.w, reply.b = Packed.of(self.answer), None if b is None else Packed.of(b)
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
            taken = parameters_of(solver)
            parts[next((k for k in START_KEYWORDS if k in taken), "w0")] = self.answer.copy()
        result, model = call_as_told(solver, convention, values, parts, request.settings)
        return lambda: read_answer(result, model, convention, request.X, request.y)

    def _fit(
        self, solver: Any, request: Request, convention: Convention, values: Values, parts: Values
    ) -> Reader:
        """An estimator in the manner of scikit-learn."""
        X, y, settings = values["X"], values["y"], parts | request.settings
        fitting = {k: settings.pop(k) for k in ("sample_weight",) if k in request.parts}
        if name := convention.level_name:
            settings[name] = float(np.min(values[name]))
        if request.call.reuses == "answer":
            settings["warm_start"] = True
        if request.call.reuses not in ("estimator", "answer"):
            self.estimator = None
        estimator = self.estimator = _configured(solver, self.estimator, settings)
        if name and request.call.is_path:
            # Such as scikit-learn's: a static method, which must be told the settings again.
            told = ("tol", "max_iter", "l1_ratio", "positive")
            keywords = {k: getattr(estimator, k) for k in told if hasattr(estimator, k)}
            static = isinstance(inspect.getattr_static(estimator, "path"), staticmethod)
            path = estimator.path(X, y, alphas=values[name], **keywords if static else {})
            return lambda: (numbers(path[1], "the path"), None)
        estimator.fit(X, y, **fitting)

        def read() -> tuple[Array, Array | None]:
            w = numbers(getattr(estimator, "coef_", None), "coef_")
            if convention.intercept == "none":
                return w.T, None
            return w.T, numbers(getattr(estimator, "intercept_", None), "intercept_")

        return read


def _configured(solver: Any, estimator: Any, settings: Values) -> Any:
    """The estimator of the call before, or else a new one, with these settings."""
    if estimator is None:
        if inspect.isclass(solver):
            return solver(**settings)
        estimator = copy.deepcopy(solver)
        for fitted in [name for name in vars(estimator) if re.fullmatch(r"[^_].*_", name)]:
            delattr(estimator, fitted)
    if hasattr(estimator, "set_params"):
        estimator.set_params(**settings)
    elif inspect.isclass(solver) and not settings.keys() <= vars(estimator).keys():
        return solver(**settings)  # it keeps its settings under other names
    else:
        vars(estimator).update(settings)
    return estimator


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


def trouble_from(error: BaseException) -> Reply:
    package = str(Path(__file__).parents[1])
    frames = [
        Place(frame.f_code.co_filename, line or 0)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_code.co_filename.startswith((package, "<frozen"))
    ]
    own = [frame for frame in frames if "-packages" not in frame.file] or frames
    reply = Reply(where=own[-1] if own else None)
    if isinstance(error, SystemExit):
        reply.trouble, message = Trouble.EXITED, f"it called sys.exit({error.code!r})"
    else:
        reply.trouble, message = Trouble.RAISED, f"{type(error).__name__}: {error}"
        reply.raised = Raised.of(error, gave_up=bool(GAVE_UP.search(message)))
    reply.message = message[:400].encode(errors="replace").decode()
    return reply
