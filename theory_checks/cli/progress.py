"""The progress of a run, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """A bar on a terminal, and in a log one line for each check as it starts."""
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
        task = bar.add_task("loading the solver", total=None)
        yield lambda stage, done, total: bar.update(
            task, description=f"{stage:<24}", completed=done, total=total
        )
