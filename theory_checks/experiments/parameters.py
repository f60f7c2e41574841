"""Checks on the values that users give to an experiment's parameters."""

import reprlib
from collections.abc import Iterable
from itertools import islice
from numbers import Integral, Real
from typing import Any

from theory_checks.errors import InputError
from theory_checks.numerics.arrays import refuse_large

Wholes = int | Iterable[int]
Numbers = float | Iterable[float]

MAX_CURVES, MAX_POINTS = 8, 1000
MAX_ENTRIES = 10_000_000
"""Of one random design."""


def whole(value: Any, name: str, least: int, most: int) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise InputError(
            f"{name} must be a whole number from {least:,} to {most:,}, not {reprlib.repr(value)}"
        )
    return int(value)


def number(value: Any, name: str, least: float = 1e-6, most: float = 1e6) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or value < least or not value <= most:
        raise InputError(
            f"{name} must be a number from {least:g} to {most:g}, not {reprlib.repr(value)}"
        )
    return float(value)


def wholes(values: Wholes, name: str, least: int, most: int, count: int = MAX_POINTS) -> list[int]:
    return [whole(value, name, least, most) for value in _one_or_more(values, name, count)]


def numbers(values: Numbers, name: str, least: float, most: float) -> list[float]:
    return [number(value, name, least, most) for value in _one_or_more(values, name, MAX_POINTS)]


def _one_or_more(values: Any, name: str, most: int) -> list[Any]:
    try:
        items = [values] if isinstance(values, str) else list(islice(values, most + 1))
    except TypeError:
        items = [values]
    if not 1 <= len(items) <= most:
        raise InputError(f"{name} must have from 1 to {most:,} values")
    return items


def refuse_large_design(n: int, d: int) -> None:
    refuse_large((n, d), MAX_ENTRIES)
