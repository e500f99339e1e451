"""A write is still running, or has yet to start, when the code around it pauses, fails or gives up on it."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware
from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableLambda
from langchain_core.runnables.config import ContextThreadPoolExecutor
from langchain_core.tools import StructuredTool, tool
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, interrupt

from decision_guards import Limits, idempotency_key
from decision_guards.testing import call
from tests.graph.shapes import SHAPES, Shape, as_middleware, thinking, two_nodes
from tests.receipts.desk import Desk, refund

ASK = "Pay $5 on N1."
PAY = call("pay_invoice", invoice="N1", amount=5)


@pytest.fixture(autouse=True)
def _no_waiting_for_the_dead(monkeypatch):
    monkeypatch.setattr("decision_guards.pipeline.claims.PATIENCE", 0)


class Bank:
    """A payment takes effect at once, and answers only when it is let. Its siblings end once it has started."""

    def __init__(self, is_async=False):
        self.sent, self.started, self.may_answer, self.is_down = [], threading.Event(), threading.Event(), True

        def pay_invoice(invoice: str, amount: float) -> str:
            """Pay an invoice."""
            self.sent.append(invoice)
            self.started.set()
            assert self.may_answer.wait(10)
            return f"Paid {invoice}."

        async def pay_on_the_loop(invoice: str, amount: float) -> str:
            self.sent.append(invoice)
            self.started.set()
            while not self.may_answer.is_set():
                await asyncio.sleep(0.005)
            return f"Paid {invoice}."

        @tool
        def confirm() -> str:
            """Put a question to a colleague."""
            self.let_it_answer_soon()
            return interrupt("Right?")

        @tool
        def get_rate() -> str:
            """Look up the rate of exchange."""
            self.let_it_answer_soon()
            if self.is_down:
                raise ValueError("No rate.")
            return "1.1"

        self.tools = [
            StructuredTool.from_function(pay_invoice, pay_on_the_loop if is_async else None),
            confirm,
            get_rate,
        ]

    def let_it_answer_soon(self):
        assert self.started.wait(10)
        threading.Timer(0.1, self.may_answer.set).start()


@pytest.fixture(params=["sync tool", "async tool"])
def bank(request):
    bank = Bank(request.param == "async tool")
    yield bank
    bank.may_answer.set()


def own_node(make):
    """A graph whose tools node is the app's own. ``make`` takes the tools by name, and gives its two forms."""

    def build(model, tools):
        return two_nodes(thinking(model), RunnableLambda(*make({each.name: each for each in tools})))

    return Shape(build, wrap=(("tool_nodes", ["act"]),))


def calls_in(state):
    return state["messages"][-1].tool_calls


def in_background(work, *args):
    pool = ContextThreadPoolExecutor(1)
    future = pool.submit(work, *args)
    pool.shutdown(wait=False)
    return future


def all_at_once(tools):
    def act(state):
        started = [in_background(tools[one["name"]].invoke, one) for one in calls_in(state)]
        return {"messages": [future.result() for future in as_completed(started)]}

    async def aact(state):
        return {"messages": await asyncio.gather(*(tools[one["name"]].ainvoke(one) for one in calls_in(state)))}

    return act, aact


class AllAtOnce:
    """Wrapping cannot replace the tools of an object."""

    def __init__(self, tools):
        self.tools = tools

    def __call__(self, state):
        return all_at_once(self.tools)[0](state)


def around_a_tool_node(tools):
    inner = ToolNode(list(tools.values()))

    async def aact(state):
        return await inner.ainvoke(state)

    return lambda state: inner.invoke(state), aact


def with_an_apology(model, tools):
    def apologise(state):
        return {"messages": [ToolMessage("Sorry.", tool_call_id=one["id"], status="error") for one in calls_in(state)]}

    return two_nodes(thinking(model), ToolNode(tools).with_fallbacks([RunnableLambda(apologise)]))


BATCHES = {
    **{name: SHAPES[name] for name in ("custom_names", "react_v1", "adapter_nodes", "create_agent", "middleware")},
    "all_at_once": own_node(all_at_once),
    "an object": own_node(lambda tools: [AllAtOnce(tools)]),
    "around_a_tool_node": own_node(around_a_tool_node),
}


