"""Which code a solver ran: its own files, and the installed packages that they name."""

import hashlib
import os
import pickle
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from theory_checks.errors import InputError
from theory_checks.records.report import Code, Package
from theory_checks.solvers.messages import Module
from theory_checks.solvers.modules import is_installed
from theory_checks.solvers.old_version import OldVersion, Revision
from theory_checks.solvers.sources import AtHand, Named

LARGEST_DATA_FILE = 10_000_000


def code_of(
    source: Named | AtHand, params: Mapping[str, Any], home: str, imported: Iterable[Module]
) -> Code:
    """`home` is the module that defines the solver."""
    by_package = defaultdict(list)
    for module in sorted(imported, key=lambda module: module.name):
        by_package[module.name.partition(".")[0]].append(module)
    entry = home.partition(".")[0]
    local = [name for name, modules in by_package.items() if not is_installed(modules[0].file)]
    sources = (_content(module) for name in local for module in by_package[name])
    named = {
        word.decode() for word in re.findall(rb"\b(?:import|from)\s+(\w+)", b" ".join(sources))
    }
    chosen = dict.fromkeys([entry, *local, *sorted(named)])
    revision = source.revision if isinstance(source, OldVersion) else None
    packages = [
        _package(name, by_package[name], name == entry, revision)
        for name in chosen
        if name in by_package
    ]
    if (call := _call(source, params)) is None:
        return Code(digest=None, packages=packages)
    contents = sorted(package.digest.encode() for package in packages)
    return Code(digest=_digest([call, *contents]), packages=packages)


def _content(module: Module) -> bytes:
    try:
        return Path(module.file).read_bytes()
    except OSError:  # such as a file in a zip, which must not pass for another
        return os.urandom(8)


def _data_files(modules: list[Module], home: Path) -> list[Path]:
    """The files beside it that its own source names, such as a file of default settings."""
    if is_installed(modules[0].file):
        return []
    source = b" ".join(_content(module) for module in modules if module.file.endswith(".py"))
    names = {name.decode() for name in re.findall(rb"""["'/]([\w-][\w.-]*\.\w+)["']""", source)}
    beside = home.rglob("*") if home.is_dir() else (home.parent / name for name in names)
    return sorted(
        path
        for path in beside
        if path.name in names and path.is_file() and os.access(path, os.R_OK)
        if path.stat().st_size <= LARGEST_DATA_FILE
    )


def _package(
    name: str, modules: list[Module], defines_solver: bool, revision: Revision | None
) -> Package:
    path = Path(modules[0].file).absolute()
    if path.stem == "__init__":
        path = path.parent
    if revision and path.is_relative_to(revision.copy):
        shown = (
            f"{revision.commit[:10]}:{path.relative_to(revision.copy)}"  # as `git show` takes it
        )
    else:
        shown = str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
    digest = _digest([*map(_content, modules), *map(Path.read_bytes, _data_files(modules, path))])
    return Package(
        name=name,
        version=modules[0].version,
        path=shown,
        digest=digest,
        defines_solver=defines_solver,
    )


def _call(source: Named | AtHand, params: Mapping[str, Any]) -> bytes | None:
    """What picks the solver out of those files. For a closure, that is all its code."""
    try:
        return pickle.dumps((source.parts()[1] if isinstance(source, Named) else source, params))
    except (InputError, pickle.PicklingError, TypeError, AttributeError):
        return None


def _digest(contents: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for content in contents:
        digest.update(content)
    return digest.hexdigest()[:16]
