"""Guarding a compiled graph: its shape stays, and each node is replaced by a guarded one."""

import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar, Unpack

from langchain_core.tools import BaseTool
from langgraph.graph import START
from langgraph.graph.state import CompiledStateGraph, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.pregel import Pregel
from langgraph.pregel.protocol import PregelProtocol
from langgraph.types import RetryPolicy

from decision_guards.graph import internals
from decision_guards.graph.agent_model import model_to_lend
from decision_guards.graph.app_review import run_reviewed_call
from decision_guards.graph.closures import rewrite
from decision_guards.graph.functional import guard_entrypoint, is_entrypoint
from decision_guards.graph.internals import Builder, Graph
from decision_guards.graph.layout import (
    Layout,
    Named,
    find_all,
    holds_model,
    owner_of,
    provider_tools,
    reviews_in,
    tool_node_in,
)
from decision_guards.graph.nesting import SUB_AGENTS, watch_nested_runs
from decision_guards.graph.node_run import GraphInfo
from decision_guards.graph.roles import NodeRole
from decision_guards.graph.routers import AfterModel, AfterTools, Ends, Router
from decision_guards.graph.runnables import GuardedNode, ModelNode, StepsRunnable, ToolsNode
from decision_guards.graph.tool_body import masking
from decision_guards.pipeline.callbacks import Callbacks, guards_of
from decision_guards.pipeline.guard_set import GuardSet
from decision_guards.pipeline.options import OptionsWithDecider
from decision_guards.pipeline.results import is_in_doubt
from decision_guards.policy.rules.mistakes import unknown_tools, unreleasable

A = TypeVar("A")


def with_decision_guards(
    agent: A,
    adapter: Callbacks | None = None,
    *,
    tool_nodes: Iterable[str] | None = None,
    model_nodes: Iterable[str] | None = None,
    **options: Unpack[OptionsWithDecider],
) -> A:
    """A guarded copy of a compiled LangGraph agent, sub-agents included. The original is not changed.

    The copy takes the same input and gives the same output. It holds harmful calls, masks secrets in what tools return,
    repairs broken calls, retries failed reads, ends loops, and sends false replies back to the model.

    Example:
        ```python
        guarded = with_decision_guards(agent, on_review="interrupt")
        result = guarded.invoke({"messages": "Tidy up."}, {"thread_id": "1"})
        print(verdicts(result), coverage(guarded))
        ```

    Args:
        agent: What ``create_agent``, ``StateGraph.compile`` or ``@entrypoint`` returns.
        adapter: An ``AgentAdapter``. Its options can be given here instead.
        tool_nodes: The nodes that run tools, if ``coverage`` shows that they were not found. A node in a subgraph is
            given by its path, as in ``"worker/act"``.
        model_nodes: The same for the nodes that call the model.
        options: Those of ``DecisionGuardsMiddleware``, such as ``decider``, ``gate`` and ``ledger``.
    """
    prepare_langgraph()
    if is_entrypoint(agent):
        if tool_nodes or model_nodes:
            raise ValueError("An @entrypoint has no nodes to name. Leave out tool_nodes= and model_nodes=.")
        guards = guards_of(adapter, options)
        return guard_entrypoint(agent, guards, Wrapper(guards).graph)  # type: ignore[no-any-return]
    if not isinstance(agent, CompiledStateGraph):
        cure = "Call .compile() on it first." if isinstance(agent, StateGraph) else _OTHER_WAYS
        raise TypeError(f"with_decision_guards takes a compiled LangGraph agent, not {type(agent).__name__}. {cure}")
    guards = guards_of(adapter, options)
    if is_guarded(agent):
        raise ValueError("This agent is guarded already. Wrap the original once, with all the options that you need.")
    wrapper = Wrapper(guards)
    guarded = wrapper.graph(agent, Named.of(tool_nodes, model_nodes))
    if guarded is agent:
        raise ValueError(
            f"There is nothing to guard: none of this graph's nodes ({', '.join(agent.builder.nodes)}) runs tool calls "
            "or holds an agent. If one runs tools with its own code, name it: tool_nodes=[...]."
        )
    warn_of_idle_rules(guards, wrapper.tool_names, stacklevel=3, reviewed=wrapper.reviewed)
    return guarded  # type: ignore[no-any-return]


