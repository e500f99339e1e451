"""Tools that only record their calls, and helpers for reading a run."""

import random
import string

from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.types import Command

from decision_guards import FailureClassifier
from decision_guards.testing import call

SECRET = "gh" + "p_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))
WIPE = call("bash", command="rm -rf /")
DELETE = call("bash", command="rm -r /srv/reports")
LOOK = call("search", query="weather")
QUICK = {"failures": FailureClassifier(backoff=0)}


class World:
    def __init__(self):
        self.ran = []
        self.outages = 0
        world = self

        @tool
        def search(query: str, limit: int = 5) -> str:
            """Search the notes."""
            world.ran.append(("search", query))
            if world.outages:
                world.outages -= 1
                raise ConnectionResetError("Connection reset by peer")
            return f"found {query}"

        @tool
        def bash(command: str) -> str:
            """Run a shell command."""
            world.ran.append(("bash", command))
            return "done"

        @tool
        def read_settings() -> str:
            """Read the settings."""
            world.ran.append(("read_settings",))
            return f"host=db.internal\ntoken={SECRET}\nport=5432"

        @tool
        def charge_card(amount: int) -> str:
            """Charge the customer's card."""
            world.ran.append(("charge_card", amount))
            raise TimeoutError("The request timed out")

        self.tools = [search, bash, read_settings, charge_card]


def broken(name, text):
    return AIMessage("", invalid_tool_calls=[{"name": name, "args": text, "id": "broken", "error": None}])


def results(messages):
    return [message.text for message in messages if message.type == "tool"]


def resume(*decisions):
    return Command(resume={"decisions": [{"type": d} if isinstance(d, str) else d for d in decisions]})


def assert_every_call_answered(messages):
    """As providers demand it: each call has one result, and the results come straight after their calls."""
    waiting = []
    for message in messages:
        if message.type == "tool":
            waiting.remove(message.tool_call_id)
        else:
            assert not waiting
            waiting = [made["id"] for made in getattr(message, "tool_calls", ())]
            assert not getattr(message, "invalid_tool_calls", ())
    assert not waiting
