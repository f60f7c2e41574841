"""The verdict on what came back from one call."""

from dataclasses import replace

import numpy as np

from theory_checks.errors import InputError
from theory_checks.instances.suites import LARGE_SUITE
from theory_checks.judging.check import TIMELY_SUITES, Account, Answer, along
from theory_checks.judging.finding import Excuse, Finding
from theory_checks.judging.trial import SLOW_SUITES, Trial
from theory_checks.numerics.arrays import Array
from theory_checks.outcome import Breach, Verdict
from theory_checks.problems import Certificate, Problem
from theory_checks.problems.certificate import abridged
from theory_checks.problems.slow_progress import FLAT_GAIN, QUICK_GAIN, is_slow_progress
from theory_checks.solvers.convention import Convention
from theory_checks.solvers.messages import Fact, Reply, Trouble


def assess(trial: Trial, reply: Reply, convention: Convention, accuracy: float) -> Finding:
    finding = _judged(trial, reply, convention, trial.accuracy_of(accuracy))
    may_refuse = trial.optional and trial.check.may_break_down
    if may_refuse and finding.certificate.breach is Breach.NOT_FINITE:
        return Finding(trial, Certificate(Verdict.VACUOUS, finding.certificate.reason), reply)
    if finding.verdict is not Verdict.HOLDS and (excuse := _excuse(finding)):
        certificate = replace(finding.certificate, verdict=Verdict.INCONCLUSIVE)
        return replace(finding, certificate=certificate, excuse=excuse)
    return finding


def _judged(trial: Trial, reply: Reply, convention: Convention, accuracy: float) -> Finding:
    if reply.trouble or reply.w is None:
        return Finding(trial, Certificate(_verdict_on_trouble(trial, reply), reply.message), reply)
    reported = {fact: packed.array() for fact, packed in reply.reported.items()}
    try:
        w, b = reply.w.array(), reply.b.array() if reply.b else None
        answers = _answers(trial, w, b, reported, convention)
    except ValueError as error:
        return Finding(trial, Certificate(Verdict.ERROR, str(error), breach=Breach.SHAPE), reply)
    if trial.judges_inputs:
        return Finding(trial, inputs_unchanged(reply), reply, answers[0])
    account = Account(answers, reported, bool(reply.warning), convention, accuracy)
    with np.errstate(all="ignore"):  # what it reports may be of any size
        if (audited := trial.check.audit(account)) is not None:
            return Finding(trial, audited, reply, answers[-1])
    findings = [Finding(trial, trial.check.certify(a, accuracy), reply, a) for a in answers]
    if len(findings) == 1:
        return findings[0]
    point, worst = max(
        enumerate(findings, 1), key=lambda f: (f[1].verdict.is_fault, f[1].certificate.excess)
    )
    where = f"at point {point} of the path, where the level is {worst.solved.level:.7g}"
    reason = f"{where}, {worst.certificate.reason}"
    return replace(worst, certificate=replace(worst.certificate, reason=reason))


def _answers(
    trial: Trial, w: Array, b: Array | None, reported: dict[Fact, Array], convention: Convention
) -> list[Answer]:
    """A solver that picks its own levels is judged at those."""
    problem = trial.problem
    if (levels := reported.get("path")) is not None:
        return _along_its_levels(trial, levels.ravel(), w, b, convention)
    if convention.chooses and not trial.check.call.is_path:
        if "level" not in reported or reported["level"].size != 1:
            raise InputError("alpha_ must be one number")
        problem = at_solver_level(problem, reported["level"].item(), convention)
    if convention.path and w.ndim > 2 and not trial.check.call.is_path:
        return along([problem], w, b)  # a path of one point, with several responses
    return trial.check.answers(problem, w, b, convention)


def _along_its_levels(
    trial: Trial, levels: Array, w: Array, b: Array | None, convention: Convention
) -> list[Answer]:
    problem, was_told = trial.problem, trial.check.call.reads != "grid"
    if was_told and convention.path:
        given = np.ravel(trial.check.level(problem, convention))
        if given.size != levels.size or not np.allclose(np.sort(given), np.sort(levels), 1e-6, 0):
            raise InputError(f"it returned the levels {abridged(levels)} for {abridged(given)}")
    if not levels.size:
        raise InputError("it returned an empty path")
    answers = along([at_solver_level(problem, level, convention) for level in levels], w, b)
    if was_told and not convention.path and convention.level_name in convention.passed():
        end = min(answers, key=lambda answer: abs(answer.problem.level - problem.level))
        answers.append(end._replace(problem=problem))  # it was told where to end
    return answers


def at_solver_level(problem: Problem, level: float, convention: Convention) -> Problem:
    """The problem at a level that is given in the solver's units."""
    if not 0 <= level < np.inf:
        raise InputError(f"it reports the level {level:g}")
    unit = problem.at_level(1.0).solver_level(convention.loss, convention.l1_ratio)
    return problem.at_level(level / unit).as_elastic_net(convention.l1_ratio)


def inputs_unchanged(reply: Reply) -> Certificate:
    if not reply.changed:
        return Certificate(Verdict.HOLDS, "its inputs are as they were")
    reason = f"it changed its input: {'; '.join(reply.changed.values())}"
    return Certificate(Verdict.VIOLATED, reason, excess=reply.change_size, breach=Breach.INPUTS)


def _verdict_on_trouble(trial: Trial, reply: Reply) -> Verdict:
    if reply.trouble is Trouble.TIMED_OUT and (trial.optional or trial.suite not in TIMELY_SUITES):
        return Verdict.INCONCLUSIVE
    refused = trial.optional and reply.trouble is Trouble.RAISED
    return Verdict.VACUOUS if refused else Verdict.ERROR


def _excuse(finding: Finding) -> Excuse | None:
    trial, reply = finding.trial, finding.reply
    raised_for_memory = reply.raised and reply.raised.kind.endswith("MemoryError")
    if reply.trouble is Trouble.OUT_OF_MEMORY or (raised_for_memory and trial.suite == LARGE_SUITE):
        return Excuse.NO_MEMORY
    if (
        reply.trouble in (Trouble.TIMED_OUT, Trouble.RAISED)
        and trial.problem.is_nearly_unpenalized()
    ):
        return Excuse.NO_ANSWER_AT_ZERO
    if reply.trouble is Trouble.TIMED_OUT and trial.optional and trial.check.may_break_down:
        return Excuse.NEVER_PROMISED
    if reply.trouble is Trouble.TIMED_OUT and trial.limit:
        return Excuse.SLOW
    if reply.raised and reply.raised.gave_up and trial.excuses_crawling:
        return Excuse.SLOW
    return Excuse.SLOW if _is_slow_progress(finding) else None


def _is_slow_progress(finding: Finding) -> bool:
    trial, certificate = finding.trial, finding.certificate
    if finding.answer is None or certificate.breach is not Breach.OBJECTIVE:
        return False
    if trial.excuses_crawling:
        most_gain = QUICK_GAIN
    elif trial.searched and trial.suite in SLOW_SUITES:
        most_gain = FLAT_GAIN
    else:
        return False
    warned = bool(finding.reply.warning)
    with np.errstate(all="ignore"):  # a wrong answer may be of any size
        return is_slow_progress(*finding.answer, certificate, warned=warned, most_gain=most_gain)
