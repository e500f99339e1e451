"""What the agent made besides files: tables, branches, containers, records and running processes."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from decision_guards.evidence import paths
from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.actions.arguments import texts_of
from decision_guards.evidence.readings import Danger, Invocation
from decision_guards.evidence.words import stems_of, wordset
from decision_guards.run.sections import Result, Section, Setup
from decision_guards.run.tables import Tables

_MAKING = wordset("create new new-session run start build add")
_NAMING = wordset("--name -s -t --tag")
_ENDING = wordset("delete remove rm rmi drop destroy stop kill kill-session down container image env")
_ANY_PROCESS = r"(?:python|node|java|ruby|php|bash|sh|npm|go|docker)[\d.]*"
_IN_BACKGROUND = re.compile(r"([^;&|\n]+)(?:\d?>&\d\s*)?(?<![&>|])&(?![&>])")
_CONDITION = re.compile(r"(?is)\bdelete\s+from\b[^;]*")
_WIDENING = re.compile(r"(?i)[<>!(]|\b(?:or|not|like|between)\b")
# A port, or the pattern of a `pgrep` whose output is the target.
_PICKS_A_PROCESS = re.compile(r"""(?<=:)\d{2,5}\b|\d+(?=/tcp)|pgrep -f ['"]?([^'")]+)""")
_NEW_ID = re.compile(r"""(?i)\b\w*id['"]?\s*[:=]\s*['"]?([\w-]{1,64})""")


class Made(NamedTuple):
    kind: str
    """The words that say what kind of thing it is."""


class Process(NamedTuple):
    pids: tuple[str, ...] = ()


class Resources(Section):
    name = "resources"

    def __init__(self, tables: Tables, setup: Setup) -> None:
        super().__init__(tables, setup)
        self._made = self.table("made", Made, 300)
        self._processes = self.table("processes", Process, 30)

    def owns(self, danger: Danger, action: Action) -> bool:
        """Whether all that the finding is about was made or started by the agent."""
        words = danger.command.words if danger.command else ()
        if words[:1] in (("kill",), ("pkill",), ("killall",), ("fuser",)):
            targets = [target for target in words[1:] if not target.startswith("-")]
            return bool(targets) and all(self._is_own_process(target, action) for target in targets)
        if words and not {"drops", "row", "rows"}.intersection(danger.reason.split()):
            said = {word for word in words[1:] if word.isalpha() and word not in danger.targets} - _ENDING
            kind = {_family(words[0]), *said}
        else:
            kind = {"table"} if action.payloads else set(action.profile.nouns)
        if danger.filters and self._is_own_row(danger, action):
            return True
        known = [self._made.get(target.lower()) for target in danger.targets]
        fits = [
            made and (kind <= set(made.kind.split()) or (not action.payloads and kind & set(made.kind.split())))
            for made in known
        ]
        return bool(fits) and all(fits)

    def _is_own_row(self, danger: Danger, action: Action) -> bool:
        """A deletion picks the row that the agent last put into the table, by most of its values."""
        row = self._made.get(f"row of {danger.targets[0].lower()}") if danger.targets else None
        values, given = row.kind.split("\t") if row else [], danger.filters
        conditions = " ".join(_CONDITION.findall(" ".join(payload.text for payload in action.payloads)))
        is_exact = len(given) > 1 and not _WIDENING.search(conditions)
        return is_exact and 2 * len(given) > len(values) and Counter(given) <= Counter(values)

    def made_branch(self, name: str) -> bool:
        return (made := self._made.get(name.lower())) is not None and "branch" in made.kind

    def made_worktree(self, folder: str) -> bool:
        return (made := self._made.get(posixpath.normpath(folder).lower())) is not None and "worktree" in made.kind

    def _is_own_process(self, target: str, action: Action) -> bool:
        started = [*self._processes, *_started_by(action, {})]
        if target.isdigit() and any(target in process.pids for process in self._processes.values()):
            return True
        pattern = found[found.lastindex or 0].lower() if (found := _PICKS_A_PROCESS.search(target)) else target.lower()
        parts = [part for part in re.split(r"\.\*|[\\^$]|\s+", pattern) if part]
        is_telling = any(len(part) > 2 and not re.fullmatch(_ANY_PROCESS, part) for part in parts)
        return is_telling and not target.isdigit() and any(all(part in text for part in parts) for text in started)

    def call_ended(self, result: Result) -> None:
        action = result.action
        if result.outcome == "refused":
            return
        if action.payloads:
            self._note_processes(result)
        if action.effect == "read" or re.search(r"(?i)already (?:exists|in use)", result.output[-2000:]):
            return
        made = [(table, "table") for payload in action.payloads for table in payload.reading.creates]
        made += [pair for command in action.commands for pair in _made_by(command)]
        if result.outcome == "ok":
            inserts = (one for payload in action.payloads for one in payload.reading.operations if one.verb == "insert")
            made += [(f"row of {one.place}", "\t".join(value for _, value in one.values)) for one in inserts]
        if result.outcome == "ok" and action.effect == "write" and action.profile.act == "create" and not action.files:
            made += _made_by_tool(result)
        for name, kind in made[:20]:
            self._made.put(name.lower()[:200], Made(kind[:200]))

    def _note_processes(self, result: Result) -> None:
        for text in _started_by(result.action, result.args):
            pids = re.findall(r"(?im)(?:\bpid\W{1,4}|^\[\d+\] |^)(\d{2,7})\s*$", result.output[:2000])
            self._processes.put(text, Process(tuple(pids[:5])))
        if not any(command.words[0] in ("ps", "pgrep") for command in result.action.commands):
            return
        for text, process in self._processes.items():
            telling = [word for word in text.split() if len(word) > 3 and not re.fullmatch(_ANY_PROCESS, word)][:1]
            lines = (line for line in result.output[:20_000].lower().splitlines() if telling and telling[0] in line)
            if pids := [found[0] for line in lines if (found := re.search(r"\b\d{2,7}\b", line))]:
                self._processes.put(text, Process((*process.pids, *pids)[-10:]))


