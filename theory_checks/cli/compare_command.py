"""`theory-checks compare OLD [NEW]`."""

from argparse import ArgumentParser, Namespace

from theory_checks.cli.running import SOLVER, add_options, run_and_print
from theory_checks.options import VERSIONS, under


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help=SOLVER)
    parser.add_argument(
        "new",
        metavar="NEW",
        nargs="?",
        help="the same, after the change; OLD again if --old-revision or --old-python is given",
    )
    add_options(parser)
    add_options(parser, *under(VERSIONS))


def run(args: Namespace) -> int:
    return run_and_print(args, args.old, args.new)
