"""The problems that a solver is declared not to take."""

from theory_checks.instances.properties import properties_of
from theory_checks.judging.trial import Trial
from theory_checks.problems import Problem
from theory_checks.solvers.convention import Convention

OUTSIDE = "outside its domain"


def is_in_domain(trial: Trial, convention: Convention) -> bool:
    """Whether it may be given this trial, with the calls that come before."""
    return all(_is_taken(call.problem, convention) for call in (*trial.earlier, trial))


def _is_taken(problem: Problem, convention: Convention) -> bool:
    (rows, columns), skipped = convention.min_size, {*convention.skipped}
    if problem.n < rows or problem.d < columns:
        return False
    if convention.chooses and problem.sample_weight is not None and not problem.sample_weight.all():
        return False  # a fold might have no weight at all
    return not skipped or skipped.isdisjoint(properties_of(problem))
