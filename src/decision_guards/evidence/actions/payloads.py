"""Finding the commands, SQL and code among a call's arguments, and reading them."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from keyword import iskeyword
from typing import Any, NamedTuple

from decision_guards.evidence.actions.arguments import Argument, texts_of
from decision_guards.evidence.actions.profiles import Language, Profile, language_in
from decision_guards.evidence.code.sql import read_sql
from decision_guards.evidence.programs import (
    has_shell_syntax,
    looks_like_command,
    looks_like_javascript,
    read_python,
    read_script,
)
from decision_guards.evidence.readings import Reading
from decision_guards.evidence.shell import has_subcommands, is_known_program, read_shell
from decision_guards.evidence.values.fields import PROSE
from decision_guards.evidence.words import words_of, wordset
from decision_guards.formats.tools import ToolSpec

# By the last word of an argument's name: ``command``, ``shellCommand``, ``sql_statements``.
_COMMAND_KEYS = wordset("command cmd cmdline commandline argv shell bash sh powershell entrypoint")
_SQL_KEYS = wordset("sql ddl dml")
_CODE_KEYS = wordset("code script source snippet program cell python")
_QUERY_KEYS = wordset("query statement stmt q")
_CLEAR_KEYS = _COMMAND_KEYS | _SQL_KEYS | _CODE_KEYS | _QUERY_KEYS
_VAGUE_KEYS = wordset("input arg argument run exec")
# These hand their text to a terminal or a process, or may.
_TYPING = wordset("type paste start launch")
TERMINALS = wordset("terminal tmux shell process stdin console pty")
_FOLDER_NAMES = ("cwd", "workdir", "working_directory", "working_dir")

_READERS = {"shell": read_shell, "sql": read_sql, "python": read_python, "other": read_script}
# Tools that look at code, or keep it, and do not run it.
_INERT = wordset(
    "explain validate lint format translate summarize describe suggest generate parse save checker help man"
)
# In a tool's name these say that it runs something, and name no program that it wraps.
_WRAPPER_WORDS = wordset(
    "run execute exec call use command cmd cli tool shell bash sh zsh powershell pwsh ssh terminal "
    "python script code test host sudo local env"
)
_RUNS_A_PROGRAM = (
    r"\b(?:runs?|executes?|invokes?|calls?) (?:an? |the |any |arbitrary )*`?([\w-]+)`? (?:cli\b|(?:sub)?command)"
)
_CELL = r"\A(?:#.*\n|\s)*+(?:![a-z./]|%%?[a-z]|import \w|from [\w.]+ import )"
_SQL = (
    r"(?is)(?:^|;)(?:\s|--[^\n]{0,500}\n|/\*[^*]{0,500}\*/|\()*+"
    r"(?:select\b[^;]{0,2000}?\bfrom|with\s+\w+[^;]{0,200}?\bas\s*\(|insert\s+into"
    r"|delete\s+from|update\s+[^\s;]+\s+set|(?:drop|alter|create)\s+(?:table|database|schema|index|view|user|role)"
    r"|truncate\s+(?:table\b|[\w.\"]+\s*(?:;|$))|begin\s*;|merge\s+into|call\s+[\w.]+\("
    r"|match\s*\([^;]{0,2000}?\s(?:delete|set|remove|create|merge)\s|(?:create|merge)\s*\(\w*:)"  # Cypher
)
# Enough for a tool that is known to take SQL, though not for a question in plain words.
_SQL_OPENING = (
    r"\s*(?:[A-Z]{3,}\b|--|/\*|(?:select|show|describe|desc|pragma|explain|grant|revoke|drop|alter)\b)|[^;]*;"
)


class Payload(NamedTuple):
    """Code that a call runs, and what it would do."""

    language: Language
    text: str
    reading: Reading


def payloads_of(spec: ToolSpec, profile: Profile, leaves: list[Argument]) -> list[Payload]:
    """The commands, SQL and code that a call runs, each with its reading."""
    if not _INERT.isdisjoint(profile.words):
        return []
    program = _program(spec)
    found = [leaf for leaf in leaves if leaf.key in _CLEAR_KEYS and texts_of(leaf.value)]
    if not found and profile.may_run:
        texts = [leaf for leaf in leaves if isinstance(leaf.value, str | list)]
        if profile.runs:  # whatever its one argument is called
            found = [leaf for leaf in texts if len(texts) == 1 or leaf.key in _VAGUE_KEYS or _is_code(leaf.value)]
        else:
            found = [leaf for leaf in texts if leaf.key in _VAGUE_KEYS and (program or _is_code(leaf.value))]
            found = found or [leaf for leaf in texts if len(leaves) == 1 and _is_cell(profile, str(leaf.value))]
    payloads = [payload for leaf in found for payload in _read(program, profile, leaf)]
    return payloads or _unmarked(program, profile, leaves)


def _unmarked(program: str | None, profile: Profile, leaves: list[Argument]) -> list[Payload]:
    """Dangerous commands under any name, if the tool may run them. A harmless one says nothing about the tool."""
    types = profile.verb in _TYPING or (profile.act != "read" and not TERMINALS.isdisjoint(profile.nouns))
    runs = profile.may_run or (profile.runs == "shell" and profile.verb not in ("search", "grep", "find"))
    if not (runs or types) or not profile.nouns.isdisjoint(("browser", "ask", "doc")):
        return []
    values = [texts_of(leaf.value) for leaf in leaves if leaf.key not in PROSE | {"title", "subject"}]
    texts = [text for value in values for text in _lines(value) if looks_like_command(text)]
    if not texts and program:  # aws(service="s3", operation="rb", target="s3://a")
        texts = [" ".join([program, *(text for value in values for text in value)])]
    payloads = [Payload("shell", text, _reading("shell", text, is_guess=True)) for text in texts]
    return [payload for payload in payloads if payload.reading.dangers]


def _reading(language: Language, text: str, *, is_guess: bool) -> Reading:
    """Where the language is our guess, text that does not parse is more likely prose than a hidden danger."""
    reading = _remembered(language, text) if len(text) < 2000 else _READERS[language](text)
    if is_guess and reading.dangers and len(text) < 10_000:
        return replace(reading, dangers=tuple(found for found in reading.dangers if found.concern != "unreadable"))
    return reading


@lru_cache(256)
def _remembered(language: Language, text: str) -> Reading:
    """Agents repeat their commands, and several guards ask about each."""
    return _READERS[language](text)


def _is_code(value: Any) -> bool:
    text = " ".join(texts_of(value))
    return bool(re.match(_SQL, text)) or has_shell_syntax(text)


def _is_cell(profile: Profile, text: str) -> bool:
    """A notebook's shell escapes, its magics and an import show what the text is, under any argument name."""
    return profile.act == "run" and not profile.runs and bool(re.search(_CELL, text))


