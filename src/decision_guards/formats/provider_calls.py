"""Calls of OpenAI's own tools that the app runs: patches, shell commands and actions on a computer.

LangChain leaves these in a message's content, and does not list them among its ``tool_calls``.
"""

import shlex
from collections.abc import Mapping
from typing import Any

from langchain_core.messages import AIMessage, ToolCall

RUN_BY_THE_APP = frozenset({"apply_patch", "shell", "local_shell", "computer", "computer_use_preview"})
"""The types of tool whose calls are read here."""


def provider_calls(reply: AIMessage) -> list[ToolCall]:
    """Each as a call of ``apply_patch``, ``shell`` or ``computer``. One that the provider has answered is left out."""
    content = reply.content if isinstance(reply.content, list) else ()
    if not (items := list(map(_item, (*content, *reply.additional_kwargs.get("tool_outputs", ()))))):
        return []
    answered = {item.get("call_id") for item in items if is_call_output(item)}
    return [call for item in items if (call := _call(item)) and call["id"] not in answered]


def is_call_output(block: Any) -> bool:
    """The block holds the result of such a call. OpenAI takes some of those in a human message."""
    return str(_item(block).get("type")).endswith("_call_output")


def _item(block: Any) -> Mapping[str, Any]:
    item = block.get("value") if isinstance(block, dict) and block.get("type") == "non_standard" else block
    return item if isinstance(item, dict) else {}


def _call(item: Mapping[str, Any]) -> ToolCall | None:
    match item:
        case {"type": "apply_patch_call", "operation": dict(args)}:
            name = "apply_patch"
        case {"type": "shell_call", "action": {"commands": list(commands)}}:
            name, args = "shell", {"command": "\n".join(map(str, commands))}
        case {"type": "local_shell_call", "action": {"command": list(words)}}:
            name, args = "shell", {"command": shlex.join(map(str, words))}
        case {"type": "computer_call", "actions": [args]} | {"type": "computer_call", "action": dict(args)}:
            name = "computer"
        case {"type": "computer_call", "actions": list(actions)}:
            name, args = "computer", {"actions": actions}
        case _:
            return None
    return ToolCall(name=name, args=args, id=item.get("call_id") or item.get("id"), type="tool_call")
