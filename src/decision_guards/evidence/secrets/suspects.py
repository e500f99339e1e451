"""Describing a value that may be a credential without showing it."""

import re
from dataclasses import dataclass

from decision_guards.evidence.secrets.plausibility import is_wordy

_CONTEXT = 120  # characters on each side
_CHUNK = re.compile(r"""[^\s"'`:=,]+""")


@dataclass(frozen=True, slots=True, repr=False)
class Suspect:
    name: str
    """The key above the text, if it comes from data."""
    text: str
    start: int
    end: int

    @property
    def value(self) -> str:
        return self.text[self.start : self.end]

    @property
    def label(self) -> str:
        """The words before it. Suspects with one label, as in the rows of a list, share an answer."""
        lead = self.text[max(0, self.start - 30) : self.start].rpartition("\n")[2]
        return " ".join([self.name, *re.findall(r"\b[A-Za-z_-]{3,}\b", lead)[-2:]])

    @property
    def context(self) -> str:
        """The text round it, with this value and every other random string left out."""
        before = self.text[max(0, self.start - _CONTEXT) : self.start]
        after = self.text[self.end : self.end + _CONTEXT]
        if self.start > _CONTEXT:  # a chunk that was cut could be the end of another suspect
            before = _CHUNK.sub("", before, count=1)
        if self.end + _CONTEXT < len(self.text):
            after = _CHUNK.sub("", after[::-1], count=1)[::-1]
        lead, rest = (_CHUNK.sub(_hidden, part) for part in (f"{self.name}: {before}" if self.name else before, after))
        return f"{lead}<VALUE: {self.end - self.start} random characters>{rest}"


def _hidden(chunk: re.Match[str]) -> str:
    return chunk[0] if len(chunk[0]) < 8 or is_wordy(chunk[0]) else "<...>"
