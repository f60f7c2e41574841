"""A sequential sign test of whether the new side is over the limit.

Each round has two new processes, so rounds are independent, whatever makes one process faster than
another. A round gains a point if the new side is over the limit, and otherwise loses four. Suppose
that it is over in at most half of the rounds. Since (1.927 + 1.927⁻⁴)/2 < 1, 1.927 to the power of
the score is a supermartingale, and by Ville's inequality the score ever reaches 17 with probability
at most 1.927⁻¹⁷ < 1.5e-5. For the six groups of a run together, that is below `FALSE_ALARMS`.
"""

from collections.abc import Iterable

from theory_checks.outcome import Verdict

FALSE_ALARMS = 1e-4
MARGIN = 1.1
"""On top of the limit, for what may differ in every round, such as the place of code in memory."""
GAIN, LOSS = 1, 4
PROVED, CLEARED = 17, -12
MOST_ROUNDS = 60


def is_over(old: float, new: float, limit: float) -> bool:
    return new > MARGIN * limit * old


def score(rounds: Iterable[tuple[float, float]], limit: float) -> int:
    return sum(GAIN if is_over(old, new, limit) else -LOSS for old, new in rounds)


def verdict_at(points: int) -> Verdict:
    if points >= PROVED:
        return Verdict.VIOLATED
    return Verdict.HOLDS if points <= CLEARED else Verdict.INCONCLUSIVE
