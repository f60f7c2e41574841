"""The solver's process: load it once, then answer requests until the parent hangs up.

It may run in another environment. So this file and all that it imports need only Python 3.10 and
NumPy 1.21, and SciPy for a sparse X.
"""

import contextlib
import os
import pickle
import random
import select
import signal
import socket
import sys
import threading
from typing import Any

import numpy as np

from theory_checks.errors import InputError
from theory_checks.solvers.caller import Caller, trouble_from
from theory_checks.solvers.messages import LENGTH, Reply, Trouble
from theory_checks.solvers.modules import ModuleWatch
from theory_checks.solvers.process import launch
from theory_checks.solvers.process.wire import reply_bytes
from theory_checks.solvers.sources import Source


def load(source: Source, params: dict[str, Any]) -> tuple[Caller | None, Reply]:
    modules = ModuleWatch()
    try:
        loaded = source.load()
        modules.include_package_of(loaded.solver)
        reply = Reply(description=loaded.describe(params), imported=modules.news())
        return Caller(loaded, params, modules), reply
    except InputError as error:
        return None, Reply(trouble=Trouble.UNUSABLE, message=str(error))
    except (Exception, SystemExit) as error:
        return None, trouble_from(error)


def serve(channel: socket.socket) -> None:
    incoming, pid = channel.makefile("rb"), os.getpid()

    def receive() -> bytes:
        header = incoming.read(LENGTH.size)
        return incoming.read(*LENGTH.unpack(header)) if header else b""

    def send(reply: Reply) -> None:
        if os.getpid() != pid:  # the solver forked, and its copy came back here
            os._exit(0)
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(Exception):
                stream.flush()
        data = reply_bytes(reply)
        channel.sendall(LENGTH.pack(len(data)) + data)

    try:
        caller, reply = load(*pickle.loads(receive()))
    except Exception as error:
        caller, reply = None, trouble_from(error)
    send(reply)
    while caller and (message := receive()):
        # A randomised solver then gives the same answer to a replay.
        random.seed(0)
        np.random.seed(0)
        send(caller(*pickle.loads(message)))


def main(channel: int, lifeline: int) -> None:
    def die_with_parent() -> None:
        select.select([lifeline], [], [])
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=die_with_parent, daemon=True).start()
    launch.is_child = True
    os.set_inheritable(channel, False)
    serve(socket.socket(fileno=channel))
