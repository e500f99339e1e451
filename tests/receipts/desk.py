"""A desk whose tools record what they did, and an agent that is told what to call at each message."""

from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver

from decision_guards import verdicts
from decision_guards.testing import ScriptedModel, call
from tests.graph.shapes import SHAPES

THREAD = {"configurable": {"thread_id": "thread"}}


class Killed(BaseException):
    """Ends a run as the death of its worker would: nothing after it is stored."""


def refund(amount=40, order="A101"):
    return call("refund", order=order, amount=amount)


class Desk:
    def __init__(self, driver, shape="create_agent", saver=InMemorySaver, more=(), **options):
        self.driver, self.paid, self.ran, self.script, self.faults, self.verdicts = driver, [], [], [], [], []

        @tool("refund")
        def paying(order: str, amount: float) -> str:
            """Refund an order."""
            fault = self.faults.pop(0) if self.faults else None
            if fault == "declined":
                return "Error: the card was declined"
            self.paid.append(amount)
            if fault == "killed":
                raise Killed
            return "Error: request timed out" if fault == "timeout" else "Refunded."

        @tool
        def get_order(order: str) -> str:
            """Look up an order."""
            return f'{{"order_id": "{order}", "total": 80}}'

        @tool
        def bash(command: str) -> str:
            """Run a shell command."""
            self.ran.append(command)
            return f"Done, run {len(self.ran)}."

        self.tools = [paying, get_order, bash, *more]
        self.model = ScriptedModel([self.reply])
        build = SHAPES[shape].build if isinstance(shape, str) else shape.build
        self.agent = build(self.model, self.tools, saver and saver(), loops=False, reflection=False, **options)

    def reply(self, messages):
        line = self.script.pop(0) if self.script else "Over to you."
        return line(messages) if callable(line) else line

    def say(self, given, *script, **options):
        self.script[:] = script
        self.result = self.driver(self.agent, given, **options)
        self.verdicts = [one for one in verdicts(self.result) if one.action != "allow"]
        return self

    @property
    def flagged(self):
        return [name for one in self.verdicts for name in getattr(one, "flagged", ())]

    @property
    def results(self):
        return [message.text for message in self.result["messages"] if message.type == "tool"]
