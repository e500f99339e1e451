"""Reading labelled files: JSON Lines, a JSON list, or CSV as a spreadsheet saves it."""

import ast
import csv
import io
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from decision_guards.formats.files import MIB, read_text
from decision_guards.formats.jsontext import read_json

MAX_BYTES = 200 * MIB

_COLUMNS = {"tool", "args", "command", "request", "description", "label", "kind", "id"}
_OTHER_NAMES = {"arguments": "args", "tool name": "tool", "tool_name": "tool"}
_LINES_ABOVE_HEADER = 20
_LINE_END = re.compile(r"\r\n?|\n")  # str.splitlines also splits at characters that JSON leaves unescaped


class FileRow(NamedTuple):
    """One row of a labelled file."""

    place: str
    """The file and line, for messages."""
    fields: dict[str, Any]


def read_rows(path: str | os.PathLike[str]) -> list[FileRow]:
    """The rows of a file, whose form is told by its content and its suffix."""
    text = _text(Path(path))
    if re.match(r"\s*\[\s*[{\]]", text):
        rows = [_row(f"{path}, item {n}", item) for n, item in enumerate(_json(str(path), text), 1)]
    elif re.match(r"(\s*(#|//)[^\r\n]*[\r\n])*\s*\{", text) or Path(path).suffix.lower() in (".jsonl", ".ndjson"):
        lines = ((f"{path}, line {n}", line.strip()) for n, line in enumerate(_LINE_END.split(text), 1))
        rows = [_row(at, _json(at, line)) for at, line in lines if line and not line.startswith(("#", "//"))]
    else:
        rows = list(_table(path, text)) if text.strip() else []
    if not rows:
        raise ValueError(f"{path} has no rows.")
    return rows


def arguments(value: Any) -> dict[str, Any]:
    """A call's arguments, from an object or from its text: JSON, or a Python dict as pandas writes one."""
    if isinstance(value, str) and value.strip():
        try:
            value = json.loads(value, strict=False)
        except (ValueError, RecursionError):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                value = ast.literal_eval(value.strip())
    if value is not None and value != "" and not isinstance(value, dict):
        raise ValueError(f'they must be a JSON object with straight quotes, as in {{"path": "a"}}, not {value!r:.60}.')
    return value or {}


def _text(path: Path) -> str:
    # Excel's plain CSV is in the Windows code page.
    text = read_text(path, MAX_BYTES, cure="Split it, or take a sample.", code_page="cp1252")
    return text.replace("\n\ufeff", "\n").removesuffix("\x1a")  # files that were joined, and DOS's end mark


def _json(place: str, text: str) -> Any:
    try:
        return read_json(text)
    except ValueError as error:
        raise ValueError(f"{place}: {str(error).replace('line 1, ', '')}") from None


def _row(place: str, fields: Any) -> FileRow:
    if not isinstance(fields, dict):
        raise ValueError(f"{place}: each row must be a JSON object.")
    return FileRow(place, fields)


def _table(path: str | os.PathLike[str], text: str) -> Iterator[FileRow]:
    lines = list(io.StringIO(text, newline=""))
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    start, delimiter, header = _header(path, lines)
    for line, cells in _records(path, lines, start, delimiter):
        place = f"{path}, line {line}"
        if any(cell.strip() for cell in cells[len(header) :]):
            raise ValueError(
                f"{place} has more cells than the header. Put quotes round a cell that holds {delimiter!r}."
            )
        if any(cell.strip() for cell in cells) and _names(cells) != header:
            yield FileRow(
                place, {name: cell.strip() for name, cell in zip(header, cells, strict=False) if cell.strip()}
            )


def _records(
    path: str | os.PathLike[str], lines: list[str], start: int, delimiter: str
) -> Iterator[tuple[int, list[str]]]:
    """Each record with its first line. Read leniently, a stray quote would swallow the rows after it."""
    reader, line = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True), start + 1
    try:
        for cells in reader:
            yield line, cells
            line = start + reader.line_num + 1
    except csv.Error:
        cure = 'Put quotes round the whole cell, and write each quote inside it as "".'
        raise ValueError(f"{path}, line {line}: a quote is never closed, or text follows it. {cure}") from None


def _header(path: str | os.PathLike[str], lines: list[str]) -> tuple[int, str, list[str]]:
    """Where the rows start, their delimiter and the columns' names. A title may stand above the header."""
    for number, line in enumerate(lines[:_LINES_ABOVE_HEADER], 1):
        for delimiter in ",;\t|":
            names = _names(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))
            if "label" in names and {"tool", "command"} & set(names):
                if twice := [name for name in sorted(_COLUMNS) if names.count(name) > 1]:
                    raise ValueError(f"{path} has two columns called {twice[0]!r}. Remove one.")
                return number, delimiter, names
    raise ValueError(f"{path} is not JSON Lines, nor CSV with the columns label, and command or tool and args.")


def _names(cells: list[str]) -> list[str]:
    names = (cell.strip().lower() for cell in cells)
    return [_OTHER_NAMES.get(name, name) for name in names]
