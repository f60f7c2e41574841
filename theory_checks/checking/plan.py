"""Everything that is settled before the first call: the solver, its problem and its checks."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from theory_checks.checking.batches import Batch, batches_for
from theory_checks.checking.cases import read_case
from theory_checks.checking.checks import CHECKS
from theory_checks.checking.infer.by_experiment import identified
from theory_checks.checking.infer.from_parameters import mismatch
from theory_checks.checking.infer.refusal import refuse_on_probes
from theory_checks.checking.on_data import batch_on_data
from theory_checks.errors import InputError, unknown
from theory_checks.instances import Family
from theory_checks.io import json_files
from theory_checks.judging.judge import Judge
from theory_checks.options import Options
from theory_checks.records.report import SAVED
from theory_checks.solvers.convention import Convention
from theory_checks.solvers.messages import Description
from theory_checks.solvers.old_version import OldVersion
from theory_checks.solvers.process.launch import Interpreter
from theory_checks.solvers.process.runners import InProcess, Isolated, Runner
from theory_checks.solvers.sources import AtHand, Named


def isolated(source: Named | AtHand, options: Options) -> Isolated:
    if isinstance(source, OldVersion) and source.python:
        return Isolated(
            source, options.params, options.timeout, partial(Interpreter, source.python)
        )
    return Isolated(source, options.params, options.timeout)


@contextmanager
def running(source: Named | AtHand, options: Options) -> Iterator[Runner]:
    if options.isolate or isinstance(source, OldVersion):  # one process cannot hold both versions
        runner: Runner = isolated(source, options)
    else:
        runner = InProcess(source, options.params)
    try:
        yield runner
    finally:
        runner.stop()


@dataclass(frozen=True)
class Plan:
    source: Named | AtHand
    options: Options
    description: Description
    family: Family
    convention: Convention
    batches: tuple[Batch, ...]


def plan_for(source: Named | AtHand, options: Options, runner: Runner) -> Plan:
    """This calls an estimator a few times, to see what it solves."""
    capabilities = [id for id, check in CHECKS.items() if check.is_capability]
    for id in options.capabilities:
        if id not in capabilities:
            raise unknown("capability", id, capabilities)
    description = runner.describe()
    family, convention = identified(options, runner)
    refuse_on_probes(Judge(runner, convention, options.accuracy), family, description)
    for id in options.capabilities:
        if reason := CHECKS[id].misfit(family):
            raise InputError(reason)
    batches = []
    if options.cases is not None:
        batches.append(_saved_cases(Path(options.cases), family, description))
    if options.data:
        batches.append(batch_on_data(options.data, options, family))
    batches += batches_for(options, family, convention, description)
    return Plan(source, options, description, family, convention, tuple(batches))


def _saved_cases(folder: Path, family: Family, description: Description) -> Batch:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"--cases takes a folder, and {folder} is a file")
    paths = [path for path in sorted(folder.glob("*.json")) if not json_files.is_report(path)]
    trials, notes = [], [] if paths else [f"there are no cases in {folder}"]
    for path in paths:
        trial = read_case(path)[1]
        if reason := mismatch(trial.problem, family, description):
            notes.append(f"{path} was not run, since {reason}")
        else:
            trials.append(trial)
    return Batch(SAVED, len(trials), given=tuple(trials), notes=tuple(notes))
