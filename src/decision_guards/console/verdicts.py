"""A stored verdict as the page shows it: in a list, and in full."""

import json
from typing import Any

from decision_guards.console.web import shown
from decision_guards.ledger.records import LedgerEntry
from decision_guards.ledger.reviews import UNANSWERED, settled_by
from decision_guards.trust.labels import answered_by
from decision_guards.verdict import Verdict

_GLIMPSE = 200
_TOLD_TO_THE_MODEL = ("advice", "critique", "problem")
_ANSWERS = {"approve": "approved", "edit": "edited", "reject": "rejected", "respond": "answered"}


def in_full(entry: LedgerEntry) -> dict[str, Any]:
    """All that is stored of a verdict."""
    record, verdict = entry.to_record(), entry.verdict
    return {
        **record,
        **in_brief(entry),
        "args": shown(verdict.args),
        "reasons": _reasons(verdict),
        "findings": findings_of(verdict),
        "model": answered_by(verdict),
        "told": next(filter(None, map(record.get, _TOLD_TO_THE_MODEL)), None),
    }


def in_brief(entry: LedgerEntry) -> dict[str, Any]:
    """What a list shows of a verdict. ``review`` is the key by which to ask what became of its call."""
    verdict, label = entry.verdict, entry.label
    asked = f"The user asked: {verdict.request}" if verdict.request else ""
    is_reviewable = verdict.action == "review" or (verdict.judge, verdict.action) == ("person", "allow")
    return {
        "seq": entry.seq,
        "time": entry.time.isoformat(),
        **{name: getattr(verdict, name) for name in ("id", "guard", "tool", "shadow")},
        "action": _action(verdict),
        "judge": settled_by(verdict),
        "by": verdict.provenance.get("by") if verdict.judge == "person" else None,
        "review": verdict.provenance.get("reviews") or (verdict.id if is_reviewable else None),
        "cure": getattr(verdict, "cure", None),
        "in_doubt": getattr(verdict, "outcome_unknown", False),
        "call": _glimpse(verdict.args),
        "reason": (" ".join(_reasons(verdict)) or asked)[:_GLIMPSE],
        "label": label and {"right": label.right, "source": label.source, "by": label.by, "seq": label.seq},
    }


def findings_of(verdict: Verdict | None) -> list[dict[str, Any]]:
    """Each finding with its check's name, who releases it, and the records that it rests on."""
    return [
        {
            **one.model_dump(),
            "records": [(tool, shown(record, "result")) for tool, record in (one.records or {}).items()],
        }
        for one in getattr(verdict, "findings", ())
    ]


def _action(verdict: Verdict) -> str:
    """An answer to a review is stored as an allow or a block of the original call, and shown as what it was."""
    if settled_by(verdict) == "timeout":
        return "timed out"
    return (
        _ANSWERS.get(verdict.provenance.get("decision", ""), verdict.action)
        if verdict.judge == "person"
        else verdict.action
    )


def _reasons(verdict: Verdict) -> tuple[str, ...]:
    return (UNANSWERED,) if settled_by(verdict) == "timeout" else verdict.reasons


def _glimpse(args: Any) -> str:
    values = list(args.values()) if isinstance(args, dict) else [args]
    if len(values) == 1 and isinstance(values[0], str):
        return " ".join(values[0][:_GLIMPSE].split())
    return json.dumps(args, ensure_ascii=False)[:_GLIMPSE] if args else ""
