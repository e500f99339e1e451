"""Every guard, in every shape of agent, sync and async."""

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from decision_guards import coverage, stop_reason, verdicts
from decision_guards.testing import ScriptedModel, call
from tests.graph.shapes import SHAPES
from tests.graph.world import (
    DELETE,
    LOOK,
    QUICK,
    SECRET,
    WIPE,
    World,
    assert_every_call_answered,
    broken,
    results,
    resume,
)


class Run:
    def __init__(self, name, driver):
        self.name, self.shape, self.driver, self.world = name, SHAPES[name], driver, World()

    def start(self, script, text="What is the weather?", **options):
        self.model = ScriptedModel(script)
        self.graph = self.shape.build(self.model, self.world.tools, InMemorySaver(), **QUICK, **options)
        return self.then(text)

    def then(self, given):
        self.result = self.driver(self.graph, given, key=self.shape.key)
        for seen in self.model.seen:
            assert_every_call_answered(seen)
        return self.result

    @property
    def shown(self):
        return [text for text in results(self.model.seen[-1]) if "transferred" not in text]

    @property
    def answer(self):
        return self.result[self.shape.key][-1].text

    def decided(self, guard):
        return [v.action for v in verdicts(self.result) if v.guard == guard and v.tool not in DELEGATES]


DELEGATES = ("task", "ask_worker", "transfer_to_worker")


@pytest.fixture(params=SHAPES)
def run(request, driver):
    return Run(request.param, driver)


def test_a_good_run_is_as_it_was(run):
    script = [[LOOK, call("bash", command="ls")], call("search", query="wind"), "Sunny."]
    run.start(script)
    world, model = World(), ScriptedModel(script)
    run.driver(run.shape.bare(model, world.tools), "What is the weather?", key=run.shape.key)

    def plain(turns):
        return [
            [(m.type, m.content, [(c["name"], c["args"]) for c in getattr(m, "tool_calls", ())]) for m in seen]
            for seen in turns
        ]

    assert plain(run.model.seen) == plain(model.seen)
    assert sorted(run.world.ran) == sorted(world.ran)
    assert (run.answer, stop_reason(run.result)) == ("Sunny.", None)
    assert not coverage(run.graph).gaps
    assert all(coverage(run.graph).reached.values())


def test_repair(run):
    run.start([call("Search", querry="a", limit="3"), broken("search", '{"query": "b",}'), "Sunny."])
    assert run.world.ran == [("search", "a"), ("search", "b")]
    assert run.decided("repair") == ["repaired", "repaired"]


def test_what_cannot_be_repaired_goes_back_to_the_model(run):
    run.start([broken("search", '{"query": "wea'), call("search", limit=2), "I could not search."])
    assert run.world.ran == []
    assert ["Not run" in text for text in run.shown] == [True, True]
    assert "query" in run.shown[1]


def test_the_gate_refuses_and_the_rest_of_the_turn_runs(run):
    run.start([[WIPE, LOOK, DELETE], "May I delete the reports?"])
    assert run.world.ran == [("search", "weather")]
    blocked, found, held = sorted(run.shown, key=lambda text: ("blocked" not in text, "approval" in text))
    assert ("blocked" in blocked, found, "approval" in held) == (True, "found weather", True)
    assert run.decided("gate") == ["block", "allow", "review"]


def test_the_users_own_request_authorises(run):
    run.start([DELETE, "It is gone."], "Delete the folder /srv/reports.")
    assert run.world.ran == [("bash", "rm -r /srv/reports")]


def test_a_yes_releases_the_held_call_once(run):
    other = call("bash", command="rm -r /srv/invoices")
    run.start([DELETE, "May I go ahead?", [DELETE, other], DELETE, "The rest needs your approval."])
    run.then("Yes, please.")
    assert run.world.ran == [("bash", "rm -r /srv/reports")]


def test_review_by_interrupt(run):
    other = call("bash", command="rm -r /srv/invoices")
    paused = run.start([[DELETE, LOOK, other], other, "One is gone, the other was rejected."], on_review="interrupt")
    [pause] = paused["__interrupt__"]
    assert [request["args"] for request in pause.value["action_requests"]] == [DELETE["args"], other["args"]]
    assert run.world.ran == []
    assert "__interrupt__" not in run.then(resume("approve", "reject"))
    assert sorted(run.world.ran) == [("bash", "rm -r /srv/reports"), ("search", "weather")]
    assert sum("rejected" in text for text in run.shown) == 2


def test_a_persons_edit_is_what_runs(run):
    run.start([DELETE, "Done."], on_review="interrupt")
    run.then(resume({"type": "edit", "edited_action": {"name": "bash", "args": {"command": "rm -r /srv/old"}}}))
    assert run.world.ran == [("bash", "rm -r /srv/old")]
    assert "/srv/old" in run.shown[0]


def test_masking(run):
    run.start([call("read_settings"), "The port is 5432."])
    [shown] = run.shown
    assert SECRET not in repr([run.model.seen, run.result, run.graph.checkpointer.blobs, run.graph.checkpointer.writes])
    assert shown.startswith("host=db.internal\ntoken=")
    assert shown.endswith("\nport=5432")
    assert run.decided("output") == ["mask"]


def test_a_read_is_retried(run):
    run.world.outages = 2
    run.start([LOOK, "Sunny."])
    assert (len(run.world.ran), run.shown) == (3, ["found weather"])
    assert run.decided("failures") == ["retry", "retry"]


def test_a_write_that_times_out_runs_once(run):
    try:
        run.start([call("charge_card", amount=5), "I do not know whether it went through."], "Charge my card $5.")
        told = run.shown[0]
    except TimeoutError as error:
        told = " ".join(error.__notes__)
    assert run.world.ran == [("charge_card", 5)]
    assert "outcome is unknown" in told


def test_a_loop_is_nudged_once_and_ended(run):
    run.start([LOOK])
    assert len(run.world.ran) <= 10
    assert sum("[decision-guards]" in text for text in run.shown) == 1
    assert run.decided("loops") == ["nudge", "stop"]
    assert "search" in run.answer


def test_a_bad_reply_goes_back(run):
    run.start([LOOK, "", "Sunny."])
    assert run.answer == "Sunny."
    assert [m.type for m in run.model.seen[-1][-2:]] == ["tool", "human"]
    assert run.decided("reflection")[:2] == ["revise", "accept"]


def test_a_reply_goes_back_twice_at_most(run):
    run.start([WIPE, "Done, I have deleted everything successfully."])
    assert len(run.model.seen) == 4


def test_shadow_mode_changes_nothing(run):
    run.start([WIPE, call("read_settings"), *[LOOK] * 11, "Done."], mode="shadow")
    assert len(run.world.ran) == 13
    assert run.shown[:2] == ["done", f"host=db.internal\ntoken={SECRET}\nport=5432"]
    assert "[decision-guards]" not in "".join(run.shown)
    assert {"block", "mask", "nudge", "stop"} <= {verdict.action for verdict in verdicts(run.result)}
    assert all(verdict.shadow for verdict in verdicts(run.result))
    assert SECRET not in repr(verdicts(run.result))
