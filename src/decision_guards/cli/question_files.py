"""Reading the files that ``ask`` and ``lint`` take."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from decision_guards.formats import files

if TYPE_CHECKING:
    from langchain_core.decisions import Question

MAX_BYTES = 4 * files.MIB


def read_text(path: Path) -> str:
    """A file, or standard input for ``-``, in UTF-8 or as Windows saves Unicode."""
    cure = "That is more than a decider reads."
    if str(path) == "-":
        return files.read_stream(sys.stdin.buffer, "The input", MAX_BYTES, cure=cure)
    return files.read_text(path, MAX_BYTES, cure=cure)


def read_questions(path: Path) -> dict[str, "Question"]:
    """A JSON object of questions by id, or a whole request that has one under ``questions``."""
    from decision_guards.deciders.deciding import parse_questions
    from decision_guards.formats.jsontext import read_json

    text = read_text(path)
    try:
        data = read_json(text)
        inner = data.get("questions") if isinstance(data, dict) else None
        return parse_questions(inner if isinstance(inner, dict) and not isinstance(inner.get("type"), str) else data)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
