"""The record of a run, as `--json` stores it."""

import sys
from collections import Counter
from collections.abc import Mapping
from statistics import median
from typing import Any, Self

from msgspec import Struct

from theory_checks.io.json_files import Stored
from theory_checks.io.reading import Reading
from theory_checks.io.text import printable
from theory_checks.outcome import Verdict
from theory_checks.records.display import FORMATTERS

LARGEST_ERROR = 1e300
"""JSON has no infinity."""
INPUTS, SAVED, DATA = "inputs-unchanged", "saved-cases", "optimality-data"
FIRST_ANSWERS = "first-answers"
"""The ids of the results that are neither a suite of the corpus nor a `Check`."""
SLOWDOWN = "slowdown"


def suite_id(suite: str) -> str:
    return f"optimality-{suite}"


def is_suite(result_id: str) -> bool:
    return result_id.startswith(suite_id(""))


class KnownFailure(Struct, frozen=True, array_like=True):
    """What a baseline keeps of one failure."""

    instance: str
    """The fingerprint of its problem."""
    verdict: Verdict
    symptom: str | None
    error: float | None


class Package(Struct, frozen=True, kw_only=True):
    """A file, or a folder of them, that the solver ran."""

    name: str
    version: str | None
    path: str
    digest: str
    defines_solver: bool = False

    def __str__(self) -> str:
        if self.version:
            return printable(f"{self.name} {self.version} ({self.path})")
        return printable(self.path)


class Code(Struct, kw_only=True):
    digest: str | None
    """Of the packages, the solver's name in them and its parameters."""
    packages: list[Package]

    def __str__(self) -> str:
        return ", ".join(map(str, self.packages)) or "only the function that was passed"


