"""The kind of problem that a solver solves."""

from dataclasses import dataclass
from typing import Any

from theory_checks.errors import InputError, unknown
from theory_checks.problems import FORMS, Problem
from theory_checks.problems.penalties import L1, PENALTIES, Penalty

OPTIONS = ("sample_weight", "weights", "positive", "ridge", "responses")
"""What can be added to the objective. Each but the last is also the solver's keyword for it."""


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
    min_size: tuple[int, int] = (1, 1)

    def __post_init__(self) -> None:
        for what, names, known in (
            ("form", [self.form], FORMS),
            ("penalty", [self.penalty], PENALTIES),
            ("option", sorted(self.options), OPTIONS),
        ):
            for name in names:
                if name not in known:
                    raise unknown(what, name, known)
        asked = {name: name for name in self.options}
        if self.intercept:
            asked["intercept"] = "an intercept"
        if self.penalty != "l1":
            asked["penalty"] = f"the {self.penalty} penalty"
        if self.l1_ratio < 1:
            asked["l1_ratio"] = "l1_ratio"
        for part, name in sorted(asked.items()):
            if not self.takes(part):
                raise InputError(f"{name} is not modelled for the {self.form} form")
        unfit = self.options & {"weights", "positive"} - {*PENALTIES[self.penalty].keywords()}
        if "responses" in self.options and self.penalty != "l1":
            unfit = frozenset({"responses"})
        if unfit:
            raise InputError(f"{min(unfit)} is not modelled for the {self.penalty} penalty")
        if self.fixed_penalty and "positive" in self.options:
            object.__setattr__(self, "fixed_penalty", self.fixed_penalty.replace(positive=True))

    @property
    def problem_class(self) -> type[Problem]:
        return FORMS[self.form]

    def takes(self, part: str) -> bool:
        """Whether its form can have this part."""
        return self.problem_class.takes(part)

    @property
    def is_plain_l1(self) -> bool:
        return self.takes("lam") and self.penalty == "l1" and not self.options

    @property
    def needs_nonnegative_signal(self) -> bool:
        """Whether y must equal Xw for some w ≥ 0."""
        return "positive" in self.options and not self.takes("noise")

    def pose(self, level: float, penalty: Penalty, **data: Any) -> Problem:
        """The family's problem on these data. A form with no level ignores that."""
        if name := self.problem_class.level_name:
            data[name] = level
        if self.takes("penalty") or penalty != L1():
            data["penalty"] = penalty
        if self.weighted_ridge and "weights" in penalty.arguments():
            data["weighted_ridge"] = True
        if self.intercept:
            data["intercept"] = True
        return self.problem_class(**data).as_elastic_net(self.l1_ratio)

    def fit(self, n: int, d: int) -> tuple[int, int]:
        """The nearest size to n × d that the solver takes."""
        if self.max_size:
            n, d = min(n, self.max_size[0]), min(d, self.max_size[1])
        rows, columns = self.min_size
        fewest = columns + -columns % self.block
        return max(n, rows), self.columns or max(d - d % self.block, fewest)

    def __str__(self) -> str:
        extras = ["an intercept"] if self.intercept else []
        extras += sorted(self.options)
        if self.penalty != "l1":
            extras.append(f"the {self.penalty} penalty")
        if self.l1_ratio < 1:
            extras.append(f"l1_ratio {self.l1_ratio:g}")
        if self.weighted_ridge:
            extras.append("weights on the ridge term too")
        return f"{self.form} with {', '.join(extras)}" if extras else self.form
