"""Getting a debugger's prompt in a solver, on a case that it fails."""

import pdb
import sys
from contextlib import suppress
from dataclasses import replace
from types import FrameType

from theory_checks.checking.infer.by_experiment import identified
from theory_checks.checking.plan import running
from theory_checks.judging.finding import Finding
from theory_checks.judging.judge import Judge
from theory_checks.judging.trial import Trial
from theory_checks.options import Options
from theory_checks.solvers.messages import Trouble
from theory_checks.solvers.process.watched import Watch, Watched
from theory_checks.solvers.sources import AtHand, Named

FATAL = (Trouble.DIED, Trouble.TIMED_OUT)


class _TurnedBack(BaseException):
    """It ends a call before the solver's first line."""


def debugged(judge: Judge, runner: Watched, trial: Trial) -> Finding | None:
    """The finding, with a prompt on the way. It is None if the user ended the call."""
    watch = runner.watch(Watch(), len(trial.earlier))
    try:
        finding = judge.ask_afresh(trial)
    except KeyboardInterrupt as interrupt:
        if watch.frame is None:
            raise
        watch.error = interrupt
        _post_mortem(watch, "It was interrupted here.")
        return None
    if watch.was_quit:
        return None
    if watch.error:
        _post_mortem(watch, f"Post-mortem of {finding.reply.message}")
    elif finding.verdict.is_fault and not watch.debuggers:
        _step_through(judge, runner, finding)
    return finding


def _post_mortem(watch: Watch, heading: str) -> None:
    print(heading, file=sys.stderr)
    debugger = pdb.Pdb(nosigint=True)
    debugger.reset()
    debugger.interaction(None, watch.traceback)


def _step_through(judge: Judge, runner: Watched, finding: Finding) -> None:
    """Make the call again. The first verdict stands, whatever is done at the prompt."""

    def stop(frame: FrameType) -> None:
        print(f"The call fails: {finding.certificate.reason}", file=sys.stderr)
        print("Here it is again, from its first line.", file=sys.stderr)
        pdb.Pdb().set_trace(frame)

    watch = runner.watch(Watch(on_entry=stop), len(finding.trial.earlier))
    judge.ask_afresh(finding.trial)
    if watch.frame is None:
        print(
            "There is no prompt, since the call runs no Python code of the solver's.",
            file=sys.stderr,
        )


def watched_call(
    source: Named | AtHand, options: Options, trial: Trial, *, is_fatal: bool, stops: bool
) -> Watch:
    """The trial in this process, to keep the solver's frames. `stops` heeds its breakpoints.

    A call that crashes or hangs is ended on entry, so its frame has the arguments and no more.
    """
    with running(source, options) as own:
        _, convention = identified(options, own)
        judge = Judge(own, convention, options.accuracy)
        is_fatal = is_fatal or any(judge.ask(call).reply.trouble in FATAL for call in trial.earlier)
    runner = Watched(source, options.params)
    watch = Watch(heeds_breakpoints=stops)
    if is_fatal:
        watch, trial = Watch(on_entry=_turn_back, sees_wrappers=True), replace(trial, earlier=())
        if not runner.entries(trial.check.call.is_path):
            return watch
    runner.watch(watch, len(trial.earlier))
    # A judge might make further calls, which are not known to be safe in this process.
    with suppress(_TurnedBack):
        for call in (*trial.earlier, trial):
            runner.send(call.request(convention), convention)
    return watch


def _turn_back(frame: FrameType) -> None:
    raise _TurnedBack
