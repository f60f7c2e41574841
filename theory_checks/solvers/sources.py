"""Where a solver comes from. A source is made in the parent and loaded in the child."""

import contextlib
import importlib
import importlib.machinery
import importlib.util
import inspect
import os
import pickle
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol

from theory_checks.errors import InputError, unknown
from theory_checks.solvers.describe import describe
from theory_checks.solvers.messages import Description


class Loaded:
    """A solver in its own process."""

    def __init__(self, solver: Any) -> None:
        self.solver = solver

    def describe(self, params: Mapping[str, Any]) -> Description:
        return describe(self.solver, params)

    @contextlib.contextmanager
    def ready(self, module_globals: Mapping[str, Any]) -> Iterator[Any]:
        """The solver for one call, with these globals set if its source can set any."""
        yield self.solver


class Source(Protocol):
    @property
    def name(self) -> str: ...

    def load(self) -> Loaded: ...


@dataclass(frozen=True)
class Named:
    """FILE.py, FILE.py:NAME or module:NAME."""

    name: str
    folder: Path
    """Where relative paths and local modules are looked for."""

    def parts(self) -> tuple[str, str]:
        place, colon, attribute = self.name.rpartition(":")
        if self.name.endswith(".py") or not colon:
            place, attribute = self.name, "solve"
        is_module = colon and all(map(str.isidentifier, place.split(".")))
        if not (place.endswith(".py") or is_module):
            raise InputError(f"a solver is FILE.py, FILE.py:NAME or module:NAME, not {self.name!r}")
        return place, attribute

    def refuse_if_missing(self) -> None:
        place = self.parts()[0]
        if place.endswith(".py") and not (self.folder / place).is_file():
            raise InputError(f"there is no file {place}")

    def load(self) -> Loaded:
        self.refuse_if_missing()
        place, attribute = self.parts()
        if place.endswith(".py"):
            found = import_file(self.folder / place)
        else:
            sys.path.insert(0, str(self.folder))
            found = importlib.import_module(place)
        for part in attribute.split("."):
            if not hasattr(found, part):
                defined = [n for n, v in vars(found).items() if callable(v) and n[0] != "_"]
                if not defined:
                    raise InputError(f"{place} defines no function {attribute!r}")
                raise unknown(f"function or class in {place}:", attribute, defined)
            found = getattr(found, part)
        return Loaded(found)


def package_around(path: Path) -> tuple[Path, list[str]]:
    """The folder from which a file is imported, and the packages between the two."""
    root, packages = path.absolute().parent, list[str]()
    while (root / "__init__.py").is_file() and root.name.isidentifier():
        root, packages = root.parent, [root.name, *packages]
    return root, packages


def import_file(path: Path) -> Any:
    """As a module under its own name, and inside its package if it has one."""
    folder = path.absolute().parent
    root, packages = package_around(path)
    sys.path.insert(0, str(root))
    name = ".".join([*packages, path.stem])
    if packages:
        sys.path.append(str(folder))  # last, or a module of the package could hide a library
        if name not in sys.modules:
            # As in any import, the package comes first. If it fails, the file may not need it.
            with contextlib.suppress(Exception):
                importlib.import_module(".".join(packages))
            if getattr(sys.modules.get(name), "__file__", None) == str(path.absolute()):
                return sys.modules[name]
    if name in sys.modules or name in sys.stdlib_module_names:
        name += "_solver"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    # Cached bytecode misses an edit of the same length within the same second.
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


@dataclass(frozen=True)
class AtHand:
    """A function, class or estimator from the caller's own process."""

    solver: Any

    @property
    def name(self) -> str:
        return str(getattr(self.solver, "__qualname__", type(self.solver).__name__))

    def load(self) -> Loaded:
        return Loaded(self.solver)

    def address(self) -> str | None:
        """How the command line would name it, if it can."""
        module = inspect.getmodule(self.solver)
        if not module or module.__name__ == "__main__":
            return None
        if getattr(module, self.name, None) is not self.solver or not module.__file__:
            return None
        path = Path(module.__file__)
        local = path.is_relative_to(Path.cwd()) and "site-packages" not in path.parts
        by_file = local or not _is_importable(module)
        return f"{os.path.relpath(path) if by_file else module.__name__}:{self.name}"

    def __reduce__(self) -> tuple[Any, ...]:
        # Test modules, for one, are often loaded from places that a child cannot import from.
        module = inspect.getmodule(self.solver)
        by_value = module is not None and not _is_importable(module)
        try:
            return _unpickled, (pickled(self.solver, module if by_value else None),)
        except pickle.PicklingError as error:
            raise InputError(
                f"{self.name} cannot be sent to a child process ({error}); "
                "name it as FILE.py:NAME, or pass isolate=False"
            ) from None


def pickled(value: Any, carrying: ModuleType | None) -> bytes:
    """For another process. What it needs of the module `carrying` goes along with it."""
    import cloudpickle

    if carrying:
        cloudpickle.register_pickle_by_value(carrying)
    try:
        return bytes(cloudpickle.dumps(value))
    except (TypeError, AttributeError, ValueError) as error:
        raise pickle.PicklingError(str(error)) from None
    finally:
        if carrying:
            cloudpickle.unregister_pickle_by_value(carrying)


def _unpickled(data: bytes) -> AtHand:
    return AtHand(pickle.loads(data))


def _is_importable(module: Any) -> bool:
    search = None
    for part in module.__name__.split("."):
        spec = importlib.machinery.PathFinder.find_spec(part, search)
        if spec is None:
            return not getattr(module, "__file__", None)
        search = list(spec.submodule_search_locations or [])
    return bool(spec and spec.origin == getattr(module, "__file__", None))


def source_of(solver: Any, must_exist: bool = True) -> Named | AtHand:
    if isinstance(solver, str | os.PathLike):
        named = Named(os.fspath(solver), Path.cwd())
        if must_exist:
            named.refuse_if_missing()
        return named
    return AtHand(solver)
