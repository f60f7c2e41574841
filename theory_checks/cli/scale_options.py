"""The options of every command that runs independent tasks."""

from argparse import ArgumentParser


def add_scale_options(parser: ArgumentParser) -> None:
    """Add `--jobs` and `--scheduler`, whose values go to `parallel.run_tasks` as they are."""
    parser.add_argument(
        "--jobs", type=int, metavar="N", help="processes to use; results do not depend on it"
    )
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="use the Dask cluster at tcp://HOST:PORT instead"
    )