class Result(Struct, kw_only=True):
    """What came of one check or claim. It is true only if that holds."""

    id: str
    verdict: Verdict
    held: int = 0
    violated: int = 0
    vacuous: int = 0
    inconclusive: int = 0
    errors: int = 0
    excused: int = 0
    """Calls with no right answer that are no fault: slow progress, or no answer at lam = 0."""
    within_tolerance: int = 0
    warned: int = 0
    """First answers that missed the accuracy but kept the estimator's promise, in one of these two
    ways. They were right with tighter settings, and count as held."""
    silent: int = 0
    """Those that were right with tighter settings, but had kept neither. They count as violated."""
    first_errors: dict[str, float] = {}
    """By fingerprint, for an estimator: the error of each first answer that missed, or else 0."""
    diagnosis: str | None = None
    case: str | None = None
    ratio: float | None = None
    """For `verify`: the largest left side over right side seen on exact solutions."""
    inexact_ratio: float | None = None
    """The same over answers that use up the accuracy which they promise."""
    title: str | None = None
    """For a conjecture: the first paragraph of its docstring."""
    instance: dict[str, Any] | None = None
    """For `verify`: the instance with that ratio, in the fields of a case."""
    draws: int = 0
    """For a statistical claim, whose counts are of designs: the draws of the noise on them."""
    widest: tuple[int, int] | None = None
    """For `verify`: N and d of the instance with most columns to a row that decided the claim."""
    most_columns: int = 0
    is_claim: bool = False
    """Claims explain the outcome of `check`, and only the other results decide it."""
    worst_excess: float | None = None
    seconds: float = 0.0
    """The solver's own time."""
    left_out: int = 0
    reached: list[str] = []
    """For the suite `large`: the rungs of its ladder that the solver had time and memory for."""
    note: str | None = None
    """Why instances were left out, vacuous or inconclusive."""
    accepted: int = 0
    """How many of the failures a baseline already had."""
    unposed: int = 0
    """How many are on instances that the baseline never posed."""
    now_passing: list[str] = []
    """The fingerprints of the baseline's failures that now hold."""
    failures: list[KnownFailure] = []
    failing_instances: list[str] = []
    """Fingerprints of the content and the verdict of each failure."""
    failing_traits: list[list[str]] = []
    """Sets of properties that account for the failures, by id, each led by its verdict."""

    @classmethod
    def of(cls, id: str, verdicts: Mapping[Verdict, int], **fields: Any) -> Self:
        counts = Counter(verdicts)
        precedence = (Verdict.VIOLATED, Verdict.ERROR, Verdict.HOLDS, Verdict.INCONCLUSIVE)
        return cls(
            id=id,
            verdict=next((v for v in precedence if counts[v]), Verdict.VACUOUS),
            held=counts[Verdict.HOLDS],
            violated=counts[Verdict.VIOLATED],
            vacuous=counts[Verdict.VACUOUS],
            inconclusive=counts[Verdict.INCONCLUSIVE],
            errors=counts[Verdict.ERROR],
            **fields,
        )

    def __bool__(self) -> bool:
        return self.verdict is Verdict.HOLDS

    @property
    def blocks(self) -> bool:
        return not self.is_claim and self.violated + self.errors > self.accepted + self.unposed

    @property
    def tallied(self) -> str:
        """Its counts other than of those that held and failed, in words."""
        counts = {
            "within its own tolerance": self.within_tolerance,
            "warned": self.warned,
            "silently wrong": self.silent,
            "inconclusive": self.inconclusive,
            "vacuous": self.vacuous,
            "excused": self.excused,
            "left out": self.left_out,
            "accepted": self.accepted,
            "never posed": self.unposed,
        }
        return ", ".join(f"{count} {name}" for name, count in counts.items() if count)

    @property
    def block(self) -> str:
        """For a claim: its verdict and its instance, as they are printed."""
        word = "FAILED" if self.violated else self.verdict.upper()
        title = f": {self.title}" if self.title and self.title != self.id else ""
        return printable(f"{word} {self.id}{title}\n{self.diagnosis}")

    @property
    def excuse(self) -> str:
        """Why it neither holds nor blocks."""
        if self.unposed:
            return (
                f"{self.unposed} failures are on instances that the baseline never posed; renew it"
            )
        if self.accepted:
            return f"{self.accepted} known failures were accepted"
        if self.verdict.is_fault:
            return f"{self.verdict}: a claim explains a fault, and the checks decide"
        return f"{self.verdict}: {self.note or 'no instance met its premises'}"


class Fault(Struct, kw_only=True):
    """One cause of failures, with its evidence."""

    verdict: Verdict
    headline: str
    checks: list[str]
    count: int
    diagnosis: str | None
    """The cause, and then what was only observed."""
    cause: str | None = None
    """Its cure was tried, and worked, on the case and on each of the `count` failures."""
    case: str | None
    instance: str
    """The fingerprint and verdict of the case."""
    known: KnownFailure | None = None
    """By this a baseline accepts the case when it is rerun."""
    evidence: dict[str, str]
    """Labelled lines, in the order in which they are shown."""

    def __str__(self) -> str:
        return self.shown_as("FAILED" if self.verdict is Verdict.VIOLATED else "ERROR")

    def shown_as(self, word: str) -> str:
        lines = [f"{word} {self.checks[0]}: {self.headline}"]
        for label, text in self.evidence.items():
            lines.append(f"  {label:<8} " + text.replace("\n", "\n" + " " * 11))
        return "\n".join(lines)


class Change(Struct, kw_only=True):
    """One check, from an old solver to a new one. The pairs are (old, new)."""

    id: str
    new: int
    fixed: int
    shared: int
    worst_excess: tuple[float, float]
    seconds: tuple[float, float]


class Tightening(Struct, kw_only=True):
    """What it took to make an estimator's misses right."""

    settings: dict[str, float]
    """The strictest value that each parameter needed."""
    worst_excess: float
    """Among the first answers."""


