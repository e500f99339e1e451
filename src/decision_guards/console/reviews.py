"""Reviews: the calls that agents are waiting on, and a person's answers."""

import json
from typing import Any

from pydantic import BaseModel

from decision_guards.console.web import json_object, person, shown
from decision_guards.ledger import Ledger
from decision_guards.ledger.records import Note


class _Answer(BaseModel):
    key: str
    type: str
    message: str = ""
    args: str = ""


class Reviews:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.queue = ledger.review_queue()

    def card(self, review: Note) -> dict[str, Any]:
        """The review, with what the verdict that held the call adds to it."""
        call = review.data
        recent = self._ledger.verdicts(
            action="review", tool=call["name"], thread=call["thread_id"], until=review.time, newest_first=True, limit=50
        )
        same = (e.verdict for e in recent if (e.verdict.args, e.verdict.thread_id) == (call["args"], call["thread_id"]))
        held = next(same, None)
        return {
            **call,
            "key": review.key,
            "args": shown(call["args"]),
            "json": json.dumps(call["args"], ensure_ascii=False, indent=2),
            "reasons": held.reasons if held and held.reasons else [call["description"]],
            "request": held and held.request,
            "urgent": getattr(held, "urgent", False),
        }

    def answer(self, body: dict[str, Any]) -> None:
        answer = _Answer.model_validate(body)
        decision: dict[str, Any] = {"type": answer.type, "message": answer.message}
        if answer.type == "edit":
            decision["edited_action"] = {"args": json_object(answer.args, "The arguments")}
        self.queue.answer(answer.key, decision, by=person())
