"""Working out, from the options and a solver's own parameters, which problem it solves."""

import math
from typing import Any

import numpy as np

from theory_checks.checking.infer.calling import calling_of, is_given_a_grid
from theory_checks.errors import InputError
from theory_checks.instances import Family
from theory_checks.options import Options
from theory_checks.problems import FORMS, Problem
from theory_checks.problems.penalties import PENALTIES, Penalty
from theory_checks.solvers.convention import Convention
from theory_checks.solvers.messages import Description
from theory_checks.solvers.objective_parameters import MODELLED, STRUCTURES
from theory_checks.solvers.parameter_names import estimator_levels


def read_objective(options: Options, description: Description) -> tuple[Family, Convention]:
    known = _known(options, description)
    calling = calling_of(options, description)
    if description.is_estimator:
        _check_estimator(options, description)
    intercept, settings = _intercept(options, description)
    intercept = intercept or "b" in calling.returns
    passed = {str(word) for word in calling.passed()}
    filled = {*(description.positional or [])[: len(calling.arguments or ())], *calling.keywords}
    required = [*(name for name in description.required if name not in filled), *passed]
    extras, built_in = set(options.options), set()
    for name in ("sample_weight", "ridge", "weights", "positive"):
        if name in required:
            extras.add(name)
    if known.get("positive"):
        extras.add("positive")
        built_in.add("positive")
    if "responses" in description.tags:
        extras.add("responses")
    if known.get("ridge") and "ridge" not in extras:
        raise InputError("a fixed ridge is not modelled; use --option ridge, which varies it")
    l1_ratio = known.get("l1_ratio", 1.0)
    if type(l1_ratio) not in (int, float) or not 0 < l1_ratio <= 1:
        raise InputError(f"l1_ratio={l1_ratio!r} is not modelled: it must be above 0 and at most 1")

    kind = _kind(options, [*required, *known])
    fixed = options.penalty if isinstance(options.penalty, Penalty) else None
    own = {name: known[name] for name in ("weights", *STRUCTURES) if name in known}
    # A structure that nobody chose is only a default, and is better varied.
    chosen = {*options.params, *description.customised}
    if isinstance(options.penalty, str) or type(own.get("groups")) is int:
        own = {name: value for name, value in own.items() if name in chosen}
    block = own.pop("groups") if type(own.get("groups")) is int else None
    if block is not None:
        if block < 1 or own:
            raise InputError(f"groups={block} must be at least 1, and takes no fixed weights")
        built_in |= {"groups", "weights"}
    elif own:
        fixed = _own_penalty(kind, own, positive="positive" in extras)
    if fixed:
        built_in |= set(fixed.arguments()) - set(required)
        if fixed.positive:
            extras.add("positive")
    family = Family(
        form=options.form,
        intercept=intercept,
        penalty="l1" if block == 1 else kind,
        options=frozenset(extras),
        l1_ratio=l1_ratio,
        fixed_penalty=fixed,
        columns=fixed.size if fixed else None,
        block=block or 1,
        max_size=options.max_size,
        min_size=options.min_size or (1, 1),
    )
    told = {name for name, its_kind in STRUCTURES.items() if its_kind == kind} | extras
    _check_keywords(told - built_in - passed - {"responses"}, required, description)
    convention = Convention(
        arguments=calling.arguments,
        keywords=calling.keywords,
        returns=calling.returns,
        attributes=calling.attributes,
        loss=options.loss,
        level_name=_level_name(options, description),
        chooses=_chooses(options, description),
        min_size=family.min_size,
        skipped=options.skip,
        intercept="separate" if intercept else "none",
        l1_ratio=l1_ratio,
        built_in=tuple(sorted(built_in)),
        settings=settings,
        path=is_given_a_grid(calling, options) and not description.is_estimator,
        overwrites_data=description.parameters.get("copy_X") is False,
    )
    return family, convention


def _known(options: Options, description: Description) -> dict[str, Any]:
    """The parameters to read. A function's defaults follow no convention, so they are not."""
    return {
        name: value
        for name, value in description.parameters.items()
        if value is not None and (description.is_estimator or name in options.params)
    }


