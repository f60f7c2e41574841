"""The assignment file."""

import math
import re
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec
import numpy as np
from msgspec import Meta, Struct

from theory_checks.checking.checks import CHECKS
from theory_checks.errors import InputError, unknown
from theory_checks.grading.groups import DEFAULT_WEIGHTS, INSTANCE_GROUPS
from theory_checks.grading.idle_keys import idle_keys
from theory_checks.instances import Family
from theory_checks.io.text import text_of
from theory_checks.problems import FORMS
from theory_checks.problems.base import valid_accuracy
from theory_checks.problems.loss import loss_named
from theory_checks.problems.penalties import PENALTIES
from theory_checks.solvers.convention import Calling, Convention, Value
from theory_checks.solvers.objective_parameters import STRUCTURES

MAX_BYTES = 1_000_000
BANNED = (
    *("theory_checks", "cvxpy", "cvxopt", "sklearn.linear_model", "statsmodels", "celer", "skglm"),
    *("glmnet", "glmnet_python", "pyglmnet", "glum", "spams", "group_lasso", "spgl1", "pylops"),
)
HELPER_ARGUMENTS = {
    "soft_threshold": ("z", "t"),
    "objective": ("X", "y", "w", "lam"),
    "lambda_max": ("X", "y"),
}

Positive = Annotated[float, Meta(gt=0, le=1e6)]
Share = Annotated[float, Meta(ge=0, le=1)]
Length = Annotated[int, Meta(ge=2, le=2_000)]


class Helper(Struct, frozen=True):
    function: str
    arguments: tuple[Value, ...] | None = None
    weight: Positive = 2.0


@dataclass(frozen=True, kw_only=True)
class Assignment(Calling):
    file: str
    function: str
    title: str = "Lasso"
    points: Positive = 100.0

    form: str = "penalized"
    penalty: str = "l1"
    structure: dict[str, Any] | None = None
    options: tuple[str, ...] = ()
    l1_ratio: Annotated[float, Meta(gt=0, le=1)] = 1.0

    seed: int | None = None
    """If None, `grade` and `gradescope` draw a private one."""
    sizes: Annotated[tuple[tuple[Length, Length], ...], Meta(min_length=1)] = ((60, 20),)
    accuracy: float = 1e-3
    marks: dict[str, Annotated[float, Meta(ge=0, le=1e6)]] = field(default_factory=dict)
    helpers: dict[str, Helper] = field(default_factory=dict)
    near_miss: Share = 0.5
    rescaling_deduction: Share = 0.3

    solution: str | None = None
    support: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    ban: tuple[str, ...] = ()
    timeout: Positive = 2.0
    total_time: Positive = 60.0
    memory: Annotated[int, Meta(ge=100, le=1_000_000)] = 1024

    @property
    def convention(self) -> Convention:
        keys = {key.name: getattr(self, key.name) for key in fields(Calling)}
        level_name = FORMS[self.form].level_name
        return Convention(**keys, level_name=level_name, l1_ratio=self.l1_ratio, guesses=True)

    @property
    def family(self) -> Family:
        intercept, options = self.intercept != "none", frozenset(self.options)
        family = Family(self.form, intercept, self.penalty, options, self.l1_ratio)
        if self.structure is None:
            return family
        try:
            penalty = PENALTIES[self.penalty](**self.structure)
        except TypeError as error:
            raise InputError(
                f"structure does not fit the {self.penalty} penalty: {error}"
            ) from None
        for _, d in self.sizes:
            penalty.check(d)
        return replace(family, fixed_penalty=penalty, columns=self.sizes[0][1])

    @property
    def banned(self) -> tuple[str, ...]:
        allowed = tuple(f"{name}." for name in self.allow)
        return tuple(name for name in BANNED + self.ban if not f"{name}.".startswith(allowed))

    @property
    def worth(self) -> dict[str, float]:
        """The points of each group."""
        weights = dict(DEFAULT_WEIGHTS)
        if self.intercept == "none":
            del weights["intercept"]
        if self.columns != "any":
            del weights["scales"]
        weights |= self.marks | {name: helper.weight for name, helper in self.helpers.items()}
        total = math.fsum(weights.values())
        return {name: self.points * weight / total for name, weight in weights.items() if weight}


def read_assignment(path: str | Path) -> Assignment:
    path = Path(path)
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError(f"it is past the limit of {MAX_BYTES:,} bytes")
        keys = _normalised(tomllib.loads("\n".join(text_of(data).splitlines())))
        assignment = _convert(keys)
        _validate(assignment)
        if reason := next(idle_keys(keys, assignment.convention, BANNED + assignment.ban), None):
            raise InputError(reason)
    except OSError as error:
        raise InputError(f"cannot read the assignment {path}: {error.strerror}") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    folder = path.absolute().parent
    return assignment.but(
        solution=assignment.solution and str(folder / assignment.solution),
        support=tuple(str(folder / name) for name in assignment.support),
    )


