"""The options of a run. The keywords of `tc.check`, the flags of the command line and those of
the pytest plugin all come from this one class.

Every pytest run imports it, so it loads nothing heavy until a value has to be checked.
"""

import ast
import os
import re
from argparse import ArgumentTypeError
from collections.abc import Callable, Collection, Iterable, Mapping
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Self

from attrs import field, fields, frozen

from theory_checks.errors import InputError, unknown

if TYPE_CHECKING:
    from theory_checks.problems.penalties import Penalty

Names = str | Iterable[str]
File = str | os.PathLike[str] | None
SOLVER, INSTANCES, REPORTS, WORKERS = "what it solves", "what it is tried on", "reports", "workers"
VERSIONS = "two versions"
"""The headings of the help. The options under the last are for `compare` alone."""
DEFAULT_SUITES = ("ordinary", "edge", "hard", "large")


def _names(value: Names) -> tuple[str, ...]:
    return tuple(dict.fromkeys([value] if isinstance(value, str) else value))


def _among(what: str, known: Collection[str], value: Names) -> tuple[str, ...]:
    for name in (names := _names(value)):
        if name not in known:
            raise unknown(what, name, known)
    return names


def _form(value: str) -> str:
    from theory_checks.problems import FORMS

    return _among("form", FORMS, str(value))[0]


def _loss(value: str | float) -> str:
    from theory_checks.problems.loss import loss_named

    return loss_named(value)


def _accuracy(value: float) -> float:
    from theory_checks.problems.base import valid_accuracy

    return valid_accuracy(value)


def _options(value: Names) -> tuple[str, ...]:
    return tuple(name.replace("-", "_") for name in _names(value))


def _suites(value: Names) -> tuple[str, ...]:
    from theory_checks.instances.suites import LARGE_SUITE, SUITES

    return _among("suite", [*SUITES, LARGE_SUITE], value)


def _effort(value: str) -> str:
    return _among("effort", ("quick", "standard", "thorough"), str(value))[0]


def _words(value: str | Iterable[str | float]) -> tuple[str, ...]:
    """From a list, or from text with commas between them."""
    words = re.findall(r"(?:'[^']*'|[^,])+", value) if isinstance(value, str) else value
    return tuple(filter(None, (str(word).strip() for word in words)))


def _optional_words(value: str | Iterable[str | float] | None) -> tuple[str, ...] | None:
    return None if value is None else _words(value)


def _properties(value: Names) -> tuple[str, ...]:
    if not (names := _words(",".join(_names(value)).lower())):
        return ()
    from theory_checks.instances.properties import property_ids

    return _among("property", property_ids(), names)


def _params(value: Mapping[str, Any] | Iterable[tuple[str, Any]]) -> dict[str, Any]:
    from theory_checks.io.json_files import as_read

    return dict(as_read(dict(value)))


def _size(value: str | tuple[int, int] | None) -> tuple[int, int] | None:
    if value is None:
        return None
    text = "x".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
    if not (found := re.fullmatch(r"\s*0*([1-9]\d{0,8})\s*[xX×,]\s*0*([1-9]\d{0,8})\s*", text)):
        raise InputError(f"a size must be rows x columns, such as 50x100, not {value!r}")
    return int(found[1]), int(found[2])


def _path(value: File) -> str | None:
    return None if value is None else os.fspath(value)


def _columns(value: str | int | Iterable[str | int]) -> tuple[str, ...]:
    return _names(map(str, [value] if isinstance(value, str | Integral) else value))  # type: ignore[arg-type]


def _column(value: str | int | None) -> str | None:
    return None if value is None else str(value)


