"""A new call that repeats a send, a payment or a creation."""

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import before_model
from langchain_core.messages import RemoveMessage
from langchain_core.tools import StructuredTool, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint

from decision_guards import AgentAdapter, with_decision_guards
from decision_guards.testing import ScriptedModel, call
from tests.conftest import Driver
from tests.graph.shapes import Shape
from tests.receipts.desk import THREAD, Desk, refund

ASK, LOOK = "Refund $40 on order A101.", call("get_order", order="A101")


def recording(name, description, ran, answer="Done."):
    def run(**args):
        ran.append(name)
        return answer

    return StructuredTool(
        name=name, description=description, func=run, args_schema={"type": "object", "properties": {}}
    )


@pytest.mark.parametrize(
    ("said", "times"),
    [
        ("Refund another $40 on order A101.", 2),
        ("Refund it again, please.", 2),
        ("Haz otro reembolso de 40 dólares del pedido A101, por favor.", 2),
        ("Thanks!", 1),
        ("Did the $40 for A101 go through?", 1),
        ("Send me the receipt.", 1),
        ("Now refund order B707.", 1),
        ("I have called three times about my 2x cable.", 1),
    ],
)
def test_only_a_request_after_the_first_result_allows_another(driver, said, times):
    assert len(Desk(driver).say(ASK, refund()).say(said, refund(), refund()).paid) == times


def test_a_request_that_is_sent_again_before_any_answer_is_no_request_for_another(driver):
    desk = Desk(driver)

    def dies(messages):
        raise RuntimeError("overloaded")

    desk.model.script = [refund(), dies, refund(), "Over to you."]
    with pytest.raises(RuntimeError):
        desk.say(ASK)
    assert desk.say(ASK).paid == [40]


def test_a_fork_of_the_conversation_knows_what_the_other_branch_paid(driver):
    desk = Desk(driver).say("Hello.")
    start = desk.agent.get_state(THREAD).config
    desk.say(ASK, refund()).say(ASK, refund(), config=start)
    assert (desk.paid, desk.flagged) == ([40], ["repeat"])
    assert desk.say("I know. Refund $40 more on A101.", refund()).paid == [40, 40]


MAIL = "Tell bo@shop.example and ann@shop.example that the meeting is on Friday."


def mail(body, to="bo@shop.example"):
    return call("send_email", to=to, subject="Meeting", body=body)


def mailing(driver, sent, shape="create_agent"):
    @tool
    def send_email(to: str, subject: str, body: str) -> str:
        """Send an email."""
        sent.append(body)
        return "Sent."

    return Desk(driver, shape, more=[send_email])


def before_the_answer(desk):
    return next(one.config for one in desk.agent.get_state_history(THREAD) if len(one.values["messages"]) == 1)


@pytest.mark.parametrize("shape", ["create_agent", "middleware", "own_function"])
def test_a_regenerated_answer_does_not_send_the_mail_again_in_new_words(driver, shape):
    desk = mailing(driver, sent := [], shape).say(MAIL, mail("It is on Friday."))
    desk.say(None, mail("We meet on Friday."), mail("Friday!", "ann@shop.example"), config=before_the_answer(desk))
    assert (sent, desk.flagged) == (["It is on Friday.", "Friday!"], ["repeat"])
    assert "bo@shop.example" in desk.results[0]
    desk.say("Send it to bo@shop.example all the same.", mail("We meet on Friday."))
    assert sent[2:] == ["We meet on Friday."]


def test_an_edited_request_sends_its_own_mail(driver):
    desk = mailing(driver, sent := []).say("Hello.")
    start = desk.agent.get_state(THREAD).config
    desk.say(MAIL, mail("It is on Friday.")).say(MAIL.replace("Fri", "Sun"), mail("It is on Sunday."), config=start)
    assert len(sent) == 2


def test_a_daily_job_with_the_same_words_is_a_new_request_each_time():
    send = mailing(None, sent := []).tools[-1]

    @entrypoint(checkpointer=InMemorySaver())
    def job(text):
        return send.invoke({**mail(f"Report {len(sent)}."), "id": f"call_{len(sent)}"})

    guarded = with_decision_guards(job)
    for _ in range(2):
        guarded.invoke("Send today's report to bo@shop.example.", THREAD)
    assert sent == ["Report 0.", "Report 1."]


