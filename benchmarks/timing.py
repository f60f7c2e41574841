"""Timing whole processes."""

import subprocess
import time


def fastest_run(words, repeats, folder=None, codes=(0,)):
    """The least wall time of the command, which must exit with one of these codes."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        done = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
        times.append(time.perf_counter() - began)
        if done.returncode not in codes:
            raise SystemExit(f"{words} exited {done.returncode}:\n{done.stdout}{done.stderr}")
    return min(times)
