"""Which messages a journal has read, so that it reads each once and notices when the app rewrites the history."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

from langchain_core.messages import BaseMessage

from decision_guards.evidence.request.answers import Turn
from decision_guards.formats.messages import has_only_grown, text_of
from decision_guards.run.stamps import stamp_of
from decision_guards.run.tables import Tables

_KEPT = 256


class _Seen(NamedTuple):
    checksum: int


class ReadMessages:
    def __init__(self, tables: Tables) -> None:
        self._table = tables.open("heard", _Seen, _KEPT, inherits=False)
        self._history: Sequence[BaseMessage] = ()
        self._by_people: list[BaseMessage] = []
        self._texts: dict[str, str] = {}
        """Texts that are known to fit their rows. Comparing them is quicker than taking a checksum each turn."""

    def __contains__(self, name: str) -> bool:
        return name in self._table

    def note(self, name: str, text: str) -> bool:
        """True if this text is new under this name."""
        if is_new := not self._fits(name, text):
            self._table.put(name, _Seen(_checksum(text)))
            self._texts.pop(name, None)
        return is_new

    def _fits(self, name: str, text: str) -> bool:
        row = self._table.rows.get(name)
        if row is None or (self._texts.get(name) != text and row[0] != _checksum(text)):
            return False
        self._texts[name] = text
        return True

    def start_of_unread(self, history: Sequence[BaseMessage], last_step: str) -> int | None:
        """The index of the reply of ``last_step``, or 0. None if something that was read has been taken back."""
        start, rewound = 0, False
        for index in reversed(range(len(history))):
            step = stamp_of(history[index]).get("step")
            if step == last_step:
                start, rewound = index, False
                break
            rewound = rewound or step is not None  # trimming drops only the oldest messages
        for message in self._read_in(history):
            if not self._fits(message.id or "", text_of(message)):
                return None
        return None if rewound else start

    def missing(self, turns: Sequence[Turn], history: Sequence[BaseMessage]) -> list[Turn]:
        """The turns whose messages the app has removed. One that the user has edited is not among them."""
        present = {self._table.rows[message.id][0] for message in self._read_in(history)}
        return [turn for turn in turns if _checksum(turn.text) not in present]

    def _read_in(self, history: Sequence[BaseMessage]) -> list[BaseMessage]:
        """The human messages that were read."""
        known = len(self._history) if has_only_grown(self._history, history) else 0
        self._history, self._by_people = tuple(history), self._by_people if known else []
        for message in history[known:]:
            if message.type == "human":
                self._by_people.append(message)
        return [message for message in self._by_people if message.id in self._table.rows]


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
