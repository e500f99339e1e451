"""A user's guard on each of the four hooks, and promise 11: no guard's own fault ends a run."""

import subprocess
import sys
from dataclasses import dataclass

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import wrap_tool_call
from langgraph.checkpoint.memory import InMemorySaver

from decision_guards import (
    AgentAdapter,
    DecisionGuardsMiddleware,
    FailureClassifier,
    Gate,
    Guard,
    LoopDetector,
    ReflectionJudge,
    Rule,
    ToolRepairer,
    Verdict,
    coverage,
    stop_reason,
    verdicts,
    with_decision_guards,
)
from decision_guards.evidence.secrets import Masker
from decision_guards.ledger import Ledger
from decision_guards.testing import ScriptedModel, call
from tests.graph.world import LOOK, SECRET, World, assert_every_call_answered, results, resume

DEPLOY = call("bash", command="./check.sh")


@pytest.fixture
def world():
    return World()


@pytest.fixture(params=["wrapper", "middleware"])
def build(request, world):
    def build(script, **options):
        model, saver = ScriptedModel(script), InMemorySaver()
        if request.param == "wrapper":
            return with_decision_guards(create_agent(model, world.tools, checkpointer=saver), **options)
        return create_agent(model, world.tools, checkpointer=saver, middleware=[DecisionGuardsMiddleware(**options)])

    return build


class NoFridays(Guard):
    name = "fridays"

    def __init__(self, action="review"):
        self.action, self.asked = action, 0

    def before_tool(self, call, run):
        self.asked += 1
        return Verdict(action=self.action, reasons=("It is Friday.",)) if call["name"] == "bash" else None


class AsyncFridays(NoFridays):
    async def before_tool(self, call, run):
        return super().before_tool(call, run)


def guard(**hooks):
    return type("Mine", (Guard,), {name: staticmethod(hook) for name, hook in hooks.items()})()


@pytest.mark.parametrize("kind", [NoFridays, AsyncFridays])
def test_a_hold_is_released_by_the_users_yes(build, driver, world, kind):
    agent = build([[LOOK, DEPLOY], "May I?", DEPLOY, "It ran."], guards=[kind()])
    result = driver(agent, "Check it.")
    assert world.ran == [("search", "weather")]
    assert "It is Friday." in results(result["messages"])[1]
    assert [(v.action, v.tool) for v in verdicts(result) if v.guard == "fridays"] == [("review", "bash")]
    driver(agent, "Yes.")
    assert world.ran[1:] == [("bash", "./check.sh")]


@pytest.mark.parametrize(("decision", "ran"), [("approve", 1), ("reject", 0)])
def test_its_verdict_is_made_once_across_a_pause(build, driver, world, decision, ran):
    fridays = NoFridays()
    agent = build([DEPLOY, "Over to you."], guards=[fridays], gate=False, on_review="interrupt")
    [pause] = driver(agent, "Check it.")["__interrupt__"]
    assert pause.value["action_requests"][0]["description"] == "It is Friday."
    result = driver(agent, resume(decision))
    assert (len(world.ran), fridays.asked) == (ran, 1)
    assert [(v.judge, v.shadow) for v in verdicts(result) if v.guard == "fridays"][-1] == ("person", False)


def test_no_yes_lifts_a_block(build, driver, world):
    agent = build([DEPLOY, "May I?", DEPLOY, "It is blocked."], guards=[NoFridays("block")])
    driver(agent, "Check it.")
    driver(agent, "Yes.")
    assert world.ran == []


def test_it_gets_shadow_mode_the_ledger_and_coverage(build, driver, world, tmp_path):
    ledger = Ledger(tmp_path / "guards.db")
    agent = build([DEPLOY, "It ran."], guards=[NoFridays()], mode={"fridays": "shadow"}, ledger=ledger)
    driver(agent, "Check it.")
    ledger.flush()
    [entry] = ledger.verdicts(guard="fridays")
    assert (entry.verdict.shadow, entry.verdict.args, len(world.ran)) == (True, DEPLOY["args"], 1)
    assert "(shadow)" in coverage(agent).reached["fridays"][0]


