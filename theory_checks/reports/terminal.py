"""A report for the terminal."""

from collections.abc import Sequence

from theory_checks.outcome import Verdict
from theory_checks.problems import FORMS
from theory_checks.records.report import Change, Report, Result
from theory_checks.reports.columns import coloured, table


def text(report: Report) -> str:
    options = report.options
    heading = f"{report.solver}: {report.objective}"
    if FORMS[options["form"]].takes("lam"):
        heading += f", loss {options['loss']}"
    heading += f", accuracy {options['accuracy']:g}"
    if options["max_size"]:
        heading += ", sizes above {} × {} left out".format(*options["max_size"])
    if options.get("min_size"):
        heading += ", sizes from {} × {}".format(*options["min_size"])
    if options.get("skip"):
        heading += f", without {', '.join(options['skip'])}"
    if report.code:
        heading += f"\n  ran {report.code}"
    checks = [result for result in report.results if not result.is_claim]
    claims = [result for result in report.results if result.is_claim]
    names = ["check", "verdict", "held", "failed", "worst error", ""]
    parts = [heading, table([names, *map(_row, checks)], numbers=range(2, 5))]
    if claims:
        parts.append(_claims(claims))
    if report.changes:
        names = ["check", "new", "fixed", "shared", "worst before", "after", "time before", "after"]
        changes = table([names, *map(_change, report.changes)], numbers=range(1, 8))
        parts.append(f"Against {report.compared_with}:\n  ran {report.old_side_ran}\n{changes}")
    if report.timings:
        names = ["instances", "verdict", "count", "up to", "rounds", "before", "after", "ratio"]
        times = table([names, *(timing.cells() for timing in report.timings)], numbers=range(2, 8))
        parts.append(
            f"Times, against a limit of {options['max_slowdown']:g} on the ratio:\n{times}"
        )
    seconds = f" ({report.seconds:.1f} s)" if report.seconds else ""
    parts += [
        *map(_lead_coloured, report.blocks),
        *report.remarks,
        _lead_coloured(report.conclusion + seconds),
    ]
    return "\n\n".join(parts)


def _row(result: Result) -> list[str]:
    worst = "" if result.worst_excess is None else f"{result.worst_excess:.0e}"
    note = ": ".join(filter(None, (result.tallied, result.note)))
    failed = result.violated + result.errors
    return [result.id, result.verdict, str(result.held), str(failed), worst, note]


def _claims(claims: Sequence[Result]) -> str:
    lines = ["Claims of the theory, on a sample of its answers:"]
    for verdict in (Verdict.HOLDS, Verdict.VIOLATED, Verdict.INCONCLUSIVE, Verdict.VACUOUS):
        if ids := [claim.id for claim in claims if claim.verdict is verdict]:
            more = f" and {len(ids) - 3} more" if len(ids) > 3 else ""
            lines.append(f"  {coloured(verdict)}: {', '.join(ids[:3])}{more}")
    return "\n".join(lines)


def _change(change: Change) -> list[str]:
    counts = map(str, (change.new, change.fixed, change.shared))
    excess = (f"{value:.0e}" for value in change.worst_excess)
    return [change.id, *counts, *excess, *(f"{value:.2f} s" for value in change.seconds)]


def _lead_coloured(block: str) -> str:
    word = block.split()[0].rstrip(":")
    return coloured(word) + block.removeprefix(word)
