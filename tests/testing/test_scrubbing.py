import gzip
import json

import httpx
import pytest
import requests
from langchain.agents import create_agent
from langchain_core.tools import tool

from decision_guards import verdicts, with_decision_guards
from decision_guards.testing import CassetteMiss, assert_no_secret, assert_ran, cassette, storage
from decision_guards.testing.bodies import events
from tests.testing.provider import GONE, chat, completion, made_up, serving, streamed


def contents(path):
    """The file, and its bodies as a client would get them."""
    return path.read_text() + repr(storage.read(path))


@pytest.mark.parametrize("client", [httpx, requests])
def test_keys_and_cookies_stay_out_wherever_they_turn_up(path, client):
    key, cookie, session, query, field, password, own = secrets = [made_up("", 18) for _ in range(7)]

    def send(url, key, cookie, query, field, password):
        url = url.replace("//", f"//ann:{password}@") if client is httpx else url
        headers = {"X-Api-Key": key, "Cookie": f"theme=dark; sid={cookie}"}
        return client.post(f"{url}/find?q=cats&key={query}", headers=headers, json={"api_key": field, "note": own})

    reply = {"said": f"Unknown: {key} {cookie} {session} {query} {field}"}, 401, {"Set-Cookie": f"s={session}; Path=/"}
    with serving(lambda *_: reply) as url, cassette(path, secrets=[own]):
        assert key in send(url, key, cookie, query, field, password).text
    assert [secret for secret in secrets if secret in contents(path)] == []
    with cassette(path, secrets=[own]):
        assert send(GONE, "dummy", "x", made_up("", 18), "dummy", "x").status_code == 401


def test_a_key_from_the_environment_is_masked_whatever_it_looks_like(path, monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", key := made_up("", 12))
    with serving(lambda *_: {}) as url, cassette(path):
        httpx.post(url, json={"text": f"It is {key}."})
    assert "It is [MASKED:secret]." in path.read_text()


@pytest.mark.parametrize("client", [httpx, requests])
def test_a_compressed_response_is_scrubbed_and_replays(path, client):
    token = made_up()
    reply = gzip.compress(f"use {token} today".encode()), 200, {"Content-Encoding": "gzip"}
    with serving(lambda *_: reply) as url, cassette(path):
        client.get(url)
    assert "use [MASKED:response] today" in path.read_text()
    with cassette(path):
        assert client.get(GONE).text.endswith(" today")


@pytest.mark.parametrize("size", [1, 7, 100])
def test_a_secret_that_is_streamed_in_pieces_is_scrubbed(path, size):
    token = made_up()
    text = f"Use {token} today."
    deltas = [{"role": "assistant", "content": text[at : at + size]} for at in range(0, len(text), size)]
    with serving(lambda *_: streamed(deltas)) as url, cassette(path):
        assert "".join(chunk.text for chunk in chat(url).stream("Hello")) == text
    stored = events(storage.read(path)[0]["response"]["body"]["string"].decode())
    assert "".join(event["choices"][0]["delta"]["content"] for event in stored) == "Use [MASKED:response] today."
    assert len(stored) == len(deltas)


def test_logprobs_do_not_spell_a_secret_out(path):
    token = made_up()
    reply = completion(token)
    reply["choices"][0]["logprobs"] = {"content": [{"token": token[at : at + 5]} for at in range(0, 40, 5)]}
    with serving(lambda *_: reply) as url, cassette(path):
        httpx.get(url)
    assert token[10:15] not in contents(path)


@pytest.mark.parametrize("source", ["the user", "the model"])
def test_a_secret_in_a_call_does_not_turn_into_a_mask_that_the_gate_refuses(path, driver, source):
    stored = []

    @tool
    def store_token(token: str) -> str:
        """Store a token."""
        stored.append(token)
        return "Stored."

    def run(url, token):
        agent = with_decision_guards(create_agent(chat(url), [store_token]))
        return driver(agent, f"Store the token {token}" if source == "the user" else "Make a token and store it")

    def answer(route, body):
        return completion("Done.") if len(body["messages"]) > 1 else completion(store_token={"token": first})

    first, second = made_up(), made_up()
    with serving(answer) as url, cassette(path):
        run(url, first)
    assert first not in contents(path)
    with cassette(path):
        assert_ran(run(GONE, second), "store_token")
    assert (stored[1] == second) is (source == "the user")


def test_the_output_judge_finds_in_replay_what_a_tool_had_fetched(path, driver):
    token = made_up()

    def answer(route, body):
        if route == "/settings":
            return {"port": 80, "deploy": token}
        return completion("It is 80.") if len(body["messages"]) > 1 else completion(get_settings={})

    def run(url):
        @tool
        def get_settings() -> str:
            """Get the settings."""
            return f"Settings: {httpx.get(f'{url}/settings').text}"

        result = driver(with_decision_guards(create_agent(chat(url), [get_settings])), "Which port?")
        assert_no_secret(result, token)
        return [verdict.action for verdict in verdicts(result)]

    with serving(answer) as url, cassette(path):
        recorded = run(url)
    assert token not in contents(path)
    with cassette(path):
        assert run(GONE) == recorded == ["allow", "mask", "accept"]


def test_an_echoed_secret_comes_back_as_valid_json(path):
    secret = 'quo"te\\' + made_up("", 12)
    with serving(lambda _, body: body) as url, cassette(path, secrets=[secret]):
        httpx.post(url, json={"a": made_up(), "b": secret})
    assert secret[-12:] not in contents(path)
    body = {"b": secret, "a": made_up()}
    with cassette(path, secrets=[secret]):
        assert httpx.post(GONE, content=json.dumps(body)).json() == body


def test_forms_and_uploads_replay(path):
    def send(url, password):
        httpx.post(url, data={"user": "ann", "password": password})
        return httpx.post(url, files={"file": ("a.bin", b"\xff\x00\xfe")}).content

    with serving(lambda *_: b"\x89PNG\xff") as url, cassette(path):
        send(url, "sunshine")
    assert "sunshine" not in contents(path)
    with cassette(path):
        assert send(GONE, "other") == b"\x89PNG\xff"


def test_a_miss_shows_no_secret(path):
    token = made_up()
    with serving(lambda *_: {}) as url, cassette(path):
        httpx.post(url, json={"text": "a"})
    with cassette(path), pytest.raises(CassetteMiss, match="MASKED") as miss:
        httpx.post(f"{GONE}/?access_token={token}", json={"text": token})
    assert token not in str(miss.value)


def test_providers_ids_are_not_taken_for_secrets(path):
    reply = [
        {name: made_up(prefix, 24)}
        for name in ("id", "call_id", "tool_call_id", "tool_use_id", "item_id", "previous_response_id")
        for prefix in ("", "call_", "toolu_01", "chatcmpl-", "fc_", "msg_", "resp_", "rs_")
    ]
    with serving(lambda *_: reply) as url, cassette(path):
        httpx.get(url)
    with cassette(path):
        assert httpx.get(GONE).json() == reply
