"""Messages as bytes, for two processes that may differ in their Python and their NumPy."""

import dataclasses
import io
import pickle
import struct
from collections.abc import Callable
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

from theory_checks.numerics.arrays import is_sparse

PICKLE_PROTOCOL = 5
_SIZED, _INTEGER, _FLOAT = (struct.Struct(layout).pack for layout in ("!BI", "!Bq", "!Bd"))


def request_bytes(request: object) -> bytes:
    file = io.BytesIO()
    _PortablePickler(file, PICKLE_PROTOCOL).dump(request)
    return file.getvalue()


class _PortablePickler(pickle.Pickler):
    """The usual pickles of arrays and paths name private modules, which move between versions."""

    def reducer_override(self, value: Any) -> Any:
        if type(value) is np.ndarray and value.dtype.kind in "biuf":
            order: Literal["C", "F"] = "F" if value.flags.fnc else "C"
            data = pickle.PickleBuffer(value.ravel(order))  # type: ignore[arg-type]
            return np.ndarray, (value.shape, value.dtype.str, data, 0, None, order)
        if isinstance(value, np.number | np.bool_):
            return _scalar, (value.dtype.str, value.item())
        if is_sparse(value):
            columns = value.tocsc()
            return _sparse, (columns.data, columns.indices, columns.indptr, columns.shape)
        if isinstance(value, Path):
            return _path, (str(value),)
        return NotImplemented


def _scalar(dtype: str, value: float) -> Any:
    return np.dtype(dtype).type(value)


def _sparse(data: Any, indices: Any, starts: Any, shape: tuple[int, int]) -> Any:
    from scipy import sparse

    return sparse.csc_matrix((data, indices, starts), shape)


def _path(text: str) -> Path:
    return Path(text)


def reply_bytes(reply: object) -> bytes:
    """MessagePack, which the solver's environment may have no library to write."""
    chunks: list[bytes] = []
    _pack(reply, chunks.append)
    return b"".join(chunks)


def _pack(value: Any, write: Callable[[bytes], None]) -> None:
    """Each kind of value is written in the widest of its formats, which fits every size."""
    if isinstance(value, Enum):
        _pack(value.value, write)
    elif isinstance(value, str):
        text = value.encode(errors="replace")
        write(_SIZED(0xDB, len(text)) + text)
    elif isinstance(value, float):
        write(_FLOAT(0xCB, value))
    elif isinstance(value, bool):
        write(b"\xc3" if value else b"\xc2")
    elif isinstance(value, int):
        write(_INTEGER(0xD3, value))
    elif isinstance(value, bytes):
        write(_SIZED(0xC6, len(value)))
        write(value)
    elif isinstance(value, list | tuple):
        write(_SIZED(0xDD, len(value)))
        for item in value:
            _pack(item, write)
    elif isinstance(value, dict):
        write(_SIZED(0xDF, len(value)))
        for key, item in value.items():
            _pack(key, write)
            _pack(item, write)
    elif value is None:
        write(b"\xc0")
    elif isinstance(value, np.generic):
        _pack(value.item(), write)
    else:  # a dataclass, whose reader fills in the defaults again
        defaults = _defaults(value.__class__)
        _pack({k: v for k, v in vars(value).items() if v != defaults[k]}, write)


@cache
def _defaults(record: Any) -> dict[str, Any]:
    return {
        each.name: each.default
        if each.default_factory is dataclasses.MISSING
        else each.default_factory()
        for each in dataclasses.fields(record)
    }
