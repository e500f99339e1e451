"""Messages in OpenAI's or Anthropic's chat format, read as LangChain's."""

from collections.abc import Mapping, Sequence
from operator import is_
from typing import Any

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
    convert_to_messages,
    convert_to_openai_messages,
)

STAMP_KEY = "decision_guards"
"""Where our stamp sits in the ``response_metadata`` of a message."""

CUSTOM_OUTPUT = "custom_tool_call_output"
"""The kind of block in which one of OpenAI's custom tools answers."""

_TEXT_OF: dict[Any, str] = {"text": "text", CUSTOM_OUTPUT: "output"}
_PLAIN_KINDS = frozenset({AIMessage, HumanMessage, SystemMessage, ToolMessage})


def as_messages(messages: Any) -> list[BaseMessage]:
    """A list of messages in any supported format, as LangChain's."""
    if type(messages) is list and _PLAIN_KINDS.issuperset(map(type, messages)):  # isinstance is slow on messages
        return messages
    if isinstance(messages, str | Mapping | BaseMessage):
        raise TypeError(f"Pass a list of messages, not one {type(messages).__name__}.")
    return [m if isinstance(m, BaseMessage) else _from_plain(m) for given in messages for m in _as_openai(given)]


def text_of(message: BaseMessage) -> str:
    """Like ``message.text``, but quicker, and a block with no text is passed over."""
    if isinstance(message.content, str):
        return message.content
    texts = (b if isinstance(b, str) else b.get(_TEXT_OF.get(b.get("type"), "")) for b in message.content)
    return "".join(text for text in texts if isinstance(text, str))


def is_reply(message: Any) -> bool:
    """The model wrote it. It may be in any of the formats."""
    role = message.get("role") if isinstance(message, Mapping) else getattr(message, "role", None)
    return role in ("assistant", "ai") or isinstance(message, AIMessage)


def has_only_grown(before: Sequence[BaseMessage], now: Sequence[BaseMessage]) -> bool:
    """Whether a history still starts with the very objects that it held before."""
    return len(before) <= len(now) and all(map(is_, before, now))


def has_media(message: BaseMessage) -> bool:
    """It shows the model a picture, a sound or a document, which we cannot read."""
    if isinstance(message.content, str) or message.type == "ai":
        return False
    return any(isinstance(block, dict) and block.get("type") not in _TEXT_OF for block in message.content)


def _as_openai(message: Any) -> list[Any]:
    """Anthropic's format keeps calls and results in content blocks, and results in what looks like the user's turn."""
    if isinstance(message, BaseMessage):
        return [message]
    message = _dumped(message)
    if not (isinstance(message, Mapping) and "role" in message and isinstance(message.get("content"), list)):
        return [message]
    message = {**message, "content": list(map(_dumped, message["content"]))}
    kinds = {block.get("type") for block in message["content"] if isinstance(block, dict)}
    return convert_to_openai_messages([message]) if kinds & {"tool_use", "tool_result"} else [message]


def _dumped(value: Any) -> Any:
    return value.model_dump(exclude_none=True) if hasattr(value, "model_dump") else value


def _from_plain(message: Any) -> BaseMessage:
    """LangChain's converter, except that a call with broken JSON, which it refuses, becomes an invalid call."""
    if not (isinstance(message, Mapping) and message.get("role") == "assistant"):
        return convert_to_messages([message])[0]
    message = {**message, "content": message.get("content") or ""}
    try:
        return convert_to_messages([message])[0]
    except ValueError:
        from langchain_core.messages.tool import default_tool_parser

        calls, invalid = default_tool_parser(message.get("tool_calls") or [])
        reply = convert_to_messages([{**message, "tool_calls": []}])[0]
        return reply.model_copy(update={"tool_calls": calls, "invalid_tool_calls": invalid})
