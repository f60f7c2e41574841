"""An instance under construction, and the register of the traits that shape it.

So that the corpus is the same on every machine, random numbers come from NumPy's frozen legacy
stream and are rounded at once, and the arithmetic on them is elementwise, never BLAS.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from theory_checks.instances.family import Family
from theory_checks.numerics.arrays import Array, Indices, is_sparse


@dataclass
class Draft:
    """Until a trait sets them, X, w and y are plain Gaussian, sparse and noisy."""

    family: Family
    rng: np.random.RandomState
    n: int
    d: int
    ratio: float
    X: Array = field(init=False)
    w: Array = field(init=False)
    y: Array = field(init=False)
    lam: float | None = None
    radius: float | None = None
    """If a trait sets the form's level, it takes the place of `ratio`, which is lam / lam_max."""

    def normal(self, *shape: int) -> Array:
        return np.rint(self.rng.standard_normal(shape) * 1e4) / 1e4

    def uniform(self, low: float, high: float, *shape: int) -> Array:
        return np.rint(self.rng.uniform(low, high, shape) * 100) / 100

    def integers(self, low: int, high: int, *shape: int) -> Array:
        """From low to high, both included."""
        return np.floor(self.rng.uniform(low, high + 1, shape))

    def signs(self, *shape: int) -> Array:
        return 2 * self.integers(0, 1, *shape) - 1

    def index(self, size: int) -> int:
        return int(self.rng.random_sample() * size)

    def columns(self, count: int) -> Indices:
        return self.rng.permutation(self.d)[:count]


def dot(A: Array, v: Array) -> Array:
    if is_sparse(A):  # SciPy sums in the order of storage
        return np.asarray(A @ v)
    return np.asarray(np.add.reduce(A * v, axis=-1))


Shaper = Callable[[Draft], None]


@dataclass(frozen=True)
class Trait:
    name: str
    axis: str
    """An instance has at most one trait of each axis."""
    suite: str
    slowdown: int
    """Roughly, the powers of ten by which it slows a first-order method."""
    least: tuple[int, int]
    """The smallest N and d that it needs."""
    needs: str | None
    """A part that the form must take, such as "noise" or "lam"."""
    weight: int
    apply: Shaper


TRAITS: dict[str, Trait] = {}


def trait(
    axis: str,
    suite: str = "ordinary",
    *,
    slowdown: int = 0,
    least: tuple[int, int] = (1, 1),
    needs: str | None = None,
    weight: int = 1,
) -> Callable[[Shaper], Shaper]:
    """Register a function that edits a draft as a trait, under the function's name."""

    def register(apply: Shaper) -> Shaper:
        name = apply.__name__.replace("_", "-")
        TRAITS[name] = Trait(name, axis, suite, slowdown, least, needs, weight, apply)
        return apply

    return register
