"""New verdicts and waiting reviews as server-sent events, for programs. The page itself polls ``/api/newest``.

Other processes write the ledger, so it is polled here too.
"""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import StreamingResponse

from decision_guards.console.activity import Activity
from decision_guards.console.reviews import Reviews
from decision_guards.ledger import Ledger, LedgerError

_POLL = 0.4


class Events:
    """A stream starts with the latest verdicts and the waiting reviews, so a client needs to remember nothing."""

    def __init__(self, ledger: Ledger, activity: Activity, reviews: Reviews, stopping: Callable[[], bool]) -> None:
        self._ledger, self._activity, self._reviews, self._stopping = ledger, activity, reviews, stopping

    async def respond(self, request: Request) -> StreamingResponse:
        """The stream, narrowed by the same filters as ``/api/verdicts``."""
        return StreamingResponse(self._stream(dict(request.query_params)), media_type="text/event-stream")

    async def _stream(self, filters: dict[str, Any]) -> AsyncIterator[str]:
        yield "retry: 1500\n\n"
        polls = self._polls(filters)
        try:
            while not self._stopping():
                yield await run_in_threadpool(next, polls)
                await asyncio.sleep(_POLL)
        except (LedgerError, ValueError) as error:
            yield _event("problem", str(error))  # the stream ends, and the client tries again

    def _polls(self, filters: dict[str, Any]) -> Iterator[str]:
        after: int | None = None
        keys: list[str] | None = None
        while True:
            news = ""
            if (newest := self._ledger.newest().verdicts) != after:
                fresh = after is None or newest < after
                page = self._activity.page({**filters, "after": None if fresh else after, "before": newest + 1})
                # More than a page of news would leave a hole in the list, so the list starts again.
                news += _event("verdicts", {**page, "replace": fresh or page["more"]})
                after = newest
            if keys != (keys := self._reviews.waiting()):
                news += _event("reviews", self._reviews.cards(keys))
            yield news


def _event(name: str, data: Any) -> str:
    return f"event: {name}\ndata: {json.dumps(data)}\n\n"
