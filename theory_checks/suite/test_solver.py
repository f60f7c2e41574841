"""The checks of the solver that `--theory-solver` names. The plugin supplies them."""

from collections.abc import Callable


def test_solver(check: Callable[[], None]) -> None:
    __tracebackhide__ = True
    check()
