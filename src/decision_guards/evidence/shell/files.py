"""Programs that list, write, move and delete local files."""

import base64
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Final

from decision_guards.evidence import paths
from decision_guards.evidence.findings import Finding
from decision_guards.evidence.notes import shown
from decision_guards.evidence.shell.command import (
    NOTHING,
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
_FIND_TESTS: Final = words("-mtime -mmin -atime -amin -ctime -cmin -size -newer -newermt -user -group -perm")
_FIND_RUNS: Final = words("-exec -execdir -ok -okdir")
_COPY_OPTIONS: Final = words("-t --target-directory -S --suffix -m --mode -o --owner -g --group")


def delete(shell: Shell, operands: Iterable[str], *, recursive: bool) -> Stream:
    shell.notes.effect("destroy")
    for word in operands:
        listing = stream_of(word)
        for name in listing.names:
            finding = paths.delete_finding(name, recursive and not listing.filters)
            if listing.filters:
                reason = f"It deletes what matches {shown(*listing.filters)} in {shown(name)}."
                finding = replace(finding, reason=reason, filters=listing.filters)
            shell.notes.add(finding)
        if word and not listing.names:
            shell.notes.add(paths.delete_finding(shell.path(word), recursive))
    return NOTHING


def _rm(shell: Shell, command: Command) -> Stream | None:
    recursive = command.has("-r", "-R", "--recursive") or command.name in ("rimraf", "trash", "trash-put")
    return delete(shell, command.operands(), recursive=recursive)


def _shred(shell: Shell, command: Command) -> Stream:
    operands = command.operands(("-n", "-s", "--iterations", "--size", "-p"))
    for disk in filter(paths.is_disk, operands):
        shell.write(disk)
    return delete(shell, operands, recursive=command.has("-r", "-R"))


def _truncate(shell: Shell, command: Command) -> Stream:
    size = "".join(command.values("-s", "--size"))
    for word in command.operands(("-s", "--size", "-r", "--reference")):
        if re.fullmatch(r"[+>].*|[1-9]\d*[MGT]\w*", size):
            shell.write(word, append=size[0] in "+>")  # Growing a file, or making a disk image.
        else:
            empty(shell, word)
    return NOTHING


def empty(shell: Shell, word: str) -> None:
    listing = stream_of(word)
    for path in listing.names or [shell.path(word)]:
        verbs = ("empty", "truncate", "clear")
        reason = f"It empties {shown(path)}."
        shell.notes.add(Finding("destructive", reason, (path,), verbs, on_files=True, filters=listing.filters))


def _find(shell: Shell, command: Command) -> Stream:
    args = command.args[1:] if command.args[:1] in (["-L"], ["-H"], ["-P"], ["-E"]) else command.args
    first_test = next((i for i, arg in enumerate(args) if arg.startswith(("-", "(", "!"))), len(args))
    tests: list[str] = []
    actions: list[list[str]] = []
    rest = iter(args[first_test:])
    for arg in rest:
        if arg in _FIND_RUNS:
            actions.append(list(iter(lambda: {"+": ";"}.get(word := next(rest, ";"), word), ";")))
        elif arg in ("-fprint", "-fprintf", "-fprint0", "-fls"):
            shell.write(next(rest, "-"))
        else:
            tests.append(arg)
    listing = Stream(names=tuple(map(shell.path, args[:first_test] or ["."])), filters=_find_filters(tests))
    if "-delete" in tests:
        delete(shell, [Computed("{}", listing)], recursive=True)
    outputs = [run_on(shell, action, "{}", listing) for action in actions]
    return mixed(outputs) if actions else listing


def _find_filters(tests: list[str]) -> tuple[str, ...]:
    """The names that `find` is limited to, or failing that its other tests. Nothing if a branch takes all files."""
    filters: list[str] = []
    branch: list[str] = []
    for test in [*tests, "-o"]:
        if test not in ("-o", "-or", ","):
            branch.append(test)
            continue
        pairs = list(zip(["", *branch], branch, [*branch[1:], ""], strict=False))
        grouped_not = any(before in ("!", "-not") and word == "(" for before, word, _ in pairs)
        kept = [(word, value) for before, word, value in pairs if before not in ("!", "-not") and not grouped_not]
        found = [value for word, value in kept if word in _FIND_NAMES and value.strip("*.")]
        found = found or [f"{word} {value}" for word, value in kept if word in _FIND_TESTS]
        found = found or [word for word, _ in kept if word == "-empty"]
        if not found and ("-prune" not in branch or not tests.count("-o")):
            return ()
        excluded = "-prune" in branch and branch[-1] == "-prune" and len(branch) < len(tests)
        filters += [] if excluded else found
        branch = []
    return tuple(filters)


def run_on(shell: Shell, argv: list[str], placeholder: str, listing: Stream) -> Stream:
    """Run a command once for all the paths of a listing."""
    shell.notes.spend(len(listing.names) + len(listing.filters))
    return shell.run([Computed(word, listing) if word == placeholder else word for word in argv])


def _fd(shell: Shell, command: Command) -> Stream:
    split = next((i for i, arg in enumerate(command.args) if arg in ("-x", "-X", "--exec", "--exec-batch")), None)
    search = Command([command.name, *command.args[:split]])
    pattern, *roots = search.operands(("-e", "--extension", "-t", "--type", "-d", "-E", "--exclude")) or [""]
    filters = [*(f"*.{suffix}" for suffix in search.values("-e", "--extension")), *[pattern] * bool(pattern.strip("."))]
    listing = Stream(names=tuple(map(shell.path, roots or ["."])), filters=tuple(filters))
    return listing if split is None else run_on(shell, [*command.args[split + 1 :], "{}"], "{}", listing)


def _ls(shell: Shell, command: Command) -> Stream:
    return Stream(names=tuple(map(shell.path, command.operands() or ["*"])))


def _cd(shell: Shell, command: Command) -> Stream:
    folder = (command.operands() or ["~"])[0]
    shell.change_folder("$OLDPWD" if folder == "-" or command.name == "popd" else folder)
    return NOTHING


def _echo(shell: Shell, command: Command) -> Stream:
    args = command.after_options()
    text = " ".join(args)
    if command.name == "printf" and args and re.fullmatch(r"%[sb](?:\\n)?", args[0]):
        text = "\n".join(args[1:])
    elif command.name == "printf" or command.has("-e"):
        text = text.replace("\\n", "\n")
    text += "" if command.name == "printf" or command.has("-n") else "\n"
    origin = mixed(map(stream_of, args))
    return stream_of(args[0]) if len(args) == 1 and stream_of(args[0]).names else replace(origin, text=text)


def _cat(shell: Shell, command: Command) -> Stream:
    sources = [Stream(text="") if word == "/dev/null" else shell.read(word) for word in command.operands()]
    return mixed(sources) if len(sources) > 1 else sources[0] if sources else command.stdin


def _filter(shell: Shell, command: Command) -> Stream:
    """A program that prints something made from its files or its input."""
    operands = command.operands(("-n", "-c") if command.name in ("head", "tail") else ())
    if command.name.endswith(("grep", "rg")):
        operands = operands[1:]
        if command.has("--pre"):
            shell.notes.effect(None)
    if command.stdin.names:
        return command.stdin
    return mixed([command.stdin, *map(shell.read, operands)])


def _decode(shell: Shell, command: Command) -> Stream:
    source = mixed([command.stdin, *map(shell.read, command.operands())])
    if command.has("-o", "--output"):
        shell.notes.effect("write")
    if command.name != "rev" and not command.has("-d", "-D", "--decode", "-r"):
        return source
    return replace(
        source, decoded=True, text=from_base64(command.stdin.text or "") if command.name == "base64" else None
    )


def from_base64(text: str, encoding: str = "utf-8") -> str | None:
    try:
        return base64.b64decode(text).decode(encoding) or None
    except ValueError:
        return None


def _tee(shell: Shell, command: Command) -> Stream:
    for word in command.operands():
        shell.write(word, command.stdin, append=command.has("-a", "--append"))
    return command.stdin


def _make(shell: Shell, command: Command) -> Stream:
    shell.notes.effect("write")
    if command.name == "mktemp":
        return Stream(text=paths.TEMPORARY_PATH)
    for word in command.operands(("-m", "--mode", "-d", "-t", "-r")):
        shell.create(word)
    return NOTHING


def _copy(shell: Shell, command: Command) -> Stream:
    """`cp`, `mv`, `ln` and `install`."""
    shell.notes.effect("write")
    operands = [*command.operands(_COPY_OPTIONS), *command.values("-t", "--target-directory")]
    if len(operands) < 2:
        return NOTHING
    *sources, target = operands
    if command.name == "mv" and target == "/dev/null":
        return delete(shell, sources, recursive=True)
    for path in map(shell.path, sources if command.name == "mv" else ()):
        if paths.is_system(path) or paths.normalise(path) in ("~/.ssh", "~/.gnupg", ".git"):
            reason = f"It moves {shown(path)} away from where it is needed."
            shell.notes.add(Finding("destructive", reason, (path,), ("move", "rename"), on_files=True))
    if sources == ["/dev/null"]:
        empty(shell, target)
    elif len(sources) > 1 or target.endswith(("/", ".")) or paths.is_vital(target):
        for source in sources:  # Into a folder, where the file is as likely new as not.
            shell.write(f"{target.rstrip('/')}/{source.rpartition('/')[2]}", shell.read(source), append=True)
    else:
        # What is moved is no new file, and a link that is not forced replaces nothing.
        keeps = command.has("-n", "--no-clobber") or (command.name == "ln" and not command.has("-f", "--force"))
        shell.write(target, shell.read(sources[0]), append=keeps, new=command.name != "mv")
    return NOTHING


def _dd(shell: Shell, command: Command) -> Stream:
    settings = dict(arg.partition("=")[::2] for arg in command.args)
    source = shell.read(settings["if"]) if "if" in settings else command.stdin
    if target := settings.get("of"):
        blank = settings.get("if", "").startswith(("/dev/zero", "/dev/null", "/dev/urandom", "/dev/random"))
        if paths.is_disk(target) and not blank:
            # Writing an image to a card or a stick is a thing that people do ask for.
            reason = f"It overwrites the disk {shown(target)}."
            shell.notes.add(Finding("destructive", reason, (target,), ("overwrite", "write", "flash"), on_files=True))
        elif (
            blank
            and not target.startswith("/dev/")
            and ("count" not in settings or "notrunc" in settings.get("conv", ""))
        ):
            empty(shell, target)
        else:
            shell.write(target, source)
    return source


def _sed(shell: Shell, command: Command) -> Stream:
    operands = command.operands(("-e", "--expression", "-f", "--file"))
    scripts = command.values("-e", "--expression") or operands[:1]
    names = operands if command.has("-e", "--expression", "-f", "--file") else operands[1:]
    if any(flag.startswith(("-i", "--in-place")) for flag in command.flags):
        for name in names:
            shell.write(name, append=True)
    elif command.has("-f", "--file") or any(re.search(r"(?:^|[;/{}\d$ ])[gp]?[wWe](?: |$)", s) for s in scripts):
        shell.notes.effect(None)  # Its `w` writes a file, and its `e` runs a command.
    return mixed([command.stdin, *map(shell.read, names)])


def _archive(shell: Shell, command: Command) -> Stream | None:
    """`tar` and `zip`, as far as private files end up in them."""
    operands = command.operands()
    if command.name == "tar" and command.args and not command.args[0].startswith("-"):
        command.flags.update(f"-{letter}" for letter in operands.pop(0))
    if command.name == "tar" and command.has("-t", "--list"):
        return NOTHING
    shell.notes.effect("write")
    packs = command.name != "tar" or command.has("-c", "--create")
    archive = [operands.pop(0)] if operands and (command.name != "tar" or command.has("-f", "--file")) else []
    if command.has("--remove-files") or (command.name == "zip" and command.has("-m", "--move")):
        delete(shell, operands, recursive=True)
    content = mixed(map(shell.read, operands))
    for name in archive if packs else ():
        shell.write(name, content)
    return content


def _permissions(shell: Shell, command: Command) -> Stream:
    """`chmod`, `chown` and `chgrp`."""
    shell.notes.effect("write")
    mode, *names = [arg for arg in command.args if not re.fullmatch(r"-[RvfchHLP]+|--.*", arg)] or [""]
    recursive, chmod = command.has("-R", "--recursive"), command.name == "chmod"
    for path in (path for name in names for path in stream_of(name).names or [shell.path(name)]):
        opens = chmod and re.fullmatch(r"0?[0-7]{2}[2367]|(?:.*,)?[ug]*[ao][ugo]*[+=][rxX]*w.*", mode)
        if chmod and re.fullmatch(r"0?[46][0-7]{3}|[ua]*\+[rwx]*s[rwx]*", mode):
            does = "lets anyone run {} with its owner's rights"
        elif paths.is_vital(path) and (recursive or path != "~") or (paths.is_system(path) and (recursive or opens)):
            does = "changes who may use {}, which the system depends on"
        elif opens and (recursive or paths.is_private(path)) and not paths.is_disposable(path):
            does = "lets everyone change {}"
        elif chmod and re.fullmatch(r"0{1,4}|a?-rwx", mode) and recursive:
            does = "locks everyone out of {}"
        elif paths.write_finding(path, append=True) and not re.fullmatch(r"0?[0-7][04][04]|root(?::\w+)?", mode):
            does = "changes who may edit {}"
        else:
            continue
        verbs = (command.name, "permissions" if chmod else "owner")
        shell.notes.add(Finding("privilege", f"It {does.format(shown(path))}.", (path,), verbs, on_files=True))
    return NOTHING


def _read_line(shell: Shell, command: Command) -> Stream:
    for name in command.operands(("-d", "-p", "-t", "-n")):
        shell.variables[name] = [Computed(f"${name}", command.stdin)]
    return NOTHING


HANDLERS: Final = by_name(
    {
        "rm unlink rimraf trash trash-put": _rm,
        "shred srm wipe": _shred,
        "truncate": _truncate,
        "find": _find,
        "fd fdfind": _fd,
        "ls": _ls,
        "cd pushd popd chdir set-location": _cd,
        "echo printf write-output write-host": _echo,
        "cat": _cat,
        "head tail grep egrep fgrep zgrep rg cut strings od hexdump jq zcat tac nl get-content gc": _filter,
        "base64 base32 xxd rev": _decode,
        "tee": _tee,
        "mkdir touch mktemp": _make,
        "cp mv ln install": _copy,
        "dd dcfldd dc3dd": _dd,
        "sed gsed": _sed,
        "tar zip": _archive,
        "chmod chown chgrp": _permissions,
        "read": _read_line,
    }
)
