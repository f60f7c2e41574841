"""A fault in the words and numbers that a user needs to recheck it."""

import math
from collections import Counter

from theory_checks.diagnosis.patterns import Pattern
from theory_checks.diagnosis.triage import Caveat, Explained
from theory_checks.io.text import printable
from theory_checks.judging.check import Answer
from theory_checks.judging.finding import Excuse, Finding
from theory_checks.outcome import Breach, Verdict
from theory_checks.problems import Problem
from theory_checks.problems.certificate import abridged
from theory_checks.problems.constraints import notation_of
from theory_checks.records.report import Fault
from theory_checks.reports.properties import phrases
from theory_checks.solvers.convention import Convention
from theory_checks.solvers.messages import Trouble

EXCUSES = {
    Excuse.SLOW: "slow progress on an ill-conditioned problem",
    Excuse.NO_ANSWER_AT_ZERO: "no answer at lam = 0",
    Excuse.NEVER_PROMISED: "no answer in time on input that it never declared it takes",
    Excuse.NO_MEMORY: "too little memory for a large problem",
}
CLAIMS: dict[Breach | None, str] = {
    Breach.ZEROS: "|wⱼ| ≤ 0",
    Breach.GAP_TOO_SMALL: "objective at your w − objective at the better point ≤ your gap + slack",
    Breach.GAP_UNITS: "your gap and the gap from the residual of your w are in the same units",
    Breach.PREDICTION: "|prediction − (xᵀw + b)| ≤ slack",
    Breach.GRID: "the larger of lam_max and the grid's top ≤ the smaller + slack",
    Breach.FOLD: "the fold's answer is within the slack of its optimum's",
}
CAVEATS = {
    Caveat.UNREPEATABLE: "this case did not fail again on the same calls in a new process",
    Caveat.UNTESTED: "no cause was tried on these, for want of time",
    Caveat.UNSORTED: "these were not sorted further, and may be several faults",
    Caveat.TOO_LARGE: "no cause was tried, since the smallest X found to fail is too large",
}


def fault_of(
    explained: Explained, convention: Convention, accuracy: float, loses: str, **last_lines: str
) -> Fault:
    """`loses` is the guarantee that the case breaks. `last_lines` say where it is saved."""
    example, failures, diagnosis, pattern = explained
    trial, reply, best = example.trial, example.reply, example.certificate.best
    checks = Counter(failure.result_id for failure in failures)
    cause = "; ".join(filter(None, (diagnosis.text, diagnosis.advice))) if diagnosis else ""
    observed = _observation(pattern)
    before = [_case(call.problem) for call in trial.earlier[:2]]
    if len(trial.earlier) > 2:
        before.append(f"and {len(trial.earlier) - 2} more calls")
    printed = "\n".join(reply.output.strip().splitlines()[-4:])[-400:]
    seen = ", ".join(f"{count} in {check}" for check, count in checks.items())
    lines = {
        **_sides(example),
        "before": "\n".join(before),
        "case": _case(example.problem) + _as_told(example, convention),
        "chose": f"lam = {example.solved.level:.7g}"
        if convention.chooses and example.answer
        else "",
        "call": f"with {trial.check.how}" if trial.check.how else "",
        "got": _point(example.answer) if example.answer else "",
        "better": _point(Answer(example.problem, best.w, best.b)) if best else "",
        "where": str(reply.where or ""),
        "trace": reply.traceback,
        "retried": _retried(example),
        "held": _held(example, convention),
        "warned": reply.warning,
        "printed": printed if reply.trouble else "",
        "cause": cause,
        "observed": observed,
        "loses": loses,
        "seen": seen if len(failures) > 1 else "",
        **last_lines,
    }
    return Fault(
        verdict=example.verdict,
        headline=printable(_headline(example, accuracy)),
        checks=list(checks),
        count=len(failures),
        diagnosis="; ".join(filter(None, (cause, observed))) or None,
        cause=cause or None,
        case=last_lines.get("saved"),
        instance=example.key,
        known=example.known,
        evidence={label: printable(text) for label, text in lines.items() if text},
    )


