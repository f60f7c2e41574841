"""`theory-checks inspect`: which guarantees apply to a user's own design."""

from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a table: CSV or other text, xlsx, libsvm, npz or mat")
    add("--target", metavar="COLUMN", help="the response, by name or by position from 1")
    add("--select", action="append", metavar="COLUMN", help="make X of these columns alone")
    add("--drop", action="append", metavar="COLUMN", help="leave this column out")
    add(
        "--support",
        action="append",
        metavar="COLUMNS",
        help="names with commas between them (default: the columns that the Lasso selects)",
    )
    add("--lam", type=float, help="for the loss factor 1/2N (default: a tenth of lam_max)")
    add("--sigma", type=float, help="the noise's standard deviation (default: estimated)")
    add("--intercept", action="store_true", help="centre the response and the columns")
    add("--standardize", action="store_true", help="scale each column to a root mean square of 1")
    add("--json", metavar="FILE", help="also write the figures to this file")


def run(args: Namespace) -> int:
    from theory_checks.notebook.inspection import inspect

    columns = ("target", "select", "drop", "support")
    options = (*columns, "lam", "sigma", "intercept", "standardize", "json")
    print(inspect(args.file, **{name: getattr(args, name) for name in options}))
    return 0
