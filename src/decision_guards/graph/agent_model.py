"""Finding an agent's chat model, and lending it to ``decider="agent"`` while the agent runs."""

import threading
from collections.abc import Iterable, Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableBinding
from langchain_core.tools import BaseTool
from langgraph.prebuilt import ToolNode

from decision_guards.deciders.agent import AGENT_MODEL, NAME_THE_MODEL, needs_agent_model
from decision_guards.graph import internals
from decision_guards.graph.layout import find_all, owner_of
from decision_guards.guards.built_in import AsksDecider
from decision_guards.pipeline.calls import last_reply
from decision_guards.pipeline.guard_set import GuardSet
from decision_guards.run.stamps import stamp_of
from decision_guards.steps import Steps, T

_REPLIES_KEPT = 1024


def model_to_lend(guards: GuardSet, nodes: Iterable[Any], name: str, *, is_needed: bool) -> BaseChatModel | None:
    """The chat model in these nodes, if a guard is to ask it. Of several, one that is offered tools comes first."""
    if not asks_agent(guards):
        return None
    roots = [[node, internals.stock_parts(node), dict(getattr(owner_of(node), "__dict__", {}))] for node in nodes]
    bindings = find_all(roots, RunnableBinding, BaseTool, ToolNode)
    with_tools = [one.bound for one in bindings if isinstance(one, RunnableBinding) and "tools" in one.kwargs]
    found = [*with_tools, *find_all(roots, BaseChatModel, BaseTool, ToolNode), AGENT_MODEL.get()]
    model = next((one for one in found if isinstance(one, BaseChatModel)), None)
    if model is None and is_needed:
        raise ValueError(
            f'decider="agent" finds no chat model in {name}, as when a node makes its model while it runs. '
            + NAME_THE_MODEL
        )
    return model


def lending(model: Any, steps: Steps[T]) -> Steps[T]:
    """The same steps, with ``model`` as the agent's model."""
    return _lending(model, steps) if isinstance(model, BaseChatModel) else steps


def _lending(model: BaseChatModel, steps: Steps[T]) -> Steps[T]:
    token = AGENT_MODEL.set(model)
    try:
        return (yield from steps)
    finally:
        AGENT_MODEL.reset(token)


class RecentModels:
    """Which model made each recent reply. Middleware is shown the model in the model's turn only."""

    def __init__(self) -> None:
        self._by_step: dict[str, Any] = {}
        self._lock = threading.Lock()

    def note(self, messages: Sequence[BaseMessage], model: Any) -> None:
        """``model`` made the last reply among these messages."""
        if step := _step_of(messages):
            with self._lock:
                self._by_step[step] = model
                if len(self._by_step) > _REPLIES_KEPT:
                    del self._by_step[next(iter(self._by_step))]

    def behind(self, messages: Sequence[BaseMessage]) -> Any:
        """The model that made the last reply, or None if that was in another process."""
        return self._by_step.get(_step_of(messages))


def _step_of(messages: Sequence[BaseMessage]) -> str:
    return stamp_of(reply).get("step", "") if (reply := last_reply(messages)) else ""


def asks_agent(guards: GuardSet) -> bool:
    """Whether any guard has ``decider="agent"``."""
    return any(needs_agent_model(one.setup.decider) for one in guards.all.values() if isinstance(one, AsksDecider))
