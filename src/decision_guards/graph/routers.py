"""The routers that stand in for a graph's own."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.graph import END
from langgraph.types import Send

from decision_guards.graph.node_run import GraphInfo
from decision_guards.graph.runnables import StepsRunnable, invoking
from decision_guards.graph.state import sent_calls
from decision_guards.pipeline.amendments import is_sent_back
from decision_guards.pipeline.calls import last_reply, open_calls, stored_call
from decision_guards.run.stamps import stamp_of
from decision_guards.steps import Do, Steps


@dataclass(frozen=True)
class Detour:
    """A destination that the router's own path map may not list."""

    node: str


class Ends(dict[Hashable, str]):
    """A path map that also takes a detour, so the graph is drawn as it was."""

    def __missing__(self, key: Hashable) -> str:
        if isinstance(key, Detour):
            return key.node
        raise KeyError(key)


def wants_another_turn(history: list[BaseMessage]) -> bool:
    """A tool that would have ended the run failed or was refused."""
    for message in reversed(history):
        if message.type != "tool":
            break
        if stamp_of(message).get("again"):
            return True
    return False


@dataclass(eq=False)
class Router(StepsRunnable):
    graph: GraphInfo
    inner: Runnable[Any, Any]
    mapped: bool
    model: str | None
    """Where a turn of the model begins."""
    ends_on_stop: bool
    """A prebuilt agent ends by itself after a reply with no calls. Another graph might go round again."""

    def steps(self, given: Any, config: RunnableConfig) -> Steps[Any]:
        history = self.graph.history(given)
        if self.ends_on_stop and history and "stop" in stamp_of(history[-1]):
            return self._to(END)
        return (yield from self.route(history, invoking(self.inner, given, config)))

    def route(self, history: list[BaseMessage], usual: Do) -> Steps[Any]:
        return (yield usual)

    def _to(self, node: str) -> Any:
        return Detour(node) if self.mapped else node


class AfterModel(Router):
    def route(self, history: list[BaseMessage], usual: Do) -> Steps[Any]:
        if self.model and history and is_sent_back(history[-1]):
            return self._to(self.model)
        route = yield usual
        merges = self.graph.guards.pauses and isinstance(route, list) and not self.graph.reviewed_per_call
        return _merged(route, last_reply(history)) if merges else route


class AfterTools(Router):
    def route(self, history: list[BaseMessage], usual: Do) -> Steps[Any]:
        reply = last_reply(history)
        fanned_out = stamp_of(reply).get("fanned_out") if reply else None
        if fanned_out and fanned_out == [call["id"] for call in open_calls(history)[1].values()]:
            return []  # the calls are on their way
        if self.model and wants_another_turn(history):
            return self._to(self.model)
        return (yield usual)


def _merged(route: list[Any], reply: Any) -> list[Any]:
    """One task for all the calls of a turn that has a held one: one interrupt, and nothing runs before it."""
    sends = [send for send in route if isinstance(send, Send) and sent_calls(send.arg, "")]
    calls = [call for send in sends for call in sent_calls(send.arg, "") or ()]
    one_call_each = any(isinstance(send.arg, dict) and "__type" not in send.arg for send in sends)
    if len(sends) < 2 or one_call_each or len({send.node for send in sends}) > 1:
        return route
    if all((one := stored_call(reply, call)) and not one.review for call in calls):
        return route
    return [Send(sends[0].node, calls), *(other for other in route if other not in sends)]
