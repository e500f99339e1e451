"""Each provider's real LangChain package, against a server on loopback that speaks its wire format."""

import json
from contextlib import contextmanager

import boto3
import pytest
from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
from langchain_aws import ChatBedrockConverse
from langchain_google_genai import ChatGoogleGenerativeAI
from langchain_openai import custom_tool

from decision_guards import coverage, verdicts, with_decision_guards
from tests.graph.world import SECRET, World
from tests.testing.provider import chat, serving

# A reply is its text, its calls as (id, name, arguments), and the provider's reason for ending it.


def openai_reply(text, calls, end):
    made = [{"id": i, "type": "function", "function": {"name": n, "arguments": json.dumps(a)}} for i, n, a in calls]
    message = {"role": "assistant", "content": text, "tool_calls": made or None}
    return {"model": "m", "choices": [{"index": 0, "message": message, "finish_reason": end or "stop"}]}


def responses_reply(text, calls, end):
    said = {"type": "message", "id": "m", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
    made = [
        {"id": f"item_{id}", "call_id": id, "name": name}
        | (
            {"type": "custom_tool_call", "input": args}
            if isinstance(args, str)
            else {"type": "function_call", "arguments": json.dumps(args)}
        )
        for id, name, args in calls
    ]
    ending = {"status": "incomplete", "incomplete_details": {"reason": end}} if end else {"status": "completed"}
    return {"model": "m", "created_at": 0, "output": made or [said], **ending}


def anthropic_reply(text, calls, end):
    blocks = [{"type": "tool_use", "id": id, "name": name, "input": args} for id, name, args in calls]
    content, usage = blocks or [{"type": "text", "text": text}], {"input_tokens": 1, "output_tokens": 1}
    return {"model": "m", "role": "assistant", "content": content, "stop_reason": end, "usage": usage}


def bedrock_reply(text, calls, end):
    blocks = [{"toolUse": {"toolUseId": id, "name": name, "input": args}} for id, name, args in calls]
    return {
        "output": {"message": {"role": "assistant", "content": blocks or [{"text": text}]}},
        "stopReason": end or "end_turn",
        "usage": {"inputTokens": 1, "outputTokens": 1, "totalTokens": 2},
        "metrics": {"latencyMs": 1},
    }


def gemini_reply(text, calls, end):
    parts = [{"functionCall": {"name": name, "args": args}} for _, name, args in calls] or [{"text": text}]
    return {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": end or "STOP"}]}


def bedrock(url):
    where = {"region_name": "eu-west-1", "endpoint_url": url, "aws_access_key_id": "a", "aws_secret_access_key": "b"}
    runtime, control = (boto3.client(service, **where) for service in ("bedrock-runtime", "bedrock"))
    return ChatBedrockConverse(model="amazon.nova-pro-v1:0", client=runtime, bedrock_client=control)


PROVIDERS = {
    "openai": (openai_reply, chat),
    "responses": (responses_reply, lambda url: chat(url, use_responses_api=True)),
    "anthropic": (anthropic_reply, lambda url: ChatAnthropic(model="m", base_url=url, api_key="k", max_tokens=99)),
    "bedrock": (bedrock_reply, bedrock),
    "gemini": (gemini_reply, lambda url: ChatGoogleGenerativeAI(model="gemini-2.5-pro", base_url=url, api_key="k")),
}
DONE = ("Here.", [], None)


@pytest.fixture(autouse=True)
def no_metadata_service(monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


@contextmanager
def model_of(provider, *replies):
    """The model, and the requests that it sends."""
    (wire, build), sent = PROVIDERS[provider], []

    def answer(path, body):
        sent.append(body)
        return {"id": f"reply_{len(sent)}", **wire(*replies[min(len(sent), len(replies)) - 1])}

    with serving(answer) as url:
        yield build(url), sent


def calling(name, args, id="c1", end=None):
    return "", [(id, name, args)], end


@pytest.mark.parametrize("provider", PROVIDERS)
def test_the_provider_gets_the_mended_call_the_refusal_and_no_secret_or_stamp(driver, provider):
    world, slip = World(), calling("Search", {"query": "weather"})
    replies = slip, calling("bash", {"command": "rm -r /srv/reports"}, "c2"), calling("read_settings", {}, "c3"), DONE
    with model_of(provider, *replies) as (model, sent):
        driver(with_decision_guards(create_agent(model, world.tools)), "Weather?")
    assert world.ran == [("search", "weather"), ("read_settings",)]
    last = json.dumps(sent[-1])
    assert "needs the user's approval" in last
    assert not any(unwanted in last for unwanted in (SECRET, "decision_guards", '"Search"'))


@pytest.mark.parametrize(
    ("provider", "end"),
    [
        ("openai", "length"),
        ("openai", "content_filter"),
        ("responses", "max_output_tokens"),
        ("anthropic", "model_context_window_exceeded"),
        ("anthropic", "refusal"),
        ("bedrock", "guardrail_intervened"),
        ("gemini", "MAX_TOKENS"),
    ],
)
def test_a_call_that_was_cut_off_does_not_run(driver, provider, end):
    world = World()
    with model_of(provider, calling("search", {"query": "wea"}, end=end), DONE) as (model, _):
        result = driver(with_decision_guards(create_agent(model, world.tools)), "Weather?")
    assert (world.ran, verdicts(result)[0].action) == ([], "unrepairable")


@pytest.mark.parametrize(
    ("provider", "end", "requests"),
    [("openai", "content_filter", 1), ("responses", "content_filter", 1), ("gemini", "SAFETY", 1), ("openai", None, 2)],
)
def test_an_empty_reply_is_asked_for_again_unless_it_was_filtered(driver, provider, end, requests):
    with model_of(provider, ("", [], end), DONE) as (model, sent):
        driver(with_decision_guards(create_agent(model, World().tools)), "Hello")
    assert len(sent) == requests


def test_calls_that_share_an_id_get_one_each_in_the_payload(driver):
    twins = "", [("c1", "search", {"query": "a"}), ("c1", "search", {"query": "b"})], None
    with model_of("anthropic", twins, DONE) as (model, sent):
        driver(with_decision_guards(create_agent(model, World().tools)), "Look up a and b.")
    _, made, answered = (message["content"] for message in sent[-1]["messages"])
    assert [block["id"] for block in made] == [block["tool_use_id"] for block in answered]
    assert len({block["id"] for block in made}) == 2


@custom_tool
def shell(command: str) -> str:
    """Run a shell command."""
    return f"bash: {command}: command not found" if command == "frob" else "a.txt"


@pytest.mark.parametrize(
    ("commands", "told"),
    [
        (["rm -rf data"], "needs the user's approval"),
        (["frob"], "[decision-guards]"),
        (["ls"] * 3, "[decision-guards]"),
    ],
    ids=["hold", "advice", "nudge"],
)
def test_a_custom_tool_is_answered_in_its_own_form(driver, commands, told):
    replies = [calling("shell", command, f"c{n}") for n, command in enumerate(commands)]
    with model_of("responses", *replies, DONE) as (model, sent):
        driver(with_decision_guards(create_agent(model, [shell])), "Fix the test.")
    assert sent[-1]["input"][-1]["type"] == "custom_tool_call_output"
    assert told in sent[-1]["input"][-1]["output"]


def test_the_providers_own_tools_are_reported_as_a_gap():
    with model_of("responses", DONE) as (model, _):
        guarded = with_decision_guards(create_agent(model, [*World().tools, {"type": "apply_patch"}]))
    assert ["apply_patch" in gap for gap in coverage(guarded).gaps] == [True]
