"""Telling whether two calls, or two results, are the same but for noise."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from decision_guards.evidence.regex import compiled, encoded, holds


class Noise(NamedTuple):
    """Text that changes from one try to the next although nothing has happened."""

    pattern: str
    same: tuple[str, str]
    """Two results that must count as one."""
    different: tuple[str, str]
    """Two look-alikes that show real change."""


_IS = r"""\\?["']?\s?[:=#]?\s?\\?["']?"""  # between a label and its value, in prose, JSON or escaped JSON
_UNIT = r"(?:[nmu]?s|[mu]?secs?|(?:milli|micro)?seconds?|mins?|minutes?|[mhd])"

NOISE = (
    # A time of day. A date alone is data: a run may be paging through days.
    Noise(
        r"(?:\b\d{4}[-/]\d\d[-/]\d\d[T ]|\b)\d\d?:\d\d:\d\d(?:[.,]\d+)?|\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d",
        ("down at 2025-03-01T23:59:58.12Z", "down at 2025-03-02T00:00:03.9Z"),
        ("slots on 2025-03-01", "slots on 2025-03-02"),
    ),
    # A Unix time, known by its fraction or its milliseconds.
    Noise(r"\b1[5-9]\d{8}(?:\.\d+|\d{3})\b", ("[1741000000.25]", "[1741000003.5]"), ("1741000000 B", "1741000900 B")),
    # A number whose label says that it is a time or counts the tries.
    Noise(
        r"(?:_at|(?:\b|_)(?:ts|now|(?:up|run)?time(?:stamp)?|elapsed|duration|latency|retry.after|attempts?|retry|pid))"
        rf"(?:_?{_UNIT})?{_IS}\d[\dT:.+-]*(?: ?{_UNIT}\b)?",
        ('{"elapsed_ms": 31, "attempt": 1}', '{"elapsed_ms": 207, "attempt": 2}'),
        ('{"rows": 31}', '{"rows": 207}'),
    ),
    # A duration.
    Noise(
        r"\b(?:\d+(?:\.\d+)?(?: ?(?:[nmu]?s|secs?|(?:milli)?seconds?|mins?|minutes?)|[hm]\d+[ms](?:\d+s)?))\b",
        ("1 failed in 0.53s, 2m10s ago", "1 failed in 12.1s, 2m41s ago"),
        ("2 failed in 0.53s", "1 failed in 0.53s"),
    ),
    # An id whose label says that it belongs to the exchange, not to a record.
    Noise(
        rf"\b(?:x-(?:amzn?-)?)?(?:(?:request|req|trace|span|correlation|ray|call|invocation)[-_ ]?id|nonce){_IS}"
        r"[\w.:/+=-]+|\b(?:req|msg|call|chatcmpl)[-_][a-z0-9]{6,}",
        ("denied (Request ID: 7Hq2)", "denied (Request ID: x81B)"),
        ("order_id: 1041", "order_id: 1042"),
    ),
    # The reference of an element, which a browser numbers afresh in each snapshot.
    Noise(
        r"\[ref=\w+\]|\buid=\d+_\d+",
        ('button "Send" [ref=e12]', 'button "Send" [ref=e47]'),
        ('button "Send" [ref=e12]', 'button "Sent" [ref=e12]'),
    ),
    # A random id, or an address in memory.
    Noise(
        r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{32}\b|\b0x[0-9a-f]{8,16}\b",
        ("<Pool at 0x7f3a9c0d12e0>", "<Pool at 0x7f11b2aa0040>"),
        ("HEAD is 3f2a9c1", "HEAD is 88be0d4"),
    ),
)

# A countdown looks like a duration, but it is progress.
_COUNTDOWN = rf"\b(?:eta|remaining|left){_IS}[\d:.]+(?: ?{_UNIT}\b)?|\b\d[\d:.]* ?{_UNIT}? (?:remaining|left)\b"
_ANY_NOISE = "(?i)" + "|".join([_COUNTDOWN, *(noise.pattern for noise in NOISE)])

_SORTED = json.JSONEncoder(sort_keys=True, default=repr)
_EDGE = 100_000  # of a huge result, only this many bytes at each end are searched for noise

# Arguments that differ on each try by design. Any other id may name a record, so it counts.
_ONE_OFF_ARGUMENTS = frozenset({"nonce", "idempotency_key", "idempotencyKey", "cache_buster"})


def fingerprint(text: str) -> str:
    """A short digest of a result, blind to the timestamps, durations and request ids in it."""
    data = encoded(text)
    if len(data) <= 2 * _EDGE:
        return _digest(_quiet(data))
    return _digest(_quiet(data[:_EDGE]) + data[_EDGE:-_EDGE] + _quiet(data[-_EDGE:]))


def without_ids(text: str) -> str:
    return re.sub(r"\w+", lambda word: word[0] if word[0].isalpha() and len(word[0]) < 16 else "", text)


def _quiet(data: bytes) -> bytes:
    if not holds(_ANY_NOISE, data):
        return data.strip()
    kept, start = [], 0
    for found in compiled(_ANY_NOISE).finditer(data):
        if not _counts_down(found[0].lower()):
            kept.append(data[start : found.start()])
            start = found.end()
    return b"\0".join([*kept, data[start:]]).strip()


def call_fingerprint(tool: str, args: Any) -> str:
    """A short digest of a call, blind to the order of its arguments."""
    if isinstance(args, Mapping):
        args = {key: value for key, value in args.items() if key not in _ONE_OFF_ARGUMENTS}
    try:
        text = _SORTED.encode(args)
    except (TypeError, ValueError):  # keys of mixed types, or a cycle
        text = ascii(args)
    except RecursionError:
        text = "nested too deeply"
    return _digest(f"{tool}\0{text}".encode(errors="replace"))


def _counts_down(found: bytes) -> bool:
    return found.startswith((b"eta", b"remaining", b"left")) or found.endswith((b"remaining", b"left"))


def _digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=6).hexdigest()