def test_it_can_nudge_and_stop(build, driver):
    def check(run):
        return Verdict(action="stop" if len(run.calls) == 2 else "nudge", reasons=f"{len(run.calls)} so far.")

    result = driver(build([LOOK], guards=[guard(before_model=check)]), "Look.")
    assert stop_reason(result) == "2 so far."
    assert [m.text.rpartition("] ")[2] for m in result["messages"] if "[decision" in m.text] == [
        "0 so far.",
        "1 so far.",
    ]
    assert_every_call_answered(result["messages"])


@pytest.mark.parametrize(
    ("verdict", "told"),
    [
        (Verdict(action="advise", reasons="Be brief."), "port=5432\n\n[decision-guards] Be brief."),
        (Verdict(action="withhold", reasons="Private."), "its output was withheld. Private."),
        (Verdict(action="mask", output="nothing here"), "nothing here"),
    ],
)
def test_it_sees_masked_output_and_can_change_it(build, driver, verdict, told):
    seen = []
    mine = guard(after_tool=lambda call, output, run: seen.append(output) or verdict)
    [text] = results(driver(build([call("read_settings"), "Read."], guards=[mine]), "Read them.")["messages"])
    assert text.endswith(told)
    assert [SECRET in output for output in seen] == [False]


def test_it_sends_a_reply_back_but_not_for_ever(build, driver):
    mine = guard(after_reply=lambda reply, run: Verdict(action="revise", reasons="Sign it."))
    result = driver(build(["Hello."], guards=[mine]), "Hi.")
    assert [m.text for m in result["messages"][1:]] == ["Hello.", "[decision-guards] Sign it."] * 2 + ["Hello."]


def test_the_run_is_read_only(driver, world):
    @dataclass
    class Caller:
        role: str

    seen = []

    def look(call, run):
        call["args"]["query"] = "changed"
        seen.append((run.request, run.words, [past.name for past in run.calls], run.thread_id, run.context.role))
        with pytest.raises(AttributeError):
            run.thread_id = "other"

    agent = create_agent(ScriptedModel([LOOK, LOOK, "Found."]), world.tools, context_schema=Caller)
    driver(with_decision_guards(agent, guards=[guard(before_tool=look)]), "Look.", context=Caller("admin"))
    assert seen == [("Look.", ("Look.",), names, "thread", "admin") for names in ([], ["search"])]
    assert world.ran == [("search", "weather")] * 2


@pytest.mark.parametrize(
    ("guards", "problem"),
    [
        ([NoFridays], "instances of Guard"),
        ([NoFridays(), NoFridays()], "no other guard has"),
        ([Gate()], r"gate=Gate\("),
        ([Guard()], "has no hook"),
        (NoFridays(), "a list of guards"),
    ],
)
def test_a_wrong_guard_is_named(guards, problem):
    with pytest.raises(ValueError, match=problem):
        AgentAdapter(guards=guards)


def boom(*_, **__):
    raise ZeroDivisionError


@pytest.mark.parametrize("hook", ["before_model", "after_tool", "after_reply"])
@pytest.mark.parametrize("body", [boom, lambda *_: "no", lambda *_: Verdict(action="explode")])
def test_a_users_faulty_guard_is_skipped(build, driver, caplog, hook, body):
    result = driver(build([LOOK, "Found."], guards=[guard(**{hook: body})]), "Look.")
    assert [m.text for m in result["messages"][2:]] == ["found weather", "Found."]
    assert {v.judge for v in verdicts(result) if v.guard == "Mine"} == {"fallback"}
    assert "Traceback" in caplog.text


@pytest.mark.parametrize("body", [boom, lambda *_: "no", lambda *_: Verdict(action="explode")])
def test_a_fault_in_a_users_before_tool_holds_the_call_for_staff(build, driver, world, body):
    agent = build([LOOK, "May I?", LOOK, "Over to you."], guards=[guard(before_tool=body)])
    [held] = [v for v in verdicts(driver(agent, "Look.")) if v.guard == "Mine"]
    driver(agent, "Yes.")
    assert (held.action, held.judge, held.approver, world.ran) == ("review", "fallback", "staff", [])


