"""A user's table as a design and a response, made as R makes a model matrix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from theory_checks.errors import InputError
from theory_checks.instances.table_columns import Choice, Columns, choose
from theory_checks.io import array_files, cells, data_table, libsvm
from theory_checks.io.column_kinds import FEW_LEVELS, Column, Kind, read_columns
from theory_checks.io.raw_table import RawTable, refuse_many_entries
from theory_checks.io.reading import Reading, listed, numbered
from theory_checks.numerics.arrays import Array, Mask, finite_array

MAX_LEVELS = 100
NEARLY_LABELS = 0.9
"""Text with this many levels for each row is more likely labels, some of which are alike."""
UNUSABLE = {
    Kind.LABELS: "has a different text in each row",
    Kind.DATES: "holds dates or times",
    Kind.EMPTY: "has no values",
}


@dataclass(frozen=True, eq=False)
class Table:
    X: Array
    y: Array
    reading: Reading

    @property
    def columns(self) -> list[str]:
        """The names of the columns of X."""
        return self.reading.columns

    @property
    def target(self) -> str:
        return self.reading.target

    def __iter__(self) -> Iterator[Any]:
        return iter((self.X, self.y, self.columns, self.target))


def read_table(
    path: str | Path,
    target: str | int | None = None,
    *,
    select: Columns = None,
    drop: Columns = None,
) -> Table:
    """The column `target` as y, and as X the columns in `select`, or all but those in `drop`.

    Labels are left out, categories become indicators and incomplete rows are dropped. The
    result has `X`, `y`, `columns`, `target`, and in `reading` what was done.
    """
    target = None if target is None else str(target)
    with cells.errors_naming(path):
        data = cells.read_bytes(Path(path))
        if data.startswith(cells.ZIP_SIGNATURE):
            is_npz = all(name.endswith(".npy") for name in cells.archive_members(data))
            raw = (array_files.read_npz if is_npz else data_table.read_workbook)(data, target)
        elif array_files.is_mat(data, Path(path)):
            raw = array_files.read_mat(data, target)
        elif data.startswith(b"# Created by Octave"):
            raise InputError("it is in Octave's text format; save it again with save -v7")
        elif libsvm.is_libsvm(text := cells.csv_text(data)):
            libsvm.refuse_other_target(target)
            raw, target = libsvm.read_libsvm(text), None
        else:
            raw = data_table.read_text(text, target)
        return model_table(raw, target, select, drop)


def model_table(raw: RawTable, target: str | None, select: Columns, drop: Columns) -> Table:
    choice = choose(raw, target, select, drop)
    name, position = raw.names[choice.target], choice.target + 1
    is_apart = choice.target == raw.response
    reading = Reading(name, [], None if is_apart else position, notes=[*raw.notes, *choice.notes])
    if raw.has_row_labels:
        reading.notes.append("the first column holds row labels: it is left out, and not counted")
    used = [choice.target, *choice.predictors]
    values, special = read_columns(raw, used)
    unusable = _leave_out_unusable(raw, choice, special, reading)
    if unusable:
        values = values[:, [j not in unusable for j in used]]
        used = [j for j in used if j not in unusable]
    complete = _complete_rows(raw, used, values, reading)
    if not complete.all():
        values = values[complete]
    if logical := [raw.names[j] for j, column in special.items() if column.kind == Kind.LOGICAL]:
        reading.notes.append(f"true is 1 and false is 0 in {listed(logical)}")

    levels = {j: column.levels for j, column in special.items() if column.kind == Kind.CATEGORIES}
    y = values[:, 0].copy()
    if choice.target in levels:
        y = _two_classes(name, y, levels[choice.target], reading)
    X, names = _design(raw, used[1:], values[:, 1:], levels, reading)
    reading.columns.extend(names)
    return Table(finite_array(X, "X"), finite_array(y, "y"), reading)


def _leave_out_unusable(
    raw: RawTable, choice: Choice, special: dict[int, Column], reading: Reading
) -> set[int]:
    unusable = {j: column.kind for j, column in special.items() if column.kind in UNUSABLE}
    for j, kind in unusable.items():
        if j == choice.target or choice.selected:
            role = "the target" if j == choice.target else "selected"
            raise InputError(f"{raw.names[j]!r} {UNUSABLE[kind]}, so it cannot be {role}")
        reading.left_out[raw.names[j]] = kind.value
    for kind, why in UNUSABLE.items():
        if names := [raw.names[j] for j in unusable if unusable[j] == kind]:
            subject = "each" if len(names) > 1 else "it"
            reading.notes.append(f"left out, as {subject} {why}: {listed(names)}")
    return set(unusable)


def _complete_rows(raw: RawTable, used: list[int], values: Array, reading: Reading) -> Mask:
    missing = np.isnan(values)
    complete = np.asarray(~missing.any(axis=1))
    if complete.all():
        return complete
    counts = missing.sum(axis=0)
    worst = [k for k in np.argsort(-counts, kind="stable")[:5] if counts[k]]
    gaps = ", ".join(f"{raw.names[used[k]]!r} lacks {counts[k]:,}" for k in worst)
    if not complete.any():
        raise InputError(f"no row of the {len(values):,} is complete: {gaps}; use --drop")
    reading.incomplete_rows.extend(map(raw.row_number, np.flatnonzero(~complete).tolist()))
    reading.notes.append(
        f"{len(reading.incomplete_rows):,} of {len(values):,} rows dropped as incomplete "
        f"({gaps}): {numbered(raw.row_word, reading.incomplete_rows)}"
    )
    return complete


def _two_classes(name: str, codes: Array, levels: Sequence[str], reading: Reading) -> Array:
    present = [levels[int(code)] for code in np.unique(codes)]
    if len(present) != 2:
        raise InputError(
            f"the target {name!r} must hold numbers or two categories, but it has {listed(present)}"
        )
    reading.notes.append(f"y is 0 for {present[0]!r} and 1 for {present[1]!r}")
    return np.asarray(codes == codes.max(), dtype=float)


def _design(
    raw: RawTable,
    used: list[int],
    values: Array,
    levels: dict[int, Sequence[str]],
    reading: Reading,
) -> tuple[Array, list[str]]:
    """X and its names, with an indicator for each level but the first that the rows have."""
    if used and levels.keys().isdisjoint(used):
        return np.ascontiguousarray(values), [raw.names[j] for j in used]
    blocks, names = [], []
    for j, column in zip(used, values.T, strict=True):
        name = raw.names[j]
        if j not in levels:
            blocks.append(column)
            names.append(name)
            continue
        codes = np.unique(column)
        _refuse_many_levels(name, len(codes), len(column))
        first, *others = (levels[j][int(code)] for code in codes)
        if not others:
            reading.left_out[name] = "one-level"
            reading.notes.append(f"left out, as it is {first!r} in every row: {name!r}")
            continue
        reading.indicators[name] = [name + level for level in others]
        reading.notes.append(f"{name!r} became indicators of {listed(others)}, against {first!r}")
        names += reading.indicators[name]
        refuse_many_entries(len(values), len(names))
        blocks.append(column[:, None] == codes[1:])
    if not names:
        raise InputError(f"no column is left for X: {'; '.join(reading.notes)}")
    return np.column_stack(blocks).astype(float, copy=False), names


def _refuse_many_levels(name: str, count: int, rows: int) -> None:
    if count > MAX_LEVELS:
        why = f"past the limit of {MAX_LEVELS} categories"
    elif count > max(FEW_LEVELS, NEARLY_LABELS * rows):
        why = "so they could be labels or categories"
    else:
        return
    raise InputError(
        f"{name!r} has {count:,} different texts in {rows:,} rows, {why}; leave it out with "
        "--drop, or encode it yourself"
    )
