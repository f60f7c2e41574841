"""Causes in a student's words, with the line that they point to."""

import builtins
import math
import re

from theory_checks.diagnosis.causes import Diagnosis
from theory_checks.grading.loading.imports import BannedImport
from theory_checks.grading.loading.module import Undefined
from theory_checks.grading.loading.notes import Kind, Loading, Note
from theory_checks.grading.marking.problem_set import ProblemSet
from theory_checks.grading.marking.session import Session
from theory_checks.judging.finding import Finding
from theory_checks.outcome import Breach
from theory_checks.problems.constraints import notation_of
from theory_checks.problems.loss import LOSSES, lam_factor
from theory_checks.records.mark import Cause
from theory_checks.solvers.messages import Raised, Trouble
from theory_checks.solvers.parameter_names import Role

INCOMPATIBLE: tuple[Kind, ...] = ("python-2", "numpy-version")
"""Kinds of cause that say nothing about the mathematics."""
EARLY = "it stops early, before it reaches the minimum"
BLOWN_UP = (
    "its coefficients blow up, to NaN or far past the size of the data, as when a method diverges"
)

_REMOVED_METHODS = ("ptp", "itemset", "newbyteorder", "tostring")
"""Of NumPy's arrays."""
_PLAINER = {
    "one-sweep": "it stops early, after one sweep over the coordinates",
    "penalised-intercept": "it penalises the intercept, which must not be shrunk",
}
_CURES = {Role.ITERATIONS: "more iterations", Role.TOLERANCE: "a tighter tolerance"}
_USUAL_EXCEPTIONS = {*dir(builtins), "LinAlgError", "AxisError"}


def located(kind: str, text: str, note: Note | None, session: Session) -> Cause:
    script = session.scripts.get(note.file) if note else None
    if not (note and script) or note.line > script.text.count("\n") + 1:
        return Cause(kind, text)
    return Cause(kind, text, script.place(note.line), script.quote(note.line))


def from_note(note: Note, session: Session) -> Cause:
    return located(note.kind, note.text[:400], note, session)


def of_diagnosis(diagnosis: Diagnosis) -> str:
    """The cause without its advice on options of `check`, which a student cannot follow."""
    if cures := [_CURES[role] for role in diagnosis.tuned]:
        return f"{EARLY}; it is right with {' and '.join(cures)}"
    return re.sub(r"\blam(?=\b|_max)", "lambda", _PLAINER.get(diagnosis.kind, diagnosis.text))


def of_factor(factor: float | None, suite: ProblemSet) -> str:
    start = "it solves another lambda: its answers are right for lambda ×"
    if factor is None:
        return f"{start} a constant"
    written = f"1/{1 / factor:.4g}" if factor < 0.4 else f"{factor:.4g}"
    given, n = suite.assignment.loss, suite.items[0].trial.problem.n
    for loss in LOSSES:
        if math.isclose(factor * lam_factor(loss, n), lam_factor(given, n), rel_tol=1e-5):
            return (
                f"{start} {written}, as if the factor on the squared loss were {loss}, not {given}"
            )
    return f"{start} {written}"


def of_private_failure(finding: Finding, session: Session) -> Cause:
    """Of a marking instance nothing is told but the type of the failure, and a line."""
    trouble, where = finding.reply.trouble, " on a marking instance"
    if finding.reply.raised:
        kind = finding.reply.raised.kind  # a submission can name its exception after the data
        text = f"it raised {kind if kind in _USUAL_EXCEPTIONS else 'an exception'}{where}"
        return located("exception", text, _raised_at(finding), session)
    if trouble is Trouble.TIMED_OUT:
        return Cause("timeout", f"it ran out of time{where}")
    if trouble in (Trouble.DIED, Trouble.EXITED):
        return Cause("crash", f"it did not return{where}")
    if finding.w is None:
        return Cause("wrong-shape", f"its result has the wrong shape{where}")
    wrong = "do not minimise the objective"
    if finding.certificate.breach is Breach.NOT_FINITE:
        wrong = "have NaN or infinity"
    elif not finding.trial.judges_optimum:
        wrong = f"fail the check {finding.trial.check.id}"
    elif finding.certificate.breach is not Breach.OBJECTIVE:
        wrong = notation_of(finding.problem, finding.certificate.breach).infeasible
    return Cause("not-optimal", f"its answers {wrong}, and no cause was found")


