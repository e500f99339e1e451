"""The guards as plain callbacks, for an agent loop that is not a LangGraph graph."""

import json
import traceback
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Unpack

from langchain_core.decisions import BaseDecisionModel
from langchain_core.messages import ToolCall, ToolMessage

from decision_guards.pipeline.admission import screen
from decision_guards.pipeline.calls import Case
from decision_guards.pipeline.messages import noted
from decision_guards.pipeline.options import Lineup, Options
from decision_guards.pipeline.results import classify, mask
from decision_guards.pipeline.review import ask_function
from decision_guards.pipeline.turn_context import Context, new_step
from decision_guards.run.journal import Journal
from decision_guards.steps import Steps, arun, run
from decision_guards.verdict import Verdict


@dataclass(frozen=True)
class BeforeTool:
    call: ToolCall
    """The call to run: repaired, and as a person may have edited it."""
    refusal: str | None
    """If there is one, run nothing, and give the model this text as the result."""
    verdicts: list[Verdict]


@dataclass(frozen=True)
class AfterTool:
    output: Any
    """For the model: masked, with advice if the call failed."""
    retry: bool
    """Run the call again after ``wait`` seconds, and pass the next ``attempt``."""
    wait: float
    verdicts: list[Verdict]


class Callbacks:
    def __init__(self, decider: BaseDecisionModel | str | None = None, **options: Unpack[Options]) -> None:
        self._guards = Lineup(decider, options)

    def before_tool(self, call: Any, messages: Iterable[Any] = (), tools: Any = None) -> BeforeTool:
        """Repair and judge a call, given in LangChain's, OpenAI's or Anthropic's format."""
        return run(self._before(call, messages, tools))

    async def abefore_tool(self, call: Any, messages: Iterable[Any] = (), tools: Any = None) -> BeforeTool:
        return await arun(self._before(call, messages, tools))

    def after_tool(self, call: Any, output: Any, attempt: int = 1, tools: Any = None) -> AfterTool:
        """Mask and classify what a tool returned, or the exception that it raised."""
        return run(self._after(call, output, attempt, tools))

    async def aafter_tool(self, call: Any, output: Any, attempt: int = 1, tools: Any = None) -> AfterTool:
        return await arun(self._after(call, output, attempt, tools))

    def before_tool_hooks(self) -> list[Callable[..., BeforeTool]]:
        return [self.before_tool]

    def after_tool_hooks(self) -> list[Callable[..., AfterTool]]:
        return [self.after_tool]

    def _before(self, call: Any, messages: Iterable[Any], tools: Any) -> Steps[BeforeTool]:
        guards = self._guards
        if guards.on_review == "interrupt":
            raise ValueError('on_review="interrupt" needs a LangGraph graph. With callbacks, pass a function.')
        words = guards.request({"messages": messages}) if guards.request else None
        specs = guards.specs(tools)
        context = Context(
            guards, lambda: Journal.of(messages or (), setup=guards.setup, tools=specs, words=words), specs
        )
        [case] = yield from screen(context, [_read_call(call)])
        if case.refusal is None and not isinstance(case.call["args"], dict):
            case.refusal = "The arguments are not a JSON object. Make the call again."
        yield from ask_function(context, [case])
        return BeforeTool(case.call, case.refusal, _verdicts(case))

    def _after(self, call: Any, output: Any, attempt: int, tools: Any) -> Steps[AfterTool]:
        context, case = Context(self._guards, tools=self._guards.specs(tools)), Case(_read_call(call))
        output = yield from mask(context, case, output, attempt)
        wait = yield from classify(context, case, output, attempt)
        if isinstance(output, BaseException):
            output = traceback.format_exception_only(output)[0].strip()
        if case.advice and isinstance(output, ToolMessage):
            output = case.finish(output)
        elif case.advice:
            blocks = isinstance(output, list) and all(isinstance(b, dict) and "type" in b for b in output)
            text = output if blocks or isinstance(output, str) else json.dumps(output, default=str, ensure_ascii=False)
            output = noted(text, case.advice)
        return AfterTool(output, wait is not None, wait or 0.0, _verdicts(case))


def lineup_of(adapter: Callbacks | None, options: Mapping[str, Any]) -> Lineup:
    """The guards for an entry point that takes either an adapter or its options."""
    if adapter is None:
        return Lineup(options.get("decider"), {k: v for k, v in options.items() if k != "decider"})
    if not isinstance(adapter, Callbacks):
        hint = "For a decider, pass decider=..."
        raise TypeError(f"The adapter must be an AgentAdapter, not {type(adapter).__name__}. {hint}")
    if options:
        raise TypeError(f"Give an adapter or its options, not both. Move {', '.join(options)} into the AgentAdapter.")
    return adapter._guards


def _verdicts(case: Case) -> list[Verdict]:
    return [Verdict.from_record(record) for record in case.notes.records]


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
