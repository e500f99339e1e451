"""What version 0.1.0 stored still opens. The files beside this one were written by that version: never remake them.

Its cassettes are those in ``cassettes/``, which ``tests/test_recorded_runs.py`` replays.
"""

import json
import sqlite3
import warnings
from contextlib import closing
from pathlib import Path

import pytest
from langchain.agents import create_agent
from langgraph.checkpoint.sqlite import SqliteSaver

from decision_guards import Gate, verdicts, with_decision_guards
from decision_guards.deciders import Static
from decision_guards.ledger import Ledger
from decision_guards.testing import ScriptedModel, call
from decision_guards.trust.snapshot import TrustSnapshot, latest_snapshot
from tests.graph.world import resume

HERE = Path(__file__).parent
PUSH = call("shell", command="git push --force origin main")


def restored(name, folder):
    with closing(sqlite3.connect(folder / name)) as database:
        database.executescript((HERE / f"{name}.sql").read_text())
    return str(folder / name)


@pytest.fixture
def play(tmp_path):
    """Goes on with a stored thread, and gives the commands that ran."""

    def play(thread, given, script, **options):
        ran = []

        def shell(command: str) -> str:
            """Run a shell command."""
            ran.append(command)
            return "ok"

        with SqliteSaver.from_conn_string(restored("threads", tmp_path)) as saver:
            agent = with_decision_guards(create_agent(ScriptedModel(script), [shell], checkpointer=saver), **options)
            config = {"configurable": {"thread_id": thread}}
            assert verdicts(agent.get_state(config))[0].action == "review"
            agent.invoke(given, config)
        return ran

    return play


def test_a_yes_releases_an_old_hold_and_an_old_ban_stands(play):
    script = [PUSH, call("shell", command="echo a > notes.txt"), "Over to you."]
    assert play("chat", {"messages": "Yes, go ahead."}, script) == [PUSH["args"]["command"]]


@pytest.mark.parametrize(("decision", "ran"), [("approve", 1), ("reject", 0)])
def test_an_old_pause_resumes(play, decision, ran):
    assert len(play("pause", resume(decision), ["Over to you."], on_review="interrupt")) == ran


def test_an_old_ledger_opens_whole(tmp_path):
    ledger = Ledger(path := restored("ledger", tmp_path))
    with closing(sqlite3.connect(path)) as database:
        stored = [json.loads(record) for (record,) in database.execute("SELECT record FROM decision_guards_verdicts")]
    read = {entry.verdict.id: entry.verdict.to_record() for entry in ledger.verdicts()}
    assert read == {record["id"]: record for record in stored}
    assert [label.by for label in ledger.labels()] == ["test"]
    assert latest_snapshot(ledger).hash == TrustSnapshot.load(HERE / "snapshot.json").hash


def test_old_thresholds_apply():
    decider = Static({"gate.destructive": 0.45})
    with warnings.catch_warnings(action="error"):
        assert (
            not Gate(decider, thresholds=HERE / "thresholds.json").judge("bash", {"command": "./a.sh"}, "Run it").passed
        )
