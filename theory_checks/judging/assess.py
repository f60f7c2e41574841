"""The verdict on what came back from one call."""

from dataclasses import replace

import numpy as np

from theory_checks.instances.suites import LARGE_SUITE
from theory_checks.judging.check import TIMELY_SUITES
from theory_checks.judging.finding import Excuse, Finding
from theory_checks.judging.trial import SLOW_SUITES, Trial
from theory_checks.outcome import Breach, Verdict
from theory_checks.problems import Certificate
from theory_checks.problems.slow_progress import FLAT_GAIN, QUICK_GAIN, is_slow_progress
from theory_checks.solvers.convention import Convention
from theory_checks.solvers.messages import Reply, Trouble


def assess(trial: Trial, reply: Reply, convention: Convention, accuracy: float) -> Finding:
    finding = _judged(trial, reply, convention, trial.accuracy_of(accuracy))
    if finding.verdict is not Verdict.HOLDS and (excuse := _excuse(finding)):
        certificate = replace(finding.certificate, verdict=Verdict.INCONCLUSIVE)
        return replace(finding, certificate=certificate, excuse=excuse)
    return finding


def _judged(trial: Trial, reply: Reply, convention: Convention, accuracy: float) -> Finding:
    if reply.trouble or reply.w is None:
        return Finding(trial, Certificate(_verdict_on_trouble(trial, reply), reply.message), reply)
    try:
        w, b = reply.w.array(), reply.b.array() if reply.b else None
        answers = trial.check.answers(trial.problem, w, b, convention)
    except ValueError as error:
        return Finding(trial, Certificate(Verdict.ERROR, str(error), breach=Breach.SHAPE), reply)
    if trial.judges_inputs:
        return Finding(trial, inputs_unchanged(reply), reply, answers[0])
    findings = [Finding(trial, trial.check.certify(a, accuracy), reply, a) for a in answers]
    if len(findings) == 1:
        return findings[0]
    point, worst = max(
        enumerate(findings, 1), key=lambda f: (f[1].verdict.is_fault, f[1].certificate.excess)
    )
    where = f"at point {point} of the path, where the level is {worst.solved.level:.7g}"
    reason = f"{where}, {worst.certificate.reason}"
    return replace(worst, certificate=replace(worst.certificate, reason=reason))


def inputs_unchanged(reply: Reply) -> Certificate:
    if not reply.changed:
        return Certificate(Verdict.HOLDS, "its inputs are as they were")
    reason = f"it changed its input: {'; '.join(reply.changed.values())}"
    return Certificate(Verdict.VIOLATED, reason, excess=1.0, breach=Breach.INPUTS)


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