@pytest.mark.parametrize("shape", BATCHES)
def test_a_pause_waits_for_the_write_beside_it(driver, bank, shape):
    desk = Desk(driver, BATCHES[shape], more=bank.tools).say(ASK, [PAY, call("confirm")])
    assert sorted(desk.say(Command(resume="Right.")).results) == ["Paid N1.", "Right."]
    assert bank.sent == ["N1"]


@pytest.mark.parametrize("shape", BATCHES)
def test_an_error_beside_a_write_does_not_let_it_run_again(driver, bank, shape):
    desk = Desk(driver, BATCHES[shape], more=bank.tools)
    with pytest.raises(ValueError, match="No rate"):
        desk.say(ASK, [PAY, call("get_rate")])
    bank.is_down = False
    assert "1.1" in desk.say(None).results
    assert bank.sent == ["N1"]


def test_a_fallbacks_answer_does_not_say_that_a_running_write_failed(driver, bank):
    desk = Desk(driver, Shape(with_an_apology), more=bank.tools).say(ASK, [PAY, call("get_rate")], PAY)
    assert desk.results[0].startswith("Sorry.")
    assert bank.sent == ["N1"]


class Impatient(AgentMiddleware):
    """Gives up on a tool once it has started, and tries so many times."""

    def __init__(self, bank, tries):
        self.bank, self.tries = bank, tries

    def wrap_tool_call(self, request, handler):
        for _ in range(self.tries):
            future = in_background(handler, request)
            assert self.bank.started.wait(10)
            with suppress(TimeoutError):
                return future.result(0.1)
        return ToolMessage("Zu langsam.", tool_call_id=request.tool_call["id"], status="error")

    async def awrap_tool_call(self, request, handler):
        for _ in range(self.tries):
            task = asyncio.ensure_future(handler(request))
            assert await asyncio.to_thread(self.bank.started.wait, 10)
            with suppress(TimeoutError):
                return await asyncio.wait_for(task, 0.1)
        return ToolMessage("Zu langsam.", tool_call_id=request.tool_call["id"], status="error")


def impatient_node(bank, tries):
    waiting = Impatient(bank, tries)

    class Request(dict):
        tool_call = property(dict)

    def make(tools):
        def act(state):
            one = Request(calls_in(state)[0])
            return {"messages": [waiting.wrap_tool_call(one, tools[one["name"]].invoke)]}

        async def aact(state):
            one = Request(calls_in(state)[0])
            return {"messages": [await waiting.awrap_tool_call(one, tools[one["name"]].ainvoke)]}

        return act, aact

    return own_node(make)


@pytest.mark.parametrize("tries", [1, 2])
@pytest.mark.parametrize("place", ["wrapped", "around ours", "inside ours", "own node"])
def test_a_write_that_was_given_up_on_is_not_run_again(driver, bank, place, tries):
    def middleware():
        return [Impatient(bank, tries)]

    shape = {
        "wrapped": Shape(lambda model, tools: create_agent(model, tools, middleware=middleware())),
        "around ours": as_middleware(before=middleware),
        "inside ours": as_middleware(after=middleware),
        "own node": impatient_node(bank, tries),
    }[place]
    desk = Desk(driver, shape, more=bank.tools).say(ASK, PAY, PAY, lambda messages: bank.may_answer.set() or "Sorry.")
    assert len(desk.results) == 2
    assert bank.sent == ["N1"]


@pytest.mark.parametrize("extra", [{}, {"clerk": "Ann"}], ids=["as they are", "with an argument added"])
def test_a_node_that_runs_calls_in_another_order_keeps_each_result_with_its_call(driver, bank, extra):
    def make(tools):
        def act(state):
            calls = [{**one, "args": one["args"] | extra} for one in reversed(calls_in(state))]
            results = [(tools[one["name"]].invoke(one["args"]), one["id"]) for one in calls]
            return {"messages": [ToolMessage(text, tool_call_id=call_id) for text, call_id in results]}

        return [act]

    bank.may_answer.set()
    desk = Desk(driver, own_node(make), more=bank.tools)
    desk.say("Pay $5 each on N1 and N2.", [PAY, call("confirm"), call("pay_invoice", invoice="N2", amount=5)])
    assert desk.say(Command(resume="Right.")).results == ["Paid N1.", "Right.", "Paid N2."]
    assert bank.sent == ["N2", "N1"]


