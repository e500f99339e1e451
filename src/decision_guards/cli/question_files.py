"""Reading the files that ``ask`` and ``lint`` take."""

import codecs
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from langchain_core.decisions import Question

MAX_BYTES = 4 * 2**20


def read_text(path: Path) -> str:
    """A file, or standard input for ``-``, in UTF-8 or as Windows saves Unicode."""
    if str(path) == "-":
        data = sys.stdin.buffer.read(MAX_BYTES + 1)
    else:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"{path} is over {MAX_BYTES >> 20} MiB, which is more than a decider reads.")
    try:
        return data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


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
