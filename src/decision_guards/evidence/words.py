"""Cutting names and sentences into words."""

import re

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\x00-\x7f]+")
_DIGIT = re.compile(r"\d")


def words_of(name: str) -> list[str]:
    """The lower-case words of a name in any case style: ``listS3Buckets``, ``pods_delete``, ``send-mail``."""
    return [word.lower() for word in _WORD.findall(name)]


def singular(word: str) -> str:
    if len(word) <= 3 or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and not word.endswith(("okies", "ovies")):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "nches", "tches", "shes")) else word[:-1]


def has_digit(text: str) -> bool:
    return _DIGIT.search(text) is not None


def stems_of(text: str) -> set[str]:
    return set(map(singular, words_of(text)))


def wordset(text: str) -> frozenset[str]:
    return frozenset(text.split())