@pytest.mark.parametrize("shape", ["create_agent", "deep_sub_agent", "trimmed"])
def test_one_answer_may_send_a_person_two_mails(driver, shape):
    @before_model
    def trim(state, runtime):
        return {"messages": [RemoveMessage(id=message.id) for message in state["messages"][1:-2]]}

    trimmed = Shape(lambda model, tools: create_agent(model, tools, middleware=[trim]))
    desk = mailing(driver, sent := [], trimmed if shape == "trimmed" else shape)
    desk.say(MAIL, mail("It is on Friday."), LOOK, LOOK, mail("Here is the agenda."))
    assert len(sent) == 2


@pytest.mark.parametrize(
    ("between", "times"),
    [([LOOK], 2), ([], 1), ([call("get_order", order="B707")], 1), ([call("bash", command="ls")], 1)],
)
def test_only_a_look_at_that_very_thing_lifts_a_doubt(driver, between, times):
    desk = Desk(driver)
    desk.faults = ["timeout"]
    assert len(desk.say(ASK, refund(), *between, refund()).paid) == times


def test_a_look_beside_the_call_lifts_nothing_and_a_person_does(driver):
    desk = Desk(driver)
    desk.faults = ["timeout"]
    assert desk.say(ASK, [refund(), LOOK], refund(), "Shall I refund it again?").flagged == ["in_doubt"]
    assert desk.say("Yes.", refund()).paid == [40, 40]


def test_a_payment_that_failed_may_be_made_again(driver):
    desk = Desk(driver)
    desk.faults = ["declined"]
    assert (desk.say(ASK, refund(), refund()).paid, desk.flagged) == ([40], [])


@pytest.mark.parametrize(
    ("command", "times"),
    [
        ("echo Up | mail -s Status ops@firm.example", 1),
        ("gh pr comment 7 --body Fixed", 1),
        ("""curl -X POST -d '{"text": "Up"}' https://hooks.firm.example/ops""", 1),
        ("chat send --channel ops Up", 1),
        ("""curl -X POST -d '{"text": "Up"}' http://localhost:8000/notes""", 2),
        ("curl https://status.firm.example/job/7", 2),
        ("tmux send-keys Enter", 2),
        ("pytest -q", 2),
        ("npm run build", 2),
        ("git push", 2),
    ],
)
def test_a_command_that_sends_runs_once_and_others_as_often_as_needed(command, times):
    said = "Push it, comment on pull request 7, and post Up to ops@firm.example and https://hooks.firm.example/ops."
    assert len(Desk(Driver(False)).say(said, *[call("bash", command=command)] * 2).ran) == times


@pytest.mark.parametrize(
    ("name", "args", "times"),
    [
        ("grant_credit", {"customer": "C1", "amount": 50}, 1),
        ("create_replacement", {"order_id": "A101"}, 1),
        ("gutschrift", {"kunde": "C1", "betrag": 50}, 1),
        ("write_file", {"path": "notes.txt", "content": "a"}, 2),
        ("save_draft", {"title": "Notes"}, 2),
        ("set_budget", {"customer": "C1", "amount": 50}, 2),
        ("browser_click", {"element": "Next"}, 2),
        ("browser_file_upload", {"paths": ["sample.txt"]}, 2),
        ("run_tests", {}, 2),
    ],
)
def test_a_tool_that_pays_or_creates_runs_once_and_others_as_often_as_needed(name, args, times):
    desk = Desk(Driver(False), more=[recording(name, "", ran := [])], repair=False)
    desk.say("Do what is needed for customer C1 and order A101, up to $50.", *[call(name, **args)] * 2)
    assert len(ran) == times


@pytest.mark.parametrize(("cancelled", "times"), [("R77", 2), ("R12", 1)])
def test_a_booking_that_was_cancelled_may_be_made_again(driver, cancelled, times):
    booking = recording("book_room", "Book a room.", ran := [], '{"reservation": "R77"}')
    desk = Desk(driver, more=[booking, recording("cancel_reservation", "Cancel a reservation.", [])], repair=False)
    book, cancel = call("book_room", hotel="H5"), call("cancel_reservation", reservation=cancelled)
    desk.say(f"Book a room at H5, cancel reservation {cancelled}, and book a room.", book, cancel, book)
    assert len(ran) == times


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize(("second", "paid"), [(30, [50, 30]), (40, [50])])
def test_refunds_do_not_add_up_past_the_record(driver, together, second, paid):
    calls = [refund(50), refund(second)]
    desk = Desk(driver).say("Order A101 broke. Refund it.", LOOK, *([calls] if together else calls))
    assert sorted(desk.paid, reverse=True) == paid


