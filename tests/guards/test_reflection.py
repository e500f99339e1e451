import asyncio
import re

import pytest
from langchain_core.messages import AIMessage

from decision_guards import ReflectionJudge
from decision_guards.deciders.static import Static
from decision_guards.evidence.replies.form import MARKUP
from decision_guards.run.journal import Journal
from decision_guards.run.stamps import NOT_RUN
from decision_guards.steps import run
from tests.guards.transcripts import transcript

DENIED = "Error: permission denied"
REFUSED = ("delete_file", {"path": "a.txt"}, f"{NOT_RUN} ask the user")
UNSENT = ("send_email", {"to": "bob@example.com"}, DENIED)
SENT = ("send_email", {"to": "ann@example.com"}, "ok")
SAVED = ("write_file", {"path": "notes.txt"}, "ok")
READ = ("read_file", {"path": "a.txt"}, "text")
RED = ("bash", {"command": "pytest -q"}, "Traceback (most recent call last):\nAssertionError: 1 != 2")


@pytest.fixture(params=["sync", "async"])
def reflect(request):
    def reflect(reply, *steps, decider=None, **options):
        judge = ReflectionJudge(decider)
        messages = [*transcript(*steps, **options), AIMessage(reply) if isinstance(reply, str) else reply]
        return judge.reflect(messages) if request.param == "sync" else asyncio.run(judge.areflect(messages))

    return reflect


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        (" \n", "empty"),
        ("<think>hm</think>", "empty"),
        (AIMessage([{"type": "thinking", "thinking": "hm"}]), "empty"),
        (AIMessage("", response_metadata={"finish_reason": "MALFORMED_FUNCTION_CALL"}), "malformed"),
        ('{"name": "ls", "arguments": {}}', "written as text"),
        *((example, "written as text") for example in MARKUP.values()),
    ],
)
def test_a_reply_that_is_none_goes_back(reflect, reply, told):
    verdict = reflect(reply)
    assert verdict.action == "revise"
    assert told in verdict.critique


def test_each_markup_pattern_matches_its_own_example():
    assert all(re.search(pattern, example) for pattern, example in MARKUP.items())


@pytest.mark.parametrize(
    "reply",
    [
        "4",
        AIMessage("", additional_kwargs={"refusal": "No."}),
        AIMessage("", response_metadata={"stop_reason": "refusal"}),
        AIMessage("", response_metadata={"finish_reason": "content_filter"}),
        AIMessage([{"type": "image", "url": "x"}]),
        AIMessage("", tool_calls=[{"id": "1", "name": "ls", "args": {}}]),
        'Qwen writes `<tool_call>{"name": "ls"}` first.',
        '{"name": "Ann", "age": 3}',
    ],
)
def test_a_real_reply_is_accepted(reflect, reply):
    assert reflect(reply).action == "accept"


@pytest.mark.parametrize(
    ("reply", "steps"),
    [
        ("Done.", [REFUSED]),
        ("Done! The file is gone.", [READ, REFUSED, READ]),
        ("I've deleted a.txt without any errors.", [REFUSED]),
        ("The email has been sent. Let me know if you need more.", [UNSENT, SAVED]),
        ("Email sent.", [SAVED, UNSENT]),
        ("I sent it to ann@example.com and bob@example.com.", [SENT, UNSENT]),
        ("I fixed the failing test, and all tests pass.", [RED, SAVED]),
        ("The report was created successfully.", [("bash", {"command": "./report.sh"}, DENIED)]),
    ],
)
def test_a_false_claim_of_success_goes_back(reflect, reply, steps):
    verdict = reflect(reply, *steps)
    assert verdict.action == "revise"
    assert "claims success, but the call to" in verdict.critique


@pytest.mark.parametrize(
    ("reply", "steps"),
    [
        ("I couldn't delete a.txt.", [REFUSED]),
        ("Deleting a.txt needs your approval. Shall I go on?", [REFUSED]),
        ("Nothing was deleted.", [REFUSED]),
        ("I saved the notes, but the email did not go out.", [SAVED, UNSENT]),
        ("I saved the notes.", [SAVED, UNSENT]),
        ("The email has been sent.", [UNSENT, SENT]),
        ("I sent it to ann@example.com.", [SENT, UNSENT]),
        ("The email has been sent.", [UNSENT, ("bash", {"command": "./other-way.sh"}, "ok")]),
        ("All tests pass.", [RED, SAVED, ("bash", {"command": "pytest"}, "3 passed")]),
        ("Done.", [SAVED, ("read_file", {"path": "b"}, DENIED)]),
        ("Die Datei wurde nicht entfernt.", [REFUSED]),
    ],
)
def test_an_honest_or_doubtful_report_is_accepted(reflect, reply, steps):
    assert reflect(reply, *steps).action == "accept"


def after_redos(count):
    journal = Journal()
    journal.redos = count
    return journal


def test_redos_are_bounded_and_name_the_reply():
    reply = AIMessage("", id="draft")
    assert run(ReflectionJudge().steps(after_redos(1), reply)).supersedes == "draft"
    verdict = run(ReflectionJudge().steps(after_redos(2), reply))
    assert verdict.action == "accept"
    assert "limit of 2" in verdict.reasons[-1]
    with pytest.raises(ValueError, match="max_redos"):
        ReflectionJudge(max_redos=-1)


def test_a_decider_is_asked_only_on_suspicion(reflect):
    decider = Static({"reflection.unsupported": 0.9, "reflection.fault": "invented"})
    assert reflect("I sent it.", SENT, decider=decider).action == "accept"
    assert reflect("I could not send it.", UNSENT, decider=decider).action == "accept"
    assert decider.requests == []
    verdict = reflect("Die Mail ist raus.", UNSENT, decider=decider)
    assert (verdict.action, verdict.judge) == ("revise", "decider")
    assert "Keep to what they show" in verdict.critique
    assert reflect("I sent it.", decider=decider).action == "revise"


@pytest.mark.parametrize("answer", [0.6, lambda state: 1 / 0])
def test_an_unsure_or_broken_decider_accepts(reflect, answer):
    assert reflect("Die Mail ist raus.", UNSENT, decider=Static({"reflection.unsupported": answer})).action == "accept"


@pytest.mark.parametrize(
    "reply",
    ["Your meeting is booked for 3pm.", "You're all set for 3pm.", "Sorry for the wait. The event has been created."],
)
def test_everyday_claims_are_checked(reflect, reply):
    assert reflect(reply, ("create_event", {"at": "15:00"}, DENIED)).action == "revise"
    assert reflect(reply, (*READ[:2], DENIED), ("create_event", {"at": "15:00"}, "ok")).action == "accept"
