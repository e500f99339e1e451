"""Programs that print what a later command may act on: lists of paths, text, and the contents of files."""

import base64
import re
from dataclasses import replace
from itertools import groupby, takewhile
from typing import Final

from decision_guards.evidence.shell.command import (
    NOTHING,
    STORED,
    Command,
    Computed,
    Shell,
    Stream,
    by_name,
    mixed,
    stream_of,
    words,
)

_FIND_NAMES: Final = words("-name -iname -path -ipath -wholename -regex -iregex")
_ANY_NAME: Final = words("* *.* ./* ** */*")
_FIND_TESTS: Final = words("""-mtime -mmin -atime -amin -ctime -cmin -size -newer -newermt -user -group -uid -gid -perm
    -inum -samefile -links -lname -xtype""")
_FIND_RUNS: Final = words("-exec -execdir -ok -okdir")


def _find(shell: Shell, command: Command) -> Stream:
    args = command.args[1:] if command.args[:1] in (["-L"], ["-H"], ["-P"], ["-E"]) else command.args
    first_test = next((i for i, arg in enumerate(args) if arg.startswith(("-", "(", "!"))), len(args))
    tests: list[str] = []
    actions: list[list[str]] = []
    rest = iter(args[first_test:])
    for arg in rest:
        if arg in _FIND_RUNS:
            actions.append(list(takewhile(lambda word: word not in (";", "+"), rest)))
        elif arg in ("-fprint", "-fprintf", "-fprint0", "-fls"):
            shell.write(next(rest, "-"))
        elif arg == "-delete":
            actions.append(["rm", "{}"])
        elif not actions or arg in ("-o", "-or") or "-o" in tests[-50:]:  # A test after the action comes too late.
            tests.append(arg)
    roots = tuple(map(shell.path, args[:first_test] or ["."]))
    listing = Stream(names=roots, filters=_find_filters(tests), deep="-maxdepth" not in tests)
    return mixed([run_on(shell, action, "{}", listing) for action in actions]) if actions else listing


def _find_filters(tests: list[str]) -> tuple[str, ...]:
    """The names that `find` is limited to, or failing that its other tests. Nothing if a branch takes all files."""
    branches = [list(branch) for is_or, branch in groupby(tests, lambda test: test in ("-o", "-or")) if not is_or]
    filters: list[str] = []
    for branch in branches:
        if branch[-1] == "-prune" and branch is not branches[-1]:
            filters = []  # All so far was what to leave out.
            continue
        triples = list(zip(["", *branch], branch, [*branch[1:], ""], strict=False))
        if any(before in ("!", "-not") and test == "(" for before, test, _ in triples):
            return ()
        kept = [(test, value) for before, test, value in triples if before not in ("!", "-not")]
        found = [value for test, value in kept if test in _FIND_NAMES and value not in _ANY_NAME]
        found = found or [f"{test} {value}" for test, value in kept if test in _FIND_TESTS]
        found = found or [test for test, _ in kept if test in ("-empty", "-nouser", "-nogroup")]
        if not found:
            return ()
        filters += found
    return tuple(dict.fromkeys(filters))


def run_on(shell: Shell, argv: list[str], placeholder: str, listing: Stream) -> Stream:
    """Run a command once for all the paths of a listing."""
    shell.notes.spend(len(listing.names) + len(listing.filters))
    shell.placeholders[placeholder] = Computed(placeholder, listing)
    output = shell.run(argv)
    shell.placeholders.pop(placeholder, None)
    return output


def _fd(shell: Shell, command: Command) -> Stream:
    split = next((i for i, arg in enumerate(command.args) if arg in ("-x", "-X", "--exec", "--exec-batch")), None)
    search = Command([command.name, *command.args[:split]])
    pattern, *roots = search.operands(("-e", "--extension", "-t", "--type", "-d", "-E", "--exclude")) or [""]
    filters = tuple(f"*.{suffix}" for suffix in search.values("-e", "--extension")) or _as_glob(pattern)
    listing = Stream(names=tuple(map(shell.path, roots or ["."])), filters=filters, deep=True)
    return listing if split is None else run_on(shell, [*command.args[split + 1 :], "{}"], "{}", listing)


def _as_glob(regex: str) -> tuple[str, ...]:
    text = regex.replace("\\", "").strip("^$*")
    return (f"*{text}{'' if regex.endswith('$') else '*'}",) if text.strip(".") else ()


def _ls(shell: Shell, command: Command) -> Stream:
    for word in command.operands() or ["."]:
        shell.notes.use("list", shell.path(word))
    return Stream(names=tuple(map(shell.path, command.operands() or ["*"])))


def _echo(shell: Shell, command: Command) -> Stream:
    args = command.after_options()
    text = " ".join(args)
    if command.name == "printf" and args and re.fullmatch(r"%[sb](?:\\n)?", args[0]):
        text = "\n".join(args[1:])
    elif command.name == "printf" or command.has("-e"):
        text = text.replace("\\n", "\n")
    text += "" if command.name == "printf" or command.has("-n") else "\n"
    origin = mixed(map(stream_of, args))
    is_a_listing = len(args) == 1 and stream_of(args[0]).names
    return stream_of(args[0]) if is_a_listing else replace(origin, text=text)


def _cat(shell: Shell, command: Command) -> Stream:
    sources = [Stream(text="") if word == "/dev/null" else shell.read(word, "read") for word in command.operands()]
    if sources and all(source is NOTHING for source in sources):
        return STORED
    return mixed(sources) if len(sources) > 1 else sources[0] if sources else command.stdin


def _filter(shell: Shell, command: Command) -> Stream:
    """A program that prints something made from its files or its input."""
    operands = command.operands(("-n", "-c") if command.name in ("head", "tail") else ())
    pattern = operands.pop(0) if operands and command.name.endswith(("grep", "rg")) else ""
    if command.has("--pre"):
        shell.notes.effect(None)  # It runs a program on each file.
    if command.stdin.names:
        narrowed = () if command.has("-v", "--invert-match") else _as_glob(pattern)
        return replace(command.stdin, filters=command.stdin.filters or narrowed)
    if pattern and command.has("-l", "--files-with-matches"):
        return Stream(names=tuple(map(shell.path, operands or ["."])), filters=(f"-containing {pattern}",))
    return mixed([command.stdin, *map(shell.read, operands)])


def _decode(shell: Shell, command: Command) -> Stream:
    source = mixed([command.stdin, *map(shell.read, command.operands())])
    if command.has("-o", "--output"):
        shell.notes.effect("write")
    if command.name != "rev" and not command.has("-d", "-D", "--decode", "-r"):
        return source
    text = from_base64(command.stdin.text or "") if command.name == "base64" else None
    return replace(source, decoded=True, text=text)


def from_base64(text: str, encoding: str = "utf-8") -> str | None:
    try:
        return base64.b64decode(text).decode(encoding) or None
    except ValueError:
        return None


def _read_line(shell: Shell, command: Command) -> Stream:
    for name in command.operands(("-d", "-p", "-t", "-n")):
        shell.variables[name] = [Computed(f"${name}", command.stdin)]
    return NOTHING


HANDLERS: Final = by_name(
    {
        "find": _find,
        "fd fdfind": _fd,
        "ls": _ls,
        "echo printf write-output write-host": _echo,
        ": true": lambda shell, command: Stream(text=""),
        "cat": _cat,
        "head tail grep egrep fgrep zgrep rg cut strings od hexdump jq zcat tac nl get-content gc": _filter,
        "base64 base32 xxd rev": _decode,
        "read": _read_line,
    }
)
