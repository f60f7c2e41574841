"""The `--theory-*` options. Every pytest run in the environment loads this, so it is light."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import pytest

from theory_checks.errors import InputError
from theory_checks.options import add_flags, flag_of, given_in

if TYPE_CHECKING:
    from theory_checks.checking.team import Team

PREFIX = "theory_"
SOLVER_TESTS = Path(__file__).parent / "suite" / "test_solver.py"
SEARCH_OPTIONS = ("effort", "seed", "cases", "jobs", "scheduler")
"""These also apply to the search for counterexamples."""
SHARED_FOLDER = pytest.StashKey[str]()


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("theory-checks", "checking a Lasso solver").addoption
    add("--theory-solver", metavar="SOLVER", help="add its checks; name it as for `check`")
    add(
        "--theory-xfail",
        metavar="ID[=REASON]",
        action="append",
        help="expect this check to fail; pytest's xfail_strict applies (repeatable)",
    )
    add_flags(lambda heading: add, prefix=PREFIX)


def pytest_configure(config: pytest.Config) -> None:
    if not config.option.theory_solver:
        for name in given_in(config.option, PREFIX):
            if name not in SEARCH_OPTIONS:
                raise pytest.UsageError(f"{flag_of(name, PREFIX)} needs --theory-solver")
        if config.option.theory_xfail:
            raise pytest.UsageError("--theory-xfail needs --theory-solver")
    elif not any(_names_solver_tests(config, argument) for argument in config.args):
        config.args.append(str(SOLVER_TESTS))  # or the option would be silently ignored


def _names_solver_tests(config: pytest.Config, argument: str) -> bool:
    """Whether it names all of the solver's tests, or some by their node ids."""
    place = argument.partition("::")[0]
    if config.option.pyargs and place in ("theory_checks", "theory_checks.suite.test_solver"):
        return True
    return (config.invocation_params.dir / place).resolve() == SOLVER_TESTS.resolve()


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """Give the workers of pytest-xdist a folder in which to share their runs."""
    config = node.config
    if config.getoption("dist") == "each":  # the user asks for every run in every worker
        return
    if SHARED_FOLDER not in config.stash:
        folder = TemporaryDirectory(prefix="theory-checks-", ignore_cleanup_errors=True)
        config.add_cleanup(folder.cleanup)
        config.stash[SHARED_FOLDER] = folder.name
    node.workerinput["theory_checks_folder"] = config.stash[SHARED_FOLDER]


def team_of(config: pytest.Config) -> "Team | None":
    """The workers that this one shares its runs with. One on another machine has none."""
    from theory_checks.checking.team import Team

    given = getattr(config, "workerinput", {})
    folder = given.get("theory_checks_folder")
    return Team(Path(folder), given["workercount"]) if folder and Path(folder).is_dir() else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_finish(session: pytest.Session) -> None:
    if testing := sys.modules.get("theory_checks.testing"):
        testing.tell_checks(session.items, session.config, team_of(session.config))


def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    return (collection_path == SOLVER_TESTS and not config.option.theory_solver) or None


def search_options(config: pytest.Config) -> dict[str, Any]:
    given = given_in(config.option, PREFIX)
    return {name: given[name] for name in SEARCH_OPTIONS if name in given}


def pytest_pycollect_makeitem(
    collector: pytest.Module | pytest.Class, name: str, obj: object
) -> pytest.Function | None:
    """A conjecture whose name is a test's, such as `test_cone`, is a test."""
    conjectures = sys.modules.get("theory_checks.claims.conjecture")
    if not (conjectures and isinstance(obj, conjectures.Conjecture)):
        return None

    def test() -> None:
        from theory_checks.testing import assert_held
        from theory_checks.verification.verify import verify

        assert_held(verify([obj], **search_options(collector.config))[obj.id])

    vars(test).update(vars(obj.sides))  # its marks
    if not collector.funcnamefilter(name):
        return None
    return pytest.Function.from_parent(collector, name=name, callobj=test)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if metafunc.definition.path != SOLVER_TESTS:
        return
    from theory_checks.testing import parametrize_with_checks

    option = metafunc.config.option
    try:
        if not option.theory_solver:
            raise InputError("name the solver to check with --theory-solver")
        named = (text.partition("=") for text in option.theory_xfail or ())
        expected = {id: reason or "named by --theory-xfail" for id, _, reason in named}
        checks = parametrize_with_checks(
            option.theory_solver, expected_failures=expected, **given_in(option, PREFIX)
        )
    except InputError as error:
        # pytest would show the exception's cause as well, and its first line again in the summary.
        raise pytest.Collector.CollectError(f"theory-checks: {error}") from None
    metafunc.parametrize(*checks.args)
