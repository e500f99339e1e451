"""Reading the two ends of a text for an error that ended the work."""

import re
from collections.abc import Iterable
from functools import lru_cache

from decision_guards.evidence.failures.signs import FIELDS, OPENINGS, RECOVERIES, REPORTS, SENTENCES, TALLIES, Sign
from decision_guards.evidence.regex import COLOUR, compiled, encoded, holds
from decision_guards.evidence.work.reports import after_passing_tests

_HEAD, _TAIL = 1500, 4500  # characters
_LAST_LINES = 8  # how far from the end a report may stand, not counting indented lines such as stack frames
_FEW_LINES, _SENTENCE = 3, 700
_LABEL = re.compile(r"\s*(?:(?:observation|output|result|stderr|stdout)\s?:\s*|<(?:output|stderr)>\s*)+", re.I)
_EXIT = (
    r"(?im:^[^\w\n]{0,3}(?:(?:the )?(?:command|process|script|program) (?:\w+ ){0,2}?(?:with )?)?"
    r"(?:(?:exit(?:ed with)?|return)[ _]?(?:code|status)|exited with)\W{1,3}(\d+))"
)


def ends(text: str) -> str:
    """The start and the end of a text, in whole lines where it has them, and without colour."""
    if len(text) > _HEAD + _TAIL:
        head, tail = text[:_HEAD], text[-_TAIL:]
        text = f"{head.rpartition(chr(10))[0] or head}\n{tail.partition(chr(10))[2] or ' ' + tail}"
    text = COLOUR.sub("", text) if "\x1b" in text else text
    return text[label.end() if (label := _LABEL.match(text)) else 0 :].strip().replace("\r", "")


def any_of(signs: Iterable[Sign], start: str = "^") -> str:
    return f"(?im:{start}(?:{'|'.join(sign.pattern for sign in signs)}))"


_REPORT, _OPENING, _SENTENCES, _TALLY, _FIELD = (
    any_of(signs, r"\A") for signs in ((*REPORTS, *TALLIES), OPENINGS, SENTENCES, TALLIES, FIELDS)
)
_RECOVERY = any_of(RECOVERIES)
_ANY_SIGN = "|".join([any_of((*REPORTS, *TALLIES)), _OPENING, _SENTENCES, _EXIT])


@lru_cache(64)  # a result is asked about as its tool returns, and again as the journal reads it
def shows_failure(text: str, quoting: bool) -> bool:
    """Whether the ends of an output show a failure. A call that is `quoting` shows a file, a log or search hits."""
    data = encoded(text)
    if not holds(_ANY_SIGN, data):  # most outputs, in one pass
        return False
    lines = data.count(b"\n") + 1
    is_quoted = quoting and lines > _FEW_LINES
    # Status 1 alone is also how grep, diff and test say no.
    if not is_quoted and (stated := compiled(_EXIT).findall(data)) and int(stated[-1][:9]) != 1:
        return int(stated[-1][:9]) > 1
    if (rest := after_passing_tests(data)) is not None:  # tests of error handling print errors
        return not is_quoted and _closing_report(rest) is not None
    if (data[:1] == b"<" or (lines <= _FEW_LINES and len(data) <= _SENTENCE)) and _starts(_SENTENCES, data):
        return True
    if is_quoted:
        return False
    return (_starts(_OPENING, data) and not holds(_RECOVERY, data)) or _closing_report(data) is not None


def _starts(signs: str, data: bytes) -> bool:
    return holds(signs, data) and not holds(_FIELD, data)


def last_report(text: str) -> str:
    """The error that ended the output, and what follows it."""
    return (_closing_report(encoded(text)) or b"").decode()


def _closing_report(data: bytes) -> bytes | None:
    lines, seen = data.split(b"\n"), 0
    for index in reversed(range(len(lines))):
        line = lines[index]
        if not line or (line[:1].isspace() and not holds(_TALLY, line)):
            continue
        if _starts(_REPORT, line):
            return b"\n".join(lines[index:])
        seen += 1
        if seen >= _LAST_LINES or holds(_RECOVERY, line):
            break
    return None
