"""What the user has written, as far as the gate still needs it."""

from decision_guards.evidence.request.answers import Turn
from decision_guards.run.tables import Tables

_TURNS = 200


class Words:
    def __init__(self, tables: Tables) -> None:
        self._turns = tables.open("words.turns", Turn, _TURNS, inherits=False)

    @property
    def turns(self) -> list[Turn]:
        """Oldest first."""
        return self._turns.values()

    @property
    def latest(self) -> Turn | None:
        key = next(reversed(self._turns.rows), None)
        return None if key is None else self._turns.get(key)

    def hear(self, turn: Turn, number: int) -> None:
        """The user wrote, for the ``number``-th time."""
        self._turns.put(str(number), turn)

    def forget(self) -> None:
        self._turns.clear()