_NONE = Named()
_OTHER_WAYS = "Pass what create_agent(...) or StateGraph.compile() returns. For any other loop, use AgentAdapter."


def prepare_langgraph() -> None:
    """Check that this LangGraph is supported, and watch for agents that start beneath others."""
    internals.check_versions()
    watch_nested_runs(_own_guards, guarded_copy)


def _own_guards(graph: Graph) -> GuardSet | None:
    return next(guard_sets_in(graph), None)


def guarded_copy(guards: GuardSet, graph: Graph) -> Graph:
    """What runs in place of a graph. That is the graph itself if it needs nothing more."""
    if not is_guarded(graph):
        return Wrapper(guards).graph(graph)  # type: ignore[no-any-return]
    cards, idle_hook = reviews_in(graph.builder), _idle_hook(guards, graph)
    if not (cards or idle_hook):
        return graph
    builder, info = internals.copy_builder(graph), GraphInfo(guards)
    if idle_hook:
        _route_past(info, builder, idle_hook)
    # Middleware cannot reach the node of a review beside it.
    for owner in (owner_of(spec.runnable) for spec in builder.nodes.values()):
        if getattr(owner, "_guards", None) is guards:
            owner._reviewed |= Layout(builder, [], []).reviewed("batched")
    for name in cards:
        builder.nodes[name].runnable = GuardedNode(info, internals.as_runnable(builder.nodes[name].runnable))
    return internals.compile_like(graph, builder, lambda subgraph: subgraph)


def _idle_hook(guards: GuardSet, graph: Graph) -> str | None:
    """Our middleware's node after the model, if it is the only one there and would do nothing but route."""
    hooks = [name for name in graph.builder.nodes if name.endswith(".after_model")]
    stops = (*graph.interrupt_before_nodes, *graph.interrupt_after_nodes)
    if guards.pauses or len(hooks) != 1 or hooks[0] in stops:
        return None
    owner = type(owner_of(graph.builder.nodes[hooks[0]].runnable))
    return hooks[0] if owner.__module__.startswith("decision_guards.") else None


def _route_past(info: GraphInfo, builder: Builder, hook: str) -> None:
    """Leave the hook's job to a router, which spares each turn a step and a checkpoint."""
    builder.edges.remove(("model", hook))
    start = Layout(builder, ["model"], [hook]).turn_start("model")
    for name, branch in builder.branches[hook].items():
        router = AfterModel(info, branch.path, bool(branch.ends), start, ends_on_stop=False)
        builder.branches["model"][name] = branch._replace(path=router, ends=branch.ends and Ends(branch.ends))


def is_guarded(graph: Graph) -> bool:
    return any(guard_sets_in(graph))


def guard_sets_in(graph: Graph) -> Iterator[GuardSet]:
    for spec in graph.builder.nodes.values():
        if isinstance(spec.runnable, StepsRunnable):
            yield spec.runnable.graph.guards
        elif guards := getattr(owner_of(spec.runnable), "_guards", None):
            yield guards


def warn_of_idle_rules(guards: GuardSet, names: Iterable[str], stacklevel: int, reviewed: Collection[str] = ()) -> None:
    """Warn of each rule or total that names an unknown tool, and of each hold that nobody could release."""
    rules, known = guards.gate.rules if guards.gate else (), set(names)
    mistakes = list(unknown_tools(rules, guards.setup.totals or (), known)) if known else []
    mistakes += unreleasable(rules, reviewed) if guards.on_review == "refuse" and guards.enforces("gate") else ()
    for mistake in mistakes:
        warnings.warn(mistake, stacklevel=stacklevel)


