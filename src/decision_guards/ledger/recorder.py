"""Turning verdicts into rows. A process has one recorder for each ledger, however often that is opened."""

import json
import os
import time
import uuid
from typing import Any

from sqlalchemy import URL, Table

from decision_guards.ledger import schema
from decision_guards.ledger.database import Database
from decision_guards.ledger.reviews import UNANSWERED
from decision_guards.ledger.writer import Writer
from decision_guards.verdict import Verdict

_Rows = dict[Table, dict[str, Any]]
_recorders: dict[URL, "Recorder"] = {}


class Recorder:
    def __init__(self, url: URL) -> None:
        self.database = Database(url)
        self.writer = Writer(self._write, self.database.name)

    @staticmethod
    def of(url: URL) -> "Recorder":
        return _recorders.get(url) or _recorders.setdefault(url, Recorder(url))

    def record(self, verdict: Verdict) -> None:
        shared = {"id": verdict.id or uuid.uuid4().hex, "time": time.time()}
        record = json.dumps({**_record(verdict), "id": shared["id"]})
        columns = {name: getattr(verdict, name) for name in ("guard", "action", "judge", "tool", "shadow", "seconds")}
        rows = {schema.verdicts: {**shared, **columns, "thread": verdict.thread_id, "record": record}}
        if label := _label(verdict):
            rows[schema.labels] = {**shared, **label}
        self.writer.put(rows, len(record))

    def _write(self, batch: list[_Rows]) -> None:
        with self.database.writing() as connection:
            for table in (schema.verdicts, schema.labels):
                if rows := [item[table] for item in batch if table in item]:
                    connection.execute(self.database.insert_new(table), rows)


def _record(verdict: Verdict) -> dict[str, Any]:
    try:
        return verdict.to_record()
    except ValueError:  # arguments that JSON cannot hold: raw bytes, a cycle
        return verdict.model_copy(update={"args": ascii(verdict.args)}).to_record()


def _label(verdict: Verdict) -> dict[str, Any] | None:
    """What a person's review says of the verdict that held the call. A review that nobody answered says nothing."""
    held = verdict.provenance.get("reviews")
    if verdict.judge != "person" or not held or any(UNANSWERED in reason for reason in verdict.reasons):
        return None
    return {"verdict_id": held, "correct": verdict.provenance.get("decision") != "approve", "source": "review"}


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
