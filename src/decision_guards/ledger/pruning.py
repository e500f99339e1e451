"""Removing old verdicts and closed reviews from a ledger."""

import time
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Table, exists, func, select

from decision_guards.ledger.notes import NoteStore
from decision_guards.ledger.review_history import KINDS, REQUEST, ReviewHistory
from decision_guards.ledger.reviews import ReviewQueue
from decision_guards.ledger.schema import charges, labels, notes, receipts, verdicts

_DAY = 86_400  # a worker may still be writing to a page of receipts that is younger
_BATCH = 500  # rows in one transaction, so that agents can write in between


class Pruning(NamedTuple):
    """What is older than ``before``, and may go."""

    ledger: NoteStore
    before: datetime

    def count_verdicts(self) -> int:
        self.ledger.flush()
        return int(self.ledger._database.read(select(func.count()).select_from(verdicts).where(*self._old()))[0][0])

    def closed_reviews(self) -> list[str]:
        """The keys of reviews whose time is up, so that no agent waits on them."""
        old = select(notes.c.key).where(notes.c.kind == REQUEST, notes.c.time < self.before.timestamp())
        keys, history = [row.key for row in self.ledger._database.read(old)], ReviewHistory(self.ledger)
        states = (state for start in range(0, len(keys), _BATCH) for state in history.of(keys[start : start + _BATCH]))
        return [state.review.key for state in states if state.review.expires < time.time()]

    def remove(self) -> None:
        while self._remove(verdicts, *self._old()):
            pass
        expired = charges.c.expires < min(self.before.timestamp(), time.time())
        while self.ledger._database.has(charges) and self._remove(charges, expired):
            pass
        later = receipts.alias()
        is_summed_up = exists().where(later.c.thread == receipts.c.thread, later.c.page > receipts.c.page)
        is_old = receipts.c.time < min(self.before.timestamp(), time.time() - _DAY)
        while self.ledger._database.has(receipts) and self._remove(receipts, is_old, is_summed_up):
            pass
        keys = self.closed_reviews()
        for start in range(0, len(keys), _BATCH // len(KINDS)):
            self._remove(notes, notes.c.kind.in_(KINDS), notes.c.key.in_(keys[start : start + _BATCH // len(KINDS)]))

    def _remove(self, table: Table, *tests: ColumnElement[bool]) -> int:
        """The newest row always stays: SQLite would give its number to the next one, which readers would then miss."""
        newest = select(func.max(table.c.seq)).correlate(None).scalar_subquery()
        batch = select(table.c.seq).where(*tests, table.c.seq < newest).limit(_BATCH).correlate(None)
        with self.ledger._database.writing() as connection:
            return connection.execute(table.delete().where(table.c.seq.in_(batch))).rowcount

    def _old(self) -> list[ColumnElement[bool]]:
        """A decider's answers stay, because the tiers, calibration and training read them."""
        waiting = ReviewHistory(self.ledger).of(review.key for review in ReviewQueue(self.ledger, 1).pending())
        return [
            verdicts.c.time < self.before.timestamp(),
            verdicts.c.seq < select(func.max(verdicts.c.seq)).correlate(None).scalar_subquery(),
            ~exists().where(labels.c.verdict_id == verdicts.c.id),
            verdicts.c.judge != "decider",
            verdicts.c.id.not_in([state.context.get("verdict", "") for state in waiting]),
        ]
