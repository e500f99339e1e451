"""Reading logged runs: the values in a file of JSON or JSON Lines, and the run in each."""

import json
from collections.abc import Generator, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from decision_guards.formats import files
from decision_guards.formats.dialects import is_item
from decision_guards.formats.runs import LoggedRun, Unread, run_of
from decision_guards.formats.sessions import Session
from decision_guards.formats.spool import Spool
from decision_guards.formats.traces import spans_in

LARGEST = 200_000_000
"""The most characters in one line, or in a file that is one JSON document."""

_MOST_DEFERRED = 10_000
_CALLS_APART = ("tool_calls", "toolCalls", "function_calls", "intermediate_steps")


def encoding_of(path: Path) -> str:
    """The encoding of a file, told by its first bytes."""
    if path.exists() and not path.is_file():
        raise ValueError(f"{path} is a pipe. Save the runs in a file, and pass that.")
    with path.open("rb") as file:
        return files.encoding_of(file.read(4), str(path))


def read_runs(file: TextIO, spool: Spool, prefix: str = "") -> Iterator[LoggedRun | Unread]:
    """Each run in a file, while spans and sessions go to the spool. Messages that stand alone make up one run."""
    log = _Log(spool, prefix)
    for where, data in _documents(file):
        try:
            yield from [data] if isinstance(data, Unread) else log.read(where, data)
        except (TypeError, LookupError, AttributeError, RecursionError):
            yield Unread(where, "It looks like a trace, but its fields are not in the usual form.")
    yield from log.finish()


class _Log:
    """Sorts the values of one file by what they are."""

    def __init__(self, spool: Spool, prefix: str) -> None:
        self._spool, self._prefix = spool, prefix
        self._session, self._loose = Session(), list[Any]()
        self._unknown: list[Unread] = []  # no fault, if the file turns out to be a session
        self._traces = self._spans = 0

    def read(self, where: str, data: Any) -> Iterator[LoggedRun | Unread]:
        if self._session.take(data):
            return
        if (spans := spans_in(data)) is not None:
            self._traces, self._spans = self._traces + 1, self._spans + len(spans)
            for span in spans:
                self._spool.add(span, f"{self._prefix}{where} ({span.group})")
        elif _is_message(data):
            self._loose.append(data)
        elif isinstance(run := run_of(where, data), LoggedRun):
            yield run
            yield from _calls_apart(run, data)
        elif isinstance(data, dict) and "type" in data and len(self._unknown) < _MOST_DEFERRED:
            self._unknown.append(run)
        else:
            yield run

    def finish(self) -> Iterator[LoggedRun | Unread]:
        for span in self._session.spans():
            self._spool.add(span, f"{self._prefix}session {span.group}")
        if not self._session.has_begun:
            yield from self._unknown
        if self._session.has_unread_calls:
            yield Unread("the file", "Some tool activity was not read: the session has items of an unknown kind.")
        if self._traces and not self._spans:
            yield Unread("the file", "Its spans hold no messages or tool calls. Have the tracer record their content.")
        if self._loose:
            yield run_of("the file", self._loose)


def _calls_apart(run: LoggedRun, data: Any) -> Iterator[Unread]:
    """Calls that are listed beside the messages have no place in the conversation."""
    if isinstance(data, dict) and not any(getattr(message, "tool_calls", None) for message in run.messages):
        for field in filter(data.get, _CALLS_APART):
            yield Unread(run.where, f'The tool calls in "{field}" were not read. Put each in its message.')


def _documents(file: TextIO) -> Iterator[tuple[str, Any]]:
    """The values in a file, with their places. JSON Lines are read one at a time."""
    lines = enumerate(iter(lambda: _within_limit(file.readline(LARGEST + 1)), ""), 1)
    filled = ((number, line) for number, line in lines if line.strip())
    if (first := next(filled, None)) is None:
        return
    if isinstance(_parsed(first[1], 1), Unread):  # either one document of many lines, or a bad first line
        file.seek(0)
        if first[1].rstrip() == "{" and (yield from _one_after_another(file)):
            return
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


def _one_after_another(file: TextIO) -> Generator[tuple[str, Any], None, bool]:
    """Indented objects, as OpenTelemetry's console exporter writes them. False if the first is no such thing."""
    lines, start, size = list[str](), 1, 0
    for number, line in enumerate(iter(lambda: file.readline(LARGEST + 1), ""), 1):
        lines.append(line)
        if (size := size + len(line)) > LARGEST:
            _within_limit("".join(lines))
        if line.rstrip() == "}":
            if isinstance(data := _parsed("".join(lines), start), Unread) and start == 1:
                return False
            yield "the file" if start == 1 else f"line {start}", data
            lines, start, size = [], number + 1, 0
    if start > 1 and "".join(lines).strip():
        yield f"line {start}", _parsed("".join(lines), start)
    return start > 1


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
    return (
        "role" in data
        or is_item(data)
        or ("type" in data and not data.keys().isdisjoint({"content", "data", "kwargs"}))
    )
