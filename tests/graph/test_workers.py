"""Runs share nothing: not across tasks of one event loop, and not across processes."""

import asyncio
import os
import subprocess
import sys
import uuid
from pathlib import Path

from langchain.agents import create_agent
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver

from decision_guards import verdicts, with_decision_guards
from decision_guards.testing import ScriptedModel, Static, call
from tests.graph.world import DELETE, World, results, resume
from tests.support import need

RUNS = 200


def test_200_runs_wait_side_by_side_and_keep_apart():
    ran = []

    async def main():
        barrier = asyncio.Barrier(RUNS)

        class Gathering(Static):
            """Answers only once every run is asking. A run that blocked the loop would keep the others away."""

            timeout: float = 100

            async def _aclassify(self, state, questions):
                await barrier.wait()
                return self._classify(state, questions)

        @tool
        async def bash(command: str) -> str:
            """Run a shell command."""
            ran.append(command)
            return "done"

        def reply(messages):
            n = messages[0].text.rpartition("-")[2]
            mine, theirs = (call("bash", command=f"rm -r /srv/folder-{i}") for i in (n, int(n) + 1))
            return [mine, theirs, call("bash", command="./check.sh")] if len(messages) == 1 else "One was refused."

        agent = create_agent(ScriptedModel([reply]), [bash], checkpointer=InMemorySaver())
        agent = with_decision_guards(agent, decider=Gathering(), reflection=False)
        return await asyncio.gather(
            *(agent.ainvoke({"messages": f"Delete /srv/folder-{n}"}, {"thread_id": str(n)}) for n in range(RUNS))
        )

    outcomes = asyncio.run(main())
    assert {tuple(verdict.action for verdict in verdicts(result)) for result in outcomes} == {
        ("allow", "review", "allow")
    }
    assert sorted(c for c in ran if c.startswith("rm")) == sorted(f"rm -r /srv/folder-{n}" for n in range(RUNS))


OTHER = call("bash", command="./purge.sh")


def worker(saver, world, script, decider):
    agent = create_agent(ScriptedModel(script), world.tools, checkpointer=saver)
    return with_decision_guards(agent, on_review="interrupt", decider=decider)


def pause_and_wait(url, thread):
    from langgraph.checkpoint.postgres import PostgresSaver

    with PostgresSaver.from_conn_string(url) as saver:
        saver.setup()
        agent = worker(saver, World(), [[DELETE, OTHER]], Static({"gate.destructive": 0.99}))
        result = agent.invoke({"messages": "Look around."}, {"thread_id": thread})
        print(len(result["__interrupt__"][0].value["action_requests"]), flush=True)
        sys.stdin.read()


def test_one_process_pauses_and_is_killed_and_another_resumes():
    url, thread = os.environ.get("DECISION_GUARDS_TEST_POSTGRES"), uuid.uuid4().hex
    need(url, "Set DECISION_GUARDS_TEST_POSTGRES to the URL of a PostgreSQL database.")
    from langgraph.checkpoint.postgres import PostgresSaver

    code = "import sys; from tests.graph.test_workers import pause_and_wait; pause_and_wait(*sys.argv[1:])"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": Path(__file__).parents[2]}
    with subprocess.Popen([sys.executable, "-c", code, url, thread], **pipes) as first:
        held = first.stdout.readline()
        first.kill()
    assert held.strip() == b"2"

    world = World()
    with PostgresSaver.from_conn_string(url) as saver:
        agent = worker(saver, world, [OTHER, "The purge was rejected."], Static())  # this decider would allow it
        result = agent.invoke(resume("approve", "reject"), {"thread_id": thread})
    assert world.ran == [("bash", "rm -r /srv/reports")]
    assert ["rejected" in text for text in results(result["messages"])] == [False, True, True]
