"""Reading the two ends of a text for an error that ended the work."""

import re
from collections.abc import Iterable

from decision_guards.evidence.failures.signs import FIELDS, OPENINGS, RECOVERIES, REPORTS, SENTENCES, Sign
from decision_guards.evidence.linear import compiled

_HEAD, _TAIL = 1500, 4500  # characters
_LAST_LINES = 8  # how far from the end a report may stand, not counting indented lines such as stack frames
_FEW_LINES, _SENTENCE = 3, 700
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_LABEL = re.compile(r"\A\s*(?:(?:observation|output|result|stderr|stdout)\s?:\s*|<(?:output|stderr)>\s*)+", re.I)
_EXIT = (
    r"(?im)^\W{0,3}(?:(?:the )?(?:command|process|script|program) (?:\w+ ){0,2}?(?:with )?)?"
    r"(?:(?:exit(?:ed with)?|return)[ _]?(?:code|status)|exited with)\W{1,3}(\d+)"
)


def ends(text: str) -> str:
    """The start and the end of a text, in whole lines where it has them, and without colour."""
    if len(text) > _HEAD + _TAIL:
        head, tail = text[:_HEAD], text[-_TAIL:]
        text = f"{head.rpartition(chr(10))[0] or head}\n{tail.partition(chr(10))[2] or ' ' + tail}"
    return _LABEL.sub("", _COLOUR.sub("", text) if "\x1b" in text else text).strip().replace("\r", "")


def encoded(text: str) -> bytes:
    """RE2 is quicker on bytes, and cannot take a lone surrogate."""
    return text.encode(errors="replace")


def any_of(signs: Iterable[Sign]) -> str:
    return "(?im)^(?:" + "|".join(sign.pattern for sign in signs) + ")"


_REPORT, _OPENING, _SENTENCES, _FIELD, _RECOVERY = map(any_of, (REPORTS, OPENINGS, SENTENCES, FIELDS, RECOVERIES))


def exit_status(text: str) -> int | None:
    """The exit status that a shell tool states on a line of its own."""
    found = compiled(_EXIT).findall(encoded(text))
    return int(found[-1][:9]) if found else None


def shows_failure(text: str, quoting: bool) -> bool:
    """Whether the ends of an output show a failure. A call that is `quoting` shows a file, a log or search hits."""
    data = encoded(text)
    lines = data.count(b"\n") + 1
    is_page = data[:1] == b"<"
    if (is_page or (lines <= _FEW_LINES and len(data) <= _SENTENCE)) and _starts(_SENTENCES, data):
        return True
    if quoting and lines > _FEW_LINES:
        return False
    if _starts(_OPENING, data) and not compiled(_RECOVERY).search(data):
        return True
    if not compiled(_REPORT).search(data):
        return False
    return _closing_report(data) is not None


def _starts(signs: str, data: bytes) -> bool:
    return bool(compiled(signs).match(data)) and not compiled(_FIELD).match(data)


def last_report(text: str) -> str:
    """The error that ended the output, and what follows it."""
    return (_closing_report(encoded(text)) or b"").decode()


def _closing_report(data: bytes) -> bytes | None:
    lines, seen = data.split(b"\n"), 0
    for index in reversed(range(len(lines))):
        line = lines[index]
        if not line or line[:1].isspace():
            continue
        if _starts(_REPORT, line):
            return b"\n".join(lines[index:])
        seen += 1
        if seen >= _LAST_LINES or compiled(_RECOVERY).match(line):
            break
    return None
