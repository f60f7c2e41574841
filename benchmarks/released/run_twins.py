"""Check the faulty twins of public bug reports, and their fixed counterparts.

Usage: python benchmarks/released/run_twins.py [FLAG...]

A twin counts as caught only if it fails in a way in which its fixed counterpart does not.
"""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from twins import TWINS

FILE = Path(__file__).resolve().with_name("twins.py")


def exit_code(faulty, fixed, flags):
    command = ["compare", f"{FILE}:{fixed}", f"{FILE}:{faulty}", *shlex.split(flags), *sys.argv[1:]]
    with tempfile.TemporaryDirectory() as folder:
        return subprocess.run(
            [sys.executable, "-m", "theory_checks", *command], cwd=folder, capture_output=True
        ).returncode


if __name__ == "__main__":
    print("| Report | Outcome |\n|---|---|")
    for name, twin in TWINS.items():
        print(f"| {name} | {('missed', 'caught', 'not checked')[exit_code(*twin)]} |", flush=True)
