"""What the guards know during one step of a run, and how their verdicts are recorded."""

import logging
import os
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import ToolCall

from decision_guards.formats.tools import ToolSpec
from decision_guards.pipeline.options import Lineup
from decision_guards.run.journal import Journal
from decision_guards.run.stamps import digest
from decision_guards.verdict import Verdict

logger = logging.getLogger("decision_guards")

Record = dict[str, Any]
_QUIET = frozenset({"allow", "accept", "pass", "continue", "valid"})
_PROSE = ("problem", "advice", "critique", "tool", "cure")
_REQUEST_SHOWN = 2000


def new_step() -> str:
    return os.urandom(8).hex()


@dataclass
class Context:
    guards: Lineup
    read: Callable[[], Journal] = Journal
    tools: Mapping[str, ToolSpec] = field(default_factory=dict)
    step: str = field(default_factory=new_step)
    """Names the model's turn. Verdict ids come from it, so a step that is run again gives the same ids."""
    thread_id: str | None = None
    stream: Callable[[Any], object] | None = None
    reviewed: Collection[str] = ()
    """Tools whose every call the agent's own review already shows to a person."""
    edits: Mapping[str, Any] = field(default_factory=dict)
    """What a person changed in that review, by call id."""
    _journal: Journal | None = None

    @property
    def journal(self) -> Journal:
        if self._journal is None:
            self._journal = self.read()
        return self._journal

    def spec(self, name: str) -> ToolSpec:
        return self.tools.get(name) or ToolSpec(name)

    def record(self, verdict: Verdict, call: ToolCall | None = None, attempt: int = 1) -> list[Record]:
        """Publish a verdict, masked, and return what a stamp keeps of it.

        Evidence that finds nothing is worth a record only for the gate and for reflection.
        """
        if verdict.action in ("pass", "continue", "valid") and verdict.judge == "evidence":
            return []
        mask, call_id = self.guards.masker, call["id"] if call else None
        # The messages hold the arguments and the output already.
        record = verdict.to_record(exclude={"args", "output"})
        record |= {name: mask.text(record[name]) for name in _PROSE if name in record}
        record |= {
            "reasons": list(map(mask.text, verdict.reasons)),
            "id": digest(self.step, call_id, attempt, verdict.guard, verdict.judge, verdict.action, verdict.tool),
            "at": time.time(),
            "call_id": call_id,
            "shadow": not self.guards.enforces(verdict.guard),
        }
        if "facts" in record:
            record["facts"] = list(map(mask.text, record["facts"]))
        quiet = verdict.action in _QUIET
        level = logging.WARNING if verdict.judge == "fallback" else logging.DEBUG if quiet else logging.INFO
        if self.stream or self.guards.hooks or logger.isEnabledFor(level):
            request = (words := self.journal.request) and mask.text(words)[:_REQUEST_SHOWN]
            args = mask.data(call["args"]) if call else None
            self._publish({**record, "args": args, "request": request, "thread_id": self.thread_id}, level)
        return [record]

    def _publish(self, record: Record, level: int) -> None:
        if self.stream:
            self.stream({"type": "decision_guards.verdict", **record})
        verdict = Verdict.from_record(record)
        what = " ".join(filter(None, (verdict.guard, verdict.action, verdict.tool, "(shadow)" * verdict.shadow)))
        logger.log(level, "%r: %r", what, " ".join(verdict.reasons), extra={"verdict": verdict})
        for hook in self.guards.hooks:
            try:
                hook(verdict)
            except Exception:
                logger.exception("An on_verdict function failed. The run goes on.")
