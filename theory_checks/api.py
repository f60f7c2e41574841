"""`tc.check`, `tc.compare` and `tc.replay`: the commands as functions."""

from pathlib import Path
from typing import Any

from theory_checks.engine import compare as comparison
from theory_checks.engine.options import Options
from theory_checks.engine.plan import Plan, running
from theory_checks.engine.replay import replay
from theory_checks.engine.report import Report
from theory_checks.engine.run import Progress, run
from theory_checks.reports.outputs import Outputs
from theory_checks.solvers.sources import source_of

__all__ = ["check", "compare", "replay"]

File = str | Path | None


def check(
    solver: Any,
    form: str = "penalized",
    *,
    json: File = None,
    junit: File = None,
    html: File = None,
    progress: Progress | None = None,
    **options: Any,
) -> Report:
    """Judge a function, an estimator, or a solver named as on the command line.

    The keywords are the options of `theory-checks check`. With `isolate=False` the solver is
    called in this process, for debuggers and coverage.
    """
    source, settled = source_of(solver), Options.of(form=form, **options)
    outputs = Outputs(json, junit, html, settled)
    with running(source, settled) as runner:
        return outputs.write(run(Plan.of(source, settled, runner), runner, progress))


def compare(
    old: Any,
    new: Any,
    *,
    json: File = None,
    junit: File = None,
    html: File = None,
    progress: Progress | None = None,
    **options: Any,
) -> Report:
    """Run both on the same instances. It passes unless `new` fails where `old` does not."""
    settled = Options.of(**options)
    outputs = Outputs(json, junit, html, settled)
    return outputs.write(comparison.compare(old, new, settled, progress))
