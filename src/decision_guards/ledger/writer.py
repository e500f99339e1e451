"""Writing in the background, so that an agent never waits for its ledger."""

import logging
import threading
from collections import deque
from collections.abc import Callable
from itertools import islice
from multiprocessing.util import Finalize
from typing import Generic, TypeVar

T = TypeVar("T")
logger = logging.getLogger("decision_guards.ledger")

MOST_ITEMS = 20_000
MOST_BYTES = 64 * 2**20
_BATCH = 500
_GATHER = 0.1  # seconds for a batch to fill
_RETRY = 2.0


class Writer(Generic[T]):
    """A bounded queue, and a thread that lives while it holds something. A batch that fails is tried again."""

    def __init__(self, write: Callable[[list[T]], None], name: str) -> None:
        self._write, self._name = write, name
        self.reset()

    def reset(self) -> None:
        """Start empty. After a fork, what was waiting is the parent's to write."""
        self._changed = threading.Condition()
        self._hurry = threading.Event()
        self._waiting: deque[tuple[T, int]] = deque()
        self._bytes = self._written = self._failures = self._dropped = 0
        self._running = self._down = self._flushes_at_exit = False

    def put(self, item: T, size: int) -> None:
        with self._changed:
            if len(self._waiting) >= MOST_ITEMS or self._bytes + size > MOST_BYTES:
                self._dropped += 1
                if self._dropped == 1:
                    logger.error("The queue for the ledger %s is full: new verdicts are being lost.", self._name)
                return
            self._waiting.append((item, size))
            self._bytes += size
            if not self._flushes_at_exit:
                # Unlike atexit, this also runs when a multiprocessing worker ends.
                Finalize(None, self._at_exit, exitpriority=0)
                self._flushes_at_exit = True
            if not self._running:
                threading.Thread(target=self._work, name="decision-guards-ledger", daemon=True).start()
                self._running = True

    def flush(self, timeout: float) -> bool:
        """Wait until all that was put so far is written, or an attempt fails. Says whether it is written."""
        with self._changed:
            goal, failures = self._written + len(self._waiting), self._failures
            if self._waiting:
                self._hurry.set()
            self._changed.wait_for(lambda: self._written >= goal or self._failures > failures, timeout)
            return self._written >= goal

    def _work(self) -> None:
        while True:
            if len(self._waiting) < _BATCH or self._down:
                self._hurry.wait(_RETRY if self._down else _GATHER)
            with self._changed:
                if len(self._waiting) <= _BATCH or self._down:
                    self._hurry.clear()
                batch = [item for item, _ in islice(self._waiting, _BATCH)]
                if not batch:
                    self._running = False
                    return
            try:
                self._write(batch)
            except Exception as error:
                self._failed(error)
            else:
                self._succeeded(len(batch))

    def _failed(self, error: Exception) -> None:
        if not self._down:
            logger.warning("%s (verdicts wait in memory until it is back)", error)
        with self._changed:
            self._down = True
            self._failures += 1
            self._changed.notify_all()

    def _succeeded(self, count: int) -> None:
        with self._changed:
            if self._down:
                logger.warning("The ledger %s is back.", self._name)
            if self._dropped:
                logger.error("%d verdicts were lost while the queue for %s was full.", self._dropped, self._name)
            self._bytes -= sum(self._waiting.popleft()[1] for _ in range(count))
            self._written += count
            self._down, self._dropped = False, 0
            self._changed.notify_all()

    def _at_exit(self) -> None:
        self.flush(10)
        if lost := len(self._waiting) + self._dropped:
            logger.error("%d verdicts were lost: the process ended before the ledger %s took them.", lost, self._name)
