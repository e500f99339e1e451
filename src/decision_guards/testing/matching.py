"""When two requests are the same request, and how they differ when they are not."""

import difflib
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from decision_guards.evidence.secrets.spans import MASK
from decision_guards.testing.bodies import parsed
from decision_guards.testing.wording import without_prompts, without_wording

_LOOPBACK = re.compile(r"(?<![\w.-])(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?(?![\w-]|\.\w)")
_RUN_ID = re.compile(r"\b(?:lc_)?run--?[0-9a-f]{8}-[0-9a-f-]{27}")  # LangChain's name for a reply that has none
_REFERENCES = ("tool_call_id", "tool_use_id", "call_id")
# "id" is a generated one only in a message or a tool call. Among a tool's arguments it says what to act on.
_ROLES = ("assistant", "developer", "model", "system", "tool", "user")
_TYPES = ("ai", "function", "function_call", "human", "message", "tool", "tool_call", "tool_use")
_ARGUMENTS = ("args", "arguments")
_SHOWN_LINES, _SHOWN_WIDTH = 40, 110


def without_port(text: str) -> str:
    """The text with each loopback address in one form, without its port."""
    return _LOOPBACK.sub("127.0.0.1", text)


def canonical(method: str, uri: str, body: str, volatile: Sequence[re.Pattern[str]] = ()) -> str:
    """A scrubbed request as lines of text, without what differs from one run to the next."""
    data = without_prompts(parsed(body))
    ids = {found: f"[id {n}]" for n, found in enumerate(dict.fromkeys(_ids(data)), 1)}
    # A long id is also recognised inside a text, such as the name of a file that holds the call's result.
    quoted = sorted((found for found in ids if len(found) >= 12), key=len, reverse=True)

    def steady(text: str) -> str:
        for found in quoted:
            text = text.replace(found, ids[found])
        for pattern in (_RUN_ID, *volatile):
            text = pattern.sub("[volatile]", text)
        return MASK.sub("[MASKED]", without_port(without_wording(text)))

    def normal(value: Any, in_arguments: bool = False) -> Any:
        if isinstance(value, dict):
            own = () if in_arguments else _id_fields(value)
            return {
                key: ids[item] if key in own else normal(item, in_arguments or _holds_arguments(value, key))
                for key, item in value.items()
            }
        if isinstance(value, list):
            return [normal(item, in_arguments) for item in value]
        if not isinstance(value, str):
            return value
        return steady(value) if (inner := parsed(value)) is None else {"as text": normal(inner, True)}

    address, _, query = steady(uri).partition("?")
    parameters = sorted(filter(None, query.split("&")), key=lambda pair: pair.partition("=")[0])
    text = steady(body) if data is None else json.dumps(normal(data), indent=1, sort_keys=True, ensure_ascii=False)
    return "\n".join([f"{method.upper()} {address}", *parameters, "", text])


def _id_fields(node: dict[str, Any]) -> list[str]:
    is_message = node.get("role") in _ROLES and ("content" in node or "tool_calls" in node)
    is_call = node.get("type") in _TYPES or ("name" in node and ("args" in node or "response" in node))
    fields = (*_REFERENCES, "id") if is_message or is_call else _REFERENCES if "role" in node or "type" in node else ()
    return [field for field in fields if isinstance(node.get(field), str)]


def _holds_arguments(node: dict[str, Any], key: str) -> bool:
    return key in _ARGUMENTS or (key == "input" and node.get("type") == "tool_use")


def _ids(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _ids(item)
    elif isinstance(value, dict):
        yield from (value[field] for field in _id_fields(value))
        for key in sorted(value):
            if not _holds_arguments(value, key):
                yield from _ids(value[key])


def difference(request: str, recorded: Sequence[str]) -> str:
    """How a canonical request differs from the nearest of the recorded ones."""
    lines = request.split("\n")

    def nearness(other: str) -> tuple[bool, float]:
        theirs = other.split("\n")
        return theirs[0] == lines[0], difflib.SequenceMatcher(None, theirs, lines).quick_ratio()

    nearest = max(recorded, key=nearness)
    diff = list(difflib.unified_diff(_folded(nearest), _folded(request), "recorded", "this run", lineterm="", n=2))
    more = [f"... and {len(diff) - _SHOWN_LINES} more lines"] if len(diff) > _SHOWN_LINES else []
    return "\n".join(line if line.isprintable() else ascii(line)[1:-1] for line in diff[:_SHOWN_LINES] + more)


def _folded(text: str) -> list[str]:
    """Short lines, so that the one word that changed in a long prompt can be seen."""
    lines = re.split(r"\n|(?<=\\n)", text)
    parts = (part for line in lines for part in (re.split(r"(?<=\. )", line) if len(line) > _SHOWN_WIDTH else [line]))
    return [part[at : at + _SHOWN_WIDTH] for part in parts for at in range(0, len(part), _SHOWN_WIDTH)]
