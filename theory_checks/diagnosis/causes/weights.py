"""The answer is right for other weights on the samples, in the penalty or in a ridge term."""

from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np

from theory_checks.diagnosis.causes.laws import LAWS, Law, fitting_laws
from theory_checks.diagnosis.causes.levels import implied_factor
from theory_checks.diagnosis.causes.study import SEVERAL, Diagnosis, Proposals, Study, cause
from theory_checks.judging.check import Answer
from theory_checks.numerics.arrays import Array, column_norms, norm
from theory_checks.problems import Penalized
from theory_checks.problems.penalties import L1

_POWERS = {2.0: "the squares", 0.5: "the square roots", -1.0: "the reciprocals"}
_TOTALS: dict[str, Callable[[Array, float], float]] = {
    "their sum": lambda s, power: _raised(s, power).sum(),
    "N": lambda s, power: len(s),
    "the given sum": lambda s, power: s.sum(),
    "N, after scaling to mean 1": lambda s, power: len(s) * s.mean() ** power,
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
        if total != "their sum" and has_a_mean:
            text += ", and does not divide the loss by the sum of those"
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


@cause(rank=26)
def weighting_by_length(study: Study) -> Proposals:
    """The two slips in a coordinate update that leave it with a fixed point."""

    def lengths(a: Answer) -> Array:
        return column_norms(a.problem.plain[0])

    def in_the_penalty(power: float, law: Law, a: Answer) -> Answer:
        return a.with_problem(penalty=L1(law(a.problem) * _raised(lengths(a), power)))

    def in_a_ridge(law: Law, a: Answer) -> Answer:
        (A, t), problem = a.problem.plain, a.problem
        A, t = np.r_[A, law(problem) ** 0.5 * np.diag(lengths(a))], np.r_[t, np.zeros(problem.d)]
        return Answer(Penalized(A, t, problem.level * problem.n / len(t)), a.w)

    def implied_ridge(a: Answer) -> float:
        surplus = (implied_factor(a) - 1) * a.problem.level * float(np.abs(a.w).sum())
        return surplus * a.problem.n / norm(lengths(a) * a.w) ** 2

    if not (study.family.is_plain_l1 and study.family.l1_ratio == 1) or study.rich < SEVERAL:
        return
    telling = [a for a in study.answers if a.w.any() and a.problem.level]
    for power, name in ((2, "‖xⱼ‖²"), (1, "‖xⱼ‖"), (-1, "1/‖xⱼ‖"), (-2, "1/‖xⱼ‖²")):
        weighted = (in_the_penalty(power, LAWS["1"], a) for a in telling)
        for factor, law in fitting_laws(((a.problem, implied_factor(a)) for a in weighted), LAWS):
            text = (
                "its threshold depends on the length of the column xⱼ: "
                f"its answers are optimal for lam × {name}"
            ) + ("" if factor == "1" else f" × {factor}")
            cure = study.optimal_for(partial(in_the_penalty, power, law))
            yield Diagnosis("threshold-by-length", text, cure)
    for factor, law in fitting_laws(((a.problem, implied_ridge(a)) for a in telling), LAWS):
        text = (
            "it shrinks too much, as when an update leaves out the coefficient's own part: "
            f"its answers are optimal with r·Σ‖xⱼwⱼ‖² added to ‖y − Xw‖², where r = {factor}"
        )
        yield Diagnosis("ridge-by-length", text, study.optimal_for(partial(in_a_ridge, law)))
