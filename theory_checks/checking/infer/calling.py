"""How a function is called, from --arguments and --returns and from its signature."""

import ast
from typing import Any

from theory_checks.errors import InputError, unknown
from theory_checks.options import Options
from theory_checks.problems import FORMS
from theory_checks.solvers.arguments import DERIVED
from theory_checks.solvers.convention import Calling, Value
from theory_checks.solvers.messages import Description
from theory_checks.solvers.objective_parameters import MODELLED, STRUCTURES
from theory_checks.solvers.parameter_names import Role, role_of

VALUES = ("X", "y", "lams", "zeros", "step", "N", "d", "none", *DERIVED)
PARTS = ("sample_weight", "weights", "positive", "ridge", *STRUCTURES)
RESULTS = ("w", "b", "iterates", "path", "lams", "gap", "iterations", "_")
DESIGNS, RESPONSES = ("X", "A", "D", "Phi"), ("y", "Y", "b")
SAY_WHAT_IT_TAKES = "say what it takes, as in --arguments y,X,alpha=lam"
SAY_WHAT_IT_RETURNS = (
    "say what it returns, as in --returns w,gap,_ or, for an object or a dict, --returns w=NAME; "
    "for (w, b), use --intercept"
)


def calling_of(options: Options, description: Description) -> Calling:
    if description.is_estimator:
        if options.arguments is not None or options.returns is not None:
            raise InputError("--arguments and --returns describe a function, not an estimator")
        return Calling()
    calling = Calling(**_arguments(options), **_returns(options))
    if calling.arguments is None:
        _check_usual_call(options, description)
    else:
        _check_declared_call(calling, options, description)
    return calling


def _arguments(options: Options) -> dict[str, Any]:
    if options.arguments is None:
        return {}
    level = FORMS[options.form].level_name
    known = [*VALUES, *PARTS, *([level] if level else [])]
    positional, keywords = list[Value](), dict[str, Value]()
    for word in options.arguments:
        name, equals, value = map(str.strip, word.partition("="))
        if equals and name.isidentifier():
            keywords[name] = _value(value, known)
        else:
            positional.append(_value(word, known))
    return {"arguments": tuple(positional), "keywords": keywords}


def _value(word: str, known: list[str]) -> Value:
    if word.lower() in ("true", "false"):
        return word.lower() == "true"
    if named := [name for name in known if name.lower() == word.lower()]:
        return named[0]
    for name, form in FORMS.items():
        if word == form.level_name:
            raise InputError(f"--arguments has {word}, which needs --form {name}")
    try:
        literal = ast.literal_eval(word)
    except (ValueError, SyntaxError):
        literal = None
    if isinstance(literal, int | float):
        return literal
    if isinstance(literal, str):
        return f"'{literal}'"
    raise InputError(f"{unknown('argument', word, known)} Text goes in quotes, or in a --param.")


def _returns(options: Options) -> dict[str, Any]:
    if options.returns is None:
        return {}
    pairs = [tuple(map(str.strip, word.partition("=")[::2])) for word in options.returns]
    parts = tuple(part.lower() for part, _ in pairs)
    for part in parts:
        if part not in RESULTS:
            raise unknown("word of --returns", part, RESULTS)
        if part != "_" and parts.count(part) > 1:
            raise InputError(f"--returns names {part} twice")
    if len({"w", "iterates", "path"} & {*parts}) != 1:
        raise InputError("--returns must name exactly one of w, iterates and path")
    members = {part.lower(): name for part, name in pairs if name}
    if members and len(members) < len(parts):
        raise InputError("--returns takes either positions, as in w,gap, or names, as in w=x,gap=g")
    return {"returns": parts, "attributes": members}


def is_given_a_grid(calling: Calling, options: Options) -> bool:
    """Whether a function takes a whole array of levels."""
    answers_a_grid = "path" in calling.returns and "lams" not in calling.returns
    return "path" in options.capabilities or "lams" in calling.passed() or answers_a_grid


def _usual_call(options: Options) -> list[str]:
    level = FORMS[options.form].level_name
    return ["X", "y", level] if level else ["X", "y"]


def _check_usual_call(options: Options, description: Description) -> None:
    call, positional = _usual_call(options), description.positional
    needed = [name for name in description.required if name not in (*MODELLED, "sample_weight")]
    opening = f"the {options.form} form calls solve({', '.join(call)}), but this one"
    if len(needed) > len(call):
        raise InputError(
            f"{opening} needs ({', '.join(needed)}); choose its --form, give its --arguments, "
            "or supply the rest with --param"
        )
    if positional is None:
        return
    first = positional[: len(call)]
    is_swapped = len(first) > 1 and first[0] in RESPONSES and first[1] in DESIGNS
    is_taken = not {*first}.isdisjoint(options.params)
    has_level_first = any(name in call[2:] for name in first[:2])
    is_third_a_level = any(role_of(name) is Role.LEVEL for name in first[2:])
    has_level_later = not is_third_a_level and not description.names.isdisjoint(call[2:])
    if len(first) < len(call) or is_swapped or is_taken or has_level_first or has_level_later:
        raise InputError(
            f"{opening} takes ({', '.join(first)}) by position; "
            f"choose its --form, or {SAY_WHAT_IT_TAKES}"
        )


def _check_declared_call(calling: Calling, options: Options, description: Description) -> None:
    """Otherwise every call would raise, through no fault of the solver."""
    arguments, positional, passed = (
        calling.arguments or (),
        description.positional,
        calling.passed(),
    )
    for name, forms in (("X", {"X.T", "X.T@X"}), ("y", {"y.T", "X.T@y"})):
        if not {name, *forms} & {*passed}:
            raise InputError(f"--arguments does not pass {name}")
    level = FORMS[options.form].level_name
    if level and not {level, "lams"} & {*passed} and "lams" not in calling.returns:
        raise InputError(f"--arguments does not pass {level}")
    for name in calling.keywords:
        if name not in description.names and not description.takes_any:
            raise unknown("parameter in --arguments", name, sorted(description.names))
    if positional is None:
        return
    if len(arguments) > len(positional):
        raise InputError(
            f"--arguments passes {len(arguments)} by position, but it takes only "
            f"({', '.join(positional)}); pass the rest by name, as in alpha=lam"
        )
    filled = [*positional[: len(arguments)], *calling.keywords, *options.params]
    if twice := [name for name in filled if filled.count(name) > 1]:
        raise InputError(f"{twice[0]} would be passed twice, by --arguments or --param")
    if missing := [name for name in description.required if name not in (*filled, *PARTS)]:
        raise InputError(
            f"it needs a value for {missing[0]}; add it to --arguments or as a --param"
        )


def may_be_misread(options: Options, description: Description) -> bool:
    """Whether the names of its parameters give no sign that it takes the usual call."""
    if description.is_estimator or options.arguments is not None:
        return False
    third = (description.positional or [])[2 : len(_usual_call(options))]
    return any(len(name) > 1 and role_of(name) is not Role.LEVEL for name in third)
