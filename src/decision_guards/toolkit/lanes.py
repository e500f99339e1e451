"""Middleware that narrows an agent to the tools of its lane."""

import warnings
from collections.abc import Awaitable, Callable, Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Annotated, Any, NotRequired

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest
from langchain.agents.middleware.types import OmitFromInput, ToolCallRequest
from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool

from decision_guards.errors import DeciderError, check_version
from decision_guards.formats.tools import spec_of
from decision_guards.run.stamps import HELD, NOT_RUN, from_user
from decision_guards.steps import Steps, arun, run
from decision_guards.toolkit.base import fraction
from decision_guards.toolkit.reader import Reader, logger

FORMAT = 1


class TriagedState(AgentState[Any]):
    """An agent's state, with the thread's lane under ``triage``."""

    triage: NotRequired[Annotated[dict[str, Any], OmitFromInput]]


class LaneMiddleware(AgentMiddleware[TriagedState, Any, Any]):
    """Triages once each time that the agent is invoked. A tool outside the lane is hidden, and refused if called.

    A message with no certain lane of its own, such as "Order 7", stays in the thread's lane. A first such message,
    and any message while the decider fails, goes to the catch-all lane.
    """

    state_schema = TriagedState

    def __init__(self, triage: Reader[Any], tools: Mapping[str, Iterable[Any]], threshold: float) -> None:
        super().__init__()
        if not isinstance(tools, Mapping) or tools.keys() != triage.options.keys():
            lanes = ", ".join(map(repr, triage.options))
            raise ValueError(f"Give the tools of exactly these lanes: {lanes}. [] keeps none, and ['*'] keeps all.")
        self._triage, self._threshold = triage, fraction("threshold", threshold)
        self._kept = {lane: _patterns(kept) for lane, kept in tools.items()}
        self._names_checked = False

    def before_agent(self, state: TriagedState, runtime: Any) -> dict[str, Any]:
        return run(self._sort(state))

    async def abefore_agent(self, state: TriagedState, runtime: Any) -> dict[str, Any]:
        return await arun(self._sort(state))

    def wrap_model_call(self, request: ModelRequest[Any], handler: Callable[[Any], Any]) -> Any:
        return handler(self._narrowed(request))

    async def awrap_model_call(self, request: ModelRequest[Any], handler: Callable[[Any], Awaitable[Any]]) -> Any:
        return await handler(self._narrowed(request))

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[Any], Any]) -> Any:
        return self._refusal(request) or handler(request)

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Callable[[Any], Awaitable[Any]]) -> Any:
        return self._refusal(request) or await handler(request)

    def _sort(self, state: TriagedState) -> Steps[dict[str, Any]]:
        catch_all, error = self._triage.catch_all, None
        try:
            reading = yield from self._triage.steps(state)
            placed = reading.certain(self._threshold) and reading.lane != catch_all
            lane = reading.lane if placed else self._lane(state)
        except DeciderError as failure:
            logger.warning("Triage takes the lane %r, for want of an answer. %s", catch_all, failure)
            reading, lane, error = self._triage._reading(choice=catch_all), catch_all, str(failure)
        return {"triage": {"format": FORMAT, "lane": lane, "error": error, **reading.model_dump(mode="json")}}

    def _lane(self, state: Mapping[str, Any]) -> str:
        stored = state.get("triage") or {}
        check_version("This thread's lane", stored.get("format", FORMAT), FORMAT)
        return str(stored["lane"]) if stored.get("lane") in self._kept else self._triage.catch_all

    def _keeps(self, lane: str, tool: str) -> bool:
        return any(fnmatchcase(tool, pattern) for pattern in self._kept[lane])

    def _narrowed(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        lane, names = self._lane(request.state), [spec_of(tool).name for tool in request.tools]
        if not self._names_checked:
            self._names_checked = True
            for pattern in sorted({pattern for kept in self._kept.values() for pattern in kept} - {"*"}):
                if not any(fnmatchcase(name, pattern) for name in names):
                    warnings.warn(f"A lane keeps {pattern!r}, but the tools are: {', '.join(names)}.", stacklevel=1)
        kept = [tool for tool, name in zip(request.tools, names, strict=True) if self._keeps(lane, name)]
        return request.override(tools=kept, messages=self._without_vain_holds(list(request.messages), lane))

    def _without_vain_holds(self, messages: list[Any], lane: str) -> list[Any]:
        """The gate may hold a removed tool before we see the call. A yes from the user would not help."""
        for index, message in reversed(list(enumerate(messages))):
            if from_user(message):
                break
            if message.type == "tool" and message.text.startswith(HELD) and not self._keeps(lane, message.name or ""):
                messages[index] = message.model_copy(update={"content": _unavailable(message.name, lane)})
        return messages

    def _refusal(self, request: ToolCallRequest) -> ToolMessage | None:
        lane, call = self._lane(request.state), request.tool_call
        if self._keeps(lane, call["name"]) and (request.tool is None or self._keeps(lane, request.tool.name)):
            return None
        return ToolMessage(_unavailable(call["name"], lane), name=call["name"], tool_call_id=call["id"], status="error")


def _unavailable(tool: str | None, lane: str) -> str:
    return (
        f"{NOT_RUN}. Permission denied: `{tool}` is not available for this request (lane: {lane}). "
        "Use the tools that you were offered, or tell the user what you cannot do."
    )


def _patterns(kept: Any) -> list[str]:
    is_one = isinstance(kept, str | Mapping | BaseTool) or not isinstance(kept, Iterable)
    return [tool if isinstance(tool, str) else spec_of(tool).name for tool in ([kept] if is_one else kept)]
