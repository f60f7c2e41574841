"""The answer is right for other weights on the samples or in the penalty."""

from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np

from theory_checks.diagnosis.causes.study import Diagnosis, Proposals, Study, cause
from theory_checks.judging.check import Answer
from theory_checks.numerics.arrays import Array

_POWERS = {2.0: "the squares", 0.5: "the square roots", -1.0: "the reciprocals"}
_TOTALS: dict[str, Callable[[Array, float], float]] = {
    "": lambda s, power: _raised(s, power).sum(),
    "N": lambda s, power: len(s),
    "the sum of the given weights": lambda s, power: s.sum(),
    "N, once the given weights are scaled to mean 1": lambda s, power: len(s) * s.mean() ** power,
    "1": lambda s, power: 1.0,
}
"""What a solver may divide the weighted loss by. The first is right: the weights' own sum."""


def _raised(weights: Array, power: float) -> Array:
    return np.where(weights > 0, weights, 1.0) ** power * (weights > 0)


@cause(rank=21)
def other_sample_weights(study: Study) -> Proposals:
    def reweighted(power: float, total: str, a: Answer) -> Answer:
        if (given := a.problem.sample_weight) is None:
            return a
        used = _raised(given, power)
        factor = _TOTALS[total](given, power) / used.sum()
        if not a.problem.takes("lam"):  # a factor on the loss then changes nothing
            return a.with_problem(sample_weight=used)
        lam, ridge = a.problem.level * factor, a.problem.ridge * factor
        return a.with_problem(sample_weight=used, lam=lam, ridge=ridge)

    def centred_plainly(a: Answer) -> Answer:
        X, y = (data - data.mean(axis=0) for data in (a.problem.X, a.problem.y))
        return Answer(a.problem.replace(X=X, y=y, intercept=False), a.w)

    if any(a.problem.sample_weight is None for a in study.answers):
        return
    if study.family.intercept:
        text = "it centres X and y with their plain means, and not with the weighted means"
        yield Diagnosis("unweighted-centring", text, study.optimal_for(centred_plainly))
    has_a_mean = study.judge.convention.loss.endswith("N")
    if has_a_mean:
        text = "it divides the weighted loss by N, and not by the sum of the sample weights"
        yield Diagnosis("sample-weights", text, study.optimal_for(partial(reweighted, 1.0, "N")))
    for (power, name), total in product(_POWERS.items(), _TOTALS):
        text = f"it weights the samples by {name} of sample_weight"
        if total and has_a_mean:
            text += f", and divides the loss by {total}"
        yield Diagnosis(
            "sample-weights", text, study.optimal_for(partial(reweighted, power, total))
        )


@cause(rank=21, needs="penalty")
def other_penalty_weights(study: Study) -> Proposals:
    def reweighted(change: Callable[[Array], Array], a: Answer) -> Answer:
        parts = a.problem.penalty.arguments()
        if "weights" in parts:
            parts["weights"] = change(np.array(parts["weights"]))
        return a.with_problem(penalty=type(a.problem.penalty)(**parts))

    def by_size(power: float, a: Answer) -> Answer:
        parts = a.problem.penalty.arguments()
        sizes = np.array([len(group) for group in parts["groups"]])
        parts["weights"] = sizes**power * parts.get("weights", 1.0)
        return a.with_problem(penalty=type(a.problem.penalty)(**parts))

    if study.family.penalty == "groups":
        sizes = {0.5: "√size", 1.0: "size", -0.5: "1/√size", -1.0: "1/size"}
        for power, name in sizes.items():
            text = f"it multiplies the penalty of each group by {name}"
            yield Diagnosis("penalty-weights", text, study.optimal_for(partial(by_size, power)))
    if "weights" in study.answers[0].problem.penalty.arguments():
        for power, name in _POWERS.items():
            cure = study.optimal_for(partial(reweighted, partial(_raised, power=power)))
            yield Diagnosis("penalty-weights", f"it uses {name} of the penalty's weights", cure)
        cure = study.optimal_for(partial(reweighted, lambda weights: weights / weights.mean()))
        yield Diagnosis("penalty-weights", "it rescales the penalty's weights to mean 1", cure)
