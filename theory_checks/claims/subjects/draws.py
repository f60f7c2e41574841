"""A fixed design and signal under many draws of Gaussian noise."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from theory_checks.claims.subjects import statistics
from theory_checks.claims.subjects.fit import ConstrainedFit
from theory_checks.claims.subjects.model import THOROUGH, Model
from theory_checks.claims.subjects.penalized import PenalizedFit
from theory_checks.errors import InputError
from theory_checks.numerics.arrays import Array, nonnegative, refuse_large
from theory_checks.problems import Constrained, Penalized
from theory_checks.problems.base import valid_accuracy


class Draws(Model):
    """A model under `draws` draws of ε, whose entries have the standard deviation `sigma`.

    Claims about answers judge `solve(X, y, lam)`, which promises `accuracy`; by default they judge
    the reference. Tail bounds are tested at the threshold where they promise `p`.
    """

    topics = (*Model.topics, "noise", "answers")
    at_most_often = staticmethod(statistics.at_most_often)
    at_least_often = staticmethod(statistics.at_least_often)
    uniform = staticmethod(statistics.uniform)
    level = statistics.LEVEL

    def __init__(
        self,
        X: ArrayLike,
        w_star: ArrayLike,
        sigma: float,
        lam: float,
        *,
        draws: int = 200,
        seed: int = 0,
        p: float = 0.1,
        solve: Callable[[Array, Array, float], ArrayLike] | None = None,
        accuracy: float = 1e-9,
        rounds: int = THOROUGH,
    ) -> None:
        super().__init__(X, w_star, rounds=rounds)
        self.sigma, self.lam = nonnegative(sigma, "sigma"), nonnegative(lam, "lam")
        if not (self.sigma and self.K and draws >= 1 and 0 < p < 1):
            raise InputError("sigma, X and draws must not be zero, and p must be between 0 and 1")
        refuse_large((draws, max(self.n, self.d)))
        self.draws, self.p, self.solve, self.accuracy = draws, p, solve, valid_accuracy(accuracy)
        self.noises = self.sigma * np.random.default_rng(seed).normal(size=(draws, self.n))
        self.spread = self.sigma / math.sqrt(self.n)
        """The standard deviation of g_j for a column of unit root mean square."""

    # The noise alone, with a row for each draw.

    @cached_property
    def gs(self) -> Array:
        return self.noises @ self.X / self.n

    @cached_property
    def ms(self) -> Array:
        return self.row_maxima(self.gs)

    @cached_property
    def Vs(self) -> Array:
        return (self.gs[:, ~self.S] - self.gs[:, self.S] @ self.A.T) / self.lam

    @cached_property
    def residual_sizes(self) -> Array:
        """‖Πx_j‖₂/√N for each j off the support, where Π projects off the support's columns."""
        residuals = self.X[:, ~self.S] - self.X[:, self.S] @ self.A.T
        return np.asarray(np.sqrt(np.mean(residuals**2, axis=0)))

    @staticmethod
    def row_maxima(values: Array) -> Array:
        return np.asarray(np.abs(values).max(axis=1, initial=0.0))

    def threshold(self, count: int, size: float) -> float:
        """The t at which 2·count·exp(−Nt²/(2σ²·size²)) is p."""
        return self.spread * size * math.sqrt(2 * math.log(2 * count / self.p)) if count else 0.0

    @cached_property
    def p_V(self) -> float:
        exponent = (self.alpha * self.lam / (self.spread * self.K)) ** 2 / 2
        return 2 * (self.d - self.k) * math.exp(-exponent)

    @cached_property
    def printed_lam(self) -> float:
        """(8Kσ/α)√(log d/N), the least λ in the usual statement of Theorem 2."""
        return 8 * self.K * self.spread * math.sqrt(math.log(self.d)) / self.alpha

    @staticmethod
    def normal_cdf(x: ArrayLike) -> Array:
        from scipy.special import ndtr

        return np.asarray(ndtr(np.asarray(x, dtype=float)))

    @staticmethod
    def chi_square_cdf(degrees: int, x: ArrayLike) -> Array:
        from scipy.special import chdtr

        return np.asarray(chdtr(degrees, np.asarray(x, dtype=float)))

    # The answers.

    @cached_property
    def responses(self) -> Array:
        refuse_large((self.draws, self.n * self.d))  # each problem keeps its own copy of X
        return np.asarray(self.y + self.noises)

    @cached_property
    def fits(self) -> list[PenalizedFit]:
        fits = []
        for y in self.responses:
            w = self.solve(self.X.copy(), y.copy(), self.lam) if self.solve else None
            fit = PenalizedFit(Penalized(self.X, y, self.lam), self.w_star, w, self.accuracy, 0)
            fit.C = self.C  # facts about the design, which every draw shares
            if self.C:
                fit.G_SS_inverse, fit.shrinkage = self.G_SS_inverse, self.shrinkage
            fits.append(fit)
        return fits

    @cached_property
    def constrained_fits(self) -> list[ConstrainedFit]:
        """The reference's answers at R = ‖w*‖₁."""
        problems = (Constrained(self.X, y, self.truth_size) for y in self.responses)
        fits = [ConstrainedFit(each, self.w_star, None, self.accuracy, 0) for each in problems]
        for fit in fits:
            fit.kappa_T = self.kappa_T
        return fits

    @cached_property
    def D(self) -> float:
        """A bound on every draw's D that is itself not random, wrong once in e⁵⁰ draws."""
        size = self.rms(self.y) + self.sigma + 10 * self.spread
        return size * math.sqrt(self.accuracy + 8 * self.precision)