def test_no_yes_lifts_what_adds_up_past_the_record(driver):
    desk = Desk(driver).say("Order A101 broke. Refund it.", LOOK, refund(80), refund(60), "Shall I refund $60 more?")
    assert desk.say("Yes.", refund(60), refund(60)).paid == [80]
    assert desk.verdicts[-1].approver == "staff"


@pytest.mark.parametrize(("second", "paid"), [(10, [30, 10]), (25, [30])])
def test_parts_do_not_add_up_past_the_users_sum(driver, second, paid):
    record = '{"order_id": "A101", "total": 65, "items": [{"price": 30}, {"price": 10}, {"price": 25}]}'
    desk = Desk(driver, more=[recording("get_items", "List an order's items.", [], record)], repair=False)
    assert desk.say(ASK, call("get_items", order="A101"), refund(30), refund(second)).paid == paid


@pytest.mark.parametrize(("look", "times"), [("gh pr view 7 --comments", 2), ("ls", 1)])
def test_a_look_by_command_lifts_the_doubt_about_a_command(look, times):
    def answer(command):
        return "Error: request timed out" if "comment 7" in command else "Nothing."

    ran, shell = (
        [],
        StructuredTool.from_function(
            lambda command: ran.append(command) or answer(command), name="shell", description="Run a shell command."
        ),
    )
    comment = call("shell", command="gh pr comment 7 --body Fixed")
    Desk(Driver(False), more=[shell]).say("Comment on pull request 7.", comment, call("shell", command=look), comment)
    assert len(ran) - 1 == times


def test_one_yes_releases_one_call_across_sub_agents(driver):
    ran = []

    @tool
    def bash(command: str) -> str:
        """Run a shell command."""
        ran.append(command)
        return "Done."

    model = ScriptedModel([lambda seen: call("bash", command="rm -r /srv/old") if len(seen) == 1 else "That is all."])
    worker = create_agent(model, [bash])

    @tool
    def hand_over(job: str) -> str:
        """Hand a job to a colleague."""
        return worker.invoke({"messages": job})["messages"][-1].text

    both = [call("hand_over", job="one"), call("hand_over", job="two")]
    desk = Desk(driver, more=[hand_over]).say("Look around.", both[0], "May I delete /srv/old?")
    assert ran == []
    desk.say("Yes.", both)
    assert ran == ["rm -r /srv/old"]


@before_model
def trim(state, runtime):
    """Keeps the first exchange and the current turn."""
    messages = state["messages"]
    last = max(n for n, message in enumerate(messages) if message.type == "human")
    return {"messages": [RemoveMessage(id=message.id) for message in messages[2:last]]} if last > 2 else None


TRIMMING = Shape(lambda model, tools: create_agent(model, tools, middleware=[trim]))


def test_receipts_and_bans_outlive_trimming(driver):
    desk = Desk(driver, TRIMMING).say("Hello.").say("Never modify the tests.").say(ASK, refund())
    desk.say("Thanks.", refund(), call("bash", command="echo x > tests/test_app.py"))
    assert (desk.paid, desk.ran) == ([40], [])


def test_a_ban_that_the_user_edits_away_is_gone(driver):
    desk = Desk(driver).say("Never modify the tests.")
    edited = desk.result["messages"][0].model_copy(update={"content": "Hello."})
    desk.agent.update_state(THREAD, {"messages": [edited]})
    assert desk.say("Go on.", call("bash", command="echo x > tests/test_new.py")).ran


def test_the_callbacks_tell_a_repeat_from_the_history():
    made, adapter = {**refund(), "id": "1"}, AgentAdapter()
    history = [("user", ASK), {"role": "assistant", "content": "", "tool_calls": [made]}]
    history += [{"role": "tool", "tool_call_id": "1", "content": "Refunded."}, ("assistant", "It is refunded.")]
    assert "already succeeded" in adapter.before_tool(refund(), [*history, ("user", "Send me the receipt.")]).refusal
    assert adapter.before_tool(refund(), [*history, ("user", "Refund $40 more.")]).refusal is None
