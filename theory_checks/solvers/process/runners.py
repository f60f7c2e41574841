"""The oracle's handle on a solver, in a child process or in this one."""

import contextlib
import os
import selectors
import signal
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any, Protocol

import msgspec

from theory_checks.errors import InputError
from theory_checks.solvers.convention import Convention
from theory_checks.solvers.messages import (
    LENGTH,
    Call,
    Description,
    Module,
    Reply,
    Request,
    Trouble,
)
from theory_checks.solvers.process.child import load
from theory_checks.solvers.process.launch import Child, new_child
from theory_checks.solvers.process.memory import MemoryWatch
from theory_checks.solvers.process.stopwatch import INTERVAL, Stopwatch
from theory_checks.solvers.process.wire import request_bytes
from theory_checks.solvers.sources import Source

COMPILE_SECONDS = 20.0
OUTPUT_BYTES = 2_000
REPLY_BYTES = 64_000_000
EXIT_SECONDS = 1.0
"""How long a process that has closed its channel is given to show its exit status."""

_decode = msgspec.msgpack.Decoder(Reply).decode


class CannotLoad(InputError):
    def __init__(self, source: Source, reply: Reply) -> None:
        where = f" ({reply.where})" if reply.where else ""
        super().__init__(f"cannot load {source.name}: {' '.join(reply.message.split())}{where}")
        self.reply = reply


class Runner(Protocol):
    """`send` and `receive` alternate, so the oracle can work while the solver does."""

    imported: set[Module]
    """The modules that the solver has loaded so far."""
    has_been_called: bool
    """Whether an earlier call may have left a mark on its present process."""
    charged: float
    """The seconds that it has used outside this process."""

    def describe(self) -> Description:
        """Load the solver if need be, or raise CannotLoad."""

    def send(self, request: Request, convention: Convention) -> None: ...

    def receive(self) -> Reply: ...

    def stop(self) -> None:
        """End the solver's process. The next call starts a fresh one."""


class _OutOfTime(BaseException):
    """It passes through a solver's `except Exception`."""


class InProcess:
    """For debuggers and coverage. It cannot survive a crash, and few calls have a time limit."""

    def __init__(self, source: Source, params: Mapping[str, Any]) -> None:
        caller, reply = load(source, dict(params))
        if caller is None or reply.description is None:
            raise CannotLoad(source, reply)
        self._caller, self._description = caller, reply.description
        self.imported = set(reply.imported)
        self.has_been_called = False
        self.charged = 0.0

    def describe(self) -> Description:
        return self._description

    def send(self, request: Request, convention: Convention) -> None:
        self.has_been_called = True
        if request.limit is None:
            self._reply = self._caller(request, convention)
        else:
            self._reply = self._within(request.limit, request, convention)
        self.imported.update(self._reply.imported)

    def _within(self, seconds: float, request: Request, convention: Convention) -> Reply:
        """The limit is on processor time, which stands still at a debugger's prompt."""
        if threading.current_thread() is not threading.main_thread():
            message = "the call was not made, since only the main thread could interrupt it"
            return Reply(trouble=Trouble.TIMED_OUT, message=message)

        def interrupt(*_: object) -> None:
            raise _OutOfTime

        handler = signal.signal(signal.SIGVTALRM, interrupt)
        try:
            try:
                signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
                return self._caller(request, convention)
            finally:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        except _OutOfTime:
            return Reply(trouble=Trouble.TIMED_OUT, message=_out_of_time(seconds))
        finally:
            signal.signal(signal.SIGVTALRM, handler)

    def receive(self) -> Reply:
        return self._reply

    def stop(self) -> None:
        pass


