"""Block pivoting for the two Lasso forms, on a Gram matrix."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from theory_checks.numerics.arrays import Array, Indices, solve_definite

DAMPING = 1e-13
"""Added to the diagonal, relatively. Dependent columns then give a long step, not a failure."""


class Point(NamedTuple):
    v: Array
    price: float = 0.0
    """The multiplier of the radius."""
    optimal: bool = False


@dataclass
class Pivoting:
    """Minimise ½vᵀ·gram·v − targetᵀv + Σ thresholds·|v| subject to ‖v‖₁ ≤ radius.

    Bold moves are fast but can go uphill, and careful ones are then made instead. Each starts and
    ends at a point that is optimal on its own support.
    """

    gram: Array
    target: Array
    thresholds: Array
    radius: float
    positive: bool
    rank: int
    """At least the rank of `gram`, which is as many columns as a solution needs."""
    size: float
    """The norm of the response, which sets the level of rounding."""

    def __post_init__(self) -> None:
        squares = self.gram.diagonal()
        self.damping = DAMPING * squares
        self.lengths = np.sqrt(squares + (squares == 0))
        self.levels = self.thresholds + 2 * DAMPING * self.size * self.lengths

    def solve(self, point: Point) -> Point:
        for _ in range(50 + 10 * len(point.v)):
            if (point := self.improve(point, 10)).optimal:
                break
        return point

    def improve(self, point: Point, rounds: int) -> Point:
        moved = self._bold(point, rounds)
        if moved.optimal or self._value(moved.v) < self._value(point.v):
            return moved
        for _ in range(3 * rounds):
            if (point := self._careful(point)).optimal:
                break
        return point

    def settle(self, v: Array) -> Point:
        """From any guess to a point that a move can start from."""
        return self._bold(Point(v), 0, dropped=1)

    def _value(self, v: Array) -> float:
        return float(v @ (self.gram @ v / 2 - self.target) + self.thresholds @ np.abs(v))

    def _bold(self, point: Point, rounds: int, dropped: int = 0) -> Point:
        """For so many rounds, add and drop columns at once. Then drop until the signs agree."""
        v, price, _ = point
        signs = np.sign(v)
        while rounds > 0 or dropped:
            if rounds > 0 and not (self._admit(signs, v, price).size or dropped):
                return Point(v, price, optimal=True)
            rounds -= 1
            v, price = self._stationary(signs, point.v)
            wrong = (v * signs < 0).nonzero()[0]
            signs[wrong], dropped = 0.0, len(wrong)
        return Point(v, price)

    def _careful(self, point: Point) -> Point:
        """Add columns, then drop one at a time as each reaches zero on the way downhill."""
        v, price, _ = point
        signs = np.sign(v)
        entering = self._admit(signs, v, price)
        while True:
            goal, price = self._stationary(signs, v)
            wrong = (goal * signs < 0).nonzero()[0]
            if not wrong.size:
                return Point(goal, price, optimal=not goal[entering].any())
            reach = v[wrong] / (v[wrong] - goal[wrong])
            v = v + reach.min() * (goal - v)
            leaving = wrong[reach == reach.min()]
            v[leaving] = signs[leaving] = 0.0

    def _admit(self, signs: Array, v: Array, price: float) -> Indices:
        """Give a sign to the columns at zero that most violate optimality, and return them."""
        held = int(np.count_nonzero(signs))
        pull = self.target - self.gram.dot(v)
        violation = (pull if self.positive else np.abs(pull)) - self.levels
        violation[v.nonzero()] = 0.0
        if price:
            violation -= price
        room = max(1, min(max(8, held), (self.rank - held) // 2))
        entering = largest(violation / self.lengths, room)
        signs[entering] = np.sign(pull[entering])
        return entering

    def _stationary(self, signs: Array, near: Array) -> tuple[Array, float]:
        """The minimiser on the signed columns, if their coefficients could not change sign."""
        columns = signs.nonzero()[0]
        v, price = np.zeros(len(signs)), 0.0
        if columns.size:
            block = self.gram.take(columns, 0).take(columns, 1)
            block.ravel()[:: len(columns) + 1] *= 1 + DAMPING
            right = (self.target - self.thresholds * signs + self.damping * near)[columns]
            if self.radius == np.inf:
                v[columns] = solve_definite(block, right)
            else:
                signs = signs[columns]
                free, slope = solve_definite(block, np.array([right, signs]).T).T
                price = max(0.0, (signs @ free - self.radius) / (signs @ slope))
                v[columns] = free - price * slope
        return v, price


def largest(values: Array, count: int) -> Indices:
    """Where the largest positive values are, up to this many."""
    above = (values > 0).nonzero()[0]
    return above if len(above) <= count else above[values[above].argpartition(-count)[-count:]]
