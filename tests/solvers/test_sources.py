"""A solver's file loads as Python itself would import it."""

from pathlib import Path

import pytest

import theory_checks as tc

QUICK = {"suite": "ordinary", "effort": "quick", "max_size": "4x4"}


@pytest.mark.parametrize(
    ("package", "api"),
    [
        ("from .api import solve", "from .core import fit as solve"),
        ("from pkg.api import solve", "from pkg import core\nsolve = core.fit"),
        ("import a_library_that_is_missing", "from core import fit as solve"),
    ],
)
def test_a_file_in_a_package(solver_file, package, api):
    Path("pkg").mkdir()
    Path("pkg/__init__.py").write_text(package)
    Path("pkg/api.py").write_text(api)
    Path("pkg/csv.py").write_text("raise ImportError('this is not the standard library')")
    solver_file("import csv\nfit = lasso", "pkg/core.py")
    assert tc.check("pkg/api.py", **QUICK).passed