def _normalised(keys: dict[str, Any]) -> dict[str, Any]:
    """With the shorthands spelt out."""
    _known("key", keys, [key.name for key in fields(Assignment)])
    for name, meaning in (
        ("file", 'the name of the file to mark, such as "lasso.py" or "*.ipynb"'),
        ("function", "the name of the function or class to call"),
        ("loss", 'the factor on the squared loss in your handout: "1", "1/2", "1/N" or "1/2N"'),
    ):
        if name not in keys:
            raise InputError(f"the key {name} is missing; it is {meaning}")
    keys["loss"] = loss_named(keys["loss"])
    for name in ("returns", "options", "support", "allow", "ban"):
        if isinstance(keys.get(name), str):
            keys[name] = [keys[name]]
    if "." in str(keys["function"]):
        keys["function"], _, keys["method"] = str(keys["function"]).partition(".")
    if any("b" in keys[name] for name in ("returns", "attributes") if np.iterable(keys.get(name))):
        keys.setdefault("intercept", "separate")
    if isinstance(keys.get("intercept"), bool):
        keys["intercept"] = "separate" if keys["intercept"] else "none"
    for name, form in FORMS.items():
        if isinstance(keys.get("arguments"), list) and form.level_name in keys["arguments"]:
            keys.setdefault("form", name)
        if keys.get("form") == name and not form.takes("noise"):
            keys.setdefault("sizes", [[40, 60]])  # equations leave a choice only if they are few
    if isinstance(helpers := keys.get("helpers"), dict):
        for kind, helper in helpers.items():
            helpers[kind] = helper if isinstance(helper, dict) else {"function": helper}
            _known("key of a helper", helpers[kind], Helper.__struct_fields__)
    return keys


def _convert(keys: dict[str, Any]) -> Assignment:
    for key in fields(Assignment):
        if get_origin(key.type) is Literal and key.name in keys:
            _known(key.name, [keys[key.name]], get_args(key.type))
    try:
        return msgspec.convert(keys, Assignment)
    except msgspec.ValidationError as error:
        reason, _, place = str(error).replace("`", "").partition(" - at $.")
        raise InputError(f"{re.sub(r'[^a-z_].*', '', place)} is not valid: {reason}") from None


def _known(what: str, names: Iterable[Any], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            raise unknown(what, name, known)


def _validate(assignment: Assignment) -> None:
    valid_accuracy(assignment.accuracy)
    family = assignment.family
    _known("group in marks", assignment.marks, ["loads", *INSTANCE_GROUPS])
    _known("helper", assignment.helpers, list(HELPER_ARGUMENTS))
    _known("entry of returns", assignment.returns, ["w", "b", "iterates", "_"])
    _known("key of attributes", assignment.attributes, ["w", "b"])
    answers = [name for name in assignment.returns if name in ("w", "iterates")]
    if assignment.returns and len(answers) != 1:
        raise InputError('returns must name "w" or "iterates" exactly once')
    if not assignment.worth.keys() & INSTANCE_GROUPS.keys():
        raise InputError("marks gives no weight to any group of instances")
    if "intercept" in assignment.worth and not family.intercept:
        raise InputError('marks has the group intercept, but intercept is "none"')
    for name in assignment.worth.keys() & CHECKS.keys():
        if reason := CHECKS[name].misfit(family):
            raise InputError(reason)
    if assignment.helpers.keys() - {"soft_threshold"} and not family.takes("lam"):
        raise InputError("the helpers objective and lambda_max need the penalized form")

    names = ["X", "y", "zeros", "step", "N", "d", "none", *_parts(assignment)]
    _known("argument", _names(assignment.passed()), names)
    for helper in assignment.helpers.values():
        _known("argument", _names(helper.arguments or ()), [*names, "z", "t", "w", "b"])


def _names(values: Iterable[Value]) -> list[str]:
    return [item for item in values if isinstance(item, str) and not re.fullmatch("'.*'", item)]


def _parts(assignment: Assignment) -> list[str]:
    """The names of what each instance holds besides X and y."""
    names = [name for name in assignment.options if name != "responses"]
    names += [name for name, kind in STRUCTURES.items() if kind == assignment.penalty]
    if level_name := FORMS[assignment.form].level_name:
        names.insert(0, level_name)
    if assignment.l1_ratio < 1:
        names.append("l1_ratio")
    return [*names, *(assignment.structure or ())]
