"""Finding tokens by their own look: a vendor's prefix, or the shape that such tokens share."""

import re
from collections.abc import Iterator
from functools import cache

from decision_guards.evidence.secrets.names import HARMLESS, letter_words
from decision_guards.evidence.secrets.plausibility import is_mixed_case, is_placeholder, is_random, is_wordy
from decision_guards.evidence.secrets.spans import SUSPECT, Span, Text
from decision_guards.evidence.secrets.vendors import VENDORS, Vendor
from decision_guards.evidence.words import wordset

_BY_PREFIX = {prefix: vendor for vendor in VENDORS for prefix in vendor.prefixes.split()}
_PREFIXES = "|".join(map(re.escape, sorted(_BY_PREFIX, key=len, reverse=True)))

VENDOR_CUE = rf"(?:\b|_|%[0-9A-F]{{2}})(?:{_PREFIXES})[\w.+/=%$-]{{4}}"
PREFIXED_CUE = r"[_-][A-Za-z0-9]{20}|(?:sk|live|pat)_[\w-]{8}"
VENDOR = rf"(?:\b|_|%[0-9A-F]{{2}})({_PREFIXES})[\w.+/=%$-]{{12}}"
_LABEL = r"[A-Za-z][A-Za-z0-9]{1,11}[_-]"
PREFIXED = rf"\b(?:((?:{_LABEL}){{1,3}})[A-Za-z0-9]{{20}}|((?:{_LABEL}){{0,2}}(?:sk|live|pat)_)[\w-]{{24}})[\w-]*"
NEAR_A_HINT = r"(?i:secret|passw|credential|token|auth|login|key)\w*(?:[^\w\n]+\w+){0,5}?[^\w\n]+([\w+/-]{20,}=*)"

_IN_BLOB = re.compile(r"[A-Za-z0-9+/]{30}[+/]$|[\w-]{60}[_-]$")
# Labels of long random strings that only name something, or are public.
_ID_PREFIXES = wordset(
    "id uid pk pub public publishable phc req request msg message call toolu tool resp run step thread asst file "
    "chatcmpl cmpl gen batch job task evt event cs pi ch cus sub txn tx order user org proj acct doc item trace span "
    "cursor page next sha sha1 sha256 sha384 sha512 hash etag nonce idem idempotency cache tmp build "
    "rs fc upload img image node obj ref rev version verification chunk"
)
_SECRET_PREFIXES = wordset("sk key signkey apikey api pat token tok tkn secret sec live auth access priv")
_ALSO_SERVICES = {"api", "auth", "access"}  # before a hash, these more often name a deployment
_ID_NAMES = HARMLESS | {"id", "ids", "etag", "nonce", "sha", "digest", "checksum", "fingerprint", "integrity", "uid"}
_NAME_BEFORE = re.compile(r"""([\w-]+)[\\"']*\s*[:=][\s\\"']*$""")


def vendor_tokens(text: Text) -> Iterator[Span]:
    done = 0
    for found in text.matches(VENDOR):
        start, body_start = found.span(1)
        vendor = _BY_PREFIX[text.plain[start:body_start]]
        body = _body(vendor).match(text.plain, body_start) if start >= done else None
        if body is None:
            continue
        done = body.end()
        value = body[0].rstrip(".")
        if not (is_placeholder(value) or _is_name(value) or _in_blob(text, start, done)):
            yield Span(start, body_start + len(value), f"{vendor.name}-token")


@cache
def _body(vendor: Vendor) -> re.Pattern[str]:
    return re.compile(f"[{vendor.alphabet}]{{{vendor.shortest},}}")


def _is_name(body: str) -> bool:
    """`sk-learn-for-beginners`, or a CSS class. One run of letters reads as words only by chance."""
    return is_wordy(body) and (len(re.findall(r"[_.-]|[a-z][A-Z][a-z]{2}", body[:200])) > 1 or len(body) < 16)


def _in_blob(text: Text, start: int, end: int) -> bool:
    """Any short prefix turns up by chance in an encoded image."""
    before, after = text.before(start, 61), text.plain[end : end + 24]
    if before.endswith(("base64,", "+")) or (after[:1] in ("+", "/") and is_mixed_case(after) and "." not in after):
        return bool(re.fullmatch(r"[A-Za-z0-9+/=\s]{24}", after)) or end - start > 300
    found = _IN_BLOB.search(before)
    return found is not None and is_mixed_case(found[0])


def prefixed_tokens(text: Text) -> Iterator[Span]:
    """Tokens of issuers that the table does not know: a short label, then a long random part."""
    for found in text.matches(PREFIXED):
        (start, middle), end = found.span(found.lastindex), found.end()
        prefix, body = text.plain[start:middle], text.plain[middle:end]
        labels = set(re.split(r"[_-]", prefix.lower()))
        if labels & _ID_PREFIXES or len(body) > 200 or not (prefix.islower() or prefix.isupper()):
            continue
        if labels & _SECRET_PREFIXES:
            is_token = is_mixed_case(body) or (
                is_random(body, 24) and body.isalnum() and bool(labels & _SECRET_PREFIXES - _ALSO_SERVICES)
            )
        else:
            is_token = len(body) >= 32 and is_mixed_case(body) and not re.search(r"[_-]", body[:28])
        in_path = text.before(start, 1) in ("/", ".", "-", "+") or re.match(r"\.\w|[/+(]", text.plain[end : end + 2])
        if is_token and not in_path and not _named_as_id(text, start):
            yield Span(start, end, "token")


def suspects(text: Text) -> Iterator[Span]:
    """Random strings that follow a word about credentials."""
    for found in text.matches(NEAR_A_HINT):
        start, end = found.span(1)
        if is_mixed_case(text.plain[start:end]) and not _named_as_id(text, start):
            yield Span(start, end, SUSPECT)


def is_id_name(name: str) -> bool:
    return not _ID_NAMES.isdisjoint(letter_words(name)[-2:])


def _named_as_id(text: Text, start: int) -> bool:
    found = _NAME_BEFORE.search(text.before(start, 40))
    return found is not None and is_id_name(found[1])
