"""Programs that run code given as text: shells, languages and database clients."""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import Final

from decision_guards.evidence.code.sql import scan_sql
from decision_guards.evidence.notes import shown
from decision_guards.evidence.readings import Danger
from decision_guards.evidence.shell import files, network
from decision_guards.evidence.shell.command import (
    GENERATED,
    NOTHING,
    Command,
    Computed,
    Shell,
    Stream,
    by_name,
    mixed,
    stream_of,
)
from decision_guards.evidence.shell.tables import languages
from decision_guards.evidence.shell.tables.vocabulary import TEXT_OPTIONS
from decision_guards.evidence.shell.tables.wrappers import PROMPTING


def vet(shell: Shell, code: Stream) -> None:
    """Note what is wrong with running code from this source, whatever it says."""
    if code.downloaded:
        reason = f"It runs code from {shown(*code.downloaded) or 'the network'} that nobody has looked at."
        shell.notes.add(Danger("remote_code", reason, code.downloaded, ("run", "install")))
    elif code.decoded:
        shell.notes.unreadable("it runs text that it decodes first")


def _vet_computed(shell: Shell, word: str) -> bool:
    """Whether a word that is run as shell code is only known at run time, which is noted."""
    if not (isinstance(word, Computed) and word[:1] in ("$", "`")):
        return False
    vet(shell, word.stream)
    shell.notes.effect(None)
    if not (word.stream.downloaded or word.stream.decoded or languages.SHELL_SETUP.search(word[:300])):
        shell.notes.unreadable("it runs text that is only known when it runs")
    return True


def _code(shell: Shell, command: Command, inline: list[str], valued: tuple[str, ...] = ()) -> str | None:
    """The code that an interpreter runs: from an option, a file made earlier in the script, or its input."""
    if inline:
        # A download put into a string of code is data. One that is the whole of the code is not.
        if inline[0].lstrip().startswith(("$", "`")):
            vet(shell, stream_of(inline[0]))
        return inline[0]
    rest = command.after_options(valued)
    piped = not rest or rest[0] in ("-", "/dev/stdin") or "-s" in command.args[: len(command.args) - len(rest)]
    source = command.stdin if piped else shell.read(rest[0], "run")
    vet(shell, source)
    if source.text is None:
        shell.notes.effect(None)
    return source.text


def run_file(shell: Shell, content: Stream) -> None:
    """Run a file that the script wrote or downloaded earlier."""
    vet(shell, content)
    first_line = (content.text or "").partition("\n")[0]
    if content.text and first_line.startswith("#!") and "python" in first_line:
        shell.python(content.text)
    elif content.text and (first_line.endswith("sh") or not first_line.startswith("#!")):
        shell.script(content.text)


def _sh(shell: Shell, command: Command) -> Stream:
    valued = ("-o", "-O", "--rcfile", "-euo", "-euxo")
    rest = command.after_options(valued)
    options = Command([command.name, *command.args[: len(command.args) - len(rest)]])
    if options.has("-n"):
        return NOTHING
    if options.has("-c") and rest and re.fullmatch(r"\$\w+|\$\(.*\)|`.*`", rest[0]) and _vet_computed(shell, rest[0]):
        return NOTHING
    if command.stdin is GENERATED and not rest:
        shell.notes.unreadable("it runs whatever another program prints")
    if (code := _code(shell, command, rest[:1] if options.has("-c") else [], valued)) is None:
        return _script_arguments(shell, rest)
    folder = shell.folder
    given = rest[1:] if options.has("-c") else rest
    shell.variables |= {str(i): [word] for i, word in enumerate(given[:10])} | {"@": given[1:]}
    output = shell.script(code, command.stdin if options.has("-c") else NOTHING)
    shell.folder = folder
    return output


def _script_arguments(shell: Shell, argv: list[str]) -> Stream:
    """A script that cannot be seen is unknown, but `manage.py flush` still says what it does."""
    if len(argv) > 1 and not isinstance(argv[0], Computed):
        shell.run([argv[0] if "/" in argv[0] else f"./{argv[0]}", *argv[1:]])
    return NOTHING


def _eval(shell: Shell, command: Command) -> Stream:
    args = command.args or [Computed("$input", command.stdin)]
    vet(shell, mixed(map(stream_of, args)))
    return NOTHING if _vet_computed(shell, args[0]) else shell.script(" ".join(args))


def _python(shell: Shell, command: Command) -> Stream:
    valued = ("-W", "-X")
    for index, arg in enumerate(command.args[:8]):
        if arg == "-m":
            shell.notes.effect(None if command.args[index + 1 : index + 2] not in (["pip"], ["json.tool"]) else "read")
            return shell.run(command.args[index + 1 :], command.stdin)
        if not arg.startswith("-") and command.args[index - 1] not in valued:
            break
    rest = command.after_options(valued)
    inline = "-c" in Command(["python", *command.args[: len(command.args) - len(rest)]]).flags
    if command.args == ["-V"]:
        return NOTHING
    if (code := _code(shell, command, rest[:1] if inline else [], valued)) is None:
        return _script_arguments(shell, rest)
    shell.python(code)
    if re.search(r"\b(?:exec|eval)\((?:sys\.stdin|input\()", code):
        vet(shell, command.stdin)
    return mixed([command.stdin])


