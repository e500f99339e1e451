"""The graph that ``langgraph dev`` serves. Its tools only pretend."""

from pathlib import Path

from langchain.agents import create_agent

from decision_guards import with_decision_guards
from decision_guards.testing import ScriptedModel, call


async def bash(command: str) -> str:
    """Run a shell command."""
    return f"ran {command}"


SCRIPT = [call("bash", command="echo hi > notes.txt"), call("bash", command="rm -r /srv/reports"), "Over to you."]
model = ScriptedModel([lambda messages: SCRIPT[sum(message.type == "ai" for message in messages)]])
Path("work").mkdir(exist_ok=True)
graph = with_decision_guards(create_agent(model, [bash]), on_review="interrupt", workspace="work", ledger="guards.db")
