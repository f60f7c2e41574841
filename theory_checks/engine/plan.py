"""Everything that is settled before the first call: the solver, its problem and its checks."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from theory_checks.engine import stored
from theory_checks.engine.case import read_case
from theory_checks.engine.causes.stopping import BUDGET, TOLERANCE
from theory_checks.engine.checks import SAVED, Check, checks_for
from theory_checks.engine.diagnose import probes
from theory_checks.engine.examiner import Examiner
from theory_checks.engine.objective import MODELLED, mismatch, read_objective
from theory_checks.engine.options import Options
from theory_checks.engine.trial import Trial
from theory_checks.errors import InputError
from theory_checks.instances import Family, Spec, build
from theory_checks.instances.build import on_data
from theory_checks.outcome import Verdict
from theory_checks.solvers.convention import Convention
from theory_checks.solvers.messages import Description, Mode, Trouble
from theory_checks.solvers.runners import InProcess, Isolated, Runner
from theory_checks.solvers.sources import Given, Named

GRID = {"quick": 8, "standard": 20, "thorough": 100}
METHOD = re.compile(
    r"step|rho|rate|seed|random|verbos|solver|method|select|precompute|copy|warm|screen|prune|"
    r"accel|momentum|restart|cache|strategy",
    re.IGNORECASE,
)
"""Parameters that choose how the optimum is sought, and not which."""


@contextmanager
def running(source: Named | Given, options: Options) -> Iterator[Runner]:
    if options.isolate:
        runner: Runner = Isolated(source, options.params, options.timeout)
    else:
        runner = InProcess(source, options.params)
    try:
        yield runner
    finally:
        runner.stop()


@dataclass(frozen=True)
class Plan:
    source: Named | Given
    options: Options
    description: Description
    family: Family
    convention: Convention
    checks: list[Check]
    notes: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, source: Named | Given, options: Options, runner: Runner) -> Plan:
        description = runner.describe()
        family, convention = read_objective(options, description)
        if _wants_several_responses(Examiner(runner, convention, 0.5), family, description):
            options = replace(options, options=(*options.options, "responses"))
            family, convention = read_objective(options, description)
        if "path" in options.capabilities and family.form == "basis-pursuit":
            raise InputError("basis pursuit has no path")
        if "exact-zeros" in options.capabilities and (
            family.form != "penalized" or family.penalty != "l1" or "responses" in family.options
        ):
            raise InputError("exact-zeros is checked only for the l1 penalty on one response")
        plan = cls(source, options, description, family, convention, [])
        plan.checks.extend([*plan._saved_cases(), *plan._data()])
        plan.checks.extend(checks_for(options, family, convention, description))
        return plan

    @property
    def watches_inputs(self) -> bool:
        """copy_X=False is how an estimator is given leave to overwrite X."""
        return self.description.parameters.get("copy_X") is not False

    def _saved_cases(self) -> Iterator[Check]:
        if self.options.cases is None:
            return
        folder, trials = Path(self.options.cases), []
        if folder.exists() and not folder.is_dir():
            raise InputError(f"--cases takes a folder, and {folder} is a file")
        paths = [path for path in sorted(folder.glob("*.json")) if not stored.is_report(path)]
        for path in paths:
            trial = read_case(path)[1]
            if reason := mismatch(trial.problem, self.family, self.description):
                self.notes[SAVED] = f"{path} was not run, since {reason}"
            else:
                trials.append(trial)
        if not paths:
            self.notes[SAVED] = f"there are no cases in {folder}"
        yield Check(SAVED, len(trials), trials=tuple(trials))

    def _data(self) -> Iterator[Check]:
        if self.options.data and self.options.target is not None:
            from theory_checks.instances.tables import read_table

            table = read_table(self.options.data, self.options.target)
            problems = on_data(table.X, table.y, self.family, GRID[self.options.effort])
            trials = tuple(Trial(problem, "data") for problem in problems)
            yield Check("optimality-data", len(trials), trials=trials)

    def refuse_other_objectives(self, examiner: Examiner) -> None:
        """Before an estimator is accused: is it right once an unknown parameter is put back?"""
        for name, default in self.description.customised.items():
            known = name in (*MODELLED, "alpha") or any(
                pattern.search(name) for pattern in (METHOD, BUDGET, TOLERANCE)
            )
            if known or not self.description.is_estimator:
                continue
            wrong = [f for f in probes(examiner, self.family, Mode.PLAIN) if f.verdict.is_fault]
            cured = (examiner.judge(replace(f.trial, settings={name: default})) for f in wrong)
            if len(wrong) > 3 and all(found.verdict is Verdict.HOLDS for found in cured):
                raise InputError(
                    f"{name}={self.description.parameters[name]!r} changes the objective in a way "
                    f"that is not modelled: the answers are optimal with {name}={default!r}"
                )

    def replay_line(self, case: str) -> str:
        """A command that works when pasted or, for a solver that has no address, Python."""
        source, params = self.source, self.options.params
        address = source.name if isinstance(source, Named) else source.address()
        timeout = self.options.timeout != Options.timeout
        if address and all(map(_is_literal, params.values())):
            words = ["theory-checks", "replay", case, address]
            for name, value in params.items():
                words += ["--param", f"{name}={value!r}"]
            return shlex.join(words + ["--timeout", f"{self.options.timeout:g}"] * timeout)
        solver = repr(address) if address else source.name.rpartition(".")[2]
        solver = (
            solver if address or (solver.isidentifier() and callable(source.load())) else "solve"
        )
        extra = f", params={params!r}" if params else ""
        return f"import theory_checks as tc; print(tc.replay({case!r}, {solver}{extra}))"


def _is_literal(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_literal, value))
    return value is None or type(value) in (bool, int, float, str)


def _wants_several_responses(examiner: Examiner, family: Family, description: Description) -> bool:
    """Whether an estimator refuses a vector y and takes a matrix, which its tags may not say."""
    plain = family.form == "penalized" and family.penalty == "l1" and not family.options
    if not (description.is_estimator and plain):
        return False

    def refuses(family: Family) -> bool:
        problem = build(Spec("ordinary", 8, 3, 0), family).problem
        return examiner.judge(Trial(problem)).reply.trouble is Trouble.RAISED

    return refuses(family) and not refuses(replace(family, options=frozenset({"responses"})))
