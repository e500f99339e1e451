"""What else a ledger keeps: reviews, grades and snapshots, each as JSON under a key that can be taken once."""

import json
import time
from typing import Any, Protocol

from sqlalchemy import exists, select

from decision_guards.ledger.database import Database
from decision_guards.ledger.schema import notes


class NoteStore(Protocol):
    """What notes and reviews need of a ``Ledger``, which is built on them."""

    _database: Database

    def flush(self) -> bool: ...


class Notes:
    """The notes of one kind."""

    def __init__(self, ledger: NoteStore, kind: str) -> None:
        self._database, self._kind = ledger._database, kind
        self._query = select(notes.c.key, notes.c.record).where(notes.c.kind == kind)

    def add(self, key: str, data: Any) -> bool:
        """The first note under a key stays. False means that the key was taken."""
        row = {"kind": self._kind, "key": key, "time": time.time(), "record": json.dumps(data, allow_nan=False)}
        with self._database.writing() as connection:
            return bool(connection.execute(self._database.insert_new(notes).returning(notes.c.seq), row).all())

    def replace(self, key: str, data: Any) -> None:
        """Change a note in place, for one that is renewed too often to keep each. Its ``seq`` stays."""
        update = notes.update().where(notes.c.kind == self._kind, notes.c.key == key)
        with self._database.writing() as connection:
            connection.execute(update.values(record=json.dumps(data, allow_nan=False)))

    def get(self, key: str) -> Any:
        rows = self._database.read(self._query.where(notes.c.key == key))
        return json.loads(rows[0].record) if rows else None

    def latest(self) -> Any:
        newest = select(notes.c.seq).where(notes.c.kind == self._kind).order_by(notes.c.seq.desc()).limit(1)
        rows = self._database.read(self._query.where(notes.c.seq == newest.correlate(None).scalar_subquery()))
        return json.loads(rows[0].record) if rows else None

    def all(self, *, without: "Notes | None" = None) -> dict[str, Any]:
        """By key, oldest first. ``without`` leaves out the keys that those notes have too."""
        query = self._query.order_by(notes.c.seq)
        if without is not None:
            other = notes.alias()
            query = query.where(~exists().where(other.c.kind == without._kind, other.c.key == notes.c.key))
        return {row.key: json.loads(row.record) for row in self._database.read(query)}
