"""Causes in a student's words, with the line that they point to."""

import re

from theory_checks.engine.causes import Diagnosis
from theory_checks.engine.trial import Finding
from theory_checks.grading.assignment import Assignment
from theory_checks.grading.loading.imports import BANNED
from theory_checks.grading.loading.notes import Loading, Note
from theory_checks.grading.mark import Cause
from theory_checks.grading.session import Session
from theory_checks.solvers.messages import Trouble

INCOMPATIBLE = ("python-2", "numpy-version")
"""Kinds of cause that say nothing about the mathematics."""
EARLY = "it stops early, before it reaches the minimum"

_OLD_NUMPY = re.compile(
    r"module 'numpy[\w.]*' has no attribute|removed in (the )?NumPy|from 'numpy[\w.]*' \("
)
_PLAINER = {
    "zeros": "it returns all zeros, however small lambda is",
    "one-sweep": "it stops early, after one sweep over the coordinates",
    "diverges": "it diverges: the coefficients blow up; check the step size and the update",
    "penalised-intercept": "it penalises the intercept, which must not be shrunk",
}


def located(kind: str, text: str, note: Note | None, session: Session) -> Cause:
    script = session.scripts.get(note.file) if note else None
    if not (note and script):
        return Cause(kind, text)
    return Cause(kind, text, script.place(note.line), script.quote(note.line))


def from_note(note: Note, session: Session) -> Cause:
    return located(note.kind[:30], note.text[:400], note, session)


def of_diagnosis(diagnosis: Diagnosis) -> str:
    """Without the advice on options of `check`, which a student cannot follow."""
    if diagnosis.kind == "stops-early" and "it is right with" in diagnosis.text:
        cures = {"iterations": "more iterations", "tolerance": "a tighter tolerance"}
        cure = " and ".join(text for name, text in cures.items() if name in diagnosis.text)
        return f"{EARLY}; it is right with {cure}"
    text = _PLAINER.get(diagnosis.kind) or re.sub(r"; if [^;]*use --.*", "", diagnosis.text)
    return re.sub(r"\blam\b", "lambda", text)


def of_load_failure(note: Note, session: Session, assignment: Assignment) -> Cause:
    if BANNED in note.text:
        return located(
            "banned", f"it uses a library: {note.text.partition(': ')[2]}", note, session
        )
    if note.kind == "not-found":
        return from_note(note, session)
    return located(
        note.kind[:30],
        f"the code of {assignment.function} did not load: {note.text[:400]}",
        note,
        session,
    )


def of_error(finding: Finding, loading: Loading, session: Session, assignment: Assignment) -> Cause:
    """Of a call that gave no usable answer."""
    reply, definition = finding.reply, loading.first("definition")
    message = " ".join(finding.certificate.reason.split())
    if reply.trouble is Trouble.TIMED_OUT:
        text = f"it ran out of time ({assignment.timeout:g} s a call); its loop may never end"
        return located("timeout", text, loading.first("misspelt", "stop") or definition, session)
    if reply.trouble in (Trouble.DIED, Trouble.EXITED):
        return located("crash", f"it did not return: {message}", _raised_at(finding), session)
    if reply.trouble is not Trouble.RAISED:
        text = f"its result has the wrong shape: {message.removeprefix('wrong shape: ')}"
        return located("wrong-shape", text, definition, session)

    where = _raised_at(finding) or definition
    kind, text = "exception", f"it raised {message}"
    missing = re.search(
        r"NameError: name '(\w+)'|AttributeError: .* does not define '(\w+)'", message
    )
    if missing:
        name = missing[1] or missing[2]
        kind, text = "missing-global", f"it uses the global name {name}, which is not defined"
        if lost := [note for note in loading.notes if name in note.names]:
            origin = from_note(lost[-1], session)
            message = origin.text
            text = (
                f"it uses the global name {name}, which could not be loaded from {origin.place}: "
            )
            text += message
    if BANNED in message:
        kind, text = "banned", f"it uses a library: {message.partition(': ')[2]}"
    elif _OLD_NUMPY.search(message):
        kind, text = "numpy-version", f"it may need an older NumPy: {message[:160]}"
    elif message.startswith(("MemoryError", "_ArrayMemoryError")):
        kind, text = "memory", f"it needs more memory than the limit of {assignment.memory} MB"
    elif message.startswith("PermissionError"):
        kind = "forbidden"
        text += "; submissions may not use outside files, the network or other processes"
    elif message.startswith("TypeError") and not _raised_at(finding):
        kind, text = "signature", f"it cannot be called as the assignment says: {message}"
    return located(kind, text, where, session)


def _raised_at(finding: Finding) -> Note | None:
    file, _, line = finding.reply.where.rpartition(":")
    return Note("raised", "", file, int(line)) if re.fullmatch("[0-9]{1,7}", line) else None
