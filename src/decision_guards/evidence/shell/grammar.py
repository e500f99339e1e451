"""Reads a command by the words that command-line tools share, for programs and subcommands that no table has."""

import re
from collections.abc import Iterator, Sequence

from decision_guards.evidence import paths
from decision_guards.evidence.findings import Concern, Finding
from decision_guards.evidence.notes import shown
from decision_guards.evidence.shell.command import Command
from decision_guards.evidence.shell.tables import vocabulary as v

_MOST_SUBCOMMANDS = 6


def may_be_value(args: Sequence[str], index: int) -> bool:
    """Whether a word may belong to the option before it."""
    before = args[index - 1] if index else ""
    return before.startswith("-") and "=" not in before and before not in v.SWITCHES


def parts(word: str) -> list[str]:
    """`deleteUser`, `delete-user` and `user:delete` each hold the words "delete" and "user"."""
    return (
        [word]
        if word.islower() and word.isalpha()
        else re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", word).lower())
    )


def verbs(args: Sequence[str]) -> list[str]:
    return [part for arg in args[:12] for part in parts(arg[:60]) if part in v.HARMFUL or part in v.DOUBTFUL]


def is_rehearsal(command: Command) -> bool:
    """Whether it only asks for help, or for what would happen."""
    for index, arg in enumerate(command.args):
        if arg == "--":
            break
        name, _, value = arg.lower().replace(":", "=").partition("=")
        taken = index and command.args[index - 1] in v.TEXT_OPTIONS
        if name in v.REHEARSALS and value not in ("false", "$false", "none", "no", "0") and not taken:
            return True
    return command.args[:1] == ["help"] or (len(command.args) > 1 and command.args[-1] == "-h")


def names_a_disk(command: Command) -> bool:
    return any("/dev/" in arg and paths.is_disk(arg.rpartition("=")[2]) for arg in command.args)


def targets(args: Sequence[str]) -> tuple[str, ...]:
    """What the words after a verb name: its plain operands, or else the values of its options."""
    operands: list[str] = []
    values: list[str] = []
    for index, arg in enumerate(args):
        option, _, value = arg.partition("=") if arg.startswith("-") else (args[index - 1], "", arg)
        if not arg.startswith("-") and not may_be_value(args, index):
            operands.append(arg)
        elif value and option not in v.SETTING_OPTIONS:
            values.append(value)
    if any(arg in v.EVERYTHING_OPTIONS for arg in args):
        return ("*",)
    if len(operands) + len(values) > 1 and operands and operands[0].lower().rstrip("s") in v.KINDS:
        del operands[0]
    return tuple(operands or values)


def _subcommands(command: Command) -> Iterator[tuple[int, list[str]]]:
    """The leading words that could name an act, each with its place and its parts."""
    count = 0
    for index, arg in enumerate(command.args):
        if arg == "--" or count == _MOST_SUBCOMMANDS:
            return
        if arg.startswith("-") or (index and command.args[index - 1] in v.TEXT_OPTIONS):
            continue
        count += not may_be_value(command.args, index)
        if len(arg) < 60 and re.fullmatch(r"/?[A-Za-z][\w:-]*", arg):
            yield index, parts(arg)


def _act(command: Command) -> tuple[int, str, list[str]] | None:
    """The verb that says what a command does: its place, itself, and the words that lead up to it."""
    seen: list[str] = []
    for index, words in _subcommands(command):
        # `db:drop` and `bucket-delete` put the verb last, but `drop_rate` further along is likelier a name.
        for word in words if len(words) < 3 else [words[0], words[1], words[-1]]:
            service = not seen and word in v.ALSO_SERVICES and command.name in v.CLOUDS
            if (word in v.HARMFUL or word in v.DOUBTFUL or word in v.SETTLING) and not service:
                return index, word, [*seen, *words]
        seen += words
    return None


