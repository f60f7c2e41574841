"""Failures that show how a solver was run, and not that it is wrong. They end a run with exit 2."""

from collections.abc import Iterable
from pathlib import Path

from theory_checks.checking.cases import replay_line
from theory_checks.checking.faults import saved
from theory_checks.checking.infer.calling import SAY_WHAT_IT_TAKES, may_be_misread
from theory_checks.checking.plan import Plan
from theory_checks.checking.tally import Tally
from theory_checks.diagnosis.triage import Explained
from theory_checks.errors import InputError
from theory_checks.judging.finding import Finding


class AtBreakpoint(InputError):
    """The solver started a debugger in its own process, where nobody can answer it."""

    case: str | None = None


def refuse_if_misread(plan: Plan, tallies: dict[str, Tally]) -> None:
    """A function that never answers may only have been called in the wrong way."""
    failures = [failure.finding for tally in tallies.values() for failure in tally.failures]
    has_answered = any(tally.answered for tally in tallies.values())
    if failures and not has_answered and may_be_misread(plan.options, plan.description):
        taken = ", ".join((plan.description.positional or [])[:3])
        raise InputError(
            f"{plan.source.name} takes ({taken}), and every call failed, the first with "
            f"{failures[0].reply.message}; if that is not the usual order, {SAY_WHAT_IT_TAKES}"
        )


def refuse_a_breakpoint(plan: Plan, tallies: Iterable[Tally], folder: Path) -> None:
    stops = [f for tally in tallies for f in tally.failures if is_at_breakpoint(f.finding)]
    if not stops:
        return
    stop = min(stops, key=lambda failure: failure.finding.problem.X.size)
    fault = saved(Explained(stop.finding, [stop]), plan, folder, "")
    advice = "Remove it, or pass over it with PYTHONBREAKPOINT=0."
    if fault.case:
        line = replay_line(fault.case, plan.source, plan.options)
        advice += f" For a prompt there, use pytest --pdb, or replay with --pdb:\n  {line}"
    error = AtBreakpoint(f"the solver stopped at a breakpoint. {advice}")
    error.case = fault.case
    raise error


def is_at_breakpoint(finding: Finding) -> bool:
    """A debugger that has no input quits at once, by this exception."""
    return finding.reply.raised is not None and finding.reply.raised.kind == "BdbQuit"