class _WithInfinity(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Constant(float("inf")) if node.id.lower() == "inf" else node


def _parameter(text: str) -> tuple[str, Any]:
    """KEY=VALUE from the command line. A value that is no Python literal is text."""
    key, equals, value = map(str.strip, text.partition("="))
    if not (equals and key.isidentifier()):
        raise ArgumentTypeError(f"{text!r} is not KEY=VALUE")
    if value.lower() in ("true", "false", "none"):
        value = value.capitalize()
    try:
        return key, ast.literal_eval(_WithInfinity().visit(ast.parse(value, mode="eval")))
    except (ValueError, SyntaxError, TypeError):
        return key, value


def _flag(heading: str, metavar: str | None, help: str, **settings: Any) -> dict[str, Any]:
    """What argparse is told of an option."""
    shown = {"metavar": metavar} if metavar else {"action": "store_true"}
    return {"heading": heading, "help": help, "default": None, **shown, **settings}


@frozen
class Options:
    form: str = field(
        default="penalized",
        converter=_form,
        metadata=_flag(SOLVER, "F", "penalized (default), constrained or basis-pursuit"),
    )
    intercept: bool | None = field(
        default=None,  # whatever an estimator's fit_intercept says, and otherwise no intercept
        metadata=_flag(SOLVER, None, "it fits an intercept b, and a function returns (w, b)"),
    )
    penalty: "str | Penalty | None" = field(
        default=None, metadata=_flag(SOLVER, "P", "l1 (default), groups, fused, intervals or tree")
    )
    options: tuple[str, ...] = field(
        alias="option",
        default=(),
        converter=_options,
        metadata=_flag(SOLVER, "O", "sample_weight, weights, positive, ridge or responses"),
    )
    capabilities: tuple[str, ...] = field(
        alias="capability",
        default=(),
        converter=_names,
        metadata=_flag(
            SOLVER,
            "C",
            "float32, read-only, integer, sparse, exact-zeros, path, warm-start "
            "or infinite-weights",
        ),
    )
    arguments: tuple[str, ...] | None = field(
        default=None,
        converter=_optional_words,
        metadata=_flag(SOLVER, "WORDS", "what a function is passed, such as y,X,zeros,alpha=lam"),
    )
    returns: tuple[str, ...] | None = field(
        default=None,
        converter=_optional_words,
        metadata=_flag(SOLVER, "WORDS", "what it returns, such as w,gap,_ or w=x"),
    )
    min_size: tuple[int, int] | None = field(
        default=None, converter=_size, metadata=_flag(SOLVER, "NxD", "the least size that it takes")
    )
    skip: tuple[str, ...] = field(
        default=(),
        converter=_properties,
        metadata=_flag(SOLVER, "PROPERTY", "problems that it does not take, such as wide"),
    )
    params: dict[str, Any] = field(
        default=(),
        converter=_params,
        metadata=_flag(SOLVER, "KEY=VALUE", "a keyword or parameter to set", type=_parameter),
    )
    loss: str = field(
        default="1/2N",
        converter=_loss,
        metadata=_flag(
            SOLVER, "L", "its factor on the squared loss: 1/2N (default), 1/N, 1/2 or 1"
        ),
    )
    accuracy: float = field(
        default=1e-6,
        converter=_accuracy,
        metadata=_flag(
            SOLVER,
            "A",
            "the share of the objective at w = 0 by which it may miss (default 1e-6); "
            "if it is given, an estimator is judged as it stands",
            type=float,
        ),
    )
    timeout: float = field(
        default=10.0,
        metadata=_flag(SOLVER, "SECONDS", "the time limit of each call (default 10)", type=float),
    )
    suites: tuple[str, ...] = field(
        alias="suite",
        default=(),
        converter=_suites,
        metadata=_flag(INSTANCES, "S", "ordinary, edge, hard, large (the default four) or extreme"),
    )
    effort: str = field(
        default="standard",
        converter=_effort,
        metadata=_flag(INSTANCES, "E", "quick, standard (default) or thorough"),
    )
    seed: int = field(
        default=0, metadata=_flag(INSTANCES, "N", "the seed of the search (default 0)", type=int)
    )
    max_size: tuple[int, int] | None = field(
        default=None, converter=_size, metadata=_flag(INSTANCES, "NxD", "leave out larger problems")
    )
    time_budget: float | None = field(
        default=None,
        metadata=_flag(INSTANCES, "SECONDS", "stop posing instances after this time", type=float),
    )
    data: str | None = field(
        default=None,
        converter=_path,
        metadata=_flag(INSTANCES, "FILE", "your own table, along a grid of lam"),
    )
    target: str | None = field(
        default=None,
        converter=_column,
        metadata=_flag(INSTANCES, "COLUMN", "the column of --data that is y, by name or from 1"),
    )
    select: tuple[str, ...] = field(
        default=(),
        converter=_columns,
        metadata=_flag(INSTANCES, "COLUMN", "make X of these columns of --data alone"),
    )
    drop: tuple[str, ...] = field(
        default=(),
        converter=_columns,
        metadata=_flag(INSTANCES, "COLUMN", "leave this column of --data out"),
    )
    cases: str | None = field(
        default=None,
        converter=_path,
        metadata=_flag(INSTANCES, "DIR", "rerun the cases in this folder, and save new ones there"),
    )
    baseline: str | None = field(
        default=None,
        converter=_path,
        metadata=_flag(INSTANCES, "REPORT.json", "accept the failures of this earlier report"),
    )
    old_revision: str | None = field(
        default=None, metadata=_flag(VERSIONS, "REV", "take the old side from this git revision")
    )
    old_python: str | None = field(
        default=None,
        converter=_path,
        metadata=_flag(VERSIONS, "PATH", "run the old side with this Python or environment"),
    )
    max_slowdown: float | None = field(
        default=None,
        metadata=_flag(VERSIONS, "R", "fail if it is proved over R times slower", type=float),
    )
    json: File = field(default=None, metadata=_flag(REPORTS, "FILE", "write the report as JSON"))
    junit: File = field(default=None, metadata=_flag(REPORTS, "FILE", "write it as JUnit XML"))
    html: File = field(default=None, metadata=_flag(REPORTS, "FILE", "write it as one page"))
    jobs: int | None = field(
        default=None,
        metadata=_flag(
            WORKERS, "N", "how many processes to use; no result depends on it", type=int
        ),
    )
    scheduler: str | None = field(
        default=None, metadata=_flag(WORKERS, "ADDRESS", "use the Dask cluster at tcp://HOST:PORT")
    )
    tighten: bool = True
    """Whether an estimator's miss is retried with tighter settings. Not if `accuracy` is given."""
    isolate: bool = True
    """If False, the solver is called in this process, for debuggers and coverage."""

    def __attrs_post_init__(self) -> None:
        for name, seconds in (("timeout", self.timeout), ("time-budget", self.time_budget)):
            if seconds is not None and not (isinstance(seconds, Real) and 0 < seconds <= 1e6):
                raise InputError(f"{name} must be above 0 and at most 1e6 seconds, not {seconds!r}")
        for name, count, least in (("seed", self.seed, 0), ("jobs", self.jobs, 1)):
            if count is not None and not (isinstance(count, Integral) and least <= count < 2**63):
                raise InputError(
                    f"{name} must be a whole number from {least} to 2**63 - 1, not {count!r}"
                )
        if self.data is None and (self.target is not None or self.select or self.drop):
            raise InputError("--target, --select and --drop name columns of a file: give --data")
        low, high = self.min_size, self.max_size
        if low and high and (low[0] > high[0] or low[1] > high[1]):
            raise InputError("--min-size is above --max-size, which leaves no problem")
        slowdown = self.max_slowdown
        if slowdown is not None and not (isinstance(slowdown, Real) and 1 <= slowdown <= 1e6):
            raise InputError(f"max-slowdown must be a ratio from 1 to 1e6, not {slowdown!r}")
        if not self.isolate and ((self.jobs or 1) > 1 or self.scheduler):
            raise InputError("isolate=False calls the solver in this process, so jobs must be 1")

    @classmethod
    def of(cls, **keywords: Any) -> Self:
        """None stands for the default. A report's `options` can be given back as they are."""
        known = {name: each.alias for each in fields(cls) for name in (each.name, each.alias)}
        for name in keywords.keys() - known:
            raise unknown("option", name, dict.fromkeys(known.values()))
        given = {known[name]: value for name, value in keywords.items() if value is not None}
        given.setdefault("tighten", "accuracy" not in given)
        if not (given.get("suite") or given.get("data")):
            given["suite"] = DEFAULT_SUITES
        return cls(**given)

    def plain(self) -> dict[str, Any]:
        """The options that bear on the outcome, as data for a report."""
        kept = (each for each in fields(Options) if each.metadata.get("heading") != REPORTS)
        return {each.name: _plain(getattr(self, each.name)) for each in kept}


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return list(map(_plain, value))
    if isinstance(value, Real) and not isinstance(value, bool):  # also NumPy's numbers
        return int(value) if isinstance(value, Integral) else float(value)
    return value if value is None or type(value) in (bool, str) else repr(value)


def flag_of(keyword: str, prefix: str = "") -> str:
    return f"--{prefix}{'param' if keyword == 'params' else keyword}".replace("_", "-")


def under(heading: str) -> list[str]:
    """The names of the options with this heading."""
    return [each.name for each in fields(Options) if each.metadata.get("heading") == heading]


def add_flags(adder: Callable[[str], Callable[..., Any]], *names: str, prefix: str = "") -> None:
    """Declare these options, or those of `check`. `adder` gives a heading's `add_argument`."""
    for each in fields(Options):
        if each.metadata and (each.name in names if names else each.name not in under(VERSIONS)):
            settings = dict(each.metadata)
            if each.default == ():
                settings |= {"action": "append", "help": f"{settings['help']} (repeatable)"}
            add = adder(settings.pop("heading"))
            add(flag_of(each.alias, prefix), dest=prefix + each.alias, **settings)


def given_in(parsed: object, prefix: str = "") -> dict[str, Any]:
    """The keywords for the flags of `add_flags` that were used."""
    values = {each.alias: getattr(parsed, prefix + each.alias, None) for each in fields(Options)}
    return {name: value for name, value in values.items() if value is not None}
