"""Messages as OpenAI's Responses API, OpenTelemetry and Langfuse log them, turned into OpenAI's chat format."""

import json
from contextlib import suppress
from typing import Any

Message = dict[str, Any]


def parsed(value: Any) -> Any:
    """Exports often hold JSON as text."""
    if isinstance(value, str) and value.lstrip()[:1] in ("[", "{"):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def is_item(data: Any) -> bool:
    """It is an item of the Responses API that has no role."""
    kind = data.get("type") if isinstance(data, dict) and "role" not in data else None
    return isinstance(kind, str) and (kind == "reasoning" or kind.endswith(("_call", "_call_output")))


def as_chat(logged: list[Any]) -> list[Any]:
    """Messages in any other format stay as they are."""
    messages: list[Any] = []
    for message in logged:
        if is_item(message):
            _add_item(messages, message)
        elif not (isinstance(message, dict) and "role" in message):
            messages.append(message)
        elif (
            "content" not in message and isinstance(parts := message.get("parts"), list) and all(map(_is_typed, parts))
        ):
            messages += _from_parts(message["role"], parts)
        else:
            messages.append(_plain(message))
    return messages


def _is_typed(part: Any) -> bool:
    return isinstance(part, dict) and part.get("type") in _PARTS


_PARTS = (
    "text",
    "tool_call",
    "tool_call_response",
    "reasoning",
    "blob",
    "file",
    "uri",
    "server_tool_call",
    "server_tool_call_response",
)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _call(call_id: Any, name: Any, arguments: Any) -> Message:
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": _as_text(arguments or {})}}


def _add_item(messages: list[Any], item: Message) -> None:
    """An item with no ``call_id`` is reasoning, or a call that the provider ran itself."""
    kind, call_id = item["type"], item.get("call_id")
    if call_id and kind.endswith("_output"):
        messages.append({"role": "tool", "tool_call_id": call_id, "content": _blocks(item.get("output", ""))})
    elif call_id:
        if not (messages and isinstance(messages[-1], dict) and messages[-1].get("role") == "assistant"):
            messages.append({"role": "assistant", "content": ""})
        arguments = item.get("arguments") or item.get("action") or item.get("operation") or {"input": item.get("input")}
        call = _call(call_id, item.get("name") or kind.removesuffix("_call"), arguments)
        messages[-1] = {**messages[-1], "tool_calls": [*messages[-1].get("tool_calls", ()), call]}


def _from_parts(role: str, parts: list[Message]) -> list[Message]:
    text = "".join(str(part.get("content", part.get("text", ""))) for part in parts if part["type"] == "text")
    calls = [_call(p.get("id"), p.get("name"), p.get("arguments")) for p in parts if p["type"] == "tool_call"]
    results = [
        {
            "role": "tool",
            "tool_call_id": part.get("id"),
            "content": _as_text(part.get("response", part.get("result", ""))),
        }
        for part in parts
        if part["type"] == "tool_call_response"
    ]
    if results and (role == "tool" or not (text or calls)):
        return results
    return [*results, {"role": role, "content": text, **({"tool_calls": calls} if calls else {})}]


def _plain(message: Message) -> Message:
    """Langfuse keeps LangChain's extra fields beside the content, and a Responses item has a type of its own."""
    extra = message.get("additional_kwargs")
    fields = {**(extra if isinstance(extra, dict) else {}), **message, "content": _blocks(message.get("content"))}
    return {name: value for name, value in fields.items() if name not in ("type", "additional_kwargs")}


def _blocks(content: Any) -> Any:
    if not isinstance(content, list):
        return content
    return [
        {"type": "text", "text": block.get("text", "")}
        if isinstance(block, dict) and block.get("type") in ("input_text", "output_text")
        else block
        for block in content
    ]
