"""Saving a failure as a case, and reading a case back as a trial."""

import re
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

from theory_checks.checking.checks import CHECKS
from theory_checks.checking.checks.arrays import SPARSE_STORAGES
from theory_checks.errors import InputError, unknown
from theory_checks.io import json_files
from theory_checks.judging.check import PLAIN
from theory_checks.judging.finding import Finding
from theory_checks.judging.trial import Trial
from theory_checks.options import Options
from theory_checks.records.case import Case
from theory_checks.records.report import INPUTS
from theory_checks.solvers.convention import Convention
from theory_checks.solvers.sources import AtHand, Named


def case_of(finding: Finding, convention: Convention, options: Options) -> Case:
    best = finding.certificate.best or finding.solved.reference
    return _posing(
        finding.trial,
        note=finding.certificate.reason,
        suite=finding.trial.suite,
        may_crawl=finding.trial.excuses_crawling,
        loss=convention.loss,
        path=convention.path,
        accuracy=options.accuracy,
        tighten=convention.tightens,
        arguments=options.arguments,
        returns=options.returns,
        got_w=finding.w,
        got_b=finding.answer.b if finding.answer else None,
        best_w=best.w if best else None,
        best_b=best.b if best and finding.problem.intercept else None,
    )


def _posing(trial: Trial, **fields: Any) -> Case:
    if not trial.is_plain_call:
        fields["mode"] = trial.check.id
    if not trial.judges_optimum:
        fields["aspect"] = INPUTS if trial.judges_inputs else trial.check.id
    earlier = list(map(_posing, trial.earlier))
    return Case.posing(trial.problem, continues=trial.continues, earlier=earlier, **fields)


def read_case(path: str | Path) -> tuple[Case, Trial]:
    case = json_files.load(Case, path)
    return case, trial_of(case, path)


def trial_of(case: Case, path: str | Path) -> Trial:
    try:
        return replace(_trial(case), saved_as=str(path))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _trial(case: Case) -> Trial:
    checks = {
        each.id: each
        for check in (PLAIN, *CHECKS.values(), *SPARSE_STORAGES)
        for each in check.variants
    }
    name = case.mode if case.aspect in ("optimality", INPUTS) else case.aspect
    if name not in checks:
        raise unknown("mode or aspect", name, checks)
    return Trial(
        case.problem(),
        case.suite or "ordinary",
        checks[name],
        judges_inputs=case.aspect == INPUTS,
        earlier=tuple(map(_trial, case.earlier)),
        continues=case.continues,
        may_crawl=case.may_crawl,
        optional=checks[name].may_be_refused,
    )


def replay_line(case: str, source: Named | AtHand, options: Options) -> str:
    """A command that works when pasted or, for a solver that has no address, Python."""
    params = options.params
    address = source.name if isinstance(source, Named) else source.address()
    if address and all(map(_is_literal, params.values())):
        words = ["theory-checks", "replay", case, address]
        for name, value in params.items():
            words += ["--param", f"{name}={value!r}"]
        if options.timeout != Options().timeout:
            words += ["--timeout", f"{options.timeout:g}"]
        return shlex.join(words)
    solver = source.name.rpartition(".")[2]
    if address:
        solver = repr(address)
    elif not (solver.isidentifier() and callable(source.load().solver)):
        solver = "solve"
    extra = f", params={params!r}" if params else ""
    names = "from math import inf; " if re.search(r"\binf\b", extra) else ""
    return f"{names}import theory_checks as tc; print(tc.replay({case!r}, {solver}{extra}))"


def _is_literal(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_literal, value))
    return value is None or type(value) in (bool, int, float, str)
