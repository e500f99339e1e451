"""Reviews: the calls that agents are waiting on, a person's answers, and what came of them."""

import json
import time
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel

from decision_guards.console.outcomes import outcome_of, silence_of
from decision_guards.console.verdicts import findings_of
from decision_guards.console.web import json_object, shown
from decision_guards.ledger import Ledger
from decision_guards.ledger.review_history import ReviewHistory, ReviewState
from decision_guards.verdict import Verdict

_EARLIER = 20


class _ReviewAnswer(BaseModel):
    key: str
    type: str
    message: str = ""
    args: str = ""


class Reviews:
    """Reads a ledger's reviews for the page, and gives the answers of the person named ``by``."""

    def __init__(self, ledger: Ledger, by: str | None) -> None:
        self._ledger, self._by = ledger, by
        self._queue, self._history = ledger.review_queue(), ReviewHistory(ledger)

    def waiting(self) -> list[str]:
        """The keys of the reviews that wait."""
        return [review.key for review in self._queue.pending()]

    def describe(self, query: dict[str, Any]) -> list[dict[str, Any]]:
        """The reviews that wait, the latest others, and those whose ``keys`` the page still shows."""
        return self.cards([*self.waiting(), *self._history.latest_keys(_EARLIER), *query.get("keys", "").split(",")])

    def cards(self, keys: list[str]) -> list[dict[str, Any]]:
        """A card for each held call, oldest first. Of a call that was asked about again, the latest review counts."""
        latest = {state.first_key: state for state in self._history.of(keys)}
        return [self._card(state) for state in latest.values()]

    def answer(self, body: dict[str, Any]) -> None:
        """Give the person's answer, unless another came first."""
        answer = _ReviewAnswer.model_validate(body)
        decision: dict[str, Any] = {"type": answer.type, "message": answer.message}
        if answer.type == "edit":
            decision["edited_action"] = {"args": json_object(answer.args, "The arguments")}
        self._queue.answer(answer.key, decision, by=self._by)

    def _card(self, state: ReviewState) -> dict[str, Any]:
        review, held, refused = state.review, self._hold(state), state.context.get("refused")
        edit = state.answer and state.answer["decision"].get("edited_action")
        by = f" by {refused['by']}" if refused and refused["by"] else ""
        return {
            **asdict(review),
            "id": state.first_key,
            "args": shown(review.args),
            "json": json.dumps(refused["args"] if refused else review.args, ensure_ascii=False, indent=2),
            "reasons": held.reasons if held and held.reasons else [review.description],
            "findings": findings_of(held),
            "verdict": held and held.id,
            "parameters": state.context.get("parameters", []),
            "silence": silence_of(state),
            "facts": getattr(held, "facts", ()),
            "request": held and held.request,
            "urgent": getattr(held, "urgent", False),
            "left": review.expires - time.time(),
            "refusal": refused and f"The edit{by} was refused, and nothing has run. {refused['refusal']}",
            "edited": shown(edit["args"]) if edit else None,
            "outcome": outcome_of(state),
        }

    def _hold(self, state: ReviewState) -> Verdict | None:
        """The verdict that held the call. Where the review does not name it, it is the latest hold of the same call."""
        if verdict_id := state.context.get("verdict"):
            entry = self._ledger.get(verdict_id)
            return entry.verdict if entry else None
        review, thread = state.review, state.review.thread_id
        until = datetime.fromtimestamp(review.asked, UTC)
        recent = self._ledger.verdicts(
            action="review", tool=review.name, thread=thread, until=until, newest_first=True, limit=50
        )
        return next((e.verdict for e in recent if (e.verdict.args, e.verdict.thread_id) == (review.args, thread)), None)
