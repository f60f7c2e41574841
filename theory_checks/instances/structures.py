"""Random structures for each penalty, with a planted signal that respects the structure."""

from collections.abc import Callable

import numpy as np
from numpy.random import RandomState

from theory_checks.errors import unknown
from theory_checks.numerics.arrays import Array
from theory_checks.problems.penalties import L1, Fused, Groups, Intervals, Penalty, Tree


def planted(kind: str, d: int, rng: RandomState) -> tuple[Penalty, Array]:
    """A penalty of this kind on d coefficients and a nonzero signal, the same on every machine."""
    if kind not in _PLANTERS:
        raise unknown("penalty", kind, _PLANTERS)
    return _PLANTERS[kind](d, rng)


def _values(count: int, rng: RandomState) -> Array:
    return np.asarray(rng.choice([-1, 1], count) * rng.randint(50, 201, count) / 100)


def _few(count: int, rng: RandomState) -> int:
    return int(rng.randint(max(1, count // 3))) + 1


def _uneven(count: int, rng: RandomState) -> Array | None:
    return rng.randint(3, 31, count) / 10 if rng.rand() < 0.5 else None


def _signal(d: int, support: list[int], rng: RandomState) -> Array:
    signal = np.zeros(d)
    signal[support] = _values(len(support), rng)
    return signal


def _l1(d: int, rng: RandomState) -> tuple[Penalty, Array]:
    return L1(), _signal(d, rng.permutation(d)[: _few(d, rng)].tolist(), rng)


def _groups(d: int, rng: RandomState) -> tuple[Penalty, Array]:
    order = rng.permutation(d) if rng.rand() < 0.4 else np.arange(d)
    sizes = rng.randint(1, 7, d) if rng.rand() < 0.6 else np.full(d, rng.randint(2, 6))
    groups = [sorted(part.tolist()) for part in np.split(order, sizes.cumsum()) if part.size]
    weights = _uneven(len(groups), rng)
    if weights is None and rng.rand() < 0.3:
        weights = np.sqrt([len(group) for group in groups]).round(3)
    active = rng.permutation(len(groups))[: _few(len(groups), rng)]
    return Groups(groups, weights), _signal(d, [j for i in active for j in groups[i]], rng)


def _run(d: int, rng: RandomState) -> list[int]:
    length = min(d, _few(d, rng) + 1)
    start = rng.randint(d - length + 1)
    return list(range(start, start + length))


def _fused(d: int, rng: RandomState) -> tuple[Penalty, Array]:
    signal = np.zeros(d)
    for height in _values(rng.randint(1, 3 if d < 20 else 4), rng):
        signal[_run(d, rng)] = height
    return Fused(rng.choice([0.1, 0.5, 1, 1, 2]), rng.choice([0.2, 0.5, 1, 1, 2, 5])), signal


def _intervals(d: int, rng: RandomState) -> tuple[Penalty, Array]:
    return Intervals(), _signal(d, _run(d, rng), rng)


def _tree(d: int, rng: RandomState) -> tuple[Penalty, Array]:
    nodes, anywhere = np.arange(d), (rng.rand(d) * np.arange(d)).astype(int)
    chain, star, binary = nodes - 1, np.zeros(d, dtype=int), (nodes - 1) // 2
    forest = np.where(rng.rand(d) < 0.25, -1, anywhere)
    parents = (chain, star, binary, anywhere, anywhere, forest)[rng.randint(6)]
    parents[0] = -1
    # So far parents come before children, so the first nodes form rooted subtrees.
    names = rng.permutation(d) if rng.rand() < 0.5 else nodes
    renamed = np.where(parents < 0, -1, names[parents])[np.argsort(names)]
    support = names[: min(d, _few(d, rng) + 1)].tolist()
    return Tree(renamed.tolist(), _uneven(d, rng)), _signal(d, support, rng)


_PLANTERS: dict[str, Callable[[int, RandomState], tuple[Penalty, Array]]] = {
    "l1": _l1,
    "groups": _groups,
    "fused": _fused,
    "intervals": _intervals,
    "tree": _tree,
}