class Wrapper:
    """Guards a graph or a tool, and every agent that can be found beneath it."""

    def __init__(self, guards: GuardSet) -> None:
        self.guards = guards
        self.tool_names: set[str] = set()
        self.reviewed: set[str] = set()
        self._graphs: dict[int, tuple[Any, Any]] = {}

    def graph(self, graph: Any, named: Named = _NONE) -> Any:
        """The guarded copy, or the graph itself if it needs none or cannot be given one."""
        if id(graph) not in self._graphs or any(named):
            self._graphs[id(graph)] = graph, graph  # an agent that calls itself
            if isinstance(graph, CompiledStateGraph) and not is_guarded(graph):
                self._graphs[id(graph)] = graph, self._rebuild(graph, named)
            elif isinstance(graph, CompiledStateGraph):
                self._note_own_guards(graph)
        return self._graphs[id(graph)][1]

    def _note_own_guards(self, graph: Graph) -> None:
        """A sub-agent that is guarded already keeps its options, so say which of our rules will not reach it."""
        nodes = [spec.runnable for spec in graph.builder.nodes.values()]
        names = {name for node in nodes for name in (node.tools if isinstance(node, ToolsNode) else tools_of(node))}
        self.tool_names |= names
        theirs = [rule for guards in guard_sets_in(graph) if guards.gate for rule in guards.gate.rules]
        for rule in self.guards.gate.rules if self.guards.gate else ():
            if rule not in theirs and any(map(rule.matches_name, names)):
                warnings.warn(
                    f"The rule for {rule.tool!r} does not reach {graph.get_name()}, which has guards of its own. "
                    "Give it the same adapter, or leave it unguarded so that it gets these.",
                    stacklevel=1,
                )

    def beneath(
        self, holder: Any, agents: dict[str, Any], label: str = "", *, own_code: bool = False, named: Named = _NONE
    ) -> Any:
        """A copy of a tool or a node whose sub-agents are guarded. They are listed in ``agents``.

        In the user's ``own_code`` for running tools, the tools are replaced as well.
        """

        def is_target(value: Any) -> bool:
            return isinstance(value, PregelProtocol | ToolNode) or (own_code and isinstance(value, BaseTool))

        def replacement(value: Any) -> Any:
            if isinstance(value, ToolNode):
                tools = {
                    name: self.beneath(tool, agents, name, named=named) for name, tool in value.tools_by_name.items()
                }
                return internals.hook_tool_node(value, tools, run_reviewed_call)
            if isinstance(value, BaseTool):
                return masking(self.beneath(value, agents, value.name))
            guarded = self.graph(value, named)
            if guarded is not value:
                SUB_AGENTS.add(guarded.builder)
            if not any(guarded is listed for listed in agents.values()):
                name = " > ".join(filter(None, (label, value.get_name())))
                agents[name if name not in agents else f"{name} {len(agents) + 1}"] = guarded
            return guarded

        for held in _held_in_attributes(holder):
            agents[" > ".join(filter(None, (label, held.get_name())))] = held
        return rewrite(holder, is_target, replacement)

    def tools_node(self, info: GraphInfo, runnable: Any, named: Named = _NONE, **routing: Any) -> ToolsNode:
        agents: dict[str, Any] = {}
        stock = tool_node_in(runnable)
        return ToolsNode(
            info,
            self.beneath(runnable, agents, own_code=stock is None, named=named),
            agents,
            tools=tools_of(runnable),
            is_tool_node=stock is not None,
            open_ended=stock is None or internals.has_middleware(stock),
            **routing,
        )

    def _rebuild(self, graph: Graph, named: Named) -> Graph:
        builder = internals.copy_builder(graph)
        layout = Layout.of(builder, *named.here(builder.nodes))
        runners = [builder.nodes[name].runnable for name in layout.tools]
        tools = self.guards.specs([tool for runner in runners for tool in tools_of(runner).values()])
        self.tool_names |= tools.keys() | {n for m in layout.models for n in provider_tools(builder.nodes[m].runnable)}
        self.reviewed |= layout.reviewed()
        key = next((internals.messages_key(stock) for stock in map(tool_node_in, runners) if stock), "messages")
        info = GraphInfo(self.guards, tools, key, frozenset(builder.nodes), layout.reviewed())
        info.reviewed_per_call, info.has_unseen_tools = layout.reviewed("per_call"), layout.has_unseen_tools
        info.is_cached = graph.cache is not None or any(spec.cache_policy for spec in builder.nodes.values())
        callers = [builder.nodes[name].runnable for name in layout.models]
        info.model = model_to_lend(self.guards, callers, graph.get_name(), is_needed=bool(layout.tools))
        nodes = {name: self._node(info, layout, name, named.within(name, builder.nodes)) for name in builder.nodes}
        for name, node in nodes.items():
            if any(named.within(name, builder.nodes)) and not node.agents:
                raise ValueError(f"A path leads into the node {name!r}, but no subgraph was found there.")
        reached = any(
            is_guarded(a) for n in nodes.values() for a in n.agents.values() if isinstance(a, CompiledStateGraph)
        )
        if not (layout.tools or layout.models or reached):
            return graph
        for name, node in nodes.items():
            node.is_entry = name in layout.after(START)
            builder.nodes[name].runnable = node
        _reroute(info, layout)
        return internals.compile_like(graph, builder, self.graph)

    def _node(self, info: GraphInfo, layout: Layout, name: str, named: Named) -> GuardedNode:
        spec, agents = layout.builder.nodes[name], dict[str, Any]()
        if name in layout.tools:
            spec.retry_policy = _sparing_writes(spec.retry_policy)
            routed, model = bool(layout.builder.branches.get(name)), layout.model_of(name)
            return self.tools_node(
                info,
                spec.runnable,
                named,
                fans_out=name if routed and not layout.has_edge(name) and self.guards.pauses else None,
                returns_to=model
                if not routed and not layout.has_edge(name) and not tool_node_in(spec.runnable)
                else None,
                only_asks=layout.only_asks(name),
            )
        inner = self.beneath(spec.runnable, agents, named=named)
        is_listed = name in layout.models
        if not is_listed and (agents or not layout.is_guessed):
            return GuardedNode(info, inner, agents)
        return ModelNode(
            info,
            inner,
            agents,
            redo_inside=not is_listed or layout.turn_end(name) is None,
            tools_node=next((end for end in [*layout.after(name), *layout.tools] if end in layout.tools), None),
            role=NodeRole(name, is_listed, is_listed and holds_model(spec.runnable)) if layout.is_guessed else None,
        )


