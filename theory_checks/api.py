"""`tc.check`, `tc.compare` and `tc.replay`: the commands as functions.

What they need is imported inside them, after the solver's process has been set going.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, Protocol, cast, overload

from theory_checks.errors import InputError
from theory_checks.options import Options
from theory_checks.solvers.process.launch import started_early

if TYPE_CHECKING:
    from theory_checks.checking.schedule import Progress
    from theory_checks.records.report import Report

P = ParamSpec("P")


class _TakesOneOrTwo(Protocol[P]):
    @overload
    def __call__(
        self, first: Any, second: Any, /, *args: P.args, **options: P.kwargs
    ) -> Report: ...

    @overload
    def __call__(self, only: Any, /, *args: P.args, **options: P.kwargs) -> Report: ...


class _Keywords(Generic[P]):
    """Decorators that show the fields of `Options` as keywords, to type checkers and to `help`."""

    def __init__(self, options: Callable[P, Options]) -> None:
        self._offered = inspect.signature(options).parameters.values()

    def after_one(self, function: Callable[..., Report]) -> Callable[Concatenate[Any, P], Report]:
        own = inspect.signature(function)
        named = [each for each in own.parameters.values() if each.kind is not each.VAR_KEYWORD]
        added = [
            p.replace(kind=p.KEYWORD_ONLY) for p in self._offered if p.name not in own.parameters
        ]
        vars(function)["__signature__"] = own.replace(parameters=[*named, *added])
        return function

    def after_one_or_two(self, function: Callable[..., Report]) -> _TakesOneOrTwo[P]:
        return cast("_TakesOneOrTwo[P]", self.after_one(function))


_keywords = _Keywords(Options)


@_keywords.after_one
def check(solver: Any, form: str = "penalized", **options: Any) -> Report:
    """Judge a function, an estimator, or a solver named as on the command line.

    The keywords are the options of `theory-checks check`. With `isolate=False` the solver is
    called in this process, for debuggers and coverage.
    """
    return run([solver], options | {"form": form})


@_keywords.after_one_or_two
def compare(old: Any, new: Any = None, **options: Any) -> Report:
    """Run two solvers on the same instances. It passes unless `new` fails where `old` does not.

    With `old_revision` or `old_python`, one solver serves as both.
    """
    return run([old, new], options)


def replay(
    case: Any,
    solver: Any = None,
    *,
    arguments: str | Sequence[str] | None = None,
    returns: str | Sequence[str] | None = None,
    params: Mapping[str, Any] | None = None,
    loss: str | float | None = None,
    accuracy: float | None = None,
    timeout: float | None = None,
    isolate: bool = True,
    pdb: bool = False,
    **options: Any,
) -> Report:
    """Judge a solver on a case file, under the conventions saved in it unless others are given.

    With `pdb=True` it is called in this process, under the debugger, with no time limit.
    For a counterexample, give the conjecture or its file, or nothing for a claim of the catalog.
    """
    options |= {"params": params, "loss": loss, "accuracy": accuracy, "timeout": timeout}
    options |= {"arguments": arguments, "returns": returns}
    with started_early(isolate and not pdb):
        from theory_checks.io import json_files
        from theory_checks.records.case import Case
        from theory_checks.verification.choosing import claim_to_replay

        saved = json_files.load(Case, case)
        if claim := claim_to_replay(case, saved, solver):
            if pdb:
                raise InputError("--pdb is for a solver; in a conjecture, breakpoint() is enough")
            from theory_checks.verification.replay import replay as replay_claim

            return replay_claim(case, saved, claim)

        from theory_checks.checking import replay

        return replay.replay(case, saved, solver, pdb, isolate=isolate, **options)


def run(
    solvers: Sequence[Any], keywords: dict[str, Any], progress: Progress | None = None
) -> Report:
    """Check one solver, or compare two, and write the reports that were asked for."""
    with started_early(keywords.get("isolate", True)):
        from threadpoolctl import threadpool_limits

        from theory_checks.checking import compare, run
        from theory_checks.reports.outputs import refuse_bad_paths, write_reports

        options = Options.of(**keywords)
        refuse_bad_paths(options)
        with threadpool_limits(1):  # idle BLAS threads would spin on the solver's core
            if len(solvers) == 1:
                report = run.check(solvers[0], options, progress)
            else:
                report = compare.compare(solvers[0], solvers[1], options, progress)
        write_reports(report, options)
        return report
