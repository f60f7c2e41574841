"""The answer is right for another level or ridge term."""

import contextlib
from collections.abc import Callable
from functools import partial
from itertools import permutations

import numpy as np

from theory_checks.diagnosis.causes.laws import LAWS, Law, fitting_laws, with_the_level, written
from theory_checks.diagnosis.causes.study import SEVERAL, Cure, Diagnosis, Proposals, Study, cause
from theory_checks.judging.check import Answer
from theory_checks.judging.finding import Finding
from theory_checks.judging.judge import Judge
from theory_checks.judging.trial import Trial
from theory_checks.problems import Problem
from theory_checks.problems.loss import LOSSES, lam_factor


@cause(rank=9, needs="lam")
def another_loss(study: Study) -> Proposals:
    """The advice is tried too: with a ridge term, a factor on lam alone is no other loss."""
    judge, given = study.judge, study.judge.convention.loss
    scaled = "lam and the ridge term" if any(a.problem.ridge for a in study.answers) else "lam"

    def ratio(loss: str, n: float) -> float:
        return lam_factor(given, n) / lam_factor(loss, n)

    def with_loss(loss: str, a: Answer) -> Answer:
        factor = a.problem.loss_factor(given) / a.problem.loss_factor(loss)
        return a.with_problem(lam=a.problem.level * factor, ridge=a.problem.ridge * factor)

    def is_right_with(loss: str, finding: Finding) -> bool:
        told = Judge(judge.runner, judge.convention.but(loss=loss), judge.accuracy)
        fits = study.optimal_for(partial(with_loss, loss))
        return fits(finding) and bool(told.ask(finding.trial).verdict)

    for loss in LOSSES:
        if loss != given:
            law = {0.5: "1/N", 1.0: "1", 2.0: "N"}[ratio(loss, 2) / ratio(loss, 1)]
            factor = written(ratio(loss, 1), law)
            text = f"it solves another lam: its answers are optimal for {scaled} × {factor}"
            advice = f"if its loss factor is meant to be {loss}, use --loss {loss}"
            yield Diagnosis("another-level", text, partial(is_right_with, loss), advice=advice)


def implied_factor(answer: Answer) -> float:
    """The level at which this nonzero answer could be optimal, over the level that was posed."""
    return answer.problem.implied_level(answer.problem, answer.w) / answer.problem.level


@cause(rank=10, needs="level")
def another_level(study: Study) -> Proposals:
    convention, name = study.judge.convention, study.family.problem_class.level_name

    def times(law: Law) -> Cure:
        def moved(a: Answer) -> Answer:
            return a.at_level(a.problem.level * law(a.problem), convention.l1_ratio)

        return study.optimal_for(moved)

    def l1_times(law: Law, a: Answer) -> Answer:
        return a.at_level(a.problem.level * law(a.problem))

    def told(problem: Problem) -> float:
        return problem.solver_level(convention.loss, convention.l1_ratio)

    def factor_to(level: Law, problem: Problem) -> float:
        return level(problem) / told(problem)

    try:
        nonzero = [answer for answer in study.answers if answer.w.any() and answer.problem.level]
        measured = [(answer.problem, implied_factor(answer)) for answer in nonzero]
    except ZeroDivisionError:
        return
    if len(measured) < SEVERAL:
        return
    if len({problem.level for problem, _ in measured}) > 1:
        solved = [(problem, factor * told(problem)) for problem, factor in measured]
        for _, level in fitting_laws(solved, {"1": LAWS["1"]}):
            text = f"it solves for the {name} {level(solved[0][0]):g}, whatever {name} it is given"
            yield Diagnosis("another-level", text, times(partial(factor_to, level)))
    # A law in the level would be in our units, which are the solver's only for the loss 1/2N.
    laws = with_the_level(study.family) if convention.loss == "1/2N" else LAWS
    for factor, law in fitting_laws(measured, laws):
        text = f"it solves another {name}: its answers are optimal for {name} × {factor}"
        yield Diagnosis("another-level", text, times(law))
        if study.family.l1_ratio < 1:
            text = f"its l1 term is misscaled by the factor {factor}, and its ridge term is right"
            yield Diagnosis("another-level", text, study.optimal_for(partial(l1_times, law)))
    if study.family.takes("lam"):
        text = "it ignores lam: its answers are least squares"
        yield Diagnosis("another-level", text, times(lambda problem: 0.0))


