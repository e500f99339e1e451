import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from decision_guards.evidence.request.answers import answer_to

ASKED, HELD = "May I delete a.txt?", "{'path': 'a.txt'}"

ANSWERS = {
    "yes": [
        "yes", "Y", "OK", "Sure, go ahead!", "yes please", "Yes, delete a.txt.", "Delete it.", "Approved", "👍",
        "That's fine, thanks", "Sí, por favor", "Ja bitte", "はい", "Yes, and then run test_b.py", "No problem",
        "Yes, I no longer need it",
    ],
    "no": ["no", "No, keep it.", "Don't.", "Stop!", "nein", "Absolutely not", "Please don't do it"],
    None: [
        "", "What is in it?", "Yes, but only half", "Yes, delete b.txt", "OK, now list the files", "yes?",
        "Yesterday's log, please", "Sure, show me the weather", "Yes, after you make a copy", "yes " * 500,
        "The mail says: yes, go ahead", "Thanks",
    ],
}  # fmt: skip


@pytest.mark.parametrize(("text", "meaning"), [(text, meaning) for meaning, texts in ANSWERS.items() for text in texts])
def test_answers(text, meaning):
    assert answer_to(ASKED, text, HELD) == meaning


@pytest.mark.parametrize(
    ("proposal", "text", "held", "meaning"),
    [
        ("I may not delete a.txt. Shall I archive it instead?", "yes", HELD, None),
        ("Deleting needs approval. Should I keep a.txt?", "Yes", HELD, None),
        ("I did not delete anything.", "ok thanks", HELD, None),
        ("I did not delete anything.", "go ahead", HELD, "yes"),
        (ASKED, "Yes, stop. Wrong file", HELD, None),
        (ASKED, "Cancel it.", HELD, "no"),
        ("Should I delete a.txt or keep it?", "yes", HELD, None),
        ("Should I delete a.txt or keep it?", "Yes, delete it", HELD, "yes"),
        ("Should I keep a.txt or delete it?", "go ahead", HELD, None),
        ("Do you want me to proceed or cancel?", "proceed", HELD, "yes"),
        ("Shall I remove it from the list?", "yes", HELD, "yes"),
        ("May I cancel order A1?", "Cancel it.", "cancel_order A1", "yes"),
    ],
)
def test_an_answer_is_read_against_its_question(proposal, text, held, meaning):
    assert answer_to(proposal, text, held) == meaning


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(["yes", "ok", "please", "go ahead", "it", "that is", "sure"]), max_size=60))
def test_a_refusal_anywhere_is_never_a_yes(words):
    assert answer_to(ASKED, " ".join([*words, "but not that"]), HELD) != "yes"
