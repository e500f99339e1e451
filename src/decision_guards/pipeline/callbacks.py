"""The guards as plain callbacks, for an agent loop that is not a LangGraph graph."""

import json
import threading
import traceback
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Unpack

from cachetools import LRUCache
from langchain_core.decisions import BaseDecisionModel
from langchain_core.messages import AIMessage, ToolCall, ToolMessage

from decision_guards.formats.messages import as_messages
from decision_guards.pipeline.admission import admit
from decision_guards.pipeline.bookings import release, reserve
from decision_guards.pipeline.calls import GuardedCall, calls_before
from decision_guards.pipeline.claims import outcome_of
from decision_guards.pipeline.context import Record, StepContext, new_step
from decision_guards.pipeline.guard_set import GuardSet
from decision_guards.pipeline.messages import noted
from decision_guards.pipeline.options import Options
from decision_guards.pipeline.results import examine
from decision_guards.pipeline.turn import after_reply, before_model
from decision_guards.run.bookmarks import Bookmarks
from decision_guards.run.stamps import MARK
from decision_guards.steps import Steps, arun, run
from decision_guards.verdict import Verdict


@dataclass(frozen=True)
class BeforeModel:
    """What ``AgentAdapter.before_model`` returns."""

    nudge: str | None
    """If there is one, add this text to the end of the last message."""
    stop: str | None
    """If there is one, do not call the model: end the run with this text."""
    verdicts: list[Verdict]


@dataclass(frozen=True)
class BeforeTool:
    """What ``AgentAdapter.before_tool`` returns."""

    call: ToolCall
    """The call to run: repaired, and as a person may have edited it."""
    refusal: str | None
    """If there is one, run nothing, and give the model this text as the result."""
    verdicts: list[Verdict]


@dataclass(frozen=True)
class AfterTool:
    """What ``AgentAdapter.after_tool`` returns."""

    output: Any
    """For the model: masked, with advice if the call failed."""
    retry: bool
    """Run the call again after ``wait`` seconds, and pass the next ``attempt``."""
    wait: float
    verdicts: list[Verdict]


@dataclass(frozen=True)
class AfterReply:
    """What ``AgentAdapter.after_reply`` returns."""

    critique: str | None
    """If there is one, add this text as a user's message, and call the model again."""
    verdicts: list[Verdict]


