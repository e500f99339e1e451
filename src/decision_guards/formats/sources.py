"""Reading runs from files, folders and checkpointers, whatever their form."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from langchain_core.messages import message_to_dict
from pydantic_core import to_jsonable_python

from decision_guards.formats import logs
from decision_guards.formats.checkpoints import threads_in
from decision_guards.formats.conversations import runs_from
from decision_guards.formats.runs import LoggedRun, Unread
from decision_guards.formats.spans import ModelSpan, TraceSpan
from decision_guards.formats.spool import Spool

KNOWN = (
    "The known forms are: JSON or JSON Lines with messages from OpenAI, Anthropic, Gemini, Bedrock or LangChain; "
    "OpenAI Responses items; Claude Code and Codex sessions; LangSmith runs; Langfuse traces; OpenTelemetry GenAI or "
    "OpenInference spans, also from Jaeger and Tempo; the LangGraph SDK's threads; "
    "and a LangGraph checkpointer, as a SQLite file or a PostgreSQL URL."
)
_SUFFIXES = (".json", ".jsonl", ".ndjson", ".log", ".db", ".sqlite", ".sqlite3")


def read_sources(sources: Iterable[str]) -> Iterator[LoggedRun | Unread]:
    """Runs that were put together from spans come last, since any file may hold more of them."""
    names = list(dict.fromkeys(name for source in sources for name in _expanded(source)))
    with closing(Spool()) as spool:
        for name in names:
            label = "PostgreSQL" if "://" in name else name
            prefix = f"{label}, " * (len(names) > 1)
            try:
                for found in _read(name, spool, prefix):
                    yield found._replace(where=prefix + found.where)
            except ValueError as error:
                if len(names) == 1:
                    raise
                yield Unread(label, str(error))
        for spans in spool.groups():
            yield from runs_from(spans)


def _expanded(source: str) -> list[str]:
    if "://" in source and not source.startswith(("postgres:", "postgresql:", "postgresql+")):
        raise ValueError("A URL must be that of a PostgreSQL checkpointer. For SQLite, give the file's path.")
    if "://" in source or not Path(source).is_dir():
        return [source]
    found = (path for path in sorted(Path(source).rglob("*")) if path.suffix.lower() in _SUFFIXES and path.is_file())
    return [str(path) for path in found if not path.name.startswith(".")]


def _read(name: str, spool: Spool, prefix: str) -> Iterator[LoggedRun | Unread]:
    if "://" in name or _is_sqlite(Path(name)):
        for thread, _, messages in threads_in(name):
            logged = to_jsonable_python(list(map(message_to_dict, messages)), fallback=repr, bytes_mode="base64")
            spool.add(TraceSpan(thread, ModelSpan(logged)), f"{prefix}thread {thread}")
        return
    with Path(name).open(encoding=logs.encoding_of(Path(name)), errors="replace") as file:
        yield from logs.read_runs(file, spool, prefix)


def _is_sqlite(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"
