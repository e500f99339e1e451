"""Whether a final reply is a reply at all, as the providers' finish reasons and chat templates tell."""

import json
import re
from collections.abc import Mapping
from typing import Any

from langchain_core.messages import AIMessage

from decision_guards.evidence.replies.admissions import without_code
from decision_guards.formats.messages import text_of

_OUT_OF_ROOM = r"length|max_(?:output_)?tokens|incomplete|context_window"
_DECLINED = r"refusal|content_filter|safety|guardrail|blocklist|prohibited|recitation|spii|\blanguage\b"
_MALFORMED = r"malformed|unexpected_tool_call|tool_use_failed|schema_enforcement"

# The opening of a tool call in a chat template, with a reply that leaks it.
MARKUP = {
    r"<tool_(?:call|use|code)>\s*(?:[{\[<]|\w+[(\n<])": '<tool_call>\n{"name": "ls", "arguments": {}}',
    r"<(?:\w+:)?invoke name=": 'One moment. <function_calls><invoke name="ls">',
    (
        r"<parameter(?:=| name=)[^>]{1,80}>[\s\S]{0,20000}?</" r"(?:parameter|function|invoke)>"
    ): "<parameter=path>a</parameter>",
    r"(?m:^Action: ?\w+\s*\nAction Input:)": "Action: search\nAction Input: a\nObservation: b",
    r"<function=\w+": "<function=ls>{}</function>",
    r"<\|(?:python_tag|tool_calls?\w*)\|>": "<|python_tag|>ls()",
    "<\uff5ctool\u2581calls?\u2581begin\uff5c>": "<\uff5ctool\u2581calls\u2581begin\uff5c>ls",
    r"\[TOOL_CALLS\]\s*[\[\w]": '[TOOL_CALLS] [{"name": "ls"}]',
    r"\bto=functions\.\w+": "<|channel|>commentary to=functions.ls",
}
_ENDS_THE_RUN = re.compile(
    r"(?i)finish(?:_task)?|done|submit(?:_answer)?|(?:submit_|give_)?final_?(?:answer|response)|attempt_completion|task_complete"
)
_ANSWER_KEYS = ("answer", "final_answer", "message", "response", "result", "summary", "text", "content", "output")
_ABOUT_CALLS = r"(?i)(?:tool|function)[ _-]?call|\b(?:json|xml|template|markup|react)\b"


def is_declined(reply: AIMessage) -> bool:
    """The provider refused or filtered the reply. Asking again would not help."""
    return bool(reply.additional_kwargs.get("refusal") or re.search(_DECLINED, _finish_reasons(reply)))


def is_cut_off(reply: AIMessage) -> bool:
    """A limit, a filter or a refusal ended the reply before the model did."""
    ended = f"{_OUT_OF_ROOM}|{_DECLINED}|malformed_tool_use|schema_enforcement"
    return bool(reply.response_metadata and re.search(ended, _finish_reasons(reply)))


def is_out_of_context(reply: AIMessage) -> bool:
    """The model's window is full, so a critique would not fit either."""
    return "context_window" in _finish_reasons(reply)


def final_answer_in(tool: str, args: Mapping[str, Any]) -> str | None:
    """The text of a call to a tool through which an agent gives its answer."""
    if not _ENDS_THE_RUN.fullmatch(tool):
        return None
    return next((args[key] for key in _ANSWER_KEYS if isinstance(args.get(key), str) and args[key].strip()), None)


def is_malformed(reply: AIMessage) -> bool:
    """The model tried to call a tool, and no call came of it."""
    return bool(reply.invalid_tool_calls or re.search(_MALFORMED, _finish_reasons(reply)))


def is_empty(reply: AIMessage) -> bool:
    """The user would see nothing: no text beyond private reasoning, and no picture, sound or data."""
    if any(reply.additional_kwargs.get(key) for key in ("audio", "images", "parsed", "function_call", "tool_outputs")):
        return False
    blocks = reply.content if isinstance(reply.content, list) else []
    kinds = [str(block.get("type")) for block in blocks if isinstance(block, dict)]
    text = text_of(reply).strip()
    if text.startswith("<think>"):
        text = text.partition("</think>")[2]
    return not text and all(kind == "text" or "thinking" in kind or "reasoning" in kind for kind in kinds)


def leaks_call(text: str, request: str) -> bool:
    """A tool call was written out as text, and not as an example or because the user asked about such things."""
    leaked = text.lstrip().startswith("```tool_c") or _is_bare_call(text)
    leaked = leaked or bool(re.search("|".join(MARKUP), "".join(without_code(text).split("`")[::2])))
    return leaked and not re.search(_ABOUT_CALLS, request)


def _is_bare_call(text: str) -> bool:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return False
    args = data.get("arguments", data.get("parameters")) if isinstance(data, dict) else None
    is_call = isinstance(args, dict) and "properties" not in args and len(data.keys() - {"type", "id"}) == 2
    return is_call and " " not in str(data.get("name", " "))


def _finish_reasons(reply: AIMessage) -> str:
    said = reply.response_metadata
    keys = (key for key in said if key in ("status", "incomplete_details") or str(key).lower().endswith("reason"))
    return " ".join(str(said[key]) for key in keys).lower()
