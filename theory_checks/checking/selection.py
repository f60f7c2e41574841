"""The results that a plan will have, and the batches that some of them need."""

from collections.abc import Collection
from dataclasses import replace

from theory_checks.checking.batches import Batch
from theory_checks.checking.guarantees import claim_ids
from theory_checks.checking.plan import Plan
from theory_checks.records.report import FIRST_ANSWERS, INPUTS, is_suite


def result_ids(plan: Plan) -> list[str]:
    """In the order of the report. Those that no batch has are judged on other batches' calls."""
    checks = [batch.id for batch in plan.batches] + [INPUTS]
    if plan.convention.tightens and plan.options.baseline:
        checks.append(FIRST_ANSWERS)
    return list(dict.fromkeys(checks + claim_ids(plan.family)))


def narrowed(plan: Plan, selected: Collection[str], suspects: Collection[str] = ()) -> Plan:
    """The plan with only the batches that the selected results need.

    A result with no batch of its own makes do with the calls of the selected batches. It gets all
    that feed it if none of them is selected, or if it is among the `suspects`, whose known failure
    may lie in any call.
    """
    claims, own = claim_ids(plan.family), {batch.id for batch in plan.batches}
    needed = own.intersection(selected)
    for id in set(selected) - own:
        feeders = set(filter(is_suite, own)) if id in claims else own
        if id in suspects or feeders.isdisjoint(selected):
            needed |= feeders
    return replace(plan, batches=tuple(batch for batch in plan.batches if batch.id in needed))


def dealt(batches: Collection[Batch], most: int) -> list[list[Batch]]:
    """The batches as tasks for that many processes at most."""
    rest = [batch for batch in batches if not batch.shares_hangs]
    count = min(len(rest) + 1, most)
    tasks = [rest[start::count] for start in range(count)]
    tasks[-1][:0] = [batch for batch in batches if batch.shares_hangs]
    return [task for task in tasks if task]
