"""What `check`, `compare` and `replay` share: their flags, their progress and their output."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from theory_checks import api
from theory_checks.options import add_flags, given_in
from theory_checks.parallel import ONE_THREAD

if TYPE_CHECKING:
    from theory_checks.records.report import Report

SOLVER = "FILE.py (its solve), FILE.py:NAME or module:NAME; a function or an estimator class"


def add_options(parser: ArgumentParser, *names: str) -> None:
    """The flags of these options, or of all."""
    group = cache(parser.add_argument_group)
    add_flags(lambda heading: group(heading).add_argument, *names)


def set_up_environment() -> None:
    # Hypothesis keeps no examples for us, but it caches its scans, by default in the user's folder.
    cache_home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    defaults = ONE_THREAD | {"HYPOTHESIS_STORAGE_DIRECTORY": f"{cache_home}/theory-checks"}
    os.environ.update(defaults | dict(os.environ))


def run_and_print(args: Namespace, *solvers: str | None) -> int:
    set_up_environment()
    with progress_shown() as shown:
        report = api.run(solvers, given_in(args), shown)
    return print_report(report)


def print_report(report: "Report") -> int:
    from theory_checks.reports import terminal

    print(report if report.is_of_claims else terminal.text(report))
    return report.exit_code


@contextmanager
def progress_shown() -> Iterator[Callable[[str, int, int], None]]:
    """On standard error: a bar on a terminal, and in a log one line for each check as it starts."""
    if not sys.stderr.isatty():
        started = set()

        def log(stage: str, done: int, total: int) -> None:
            if stage not in started:
                started.add(stage)
                print(f"[{done / total:4.0%}] {stage}", file=sys.stderr, flush=True)

        yield log
        return

    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("starting", total=None)
        yield lambda stage, done, total: bar.update(
            task, description=f"{stage:<24}", completed=done, total=total
        )
