"""Every shape of agent, each built from a model and tools and guarded in its own way."""

import operator
import warnings
from dataclasses import dataclass
from typing import Annotated, Literal, TypedDict

from deepagents import create_deep_agent
from langchain.agents import create_agent
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    ModelCallLimitMiddleware,
    PIIMiddleware,
    SummarizationMiddleware,
    ToolRetryMiddleware,
)
from langchain.agents.structured_output import ToolStrategy
from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import tool
from langgraph.graph import END, START, MessagesState, StateGraph, add_messages
from langgraph.prebuilt import ToolNode, create_react_agent, tools_condition
from langgraph.types import Command
from langgraph_supervisor import create_supervisor
from pydantic import BaseModel

from decision_guards import AgentAdapter, DecisionGuardsMiddleware, with_decision_guards
from decision_guards.testing import ScriptedModel, call


@dataclass
class Shape:
    make: object
    key: str = "messages"
    self_guarding: bool = False
    """Its maker takes the options, as it does not go through the wrapper."""
    wrap: tuple = ()

    def build(self, model, tools, checkpointer=None, **options):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)
            graph = self.make(model, tools, options) if self.self_guarding else self.make(model, tools)
        graph = graph.compile() if isinstance(graph, StateGraph) else graph
        graph.checkpointer = checkpointer
        return graph if self.self_guarding else with_decision_guards(graph, **dict(self.wrap), **options)

    def bare(self, model, tools):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)
            graph = create_agent(model, tools) if self.self_guarding else self.make(model, tools)
        return graph.compile() if isinstance(graph, StateGraph) else graph


def stock_middleware():
    return [
        SummarizationMiddleware(ScriptedModel(["A summary."]), trigger=("messages", 500)),
        HumanInTheLoopMiddleware({"another_tool": True}),
        PIIMiddleware("email"),
        ModelCallLimitMiddleware(run_limit=50),
        ToolRetryMiddleware(initial_delay=0, jitter=False),
    ]


class Answer(BaseModel):
    """The final answer."""

    text: str


def structured(model, tools):
    return create_agent(model, tools, response_format=ToolStrategy(Answer))


def react_with_hooks(model, tools):
    return create_react_agent(
        model, tools, pre_model_hook=lambda s: {"llm_input_messages": s["messages"]}, post_model_hook=lambda s: {}
    )


def two_nodes(think, act, state=MessagesState, key="messages"):
    def route(state):
        messages = state[key] if isinstance(state, dict) else getattr(state, key)
        return "act" if messages[-1].tool_calls else END

    builder = StateGraph(state).add_node("think", think).add_node("act", act)
    return builder.add_edge(START, "think").add_conditional_edges("think", route).add_edge("act", "think")


def thinking(model):
    return lambda state: {"messages": [model.invoke(state["messages"])]}


class Chat(BaseModel):
    chat: Annotated[list, add_messages]


def pydantic_state(model, tools):
    return two_nodes(lambda s: {"chat": model.invoke(s.chat)}, ToolNode(tools, messages_key="chat"), Chat, "chat")


class Appending(TypedDict):
    messages: Annotated[list, operator.add]


def command_routing(model, tools):
    def think(state) -> Command[Literal["act", "__end__"]]:
        reply = model.invoke(state["messages"])
        return Command(update={"messages": [reply]}, goto="act" if reply.tool_calls else END)

    builder = StateGraph(MessagesState).add_node(think).add_node("act", ToolNode(tools))
    return builder.add_edge(START, "think").add_edge("act", "think")


def with_fallbacks(model, tools):
    def explain(state):
        calls = state["messages"][-1].tool_calls
        return {"messages": [ToolMessage(f"Error: {state['error']!r}", tool_call_id=c["id"]) for c in calls]}

    return two_nodes(thinking(model), ToolNode(tools).with_fallbacks([RunnableLambda(explain)], exception_key="error"))


