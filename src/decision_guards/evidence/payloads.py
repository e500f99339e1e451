"""Finding the commands, SQL and code among a call's arguments, and reading them."""

import re
import shlex
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from decision_guards.evidence.findings import Reading
from decision_guards.evidence.python import read_python
from decision_guards.evidence.shell import is_known_program, read_shell
from decision_guards.evidence.sql import read_sql
from decision_guards.evidence.tools import Language, Profile
from decision_guards.evidence.words import singular, words_of, wordset

# By the last word of an argument's name: ``command``, ``shellCommand``, ``sql_statements``.
_COMMAND_KEYS = wordset("command cmd cmdline commandline argv shell bash sh powershell entrypoint")
_SQL_KEYS = wordset("sql ddl dml")
_CODE_KEYS = wordset("code script source snippet program cell python")
_QUERY_KEYS = wordset("query statement stmt q")
_ANY_KEYS = wordset("input text content line arg argument expression action string str keystroke key run exec")
_KEYS = _COMMAND_KEYS | _SQL_KEYS | _CODE_KEYS | _QUERY_KEYS | _ANY_KEYS
_LANGUAGES: dict[str, Language] = {
    **dict.fromkeys(("bash", "sh", "shell", "zsh", "powershell", "pwsh", "cmd"), "shell"),
    **dict.fromkeys(("python", "python3", "py"), "python"),
    "sql": "sql",
}
# Tools that look at code, or keep it, and do not run it.
_INERT = wordset("explain validate lint format search grep translate summarize describe suggest generate parse checker")
_SQL = re.compile(
    r"(?:\s|--[^\n]*\n|/\*[^*]*\*/|\()*+(?:select\b.{0,2000}?\bfrom|with\s+\w+.{0,200}?\bas\s*\(|insert\s+into|delete\s+from"
    r"|update\s+\S+\s+set|(?:drop|alter|create)\s+(?:table|database|schema|index|view|user|role)|truncate\s+[^\s-]"
    r"|begin\s*;|merge\s+into)",
    re.I | re.S,
)


class Payload(NamedTuple):
    text: str
    reading: Reading


class Leaf(NamedTuple):
    """An argument, at any depth."""

    key: str
    """The last word of its name, in the singular."""
    value: Any
    """Anything but a mapping. A list holds no mappings or lists."""
    siblings: Mapping[str, Any]


def leaves_of(args: Mapping[str, Any]) -> list[Leaf]:
    leaves: list[Leaf] = []
    pending = [Leaf(_last_word(str(name)), value, args) for name, value in args.items()]
    seen: set[int] = set()
    for leaf in pending:  # grows while it is read, so that depth costs no recursion
        key, value, siblings = leaf
        if isinstance(value, str) or not isinstance(value, Mapping | list | tuple):
            leaves.append(leaf)
        elif id(value) not in seen:
            if isinstance(value, Mapping):
                seen.add(id(value))
                pending += [Leaf(_last_word(str(name)), item, value) for name, item in value.items()]
            elif any(isinstance(item, Mapping | list | tuple) for item in value):
                seen.add(id(value))
                pending += [Leaf(key, item, siblings) for item in value]
            else:
                leaves.append(leaf)
    return leaves


def texts_of(value: Any) -> list[str]:
    items = value if isinstance(value, list | tuple) else [value]
    return [str(item) for item in items if isinstance(item, str | int | float) and not isinstance(item, bool)]


@lru_cache(4096)
def _last_word(name: str) -> str:
    words = [word for word in words_of(name) if not word.isdigit()]
    if len(words) > 1 and words[-1] in ("line", "string", "str", "text", "list", "run", "execute"):
        words = [word for word in words[:-1] if word != "to"] or words  # ``command_line``, ``code_to_run``
    if words[-1:] == ["query"] and "sql" in words:
        return "sql"
    return singular(words[-1]) if words else ""


def payloads_of(tool: str, profile: Profile, leaves: list[Leaf]) -> list[Payload]:
    if profile.verb in _INERT or "checker" in profile.nouns:
        return []
    runner = profile.act in ("run", None) or profile.verb in ("query", "send")
    found = [leaf for leaf in leaves if leaf.key in _KEYS]
    if runner and profile.runs and not any(leaf.key not in _ANY_KEYS for leaf in found):
        texts = [leaf for leaf in leaves if isinstance(leaf.value, str | list)]
        found = found or [leaf._replace(key="input") for leaf in texts if len(texts) == 1 or _is_code(leaf.value)]
    else:
        found = [leaf for leaf in found if leaf.key not in _ANY_KEYS or (runner and _is_argument(tool, leaf, found))]
    return [payload for leaf in found for payload in _read(tool, profile, runner, leaf)]


