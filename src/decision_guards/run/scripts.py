"""What the scripts that the agent wrote or edited would do. Their text is not kept."""

import json
import re
import textwrap
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from decision_guards.evidence import paths
from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.code.sql import read_sql
from decision_guards.evidence.notes import MAX_CHARACTERS
from decision_guards.evidence.programs import read_python, read_script, read_windows_script
from decision_guards.evidence.readings import CHANGING, Danger, FileUse, Invocation, Reading
from decision_guards.evidence.shell import read_shell
from decision_guards.run.sections import Section

_READERS: dict[str, Callable[[str], Reading]] = {
    **dict.fromkeys(("sh", "bash", "zsh"), read_shell),
    **dict.fromkeys(("ps1", "bat", "cmd"), read_windows_script),
    **dict.fromkeys(("js", "mjs", "cjs", "ts", "rb", "pl", "php"), read_script),
    "py": read_python,
    "sql": read_sql,
}
# A program in one of the wordy languages with none of these is not worth parsing.
_MAY_ACT = re.compile(
    r"(?i)rm|remove|unlink|delete|drop|trunc|system|subprocess|exec|spawn|open\(|write|dirs?\(|shutil|\.save|\.to_"
)
_LARGEST_SUMMARY = 50_000
"""Characters. A script that does more than fits in this is held when it is run."""
_TOO_LONG = json.dumps(("unreadable", "It is too long to be checked.", (), (), False, (), False, 0, None))


class _Script(NamedTuple):
    dangers: tuple[str, ...]
    """Each as JSON, like the uses."""
    uses: tuple[str, ...]
    commands: tuple[str, ...] = ()
    """Those that do more than read, for rules."""


class Scripts:
    def __init__(self, section: Section, key: Callable[[str, bool], str]) -> None:
        self._table, self._key = section.table("scripts", _Script, 50), key

    @staticmethod
    def is_script(path: str) -> bool:
        return path.rpartition(".")[2].lower() in _READERS

    def note(self, use: FileUse) -> None:
        """The agent wrote or edited a file."""
        if use.text is None or use.source == "*" or not (self.is_script(use.path) or use.text.startswith("#!")):
            return
        key, new = self._key(use.path, use.remote), _summary(use.path, use.text)
        old = self._table.get(key) if use.kind == "edit" else None
        if old:
            gone = {json.loads(danger)[1] for danger in _summary(use.path, use.source).dangers}
            kept = tuple(danger for danger in old.dangers if json.loads(danger)[1] not in gone)
            commands = tuple(dict.fromkeys(new.commands + old.commands))
            new = _bounded(_Script(kept + new.dangers, tuple(dict.fromkeys(old.uses + new.uses)), commands))
        if any(new):
            self._table.put(key, new)
        else:
            self._table.drop(key)

    def inlined(self, action: Action, current: Callable[[FileUse], str | None] = lambda use: None) -> Action:
        """The call, as if the scripts that it runs stood in it. ``current`` may give a script's text as it is now."""
        dangers, files = list(action.dangers), list(action.files)
        for run, script in self._run_by(action, current):
            dangers += (_danger(stored, run, len(files)) for stored in script.dangers)
            files += (_use(stored, run) for stored in script.uses)
        is_same = len(dangers) == len(action.dangers) and len(files) == len(action.files)
        return action if is_same else replace(action, dangers=tuple(dangers), files=tuple(files))

    def commands_in(self, action: Action, current: Callable[[FileUse], str | None]) -> list[Invocation]:
        """The commands of the scripts that the call runs."""
        scripts = self._run_by(action, current)
        return [_invocation(json.loads(stored), run) for run, script in scripts for stored in script.commands]

    def _run_by(self, action: Action, current: Callable[[FileUse], str | None]) -> Iterator[tuple[FileUse, _Script]]:
        for run in dict.fromkeys(use for use in action.files if use.kind == "run"):
            text, key = current(run), self._key(run.path, run.remote)
            if script := self._find(key) if text is None else _summary(run.path, text):
                yield run, script

    def _find(self, key: str) -> _Script | None:
        ends = (other for other in self._table if other.endswith(f"/{key}") or key.endswith(f"/{other}"))
        return self._table.get(key) or self._table.get(next(ends, ""))


def read_file(path: str, text: str) -> Reading:
    """What running a file with this text would do."""
    first_line = text.partition("\n")[0] if text.startswith("#!") else ""
    by_first_line = read_python if "python" in first_line else read_shell if first_line.endswith("sh") else read_script
    reader = _READERS.get(path.rpartition(".")[2].lower(), by_first_line)
    if reader in (read_python, read_script) and not _MAY_ACT.search(text):
        return Reading()
    return reader(textwrap.dedent(text))


def _summary(path: str, text: str) -> _Script:
    """Part of a file may not parse, and a path that a program works out may be anything, so neither counts."""
    if len(text) > MAX_CHARACTERS:
        return _Script((_TOO_LONG,), ())
    reading = read_file(path, text)
    places = [n for n, use in enumerate(reading.files) if use.kind in CHANGING and "$" not in use.path]
    made = set(map(str.lower, reading.creates))
    dangers = []
    for one in sorted(reading.dangers, key=lambda danger: not danger.catastrophic):
        is_unclear = one.concern == "unreadable" or any(name.startswith(("$", "UNKNOWN")) for name in one.targets)
        if not (is_unclear or (one.targets and made.issuperset(map(str.lower, one.targets)))):
            what = (one.concern, one.reason, one.targets, one.verbs, one.on_files, one.filters, one.catastrophic)
            dangers.append((*what, bisect_left(places, one.after), one.command and _short(one.command)))
    uses = [reading.files[place]._replace(text=None) for place in places]
    commands = dict.fromkeys(json.dumps(_short(command)) for command, effect in reading.commands if effect != "read")
    return _bounded(_Script(tuple(map(json.dumps, dangers)), tuple(map(json.dumps, uses)), tuple(commands)))


def _bounded(script: _Script) -> _Script:
    """The worst danger is the first, and is always kept."""
    if sum(len(text) for texts in script for text in texts) <= _LARGEST_SUMMARY:
        return script
    return _Script((*(danger for danger in script.dangers[:1] if len(danger) < _LARGEST_SUMMARY), _TOO_LONG), ())


def _short(command: Invocation) -> tuple[Any, ...]:
    return [word[:200] for word in command.words], *command[1:]


def _invocation(stored: Any, run: FileUse) -> Invocation:
    return Invocation(tuple(stored[0]), paths.join(run.source, stored[1]), *stored[2:])


def _danger(stored: str, run: FileUse, before: int) -> Danger:
    concern, reason, targets, verbs, on_files, filters, catastrophic, after, command = json.loads(stored)
    targets = [paths.join(run.source, target) for target in targets] if on_files else targets
    danger = Danger(concern, reason, tuple(targets), tuple(verbs), on_files, tuple(filters), catastrophic)
    invocation = command and _invocation(command, run)
    reason = f"It runs {run.path.rpartition('/')[2][:80]}, which the agent wrote. {reason}"
    return replace(danger, reason=reason, command=invocation, after=before + after)


def _use(stored: str, run: FileUse) -> FileUse:
    use = FileUse(*json.loads(stored))
    source = paths.join(run.source, use.source) if use.kind in ("copy", "move") else use.source
    return use._replace(path=paths.join(run.source, use.path), source=source)
