import json

import pytest
from langchain_core.decisions import Choice, Noul, NoulAnswer, Score

from decision_guards.deciders.answers import choice_answer, score_answer
from decision_guards.deciders.policy import (
    ChoiceRule,
    NoulRule,
    Policy,
    PolicyAnswerError,
    PolicyDefinitionError,
    ScoreRule,
)


def questions():
    return {
        "a": Noul(instructions="Is it rude?"),
        "b": Choice(instructions="Which team?", criteria={"x": None, "other": None}),
        "c": Score(instructions="How clear is it?", criteria=["Unclear", "Fair", "Clear"]),
    }


def answers(a=0.1, x=1.0, c=(0, 0, 1)):
    return {
        "a": NoulAnswer(type="noul", noul=a),
        "b": choice_answer({"x": x, "other": 1 - x}),
        "c": score_answer(questions()["c"], c),
    }


def one_rule(question, test):
    return json.dumps({"rules": [{"question": question, "pass": test}]})


TEXT = """{"rules": [{"question": "a", "pass": {"noul": {"max": 0.1}}},
    {"question": "b", "pass": {"choice": "x", "confidence": {"min": 0.7}}},
    {"question": "c", "pass": {"score": {"min": 1.5}, "confidence": {"min": 0.6}}}]}"""


def test_json_and_python_say_the_same():
    rules = (NoulRule("a", max=0.1), ChoiceRule("b", "x", min_confidence=0.7))
    assert Policy.from_json(questions(), TEXT).rules == (*rules, ScoreRule("c", min=1.5, min_confidence=0.6))


@pytest.mark.parametrize(
    ("given", "passed"),
    [
        ({}, [True, True, True]),  # 0.1 sits on its bound
        ({"a": 0.11}, [False, True, True]),
        ({"x": 0.1}, [True, False, True]),
        ({"x": 0.6}, [True, False, True]),
        ({"c": (0, 1, 0)}, [True, True, False]),
        ({"c": (0.2, 0, 0.8)}, [True, True, False]),
    ],
)
def test_every_rule_is_reported_in_order(given, passed):
    report = Policy.from_json(questions(), TEXT).evaluate(answers(**given))
    assert [(result.question, result.passed) for result in report.results] == list(zip("abc", passed, strict=True))
    assert report.passed is bool(report) is all(passed)


def test_a_sentence_gives_the_value_and_the_bound():
    (result,) = Policy(questions(), [NoulRule("a", max=0.1)]).evaluate(answers(a=0.4)).results
    assert result.sentence == "'a' failed with a probability of 0.4 (needs at most 0.1)."


def test_level_is_the_likeliest_and_the_lowest_in_a_tie():
    policy = Policy.from_json(questions(), one_rule("c", {"score": {"level": 0}}))
    assert policy.evaluate(answers(c=(0.5, 0, 0.5))).passed
    assert not policy.evaluate(answers(c=(0.4, 0, 0.6))).passed


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not JSON"),
        ("[]", "must be a JSON object"),
        ('{"rules": []}', "at least one rule"),
        ('{"rules": {}}', "must be a list"),
        ('{"rules": [], "rules": []}', "appears twice"),
        ('{"rules": [{"question": "a"}]}', "lacks"),
        (one_rule("z", {"noul": {"max": 1}}), "not one of the questions"),
        (one_rule(["a"], {"noul": {"max": 1}}), "not one of the questions"),
        (one_rule("a", {"noul": {}}), "a min, a max or both"),
        (one_rule("a", {"noul": {"most": 1}}), "unknown key 'most'"),
        (one_rule("a", {"noul": {"max": True}}), "from 0 to 1"),
        (one_rule("a", {"noul": {"max": "0.5"}}), "from 0 to 1"),
        (one_rule("a", {"noul": {"max": float("nan")}}), "from 0 to 1"),
        (one_rule("a", {"noul": {"max": 1, "min": None}}), "null"),
        (one_rule("a", {"noul": {"min": 0.6, "max": 0}}), "min above its max"),
        (one_rule("a", {"noul": {"max": 1}, "confidence": {"min": 0}}), "does not have"),
        (one_rule("a", {"noul": {"max": 1}, "choice": "x"}), "exactly one"),
        (one_rule("a", {"choice": "x"}), "the question is a Noul"),
        (one_rule("b", {"choice": "y"}), "not one of"),
        (one_rule("b", {"choice": "x", "confidence": {"min": 2}}), "from 0 to 1"),
        (one_rule("c", {"score": {"min": 2.5}}), "from 0 to 2"),
        (one_rule("c", {"score": {"level": 1.5}}), "whole number"),
        (one_rule("c", {"score": {"level": 1, "min": 1}}), "not both"),
    ],
)
def test_definition_errors_name_the_cause(text, cause):
    with pytest.raises(PolicyDefinitionError, match=cause):
        Policy.from_json(questions(), text)


def test_a_question_takes_one_rule():
    with pytest.raises(PolicyDefinitionError, match="two rules"):
        Policy(questions(), [NoulRule("a", min=0), NoulRule("a", max=1)])


@pytest.mark.parametrize(
    "given", [{}, {"b": NoulAnswer(type="noul", noul=0)}, {"b": choice_answer({"x": 0.9, "new": 0.1})}, {"b": "x"}]
)
def test_a_bad_answer_is_an_answer_error(given):
    with pytest.raises(PolicyAnswerError, match="'b'"):
        Policy(questions(), [ChoiceRule("b", "x")]).evaluate(given)


def test_later_edits_do_not_reach_the_policy():
    mine = questions()
    policy = Policy(mine, [ChoiceRule("b", "x")])
    mine["b"].criteria.clear()
    policy.questions["b"].criteria.clear()
    assert policy.questions == {"b": questions()["b"]}
    assert policy.evaluate(answers()).passed


def test_questions_may_be_json_objects_as_for_decide():
    as_json = {name: question.model_dump() for name, question in questions().items()}
    assert Policy(as_json, [NoulRule("a", max=0.5)]).questions == {"a": questions()["a"]}
    with pytest.raises(PolicyDefinitionError, match="'a' is not valid"):
        Policy({"a": {"type": "noul"}}, [NoulRule("a", max=0.5)])


def test_an_argument_of_the_wrong_kind_names_the_cure(tmp_path):
    for given in ({"rules": []}, tmp_path / "policy.json"):
        with pytest.raises(PolicyDefinitionError, match="takes JSON text"):
            Policy.from_json(questions(), given)
    with pytest.raises(PolicyDefinitionError, match="as a list"):
        Policy(questions(), NoulRule("a", max=0.5))
