"""`compare --old-revision` and `--old-python`: the old code runs, or the run is refused."""

import shutil
import subprocess
import sys
import tempfile
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import numpy as np
import pytest

import theory_checks as tc
from theory_checks.checking.old_side import old_side
from theory_checks.checking.plan import running
from theory_checks.errors import InputError
from theory_checks.options import Options
from theory_checks.solvers.convention import Convention
from theory_checks.solvers.messages import Request
from theory_checks.solvers.sources import source_of

QUICK = {"effort": "quick", "suite": "ordinary", "max_size": "6x6"}
LASSO = (Path(__file__).parents[2] / "examples/solvers/coordinate_descent.py").read_text()
LATE_IMPORT = "def solve(X, y, lam):\n    from pkg.core import AGE\n    return [AGE]"
OLD, NEW = 1.0, 2.0


def git(*words):
    line = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=0"]
    return subprocess.run([*line, *words], capture_output=True, text=True, check=True).stdout


def write(files, folder="."):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)


def commit(files):
    write(files)
    git("add", "--all")
    git("commit", "--message", "Change")


def package(age, under=""):
    return {f"{under}pkg/__init__.py": LATE_IMPORT, f"{under}pkg/core.py": f"AGE = {age}"}


def library(factor):
    solve = f"from .cd import solve as cd\nsolve = lambda X, y, lam: cd(X, y, {factor} * lam)"
    return {"pkg/__init__.py": solve, "pkg/cd.py": LASSO}


@pytest.fixture
def repository(scratch, monkeypatch):
    Path("repository").mkdir()
    monkeypatch.chdir("repository")
    git("init", "--initial-branch", "main")
    return Path.cwd()


def old_reply(name, **keywords):
    options = Options.of(**keywords)
    with old_side(source_of(name), options) as old, running(old, options) as runner:
        runner.send(Request(np.eye(1), np.ones(1), 1.0), Convention())
        return runner.receive()


def old_age(name, **keywords):
    reply = old_reply(name, **keywords)
    assert reply.message == ""
    return reply.w.array().item()


def test_a_fault_since_a_revision_blocks_and_nothing_is_touched(
    repository, command, scratch, monkeypatch
):
    commit(library(1) | {".gitattributes": "pkg/cd.py export-ignore", ".gitignore": "__pycache__"})
    write(library(1.5))
    git("add", "pkg")
    (scratch / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch / "temporary"))

    def state():
        return {path: path.read_bytes() for path in Path(".git").rglob("*") if path.is_file()}

    before = state()
    flags = "--effort", "quick", "--suite", "ordinary", "--max-size", "6x6", "--cases", "../cases"
    done = command("compare", "pkg:solve", "--old-revision", "main", "--jobs", 2, *flags)
    short = git("rev-parse", "main")[:10]
    assert done.returncode == 1
    assert f"Against pkg:solve at main ({short}):\n  ran {short}:pkg\n" in done.stdout
    assert "same code" not in done.stdout
    assert state() == before
    assert git("status", "--short") == "M  pkg/__init__.py\n"
    assert not list((scratch / "temporary").glob("theory-checks*"))


def test_an_unchanged_solver_is_said_to_be_the_same_code(repository):
    commit(library(1))
    report = tc.compare("pkg:solve", old_revision="HEAD", **QUICK)
    assert report.passed
    assert report.compared_revision == git("rev-parse", "HEAD").strip()
    assert "Both sides ran the same code," in str(report)


def test_a_changed_file_of_settings_is_changed_code(repository):
    factor = "float(__import__('pathlib').Path(__file__).with_name('factor.txt').read_text())"
    commit(library(factor) | {"pkg/factor.txt": "1"})
    write({"pkg/factor.txt": "1.0"})
    report = tc.compare("pkg:solve", old_revision="HEAD", **QUICK)
    assert report.code.digest != report.compared_code.digest


@pytest.mark.parametrize(
    ("under", "install", "name"),
    [
        ("", None, "pkg/__init__.py"),
        ("src/", "editable", "pkg:solve"),
        ("src/", "regular", "pkg:solve"),
        ("src/", "regular", "adapter.py"),
        ("odd/", "regular", "pkg:solve"),
        ("odd/", "by the adapter", "adapter.py"),
    ],
)
def test_the_whole_package_is_the_revisions(repository, scratch, monkeypatch, under, install, name):
    finds = f"import sys; sys.path.insert(0, {str(repository / under)!r})\n"
    adapter = (finds if install == "by the adapter" else "") + "from pkg import solve"
    commit(package(OLD, under) | {"tests/adapter.py": adapter})
    write(package(NEW, under))
    if install == "editable":
        monkeypatch.syspath_prepend(under)
    elif install == "regular":
        write(package(NEW), scratch / "site-packages")
        monkeypatch.syspath_prepend(scratch / "site-packages")
    if install:
        monkeypatch.chdir("tests")
    assert old_age(name, old_revision="main") == OLD


def test_an_editable_installs_own_finder_is_overruled(repository, bare_environment):
    commit({"pkg/__init__.py": LATE_IMPORT})
    write(package(NEW))
    finder = f"""
import sys, importlib.util
class Finder:
    def find_spec(name, path=None, target=None):
        file = {{"pkg": "__init__.py", "pkg.core": "core.py"}}.get(name)
        return file and importlib.util.spec_from_file_location(name, "{repository}/pkg/" + file)
sys.meta_path.insert(0, Finder)
"""
    (packages,) = bare_environment.glob("lib/*/site-packages")
    write({"finder.py": finder, "finder.pth": "import finder"}, packages)
    reply = old_reply("pkg:solve", old_revision="main", old_python=bare_environment)
    assert "that revision has no module pkg.core" in reply.message


