"""The answer is right for another objective."""

from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np

from theory_checks.diagnosis.causes.study import (
    SEVERAL,
    Diagnosis,
    Proposals,
    Study,
    cause,
    of_the_answer,
)
from theory_checks.diagnosis.probes import probe_problems
from theory_checks.diagnosis.simplifications import in_units
from theory_checks.judging.check import PLAIN, Answer
from theory_checks.judging.finding import Finding
from theory_checks.numerics.arrays import Array, column_norms
from theory_checks.problems import Penalized, Problem
from theory_checks.problems.penalties import L1


@cause(rank=5)
def wrong_intercept(study: Study) -> Proposals:
    if not study.family.intercept:
        return

    def penalising_it(a: Answer) -> Answer:
        X = np.c_[np.ones(a.problem.n), a.problem.X]
        return Answer(a.problem.replace(X=X, intercept=False), np.r_[a.b, a.w])

    cure = study.optimal_for(lambda a: a._replace(b=None))
    yield Diagnosis("wrong-intercept", "its w is right, but b is not mean(y − Xw)", cure)
    cure = study.optimal_for(lambda a: a.with_problem(intercept=False)._replace(b=None))
    yield Diagnosis("no-intercept", "it fits w as if there were no intercept", cure)
    if study.family.is_plain_l1:
        text = "it penalises the intercept like a coefficient"
        yield Diagnosis("penalised-intercept", text, study.optimal_for(penalising_it))


@cause(rank=20, needs="intercept")
def centring(study: Study) -> Proposals:
    if not study.family.intercept:
        yield Diagnosis(
            "centres",
            "it centres the data, as if there were an intercept",
            study.optimal_for(partial(Answer.with_problem, intercept=True)),
            advice="if that is meant, return b too and use --intercept",
        )

    def centring_y(a: Answer) -> Answer:
        return Answer(a.problem.replace(y=a.problem.y - a.problem.y.mean(0), intercept=False), a.w)

    yield Diagnosis("centres-y", "it centres y but not X", study.optimal_for(centring_y))


SPREADS: dict[str, Callable[[Array], Array]] = {
    "standard deviation": lambda X: X.std(axis=0),
    "sample standard deviation": lambda X: X.std(axis=0) * np.sqrt(len(X) / max(len(X) - 1, 1)),
    "norm": column_norms,
    "centred norm": lambda X: column_norms(X - X.mean(axis=0)),
    "root mean square": lambda X: column_norms(X) / np.sqrt(len(X)),
    "largest entry": lambda X: np.abs(X).max(axis=0),
}


@cause(rank=25)
def standardising(study: Study) -> Proposals:
    def standardised(name: str, centres: bool, scales_back: bool, a: Answer) -> Answer:
        spread = SPREADS[name](a.problem.X)
        spread[spread == 0] = 1.0
        changes = {"intercept": True} if centres else {}
        w = (a.w.T * spread).T if scales_back else a.w
        return Answer(a.problem.replace(X=a.problem.X / spread, **changes), w)

    centrings = (False, True) if study.family.takes("intercept") else (False,)
    for name, centres, scales_back in product(SPREADS, centrings, (True, False)):
        steps = "centres and divides" if centres else "divides"
        effect = "which reweights the penalty" if scales_back else "and does not scale w back"
        yield Diagnosis(
            "standardises" if scales_back else "not-scaled-back",
            f"it standardises: it {steps} each column by its {name}, {effect}",
            study.optimal_for(partial(standardised, name, centres, scales_back)),
        )


@cause(rank=30)
def skipped_coordinate(study: Study) -> Proposals:
    def without(j: int, a: Answer) -> Answer:
        X = a.problem.X.copy()
        X[:, j] = 0.0
        return a.with_problem(X=X)

    def skips(j: int, finding: Finding) -> bool:
        w = finding.w
        is_unused = w is not None and -len(w) <= j < len(w) and not w[j].any()
        return is_unused and study.optimal_for(partial(without, j))(finding)

    if sum(len(a.w) > 2 and a.w.any() for a in study.answers) >= SEVERAL:
        for j, name in ((-1, "last"), (0, "first"), (1, "second"), (-2, "last but one")):
            text = f"it skips a coordinate: the {name} one stays 0, and the rest are optimal"
            yield Diagnosis("skips-coordinate", text, partial(skips, j))


@cause(rank=30, needs="lam")
def refitting(study: Study) -> Proposals:
    """Least squares on the Lasso's support leaves no correlation there."""

    def is_refit(a: Answer) -> bool:
        used, best = a.w.ravel() != 0, a.problem.reference
        left = np.abs(a.problem.correlations(a.w)[used]).max(initial=0.0)
        is_within = used.any() and best and best.w.ravel()[used].all()
        return bool(is_within and left < 1e-3 * a.problem.level)

    if study.nonzero >= SEVERAL:
        text = "it refits: its answers are least squares on the Lasso's support, with no shrinkage"
        yield Diagnosis("refits", text, of_the_answer(is_refit))


