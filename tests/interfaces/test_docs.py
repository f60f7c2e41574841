"""The docs' examples run, their links lead somewhere, and the reference matches the code."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SHORTENED = """
theory-checks() {
  case "$*" in
    *--assignment*) command theory-checks "$@" ;;
    check*--data*) command theory-checks "$@" ;;
    check* | compare*) command theory-checks "$@" --effort quick --max-size 12x12 ;;
    verify*) command theory-checks "$@" --effort quick ;;
    *) command theory-checks "$@" ;;
  esac
}
"""
WITH_COMMANDS = (
    "README.md",
    "solver-authors.md",
    "maintainers.md",
    "claims.md",
    "conjectures.md",
    "inspect.md",
    "tables.md",
    "estimators.md",
)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def run(scratch, *words):
    shutil.copytree(ROOT / "examples", scratch / "examples")
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    done = subprocess.run(words, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples(page, scratch):
    (scratch / "page.py").write_text("\n".join(blocks(page, "python")))
    run(scratch, sys.executable, "page.py")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if p.name in WITH_COMMANDS], ids=lambda p: p.name
)
def test_commands(page, scratch):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    commands = [line for line in lines if line.startswith("theory-checks ")]
    assert commands
    run(scratch, "bash", "-ec", SHORTENED + "\n".join(commands))


def test_the_readme_shows_a_counterexample_as_it_is_printed(scratch):
    """Which one the search finds varies with Hypothesis, so the README's own is replayed."""
    _, *shown = blocks(ROOT / "README.md", "text")[0].splitlines()
    X, w_star, y, lam = (json.loads(line.split(maxsplit=1)[1]) for line in shown[:4])
    case = {"format": 1, "form": "penalized", "X": X, "y": y, "lam": lam, "w_star": w_star}
    (scratch / "case.json").write_text(json.dumps(case | {"claim": "narrow_cone"}))
    command = "theory-checks replay case.json examples/conjectures.py; test $? = 1"
    assert set(shown) <= set(run(scratch, "bash", "-c", command).splitlines())
    assert blocks(ROOT / "README.md", "py")[0] in (ROOT / "examples" / "conjectures.py").read_text()


def test_the_readme_shows_a_failure_as_it_is_printed(scratch):
    prompt, *shown = blocks(ROOT / "README.md", "text")[1].splitlines()
    printed = run(scratch, "bash", "-c", prompt.removeprefix("$ ") + "; test $? = 1")
    for line in (line for line in shown if line != "..."):
        assert line in printed or line.startswith("  seen")  # the search varies with Hypothesis


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_to_headings(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#([^)\s]+)\)", page.read_text()):
        text = (page.parent / (target or page.name)).read_text()
        headings = re.findall(r"^#+ (.*)", text.lower(), re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


@pytest.mark.parametrize("name", ["api.md", "claims.md", "commands.md"])
def test_the_reference_is_current(name):
    generate = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))["PAGES"][name]
    committed = (ROOT / "docs" / name).read_text(encoding="utf-8")
    assert committed == generate(), "run python docs/make_reference.py"
