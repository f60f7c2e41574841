"""The old side of a comparison: a copy of a git revision, or the Python of another environment."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from theory_checks.errors import InputError
from theory_checks.options import Options
from theory_checks.solvers.messages import Module
from theory_checks.solvers.old_version import OldVersion, Revision
from theory_checks.solvers.process.launch import variables_for
from theory_checks.solvers.sources import AtHand, Named

OLDEST = {"python": (3, 10), "numpy": (1, 21)}
PROBE_SECONDS = 60
PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
SOURCE_FOLDERS = (".", "src", "python", "lib")
"""Where a project may keep its packages."""
SUBMODULE = "160000"
"""The mode by which git lists one."""

_PROBE = """
import sys
sys.stdout.write("\\npython=%d.%d.%d\\n" % sys.version_info[:3])
import numpy
sys.stdout.write("\\nnumpy=%s\\n" % numpy.__version__)
"""
_LEAVE_NO_TRACE = (
    *("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"),
    *("-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}"),
)


@contextmanager
def old_side(source: Named | AtHand, options: Options) -> Iterator[Named | AtHand]:
    """The solver as the options say it was. A revision's files last as long as the block."""
    if options.old_revision is None and options.old_python is None:
        yield source
        return
    name = source.name if isinstance(source, Named) else source.address()
    if name is None:
        raise InputError(
            f"{source.name} has no name by which to find its old version; "
            "give it as 'FILE.py:NAME' or 'module:NAME'"
        )
    python = None if options.old_python is None else _interpreter(options.old_python)
    old = OldVersion(name, Path.cwd(), python=python)
    if options.old_revision is None:
        yield old
        return
    with tempfile.TemporaryDirectory(prefix="theory-checks-") as scratch:
        yield replace(old, revision=_copied(options.old_revision, old, Path(scratch).resolve()))


def _interpreter(given: str) -> str:
    # Links are not resolved, since a virtual environment's Python is one to another's.
    path = Path(os.path.abspath(Path(given).expanduser()))  # noqa: PTH100
    python = path / "bin" / "python" if path.is_dir() else path
    if not (python.is_file() and os.access(python, os.X_OK)):
        raise InputError(
            f"--old-python takes an interpreter or an environment, and {python} is no program"
        )
    return str(python)


def versions_in(python: str) -> dict[str, str]:
    """Of its Python and its NumPy, or InputError if a solver cannot be run with those."""
    try:
        done = subprocess.run(
            [python, "-I", "-c", _PROBE],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            env=variables_for(python),
            timeout=PROBE_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired):
        raise InputError(f"{python} does not start as a Python") from None
    found = dict(re.findall(r"^(python|numpy)=(\d+\.\d+.*)$", done.stdout, re.MULTILINE))
    if "python" not in found:
        raise InputError(f"{python} does not start as a Python 3")
    for name, oldest in OLDEST.items():
        if name not in found:
            raise InputError(f"{python} cannot import {name} ({_last_line(done.stderr)})")
        if tuple(map(int, re.findall(r"\d+", found[name])[:2])) < oldest:
            needed = ".".join(map(str, oldest))
            raise InputError(f"{python} has {name} {found[name]}, and {needed} or later is needed")
    return found


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]


def _copied(name: str, solver: Named, scratch: Path) -> Revision:
    place = solver.parts()[0]
    is_file = place.endswith(".py")
    start = (solver.folder / place).resolve().parent if is_file else solver.folder.resolve()
    start = next(folder for folder in (start, *start.parents) if folder.is_dir())
    checkout = Path(
        _git(
            start,
            f"the solver's folder, {start}, is in no git repository that can be used",
            "rev-parse",
            "--show-toplevel",
        )
    ).resolve()
    unknown = f"unknown revision {name!r} in {checkout}; a shallow clone may have to fetch it"
    if name.startswith(("-", "^")) or not name.isprintable():
        raise InputError(unknown)
    found = _git(checkout, unknown, "rev-parse", "--verify", "--quiet", name)
    commit = _git(checkout, unknown, "rev-parse", "--verify", "--quiet", f"{found}^{{commit}}")
    copy = scratch / "files" / checkout.name
    _write_files(checkout, commit, copy, scratch / "index")
    roots = _import_roots(copy, checkout, start.relative_to(checkout), None if is_file else place)
    return Revision(name, commit, checkout, copy, roots)


def _write_files(repository: Path, commit: str, folder: Path, index: Path) -> None:
    """Through an index of our own, since `git archive` leaves out what is marked export-ignore."""
    failure = f"git could not copy {commit[:10]} out of {repository}"
    folder.mkdir(parents=True, exist_ok=True)
    index.unlink(missing_ok=True)
    _git(repository, failure, "read-tree", "--no-recurse-submodules", commit, index=index)
    _git(repository, failure, "checkout-index", "--all", f"--prefix={folder}/", index=index)
    for entry in _git(repository, failure, "ls-tree", "-r", "-z", commit).split("\0"):
        if entry.startswith(SUBMODULE):
            details, _, path = entry.partition("\t")
            if (repository / path / ".git").exists():
                with suppress(
                    InputError
                ):  # not fetched; if the solver needs it, its import says so
                    _write_files(repository / path, details.split()[2], folder / path, index)


def _git(folder: Path, failure: str, *words: str, index: Path | None = None) -> str:
    # Inside a hook, these variables would turn git to the user's own index and repository.
    ours = ("GIT_INDEX_FILE", "GIT_DIR", "GIT_WORK_TREE")
    variables = {name: value for name, value in os.environ.items() if name not in ours}
    try:
        done = subprocess.run(
            ["git", *_LEAVE_NO_TRACE, *words],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=variables | ({"GIT_INDEX_FILE": str(index)} if index else {}),
            check=False,
        )
    except FileNotFoundError:
        raise InputError("--old-revision needs git, which is not on the PATH") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise InputError(f"{failure} (git: {said})" if said else failure)
    return os.fsdecode(done.stdout).removesuffix("\n")


def _import_roots(copy: Path, checkout: Path, start: Path, module: str | None) -> tuple[Path, ...]:
    """The folders that an install would take modules from, those nearest to `start` first."""
    marked = (file.parent for name in PROJECT_FILES for file in copy.rglob(name))
    projects = [copy / start, *(copy / folder for folder in start.parents), *sorted(marked)]
    roots = [project / folder for project in projects for folder in SOURCE_FOLDERS]
    if module:
        inits = copy.rglob(f"{module.partition('.')[0]}/__init__.py")  # in any other layout
        roots += sorted(init.parents[1] for init in inits)
    # The modules inside a package are not to be imported by their bare names.
    outer = (root.relative_to(copy) for root in roots if not (root / "__init__.py").exists())
    return tuple(
        root
        for root in dict.fromkeys(outer)
        if (copy / root).is_dir() or (checkout / root).is_dir()
    )


def refuse_new_code(old: Named | AtHand, imported: Iterable[Module]) -> None:
    """A solver can get round the import system, by the path of a file."""
    if isinstance(old, OldVersion) and old.revision:
        for module in sorted(imported, key=lambda module: module.name):
            if Path(module.file).is_absolute() and old.revision.counterpart(module.file):
                raise InputError(
                    f"the old side loaded {module.file}, which is not of {old.revision}"
                )