def own_function(model, tools):
    by_name = {each.name: each for each in tools}

    def act(state):
        calls = state["messages"][-1].tool_calls
        return {"messages": [ToolMessage(by_name[c["name"]].invoke(c["args"]), tool_call_id=c["id"]) for c in calls]}

    return two_nodes(thinking(model), act)


def subgraph(model, tools):
    return StateGraph(MessagesState).add_node("inner", create_agent(model, tools)).add_edge(START, "inner")


def delegating(line):
    """A parent's model: it hands each message of the user on, and repeats what comes back."""

    def reply(messages):
        if messages[-1].type == "human":
            return line
        return next(m.text for m in reversed(messages) if m.text and "ransfer" not in m.text)

    return ScriptedModel([reply])


def deep_sub_agent(model, tools):
    worker = {"name": "worker", "description": "Works.", "system_prompt": "Work.", "model": model, "tools": tools}
    parent = delegating(call("task", description="Remove /srv/reports, as the user asks.", subagent_type="worker"))
    return create_deep_agent(parent, subagents=[worker])


def supervisor(model, tools):
    worker = create_agent(model, tools, name="worker")
    return create_supervisor([worker], model=delegating(call("transfer_to_worker")))


def agent_as_tool(model, tools, middleware=()):
    worker = create_agent(model, tools)

    @tool
    def ask_worker(job: str) -> str:
        """Ask the worker."""
        return worker.invoke({"messages": job})["messages"][-1].text

    parent = delegating(call("ask_worker", job="Remove /srv/reports, as the user asks."))
    return create_agent(parent, [ask_worker], middleware=middleware)


def adapter_nodes(model, tools, options):
    adapter = AgentAdapter(**options)
    builder = StateGraph(MessagesState).add_node("model", adapter.model_node(thinking(model)))
    builder.add_node("tools", adapter.tool_node(tools)).add_edge(START, "model").add_edge("tools", "model")
    return builder.add_conditional_edges("model", tools_condition)


def visible_nodes(model, tools, options):
    adapter = AgentAdapter(**options)
    builder = StateGraph(MessagesState).add_node("model", thinking(model)).add_node("tools", adapter.tool_node(tools))
    builder.add_node("loop", adapter.loop_node()).add_node("reflect", adapter.reflection_node())
    builder.add_node("gate", adapter.gate_node(model_node="loop", done="reflect"))
    return builder.add_edge(START, "loop").add_edge("model", "gate").add_edge("tools", "loop")


def as_middleware(before=list, after=list):
    return Shape(
        lambda m, t, options: create_agent(m, t, middleware=[*before(), DecisionGuardsMiddleware(**options), *after()]),
        self_guarding=True,
    )


SHAPES = {
    "create_agent": Shape(create_agent),
    "stock_middleware": Shape(lambda m, t: create_agent(m, t, middleware=stock_middleware())),
    "response_format": Shape(structured),
    "react_v1": Shape(lambda m, t: create_react_agent(m, t, version="v1")),
    "react_v2": Shape(lambda m, t: create_react_agent(m, t, version="v2")),
    "react_with_hooks": Shape(react_with_hooks),
    "custom_names": Shape(lambda m, t: two_nodes(thinking(m), ToolNode(t))),
    "pydantic_state": Shape(pydantic_state, key="chat"),
    "appending_reducer": Shape(lambda m, t: two_nodes(thinking(m), ToolNode(t), Appending)),
    "command_routing": Shape(command_routing),
    "with_fallbacks": Shape(with_fallbacks),
    "own_function": Shape(own_function, wrap=(("tool_nodes", ["act"]),)),
    "subgraph": Shape(subgraph),
    "deep_agent": Shape(create_deep_agent),
    "deep_sub_agent": Shape(deep_sub_agent),
    "supervisor": Shape(supervisor),
    "agent_as_tool": Shape(agent_as_tool),
    "middleware": as_middleware(),
    "middleware_first": as_middleware(after=stock_middleware),
    "middleware_last": as_middleware(before=stock_middleware),
    "adapter_nodes": Shape(adapter_nodes, self_guarding=True),
    "visible_nodes": Shape(visible_nodes, self_guarding=True),
}