@cause(rank=31, needs="lam")
def not_shrinking(study: Study) -> Proposals:
    def is_unshrunk(a: Answer) -> bool:
        left = np.abs(a.problem.correlations(a.w)[a.w.ravel() != 0])
        return bool(left.size and left.max() < 1e-3 * a.problem.level)

    def selects(a: Answer) -> bool:
        """A lam that is far too small hardly shrinks either, but it leaves nothing out."""
        left = np.abs(a.problem.correlations(a.w))
        return bool(left.max() > 0.1 * a.problem.level)

    if study.confirms(cure := of_the_answer(is_unshrunk)) and sum(map(selects, study.answers)) > 1:
        text = (
            "it selects features but does not shrink them, as with a hard threshold: "
            "its answers are least squares on the features that it uses"
        )
        yield Diagnosis("hard-threshold", text, cure)


@cause(rank=42)
def rounding_the_data(study: Study) -> Proposals:
    def is_far_closer(precision: str, finding: Finding) -> bool:
        """So slight a change could tip a near miss of any kind into a pass."""

        def fits(a: Answer) -> bool:
            X, y = (data.astype(precision).astype(float) for data in (a.problem.X, a.problem.y))
            found = PLAIN.certify(a.with_problem(X=X, y=y), study.judge.accuracy)
            return bool(found) and found.excess < 1e-3 * finding.certificate.excess

        return of_the_answer(fits)(finding)

    if study.nonzero >= SEVERAL:
        for precision in ("float32", "float16"):
            text = f"it loses precision: its answers are optimal for X and y rounded to {precision}"
            yield Diagnosis("precision", text, partial(is_far_closer, precision))


@cause(rank=20)
def ignored_option(study: Study) -> Proposals:
    def without(part: str, a: Answer) -> Answer:
        penalty = a.problem.penalty
        rest = {name: value for name, value in penalty.arguments().items() if name != part}
        return a.with_problem(penalty=type(penalty)(**rest))

    def each_response_alone(a: Answer) -> Answer:
        A, t = a.problem.plain
        return Answer(Penalized(A, t, a.problem.level * a.problem.n / len(t)), a.w.reshape(-1))

    problem = study.answers[0].problem
    parts = problem.solver_keywords("1/2N", 1.0)
    tests: list[tuple[bool, Callable[[Answer], Answer], str]] = [
        (
            "sample_weight" in parts,
            partial(Answer.with_problem, sample_weight=None),
            "ignores sample_weight",
        ),
        ("weights" in parts, partial(without, "weights"), "ignores the weights of the penalty"),
        ("positive" in parts, partial(without, "positive"), "ignores the sign constraint"),
        (
            study.family.penalty != "l1",
            partial(Answer.with_problem, penalty=L1()),
            "ignores the structure and thresholds entry by entry",
        ),
        (problem.y.ndim > 1, each_response_alone, "thresholds entry by entry, and not by rows"),
        (
            study.family.is_plain_l1,
            partial(Answer.with_problem, penalty=L1(positive=True)),
            "never makes a coefficient negative",
        ),
    ]
    for applies, reread, text in tests:
        if applies:
            yield Diagnosis("another-objective", f"it {text}", study.optimal_for(reread))


@cause(rank=50)
def assuming_unit_columns(study: Study) -> Proposals:
    def normalised(power: float, problem: Problem) -> Problem:
        X = problem.X - problem.X.mean(axis=0) if problem.intercept else problem.X
        lengths = column_norms(X) / problem.n**power
        unit = problem.replace(X=X / np.where(lengths > 0, lengths, 1.0))
        if not (problem.takes("lam") and problem.level_range):
            return unit
        return unit.at_level(problem.level * unit.level_range / problem.level_range)

    def doubled(power: float, problem: Problem) -> Problem:
        return in_units(2.0, 1.0, normalised(power, problem))

    def is_right_when_normalised(power: float, finding: Finding) -> bool:
        # At a loose accuracy, shorter columns can merely shrink the bias of another slip.
        found = study.retried(finding, partial(normalised, power))
        return found is not None and bool(found.verdict) and found.certificate.excess <= 1e-6

    def fails_when_doubled(power: float, finding: Finding) -> bool:
        found = study.retried(finding, partial(doubled, power))
        return found is not None and found.verdict.is_fault

    def fails_with_no_ties(power: float) -> bool:
        """Normalising also breaks ties, which may be all that it trips on."""
        generic = (doubled(power, problem) for problem in probe_problems(study.family))
        return any(study.asked(problem).verdict.is_fault for problem in generic)

    if study.family.l1_ratio < 1:
        return
    for power, norm in ((0.0, "norm 1"), (0.5, "norm √N")):
        cure = partial(is_right_when_normalised, power)
        # A solver that merely converges faster on equal columns is as right when they are doubled.
        is_length = study.confirms(cure) and any(fails_when_doubled(power, f) for f in study.wrong)
        if is_length and fails_with_no_ties(power):
            text = f"it assumes unit columns: it is right once each column has {norm}"
            yield Diagnosis("unit-columns", text, cure)
