"""The pages, as a real browser reads them."""

import os
import shutil
import subprocess

import pytest

from theory_checks.grading.classroom import grade

MARKUP = "<img src=x onerror=alert(1)>"
CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--dump-dom",
] + ["--no-sandbox"] * (os.geteuid() == 0)


@pytest.mark.skipif(not CHROMIUM, reason="it needs Chromium")
def test_names_output_and_errors_stay_text(tmp_path, assignment):
    (tmp_path / "in").mkdir()
    code = f"def solve(X, y, lam):\n    print('{MARKUP}')\n    raise ValueError('{MARKUP}')"
    (tmp_path / "in" / f"{MARKUP}.py").write_text(code)
    (row,) = grade(tmp_path / "in", assignment(), tmp_path / "out").rows
    for page, words in (("class.html", "Distribution"), (row.feedback, "An instance on which")):
        command = [CHROMIUM, *FLAGS, f"--user-data-dir={tmp_path}/profile", tmp_path / "out" / page]
        dom = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
        assert words in dom
        assert "<img" not in dom
        assert dom.count("&lt;img src=x") >= 3
