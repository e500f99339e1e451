"""Reading ``ledger=``: a path or a database URL."""

import os
import re
from importlib.util import find_spec
from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

# Text that was meant as a URL must not become a file of that name. A Windows drive has one letter.
_MEANT_AS_URL = re.compile(r"[\w+]{2,}:|(postgres|sqlite)[\w+]*//|(host|dbname|user)=|.*://")
_FORMS = "Give a file's path, or a URL such as postgresql://user:password@host:5432/database."


def parse(where: str | os.PathLike[str]) -> URL:
    """No error repeats the text, which may hold a password."""
    if not isinstance(where, str | os.PathLike):
        raise TypeError(f"A ledger cannot be opened from {type(where).__name__}. {_FORMS}")
    if not (isinstance(where, str) and _MEANT_AS_URL.match(where.strip())):
        return _file(os.fspath(where))
    try:
        url = make_url(where.strip())
    except (ArgumentError, ValueError):
        raise ValueError(f"The ledger's URL is malformed. {_FORMS}") from None

    kind = url.get_backend_name()
    if kind == "sqlite":
        return _file(url.database or "")
    if kind not in ("postgres", "postgresql"):
        raise ValueError(f"A ledger is kept in SQLite or PostgreSQL, not {kind!r}. {_FORMS}")
    if "@" in (url.host or ""):
        raise ValueError("The ledger's URL is malformed. Write an @ in the password as %40.")
    if find_spec("psycopg") is None:
        raise ImportError("A PostgreSQL ledger needs a driver: pip install 'decision-guards[postgres]'")
    return url.set(drivername="postgresql+psycopg")


def describe(url: URL) -> str:
    """The address without its password or options."""
    if url.drivername == "sqlite":
        return str(url.database)
    return URL.create("postgresql", url.username, None, url.host, url.port, url.database).render_as_string()


def _file(text: str) -> URL:
    if text.strip() in ("", ":memory:"):
        raise ValueError(f"A ledger must outlast the process. {_FORMS}")
    path = Path(text).expanduser().resolve()
    if path.is_dir():
        raise ValueError(f"{path} is a folder. Give the ledger a file, such as {path / 'ledger.db'}.")
    return URL.create("sqlite", database=str(path))
