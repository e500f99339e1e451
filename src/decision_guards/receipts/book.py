"""The book: a thread's sends, payments and creations, and its totals.

It is one log for the whole thread. A call is entered in the slot after the last entry that it was checked against, so
of two calls that race, the loser is always checked against the winner.
"""

import json
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from decision_guards.errors import check_version
from decision_guards.receipts.logs import FORMAT, Entry, Logs, Page
from decision_guards.steps import Steps

KEPT = 200
"""How many receipts the book shows. Totals count the older ones too."""

_LOG = "book"
_PAGE = 16

State: TypeAlias = Literal["running", "done", "in doubt", "looked at"]
"""A receipt stays ``running`` if its worker dies. One in doubt is ``looked at`` once the call was let run again."""


class Receipt(NamedTuple):
    """One call that ran, or may have. It holds digests and sums, and no argument. It is stored by position."""

    call: str
    """The same whenever LangGraph runs this call, and for no other."""
    token: str
    """Tells this run of the call from others."""
    step: str
    """The turn of the outermost agent in which it ran."""
    key: str = ""
    """The same for calls that repeat each other. Empty if repeating the call is ordinary."""
    target: str = ""
    """The same for calls of one tool on the same records and people."""
    records: Sequence[str] = ()
    amount: float = 0.0
    """What it paid against each of its ``records``, in whole units."""
    totals: Mapping[str, float] = {}
    """What it added to each total."""
    permits: Sequence[str] = ()
    """What let it run and can be used only once: a yes, a request for another, a look."""
    state: State = "running"
    position: int = 0
    request: str = ""
    """Names the user's latest message when it ran."""

    def is_in_doubt(self, step: str) -> bool:
        """Whether its outcome is unknown. In its own ``step``, it may simply not have ended yet."""
        return self.state == "in doubt" or (self.state == "running" and self.step != step)


@dataclass
class Book:
    """The book as it was when it was read."""

    receipts: dict[str, Receipt] = field(default_factory=dict)
    """By token, oldest first."""
    totals: dict[str, float] = field(default_factory=dict)
    position: int = 0
    """How many entries have been written."""
    step: str = ""
    """The turn of the outermost agent in which it is read."""
    omitted: Collection[str] = ()
    """The calls that ``without`` has left out."""

    @classmethod
    def read(cls, logs: Logs, step: str) -> Steps["Book"]:
        return cls._of((yield from logs.read(_LOG)) or Page(), step)

    def without(self, calls: Collection[str]) -> "Book":
        """The book as if these calls had not run, for judging them when LangGraph runs them again."""
        book = replace(self._copy(), omitted=calls)
        for receipt in self.receipts.values():
            if receipt.call in calls:
                book._remove(receipt.token)
        return book

    def enter(self, logs: Logs, receipt: Receipt, earlier: Mapping[str, float]) -> Steps[tuple[bool, "Book"]]:
        """Add a receipt, unless the book has changed since it was read. Returns whether it did, and the new book.

        ``earlier`` says where each total starts from, if the book has not counted it yet.
        """
        return self._append(logs, {"receipt": list(receipt), "earlier": dict(earlier)})

    def settle(self, logs: Logs, token: str, state: State | None) -> Steps[None]:
        """Note how a call ended. With no state it took no effect, and its receipt is taken out."""
        is_written, book = False, self
        while not is_written:
            is_written, book = yield from book._append(logs, {"token": token, "state": state})

    def _append(self, logs: Logs, entry: Entry) -> Steps[tuple[bool, "Book"]]:
        number, slot = divmod(self.position, _PAGE)
        if slot == 0:
            yield from logs.start(_LOG, Page(number, json.dumps([list(self.receipts.values()), self.totals])))
        writer = os.urandom(8).hex()
        yield from logs.write(_LOG, number, slot, {"format": FORMAT, "writer": writer, **entry})
        page = yield from logs.read(_LOG, number)
        if page is None or len(page.entries) <= slot:
            raise OSError("The receipt that was just written cannot be read back.")
        found = page.entries[slot]
        if found["writer"] != writer:
            return False, (yield from Book.read(logs, self.step))
        return True, self._copy()._after(page.entries[slot:])

    @classmethod
    def _of(cls, page: Page, step: str) -> "Book":
        receipts, totals = _decoded(page.summary or "[[], {}]")
        return cls(dict(receipts), dict(totals), page.number * _PAGE, step)._after(page.entries)

    def _after(self, entries: Sequence[Entry]) -> "Book":
        for entry in entries:
            check_version("This thread's book of receipts", entry["format"], FORMAT)
            self.position += 1
            if "receipt" in entry:
                self._add(Receipt(*entry["receipt"])._replace(position=self.position), entry["earlier"])
            elif entry["state"] is None:
                self._remove(entry["token"])
            elif old := self.receipts.get(entry["token"]):
                self.receipts[old.token] = old._replace(state=entry["state"])
        return self

    def _add(self, new: Receipt, earlier: Mapping[str, float]) -> None:
        for old in [one for one in self.receipts.values() if one.state != "done"] if new.key else ():
            if (old.key == new.key or (old.target and old.target == new.target)) and old.is_in_doubt(new.step):
                self.receipts[old.token] = old._replace(state="looked at")
        self.receipts[new.token] = new
        for name, amount in new.totals.items():
            self.totals[name] = self.totals.get(name, earlier.get(name, 0.0)) + amount
        if len(self.receipts) > KEPT:
            del self.receipts[next(iter(self.receipts))]

    def _remove(self, token: str) -> None:
        for name, amount in old.totals.items() if (old := self.receipts.pop(token, None)) else ():
            self.totals[name] -= amount

    def _copy(self) -> "Book":
        return replace(self, receipts=dict(self.receipts), totals=dict(self.totals))


@lru_cache(32)
def _decoded(summary: str) -> tuple[Mapping[str, Receipt], Mapping[str, float]]:
    rows, totals = json.loads(summary)
    return {row[1]: Receipt(*row) for row in rows}, totals
