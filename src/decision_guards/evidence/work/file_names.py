"""Finding the names of files and folders in text."""

import re
from collections.abc import Iterable
from itertools import pairwise

from decision_guards.evidence.readings import Invocation
from decision_guards.evidence.regex import encoded
from decision_guards.evidence.words import singular, wordset

_LONGEST = 100_000
_IN_A_PATH = bytes(
    ord(chr(c).lower()) if c < 128 and (chr(c).isalnum() or chr(c) in "/._-") else c if c > 127 else 32
    for c in range(256)
)
_CUSTOMARY = wordset(
    "src source lib app api bin pkg cmd internal package module component test spec doc data dataset db database "
    "config conf setting script tool util asset static public media image photo video upload download file document "
    "report result output export log backup archive migration model template vendor project work home main index "
    "readme note"
)
_OUTPUT_OPTION = re.compile(r"-o|-O|--?out\w*(?:[-_]\w+)?|--(?:save|dest|target|log|report|cover)[\w-]*")
_QUOTED = re.compile(r"""(?<=['"])[\w./-]{3,200}(?=['"])""")
_REPORTED = re.compile(
    r"(?i)\b(?:creat(?:ed|ing)|saved|wrote|written|generated|exported)\b[^\n]{0,40}?([\w./-]*[/.]\w[\w./-]*)"
)


def names_in(text: str, *, any_word: bool = False) -> set[bytes]:
    """The parts of paths, and the words that end as a file's name does. In a listing, ``any_word`` is a name."""
    words = set(encoded(text[:_LONGEST]).translate(_IN_A_PATH).split())
    paths = words if any_word else [word for word in words if 47 in word or 46 in word[-5:-1] or word[0] == 46]
    return set(b"/".join(paths).replace(b"./", b"/").rstrip(b".").split(b"/")) - {b""}


def pattern_keys(name: str) -> list[str]:
    """What ``test_a.py`` has in common with the patterns ``test_*`` and ``*.py``."""
    start, end = re.match(r"[a-z]{3,}", name), re.search(r"\.\w+$", name)
    return [*([f"{start[0]}*"] if start else ()), *([f"*{end[0]}"] if end else ())]


def is_customary(name: str) -> bool:
    """Many projects have a file or a folder of this name, so an agent can name it without having seen it."""
    return name.startswith(".") or singular(name.partition(".")[0]) in _CUSTOMARY


def outputs_named(commands: Iterable[Invocation]) -> Iterable[str]:
    """The values of options that say what to make, as in ``-o app``."""
    for before, word in (pair for command in commands for pair in pairwise(command.words)):
        option, _, value = word.partition("=") if word.startswith("-") else (before, "", word)
        if value and _OUTPUT_OPTION.fullmatch(option):
            yield value


def quoted_in(code: str) -> Iterable[str]:
    """The quoted words of a program that may be the names of files."""
    return (
        word for word in _QUOTED.findall(code[:_LONGEST]) if re.search(r"\w[._-]\w", word) and not is_customary(word)
    )


def reported_as_made(output: str) -> Iterable[str]:
    """The paths in lines such as "Saved the chart to out/a.png"."""
    return _REPORTED.findall(output[-4000:])