@pytest.mark.parametrize("is_first", [True, False], ids=["before the resume", "after it"])
def test_a_write_that_starts_after_its_node_has_paused_runs_once(driver, bank, is_first):
    late, may_start = [], threading.Event()

    def make(tools):
        def pay_later(one):
            assert may_start.wait(10)
            return tools["pay_invoice"].invoke(one)

        def act(state):
            paying, asking = calls_in(state)[-2:] if len(calls_in(state)) > 1 else (None, calls_in(state)[0])
            if not late:
                late.append(in_background(pay_later, paying))
            answer = tools["confirm"].invoke(asking)
            return {"messages": [answer, *([tools["pay_invoice"].invoke(paying)] if paying else [])]}

        return [act]

    def let_it_start():
        may_start.set()
        late[0].exception(10)

    bank.started.set(), bank.may_answer.set()
    desk = Desk(driver, own_node(make), more=bank.tools).say(ASK, [PAY, call("confirm")])
    if is_first:
        let_it_start()
    assert sorted(desk.say(Command(resume="Right.")).results) == ["Paid N1.", "Right."]
    let_it_start()
    assert bank.sent == ["N1"]


@pytest.mark.parametrize("has_started", [True, False])
def test_a_node_may_answer_at_once_and_leave_the_write_to_a_thread(driver, bank, has_started):
    jobs, may_start = [], threading.Event()

    def make(tools):
        def pay(one):
            assert has_started or may_start.wait(10)
            return tools["pay_invoice"].invoke(one["args"])

        def act(state):
            [one] = calls_in(state)
            jobs.append(in_background(pay, one))
            assert not has_started or bank.started.wait(10)
            return {"messages": [ToolMessage("Started.", tool_call_id=one["id"])]}

        return [act]

    desk = Desk(driver, own_node(make), more=bank.tools).say(ASK, PAY)
    may_start.set(), bank.may_answer.set()
    assert (desk.results, jobs[0].result(10)) == (["Started."], "Paid N1.")
    assert "repeat" in desk.say("Hello?", PAY).flagged
    assert bank.sent == ["N1"]


def retrying(tools):
    """A node that starts over once if a tool raises."""

    def act(state):
        with suppress(Exception):
            return run_all(state)
        return run_all(state)

    def run_all(state):
        return {"messages": [tools[one["name"]].invoke(one) for one in calls_in(state)]}

    return [act]


def flaky_rate():
    errors = [RuntimeError("429 Too Many Requests. Retry after 0 seconds.")]

    @tool
    def get_rate() -> str:
        """Look up the rate of exchange."""
        if errors:
            raise errors.pop()
        return "1.1"

    return get_rate


@pytest.mark.parametrize("shape", [own_node(retrying), SHAPES["own_function"]], ids=["by itself", "by the guards"])
def test_a_node_that_is_tried_again_does_not_repeat_the_write_that_had_ended(driver, shape):
    desk = Desk(driver, shape, more=[flaky_rate()])
    with suppress(RuntimeError):
        desk.say("Refund $40 on order A101.", [refund(), call("get_rate")])
    assert desk.say(None).results == ["Refunded.", "1.1"]
    assert desk.paid == [40]


def test_a_node_with_plain_functions_is_not_retried_for_the_error_of_one(driver):
    sent, rate = [], flaky_rate().func

    def act(state):
        results = {one["id"]: rate() if one["name"] == "get_rate" else sent.append(1) for one in calls_in(state)}
        return {"messages": [ToolMessage(str(text), tool_call_id=call_id) for call_id, text in results.items()]}

    desk = Desk(driver, own_node(lambda tools: [act]))
    with pytest.raises(RuntimeError, match="429"):
        desk.say("Refund $40 on order A101.", [refund(), call("get_rate")])
    assert "Look up A101" in desk.say(None).results[0]
    assert sent == [1]


