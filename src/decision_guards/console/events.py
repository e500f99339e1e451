"""The stream of server-sent events that keeps a page current. Other processes write the ledger, so it is polled."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import StreamingResponse

from decision_guards.console.activity import Activity
from decision_guards.console.reviews import Reviews
from decision_guards.ledger import LedgerError

_POLL = 0.4


class Events:
    """A stream starts with all that the page shows, so a page that reconnects needs to remember nothing."""

    def __init__(self, activity: Activity, reviews: Reviews, stopping: Callable[[], bool]) -> None:
        self._activity, self._reviews, self._stopping = activity, reviews, stopping

    async def respond(self, request: Request) -> StreamingResponse:
        return StreamingResponse(self._stream(dict(request.query_params)), media_type="text/event-stream")

    async def _stream(self, filters: dict[str, Any]) -> AsyncIterator[str]:
        yield "retry: 1500\n\n"
        polls = self._polls(filters)
        try:
            while not self._stopping():
                yield await run_in_threadpool(next, polls)
                await asyncio.sleep(_POLL)
        except (LedgerError, ValueError) as error:
            yield _event("problem", str(error))  # the stream ends, and the browser tries again

    def _polls(self, filters: dict[str, Any]) -> Iterator[str]:
        after: int | None = None
        keys: list[str] | None = None
        while True:
            news = ""
            if (newest := self._activity.newest()) != after:
                fresh = after is None or newest < after
                page = self._activity.page({**filters, "after": None if fresh else after, "before": newest + 1})
                # More than a page of news would leave a hole in the list, so the list starts again.
                news += _event("verdicts", {**page, "replace": fresh or page["more"]})
                after = newest
            pending = self._reviews.queue.pending()
            if keys != (keys := [review.key for review in pending]):
                news += _event("reviews", [self._reviews.card(review) for review in pending])
            yield news


def _event(name: str, data: Any) -> str:
    return f"event: {name}\ndata: {json.dumps(data)}\n\n"
