"""PowerShell's and cmd's own ways to run commands and to list, write and delete files."""

import re
from typing import Final

from decision_guards.evidence.notes import shown
from decision_guards.evidence.readings import Danger
from decision_guards.evidence.shell import files, grammar, sources
from decision_guards.evidence.shell.command import NOTHING, Command, Computed, Shell, Stream, by_name, words

_VALUED: Final = words("""-filter -include -exclude -erroraction -ea -value -encoding -depth -itemtype -name
    -executionpolicy -ep -windowstyle -w""")


def _arguments(command: Command) -> tuple[list[str], dict[str, str]]:
    """The paths that a command names, and its options in lower case."""
    names: list[str] = []
    options: dict[str, str] = {}
    args = iter(command.args)
    for arg in args:
        if arg.startswith("-") or re.fullmatch(r"(?:/[a-zA-Z](?::\S*)?)+", arg):
            options[arg.lower()] = next(args, "") if arg.lower() in _VALUED else ""
        else:
            names += [arg] if isinstance(arg, Computed) else filter(None, arg.split(","))
    return names, options


def _listing(shell: Shell, command: Command) -> Stream:
    names, options = _arguments(command)
    filters = tuple(value for option in ("-filter", "-include") if (value := options.get(option, "")).strip("*."))
    return Stream(names=tuple(map(shell.path, names or ["."])), filters=filters)


def _remove(shell: Shell, command: Command) -> Stream | None:
    names, options = _arguments(command)
    recursive = any("/s" in option or option.startswith("-r") for option in options)
    if command.name in ("rmdir", "rd") and not recursive:
        shell.notes.effect("write")  # Only an empty folder goes.
        return NOTHING
    if grammar.is_rehearsal(command):
        return NOTHING
    if any(name.upper().startswith(("HKLM:", "HKCU:")) for name in names):
        reason = f"It deletes {shown(*names)} from the registry."
        shell.notes.add(Danger("destructive", reason, tuple(names), ("delete",)))
        return NOTHING
    listing = _listing(shell, command) if names else command.stdin
    return files.delete(
        shell, [Computed("$_", listing)] if listing.filters or not names else names, recursive=recursive
    )


def _write(shell: Shell, command: Command) -> Stream:
    names, options = _arguments(command)
    for name in names[:1]:
        if command.name in ("clear-content", "clc"):
            files.empty(shell, name)
        else:
            shell.write(name, command.stdin, append="-append" in options or command.name == "add-content")
    return NOTHING


def _powershell(shell: Shell, command: Command) -> Stream:
    args = iter(command.args)
    for arg in args:
        option = arg.lower()
        if option in ("-e", "-ec") or (len(option) > 2 and "-encodedcommand".startswith(option)):
            shell.notes.unreadable("it runs text that it decodes first")
            return shell.script(sources.from_base64(next(args, ""), "utf-16-le") or "", windows=True)
        if option in ("-file", "-f") or option.endswith(".ps1"):
            code = shell.read(arg if option.endswith(".ps1") else next(args, ""), "run").text
            shell.notes.effect(None)
            return shell.script(code, windows=True) if code else NOTHING
        if option in _VALUED:
            next(args, None)
        elif not option.startswith("-"):
            return shell.script(" ".join([arg, *args]), windows=True)
    return shell.run(["sh"], command.stdin)


def _cmd(shell: Shell, command: Command) -> Stream | None:
    start = next((i for i, arg in enumerate(command.args) if arg.lower() in ("/c", "/k", "//c")), None)
    return None if start is None else shell.script(" ".join(command.args[start + 1 :]), windows=True)


HANDLERS: Final = by_name(
    {
        "get-childitem gci dir get-item": _listing,
        "remove-item ri del erase rd rmdir": _remove,
        "set-content add-content out-file clear-content clc": _write,
        "powershell pwsh": _powershell,
        "cmd forfiles": _cmd,
    }
)
