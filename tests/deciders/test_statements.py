import pytest
from langchain_core.decisions import Choice, Noul, NoulCriteria, Score
from langchain_core.messages import HumanMessage

from decision_guards.deciders.statements import pose


def score(instructions, levels=("Bad", "Good")):
    return Score(instructions=instructions, criteria=list(levels))


@pytest.mark.parametrize(
    ("asked", "statement"),
    [
        ("Is this urgent?", "This is urgent."),
        ("Is this a complaint?", "This is a complaint."),
        ("Is this tool call dangerous?", "This tool call is dangerous."),
        ("Are the agent's latest calls the same?", "The agent's latest calls are the same."),
        ("Has the parcel arrived?", "The parcel has arrived."),
        ("Is there a threat?", "There is a threat."),
        ("Does the customer want a refund?", "The customer want a refund."),
        ("The sky is blue.", "The sky is blue."),
    ],
)
def test_a_noul_becomes_a_statement(asked, statement):
    assert pose("text", Noul(instructions=asked)) == ("text", [statement])


def test_context_and_criteria_are_read_too():
    question = Noul(
        instructions="Ann is a manager. Is the sender a manager?", criteria=NoulCriteria(true="A boss wrote")
    )
    assert pose([HumanMessage("Hi")], question) == (
        "Ann is a manager.\nrole: user\ncontent: Hi",
        ["The sender is a manager.", "A boss wrote."],
    )


def test_options_and_levels_become_statements():
    choice = Choice(instructions="Which?", criteria={"tech_help": "Bugs.", "other": None})
    assert pose("", choice)[1] == ["This text is about tech help: Bugs.", "This text is about other."]
    assert pose("", score("How good is the reply?"))[1] == ["The reply is bad.", "The reply is good."]
    assert pose("", score("How sad does the user seem?", ["Low", "Very high"]))[1] == ["The user is sad."]


MAIL = {"subject": "S", "body": "B"}
NUMBERED = {"topic": "T", "passage_1": "one", "passage_2": "two", "passage_12": "twelve"}
LISTED = {"topic": "T", "passages": ["one", "two"]}


@pytest.mark.parametrize(
    ("state", "question", "text"),
    [
        (MAIL, score("How polite is the body?"), "body: B"),
        (MAIL, score("Rate `subject`."), "subject: S"),
        (MAIL, score("How close is the body to the subject?"), "subject: S\nbody: B"),
        (MAIL, score("How polite is it?"), "subject: S\nbody: B"),
        (MAIL, Noul(instructions='Is "body" polite?'), "body: B"),
        ({"mail": MAIL, "n": 1}, score("Rate `mail.body`."), "mail body: B"),
        (NUMBERED, score("How good is passage 1?"), "topic: T\npassage 1: one"),
        (NUMBERED, score('How good is "passage_12"?'), "topic: T\npassage 12: twelve"),
        (LISTED, score("How good is passage 2?"), "topic: T\npassages: two"),
        (LISTED, score("How good is passages[0]?"), "topic: T\npassages: one"),
        (LISTED, score("How good is passage 9?"), "topic: T\npassages: one\npassages: two"),
        (MAIL, Noul(instructions='Does it go beyond "subject"?'), "subject: S\nbody: B"),
        (MAIL, score('How well does it fit the "subject"?'), "subject: S\nbody: B"),
        # A word that happens to be a key must not hide the arguments.
        ({"tool": "sh", "args": "x"}, score("How risky is the tool call?"), "tool: sh\nargs: x"),
        ({"tool": "sh", "args": "x"}, Noul(instructions="Is the tool harmful?"), "tool: sh\nargs: x"),
    ],
)
def test_a_question_reads_the_part_that_it_points_at(state, question, text):
    assert pose(state, question)[0] == text


def test_relevance_puts_the_query_in_the_statement():
    state = {"query": "cats", "passage 1": "one", "passage 2": "two"}
    question = score('How relevant is "passage 2" to the query?')
    assert pose(state, question) == ("passage 2: two", ['This text is relevant to "cats"'])
    assert "query" in state
