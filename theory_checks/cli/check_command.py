"""`theory-checks check SOLVER`."""

from argparse import ArgumentParser, Namespace

from theory_checks.cli.check_options import SOLVER, add_check_options, run_and_print
from theory_checks.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("solver", metavar="SOLVER", help=SOLVER)
    parser.add_argument(
        "--assignment", metavar="FILE.toml", help="for students: try the practice instances"
    )
    add_check_options(parser)


def run(args: Namespace) -> int:
    if args.assignment is None:
        return run_and_print("check", args.solver, args=args)
    given = {name for name, value in vars(args).items() if value is not None}
    if others := sorted(given - {"command", "run", "solver", "assignment"}):
        flag = others[0].replace("_", "-")
        raise InputError(f"--{flag} does not go with --assignment, which sets the whole check")
    from theory_checks.grading import practice

    return practice.run(args.solver, args.assignment)
