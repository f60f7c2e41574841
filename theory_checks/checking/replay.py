"""Running a solver on a saved case."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from attrs import evolve

from theory_checks.checking.cases import trial_of
from theory_checks.checking.debugging import debugged
from theory_checks.checking.guarantees import lost_guarantee
from theory_checks.checking.infer.by_experiment import identified
from theory_checks.checking.infer.from_parameters import mismatch
from theory_checks.checking.misuse import is_at_breakpoint
from theory_checks.checking.plan import running
from theory_checks.checking.provenance import code_of
from theory_checks.diagnosis.triage import Explained
from theory_checks.errors import InputError
from theory_checks.judging.finding import Failure
from theory_checks.judging.judge import Judge
from theory_checks.options import Options
from theory_checks.outcome import Verdict
from theory_checks.problems.penalties import L1
from theory_checks.records.case import Case
from theory_checks.records.report import LARGEST_ERROR, Report, Result, versions
from theory_checks.reports.evidence import EXCUSES, fault_of
from theory_checks.solvers.process.watched import Watched
from theory_checks.solvers.sources import source_of


def replay(path: str | Path, case: Case, solver: Any, pdb: bool, **keywords: Any) -> Report:
    trial = trial_of(case, path)
    problem, source = trial.problem, source_of(solver)
    penalty = problem.penalty
    saved = {
        "loss": case.loss,
        "accuracy": case.accuracy,
        "tighten": case.tighten and keywords.get("accuracy") is None,
        "arguments": case.arguments,
        "returns": case.returns,
        "capability": "path" if case.path else (),
    }
    given = {name: value for name, value in keywords.items() if value is not None}
    options = Options.of(**saved | given, form=case.form, intercept=case.intercept)
    watched = Watched(source, options.params) if pdb else None
    with nullcontext(watched) if watched else running(source, options) as runner:
        description = runner.describe()
        tied = "l1_ratio" in (
            description.parameters if description.is_estimator else options.params
        )
        extras = {"sample_weight", "weights", "positive"} & {*problem.solver_keywords("1/2N", 1)}
        if problem.ridge and not tied:
            extras.add("ridge")
        if problem.y.ndim > 1:
            extras.add("responses")
        # A function that does not take the structure as keywords can only have it built in.
        is_told = description.takes_any or not description.names.isdisjoint(penalty.arguments())
        kind = penalty.kind if is_told or penalty == L1() else penalty
        options = evolve(options, penalty=kind, option=sorted(extras))
        family, convention = identified(options, runner)
        if reason := mismatch(problem, family, description):
            raise InputError(f"{path} is not a problem that {source.name} solves: {reason}")
        judge = Judge(runner, convention, options.accuracy)
        finding = debugged(judge, watched, trial) if watched else judge.ask_afresh(trial)

    if finding and is_at_breakpoint(finding):
        if options.isolate:
            print("The solver has a breakpoint, so it is run as with --pdb.", file=sys.stderr)
            return replay(path, case, solver, True, **keywords)
        finding = None

    faults, undecided = [], None
    if finding is None:
        undecided = "the call was ended in the debugger, before the solver had answered"
    elif finding.verdict.is_fault:
        explained = Explained(finding, [Failure(finding, "replay")])
        loses = lost_guarantee(finding, options.accuracy)
        faults.append(fault_of(explained, convention, options.accuracy, loses))
    elif not finding.verdict:
        undecided = EXCUSES[finding.excuse] if finding.excuse else finding.certificate.reason
    verdict = finding.verdict if finding else Verdict.INCONCLUSIVE
    result = Result.of("replay", {verdict: 1}, case=str(path))
    if finding and finding.answer:
        result.worst_excess = min(finding.certificate.excess, LARGEST_ERROR)
    return Report(
        passed=verdict is Verdict.HOLDS,
        instances=1,
        solver=source.name,
        objective=str(family),
        options=options.plain(),
        versions=versions() | description.version,
        code=code_of(source, options.params, description.home, runner.imported),
        undecided=undecided,
        results=[result],
        faults=faults,
    )
