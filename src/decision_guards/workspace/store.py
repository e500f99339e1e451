"""Where the snapshots of one workspace are kept: a SQLite file outside it, which only its owner can read."""

import hashlib
import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from decision_guards.errors import check_version

if TYPE_CHECKING:
    from filelock import BaseFileLock

FORMAT = 1
DATABASE = "snapshots.db"
_LOCK_SECONDS = 300

# Paths are bytes, since a file's name need not be UTF-8. Versions are the text of a `Version`.
_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE workspace (root BLOB, pruned_at REAL);
CREATE TABLE own_files (path BLOB PRIMARY KEY);
CREATE TABLE contents (digest TEXT PRIMARY KEY, compressed BLOB);
CREATE TABLE folders (path BLOB PRIMARY KEY, signature BLOB, entries TEXT);
CREATE INDEX signatures ON folders (path, signature);
CREATE TABLE calls (
    id INTEGER PRIMARY KEY AUTOINCREMENT, thread TEXT, call_id TEXT, tool TEXT, at REAL, is_undo INTEGER DEFAULT 0,
    running TEXT
);
CREATE INDEX calls_of_thread ON calls (thread);
CREATE INDEX running_calls ON calls (id) WHERE running IS NOT NULL;
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, call INTEGER, path BLOB, before TEXT, after TEXT,
    certain INTEGER DEFAULT 1, undoes_from INTEGER
);
CREATE INDEX changes_of_call ON changes (call);
PRAGMA user_version = {FORMAT};
"""


def stores_folder() -> Path:
    """The folder that holds a store for each workspace."""
    import platformdirs

    home = os.environ.get("DECISION_GUARDS_HOME") or platformdirs.user_state_dir("decision-guards", appauthor=False)
    return Path(home).expanduser().resolve() / "snapshots"


def folder_for(root: Path) -> Path:
    """Where the store of a workspace is, or would be."""
    return stores_folder() / hashlib.sha256(os.fsencode(root)).hexdigest()[:24]


def has_store(root: Path) -> bool:
    """Whether snapshots of this workspace are kept on this machine."""
    return (folder_for(root) / DATABASE).exists()


class Store:
    """An open store. Whoever has it open has it alone, among all threads and processes."""

    def __init__(self, root: Path, folder: Path, db: sqlite3.Connection) -> None:
        self.root, self.folder, self.db = root, folder, db

    @classmethod
    @contextmanager
    def open(cls, root: Path) -> Iterator["Store"]:
        """Open or create the store. What is written is committed at the end, unless that is by an exception."""
        folder = folder_for(root)
        for private in (folder.parent, folder):
            private.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _lock(folder / "lock", _LOCK_SECONDS):
            if not (folder / DATABASE).exists():
                (folder / DATABASE).touch(mode=0o600)
            try:
                with closing(sqlite3.connect(folder / DATABASE)) as db, db:
                    _prepare(db, root)
                    yield cls(root, folder, db)
            except sqlite3.Error as error:
                raise OSError(
                    f"The snapshots in {folder} cannot be used: {error}. If they are damaged, remove that folder."
                ) from error

    def save(self, digest: str, content: bytes) -> None:
        if not self.db.execute("SELECT 1 FROM contents WHERE digest = ?", (digest,)).fetchone():
            self.db.execute("INSERT INTO contents VALUES (?, ?)", (digest, zlib.compress(content, 1)))

    def content(self, digest: str) -> bytes:
        row = self.db.execute("SELECT compressed FROM contents WHERE digest = ?", (digest,)).fetchone()
        if row is None:
            raise FileNotFoundError(0, "its copy is missing from the store")
        return zlib.decompress(row[0])

    def lock_of(self, call: int) -> "BaseFileLock":
        """A call holds this while it runs. The system frees it if the process dies, which is how others find out."""
        return _lock(self.folder / f"call-{call}", 0)


def roots() -> Iterator[Path]:
    """The workspaces that have a store."""
    for database in sorted(stores_folder().glob(f"*/{DATABASE}")):
        with closing(sqlite3.connect(database)) as db:
            try:
                yield Path(os.fsdecode(db.execute("SELECT root FROM workspace").fetchone()[0]))
            except sqlite3.Error:  # it is being made, or is damaged, which must not hide the others
                continue


def _lock(file: Path, seconds: float) -> "BaseFileLock":
    from filelock import FileLock  # an agent with no workspace does not pay for this import

    return FileLock(file, timeout=seconds, mode=0o600, thread_local=False)


def _prepare(db: sqlite3.Connection, root: Path) -> None:
    found = db.execute("PRAGMA user_version").fetchone()[0]
    check_version("The store of snapshots", found, FORMAT)
    if not found:
        db.executescript(_SCHEMA)
        db.execute("INSERT INTO workspace VALUES (?, 0)", (os.fsencode(root),))
        db.commit()
    db.execute("PRAGMA synchronous = NORMAL")
