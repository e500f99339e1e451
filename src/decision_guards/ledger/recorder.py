"""Turning verdicts into rows. A process has one recorder for each ledger, however often that is opened."""

import json
import os
import time
import uuid
from typing import Any, NamedTuple

from sqlalchemy import URL, Connection, exists, select

from decision_guards.ledger.database import Database
from decision_guards.ledger.records import ASKS_ANYWAY
from decision_guards.ledger.reviews import settled_by
from decision_guards.ledger.schema import labels, verdicts
from decision_guards.ledger.writer import Writer
from decision_guards.verdict import Verdict

_recorders: dict[URL, "Recorder"] = {}
_HOLDS_SEARCHED = 100


class _Decision(NamedTuple):
    """What a person's decision says about the verdict that held the call."""

    held: str | None
    """That verdict's id, if it is known."""
    right: bool
    by: str | None = None


class _Item(NamedTuple):
    row: dict[str, Any]
    answer: _Decision | None


class Recorder:
    """Queues verdicts for one database, and stores them with the labels that reviews imply."""

    def __init__(self, url: URL) -> None:
        self.database = Database(url)
        self.writer = Writer(self._write, self.database.name)

    @staticmethod
    def of(url: URL) -> "Recorder":
        return _recorders.get(url) or _recorders.setdefault(url, Recorder(url))

    def record(self, verdict: Verdict) -> None:
        name = verdict.id or uuid.uuid4().hex
        record = json.dumps({**_record(verdict), "id": name})
        columns = {key: getattr(verdict, key) for key in ("guard", "action", "judge", "tool", "shadow", "seconds")}
        row = {"id": name, "time": time.time(), "thread": verdict.thread_id, "record": record, **columns}
        self.writer.put(_Item(row, _answer(verdict)), len(record))

    def _write(self, batch: list[_Item]) -> None:
        with self.database.writing() as connection:
            connection.execute(self.database.insert_new(verdicts), [item.row for item in batch])
            for row, answer in batch:
                held = answer and (answer.held or _hold_before(connection, row))
                if answer and held and (answer.right or _judge_of(connection, held) not in ASKS_ANYWAY):
                    label = {"verdict_id": held, "correct": answer.right, "source": "review", "author": answer.by}
                    connection.execute(
                        self.database.insert_new(labels), {"id": row["id"], "time": row["time"], **label}
                    )


def _record(verdict: Verdict) -> dict[str, Any]:
    try:
        return verdict.to_record()
    except ValueError:  # arguments that JSON cannot hold: raw bytes, a cycle
        return verdict.model_copy(update={"args": ascii(verdict.args)}).to_record()


def _answer(verdict: Verdict) -> _Decision | None:
    """A review that nobody answered says nothing of the hold."""
    if settled_by(verdict) != "person":
        return None
    if held := verdict.provenance.get("reviews"):
        return _Decision(held, verdict.provenance.get("decision") != "approve", verdict.provenance.get("by"))
    is_a_yes_in_the_conversation = verdict.action == "allow" and verdict.thread_id
    return _Decision(None, False) if is_a_yes_in_the_conversation else None


def _judge_of(connection: Connection, verdict_id: str) -> object:
    return connection.scalar(select(verdicts.c.judge).filter_by(id=verdict_id))


def _hold_before(connection: Connection, row: dict[str, Any]) -> str | None:
    """The thread's latest hold of the same call, unless a review has settled it."""
    reviewed = exists().where(labels.c.verdict_id == verdicts.c.id, labels.c.source == "review")
    holds = (
        select(verdicts.c.id, verdicts.c.record, reviewed)
        .filter_by(thread=row["thread"], tool=row["tool"], action="review", shadow=False)
        .order_by(verdicts.c.seq.desc())
        .limit(_HOLDS_SEARCHED)
    )
    args = json.loads(row["record"]).get("args")
    for name, record, settled in connection.execute(holds).all():
        if json.loads(record).get("args") == args:
            return None if settled else str(name)
    return None


def _before_fork() -> None:
    """A child that is forked in the middle of a write inherits SQLite's locks, and can never release them."""
    for recorder in list(_recorders.values()):
        if recorder.database.path:
            recorder.writer.flush(1)


def _after_fork() -> None:
    for recorder in _recorders.values():
        recorder.database.after_fork()
        recorder.writer.reset()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_after_fork)
