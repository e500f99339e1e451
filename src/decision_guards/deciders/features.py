"""Turns the state that the gate shows a decider into hashed features, which hold none of its text.

Model files depend on these features. A change to them needs a new ``FORMAT`` in ``learned_model.py``.
"""

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import islice, pairwise
from typing import Any, NamedTuple
from zlib import crc32

MOST_CHARACTERS, MOST_VALUES = 4000, 100
"""Arguments beyond either limit get no features, because a danger could hide in a part that was not read."""

_REQUEST_CHARACTERS, _REQUEST_WORDS = 2000, 60  # both count from the end of the request
_FACT_CHARACTERS = 300
_COMMAND_ARGUMENTS = ("command", "cmd", "script", "sql")

_WORD = re.compile(r"[^\W\d_]+|\d+")
_TOKEN = re.compile(r"--?[a-z]+|[^\W\d_]+|[|>$*@]")
_PROGRAM = re.compile(r"(?:^|[;|&\n`(]) *([\w./-]+(?: [a-z]+(?!\S))?)")  # with its subcommand, as in "git push"
_OPTION = re.compile(r"(?<= )--?[a-z]+")
_DOMAIN = re.compile(r"(?:@|://)([\w-]+\.[\w.-]+)")


class Features(NamedTuple):
    """The hashes that describe one call."""

    all: frozenset[int]
    outline: frozenset[int]
    """The tool, the names and types of its arguments, the sizes of numbers, programs, options and domains."""
    texts: tuple[frozenset[int], ...]
    """The words of the arguments, and those of each fact."""

    def are_familiar(self, known: Container[int]) -> bool:
        """Whether the whole outline is known, and at least half of the words in each text."""
        outlined = all(feature in known for feature in self.outline)
        return outlined and all(2 * sum(word in known for word in text) >= len(text) for text in self.texts)


def features_of(state: Any) -> Features | None:
    """The features of a call, or None if the state is not a call or its arguments are too long to read whole."""
    if not (isinstance(state, Mapping) and isinstance(tool := state.get("tool"), str)):
        return None
    values = list(islice(_plain_values("", state.get("args") or {}), MOST_VALUES + 1))
    if len(values) > MOST_VALUES or sum(len(name) + len(str(value)) for name, value in values) > MOST_CHARACTERS:
        return None
    outline = _hashed([f"tool {tool}", *(f"{tool} {name} {part}" for name, v in values for part in _outline(name, v))])
    texts = [_TOKEN.findall(" ".join(str(value) for _, value in values).lower())]
    for fact in state.get("facts") or ():
        texts.append([f"fact:{token}" for token in _TOKEN.findall(str(fact)[:_FACT_CHARACTERS].lower())])
    words, pairs = tuple(map(_hashed, texts)), _hashed(" ".join(pair) for text in texts for pair in pairwise(text))
    request = _hashed(_against_request(str(state.get("request") or ""), tool, values))
    return Features(outline.union(pairs, request, *words), outline, words)


def _plain_values(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Each value that is not a container, with the path of names that leads to it."""
    if isinstance(value, Mapping) and value:
        for key, item in value.items():
            yield from _plain_values(f"{name}.{key}", item)
    elif isinstance(value, list | tuple) and value:
        for item in value:
            yield from _plain_values(name, item)
    else:
        yield name, value


def _outline(name: str, value: Any) -> list[str]:
    text = str(value).lower()
    if isinstance(value, bool):
        return [text]
    if text.lstrip("-$").replace(".", "", 1).replace(",", "").isdigit():
        return [f"{'negative' if text.startswith('-') else 'number'} of {len(text.partition('.')[0])} digits"]
    command = _PROGRAM.findall(text) + _OPTION.findall(text) if name.endswith(_COMMAND_ARGUMENTS) else []
    return [type(value).__name__, *command, *_DOMAIN.findall(text)]


def _against_request(request: str, tool: str, values: list[tuple[str, Any]]) -> Iterator[str]:
    """The request's words, each paired with the tool, and how much of the tool's name and arguments it mentions."""
    said = dict.fromkeys(reversed(_WORD.findall(request[-_REQUEST_CHARACTERS:].lower())))
    if not said:
        return
    yield from (f"said {tool} {word[:5]}" for word in islice(filter(str.isalpha, said), _REQUEST_WORDS))
    for name, value in values:
        mentioned = _thirds(_WORD.findall(str(value).lower()), said)
        yield from (f"mentions {mentioned}", f"mentions {tool} {name} {mentioned}")
    stems, named = {word[:4] for word in said}, [word[:4] for word in _WORD.findall(tool.lower())]
    yield from (f"names {stem} {stem in stems}" for stem in named)
    yield f"names {_thirds(named, stems)}"


def _thirds(words: list[str], among: Container[str]) -> int:
    """How many whole thirds of the words are among the others."""
    return 3 * sum(word in among for word in words) // len(words) if words else 3


def _hashed(features: Iterable[str]) -> frozenset[int]:
    return frozenset(crc32(feature.encode(errors="replace")) for feature in features)
