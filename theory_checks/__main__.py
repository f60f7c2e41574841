"""`python -m theory_checks` is the `theory-checks` command."""

from theory_checks.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
