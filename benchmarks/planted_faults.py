"""Check each solver with a planted fault: is it caught, named, and shrunk to a small case?

Usage: python benchmarks/planted_faults.py [NAME...]
"""

import json
import runpy
import statistics
import sys
import tempfile
from pathlib import Path

import theory_checks as tc

ZOO = Path(__file__).parents[1] / "tests" / "zoo"


def main(names):
    sizes, caught, named, expected, total = [], 0, 0, 0, 0
    for file, limits in (("faulty.py", {}), ("structured.py", {"suite": ["ordinary", "edge"]})):
        for name, (says, options) in runpy.run_path(str(ZOO / file))["FAULTS"].items():
            if names and name not in names:
                continue
            with tempfile.TemporaryDirectory() as folder:
                report = tc.check(f"{ZOO / file}:{name}", cases=folder, **limits, **options)
                cases = [json.loads(Path(fault.case).read_text()) for fault in report.faults]
            entries = [len(case["X"]) * len(case["X"][0]) for case in cases]
            diagnoses = [fault.diagnosis or "none" for fault in report.faults]
            is_named = bool(says and diagnoses and says in diagnoses[0])
            total, caught = total + 1, caught + (report.exit_code == 1)
            expected, named = expected + bool(says), named + is_named
            sizes += entries
            failures = sum(fault.count for fault in report.faults)
            mark = "MISSED" if report.exit_code != 1 else "UNNAMED" if says and not is_named else ""
            print(name, mark, f"{report.seconds:.0f} s", failures, entries, diagnoses, flush=True)
    print("\n| Planted faults | Caught | Cause named | Median entries of X in a case |")
    print("|---|---|---|---|")
    print(f"| {total} | {caught} | {named} of {expected} | {statistics.median(sizes):g} |")


if __name__ == "__main__":
    main(sys.argv[1:])
