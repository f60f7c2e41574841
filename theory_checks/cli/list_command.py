"""`theory-checks list`: the claims, one to a line."""

from argparse import ArgumentParser, Namespace

from theory_checks.reports.catalog import listing


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "`theory-checks explain CLAIM` says more about one."


def run(args: Namespace) -> int:
    print(listing())
    return 0