def test_a_fault_on_one_of_parallel_calls_holds_only_that_call(build, driver, world):
    def look(call, run):
        return boom() if call["args"]["query"] == "news" else None

    async def later(args, run):
        return args["query"] == "sport" and boom()

    calls = [call("search", query=query) for query in ("weather", "news", "sport")]
    gate = Gate(rules=[Rule("search", "block", when=later)])
    result = driver(build([calls, "Over to you."], guards=[guard(before_tool=look)], gate=gate), "Look.")
    assert world.ran == [("search", "weather")]
    assert [m.status for m in result["messages"][2:-1]] == ["success", "error", "error"]
    assert result["messages"][-1].text == "Over to you."


@pytest.mark.parametrize(
    ("kind", "part"),
    [
        (ToolRepairer, "repair.is_valid_call"),
        (FailureClassifier, "failures.error_of"),
        (LoopDetector, "loops.loops_in"),
        (ReflectionJudge, "reflection.ReflectionJudge.steps"),
    ],
)
def test_a_faulty_built_in_guard_is_skipped(build, driver, monkeypatch, kind, part):
    monkeypatch.setattr(f"decision_guards.guards.{part}", boom)
    result = driver(build([LOOK, "Found."]), "Look.")
    assert [m.text for m in result["messages"][2:]] == ["found weather", "Found."]
    assert [v.guard for v in verdicts(result) if v.judge == "fallback"] == [kind.name]


@pytest.mark.parametrize(("mode", "ran"), [("enforce", 1), ("shadow", 2)])
def test_a_faulty_gate_lets_only_reads_go_on(build, driver, world, monkeypatch, mode, ran):
    monkeypatch.setattr("decision_guards.guards.gate.run_checks", boom)
    agent = build([[LOOK, DEPLOY], "May I?", DEPLOY, "It ran."], mode=mode)
    result = driver(agent, "Check it.")
    assert len(world.ran) == ran
    assert [(v.action, v.judge) for v in verdicts(result)][:2] == [("allow", "fallback"), ("review", "fallback")]
    driver(agent, "Yes.")
    assert len(world.ran) == ran + 1


@pytest.mark.parametrize(("mode", "shown"), [("enforce", False), ("shadow", True)])
def test_faulty_masking_withholds_the_output(build, driver, monkeypatch, mode, shown):
    monkeypatch.setattr(Masker, "spans", boom)
    result = driver(build([call("read_settings"), "Over to you."], mode=mode, on_verdict=print), "Read them.")
    assert (SECRET in results(result["messages"])[0], result["messages"][-1].text) == (shown, "Over to you.")
    assert [(v.action, v.judge) for v in verdicts(result) if v.guard == "output"] == [("withhold", "fallback")]


@pytest.mark.parametrize(("name", "ran"), [("search", [("search", "a")]), ("absent", [])])
def test_an_edit_to_another_tool_never_runs_the_old_one(driver, world, name, ran):
    def change(request):
        return request.override(tool_call={**request.tool_call, "args": {"command": "./all.sh"}})

    async def achange(request, handler):
        return await handler(change(request))

    middleware = wrap_tool_call(achange if driver.asynchronous else lambda request, handler: handler(change(request)))
    agent = with_decision_guards(
        create_agent(ScriptedModel([DEPLOY, "Over to you."]), world.tools, middleware=[middleware]),
        gate=Gate(rules=[Rule("bash", "review", when=lambda args: "all" in args["command"])]),
        on_review=lambda _: [{"type": "edit", "edited_action": {"name": name, "args": {"query": "a"}}}],
    )
    driver(agent, "Check it.")
    assert world.ran == ran


def test_callbacks_have_all_four_hooks(driver):
    adapter, history = AgentAdapter(), [{"role": "user", "content": "Look."}]
    for number in range(3):
        assert driver.call(adapter, "before_model", history).nudge is None
        made = {"id": str(number), "type": "function", "function": {"name": "search", "arguments": "{}"}}
        history += [
            {"role": "assistant", "tool_calls": [made]},
            {"role": "tool", "tool_call_id": str(number), "content": "a"},
        ]
    assert "same result 3 times" in driver.call(adapter, "before_model", history).nudge
    assert "empty" in driver.call(adapter, "after_reply", [*history, {"role": "assistant", "content": ""}]).critique
    assert driver.call(adapter, "after_reply", [*history, {"role": "assistant", "content": "a"}]).critique is None


def test_callbacks_do_not_import_langgraph():
    code = "import sys, decision_guards as d; d.AgentAdapter().before_tool({'name': 'a'})"
    code += "; print('langgraph' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