def tools_of(runnable: Any) -> Mapping[str, BaseTool]:
    found = find_all(runnable, BaseTool, ToolNode)
    groups = (item.tools_by_name.values() if isinstance(item, ToolNode) else [item] for item in found)
    return {tool.name: tool for group in groups for tool in group}


def _held_in_attributes(holder: Any) -> list[Any]:
    """Sub-agents that an object holds. Copying that object would split its state, so they stay out of reach."""
    owners = [holder, owner_of(holder)]
    values = (
        value for owner in owners if not isinstance(owner, Pregel) for value in getattr(owner, "__dict__", {}).items()
    )
    return [value for name, value in values if isinstance(value, PregelProtocol) and name not in ("bound", "runnable")]


def _reroute(info: GraphInfo, layout: Layout) -> None:
    kinds: dict[str | None, tuple[type[Router], str | None]] = {}
    kinds |= {layout.turn_end(model): (AfterModel, model) for model in layout.models}
    may_end_run = any(getattr(tool.source, "return_direct", False) for tool in info.tools.values())
    if may_end_run or info.guards.pauses or not layout.is_prebuilt:  # or it would have nothing to do
        kinds |= {name: (AfterTools, layout.model_of(name)) for name in layout.tools}
    ends_on_stop = bool(layout.models or layout.tools) and not layout.is_prebuilt
    for node, branches in layout.builder.branches.items():
        kind, model = kinds.get(node, (Router, None))
        for name, branch in branches.items() if node in kinds or (ends_on_stop and node != START) else ():
            router = kind(info, branch.path, bool(branch.ends), model and layout.turn_start(model), ends_on_stop)
            branches[name] = branch._replace(path=router, ends=branch.ends and Ends(branch.ends))


def _sparing_writes(policy: RetryPolicy | Sequence[RetryPolicy] | None) -> RetryPolicy | Sequence[RetryPolicy] | None:
    """The node's retry policy, except for a write whose outcome is unknown."""
    if not isinstance(policy, RetryPolicy):
        return policy and [each for one in policy if isinstance(each := _sparing_writes(one), RetryPolicy)]
    when: Any = policy.retry_on
    classes = tuple(when) if isinstance(when, Sequence) else when if isinstance(when, type) else None
    wanted: Callable[[Exception], bool] = when if classes is None else lambda error: isinstance(error, classes)
    return policy._replace(retry_on=lambda error: wanted(error) and not is_in_doubt(error))
