"""Keeping each run once, however many spans repeat it. They wait in a temporary database, and not in memory."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from langchain_core.messages import BaseMessage

from decision_guards.formats.messages import text_of


class Spool:
    def __init__(self) -> None:
        self._database = sqlite3.connect("")  # on the disk, private, and removed when it is closed
        self._database.execute("CREATE TABLE runs (digest BLOB PRIMARY KEY, rank INTEGER, place TEXT, data TEXT)")
        self._database.execute("CREATE TABLE beginnings (digest BLOB PRIMARY KEY) WITHOUT ROWID")

    def add(self, group: str, messages: Sequence[BaseMessage], where: str, data: dict[str, Any]) -> None:
        """Of two spans with one conversation, the one that also has tools or a system prompt is kept."""
        outline = [_outline(message) for message in messages if message.type != "system"]
        chain = accumulate(outline, _chained, initial=_chained(b"", group))
        *beginnings, whole = ((digest,) for digest in chain)
        self._database.executemany("INSERT OR IGNORE INTO beginnings VALUES (?)", beginnings)
        self._database.executemany("DELETE FROM runs WHERE digest = ?", beginnings)
        if not self._database.execute("SELECT 1 FROM beginnings WHERE digest = ?", whole).fetchone():
            self._database.execute(
                "INSERT INTO runs VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE"
                " SET rank = excluded.rank, data = excluded.data WHERE excluded.rank > rank",
                (*whole, len(messages) + bool(data["tools"]), json.dumps(where), json.dumps(data)),
            )

    def runs(self) -> Iterator[tuple[str, dict[str, Any]]]:
        for where, data in self._database.execute("SELECT place, data FROM runs ORDER BY rowid"):
            yield json.loads(where), json.loads(data)

    def close(self) -> None:
        self._database.close()


def _outline(message: BaseMessage) -> str:
    """What stays the same wherever a message is logged. A result may be logged as data or as text."""
    calls = [(call["id"], call["name"]) for call in getattr(message, "tool_calls", ())]
    return ascii((message.type, calls or getattr(message, "tool_call_id", None) or text_of(message).strip()))


def _chained(before: bytes, text: str) -> bytes:
    return hashlib.sha256(before + text.encode(errors="replace")).digest()[:16]