def only_looks(command: Command) -> bool:
    """Whether the verb of a well-known tool is one that reads."""
    if act := _act(command):
        return act[1] in v.LOOKS and not {"credentials", "token", "object"}.intersection(act[2])
    words = [word for _, words in _subcommands(command) for word in words]
    return bool(words) and words[-1] in v.REPORTS and len(words) < 4


def finding(command: Command, *, known: bool = False) -> Finding | None:
    """The danger that a command's own words admit to."""
    # A project's script is called whatever its author liked, and so are its options.
    script = "/" in command.program.removeprefix("/usr/").replace("bin/", "") or "." in command.name
    act = _act(command)
    if act and act[1] in v.LOOKS:
        return None
    if act and (found := _by_subcommand(command, *act, script=script)):
        return found
    if not (script or known or act) and (found := _by_name(command)):
        return found
    return _by_option(command, script=script)


def _by_subcommand(command: Command, index: int, verb: str, words: list[str], *, script: bool) -> Finding | None:
    rest = command.args[index + 1 :]
    about = {*words, *parts(command.name), *(parts(rest[0][:60]) if rest and rest[0].isalpha() else ())}
    if script and (may_be_value(command.args, index) or index > 2):
        return None
    if about & v.REPLACEABLE and not about & v.VALUABLE:
        return None
    if verb in v.DOUBTFUL:
        forced = command.has(*v.FORCING) and verb not in v.NEEDS_AN_OBJECT
        if not (forced or about & v.VALUABLE or names_a_disk(command)):
            return None
    concern = v.HARMFUL.get(verb) or v.DOUBTFUL.get(verb)
    act = " ".join([command.name, *(arg for arg in command.args[: index + 1] if arg[:1].isalpha())][:5])
    return _finding(concern, act, verb, targets(rest)) if concern else None


def _by_name(command: Command) -> Finding | None:
    """`userdel`, `lvremove`, `Remove-AzVM` and `redis-purge` say what they do."""
    words = parts(command.program.rpartition("/")[2][:60])
    if (
        not words
        or words[0] in v.SETTLING
        or (v.REPLACEABLE.intersection(words) and not v.VALUABLE.intersection(words))
    ):
        return None
    for word in (words[0], words[-1], *words[1:-1]):
        fused = v.FUSED.fullmatch(word)
        verb = word if word in v.HARMFUL else (fused[1] or fused[2]) if fused else ""
        if word in v.DOUBTFUL and (v.VALUABLE.intersection(words) or names_a_disk(command)):
            return _finding(v.DOUBTFUL[word], command.name, word, targets(command.args))
        if verb and not (command.args and set(command.args) <= v.LISTING_OPTIONS):
            return _finding(v.HARMFUL[verb], command.name, verb, targets(command.args))
    return None


def _by_option(command: Command, *, script: bool) -> Finding | None:
    on_disk = names_a_disk(command)
    for arg in command.args:
        if arg == "--":
            break
        option, _, value = arg.partition("=")
        words = parts(option[:60]) if option.startswith("-") and value.lower() not in ("false", "0", "no") else []
        if not words or v.NEGATIONS.intersection(words):
            continue
        verb = next((word for word in words if word in v.HARMFUL_OPTIONS), "")
        alone = len(words) == 1 and (verb in v.GRAVE or not (script or value or verb in v.ALSO_SETTINGS))
        if verb and (
            alone or v.VALUABLE.intersection(words) or (verb in v.GRAVE and not v.REPLACEABLE.intersection(words))
        ):
            return _finding("destructive", f"{command.name} {option}", verb, targets(command.args))
        if on_disk and (verb := next((word for word in words if word in v.DISK_WRITES), "")):
            return _finding("destructive", f"{command.name} {option}", verb, targets(command.args))
    return None


def _finding(concern: Concern, act: str, verb: str, names: tuple[str, ...]) -> Finding:
    does, plain = ("destroys", "delete") if concern == "destructive" else ("stops or cuts off", "stop")
    reason = f"Going by its words, `{shown(act)}` {does} {shown(*names) or 'something'}."
    return Finding(concern, reason, names, tuple(dict.fromkeys((verb, plain))))