class Callbacks:
    """Messages and calls may be in LangChain's, OpenAI's or Anthropic's format. ``context`` becomes ``run.context``."""

    def __init__(self, decider: BaseDecisionModel | str | None = None, **options: Unpack[Options]) -> None:
        self._guards = GuardSet(decider, options)
        self._bookmarks = Bookmarks(self._guards.setup)
        self._reserved: LRUCache[tuple[str | None, str], str] = LRUCache(4096)
        """What recent calls have added to shared totals, so that a failed one can give it back."""
        self._lock = threading.Lock()

    def before_model(self, messages: Iterable[Any], tools: Any = None, *, context: Any = None) -> BeforeModel:
        """Check the history for a loop or a limit."""
        return run(self._before_model(self._context(messages, tools, context)))

    async def abefore_model(self, messages: Iterable[Any], tools: Any = None, *, context: Any = None) -> BeforeModel:
        """``before_model`` for async code."""
        return await arun(self._before_model(self._context(messages, tools, context)))

    def before_tool(
        self, call: Any, messages: Iterable[Any] = (), tools: Any = None, *, context: Any = None
    ) -> BeforeTool:
        """Repair and judge a call. ``messages`` is the history, with the system prompt if there is one."""
        return run(self._before_tool(self._context(messages, tools, context), _read_call(call)))

    async def abefore_tool(
        self, call: Any, messages: Iterable[Any] = (), tools: Any = None, *, context: Any = None
    ) -> BeforeTool:
        """``before_tool`` for async code."""
        return await arun(self._before_tool(self._context(messages, tools, context), _read_call(call)))

    def after_tool(
        self, call: Any, output: Any, attempt: int = 1, tools: Any = None, *, context: Any = None
    ) -> AfterTool:
        """Mask and classify what a tool returned, or the exception that it raised."""
        return run(self._after_tool(self._context((), tools, context), _read_call(call), output, attempt))

    async def aafter_tool(
        self, call: Any, output: Any, attempt: int = 1, tools: Any = None, *, context: Any = None
    ) -> AfterTool:
        """``after_tool`` for async code."""
        return await arun(self._after_tool(self._context((), tools, context), _read_call(call), output, attempt))

    def after_reply(self, messages: Iterable[Any], tools: Any = None, *, context: Any = None) -> AfterReply:
        """Judge the last message, a reply that would end the run."""
        return run(self._after_reply(_listed(messages), tools, context))

    async def aafter_reply(self, messages: Iterable[Any], tools: Any = None, *, context: Any = None) -> AfterReply:
        """``after_reply`` for async code."""
        return await arun(self._after_reply(_listed(messages), tools, context))

    def _context(self, messages: Iterable[Any], tools: Any, context: Any) -> StepContext:
        guards, history = self._guards, _listed(messages)
        words = guards.request({"messages": history}) if guards.request and history else None
        specs = guards.specs(tools)
        journal = self._bookmarks.journal(history, specs, words)
        return StepContext(guards, lambda: journal, specs, runtime_context=context)

    def _before_model(self, context: StepContext) -> Steps[BeforeModel]:
        check = yield from before_model(context)
        return BeforeModel(check.nudge and noted("", check.nudge), check.stop, _verdicts(check.records))  # type: ignore[arg-type]

    def _before_tool(self, context: StepContext, call: ToolCall) -> Steps[BeforeTool]:
        if self._guards.on_review == "interrupt":
            raise ValueError('on_review="interrupt" needs a LangGraph graph. With callbacks, pass a function.')
        one = GuardedCall(call)
        yield from admit(context, [one], from_model=True, beside=calls_before(call, context.journal.messages))
        if one.runs and not isinstance(one.call["args"], dict):
            one.become("broken", "The arguments are not a JSON object. Make the call again.")
        if one.runs and "limits" in self._guards.all:
            yield from reserve(context, one, token := new_step(), token)
            with self._lock:
                self._reserved[one.call["id"], one.key] = token
        return BeforeTool(one.call, one.refusal, _verdicts(one.notes.records))

    def _after_tool(self, context: StepContext, call: ToolCall, output: Any, attempt: int) -> Steps[AfterTool]:
        one = GuardedCall(call)
        output, wait = yield from examine(context, one, output, attempt)
        if self._reserved and wait is None:
            with self._lock:
                token = self._reserved.pop((call["id"], one.key), None)
            if token and outcome_of(context, one, output) == "failed":
                with suppress(OSError):  # the amount stays counted
                    yield from release(context, one, token)
        if isinstance(output, BaseException):
            output = traceback.format_exception_only(output)[0].strip()
        if self._guards.output and (cut := self._guards.output.cut(call["name"], output)):
            one.notes.records += context.record(cut, call, attempt)
            output = cut.output if self._guards.enforces("output") else output
        if one.execution.advice and isinstance(output, ToolMessage):
            output = one.finish(output)
        elif one.execution.advice:
            blocks = isinstance(output, list) and all(isinstance(b, dict) and "type" in b for b in output)
            text = output if blocks or isinstance(output, str) else json.dumps(output, default=str, ensure_ascii=False)
            output = noted(text, one.execution.advice)
        return AfterTool(output, wait is not None, wait or 0.0, _verdicts(one.notes.records))

    def _after_reply(self, messages: list[Any], tools: Any, context: Any) -> Steps[AfterReply]:
        reply = as_messages(messages[-1:])[-1] if messages else None
        if not isinstance(reply, AIMessage):
            raise ValueError("after_reply takes the history with the model's reply as its last message.")
        if reply.tool_calls:
            return AfterReply(None, [])
        records, critique = yield from after_reply(self._context(messages[:-1], tools, context), reply)
        return AfterReply(critique and f"{MARK} {critique}", _verdicts(records))


def guards_of(adapter: Callbacks | None, options: Mapping[str, Any]) -> GuardSet:
    """The guards for an entry point that takes either an adapter or its options."""
    if adapter is None:
        return GuardSet(options.get("decider"), {k: v for k, v in options.items() if k != "decider"})
    if not isinstance(adapter, Callbacks):
        hint = "For a decider, pass decider=..."
        raise TypeError(f"The adapter must be an AgentAdapter, not {type(adapter).__name__}. {hint}")
    if options:
        raise TypeError(f"Give an adapter or its options, not both. Move {', '.join(options)} into the AgentAdapter.")
    return adapter._guards


def _listed(messages: Any) -> list[Any]:
    return as_messages(messages) if isinstance(messages, str | Mapping) else list(messages or ())  # the first raises


def _verdicts(records: Sequence[Record]) -> list[Verdict]:
    return list(map(Verdict.from_record, records))


def _read_call(call: Any) -> ToolCall:
    fields = call.model_dump() if hasattr(call, "model_dump") else call
    body = fields.get("function", fields) if isinstance(fields, Mapping) else None
    if not isinstance(body, Mapping) or not isinstance(body.get("name"), str):
        raise TypeError('A call is a mapping such as {"name": "search", "args": {...}, "id": "1"}, or OpenAI\'s form.')
    args: Any = next((body[key] for key in ("args", "arguments", "input") if body.get(key) is not None), {})
    if isinstance(args, str):
        with suppress(ValueError, RecursionError):  # the repairer reads broken JSON
            args = parsed if isinstance(parsed := json.loads(args), dict) else args
    call_id = fields.get("call_id") or fields.get("id") or f"call_{new_step()}"
    return ToolCall(name=body["name"], args=args, id=call_id, type="tool_call")