@pytest.mark.parametrize("revision", ["nowhere", "--all", "", "main:pkg", "main..main", "^main"])
def test_an_unknown_revision_is_refused(repository, revision):
    commit(package(OLD))
    with pytest.raises(InputError, match="unknown revision"):
        tc.compare("pkg:solve", old_revision=revision)


def test_it_needs_git_a_repository_and_a_second_side(scratch, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(scratch.parent))
    with pytest.raises(InputError, match="needs two solvers"):
        tc.compare("pkg:solve")
    with pytest.raises(InputError, match="has no name"):
        tc.compare(lambda X, y, lam: y, old_revision="main")
    with pytest.raises(InputError, match="is in no git repository"):
        tc.compare("pkg:solve", old_revision="main")
    monkeypatch.setenv("PATH", str(scratch))
    with pytest.raises(InputError, match="needs git"):
        tc.compare("pkg:solve", old_revision="main")


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("pkg:solve", "that revision has no module pkg"),
        ("pkg/core.py", "that revision has no file pkg/core.py"),
        ("adapter.py", "that revision has no module pkg"),
        ("numpy:sum", "no module numpy was found in that revision"),
    ],
)
def test_what_the_revision_lacks_is_not_taken_from_the_new_code(
    repository, scratch, monkeypatch, name, reason
):
    commit({"adapter.py": "from pkg import solve"})
    write(package(NEW))
    write(package(NEW), scratch / "site-packages")
    monkeypatch.syspath_prepend(scratch / "site-packages")
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    with pytest.raises(InputError, match=f"the old side, .* at main .*{reason}"):
        tc.compare(name, old_revision="main")
    assert not list(scratch.glob("theory-checks*"))


def test_a_file_that_was_renamed_has_two_names(repository):
    commit({"before.py": LASSO})
    Path("before.py").rename("after.py")
    assert tc.compare("before.py", "after.py", old_revision="main", **QUICK).passed


@pytest.mark.parametrize(
    ("tracked", "built"),
    [({"pkg/fast.pyx": ""}, {}), ({}, {f"pkg/fast{EXTENSION_SUFFIXES[0]}": ""})],
)
def test_a_compiled_part_is_refused_even_if_it_has_a_fallback(repository, tracked, built):
    init = "try:\n    from . import fast\nexcept ImportError:\n    pass\n" + LATE_IMPORT
    commit({"pkg/__init__.py": init} | tracked)
    write(built)
    with pytest.raises(InputError, match=r"pkg\.fast is compiled.*--old-python"):
        tc.compare("pkg:solve", old_revision="main")


def test_new_code_that_is_loaded_by_its_path_is_refused(repository):
    adapter = f"""
import importlib.util, sys
spec = importlib.util.spec_from_file_location("cd", "{repository}/cd.py")
sys.modules["cd"] = cd = importlib.util.module_from_spec(spec)
spec.loader.exec_module(cd)
solve = cd.solve
"""
    commit({"adapter.py": adapter, "cd.py": LASSO})
    with pytest.raises(InputError, match=r"the old side loaded .*cd\.py"):
        tc.compare("adapter.py", old_revision="main", **QUICK)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [("None", 1, "gave no answer to any call"), (3, 3, "solved next to nothing")],
)
def test_an_old_side_that_fails_everywhere_is_no_pass(repository, old, new, reason):
    commit(library(old))
    write(library(new))
    report = tc.compare("pkg:solve", old_revision="main", **QUICK)
    assert report.exit_code == 2
    assert reason in report.undecided


@pytest.mark.parametrize("name", ["pkg:solve", "pkg/core.py", "adapter.py"])
def test_an_environments_package_comes_before_the_working_directory(
    scratch, bare_environment, name
):
    def files(age):
        return package(age) | {"pkg/core.py": f"AGE = {age}\nsolve = lambda X, y, lam: [AGE]"}

    write(files(NEW) | {"adapter.py": "from pkg import solve"})
    write(files(OLD), next(bare_environment.glob("lib/*/site-packages")))
    assert old_age(name, old_python=bare_environment / "bin/python") == OLD


def test_another_environment_is_named_and_compared(scratch, bare_environment):
    write(library(1))
    same = tc.compare("pkg:solve", old_python=bare_environment, **QUICK)
    assert same.passed
    assert "Both sides ran the same code," in str(same)
    shutil.move("pkg", next(bare_environment.glob("lib/*/site-packages")))
    write(library(1.5))
    report = tc.compare("pkg:solve", old_python=bare_environment, jobs=2, **QUICK)
    assert report.exit_code == 1
    assert report.compared_code.packages[0].path.startswith(str(bare_environment))
    assert report.compared_versions == {"python": sys.version.split()[0], "numpy": np.__version__}


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (None, "is no program"),
        ("exit 0", "does not start as a Python"),
        ("echo python=3.9.2; echo numpy=1.26.0", "has python 3.9.2, and 3.10 or later"),
        ("echo python=3.10.2; echo numpy=1.19.0", "has numpy 1.19.0, and 1.21 or later"),
        ("echo python=3.12.2", "cannot import numpy"),
    ],
)
def test_an_unusable_python_is_refused(scratch, script, reason):
    if script:
        write({"old/bin/python": f"#!/bin/sh\n{script}\n"})
        Path("old/bin/python").chmod(0o755)
    with pytest.raises(InputError, match=reason):
        tc.compare("pkg:solve", old_python="old")
