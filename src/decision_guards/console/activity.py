"""Activity: verdicts as rows, one verdict in full, and marking it."""

import json
from dataclasses import asdict
from typing import Any

from pydantic import BaseModel, Field, StrictBool

from decision_guards.console.web import person, shown
from decision_guards.ledger import Ledger
from decision_guards.ledger.records import Entry

_PAGE = 100
_GLIMPSE = 200


class _Query(BaseModel):
    guard: str | None = None
    tool: str | None = None
    action: str | None = None
    thread: str | None = None
    after: int | None = Field(None, ge=0, lt=2**63)
    before: int | None = Field(None, ge=0, lt=2**63)


class _Mark(BaseModel):
    id: str
    right: StrictBool


class Activity:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def page(self, query: dict[str, Any]) -> dict[str, Any]:
        """The newest rows that match, and whether there are more behind them."""
        filters = _Query.model_validate(query).model_dump()
        entries = list(self._ledger.verdicts(newest_first=True, limit=_PAGE + 1, **filters))
        return {"rows": [_row(entry) for entry in entries[:_PAGE]], "more": len(entries) > _PAGE}

    def newest(self) -> int:
        return next((entry.seq for entry in self._ledger.verdicts(newest_first=True, limit=1)), 0)

    def summary(self, query: dict[str, Any]) -> list[dict[str, Any]]:
        return [asdict(count) for count in self._ledger.counts()]

    def detail(self, query: dict[str, Any]) -> dict[str, Any]:
        entry = self._ledger.get(query.get("id", ""))
        if entry is None:
            raise ValueError("The ledger has no such verdict.")
        return in_full(entry)

    def mark(self, body: dict[str, Any]) -> dict[str, Any]:
        mark = _Mark.model_validate(body)
        self._ledger.label(mark.id, mark.right, by=person())
        return self.detail({"id": mark.id})


def in_full(entry: Entry) -> dict[str, Any]:
    return {**entry.to_record(), **_row(entry), "args": shown(entry.verdict.args)}


def _row(entry: Entry) -> dict[str, Any]:
    verdict, label = entry.verdict, entry.label
    asked = f"The user asked: {verdict.request}" if verdict.request else ""
    return {
        "seq": entry.seq,
        "time": entry.time.isoformat(),
        **{name: getattr(verdict, name) for name in ("id", "guard", "action", "judge", "tool", "shadow")},
        "call": _glimpse(verdict.args),
        "reason": (" ".join(verdict.reasons) or asked)[:_GLIMPSE],
        "label": label and {"right": label.right, "source": label.source, "by": label.by},
    }


def _glimpse(args: Any) -> str:
    values = list(args.values()) if isinstance(args, dict) else [args]
    if len(values) == 1 and isinstance(values[0], str):
        return " ".join(values[0][:_GLIMPSE].split())
    return json.dumps(args, ensure_ascii=False)[:_GLIMPSE] if args else ""
