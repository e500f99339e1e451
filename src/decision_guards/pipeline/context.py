"""What the guards know during one step of a run, and how their verdicts are recorded."""

import hashlib
import logging
import os
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import ToolCall

from decision_guards.formats.tools import ToolSpec
from decision_guards.guards.gate import PLAIN_READ
from decision_guards.pipeline.guard_set import GuardSet
from decision_guards.receipts.thread import ThreadReceipts
from decision_guards.run.journal import Journal
from decision_guards.run.sections import Attempt
from decision_guards.run.view import Moment, Run
from decision_guards.verdict import QUIET, Verdict

logger = logging.getLogger("decision_guards")

Record = dict[str, Any]
_NOT_STAMPED = {"args", "output", "reply"}  # the messages hold them already
_PROSE = ("problem", "advice", "critique", "tool", "cure", "reasons", "facts")
_PLAIN_RECORD = PLAIN_READ.to_record()
_TEXT_SHOWN = 2000
_ANY_MOMENT = Moment()


def new_step() -> str:
    return os.urandom(8).hex()


@dataclass
class StepContext:
    guards: GuardSet
    read: Callable[[], Journal] = Journal
    """Makes the journal, when it is first needed."""
    tools: Mapping[str, ToolSpec] = field(default_factory=dict)
    step: str = field(default_factory=new_step)
    """Names the model's turn. Verdict ids come from it, so a step that is run again gives the same ids."""
    thread_id: str | None = None
    runtime_context: Any = None
    stream: Callable[[Any], object] | None = None
    reviewed: Collection[str] = ()
    """Tools whose every call the agent's own review already shows to a person."""
    edits: Mapping[str, Any] = field(default_factory=dict)
    """What a person changed in that review, by call id."""
    window: int | None = None
    """How many tokens the model can be given, if its profile says."""
    is_control_flow: Callable[[Exception], bool] = lambda error: False
    """Tells an exception that steers the run, such as a pause, from a failure."""
    publishes: bool = True
    find_receipts: Callable[[], ThreadReceipts] | None = None
    """Only a graph has them. Elsewhere, the history is all that there is."""
    _journal: Journal | None = None
    _receipts: ThreadReceipts | None = None

    def open_receipts(self) -> ThreadReceipts | None:
        """From the first time on, each call of the reply keeps its name in them, even if it is changed in place."""
        if self._receipts is None and self.find_receipts:
            self._receipts = self.find_receipts()
        return self._receipts

    @property
    def journal(self) -> Journal:
        if self._journal is None:
            self._journal = self.read()
        return self._journal

    def spec(self, name: str) -> ToolSpec:
        return self.tools.get(name) or ToolSpec(name)

    def attempt(self, call: ToolCall) -> Attempt:
        return Attempt(self.spec(call["name"]), call["args"], self.guards.setup)

    def view(self, moment: Moment = _ANY_MOMENT) -> Run:
        return Run(self.thread_id, self.runtime_context, lambda: self.journal, self.tools, moment)

    def record(self, verdict: Verdict, call: ToolCall | None = None, attempt: int = 1) -> list[Record]:
        """Publish a verdict, masked, and return what a stamp keeps of it.

        Evidence that finds nothing is worth a record only before a call and after a reply.
        """
        if verdict.action in ("pass", "continue", "valid") and verdict.judge == "evidence":
            return []
        guards, call_id = self.guards, call["id"] if call else None
        tool = call["name"] if call and verdict is PLAIN_READ else verdict.tool
        if verdict is PLAIN_READ and tool in self.tools:  # so it has nothing to mask
            record = {**_PLAIN_RECORD, "reasons": list(verdict.reasons), "tool": tool}
        else:
            record = self._masked(verdict, tool)
        names = self.step, call_id, attempt, verdict.guard, verdict.judge, verdict.action, tool
        record["id"] = hashlib.blake2b(ascii(names).encode(), digest_size=12).hexdigest()
        record |= {"at": time.time(), "call_id": call_id, "shadow": not guards.enforces(verdict.guard)}
        quiet = verdict.action in QUIET
        level = logging.WARNING if verdict.judge == "fallback" else logging.DEBUG if quiet else logging.INFO
        if self.publishes and (self.stream or guards.listeners or logger.isEnabledFor(level)):
            texts = {"request": self.journal.request, "reply": getattr(verdict, "reply", None)}
            shown = {name: guards.masked(text)[:_TEXT_SHOWN] for name, text in texts.items() if text}
            args = guards.masked(call["args"]) if call else None
            where = {"thread_id": self.thread_id, "turn": self.journal.turn}
            self._publish({**record, "request": None, **shown, "args": args, **where}, level)
        return [record]

    def _masked(self, verdict: Verdict, tool: str | None) -> Record:
        record, masked = verdict.to_record(exclude=_NOT_STAMPED), self.guards.masked
        record |= {"tool": tool} if tool else {}
        is_our_wording = (verdict.guard, verdict.action, verdict.judge) == ("gate", "allow", "evidence")
        for name in ("facts",) if is_our_wording and tool in self.tools else _PROSE:
            if (text := record.get(name)) is not None:
                record[name] = list(map(masked, text)) if type(text) is list else masked(text)
        if "findings" in record:
            record["findings"] = [{**one, "reason": masked(one["reason"])} for one in record["findings"]]
        return record

    def _publish(self, record: Record, level: int) -> None:
        if self.stream:
            self.stream({"type": "decision_guards.verdict", **record})
        verdict = Verdict.from_record(record)
        what = " ".join(filter(None, (verdict.guard, verdict.action, verdict.tool, "(shadow)" * verdict.shadow)))
        logger.log(level, "%r: %r", what, " ".join(verdict.reasons), extra={"verdict": verdict})
        for listener in self.guards.listeners:
            try:
                listener(verdict)
            except Exception:
                logger.exception("An on_verdict function failed. The run goes on.")
