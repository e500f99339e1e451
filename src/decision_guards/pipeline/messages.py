"""Changing messages in ways that every provider accepts."""

import json
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, ToolCall, ToolMessage

from decision_guards.formats.messages import CUSTOM_OUTPUT
from decision_guards.run.stamps import MARK


def noted(content: str | list[Any], note: str) -> str | list[Any]:
    """Content with one line of ours at its end."""
    line = f"\n\n{MARK} {note}"
    if isinstance(content, str):
        return content + line
    if content and isinstance(last := content[-1], dict) and last.get("type") == CUSTOM_OUTPUT:
        return [*content[:-1], {**last, "output": f"{last.get('output') or ''}{line}"}]  # other blocks are not sent
    return [*content, line if all(isinstance(block, str) for block in content) else {"type": "text", "text": line}]


def with_note(message: ToolMessage, note: str) -> ToolMessage:
    return message.model_copy(update={"content": noted(message.content, note)})


def calls_of(reply: AIMessage) -> list[ToolCall]:
    """All its calls. Those whose JSON is broken have text for arguments."""
    calls: list[Any] = [*reply.tool_calls, *reply.invalid_tool_calls]
    return [{"name": c["name"] or "", "args": c["args"], "id": c["id"], "type": "tool_call"} for c in calls]


def with_calls(reply: AIMessage, calls: Sequence[ToolCall]) -> AIMessage:
    """The reply with these calls in place of ``calls_of(reply)``, also in the copies that providers keep."""
    before = calls_of(reply)
    if before == calls:
        return reply
    changed = {old["id"]: new for old, new in zip(before, calls, strict=True) if old != new}
    content = reply.content if isinstance(reply.content, str) else _blocks(reply.content, before, calls)
    kwargs = {key: value for key, value in reply.additional_kwargs.items() if key not in _RAW_CALLS}
    fields = {**vars(reply), "content": content, "additional_kwargs": kwargs, "type": "ai"}
    fields = {name: value for name, value in fields.items() if name in AIMessage.model_fields}
    broken = [call for call in reply.invalid_tool_calls if call["id"] not in changed]
    whole = [call for call in calls if isinstance(call["args"], dict)]
    return AIMessage(**{**fields, "tool_calls": whole, "invalid_tool_calls": broken})


_RAW_CALLS = ("tool_calls", "function_call")
_CALL_BLOCKS = ("tool_use", "function_call", "tool_call", "invalid_tool_call", "tool_call_chunk")


def _blocks(content: list[Any], before: Sequence[ToolCall], calls: Sequence[ToolCall]) -> list[Any]:
    """Each block goes with the first call of its id that has no block yet, since a model may repeat an id."""
    pairs, blocks = list(zip(before, calls, strict=True)), []
    for block in content:
        is_call = isinstance(block, dict) and block.get("type") in _CALL_BLOCKS
        pair = next((p for p in pairs if is_call and p[0]["id"] == (block.get("call_id") or block.get("id"))), None)
        if pair:
            pairs.remove(pair)
        blocks.append(_block(block, pair[1]) if pair and pair[0] != pair[1] else block)
    return blocks


def _block(block: dict[str, Any], call: ToolCall) -> Any:
    match block["type"]:
        case "tool_use":  # Anthropic
            kept = {key: value for key, value in block.items() if key != "partial_json"}
            return {**kept, "id": call["id"], "name": call["name"], "input": call["args"]}
        case "function_call":  # OpenAI's Responses API
            return {**block, "call_id": call["id"], "name": call["name"], "arguments": json.dumps(call["args"])}
    return {**{key: value for key, value in block.items() if key != "error"}, **call}  # LangChain's own blocks


def in_form_of(answer: ToolMessage, reply: AIMessage | None) -> ToolMessage:
    """OpenAI refuses plain text as the answer to a call of a custom tool."""
    if reply is None or isinstance(reply.content, str):
        return answer
    blocks = (block.get("value", block) for block in reply.content if isinstance(block, dict))
    is_custom = any(b.get("type") == "custom_tool_call" and b.get("call_id") == answer.tool_call_id for b in blocks)
    if not (is_custom and isinstance(answer.content, str)):
        return answer
    return answer.model_copy(update={"content": [{"type": CUSTOM_OUTPUT, "output": answer.content}]})


def with_only(reply: AIMessage, calls: Sequence[ToolCall]) -> AIMessage:
    """A copy for a tools node to read, never for a provider."""
    kwargs = {key: value for key, value in reply.additional_kwargs.items() if key not in _RAW_CALLS}
    return reply.model_copy(update={"tool_calls": list(calls), "additional_kwargs": kwargs})
