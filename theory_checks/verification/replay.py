"""Trying a claim on saved counterexamples."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from theory_checks.claims.claim import Claim
from theory_checks.errors import InputError
from theory_checks.io import json_files
from theory_checks.outcome import Verdict
from theory_checks.records.case import Case
from theory_checks.records.report import Report, Result, versions
from theory_checks.reports import verification as wording
from theory_checks.verification.cases import point_of
from theory_checks.verification.point import Point
from theory_checks.verification.search import quietly, tests_of
from theory_checks.verification.spaces import Space
from theory_checks.verification.trial import Trial


def replay(path: str | Path, case: Case, claim: Claim) -> Report:
    """The claim's verdict on the case, with a violation rechecked as the search rechecks it."""
    if (placed := _placed(path, case, claim)) is None:
        raise InputError(
            f"{path} is no instance of {claim.setting.text}, which {claim.id} is about"
        )
    half, space, point = placed
    trial = Trial(half, space)
    with quietly():
        try:
            subject = space.subject(point)
        except ArithmeticError as error:
            raise InputError(f"{path} cannot be replayed: {error}") from None
        found = trial.observe(replace(point, is_generic=True), subject)
    log = trial.log
    result = Result.of(claim.id, log.counts, case=str(path), draws=log.draws, note=log.note)
    if seen := log.counterexample or max(found.values(), key=lambda s: s.score, default=None):
        result.ratio = seen.outcome.ratio
        result.diagnosis = wording.counterexample(subject, seen.outcome, seen.outcome.sides)
        if result.verdict is Verdict.VACUOUS:
            result.note = f"the case misses a premise ({seen.outcome.premises[-1]})"
    if log.error:
        result.note = log.error[1]
    return Report(
        passed=bool(result),
        instances=1,
        draws=log.draws,
        options={"claims": [claim.id]},
        versions=versions(),
        undecided=wording.undecided([result]),
        results=[result],
    )


def _placed(path: str | Path, case: Case, claim: Claim) -> tuple[Claim, Space, Point] | None:
    """The half of the claim, and its space, that the case belongs to."""
    try:
        point = point_of(case)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    for test, half in tests_of(claim):
        space = test.space
        if space.form is None and not point.chance:
            return half, space, replace(point.exact, form=None, level=0.0)
        is_alike = (space.form, space.penalty) == (point.form, point.penalty.kind)
        if is_alike and bool(space.draws) == bool(point.chance):
            return half, space, point
    return None


def saved_points(folder: Path, claims: Sequence[Claim]) -> dict[tuple[str, Space], list[Point]]:
    """The folder's counterexamples to these claims, by id and space."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"cases must be a folder, but {folder} is a file")
    by_id, points = {claim.id: claim for claim in claims}, dict[tuple[str, Space], list[Point]]()
    for path in sorted(folder.glob("*.json")):
        if json_files.is_report(path) or (case := json_files.load(Case, path)).claim not in by_id:
            continue
        if placed := _placed(path, case, by_id[case.claim]):
            _, space, point = placed
            points.setdefault((case.claim, space), []).append(replace(point, is_generic=True))
    return points
