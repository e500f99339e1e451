"""Which messages a journal has read, so that it reads each once and notices when the app rewrites the history."""

import zlib
from collections.abc import Iterator, Sequence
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

    def __contains__(self, name: str) -> bool:
        return name in self._table

    def note(self, name: str, text: str) -> bool:
        """True if this text is new under this name."""
        is_new = self._table.get(name) != (seen := _Seen(_checksum(text)))
        if is_new:
            self._table.put(name, seen)
        return is_new

    def start_of_unread(self, history: Sequence[BaseMessage], last_step: str) -> int | None:
        """The index of the reply of ``last_step``, or 0. None if something that was read has been taken back."""
        start, rewound = 0, False
        for index in reversed(range(len(history))):
            step = stamp_of(history[index]).get("step")
            if step == last_step:
                start, rewound = index, False
                break
            rewound = rewound or step is not None  # trimming drops only the oldest messages
        edited = any(checksum != _checksum(text_of(message)) for message, checksum in self._read_in(history))
        return None if rewound or edited else start

    def missing(self, turns: Sequence[Turn], history: Sequence[BaseMessage]) -> list[Turn]:
        """The turns whose messages the app has removed. One that the user has edited is not among them."""
        present = {checksum for _, checksum in self._read_in(history)}
        return [turn for turn in turns if _checksum(turn.text) not in present]

    def _read_in(self, history: Sequence[BaseMessage]) -> Iterator[tuple[BaseMessage, int]]:
        """The human messages that were read, each with the checksum that it had then."""
        known = len(self._history) if has_only_grown(self._history, history) else 0
        self._by_people = [*(self._by_people if known else ()), *(m for m in history[known:] if m.type == "human")]
        self._history, rows = tuple(history), self._table.rows
        return ((message, rows[message.id][0]) for message in self._by_people if message.id in rows)


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
