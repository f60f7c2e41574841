"""`theory-checks replay CASE SOLVER`."""

from argparse import ArgumentParser, Namespace

from theory_checks import api
from theory_checks.cli.running import SOLVER, add_options, print_report, set_up_environment
from theory_checks.options import given_in


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("case", metavar="CASE", help="a saved case, with its loss and accuracy")
    parser.add_argument(
        "solver",
        nargs="?",
        metavar="SOLVER",
        help=f"{SOLVER}. For a counterexample, it is the file of its conjecture, "
        "or nothing if its claim is in the catalog",
    )
    add_options(parser, "arguments", "returns", "params", "loss", "accuracy", "timeout")
    parser.add_argument(
        "--pdb",
        action="store_true",
        help="call the solver in this process, under the debugger, with no time limit",
    )


def run(args: Namespace) -> int:
    set_up_environment()
    return print_report(api.replay(args.case, args.solver, pdb=args.pdb, **given_in(args)))