def _check_estimator(options: Options, description: Description) -> None:
    given = [name for name in description.required if name not in (*MODELLED, "sample_weight")]
    if "no-regressor" in description.tags:
        raise InputError("the estimator is no regressor, by its own tags")
    level = estimator_levels(FORMS[options.form].level_name)
    if fixed := [name for name in level if name in options.params]:
        raise InputError(f"{fixed[0]} is chosen anew for each instance, so it cannot be a --param")
    if missing := [name for name in given if name not in level]:
        raise InputError(f"the estimator needs a value for {missing[0]}; give it with --param")


def _check_keywords(told: set[str], required: list[str], description: Description) -> None:
    """A function that cannot be told the problem would raise on every call, through no fault."""
    if description.is_estimator:
        return
    for name in ("fit_intercept", "l1_ratio"):
        if name in required:
            raise InputError(f"the solver needs a value for {name}; give it with --param")
    if description.takes_any:
        return
    if missing := sorted(told - description.names):
        raise InputError(
            f"these options pass the keyword {missing[0]}=, but the solver has no such parameter"
        )


def _intercept(options: Options, description: Description) -> tuple[bool, dict[str, Any]]:
    if not description.is_estimator or "fit_intercept" not in description.parameters:
        return bool(options.intercept), {}
    own = bool(description.parameters["fit_intercept"])
    wanted = options.intercept
    if wanted is None and not FORMS[options.form].takes("intercept"):
        wanted = False
    if wanted is None or wanted == own:
        return own, {}
    if "fit_intercept" in options.params or "fit_intercept" in description.customised:
        raise InputError(
            f"fit_intercept={own}, but the problem has {'an' if wanted else 'no'} intercept"
        )
    return wanted, {"fit_intercept": wanted}


def _kind(options: Options, named: list[str]) -> str:
    if options.penalty:
        return options.penalty.kind if isinstance(options.penalty, Penalty) else options.penalty
    return next((STRUCTURES[name] for name in named if name in STRUCTURES), "l1")


def _own_penalty(kind: str, own: dict[str, Any], positive: bool) -> Penalty:
    sizes = own.get("groups")
    if isinstance(sizes, list) and all(type(size) is int and 0 < size < 10**6 for size in sizes):
        own["groups"] = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
    try:
        return PENALTIES[kind](**own, **{"positive": True} if positive else {})
    except (TypeError, KeyError):
        raise InputError(f"{', '.join(own)} alone cannot describe the {kind} penalty") from None


def _chooses(options: Options, description: Description) -> bool:
    """An estimator that cannot be told a level can only be one that chooses it."""
    names = estimator_levels(FORMS[options.form].level_name)
    is_told = not names or description.takes_any or not description.names.isdisjoint(names)
    return description.is_estimator and not is_told


def _level_name(options: Options, description: Description) -> str | None:
    name = FORMS[options.form].level_name
    if name is None or not description.is_estimator:
        return name
    if _chooses(options, description):
        is_free = "alphas" in description.names - {*options.params, *description.customised}
        return "alphas" if is_free else None
    names = estimator_levels(name)
    return next((each for each in names if each in description.names), names[-1])


def mismatch(problem: Problem, family: Family, description: Description) -> str | None:
    """Why a saved problem is not one that this solver solves, if it is not."""
    penalty = problem.penalty
    takes = {*family.options, *description.parameters, *description.fit_parameters}
    tied = problem.level * (1 / family.l1_ratio - 1)
    blocks = np.arange(problem.d - problem.d % family.block).reshape(-1, family.block).tolist()
    agrees = {
        "form": problem.form == family.form,
        "intercept": problem.intercept == family.intercept,
        "penalty": penalty.kind == family.penalty
        and family.fixed_penalty in (None, penalty)
        and (family.block == 1 or penalty.arguments()["groups"] == blocks),
        "sign constraint": penalty.positive == ("positive" in family.options)
        or (penalty.positive and "positive" in takes),
        "ridge term": "ridge" in family.options or math.isclose(problem.ridge, tied),
        "weights on the ridge term": "weights" not in penalty.arguments()
        or problem.weighted_ridge == family.weighted_ridge,
        "number of responses": (problem.y.ndim > 1) == ("responses" in family.options),
        "sample weights": problem.sample_weight is None or "sample_weight" in takes,
        "weights": "weights" not in penalty.arguments() or "weights" in takes,
    }
    return next((f"it differs in its {name}" for name, same in agrees.items() if not same), None)
