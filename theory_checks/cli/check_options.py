"""The options that `check`, `compare` and `replay` share, and the way they run."""

import ast
import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import Any

from theory_checks.cli.scale_options import add_scale_options

SOLVER = "FILE.py (its solve), FILE.py:NAME or module:NAME; a function or an estimator class"


def parameter(text: str) -> tuple[str, Any]:
    """KEY=VALUE, where VALUE is a Python literal, or else text."""
    key, equals, value = map(str.strip, text.partition("="))
    if not (equals and key.isidentifier()):
        raise ArgumentTypeError(f"{text!r} is not KEY=VALUE")
    if value.lower() in ("true", "false", "none"):
        value = value.capitalize()
    try:
        return key, float(value) if value.lower() == "inf" else ast.literal_eval(value)
    except (ValueError, SyntaxError, TypeError):
        return key, value


def add_call_options(parser: Any) -> None:
    add = parser.add_argument
    add(
        "--param",
        action="append",
        type=parameter,
        metavar="KEY=VALUE",
        help="a keyword for the function, or a parameter of the estimator (repeatable)",
    )
    add("--loss", metavar="L", help="its factor on the squared loss: 1/2N (default), 1/N, 1/2 or 1")
    add("--accuracy", type=float, metavar="A", help="what it promises, relative (default 1e-6)")
    add("--timeout", type=float, metavar="SECONDS", help="for each call (default 10)")


def add_check_options(parser: ArgumentParser) -> None:
    solver = parser.add_argument_group("what the solver solves")
    add = solver.add_argument
    add("--form", metavar="F", help="penalized (default), constrained or basis-pursuit")
    add("--intercept", action="store_true", default=None, help="a function then returns (w, b)")
    add("--penalty", metavar="P", help="l1 (default), groups, fused, intervals or tree")
    add(
        "--option",
        action="append",
        metavar="O",
        help="sample_weight, weights, positive, ridge or responses (repeatable)",
    )
    add(
        "--capability",
        action="append",
        metavar="C",
        help="float32, read-only, integer, sparse, exact-zeros, path or warm-start (repeatable)",
    )
    add_call_options(solver)

    add = parser.add_argument_group("what it is tried on").add_argument
    add(
        "--suite",
        action="append",
        metavar="S",
        help="ordinary, edge, hard (the default three) or extreme",
    )
    add("--effort", metavar="E", help="quick, standard (default) or thorough")
    add("--seed", type=int, metavar="N", help="of the search; the corpus is fixed (default 0)")
    add("--max-size", metavar="NxD", help="leave out larger problems")
    add("--time-budget", type=float, metavar="SECONDS", help="leave out what does not fit")
    add("--data", metavar="FILE", help="your own table (CSV, xlsx or npz), along a grid of lam")
    add("--target", metavar="COLUMN", help="the column of --data that is y")
    add(
        "--cases",
        metavar="DIR",
        help="rerun the cases in this folder first, and save new ones there",
    )
    add("--baseline", metavar="REPORT.json", help="accept the failures of this earlier report")

    add = parser.add_argument_group("reports").add_argument
    for kind in ("json", "junit", "html"):
        add(f"--{kind}", metavar="FILE")
    add_scale_options(parser)


def run_and_print(function: str, *positional: str, args: Namespace) -> int:
    """Call a function of `theory_checks.api` with the options, and print its report."""
    from theory_checks import api
    from theory_checks.cli.progress import progress
    from theory_checks.parallel import ONE_THREAD

    # Hypothesis keeps no examples for us, but it caches its scans, by default in the user's folder.
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    defaults = ONE_THREAD | {"HYPOTHESIS_STORAGE_DIRECTORY": f"{cache}/theory-checks"}
    os.environ.update(defaults | dict(os.environ))
    ours = ("command", "run", "solver", "old", "new", "case", "assignment")
    options = {k: v for k, v in vars(args).items() if k not in ours and v is not None}
    with progress() as shown:
        options |= {} if function == "replay" else {"progress": shown}
        report = getattr(api, function)(*positional, **options)

    from theory_checks.reports import terminal

    print(terminal.text(report))
    return int(report.exit_code)
