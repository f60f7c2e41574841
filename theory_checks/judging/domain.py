"""The problems that a solver is declared not to take."""

from theory_checks.instances.properties import properties_of
from theory_checks.judging.trial import Trial
from theory_checks.solvers.convention import Convention

OUTSIDE = "outside its declared domain"


def is_in_domain(trial: Trial, convention: Convention) -> bool:
    """Whether it may be given this trial, with the calls that come before."""
    (rows, columns), skipped = convention.min_size, {*convention.skipped}
    return all(
        problem.n >= rows
        and problem.d >= columns
        and (not skipped or skipped.isdisjoint(properties_of(problem)))
        for problem in (call.problem for call in (*trial.earlier, trial))
    )