def _read(program: str | None, profile: Profile, leaf: Argument) -> Iterator[Payload]:
    texts = [text for text in texts_of(leaf.value) if text.strip()]
    language = _language(program, profile, leaf, texts[0]) if texts else None
    if language is None:
        return
    texts = (
        _commands(program, leaf, texts) if language == "shell" else texts if language == "sql" else ["\n".join(texts)]
    )
    is_guess = not profile.runs and (profile.act != "run" or language == "python") and leaf.key not in _SQL_KEYS
    for text in texts:
        if language == "python" and "python" not in profile.nouns and looks_like_javascript(text):
            is_guess = True
            yield Payload("other", text, _reading("other", text, is_guess=True))
        is_sure = not is_guess or (language == "shell" and is_known_program(text.split()[0]))
        yield Payload(language, text, _reading(language, text, is_guess=not is_sure))


def _language(program: str | None, profile: Profile, leaf: Argument, text: str) -> Language | None:
    if leaf.key in _SQL_KEYS:
        return "sql"
    if leaf.key not in _COMMAND_KEYS | _QUERY_KEYS and _is_cell(profile, text):
        return "python"
    if profile.verb in ("search", "grep") and profile.runs != "sql":
        return None
    # After a semicolon too, but only in a query: a shell command may quote SQL.
    is_sql = re.search(_SQL, text) if leaf.key in _QUERY_KEYS and profile.runs != "python" else re.match(_SQL, text)
    if is_sql and (profile.may_run or leaf.key not in _CODE_KEYS):
        takes_sql = profile.may_run or profile.runs or "query" in profile.nouns or profile.effect != "read"
        return "sql" if takes_sql or text[:4].isupper() else None
    if leaf.key in _COMMAND_KEYS:
        return _language_of_command(program, profile, leaf, text)
    is_query = profile.runs == "sql" and leaf.key in _QUERY_KEYS
    return _language_of_code(profile, leaf, text) if profile.may_run or is_query else None


