"""The ledger: verdicts, and labels on them."""

import json
import os
import time
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, Unpack, get_args

from sqlalchemy import Row

from decision_guards.ledger import address, queries, schema
from decision_guards.ledger.database import LedgerError
from decision_guards.ledger.queries import Filters
from decision_guards.ledger.receipts import LedgerLogs, LedgerTotals
from decision_guards.ledger.recorder import Recorder
from decision_guards.ledger.records import Count, Label, LedgerEntry, Newest, Source
from decision_guards.ledger.reviews import ReviewQueue
from decision_guards.ledger.writer import logger
from decision_guards.verdict import Verdict

_PAGE = 1000


class LabelChanged(ValueError):
    """Someone has labelled the verdict otherwise since the caller looked at it."""


class Ledger:
    """An append-only store, at a path (SQLite) or a PostgreSQL URL, that threads and processes can share.

    Opening it connects to nothing. ``record`` and ``flush`` never raise; all else raises ``LedgerError`` while the
    database cannot be used. With ``create=False`` it does connect, and raises if no ledger is there yet.

    Example:
        ledger = Ledger("guards.db")
        for entry in ledger.verdicts(guard="gate", action="review"):
            ledger.label(entry.verdict.id, right=True, by="ada")
    """

    def __init__(self, where: str | os.PathLike[str], *, create: bool = True) -> None:
        self._recorder = Recorder.of(address.parse(where))
        self._database = self._recorder.database
        self._totals = LedgerTotals(self._database)
        if not create:
            self.flush()
            if not self._database.exists():
                raise LedgerError(f"There is no ledger at {self.name}. An agent makes one when it is given ledger=.")

    @property
    def name(self) -> str:
        """The path, or the URL without its password."""
        return self._database.name

    def __repr__(self) -> str:
        return f"Ledger({self.name!r})"

    def record(self, verdict: Verdict) -> None:
        """Store a verdict, which must be masked already, in the background. A repeat of its id is dropped."""
        try:
            self._recorder.record(verdict)
        except Exception as error:
            logger.error("A verdict could not be recorded in %s: %s.", self.name, type(error).__name__)

    def flush(self, timeout: float = 10.0) -> bool:
        """Wait for the verdicts recorded so far to be stored, and say whether they are. Reads and exit do this."""
        return self._recorder.writer.flush(timeout)

    def verdicts(
        self, *, newest_first: bool = False, limit: int | None = None, **filters: Unpack[Filters]
    ) -> Iterator[LedgerEntry]:
        """The verdicts that match every filter, oldest first, read a page at a time."""
        self.flush()
        seq = schema.verdicts.c.seq
        query = page = queries.entries(filters).order_by(seq.desc() if newest_first else seq)
        while limit is None or limit > 0:
            rows = self._database.read(page.limit(_PAGE if limit is None else min(limit, _PAGE)))
            yield from map(_entry, rows)
            if len(rows) < _PAGE:
                return
            page = query.where(seq < rows[-1].seq if newest_first else seq > rows[-1].seq)
            limit = None if limit is None else limit - _PAGE

    def get(self, verdict_id: str) -> LedgerEntry | None:
        """The verdict with this id, if it is stored."""
        return next(self.verdicts(id=str(verdict_id)), None)

    def counts(self, **filters: Unpack[Filters]) -> list[Count]:
        """Totals of the verdicts that match, by guard, tool, action, judge and mode."""
        self.flush()
        return [Count(*row) for row in self._database.read(queries.counts(filters))]

    def names(self, field: str) -> list[str]:
        """The values of ``"guard"``, ``"action"`` or ``"tool"`` that stored verdicts have, in order."""
        self.flush()
        return sorted(name for (name,) in self._database.read(queries.names(field)) if name)

    def newest(self) -> Newest:
        """A cheap way to see whether anything has been stored since the last look."""
        self.flush()
        return Newest(*self._database.read(queries.newest())[0])

    def label(
        self, verdict_id: str, right: bool, *, source: Source = "mark", by: str | None = None, seen: int | None = None
    ) -> None:
        """Say whether a verdict was right. A later label overrides it, except that no model overrides a person.

        ``seen`` is the ``seq`` of the label that the caller saw, or 0 for none. With it, a contrary label that a person
        has given since is kept, and a ``ValueError`` says whose it is.
        """
        if not isinstance(right, bool) or source not in get_args(Source):
            raise ValueError(f"A label takes right=True or False, and a source out of {get_args(Source)}.")
        if self.get(verdict_id) is None:
            raise ValueError(f"The ledger has no verdict with the id {verdict_id!r}.")
        row = {"verdict_id": verdict_id, "correct": right, "source": source, "author": by}
        with self._database.writing() as connection:
            last = None if seen is None else connection.execute(queries.latest_from_a_person(verdict_id)).first()
            if last and last.label_seq > seen and last.correct != right:
                who, what = last.author or "Someone", "right" if last.correct else "wrong"
                raise LabelChanged(f"{who} has labelled it {what} meanwhile. Answer again to replace that label.")
            connection.execute(schema.labels.insert(), {"id": uuid.uuid4().hex, "time": time.time(), **row})

    def labels(self) -> list[Label]:
        """Every label given, oldest first. ``LedgerEntry.label`` is the one that counts."""
        self.flush()
        return [_label(row) for row in self._database.read(queries.all_labels())]

    def review_queue(self, timeout: float = 600.0) -> ReviewQueue:
        """For ``on_review=``: held calls wait for an answer in the console, and are rejected after the timeout."""
        return ReviewQueue(self, timeout)

    def _logs(self, thread_id: str) -> LedgerLogs:
        return LedgerLogs(self._database, thread_id)


def _entry(row: Row[Any]) -> LedgerEntry:
    label = None if row.source is None else _label(row)
    return LedgerEntry(row.seq, _moment(row.time), Verdict.from_record(json.loads(row.record)), label)


def _label(row: Row[Any]) -> Label:
    return Label(row.verdict_id, row.correct, row.source, row.author, _moment(row.label_time), row.label_seq)


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
