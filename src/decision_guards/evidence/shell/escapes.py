"""The backslash escapes of Bash's `$'...'` strings."""

import re
import sys
from typing import Final

_ESCAPE: Final = re.compile(
    rb"\\(?:(?P<octal>[0-7]{1,3})|x(?P<byte>[\da-fA-F]{1,2})|(?P<point>u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8})"
    rb"|c(?P<control>\\\\|[ -~])|(?P<letter>.))"
)
_LETTERS: Final = dict(zip(b"abeEfnrtv\\'\"?", b"\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))


def unescape(text: str) -> str:
    """What Bash makes of the text between the quotes. Escapes give bytes, and a zero byte ends the string."""
    return _ESCAPE.sub(_bytes_of, text.encode(errors="replace")).partition(b"\0")[0].decode(errors="replace")


def _bytes_of(escape: re.Match[bytes]) -> bytes:
    match escape.lastgroup:
        case "octal":
            return bytes([int(escape["octal"], 8) % 256])
        case "byte":
            return bytes([int(escape["byte"], 16)])
        case "point":
            return chr(min(int(escape["point"][1:], 16), sys.maxunicode)).encode(errors="replace")
        case "control":
            return b"\x7f" if escape["control"] == b"?" else bytes([escape["control"][0] % 32])
    letter = escape["letter"][0]
    return bytes([_LETTERS[letter]]) if letter in _LETTERS else escape[0]
