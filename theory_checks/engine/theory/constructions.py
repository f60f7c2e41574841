"""Instances that meet premises by construction. Few random designs would meet them by chance.

A construction declares the premises it meets, and every claim that asks no more is tested on it.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from theory_checks.claims import curvature, gaussian, recovery, sparsity, structured, witness
from theory_checks.claims import premises as p
from theory_checks.claims.claim import Claim, Premise
from theory_checks.claims.notation import l1, linf
from theory_checks.claims.penalized import lam_exceeds_noise, penalty_cone_is_curved
from theory_checks.claims.subjects import Draws, Model
from theory_checks.engine.theory.sketch import ROUNDS, Sketch, Workshop
from theory_checks.instances.structures import planted
from theory_checks.numerics.arrays import Array
from theory_checks.problems import BasisPursuit, Constrained, Penalized
from theory_checks.problems.penalties import L1, Groups, Penalty

ENOUGH = 105
"""Instances of a construction on which some claim depends for its hundred."""
Builder = Callable[[Workshop], Model]


class Construction(NamedTuple):
    name: str
    builder: Builder
    meets: frozenset[Premise]
    instances: int
    """How many `verify` builds."""
    arbitrary: bool
    """Whether it is also tried on the claims whose premises it leaves to chance."""

    def build(self, sketch: Sketch) -> Model:
        return self.builder(Workshop(sketch))

    def suits(self, claim: Claim) -> bool:
        return self.meets >= {claim.setting, *claim.premises}

    def serves(self, claim: Claim) -> bool:
        return claim.setting in self.meets if self.arbitrary else self.suits(claim)


CONSTRUCTIONS: dict[str, Construction] = {}


def meets(
    *premises: Premise, instances: int = ENOUGH, arbitrary: bool = False, name: str = ""
) -> Callable[[Builder], Builder]:
    def declare(builder: Builder) -> Builder:
        key = name or builder.__name__.replace("_", "-")
        CONSTRUCTIONS[key] = Construction(key, builder, frozenset(premises), instances, arbitrary)
        return builder

    return declare


def _incoherent(shop: Workshop) -> tuple[Array, Array]:
    w_star = shop.signal()
    return shop.incoherent(w_star != 0, shop.rng.uniform(0.2, 0.95)), w_star


# Designs.


@meets(p.MODEL, p.curved, p.incoherent, p.independent_support)
def incoherent_design(shop: Workshop) -> Model:
    X, w_star = _incoherent(shop)
    return Model(X, w_star, X @ w_star + shop.noise(), ROUNDS)


@meets(p.MODEL, p.wide, curvature.rank_deficient, sparsity.has_response)
def wide_design(shop: Workshop) -> Model:
    shop.d += shop.n
    X, w_star = shop.gaussian(), shop.signal()
    X = X[shop.rng.integers(shop.n, size=shop.n)] if shop.k % 2 else X  # then rank X < N too
    return Model(X, w_star, X @ w_star + shop.noise(), ROUNDS)


def _enumerable(shop: Workshop) -> tuple[Array, Array]:
    shop.d, shop.k = min(shop.d, 9), shop.k % 3
    shop.n = max(shop.n % 8, 2 * shop.k + 1)
    return shop.gaussian(), shop.signal()


@meets(p.MODEL, sparsity.sparse_vectors_differ, sparsity.noiseless)
def noiseless_small_design(shop: Workshop) -> Model:
    return Model(*_enumerable(shop))


@meets(p.MODEL, sparsity.sparse_vectors_differ, arbitrary=True, instances=40)
def noisy_small_design(shop: Workshop) -> Model:
    X, w_star = _enumerable(shop)
    return Model(X, w_star, X @ w_star + shop.noise(), ROUNDS)


@meets(p.MODEL, sparsity.poses_exact_cover)
def exact_cover(shop: Workshop) -> Model:
    n, d = 6 + 3 * (shop.n % 2), 3 + shop.d % 6
    X = shop.rng.permuted(np.tile(np.arange(n) < 3, (d, 1)), axis=1).T
    if shop.rng.random() < 0.4:  # plant a cover
        X[:, : n // 3] = shop.rng.permutation(np.arange(n) // 3)[:, None] == np.arange(n // 3)
    return Model(X, np.zeros(d), np.ones(n))


# Basis pursuit.

_EXACT_SYSTEM = (p.PURSUIT, p.solved, sparsity.noiseless)


@meets(*_EXACT_SYSTEM, p.curved)
def recoverable(shop: Workshop) -> Model:
    X, w_star = _incoherent(shop)
    return shop.fit(BasisPursuit(X, X @ w_star), w_star)


@meets(*_EXACT_SYSTEM, sparsity.nullspace_meets_cone)
def unrecoverable(shop: Workshop) -> Model:
    shop.k += 1
    X, w_star = _incoherent(shop)
    shortcut = X @ np.sign(w_star) * (shop.between(1.05, 3) / shop.k)
    return shop.fit(BasisPursuit(np.c_[X, shortcut], X @ w_star), np.r_[w_star, 0.0])


@meets(*_EXACT_SYSTEM, sparsity.unique_solution, arbitrary=True)
def gaussian_system(shop: Workshop) -> Model:
    shop.k += shop.n // 3
    X, w_star = shop.gaussian(), shop.signal()
    return shop.fit(BasisPursuit(X, X @ w_star), w_star)


# The constrained form.

_CONSTRAINED = (p.CONSTRAINED, p.LEAST_SQUARES, p.solved)


@meets(*_CONSTRAINED, p.truth_is_feasible, p.radius_is_exact, p.curved)
def exact_radius(shop: Workshop) -> Model:
    X, w_star = _incoherent(shop)
    return shop.fit(Constrained(X, X @ w_star + shop.noise(), l1(w_star)), w_star)


@meets(*_CONSTRAINED, p.truth_is_feasible, p.radius_is_exact, p.curved, instances=10)
def worst_noise_for_the_radius(shop: Workshop) -> Model:
    """An orthogonal design, on which the noise pulls S in and pushes every other entry out."""
    shop.n = shop.d = shop.d + 2 * shop.k
    X, signs = shop.orthogonal(shop.d) * shop.x_size, np.sign(shop.signal())
    w_star, push = 4 * signs * shop.w_size, np.where(signs, -signs, 1.0) * shop.w_size
    return shop.fit(Constrained(X, X @ (w_star + push), l1(w_star)), w_star)


@meets(*_CONSTRAINED, p.truth_is_feasible, p.curved, instances=30)
def loose_radius(shop: Workshop) -> Model:
    X, w_star = _incoherent(shop)
    radius = l1(w_star) + shop.w_size * shop.between(1e-3, 3)
    return shop.fit(Constrained(X, X @ w_star + shop.noise(), radius), w_star)


@meets(*_CONSTRAINED, arbitrary=True, instances=30)
def any_radius(shop: Workshop) -> Model:
    X, w_star = shop.gaussian(), shop.signal()
    radius = l1(w_star) * shop.rng.choice([0.5, 1, 1, 2])
    return shop.fit(Constrained(X, X @ w_star + shop.noise(), radius), w_star)


# The penalized form.

_PENALIZED = (p.LEAST_SQUARES, p.solved, p.lam_is_positive)
_LASSO = (p.LASSO, p.WEIGHTED_LASSO, *_PENALIZED)
_DOMINANT = (lam_exceeds_noise, penalty_cone_is_curved)


def _with_cone_constant(
    shop: Workshop, X: Array, w_star: Array, c: float, penalty: Penalty
) -> Model:
    """The problem whose λ makes (λ + m)/(λ − m) equal to c."""
    noise = shop.noise()
    lam = penalty.dual_norm(noise @ X / shop.n) * (c + 1) / (c - 1)
    return shop.fit(Penalized(X, X @ w_star + noise, lam, penalty=penalty), w_star)


@meets(*_LASSO, *_DOMINANT)
def lam_above_noise(shop: Workshop) -> Model:
    w_star, c = shop.signal(), shop.between(1.3, 8)
    return _with_cone_constant(shop, shop.incoherent(w_star != 0, 0.95 / c), w_star, c, L1())


@meets(*_LASSO, *_DOMINANT, instances=10)
def worst_noise_for_lam(shop: Workshop) -> Model:
    """An orthogonal design, on which the noise adds to the shrinkage."""
    shop.n, shop.k = shop.d, shop.k + 1
    X, signs = shop.orthogonal(shop.d) * shop.x_size, np.sign(shop.signal())
    w_star = signs * shop.w_size * shop.rng.choice([3, 4])
    y = X @ (w_star - signs * shop.w_size)
    return shop.fit(Penalized(X, y, 2 * shop.x_size * shop.y_size), w_star)


@meets(
    *_LASSO,
    *witness.WITNESSED,
    p.witness_succeeds,
    p.incoherent,
    recovery.stands_out,
    recovery.clear_cut,
)
def successful_witness(shop: Workshop) -> Model:
    """One signal is strong. The others may be so weak that the witness gets their signs wrong."""
    shop.k += 1
    X, pattern = _incoherent(shop)
    noise = shop.noise()
    f = Model(X, pattern, X @ pattern + noise)
    needed = linf(f.g[~f.S] - f.A @ f.g[f.S]) / f.alpha
    lam = max(needed, 0.1 * f.m) * shop.between(1.02, 2)
    B = linf(f.G_SS_inverse @ f.g[f.S]) + lam * f.shrinkage
    strengths = [shop.between(1.05, 10), *(shop.between(0.1, 10) for _ in range(f.k - 1))]
    w_star = f.on_support(f.s * strengths * B)
    return shop.fit(Penalized(X, X @ w_star + noise, lam), w_star)


@meets(*_LASSO, arbitrary=True, instances=30)
def any_lam(shop: Workshop) -> Model:
    X, w_star, noise = shop.gaussian(), shop.signal(), shop.noise()
    lam = linf(noise @ X) / shop.n * shop.between(0.3, 5)
    return shop.fit(Penalized(X, X @ w_star + noise, lam), w_star)


# Structured penalties.


def _planted(kind: str, shop: Workshop) -> tuple[Penalty, Array]:
    penalty, signal = planted(kind, shop.d, np.random.RandomState(shop.sketch.seed))
    return penalty, signal * shop.w_size


def _tall(kind: str, shop: Workshop) -> Model:
    shop.d = 1 + shop.d % 10
    shop.n += shop.d - 1
    penalty, w_star = _planted(kind, shop)
    X = shop.independent(shop.d)
    return _with_cone_constant(shop, X, w_star, shop.between(1.5, 50), penalty)


def _wide(kind: str, shop: Workshop) -> Model:
    shop.n = 1 + shop.n % 8
    shop.d = shop.n + 1 + shop.d % 4
    penalty, w_star = _planted(kind, shop)
    return _with_cone_constant(shop, shop.gaussian(), w_star, shop.between(1.5, 50), penalty)


for _kind, _setting in zip(
    ("groups", "fused", "intervals", "tree"), p.FAMILIES.values(), strict=True
):
    _any = (_setting, *_PENALIZED, lam_exceeds_noise)
    _generic = (penalty_cone_is_curved, structured.full_rank, structured.support_is_clear)
    meets(*_any, *_generic, name=f"tall-{_kind}")(partial(_tall, _kind))
    meets(*_any, arbitrary=True, instances=15, name=f"wide-{_kind}")(partial(_wide, _kind))


@meets(p.FAMILIES["group"], *_PENALIZED, *_DOMINANT, instances=25)
def wide_incoherent_groups(shop: Workshop) -> Model:
    shop.d += 8
    penalty, w_star = _planted("groups", shop)
    assert isinstance(penalty, Groups)
    layout, active = penalty.layout(shop.d), np.count_nonzero(w_star)
    shop.n, c = max(int(active), min(shop.n, shop.d - 1)), shop.between(1.3, 5)
    worst = c * math.sqrt(layout.sizes.max()) * layout.weights.max() / layout.weights.min()
    return _with_cone_constant(shop, shop.incoherent(w_star != 0, 0.95 / worst), w_star, c, penalty)


# Draws of the noise.

_LIKELY = (*witness.LIKELY, witness.has_support, p.independent_support, gaussian.several_columns)
_SELECTION = (*_LIKELY, p.curved, recovery.bound_is_informative, recovery.likely_stands_out)


def _likely_success(shop: Workshop, draws: int, weakest: float) -> Draws:
    """λ is that at which Theorem 2 promises a failure rate of p. Signals are in units of its B."""
    shop.k, shop.n, shop.d = shop.k + 1, shop.n + 7, shop.d + 7
    X, pattern = _incoherent(shop)
    f = Draws(X, pattern, shop.y_size, 0.0, draws=1)
    lam = f.threshold(f.d - f.k, f.K) / f.alpha
    B = f.threshold(f.k, 1 / math.sqrt(f.C)) + lam * f.shrinkage
    w_star = f.on_support(f.s * np.geomspace(8, weakest, f.k) * B)
    return Draws(X, w_star, f.sigma, lam, draws=draws, seed=shop.sketch.seed + 1, rounds=ROUNDS)


@meets(p.NOISE, *_LIKELY, witness.spans_more, instances=3)
def many_draws(shop: Workshop) -> Model:
    return _likely_success(shop, 10_000, 1)


@meets(p.NOISE, gaussian.orthonormal, gaussian.several_columns, instances=2)
def many_orthonormal_draws(shop: Workshop) -> Model:
    shop.d += 1
    shop.n += shop.d
    X = shop.orthogonal(shop.d)
    return Draws(X, shop.signal(), shop.y_size, 0.0, draws=10_000, seed=shop.sketch.seed + 1)


@meets(p.SOLVED_DRAWS, *_SELECTION, recovery.signs_are_safe, instances=1)
def strong_signals(shop: Workshop) -> Model:
    shop.d += shop.n
    return _likely_success(shop, 200, 4)


@meets(p.SOLVED_DRAWS, *_SELECTION, instances=1)
def weak_signals(shop: Workshop) -> Model:
    shop.k += 1
    shop.n += 1
    shop.d += 1
    return _likely_success(shop, 100, 0.05)


@meets(p.SOLVED_DRAWS, gaussian.orthonormal, recovery.has_outside, instances=1)
def frequent_false_inclusions(shop: Workshop) -> Model:
    shop.n = shop.d = 48
    shop.x_size = 1.0
    X, lam = shop.orthogonal(shop.d), 1.5 * shop.y_size / math.sqrt(shop.n)
    return Draws(X, shop.signal(), shop.y_size, lam, seed=shop.sketch.seed + 1)
