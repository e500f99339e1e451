import asyncio
import json

import pytest
from langchain.agents import create_agent
from mcp.server.fastmcp import FastMCP
from mcp.shared.memory import create_connected_server_and_client_session

from decision_guards import verdicts, with_decision_guards
from decision_guards.deciders import Static
from decision_guards.testing import ScriptedModel, call
from decision_guards.toolkit import add_decide_tool, decide_tool
from tests.toolkit.helpers import Down, token

URGENT = {"id": "urgent", "type": "noul", "instructions": "Is it urgent?"}
TEAM = {"id": "team", "type": "choice", "instructions": "Which team?", "options": ["web", "app"]}
HARM = {"id": "harm", "type": "score", "instructions": "How bad is it?", "options": ["low", "high"]}


def through_an_agent(asynchronous):
    def ask(decider, **args):
        agent = with_decision_guards(
            create_agent(ScriptedModel([call("decide", **args), "No luck."]), [decide_tool(decider)])
        )
        given = {"messages": "What is the matter?"}
        result = asyncio.run(agent.ainvoke(given)) if asynchronous else agent.invoke(given)
        assert [verdict for verdict in verdicts(result) if verdict.action in ("review", "block")] == []
        return result["messages"][2].status == "error", result["messages"][2].text

    return ask


def through_mcp(decider, **args):
    add_decide_tool(server := FastMCP("judgements", log_level="ERROR"), decider)

    async def ask():
        async with create_connected_server_and_client_session(server) as client:
            [listed] = (await client.list_tools()).tools
            assert (listed.annotations.readOnlyHint, listed.inputSchema["required"]) == (True, ["state", "questions"])
            return await client.call_tool(listed.name, args)

    result = asyncio.run(ask())
    return result.isError, result.content[0].text


@pytest.fixture(params=[through_an_agent(False), through_an_agent(True), through_mcp], ids=["sync", "async", "mcp"])
def ask(request):
    return request.param


def test_answers_come_with_confidence_and_warnings_and_the_state_is_masked(ask):
    decider = Static({"urgent": 0.6, "team": "app", "harm": 1})
    failed, text = ask(decider, state=f"It is down. Key: {token()}", questions=[URGENT, TEAM, HARM])
    answers, [warning] = json.loads(text)["answers"], json.loads(text)["warnings"]
    assert (failed, answers["urgent"]["confidence"], answers["team"]["choice"], answers["harm"]["score"]) == (
        False,
        0.2,
        "app",
        1,
    )
    assert warning.startswith("team: Q006")
    assert token() not in repr(decider.requests)


@pytest.mark.parametrize(
    ("state", "questions", "problem"),
    [
        ("Hi", [URGENT, {**TEAM, "options": []}], "'team' is a choice"),
        ("Hi", [URGENT, {**HARM, "options": list("abcdefghijk")}], "from 2 to 10"),
        ("Hi", [URGENT, {**TEAM, "type": "essay"}], "noul"),
        ("Hi", [URGENT, URGENT], "used more than once"),
        ("Hi", [], "from 1 to 32"),
        ("Hi", [{**URGENT, "id": f"q{n}"} for n in range(33)], "not 33"),
        ("word " * 13_000, [URGENT], "the limit is 60000"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_bad_call_is_refused_whole_with_its_reason(ask, state, questions, problem):
    failed, text = ask(decider := Static(), state=state, questions=questions)
    assert (failed, decider.requests) == (True, [])
    assert problem in text


def test_a_failing_decider_is_an_error_that_the_model_can_read(ask):
    failed, text = ask(Down(), state="Hi", questions=[URGENT])
    assert (failed, "There is no answer" in text) == (True, True)


def test_a_malformed_call_is_an_error_message_that_echoes_nothing():
    arguments = {"state": [token()], "questions": [URGENT | {"type": "bool"}]}
    message = decide_tool(Static()).invoke({"type": "tool_call", "id": "1", "name": "decide", "args": arguments})
    assert (message.status, "questions.0.type" in message.text, token()[:12] in message.text) == ("error", True, False)
