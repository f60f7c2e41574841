"""What passes between the oracle and a solver's process.

Requests are pickled, since the child trusts its parent. What comes back is MessagePack, decoded
into these types and no others.
"""

import struct
import traceback
from dataclasses import dataclass, field
from enum import StrEnum
from types import ModuleType
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from msgspec import Struct

from theory_checks.numerics.arrays import Array

LENGTH = struct.Struct("!Q")
"""Each message is preceded by its length."""


class Call(NamedTuple):
    """How the data are handed over."""

    dtype: str = "float64"
    layout: Literal["C", "F", "csc", "csr"] = "C"
    writeable: bool = True
    reuses: Literal["arrays", "estimator", "answer"] | None = None
    """What a call takes over from the one before. An estimator keeps its own answer."""
    is_path: bool = False
    storage: Literal["zeros", "unsorted", "int64"] | None = None
    """What is unusual about a sparse X."""


@dataclass
class Request:
    """One call. It holds the problem and nothing about its solution."""

    X: Array
    y: Array
    level: float | Array | None
    """In the solver's own convention. For a path, one for each point."""
    parts: dict[str, Any] = field(default_factory=dict)
    """The rest of the problem, such as its groups."""
    settings: dict[str, Any] = field(default_factory=dict)
    """Values for parameters of the solver's own."""
    step: float | None = None
    """A step size that is safe for gradient descent, if the convention passes one."""
    call: Call = field(default_factory=Call)
    continues: bool = False
    """Whether it belongs to one sequence with the call before."""
    limit: float | None = None
    """Seconds, in place of the usual time limit, for a call that a right solver may never end."""
    limits_memory: bool = False
    """Whether a right solver may need more memory for it than the machine can spare."""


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
    OUT_OF_MEMORY = "out of memory"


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
    loading: bytes = b""
    """What its source has to tell of loading it, in a type that the source defines."""

    @property
    def names(self) -> set[str]:
        """Of all its parameters."""
        return {*self.parameters, *self.required}


class Raised(Struct, frozen=True):
    """What is known of an exception besides its words."""

    kind: str
    missing: str = ""
    """The name, attribute or module that was not found."""
    owner: str = ""
    """The module or type in which an attribute was not found."""
    gave_up: bool = False
    """Whether it says that the solver did not converge."""

    @classmethod
    def of(cls, error: BaseException, gave_up: bool = False) -> Self:
        missing = owner = ""
        if isinstance(error, NameError | AttributeError | ImportError):
            missing = str(error.name or "")
        if isinstance(error, AttributeError):
            holder = error.obj if isinstance(error.obj, ModuleType) else type(error.obj)
            owner = str(getattr(holder, "__name__", ""))
            for frame, _ in traceback.walk_tb(error.__traceback__):
                if frame.f_code.co_name == "__getattr__" and error.obj is None:  # a module's own
                    owner = str(frame.f_globals.get("__name__"))
        return cls(type(error).__name__, missing[:200], owner[:200], gave_up)


class Place(Struct, frozen=True):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Reply(Struct, omit_defaults=True):
    """An answer to a request, or the description of a solver just loaded, or else trouble."""

    w: Packed | None = None
    b: Packed | None = None
    description: Description | None = None
    trouble: Trouble | None = None
    message: str = ""
    raised: Raised | None = None
    where: Place | None = None
    """The line of the solver's code that raised."""
    warning: str = ""
    """A warning that it did not converge."""
    watched: bool = False
    """Whether it was passed anything that it must leave as it is."""
    changed: dict[str, str] = {}
    """How it modified each input that it did not."""
    imported: list[Module] = []
    """The modules that it has imported since its last reply."""
    output: str = ""
    seconds: float = 0.0
