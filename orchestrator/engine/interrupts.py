"""Ctrl-C, SIGTERM and a closed terminal all become `KeyboardInterrupt`, raised where nothing is lost by it."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

INSIST_SECONDS = 5  # a repeated signal this long after the first is obeyed wherever it arrives


class Interrupts:
    def __init__(self) -> None:
        self._previous: dict[int, Any] = {}
        self._deferring = False
        self._waiting_since: float | None = None

    def __enter__(self) -> Self:
        numbers = [signal.SIGINT, signal.SIGTERM]
        if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # ignored under nohup
            numbers.append(signal.SIGHUP)
        if threading.current_thread() is threading.main_thread():
            self._previous = {number: signal.signal(number, self._receive) for number in numbers}
        return self

    def __exit__(self, *exception: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)

    @contextmanager
    def deferred(self) -> Iterator[None]:
        """Inside, a signal is only noted. It is raised by `check`, or on leaving."""
        self._deferring = True
        try:
            yield
        finally:
            self._deferring = False
        self.check()

    @property
    def waiting(self) -> bool:
        return self._waiting_since is not None

    def check(self) -> None:
        if self.waiting:
            self._waiting_since = None
            raise KeyboardInterrupt

    def _receive(self, number: int, frame: object) -> None:
        now = time.monotonic()
        if self._waiting_since is None:
            self._waiting_since = now
        if not self._deferring or now - self._waiting_since > INSIST_SECONDS:
            self.check()
