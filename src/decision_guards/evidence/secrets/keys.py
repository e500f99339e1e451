"""Finding private keys: whole, cut off at either end, or without their armour."""

import base64
import re
from collections.abc import Iterator

from decision_guards.evidence.secrets.plausibility import is_mixed_case
from decision_guards.evidence.secrets.spans import Span, Text, end_of

_LABEL = r"[A-Z0-9 ]{0,24}(?:PRIVATE KEY(?: BLOCK)?|Static key V1) ?-{4,5}"
CUE = "PRIVATE KEY|Static key V1|Private-Lines"
WEB_KEY_CUE = r'"kty\\*"'
BEGIN = rf"BEGIN{_LABEL}|Private-Lines: \d+"
END = rf"-{{4,5}} ?END{_LABEL}"
# How PKCS #8, PKCS #1, SEC 1, Ed25519 and OpenSSH keys start in base64.
BARE = r"\b(?:MII[\w+/]{3}IBA(?:DANBgkqhkiG9w0BAQEFAAS|AKC)|MIGHAgEAMBMG|MHcCAQEEI|MC4CAQAwBQYDK2V|b3BlbnNzaC1rZXktdjE)"
ENCODED = r"\bLS0tLS1CRUdJTi[A-Za-z0-9+/]{42,}=*"  # armour, in base64 again
_NUMBER = r" *\d+ *[\t:|-] *"
NUMBERED_CUE = rf"\n{_NUMBER}[A-Za-z0-9+/]{{20}}"
NUMBERED = rf"(?:{_NUMBER}(?:[A-Za-z0-9+/]{{64}}|[A-Za-z0-9+/]{{70}}) *(?:\n|\\*\"|$)){{2,}}"
WEB_KEY = r'"(?:d|p|q|dp|dq|qi|k)\\*" *: *\\*"([\w-]{22,})'

_RUN = re.compile(r"[A-Za-z0-9+/=]{16,}")
_FULL_LINE = re.compile(r"[A-Za-z0-9+/=]{60,}")
_READABLE = re.compile(rb"\x06\x03\x55|\x2a\x86\x48|[ -~]{20}")  # a certificate's field names, or text
_WIDEST_GAP = 100  # between two lines of a key: quotes, a line number, a file's name
_HEADERS = re.compile(r"(?:\s*(?:Proc-Type|DEK-Info|Version|Comment): [^\n]{0,100}\n){0,5}")
_SHORT_LAST_LINES = re.compile(r"(?:\s+[A-Za-z0-9+/=]{1,15}(?=\s)){1,2}(?=[^\n]{0,4}\n?[^\n]{0,100}-{4} ?END)")


def after_begin(text: Text) -> Iterator[Span]:
    done = 0
    for found in text.matches(BEGIN):
        if found.start() >= done and (body := _body(text.plain, end_of(_HEADERS, text.plain, found.end()))):
            done = end_of(_SHORT_LAST_LINES, text.plain, body[1])
            yield Span(body[0], done, "private-key")


def before_end(text: Text) -> Iterator[Span]:
    """The tail of a key whose start was cut off: the same walk, backwards."""
    backwards, size, done = text.plain[::-1], len(text.plain), 0
    for start in reversed([found.start() for found in text.matches(END)]):
        if size - start >= done and (body := _body(backwards, size - start)):
            done = body[1]
            yield Span(size - done, end_of(_SHORT_LAST_LINES, text.plain, size - body[0]), "private-key")


def bare(text: Text) -> Iterator[Span]:
    done = 0
    for found in text.matches(BARE):
        if found.start() >= done and (body := _body(text.plain, found.start())):
            done = body[1]
            yield Span(*body, "private-key")


def numbered(text: Text) -> Iterator[Span]:
    """The middle of a key file, read from an offset: numbered lines of a key's width that decode to noise."""
    for found in text.matches(NUMBERED):
        start, end = found.span()
        lines = list(_FULL_LINE.finditer(text.plain, start, end))
        body = "".join(line[0] for line in lines)
        in_armour = "-----" in text.before(start, 200) or "-----END" in text.plain[end : end + 200]
        if not in_armour and is_mixed_case(body) and not _READABLE.search(base64.b64decode(body[: len(body) // 4 * 4])):
            yield from (Span(*line.span(), "private-key") for line in lines)


def encoded(text: Text) -> Iterator[Span]:
    for found in text.matches(ENCODED):
        if b"PRIVATE" in base64.b64decode(found.group()[:56]):
            yield Span(found.start(), found.end(), "private-key")


def web_keys(text: Text) -> Iterator[Span]:
    for found in text.matches(WEB_KEY):
        yield Span(found.start(1), found.end(1), "private-key")


def _body(text: str, position: int) -> tuple[int, int] | None:
    """The lines of base64 that follow a position."""
    first = None
    while near := _RUN.search(text, position, position + _WIDEST_GAP + 16):
        gap, end = text[position : near.start()], end_of(_RUN, text, near.start())
        if "----" in gap or gap.strip().count("\n") > 1:
            break
        line = text[near.start() : end]
        if gap.strip(" \t\n\"',+#>|\\") and (len(line) < 40 or line.isalpha()):
            # Other words come between, so only a full line goes on with the key. A long path may stand before it.
            full = _FULL_LINE.search(text, end, position + _WIDEST_GAP + 60)
            if full is None or "\n" in text[end : full.start()]:
                break
            near, end = full, end_of(_RUN, text, full.start())
        first, position = near.start() if first is None else first, end
    return None if first is None or len(set(text[first:position][:200])) < 10 else (first, position)
