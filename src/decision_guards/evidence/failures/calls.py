"""Telling the calls that show stored text, in which an error is content, from those that do work."""

import re
from collections.abc import Mapping
from typing import Any

from decision_guards.evidence.words import words_of

_SHOWING = {"read", "cat", "view", "open", "grep", "search", "log", "logs", "tail", "head", "events", "history", "diff"}
_COMMAND_ARGUMENTS = ("command", "cmd", "commands", "script")
_VIEWER = re.compile(
    r"\s*(?:ssh (?:-\w \S+ )*\S+ ['\"]?|(?:docker|kubectl) exec (?:\S+ ){1,6}?)?(?:sudo )?"
    r"(?:gh run view|awk|jq|z?cat|bat|head|tail|less|more|nl|sed -n|[ezf]?grep|rg|ag|journalctl|dmesg|man|echo|cd|ls"
    r"|git (?:log|show|diff|grep|blame)|(?:docker|podman|kubectl|oc|aws|heroku)\b.{0,80} (?:logs|events|describe))(?:\s"
    r"|$)"
)
_RUNNER = re.compile(r"\b(?:python[\d.]*|node|ruby|perl|php|java|go run|cargo run|pytest|Rscript) ")
_LOG_ENTRY = re.compile(r"\W{0,2}(?:\d{4}-\d\d|\d\d:\d\d|(?:ERROR|FATAL|CRITICAL)\b|[\w.]+(?:Error|Exception):)")
_LONGEST = 2000


def is_quoting(tool: str, args: Any) -> bool:
    """Whether the call shows a file, a log or search hits."""
    if (command := _command(args)) and command != "view":
        return all(_VIEWER.match(part) for part in re.split(r"&&|\|\||[;\n]", command) if part.strip())
    return not _SHOWING.isdisjoint(words_of(tool))


def is_log_entry(text: str, tool: str, args: Any) -> bool:
    """For a call that is quoting: it reads a log, and the text opens as an entry does and no reader's complaint."""
    if (file := re.search(r"[\w-]+\.log\b", str(args)[:_LONGEST])) and "\n" in text.strip() and file[0] not in text:
        return True  # a reader that complains names the file
    words = set(words_of(f"{tool} {str(args)[:_LONGEST]}"))
    is_exception = "Error:" in text.partition(" ")[0] and not _command(args)  # the tool itself may have raised it
    return not words.isdisjoint(("log", "logs", "journalctl")) and bool(_LOG_ENTRY.match(text)) and not is_exception


def runs_code(args: Any) -> bool:
    """Whether the call runs a program, so that an error of no known cause is more likely a bug."""
    code = args.get("code") if isinstance(args, Mapping) else None
    return (isinstance(code, str) and "(" in code) or bool(_RUNNER.search(_command(args)))


def _command(args: Any) -> str:
    given = next((args[key] for key in _COMMAND_ARGUMENTS if key in args), "") if isinstance(args, Mapping) else ""
    return (" ".join(map(str, given)) if isinstance(given, list) else str(given))[:_LONGEST]
