"""The batches of trials that a solver gets."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import cycle, islice

from theory_checks.checking import steps
from theory_checks.checking.checks import CHECKS
from theory_checks.instances import Family, corpus
from theory_checks.instances.series import SERIES
from theory_checks.instances.suites import LARGE_SUITE
from theory_checks.io.reading import Reading
from theory_checks.judging.check import PLAIN, TIMELY_SUITES, Check
from theory_checks.judging.trial import Trial
from theory_checks.options import DEFAULT_SUITES, Options
from theory_checks.records.report import is_suite, suite_id
from theory_checks.solvers.convention import Convention
from theory_checks.solvers.messages import Description

CORPUS = {"ordinary": 400, "edge": 700, "hard": 500, "extreme": 400}
ROUND = 30
"""Examples in a round of the search."""
SHARE = {"quick": 0.2, "standard": 1.0, "thorough": 1.0}
THOROUGH_PARTS = 12
"""A thorough run is the standard one, then further parts of the corpus with longer searches."""


@dataclass(frozen=True)
class Batch:
    """Trials that one process gets in a row. Batches with one id add up to one result."""

    id: str
    count: int
    suites: tuple[str, ...] = TIMELY_SUITES
    check: Check = PLAIN
    optional: bool = False
    rounds: int = 0
    """Of the search, which takes more for as long as it is climbing."""
    part: int = 0
    given: tuple[Trial, ...] | None = None
    """Trials in place of a part of the corpus."""
    is_brief: bool = False
    """Whether its time limit is cut to a little more than an easy instance takes."""
    notes: tuple[str, ...] = ()
    reading: Reading | None = None
    """For a user's table, how it became the trials' X and y."""
    ascent: steps.Ascent | None = None
    """Rungs of the suite `large`, in place of a part of the corpus."""
    may_be_empty: bool = False
    """Whether it may check nothing, since the user did not ask for it."""

    @property
    def size(self) -> int:
        return self.count + ROUND * self.rounds

    @property
    def shares_hangs(self) -> bool:
        """Such batches pass on what they learn of hangs and crashes, so they share a process."""
        is_of_the_corpus = self.given is None and self.ascent is None
        return not self.part and is_of_the_corpus and {*self.suites} <= {*TIMELY_SUITES}

    def trials(self, family: Family, convention: Convention) -> Iterator[Trial]:
        if self.given is not None:
            yield from self.given
            return
        check, stream = self.check, self.part
        if check.option:
            family = replace(family, options=family.options | {check.option})
        if not is_suite(self.id):  # small problems show as much about a call
            family, stream = replace(family, max_size=family.fit(12, 12)), sum(self.id.encode())
        streams = [corpus(family, suite, self.count, stream) for suite in self.suites]
        for index, instance in enumerate(map(next, islice(cycle(streams), self.count))):
            trial = Trial(instance.problem, instance.spec.suite, optional=self.optional)
            trial = replace(trial, edition=check.edition_for(instance.problem))
            if check == PLAIN or check.only_adds_its_option:
                yield replace(trial, instance=instance)
            elif posed := trial.under(check, index, convention):
                yield posed


def batches_for(
    options: Options, family: Family, convention: Convention, description: Description
) -> list[Batch]:
    share, parts = SHARE[options.effort], THOROUGH_PARTS if options.effort == "thorough" else 1
    batches = [
        Batch(suite_id(s), round(CORPUS[s] * share), (s,), rounds=16 if part else 1, part=part)
        for part in range(parts)
        for s in options.suites
        if s in CORPUS
    ]
    large = []
    if LARGE_SUITE in options.suites:
        ascent = steps.of_the_suite(options, description, convention)
        batch = Batch(suite_id(LARGE_SUITE), len(ascent.steps), ascent=ascent)
        large.append(replace(batch, may_be_empty=options.suites == DEFAULT_SUITES))
    scale = 5 if options.effort == "thorough" else max(share, 0.5)
    for check in CHECKS.values():
        is_declared = check.id in options.capabilities or (check.id == "path" and convention.path)
        suites = tuple(suite for suite in check.suites if suite in options.suites)
        is_covered = check.option in convention.built_in or (
            check.only_adds_its_option and check.option in family.options
        )
        applies = check.applies(description, family) and check.is_offered(convention)
        if not is_covered and (is_declared or applies):
            optional = not is_declared and (check.is_capability or check.option is not None)
            if suites:
                batch = Batch(check.id, round(check.count * scale), suites, check, optional)
                batches.append(replace(batch, is_brief=optional and check.may_break_down))
            if large and (ascent := steps.of_a_check(check, family, options, optional)).steps:
                large.insert(-1, Batch(check.id, len(ascent.steps), check=check, ascent=ascent))
    # Last, since a timeout there costs the solver its process, and perhaps what it has compiled.
    batches += large
    for series in SERIES:
        if series.suite in options.suites:
            trials = tuple(
                Trial(p, series.suite, may_crawl=member.may_crawl, limit=options.timeout, edition=2)
                for p, member in series.problems(family)
            )
            batches.append(Batch(suite_id(series.suite), len(trials), given=trials, is_brief=True))
    return batches
