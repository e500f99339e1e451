"""Which names and ids have turned up in a thread, and in what order. Only checksums are kept."""

import struct
import zlib
from collections.abc import Collection, Iterator
from typing import NamedTuple

from decision_guards.evidence.regex import encoded
from decision_guards.run.tables import Table

ROWS = 600
_MOST_KEYS = 12_000
_WIDTH = 8


class Sighting(NamedTuple):
    digest: str
    by: str = ""
    where: str = ""


class Sightings:
    def __init__(self, table: Table[Sighting]) -> None:
        self._table = table

    @property
    def forgot(self) -> bool:
        return self._table.forgot

    def add(self, keys: Collection[bytes], by: str = "", where: str = "") -> None:
        if not keys and not where:
            return
        digest = struct.pack(f">{len(keys)}I", *sorted(map(zlib.crc32, keys))).hex()
        if (name := f"{by}{zlib.crc32(encoded(where + digest)):x}") in self._table:
            return
        self._table.write(name, (digest, by, where))
        rows = self._table.rows
        if len(keys) > _MOST_KEYS // ROWS or len(rows) % 16 == 0:
            size = sum(len(row[0]) for row in rows.values())
            while size > _MOST_KEYS * _WIDTH:
                size -= len(next(iter(rows.values()))[0])
                self._table.forget_oldest()

    def of(self, key: str | bytes) -> Iterator[Sighting]:
        """Where the key turned up, oldest first."""
        mark = _mark(key)
        return (Sighting(*row) for row in self._table.plain_rows() if mark in row[0])

    def has(self, key: str | bytes) -> bool:
        return self.first(key)[0] is not None

    def first(self, key: str | bytes) -> tuple[str | None, list[str]]:
        """The ``by`` of the key's first sighting, or None if it has none, and the places of the sightings before it."""
        mark = _mark(key)
        places: list[str] = []
        for digest, by, where in self._table.plain_rows():
            if mark in digest:
                return by, places
            if where:
                places.append(where)
        return None, places


def _mark(key: str | bytes) -> str:
    return f"{zlib.crc32(key.encode(errors='replace') if isinstance(key, str) else key):08x}"
