"""The batch of trials on a user's own table."""

from theory_checks.checking.batches import Batch
from theory_checks.instances import Family
from theory_checks.instances.data_path import data_path
from theory_checks.judging.trial import Trial
from theory_checks.options import Options
from theory_checks.records.report import DATA

GRID = {"quick": 8, "standard": 20, "thorough": 100}
NAMED_COLUMNS = 10


def batch_on_data(file: str, options: Options, family: Family) -> Batch:
    from theory_checks.instances.tables import read_table

    table = read_table(file, options.target, select=options.select, drop=options.drop)
    path = data_path(table.X, table.y, family, GRID[options.effort])
    trials = (
        *(Trial(problem, "data") for problem in path.grid),
        *(Trial(p, "data", may_crawl=True, limit=options.timeout, edition=2) for p in path.below),
    )
    notes = []
    if idle := [name for name, did in zip(table.columns, path.entered, strict=True) if not did]:
        names = ", ".join(map(repr, idle[:NAMED_COLUMNS]))
        more = f" and {len(idle) - NAMED_COLUMNS:,} more" if idle[NAMED_COLUMNS:] else ""
        notes.append(f"these columns never entered the path: {names}{more}")
    return Batch(DATA, len(trials), given=trials, notes=tuple(notes), reading=table.reading)