class Isolated:
    """In a child process that is started once, and again only after a crash, a hang or `stop`."""

    def __init__(
        self,
        source: Source,
        params: Mapping[str, Any],
        timeout: float,
        launch: Callable[[], Child] = new_child,
        compile_seconds: float = COMPILE_SECONDS,
        load_seconds: float | None = None,
    ) -> None:
        self.source, self.timeout, self._launch = source, timeout, launch
        self._loading = request_bytes((source, dict(params)))
        self._child: Child | None = None
        self._description: Description | None = None
        self._load_seconds = load_seconds or timeout + compile_seconds
        # A compiler works anew for each type of array, and all over again in a new process.
        self._compile_seconds = self._spare = compile_seconds
        self._compiled: set[tuple[Call, bool, tuple[str, ...]]] = set()
        self._compiling = 0.0
        self._failed: Reply | None = None
        self._memory: MemoryWatch | None = None
        self.imported: set[Module] = set()
        self.has_been_called = False
        self.charged = 0.0
        """Seconds, over all its calls and loads."""

    @property
    def pid(self) -> int | None:
        return self._child.pid if self._child else None

    def describe(self) -> Description:
        if self._child is None or self._description is None:
            self._child = self._launch()
            self._selector = selectors.DefaultSelector()
            self._selector.register(self._child.channel, selectors.EVENT_READ)
            self._selector.register(self._child.output, selectors.EVENT_READ)
            self._compiled.clear()
            self._spare = max(self._spare, min(self._compile_seconds, 2 * self._compiling))
            self._write(self._loading, self._load_seconds)
            reply = self._read(self._load_seconds)
            if reply.description is None:
                self.stop()
                raise CannotLoad(self.source, reply)
            self._description = reply.description
        return self._description

    def send(self, request: Request, convention: Convention) -> None:
        try:
            self.describe()
        except CannotLoad as error:
            if self._description is None:
                raise
            self._failed = Reply(trouble=Trouble.DIED, message=str(error))
            return
        self._kind = request.call, 1 in request.X.shape, (*request.parts, *request.settings)
        self._limit, self.has_been_called = request.limit, True
        assert self._child
        self._memory = MemoryWatch(self._child.pid) if request.limits_memory else None
        self._write(request_bytes((request, convention)), self.timeout)

    def receive(self) -> Reply:
        if self._failed:
            reply, self._failed = self._failed, None
            return reply
        if self._limit is not None:
            return self._read(self._limit)
        if self._kind in self._compiled:
            return self._read(self.timeout)
        self._compiled.add(self._kind)
        before = self.charged
        reply = self._read(self.timeout + self._spare)
        self._spare = max(0.0, self._spare - max(0.0, self.charged - before - self.timeout))
        self._compiling += reply.seconds
        if reply.trouble is Trouble.TIMED_OUT and len(self._compiled) == 1:
            reply.message += " on its first call; if it was compiling, raise --timeout"
        return reply

    def stop(self) -> None:
        if self._child:
            child, self._child, self.has_been_called = self._child, None, False
            self._memory = None
            self._selector.close()
            child.kill()

    def _write(self, message: bytes, seconds: float) -> None:
        assert self._child
        channel, watch = self._child.channel, Stopwatch(self._child.pid)
        channel.settimeout(INTERVAL)
        unsent = memoryview(LENGTH.pack(len(message)) + message)
        with contextlib.suppress(OSError):  # reading will tell what became of it
            while unsent and watch.charged() < seconds:
                with contextlib.suppress(TimeoutError):
                    unsent = unsent[channel.send(unsent) :]

    def _read(self, seconds: float) -> Reply:
        assert self._child
        self._printed, watch = b"", Stopwatch(self._child.pid)
        reply = self._await(watch, seconds)
        reply.output = self._printed.decode(errors="replace")
        self.charged += watch.charged()
        self.imported.update(reply.imported)
        return reply

    def _await(self, watch: Stopwatch, seconds: float) -> Reply:
        child, received, limit = self._child, bytearray(), seconds
        assert child
        while watch.charged() < limit:
            ready = self._selector.select(INTERVAL)
            for key, _ in ready:
                try:
                    chunk = os.read(key.fd, 1 << 16)
                except ConnectionError:
                    chunk = b""
                if not chunk:
                    self._selector.unregister(key.fd)
                    if key.fd != child.output:
                        limit = min(limit, watch.charged() + EXIT_SECONDS)
                elif key.fd == child.output:
                    self._printed = (self._printed + chunk)[-OUTPUT_BYTES:]
                else:
                    received += chunk
            if len(received) >= LENGTH.size:
                (size,) = LENGTH.unpack_from(received)
                if size > REPLY_BYTES:
                    return self._lost(Trouble.UNUSABLE, "its answer is far too large")
                if len(received) >= LENGTH.size + size:
                    try:
                        return _decode(received[LENGTH.size :])
                    except (msgspec.DecodeError, UnicodeError, RecursionError):
                        return self._lost(Trouble.UNUSABLE, "its answer could not be read")
            if not self._selector.get_map():
                time.sleep(0.002)
            is_silent = not ready or not self._selector.get_map()
            if is_silent and (code := child.exit_code()) is not None:
                if self._memory and code == -signal.SIGKILL:  # as the system does, for memory
                    return self._lost(Trouble.OUT_OF_MEMORY, _death(code))
                return self._lost(Trouble.DIED, _death(code))
            if self._memory and self._memory.is_exceeded:
                return self._lost(Trouble.OUT_OF_MEMORY, "it was stopped for its use of memory")
        return self._lost(Trouble.TIMED_OUT, _out_of_time(seconds))

    def _lost(self, trouble: Trouble, message: str) -> Reply:
        self.stop()
        return Reply(trouble=trouble, message=message)


def _out_of_time(seconds: float) -> str:
    return f"it ran out of time after {seconds:.3g} s"


def _death(code: int) -> str:
    if code >= 0:
        return f"its process exited with status {code}"
    return f"its process was killed by signal {-code} ({signal.strsignal(-code)})"
