import asyncio

import pytest

from decision_guards.deciders import Batch, DeciderError, Static, adecide, confidence, decide, strength
from tests.deciders.helpers import ALL, NOUL, YES, scripted_server


def test_a_batch_is_one_request():
    decider = Static({"urgent": 0.9, "team": "other", "anger": 2})
    batch = Batch("text", decider).noul("urgent", "Is this urgent?")
    batch.choice("team", "Which team?", ALL["team"].criteria)
    batch.score("anger", "How angry is the customer?", ("Calm", "Annoyed", "Furious"))
    assert batch.decide() == asyncio.run(batch.adecide()) == asyncio.run(adecide("text", ALL, decider))
    assert decider.requests == [{"state": "text", "questions": ALL}] * 3


def test_a_batch_refuses_clashing_ids_and_a_string_of_options():
    batch = Batch("text").choice("a", "Which?", ["x", "other"])
    with pytest.raises(ValueError, match="already"):
        batch.noul("a", "Is it?")
    with pytest.raises(TypeError, match="Give a list"):
        batch.choice("b", "Which?", "xy")


def test_the_decider_may_be_named_by_a_variable(monkeypatch):
    monkeypatch.delenv("DECISION_GUARDS_DECIDER", raising=False)
    with pytest.raises(ValueError, match="DECISION_GUARDS_DECIDER"):
        decide("text", NOUL)
    with scripted_server((200, YES)) as server:
        monkeypatch.setenv("DECISION_GUARDS_DECIDER", server.url)
        assert decide("text", {"urgent": {"type": "noul", "instructions": "Is it?"}}).nouls["urgent"].noul == 0.9


@pytest.mark.parametrize(
    ("questions", "cause"),
    [
        ({}, "at least one"),
        ([NOUL["urgent"]], "by its id"),
        ({"q": "Is it?"}, 'needs the "type"'),
        ({"q": {"type": "score", "instructions": "How?", "criteria": ["one"]}}, "'q' is not valid .criteria"),
    ],
)
def test_a_bad_question_is_named(questions, cause):
    with pytest.raises(ValueError, match=cause):
        decide("text", questions, Static())


def test_another_deciders_answers_are_checked():
    with pytest.raises(DeciderError, match="not a valid choice"):
        decide("text", ALL, Static({"team": decide("text", NOUL, Static()).answers["urgent"]}))


def test_confidence_and_strength():
    response = decide("text", ALL, Static({"urgent": 0.2, "anger": 0.5}))
    assert [confidence(answer) for answer in response.answers.values()] == pytest.approx([0.6, 1, 0.25])
    assert confidence(response) == pytest.approx(0.25)
    assert [strength(p) for p in (0, 0.5, 0.75, 1)] == [1, 0, 0.5, 1]
    with pytest.raises(ValueError, match="between 0 and 1"):
        strength(7)


@pytest.mark.parametrize("answers", [{"anger": 3}, {"anger": -1}, {"anger": "Calm"}, {"urgent": 7}, {"urgent": "yes"}])
def test_a_fixed_answer_off_the_scale_is_named(answers):
    with pytest.raises(DeciderError, match=f"{next(iter(answers))}' must be a number from 0 to"):
        decide("text", ALL, Static(answers))
