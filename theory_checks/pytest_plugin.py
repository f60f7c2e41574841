"""The `--theory-*` options. Every pytest run in the environment loads this, so it is light."""

from pathlib import Path
from typing import Any

import pytest

from theory_checks.cli.check_options import SOLVER, add_check_options
from theory_checks.errors import InputError

PREFIX = "theory_"
SOLVER_TESTS = Path(__file__).parent / "suite" / "test_solver.py"


class _Prefixed:
    """Takes the command line's options, and declares each to pytest as --theory-OPTION."""

    def __init__(self, group: pytest.OptionGroup) -> None:
        self.group = group

    def add_argument_group(self, title: str) -> "_Prefixed":
        return self

    def add_argument(self, flag: str, **settings: Any) -> None:
        self.group.addoption("--theory-" + flag.removeprefix("--"), **settings)


def pytest_addoption(parser: pytest.Parser) -> None:
    options: Any = _Prefixed(parser.getgroup("theory-checks", "checking a Lasso solver"))
    options.add_argument("--solver", metavar="SOLVER", help=f"add the checks of {SOLVER}")
    add_check_options(options)


def _given(config: pytest.Config) -> dict[str, Any]:
    return {
        name.removeprefix(PREFIX): value
        for name, value in vars(config.option).items()
        if name.startswith(PREFIX) and value is not None
    }


def pytest_configure(config: pytest.Config) -> None:
    given = _given(config)
    if "solver" not in given:
        if given:
            flag = next(iter(given)).replace("_", "-")
            raise pytest.UsageError(f"--theory-{flag} needs --theory-solver")
    elif not (config.option.pyargs and "theory_checks" in config.args):
        config.args.append(str(SOLVER_TESTS))  # or the option would be silently ignored


def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    return (collection_path == SOLVER_TESTS and not config.option.theory_solver) or None


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if metafunc.definition.path != SOLVER_TESTS:
        return
    from theory_checks.testing import parametrize_with_checks

    given = _given(metafunc.config)
    try:
        if "solver" not in given:
            raise InputError("name the solver to check with --theory-solver")
        metafunc.parametrize(*parametrize_with_checks(given.pop("solver"), **given).args)
    except InputError as error:
        pytest.fail(f"theory-checks: {error}", pytrace=False)
