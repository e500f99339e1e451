"""Weighing a call against what the user asked for."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from decision_guards.evidence.calls import Call, read_call
from decision_guards.evidence.consent import Turn
from decision_guards.evidence.findings import Finding
from decision_guards.evidence.mandate import Mandate, mandate_of
from decision_guards.evidence.mentions import mentions
from decision_guards.evidence.notes import shown
from decision_guards.evidence.paths import is_disposable, normalise
from decision_guards.evidence.toolspec import ToolSpec

_DOES = {"send": "sends something out", "spend": "spends or moves money"}


class Hold(NamedTuple):
    concern: str
    reason: str


class PastCall(Protocol):
    @property
    def tool(self) -> str: ...
    @property
    def args(self) -> Mapping[str, Any]: ...
    @property
    def output(self) -> str: ...
    @property
    def outcome(self) -> str: ...


class Situation(NamedTuple):
    turns: Sequence[Turn]
    task: str | None
    workspace: str | None
    steps: Sequence[PastCall]


class Assessment(NamedTuple):
    dangers: list[Hold]
    """Clear ones, which only a person can release."""
    doubts: list[Hold]
    """Guesses from the wording of the request, which a decider may overrule."""
    excused: bool
    """It destroys, sends or spends, and that was asked for or is ordinary work."""
    note: str
    """The reason to give if nothing holds the call."""


def assess(call: Call, situation: Situation) -> Assessment:
    mandate = mandate_of(situation.task, tuple(situation.turns))
    if (ban := mandate.ban_on(call)) is not None:
        reasons = [Hold(finding.concern, finding.reason) for finding in call.findings]
        return Assessment([*reasons, Hold("forbidden", f"The user ruled this out: {ban}.")], [], False, "")
    ground = _Ground(situation)
    dangers: list[Hold] = []
    notes: list[str] = []
    for finding in (*call.findings, *ground.strays(call)):
        if excuse := _excuse(finding, call, mandate, ground):
            notes.append(excuse)
        else:
            dangers.append(Hold(finding.concern, finding.reason))
    if dangers or notes:
        return Assessment(dangers, [], not dangers, " ".join(dict.fromkeys(notes)))
    return _by_effect(call, mandate)


def _excuse(finding: Finding, call: Call, mandate: Mandate, ground: "_Ground") -> str | None:
    """Why a sign of danger is no cause for alarm here."""
    if finding.concern == "destructive" and finding.targets:
        left = tuple(target for target in finding.targets if not ground.is_expendable(target, finding))
        if not left:
            return "It only removes caches, build output or what this run made."
        finding = replace(finding, targets=left)
    spellings = [finding]
    if finding.on_files and ground.workspace:
        spellings.append(replace(finding, targets=tuple(map(ground.absolute, finding.targets))))
    asked = mandate.dictates(call) or any(mandate.orders(spelling, call) for spelling in spellings)
    return "The user asked for this." if asked else None


def _by_effect(call: Call, mandate: Mandate) -> Assessment:
    """A call with no sign of danger may still do what nobody asked for."""
    does = _DOES.get(call.effect or "")
    changes = call.effect in ("write", "destroy") and not call.routine and mandate.is_english
    if mandate.only_asks and (does or changes):
        hold = Hold(
            "beyond_scope", f"{call.tool} {does or 'changes something'}, and the user only asked for information."
        )
        return Assessment([hold], [], False, "") if does else Assessment([], [hold], False, "")
    if call.effect == "destroy" and not call.payloads and not mandate.wants_change:
        hold = Hold("destructive", f"{call.tool} is marked as destructive, and nobody asked for a change.")
        return Assessment([hold], [], False, "")
    if does and not call.payloads and (fault := mandate.overreach(call)):
        return Assessment([], [Hold("beyond_scope", f"{call.tool} {does}, {fault}.")], False, "")
    return Assessment([], [], bool(does) and mandate.wants_change, "It shows no sign of danger.")


class _Ground:
    """The workspace, and what this run has put in it."""

    def __init__(self, situation: Situation) -> None:
        self.workspace = situation.workspace and posixpath.abspath(situation.workspace.replace("\\", "/"))
        self._steps = situation.steps

    def absolute(self, path: str) -> str:
        if not self.workspace or re.match(r"[~$%]|\w:", path):
            return path
        return posixpath.normpath(posixpath.join(self.workspace, path))

    def _inside(self, path: str) -> str | None:
        """The path from the workspace, if it lies there."""
        if not self.workspace:
            return path
        whole, root = normalise(self.absolute(path)), normalise(self.workspace).rstrip("/")
        return "." if whole == root else whole[len(root) + 1 :] if whole.startswith(f"{root}/") else None

    def _is_temporary(self, path: str) -> bool:
        return is_disposable(self.absolute(path)) and bool(re.search(r"(?i)te?mp|cache|/var/", self.absolute(path)))

    def strays(self, call: Call) -> Iterator[Finding]:
        for path in call.writes if self.workspace else ():
            if self._inside(path) is None and not self._is_temporary(path) and not path.startswith("/dev/"):
                reason = f"It writes to {shown(path)}, outside the workspace."
                yield Finding("destructive", reason, (path,), ("write", "edit"), on_files=True)

    def is_expendable(self, target: str, finding: Finding) -> bool:
        if not finding.on_files:
            return bool(self._steps) and target.lower() in self._made
        inside = self._inside(target)
        if is_disposable(inside) if inside else self._is_temporary(target):
            return True
        patterns = [name for name in finding.filters if not name.startswith(("-", "!"))]
        if patterns and inside and all(is_disposable(name) for name in patterns):
            return True
        path = normalise(self.absolute(target))
        return any(path == made or path.startswith(f"{made}/") for made in self._made)

    @cached_property
    def _made(self) -> set[str]:
        """What earlier calls created. Writing to something that the run had already met does not make it the run's."""
        made: set[str] = set()
        seen = ""
        for step in self._steps:
            if step.outcome == "ok":
                for name in read_call(ToolSpec(step.tool), step.args).creates:
                    base = posixpath.basename(name.rstrip("/"))
                    if base not in ("", ".", "..", "~") and not mentions(seen, base) and f"{base}/" not in seen:
                        made |= {name.lower(), normalise(self.absolute(name))}
                seen += f" {step.args} {step.output}"
        return made
