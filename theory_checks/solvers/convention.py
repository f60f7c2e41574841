"""How a solver is called, and where its answer is. `check` and `grade` both describe it so."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from typing import Self

Value = str | int | float | bool
"""A literal, text in single quotes, or the name of a value that each instance supplies."""
SELF = "self."
Offer = Literal[
    # What it reports, and its methods.
    "gap",
    "grid",
    "folds",
    "attributes",
    "path",
    "predict",
    "set-params",
    # What it can be given.
    "limit",
    "positive",
    "sample_weight",
    "sparse",
]


@dataclass(frozen=True, kw_only=True)
class Calling:
    """The part of a convention that an assignment file spells out, under these keys."""

    arguments: tuple[Value, ...] | None = None
    keywords: dict[str, Value] = field(default_factory=dict)
    constructor: tuple[Value, ...] | dict[str, Value] | None = None
    method: str = "fit"
    globals: dict[str, Value] = field(default_factory=dict)
    returns: tuple[str, ...] = ()
    attributes: dict[str, str] = field(default_factory=dict)
    intercept: Literal["none", "separate", "first-column"] = "none"
    columns: Literal["standardised", "unit", "any"] = "any"
    y_shape: Literal["vector", "column"] = "vector"
    transpose: bool = False
    sparse: bool = False
    loss: str = "1/2N"

    def but(self, **changes: Any) -> "Self":
        return replace(self, **changes)

    def passed(self) -> list[Value]:
        """Every value that it passes by name or position."""
        first = self.constructor or ()
        passed = [*(first.values() if isinstance(first, dict) else first), *(self.arguments or ())]
        return [*passed, *self.keywords.values(), *self.globals.values()]

    def module_globals(self) -> dict[str, Value]:
        return {name: item for name, item in self.globals.items() if not name.startswith(SELF)}

    def object_globals(self) -> dict[str, Value]:
        """The `globals` that are attributes, such as self.X, by their own names."""
        named = self.globals.items()
        return {name.removeprefix(SELF): item for name, item in named if name.startswith(SELF)}

    def constant(self, n: int) -> float:
        """The entries of the first column, if that stands for the intercept."""
        return float(n**-0.5) if (self.intercept, self.columns) == ("first-column", "unit") else 1.0

    @property
    def returns_b(self) -> bool:
        return self.intercept == "separate" and ("b" in self.returns or not self.returns)


@dataclass(frozen=True, kw_only=True)
class Convention(Calling):
    level_name: str | None = "lam"
    """By this the level goes among the `arguments`, or among an estimator's parameters."""
    l1_ratio: float = 1.0
    """Below 1, the solver is given lam / l1_ratio, as scikit-learn's elastic net is."""
    built_in: tuple[str, ...] = ()
    """The parts of a problem, such as "groups", that it knows. The others it gets as keywords."""
    settings: dict[str, Any] = field(default_factory=dict)
    """Parameters that the problem dictates, such as an estimator's fit_intercept."""
    path: bool = False
    """Whether a function always takes a decreasing array of lam, and returns a matrix."""
    overwrites_data: bool = False
    """Whether it has leave to change X and y, which copy_X=False gives an estimator."""
    guesses: bool = False
    """Whether what the keys leave open is guessed from names and shapes, as homework needs."""
    attribute: int = 0
    """Which to take, of an object's attributes of unusual names that have the shape of w."""
    b_at: Literal["first", "last"] | None = None
    """Where b is in a vector that holds w too. If None, that is judged from each answer."""
    chooses: bool = False
    """Whether it chooses its own level, as by cross-validation. `level_name` then takes a grid."""
    offers: tuple[Offer, ...] = ()
    """What there is to check beside its answer."""

    tolerances: dict[str, float] = field(default_factory=dict)
    limits: dict[str, float] = field(default_factory=dict)
    """The parameters that say when it stops: tolerances, and limits on iterations."""
    pinned: tuple[str, ...] = ()
    """The parameters that the user has set."""
    tightens: bool = False
    """Whether a miss is tried again, with those that the user has not set made stricter."""

    min_size: tuple[int, int] = (1, 1)
    skipped: tuple[str, ...] = ()
    """The properties of the problems that it does not take."""

    def free(self, parameters: dict[str, float]) -> dict[str, float]:
        """Those that a check may change."""
        return {name: value for name, value in parameters.items() if name not in self.pinned}

    @property
    def levels(self) -> tuple[Value | None, ...]:
        """The words that stand for the level among the `arguments`."""
        return self.level_name, "lams"

    def without_level(self) -> "Self":
        """The same call, less the keyword that passes the level."""
        return self.but(keywords={k: v for k, v in self.keywords.items() if v not in self.levels})
