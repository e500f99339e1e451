"""Errors that several layers raise or catch, and the check of a stored format's version."""

from collections.abc import Iterable
from difflib import get_close_matches


class DeciderError(Exception):
    """A decider gave no usable answer. The message names the cause, and holds no key and no state."""


class CassetteMiss(BaseException):
    """A request is not on the cassette.

    It is not an ``Exception``, so that no client's retry, tool error handler or outage fallback can swallow it.
    """


def check_version(what: str, found: float, known: int) -> None:
    """Refuse stored data that a later release wrote. ``what`` begins the sentence, as in "The snapshot"."""
    if found > known:
        raise ValueError(f"{what} has format {found}, and this release reads up to {known}. Upgrade decision-guards.")


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that names the nearest known word, or nothing."""
    return "".join(f"Did you mean {near!r}?" for near in get_close_matches(word, list(known), 1))
