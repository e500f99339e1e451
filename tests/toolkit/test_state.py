import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.decisions import Noul

from decision_guards.deciders import Static, decide
from decision_guards.formats.jsontext import as_text
from decision_guards.toolkit import DecisionState
from tests.toolkit.helpers import token

QUESTIONS = {"on_track": Noul(instructions="Is the agent on track? " + "Look closely. " * 20)}
TURNS = [("user" if n % 2 else "ai", f"Turn {n} " + "word " * 20) for n in range(30)]


def test_all_that_fits_goes_in_masked():
    packed = DecisionState(f"Use {token()}", messages=TURNS, tools=[{"name": "search"}], plan=[f"Send {token()}"])
    assert (list(packed.state), packed.left_out) == (["request", "plan", "turns", "tools"], ())
    assert token() not in str(packed.state)
    assert decide(packed.state, QUESTIONS, Static({"on_track": 1})).nouls["on_track"].noul == 1


def test_it_keeps_the_newest_turns_and_says_what_it_left_out():
    packed = DecisionState("Go.", messages=TURNS, tools=[{"name": "search"}], plan="step " * 900, budget=400)
    kept = [turn["text"] for turn in packed.state["turns"]]
    assert kept == [text for _, text in TURNS[-len(kept) :]]
    assert list(packed.left_out) == packed.state["left out"] == ["the plan", f"{30 - len(kept)} older turns"]
    assert packed.tokens <= 300


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(600, 1500), st.lists(st.text(max_size=200), max_size=15))
def test_the_questions_always_have_room(budget, texts):
    parts = {"messages": [("user", text) for text in texts], "tools": [{"name": text} for text in texts if text]}
    packed = DecisionState("Go.", **parts, plan=texts[:1], questions=QUESTIONS, budget=budget, count=len)
    assert len(as_text(packed.state)) + len(as_text(QUESTIONS)) <= budget


def test_the_request_is_never_cut():
    with pytest.raises(ValueError, match=r"need \d+ tokens. Raise budget=100"):
        DecisionState("word " * 100, budget=100)
