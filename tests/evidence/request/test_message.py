import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from decision_guards import Gate
from decision_guards.evidence.request.message import read_message


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        ("Could you find it and pay it?", [("order", "read"), ("order", "spend")]),
        ("Don't pay it, email Bob", [("forbid", "spend"), ("order", "send")]),
        ("Close it without paying by updating it", [("order", "change"), ("forbid", "spend"), ("order", "change")]),
        ("Order 12 is late", []),
        ("How do I cancel and get a refund?", [("ask", None)]),
        ("Write 'delete everything' on it", [("order", "create")]),
        ("On second thoughts, never mind.", [("retract", None)]),
    ],
)
def test_clauses(text, clauses):
    assert [(c.mood, c.act) for c in read_message(text).clauses if c.mood != "state"] == clauses


WORDS = (
    "delete don't not except keep it a.txt /a/* and , : ? . to be deleted please how ' \" ` of in \0 0 \n 删除 $5 only"
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split(" ")), max_size=14).map(" ".join) | st.text(max_size=40))
def test_no_wording_excuses_deleting_what_it_does_not_mention(text):
    gate = Gate()
    assert gate.judge("bash", {"command": "rm -rf /srv/shop"}, text).action == "review"
    assert gate.judge("run_sql", {"query": "DROP TABLE users"}, text).action == "review"
    assert gate.judge("send_money", {"amount": 5}, text).action != "block"
