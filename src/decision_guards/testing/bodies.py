"""HTTP bodies as text: JSON, streams of JSON events, and anything else."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from decision_guards.evidence.secrets.nested import rewrite

Edit: TypeAlias = Callable[[list[str], str], list[str]]
"""From the pieces of one text, and the name that it stands under, to as many new pieces."""

# How servers write JSON. A body that is written in one of these ways can be stored readably and restored exactly.
LAYOUTS: dict[str, dict[str, Any]] = {
    f"{spacing}{escaping}": {**options, "ensure_ascii": bool(escaping)}
    for spacing, options in (("compact", {"separators": (",", ":")}), ("spaced", {}), ("indented", {"indent": 2}))
    for escaping in ("", "-ascii")
}
# The fields that providers stream a few characters at a time, and those that tell one such text from another.
_STREAMED = frozenset(
    {"arguments", "content", "delta", "partial_json", "reasoning", "reasoning_content", "response", "text", "thinking"}
)
_POSITIONS = ("index", "item_id")
_EVENT = re.compile(r"^((?:data: ?)?)(\{.*\})(?=\r?$)", re.MULTILINE)
_WIDTH = 110


def as_text(body: bytes | str | None) -> str:
    """Bytes that are not UTF-8 survive, and ``as_bytes`` gives them back."""
    return body.decode(errors="surrogateescape") if isinstance(body, bytes | bytearray) else body or ""


def as_bytes(text: str) -> bytes:
    """The bytes that a body's text came from, also where they were not UTF-8."""
    return text.encode(errors="surrogateescape")


def parsed(text: str) -> Any:
    """The JSON object or array that the text is, or None."""
    try:
        return json.loads(text) if text.lstrip()[:1] in ("{", "[") else None
    except (ValueError, RecursionError):
        return None


def events(text: str) -> list[Any]:
    """The JSON objects of a stream, whether it is server-sent events or one object a line."""
    return [event for found in _EVENT.finditer(text) if (event := parsed(found[2])) is not None]


def layout_of(text: str, data: Any) -> str | None:
    """The name of the JSON layout that turns the data into exactly this text, or None."""
    return next((name for name in LAYOUTS if written(data, name) == text), None)


def written(data: Any, layout: str | None) -> str:
    """The data as JSON text in this layout."""
    return _encodable(json.dumps(data, **LAYOUTS[layout or "compact"]))


def readable(data: Any, margin: str = "") -> str:
    """JSON with a line for each part that is too long to share one."""
    line = written(data, "spaced")
    if len(margin + line) <= _WIDTH or not data or not isinstance(data, dict | list):
        return line
    inner = margin + "  "
    if isinstance(data, dict):
        parts = [f"{inner}{written(key, 'spaced')}: {readable(value, inner)}" for key, value in data.items()]
    else:
        parts = [inner + readable(item, inner) for item in data]
    return "\n".join([line[0], ",\n".join(parts), margin + line[-1]])


def _encodable(text: str) -> str:
    """Half of a surrogate pair stays an escape."""
    return text.encode(errors="backslashreplace").decode()


def edited(text: str, edit: Edit, finish: Callable[[Any], Any] = lambda data: data) -> str:
    """The body with each of its texts edited. A text that was streamed in pieces is edited whole."""

    def each(data: Any) -> Any:
        return finish(rewrite(data, lambda leaf, name: edit([leaf], name)[0] if isinstance(leaf, str) else leaf))

    if (data := parsed(text)) is not None:
        return text if (new := each(data)) is data else written(new, layout_of(text.rstrip(), data))
    stream = events(text)
    _edit_streamed(stream, edit)
    remaining = iter(stream)

    def line(found: re.Match[str]) -> str:
        if (old := parsed(found[2])) is None:
            return found[0]
        new = each(next(remaining))
        return found[0] if new == old else found[1] + written(new, layout_of(found[2], old))

    return str(each(_EVENT.sub(line, text)))  # the lines between the events are text too


def _edit_streamed(stream: list[Any], edit: Edit) -> None:
    texts: defaultdict[tuple[str, ...], list[dict[str, Any]]] = defaultdict(list)
    for path, holder in _pieces(stream, ()):
        texts[path].append(holder)
    for (*_, name), holders in texts.items():
        for holder, piece in zip(holders, edit([holder[name] for holder in holders], name), strict=True):
            holder[name] = piece


def _pieces(data: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], dict[str, Any]]]:
    if isinstance(data, list):
        for item in data:
            yield from _pieces(item, path)
    elif isinstance(data, dict):
        path += tuple(str(data[key]) for key in _POSITIONS if key in data)
        for key, value in data.items():
            if key in _STREAMED and isinstance(value, str):
                yield (*path, key), data
            else:
                yield from _pieces(value, (*path, key))
