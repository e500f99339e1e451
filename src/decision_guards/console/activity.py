"""Activity and threads: verdicts as rows, one verdict in full, and marking it."""

import json
from dataclasses import asdict
from typing import Annotated, Any

from pydantic import BaseModel, Field, StrictBool

from decision_guards.console.outcomes import outcome_of
from decision_guards.console.web import shown
from decision_guards.ledger import Ledger
from decision_guards.ledger.records import Entry
from decision_guards.ledger.review_history import ReviewHistory
from decision_guards.ledger.reviews import settled_by
from decision_guards.policy.suggestions import suggest_rules

_PAGE = 100
_GLIMPSE = 200
_TOLD_TO_THE_MODEL = ("advice", "critique", "problem")

_Seq = Annotated[int | None, Field(ge=0, lt=2**63)]


class _Query(BaseModel):
    guard: str | None = None
    tool: str | None = None
    action: str | None = None
    thread: str | None = None
    after: _Seq = None
    before: _Seq = None
    labelled_after: _Seq = None


class _Thread(BaseModel):
    id: str = ""
    after: _Seq = None


class _Mark(BaseModel):
    id: str
    right: StrictBool
    seen: _Seq = None


class Activity:
    """Reads a ledger's verdicts for the page, and stores the marks of the person named ``by``."""

    def __init__(self, ledger: Ledger, by: str | None) -> None:
        self._ledger, self._by = ledger, by

    def page(self, query: dict[str, Any]) -> dict[str, Any]:
        """The newest rows that match, and whether there are more behind them."""
        filters = _Query.model_validate(query).model_dump()
        entries = list(self._ledger.verdicts(newest_first=True, limit=_PAGE + 1, **filters))
        return {"rows": [in_brief(entry) for entry in entries[:_PAGE]], "more": len(entries) > _PAGE}

    def thread(self, query: dict[str, Any]) -> dict[str, Any]:
        """A thread's verdicts in full, oldest first, and whether there are later ones."""
        wanted = _Thread.model_validate(query)
        entries = list(self._ledger.verdicts(thread=wanted.id, after=wanted.after, limit=_PAGE + 1))
        return {"rows": [in_full(entry) for entry in entries[:_PAGE]], "more": len(entries) > _PAGE}

    def summary(self, query: dict[str, Any]) -> list[dict[str, Any]]:
        """The counts of the verdicts that match."""
        return [asdict(count) for count in self._ledger.counts(**_Query.model_validate(query).model_dump())]

    def detail(self, query: dict[str, Any]) -> dict[str, Any]:
        """One verdict, with the rules that would lift it if it is a hold, or the outcome if it answers a review."""
        entry = self._ledger.get(query.get("id", ""))
        if entry is None:
            raise ValueError("The ledger has no such verdict.")
        key = entry.verdict.provenance.get("review_key")
        reviews = ReviewHistory(self._ledger).of([key]) if isinstance(key, str) else []
        return {
            **in_full(entry),
            "rules": "\n".join(rule.toml() for rule in suggest_rules([entry.verdict])),
            "outcome": outcome_of(reviews[0]) if reviews else None,
        }

    def mark(self, body: dict[str, Any]) -> dict[str, Any]:
        """Store a label, unless a person has given another since the one that the page had ``seen``."""
        mark = _Mark.model_validate(body)
        self._ledger.label(mark.id, mark.right, by=self._by, seen=mark.seen)
        return self.detail({"id": mark.id})


def in_full(entry: Entry) -> dict[str, Any]:
    """All that is stored of a verdict."""
    record = entry.to_record()
    told = next(filter(None, map(record.get, _TOLD_TO_THE_MODEL)), None)
    return {**record, **in_brief(entry), "args": shown(entry.verdict.args), "told": told}


def in_brief(entry: Entry) -> dict[str, Any]:
    """What a list shows of a verdict."""
    verdict, label = entry.verdict, entry.label
    asked = f"The user asked: {verdict.request}" if verdict.request else ""
    return {
        "seq": entry.seq,
        "time": entry.time.isoformat(),
        **{name: getattr(verdict, name) for name in ("id", "guard", "action", "tool", "shadow")},
        "judge": settled_by(verdict),
        "by": verdict.provenance.get("by") if verdict.judge == "person" else None,
        "cure": getattr(verdict, "cure", None),
        "call": _glimpse(verdict.args),
        "reason": (" ".join(verdict.reasons) or asked)[:_GLIMPSE],
        "label": label and {"right": label.right, "source": label.source, "by": label.by, "seq": label.seq},
    }


def _glimpse(args: Any) -> str:
    values = list(args.values()) if isinstance(args, dict) else [args]
    if len(values) == 1 and isinstance(values[0], str):
        return " ".join(values[0][:_GLIMPSE].split())
    return json.dumps(args, ensure_ascii=False)[:_GLIMPSE] if args else ""
