"""Starting a child process. This imports nothing heavy, so a child can start while we load."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from theory_checks.errors import InputError
from theory_checks.parallel import ONE_THREAD

is_child = False
"""Whether this is a solver's process, where loading a module must not start another check."""

_BOOT = (
    "import sys; _, channel, lifeline, *sys.path[:] = sys.argv; del sys.argv[1:]; "
    "from theory_checks.solvers.process.child import main; main(int(channel), int(lifeline))"
)
_GUEST = str(Path(__file__).with_name("guest.py"))


def variables_for(python: str | None) -> dict[str, str]:
    """The environment variables of a child. Those of another Python must not lead back to ours."""
    defaults = ONE_THREAD | {"MPLBACKEND": "agg", "PYTHONIOENCODING": "utf-8:replace"}
    variables = defaults | dict(os.environ)
    if python is not None:
        for name in ("PYTHONPATH", "PYTHONHOME"):
            variables.pop(name, None)
        variables["PATH"] = os.pathsep.join([str(Path(python).parent), *os.get_exec_path()])
    return variables


class Child(Protocol):
    """A process that runs `child.serve` on the other end of `channel`."""

    pid: int
    channel: socket.socket
    output: int
    """A descriptor from which what it prints can be read."""

    def exit_code(self) -> int | None: ...

    def kill(self) -> None:
        """End it and whatever it started, and close the descriptors."""


class Interpreter:
    """A fresh Python in a session of its own: ours with our import path, or another one."""

    def __init__(self, python: str | None = None) -> None:
        self.channel, theirs = socket.socketpair()
        self.output, printed = os.pipe()
        watched, self._lifeline = os.pipe()
        shared = theirs.fileno(), watched
        if python is None:
            path = map(os.path.abspath, sys.path)
            command = [sys.executable, "-c", _BOOT, *map(str, shared), *path]
        else:
            command = [python, "-I", "-X", "utf8", _GUEST, *map(str, shared)]
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=printed,
            stderr=printed,
            pass_fds=shared,
            env=variables_for(python),
            start_new_session=True,
        )
        self.pid = self._process.pid
        theirs.close()
        os.close(printed)
        os.close(watched)

    def exit_code(self) -> int | None:
        return self._process.poll()

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self.channel.close()
        os.close(self.output)
        os.close(self._lifeline)


_waiting: list[Interpreter] = []


def new_child() -> Child:
    if is_child:
        raise InputError("its module runs a check on import; put that under `if __name__ == ...`")
    return _waiting.pop() if _waiting else Interpreter()


@contextlib.contextmanager
def started_early(wanted: bool) -> Iterator[None]:
    """Have the next child start now, so that it imports NumPy while we do."""
    if wanted and not is_child:
        _waiting.append(Interpreter())
    try:
        yield
    finally:
        while _waiting:
            _waiting.pop().kill()