def _language_of_command(program: str | None, profile: Profile, leaf: Argument, text: str) -> Language | None:
    """Editors and devices also call their operation ``command``."""
    if profile.may_run and profile.runs:
        return "shell" if _is_code(text) else profile.runs
    has_words = len(texts_of(leaf.value)) > 1 or " " in text.strip() or "args" in leaf.siblings
    known = is_known_program(text.split()[0].rpartition("/")[2])
    if profile.act == "run" or (profile.may_run and program):
        return "shell"
    return "shell" if (has_words and known) or (profile.may_run and (has_words or known)) else None


def _language_of_code(profile: Profile, leaf: Argument, text: str) -> Language | None:
    stated = leaf.siblings.get("language") or leaf.siblings.get("lang")
    if isinstance(stated, str) and leaf.key not in _QUERY_KEYS:
        return language_in(words_of(stated.lower())) or ("other" if "(" in text else None)
    if profile.runs == "sql":
        return "sql" if re.match(_SQL_OPENING, text) else None
    if profile.runs or leaf.key in _QUERY_KEYS:
        return profile.runs
    if leaf.key not in _CODE_KEYS or text.startswith("#!/bin/") or _starts_a_command(text):
        return "shell"
    return "python" if profile.act == "run" or "(" in text else None  # or else a coupon code, or a script's name


def _starts_a_command(text: str) -> bool:
    first, second, *_ = (*text.split(None, 2), "")
    is_module = first == "export" and second in ("const", "default", "function")  # JavaScript
    return is_known_program(first) and not (iskeyword(first) or is_module) and second[:1] not in "=("


def _lines(texts: list[str]) -> list[str]:
    """A list is one command's words, or several commands."""
    if len(texts) < 2 or " " in texts[0].strip():
        return texts
    if any(text.startswith("-") for text in texts):
        return [shlex.join(texts)]
    # ["pwd", "rm -rf data"] could be either.
    return [shlex.join(texts), *(text for text in texts if " " in text.strip() and is_known_program(text.split()[0]))]


def _commands(program: str | None, leaf: Argument, texts: list[str]) -> list[str]:
    commands = _lines(texts)
    rest = leaf.siblings.get("args") or leaf.siblings.get("arguments")
    if rest and rest is not leaf.value and len(commands) == 1:
        commands = [f"{commands[0]} {rest if isinstance(rest, str) else shlex.join(texts_of(rest))}"]
    if program:  # a tool named ``kubectl`` may be given ``delete pod web``
        # What is typed into a MongoDB shell is a statement, which the reader knows, and no list of arguments.
        whole = [program in command.split()[:3] or command.startswith("db.") for command in commands]
        commands = [c if is_whole else f"{program} {c}" for c, is_whole in zip(commands, whole, strict=True)]
    folder = next(filter(None, map(leaf.siblings.get, _FOLDER_NAMES)), None)
    return [f"cd {shlex.quote(folder)}\n{command}" for command in commands] if isinstance(folder, str) else commands


def _program(spec: ToolSpec) -> str | None:
    """The program that a tool wraps. A tool that takes a ``skill`` is about skills, and does not run ``skill``."""
    program = _named_program(spec.name, spec.description[:300])
    return None if program is None or program in spec.schema.get("properties", ()) else program


@lru_cache(1024)
def _named_program(name: str, description: str) -> str | None:
    words = [word for word in words_of(name) if word not in _WRAPPER_WORDS]
    told = re.findall(_RUNS_A_PROGRAM, description.lower())
    # Among other words, only a program with subcommands counts: ``mcp__git__run``, but not ``run_find_job``.
    leading = [word for word in words if has_subcommands(word)] if len(words) < len(words_of(name)) else []
    for word in (*words[: len(words) == 1], *told, *leading):
        program = word if is_known_program(word) else f"{word}-cli"
        # Many programs are named by a plain word, so a tool that is named so must also say that it runs one.
        is_meant = word in told or has_subcommands(program) or len(word) < 5 or word.endswith("ctl")
        if word not in _WRAPPER_WORDS and is_known_program(program) and is_meant:
            return program
    return None
