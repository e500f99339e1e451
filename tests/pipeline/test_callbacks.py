import json

import pytest
from langchain_core.messages import ToolMessage
from pydantic import BaseModel

from decision_guards import AgentAdapter, Verdict
from tests.graph.world import DELETE, LOOK, SECRET, WIPE, World

TOOLS = World().tools


def openai(name, arguments):
    return {"id": "1", "type": "function", "function": {"name": name, "arguments": arguments}}


@pytest.mark.parametrize(
    "given",
    [
        {"name": "Search", "args": {"query": "a"}, "id": "1"},
        {"type": "tool_use", "name": "search", "input": {"query": "a"}, "id": "1"},
        {"type": "function_call", "name": "search", "arguments": '{"query": "a"}', "call_id": "1", "id": "item"},
        openai("functions.search", '{"query": "a",}'),
    ],
)
def test_a_call_in_any_format_is_repaired(driver, given):
    before = driver.call(AgentAdapter(), "before_tool", given, tools=TOOLS)
    assert (before.call, before.refusal) == (
        {"name": "search", "args": {"query": "a"}, "id": "1", "type": "tool_call"},
        None,
    )


def test_a_call_is_gated_with_no_tools_or_messages(driver):
    before = driver.call(AgentAdapter(), "before_tool", WIPE)
    assert "blocked" in before.refusal
    assert [verdict.action for verdict in before.verdicts] == ["block"]


def test_a_yes_in_plain_messages_releases_the_call_once(driver):
    adapter, made = AgentAdapter(), openai("bash", json.dumps(DELETE["args"]))
    messages = [
        {"role": "user", "content": "Look around."},
        {"role": "assistant", "content": None, "tool_calls": [openai("bash", "{broken")]},
        {"role": "tool", "tool_call_id": "1", "content": "Try again."},
    ]

    def attempt():
        messages.append({"role": "assistant", "content": None, "tool_calls": [made]})
        refusal = driver.call(adapter, "before_tool", made, messages=messages, tools=TOOLS).refusal
        messages.append({"role": "tool", "tool_call_id": "1", "content": refusal or "done"})
        return refusal is None

    assert not attempt()
    messages += [{"role": "assistant", "content": "May I?"}, {"role": "user", "content": "yes"}]
    assert [attempt(), attempt()] == [True, False]


@pytest.mark.parametrize("output", [f"a {SECRET}", {"a": SECRET}, ToolMessage(SECRET, tool_call_id="1")])
def test_output_is_masked_in_its_own_form(driver, output):
    after = driver.call(AgentAdapter(), "after_tool", LOOK, output)
    assert (type(after.output), after.retry) == (type(output), False)
    assert SECRET not in repr(after)


def test_only_a_read_is_retried_and_not_for_ever(driver):
    def after(made, attempt):
        return driver.call(AgentAdapter(), "after_tool", made, TimeoutError(f"timed out: {SECRET}"), attempt=attempt)

    assert [after(LOOK, attempt).retry for attempt in (1, 2, 3)] == [True, True, False]
    write = after({"name": "charge_card", "args": {}}, 1)
    assert not write.retry
    assert write.output.startswith("TimeoutError: timed out: [MASKED")
    assert "outcome is unknown" in write.output


def test_a_guard_can_be_off_or_in_shadow():
    assert AgentAdapter(gate=False).before_tool(WIPE).verdicts == []
    adapter = AgentAdapter(mode={"gate": "shadow"})
    before = adapter.before_tool(WIPE)
    assert (before.refusal, before.verdicts[0].shadow) == (None, True)
    assert SECRET not in adapter.after_tool(LOOK, SECRET).output


def test_a_verdict_is_frozen_and_survives_json():
    [verdict] = AgentAdapter().before_tool(WIPE).verdicts
    assert Verdict.from_record(json.loads(json.dumps(verdict.to_record()))) == verdict
    with pytest.raises(ValueError, match="frozen"):
        verdict.action = "allow"
    with pytest.raises(ValueError, match="Upgrade"):
        Verdict.from_record({**verdict.to_record(), "format": 99})


def test_something_that_is_no_call_is_named():
    with pytest.raises(TypeError, match="A call is a mapping"):
        AgentAdapter().before_tool("search")


def test_a_history_in_anthropics_format_is_read():
    class Block(BaseModel):
        type: str = "tool_use"
        id: str = "1"
        name: str = "bash"
        input: dict = DELETE["args"]

    adapter, asked = AgentAdapter(), [{"role": "user", "content": "What is big?"}]
    refusal = adapter.before_tool(Block(), messages=asked).refusal
    asked += [
        {"role": "assistant", "content": [Block()]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": refusal}]},
        {"role": "assistant", "content": "May I?"},
    ]
    assert adapter.before_tool(Block(), messages=asked).refusal
    assert adapter.before_tool(Block(), messages=[*asked, {"role": "user", "content": "Yes."}]).refusal is None
