"""The `theory-checks` program, which `python -m theory_checks` also runs."""

import gc

from theory_checks.cli import main


def program() -> int:
    # A run makes many small objects and few cycles, and at its end all of them go anyway.
    gc.set_threshold(100_000)
    code = main()
    gc.freeze()
    return code


if __name__ == "__main__":
    raise SystemExit(program())