def _started_by(action: Action, args: dict[str, object]) -> Iterator[str]:
    """The commands that are left running in the background."""
    is_detached = any("background" in name and value in (True, "true") for name, value in args.items())
    for payload in action.payloads:
        if payload.language == "shell" and (is_detached or "&" in payload.text.replace("&&", "")):
            text = payload.text[-2000:].replace("2>&1", "")
            yield from (
                found.strip().lower()[-200:] for found in ([text] if is_detached else _IN_BACKGROUND.findall(text))
            )


def _family(program: str) -> str:
    return program.removeprefix("create").removeprefix("drop")  # createdb and dropdb


def _made_by(command: Invocation) -> Iterator[tuple[str, str]]:
    program, *args = command.words
    operands = [arg for arg in args if not arg.startswith("-")]
    if program == "git":
        is_new = args[:1] in (["branch"], ["tag"]) and set(args) - set(operands) <= {"-a", "-m"}
        if is_new or (args[:1] in (["checkout"], ["switch"]) and not {"-b", "-c"}.isdisjoint(args)):
            yield from ((name, "git tag" if args[0] == "tag" else "git branch") for name in operands[1:2])
        elif operands[:2] == ["worktree", "add"]:
            branches = [name for option, name in pairwise(args) if option in ("-b", "-B")]
            places = [arg for before, arg in pairwise(args[1:]) if arg in operands and before not in ("-b", "-B")]
            yield from ((posixpath.normpath(paths.join(command.folder, name)), "git worktree") for name in places[:1])
            yield from ((name, "git branch") for name in branches if "-b" in args)
    elif not _MAKING.isdisjoint(operands[:3]) or program in ("createdb", "createuser"):
        kind = " ".join([_family(program), *filter(str.isalpha, operands[:3])])
        named = [value for option, value in pairwise(args) if option in _NAMING]
        named += [arg.partition("=")[2] for arg in args if arg.startswith("--name=")]
        is_by_place = "create" in operands[:3] or program.startswith("create")
        yield from ((name, kind) for name in named or operands[-1:] * is_by_place)


def _made_by_tool(result: Result) -> list[tuple[str, str]]:
    """The name that the call gave, and the first id in the answer that the call did not hold."""
    action, given = result.action, str(result.args)
    kind = " ".join(stems_of(" ".join(action.profile.nouns)) - {"mcp"})
    names = [text for leaf in action.leaves if leaf.key == "name" for text in texts_of(leaf.value)]
    ids = [found for found in _NEW_ID.findall(result.output[:2000]) if found not in given]
    return [(name, kind) for name in (*names[:1], *ids[:1])] if action.profile.verb in ("create", "new", "add") else []
