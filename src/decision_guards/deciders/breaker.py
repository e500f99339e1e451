"""Failing at once during an outage, so that an agent does not wait out a timeout on every call."""

import math
import threading
import time

from decision_guards.errors import DeciderError

_FAILURES, _FIRST_PAUSE, _LONGEST_PAUSE = 2, 5.0, 60.0


class Breaker:
    """Two failures in a row pause all calls. Then one goes through, and if it fails too, the pause doubles."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._failures, self._pause, self._until, self._cause = 0, _FIRST_PAUSE, 0.0, ""

    def admit(self) -> None:
        with self._lock:
            if (left := self._until - time.monotonic()) > 0:
                raise DeciderError(f"{self._cause} It will not be asked again for {math.ceil(left)} s.")
            if self._failures >= _FAILURES:  # this call is the trial, and the others keep failing fast meanwhile
                self._pause = min(2 * self._pause, _LONGEST_PAUSE)
                self._until = time.monotonic() + self._pause

    def succeeded(self) -> None:
        with self._lock:
            self._failures, self._pause, self._until = 0, _FIRST_PAUSE, 0.0

    def failed(self, cause: str, wait: float | None = None) -> None:
        """Count a failure. A wait that the server asked for starts at once, and takes the place of the pause."""
        with self._lock:
            self._failures, self._cause = self._failures + 1, cause
            if wait or self._failures >= _FAILURES:
                self._until = time.monotonic() + min(wait or self._pause, _LONGEST_PAUSE)

    def __reduce__(self) -> tuple[type["Breaker"], tuple[()]]:
        return Breaker, ()  # a copy starts afresh: locks can be neither copied nor pickled
