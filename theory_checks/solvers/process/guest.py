"""The script by which the Python of another environment becomes a solver's process.

It makes this package importable, and nothing that is installed beside it.
"""

import importlib.util
import sys
from pathlib import Path
from typing import Any


def lend_this_package() -> None:
    """Its `__init__` needs libraries, so that is run only if a solver asks for a public name."""
    init = Path(__file__).parents[2] / "__init__.py"
    spec = importlib.util.spec_from_file_location("theory_checks", init)
    assert spec is not None
    package = sys.modules[spec.name] = importlib.util.module_from_spec(spec)

    def public_name(name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        exec(init.read_bytes(), vars(package))
        return getattr(package, name)

    vars(package)["__getattr__"] = public_name


if __name__ == "__main__":
    lend_this_package()
    from theory_checks.solvers.process.child import main

    channel, lifeline = map(int, sys.argv[1:])
    del sys.argv[1:]
    main(channel, lifeline)
