"""The smallest sets of traits that tell failures from passes."""

from collections.abc import Collection, Iterator, Sequence

Traits = Collection[str]


def shared_traits(
    example: Sequence[str], failures: Sequence[Traits], passes: Sequence[Traits]
) -> tuple[str, ...]:
    """The few of the example's traits that best pick out the failures. Ties go to the earlier."""

    def score(chosen: set[str]) -> float:
        # Informedness, with a pass weighing more: a trait that passes too says little.
        caught = sum(chosen.issubset(traits) for traits in failures)
        spared = sum(chosen.issubset(traits) for traits in passes)
        recall, fallout = caught / len(failures), spared / max(len(passes), 1)
        return recall**0.5 * (1 - fallout) ** 4

    chosen: list[str] = []
    best = score(set()) if passes else 1.0
    while len(chosen) < 3 and (rest := [name for name in example if name not in chosen]):
        name = max(rest, key=lambda name: score({*chosen, name}))
        if score({*chosen, name}) <= max(1.1 * best, 0.2):
            break
        chosen.append(name)
        best = score(set(chosen))
    return tuple(chosen)


def covering_traits(
    failures: Sequence[Sequence[str]], passes: Sequence[Traits]
) -> Iterator[tuple[str, ...]]:
    """Sets of traits such that every failure has all of one."""
    left = list(failures)
    while left:
        # With nothing to single it out, a failure stands for itself and for no other.
        shared = shared_traits(left[0], left, passes) or tuple(left[0] if passes else ())
        yield shared
        left = [traits for traits in left if not set(shared).issubset(traits)]