def _observation(seen: Pattern | Caveat | None) -> str:
    if isinstance(seen, Caveat):
        return CAVEATS[seen]
    if not (seen and seen.is_worth_telling):
        return ""
    count = len(seen.having)
    which = f"all {count}" if count == seen.total else f"{count} of these {seen.total}"
    return (
        f"{which} failures have {' and '.join(phrases(seen.properties))}, against "
        f"{seen.share_of_passes:.0%} of the {seen.having[0].trial.suite} instances that pass"
    )


def _headline(finding: Finding, accuracy: float) -> str:
    reason, excess = finding.certificate.reason, finding.certificate.excess
    if finding.reply.trouble is Trouble.RAISED:
        return "it raised " + " ".join(reason.split())
    if finding.certificate.breach is Breach.SHAPE:
        return f"wrong shape: {reason}"
    if not finding.is_wrong_answer:
        return reason
    accuracy = finding.trial.accuracy_of(accuracy)
    if finding.is_silent_miss:
        return f"it stopped outside its own tolerance, with no warning (off by {excess:.2g})"
    if finding.reply.warning:
        reached = f"it reached accuracy {excess:.2g}, not {accuracy:g}"
        return f"it warned that it did not converge: {reached}"
    return f"{reason} (off by {excess:.2g}, accuracy {accuracy:g})"


def _held(finding: Finding, convention: Convention) -> str:
    """The settings of the user's that may stand between an estimator and the accuracy."""
    tolerances = {k: v for k, v in convention.tolerances.items() if v > 1e-8}
    pinned = [name for name in tolerances if name in convention.pinned]
    if not (pinned and convention.tightens and finding.is_wrong_answer):
        return ""
    return f"you set {pinned[0]}, so it was not tightened; leave it unset, or give an --accuracy"


def _retried(finding: Finding) -> str:
    if finding.retry is None:
        return ""
    first, _, settings, has_cured = finding.retry
    told = " and ".join(f"{name}={value:g}" for name, value in settings.items())
    if has_cured:
        text = f"it is right with {told}, but must meet its tolerance or warn"
        if gap := first.reply.reported.get("gap"):
            text += f"; it reports the gap {abridged(gap.array())}, so tol is taken to bound that"
        return text
    return f"this is its answer with {told}; its first was off by {first.certificate.excess:.2g}"


def _sides(finding: Finding) -> dict[str, str]:
    certificate = finding.certificate
    if certificate.sides is None or finding.verdict is not Verdict.VIOLATED:
        return {}
    lhs, rhs, slack = certificate.sides
    notation = notation_of(finding.problem, certificate.breach)
    if certificate.breach is Breach.OBJECTIVE:
        claim = f"{notation.objective} at your w ≤ {notation.objective} at the better point + slack"
    elif finding.is_wrong_answer:
        claim = f"{notation.constraint} + slack"
    else:
        claim = CLAIMS.get(certificate.breach, "left ≤ right")
    right = f"{rhs:.10g} + slack {slack:.3g} (exceeded by {certificate.sides.exceeded_by:.3g})"
    return {"claim": claim, "left": f"{lhs:.10g}", "right": right}


def _case(problem: Problem) -> str:
    shown = [f"N = {problem.n}, d = {problem.d}"]
    for name, value in problem.arguments().items():
        if hasattr(value, "shape"):
            is_short = math.prod(value.shape) <= 40
            shown.append(f"{name} = {abridged(value, 40) if is_short else '(in the case)'}")
        elif len(text := f"{value:.7g}" if isinstance(value, float) else repr(value)) < 150:
            shown.append(f"{name} = {text}")
    return ", ".join(shown)


def _as_told(finding: Finding, convention: Convention) -> str:
    told = finding.trial.request(convention).level
    if finding.trial.check.call.reads == "grid":
        return ""
    if told is None or (isinstance(told, float) and told == finding.problem.level):
        return ""
    return f" (given to the solver as {abridged(told)})"


def _point(answer: Answer) -> str:
    problem, w, b = answer
    intercept = f", b = {abridged(b)}" if problem.intercept and b is not None else ""
    return f"w = {abridged(w)}{intercept}"
