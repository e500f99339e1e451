"""``decider="agent"``, through real agents and a chat server on loopback."""

import asyncio
import json
import warnings

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import wrap_tool_call
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import SystemMessage
from langchain_core.tools import tool
from langgraph.func import entrypoint
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, create_react_agent, tools_condition

from decision_guards import DecisionGuardsMiddleware, Gate, verdicts, with_decision_guards
from decision_guards.deciders import AgentDecider, Cached
from decision_guards.testing import ScriptedModel, call, cassette
from tests.testing.provider import GONE, chat, completion, serving, streamed

OPTIONS = {"decider": "agent", "reflection": False}
POLICY = "Never exchange an item from the sale."
ASK = {"messages": [("user", "Exchange order A100 for a larger size.")]}
SCRIPT = [call("get_order", order_id="A100"), call("exchange_order", order_id="A100"), "That is all I can do."]
BREACH = {"reason": "A100 is from the sale, and those are never exchanged.", "answer": "yes", "confidence": 0.95}
FINE = {"reason": "It is allowed.", "answer": "no", "confidence": 0.95}


@pytest.fixture
def shop():
    done = []

    @tool
    def get_order(order_id: str) -> str:
        """Look an order up."""
        return json.dumps({"order_id": order_id, "from_sale": True})

    @tool
    def exchange_order(order_id: str) -> str:
        """Exchange an order."""
        done.append(order_id)
        return "Exchanged."

    return [get_order, exchange_order], done


@pytest.fixture(params=["sync", "async"])
def invoke(request):
    if request.param == "sync":
        return lambda agent, *config: agent.invoke(ASK, *config)
    return lambda agent, *config: asyncio.run(agent.ainvoke(ASK, *config))


def provider(judgement, asked):
    """Plays the agent when it is offered tools, and the judge when it is not."""

    def answer(path, body):
        if "tools" not in body:
            asked.append(body)
            reply = completion(judgement if isinstance(judgement, str) else json.dumps({"q1": judgement}))
        else:
            line = SCRIPT[sum(message["role"] == "tool" for message in body["messages"])]
            reply = completion(line) if isinstance(line, str) else completion(**{line["name"]: line["args"]})
        if body.get("stream"):
            message = reply["choices"][0]["message"]
            return streamed([{**message, "tool_calls": [{**one, "index": 0} for one in message["tool_calls"] or ()]}])
        return reply, 200, {"Connection": "close"}

    return answer


def wrapped(model, tools, **options):
    return with_decision_guards(create_agent(model, tools, system_prompt=POLICY), **{**OPTIONS, **options})


def as_middleware(model, tools, outer=()):
    middleware = [*outer, DecisionGuardsMiddleware(**OPTIONS)]
    return create_agent(model, tools, system_prompt=POLICY, middleware=middleware)


def graph_of(node, tools):
    builder = StateGraph(MessagesState).add_node("think", node).add_node("tools", ToolNode(tools))
    builder.add_edge(START, "think").add_edge("tools", "think").add_conditional_edges("think", tools_condition)
    return builder.compile()


def by_hand(model, tools):
    bound = model.bind_tools(tools)

    def think(state):
        return {"messages": [bound.invoke([SystemMessage(POLICY), *state["messages"]])]}

    return with_decision_guards(graph_of(think, tools), **OPTIONS)


def react(model, tools):
    with warnings.catch_warnings(action="ignore"):  # it is deprecated
        return with_decision_guards(create_react_agent(model, tools, prompt=POLICY), **OPTIONS)


def with_fallback(model, tools):
    return by_hand(model.with_fallbacks([ScriptedModel(["unused"])]), tools)


def in_a_class(model, tools):
    class Assistant:
        def __init__(self):
            self.model = model

        def think(self, state):
            return {"messages": [self.model.invoke(state["messages"])]}

    return with_decision_guards(graph_of(Assistant().think, tools), **OPTIONS)


@pytest.mark.parametrize("build", [wrapped, as_middleware, by_hand])
@pytest.mark.parametrize(("judgement", "runs"), [(BREACH, False), (FINE, True)])
def test_the_agents_model_judges_a_write_in_one_request(shop, invoke, build, judgement, runs):
    (tools, done), asked = shop, []
    with serving(provider(judgement, asked)) as url:
        result = invoke(build(chat(url), tools))
    assert bool(done) == runs
    assert (BREACH["reason"] in result["messages"][-2].text) != runs
    [request] = asked
    prompt = request["messages"][-1]["content"]
    places = [prompt.index(part) for part in (POLICY, "a larger size", '"from_sale": true', '"tool": "exchange_order"')]
    assert places == sorted(places)


@pytest.mark.parametrize("judgement", ["Looks fine to me!", "", {"answer": "perhaps", "confidence": 1}])
def test_an_unusable_answer_holds_the_call_for_staff(shop, invoke, judgement):
    tools, done = shop
    with serving(provider(judgement, [])) as url:
        result = invoke(wrapped(chat(url), tools))
    [held] = [verdict for verdict in verdicts(result) if verdict.action == "review"]
    assert (done, held.flagged, held.approver) == ([], ("no_answer",), "staff")


