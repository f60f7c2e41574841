"""An answer to the penalized form: its penalty's parts, its cone, and its primal-dual witness."""

import math
from functools import cached_property

import numpy as np

from theory_checks.claims.notation import l1, linf
from theory_checks.claims.subjects.fit import LeastSquaresFit
from theory_checks.errors import Uncertified
from theory_checks.geometry.cone_constants import Bounds
from theory_checks.geometry.restricted_eigenvalue import Cone
from theory_checks.geometry.sensitivity import Nudge, nudge
from theory_checks.geometry.witness import Witness, primal_dual_witness
from theory_checks.numerics.arrays import Array, Indices, Mask, norm
from theory_checks.problems import Constrained, Penalized, Solution
from theory_checks.problems.penalties import L1, Groups, Penalty
from theory_checks.problems.penalties.base import Parts


class PenalizedFit(LeastSquaresFit):
    form = Penalized.form
    level_symbol = "λ"
    problem: Penalized

    @property
    def lam(self) -> float:
        return self.problem.lam

    @property
    def penalty(self) -> Penalty:
        return self.problem.flat_penalty

    def _topics(self) -> tuple[str, ...]:
        if self.penalty.positive or self.problem.excluded.any():  # no claim allows for these
            return ()
        if self.penalty.kind != L1.kind:
            return self.form, "structured", self.penalty.kind
        return self.form, "lasso" if self.penalty == L1() else "weighted"

    def objective(self, w: Array) -> float:
        return self.loss(w) + self.lam * self.penalty.value(w)

    def dual_point(self, w: Array) -> Array:
        """θ: the residual of w over N, scaled until Ω*(Xᵀθ) ≤ λ."""
        size = self._dual_norm(self.correlation(w), self.answer_rounding)
        return (self.y - self.X @ w) / self.n * (self.lam / size if size > self.lam else 1.0)

    def dual_value(self, w: Array) -> float:
        """D₀(θ) at the dual point of w."""
        theta = self.dual_point(w)
        return float(theta @ self.y - self.n * (theta @ theta) / 2)

    def constrained_at(self, radius: float) -> Solution | None:
        return Constrained(self.X, self.y, radius).reference

    def for_response(self, y: Array) -> Solution | None:
        return Penalized(self.X, y, self.lam).reference

    # Any penalty.

    def _dual_norm(self, correlation: Array, rounding: float) -> float:
        """Ω*, from above, of the correlations with a residual that has this rounding error."""
        if self.penalty.unpenalized(self.d).any():
            return math.inf
        margin = self.K * rounding / self.penalty.least_weight(self.d)
        return self.penalty.dual_norm(correlation) + margin

    @cached_property
    def m(self) -> float:
        return self._dual_norm(self.g, self.residual_rounding)

    @property
    def parts(self) -> Parts:
        return self.penalty.parts(self.nu, self.w_star)

    @cached_property
    def Psi(self) -> float:
        return self.penalty.compatibility(self.w_star)

    @cached_property
    def leak(self) -> float:
        """By how much the accuracy lets the error miss the cone's inequality."""
        rounding = self.precision * self.lam * self.penalty.value(np.abs(self.w_star))
        return (self.delta + rounding) / (self.lam - self.m)

    def _disjoint_groups(self) -> tuple[Indices, Array] | None:
        """Each coefficient's group and each group's weight, unless the terms of Ω overlap."""
        penalty, labels = self.penalty, np.arange(self.d)
        if type(penalty) is not L1 and type(penalty) is not Groups:  # a subclass may add terms
            return None
        if isinstance(penalty, Groups):
            for label, group in enumerate(penalty.groups):
                labels[group] = label
        return labels, np.ones(labels.max() + 1) if penalty.weights is None else penalty.weights

    @cached_property
    def cone(self) -> Cone | None:
        """aᵀν_S + Ω_in(ν) ≤ 0, with a = (λ∇Ω(w*) − g)/(λ − m) on the active groups S."""
        if (disjoint := self._disjoint_groups()) is None:
            return None
        labels, weights = disjoint
        sizes = np.sqrt(np.bincount(labels, self.w_star**2))
        active = sizes[labels] > 0
        gradient = self.w_star[active] * weights[labels[active]] / sizes[labels[active]]
        a = (self.lam * gradient - self.g[active]) / (self.lam - self.m)
        if self.penalty == L1():
            return Cone(active, a)
        inactive, groups = np.unique(labels[~active], return_inverse=True)
        return Cone(active, a, groups, weights[inactive])

    @cached_property
    def kappa(self) -> float:
        return self.least_eigenvalue if self.cone is None else self.curvature_on(self.cone)

    @cached_property
    def step_into_cone(self) -> tuple[float, float]:
        """‖e‖₂ and ‖Xe‖₂/√N for a step e that takes an error which leaks into the cone."""
        if self.cone is None:
            return 0.0, 0.0
        S, a, _, weights = self.cone
        if not S.any():  # the cone is {0}, and κ is infinite
            return self.leak / (1.0 if weights is None else float(weights.min())), 0.0
        step = a * (self.leak / float(a @ a))
        return norm(step), self.rms(self.X[:, S] @ step)

    def unforced(self, support: Mask) -> list[int]:
        """The coefficients outside `support` that lie in no term of Ω which vanishes on it."""
        pattern = support.astype(float)
        return [
            j
            for j in np.flatnonzero(~support).tolist()
            if not self.penalty.parts(np.eye(1, self.d, j)[0], pattern).inactive
        ]

    # The cone ‖ν_Sc‖₁ ≤ c‖ν_S‖₁ and the fit's derivative, for the l1 norm.

    @property
    def cone_factor(self) -> float:
        return (self.lam + self.m) / (self.lam - self.m)

    @cached_property
    def phi_squared(self) -> Bounds:
        return self.compatibility(self.cone_factor)

    @cached_property
    def kappa_c(self) -> Bounds:
        return self.cone_eigenvalue(self.cone_factor, self.phi_squared)

    @cached_property
    def nudge(self) -> Nudge:
        return nudge(self.X, self.y, self.w_hat, self.lam)

    # The witness, for the l1 norm.

    @cached_property
    def witness(self) -> Witness:
        return primal_dual_witness(self.X, self.y, self.S, self.lam)

    @cached_property
    def witness_is_known(self) -> bool:
        try:
            return self.witness is not None
        except Uncertified:
            return False

    @cached_property
    def z_error(self) -> float:
        """How far an entry of z may be from that of the exact witness."""
        rounding = self.residual_rounding + self.precision * self.K * l1(self.witness.w)
        return self.K * (self.witness.fit_error + rounding) / self.lam

    @cached_property
    def V(self) -> Array:
        return np.asarray((self.g[~self.S] - self.A @ self.g[self.S]) / self.lam)

    @cached_property
    def eta(self) -> float:
        return self.delta / (self.lam * (1 - self.witness.zeta))

    @cached_property
    def xi(self) -> float:
        return (self.D + self.K * self.eta + self.witness.fit_error) / math.sqrt(self.C)

    @cached_property
    def B(self) -> float:
        """‖G_SS⁻¹g_S‖∞ + λ‖G_SS⁻¹‖∞, from above."""
        noise = linf(self.G_SS_inverse @ self.g[self.S])
        return noise + (self.lam + self.K * self.residual_rounding) * self.shrinkage

    @cached_property
    def signed_solution(self) -> Array:
        """The optimum, if one has the signs of w*."""
        error = self.G_SS_inverse @ (self.g[self.S] - self.lam * self.s)
        return self.w_star + self.on_support(error)

    @cached_property
    def signed_margin(self) -> float:
        """A number that is positive if `signed_solution` has the signs of w* and ‖As + V‖∞ < 1."""
        sizes = np.abs(self.w_star[self.S]) + self.B
        signs = (self.s * self.signed_solution[self.S] / sizes).min(initial=1.0)
        return min(float(signs), 1 - linf(self.A @ self.s + self.V))
