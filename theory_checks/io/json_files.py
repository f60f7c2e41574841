"""Reading and writing the stored JSON files, each of which has a `format` number."""

import json
import math
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import msgspec

from theory_checks.errors import InputError
from theory_checks.io.text import write_whole

MAX_BYTES = 500_000_000
INFINITY = "inf"
"""How a list of `weights` holds an infinite one, for which JSON has no number."""


class Stored(msgspec.Struct):
    FORMAT: ClassVar[int]
    """The version that this kind of record is written in. Each kind counts its own."""


Record = TypeVar("Record", bound=Stored)


class _Versioned(msgspec.Struct):
    format: int


def save(record: Stored, path: str | Path) -> None:
    """One top-level field to a line, so that the file reads well and diffs well."""
    fields = as_written(record)
    lines = (b' "%s": %s' % (name.encode(), _encoded(value)) for name, value in fields.items())
    write_whole(path, b"{\n" + b",\n".join(lines) + b"\n}\n")


def as_written(record: Stored) -> Any:
    """The record as data that JSON can hold."""
    fields = msgspec.to_builtins(record, enc_hook=lambda array: array.tolist())
    return _swapping_weights(fields, math.inf, INFINITY)


def as_read(fields: object) -> Any:
    """Data from a file, with its infinite weights as numbers again."""
    return _swapping_weights(fields, INFINITY, math.inf)


def _swapping_weights(value: object, old: object, new: object) -> Any:
    if isinstance(value, list | tuple) and value and isinstance(value[0], dict):
        return [_swapping_weights(item, old, new) for item in value]
    if not isinstance(value, dict):
        return value
    swapped = {name: _swapping_weights(item, old, new) for name, item in value.items()}
    if isinstance(weights := value.get("weights"), list | tuple) and old in weights:
        swapped["weights"] = [new if weight == old else weight for weight in weights]
    return swapped


def _encoded(value: object) -> bytes:
    if isinstance(value, list | tuple) and value and isinstance(value[0], list | dict):
        return b"[\n  " + b",\n  ".join(map(msgspec.json.encode, value)) + b"\n ]"
    return msgspec.json.encode(value)


class _Outline(msgspec.Struct):
    """The fields that tell a report from a case."""

    passed: bool | None = None
    form: str | None = None


def is_report(path: Path) -> bool:
    try:
        outline = msgspec.convert(_fields(path), _Outline, strict=False)
    except (OSError, ValueError, RecursionError):
        return False  # reading it as a case will say what is wrong
    return outline.passed is not None and outline.form is None


def _fields(path: Path) -> object:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is past the limit of {MAX_BYTES:,} bytes")
    # Python's own reader takes NaN, which can then be refused by its place in the data.
    return as_read(json.loads(path.read_bytes()))


def load(kind: type[Record], path: str | Path) -> Record:
    path, what = Path(path), kind.__name__.lower()
    try:
        fields = _fields(path)
        version = msgspec.convert(fields, _Versioned, strict=False).format
        if 1 <= version <= kind.FORMAT:
            return msgspec.convert(fields, kind, strict=False)
    except OSError as error:
        raise InputError(f"cannot read the {what} {path}: {error.strerror}") from None
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise InputError(f"{path} is not a valid {what}: {error}") from None
    raise InputError(f"{path} has format {version}, and this release reads format {kind.FORMAT}")
