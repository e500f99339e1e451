"""The guards as middleware for ``create_agent``."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any, NotRequired, Unpack

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse, hook_config
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.messages import ToolCall
from langgraph.config import get_config
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command

from decision_guards.graph import internals
from decision_guards.graph.agent_model import RecentModels, asks_agent, lending
from decision_guards.graph.model_step import model_step
from decision_guards.graph.node_run import GraphInfo, NodeRun
from decision_guards.graph.pausing import context_of, judged_calls, pause, review_last_reply
from decision_guards.graph.routers import wants_another_turn
from decision_guards.graph.state import Change
from decision_guards.graph.streams import mask_what_tools_write
from decision_guards.graph.tool_body import run_call
from decision_guards.graph.tool_step import tool_step
from decision_guards.graph.wrap import Wrapper, prepare_langgraph, warn_of_idle_rules
from decision_guards.pipeline.amendments import is_sent_back
from decision_guards.pipeline.callbacks import Callbacks, guards_of
from decision_guards.pipeline.calls import last_reply
from decision_guards.pipeline.options import OptionsWithDecider
from decision_guards.run.stamps import stamp_of, stamped
from decision_guards.steps import Do, Steps, T, arun, driven, run


class GuardedState(AgentState[Any]):
    decision_guards: NotRequired[Annotated[dict[str, Any], PrivateStateAttr, internals.memo_channel()]]


class DecisionGuardsMiddleware(AgentMiddleware[GuardedState, Any, Any]):
    """The guards, for ``create_agent``. List it first. Takes an ``AgentAdapter`` or its options.

    Example:
        ```python
        agent = create_agent(model, tools, middleware=[DecisionGuardsMiddleware(workspace="project")])
        ```
    """

    state_schema = GuardedState

    def __init__(self, adapter: Callbacks | None = None, **options: Unpack[OptionsWithDecider]) -> None:
        super().__init__()
        prepare_langgraph()
        self._guards = guards_of(adapter, options)
        self._reached: dict[int, tuple[Any, Any]] = {}
        self._reviewed: set[str] = set()
        """The tools of a ``HumanInTheLoopMiddleware`` beside this one. They are known once the agent starts."""
        self._models = RecentModels() if asks_agent(self._guards) else None
        self._rules_checked = not ((self._guards.gate and self._guards.gate.rules) or self._guards.setup.totals)

    def before_agent(self, state: GuardedState, runtime: Any) -> None:
        self._node_run(state).forget_if_cleared()

    def wrap_model_call(self, request: ModelRequest[Any], handler: Callable[[Any], Any]) -> Any:
        return run(self._model(request, handler))

    async def awrap_model_call(self, request: ModelRequest[Any], handler: Callable[[Any], Awaitable[Any]]) -> Any:
        return await arun(self._model(request, handler))

    @hook_config(can_jump_to=["model"])
    def after_model(self, state: GuardedState, runtime: Any) -> dict[str, Any] | None:
        return run(self._with_model(state, self._after_model(state)))

    @hook_config(can_jump_to=["model"])
    async def aafter_model(self, state: GuardedState, runtime: Any) -> dict[str, Any] | None:
        return await arun(self._with_model(state, self._after_model(state)))

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[Any], Any]) -> Any:
        return run(self._with_model(request.state, self._tool(request, handler)))

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Callable[[Any], Awaitable[Any]]) -> Any:
        return await arun(self._with_model(request.state, self._tool(request, handler)))

    @hook_config(can_jump_to=["model"])
    def after_agent(self, state: GuardedState, runtime: Any) -> dict[str, Any] | None:
        history: list[Any] = state["messages"]
        if not wants_another_turn(history):
            return None
        # The mark is taken off, so that middleware which ends the run before the model cannot start a cycle.
        marked = [stamped(message, again=False) for message in history if stamp_of(message).get("again")]
        return {"messages": marked, "jump_to": "model"}

    def _with_model(self, state: Any, steps: Steps[T]) -> Steps[T]:
        return lending(self._models and self._models.behind(state["messages"]), steps)

    def _node_run(self, state: Any, tools: Any = ()) -> NodeRun:
        return GraphInfo(self._guards, self._guards.specs(tools), reviewed=self._reviewed).node_run(state, get_config())

    def _model(self, request: ModelRequest[Any], handler: Callable[[Any], Any]) -> Steps[ModelResponse[Any]]:
        node = self._node_run(request.state, request.tools)
        if not self._rules_checked:
            self._rules_checked = True
            reach = Wrapper(self._guards)
            reach.beneath(list(request.tools), {})
            warn_of_idle_rules(self._guards, [*node.graph.tools, *reach.tool_names], stacklevel=1)

        def invoke(change: Change) -> Steps[dict[str, Any]]:
            changed = request.override(messages=change(list(request.messages)))  # type: ignore[arg-type]
            response = yield Do(lambda: handler(changed), lambda: handler(changed))
            return {"messages": response.result, "structured_response": response.structured_response}

        turn = model_step(node, lambda change: driven(invoke(change)), redo_inside=False, model=request.model)
        output = yield from lending(self._models and request.model, turn)
        if self._models:
            self._models.note(output["messages"], request.model)
        return ModelResponse(output["messages"], output.get("structured_response"))

    def _after_model(self, state: GuardedState) -> Steps[dict[str, Any] | None]:
        node = self._node_run(state)
        if node.history and is_sent_back(node.history[-1]):
            return {"jump_to": "model"}
        _, update = (yield from review_last_reply(node, self._reviewed)) if self._guards.pauses else ([], [])
        return {"messages": update} if update else None

    def _tool(self, request: ToolCallRequest, handler: Callable[[Any], Any]) -> Steps[Any]:
        node = self._node_run(request.state, [*request.runtime.tools, *filter(None, [request.tool])])
        reply = last_reply(node.history)
        context = context_of(node, reply)
        [one] = yield from judged_calls(node, context, reply, [request.tool_call])
        if one.state == "held" and one.call["name"] in self._reviewed:  # the app's own card did not show it
            yield from pause(node, context, [one])
        mask_what_tools_write(request.runtime.config, self._guards)
        request.runtime.stream_writer = internals.custom_stream(request.runtime.config) or request.runtime.stream_writer
        # Retry middleware around us calls again with the same runtime.
        one.execution.in_doubt = vars(request.runtime).get("_outcome_unknown")
        no_such_tool = one.refusal if one.state == "unknown_tool" and request.tool is None else None
        if no_such_tool:
            one.become("allowed")  # middleware that is listed after ours may supply the tool

        def invoke(calls: list[ToolCall]) -> Steps[Any]:
            inner = request.override(tool_call=calls[0], tool=self._with_guarded_agents(request))
            result = yield from run_call(inner, lambda final: Do(lambda: handler(final), lambda: handler(final)))
            if no_such_tool and not one.has_started and getattr(result, "status", None) == "error":
                one.become("unknown_tool", no_such_tool)
            parts = result if isinstance(result, list) else [result]
            return [part if isinstance(part, Command) else _Plain(update={"messages": [part]}) for part in parts]

        try:
            output = yield from tool_step(
                node,
                context,
                [one],
                lambda calls: Do(lambda: run(invoke(calls)), lambda: arun(invoke(calls))),
                open_ended=True,
                is_tool_node=True,
            )
        finally:
            vars(request.runtime)["_outcome_unknown"] = one.execution.in_doubt
        if isinstance(output, dict):
            return output["messages"][0]
        parts = [part.update["messages"][0] if isinstance(part, _Plain) else part for part in output]  # type: ignore[index]
        return parts[0] if len(parts) == 1 else parts

    def _with_guarded_agents(self, request: ToolCallRequest) -> Any:
        tool = request.tool
        if id(tool) not in self._reached and any(tool is registered for registered in request.runtime.tools):
            self._reached[id(tool)] = tool, Wrapper(self._guards).beneath(tool, {})
        return self._reached.get(id(tool), (tool, tool))[1]


class _Plain(Command[Any]):
    """Holds a bare ToolMessage while it passes through code that reads a node's output."""
