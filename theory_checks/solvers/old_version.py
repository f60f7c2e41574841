"""A solver as it is in another environment or at a git revision, with the new code kept out."""

import importlib.util
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

from theory_checks.errors import InputError
from theory_checks.solvers.modules import is_installed
from theory_checks.solvers.sources import Loaded, Named, package_around

COMPILED_FROM = (".pyx", ".pyx.in", ".pyx.tp", ".c", ".cc", ".cpp", ".f", ".f90")


@dataclass(frozen=True)
class Revision:
    """The files of one commit, in a temporary folder."""

    name: str
    commit: str
    checkout: Path
    """The top folder of the user's repository."""
    copy: Path
    roots: tuple[Path, ...] = ()
    """The folders from which its modules may be imported, relative to either of those."""

    def __str__(self) -> str:
        short = self.commit[:10]
        return short if self.commit.startswith(self.name) else f"{self.name} ({short})"

    def counterpart(self, path: str | Path) -> Path | None:
        """Where a path of the checkout is in the copy. An environment in it is no part of it."""
        place = Path(path).resolve()
        if not place.is_relative_to(self.checkout) or place.is_relative_to(self.copy):
            return None
        inside = place.relative_to(self.checkout)
        is_python = place.is_relative_to(Path(os.__file__).resolve().parent)
        return None if is_installed(inside) or is_python else self.copy / inside


@dataclass(frozen=True)
class OldVersion(Named):
    revision: Revision | None = None
    python: str | None = None

    def __str__(self) -> str:
        at = f" at {self.revision}" if self.revision else ""
        return f"{self.name}{at} with {self.python}" if self.python else f"{self.name}{at}"

    def load(self) -> Loaded:
        return self._from_revision(self.revision) if self.revision else self._from_environment()

    def _from_environment(self) -> Loaded:
        environment = _EnvironmentFirst()
        sys.meta_path.insert(0, environment)
        place, attribute = self.parts()
        if place.endswith(".py"):
            packages = package_around(self.folder / place)[1]
            if packages and environment.find_spec(packages[0]):
                module = ".".join([*packages, Path(place).stem]).removesuffix(".__init__")
                return Named(f"{module}:{attribute}", self.folder).load()
        return super().load()

    def _from_revision(self, revision: Revision) -> Loaded:
        if not revision.copy.is_dir():
            raise InputError("this machine does not have the copy of the revision")
        finder = _RevisionFirst(revision)
        folder = revision.counterpart(self.folder) or revision.copy
        folder.mkdir(parents=True, exist_ok=True)
        os.chdir(folder)
        sys.meta_path.insert(0, finder)
        sys.path[:] = finder.import_path()
        place, attribute = self.parts()
        if place.endswith(".py"):
            file = revision.counterpart(self.folder / place)
            if not (file and file.is_file()):
                raise InputError(f"that revision has no file {place}")
            return Named(f"{file}:{attribute}", folder).load()
        sys.path.insert(0, str(folder))
        spec = importlib.util.find_spec(place)
        if not (spec and spec.origin and Path(spec.origin).is_relative_to(revision.copy)):
            raise InputError(f"no module {place} was found in that revision")
        return Named(self.name, folder).load()


def _usual_spec(name: str, path: Sequence[str] | None, without: object) -> ModuleSpec | None:
    """What an import would find without this finder. An editable install may bring its own."""
    finders = (each for each in sys.meta_path if each is not without and hasattr(each, "find_spec"))
    return next(filter(None, (finder.find_spec(name, path) for finder in finders)), None)


def _module_in(folders: Sequence[Path | str], name: str) -> ModuleSpec | None:
    """A folder with no `__init__.py` does not count, since any folder would pass for a package."""
    spec = PathFinder.find_spec(name.rpartition(".")[2], list(map(str, folders)))
    return (
        importlib.util.spec_from_file_location(name, spec.origin) if spec and spec.origin else None
    )


class _EnvironmentFirst:
    """Prefers what the environment has to the working directory, which holds the new code."""

    def __init__(self) -> None:
        self._own_path = list(sys.path)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if path is not None:
            return None
        whole_path, sys.path = sys.path, self._own_path
        try:
            return _usual_spec(name, None, without=self)
        finally:
            sys.path = whole_path


class _RevisionFirst:
    """Takes the repository's modules from the revision or not at all, however installed."""

    def __init__(self, revision: Revision) -> None:
        self._revision = revision
        self._usual_path = list(sys.path)
        on_the_path = filter(None, map(revision.counterpart, sys.path))
        relative = (folder.relative_to(revision.copy) for folder in on_the_path)
        self._roots = list(dict.fromkeys([*relative, *revision.roots]))

    def import_path(self) -> list[str]:
        """For namespace packages, and for any process that the solver starts."""
        kept = [entry for entry in self._usual_path if not self._revision.counterpart(entry)]
        home = os.path.dirname(os.__file__)  # noqa: PTH120
        standard = [entry for entry in kept if entry.startswith(home) and not is_installed(entry)]
        roots = (str(self._revision.copy / root) for root in self._roots)
        return list(dict.fromkeys([*standard, *roots, *kept]))

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        revision, packages = self._revision, name.split(".")[:-1]
        parent_file = getattr(sys.modules.get(".".join(packages)), "__file__", None)
        if name.partition(".")[0] in sys.stdlib_module_names or (
            parent_file and not Path(parent_file).is_relative_to(revision.copy)
        ):
            return None  # a part of Python, or of some library
        usual = _usual_spec(name, path, without=self)
        file = Path(usual.origin) if usual and usual.origin and usual.has_location else None
        if file and file.is_relative_to(revision.copy):
            return usual

        old = [revision.copy.joinpath(root, *packages) for root in self._roots]
        if parent_file:
            old = [Path(parent_file).parent]
        elif file and (twin := revision.counterpart(file)):
            old.insert(0, twin.parents[1] if twin.stem == "__init__" else twin.parent)
        if spec := _module_in(old, name):
            return spec
        is_ours = bool(parent_file or (file and self._is_ours(name, file)))
        is_python = file is not None and file.suffix == ".py"
        if (is_ours and self._has_a_build(name)) or (_has_source(name, old) and not is_python):
            # No ImportError, or the solver might fall back on other code than it really runs.
            raise InputError(
                f"{name} is compiled, and git holds no build of it; install that revision in an "
                "environment of its own, and use --old-python in place of --old-revision"
            )
        if file and is_ours:
            raise ModuleNotFoundError(f"that revision has no module {name}", name=name)
        return usual

    def _is_ours(self, name: str, file: Path) -> bool:
        """Whether the file is in the checkout, or is the installed copy of a module that is."""
        packages = name.split(".")[:-1]
        new = [self._revision.checkout.joinpath(root, *packages) for root in self._roots]
        return bool(self._revision.counterpart(file) or _module_in(new, name))

    def _has_a_build(self, name: str) -> bool:
        """In the new version."""
        roots = [*map(Path, self._usual_path), *map(self._revision.checkout.joinpath, self._roots)]
        stem = name.replace(".", "/")
        return any((root / (stem + end)).is_file() for root in roots for end in EXTENSION_SUFFIXES)


def _has_source(name: str, folders: list[Path]) -> bool:
    """In a language that is compiled."""
    stem = name.rpartition(".")[2]
    return any((folder / (stem + end)).is_file() for folder in folders for end in COMPILED_FROM)
