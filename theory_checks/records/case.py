"""A problem as a file, with the evidence of a failure if it is one."""

from __future__ import annotations

from typing import Any

from msgspec import Struct, defstruct

from theory_checks.errors import InputError, unknown
from theory_checks.io.json_files import Stored
from theory_checks.numerics.arrays import Sparse
from theory_checks.problems import FORMS, Problem
from theory_checks.problems.penalties import PENALTIES

CASES = "counterexamples"
"""The folder in which cases are saved, unless another is named."""


class SparseColumns(Struct):
    """A matrix in compressed sparse columns, under SciPy's names."""

    shape: tuple[int, int]
    indptr: list[int]
    indices: list[int]
    data: list[float]

    @classmethod
    def of(cls, X: Sparse) -> SparseColumns:
        return cls(X.shape, X.indptr.tolist(), X.indices.tolist(), X.data.tolist())

    def matrix(self) -> Sparse:
        from scipy import sparse

        try:
            X: Sparse = sparse.csc_array((self.data, self.indices, self.indptr), self.shape)
            X.check_format(full_check=True)
        except (ValueError, OverflowError, TypeError) as error:
            raise InputError(f"X is no matrix in compressed sparse columns: {error}") from None
        return X


_LEVELS = [form.level_name for form in FORMS.values() if form.level_name]
_Data: Any = defstruct(
    "_Data",
    [
        ("format", int),
        ("note", str | None, None),
        ("form", str),
        ("X", list[list[float]] | SparseColumns),
        ("y", list[float | list[float]]),
        # Each form's level has a field of its own name. lam is for the loss factor 1/2N.
        *((name, float | None, None) for name in dict.fromkeys(_LEVELS)),
    ],
    bases=(Stored,),
    kw_only=True,
)


class Case(_Data, kw_only=True, omit_defaults=True):  # type: ignore[misc, call-arg]
    FORMAT = 1
    intercept: bool = False
    ridge: float = 0.0
    weighted_ridge: bool = False
    sample_weight: list[float] | None = None
    penalty: dict[str, Any] | None = None
    """Its `kind`, and the keywords of its class."""

    suite: str | None = None
    may_crawl: bool = False
    mode: str = "plain"
    aspect: str = "optimality"
    continues: bool = False
    earlier: list[Case] = []
    loss: str = "1/2N"
    path: bool = False
    accuracy: float | None = None
    tighten: bool = False
    arguments: list[str] | None = None
    returns: list[str] | None = None
    got_w: Any = None
    got_b: Any = None
    best_w: Any = None
    best_b: Any = None

    claim: str | None = None
    """For a counterexample: the id of the claim that it refutes."""
    w_star: list[float] | None = None
    draws: dict[str, float] | None = None

    def __post_init__(self) -> None:
        self.form: str = self.form.strip().lower()

    @classmethod
    def posing(cls, problem: Problem, **fields: Any) -> Case:
        parts = problem.arguments()
        if problem.is_sparse:
            parts["X"] = SparseColumns.of(problem.X)
        if "penalty" in parts:
            parts["penalty"] = {"kind": problem.penalty.kind} | problem.penalty.arguments()
        return cls(format=cls.FORMAT, form=problem.form, **parts, **fields)

    def problem(self) -> Problem:
        if self.form not in FORMS:
            raise unknown("form", self.form, FORMS)
        names = (*_LEVELS, "intercept", "ridge", "weighted_ridge", "sample_weight")
        parts = {name: getattr(self, name) for name in names if getattr(self, name)}
        if level := FORMS[self.form].level_name:
            if getattr(self, level) is None:
                raise InputError(f"the {self.form} form needs a {level}")
            parts[level] = getattr(self, level)
        X = self.X.matrix() if isinstance(self.X, SparseColumns) else self.X
        try:
            if self.penalty:
                keywords = dict(self.penalty)
                if (kind := keywords.pop("kind", "l1")) not in PENALTIES:
                    raise unknown("penalty", kind, PENALTIES)
                parts["penalty"] = PENALTIES[kind](**keywords)
            return FORMS[self.form](X, self.y, **parts)
        except TypeError as error:
            raise InputError(f"its fields do not fit the {self.form} form: {error}") from None
