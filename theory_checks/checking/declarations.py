"""The flag that would leave out the problems which a solver refuses."""

from collections.abc import Iterable, Sequence

from theory_checks.checking.tally import Tally
from theory_checks.judging.finding import Failure
from theory_checks.solvers.messages import Trouble

LIKELIEST = ("wide", "constant-y", "zero-y", "constant-column", "zero-column", "dependent-columns")


def declaration(failures: Sequence[Failure], tallies: Iterable[Tally]) -> str:
    """Only for exceptions, and only if it leaves out all of them and nothing that passed."""
    refused = [failure.finding for failure in failures]
    if any(finding.reply.trouble is not Trouble.RAISED for finding in refused):
        return ""
    passes = [finding for tally in tallies for finding in tally.passes]
    if not passes:
        return ""
    rows, columns = (max(finding.problem.X.shape[k] for finding in refused) + 1 for k in (0, 1))
    if all(finding.problem.d >= columns for finding in passes):
        return f"--min-size 1x{columns}"
    common = set.intersection(*({*finding.properties} for finding in refused))
    apart = common.difference(*(finding.properties for finding in passes))
    if all(finding.problem.n >= rows for finding in passes):
        return f"--min-size {rows}x1"
    named = (name for name in (*LIKELIEST, *refused[0].properties) if name in apart)
    return next((f"--skip {name}" for name in named), "")