def of_load_failure(note: Note, session: Session) -> Cause:
    if note.raised and _is_banned(note.raised):
        return located("banned", _banned(note.raised), note, session)
    if note.kind == "not-found":
        return from_note(note, session)
    text = f"the code of {session.assignment.function} did not load: {note.text[:400]}"
    return located(note.kind, text, note, session)


def _banned(raised: Raised) -> str:
    return f"it uses a library: {raised.missing[:200]} is not allowed in this assignment"


def of_error(finding: Finding, loading: Loading, session: Session) -> Cause:
    """The cause of a call that gave no usable answer."""
    reply, definition, problem = finding.reply, loading.first("definition"), finding.problem
    message = " ".join(finding.certificate.reason.split())
    if reply.trouble is Trouble.TIMED_OUT:
        text = f"it ran out of time ({session.assignment.timeout:g} s a call)"
        if problem.takes("lam") and problem.level >= problem.level_range:
            text += " at a lambda so large that w = 0"
        return located("timeout", text, loading.first("misspelt", "stop") or definition, session)
    if reply.trouble in (Trouble.DIED, Trouble.EXITED):
        return located("crash", f"it did not return: {message}", _raised_at(finding), session)
    if reply.raised is None:
        text = f"its result has the wrong shape: {message}"
        return located("wrong-shape", text, definition, session)
    if reply.raised.kind == "TypeError" and reply.where is None:
        kind, text = "signature", f"it cannot be called as the assignment says: {message}"
    else:
        kind, text = _of_exception(reply.raised, message, loading, session)
    return located(kind, text, _raised_at(finding) or definition, session)


def _of_exception(
    raised: Raised, message: str, loading: Loading, session: Session
) -> tuple[str, str]:
    kind, text = "exception", f"it raised {message}"
    if raised.kind in ("NameError", Undefined.__name__) and raised.missing:
        kind, text = "missing-global", f"it uses the global name {raised.missing[:200]}, which "
        lost = [note for note in loading.notes if raised.missing in note.names]
        if not lost:
            return kind, f"{text}is not defined"
        # What kept the name from loading may be the truer cause.
        origin = from_note(lost[-1], session)
        message, text = origin.text, f"{text}could not be loaded from {origin.place}: {origin.text}"
        if not ((first := lost[-1].raised) and (_is_banned(first) or _needs_old_numpy(first))):
            return kind, text
        raised = first
    if _is_banned(raised):
        return "banned", _banned(raised)
    if _needs_old_numpy(raised):
        return "numpy-version", f"it may need an older NumPy: {message[:160]}"
    if raised.kind in ("MemoryError", "_ArrayMemoryError"):
        return "memory", f"it needs more memory than the limit of {session.assignment.memory} MB"
    if raised.kind == "PermissionError":
        rule = "submissions may not use outside files, the network or other processes"
        return "forbidden", f"{text}; {rule}"
    return "missing-library" if raised.kind == "ModuleNotFoundError" else kind, text


def _is_banned(raised: Raised) -> bool:
    return raised.kind == BannedImport.__name__


def _needs_old_numpy(raised: Raised) -> bool:
    module = raised.missing if raised.kind == "ImportError" else raised.owner
    is_removed_method = raised.owner == "ndarray" and raised.missing in _REMOVED_METHODS
    return module.partition(".")[0] == "numpy" or is_removed_method


def _raised_at(finding: Finding) -> Note | None:
    where = finding.reply.where
    return Note("raised", "", where.file, where.line) if where and where.line > 0 else None
