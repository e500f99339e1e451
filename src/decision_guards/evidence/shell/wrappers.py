"""Programs that run another command: as another user, for each line, in a container, on another machine."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import dropwhile
from typing import Final

from decision_guards.evidence.shell import network, sources
from decision_guards.evidence.shell.command import NOTHING, Command, Computed, Shell, Stream, by_name, mixed, words
from decision_guards.evidence.shell.tables.wrappers import LAUNCHERS, PREFIXES, QUOTING

_ASSIGNMENT: Final = re.compile(r"\w+=")


def _prefix(shell: Shell, command: Command) -> Stream | None:
    """`sudo rm x` is `rm x`."""
    valued, skipped = PREFIXES[command.name]
    if command.name == "command" and command.args[:1] in (["-v"], ["-V"]):
        return NOTHING
    rest = command.after_options(valued.split())[skipped:]
    if command.name == "env":
        rest = command.values("-S", "--split-string") if command.args[:1] == ["-S"] else rest
    argv = list(dropwhile(_ASSIGNMENT.match, rest[1:] if rest[:1] in (["-c"], ["--"]) else rest))
    if not argv:
        return shell.run(["sh"], command.stdin) if command.name == "sudo" and command.has("-s", "-i") else None
    if command.name not in ("sudo", "env", "time", "timeout", "command", "nice", "builtin") or len(argv) < len(rest):
        shell.notes.effect(None)
    return shell.run(argv, command.stdin)


def _launcher(shell: Shell, command: Command) -> Stream | None:
    """`uv run pytest` and `docker exec web ls` run what follows their subcommand."""
    subcommands, valued, skipped = LAUNCHERS[command.name]
    options = valued.split()
    rest = command.after_options(options)
    if rest[:1] in (["compose"], ["container"], ["submodule"]):
        rest = Command(rest).after_options(options)
    if not rest or rest[0] not in subcommands.split():
        return None
    if "--" in rest:
        argv = rest[rest.index("--") + 1 :]
    elif skipped is None:
        argv = Command(rest).values("-c", "--command", "-C", "--run")
    else:
        argv = Command(rest).after_options(options)
        argv = argv[skipped:] if argv[skipped : skipped + 1] != ["-c"] else argv[skipped + 1 :]
    if not argv or argv[0].startswith("-"):
        return None
    shell.notes.effect(None)
    with _elsewhere(shell, skipped != 0):
        output = shell.run(argv, command.stdin)
    return None if rest[0] == "run" and skipped else output  # The tables also look at how a container is started.


@contextmanager
def _elsewhere(shell: Shell, is_remote: bool) -> Iterator[None]:
    """A ``cd`` in there does not last."""
    before = shell.folder, shell.notes.remote
    if is_remote:
        shell.folder, shell.notes.remote = "", True
    yield
    shell.folder, shell.notes.remote = before


def _ssh(shell: Shell, command: Command) -> Stream:
    valued = words("-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w")
    host, *rest = command.after_options(valued) or [""]
    argv = Command([host, *rest]).after_options(valued)
    shell.notes.effect(None)
    network.send(shell, command.stdin, host)
    with _elsewhere(shell, True):
        return shell.script(" ".join(argv), command.stdin) if argv else shell.run(["sh"], command.stdin)


def _xargs(shell: Shell, command: Command) -> Stream:
    argv = command.after_options(words("-a -d -E -I -J -L -n -P -s -j --max-args --max-procs --delimiter --jobs"))
    own = Command([command.name, *command.args[: len(command.args) - len(argv)]])
    given = command.stdin.text.split() if command.stdin.text else []
    if ":::" in argv:
        argv, given = argv[: argv.index(":::")], argv[argv.index(":::") + 1 :]
    placeholder = (own.values("-I", "-J", "--replace") or ["{}"])[0]
    if not argv:
        return command.stdin
    placed = any(placeholder in word for word in argv)
    if given and not placed:
        return shell.run([*argv, *given])
    listing = Stream(names=tuple(map(shell.path, given))) if given else command.stdin
    if placed:
        return sources.run_on(shell, argv, placeholder, listing)
    return shell.run([*argv, Computed("$(the piped names)", listing)])


def _option(shell: Shell, command: Command) -> Stream | None:
    """Programs that take a whole command as the value of an option."""
    scripts = command.values("-c", "--command", "--run")
    if command.name == "ansible":
        module = (command.values("-m", "--module-name") or ["command"])[0].rpartition(".")[2]
        scripts = command.values("-a", "--args") if module in ("shell", "command", "raw") else []
    elif command.name == "trap":
        scripts = command.operands()[:1]
    elif command.name in ("at", "batch"):
        scripts = [command.stdin.text] if command.stdin.text else []
    elif command.name in QUOTING:
        scripts = [arg for arg in command.args if " " in arg or arg in ("reboot", "poweroff")]
    elif command.name == "su" and not scripts:
        return shell.run(["sh"], command.stdin)
    elif command.name == "runuser" and not scripts:
        return shell.run(command.after_options(("-u", "-g")), command.stdin)
    if not scripts:
        return None
    shell.notes.effect(None)
    with _elsewhere(shell, command.name == "ansible"):
        return mixed([shell.script(script) for script in scripts])


HANDLERS: Final = by_name(
    {
        " ".join(PREFIXES): _prefix,
        " ".join(LAUNCHERS): _launcher,
        "ssh mosh": _ssh,
        "xargs parallel": _xargs,
        " ".join(QUOTING): _option,
        "su runuser script sg nix-shell ansible trap at batch": _option,
    }
)
