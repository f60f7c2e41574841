"""The solver's side of the process needs nothing but the standard library and NumPy."""

import math
import pickle
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
import pytest
from scipy import sparse

from theory_checks.solvers.convention import Convention
from theory_checks.solvers.messages import (
    Description,
    Module,
    Packed,
    Place,
    Raised,
    Reply,
    Request,
    Trouble,
)
from theory_checks.solvers.process.launch import Interpreter
from theory_checks.solvers.process.runners import Isolated
from theory_checks.solvers.process.wire import reply_bytes, request_bytes
from theory_checks.solvers.sources import Named

LOOKS_AROUND = """
from importlib.util import find_spec

def solve(X, y, lam):
    assert not any(map(find_spec, ["msgspec", "attrs", "lazy_loader", "scipy", "pytest"]))
    return lam * X.T @ y
"""


def test_a_child_needs_only_numpy_and_sees_none_of_our_libraries(
    bare_environment, tmp_path, monkeypatch
):
    monkeypatch.setenv("PYTHONPATH", str(Path(msgspec.__file__).parents[1]))
    (tmp_path / "solver.py").write_text(LOOKS_AROUND)
    launch = partial(Interpreter, str(bare_environment / "bin/python"))
    runner = Isolated(Named("solver.py", tmp_path), {}, 10.0, launch)
    try:
        runner.send(Request(np.eye(2), np.array([1.0, 2.0]), 3.0), Convention())
        reply = runner.receive()
    finally:
        runner.stop()
    assert reply.message == ""
    assert reply.w.array().tolist() == [3.0, 6.0]


def test_msgspec_reads_back_every_kind_of_field():
    reply = Reply(
        w=Packed.of(np.arange(6.0).reshape(2, 3)),
        description=Description(parameters={"a": [None, True, -(2**63), math.inf, "λ", {}]}),
        trouble=Trouble.TIMED_OUT,
        raised=Raised("KeyError", gave_up=True),
        where=Place("solver.py", 0),
        changed={"X": "x" * 70_000},
        imported=[Module("a", "a.py", None)],
        seconds=np.float32(0.5),
    )
    assert msgspec.msgpack.decode(reply_bytes(reply), type=Reply) == reply


MATRIX = np.arange(12.0).reshape(3, 4)


@pytest.mark.parametrize(
    "value",
    [
        MATRIX,
        MATRIX.T,
        MATRIX[::2, 1:],
        MATRIX[:0],
        MATRIX > 3,
        np.array(2),
        np.float32(0.1),
        Path("a"),
    ],
)
def test_a_request_names_no_private_module(value):
    data = request_bytes(value)
    assert b"core" not in data
    assert b"pathlib" not in data
    assert repr(pickle.loads(data)) == repr(value)


@pytest.mark.parametrize("order", ["C", "F"])
def test_large_and_sparse_arrays_arrive_as_they_were(order):
    X = np.arange(30_000.0).reshape((200, 150), order=order)
    dense, stored = pickle.loads(request_bytes((X, sparse.csc_array(X))))
    assert np.array_equal(dense, X)
    assert np.array_equal(stored.toarray(), X)
