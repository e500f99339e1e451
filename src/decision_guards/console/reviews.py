"""Reviews: the calls that agents are waiting on, and a person's answers."""

import json
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel

from decision_guards.console.web import json_object, person, shown
from decision_guards.ledger import Ledger
from decision_guards.ledger.records import Review


class _Answer(BaseModel):
    key: str
    type: str
    message: str = ""
    args: str = ""


class Reviews:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.queue = ledger.review_queue()

    def card(self, review: Review) -> dict[str, Any]:
        """The review, with what the verdict that held the call adds to it."""
        thread = review.thread_id
        until = datetime.fromtimestamp(review.asked, UTC)
        recent = self._ledger.verdicts(
            action="review", tool=review.name, thread=thread, until=until, newest_first=True, limit=50
        )
        held = next((e.verdict for e in recent if (e.verdict.args, e.verdict.thread_id) == (review.args, thread)), None)
        return {
            **asdict(review),
            "args": shown(review.args),
            "json": json.dumps(review.args, ensure_ascii=False, indent=2),
            "reasons": held.reasons if held and held.reasons else [review.description],
            "request": held and held.request,
            "urgent": getattr(held, "urgent", False),
        }

    def answer(self, body: dict[str, Any]) -> None:
        answer = _Answer.model_validate(body)
        decision: dict[str, Any] = {"type": answer.type, "message": answer.message}
        if answer.type == "edit":
            decision["edited_action"] = {"args": json_object(answer.args, "The arguments")}
        self.queue.answer(answer.key, decision, by=person())
