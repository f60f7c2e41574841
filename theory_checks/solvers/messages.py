"""What passes between the oracle and a solver's process.

Requests are pickled, since the child trusts its parent. What comes back is MessagePack, decoded
into these types and no others. A new field needs only a type and a default: plain data, `Packed`
for an array, or lists and dicts of these.
"""

import struct
import traceback
from dataclasses import dataclass, field
from enum import Enum
from types import ModuleType
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from theory_checks.numerics.arrays import Array

if TYPE_CHECKING:
    from typing import Self

LENGTH = struct.Struct("!Q")
"""Each message is preceded by its length."""


Fact = Literal[
    "gap",
    "iterations",
    "level",  # the one that it chose
    "path",  # the levels of the path that it returned, if it chose them
    "grid",  # those among which it chose
    "losses",  # on each fold, at each level of the grid
    "fold-coefficients",
    "coefficients",
    "intercept",
    "columns",
    "predictions",
    "one-prediction",
    "sparse-predictions",
]
"""What a solver may report beside its answer."""


class Call(NamedTuple):
    """How the data are handed over."""

    dtype: str = "float64"
    layout: Literal["C", "F", "csc", "csr"] = "C"
    writeable: bool = True
    reuses: Literal["arrays", "estimator", "answer"] | None = None
    """What a call takes over from the one before. An estimator keeps its own answer."""
    is_path: bool = False
    is_set_later: bool = False
    """Whether an estimator is built with other parameters, and then given the right ones."""
    reads: Literal["attributes", "predictions", "grid", "folds"] | None = None
    """What is asked for beside w. With "grid", the solver is given no level."""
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
    unseen: Array | None = None
    """Rows for which to predict y."""
    call: Call = field(default_factory=Call)
    continues: bool = False
    """Whether it belongs to one sequence with the call before."""
    limit: float | None = None
    """Seconds, in place of the usual time limit, for a call that a right solver may never end."""
    timed: bool = False
    """Whether the reply is to give the `cost`."""
    limits_memory: bool = False
    """Whether a right solver may need more memory for it than the machine can spare."""


class Packed(NamedTuple):
    shape: tuple[int, ...]
    data: bytes

    @classmethod
    def of(cls, array: Array) -> "Self":
        return cls(array.shape, array.tobytes())

    def array(self) -> Array:
        return np.frombuffer(self.data).reshape(self.shape)


class Trouble(str, Enum):
    RAISED = "raised"
    UNUSABLE = "unusable"
    EXITED = "exited"
    DIED = "died"
    TIMED_OUT = "timed out"
    OUT_OF_MEMORY = "out of memory"

    def __str__(self) -> str:
        return self.value


class Module(NamedTuple):
    name: str
    file: str
    version: str | None


@dataclass
class Description:
    """What can be told about a solver without calling it."""

    is_estimator: bool = False
    parameters: dict[str, Any] = field(default_factory=dict)
    """Each with its value as plain data, or as its type's name in angle brackets."""
    required: list[str] = field(default_factory=list)
    positional: list[str] | None = None
    """The parameters that it takes by position, or None if there is no limit to them."""
    takes_any: bool = False
    customised: dict[str, Any] = field(default_factory=dict)
    """The defaults of the parameters that were given other values."""
    fit_parameters: list[str] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)
    """Which of predict, set_params and a path that needs no grid an estimator has."""
    tags: list[str] = field(default_factory=list)
    version: dict[str, str] = field(default_factory=dict)
    home: str = ""
    """The module that defines it."""
    loading: bytes = b""
    """What its source has to tell of loading it, in a type that the source defines."""

    @property
    def names(self) -> set[str]:
        """Of all its parameters."""
        return {*self.parameters, *self.required}


@dataclass(frozen=True)
class Raised:
    """What is known of an exception besides its words."""

    kind: str
    missing: str = ""
    """The name, attribute or module that was not found."""
    owner: str = ""
    """The module or type in which an attribute was not found."""
    gave_up: bool = False
    """Whether it says that the solver did not converge."""

    @classmethod
    def of(cls, error: BaseException, gave_up: bool = False) -> "Self":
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


@dataclass(frozen=True)
class Place:
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Cost(NamedTuple):
    """Of one call, in seconds."""

    cpu: float
    elapsed: float
    """Without the time spent waiting for a core."""


@dataclass
class Reply:
    """An answer to a request, or the description of a solver just loaded, or else trouble."""

    w: Packed | None = None
    b: Packed | None = None
    reported: dict[Fact, Packed] = field(default_factory=dict)
    description: Description | None = None
    trouble: Trouble | None = None
    message: str = ""
    raised: Raised | None = None
    where: Place | None = None
    """The line of the solver's code that raised."""
    traceback: str = ""
    is_undescribed: bool = False
    """Whether it returned several things, in a way that its convention does not describe."""
    warning: str = ""
    """A warning that it did not converge."""
    watched: bool = False
    """Whether it was passed anything that it must leave as it is."""
    changed: dict[str, str] = field(default_factory=dict)
    """How it modified each input that it did not."""
    change_size: float = 1.0
    imported: list[Module] = field(default_factory=list)
    """The modules that it has imported since its last reply."""
    output: str = ""
    seconds: float = 0.0
    cost: Cost | None = None