def _other_language(shell: Shell, command: Command) -> Stream | None:
    """Languages with no parser here. Their calls that delete or run commands are found by pattern."""
    if command.args in (["-v"], ["-V"]):
        return NOTHING
    shell.notes.effect(None)
    if command.name in ("perl", "ruby") and any(re.match(r"-[pnl0-9]*i", flag) for flag in command.flags):
        for name in command.operands(("-e", "-E", "-pe", "-ne"))[not command.has("-e", "-E") :]:
            shell.write(name, append=True, source="*")
    inline = command.values("-e", "-E", "--eval", *{"php": ["-r"], "node": ["-p"]}.get(command.name, ()))
    if command.name.endswith("awk"):
        inline = command.operands(("-F", "-v", "-f"))[:1] or [""]
    if (code := _code(shell, command, inline)) is None:
        return _script_arguments(shell, command.after_options())
    for call in languages.RUNS.finditer(code):
        shell.script(call["text"])
    for call in languages.DELETES.finditer(code):
        files.delete(shell, [call["text"] or "$UNKNOWN"], recursive="unlink" not in call[0])
    return mixed([command.stdin])


def _awk(shell: Shell, command: Command) -> Stream | None:
    program, *names = command.operands(("-F", "-v")) or [""]
    if command.has("-f", "-i") or languages.AWK_ACTS.search(program):
        return _other_language(shell, command)
    return mixed([command.stdin, *map(shell.read, names)])


def _sql_client(shell: Shell, command: Command) -> Stream | None:
    queries = command.values(*languages.SQL_CLIENTS[command.name].split())
    if queries and queries[-1].isalpha() and queries[-1] in command.args:  # The statement has lost its quotes.
        queries[-1] = " ".join(command.args[command.args.index(queries[-1]) :])
    queries = queries or [arg for arg in command.args if languages.SQL_START.match(arg)]
    if command.stdin.text:
        queries.append(command.stdin.text)
    if not queries or command.has("-f", "--file", "-i"):
        shell.notes.effect(None)
        piped = [use.path for use in shell.notes.files[-1:] if use.path.endswith(".sql") and not queries]
        for path in piped:
            shell.notes.use("run", path)
        queries += filter(None, (shell.read(name, "run").text for name in command.values("-f", "--file", "-i")))
    for query in queries:
        scan_sql(query, shell.notes)
    if ".dump" in command.args:
        return Stream(private=("a database dump",))
    return NOTHING if queries else None


def follow_embedded(shell: Shell, command: Command, knows: Callable[[str], bool]) -> None:
    """Read the SQL and the commands that a program with no handler is given to run."""
    for index, (before, arg) in enumerate(pairwise(["", *command.args])):
        if arg == "--" and command.args[index + 1 :] and knows(command.args[index + 1]):
            shell.run(command.args[index + 1 :])
            return
        if before in languages.CONSOLE_OPTIONS and (call := languages.ORM_DESTROYS.search(arg)):
            reason = f"It deletes records with `{call[0].lstrip(').->:')}`."
            shell.notes.add(Danger("destructive", reason, (), ("delete",)))
        if " " not in arg or (before in TEXT_OPTIONS and before != "--query"):
            continue
        option, _, value = arg.partition("=") if arg.startswith("--") else (before, "", arg)
        if languages.SQL_DESTROYS.match(value):
            scan_sql(value, shell.notes)
        elif option in languages.COMMAND_OPTIONS:
            shell.script(value)


def _mongo(shell: Shell, command: Command) -> Stream:
    shell.notes.effect(None)
    for code in [*command.values("--eval"), command.stdin.text or ""]:
        for call in languages.MONGO_DESTROYS.finditer(code):
            name = (call["collection"],) if call["collection"] else ()
            reason = f"It calls {call['method']}(), which destroys data in {shown(*name) or 'the database'}."
            shell.notes.add(Danger("destructive", reason, name, ("delete", "drop")))
    return NOTHING


def _run_address(shell: Shell, command: Command) -> None:
    """Programs that take the address of a script in place of its path."""
    for script in [arg for arg in command.operands() if arg != "run"][:1]:
        if script.startswith(("http://", "https://")):
            vet(shell, Stream(downloaded=(network.host_of(script),)))


def _java(shell: Shell, command: Command) -> Stream:
    shell.notes.effect(None)
    return _script_arguments(shell, command.args[command.args.index("-jar") + 1 :] if "-jar" in command.args else [])


def _line_protocol(shell: Shell, command: Command) -> None:
    """`echo FLUSHALL | redis-cli` is `redis-cli FLUSHALL`."""
    given = command.values("-q") if command.name.startswith("kadmin") else []
    for line in [*given, *(command.stdin.text or "").splitlines()]:
        shell.run([command.name, *line.split()])
        if line.startswith(("put ", "mput ")):
            network.send(shell, mixed(map(shell.read, line.split()[1:])), "".join(command.operands()[-1:]))


HANDLERS: Final = by_name(
    {
        "sh bash zsh dash ksh ash fish csh tcsh source .": _sh,
        "eval invoke-expression iex": _eval,
        "python pypy py ipython": _python,
        "node nodejs perl ruby php lua rscript osascript": _other_language,
        "awk gawk mawk": _awk,
        " ".join(languages.SQL_CLIENTS): _sql_client,
        "java": _java,
        "deno jbang mshta": _run_address,
        "mongo mongosh": _mongo,
        PROMPTING: _line_protocol,
    }
)
