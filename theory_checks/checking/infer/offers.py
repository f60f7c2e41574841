"""Finding out what a solver has to be checked beside its answer, and what it lets us set."""

import numpy as np

from theory_checks.checking.checks import folds, grids
from theory_checks.errors import InputError
from theory_checks.instances import Family, Spec, build
from theory_checks.judging.check import PLAIN, Check
from theory_checks.judging.judge import Judge
from theory_checks.judging.trial import Trial
from theory_checks.options import Options
from theory_checks.problems import Problem
from theory_checks.solvers.convention import Convention, Offer
from theory_checks.solvers.messages import Description, Reply, Trouble
from theory_checks.solvers.parameter_names import Role, with_role

USUAL_TOLERANCE = 1e-4
"""What a tolerance of None is taken to stand for."""
MOST_FOLDS = 48


def with_stopping(convention: Convention, options: Options, description: Description) -> Convention:
    """The convention, with the solver's tolerances and limits, and leave to tighten them."""
    values = description.parameters
    # Beside a tol, or in an estimator that makes a grid, an eps is something else.
    named = [name for name in values if "tol" in name.lower()]
    if not (named or convention.chooses):
        named = [name for name in with_role(Role.TOLERANCE, values) if values[name] is not None]
    tolerances = {name: USUAL_TOLERANCE if values[name] is None else values[name] for name in named}
    return convention.but(
        tolerances={k: v for k, v in tolerances.items() if type(v) is float and 1e-15 < v < 1},
        limits={
            name: values[name]
            for name in with_role(Role.ITERATIONS, values)
            if type(values[name]) in (int, float) and 1 <= values[name] < np.inf
        },
        pinned=(*options.params, *description.customised),
        tightens=options.tighten and description.is_estimator,
    )


def of_a_function(convention: Convention, description: Description) -> Convention:
    by_position = {*convention.levels} & {*(convention.arguments or convention.levels)}
    by_name = {name for name, value in convention.keywords.items() if value in convention.levels}
    needs_no_level = not by_position and by_name.isdisjoint(description.required)
    offers: dict[Offer, object] = {
        "gap": "gap" in convention.returns,
        "grid": "lams" in convention.returns and needs_no_level,
    }
    return _offering(convention, description, offers)


def of_an_estimator(
    judge: Judge, family: Family, options: Options, description: Description
) -> Convention:
    """This fits it once, or a few times if it chooses its own level."""
    convention, problem = judge.convention, _easy_problem(family, MOST_FOLDS)
    reply = _reply(judge, problem)
    if convention.chooses and "level" not in reply.reported:
        raise InputError(
            "the estimator has no parameter alpha, by which to pose a problem, and "
            + (f"fitting it failed: {reply.message}" if reply.trouble else "chooses no alpha_")
        )
    offers: dict[Offer, object] = {
        "gap": "gap" in reply.reported,
        "attributes": True,
        "predict": "predict" in description.methods,
        "set-params": "set_params" in description.methods,
        "path": "path" in description.methods and _makes_a_grid(judge, problem, grids.OwnPath()),
        "sample_weight": "sample_weight" in description.fit_parameters
        and family.takes("sample_weight"),
        "sparse": "sparse" in (*description.tags, *options.capabilities),
    }
    if convention.chooses and {"alphas", "n_alphas"} & description.names:
        offers["grid"] = _makes_a_grid(judge, problem, grids.OwnGrid())
    if convention.level_name and "cv" in description.names - {*convention.pinned}:
        shown = _reply(judge, problem, folds.Folds()).reported
        offers["folds"] = "losses" in shown or "fold-coefficients" in shown
    if convention.chooses:
        convention = convention.but(min_size=(_fewest_rows(judge, family), convention.min_size[1]))
    return _offering(convention, description, offers)


def _offering(
    convention: Convention, description: Description, offers: dict[Offer, object]
) -> Convention:
    is_positive = description.parameters.get("positive", True)
    offers["positive"] = not is_positive and "positive" not in convention.pinned
    offers["limit"] = convention.free(convention.limits)
    return convention.but(offers=tuple(name for name, is_there in offers.items() if is_there))


def _easy_problem(family: Family, rows: int) -> Problem:
    return build(Spec("ordinary", rows, 2, 0), family, exact_size=True).problem


def _reply(judge: Judge, problem: Problem, check: Check = PLAIN) -> Reply:
    return judge.ask(Trial(problem, check=check)).reply


def _makes_a_grid(judge: Judge, problem: Problem, check: Check) -> bool:
    """A grid that does not move with the data promises nothing about lam_max."""
    first, second = (_reply(judge, p, check).reported for p in (problem, problem.rescaled(1, 3)))
    return any(first.get(fact) != second.get(fact) for fact in ("path", "grid"))


def _fewest_rows(judge: Judge, family: Family) -> int:
    """Cross-validation needs a row for each fold."""
    least = family.min_size[0]
    for rows in range(least, MOST_FOLDS):
        if _reply(judge, _easy_problem(family, rows)).trouble is not Trouble.RAISED:
            return rows
    return least
