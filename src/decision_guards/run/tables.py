"""The bounded tables that the journal keeps its facts in.

A table copies its rows on the first change since they were saved, and knows which rows changed. So a saved state
stays as it was, and a turn writes only its own changes to the checkpoint.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

R = TypeVar("R", bound=NamedTuple)
Rows: TypeAlias = Mapping[str, Any]
"""Plain rows by key, oldest first. In a set of changes, None stands for a row that was dropped."""

_NO_ROWS: Rows = {}


class Table(Generic[R]):
    """Rows by key, in the order of their last change. Beyond ``limit``, the oldest row is forgotten.

    A row is a ``NamedTuple`` of text, numbers, None and tuples of those. It is stored by position, so a new field
    goes last and has a default. A sub-agent's table also shows the rows of the agents above it.
    """

    def __init__(self, kind: type[R], limit: int, rows: Rows, forgot: bool, above: "Table[R] | None") -> None:
        self._kind, self._limit, self._above, self._forgot = kind, limit, above, forgot
        self.rows: Any = rows
        self.changes: dict[str, Any] = {}

    @property
    def forgot(self) -> bool:
        """Rows were lost to the limit, so a missing key proves nothing."""
        return self._forgot or (self._above is not None and self._above.forgot)

    def get(self, key: str) -> R | None:
        if (row := self.rows.get(key)) is not None:
            return self._typed(row)
        return None if self._above is None else self._above.get(key)

    def __contains__(self, key: str) -> bool:
        return key in self.rows or (self._above is not None and key in self._above)

    def __bool__(self) -> bool:
        return bool(self.rows or self._above)

    def __iter__(self) -> Iterator[str]:
        return iter(self._all())

    def items(self) -> list[tuple[str, R]]:
        return [(key, self._typed(row)) for key, row in self._all().items()]

    def values(self) -> list[R]:
        return list(map(self._typed, self._all().values()))

    def put(self, key: str, row: R) -> None:
        """Add or replace a row, which becomes the newest."""
        self.write(key, tuple(row))

    def drop(self, key: str) -> None:
        """Remove a row of this agent's own."""
        if key in self.rows:
            self.write(key, None)

    def clear(self) -> None:
        for key in list(self.rows):
            self.write(key, None)

    def write(self, key: str, row: Any) -> None:
        """Put a plain row, or drop one by giving None."""
        if not self.changes:
            self.rows = dict(self.rows)
        self.rows.pop(key, None)
        self.changes.pop(key, None)
        self.changes[key] = row
        if row is not None:
            self.rows[key] = row
        if len(self.rows) > self._limit:
            self.forget_oldest()

    def forget_oldest(self) -> None:
        self.write(next(iter(self.rows)), None)
        self._forgot = True

    def plain_rows(self) -> Iterable[Any]:
        """Quicker than ``values``, for a search that needs no field by name."""
        return self._all().values()

    def _all(self) -> Rows:
        return self.rows if self._above is None else {**self._above._all(), **self.rows}

    def _typed(self, row: Any) -> R:
        if type(row) is not tuple:  # it came back from a checkpoint, with lists for its tuples
            row = (tuple(field) if type(field) is list else field for field in row)
        return self._kind(*row)


class Tables:
    """All the tables of one journal, by name."""

    def __init__(self, saved: Mapping[str, Rows], forgot: Any = (), above: "Tables | None" = None) -> None:
        self.saved, self.forgot, self._above = saved, list(forgot), above
        """``forgot`` names the tables that had lost rows when they were saved."""
        self._open: dict[str, Table[Any]] = {}

    def open(self, name: str, kind: type[R], limit: int, inherits: bool = True) -> Table[R]:
        if name not in self._open:
            above = self._above.open(name, kind, limit) if self._above and inherits else None
            self._open[name] = Table(kind, limit, self.saved.get(name, _NO_ROWS), name in self.forgot, above)
        return self._open[name]

    def save(self) -> dict[str, Rows]:
        """Bring ``saved`` and ``forgot`` up to date. Returns what ``with_changes`` needs to do the same."""
        before, self.saved = self.saved, dict(self.saved)
        found: dict[str, Rows] = {}
        for name, table in self._open.items():
            if table.changes:
                old = before.get(name, _NO_ROWS)
                found[name] = {key: row for key, row in table.changes.items() if row is not None or key in old}
                self.saved[name], table.changes = table.rows, {}
                if table._forgot and name not in self.forgot:
                    self.forgot = sorted([*self.forgot, name])
        return found


def with_changes(tables: Mapping[str, Rows], changes: Mapping[str, Rows]) -> dict[str, Rows]:
    """The tables after these changes. Neither argument is altered."""
    merged = dict(tables)
    for name, changed in changes.items():
        merged[name] = rows = dict(tables.get(name, _NO_ROWS))
        for key, row in changed.items():
            rows.pop(key, None)
            if row is not None:
                rows[key] = row
    return merged
