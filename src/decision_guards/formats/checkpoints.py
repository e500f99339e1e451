"""Reading the threads of a LangGraph checkpointer, in SQLite or PostgreSQL, without writing to it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from langchain_core.messages import BaseMessage

_THREADS = "SELECT DISTINCT thread_id, checkpoint_ns FROM checkpoints ORDER BY 1, 2"


def threads_in(source: str) -> Iterator[tuple[str, str, list[BaseMessage]]]:
    """Each thread's id, the namespace of its graph or sub-agent, and its latest messages."""
    with _postgres(source) if "://" in source else _sqlite(Path(source)) as (saver, threads):
        for thread, namespace in threads:
            latest = saver.get_tuple({"configurable": {"thread_id": thread, "checkpoint_ns": namespace}})
            yield thread, namespace, _messages(saver, latest)


def _messages(saver: Any, latest: Any) -> list[BaseMessage]:
    values = latest.checkpoint["channel_values"]
    lists = (value for value in (values.get("messages"), *values.values()) if isinstance(value, list) and value)
    if found := next((value for value in lists if isinstance(value[-1], BaseMessage)), None):
        return found
    from langgraph.graph.message import add_messages

    # A graph such as a deep agent stores only the changes to its messages.
    history = saver.get_delta_channel_history(config=latest.config, channels=["messages"])["messages"]
    messages: Any = getattr(history.get("seed"), "value", history.get("seed")) or []
    for *_, write in history["writes"]:
        messages = add_messages([], write.value) if hasattr(write, "value") else add_messages(messages, write)
    return list(messages)


def _saver(kind: str, name: str, connection: Any) -> Any:
    """Its serialiser builds only LangChain's and Python's own types, whatever class a row names."""
    from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

    saver = getattr(_module(f"langgraph.checkpoint.{kind}", kind), name)
    return saver(connection, serde=JsonPlusSerializer(allowed_msgpack_modules=None))


def _module(name: str, kind: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise ImportError(f"Reading this checkpointer needs: pip install langgraph-checkpoint-{kind}") from None


@contextmanager
def _sqlite(path: Path) -> Iterator[tuple[Any, Any]]:
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as connection:
            threads, saver = connection.execute(_THREADS), _saver("sqlite", "SqliteSaver", connection)
            saver.is_setup = True  # or it would try to make its tables
            yield saver, threads
    except sqlite3.Error as error:
        raise ValueError(f"It is not the database of a LangGraph checkpointer ({error}).") from None


@contextmanager
def _postgres(url: str) -> Iterator[tuple[Any, Any]]:
    psycopg = _module("psycopg", "postgres")
    try:
        with psycopg.connect(url.replace("+psycopg", "", 1), connect_timeout=10, prepare_threshold=None) as connection:
            connection.read_only = True
            with connection.cursor("threads") as cursor:
                yield _saver("postgres", "PostgresSaver", connection), cursor.execute(_THREADS)
    except psycopg.Error as error:  # the message may quote the URL, with its password
        raise ValueError(f"Cannot read a checkpointer there ({type(error).__name__}). Check the URL.") from None
