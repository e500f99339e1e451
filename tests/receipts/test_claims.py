"""A call that LangGraph runs again gets its stored result."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ToolRetryMiddleware
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import InjectedToolCallId, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.func import entrypoint, task
from langgraph.types import Command, interrupt

from decision_guards import DecisionGuardsMiddleware, Gate, Rule, coverage, idempotency_key, with_decision_guards
from decision_guards.testing import ScriptedModel, call
from tests.graph.shapes import Shape, as_middleware
from tests.receipts.desk import THREAD, Desk, Killed, refund

ASK = "Refund $40 on order A101."
SHAPES = ["create_agent", "middleware", "custom_names", "own_function"]


@pytest.fixture(autouse=True)
def _no_waiting_for_the_dead(request, monkeypatch):
    if "workers" not in request.node.name:
        monkeypatch.setattr("decision_guards.pipeline.claims.PATIENCE", 0)


def before_tools(agent):
    """The latest checkpoint whose calls have not run."""
    return next(
        state.config
        for state in agent.get_state_history(THREAD)
        if getattr(state.values["messages"][-1], "tool_calls", None)
    )


@tool
def confirm(question: str) -> str:
    """Put a question to a colleague."""
    return interrupt(question)


@pytest.mark.parametrize("shape", SHAPES)
def test_time_travel_gives_the_stored_result(driver, shape):
    desk = Desk(driver, shape).say(ASK, [refund(), call("bash", command="echo a >> log.txt")])
    desk.say(None, config=before_tools(desk.agent))
    assert (desk.paid, desk.ran) == ([40], ["echo a >> log.txt"])
    assert desk.results == ["Refunded.", "Done, run 1."]


def test_a_stored_command_changes_the_state_again(driver):
    @tool
    def add_note(text: str, call_id: Annotated[str, InjectedToolCallId]) -> Command:
        """Add a note."""
        ran.append(text)
        return Command(update={"messages": [ToolMessage("Added.", tool_call_id=call_id), AIMessage("A note.")]})

    ran, desk = [], Desk(driver, more=[add_note])
    desk.say("Add a note.", call("add_note", text="a")).say(None, config=before_tools(desk.agent))
    assert (ran, [message.text for message in desk.result["messages"][2:4]]) == (["a"], ["Added.", "A note."])


def test_a_fork_that_changes_the_call_runs_it(driver):
    desk = Desk(driver).say("Write a log.", call("bash", command="echo a >> log.txt"))
    reply = desk.result["messages"][1]
    changed = reply.model_copy(update={"tool_calls": [{**reply.tool_calls[0], "args": {"command": "touch b"}}]})
    desk.say(None, config=desk.agent.update_state(before_tools(desk.agent), {"messages": [changed]}))
    assert desk.ran == ["echo a >> log.txt", "touch b"]


def test_a_provider_that_reuses_call_ids_is_not_given_old_results(driver):
    build = {**call("bash", command="make build"), "id": "call_0"}
    assert Desk(driver).say("Build it twice.", build, build).results == ["Done, run 1.", "Done, run 2."]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_call_whose_worker_died_is_in_doubt_until_it_is_looked_at(driver, shape):
    desk = Desk(driver, shape)
    desk.faults = ["killed"]
    with pytest.raises(Killed):
        desk.say(ASK, refund())
    desk.say(None, refund(), call("get_order", order="B707"), refund())
    assert desk.paid == [40]
    assert "Look up A101" in desk.results[0]
    assert [one.outcome_unknown for one in desk.verdicts if one.guard == "failures"] == [True]
    desk.say("Hm.", call("get_order", order="A101"), refund(), refund())
    assert desk.paid == [40, 40]


@pytest.mark.parametrize("shape", ["custom_names", "own_function"])
def test_a_sibling_that_pauses_repeats_nothing(driver, shape):
    desk = Desk(driver, shape, more=[confirm]).say(ASK, [refund(), call("confirm", question="Right?")])
    assert desk.say(Command(resume="Right.")).results == ["Refunded.", "Right."]
    assert desk.paid == [40]


def test_a_stored_result_keeps_its_artifact_from_the_model(driver):
    @tool(response_format="content_and_artifact")
    def create_report() -> tuple[str, dict]:
        """Create a report."""
        return "Created.", {"rows": 3}

    desk = Desk(driver, "own_function", more=[confirm, create_report])
    desk.say("Create a report.", [call("create_report"), call("confirm", question="Right?")])
    assert desk.say(Command(resume="Right.")).results == ["Created.", "Right."]
    assert desk.result["messages"][2].artifact == {"rows": 3}


def test_a_stored_result_does_not_hand_its_answer_to_a_sibling(driver):
    desk = Desk(driver, "own_function", more=[confirm])
    desk.say("Confirm both.", [call("confirm", question="First?"), call("confirm", question="Second?")])
    desk.say(Command(resume="One."))
    assert desk.result["__interrupt__"][0].value == "Second?"
    assert desk.say(Command(resume="Two.")).results == ["One.", "Two."]


def test_a_sub_agent_that_pauses_beside_a_finished_one_resumes_as_itself(driver):
    def reply(messages):
        if len(messages) > 1:
            return f"Heard {messages[-1].text}"
        return call("confirm", question="Sure?") if messages[0].text == "slow" else "Quick."

    worker = create_agent(ScriptedModel([reply]), [confirm])

    @tool
    def hand_over(job: str) -> str:
        """Hand a job to a colleague."""
        return worker.invoke({"messages": job})["messages"][-1].text

    desk = Desk(driver, "own_function", more=[hand_over])
    desk.say("Do both.", [call("hand_over", job="quick"), call("hand_over", job="slow")])
    assert desk.say(Command(resume="yes")).results == ["Quick.", "Heard yes"]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_payment_that_pauses_itself_resumes(driver, shape):
    sent = []

    @tool
    def pay_invoice(invoice: str, amount: float) -> str:
        """Pay an invoice."""
        sent.append(interrupt("Sure?"))
        return "Paid."

    desk = Desk(driver, shape, more=[pay_invoice]).say("Pay $5 on N1.", call("pay_invoice", invoice="N1", amount=5))
    assert (desk.say(Command(resume="yes")).results, sent) == (["Paid."], ["yes"])


@pytest.mark.parametrize("shape", ["create_agent", "middleware"])
def test_workers_that_resume_one_review_share_one_result(driver, shape):
    @tool
    def pay_invoice(invoice: str, amount: float) -> str:
        """Pay an invoice."""
        sent.append(amount)
        time.sleep(0.1)
        return "Paid."

    sent, gate = [], Gate(rules=[Rule("pay_invoice", "review")])
    desk = Desk(driver, shape, more=[pay_invoice], gate=gate, on_review="interrupt")
    desk.say("Pay $5 on N1.", call("pay_invoice", invoice="N1", amount=5))
    approve = Command(resume={"decisions": [{"type": "approve"}]})
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda _: driver(desk.agent, approve), range(3)))
    assert sent == [5]
    assert {m.text for result in results for m in result["messages"] if m.type == "tool"} == {"Paid."}


@pytest.mark.parametrize("form", ["wrapper", "middleware"])
def test_retry_middleware_may_run_a_call_that_took_no_effect(driver, form):
    keys = []

    @tool
    def pay_invoice(invoice: str, amount: float) -> str:
        """Pay an invoice."""
        keys.append(idempotency_key())
        if len(keys) == 1:
            raise ConnectionRefusedError("Connection refused")
        return "Paid."

    retry = [ToolRetryMiddleware(initial_delay=0, jitter=False)]
    shape = (
        as_middleware(lambda: retry)
        if form == "middleware"
        else Shape(lambda m, t: create_agent(m, t, middleware=retry))
    )
    desk = Desk(driver, shape, more=[pay_invoice])
    desk.say("Pay $5 each on N1 and N2.", *(call("pay_invoice", invoice=name, amount=5) for name in ("N1", "N2")))
    assert desk.results == ["Paid.", "Paid."]
    assert keys[0] == keys[1] != keys[2]


def test_there_is_no_idempotency_key_outside_a_tool():
    with pytest.raises(RuntimeError, match="inside a LangChain tool"):
        idempotency_key()


def test_an_entrypoint_that_is_resumed_does_not_pay_again(driver):
    desk = Desk(driver)
    paying = desk.tools[0]

    @task
    def think():
        return {**refund(), "id": "call_1"}

    @entrypoint(checkpointer=InMemorySaver())
    def agent(text):
        result = paying.invoke(think().result())
        return result.text, interrupt("Anything else?")

    guarded = with_decision_guards(agent)
    guarded.invoke(ASK, THREAD)
    assert (guarded.invoke(Command(resume="No."), THREAD), desk.paid) == (("Refunded.", "No."), [40])


def test_an_async_checkpointer_keeps_receipts(tmp_path):
    desk = Desk(None)

    async def main():
        async with AsyncSqliteSaver.from_conn_string(str(tmp_path / "threads.db")) as saver:
            model = ScriptedModel([refund(), "Over to you."])
            agent = create_agent(model, desk.tools, middleware=[DecisionGuardsMiddleware()], checkpointer=saver)
            await agent.ainvoke({"messages": ASK}, THREAD)
            states = [state async for state in agent.aget_state_history(THREAD)]
            return await agent.ainvoke(None, next(state.config for state in states if state.next == ("tools",)))

    assert asyncio.run(main())["messages"][2].text == "Refunded."
    assert desk.paid == [40]


def namespaces(desk):
    return {saved.config["configurable"]["checkpoint_ns"] for saved in desk.agent.checkpointer.list(THREAD)}


def test_reads_idempotent_calls_and_shadow_mode_leave_no_receipt(driver):
    desk = Desk(driver, effects={"bash": "idempotent"})
    assert namespaces(desk.say("Look.", call("get_order", order="A101"), call("bash", command="make"))) == {""}
    assert namespaces(Desk(driver, mode="shadow").say(ASK, refund())) == {""}


def test_deleting_the_thread_deletes_its_receipts(driver):
    desk = Desk(driver).say(ASK, refund())
    assert len(namespaces(desk)) > 1
    desk.agent.checkpointer.delete_thread("thread")
    assert desk.say(ASK, refund()).paid == [40, 40]


def test_receipts_hold_no_argument_and_no_secret(driver):
    key = "sk_live_" + "a1B2c3D4" * 3

    @tool
    def create_key(owner: str) -> str:
        """Create an API key."""
        return f"STRIPE_KEY={key}"

    desk = Desk(driver, more=[create_key]).say("Create a key for Marguerite.", call("create_key", owner="Marguerite"))
    stored = [one for one in desk.agent.checkpointer.list(THREAD) if one.config["configurable"]["checkpoint_ns"]]
    assert "STRIPE_KEY" in str(stored)
    assert key not in str(stored)
    assert "Marguerite" not in str(stored)


def test_a_write_does_not_run_if_its_receipt_cannot_be_stored(driver):
    class Full(InMemorySaver):
        def put_writes(self, config, *args, **kwargs):
            if config["configurable"]["checkpoint_ns"]:
                raise OSError("No space left on device")
            super().put_writes(config, *args, **kwargs)

    desk = Desk(driver, saver=Full).say(ASK, refund())
    assert desk.paid == []
    assert "receipt could not be stored" in desk.results[0]


def test_with_no_checkpointer_the_ledger_keeps_the_book(driver, where):
    desk = Desk(driver, saver=None, ledger=where)
    assert desk.say(ASK, refund()).say(ASK, refund()).paid == [40]
    assert desk.say(ASK, refund(), thread="another").paid == [40, 40]
    assert "the ledger" in coverage(desk.agent).receipts


def test_with_neither_runs_share_nothing_and_coverage_says_so(driver):
    desk = Desk(driver, saver=None)
    assert desk.say(ASK, refund(), refund()).say(ASK, refund()).paid == [40, 40]
    assert "may run again" in str(coverage(desk.agent))
    assert coverage(Desk(driver).agent).receipts == "the checkpointer"
