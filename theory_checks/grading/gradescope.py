"""The autograder bundle for Gradescope, and what runs inside it."""

import io
import os
import re
import secrets
import sys
import zipfile
from importlib import metadata, resources
from pathlib import Path
from typing import Any

import msgspec

from theory_checks.grading.assignment import Assignment, read_assignment
from theory_checks.grading.groups import MEANINGS
from theory_checks.grading.handback.pages import feedback_text
from theory_checks.grading.handin.archives import in_folder
from theory_checks.grading.handin.student_files import entries_at, read_work
from theory_checks.grading.marking.assignment_check import check_assignment
from theory_checks.grading.marking.marker import Marker
from theory_checks.io import json_files
from theory_checks.io.json_files import Stored
from theory_checks.io.text import write_whole
from theory_checks.records.mark import Mark, Status
from theory_checks.solvers.process.sandbox.policy import Isolation, can_isolate, closed_to_others

OFTEN_USED = ("pandas", "scikit-learn")
"""By submissions. They are in the bundle if they are installed here."""


class Bundle(Stored, kw_only=True):
    FORMAT = 1
    format: int = FORMAT
    assignment: Assignment


def write_bundle(assignment_path: str | Path, path: str | Path) -> str:
    """Write the zip, without the solution, and say how the assignment was checked."""
    assignment = read_assignment(assignment_path)
    if assignment.seed is None:
        assignment = assignment.but(seed=secrets.randbelow(10**15))
    # Only the instructor's own solution runs here.
    checked = check_assignment(Marker.of(assignment, "landlock" if can_isolate() else "none"))
    support = tuple(Path(name).name for name in assignment.support)
    bundle = Bundle(assignment=assignment.but(solution=None, support=support))
    required = metadata.requires("theory-checks") or ()
    needed = [re.split(r"[^\w.-]", line)[0] for line in required if ";" not in line]
    installed = [name for name in OFTEN_USED if any(metadata.distributions(name=name))]
    pins = [f"{name}=={metadata.version(name)}\n" for name in (*needed, *installed)]
    files = {
        "assignment.json": msgspec.json.encode(json_files.as_written(bundle)),
        "requirements.txt": "".join(pins).encode(),
        "python-version": f"{sys.version_info.major}.{sys.version_info.minor}".encode(),
    }
    for name in ("setup.sh", "run_autograder"):
        files[name] = resources.files(__package__).joinpath("files", name).read_bytes()
    for folder, paths in (("support/", assignment.support), ("", [str(Path(__file__).parents[1])])):
        files |= {folder + e.name: e.read() for e in entries_at(paths, "file") if e.name[-1] != "/"}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    write_whole(path, content.getvalue())
    return checked


def autograde(root: Path) -> None:
    """Mark root/submission, and write root/results/results.json."""
    assignment = json_files.load(Bundle, root / "source/assignment.json").assignment
    support = tuple(str(root / "source/support" / name) for name in assignment.support)
    assignment = assignment.but(support=support)
    # Gradescope runs this as root, in a container that may lack Landlock.
    isolation: Isolation = "account" if os.geteuid() == 0 and not can_isolate() else "landlock"
    work = read_work(in_folder(root / "submission"), assignment)
    marker = Marker.of(assignment, isolation, str(root))
    with closed_to_others(marker.policy):
        mark = marker.mark(work)
    write_whole(root / "results/results.json", msgspec.json.encode(results(mark, assignment)))


def results(mark: Mark, assignment: Assignment) -> dict[str, Any]:
    tests = [
        {
            "name": f"{group.name}: {MEANINGS[group.name]}",
            "score": round(group.score, 4),
            "max_score": round(group.max_score, 4),
            "status": "passed" if 0 < group.passed == group.count else "failed",
            "output": f"{group.passed} of {group.count} right" if group.count else "not reached",
            "output_format": "text",
        }
        for group in mark.groups
    ]
    output = feedback_text(mark, assignment)
    if mark.status is Status.REVIEW:
        output = f"This score is not final: an instructor must review this submission.\n\n{output}"
    return {
        "score": mark.score or 0,  # Gradescope has no way to leave it open
        "output": output,
        "output_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests,
        "extra_data": {"status": mark.status, "diagnosis": mark.diagnosis, "flags": mark.flags},
    }


if __name__ == "__main__":
    autograde(Path(sys.argv[1]))
