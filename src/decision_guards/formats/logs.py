"""Reading logged runs: JSON Lines or JSON, in OpenAI's chat format or as serialised LangChain messages."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from langchain_core.messages import BaseMessage

from decision_guards.formats import files
from decision_guards.formats.tools import ToolSpec, specs_of
from decision_guards.formats.transcripts import read_messages

LARGEST = 200_000_000
"""The most characters in one line, or in a file that is one JSON document."""

_SHAPE = 'A run is {"messages": [...]} or a list of messages.'


@dataclass(frozen=True)
class Run:
    where: str
    messages: list[BaseMessage]
    tools: dict[str, ToolSpec]


class Unread(NamedTuple):
    """A line or item that is no run. The problem never quotes it, since logs hold credentials."""

    where: str
    problem: str


def encoding_of(path: Path) -> str:
    if path.exists() and not path.is_file():
        raise ValueError(f"{path} is a folder or a pipe. Save the runs in one file, and pass that.")
    with path.open("rb") as file:
        return files.encoding_of(file.read(4), str(path))


def read_runs(file: TextIO) -> Iterator[Run | Unread]:
    """Each run in a file. Messages that stand alone, as lines or as items of an array, make up one run together."""
    loose = []
    for where, data in _documents(file):
        if isinstance(data, Unread):
            yield data
        elif _is_message(data):
            loose.append(data)
        else:
            yield _run(where, data)
    if loose:
        yield _run("the file", loose)


def _documents(file: TextIO) -> Iterator[tuple[str, Any]]:
    """The values in a file, with their places. JSON Lines are read one at a time."""
    lines = enumerate(iter(lambda: _within_limit(file.readline(LARGEST + 1)), ""), 1)
    filled = ((number, line) for number, line in lines if line.strip())
    if (first := next(filled, None)) is None:
        return
    if isinstance(_parsed(first[1], 1), Unread):  # either one document of many lines, or a bad first line
        file.seek(0)
        text = file.read(LARGEST + 1)
        spread_out = first[1].strip() in ("[", "{")
        whole = _parsed(_within_limit(text) if spread_out else text, 1)
        if spread_out or not isinstance(whole, Unread):
            yield from _items("the file", whole)
            return
        file.seek(0)
        for _ in range(first[0]):
            file.readline()
    for number, line in chain([first], filled):
        yield from _items(f"line {number}", _parsed(line.rstrip(), number))


def _within_limit(text: str) -> str:
    if len(text) > LARGEST:
        raise ValueError(f"One JSON value has over {LARGEST:,} characters. Save the runs as JSON Lines, one a line.")
    return text


def _parsed(text: str, line: int) -> Any:
    try:
        return json.loads(text.lstrip("\ufeff"))
    except json.JSONDecodeError as error:
        cure = " Put each run on a line of its own, as `jq -c` does." if error.msg == "Extra data" else ""
        return Unread(f"line {line + error.lineno - 1}", f"Not JSON at column {error.colno}: {error.msg}.{cure}")
    except (RecursionError, ValueError):
        return Unread(f"line {line}", "The JSON is nested too deeply, or holds too long a number.")


def _items(where: str, data: Any) -> Iterator[tuple[str, Any]]:
    """An array holds runs, unless it holds messages."""
    if isinstance(data, list) and data and not any(map(_is_message, data)):
        prefix = "" if where in ("the file", "line 1") else f"{where}, "
        yield from ((f"{prefix}item {number}", item) for number, item in enumerate(data, 1))
    else:
        yield where, data


def _is_message(data: Any) -> bool:
    if not isinstance(data, dict) or "messages" in data:
        return False
    return "role" in data or ("type" in data and not data.keys().isdisjoint({"content", "data", "kwargs"}))


def _run(where: str, data: Any) -> Run | Unread:
    fields = data if isinstance(data, dict) else {"messages": data}
    if not isinstance(logged := _unpacked(fields.get("messages")), list) or not logged:
        return Unread(where, f"No messages. {_SHAPE}")
    try:
        messages = read_messages(logged)
    except ValueError as error:
        return Unread(where, str(error))
    try:
        tools = specs_of(_unpacked(fields.get("tools")))
    except TypeError:
        return Unread(where, '"tools" is not a list of function schemas. Correct it or leave it out.')
    name = fields.get("id")
    return Run(f"{where} ({name})" if isinstance(name, str | int) else where, messages, tools)


def _unpacked(value: Any) -> Any:
    """An export from a database or a data frame holds a JSON column as text."""
    return parsed if isinstance(value, str) and isinstance(parsed := _parsed(value, 1), list) else value
