"""RE2, whose time is linear in the text, set up for bytes."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

import re2

COLOUR = re.compile(r"\x1b\[[\d;]{0,20}[A-Za-z]")
"""A code that colours a terminal's text or moves its cursor."""


def _options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1  # our patterns are ASCII, and compile faster so
    options.max_mem = 32 << 20
    options.log_errors = False
    return options


@cache
def compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(), _options())


def encoded(text: str) -> bytes:
    """RE2 is quicker on bytes, and cannot take a lone surrogate."""
    return text.encode(errors="replace")


def holds(pattern: str, data: bytes) -> bool:
    """Whether there is a match. Several times quicker than a search, which builds an object to say where."""
    return _alone(pattern).Match(data) is not None


@cache
def _alone(pattern: str) -> Any:
    return pattern_set([pattern])


def pattern_set(patterns: Iterable[str]) -> Any:
    """Its `Match` gives, in one pass, the indices of the patterns that a text holds, or None."""
    together = re2.Set.SearchSet(_options())
    for pattern in patterns:
        together.Add(pattern.encode())
    together.Compile()
    return together
