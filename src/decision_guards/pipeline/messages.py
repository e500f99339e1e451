"""Changing messages in ways that every provider accepts."""

import json
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, ToolCall, ToolMessage

from decision_guards.run.stamps import MARK


def noted(content: str | list[Any], note: str) -> str | list[Any]:
    """Content with one line of ours at its end."""
    line = f"\n\n{MARK} {note}"
    if isinstance(content, str):
        return content + line
    return [*content, line if all(isinstance(block, str) for block in content) else {"type": "text", "text": line}]


def with_note(message: ToolMessage, note: str) -> ToolMessage:
    return message.model_copy(update={"content": noted(message.content, note)})


def calls_of(reply: AIMessage) -> list[ToolCall]:
    """All its calls. Those whose JSON is broken have text for arguments."""
    calls: list[Any] = [*reply.tool_calls, *reply.invalid_tool_calls]
    return [ToolCall(name=c["name"] or "", args=c["args"], id=c["id"], type="tool_call") for c in calls]


def with_calls(reply: AIMessage, calls: Sequence[ToolCall]) -> AIMessage:
    """The reply with these calls in place of ``calls_of(reply)``, also in the copies that providers keep."""
    before = calls_of(reply)
    if before == calls:
        return reply
    changed = {old["id"]: new for old, new in zip(before, calls, strict=True) if old != new}
    content = reply.content if isinstance(reply.content, str) else [_block(b, changed) for b in reply.content]
    kwargs = {key: value for key, value in reply.additional_kwargs.items() if key not in _RAW_CALLS}
    fields = {**vars(reply), "content": content, "additional_kwargs": kwargs, "type": "ai"}
    fields = {name: value for name, value in fields.items() if name in AIMessage.model_fields}
    broken = [call for call in reply.invalid_tool_calls if call["id"] not in changed]
    whole = [call for call in calls if isinstance(call["args"], dict)]
    return AIMessage(**{**fields, "tool_calls": whole, "invalid_tool_calls": broken})


_RAW_CALLS = ("tool_calls", "function_call")


def _block(block: Any, changed: dict[str | None, ToolCall]) -> Any:
    call = changed.get(block.get("call_id") or block.get("id") or "") if isinstance(block, dict) else None
    match call and block.get("type"):
        case "tool_use" if call:  # Anthropic
            kept = {key: value for key, value in block.items() if key != "partial_json"}
            return {**kept, "name": call["name"], "input": call["args"]}
        case "function_call" if call:  # OpenAI's Responses API
            return {**block, "name": call["name"], "arguments": json.dumps(call["args"])}
        case "tool_call" | "invalid_tool_call" if call:  # LangChain's own blocks
            return {**{key: value for key, value in block.items() if key != "error"}, **call}
    return block


def with_only(reply: AIMessage, calls: Sequence[ToolCall]) -> AIMessage:
    """A copy for a tools node to read, never for a provider."""
    kwargs = {key: value for key, value in reply.additional_kwargs.items() if key not in _RAW_CALLS}
    return reply.model_copy(update={"tool_calls": list(calls), "additional_kwargs": kwargs})
