"""Settling by experiment what an estimator's parameters leave open about its objective."""

from dataclasses import replace
from itertools import islice

from theory_checks.checking.infer import offers
from theory_checks.checking.infer.from_parameters import read_objective
from theory_checks.diagnosis.causes.study import SEVERAL
from theory_checks.diagnosis.probes import probe_problems, probes
from theory_checks.instances import Family, Spec, build
from theory_checks.judging.check import PLAIN
from theory_checks.judging.finding import Finding
from theory_checks.judging.judge import Judge
from theory_checks.judging.trial import Trial
from theory_checks.numerics.arrays import norm
from theory_checks.options import Options
from theory_checks.solvers.convention import Convention
from theory_checks.solvers.messages import Description, Trouble
from theory_checks.solvers.process.runners import Runner

FAR_BETTER = 100
"""An objective is preferred if it makes the errors this many times smaller."""


def identified(options: Options, runner: Runner) -> tuple[Family, Convention]:
    description = runner.describe()
    family, convention = read_objective(options, description)
    convention = offers.with_stopping(convention, options, description)
    if not description.is_estimator:  # a function is told its objective, by the options
        return family, offers.of_a_function(convention, description)
    judge = Judge(runner, convention.but(tightens=False), options.accuracy)
    if _wants_several_responses(judge, family):
        family = replace(family, options=frozenset({"responses"}))
    judge.convention = offers.of_an_estimator(judge, family, options, description)
    family = replace(family, min_size=judge.convention.min_size)
    if family.l1_ratio < 1 and _ignores_l1_ratio(judge, family, description):
        family = replace(family, l1_ratio=1.0)
    if family.l1_ratio < 1 and _weights_its_ridge_term(judge, family, description):
        family = replace(family, weighted_ridge=True)
    return family, judge.convention.but(l1_ratio=family.l1_ratio, tightens=convention.tightens)


def _wants_several_responses(judge: Judge, family: Family) -> bool:
    """Whether it refuses a vector y and takes a matrix, which its tags may not say."""
    if not (family.takes("responses") and family.is_plain_l1):
        return False

    def refuses(family: Family) -> bool:
        problem = build(Spec("ordinary", 24, 3, 0), family).problem
        return judge.ask(Trial(problem)).reply.trouble is Trouble.RAISED

    return refuses(family) and not refuses(replace(family, options=frozenset({"responses"})))


def _answers(judge: Judge, family: Family) -> list[Finding]:
    found = islice(probes(judge, probe_problems(family)), SEVERAL)
    return [finding for finding in found if finding.w is not None and finding.w.any()]


def _ignores_l1_ratio(judge: Judge, family: Family, description: Description) -> bool:
    """Whether another l1_ratio changes its answers no more than a second call does."""
    is_switched = any(
        isinstance(description.parameters[name], str) for name in description.customised
    )
    if "l1_ratio" in description.customised and not is_switched:
        return False  # the user asked for this elastic net, so ignoring it is a fault
    other = {"l1_ratio": 1.0 if family.l1_ratio < 0.6 else family.l1_ratio / 4}
    effect = noise = 0.0
    answers = _answers(judge, family)
    for finding in answers:
        again = judge.ask(finding.trial).w
        changed = judge.ask(replace(finding.trial, settings=other)).w
        if finding.w is None or again is None or changed is None:
            return False
        effect += norm(changed - finding.w) / norm(finding.w)
        noise += norm(again - finding.w) / norm(finding.w)
    return bool(answers) and effect <= 3 * noise + 1e-9


def _weights_its_ridge_term(judge: Judge, family: Family, description: Description) -> bool:
    if family.penalty != "l1" or "weights" not in description.names:
        return False
    answers = _answers(judge, replace(family, options=family.options | {"weights"}))

    def fits_far_better(finding: Finding) -> bool:
        assert finding.answer
        excess = PLAIN.certify(
            finding.answer.with_problem(weighted_ridge=True), judge.accuracy
        ).excess
        return FAR_BETTER * excess < finding.certificate.excess

    wrong = [finding for finding in answers if finding.is_wrong_answer]
    return bool(wrong) and all(map(fits_far_better, wrong))