def _is_argument(tool: str, leaf: Leaf, found: list[Leaf]) -> bool:
    """Whether a vaguely named argument of a tool that we cannot place is a command or SQL."""
    if any(other.key in _COMMAND_KEYS for other in found):
        return False
    return leaf.key in ("input", "arg", "argument", "run", "exec") and (_is_code(leaf.value) or bool(_program(tool)))


def _is_code(value: Any) -> bool:
    text = " ".join(texts_of(value))
    first, _, rest = text.strip().partition(" ")
    return bool(_SQL.match(text) or (rest and is_known_program(first) and re.search(r"\s-|[/|;*]", rest)))


def _read(tool: str, profile: Profile, runner: bool, leaf: Leaf) -> Iterator[Payload]:
    texts = [text for text in texts_of(leaf.value) if text.strip()]
    language = _language(tool, profile, runner, leaf, texts[0]) if texts else None
    if language == "shell":
        for command in _commands(tool, leaf, texts):
            yield Payload(command, read_shell(command))
    elif language == "sql":
        yield from (Payload(text, read_sql(text)) for text in texts)
    elif language == "python":
        yield Payload(code := "\n".join(texts), read_python(code))


def _language(tool: str, profile: Profile, runner: bool, leaf: Leaf, text: str) -> Language | None:
    stated = leaf.siblings.get("language") or leaf.siblings.get("lang")
    if runner and isinstance(stated, str) and leaf.key not in _COMMAND_KEYS and len(stated) > 1:
        return _LANGUAGES.get(stated.lower(), "sql" if _SQL.match(text) else None)
    if leaf.key in _SQL_KEYS:
        return "sql"
    if _SQL.match(text) and (runner or leaf.key in _QUERY_KEYS | _COMMAND_KEYS):
        return "sql" if runner or profile.runs == "sql" or profile.effect != "read" or text[:4].isupper() else None
    if leaf.key in _COMMAND_KEYS:
        if runner and profile.runs:
            return profile.runs if profile.runs == "shell" or not _is_code(text) else "shell"
        is_command = len(texts_of(leaf.value)) > 1 or " " in text.strip() or "args" in leaf.siblings
        known = is_known_program(text.split()[0].rpartition("/")[2])
        return "shell" if (is_command and known) or (runner and (is_command or known or _program(tool))) else None
    if not runner:
        return None
    if leaf.key in _QUERY_KEYS:
        return (
            profile.runs if profile.runs != "sql" or re.match(r"\s*([A-Z]{3,}|select|show|describe)\b", text) else None
        )
    if leaf.key in _CODE_KEYS and not profile.runs:
        if profile.act != "run" and not re.search(r"[\s(]", text):  # a coupon code, a script's name
            return None
        return "shell" if text.startswith("#!/bin/") or is_known_program(text.split()[0]) else "python"
    return profile.runs or "shell"


def _commands(tool: str, leaf: Leaf, texts: list[str]) -> list[str]:
    """A list is one command's words, or several commands."""
    is_words = not isinstance(leaf.value, str) and " " not in texts[0].strip()
    several = is_words and any(" " in text and _is_code(text) for text in texts) and not any(t[0] == "-" for t in texts)
    commands = [shlex.join(texts)] if is_words and not several else texts
    if is_words and not several and "commands" in leaf.siblings and " " in "".join(texts):
        commands = [*commands, *texts]  # it could be either
    rest = leaf.siblings.get("args") or leaf.siblings.get("arguments")
    if rest and rest is not leaf.value and len(commands) == 1:
        commands = [f"{commands[0]} {rest if isinstance(rest, str) else shlex.join(texts_of(rest))}"]
    if program := _program(tool):  # a tool named ``kubectl`` may be given ``delete pod web``
        commands = [c if program in c.split() else f"{program} {c}" for c in commands]
    folder = next((leaf.siblings[k] for k in ("cwd", "workdir", "working_directory") if leaf.siblings.get(k)), None)
    return [f"cd {shlex.quote(folder)} && {c}" for c in commands] if isinstance(folder, str) else commands


@lru_cache(1024)
def _program(tool: str) -> str | None:
    """The program that a tool wraps, going by its name."""
    filler = wordset("run execute exec call use command cmd cli tool shell bash sh zsh powershell pwsh ssh terminal")
    words = [word for word in words_of(tool) if word not in filler]
    wraps = len(words) == 1 and words[0] not in ("python", "script", "code", "test", "host", "sudo", "local", "env")
    return words[0] if wraps and is_known_program(words[0]) else None
