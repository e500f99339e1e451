"""JSON in and out: strict reading of what people write, and a state as plain data."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.messages import BaseMessage, convert_to_openai_messages
from pydantic_core import to_jsonable_python


def read_json(text: str | bytes) -> Any:
    """Parse JSON, refusing repeated keys, where ``json.loads`` would keep the last and say nothing."""
    try:
        return json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text, object_pairs_hook=_unique)
    except json.JSONDecodeError as error:
        raise ValueError(f"It is not JSON: {error.msg} at line {error.lineno}, column {error.colno}.") from None
    except UnicodeDecodeError:
        raise ValueError("It is not UTF-8 text. Save it as UTF-8.") from None
    except RecursionError:
        raise ValueError("It is nested too deeply.") from None


def data_in(text: str) -> Any:
    """The object or the list that a text is in JSON, or None."""
    try:
        return json.loads(text, strict=False) if text.lstrip()[:1] in ("{", "[") else None
    except (ValueError, RecursionError):
        return None


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data: dict[str, Any] = {}
    for key, value in pairs:
        if key in data:
            raise ValueError(f"The key {key!r} appears twice in one object.")
        data[key] = value
    return data


def plain(value: Any) -> Any:
    """The value as JSON data. Messages become ``{"role", "content"}`` objects, without their ids and metadata."""
    if value is None or isinstance(value, bool | int):
        return value
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()  # no lone surrogates
    if isinstance(value, BaseMessage):
        return plain(convert_to_openai_messages(value))
    if isinstance(value, Mapping):
        return {plain(str(key)): plain(item) for key, item in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, bytes | bytearray):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return value if value - value == 0 else str(value)  # JSON has no NaN and no infinity
    if isinstance(value, bytes | bytearray):
        return value.decode(errors="replace")
    return plain(to_jsonable_python(value, fallback=str))


def as_text(value: Any) -> str:
    """Text as it is, and anything else as JSON."""
    data = plain(value)
    return data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)


def printed_texts(output: Any) -> list[str]:
    """What a command printed, out of a tool's text, message, content blocks or ``{"stdout": ...}``."""
    output = getattr(output, "content", output)
    if isinstance(output, str) and output.startswith("{") and len(output) < 10_000:
        output = data if (data := data_in(output)) and data.keys() & {"stdout", "output"} else output
    if isinstance(output, dict):
        return [output[key] for key in ("stdout", "output", "text") if isinstance(output.get(key), str)]
    if isinstance(output, list | tuple):
        return [text for part in output[:20] if isinstance(part, str | dict) for text in printed_texts(part)]
    return [output] if isinstance(output, str) else []
