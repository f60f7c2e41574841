"""The solver goes wrong where a weight is infinite."""

from functools import partial

import numpy as np

from theory_checks.diagnosis.causes.study import Cure, Diagnosis, Proposals, Study, cause
from theory_checks.judging.check import Answer
from theory_checks.problems import Problem


def _under_infinite_weights(cure: Cure) -> Cure:
    return lambda found: any(found.problem.penalty.excluded(found.problem.d)) and cure(found)


@cause(rank=22, needs="lam")
def misread_infinity(study: Study) -> Proposals:
    def read_as(stand_in: float, a: Answer) -> Answer:
        weights = np.array(a.problem.penalty.weights)
        weights[np.isinf(weights)] = stand_in
        return a.with_problem(penalty=a.problem.penalty.replace(weights=weights))

    for stand_in in (0.0, 1.0):
        cure = _under_infinite_weights(study.optimal_for(partial(read_as, stand_in)))
        yield Diagnosis("misreads-infinity", f"it takes an infinite weight for {stand_in:g}", cure)


@cause(rank=45, needs="lam")
def only_finite_weights(study: Study) -> Proposals:
    def made_finite(problem: Problem) -> Problem:
        return problem.replace(penalty=problem.penalty.finite())

    text = "it mishandles infinite weights: it is right once they are made finite"
    cure = _under_infinite_weights(study.right_with(made_finite))
    yield Diagnosis("infinite-weights", text, cure)
