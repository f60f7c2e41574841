"""Stopping a solver that makes a huge problem dense, before it exhausts the machine."""

import contextlib

MOST_BYTES = 2 * 2**30


class MemoryWatch:
    """Watches by how much a process grows from now on.

    A limit set by the system would make compiled code crash, and that could not be told from a bug.
    """

    def __init__(self, pid: int) -> None:
        import psutil

        self._pid = pid
        self._allowed = min(MOST_BYTES, psutil.virtual_memory().available // 2)
        self._start = self._sizes()

    @property
    def is_exceeded(self) -> bool:
        used, reserved = (now - then for now, then in zip(self._sizes(), self._start, strict=True))
        # Threads reserve much that they never use, and an array of zeros is used only later.
        return used > self._allowed or reserved > 3 * MOST_BYTES

    def _sizes(self) -> tuple[int, int]:
        import psutil

        with contextlib.suppress(psutil.Error):  # it has just ended
            sizes = psutil.Process(self._pid).memory_info()
            return sizes.rss, sizes.vms
        return 0, 0
