"""Settings shared by every test: seeded, quick property tests and one BLAS thread."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import venv

import numpy as np
import pytest
from hypothesis import settings

from theory_checks.instances import ladder

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=50)
settings.load_profile("seeded")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since many tests wait for a process or a time limit."""
    return (os.cpu_count() or 1) + 1


@pytest.fixture
def whole_ladder():
    """For the tests of the suite `large` itself, which get all of it."""


@pytest.fixture(autouse=True)
def _short_ladder(request, monkeypatch):
    """Every other run in this process climbs only a tall rung and a wide one, to save time."""
    if "whole_ladder" not in request.fixturenames:
        monkeypatch.setattr(ladder, "LADDER", ladder.LADDER[:2])
        monkeypatch.setattr(ladder, "FOR_CALLS", ladder.FOR_CALLS[:1])


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """An empty working directory, so that saved cases land nowhere else."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def command(scratch):
    """Runs `theory-checks` as a user would, and checks that it shows no traceback."""

    def run(*words):
        line = [sys.executable, "-m", "theory_checks", *map(str, words)]
        done = subprocess.run(line, capture_output=True, text=True, check=False)
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture
def solver_file(scratch):
    """Writes a solver, which can use `np` and a right `lasso`, and returns its file name."""

    def write(source, name="mine.py"):
        example = Path(__file__).parent / "examples" / "solvers" / "coordinate_descent.py"
        preamble = f"import runpy, numpy as np\nlasso = runpy.run_path({str(example)!r})['solve']\n"
        (scratch / name).write_text(preamble + textwrap.dedent(source))
        return name

    return write


@pytest.fixture
def bare_environment(tmp_path_factory):
    """A virtual environment that has NumPy and nothing else."""
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    for part in Path(np.__file__).parents[1].glob("numpy*"):
        (packages / part.name).symlink_to(part)
    return folder
