import json
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.decisions import Box, Choice, Noul, NoulCriteria, Score
from langchain_core.messages import HumanMessage

from decision_guards.deciders import DeciderError
from decision_guards.deciders.answers import check_answers
from decision_guards.deciders.protocol import read_response, write_request
from tests.deciders.helpers import ALL, CHOICE, NOUL, SCORE


def read(questions, **answer):
    ((name, question),) = questions.items()
    return read_response({"answers": {name: {"type": question.type, **answer}}}, questions, "m").answers[name]


def test_a_noul_has_both_criteria_or_none():
    questions = NOUL | {"b": Noul(instructions="B?", criteria=NoulCriteria(true="It is."))}
    written = json.loads(write_request("m", "s", questions))["questions"]
    assert written["urgent"] == {"type": "noul", "instructions": "Is this urgent?"}
    assert written["b"]["criteria"] == {"true": "It is.", "false": "Otherwise."}


def test_any_state_becomes_strict_json():
    state = {"said": [HumanMessage("hi", id="1")], 1: float("nan"), "day": date(2030, 1, 2), "odd": ("\ud800", b"x")}
    assert json.loads(write_request("m", state, NOUL))["state"] == {
        "said": [{"role": "user", "content": "hi"}],
        "1": "nan",
        "day": "2030-01-02",
        "odd": ["?", "x"],
    }


@pytest.mark.parametrize(
    ("state", "questions", "cause"),
    [
        (None, NOUL, "state must be"),
        ("s", {}, "at least one"),
        ("s", {"q": Box(instructions="Where?")}, "is a Box"),
        ("s", {"q": Choice(instructions="?", criteria=dict.fromkeys(map(str, range(256))))}, "256 options"),
        ("s", {"q": Score(instructions="?", criteria=list("abcdefghijk"))}, "11 levels"),
    ],
)
def test_what_the_protocol_cannot_carry_is_refused_before_sending(state, questions, cause):
    with pytest.raises(DeciderError, match=cause):
        write_request("m", state, questions)


def test_rounding_and_bare_integers_are_accepted():
    assert read(NOUL, noul=1).noul == 1
    assert read(CHOICE, choice="other", probabilities={"Billing": 0.48, "Café": 0, "other": 0.47}).choice == "other"
    assert read(SCORE, score=1.35, probabilities={"0": 0, "1": 0.64, "2": 0.35}, confidence=0).confidence == 0


def test_no_certainty_is_made_up_for_what_openrouter_leaves_out():
    assert read(CHOICE, choice="other").confidence == 0
    assert read(CHOICE, choice="other", confidence=0.7).probabilities["other"] == pytest.approx(0.8)
    score = read(SCORE, score=1.25)
    assert (score.score, score.confidence, score.probabilities) == (1.25, 0, {0: 0, 1: 0.75, 2: 0.25})


@pytest.mark.parametrize("value", [7, -0.1, True, "0.5", None, float("nan"), [1], 10**400])
def test_a_noul_must_be_a_probability(value):
    with pytest.raises(DeciderError, match="no probability"):
        read(NOUL, noul=value)


def test_a_refusal_is_named():
    with pytest.raises(DeciderError, match="refusal"):
        read(NOUL, type="refusal")


WORDS = st.sampled_from(["other", "Billing", "0", "1", "2", "input_tokens"])
LEAVES = st.none() | st.booleans() | st.floats() | st.sampled_from([0, 1, 0.5, 2]) | WORDS
JUNK = LEAVES | st.lists(LEAVES, max_size=2) | st.dictionaries(WORDS, LEAVES, max_size=3)
FIELDS = st.dictionaries(st.sampled_from(["noul", "choice", "score", "confidence", "probabilities", "legend"]), JUNK)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.sampled_from(list(ALL)), FIELDS, JUNK)
def test_any_body_gives_a_valid_answer_or_a_decider_error(name, fields, junk):
    questions = {name: ALL[name]}
    body = {"answers": {name: {"type": ALL[name].type, **fields}}, "usage": junk, "model": junk}
    try:
        response = read_response(body, questions, "m")
    except DeciderError:
        return
    assert check_answers(questions, response) is response
