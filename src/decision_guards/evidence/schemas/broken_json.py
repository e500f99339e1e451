"""Reading a call's arguments from text that is nearly JSON.

Only punctuation is mended. General JSON repairers also close open strings and fill in missing values, which would
turn ``rm -rf /tmp/build``, cut off early, into a valid ``rm -rf /``.
"""

import json
import re
from typing import Any

LONGEST = 1_000_000

_OTHER_TOKENS = r"""
    | '(?:[^'\\]|\\.)*+' | \u201c[^\u201c\u201d]*+\u201d
    | (?P<blank> \s+ | //[^\n]* | \#[^\n]* | /\*.*?\*/ | \\[nrt] )
    | [{}\[\]:,=] | [\w.+$-]+
"""
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"' + _OTHER_TOKENS, re.VERBOSE | re.DOTALL)
# Here a string may hold pairs of bare quotes, as in {"command": "grep "TODO" notes.txt"}.
_LOOSE_TOKEN = re.compile(
    r'"(?:[^"\\]|\\.|"(?!\s*[,:}\]])(?:[^"\\]|\\.)*+"(?!\s*:))*+"' + _OTHER_TOKENS, re.VERBOSE | re.DOTALL
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_ESCAPES = {'"': '"', "'": "'", "\\": "\\", "/": "/", "n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}
_LITERALS = {"True": "true", "False": "false", "None": "null"}
_QUOTES = "\"'\u201c"

_CUT_OFF = "The arguments are cut off before their end. Send the whole call again, in smaller parts if it is long."
_NOT_JSON = "The arguments are not valid JSON. Send one JSON object, with its keys and strings in double quotes."


class Unreadable(ValueError):
    """The text cannot be read without guessing. The message is written for the model."""


def read_json(text: str) -> tuple[Any, bool]:
    """The value in the text, and whether the text had to be mended."""
    try:
        return json.loads(text), False
    except RecursionError:
        raise Unreadable("The arguments are nested too deeply.") from None
    except ValueError:
        if len(text) > LONGEST:
            raise Unreadable(_NOT_JSON) from None
    try:
        return _mend(text, _TOKEN), True
    except Unreadable as problem:
        try:
            return _mend(text, _LOOSE_TOKEN), True
        except Unreadable:
            raise problem from None


def _mend(text: str, token: re.Pattern[str]) -> Any:
    opening = re.search(r"[{\[]", text)  # what comes before it is a code fence, a tag or prose
    if opening is None or ('"' in text[: opening.start()]):
        raise Unreadable(_NOT_JSON)
    tokens, end = _tokens(text, opening.start(), token)
    # The same object twice is a fault of streaming. Anything else that looks like data may be more arguments.
    rest = text[end:].replace(text[opening.start() : end], "")
    if re.search(r"""[{\["=]|^[\s}\]]*,|\w['\u201d]?\s*:""", rest):
        raise Unreadable("Something follows the arguments. Send one JSON object for each call.")
    try:
        return json.loads(_rewritten(tokens), object_pairs_hook=_without_clashes, parse_constant=int)
    except (ValueError, RecursionError):
        raise Unreadable(_NOT_JSON) from None


def _tokens(text: str, position: int, token: re.Pattern[str]) -> tuple[list[str], int]:
    """The tokens from an opening bracket to the one that closes it, and where they end."""
    tokens, depth = [], 0
    while found := token.match(text, position):
        position = found.end()
        if not found["blank"]:
            tokens.append(found[0])
            depth += (found[0] in ("{", "[")) - (found[0] in ("}", "]"))
            if not depth:
                return tokens, position
    raise Unreadable(_CUT_OFF if position == len(text) or text[position] in _QUOTES else _NOT_JSON)


def _rewritten(tokens: list[str]) -> str:
    out: list[str] = []
    for token, following in zip(tokens, [*tokens[1:], ""], strict=True):
        if following in (":", "=") and token not in "{}[]:,=":
            if out[-1] not in ("{", ","):
                out.append(",")
            out.append(json.dumps(_string(token) if token[0] in _QUOTES else token))
        elif token[0] in _QUOTES:
            out.append(json.dumps(_string(token)))
        elif token != "," or following not in ("}", "]"):
            out.append(":" if token == "=" else _LITERALS.get(token, token))
    return " ".join(out)


def _string(token: str) -> str:
    body = token[1:-1]
    escapes = _ESCAPES
    if any(len(escape) == 1 and escape not in _ESCAPES for escape in _ESCAPE.findall(body)):
        # The writer did not escape backslashes, so C:\new\dir holds no line break and \bword\d no backspace.
        literal = "bfnrt" if re.search(r"\b[A-Za-z]:\\|^\.{1,2}\\", body) or not re.search(r"\s", body) else "bf"
        escapes = {key: value for key, value in _ESCAPES.items() if key not in literal}
    return _ESCAPE.sub(lambda m: chr(int(m[1][1:], 16)) if len(m[1]) > 1 else escapes.get(m[1], m[0]), body)


def _without_clashes(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    merged = dict(pairs)
    if any(merged[key] != value for key, value in pairs):
        raise ValueError("a key has two values")
    return merged
