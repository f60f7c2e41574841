"""The ladder of the suite `large`: fixed problems past the sizes at which solvers change method.

Each rung is well conditioned, so that it tests size and nothing else. Baselines store the names of
the rungs, so a rung is never changed: add one.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from theory_checks.instances.build import draw_penalty, pose
from theory_checks.instances.draft import Draft
from theory_checks.instances.family import Family
from theory_checks.instances.responses import respond
from theory_checks.instances.spec import Spec
from theory_checks.instances.suites import LARGE_SUITE
from theory_checks.numerics.arrays import Array, Indices, Sparse, column_norms
from theory_checks.problems import Problem

NOISE = 0.3
BLOCK, CORRELATION = 8, 0.7
"""In a correlated design, this many neighbouring columns share a factor."""
LATE_SHARE = 0.02
"""This share of the rows, at the end, contradicts the others."""
MOST_COLUMNS = {"fused": 600, "intervals": 600, "tree": 1_400}
MOST_ENTRIES = {"fused": 1_000_000, "intervals": 1_000_000, "basis-pursuit": 1_000_000}
"""By penalty or form. Past these, the reference would take most of the budget."""


@dataclass(frozen=True)
class Rung:
    n: int
    d: int
    active: int
    """How many coefficients of the planted signal are not zero."""
    effort: str = "quick"
    """The least at which it is posed."""
    ratio: float = 0.1
    """lam / lam_max."""
    is_correlated: bool = False
    stored: int = 0
    """For a sparse X, about how many entries a column has."""
    layout: Literal["csc", "csr"] = "csc"
    units: tuple[float, float] = (1.0, 1.0)
    """For a check of a call: powers of two by which X and y are multiplied."""

    @property
    def name(self) -> str:
        return f"{self.n}x{self.d}" + ("-correlated" if self.is_correlated else "")

    def misfit(self, family: Family) -> str | None:
        """Why the family has no problem of this size, if it has none."""
        most = family.max_size or (self.n, self.d)
        if self.n > most[0] or (family.columns or self.d) > most[1]:
            return "they are past --max-size"
        if family.columns and (self.stored or self.n < 4 * max(self.d, family.columns)):
            return f"its penalty fits only {family.columns} columns"
        n, d = family.fit(self.n, self.d)
        for kind in (family.penalty, family.form):
            if d > MOST_COLUMNS.get(kind, d) or n * d > MOST_ENTRIES.get(kind, n * d):
                return f"certifying them takes too long for {kind}"
        return None

    def problem(self, family: Family) -> Problem:
        n, d = family.fit(self.n, self.d)
        seed = self.n + self.d
        draft = Draft(family, np.random.RandomState(seed), n, d, self.ratio)
        penalty = draw_penalty(draft)
        draft.X = _sparse_design(draft, self.stored) if self.stored else _entries(draft, n, d)
        _plant(draft, min(self.active, d))
        if self.is_correlated:
            _correlate(draft)
        if not self.stored:
            _weigh_the_last_row(draft)
        _respond(draft)
        draft.radius = float(f"{0.8 * np.abs(draft.w).sum():.3g}")
        return pose(Spec(LARGE_SUITE, n, d, seed), draft, penalty)[0]


def _entries(draft: Draft, *shape: int) -> Array:
    """Uniform with a variance of 1, and several times quicker to draw than normal ones."""
    return draft.rng.randint(-1732, 1733, shape, dtype=np.int16) / 1000


def _sparse_design(draft: Draft, stored: int) -> Sparse:
    """Positive entries, as counts are. One column in fifty is empty, but not the first or last."""
    from scipy import sparse

    n, d = draft.n, draft.d
    counts = draft.rng.randint(stored // 2, 3 * stored // 2 + 1, d, dtype=np.int32)
    counts[25:-1:50] = 0
    columns = np.repeat(np.arange(d, dtype=np.int32), counts)
    rows = draft.rng.randint(0, n, len(columns), dtype=np.int32)
    rows[-1] = n - 1
    values = draft.rng.randint(4, 13, len(columns), dtype=np.int16)
    return sparse.csc_array((values.astype(float), (rows, columns)), (n, d))


def _plant(draft: Draft, count: int) -> None:
    """Active columns from the first to the last, evenly apart."""
    support: Indices = np.arange(count) * (draft.d - 1) // max(count - 1, 1)
    sizes = draft.uniform(1, 2, count)
    sizes[[0, -1]] = 2.0
    draft.w = np.zeros(draft.d)
    draft.w[support] = sizes if "positive" in draft.family.options else sizes * draft.signs(count)
    # Every active column explains about as much of y as any other.
    lengths = np.round(column_norms(draft.X[:, support]) / math.sqrt(draft.n), 2)
    draft.w[support] /= np.where(lengths > 0, lengths, 1.0)


def _correlate(draft: Draft) -> None:
    """Every third active column gets a neighbour that is needed, and uncorrelated with y.

    Working sets and screening rules pass over such a column at first.
    """
    factors = _entries(draft, draft.n, draft.d // BLOCK + 1).repeat(BLOCK, axis=1)[:, : draft.d]
    draft.X = math.sqrt(1 - CORRELATION) * draft.X + math.sqrt(CORRELATION) * factors
    for column in np.flatnonzero(draft.w)[:-1:3]:
        neighbour = column ^ 1  # in the same block
        draft.X[:, neighbour] *= -1
        draft.w[neighbour] = CORRELATION * draft.w[column]


def _weigh_the_last_row(draft: Draft) -> None:
    """Among very many rows, the loss of a single one would otherwise be within the accuracy."""
    draft.X[-1] *= max(1, math.isqrt(draft.n // (10 * draft.d)))


def _respond(draft: Draft) -> None:
    support = np.flatnonzero(draft.w)
    on_its_support = Draft(draft.family, draft.rng, draft.n, len(support), draft.ratio)
    on_its_support.X, on_its_support.w = draft.X[:, support], draft.w[support]
    respond(on_its_support, NOISE)
    draft.y = on_its_support.y
    if draft.family.takes("noise"):
        draft.y[-max(1, int(LATE_SHARE * draft.n)) :] *= -1
    if draft.family.intercept:
        draft.y += 3.0


LADDER = (
    Rung(300, 8, 4),
    Rung(60, 600, 4, ratio=0.2),
    Rung(1_100, 12, 6),
    Rung(4_500, 10, 5),
    Rung(11_000, 6, 4),
    Rung(70_000, 3, 3),
    Rung(100, 1_300, 5, is_correlated=True),
    Rung(520, 270, 150, ratio=0.03),
    Rung(600, 1_200, 30, stored=12),
    Rung(1_100, 550, 30, stored=12, layout="csr"),
    Rung(80, 2_200, 5, ratio=0.2),
    Rung(5_200, 140, 20, "standard", ratio=0.03, is_correlated=True),
    Rung(100, 5_200, 6, "standard", ratio=0.2),
    Rung(70_000, 300, 40, "standard", stored=300, layout="csr"),
    Rung(4_500, 5_500, 150, "standard", stored=20),
    Rung(2_500, 11_000, 60, "standard", stored=20, layout="csr"),
    Rung(1_500, 700, 600, "standard", ratio=0.02),
    Rung(700, 1_400, 80, "standard", ratio=0.04, is_correlated=True),
    Rung(2_100, 2_200, 120, "standard"),
    Rung(20_000, 50_000, 600, "standard", stored=20),
    Rung(120, 11_000, 6, "standard", ratio=0.2),
    Rung(1_100_000, 3, 3, "thorough"),
    Rung(3_000, 1_300, 1_100, "thorough", ratio=0.02),
    Rung(1_100, 5_200, 100, "thorough", ratio=0.04, is_correlated=True),
    Rung(5_000, 70_000, 100, "thorough", stored=12, layout="csr"),
    Rung(5_200, 2_600, 300, "thorough"),
    Rung(300, 34_000, 10, "thorough", ratio=0.2),
)
"""The cheap rungs first."""

FOR_CALLS = (
    Rung(60, 40, 8),
    Rung(300, 70, 15, units=(2.0**10, 2.0**17)),
    Rung(60, 560, 5, ratio=0.2),
    Rung(1_100, 20, 6, units=(2.0**-7, 2.0**-4)),
    Rung(400, 150, 20, "standard", is_correlated=True, units=(2.0**4, 2.0**10)),
    Rung(11_000, 12, 6, "standard"),
    Rung(100, 2_200, 6, "thorough", ratio=0.2, units=(2.0**7, 2.0**7)),
    Rung(1_500, 700, 600, "thorough", ratio=0.02),
)
"""A shorter ladder, for each check of a way to call the solver."""

FOR_SPARSE_STORAGES = (
    Rung(150, 80, 12, stored=10),
    Rung(160, 90, 12, stored=10),
    Rung(170, 100, 12, stored=10),
)
"""One for each unusual way to store a sparse X."""