@cause(rank=9, needs="lam")
def floored_level(study: Study) -> Proposals:
    """It is right above the floor, unlike a solver that always solves for that lam."""

    def is_floored(law: Law, finding: Finding) -> bool:
        floor = law(finding.solved)
        return (
            finding.solved.level < floor
            and study.optimal_for(lambda a: a.at_level(floor, study.family.l1_ratio))(finding)
            and study.right_with(lambda problem: problem.at_level(1.5 * floor))(finding)
        )

    nonzero = (a for a in study.answers if a.w.any())
    solved = ((a.problem, a.problem.implied_level(a.problem, a.w)) for a in nonzero)
    floors: dict[str, Law] = {"lam_max": lambda p: p.level_range}
    if study.judge.convention.loss == "1/2N":  # or a constant would not be in the solver's units
        floors["1"] = LAWS["1"]
    for floor, law in fitting_laws(solved, floors):
        text = f"it never goes below lam = {floor}: for a smaller lam it solves for that one"
        yield Diagnosis("floored-level", text, partial(is_floored, law))


def measured_factor(judge: Judge, problem: Problem) -> float | None:
    """The factor on lam that one answer shows, which is that of another loss if it is near one."""
    if not problem.takes("lam"):
        return None
    # Zeros say nothing of the lam that was solved, so go down until something moves.
    for lam in problem.level / 3.0 ** np.arange(9):
        answer = judge.ask(
            Trial(problem).with_problem(problem.at_level(lam), judge.convention)
        ).answer
        if answer is None or not np.isfinite(answer.w).all():
            return None
        with contextlib.suppress(ZeroDivisionError), np.errstate(all="ignore"):
            factor = implied_factor(answer)
            if not 1e-6 < factor < 1e6 or abs(factor - 1) < 0.02:
                return None
            usual = (a / b for a, b in permutations(map(problem.loss_factor, LOSSES), 2))
            return next((c for c in usual if abs(factor / c - 1) < 0.05), float(f"{factor:.3g}"))
    return None


@cause(rank=40, needs="ridge")
def another_ridge(study: Study) -> Proposals:
    """With one nonzero coefficient any shrinkage looks like a ridge term, so it needs more.

    So does a step that is far too short, which is why the term must follow one law.
    """
    ridges = [
        (a.problem, a.problem.implied_ridge(a.w))
        for a in study.answers
        if np.count_nonzero(a.w) > 1
    ]

    def with_ridge(ridge_of: Callable[[Answer], float]) -> Cure:
        return study.optimal_for(lambda a: a.with_problem(ridge=ridge_of(a)))

    def following(law: Law, unit: Law) -> Cure:
        return with_ridge(lambda a: law(a.problem) * unit(a.problem))

    if len(ridges) < SEVERAL or not study.confirms(
        with_ridge(lambda a: a.problem.implied_ridge(a.w))
    ):
        return
    laws = with_the_level(study.family)
    if all(problem.ridge for problem, _ in ridges):
        yield Diagnosis("ridge", "it ignores the ridge term", with_ridge(lambda a: 0.0))
        for factor, law in fitting_laws([(p, ridge / p.ridge) for p, ridge in ridges], laws):
            text = f"its ridge term is misscaled, by the factor {factor}"
            yield Diagnosis("ridge", text, following(law, lambda problem: problem.ridge))
        return
    loss = study.judge.convention.loss
    for size, law in fitting_laws([(p, ridge * p.loss_factor(loss)) for p, ridge in ridges], laws):
        text = (
            f"it adds a ridge term: its answers are optimal with r·‖w‖²/2 added, where r = {size}"
        )
        yield Diagnosis("ridge", text, following(law, lambda p: 1 / p.loss_factor(loss)))
