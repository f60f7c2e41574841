"""Noting, in the solver's process, which files its code came from."""

import os
import sys
from pathlib import Path
from typing import Any

from theory_checks.solvers.messages import Module

_OURS = {
    "theory_checks",
    "numpy",
    "cloudpickle",
    "__main__",
    "__mp_main__",
    *sys.stdlib_module_names,
}
_STANDARD_LIBRARY = Path(os.__file__).parent


def is_installed(path: str | Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(Path(path).parts)


class ModuleWatch:
    """Start it before the solver is loaded. A solver may import more during any call."""

    def __init__(self) -> None:
        self._reported = set(sys.modules)
        self._count = -1

    def include_package_of(self, solver: Any) -> None:
        """In the user's own process, the solver's package was loaded before we began to watch."""
        home = str(getattr(solver, "__module__", "")).partition(".")[0]
        self._reported = {name for name in self._reported if name.partition(".")[0] != home}

    def news(self) -> list[Module]:
        """The modules that have been imported since this was last asked."""
        if len(sys.modules) == self._count:
            return []
        self._count = len(sys.modules)
        names = sorted(sys.modules.keys() - self._reported)
        self._reported.update(names)
        return [module for name in names if (module := _described(name))]


def _described(name: str) -> Module | None:
    # Reading __dict__ runs none of the hooks by which modules load lazily or warn.
    attributes = getattr(sys.modules.get(name), "__dict__", {})
    file, version = attributes.get("__file__"), attributes.get("__version__")
    if name.partition(".")[0] in _OURS or not isinstance(file, str):
        return None
    if Path(file).parent == _STANDARD_LIBRARY:  # the settings of this build of Python
        return None
    return Module(name, file, version if isinstance(version, str) else None)
