"""What the user has written, as far as the gate still needs it: the latest messages, and the bans of older ones."""

from decision_guards.evidence.request.answers import Turn
from decision_guards.evidence.request.excerpts import excerpt, lasting_bans
from decision_guards.run.tables import Tables

_RECENT_TURNS, _RECENT_SIZE = 24, 20_000
_OLD_BANS = 40


class Words:
    def __init__(self, tables: Tables) -> None:
        self._recent = tables.open("words.turns", Turn, _RECENT_TURNS + 1, inherits=False)
        self._bans = tables.open("words.bans", Turn, _OLD_BANS, inherits=False)

    @property
    def turns(self) -> list[Turn]:
        """Oldest first."""
        return self._bans.values() + self._recent.values() if self._bans else self._recent.values()

    @property
    def latest(self) -> Turn | None:
        key = next(reversed(self._recent.rows), None)
        return None if key is None else self._recent.get(key)

    def hear(self, turn: Turn, number: int) -> None:
        """The user wrote, for the ``number``-th time."""
        text, accepted, declined, done = turn
        kept = [*self._recent.items(), (str(number), Turn(excerpt(text), excerpt(accepted), declined[-600:], done))]
        size = sum(len(turn.text) + len(turn.accepted) for _, turn in kept)
        while len(kept) > _RECENT_TURNS or (size > _RECENT_SIZE and len(kept) > 2):
            key, old = kept.pop(0)
            size -= len(old.text) + len(old.accepted)
            self._recent.drop(key)
            for ban in lasting_bans(old.text):
                self._bans.put(ban[:80], Turn(ban))
        self._recent.put(*kept[-1])

    def forget(self) -> None:
        self._recent.clear()
        self._bans.clear()
