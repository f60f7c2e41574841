"""What passes between the oracle and a solver's process.

Requests are pickled, since the child trusts its parent. What comes back is MessagePack, decoded
into these types and no others.
"""

import struct
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Self

import numpy as np
from msgspec import Struct

from theory_checks.numerics.arrays import Array

LENGTH = struct.Struct("!Q")
"""Each message is preceded by its length."""


class Mode(StrEnum):
    """How a call differs from one on fresh, writable, C-ordered float64 arrays."""

    PLAIN = "plain"
    FORTRAN = "fortran-order"
    REFILLED = "refilled-array"
    REFIT = "refit"
    WARM_START = "warm-start"
    FLOAT32 = "float32"
    READ_ONLY = "read-only"
    INTEGER = "integer"
    SPARSE = "sparse"
    SPARSE_ROWS = "sparse-rows"
    PATH = "path"


@dataclass
class Request:
    """One call. It holds the problem and nothing about its solution."""

    X: Array
    y: Array
    level: float | Array | None
    """lam in the solver's own convention, or the radius. For a path, one for each point."""
    keywords: dict[str, Any] = field(default_factory=dict)
    mode: Mode = Mode.PLAIN
    continues: bool = False
    """Whether the arrays, estimator or answer of the call before are used again."""
    limit: float | None = None
    """Seconds, in place of the usual time limit, for a call that a right solver may never end."""


class Packed(Struct, array_like=True):
    shape: tuple[int, ...]
    data: bytes

    @classmethod
    def of(cls, array: Array) -> Self:
        return cls(array.shape, array.tobytes())

    def array(self) -> Array:
        return np.frombuffer(self.data).reshape(self.shape)


class Trouble(StrEnum):
    RAISED = "raised"
    UNUSABLE = "unusable"
    EXITED = "exited"
    DIED = "died"
    TIMED_OUT = "timed out"


class Module(Struct, frozen=True, array_like=True):
    name: str
    file: str
    version: str | None


class Description(Struct):
    """What can be told about a solver without calling it."""

    is_estimator: bool = False
    parameters: dict[str, Any] = {}
    """Each with its value as plain data, or as its type's name in angle brackets."""
    required: list[str] = []
    takes_any: bool = False
    customised: dict[str, Any] = {}
    """The defaults of the parameters that were given other values."""
    fit_parameters: list[str] = []
    tags: list[str] = []
    version: dict[str, str] = {}
    home: str = ""
    """The module that defines it."""


class Reply(Struct, omit_defaults=True):
    """An answer to a request, or the description of a solver just loaded, or else trouble."""

    w: Packed | None = None
    b: Packed | None = None
    description: Description | None = None
    trouble: Trouble | None = None
    message: str = ""
    where: str = ""
    """FILE:LINE of the solver's code that raised."""
    warning: str = ""
    """A warning that it did not converge."""
    gave_up: bool = False
    """Whether what it raised says that it did not converge."""
    watched: bool = False
    """Whether it was passed anything that it must leave as it is."""
    changed: dict[str, str] = {}
    """How it modified each input that it did not."""
    imported: list[Module] = []
    """The modules that it has imported since its last reply."""
    output: str = ""
    seconds: float = 0.0
