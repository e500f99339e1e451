"""Holding spans until every file has been read. They wait in a temporary database, and not in memory."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator

from decision_guards.formats.spans import ModelSpan, ToolSpan, TraceSpan


class Spool:
    """Takes spans in any order, drops repeats, and gives them back by thread."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")  # on the disk, private, and removed when it is closed
        self._database.execute(
            "CREATE TABLE spans (digest BLOB UNIQUE, family TEXT, is_tool INT, time REAL, size INT, place, data)"
        )
        self._database.execute("CREATE INDEX in_order ON spans (family, is_tool, time, size)")

    def add(self, span: TraceSpan, where: str) -> None:
        """A span that was exported twice is kept once. With no time, two like runs of a tool cannot be told so."""
        data, is_tool = json.dumps(span, default=repr), isinstance(span.content, ToolSpan)
        digest = None if is_tool and span.time is None else hashlib.sha256(data.encode()).digest()[:16]
        size = len(span.content.messages) if isinstance(span.content, ModelSpan) else 0
        self._database.execute(
            "INSERT OR IGNORE INTO spans VALUES (?, ?, ?, ?, ?, ?, ?)",
            (digest, json.dumps(span.group), is_tool, span.time, size, json.dumps(where), data),
        )

    def groups(self) -> Iterator[Iterator[tuple[str, TraceSpan]]]:
        """The spans of each group with their places: first the model's and then the tools', each oldest first."""
        for (family,) in self._database.execute("SELECT family FROM spans GROUP BY family ORDER BY min(rowid)"):
            yield self._spans(family)

    def _spans(self, family: str) -> Iterator[tuple[str, TraceSpan]]:
        order = "is_tool, time, size < 2, size, rowid"  # a reply that stands alone follows its question
        query = f"SELECT is_tool, place, data FROM spans WHERE family = ? ORDER BY {order}"
        for is_tool, where, data in self._database.execute(query, (family,)):
            group, content, *rest = json.loads(data)
            yield json.loads(where), TraceSpan(group, (ToolSpan if is_tool else ModelSpan)(*content), *rest)

    def close(self) -> None:
        self._database.close()
