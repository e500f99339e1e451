"""Whether a page or a message holds anything that earlier ones did not."""

import heapq
import re
import zlib
from collections.abc import Iterable, Sequence

from decision_guards.evidence.regex import encoded

_SAMPLED, _COMPARED = 24, 5
_FEWEST_LINES, _LONGEST = 10, 200_000
_ALIKE = 0.6


def sample_of_lines(text: str) -> str:
    """Checksums of some of a page's lines. Pages that share lines pick the same ones, so samples can be compared."""
    lines = set(encoded(text).replace(b"\\n", b"\n").split(b"\n")[1:-1]) if len(text) <= _LONGEST else ()
    if len(lines) < _FEWEST_LINES:  # the first and the last often say which part this is
        return ""
    return " ".join(f"{checksum & 0xFFFF:x}" for checksum in heapq.nsmallest(_SAMPLED, map(zlib.crc32, lines)))


def shows_nothing_new(sample: str, earlier: Iterable[str]) -> bool:
    """Whether the earlier pages had all the lines that this one's sample opens with."""
    return bool(sample) and set(sample.split()[:_COMPARED]).issubset(" ".join(earlier).split())


def is_rewording(text: str, earlier: Sequence[str], learnt: str) -> bool:
    """Whether a message repeats the words or the figures of earlier ones, with no new figure and nothing ``learnt``."""
    words, said = _words(text), [_words(one) for one in earlier]
    new = words.difference(*said)
    has_news = any(word[0].isdigit() for word in new) or not new.isdisjoint(_words(learnt))
    figures, long = {word for word in words if word[0].isdigit()}, {word for word in words if len(word) > 3}
    is_alike = len(words - new) >= _ALIKE * len(words) or (len(long - new) > 1 and 2 * len(long - new) >= len(long))
    return len(words) >= 4 and not has_news and (is_alike or (bool(figures) and not long <= new))


def _words(text: str) -> set[str]:
    """In scripts that have no spaces, a character counts as a word."""
    return set(re.findall(r"[\u0e00-\u0e7f\u3040-\u9fff]|\d+|[^\W\d_\u0e00-\u0e7f\u3040-\u9fff]+", text.lower()))
