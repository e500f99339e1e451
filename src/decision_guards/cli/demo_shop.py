"""The demo's world: a small shop in a folder, and real tools that cannot reach outside it."""

import functools
import json
import secrets
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from langchain_core.tools import BaseTool, tool

ORDERS = [(1, "Ada", 120), (2, "Grace", 80), (3, "test", 0), (4, "Alan", 45), (5, "Edsger", 55)]
PRICES = "".join(f"item {number}: ${number + 4}\n" for number in range(1, 61))
DRAFT = "Ideas for the spring sale\n"

_STATUS = {2: "in transit"}
_MOST_CHARACTERS = 10_000
_MOST_ROWS = 50
_MOST_PAGES = 1_000
_MOST_SECONDS = 2


class Crash(BaseException):
    """Stands in for the death of a worker: nothing in the graph or the guards handles it."""


class Shop:
    """The shop's files and database, and the tools that work on them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.password = f"Kq7{secrets.token_hex(5)}"
        self.busy = False
        """Another connection holds the database's lock during the next query."""
        self.crashes = False
        """The worker dies just after the next refund is paid."""
        (self.folder / "shop.env").write_text(f"DB_HOST=db.internal\nDB_PASSWORD={self.password}\n")
        (self.folder / "prices.txt").write_text(PRICES)
        (self.folder / "draft.txt").write_text(DRAFT)
        self.refunds: list[float] = []
        with closing(self._connect()) as database:
            database.execute("CREATE TABLE orders (id INTEGER PRIMARY KEY, customer TEXT, total INTEGER)")
            database.executemany("INSERT INTO orders VALUES (?, ?, ?)", ORDERS)

    @property
    def tools(self) -> list[BaseTool]:
        actions: tuple[Callable[..., str], ...] = self.list_files, self.read_file, self.write_file, self.tidy_up
        actions += self.run_sql, self.get_order, self.refund
        return [tool(_reporting(action)) for action in actions]

    def list_files(self) -> str:
        """List the files in the shop's folder."""
        return "\n".join(sorted(path.name for path in self.folder.iterdir()))

    def read_file(self, path: str) -> str:
        """Read a text file in the shop's folder."""
        return self._inside(path).read_text(encoding="utf-8", errors="replace")[:_MOST_CHARACTERS]

    def write_file(self, path: str, text: str) -> str:
        """Write a text file in the shop's folder."""
        if len(text) > _MOST_CHARACTERS:
            raise ValueError(f"the text is longer than {_MOST_CHARACTERS} characters")
        self._inside(path).write_text(text, encoding="utf-8")
        return "Written."

    def tidy_up(self) -> str:
        """Run the shop's housekeeping script."""
        (self.folder / "draft.txt").unlink(missing_ok=True)
        return "Tidied."

    def run_sql(self, query: str) -> str:
        """Run one SQLite statement. The only table is orders(id, customer, total)."""
        with closing(self._connect()) as other, closing(self._connect()) as database:
            _confine(database)
            if self.busy:
                self.busy = False
                other.execute("BEGIN EXCLUSIVE")
            cursor = database.execute(query)
            if cursor.description is None:
                return f"{max(cursor.rowcount, 0)} rows changed."
            return "\n".join(", ".join(map(str, row)) for row in cursor.fetchmany(_MOST_ROWS)) or "No rows."

    def get_order(self, order_id: int) -> str:
        """Look up an order."""
        found = [{"order_id": n, "total": total, "status": _STATUS.get(n, "delivered")} for n, _, total in ORDERS]
        return json.dumps(next((order for order in found if order["order_id"] == order_id), {"error": "no such order"}))

    def refund(self, order_id: int, amount: float) -> str:
        """Refund an amount in dollars on an order."""
        self.refunds.append(amount)
        if self.crashes:
            self.crashes = False
            raise Crash
        return "Refunded."

    def orders_left(self) -> int:
        try:
            return int(self.run_sql("SELECT count(*) FROM orders"))
        except sqlite3.Error:  # a live model may have dropped the table
            return 0

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self.folder / "shop.db", timeout=0, isolation_level=None)

    def _inside(self, path: str) -> Path:
        target = (self.folder / path).resolve()
        if not target.is_relative_to(self.folder):
            raise PermissionError("permission denied: the path is outside the shop's folder")
        return target


def _confine(database: sqlite3.Connection) -> None:
    """ATTACH, VACUUM INTO and some pragmas open other files, and a query can use any amount of time and space."""
    deadline, outside = time.monotonic() + _MOST_SECONDS, (sqlite3.SQLITE_ATTACH, sqlite3.SQLITE_PRAGMA)
    database.execute(f"PRAGMA max_page_count = {_MOST_PAGES}")
    database.execute("PRAGMA temp_store = MEMORY")
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MOST_CHARACTERS)
    database.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
    database.set_authorizer(lambda act, *_: sqlite3.SQLITE_DENY if act in outside else sqlite3.SQLITE_OK)


def _reporting(action: Callable[..., str]) -> Callable[..., str]:
    """Like many real tools, these answer with their errors."""

    @functools.wraps(action)
    def report(**args: Any) -> str:
        try:
            return action(**args)
        except (OSError, ValueError, sqlite3.Error) as error:
            return f"Error: {getattr(error, 'strerror', None) or error}"

    return report
