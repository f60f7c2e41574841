"""What came of one trial."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple

from theory_checks.instances.properties import properties_of
from theory_checks.judging.check import Answer
from theory_checks.judging.trial import Trial
from theory_checks.numerics.arrays import Array
from theory_checks.outcome import Breach, Verdict
from theory_checks.problems import Certificate, Problem
from theory_checks.records.report import LARGEST_ERROR, KnownFailure
from theory_checks.solvers.messages import Reply, Trouble


class Excuse(Enum):
    """Why a call that gave no right answer is no fault."""

    SLOW = auto()
    NO_ANSWER_AT_ZERO = auto()
    NEVER_PROMISED = auto()
    NO_MEMORY = auto()


class Miss(Enum):
    """How an estimator's first answer stood, when that missed the accuracy."""

    WITHIN_TOLERANCE = auto()
    WARNED = auto()
    SILENT = auto()


class Retry(NamedTuple):
    """The same trial, with the estimator's tolerance and iteration limit tightened."""

    first: Finding
    miss: Miss
    settings: dict[str, Any]
    has_cured: bool


class Symptom(NamedTuple):
    """How a call failed. Shrinking keeps it, and failures that differ in it are shown apart."""

    kind: Breach | Trouble | None
    subjects: tuple[str, ...] = ()
    """The type of an exception, or the names of the inputs that were changed."""
    source: str = ""
    """Where an exception was raised, and its words. An edit that fixes nothing may change them."""

    @property
    def id(self) -> str:
        """What a baseline stores of it."""
        return " ".join((str(self.kind), *self.subjects))


@dataclass(frozen=True)
class Finding:
    trial: Trial
    certificate: Certificate
    reply: Reply
    answer: Answer | None = None
    """Of a path, the worst point."""
    excuse: Excuse | None = None
    retry: Retry | None = None

    @property
    def is_silent_miss(self) -> bool:
        """Whether its only fault is to have stopped short without saying so."""
        return bool(self.retry and self.retry.has_cured and self.retry.miss is Miss.SILENT)

    @property
    def settings(self) -> dict[str, Any]:
        """Those with which this answer came."""
        return (
            self.retry.settings if self.retry and not self.is_silent_miss else self.trial.settings
        )

    @property
    def problem(self) -> Problem:
        return self.trial.problem

    @property
    def solved(self) -> Problem:
        """The problem that `w` is the answer to."""
        return self.answer.problem if self.answer else self.problem

    @property
    def w(self) -> Array | None:
        return self.answer.w if self.answer else None

    @property
    def verdict(self) -> Verdict:
        return self.certificate.verdict

    @property
    def key(self) -> str:
        return f"{self.trial.name} {self.verdict}"

    @property
    def is_wrong_answer(self) -> bool:
        return self.verdict is Verdict.VIOLATED and self.trial.judges_optimum

    @cached_property
    def symptom(self) -> Symptom:
        reply, breach = self.reply, self.certificate.breach
        if not self.verdict.is_fault:
            return Symptom(None)
        if reply.raised:
            words = _without_data(reply.message.removeprefix(f"{reply.raised.kind}:"))
            return Symptom(reply.trouble, (reply.raised.kind,), f"{reply.where} {words}")
        if breach is Breach.INPUTS:
            return Symptom(breach, tuple(reply.changed))
        return Symptom(reply.trouble or breach, source="silent" if self.is_silent_miss else "")

    @cached_property
    def known(self) -> KnownFailure:
        error = min(self.certificate.excess, LARGEST_ERROR) if self.is_wrong_answer else None
        return KnownFailure(self.trial.name, self.verdict, self.symptom.id, error)

    @cached_property
    def properties(self) -> list[str]:
        return properties_of(self.problem)


def _without_data(message: str) -> str:
    """A message's words, up to any array or second line. They are the same on every instance."""
    opening = re.split(r"[\[\n]", message.strip(" [\n"))[0]
    words = re.findall(r"\b[^\W\d]{2,}\b", opening)
    return " ".join(word for word in words if word.lower() not in ("nan", "inf"))


@dataclass(frozen=True, eq=False)
class Failure:
    """A finding of a run that is a fault."""

    finding: Finding
    result_id: str
    calls: Sequence[Trial] = ()
    """All that its process was asked, before and after. Its failures share this one list."""
