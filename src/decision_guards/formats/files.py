"""Reading a text file as people save it, and replacing a file in one step."""

import json
import os
from pathlib import Path
from typing import BinaryIO

MIB = 2**20

_ARCHIVE_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")  # zip and xlsx, xls, gzip


def read_text(path: str | os.PathLike[str], limit: int, *, cure: str = "", code_page: str | None = None) -> str:
    """The text of a file in UTF-8 or UTF-16, without its byte order mark. Line ends stay as they are.

    Args:
        limit: The most bytes that the file may have.
        cure: A sentence that says what to do with a larger file.
        code_page: The encoding of a file that is not Unicode. Without it, such a file is refused.

    Raises:
        ValueError: The file is too large, or is not text. The message names the file.
    """
    with Path(path).open("rb") as file:
        return read_stream(file, os.fspath(path), limit, cure=cure, code_page=code_page)


def read_stream(file: BinaryIO, name: str, limit: int, *, cure: str = "", code_page: str | None = None) -> str:
    """Like ``read_text``, for a file that is open already, such as standard input."""
    data = file.read(limit + 1)
    if len(data) > limit:
        raise ValueError(f"{name} is over the limit of {limit / MIB:g} MiB. {cure}".rstrip())
    text: str | None
    try:
        text = data.decode(encoding_of(data, name))
    except UnicodeDecodeError:
        text = data.decode(code_page, errors="replace") if code_page else None
    if text is None or "\0" in text:
        raise ValueError(f"{name} is not UTF-8 text. Save it as UTF-8.")
    return text


def encoding_of(start: bytes, name: str) -> str:
    """The encoding of a file that starts with these bytes, of which four are enough."""
    if start.startswith(_ARCHIVE_STARTS):
        raise ValueError(f"{name} is a workbook or is compressed. Unpack it, or save it as plain text.")
    return json.detect_encoding(start)


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Write a file so that a reader, even after a crash, finds the old content or the new, and never a part."""
    target = Path(path).resolve()  # a link keeps pointing at the file
    draft = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        if error.errno:
            error.filename, error.filename2 = os.fspath(path), None  # the draft's name means nothing to the user
        raise
    finally:
        draft.unlink(missing_ok=True)
