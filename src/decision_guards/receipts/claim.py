"""One worker's right to run a call, and what its tool has done under it."""

import threading
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from decision_guards.receipts.book import Book

Outcome: TypeAlias = Literal["done", "failed", "in doubt", "not run"]
"""A call that was refused or has paused itself is ``not run``."""

_lock = threading.Lock()
"""A tool may start in one thread while another gives up on it."""


@dataclass
class Claim:
    """This worker's right to run a call, once. ``pipeline/claims.py`` makes and settles it."""

    token: str
    log: str = ""
    slot: int | None = None
    """Its place in the call's log, if it has one."""
    book: Book | None = None
    """The book, while the call is entered in it as running."""
    draws: list[str] = field(default_factory=list)
    """The counters of its task that the tool drew from."""
    tool_outcome: Outcome = "not run"
    """How the tool's own body ended. From its start until then, and for good if it is cancelled, it is ``in doubt``."""
    tool_output: Any = None
    is_watched: bool = False
    """The body itself reports to this claim. Otherwise only the tool's callbacks show what it did."""
    outcome: Outcome | None = None
    """What it was settled as."""

    @property
    def is_open(self) -> bool:
        return self.outcome is None

    @property
    def may_have_effect(self) -> bool:
        return self.tool_outcome in ("done", "in doubt")

    @property
    def may_start(self) -> bool:
        """False if that would be a repeat, or the claim has been given back.

        Code that has seen a result may ask for another, as in polling, unless the call is in the book.
        """
        is_polling = self.tool_outcome == "done" and self.is_open and self.book is None
        return (is_polling or not self.may_have_effect) and self.outcome not in ("failed", "not run")

    def start_tool(self) -> bool:
        """Note that the tool's body starts, if it may."""
        with _lock:
            if may_start := self.may_start:
                self.tool_outcome, self.is_watched = "in doubt", True
            return may_start

    def close(self, reported: Outcome) -> Outcome:
        """Settle it. Code around a tool may report that it failed or never ran, which does not undo what it did."""
        with _lock:
            self.outcome = "in doubt" if self.may_have_effect and reported != "done" else reported
            return self.outcome