class Timing(Struct, kw_only=True):
    """One group of instances, under `--max-slowdown`."""

    group: str
    instances: int
    largest: tuple[int, int]
    verdict: Verdict = Verdict.INCONCLUSIVE
    rounds: list[tuple[float, float]] = []
    """The seconds of the old side and of the new, in each pair of processes."""
    ran_out: bool = False
    """Whether a call of the new side was cut short, so that it is slower than these times say."""
    note: str | None = None
    """Why it could not be decided."""

    @property
    def seconds(self) -> tuple[float, float]:
        return median(old for old, _ in self.rounds), median(new for _, new in self.rounds)

    @property
    def ratio(self) -> float:
        return median(new / old for old, new in self.rounds)

    @property
    def size(self) -> str:
        return "{} × {}".format(*self.largest)

    def cells(self) -> list[str]:
        """Its row in a table."""
        times = [*map(duration, self.seconds), f"{self.ratio:.2f}"] if self.rounds else [""] * 3
        return [
            self.group,
            self.verdict,
            str(self.instances),
            self.size,
            str(len(self.rounds)),
            *times,
        ]


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


class Report(Stored, kw_only=True):
    FORMAT = 1
    format: int = FORMAT
    passed: bool
    instances: int
    """Distinct problems judged."""
    draws: int = 0
    """For `verify`: the draws of the noise that statistical claims were tested on."""
    seed: int = 0
    solver: str | None = None
    objective: str | None = None
    """In words, the problem that the solver was judged against."""
    reading: Reading | None = None
    """What was made of the table in `--data`."""
    options: dict[str, Any] = {}
    versions: dict[str, str] = {}
    code: Code | None = None
    edition: int = 1
    """Of the corpus."""
    seconds: float = 0.0
    undecided: str | None = None
    """Why too little was decided, if so."""
    tightening: Tightening | None = None
    results: list[Result]
    faults: list[Fault] = []
    unposed_faults: list[Fault] = []
    """On instances that the baseline never posed. They do not block."""
    compared_with: str | None = None
    compared_code: Code | None = None
    compared_revision: str | None = None
    """The commit that the old side was taken from."""
    compared_versions: dict[str, str] = {}
    """Of Python and NumPy, if the old side ran in another environment."""
    changes: list[Change] = []
    timings: list[Timing] = []

    @property
    def is_of_claims(self) -> bool:
        """Whether it is about the theory, and not about a solver."""
        return "claims" in self.options

    @property
    def exit_code(self) -> int:
        if self.passed:
            return 0
        if self.is_of_claims:  # a conjecture that raises is bad input, and refutes nothing
            return 1 if any(result.violated for result in self.results) else 2
        return 1 if any(result.blocks for result in self.results) else 2

    def __str__(self) -> str:
        return "\n\n".join([*self.blocks, *self.remarks, self.conclusion])

    @property
    def blocks(self) -> list[str]:
        if self.is_of_claims:
            return [result.block for result in self.results if result.diagnosis]
        unposed = (fault.shown_as("UNPOSED") for fault in self.unposed_faults)
        return [*map(str, self.faults), *unposed]

    @property
    def remarks(self) -> list[str]:
        """What a reader should know beside the outcome."""
        remarks = []
        if self.reading:
            remarks.append("In the data, " + ";\n  ".join(self.reading.account) + ".")
        if self.is_of_claims:
            remarks += [f"{r.id}: {r.note}." for r in self.results if r.left_out]
            remarks += [
                f"{r.id}: on {r.inconclusive:,} instances, {r.note}. They count as inconclusive."
                for r in self.results
                if r and r.title and r.note and not r.left_out and 4 * r.inconclusive > r.held
            ]
        if self.tightening:
            remarks.append(self._on_tightening(self.tightening))
        if same := self._same_code():
            remarks.append(same)
        if fixed := [f"{len(r.now_passing):,} in {r.id}" for r in self.results if r.now_passing]:
            remarks.append(
                f"Known failures that now pass: {', '.join(fixed)}. "
                "Renew the baseline, so that it stops accepting them."
            )
        if unposed := [f"{r.unposed:,} in {r.id}" for r in self.results if r.unposed]:
            remarks.append(
                f"Failures on instances that the baseline never posed: {', '.join(unposed)}. "
                "They do not block. Fix them, or renew the baseline."
            )
        return remarks

    def _on_tightening(self, tightening: Tightening) -> str:
        within, warned, silent = map(
            sum, zip(*((r.within_tolerance, r.warned, r.silent) for r in self.results), strict=True)
        )
        settings = ", ".join(f"{name}={value:g}" for name, value in tightening.settings.items())
        return (
            f"First answers that were right only with tighter settings: {within:,} within its own "
            f"tolerance, {warned:,} warned, {silent:,} silently wrong.\n"
            f"The worst was off by {tightening.worst_excess:.1g}, and the hardest needed "
            f"{settings}. With --accuracy, it is judged as it stands."
        )

    def _same_code(self) -> str | None:
        old, new = self.compared_code, self.code
        if not (old and new):
            return None
        if old.digest and old.digest == new.digest:
            if any(change.new or change.fixed for change in self.changes):
                return "Both sides ran the same code, so what differs comes from something else."
            if self.compared_versions:
                return (
                    "Both sides ran the same code, so this comparison can show only "
                    "a change in Python, NumPy or what else that code rests on."
                )
            return "Both sides ran the same code, so this comparison can show no change."
        # Two solvers may well share a file, but two versions of one are meant to differ.
        are_versions = self.compared_revision or self.compared_versions
        before = {(each.name, each.digest) for each in old.packages}
        if shared := [
            each
            for each in new.packages
            if (each.name, each.digest) in before and (are_versions or not each.defines_solver)
        ]:
            return f"Both sides ran the same code for {', '.join(map(str, shared))}."
        return None

    @property
    def old_side_ran(self) -> str:
        versions = (f"{name} {version}" for name, version in self.compared_versions.items())
        return ", ".join([str(self.compared_code), *versions])

    def __repr__(self) -> str:
        return f"<Report {self}>"

    def _repr_html_(self) -> str | None:
        formatter = FORMATTERS.get("text/html")
        return formatter(self) if formatter else None

    @property
    def conclusion(self) -> str:
        count = _counted(self.instances, "instance")
        if self.is_of_claims and self.exit_code != 2:
            total, refuted = len(self.results), sum(bool(r.violated) for r in self.results)
            draws = f" and {self.draws:,} draws of the noise" if self.draws else ""
            outcome = f"FAILED: {refuted} of {_counted(total, 'claim')} violated"
            if self.passed:
                outcome = f"PASSED: {total} of {_counted(total, 'claim')} held"
            elif self.undecided:
                outcome += f", and {total - refuted - sum(map(bool, self.results))} undecided"
            return f"{outcome} ({count}{draws}, seed {self.seed})"
        accepted = sum(result.accepted for result in self.results)
        known = f"; {_counted(accepted, 'known failure')} accepted" if accepted else ""
        if self.passed:
            return f"PASSED on {count}{known}"
        if self.exit_code == 2:
            return f"UNDECIDED: {self.undecided}"
        faults = f"{_counted(len(self.faults), 'fault')} in " if self.faults else ""
        return f"FAILED: {faults}{count}{known}"

    def faults_in(self, check: str) -> list[Fault]:
        return [fault for fault in self.faults if check in fault.checks]

    def __getitem__(self, id: str) -> Result:
        return {result.id: result for result in self.results}[id]

    def __bool__(self) -> bool:
        """So that `assert tc.check(solve)` cannot pass by accident."""
        return self.passed


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def versions() -> dict[str, str]:
    """Of Python, this package and the numerical libraries that the run loaded."""
    from theory_checks import __version__

    loaded = (sys.modules.get(name) for name in ("numpy", "scipy", "hypothesis", "cvxpy"))
    found = {module.__name__: module.__version__ for module in loaded if module}
    return {"theory-checks": __version__, "python": sys.version.split()[0]} | found
