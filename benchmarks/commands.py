"""Wall time of each command as a whole process, and of start-up against importing NumPy.

Usage: python benchmarks/commands.py
"""

import sys
import sysconfig
import tempfile
from pathlib import Path

import numpy as np
from timing import fastest_run

EXAMPLES = Path(__file__).parents[1] / "examples"
PROGRAM = str(Path(sysconfig.get_path("scripts")) / "theory-checks")
COMMANDS = [
    "check {0}/solvers/coordinate_descent.py",
    "check {0}/solvers/projected_gradient.py --form constrained",
    "check {0}/solvers/linear_program.py --form basis-pursuit",
    "check {0}/solvers/coordinate_descent.py --effort thorough",
    "check {0}/solvers/coordinate_descent.py --data 2000x50.npz --target y",
    "check {0}/solvers/coordinate_descent.py --data 20000x50.npz --target y",
    "compare {0}/solvers/coordinate_descent.py {0}/solvers/homotopy.py",
    "verify",
    "inspect 2000x50.npz --target y",
    "inspect 20000x50.npz --target y",
    "inspect 100x200.npz --target y",
    "experiment support-recovery --out plots",
    "experiment phase-transition --out plots",
    "experiment error-rate --out plots",
    "experiment geometry --out plots",
    "experiment structured-recovery --out plots",
]


def start_up(folder):
    Path(folder, "test_other.py").write_text("def test_other():\n    assert True\n")
    pytest = [sys.executable, "-m", "pytest", "test_other.py"]
    without = fastest_run([*pytest, "-p", "no:theory_checks"], 15, folder)
    numpy = fastest_run([sys.executable, "-c", "import numpy"], 15)
    print("| Start-up | Time | Against importing NumPy |\n|---|---|---|")
    for name, seconds in {
        "`python -c 'import numpy'`": numpy,
        "`--help`": fastest_run([PROGRAM, "--help"], 15),
        "`list`": fastest_run([PROGRAM, "list"], 15),
        "what the plugin adds to a pytest run": fastest_run(pytest, 15, folder) - without,
    }.items():
        print(f"| {name} | {1000 * seconds:.0f} ms | {seconds / numpy:.2f} |")


def main():
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        start_up(folder)
        for n, d in ((2000, 50), (20_000, 50), (100, 200)):
            X = rng.normal(size=(n, d))
            np.savez(Path(folder, f"{n}x{d}.npz"), X=X, y=X[:, :3].sum(axis=1) + rng.normal(size=n))
        print("\n| Command | Time |\n|---|---|")
        for command in COMMANDS:
            seconds = fastest_run(
                [PROGRAM, *(w.format(EXAMPLES) for w in command.split())], 1, folder
            )
            print(f"| `{command.replace('{0}/solvers/', '')}` | {seconds:.1f} s |", flush=True)


if __name__ == "__main__":
    main()
