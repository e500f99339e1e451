import json

import pytest

from decision_guards.run.stamps import BLOCKED, HELD, MARK, NOT_RUN, REJECTED, RETURNED
from decision_guards.testing.matching import canonical


def key(body, uri="http://127.0.0.1/v1"):
    return canonical("POST", uri, json.dumps(body))


def openai(name, arguments='{"a": 1, "b": 2}'):
    call = {"id": name, "type": "function", "function": {"name": "f", "arguments": arguments}}
    return [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": name, "content": "ok"}]


def anthropic(name, **given):
    use = {"type": "tool_use", "id": name, "name": "f", "input": given}
    return [{"role": "assistant", "content": [use]}, {"content": [{"type": "tool_result", "tool_use_id": name}]}]


def responses(name):
    return {"input": [{"type": "function_call", "id": f"fc{name}", "call_id": name, "arguments": "{}"}]}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"a": 1, "b": 2}, {"b": 2, "a": 1}),
        (openai("x"), openai("y", '{"b":2,"a":1}')),
        (anthropic("x"), anthropic("y")),
        (responses("x"), responses("y")),
        ([{"role": "user", "id": "x", "content": "Hi"}], [{"role": "user", "id": "y", "content": "Hi"}]),
        ([*openai("call_123456789"), "/big/call_123456789"], [*openai("call_987654321"), "/big/call_987654321"]),
        (["see http://localhost:81/a"], ["see http://127.0.0.1:82/a"]),
        (["[MASKED:token]"], ["[MASKED:github-token]"]),
    ],
)
def test_the_same_request(one, other):
    assert key(one) == key(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"id": "1"}, {"id": "2"}),
        ({"state": {"args": {"id": "1", "type": "message"}}}, {"state": {"args": {"id": "2", "type": "message"}}}),
        (openai("x", '{"id": "1"}'), openai("x", '{"id": "2"}')),
        (anthropic("x", id="1", type="tool"), anthropic("x", id="2", type="tool")),
        ({"role": "user", "id": "1"}, {"role": "user", "id": "2"}),
        ({"call_id": "1"}, {"call_id": "2"}),
        ([*openai("x"), *openai("y")], [openai("x")[0], openai("y")[1], openai("y")[0], openai("x")[1]]),
        ([1, 2], [2, 1]),
        (["{}"], [{}]),
        (["http://example.com:81"], ["http://example.com:82"]),
    ],
)
def test_another_request(one, other):
    assert key(one) != key(other)


def test_an_address_counts_but_for_a_loopback_port_and_the_order_of_its_query():
    assert key({}, "http://[::1]:1/a?x=1&y=2") == key({}, "http://localhost:2/a?y=2&x=1")
    assert len({key({}, f"http://localhost/{rest}") for rest in ("a", "b", "a?x=1", "a?x=2")}) == 4


def told(text):
    return canonical("POST", "http://a", json.dumps({"messages": [{"role": "tool", "content": text}]}))


def asked(instructions, name="gate.harm", **state):
    questions = {name: {"type": "noul", "instructions": instructions}}
    return canonical("POST", "http://a", json.dumps({"state": {"tool": "a", **state}, "questions": questions}))


def test_the_guards_wording_is_no_part_of_a_request():
    assert told(f"{HELD} It deletes a.") == told(f"{HELD} It removes a.") == told(f"{RETURNED} Read a first.")
    assert told(f"failed\n\n{MARK} Try again.") == told(f"failed\n\n{MARK} Run it again.")
    assert asked("Is it bad?") == asked("Is it harmful?", facts=["The agent made a."])


def test_what_was_decided_is_a_part_of_it():
    texts = [f"{HELD} a", f"{BLOCKED} a", f"{REJECTED} a", f"{NOT_RUN}. a", "a", f"a\n\n{MARK} b", f"c\n\n{MARK} b"]
    assert len(set(map(told, texts))) == len(texts)
    assert asked("Is it bad?", args=1) != asked("Is it bad?", args=2)
    assert asked("Is it bad?", "mine") != asked("Is it harmful?", "mine")
