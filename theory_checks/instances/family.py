"""The kind of problem that a solver solves."""

from dataclasses import dataclass
from typing import Any

from theory_checks.errors import InputError, unknown
from theory_checks.problems import FORMS, Problem
from theory_checks.problems.penalties import PENALTIES, Penalty

OPTIONS = ("sample_weight", "weights", "positive", "ridge", "responses")
"""What can be added to the objective. Each but the last is also the solver's keyword for it."""

_PENALIZED, _LASSO = ("penalized",), ("penalized", "constrained")


@dataclass(frozen=True)
class Family:
    form: str = "penalized"
    intercept: bool = False
    penalty: str = "l1"
    options: frozenset[str] = frozenset()
    l1_ratio: float = 1.0
    """Below 1, an elastic net whose ridge term is lam·(1 − l1_ratio)/l1_ratio."""
    weighted_ridge: bool = False
    """Whether the penalty's weights multiply that ridge term too."""
    fixed_penalty: Penalty | None = None
    """A structure that the solver already has, in place of a random one per instance."""
    columns: int | None = None
    """The only d that the solver's own structure fits."""
    block: int = 1
    """Above 1, the size of the consecutive groups that the solver forms by itself."""
    max_size: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        for what, names, known in (
            ("form", [self.form], FORMS),
            ("penalty", [self.penalty], PENALTIES),
            ("option", sorted(self.options), OPTIONS),
        ):
            for name in names:
                if name not in known:
                    raise unknown(what, name, known)
        # Each of these is modelled for the forms and penalties listed, and for no others.
        for present, name, forms, penalties in (
            (self.intercept, "an intercept", _LASSO, PENALTIES),
            (self.penalty != "l1", f"the {self.penalty} penalty", _PENALIZED, PENALTIES),
            (self.l1_ratio < 1, "l1_ratio", _PENALIZED, PENALTIES),
            ("sample_weight" in self.options, "sample_weight", _LASSO, PENALTIES),
            ("ridge" in self.options, "ridge", _PENALIZED, PENALTIES),
            ("weights" in self.options, "weights", _PENALIZED, ("l1", "groups", "tree")),
            ("positive" in self.options, "positive", _PENALIZED, ("l1", "groups")),
            ("responses" in self.options, "responses", _PENALIZED, ("l1",)),
        ):
            if present and self.form not in forms:
                raise InputError(f"{name} is not modelled for the {self.form} form")
            if present and self.penalty not in penalties:
                raise InputError(f"{name} is not modelled for the {self.penalty} penalty")
        if {"positive", "responses"} <= self.options:
            raise InputError("positive is not modelled for several responses")

    def pose(self, **arguments: Any) -> Problem:
        if self.l1_ratio < 1:
            arguments["ridge"] = arguments["lam"] * (1 - self.l1_ratio) / self.l1_ratio
        if self.weighted_ridge and "weights" in arguments["penalty"].arguments():
            arguments["weighted_ridge"] = True
        if self.intercept:
            arguments["intercept"] = True
        return FORMS[self.form](**arguments)

    def fit(self, n: int, d: int) -> tuple[int, int]:
        """The nearest size to n × d that the solver takes."""
        if self.max_size:
            n, d = min(n, self.max_size[0]), min(d, self.max_size[1])
        return n, self.columns or max(d - d % self.block, self.block)

    def __str__(self) -> str:
        extras = ["an intercept"] * self.intercept + sorted(self.options)
        extras += [f"the {self.penalty} penalty"] * (self.penalty != "l1")
        extras += [f"l1_ratio {self.l1_ratio:g}"] * (self.l1_ratio < 1)
        if self.weighted_ridge:
            extras.append("weights on the ridge term too")
        return self.form + (" with " + ", ".join(extras) if extras else "")
