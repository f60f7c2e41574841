"""Files of named arrays, npz and mat: which array is the design, and which the response."""

import io
import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from theory_checks.errors import InputError, unknown
from theory_checks.io import cells
from theory_checks.io.raw_table import (
    RawTable,
    column_index,
    is_named,
    refuse_many_entries,
    variable_key,
)
from theory_checks.io.reading import listed
from theory_checks.numerics.arrays import real_array

NOT_NUMBERS = ("cell", "struct", "object", "char", "function", "opaque", "unknown")
"""The classes of MATLAB's variables that are never loaded."""

Shapes = dict[str, tuple[int, ...]]


def read_npz(data: bytes, target: str | None) -> RawTable:
    with cells.reading_archive(), np.load(io.BytesIO(data), allow_pickle=False) as archive:

        def shape(name: str) -> tuple[int, ...]:
            with archive.zip.open(f"{name}.npy") as file:
                if np.lib.format.read_magic(file) == (1, 0):
                    return np.lib.format.read_array_header_1_0(file)[0]
                return np.lib.format.read_array_header_2_0(file)[0]

        def load(name: str) -> Any:
            try:
                return archive[name]
            except ValueError:
                raise InputError(f"the array {name!r} is damaged or holds Python objects") from None

        return _table({name: shape(name) for name in archive.files}, load, target, first_index=0)


def is_mat(data: bytes, path: Path) -> bool:
    """Version 4 has no signature. A title may begin with MATLAB too, but text has no zero byte."""
    is_binary = b"\0" in data[:128] or data.startswith(b"MATLAB 7.3 MAT-file")
    return is_binary and (data.startswith(b"MATLAB ") or path.suffix.lower() == ".mat")


def read_mat(data: bytes, target: str | None) -> RawTable:
    from scipy.io import loadmat, whosmat

    if data.startswith(b"MATLAB 7.3"):
        raise InputError(
            "it is a v7.3 mat file, which is HDF5; save it again with save(..., '-v7')"
        )

    file: Any = io.BytesIO(data)  # scipy's type stubs know only paths

    def load(name: str) -> Any:
        array: Any = loadmat(file, variable_names=[name], spmatrix=False)[name]
        if hasattr(array, "tocsc"):
            array = array.tocsc()
            array.check_format(full_check=True)  # a damaged index would write outside the array
        return array

    with _reading_mat():
        # MATLAB has no array of one dimension, so a row or a column stands for one.
        shapes = {
            name: (math.prod(shape),) if len(shape) == 2 and 1 in shape else shape
            for name, shape, kind in whosmat(file)
            if kind not in NOT_NUMBERS and math.prod(shape) > 1 and not name.startswith("__")
        }
        if not shapes:
            raise InputError("it has no array of numbers outside structs, cells and tables")
        return _table(shapes, load, target, first_index=1)


@contextmanager
def _reading_mat() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception as error:  # the parser and zlib each raise kinds of their own
        raise InputError(
            f"it is not a readable mat file ({error}); save it again with save(..., '-v7')"
        ) from None


def _table(
    shapes: Shapes, load: Callable[[str], Any], target: str | None, *, first_index: int
) -> RawTable:
    """The design's columns and then the response's. Nothing is loaded before its size is known."""
    design, response = _roles(shapes, target)
    n = _row_count(shapes, design, response)
    refuse_many_entries(n, sum(math.prod(shapes[name][1:]) for name in design))
    names = []
    for name in design:
        if len(shapes[name]) == 1:
            names.append(name)
        else:
            names += [f"{name}{first_index + j}" for j in range(shapes[name][1])]
    used = [*design, response] if response else design
    arrays = [real_array(load(name), f"the array {name!r}").reshape(n, -1) for name in used]
    unused = [name for name in shapes if name not in used]
    return RawTable(
        names=[*names, response] if response else names,
        cells=np.hstack(arrays),
        response=len(names) if response else None,
        notes=[f"arrays that were not read: {listed(unused)}"] if unused else [],
    )


def _roles(shapes: Shapes, target: str | None) -> tuple[list[str], str | None]:
    """The arrays that make the design, and the response: by name, or failing that by shape."""
    response = None
    if is_named(list(shapes), target or "y"):
        response = list(shapes)[column_index(list(shapes), target or "y")]
    others = [name for name in shapes if name != response and shapes[name]]
    matrices = [name for name in others if len(shapes[name]) > 1 and min(shapes[name]) > 1]
    if named := [name for name in ("X", "x") if name in others and len(shapes[name]) == 2]:
        matrices = [named[0]]
    elif response and len(matrices) > 1:
        n = math.prod(shapes[response])
        matrices = [name for name in matrices if shapes[name][0] == n] or matrices
    elif target and response and len({shapes[name][:1] for name in (response, *others)}) == 1:
        return others, response
    if len(matrices) > 1:
        raise InputError(f"any of {listed(matrices)} could be the design; save it under the name X")
    if not matrices:
        return others, response
    return matrices, response or _response_by_shape(shapes, matrices[0], target)


def _response_by_shape(shapes: Shapes, design: str, target: str | None) -> str | None:
    """The one array with a number for each row, unless the target is a column of the design."""
    if target is not None:
        if variable_key(target).removeprefix(variable_key(design)).isdecimal():
            return None
        raise unknown("array", target, shapes)
    n = shapes[design][0]
    vectors = [name for name in shapes if name != design and shapes[name] in ((n,), (n, 1))]
    if len(vectors) > 1:
        raise InputError(f"any of {listed(vectors)} could be the response; give --target")
    return next(iter(vectors), None)


def _row_count(shapes: Shapes, design: list[str], response: str | None) -> int:
    if not (first := response or next(iter(design), None)):
        raise InputError("it is empty")
    shape = shapes[first]
    if response and sum(size != 1 for size in shape) > 1:
        raise InputError(f"the array {response!r} must be one column, but its shape is {shape}")
    n = math.prod(shape) if response else shape[0]
    if not n:
        raise InputError(f"the array {first!r} is empty")
    for name in design:
        if shapes[name][0] != n or len(shapes[name]) > 2:
            remedy = "; transpose it" if shapes[name][1:] == (n,) else ""
            raise InputError(
                f"{first!r} has {n} rows, but the shape of {name!r} is {shapes[name]}{remedy}"
            )
    return n