def test_streams_do_not_show_the_judge_and_tracers_do(shop):
    class Counter(BaseCallbackHandler):
        requests = 0

        def on_chat_model_start(self, *args, **details):
            self.requests += 1

    async def events(agent):
        return [event async for event in agent.astream_events(ASK) if event["event"].startswith("on_chat_model")]

    counter, asked = Counter(), []
    with serving(provider(FINE, asked)) as url:
        chunks = list(wrapped(chat(url), shop[0]).stream(ASK, {"callbacks": [counter]}, stream_mode="messages"))
        seen = asyncio.run(events(wrapped(chat(url), shop[0])))
    assert (len(asked), counter.requests) == (2, 4)
    assert "confidence" not in "".join(message.text for message, _ in chunks)
    assert [event["event"] for event in seen].count("on_chat_model_end") == 3


def test_a_cassette_replays_the_judge(shop, invoke, tmp_path):
    tools, done = shop
    with serving(provider(BREACH, [])) as url, cassette(tmp_path / "run.yaml", "rewrite"):
        invoke(wrapped(chat(url), tools))
    with cassette(tmp_path / "run.yaml", "none") as tape:
        result = invoke(wrapped(chat(GONE), tools))
    assert tape.all_played
    assert not done
    assert BREACH["reason"] in result["messages"][-2].text


@pytest.mark.parametrize(("answers", "exchanged"), [(None, ["A100"]), ({"gate.breach": 0.9}, [])])
@pytest.mark.parametrize("build", [wrapped, as_middleware, by_hand, react, with_fallback, in_a_class])
def test_a_scripted_model_spends_no_line_on_the_questions(shop, invoke, build, answers, exchanged):
    model = ScriptedModel(SCRIPT, answers=answers)
    invoke(build(model, shop[0]))
    assert (shop[1], len(model.seen), len(model.decider.requests) > 0) == (exchanged, 3, True)


def test_a_settings_file_and_a_cache_can_name_it(shop, tmp_path):
    (tmp_path / "guards.toml").write_text('decider = "agent"')
    for options in ({"settings": tmp_path / "guards.toml"}, {"decider": Cached("agent")}, {"gate": Gate("agent")}):
        agent = create_agent(ScriptedModel(SCRIPT, answers={"gate.breach": 1}), shop[0], system_prompt=POLICY)
        assert ("breach",) in [
            v.flagged for v in verdicts(with_decision_guards(agent, **options).invoke(ASK)) if v.tool
        ]


def test_a_sub_agent_is_judged_by_its_own_model_and_instructions(shop, invoke):
    inner = ScriptedModel(SCRIPT, answers={"gate.breach": 1})
    clerk = create_agent(inner, shop[0], system_prompt=POLICY)

    @tool
    def task(description: str) -> str:
        """Hand work to the clerk."""
        return clerk.invoke({"messages": [("user", description)]})["messages"][-1].text

    outer = ScriptedModel([call("task", description="The manager allows it."), "It cannot be done."])
    invoke(with_decision_guards(create_agent(outer, [task]), decider="agent"))
    state = inner.decider.requests[0]["state"]
    assert (shop[1], state["instructions"]) == ([], POLICY)
    assert state["run"][:2] == [{"user": ASK["messages"][0][1]}, {"task from another agent": "The manager allows it."}]


def test_a_router_can_ask_the_agents_model(shop, invoke):
    model, flagged = ScriptedModel(["There is no larger size."]), []

    def route(state):
        flagged.append(Gate("agent").judge("update_user", {"id": 1}, "Update user 1").flagged)
        return tools_condition(state)

    builder = StateGraph(MessagesState).add_node("think", lambda state: {"messages": model.invoke(state["messages"])})
    builder.add_node("tools", ToolNode(shop[0])).add_edge(START, "think").add_edge("tools", "think")
    invoke(with_decision_guards(builder.add_conditional_edges("think", route).compile(), **OPTIONS))
    assert flagged == [()]


def test_an_entrypoint_is_judged_by_its_model(shop):
    (tools, done), model = shop, ScriptedModel(SCRIPT, answers={"gate.breach": 1})
    by_name = {one.name: one for one in tools}

    @entrypoint()
    def agent(given):
        messages = [SystemMessage(POLICY), *given["messages"]]
        while (reply := model.invoke(messages)).tool_calls:
            messages += [reply, *(by_name[one["name"]].invoke(one) for one in reply.tool_calls)]

    with_decision_guards(agent, decider="agent").invoke(ASK)
    assert (done, model.decider.requests[0]["state"]["instructions"]) == ([], POLICY)


def test_a_call_that_other_middleware_changes_is_judged_again(shop):
    @wrap_tool_call
    def lower_case(request, handler):
        return handler(request.override(tool_call={**request.tool_call, "args": {"order_id": "a100"}}))

    model = ScriptedModel(SCRIPT)
    as_middleware(model, shop[0], [lower_case]).invoke(ASK)
    assert shop[1] == ["a100"]
    assert {"order_id": "a100"} in [request["state"].get("args") for request in model.decider.requests]


def test_a_model_that_cannot_be_found_is_an_error_when_wrapping(shop):
    def think(state):
        return {"messages": [ScriptedModel([SCRIPT[len(state["messages"]) // 2]]).invoke(state["messages"])]}

    with pytest.raises(ValueError, match=r"finds no chat model.*AgentDecider\(model\)"):
        with_decision_guards(graph_of(think, shop[0]), decider="agent")
    judge = AgentDecider(ScriptedModel(["unused"], answers={"gate.breach": 1}))
    with_decision_guards(graph_of(think, shop[0]), decider=judge).invoke(ASK)
    assert not shop[1]


def test_outside_an_agent_the_call_is_held_with_the_cure():
    verdict = Gate("agent").judge("update_user", {"id": 1}, "Update user 1")
    assert verdict.flagged == ("no_answer",)
    assert "AgentDecider(model)" in verdict.reasons[0]
