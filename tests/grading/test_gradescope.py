"""The bundle, run in Gradescope's layout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from theory_checks.cli import main


@pytest.fixture
def autograde(tmp_path, assignment, right):
    (tmp_path / "solution.py").write_text(right())
    (tmp_path / "course.py").write_text("TOL = 1e-4")
    rules = assignment(solution="solution.py", support=["course.py"], points=10)
    assert main(["gradescope", "--assignment", str(rules), "--out", str(tmp_path / "a.zip")]) == 0
    root = tmp_path / "autograder"
    with zipfile.ZipFile(tmp_path / "a.zip") as bundle:
        assert all(
            bundle.getinfo(n).external_attr >> 16 & 0o100 for n in ("setup.sh", "run_autograder")
        )
        assert not any("solution.py" in name for name in bundle.namelist())
        bundle.extractall(root / "source")
    shutil.copy(root / "source/run_autograder", root)
    (root / "run_autograder").chmod(0o755)
    (root / "submission").mkdir()

    def run(code):
        (root / "submission/lasso.py").write_text(code)
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"
        subprocess.run([root / "run_autograder"], cwd=root, env={"PATH": path}, check=True)
        return json.loads((root / "results/results.json").read_text(), parse_constant=pytest.fail)

    return run


def test_it_marks_and_survives_a_crash(autograde, right, tmp_path):
    results = autograde("from course import TOL\n" + right(("< tol", "< TOL")))
    assert results["score"] == 10 == pytest.approx(sum(test["score"] for test in results["tests"]))

    results = autograde("def solve(X, y, lam):\n    return X[0] * float('nan')")
    assert (results["score"], results["output_format"]) == (0.5, "text")
    assert "diverges" in results["output"]

    (tmp_path / "autograder/source/assignment.json").write_text("{")
    assert autograde(right())["extra_data"] == {"status": "review"}
