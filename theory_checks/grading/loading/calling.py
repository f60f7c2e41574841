"""How an assignment's function is called, and where its answer is."""

from typing import Literal

from msgspec import Struct

from theory_checks.solvers.convention import Intercept

Value = str | int | float | bool
"""A literal, text in single quotes, or the name of a value that each instance supplies."""
SELF = "self."


class Calling(Struct, frozen=True, kw_only=True):
    """The part of an assignment that a submission's process is told."""

    function: str
    arguments: tuple[Value, ...] | None = None
    keywords: dict[str, Value] = {}
    constructor: tuple[Value, ...] | dict[str, Value] | None = None
    method: str = "fit"
    globals: dict[str, Value] = {}
    returns: tuple[str, ...] = ()
    attributes: dict[str, str] = {}
    intercept: Intercept = "none"
    columns: Literal["standardised", "unit", "any"] = "any"
    y_shape: Literal["vector", "column"] = "vector"
    transpose: bool = False
    sparse: bool = False

    def named(self) -> list[Value]:
        """Every value that the assignment passes."""
        first = self.constructor or ()
        passed = [*(first.values() if isinstance(first, dict) else first), *(self.arguments or ())]
        return [*passed, *self.keywords.values(), *self.globals.values()]

    def of_the_module(self) -> dict[str, Value]:
        return {name: item for name, item in self.globals.items() if not name.startswith(SELF)}

    def of_the_object(self) -> dict[str, Value]:
        """The `globals` that are attributes, such as self.X, by their own names."""
        named = self.globals.items()
        return {name.removeprefix(SELF): item for name, item in named if name.startswith(SELF)}

    def constant(self, n: int) -> float:
        """The entries of the first column, if that stands for the intercept."""
        return float(n**-0.5) if (self.intercept, self.columns) == ("first-column", "unit") else 1.0

    @property
    def returns_b(self) -> bool:
        return self.intercept == "separate" and ("b" in self.returns or not self.returns)