def test_a_node_that_only_reads_is_still_retried(driver):
    desk = Desk(driver, "own_function", more=[flaky_rate()])
    assert desk.say("What is A101 in euros?", [call("get_order", order="A101"), call("get_rate")]).results[1] == "1.1"


def test_a_write_in_a_thread_without_context_is_in_doubt_after_a_pause(driver):
    def make(tools):
        def act(state):
            *paying, asking = calls_in(state)
            with ThreadPoolExecutor() as pool:
                paid = list(pool.map(tools["refund"].invoke, paying))
            return {"messages": [*paid, ToolMessage(interrupt("Right?"), tool_call_id=asking["id"])]}

        return [act]

    desk = Desk(driver, own_node(make)).say("Refund $40 on order A101.", [refund(), call("get_order", order="A101")])
    assert "Look up A101" in desk.say(Command(resume="Right.")).results[0]
    assert desk.paid == [40]


def test_a_node_may_ask_before_it_runs_a_write(driver):
    def make(tools):
        def act(state):
            interrupt("Shall I?")
            return {"messages": [tools[one["name"]].invoke(one) for one in calls_in(state)]}

        return [act]

    desk = Desk(driver, own_node(make)).say("Refund $40 on order A101.", refund())
    assert (desk.say(Command(resume="Yes.")).results, desk.paid) == (["Refunded."], [40])


@pytest.mark.parametrize("place", ["wrapped", "inside ours"])
def test_middleware_that_fails_after_a_write_does_not_let_it_run_again(driver, place):
    errors = [ValueError("The audit log is full.")]

    class Auditing(AgentMiddleware):
        def wrap_tool_call(self, request, handler):
            return self.audit(handler(request))

        async def awrap_tool_call(self, request, handler):
            return self.audit(await handler(request))

        def audit(self, result):
            if errors:
                raise errors.pop()
            return result

    wrapped = Shape(lambda model, tools: create_agent(model, tools, middleware=[Auditing()]))
    desk = Desk(driver, wrapped if place == "wrapped" else as_middleware(after=lambda: [Auditing()]))
    with pytest.raises(ValueError, match="audit log"):
        desk.say("Refund $40 on order A101.", refund())
    assert desk.say(None).paid == [40]


COUNTED = {"limits": Limits(totals={"pay_invoice.amount": 100})}


@pytest.mark.parametrize(
    ("error", "options", "times"),
    [
        (TimeoutError, {}, 1),
        (ConnectionRefusedError, {}, 2),
        (TimeoutError, {**COUNTED, "effects": {"pay_invoice": "idempotent"}}, 2),
        (TimeoutError, {**COUNTED, "mode": "shadow"}, 2),
    ],
)
def test_a_node_may_try_a_write_again_only_if_that_is_safe(driver, error, options, times):
    keys = []

    @tool
    def pay_invoice(invoice: str, amount: float) -> str:
        """Pay an invoice."""
        keys.append(idempotency_key())
        if len(keys) == 1:
            raise error
        return "Paid."

    Desk(driver, own_node(retrying), more=[pay_invoice], **options).say(ASK, PAY)
    assert keys == keys[:1] * times


def test_a_node_may_split_one_call_into_several(driver):
    keys = {}

    @tool
    def pay_invoice(invoice: str, amount: float) -> str:
        """Pay an invoice."""
        keys[invoice] = idempotency_key()
        return "Paid."

    def make(tools):
        def act(state):
            [one] = calls_in(state)
            for invoice in one["args"]["invoice"].split(","):
                tools["pay_invoice"].invoke({"invoice": invoice, "amount": 5})
            return {"messages": [ToolMessage("Paid.", tool_call_id=one["id"])]}

        return [act]

    desk = Desk(driver, own_node(make), more=[pay_invoice])
    desk.say("Pay $5 each on N1 and N2.", call("pay_invoice", invoice="N1,N2", amount=5))
    assert list(keys) == ["N1", "N2"]
    assert keys["N1"] != keys["N2"]
