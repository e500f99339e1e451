import json
import math

import pytest
from langchain_core.decisions import Choice
from langchain_core.language_models import FakeListChatModel
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph

from decision_guards.deciders import ChatDecider, DeciderError
from tests.deciders.helpers import ALL, NOUL, both_ways, call_sync, hang, scripted_server

CLOSE = {"Connection": "close"}  # OpenAI's client cannot carry a connection from one event loop to the next
STATED = {
    "q1": {"answer": "no", "confidence": 0.9},
    "q2": {"answer": "Café", "confidence": 0.8},
    "q3": {"answer": "2", "confidence": 1},
}


def completion(text, *tokens):
    """A chat completion. Each token is a mapping from its alternatives to their probabilities."""
    ranked = [[{"token": word, "logprob": math.log(p)} for word, p in token.items()] for token in tokens]
    logprobs = {"content": [{**top[0], "top_logprobs": top} for top in ranked]} if tokens else None
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "logprobs": logprobs}
    usage = {"prompt_tokens": 10, "completion_tokens": 1, "total_tokens": 11}
    return 200, {"model": "chat-1.2", "choices": [{**choice, "finish_reason": "stop"}], "usage": usage}, CLOSE


def decider_for(server, **fields):
    return ChatDecider(ChatOpenAI(model="chat", base_url=server.url, api_key="none", max_retries=0), **fields)


def by_logprobs(handler):
    prompt = handler.body["messages"][-1]["content"]
    if "Is this urgent?" in prompt:
        return completion("**Yes", {"**": 1}, {"Yes": 0.5, " yes": 0.22, "No": 0.18, "Maybe": 0.1})
    return completion("B", {"B": 0.75, "A": 0.25}) if "Which team?" in prompt else completion("2", {"2": 0.5, "1": 0.5})


@both_ways
def test_logprobs_give_the_probabilities(call):
    with scripted_server(by_logprobs) as server:
        response = call(decider_for(server), questions=ALL)
    assert response.nouls["urgent"].noul == pytest.approx(0.8)
    assert response.choices["team"].probabilities == pytest.approx({"Billing": 0.25, "Café": 0.75, "other": 0})
    assert response.scores["anger"].score == pytest.approx(1.5)
    assert (response.model, response.usage["input_tokens"]) == ("chat-1.2", 30)
    assert response.provenance["team"] == {"calibrated": False, "method": "logprobs"}
    assert {request["body"]["top_logprobs"] for request in server.requests} == {20}


@both_ways
@pytest.mark.parametrize(
    ("first", "requests"),
    [
        (completion("no"), 3),
        ((400, {"error": {"message": "logprobs are not supported"}}, CLOSE), 3),
        (completion("Well", {"Well": 0.9, "yes": 0.1}), 4),  # it has logprobs, so they are tried again
    ],
)
def test_without_usable_logprobs_it_turns_to_structured_output(call, first, requests):
    stated = completion(json.dumps({"q1": STATED["q1"]}))
    with scripted_server(lambda handler: first if handler.body.get("logprobs") else stated) as server:
        decider = decider_for(server)
        responses = [call(decider) for _ in range(2)]
    assert [response.nouls["urgent"].noul for response in responses] == pytest.approx([0.1, 0.1])
    assert responses[0].provenance["urgent"] == {"calibrated": False, "method": "structured"}
    assert len(server.requests) == requests


@both_ways
def test_structured_output_takes_one_request_and_hides_the_ids(call):
    with scripted_server(completion(json.dumps(STATED))) as server:
        response = call(decider_for(server, method="structured"), questions=ALL)
    assert response.choices["team"].probabilities == pytest.approx({"Billing": 0.1, "Café": 0.8, "other": 0.1})
    assert response.scores["anger"].score == 2
    (request,) = server.requests
    assert "anger" not in json.dumps(request["body"])


def test_more_options_than_logprobs_cover_go_to_structured_output():
    questions = {"n": Choice(instructions="Which?", criteria=dict.fromkeys(map(str, range(30))))}
    with scripted_server(completion('{"q1": {"answer": "29", "confidence": 0}}')) as server:
        answer = call_sync(decider_for(server), questions=questions).choices["n"]
    assert (answer.choice, round(answer.confidence, 3), len(server.requests)) == ("29", 0, 1)


@both_ways
def test_a_model_with_no_tools_writes_json(call):
    decider = ChatDecider(FakeListChatModel(responses=[f"```json\n{json.dumps(STATED)}\n```"]))
    assert call(decider, questions=ALL).choices["team"].choice == "Café"


@pytest.mark.parametrize(
    "text",
    [
        "I think so.",
        "[]",
        '{"q1": {"answer": "perhaps", "confidence": 1}}',
        '{"q1": {"answer": "no", "confidence": 90}}',
        '{"q1": {"answer": "no"}}',
        '{"q1": {"answer": "no", "confidence": 0.9',
    ],
)
def test_nonsense_is_an_error(text):
    with pytest.raises(DeciderError, match="no valid answer to 'urgent'"):
        call_sync(ChatDecider(FakeListChatModel(responses=[text])))


@both_ways
def test_a_providers_error_is_named_and_not_repeated(call):
    with scripted_server((401, {"error": {"message": "private"}})) as server, pytest.raises(DeciderError) as raised:
        call(decider_for(server))
    assert "Authentication" in str(raised.value)
    assert "private" not in str(raised.value)


@both_ways
def test_a_silent_model_is_waited_for_only_twice(call):
    with scripted_server(hang) as server:
        decider = decider_for(server, timeout=0.1, method="structured")
        for ending in (r"0\.1 s\.$", r"0\.1 s\.$", "not be asked again"):
            with pytest.raises(DeciderError, match=ending):
                call(decider)


def test_its_chat_stays_out_of_the_users_message_stream():
    decider, heard = ChatDecider(FakeListChatModel(responses=[json.dumps(STATED)])), []
    builder = StateGraph(MessagesState).add_node("judge", lambda state: heard.append(call_sync(decider, "s", NOUL)))
    assert list(builder.add_edge(START, "judge").compile().stream({"messages": []}, stream_mode="messages")) == []
    assert len(heard) == 1


@both_ways
def test_a_sentence_about_the_domain_joins_the_instructions_and_the_version(call):
    with scripted_server(by_logprobs) as server:
        deciders = [decider_for(server, domain=domain) for domain in ("We run a pharmacy.", "We sell shoes.", "")]
        versions = [call(decider, questions=NOUL).model for decider in deciders]
    roles = [request["body"]["messages"][0]["content"] for request in server.requests]
    assert ["We run a pharmacy." in role for role in roles] == [True, False, False]
    assert len(set(versions)) == len({decider.model for decider in deciders}) == 3
    assert versions[2] == "chat-1.2"
